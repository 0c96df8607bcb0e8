"""A cheap estimate of the rule, made in one reading, which tells the solver where the tight tokens are.

Only tokens near the threshold say where it lies. So each round reads on until it has a batch of those,
fits a smooth loss to them, and narrows what counts as near. A round reads about four times as far as the
one before. The solver then takes a few pivots per weight, where it would take dozens. No answer depends
on the estimate being good.
"""

from dataclasses import dataclass

import numpy as np

from shatterproof.bounds.aliases import Floats
from shatterproof.compression.margin import Outcome, Separator, solve
from shatterproof.compression.margin._kernels import multiply, padded
from shatterproof.compression.margin.outcomes import Rows
from shatterproof.learners.linear import _descent
from shatterproof.learners.linear.windows import Windows
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices

_BATCH, _NEAR, _KEPT = 10, 3, 6  # rows per column: read in a round, left inside the margin, carried over
_STEPS = 5  # of conjugate gradients, before the margin is narrowed again
_LEAST_GROWTH = 1.3  # of a round's reading over the last one's; less means ties, or noise, fill the margin
OUTLIER = -2  # the margin below which a token is taken to be corrupt


@dataclass(frozen=True, slots=True)
class Aim:
    """An estimate, and the constraints that it finds tightest, in that order."""

    vector: Floats
    names: Indices
    rows: Rows


def separate(windows: Windows) -> Outcome:
    """Find the separator of least norm, or a proof that there is none."""
    estimate = aim(windows)
    return solve(windows, likely=(estimate.names, estimate.rows))


def aim(windows: Windows, *, robust: bool = False) -> Aim:
    """Estimate the rule. If `robust`, pass over tokens that are far on the wrong side."""
    columns = windows.columns
    vector, names = np.zeros(padded(columns)), np.zeros(0, np.int64)
    rows, last_reading = np.zeros((0, len(vector)), np.int8), 0
    with progress_bar("reading", windows.tokens, "token") as bar:
        while (before := windows.read) < windows.tokens:
            guess = Separator.near(vector[:columns])
            new_names, new_rows = windows.violated(guess, _BATCH * columns, windows.tokens - before)
            names, kept = np.concatenate([names[: _KEPT * columns], new_names]), rows[: _KEPT * columns]
            rows = np.zeros((len(names), len(vector)), np.int8)
            rows[: len(kept)], rows[len(kept) :, :columns] = kept, new_rows
            if robust:
                plausible = multiply(rows, vector) > OUTLIER
                names, rows = names[plausible], rows[plausible]
            margins = _refine(rows, vector, columns)
            order = np.argsort(margins + names % 101 / 500, kind="stable")  # mixes ties, for an even sample
            names, rows = names[order], rows[order]
            bar.update(reading := windows.read - before)
            if reading < _LEAST_GROWTH * last_reading:
                break
            last_reading = reading
    return Aim(vector[:columns], names, rows[:, :columns])


def _refine(rows: Rows, vector: Floats, columns: int) -> Floats:
    """Improve `vector` in place, and return the margins that it gives the rows."""
    margins: Floats = multiply(rows, vector)
    lower, upper = np.zeros((2, columns, len(vector)))
    near = min(_NEAR * columns, len(rows) // 2)
    for first in (True, False) if len(rows) else ():
        if (edge := np.partition(margins, near)[near]) > 1e-3:
            vector /= edge
            margins /= edge
        if first:
            inside = rows[margins <= 1][: 2 * _NEAR * columns, :columns].astype(np.float32)
            _descent.factorise(inside.T @ inside, lower, upper)  # whole numbers, so any BLAS is exact
        _descent.descend(rows, upper, vector, margins, _STEPS)
    return margins
