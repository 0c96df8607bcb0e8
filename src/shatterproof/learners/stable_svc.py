"""The hard-margin linear classifier as a stable compression scheme."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from shatterproof.bounds.aliases import Floats
from shatterproof.compression.margin import MAX_COLUMNS, Optimum, Refutation, minimum_norm
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Mask

MAX_FEATURES = MAX_COLUMNS - 1


class StableSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear classifier of maximum margin, which at most ``n_features + 1`` of its rows determine.

    It minimises ``|coef|^2 + intercept^2``, confirms the optimum in exact arithmetic and rounds it, so
    the same floats come from any subset of the rows that holds the kernel. Where it finds no hard
    margin it fits a soft one. More than two classes vote in pairs. Neither case has a kernel, nor
    has a hard margin that rests on too many rows to confirm.

    Parameters
    ----------
    C
        The penalty of the soft margin, on standardised features. It plays no part in a hard margin.

    Attributes
    ----------
    coef_, intercept_
        A row for each pair of classes. The later class wins where the score is positive.
    kernel_
        The indices of rows that alone give the same classifier, or None.

    Examples
    --------
    >>> model = StableSVC().fit([[0], [1], [3], [9]], ["low", "low", "high", "high"])
    >>> model.coef_.tolist(), model.intercept_.tolist(), model.kernel_.tolist()
    ([[-1.0]], [2.0], [1, 2])
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    @property
    def stable_size(self) -> int:
        """The most rows that a kernel can have, which the number of columns alone decides."""
        check_is_fitted(self)
        return int(self.n_features_in_) + 1

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Separate each pair of classes."""
        if not (isinstance(self.C, int | float | np.number) and 0 < self.C < np.inf):
            raise InputError(f"C={self.C!r} must be a positive number.")
        points, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(labels)
        if points.shape[1] > MAX_FEATURES:
            raise InputError(f"StableSVC takes at most {MAX_FEATURES:,} features, not {points.shape[1]:,}.")
        points = points.toarray() if issparse(points) else points
        self.classes_, codes = np.unique(labels, return_inverse=True)

        vectors = []
        kernel: Indices | None = np.zeros(1, np.int64)  # any one row determines the classifier of one class
        for earlier, later in self._pairs():
            members = np.flatnonzero((codes == earlier) | (codes == later))
            vector, kernel = _hard_margin(points[members], codes[members] == later)
            vectors.append(
                vector if vector is not None else self._soft_margin(points[members], codes[members])
            )
        stacked = np.reshape(vectors, (len(vectors), points.shape[1] + 1))
        self.coef_, self.intercept_ = stacked[:, :-1], stacked[:, -1]
        self.kernel_ = kernel if len(self.classes_) <= 2 else None
        return self

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _soft_margin(self, points: Floats, codes: Indices) -> Floats:
        scaler = StandardScaler().fit(points)
        soft = LinearSVC(C=self.C, dual=False).fit(scaler.transform(points), codes)
        weights = soft.coef_[0] / scaler.scale_
        return np.append(weights, soft.intercept_[0] - weights @ scaler.mean_)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the score of the second class, or unless there are two, each class's votes."""
        check_is_fitted(self)
        points = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        scores: Floats = points @ self.coef_.T + self.intercept_
        if len(self.classes_) == 2:
            return scores[:, 0]
        votes = np.zeros((len(scores), len(self.classes_)))
        for (earlier, later), score in zip(self._pairs(), scores.T, strict=True):
            votes[:, later] += score > 0
            votes[:, earlier] += score <= 0
        return votes

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row."""
        scores = self.decision_function(X)
        return np.take(self.classes_, (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _hard_margin(points: Floats, positive: Mask) -> tuple[Floats | None, Indices | None]:
    """Return the weights and then the intercept if they separate, and a kernel if they were confirmed."""
    rows = np.column_stack([points, np.ones(len(points))])
    rows[~positive] *= -1
    outcome = minimum_norm(rows, refute=False)
    if isinstance(outcome, Refutation):
        return None, None
    vector = (outcome.separator if isinstance(outcome, Optimum) else outcome.guess).as_floats()
    if not (rows @ vector > 0).all():
        return None, None
    if not isinstance(outcome, Optimum):
        return vector, None
    kernel = outcome.support
    # The kernel must also name both classes. A full support has both: rows of one class that fix every
    # weight would make the score constant.
    if len(set(positive[kernel])) == 1:
        kernel = np.append(kernel, np.argmax(positive != positive[kernel[0]]))
    return vector, np.sort(kernel)
