"""Constraints that are given as a matrix."""

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.compression.margin.integers import as_integers, product
from shatterproof.compression.margin.outcomes import Outcome, Rows, Separator
from shatterproof.compression.margin.solver import BUDGET, MAX_COLUMNS, solve
from shatterproof.errors import InputError
from shatterproof.traces import Indices

_BLOCK = 1 << 16  # entries searched at once
_LARGEST = 1e100  # squares of entries must not overflow


def minimum_norm(rows: ArrayLike, *, budget: int = BUDGET, refute: bool = True) -> Outcome:
    """Find the shortest ``v`` with ``rows @ v >= 1``, or prove that there is none.

    To separate points with labels of 1 and -1, a row is the label times the point followed by a 1.
    A float is taken as the fraction that it is. The options are those of `solve`.

    >>> best = minimum_norm([[0, -1, -1], [-1, 0, -1], [1, 1, 1], [0, 0, -1]])
    >>> best.separator, sorted(best.support.tolist())
    (Separator(numerators=(2, 2, -3), denominator=1), [0, 1, 2])
    >>> minimum_norm([[1, 1], [0, 1], [-2, -2]]).multipliers
    (2, 1)
    """
    given = np.asarray(rows)
    if given.ndim != 2 or given.dtype.kind not in "biuf" or not 1 <= given.shape[1] <= MAX_COLUMNS:
        raise InputError(f"rows must be a matrix of numbers with from 1 to {MAX_COLUMNS:,} columns.")
    largest = max(float(given.max(initial=0)), -float(given.min(initial=0)))
    limit = _LARGEST if given.dtype.kind == "f" else 2.0**53
    if not largest < limit:
        raise InputError(f"rows holds {largest:g}, and every entry must be a number below {limit:g} in size.")
    small = given.dtype.kind != "f" and largest < 128
    return solve(
        _Matrix(given.astype(np.int8 if small else np.float64, copy=False)), budget=budget, refute=refute
    )


class _Matrix:
    """Searches block by block, going on from where the last search stopped."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self.columns = rows, rows.shape[1]
        self._step, self._next = max(_BLOCK // self.columns, 4 * self.columns), 0

    def violated(self, separator: Separator, most: int, reach: int | None) -> tuple[Indices, Rows]:
        found = np.zeros(0, np.int64)
        for _ in range(0, len(self._rows), self._step):
            start, stop = self._next, self._next + self._step
            found = np.append(found, start + _violated(self._rows[start:stop], separator))
            self._next = stop if stop < len(self._rows) else 0
            if len(found) >= most:
                break
        found = found[:: len(found) // (2 * most) + 1][:most]
        return found, self._rows[found]


def _violated(rows: Rows, separator: Separator) -> Indices:
    """Let floats decide where their rounding cannot matter, and integers elsewhere."""
    fits = max(map(abs, separator.numerators)) < separator.denominator << 600
    vector = separator.as_floats() if fits else np.full(rows.shape[1], np.nan)
    slack = rows @ vector - 1
    rounding = (np.abs(rows) @ np.abs(vector) + 1) * (len(vector) + 4) * 2.0**-52
    violated = slack < 0
    if len(close := np.flatnonzero(~(np.abs(slack) > rounding))):
        whole, scale = as_integers(rows[close])
        violated[close] = (
            product(whole, np.array(separator.numerators, object)) < separator.denominator * scale
        )
    return np.flatnonzero(violated)
