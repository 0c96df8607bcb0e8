"""A classifier that takes a table as it comes."""

import warnings
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d
from threadpoolctl import ThreadpoolController

from shatterproof.errors import InputError
from shatterproof.learners.tables.encoding import TableEncoder
from shatterproof.learners.tables.models import ModelName, build, resolve

_BATCH_CELLS = 1 << 23
_THREADED_CELLS = 1 << 17  # a smaller forest is grown before the threads have started


class TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify rows of numbers, categories and missing values, with no preparation.

    Parameters
    ----------
    model
        ``"auto"`` is ``"blend"``, the mean of extra trees, a random forest and logistic regression, up
        to 10,000 rows, and ``"boosting"`` above that.
    random_state
        Fixes the fit, whatever the number of threads.
    sample_rows
        Where the rows are a part of a larger sample, its size, so that ``"auto"`` is one model for all parts.

    Examples
    --------
    >>> rows = pd.DataFrame({"size": [1, 2, None, 9], "colour": ["red", "red", "blue", "blue"]})
    >>> TableClassifier().fit(rows, ["a", "a", "b", "b"]).predict(rows[["colour", "size"]]).tolist()
    ['a', 'a', 'b', 'b']
    """

    fit_version = 1

    def __init__(
        self, model: ModelName = "auto", random_state: int | None = None, sample_rows: int = 0
    ) -> None:
        self.model = model
        self.random_state = random_state
        self.sample_rows = sample_rows

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the encoding and the model on these rows alone."""
        frame, y = _as_frame(X), column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        codes, classes = pd.factorize(y, sort=True, use_na_sentinel=False)
        with warnings.catch_warnings(action="ignore"):  # that the classes are many, as all are distinct
            check_classification_targets(classes)
        self.classes_, self.n_features_in_ = classes, frame.shape[1]
        self.model_ = resolve(self.model, max(len(frame), self.sample_rows), len(classes))
        self.encoder_ = encoder = TableEncoder(one_hot=self.model_ != "boosting").fit(frame)
        categorical = np.arange(encoder.width_) >= encoder.numeric_
        size = {"rows": len(frame), "classes": len(classes)}
        members = build(self.model_, categorical=categorical, seed=self.random_state, **size)
        matrix = encoder.transform(frame)
        self.members_ = [_fit(member, matrix, codes) for member in members if len(classes) > 1]
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Label each row. A frame's columns are found by name, in any order."""
        scores = self._scores(X)
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    @available_if(lambda self: self.model != "svm")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the model's own estimate of each class's probability, which nothing certifies."""
        return self._scores(X)

    def _scores(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        frame = _as_frame(X)
        if not isinstance(X, pd.DataFrame) and frame.shape[1] != self.n_features_in_:
            expected = f"TableClassifier is expecting {self.n_features_in_} features as input"
            raise InputError(f"X has {frame.shape[1]} features, but {expected}.")
        if not isinstance(X, pd.DataFrame) and self.encoder_.columns_[0] != "0":
            order = ", ".join(self.encoder_.columns_)
            warnings.warn(f"X has no column names, so its columns are taken as {order:.200}.", stacklevel=3)
        scores = np.zeros((len(frame), len(self.classes_)))
        step = max(256, _BATCH_CELLS // self.encoder_.width_)
        for start in range(0, len(frame), step):
            matrix = self.encoder_.transform(frame.iloc[start : start + step])
            for member in self.members_:
                _add_votes(member, matrix, scores[start : start + step])
        return scores / scores.sum(axis=1, keepdims=True) if self.members_ else scores + 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if sparse.issparse(X):
        raise InputError("a sparse matrix is already encoded: give it to a scikit-learn classifier instead.")
    return pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False), copy=False)


def _fit(estimator: Any, matrix: Any, codes: NDArray[np.intp]) -> Any:
    """Use threads only to grow a forest's trees, where they can change no sum."""
    threaded = hasattr(estimator, "n_estimators") and matrix.size > _THREADED_CELLS
    with _thread_pools().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the certificate judges the fit
        warnings.filterwarnings("ignore", "The number of unique classes")
        if not threaded:
            return estimator.fit(matrix, codes)
        return estimator.set_params(n_jobs=-1).fit(matrix, codes).set_params(n_jobs=None)


def _add_votes(estimator: Any, matrix: Any, scores: NDArray[np.float64]) -> None:
    with _thread_pools().limit(limits=1):
        if hasattr(estimator, "predict_proba"):
            scores += estimator.predict_proba(matrix)
        else:
            scores[np.arange(len(scores)), estimator.predict(matrix)] += 1


# One thread keeps results alike on every machine. And on a busy one, boosting's threads spin so long while
# they wait for each other that two are a hundred times slower than one.
_thread_pools = cache(ThreadpoolController)
