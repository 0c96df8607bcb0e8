"""Learners for a finite class: ERM, votes of ERMs, and the projection learner.

A sample is two arrays: `points`, columns of the class's matrix, and `labels`, values of that matrix.
Their last axis runs over the examples. Any axes before it are a batch of samples, learned all at once.
"""

from collections.abc import Iterable
from itertools import count

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError
from shatterproof.learners.subsamples import Positions
from shatterproof.progress import progress_bar

type Counts = NDArray[np.floating]  # whole numbers, as floats for the sake of matrix products

MAX_VOTES = 20_000  # that the projection learner may take on one batch of samples


def count_errors(hypotheses: FiniteClass, points: ArrayLike, labels: ArrayLike) -> Counts:
    """Return, along a last axis, how many examples of each sample each row of the class gets wrong."""
    samples = _Samples(hypotheses, points, labels)
    return samples.errors(samples.examples).reshape(*samples.batch_shape, len(hypotheses))


def erm(hypotheses: FiniteClass, points: ArrayLike, labels: ArrayLike) -> Positions:
    """Return the first row of the class with the fewest errors on each sample.

    >>> thresholds = FiniteClass([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]])
    >>> erm(thresholds, [[2, 0], [1, 0]], [[1, 0], [1, 0]]).tolist()
    [1, 2]
    """
    return np.asarray(count_errors(hypotheses, points, labels).argmin(axis=-1))


def majority_of_erms(
    hypotheses: FiniteClass, points: ArrayLike, labels: ArrayLike, subsamples: Iterable[Positions]
) -> NDArray[np.uint8]:
    """Return the label that most ERMs of `subsamples` give to each point of a binary class; 0 on a tie.

    The result, a row of labels for each sample, need not be in the class.

    >>> from shatterproof.learners.subsamples import subsamples
    >>> thresholds = FiniteClass([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]])
    >>> majority_of_erms(thresholds, [0, 1, 2], [1, 1, 1], subsamples("three", 3)).tolist()
    [0, 1, 1]
    """
    hypotheses.require_binary("a majority of ERMs")
    samples = _Samples(hypotheses, points, labels)
    ones, voters = np.zeros((len(samples.examples), hypotheses.shape[1]), np.int32), 0
    for subsample in subsamples:
        ones += hypotheses.matrix[samples.errors(samples.examples[:, subsample]).argmin(axis=1)]
        voters += 1
    return (2 * ones > voters).astype(np.uint8).reshape(*samples.batch_shape, hypotheses.shape[1])


def projection_learner(
    hypotheses: FiniteClass,
    points: ArrayLike,
    labels: ArrayLike,
    *,
    projection_number: int,
    seed: int | None = None,
) -> Positions:
    """Return the row that the projection learner picks for each sample, which some row must fit.

    With k for the class's `projection_number`, it learns k + 1 times from the first half of the sample
    and a random half of the rest, and returns the first row that follows those voters wherever at most
    one dissents. For bounded k this proper learner needs the fewest examples possible, up to a constant.
    The result need not fit the sample. Every sample of a batch gets the same draws from `seed`.

    References
    ----------
    Bousquet, Hanneke, Moran and Zhivotovskiy (2020), "Proper learning, Helly number, and an optimal
    SVM bound", Theorem 8.
    """
    hypotheses.require_binary("the projection learner")
    voters = check_count("projection_number", projection_number, least=2) + 1
    samples = _Samples(hypotheses, points, labels)
    errors = samples.errors(samples.examples)
    if errors.min(axis=1).any():
        raise InputError("the projection learner needs a sample that some hypothesis fits, and none does.")
    entropy, votes_taken = np.random.SeedSequence(seed).entropy, count(1)

    def learn(examples: Positions, kept_errors: Counts, path: tuple[int, ...]) -> Positions:
        """Run A(S, T) for S the `examples`, knowing of T only each hypothesis's errors on it."""
        n = examples.shape[1]
        if n < 4:
            return np.asarray((kept_errors + samples.errors(examples)).argmin(axis=1))
        # If the ERM of T fits all of S, it is the ERM at every leaf below, and so the result. Stopping
        # there is what spares nearly all of the (k + 1)^log2(n) calls.
        chosen: Positions = kept_errors.argmin(axis=1)
        unsettled = samples.wrong[examples, chosen[:, None]].any(axis=1)
        if unsettled.any():
            if next(votes_taken) > MAX_VOTES:
                raise InputError(
                    f"the projection learner needs over {MAX_VOTES:,} votes here, which is the limit: its "
                    f"work grows as a power of the projection number, {voters - 1}. Use a majority of ERMs."
                )
            bar.update()
            head, tail = np.split(examples[unsettled], [(n + 1) // 2], axis=1)
            random = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=path))
            votes = []
            for voter in range(voters):
                drawn = tail[:, random.permutation(n // 2)[: n // 4]]
                votes.append(learn(head, kept_errors[unsettled] + samples.errors(drawn), (*path, voter)))
            chosen[unsettled] = _project(hypotheses, np.array(votes))
        return chosen

    with progress_bar("projecting", unit="vote") as bar:
        return learn(samples.examples, np.zeros_like(errors), ()).reshape(samples.batch_shape)


def _project(hypotheses: FiniteClass, votes: Positions) -> Positions:
    """For each column of `votes`, return the first row that follows them wherever at most one dissents."""
    chosen: Positions = votes[0].copy()
    split = (votes != chosen).any(axis=0)
    ones = hypotheses.matrix[votes[:, split]].sum(axis=0)
    pull = (ones >= len(votes) - 1).astype(np.float32) - (ones <= 1)
    agreement = pull @ hypotheses.matrix.T
    if (agreement.max(axis=1) < (pull > 0).sum(axis=1)).any():
        raise InputError(
            f"projection_number={len(votes) - 1} is too small for this class: no hypothesis follows the vote."
        )
    chosen[split] = agreement.argmax(axis=1)
    return chosen


class _Samples:
    """A batch of samples, each example a number for its (point, label) pair."""

    def __init__(self, hypotheses: FiniteClass, points: ArrayLike, labels: ArrayLike) -> None:
        kinds = len(hypotheses.labels)
        points, labels = _below("points", points, hypotheses.shape[1]), _below("labels", labels, kinds)
        if points.shape != labels.shape or not points.ndim:
            raise InputError(f"points {points.shape} and labels {labels.shape} must be arrays of one shape.")
        self.batch_shape, n = points.shape[:-1], points.shape[-1]
        codes = (points * kinds + labels).reshape(int(np.prod(self.batch_shape)), n)
        occurs = np.bincount(codes.ravel()) > 0
        self.examples: Positions = (np.cumsum(occurs) - 1)[codes]
        columns, values = np.divmod(np.flatnonzero(occurs), kinds)
        exact = np.float32 if n < 1 << 24 else np.float64
        self.wrong: Counts = (hypotheses.matrix.T[columns] != values[:, None]).astype(exact)  # pair by row

    def errors(self, examples: Positions) -> Counts:
        """Count each hypothesis's errors on each row of `examples`."""
        samples, pairs = len(examples), len(self.wrong)
        if pairs > 16 * examples.shape[1]:  # so few examples that adding up their rows is the quicker way
            errors = np.zeros((samples, self.wrong.shape[1]), self.wrong.dtype)
            for example in examples.T:
                errors += self.wrong[example]
            return errors
        cells = examples + pairs * np.arange(samples)[:, None]
        times_seen = np.bincount(cells.ravel(), minlength=samples * pairs).reshape(samples, pairs)
        return times_seen.astype(self.wrong.dtype) @ self.wrong


def _below(name: str, values: ArrayLike, limit: int) -> Positions:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "biu" or array.min() < 0 or array.max() >= limit):
        raise InputError(f"{name} must be whole numbers from 0 to {limit - 1:,}.")
    return array.astype(np.intp)
