"""Sauer's lemma: the most labellings that a class of a given VC dimension can give some points."""

from math import log, log1p

from shatterproof.bounds.binomial import log_cdf, log_choose, series
from shatterproof.bounds.checks import MAX_COUNT, check_count

_MAX_POINTS = MAX_COUNT**3


def sauer(*, points: int, vc: int) -> int:
    """Return ``C(points, 0) + ... + C(points, vc)``, exactly.

    >>> sauer(points=10, vc=3)
    176
    """
    points, vc = check_count("points", points, most=None), check_count("vc", vc)
    total = term = 1
    for size in range(min(points, vc)):
        term = term * (points - size) // (size + 1)
        total += term
    return total


def log_growth(*, points: int, vc: int, exact: bool = False) -> float:
    """Bound the natural logarithm of the number of labellings.

    The bound is the power form ``(e points / vc)^vc`` in which the VC bounds were published or, if
    `exact`, the smaller sum that `sauer` returns.

    >>> round(log_growth(points=2000, vc=10), 4), round(log_growth(points=2000, vc=10, exact=True), 4)
    (62.9832, 60.8871)
    """
    points, vc = check_count("points", points, most=_MAX_POINTS), check_count("vc", vc)
    if vc == 0 or points <= vc:
        return min(points, vc) * log(2)
    if not exact:
        return vc * (1 + log(points / vc))
    if 2 * vc > points:
        return points * log(2) + log_cdf(vc, points, 0.5)
    smaller_sizes = series(lambda j: (vc - j) / (points - vc + 1.0 + j), vc, spread=vc**0.5)
    return log_choose(points, vc) + log1p(smaller_sizes)
