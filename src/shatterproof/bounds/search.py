"""Inverting a bound: in a rate, or in a count. Both searches end on the side where the bound holds."""

from bisect import bisect_left
from collections.abc import Callable

from shatterproof.bounds.checks import MAX_COUNT, rounded_up

_TOLERANCE = 1e-13  # relative width of the final bracket


def decreasing_root(excess: Callable[[float], float], low: float, high: float) -> float:
    """Return the rate in ``[low, high]`` at which `excess` falls through 0, rounded up; 1 if it never does.

    This is false position with the Illinois rule. Unlike a general root finder it returns the end of
    the bracket where `excess` is not positive, and it spares every command the import of SciPy.
    """
    low, high = max(low, 1e-300), min(high, 1 - 1e-12)
    if low >= high or (at_high := excess(high)) > 0:
        return 1.0
    if (at_low := excess(low)) <= 0:
        return rounded_up(low)
    was_positive = None
    while high - low > _TOLERANCE * high:
        least_step = _TOLERANCE * high / 2
        chord = low + (high - low) * at_low / (at_low - at_high)
        rate = min(max(chord, low + least_step), high - least_step)
        value = excess(rate)
        # An end that stays put twice has its value halved, which pulls the next chord towards it.
        pull = 0.5 if (value > 0) == was_positive else 1.0
        if was_positive := value > 0:
            low, at_low, at_high = rate, value, at_high * pull
        else:
            high, at_high, at_low = rate, value, at_low * pull
    return rounded_up(high)


def least_count(enough: Callable[[int], bool], least: int = 1, most: int = MAX_COUNT) -> int | None:
    """Return the least count that is `enough`, or None if `most` is not.

    If `enough` is not monotone the answer is still enough, and the count before it is not.

    >>> least_count(lambda n: n * n >= 1000)
    32
    """
    if least > most:
        return None
    low = high = least
    while not enough(high):
        if high == most:
            return None
        low, high = high + 1, min(most, 2 * high - least + 1)
    return low + bisect_left(range(low, high), True, key=enough)
