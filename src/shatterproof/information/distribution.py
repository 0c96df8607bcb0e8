"""A distribution over the labelled points of a finite domain, and a loss."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count
from shatterproof.errors import InputError

type Integers = NDArray[np.integer[Any]]

MAX_LABELS = 256  # a labelling is one byte a point


class Distribution:
    """The chance of each labelled point. ``probabilities[x, y]`` is the chance of point x with label y.

    Points and labels are numbered from 0, as the columns and cells of `FiniteClass.matrix` are.

    Attributes
    ----------
    points, labels, chances
        One entry for each *example*: a labelled point whose chance is above zero.

    Examples
    --------
    >>> Distribution([[0.5, 0], [0.1, 0.4]]).labels.tolist()
    [0, 0, 1]
    """

    def __init__(self, probabilities: ArrayLike) -> None:
        table = checked_probabilities(probabilities, "the distribution")
        if table.ndim != 2 or not 2 <= table.shape[1] <= MAX_LABELS:
            raise InputError(
                f"a distribution has a row for each point and a column for each of 2 to {MAX_LABELS} labels, "
                f"not the shape {table.shape}. For chances of points alone, use Distribution.labelled_by."
            )
        self.shape: tuple[int, int] = table.shape
        self.points, self.labels = np.nonzero(table)
        self.chances: Floats = table[self.points, self.labels]

    @classmethod
    def labelled_by(
        cls, target: ArrayLike, chances: ArrayLike | None = None, *, noise: float = 0.0, labels: int = 2
    ) -> Self:
        """Draw point x with ``chances[x]``, uniformly by default, and give it the label ``target[x]``.

        With chance `noise` the label is replaced by one of the others. There are `labels` labels, or as
        many as the target needs.

        >>> Distribution.labelled_by([0, 1], noise=0.2).chances.tolist()
        [0.4, 0.1, 0.1, 0.4]
        """
        truth = checked_labels(target, "the target")
        if truth.ndim != 1:
            raise InputError(f"the target gives each point one label, so it cannot have shape {truth.shape}.")
        if not 0 <= noise <= 1:
            raise InputError(f"noise={noise} must be from 0 to 1: it is the chance that a label is changed.")
        uniform = np.full(len(truth), 1 / len(truth))
        weights = uniform if chances is None else checked_probabilities(chances, "the points' chances")
        if weights.shape != truth.shape:
            raise InputError(
                f"the target has {len(truth)} points, but the chances have shape {weights.shape}."
            )
        labels = max(check_count("labels", labels, least=2, most=MAX_LABELS), int(truth.max()) + 1)
        right = np.arange(labels) == truth[:, None]
        return cls(weights[:, None] * np.where(right, 1 - noise, noise / (labels - 1)))

    def __len__(self) -> int:
        return len(self.chances)

    def __repr__(self) -> str:
        return f"<Distribution: {len(self):,} examples on {self.shape[0]:,} points>"

    def draw(self, rng: np.random.Generator, *shape: int) -> Integers:
        """Draw independent examples, as positions in `points` and `labels`."""
        return rng.choice(len(self), size=shape, p=self.chances)

    def fits(self, labellings: Integers) -> bool:
        """Whether one of the rows is right on every example, so that the distribution is realisable."""
        return bool((labellings[:, self.points] == self.labels).all(axis=1).any())


class Loss:
    """What a prediction costs: ``table[predicted, true]``, or without a table 1 for any mistake."""

    def __init__(self, table: ArrayLike | None, distribution: Distribution) -> None:
        labels = distribution.shape[1]
        self.distribution = distribution
        self.table = 1 - np.eye(MAX_LABELS, labels) if table is None else checked_numbers(table, "the loss")
        if self.table.shape[1:] != (labels,) or len(self.table) < labels:
            raise InputError(
                f"the loss needs a row for each predicted label and a column for each of the {labels} true "
                f"labels, not the shape {self.table.shape}."
            )
        self.low, self.high = float(self.table.min()), float(self.table.max())

    @property
    def punishes_every_mistake(self) -> bool:
        """Whether only the right label can have a loss of 0 or less."""
        return bool((self.table + np.eye(*self.table.shape) > 0).all())

    def of(self, labellings: Integers, examples: Integers | slice = slice(None)) -> Floats:
        """Return the loss of each labelling (a row) on each example (a column), or on those named."""
        if labellings.max() >= len(self.table):
            raise InputError(f"the label {labellings.max()} was predicted, but the loss has no row for it.")
        points, labels = self.distribution.points[examples], self.distribution.labels[examples]
        return self.table[labellings[:, points], labels]


def checked_probabilities(values: ArrayLike, name: str) -> Floats:
    """Return chances that sum to 1, refusing any that are negative or whose sum is off by over 1e-6."""
    chances = checked_numbers(values, name)
    if (chances < 0).any():
        raise InputError(f"{name}: the probability {chances.min():g} is negative.")
    if abs(chances.sum() - 1) > 1e-6:
        raise InputError(f"{name}: the probabilities sum to {chances.sum():.9g}, not 1. Divide by their sum.")
    return np.asarray(chances / chances.sum())


def checked_labels(values: ArrayLike, name: str) -> NDArray[np.uint8]:
    """Return labels as bytes, refusing anything but positions in a list of labels."""
    labels = checked_numbers(values, name)
    if (strays := labels[(labels < 0) | (labels >= MAX_LABELS) | (labels % 1 != 0)]).size:
        raise InputError(
            f"{name}: the label {strays[0]:g} is not a whole number from 0 to {MAX_LABELS - 1}. "
            "Number the labels from 0, as FiniteClass.matrix does."
        )
    return labels.astype(np.uint8)


def checked_numbers(values: ArrayLike, name: str) -> Floats:
    """Return an array of floats, refusing one that is empty or holds anything but finite numbers."""
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}.") from None
    if not numbers.size or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be an array of finite numbers, with at least one.")
    return numbers
