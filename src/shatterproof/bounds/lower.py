"""Lower bounds on the number of examples.

Each says that every learner has *some* distribution on which it needs this many examples. None says
that a given data set does. Results are rounded down, and arguments outside a theorem's range are refused.
"""

from math import log

from shatterproof.bounds.checks import check_count, check_delta, check_epsilon, rounded_down
from shatterproof.errors import InputError


def ehrenfeucht_lower(*, vc: int, epsilon: float, delta: float) -> float:
    """Return ``(vc - 1) / (32 epsilon)``: examples needed even if some member of the class is never wrong.

    References
    ----------
    Ehrenfeucht, Haussler, Kearns and Valiant (1989), "A general lower bound on the number of examples
    needed for learning".

    Examples
    --------
    >>> round(ehrenfeucht_lower(vc=10, epsilon=0.05, delta=0.01), 3)
    5.625
    """
    vc = check_count("vc", vc)
    epsilon, delta = check_epsilon(epsilon), check_delta(delta)
    if vc < 2 or epsilon > 1 / 8 or delta > 0.01:
        raise InputError("this lower bound needs vc at least 2, epsilon at most 1/8 and delta at most 0.01.")
    return rounded_down((vc - 1) / (32 * epsilon))


def blumer_lower(*, epsilon: float, delta: float = 0.05, randomised: bool = True) -> float:
    """Return the examples needed for any class of three or more hypotheses, even if one is never wrong.

    With fewer than ``((1 - epsilon) / epsilon) ln(1 / delta)``, a point of weight just over `epsilon` is
    too often unseen. A `randomised` learner guesses its label half of the time, which doubles `delta`.

    References
    ----------
    Blumer, Ehrenfeucht, Haussler and Warmuth (1989), "Learnability and the Vapnik-Chervonenkis dimension".

    Examples
    --------
    >>> round(blumer_lower(epsilon=0.05, delta=0.01), 2)
    74.33
    """
    epsilon, delta = check_epsilon(epsilon), check_delta(delta)
    return rounded_down((1 - epsilon) / epsilon * -log(2 * delta if randomised else delta))


def agnostic_lower(*, vc: int, epsilon: float, delta: float) -> float:
    """Return ``vc / (320 epsilon^2)``: examples needed to come within `epsilon` of the class's best error.

    References
    ----------
    Anthony and Bartlett (1999), "Neural Network Learning", chapter 5.

    Examples
    --------
    >>> round(agnostic_lower(vc=10, epsilon=0.01, delta=0.01), 1)
    312.5
    """
    vc = check_count("vc", vc)
    epsilon, delta = check_epsilon(epsilon), check_delta(delta)
    if max(epsilon, delta) >= 1 / 64:
        raise InputError("this lower bound needs epsilon and delta below 1/64.")
    return rounded_down(vc / (320 * epsilon) / epsilon)
