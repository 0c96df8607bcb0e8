"""The binomial distribution in logarithms, and the hold-out bound that inverts its tail.

Every tail is written as the probability of its first term times a sum of ratios. Neither part
underflows or cancels, so the bounds stay accurate at n = 10^12 and at shares of delta, such as
delta / C(n, k), that no float can hold.
"""

from collections.abc import Callable
from math import exp, expm1, inf, lgamma, log, log1p, pi, sqrt

import numpy as np

from shatterproof.bounds.checks import check_count, check_delta, rounded_up

_NEGLIGIBLE = 45.0  # terms this many nats below the largest do not change a float's sum


def holdout(*, errors: int, n: int, delta: float = 0.05) -> float:
    """Bound the true error of a model that is wrong on `errors` of `n` test examples.

    Holds with probability at least ``1 - delta`` if the test examples are independent draws that
    played no part in choosing the model, and `n` was fixed beforehand. This is the one-sided limit of
    Clopper and Pearson: the rate ``a`` at which ``P(Binomial(n, a) <= errors) = delta``.

    >>> round(holdout(errors=0, n=299), 5)
    0.00997
    """
    n = check_count("n", n)
    errors = check_count("errors", errors, most=n)
    check_delta(delta)
    return invert_tail(errors, n, log(delta))


def invert_tail(errors: int, n: int, log_delta: float) -> float:
    """Return the least rate at which ``ln P(Binomial(n, rate) <= errors) <= log_delta``, rounded up."""
    if errors == n:
        return 1.0
    if errors == 0:
        return rounded_up(-expm1(log_delta / n))

    def log_tail(rate: float) -> float:
        if errors > n * rate:  # the other tail is the short one
            return log1p(-exp(log_pmf(errors, n, rate) + log_sum_of_ratios(errors, n, rate / (1 - rate))))
        below = log_sum_of_ratios(n - errors, n, (1 - rate) / rate)
        return log_pmf(errors, n, rate) + float(np.logaddexp(0, below))

    # By Hoeffding's and Chernoff's inequalities the root is within these limits.
    reach = sqrt(-2 * log_delta * errors) - 2 * log_delta
    low = errors / n if log_delta < -log(2) else 0.0
    return decreasing_root(lambda rate: log_tail(rate) - log_delta, low, (errors + reach + 1) / n)


def decreasing_root(excess: Callable[[float], float], low: float, high: float) -> float:
    """Return the rate in ``(low, high]`` at which `excess` falls through 0, rounded up and capped at 1."""
    from scipy.optimize import brentq

    low, high = max(low, 1e-300), min(high, 1 - 1e-12)
    if low >= high or excess(high) > 0:
        return 1.0
    return rounded_up(brentq(excess, low, high, xtol=1e-300, rtol=1e-13, maxiter=500))


def log_choose(n: int, k: int) -> float:
    """Return ``ln C(n, k)``, without the cancellation of three large log-gammas."""
    if k in (0, n):
        return 0.0
    k = min(k, n - k)
    return k * log(n / k) - (n - k) * log1p(-k / n) + _log_peak(k, n)


def log_pmf(k: int, n: int, rate: float) -> float:
    """Return ``ln P(Binomial(n, rate) = k)``."""
    if k in (0, n):
        return n * (log(rate) if k else log1p(-rate))
    gap = n * rate - k
    hits = log1p(gap / k) if 2 * gap > -k else log(n * rate / k)
    misses = log1p(-gap / (n - k)) if 2 * gap < n - k else log(n * (1 - rate) / (n - k))
    return _log_peak(k, n) + k * hits + (n - k) * misses


def log_sum_of_ratios(k: int, n: int, odds: float) -> float:
    """Return ``ln(P(X > k) / P(X = k))`` for ``X`` binomial with `n` trials and these `odds` of success."""
    total, last, start = -inf, 0.0, k
    step = 16 + int(3 * sqrt(min(k, n - k)))
    while start < n and last > total - _NEGLIGIBLE:
        j = np.arange(start, min(n, start + step), dtype=np.float64)
        terms = last + np.cumsum(np.log(odds * (n - j) / (j + 1)))
        top = terms.max()
        total = float(np.logaddexp(total, top + log(np.exp(terms - top).sum())))
        last, start = terms[-1], start + step
    return total


def _log_peak(k: int, n: int) -> float:
    """Return ``ln P(Binomial(n, k / n) = k)``, by Stirling's formula with its remainders."""
    remainders = _stirling_remainder(n) - _stirling_remainder(k) - _stirling_remainder(n - k)
    return remainders - 0.5 * log(2 * pi * k * (n - k) / n)


def _stirling_remainder(n: int) -> float:
    if n < 50:
        return lgamma(n + 1) - (n * log(n) - n + 0.5 * log(2 * pi * n))
    return 1 / (12 * n) - 1 / (360 * n**3) + 1 / (1260 * n**5)
