"""Chained bounds on the mean of a process X over a metric space, at its supremum or at a chosen point W.

X is centred, and each X_t - X_u is subgaussian with the distance from t to u as its scale. Level k works at
the scale 2^-k. Each function takes one value a level from `first_level` on, where 2^(1 - first_level) is at
least the space's diameter. The sum has no last level, so the rest is bounded: each later value must exceed
the one before by at most `growth`. That has no default, as 0 is true only once the levels have resolved a
finite space.
"""

from collections.abc import Iterable
from math import fsum, ldexp, log, sqrt

from shatterproof.bounds.checks import check_count
from shatterproof.bounds.information import check_size, raised
from shatterproof.errors import InputError


def dudley(covering_numbers: Iterable[int], *, first_level: int, growth: float) -> float:
    """Bound E sup X by ``6 sum 2^-k sqrt(ln N_k)``, where N_k balls of radius 2^-k cover the space.

    `growth` applies to ln N_k.

    References
    ----------
    Dudley (1967), "The sizes of compact subsets of Hilbert space and continuity of Gaussian processes".

    >>> round(dudley([2 ** (k + 2) for k in range(-1, 30)], first_level=-1, growth=log(2)), 4)
    26.9199
    """
    counts = [check_count("a covering number", count, least=1, most=2**1000) for count in covering_numbers]
    if counts != sorted(counts):
        raise InputError("covering numbers must not fall from one level to the next.")
    return 6 * _sum_over_levels(map(log, counts), first_level, growth)


def chained_information(informations: Iterable[float], *, first_level: int, growth: float) -> float:
    """Bound E X_W by ``3 sqrt(2) sum 2^-k sqrt(I_k)``. Either of two kinds of I_k will do.

    - I([W]_k; X), where [W]_k is W's cell in nested partitions whose cells fit in balls of radius 2^-k
      (Asadi, Abbe and Verdú).
    - I(W_(k-1), W_k; X), where W_k is any fixed rounding of W to within 2^-k, and the rounding before the
      first level is constant (Hafez-Kolahi, Golgooni, Kasaei and Soleymani).

    References
    ----------
    Asadi, Abbe and Verdú (2018), "Chaining mutual information and tightening generalization bounds".
    Hafez-Kolahi, Golgooni, Kasaei and Soleymani (2020), "Conditioning and processing: techniques to
    improve information-theoretic generalization bounds".
    """
    return 3 * sqrt(2) * _sum_over_levels(informations, first_level, growth)


def chained_gap(informations: Iterable[float], *, n: int, first_level: int, growth: float) -> float:
    """Bound E gap by ``(6 sqrt(2) / sqrt(n)) sum 2^-k sqrt(I(W_k; X))``, where W is a function of X.

    Here X_w is sqrt(n) times the gap of w, and W_k is any fixed rounding of W to within 2^-k in a metric
    for that process, such as the largest difference in loss (Hafez-Kolahi and others, 2020).
    """
    return 6 * sqrt(2 / check_count("n", n, least=1)) * _sum_over_levels(informations, first_level, growth)


def _sum_over_levels(values: Iterable[float], first_level: int, growth: float) -> float:
    """Bound the infinite sum of ``2^-k sqrt(value_k)``.

    The j-th level of the tail has the weight 2^-j, and these weights sum to 1 with mean j = 2. By Jensen's
    inequality the tail is at most the last level's scale times ``sqrt(last + 2 growth)``.
    """
    sizes = [check_size("a level's information", value) for value in values]
    if not sizes:
        raise InputError("a chained bound needs a value for at least one level.")
    check_count("first_level", first_level, least=-1000, most=1100)
    terms = [ldexp(sqrt(size), -level) for level, size in enumerate(sizes, first_level)]
    tail = ldexp(sqrt(sizes[-1] + 2 * check_size("growth", growth)), 1 - first_level - len(sizes))
    return raised(fsum(terms) + tail)
