"""The compression loop: fit on a small kernel, find groups that the model gets wrong, add some, repeat.

This is Pick-to-Learn (Paccagnan, Campi and Garatti). Groups are known only by their rank, 0 to n - 1.
The loop always picks the wrong groups of lowest rank, and how many it picks depends only on the
kernel so far. So deleting any group that is neither picked nor wrong at the end changes no step,
which is the *preference* that the bound of Campi and Garatti needs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask

_FIRST_SCAN = 256  # groups; each further scan of a round is four times as long


@dataclass(frozen=True, slots=True, kw_only=True)
class Compressed[Model]:
    """The last model of the loop, and the groups that account for it."""

    model: Model
    kernel: Indices  # every group ever picked, in the order picked
    still_wrong: Indices  # the groups outside the kernel that the model gets wrong

    @property
    def size(self) -> int:
        """The k of Campi and Garatti's bound."""
        return len(self.kernel) + len(self.still_wrong)


def gentle_growth(kernel_size: int) -> int:
    """Pick one group at a time while that is cheap, then grow the kernel by a quarter each round."""
    return max(1, kernel_size // 4)


def compress[Model](
    n: int,
    fit: Callable[[Indices], Model],
    wrong: Callable[[Model, Indices], Mask],
    *,
    batch: Callable[[int], int] = gentle_growth,
    give_up: Callable[[Model, Indices], bool] = lambda model, kernel: False,
) -> Compressed[Model]:
    """Grow a kernel until its model is right on every other one of `n` groups, or `give_up` says to stop.

    The loop starts with no model, which is wrong everywhere, so it first picks the lowest ranks.

    Parameters
    ----------
    fit
        Builds a model from the groups of the given ranks alone.
    wrong
        Says which of the groups of the given ranks a model gets wrong.
    batch
        How many groups to pick, given the size of the kernel so far.
    give_up
        Whether to stop at this model. It may look at the model and the kernel, and nothing else.

    Examples
    --------
    >>> heights = np.array([3, 1, 4, 1, 5, 9, 2, 6])
    >>> tallest = compress(8, lambda kernel: heights[kernel].max(), lambda top, ranks: heights[ranks] > top)
    >>> int(tallest.model), tallest.kernel.tolist()
    (9, [0, 2, 4, 5])
    """
    outside = np.ones(n, np.bool_)
    kernel = np.empty(0, np.int64)
    picked = np.arange(min(n, batch(0)))
    with progress_bar("growing the kernel", unit="group") as bar:
        while True:
            kernel = np.concatenate([kernel, picked])
            outside[picked] = False
            model = fit(kernel)
            bar.update(len(picked))
            stop = give_up(model, kernel)
            picked = _first_wrong(model, wrong, np.flatnonzero(outside), n if stop else batch(len(kernel)))
            if stop or not len(picked):
                return Compressed(model=model, kernel=kernel, still_wrong=picked)


def _first_wrong[Model](
    model: Model, wrong: Callable[[Model, Indices], Mask], ranks: Indices, most: int
) -> Indices:
    """Return the first `most` of `ranks` that are wrong, scanning no further than it takes."""
    found = ranks[:0]
    start, step = 0, max(_FIRST_SCAN, most)
    while start < len(ranks) and len(found) < most:
        scanned = ranks[start : start + step]
        found = np.concatenate([found, scanned[wrong(model, scanned)]])
        start, step = start + step, 4 * step
    return found[:most]
