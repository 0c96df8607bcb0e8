"""The sample: examples gathered into groups, sorted by content, then shuffled by the seed.

A group is what the user drew independently. After the shuffle a group is known by its rank, and every
rung speaks of ranks alone. So the order of the user's file changes nothing.
"""

import secrets
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from shatterproof.bounds.checks import check_count
from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.certification.names import hash_names
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Mask

_SHUFFLE, _LEARNER = 1, 2  # independent streams of one seed
ENOUGH_DISTINCT = 30  # independent draws have this many counts all even about once in 10^9 samples


def choose_seed(seed: int | None) -> int:
    """Return the user's seed, or a fresh one from the operating system.

    A fixed default would test fixed order statistics of the sample, which are not independent draws.
    """
    return secrets.randbits(48) if seed is None else check_count("seed", seed, most=2**63 - 1)


class Sample:
    """Groups of examples in the order that the seed gives them. Repeats stay, each with its own rank."""

    def __init__(self, examples: Examples, groups: ArrayLike | None, seed: int) -> None:
        if not len(examples):
            raise InputError(f"there are no {examples.unit}s to certify on.")
        self.examples, self.seed, self._groups = examples, seed, groups
        prints = examples.fingerprints()
        group_of = np.arange(len(prints)) if groups is None else number_groups(groups, len(prints))
        self._sizes = np.bincount(group_of)
        self._members = np.lexsort((prints, group_of))  # group by group, each sorted by content
        self._starts = np.cumsum(self._sizes) - self._sizes
        group_prints = np.add.reduceat(prints[self._members], self._starts)

        by_content = np.argsort(group_prints)
        keys = np.random.PCG64(_stream(seed, _SHUFFLE)).random_raw(len(by_content))  # fixed across releases
        order = by_content[np.argsort(keys, kind="stable")]
        self._sizes, self._starts = self._sizes[order], self._starts[order]

        self._sorted_prints = group_prints[by_content]
        self.data_digest = _digest(self._sorted_prints)
        self.order_digest = _digest(np.append(group_prints[order], np.uint64(seed)))

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def grouped(self) -> bool:
        """Whether the user gave groups."""
        return self._groups is not None

    @property
    def unit(self) -> str:
        """What one independent draw is called."""
        return "group" if self.grouped else self.examples.unit

    @cached_property
    def fingerprints(self) -> Fingerprints:
        """The examples' close likenesses, sorted, above their loose ones."""
        return np.sort(self.examples.likenesses())

    @cached_property
    def group_fingerprints(self) -> Fingerprints:
        """Sorted hashes of the groups' labels, if there are any."""
        firsts = self._members[self._starts]
        return hash_names(() if self._groups is None else np.asarray(self._groups, object)[firsts])

    @property
    def learner_seed(self) -> int:
        """The seed for any randomness in the learner, independent of the shuffle."""
        return int(_stream(self.seed, _LEARNER).generate_state(1)[0] >> 1)

    def members(self, ranks: Indices) -> Indices:
        """Return the user's indices of the examples in these groups, group by group."""
        sizes = self._sizes[ranks]
        shifts = np.repeat(self._starts[ranks] - (np.cumsum(sizes) - sizes), sizes)
        members: Indices = self._members[shifts + np.arange(len(shifts))]
        return members

    def ranks_of(self, positions: ArrayLike) -> Indices:
        """Return the groups that hold these positions of ``members(every rank)``, in rank order."""
        return np.unique(np.searchsorted(np.cumsum(self._sizes), np.asarray(positions), side="right"))

    def others(self, ranks: Indices) -> Indices:
        """Return every rank that is not in `ranks`."""
        return np.delete(np.arange(len(self)), ranks)

    def wrong_members(self, model: Any, ranks: Indices) -> Mask:
        """Say which of ``members(ranks)`` the model gets wrong."""
        return self.examples.wrong(model, self.members(ranks)) if len(ranks) else np.zeros(0, np.bool_)

    def any_in_group(self, marks: Mask, ranks: Indices) -> Mask:
        """Turn a mark for each of ``members(ranks)`` into one for each group."""
        sizes = self._sizes[ranks]
        return np.logical_or.reduceat(marks, np.cumsum(sizes) - sizes)

    def wrong(self, model: Any, ranks: Indices) -> Mask:
        """Say which of these groups the model gets wrong. A group is wrong if any of its examples is."""
        return self.any_in_group(self.wrong_members(model, ranks), ranks)

    def refuse_copies(self) -> None:
        """Refuse a sample whose groups were each counted more than once."""
        refuse_copies(self._sorted_prints, self.unit)
        if not self.grouped:
            self.examples.refuse_resampling()


def copies_of_each(fingerprints: Fingerprints) -> int:
    """Return the factor that all the counts share, or 1 if there are too few for that to mean anything."""
    counts = np.unique(fingerprints, return_counts=True)[1]
    return int(np.gcd.reduce(counts)) if len(counts) >= ENOUGH_DISTINCT else 1


def refuse_copies(fingerprints: Fingerprints, unit: str) -> None:
    """Refuse draws whose counts all share a factor, as those of a file appended to itself do."""
    if (copies := copies_of_each(fingerprints)) > 1:
        raise InputError(
            f"each of the {len(np.unique(fingerprints)):,} distinct {unit}s appears a multiple of {copies} "
            "times, as if the data had been appended to itself. Independent draws do not repeat like that, "
            "and the copies would make the certificate false. Use one copy of the data."
        )


def number_groups(groups: ArrayLike, n: int) -> Indices:
    """Give each of `n` examples the number of its group, counted from 0."""
    labels = np.asarray(groups, dtype=None if hasattr(groups, "dtype") else object)
    if labels.shape != (n,):
        raise InputError(f"groups has the shape {labels.shape}; it needs one label for each of {n} examples.")
    numbers: Indices = pd.factorize(labels)[0]
    if (numbers < 0).any():
        raise InputError(f"groups[{int(np.argmin(numbers))}] is missing; every example needs a group.")
    return numbers


def _stream(seed: int, purpose: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(purpose,))


def _digest(prints: Fingerprints) -> str:
    return sha256(prints.astype("<u8").tobytes()).hexdigest()
