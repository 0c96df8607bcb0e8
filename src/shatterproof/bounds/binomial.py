"""The binomial distribution in logarithms, and the hold-out bound that inverts its tail.

Every tail is written as the probability of its first term times a sum of ratios. Neither part
underflows or cancels, so the bounds stay accurate at n = 10^12 and at shares of delta, such as
delta / C(n, k), that no float can hold.
"""

from collections.abc import Callable
from math import exp, expm1, lgamma, log, log1p, pi, sqrt

import numpy as np

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count, check_delta, rounded_up
from shatterproof.bounds.search import decreasing_root

_NEGLIGIBLE = 1e-20  # of the sum so far; the terms after such a one do not change a float
_LONGEST_BLOCK = 8000  # terms; a block stays in the processor's cache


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
    delta = check_delta(delta)
    return invert_tail(errors, n, log(delta))


def invert_tail(errors: int, n: int, log_delta: float) -> float:
    """Return the least rate at which ``ln P(Binomial(n, rate) <= errors) <= log_delta``, rounded up."""
    if errors == n:
        return 1.0
    if errors == 0:
        return rounded_up(-expm1(log_delta / n))

    # By Hoeffding's and Chernoff's inequalities the root is within these limits.
    reach = sqrt(-2 * log_delta * errors) - 2 * log_delta
    low = errors / n if log_delta < -log(2) else 0.0
    return decreasing_root(lambda rate: log_cdf(errors, n, rate) - log_delta, low, (errors + reach + 1) / n)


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


def log_cdf(k: int, n: int, rate: float) -> float:
    """Return ``ln P(Binomial(n, rate) <= k)``."""
    if k >= n:
        return 0.0
    odds, spread = rate / (1 - rate), sqrt(min(k, n - k))
    if k > n * rate:  # the other tail is the short one
        above = series(lambda j: odds * (n - k - j) / (k + 1 + j), n - k, spread=spread)
        return log1p(-exp(log_pmf(k, n, rate)) * above)
    below = series(lambda j: (k - j) / (odds * (n - k + 1 + j)), k, spread=spread)
    return log_pmf(k, n, rate) + log1p(below)


def series(ratio: Callable[[Floats], Floats], terms: int, *, spread: float) -> float:
    """Sum ``r(0) + r(0) r(1) + ...``, for a `ratio` r that falls from at most about 1.

    The sum ends once its terms are negligible. `spread`, about how many of them matter, affects speed only.
    """
    total, last, start = 0.0, 1.0, 0
    step = 32 + min(int(3 * spread), _LONGEST_BLOCK)
    while start < terms and last > total * _NEGLIGIBLE:
        block = np.cumprod(ratio(np.arange(start, min(terms, start + step), dtype=np.float64)))
        total, last, start = total + last * float(block.sum()), last * float(block[-1]), start + step
    return total


def _log_peak(k: int, n: int) -> float:
    """Return ``ln P(Binomial(n, k / n) = k)``, by Stirling's formula with its remainders."""
    remainders = _stirling_remainder(n) - _stirling_remainder(k) - _stirling_remainder(n - k)
    return remainders - 0.5 * log(2 * pi * k * (n - k) / n)


def _stirling_remainder(n: int) -> float:
    if n < 50:
        return lgamma(n + 1) - (n * log(n) - n + 0.5 * log(2 * pi * n))
    return 1 / (12 * n) - 1 / (360 * n**3) + 1 / (1260 * n**5)
