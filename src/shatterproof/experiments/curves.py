"""Learning curves over seeds, and the least sample at which one reaches an error."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import stdtrit

type Errors = NDArray[np.float64]  # one for each seed, and NaN where the cell failed
type Points = Mapping[int, Errors]  # by the number of examples

CONFIDENCE = 0.95
RESOLUTION = 0.02  # the search stops when it knows a sample size to within this share


@dataclass(frozen=True, slots=True)
class LeastSample:
    """The fewest examples at which the mean error over seeds is at most a target. It is an estimate.

    `low` and `high` are where the two ends of Student's interval for that mean reach the target. `examples`
    and `high` are None if they lie past the largest sample tried. One seed gives no interval.
    """

    examples: int | None
    low: int | None
    high: int | None
    largest_tried: int

    def __str__(self) -> str:
        def written(size: int | None) -> str:
            return f"over {self.largest_tried:,}" if size is None else f"{size:,}"

        interval = "" if self.low is None else f" ({written(self.low)} to {written(self.high)})"
        return written(self.examples) + interval


def least_sample(points: Points, target: float) -> LeastSample:
    """Read the least sample off the points that have been run. A failed cell counts as all wrong.

    >>> errors = {10: [0.5, 0.4, 0.6], 20: [0.1, 0.2, 0.1], 30: [0.0, 0.1, 0.1], 40: [0.0, 0.0, 0.0]}
    >>> print(least_sample({n: np.array(row) for n, row in errors.items()}, target=0.1))
    30 (20 to 40)
    """
    examples, *interval = (reached for _, reached in _crossings(points, target))
    low, high = interval or (None, None)
    return LeastSample(examples, low, high, max(points))


def sizes_to_try(points: Points, target: float) -> set[int]:
    """Return the next samples of a bisection for the least one and its interval; none once it is over."""
    return {
        (missed + reached) // 2
        for missed, reached in _crossings(points, target)
        if reached is not None and reached - missed > max(1, RESOLUTION * reached)
    }


def _crossings(points: Points, target: float) -> list[tuple[int, int | None]]:
    """For the mean, then each end of its interval: the sizes before and at its first fall to `target`."""
    sizes = sorted(points)
    errors = np.nan_to_num([points[size] for size in sizes], nan=1.0)
    seeds, mean = errors.shape[1], errors.mean(axis=1)
    lines = [mean]
    if seeds > 1:
        reach = stdtrit(seeds - 1, (1 + CONFIDENCE) / 2) * errors.std(axis=1, ddof=1) / sqrt(seeds)
        lines += [mean - reach, mean + reach]
    firsts = (int(np.argmax(np.append(line, -inf) <= target + 1e-12)) for line in lines)
    return [([0, *sizes][first], [*sizes, None][first]) for first in firsts]
