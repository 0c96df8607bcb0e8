"""Checks on the arguments of a bound, and the margin that keeps floating point on the safe side."""

from numbers import Integral, Real

from shatterproof.errors import InputError

MAX_COUNT = 10**12
MAX_WINDOW = 1024
MIN_DELTA = 1e-100
MARGIN = 1e-9  # relative; the tests hold every bound to a 50-digit value


def check_delta(delta: float, least: float = MIN_DELTA) -> float:
    """Return `delta` in double precision, refusing one that is not a chance of failure."""
    if isinstance(delta, Real) and least <= float(delta) < 1:
        return float(delta)
    if isinstance(delta, Real) and 0 < delta < least:
        raise InputError(f"delta={delta} is below the limit of {least}.")
    raise InputError(
        f"delta={delta!r} must be above 0 and below 1: it is the chance of failure. "
        "For 95% confidence, pass 0.05."
    )


def check_certificate_delta(delta: float) -> None:
    """Refuse also a `delta` above one half, which is nearly always a confidence given by mistake."""
    check_delta(delta, least=1e-50)  # leaves room to share it out
    if delta > 0.5:
        raise InputError(
            f"delta={delta} would allow most certificates to be false: delta is the chance of failure. "
            f"For {100 * delta:g}% confidence, pass {1 - delta:.10g}."
        )


def check_epsilon(epsilon: float) -> float:
    """Return `epsilon` in double precision, refusing one that is not an error rate."""
    if not (isinstance(epsilon, Real) and 0 < epsilon < 1):
        raise InputError(f"epsilon={epsilon!r} must be above 0 and below 1: for an error of 1%, pass 0.01.")
    return float(epsilon)


def check_count(name: str, value: int, *, least: int = 0, most: int | None = MAX_COUNT) -> int:
    """Return `value` as an int, refusing anything but a whole number from `least` to `most`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        end = "up" if most is None else f"to {most:,}"
        raise InputError(f"{name}={value!r} must be a whole number from {least:,} {end}.")
    return int(value)


def check_window(window: int, name: str = "window") -> int:
    """Return how many earlier tokens a learner reads, refusing a number that is not from 1 to the limit."""
    return check_count(name, window, least=1, most=MAX_WINDOW)


def rounded_up(bound: float) -> float:
    """Raise a computed bound past its rounding error, and cap it at 1."""
    return min(1.0, float(bound) * (1 + MARGIN))


def rounded_down(bound: float) -> float:
    """Lower a computed lower bound past its rounding error, but not below 0."""
    return max(0.0, float(bound) * (1 - MARGIN))
