"""Bounds from mutual information and conditional mutual information (CMI), both in nats.

All but `bassily` concern the mean over samples. They say nothing of one fitted model, and the information
depends on the unknown distribution, so none of them is a certificate.
"""

from math import inf, log, sqrt
from numbers import Real

from shatterproof.bounds.checks import MARGIN, check_count, check_delta, rounded_up
from shatterproof.errors import InputError


def check_size(name: str, value: float) -> float:
    """Return `value` as a float, refusing anything but a finite number of at least 0."""
    if not (isinstance(value, Real) and 0 <= float(value) < inf):
        raise InputError(f"{name}={value!r} must be a finite number, at least 0.")
    return float(value)


def raised(bound: float) -> float:
    """Raise a bound past its rounding error, without the cap of 1 that only a loss in [0, 1] allows."""
    return bound * (1 + MARGIN)


def xu_raginsky(*, information: float, n: int, sigma: float = 0.5, absolute: bool = False) -> float:
    """Bound ``|E gap|`` by ``sqrt(2 sigma^2 I / n)``, or if `absolute` ``E |gap|``, with I + ln 2 for I.

    Each hypothesis's loss must be sigma-subgaussian, as a loss in [a, b] is for sigma = (b - a) / 2. I is
    I(S; W), or Russo and Zou's smaller I(Lambda; W), where Lambda lists every hypothesis's training error.

    References
    ----------
    Xu and Raginsky (2017), "Information-theoretic analysis of generalization capability of learning
    algorithms". Russo and Zou (2016), "Controlling bias in adaptive data analysis using information theory".

    >>> round(xu_raginsky(information=1, n=1000), 7)
    0.0223607
    """
    nats = check_size("information", information) + absolute * log(2)
    return raised(check_size("sigma", sigma) * sqrt(2 * nats / check_count("n", n, least=1)))


def bassily(*, information: float, n: int, delta: float = 0.05) -> float:
    """Bound ``|gap|`` with probability at least ``1 - delta``, for a loss in [0, 1].

    Solves ``(I + ln 2) / (2 n eps^2 - ln 2) = delta``, so confidence costs 1 / delta, not its logarithm.

    References
    ----------
    Bassily, Moran, Nachum, Shafer and Yehudayoff (2018), "Learners that use little information".

    >>> round(bassily(information=1, n=1000), 6)
    0.131446
    """
    nats = (check_size("information", information) + log(2)) / check_delta(delta) + log(2)
    return rounded_up(sqrt(nats / (2 * check_count("n", n, least=1))))


def cmi_gap(*, cmi: float, n: int) -> float:
    """Bound ``|E gap|`` by ``sqrt(2 CMI / n)``, for a loss in [0, 1]. Evaluated CMI may stand for CMI.

    References
    ----------
    Steinke and Zakynthinou (2020), "Reasoning about generalization via conditional mutual information".

    >>> round(cmi_gap(cmi=20 * log(2), n=1000), 6)
    0.166511
    """
    return min(1.0, cmi_gap_any_loss(cmi=cmi, n=n, mean_square_spread=1))


def cmi_gap_any_loss(*, cmi: float, n: int, mean_square_spread: float) -> float:
    """Bound ``|E gap|`` by ``sqrt(2 CMI E[Delta^2] / n)``, for any loss.

    Delta(z, z') is at least ``|loss(w, z) - loss(w, z')|`` for every w, and z and z' are independent.
    """
    spread = check_size("mean_square_spread", mean_square_spread)
    return raised(sqrt(2 * check_size("cmi", cmi) * spread / check_count("n", n, least=1)))


def cmi_risk(*, cmi: float, n: int, training_error: float) -> float:
    """Bound the expected risk by ``2 E L_S + 3 CMI / n``, for a loss in [0, 1] whose mean on S is E L_S."""
    training_error = check_size("training_error", training_error)
    if training_error > 1:
        raise InputError(
            f"training_error={training_error} is above 1, but this bound needs a loss in [0, 1]."
        )
    return rounded_up(2 * training_error + 3 * check_size("cmi", cmi) / check_count("n", n, least=1))


def cmi_risk_consistent(*, cmi: float, n: int) -> float:
    """Bound the expected risk by ``CMI / (n ln 2)``, for a loss in [0, 1] that is always 0 on the sample.

    >>> round(cmi_risk_consistent(cmi=20 * log(2), n=1000), 6)
    0.02
    """
    return rounded_up(check_size("cmi", cmi) / (check_count("n", n, least=1) * log(2)))


def cmi_of_erm(*, vc: int, n: int) -> float:
    """Bound by ``d ln n + 2`` the CMI of an ERM that breaks ties by one fixed order. Others can leak more."""
    return raised(check_count("vc", vc) * log(check_count("n", n, least=1)) + 2)


def cmi_of_compression(*, max_size: int, n: int, exactly: bool = False) -> float:
    """Bound the CMI of a scheme that keeps at most k = `max_size` examples by ``k ln(2n + 1)``.

    The smaller ``k ln(2n)`` holds only if it keeps `exactly` k on every sample.
    """
    return raised(check_count("max_size", max_size) * log(2 * check_count("n", n, least=1) + (not exactly)))


def cmi_of_stable_compression(*, max_size: int) -> float:
    """Bound by ``2 k ln 2`` the CMI of a consistent, stable scheme of size k on a realisable distribution.

    Here k is `max_size`, the worst case. With `cmi_risk_consistent`, its expected risk is at most 2k / n.

    References
    ----------
    Haghifam, Dziugaite, Moran and Roy (2021), "Towards a unified information-theoretic framework for
    generalization".
    """
    return raised(2 * check_count("max_size", max_size) * log(2))
