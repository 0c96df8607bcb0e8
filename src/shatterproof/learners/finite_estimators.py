"""The learners for a finite class as scikit-learn classifiers. An input is the name of one of its points."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions.stars import projection_number
from shatterproof.errors import InputError
from shatterproof.learners.finite import erm, projection_learner
from shatterproof.learners.subsamples import Positions


class _ProperClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    hypotheses: FiniteClass

    @abstractmethod
    def _choose(self, points: Positions, labels: Positions) -> Positions: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose a hypothesis, and put its row in ``row_``. `X` is a list or a column of points."""
        points = _positions("point", X, self.hypotheses.points)
        self.row_ = int(self._choose(points, _positions("label", y, self.hypotheses.labels)))
        self.classes_ = np.array(self.hypotheses.labels)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the chosen hypothesis's label for each point."""
        check_is_fitted(self)
        points = _positions("point", X, self.hypotheses.points)
        return np.asarray(self.classes_[self.hypotheses.matrix[self.row_, points]])


class ERMClassifier(_ProperClassifier):
    """The first hypothesis of a finite class with the fewest training errors.

    >>> H = FiniteClass([[0, 0], [0, 1], [1, 1]], points=["low", "high"])
    >>> ERMClassifier(H).fit(["high"], [1]).predict(["low", "high"]).tolist()
    [0, 1]
    """

    def __init__(self, hypotheses: FiniteClass) -> None:
        self.hypotheses = hypotheses

    def _choose(self, points: Positions, labels: Positions) -> Positions:
        return erm(self.hypotheses, points, labels)


class ProjectionClassifier(_ProperClassifier):
    """The projection learner: a member of a binary class, found from as few examples as a vote needs.

    Some hypothesis must fit the sample, which is shuffled first. The class's `projection_number` is
    computed at each fit unless it is given. See `projection_learner`.
    """

    def __init__(
        self,
        hypotheses: FiniteClass,
        *,
        projection_number: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.hypotheses = hypotheses
        self.projection_number = projection_number
        self.random_state = random_state

    def _choose(self, points: Positions, labels: Positions) -> Positions:
        if len(points) != len(labels):
            raise InputError(f"there are {len(points):,} points but {len(labels):,} labels.")
        k = self.projection_number
        if k is None:
            k = max(2, projection_number(self.hypotheses).upper)
        random = np.random.default_rng(self.random_state)
        order, seed = random.permutation(len(points)), int(random.integers(2**63))
        return projection_learner(
            self.hypotheses, points[order], labels[order], projection_number=k, seed=seed
        )


def _positions(kind: str, values: ArrayLike, known: Iterable[Any]) -> Positions:
    position = {name: place for place, name in enumerate(known)}
    try:
        return np.array([position[value] for value in column_or_1d(values).tolist()], dtype=np.intp)
    except KeyError as unknown:
        raise InputError(f"{unknown} is not a {kind} of the class.") from None
