"""A separator as the look-up tables that the compiled loops read."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from shatterproof.compression.margin import Separator
from shatterproof.learners.linear import _kernels
from shatterproof.learners.linear._kernels import LIMB_BITS
from shatterproof.learners.linear._vectors import BLOCK

_RANGE = 65_000  # of the coarse scores, which with their rounding fit in an int16


class Rule(NamedTuple):
    """Coarse scores decide nearly every token, 16 at a time, and exact ones decide the rest."""

    coarse: NDArray[np.int16]  # by byte of the window, its value, and token of the block
    low: int  # a coarse score below this surely suits a zero
    high: int  # and one above this, a one
    fine: NDArray[np.int64]  # by limb from the highest, byte of the window, and its value
    biases: NDArray[np.int64]  # by limb and label: a token suits the rule if (score + bias >= 0) == label

    @classmethod
    def predicting(cls, separator: Separator) -> Self:
        """The rule that a token is 1 exactly where the score is at least zero."""
        *weights, bias = separator.numerators
        return cls._of(weights, bias, bias)

    @classmethod
    def with_margin(cls, separator: Separator) -> Self:
        """The rule that the score is at least 1 before a one, and at most -1 before a zero."""
        *weights, bias = separator.numerators
        return cls._of(weights, bias + separator.denominator - 1, bias - separator.denominator)

    @classmethod
    def _of(cls, weights: list[int], bias_for_zero: int, bias_for_one: int) -> Self:
        window, spread, total = len(weights), sum(map(abs, weights)) or 1, sum(weights)
        coarse = np.empty((2 * lead_words(window) + 2, 256, BLOCK), np.int16)
        scaled = np.zeros(8 * len(coarse) + BLOCK)
        scaled[-BLOCK - window : -BLOCK] = [weight * _RANGE / spread for weight in weights]
        limbs = _limbs([0] * (-window % 8) + weights + [bias_for_zero, bias_for_one])
        fine = np.empty((len(limbs), -(-window // 8), 256), np.int64)
        _kernels.fill_tables(scaled, limbs, coarse, fine)

        def threshold(bias: int, rounding: int) -> int:
            """Scores are whole, so the line may be drawn at -1/2, clear of the many ties at 0."""
            return max(-(2**15), min(2**15 - 1, _RANGE * (-1 - 2 * bias - total) // (2 * spread) + rounding))

        rounding = len(coarse) // 2 + 1
        low, high = threshold(bias_for_zero, -rounding), threshold(bias_for_one, rounding)
        return cls(coarse, low, high, fine, limbs[:, -2:].copy())


def lead_words(window: int) -> int:
    """The words that hold a window."""
    return -(-window // BLOCK)


def _limbs(integers: list[int]) -> NDArray[np.int64]:
    """Scale by a power of two that fills the highest limb, which alone has a sign, and split."""
    bits = max(map(int.bit_length, integers))
    if bits <= LIMB_BITS:
        return np.array([integers], np.int64)
    filled = np.array(integers, object) << (-bits % LIMB_BITS)
    limbs = filled >> np.arange(0, bits, LIMB_BITS)[::-1, None].astype(object)
    limbs[1:] &= (1 << LIMB_BITS) - 1
    return np.array(limbs, np.int64)
