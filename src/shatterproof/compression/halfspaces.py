"""Linear autoregressors on pairs: the stable scheme of Theorem 7.7, and an ERM that is merely consistent."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import LinearConstraint, milp

from shatterproof.bounds.checks import check_window
from shatterproof.classes.generators import BITS
from shatterproof.compression.lifting import BaseScheme
from shatterproof.compression.pairs import Pair
from shatterproof.errors import InputError, ShatterproofError
from shatterproof.traces import Texts
lazy from shatterproof.compression.margin import Optimum, Undecided, minimum_norm


@dataclass(frozen=True, slots=True)
class Halfspace:
    """The generator that outputs 1 if ``weights @ window + bias >= 0``. The oldest bit is first.

    >>> Halfspace((2, 2), -3)("011"), Halfspace((2, 2), -3)("1")
    ('1', '0')
    """

    weights: tuple[int, ...]
    bias: int

    def __call__(self, text: str) -> str:
        shown = text[-len(self.weights) :]
        if shown.strip(BITS):
            raise _not_a_bit(shown.strip(BITS)[0])
        total = sum(compress(self.weights[len(self.weights) - len(shown) :], map("1".__eq__, shown)))
        return "1" if total + self.bias >= 0 else "0"

    def next_tokens(self, texts: Texts) -> NDArray[Any]:
        """Return the code point of the next token after each text."""
        scores = _exact_product(_last_bits(texts, len(self.weights)), (*self.weights, self.bias))
        return np.add(scores >= 0, ord("0"))

    def __str__(self) -> str:
        return f"1 if {list(self.weights)} . (the last {len(self.weights)} bits) + {self.bias} >= 0, else 0"


class MaximumMarginScheme(BaseScheme):
    """Keep at most ``window + 1`` pairs that fix the separator of least norm, which is found exactly.

    Where several sets of pairs would do, it keeps the one that is left by dropping spare pairs from the last
    to the first, which makes the kernel itself stable. `LinearAutoregressor` finds the same separator
    without inflating, and is far faster.
    """

    window: int

    def __init__(self, window: int) -> None:
        self.window = check_window(window)

    @property
    def size(self) -> int:
        return self.window + 1

    def compress(self, pairs: Sequence[Pair]) -> list[Pair]:
        pairs = sorted(pairs, key=lambda pair: pair.text.zfill(self.window))
        rows = _signed_rows(pairs, self.window)
        if (best := _least_norm(rows)) is None:
            return []
        tight = np.flatnonzero(_exact_product(rows, best.numerators) == best.denominator).tolist()
        kept: list[int] = []

        def enough(count: int) -> bool:
            return bool(_least_norm(rows[kept + tight[:count]]) == best)

        # The last pair of the shortest prefix that is enough is the first that could not be dropped.
        while count := bisect_left(range(len(tight)), True, key=enough):
            kept.append(tight[count - 1])
            del tight[count - 1 :]
        return [pairs[i] for i in kept]

    def reconstruct(self, kernel: Sequence[Pair]) -> Halfspace:
        if (best := _least_norm(_signed_rows(kernel, self.window))) is None:
            raise InputError("no separator fits these pairs, so they are not a kernel of this scheme.")
        return Halfspace(best.numerators[:-1], best.numerators[-1])

    def __repr__(self) -> str:
        return f"MaximumMarginScheme({self.window})"


class LinearProgram:
    """An ERM for linear autoregressors that returns whichever separator a linear program finds first."""

    def __init__(self, window: int) -> None:
        self.window = check_window(window)

    def __call__(self, pairs: Sequence[Pair]) -> Halfspace | None:
        rows = _signed_rows(pairs, self.window)
        found = milp(
            np.zeros(self.window + 1), bounds=(-np.inf, np.inf), constraints=LinearConstraint(rows, 1)
        )
        if not found.success:
            return None
        *weights, bias = (round(2 * rows.shape[1] * value) for value in found.x)  # moves no margin by half
        return Halfspace(tuple(weights), bias)

    def __repr__(self) -> str:
        return f"LinearProgram({self.window})"


def _least_norm(rows: NDArray[np.int8]) -> Any:
    """Return the separator of least norm, or None if there is no separator."""
    outcome = minimum_norm(rows)
    if isinstance(outcome, Undecided):
        raise ShatterproofError("the margin is too small to settle exactly within the solver's budget.")
    return outcome.separator if isinstance(outcome, Optimum) else None


def _signed_rows(pairs: Sequence[Pair], window: int) -> NDArray[np.int8]:
    signs = 2 * _last_bits(Texts.of([pair.token for pair in pairs]), 1)[:, :1] - 1
    return np.multiply(signs, _last_bits(Texts.of([pair.text for pair in pairs]), window))


def _last_bits(texts: Texts, window: int) -> NDArray[np.int8]:
    """Return each text's last bits, padded with zeros on the left, and a final 1 for the bias."""
    if (texts.lengths == window).all():
        tokens = texts.tokens.reshape(-1, window)
    else:
        padded = np.concatenate([np.full(window, ord("0"), texts.tokens.dtype), texts.tokens])
        tokens = np.lib.stride_tricks.sliding_window_view(padded, window)[texts.offsets[1:]]
        tokens[np.arange(window, 0, -1) > texts.lengths[:, None]] = ord("0")
    if len(others := tokens[tokens | 1 != ord("1")]):
        raise _not_a_bit(chr(others[0]))
    bits = np.ones((len(texts), window + 1), np.int8)
    bits[:, :window] = tokens & 1
    return bits


def _exact_product(rows: NDArray[np.int8], vector: Sequence[int]) -> NDArray[Any]:
    """Use the narrowest numbers in which every partial sum is exact."""
    largest = sum(map(abs, vector))
    kind = np.float32 if largest < 2**24 else np.int64 if largest < 2**63 else object
    return np.asarray(rows.astype(kind) @ np.array(vector, kind))


def _not_a_bit(token: str) -> InputError:
    return InputError(f"a linear autoregressor reads and writes only 0 and 1, not {token!r}.")
