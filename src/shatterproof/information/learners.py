"""Learners to measure. Each answers a whole batch of samples at once."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass, first_of_each_row
from shatterproof.classes.standard import thresholds
from shatterproof.dimensions.result import Dimension
from shatterproof.errors import InputError
from shatterproof.information.distribution import MAX_LABELS, Distribution, Integers
from shatterproof.information.laws import Laws
from shatterproof.information.samples import Symmetry
from shatterproof.learners.finite import Counts, count_errors
lazy from shatterproof.dimensions.vc import vc_dimension


class Learner(ABC):
    """A map from a sample to a labelling of the domain, or to a law over labellings.

    Attributes
    ----------
    points
        How many points the learner labels; None if that is not known.
    rows
        The distinct labellings of the learner's class, in their order; None if it has no class.
    proper
        Whether every answer is one of `rows`.
    keeps
        For a compression scheme, the most examples that its answer is rebuilt from.
    stable
        Whether, on a sample that the scheme fits, dropping examples that were not kept changes nothing.
    """

    points: int | None = None
    rows: Integers | None = None
    proper = False
    randomised = False
    keeps: int | None = None
    stable = False

    @abstractmethod
    def laws(self, points: Integers, labels: Integers) -> Laws:
        """Answer each sample. Row s of the two arrays holds sample s, in the order drawn."""

    @abstractmethod
    def work(self, n: int) -> float:
        """Roughly what one sample of n examples costs to answer, in the units of `max_work`."""

    def symmetry(self, distribution: Distribution) -> Symmetry:
        """What the answer depends on, for samples from this distribution."""
        return "sequence"

    def always_fits(self, distribution: Distribution) -> bool:
        """Whether the learner is known to make no mistake on any sample from this distribution."""
        return False

    def check(self, distribution: Distribution, n: int) -> None:
        """Refuse a distribution that the learner cannot take, before any long work."""
        if self.points not in (None, distribution.shape[0]):
            raise InputError(
                f"the learner is for {self.points:,} points, but the distribution is on "
                f"{distribution.shape[0]:,}."
            )

    def width(self) -> int:
        """The most labellings that one answer is expected to name."""
        return len(self.rows) if self.randomised and self.rows is not None else 1

    def batch_size(self, n: int) -> int:
        """How many samples to answer at once, to bound both memory and the wait for Ctrl-C."""
        return max(1, int(5e7 / self.work(n)))

    def in_batches(self, points: Integers, labels: Integers) -> Laws:
        """Do what `laws` does, for any number of samples."""
        size = self.batch_size(points.shape[1])
        batches = (np.s_[start : start + size] for start in range(0, len(points), size))
        return Laws.joined([self.laws(points[batch], labels[batch]) for batch in batches])

    def on(self, distribution: Distribution, samples: Integers) -> Laws:
        """Answer samples that are given as rows of the distribution's examples."""
        return self.in_batches(distribution.points[samples], distribution.labels[samples])


class ClassLearner(Learner):
    """A learner that starts from a finite class."""

    rows: Integers
    proper = True

    def __init__(self, hypotheses: FiniteClass | ArrayLike) -> None:
        self.hypotheses = as_class(hypotheses)
        self.rows = distinct_rows(self.hypotheses)
        self.points = self.rows.shape[1]
        self._firsts = first_of_each_row(self.hypotheses.matrix)

    def work(self, n: int) -> float:
        return 30 * n + len(self.hypotheses) * (4 + min(n, self.rows.shape[1]) / 4)

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "multiset"

    def check(self, distribution: Distribution, n: int) -> None:
        super().check(distribution, n)
        if distribution.labels.max() >= len(self.hypotheses.labels):
            raise InputError(
                f"the distribution draws the label {distribution.labels.max()}, but the class has only "
                f"{len(self.hypotheses.labels)} labels, numbered from 0."
            )

    def errors(self, points: Integers, labels: Integers) -> Counts:
        """Count the mistakes of each of `rows` (a column) on each sample (a row)."""
        errors = count_errors(self.hypotheses, points, labels)
        return errors if len(self.rows) == len(self.hypotheses) else errors[:, self._firsts]


class ERM(ClassLearner):
    """Answers with the first row of the class that makes the fewest mistakes."""

    def laws(self, points: Integers, labels: Integers) -> Laws:
        return Laws.certain(self.rows, self.errors(points, labels).argmin(axis=1))

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "subset" if distribution.fits(self.rows) else "multiset"

    @cached_property
    def vc_at_most(self) -> int:
        """The VC dimension of the class, or a proven upper bound if it takes over a second to find."""
        return uninterrupted(vc_dimension(self.hypotheses, time_limit=1)).upper


class LeakyERM(ClassLearner):
    """An ERM that gives its sample away: a hash of the sample picks among the rows with fewest mistakes."""

    def laws(self, points: Integers, labels: Integers) -> Laws:
        errors = self.errors(points, labels)
        tied_so_far = np.cumsum(errors == errors.min(axis=1, keepdims=True), axis=1, dtype=np.uint32)
        digest = _scrambled(_scrambled(points * MAX_LABELS + labels + 1).sum(axis=1))
        return Laws.certain(self.rows, (tied_so_far > (digest % tied_so_far[:, -1])[:, None]).argmax(axis=1))

    def work(self, n: int) -> float:
        return 2 * super().work(n)


class Gibbs(ClassLearner):
    """Draws a row with chance in proportion to ``exp(-beta * mistakes)``.

    At ``beta=math.inf`` it draws uniformly from the rows with fewest mistakes.
    """

    randomised = True

    def __init__(self, hypotheses: FiniteClass | ArrayLike, beta: float = 1.0) -> None:
        if not beta >= 0:
            raise InputError(
                f"beta={beta} must be at least 0: a mistake divides a row's chance by exp(beta)."
            )
        super().__init__(hypotheses)
        self.beta = beta

    def laws(self, points: Integers, labels: Integers) -> Laws:
        errors = self.errors(points, labels).astype(np.float64)
        weights: Floats = np.exp(-min(self.beta, 1e3) * (errors - errors.min(axis=1, keepdims=True)))
        every_row = np.broadcast_to(np.arange(len(self.rows)), weights.shape)
        return Laws(self.rows, every_row, weights / weights.sum(axis=1, keepdims=True))

    def work(self, n: int) -> float:
        return super().work(n) + 50 * len(self.rows)

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "subset" if self.beta == np.inf and distribution.fits(self.rows) else "multiset"


class Threshold(ClassLearner):
    """On the points 0 to ``points - 1``, answers 1 from the least positive example upwards."""

    keeps = 1
    stable = True

    def __init__(self, points: int) -> None:
        super().__init__(thresholds(points))

    def laws(self, points: Integers, labels: Integers) -> Laws:
        return Laws.certain(self.rows, np.where(labels == 1, points, self.rows.shape[1]).min(axis=1))

    def work(self, n: int) -> float:
        return 50 + 30 * n

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "subset"

    def always_fits(self, distribution: Distribution) -> bool:
        return distribution.fits(self.rows)


class Storing(Learner):
    """Learns nothing: answers with the largest label seen at each point, and 0 at the points not seen."""

    points: int

    def __init__(self, points: int) -> None:
        self.points = check_count("points", points, least=1, most=10**6)

    def laws(self, points: Integers, labels: Integers) -> Laws:
        stored = np.zeros((len(points), self.points), np.uint8)
        np.maximum.at(stored, (np.arange(len(points))[:, None], points), labels.astype(np.uint8))
        return Laws.certain(stored)

    def work(self, n: int) -> float:
        return 500 + 50 * n + 10 * self.points

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "subset"


def as_class(hypotheses: FiniteClass | ArrayLike) -> FiniteClass:
    """Take a bare matrix as a class."""
    return hypotheses if isinstance(hypotheses, FiniteClass) else FiniteClass(hypotheses)


def distinct_rows(hypotheses: FiniteClass) -> Integers:
    """Return the rows of a class without their later repeats."""
    if len(hypotheses.labels) > MAX_LABELS or not hypotheses.shape[1]:
        raise InputError(f"the class must have at least one point, and at most {MAX_LABELS} labels.")
    return hypotheses.matrix[first_of_each_row(hypotheses.matrix)]


def uninterrupted(dimension: Dimension) -> Dimension:
    """Pass on a Ctrl-C that a search caught in order to return its bounds."""
    if dimension.stopped == "interrupt":
        raise KeyboardInterrupt
    return dimension


def _scrambled(numbers: Integers) -> Integers:
    """Hash each number with the output function of SplitMix64, which is the same on every machine."""
    bits = numbers.astype(np.uint64)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> 31
