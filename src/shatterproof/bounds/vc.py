"""Bounds that hold at once for every member of a binary class of VC dimension `vc`.

Each holds with probability at least ``1 - delta`` if the `n` examples are independent draws and the
class was fixed before they were seen. Two options are common to most:

- `steps` makes each example a trace of that many tokens, wrong if any token is, and the class one of
  next-token generators. Which of m traces a generator gets wrong is decided by its values on their
  ``m * steps`` (prefix, next token) pairs, so the growth function is taken there. `n` still counts traces.
- `exact_growth` replaces the published power form of Sauer's lemma by its exact sum, which is tighter.
"""

from collections.abc import Callable
from fractions import Fraction
from math import floor, inf, log, log1p, nextafter, sqrt

from shatterproof.bounds.binomial import log_pmf, series
from shatterproof.bounds.checks import MAX_COUNT, check_count, check_delta, check_epsilon, rounded_up
from shatterproof.bounds.growth import log_growth
from shatterproof.bounds.search import least_count

GHOSTS_PER_EXAMPLE = 4
_LOG_MARGIN = 1e-10  # relative, on the logarithm of a tail


def blumer(*, n: int, vc: int, delta: float = 0.05, steps: int = 1, exact_growth: bool = False) -> float:
    """Bound the true error of every member of the class that is right on all `n` examples.

    The bound is ``(2 / n) (log2 growth(2n) + log2(2 / delta))``.

    References
    ----------
    Blumer, Ehrenfeucht, Haussler and Warmuth (1989), "Learnability and the Vapnik-Chervonenkis dimension".

    Examples
    --------
    >>> round(blumer(n=1000, vc=10), 4)
    0.1924
    """
    _, n, delta = _checked(0, n, delta)
    log_labellings = _log_labellings(2 * n, vc, steps, exact_growth)
    return rounded_up(2 * (log_labellings + log(2 / delta)) / (n * log(2))) if n else 1.0


def massart(
    *, errors: int, n: int, vc: int, delta: float = 0.05, steps: int = 1, exact_growth: bool = False
) -> float:
    """Bound the true error of every member of the class with `errors` training errors.

    This is the Rademacher bound, with Massart's lemma for the complexity:
    ``errors / n + sqrt(2 ln growth(n) / n) + sqrt(ln(1 / delta) / 2n)``.

    References
    ----------
    Mohri, Rostamizadeh and Talwalkar, "Foundations of Machine Learning", 2nd edition, chapter 3.

    Examples
    --------
    >>> round(massart(errors=50, n=1000, vc=10), 4)
    0.4235
    """
    errors, n, delta = _checked(errors, n, delta)
    log_labellings = _log_labellings(n, vc, steps, exact_growth)
    if errors == n:
        return 1.0
    return rounded_up(errors / n + sqrt(2 * log_labellings / n) + sqrt(-log(delta) / (2 * n)))


def vapnik_absolute(
    *, errors: int, n: int, vc: int, delta: float = 0.05, steps: int = 1, exact_growth: bool = False
) -> float:
    """Bound the true error of every member of the class with `errors` training errors.

    The bound is ``(errors + 1) / n + sqrt(eta)``, where ``eta = (ln growth(2n) + ln(4 / delta)) / n``.

    >>> round(vapnik_absolute(errors=50, n=1000, vc=10), 4)
    0.3105
    """
    errors, n, delta = _checked(errors, n, delta)
    cost = _log_labellings(2 * n, vc, steps, exact_growth) + log(4 / delta)
    return rounded_up((errors + 1) / n + sqrt(cost / n)) if n else 1.0


def vapnik_relative(
    *, errors: int, n: int, vc: int, delta: float = 0.05, steps: int = 1, exact_growth: bool = False
) -> float:
    """Bound the same error as `vapnik_absolute`, more tightly when `errors` is small.

    With ``r = errors / n``, the bound is ``r + 2 eta (1 + sqrt(1 + r / eta))``.

    >>> round(vapnik_relative(errors=0, n=10_000, vc=10), 4)
    0.0362
    """
    errors, n, delta = _checked(errors, n, delta)
    cost = _log_labellings(2 * n, vc, steps, exact_growth) + log(4 / delta)
    return rounded_up((errors + 2 * cost * (1 + sqrt(1 + errors / cost))) / n) if n else 1.0


def hypergeometric(
    *,
    errors: int,
    n: int,
    vc: int,
    delta: float = 0.05,
    steps: int = 1,
    exact_growth: bool = False,
    ghosts: int | None = None,
) -> float:
    """Bound the true error of every member of the class with `errors` training errors, most tightly.

    Imagine `ghosts` more examples: ``4 n`` by default, and in any case fixed before `errors` is seen.
    Find the fewest mistakes K among them all such that the sample holds at most `errors` of these with
    probability at most ``delta / (4 growth(n + ghosts))``. The bound is ``max(1, K - 1 - errors) / ghosts``.
    As K is whole, the bound can rise slightly from one `n` to the next.

    References
    ----------
    Leboeuf, LeBlanc and Marchand, "Improving generalization bounds for VC classes using the
    hypergeometric tail inversion", Theorem 5.

    Examples
    --------
    >>> round(hypergeometric(errors=50, n=1000, vc=10), 4)
    0.193
    """
    errors, n, delta = _checked(errors, n, delta)
    if ghosts is None:
        ghosts = GHOSTS_PER_EXAMPLE * n
    else:
        ghosts = check_count("ghosts", ghosts, least=1, most=GHOSTS_PER_EXAMPLE * MAX_COUNT)
    too_many = _too_many_mistakes(
        errors, n, ghosts, _log_labellings(n + ghosts, vc, steps, exact_growth), delta
    )
    if errors == n:
        return 1.0
    mistakes = least_count(too_many, least=errors * (n + ghosts) // n + 1, most=ghosts + errors)
    if mistakes is None:
        return 1.0
    bound = Fraction(max(1, mistakes - 1 - errors), ghosts)
    return float(bound) if float(bound) >= bound else nextafter(float(bound), inf)


def hypergeometric_meets(
    epsilon: float, *, errors: int, n: int, vc: int, delta: float, steps: int, exact_growth: bool
) -> bool:
    """Whether `hypergeometric` is at most `epsilon`, from one tail rather than a search through many."""
    errors, n, delta = _checked(errors, n, delta)
    ghosts = GHOSTS_PER_EXAMPLE * n
    too_many = _too_many_mistakes(
        errors, n, ghosts, _log_labellings(n + ghosts, vc, steps, exact_growth), delta
    )
    allowed = floor(Fraction(check_epsilon(epsilon)) * ghosts)
    return allowed >= 1 and too_many(allowed + 1 + errors)


def hanneke(*, n: int, vc: int, delta: float = 0.05) -> float:
    """Bound the true error of Hanneke's majority vote, when some member of the class is never wrong.

    Every voter must be a member of the class that fits its subsample. The bound,
    ``1800 (vc + ln(18 / delta)) / (n + 1)``, has the best possible order, but its constant puts it above
    `blumer` at every practical `n`.

    References
    ----------
    Hanneke (2016), "The optimal sample complexity of PAC learning".

    Examples
    --------
    >>> round(hanneke(n=1_000_000, vc=10), 4)
    0.0286
    """
    _, n, delta = _checked(0, n, delta)
    return rounded_up(1800 * (check_count("vc", vc) + log(18 / delta)) / (n + 1))


def _checked(errors: int, n: int, delta: float) -> tuple[int, int, float]:
    n = check_count("n", n)
    return check_count("errors", errors, most=n), n, check_delta(delta)


def _log_labellings(examples: int, vc: int, steps: int, exact: bool) -> float:
    return log_growth(points=examples * check_count("steps", steps, least=1), vc=vc, exact=exact)


def _too_many_mistakes(
    errors: int, n: int, ghosts: int, log_labellings: float, delta: float
) -> Callable[[int], bool]:
    """Return the test of whether so many mistakes in all would too rarely leave `errors` in the sample."""
    total, log_share = n + ghosts, (log(delta / 4) - log_labellings) * (1 + _LOG_MARGIN)

    def too_many(mistakes: int) -> bool:
        if mistakes * n <= errors * total:  # the tail is at least a half
            return False
        return _log_hypergeometric_cdf(errors, n, mistakes, total) <= log_share

    return too_many


def _log_hypergeometric_cdf(k: int, n: int, marked: int, total: int) -> float:
    """Return the log of the chance that `n` of `total` items hold at most `k` of those `marked`."""
    # The chance of exactly k is a ratio of binomial terms at any rate. At this one none of them is tiny.
    rate, unmarked = n / total, total - marked
    log_last = log_pmf(k, marked, rate) + log_pmf(n - k, unmarked, rate) - log_pmf(n, total, rate)
    spare = unmarked - (n - k)
    fewer = series(
        lambda j: (k - j) * (spare - j) / ((marked - k + 1 + j) * (n - k + 1 + j)),
        min(k, spare),
        spread=sqrt(k) / 3,
    )
    return log_last + log1p(fewer)
