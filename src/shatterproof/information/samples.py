"""Every sample of n examples, counted once for each thing that a learner can tell about it.

A learner that ignores order sees a multiset, and one that also ignores repeats sees a subset. Either way a
sample is a numbered *state*, and drawing one more example moves it to another.
"""

from collections.abc import Iterator
from math import comb
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.information.distribution import Integers

type Symmetry = Literal["sequence", "multiset", "subset"]
SYMMETRIES: tuple[Symmetry, ...] = ("sequence", "multiset", "subset")  # each coarser than the one before

ENORMOUS = 1e30  # counts stop here, far past every limit


def count_samples(examples: int, n: int, symmetry: Symmetry) -> float:
    """Count the states that n draws from `examples` examples can reach.

    >>> [count_samples(8, 10, symmetry) for symmetry in SYMMETRIES]
    [1073741824.0, 19448.0, 255.0]
    """
    if min(examples, n) > 100:
        return ENORMOUS
    if symmetry == "sequence":
        count = examples ** min(n, 100)
    elif symmetry == "multiset":
        count = comb(examples + n - 1, n)
    else:
        count = sum(comb(examples, size) for size in range(min(n, 1), min(examples, n) + 1))
    return float(min(count, ENORMOUS))


def count_states(examples: int, n: int, symmetry: Symmetry) -> float:
    """Count the states that at most n draws can reach, or a little more."""
    if symmetry == "multiset":
        return count_samples(examples + 1, n, symmetry)
    reached = count_samples(examples, n, symmetry)
    return reached + (1 if symmetry == "subset" else n + reached / max(1, examples - 1))


class SampleSpace:
    """The states of up to n draws, numbered by size. State 0 is the empty sample.

    Attributes
    ----------
    grow
        ``grow[state, example]`` is the state after one more draw.
    parent, last
        A state is first reached by drawing `last` in the state `parent`.
    starts, stops
        After r draws the state lies in ``range(starts[r], stops[r])``.
    """

    def __init__(self, examples: int, n: int, symmetry: Symmetry) -> None:
        self.examples, self.n, self.symmetry = examples, n, symmetry
        self.depth = min(n, examples) if symmetry == "subset" else n
        self.grow = np.empty((int(count_states(examples, n - 1, symmetry)), examples), np.int32)
        parents: list[Integers] = [np.zeros(1, np.intp)]
        lasts: list[Integers] = [np.full(1, -1)]
        self._edges = [0, 1]  # where the states of each size start
        for _ in range(self.depth):
            parent, last = self._add_size(parents[-1], lasts[-1])
            parents.append(parent)
            lasts.append(last)
        if n > self.depth:
            self.grow[self._edges[-2]] = self._edges[-2]  # the full subset stays as it is
        self.parent, self.last = np.concatenate(parents), np.concatenate(lasts)
        sizes, edges = np.minimum(np.arange(n + 1), self.depth), np.array(self._edges)
        self.starts = np.minimum(sizes, 1) if symmetry == "subset" else edges[sizes]
        self.stops = edges[sizes + 1]

    def _add_size(self, parent: Integers, last: Integers) -> tuple[Integers, Integers]:
        """Fill `grow` for the largest states so far, and return `parent` and `last` of the new ones."""
        start, stop = self._edges[-2:]
        least = {"sequence": np.zeros_like(last), "multiset": last, "subset": last + 1}[self.symmetry]
        in_order = np.arange(self.examples) >= least[:, None]
        grow = self.grow[start:stop]
        grow[:] = np.arange(start, stop)[:, None]  # right for a subset that draws its last example again
        rows, added = np.nonzero(in_order)
        grow[in_order] = stop + np.arange(len(rows))
        if self.symmetry != "sequence":  # a smaller example is as if drawn just before the last one
            late, example = np.nonzero(np.arange(self.examples) < last[:, None])
            grow[late, example] = self.grow[self.grow[parent[late], example], last[late]]
        self._edges.append(stop + len(rows))
        return start + rows, added

    def __len__(self) -> int:
        return int(self.stops[-1] - self.starts[-1])

    def moves(self, draws: int) -> Integers:
        """Return `grow` for the states after `draws` draws, as positions among those after one more."""
        return self.grow[self.starts[draws] : self.stops[draws]] - int(self.starts[draws + 1])

    def without_last_example(self, draws: int) -> NDArray[np.bool_]:
        """Mark the multisets or subsets after `draws` draws that make up the space of one example fewer."""
        return np.asarray(self.last[self.starts[draws] : self.stops[draws]] < self.examples - 1)

    def columns(self, start: int = 0, stop: int | None = None) -> Iterator[Integers]:
        """Yield each full sample's last example, then the one before. A small subset repeats its first."""
        states = np.arange(*slice(start, stop).indices(len(self))) + self.starts[-1]
        for _ in range(self.depth):
            yield self.last[states]
            parents = self.parent[states]
            states = np.where(parents > 0, parents, states)

    def samples(self, start: int = 0, stop: int | None = None) -> Integers:
        """Return a row of examples for each full sample."""
        return np.stack(list(self.columns(start, stop))[::-1], axis=1)

    def totals(self, of_examples: Integers) -> Integers:
        """Return the sum of its examples' values for each full sequence or multiset."""
        total = np.zeros(len(self), of_examples.dtype)
        for examples in self.columns():
            total += of_examples[examples]
        return total

    def chances(self, of_examples: Floats, draws: int) -> Floats:
        """Return the chance of each state after `draws` independent draws."""
        chances = np.ones(1)
        for done in range(draws):
            chances = self.after_a_draw(chances, of_examples, done)
        return chances

    def after_a_draw(self, chances: Floats, of_examples: Floats, draws: int) -> Floats:
        """Turn the chances of the states after `draws` draws into those after one more."""
        masses = np.einsum("s,e->se", chances, of_examples)
        return np.asarray(np.bincount(self.moves(draws).ravel(), masses.ravel()), float)

    def positions_in(self, other: SampleSpace, renamed: Integers | None = None) -> Integers:
        """Find each full sample among those of a space as coarse or coarser, whose examples are `renamed`."""
        last = self.last if renamed is None else renamed[self.last]
        states = np.zeros(len(last), np.intp)
        for start, stop in zip(self._edges[1:], self._edges[2:], strict=False):
            states[start:stop] = other.grow[states[self.parent[start:stop]], last[start:stop]]
        return states[self.starts[-1] :] - int(other.starts[-1])
