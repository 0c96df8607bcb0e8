"""Bounds for a model that is rebuilt from a few of its training examples."""

from math import expm1, log, sqrt

from shatterproof.bounds.binomial import invert_tail, log_cdf, log_choose, log_pmf
from shatterproof.bounds.checks import check_count, check_delta, rounded_up
from shatterproof.bounds.search import decreasing_root


def compression(*, kernel_size: int, n: int, delta: float = 0.05) -> float:
    """Bound the true error of the compression loop's model, from the size of kernel that it reached.

    Holds with probability at least ``1 - delta`` if the `n` examples are independent draws and the
    scheme has *preference*: dropping examples that it did not keep changes nothing. `kernel_size`
    counts every example kept, plus every other one that the model gets wrong. With k for it, the
    bound is the rate ``a`` at which ``delta P(Binomial(n, a) > k) = n a P(Binomial(n, a) = k)``.

    References
    ----------
    Campi and Garatti, "Compression, generalization and learning".

    Examples
    --------
    >>> round(compression(kernel_size=10, n=1000), 5)
    0.02166
    """
    n = check_count("n", n)
    k = check_count("kernel_size", kernel_size, most=n)
    delta = check_delta(delta)
    if k == n:
        return 1.0

    def excess(rate: float) -> float:
        return log(n * rate / delta) + log_pmf(k, n, rate) - log(-expm1(log_cdf(k, n, rate)))

    # A bracket of a few standard deviations holds the root for any usual delta, and is widened until it does.
    reach = 6 * sqrt(k * (n - k) / n + 1)
    while k + reach < n and excess((k + reach) / n) > 0:
        reach *= 2
    return decreasing_root(excess, max(k, 1e-9) / n, (k + reach) / n)


def littlestone_warmuth(
    *,
    kernel_size: int,
    n: int,
    delta: float = 0.05,
    errors: int = 0,
    side_bits: int | None = None,
    fixed_size: bool = False,
) -> float:
    """Bound the true error of a model rebuilt from `kernel_size` of `n` examples and `side_bits` bits.

    Holds with probability at least ``1 - delta`` if the examples are independent draws, the model
    depends only on the examples kept and the bits, and it is wrong on `errors` of the others. It is the
    hold-out bound on those others, with delta shared among every kernel and string of bits. Preference
    is not needed. To record an order that depends on the data, spend bits on it.

    Leave `side_bits` as None only for a scheme that never has side information. By default the data
    may choose both sizes, which divides delta by `n`, and by ``(b + 1)(b + 2)`` more for ``b`` bits.
    Pass ``fixed_size=True`` only if both were fixed before the data were seen.

    References
    ----------
    Littlestone and Warmuth (1986), "Relating data compression and learnability".

    Examples
    --------
    >>> round(littlestone_warmuth(kernel_size=5, n=1000), 4)
    0.0391
    """
    n = check_count("n", n)
    k = check_count("kernel_size", kernel_size, most=n)
    errors = check_count("errors", errors, most=n - k)
    bits = 0 if side_bits is None else check_count("side_bits", side_bits)
    delta = check_delta(delta)
    if k == n:
        return 1.0
    log_models = log_choose(n, k) + bits * log(2)
    if not fixed_size:
        log_models += log(n) + (0 if side_bits is None else log((bits + 1) * (bits + 2)))
    return invert_tail(errors, n - k, log(delta) - log_models)


def stable_compression(*, max_size: int, n: int, delta: float = 0.05) -> float:
    """Bound the true error of a stable scheme that is right on all of its `n` examples.

    Holds with probability at least ``1 - delta`` if the examples are independent draws and the scheme
    never keeps more than `max_size` of them. That is its **worst-case** size, not the size seen on
    this sample. The bound is ``2 (k ln 4 + ln(1 / delta)) / (n - 2k)``.

    References
    ----------
    Bousquet, Hanneke, Moran and Zhivotovskiy (2020), "Proper learning, Helly number, and an optimal
    SVM bound", Theorem 15.

    Examples
    --------
    >>> round(stable_compression(max_size=10, n=1000), 5)
    0.03441
    """
    n = check_count("n", n)
    k = check_count("max_size", max_size)
    delta = check_delta(delta)
    return 1.0 if n <= 2 * k else rounded_up(2 * (k * log(4) - log(delta)) / (n - 2 * k))
