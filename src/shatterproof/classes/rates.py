"""Rates: the growths of D(T) that a class of finite VC dimension can have (Theorems 6.1 and 6.7).

A rate is positive, never falls, and is subadditive. It is given here by its values r(1), r(2), ...
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, isqrt

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.classes.automata import AutomatonClass, product_class
from shatterproof.classes.constructions import set_class
from shatterproof.classes.generators import check_table
from shatterproof.errors import InputError, unknown_name

MAX_RATE_STEPS = 1 << 16
RATES: dict[str, Callable[[int], int]] = {
    "linear": lambda steps: steps,
    "half": lambda steps: (steps + 1) // 2,
    "sqrt": lambda steps: isqrt(steps - 1) + 1,
    "log": int.bit_length,
}


def rate_values(rate: str | Callable[[int], int], steps: int) -> list[int]:
    """Return r(1) to r(`steps`), for a function or for one of the names in `RATES`.

    >>> rate_values("sqrt", 6)
    [1, 2, 2, 2, 3, 3]
    """
    if isinstance(rate, str) and rate not in RATES:
        raise unknown_name("rate", rate, RATES)
    function = RATES[rate] if isinstance(rate, str) else rate
    return [function(t) for t in range(1, check_count("steps", steps, least=1, most=MAX_RATE_STEPS) + 1)]


def check_rate(values: Iterable[int]) -> list[int]:
    """Return the values of a rate, refusing any others with the place where they break the rules."""
    r = np.array([0, *(check_count(f"r({t})", value, least=1) for t, value in enumerate(values, start=1))])
    last = check_count("the number of values", len(r) - 1, least=1, most=MAX_RATE_STEPS)
    for t in np.flatnonzero(np.diff(r) < 0)[:1]:
        raise InputError(f"a rate never falls, but r({t}) = {r[t]} and r({t + 1}) = {r[t + 1]}.")
    for a in range(1, last // 2 + 1):
        for b in a + np.flatnonzero(r[2 * a :] > r[a] + r[a : last + 1 - a])[:1]:
            raise InputError(
                f"the rate is not subadditive at the pair ({a}, {b}): r({a + b}) = {r[a + b]} is more than "
                f"r({a}) + r({b}) = {r[a] + r[b]}."
            )
    return list(map(int, r[1:]))


def rate_to_set(values: Iterable[int]) -> list[int]:
    """Return the set N at which a rate with r(1) = 1 rises. F(N) has that rate as its D(T) (Lemma 6.4).

    >>> rate_to_set([1, 2, 2, 3, 3, 3, 3, 4])
    [1, 2, 4, 8]
    """
    values = check_rate(values)
    if values[0] != 1:
        raise InputError(f"only a rate with r(1) = 1 has a set, not r(1) = {values[0]}. See rate_class.")
    return [int(t) + 1 for t in np.flatnonzero(np.diff(values, prepend=0))]


def rate_class(values: Iterable[int]) -> AutomatonClass:
    """Return a class whose D(T) follows a rate for as many steps as it has values (Theorem 6.1).

    With c = r(1), its VC dimension is c and ``D(T) = c ceil(r(T) / c)``, which is below 2 r(T).
    """
    values = check_rate(values)
    copies = values[0]
    part = set_class(rate_to_set(-(-value // copies) for value in values), shift=len(values) - 1)
    check_table(len(part) ** min(copies, 64), copies)
    return part if copies == 1 else product_class(*[part] * copies)


@dataclass(frozen=True, slots=True)
class DiagonalRate:
    """The rate that joins the points ``(T_d, T_d / 2^d)`` by straight lines, rounded up. Call it with T."""

    corners: tuple[int, ...]  # T_0 = 1, T_1, T_2, ...

    def __call__(self, steps: int) -> int:
        steps = check_count("steps", steps, least=1, most=self.corners[-1])
        d = max(1, bisect_left(self.corners, steps))
        left, right = self.corners[d - 1 : d + 1]
        low, high = Fraction(left, 2 ** (d - 1)), Fraction(right, 2**d)
        return ceil(low + (high - low) * Fraction(steps - left, right - left))


def diagonal_rate(bound: Callable[[int, int], float], levels: int, *, most: int = 10**6) -> DiagonalRate:
    """Return a sublinear rate that exceeds ``bound(d, T)`` at some T, for each d from 1 to `levels`.

    This is the diagonal of Theorem 6.7: no dimension d gives a sublinear bound on every sublinear D(T).
    Finitely many levels illustrate the theorem and do not prove it. No T beyond `most` is tried.

    >>> rate = diagonal_rate(lambda d, steps: d * steps**0.5, levels=3)
    >>> rate.corners, rate(577)
    ((1, 5, 65, 577), 73)
    """
    corners, most = [1], check_count("most", most, least=1)
    for d in range(1, check_count("levels", levels, least=1) + 1):
        corner = next((t for t in range(4 * corners[-1], most + 1) if bound(d, t) * 2**d < t), None)
        if corner is None:
            raise InputError(
                f"bound({d}, T) is not below T / 2^{d} for any T from {4 * corners[-1]:,} to {most:,}. "
                "Either the bound is not sublinear, or `most` must be larger."
            )
        corners.append(corner)
    return DiagonalRate(tuple(corners))
