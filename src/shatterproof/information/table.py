"""A learner's answer on every sample, and the exact measures that need no supersample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shatterproof.bounds.aliases import Floats
from shatterproof.information.distribution import Distribution, Integers, Loss
from shatterproof.information.laws import Laws, entropy
from shatterproof.information.learners import Learner
from shatterproof.information.samples import (
    ENORMOUS,
    SYMMETRIES,
    SampleSpace,
    Symmetry,
    count_samples,
    count_states,
)
from shatterproof.progress import progress_bar

MAX_CELLS = 30_000_000  # of any one array
_WORK_PER_DRAW = 100_000  # the fixed cost of one more level of states


def space_work(examples: int, n: int, symmetry: Symmetry, width: int = 1) -> float:
    """Roughly what it costs to list every sample with its chance and a law over `width` labellings."""
    moves = count_states(examples, n - 1, symmetry) * examples
    answers = count_samples(examples, n, symmetry) * width
    if max(moves * width, 4 * answers) > MAX_CELLS:
        return ENORMOUS
    return moves * (50 + 10 * n * (symmetry == "subset")) + 50 * answers + n * _WORK_PER_DRAW


def table_work(learner: Learner, distribution: Distribution, n: int) -> float:
    """Roughly what `tabulate` costs."""
    examples, symmetry = len(distribution), learner.symmetry(distribution)
    samples = count_samples(examples, n, symmetry)
    points = distribution.shape[0]
    rows = 0 if learner.rows is None else len(learner.rows)
    others = 0 if learner.proper else min(samples * learner.width(), 2.0 ** min(points, 100))
    if (rows + others) * max(points, examples) > MAX_CELLS:
        return ENORMOUS
    drawn = min(n, examples) if symmetry == "subset" else n
    return space_work(examples, n, symmetry, learner.width()) + samples * learner.work(drawn)


@dataclass(frozen=True)
class Table:
    """The answers to all the samples of `space`, in its order."""

    space: SampleSpace
    laws: Laws
    loss: Loss

    @cached_property
    def chances(self) -> Floats:
        """The chance of each sample."""
        return self.space.after_a_draw(self._before_last, self.loss.distribution.chances, self.space.n - 1)

    @cached_property
    def _before_last(self) -> Floats:
        return self.space.chances(self.loss.distribution.chances, self.space.n - 1)

    @cached_property
    def losses(self) -> Floats:
        """The loss of each answer (a row) on each example (a column)."""
        return self.loss.of(self.laws.labellings)

    @cached_property
    def risks(self) -> Floats:
        """The true risk of each answer."""
        return self.losses @ self.loss.distribution.chances

    def mutual_information(self, cells: Integers | None = None) -> float:
        """Return I(S; W), or with `cells` the information in the cell that W falls in."""
        laws = self.laws if cells is None else self.laws.coarsened(cells)
        return max(0.0, float(self.chances @ laws.surprises(self.chances)))

    def risk(self) -> float:
        """Return the expected true risk."""
        return float(self.laws.mixture(self.chances) @ self.risks)

    def training_error(self) -> float:
        """Return the expected loss on the sample."""
        if self.space.symmetry == "sequence":
            return float(self.chances @ (self._training_errors() * self.laws.chances).sum(axis=1))
        # With no order, the mean over the sample is the loss on the last example drawn.
        on_last = []
        for losses, samples in zip(self.losses.T, self.space.moves(self.space.n - 1).T, strict=True):
            laws = self.laws[samples]
            on_last.append(self._before_last @ (losses[laws.outputs] * laws.chances).sum(axis=1))
        return float(self.loss.distribution.chances @ on_last)

    def with_counts(self, max_work: float) -> Table | None:
        """Return the table on samples that say how often each example was drawn, if they are few enough."""
        space, width = self.space, self.laws.outputs.shape[1]
        counted: Symmetry = "multiset" if space.symmetry == "subset" else space.symmetry
        reading = 10 * space.n * width * count_samples(space.examples, space.n, counted)
        if space_work(space.examples, space.n, counted, width) + reading > max_work:
            return None
        if counted == space.symmetry:
            return self
        multisets = SampleSpace(space.examples, space.n, counted)
        return Table(multisets, self.laws[multisets.positions_in(space)], self.loss)

    def gaps(self) -> tuple[Floats, Floats]:
        """Return each gap that can occur, and its chance. The table must be `with_counts`."""
        gaps = self.risks[self.laws.outputs] - self._training_errors()
        return gaps.ravel(), (self.chances[:, None] * self.laws.chances).ravel()

    def russo_zou(self, rows: Integers | None) -> float:
        """Return I(Lambda; W), where Lambda lists the training errors of `rows` and of every answer.

        The table must be `with_counts`.
        """
        losses = self.losses if rows is None else np.r_[self.losses, self.loss.of(rows)]
        lists = np.unique(self.space.totals(_fingerprints(losses)), return_inverse=True)[1]
        cells = lists[:, None] * len(self.laws.labellings) + self.laws.outputs
        pairs = np.unique(cells.ravel(), return_inverse=True)[1]
        joint = np.bincount(pairs, (self.chances[:, None] * self.laws.chances).ravel())
        given_list = entropy(joint) - entropy(np.bincount(lists, self.chances))
        information = entropy(self.laws.mixture(self.chances)) - given_list
        return float(np.clip(information, 0, self.mutual_information()))

    def _training_errors(self) -> Floats:
        total = np.zeros(self.laws.outputs.shape)
        for examples in self.space.columns():
            total += self.losses[self.laws.outputs, examples[:, None]]
        return total / self.space.n


def tabulate(learner: Learner, loss: Loss, n: int) -> Table:
    """Run the learner on every sample, and keep its answers by the coarsest symmetry that they show."""
    distribution = loss.distribution
    space = SampleSpace(len(distribution), n, learner.symmetry(distribution))
    size, parts = learner.batch_size(space.depth), []
    with progress_bar("samples", len(space), "sample") as bar:
        for start in range(0, len(space), size):
            parts.append(learner.on(distribution, space.samples(start, start + size)))
            bar.update(len(parts[-1]))
    laws = Laws.joined(parts)
    for symmetry in SYMMETRIES[SYMMETRIES.index(space.symmetry) + 1 :]:
        coarser = SampleSpace(len(distribution), n, symmetry)
        positions = space.positions_in(coarser)
        one_of_each = np.empty(len(coarser), np.intp)
        one_of_each[positions] = np.arange(len(space))
        if not laws[one_of_each[positions]].same_as(laws):
            break
        space, laws = coarser, laws[one_of_each]
    return Table(space, laws, loss)


def _fingerprints(losses: Floats) -> Integers:
    """Hash each column linearly to 64 bits, so that sums of columns are equal when their hashes are.

    Losses are read as whole multiples of one small unit, which makes 0.1 + 0.2 equal to 0.3.
    """
    sizes = np.unique(np.abs(losses[losses != 0]))
    if not sizes.size:
        return np.zeros(losses.shape[1], np.uint64)
    unit = max(sizes[0] / 720_720_000, sizes[-1] / 2**60)  # every number up to 16 divides 720,720
    multiples = np.rint(losses / unit).astype(np.int64)
    multiples //= np.gcd.reduce(np.rint(sizes / unit).astype(np.int64))
    salts = np.random.default_rng(0).integers(2**64, size=len(losses), dtype=np.uint64)
    return np.asarray(salts @ multiples.astype(np.uint64))
