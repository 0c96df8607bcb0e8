"""What the solver returns. An optimum and a refutation each carry their own proof."""

from dataclasses import dataclass
from math import frexp, gcd
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.traces import Indices

type Rows = NDArray[Any]  # int8 or float64, one constraint a row


@dataclass(frozen=True, slots=True)
class Separator:
    """The vector ``numerators / denominator``. It satisfies a row if ``row @ numerators >= denominator``."""

    numerators: tuple[int, ...]
    denominator: int

    @classmethod
    def in_lowest_terms(cls, numerators: list[int], denominator: int) -> Self:
        """Cancel the common factor, so that equal vectors compare equal."""
        common = gcd(denominator, *numerators)
        return cls(tuple(numerator // common for numerator in numerators), denominator // common)

    @classmethod
    def near(cls, vector: Floats, bits: int = 46) -> Self:
        """Round a vector to integers of about `bits` bits."""
        shift = max(0, bits - frexp(np.abs(vector).max())[1])
        return cls(tuple(map(int, np.rint(np.ldexp(vector, shift)).tolist())), 1 << shift)

    def as_floats(self) -> Floats:
        """Return the nearest floats. Where margins are tiny they may put a row on the wrong side."""
        return np.array([numerator / self.denominator for numerator in self.numerators])


@dataclass(frozen=True, slots=True)
class Optimum:
    """The separator of least norm. It is unique, so the rows of `support` alone give it again.

    Those rows are independent and have margin exactly 1, and ``multipliers @ rows[support]`` is a
    positive multiple of the separator. Where other rows tie with them, another support may do as well.
    """

    separator: Separator
    support: Indices
    multipliers: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Refutation:
    """Farkas's proof that nothing satisfies every row: ``multipliers @ rows[support]`` is zero.

    The multipliers are positive, and no row of the support can be spared.
    """

    support: Indices
    multipliers: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Undecided:
    """The solver stopped without a proof either way. `guess` satisfies some rows, and perhaps all."""

    guess: Separator


type Outcome = Optimum | Refutation | Undecided
