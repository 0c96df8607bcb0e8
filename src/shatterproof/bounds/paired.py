"""An exact bound on the difference between two models' accuracies on the same items.

The difference is ``disagreement * (2 * share - 1)``, where *disagreement* is the chance that just one
model is right and *share* is the chance that it is then the first. Both are binomial rates, the second
given the number of disagreements, so each has an exact limit.
"""

from math import ceil, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import betainccinv, betaincinv

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import MARGIN, check_delta
from shatterproof.errors import InputError

SIGN_SHARE = 0.9  # of delta, for the limit that decides the sign; the rest is for the disagreement
POWER = 0.8


def paired_difference(*, wins: ArrayLike, losses: ArrayLike, n: ArrayLike, delta: float = 0.05) -> Floats:
    """Bound from below how much more accurate one model is than another. Counts may be arrays.

    Of `n` independent items, `wins` are right for the first model alone and `losses` for the second alone.
    The bound holds with probability at least ``1 - delta``. It is positive just when McNemar's exact
    one-sided test rejects at ``0.9 delta``. For an upper bound, exchange the counts and the sign.

    >>> round(float(paired_difference(wins=30, losses=5, n=200)), 4)
    0.0489
    """
    delta = check_delta(delta)
    wins, losses, n = np.broadcast_arrays(wins, losses, n)
    whole = all(counts.dtype.kind in "iu" for counts in (wins, losses, n))
    if not whole or ((wins < 0) | (losses < 0) | (losses > n) | (wins > n - losses)).any():
        raise InputError("wins and losses must be whole numbers from 0, and add up to at most n.")
    wins, losses, n = (counts.astype(np.float64) for counts in (wins, losses, n))
    lead = 1 - 2 * _rate_at_most(losses, wins + losses, SIGN_SHARE * delta)
    # Only one end of the disagreement can make the bound false, and which one is decided by the true
    # difference, not by the data. So the two ends do not split their share of delta.
    rest = (1 - SIGN_SHARE) * delta
    most, least = _rate_at_most(wins + losses, n, rest), _rate_at_least(wins + losses, n, rest)
    return np.asarray(lead * np.where(lead > 0, least, most))


def items_to_separate(*, wins: int, losses: int, n: int, delta: float = 0.05) -> int | None:
    """Estimate the size of a new test in which `paired_difference` would be positive 4 times in 5.

    This supposes that the rates seen are the true ones, and uses the normal approximation with a
    correction for continuity. It is None if the first model is not ahead.

    >>> items_to_separate(wins=20, losses=15, n=150)
    1500
    """
    if wins <= losses:
        return None
    lead, disagreement, quantile = (wins - losses) / n, (wins + losses) / n, NormalDist().inv_cdf
    reach = -quantile(SIGN_SHARE * delta) * sqrt(disagreement) + quantile(POWER) * sqrt(
        disagreement - lead**2
    )
    items = ceil((reach / lead) ** 2 + 2 / lead)
    step: int = 10 ** max(0, len(str(items)) - 2)  # two digits are all that such an estimate has
    return ceil(items / step) * step


def _rate_at_most(count: Floats, n: Floats, delta: float) -> Floats:
    """Return `holdout` for many counts at once."""
    limit: Floats = betainccinv(count + 1, n - count, delta)
    return np.fmin(1, limit * (1 + MARGIN))  # NaN, at count = n, gives 1


def _rate_at_least(count: Floats, n: Floats, delta: float) -> Floats:
    limit: Floats = betaincinv(count, n - count + 1, delta)
    return np.fmax(0, limit * (1 - MARGIN))
