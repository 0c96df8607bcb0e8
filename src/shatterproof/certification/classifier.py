"""The ladder as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from shatterproof.certification.certify import certify_examples
from shatterproof.certification.rows import RowExamples, as_rows
from shatterproof.certification.schedule import Method
from shatterproof.errors import InputError
from shatterproof.learners.tables.classifier import TableClassifier


class CertifiedClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fit a classifier, and prove a bound on the error of the very model that then predicts.

    Put preprocessing inside `estimator`, as a ``Pipeline``. A step in front of this one is fitted on the
    rows that the certificate tests on, and voids it.

    Parameters
    ----------
    estimator
        Any unfitted classifier. The default is a `TableClassifier`.
    delta
        The chance that the certificate is false.
    method
        ``"holdout"`` or ``"compression"`` gives all of delta to rungs of that kind.
    random_state
        Replays a run, given its ``seed_``. Trying seeds until one pleases voids the certificate.

    Attributes
    ----------
    certificate_ : Certificate
    estimator_
        The certified model. It was fitted on a part of the rows, and is never refitted.
    result_ : Certified
        What `save` and `verify` take.
    seed_ : int

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X = np.random.default_rng(0).integers(10, size=(2000, 1))
    >>> certified = CertifiedClassifier(DecisionTreeClassifier()).fit(X, X[:, 0] > 4)
    >>> certified.certificate_.error_at_most < 0.01, certified.predict([[2], [7]]).tolist()
    (True, [False, True])
    """

    def __init__(
        self,
        estimator: Any = None,
        delta: float = 0.05,
        *,
        method: Method = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.delta = delta
        self.method = method
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Climb the ladder. With `groups`, the bound is for a group, which is wrong if any of its rows is."""
        X = _valid_rows(X, self._learner())
        validate_data(self, X, y, skip_check_array=True)
        if np.ndim(np.asarray(y)) != 1:
            y = column_or_1d(y, warn=True)
        examples = RowExamples(X, y)
        self.classes_ = _classes_of(examples)
        seed = self.random_state
        seed = int(seed.randint(2**31 - 1)) if isinstance(seed, np.random.RandomState) else seed
        learner = self._learner(len(examples) if groups is None else 0)  # groups' sizes are part of the data
        self.result_ = result = certify_examples(
            learner, examples, delta=self.delta, seed=seed, groups=groups, method=self.method
        )
        self.estimator_, self.certificate_, self.seed_ = result.model, result.certificate, result.seed
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Label rows with the certified model."""
        rows = self._checked(X)
        return np.asarray(self.estimator_.predict(rows))

    @available_if(lambda self: hasattr(self._learner(), "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the model's probabilities, with 0 for a class that it never saw. Nothing certifies them."""
        rows = self._checked(X)
        seen = self.estimator_.predict_proba(rows)
        probabilities = np.zeros((len(seen), len(self.classes_)))
        probabilities[:, np.searchsorted(self.classes_, self.estimator_.classes_)] = seen
        return probabilities

    def _learner(self, rows: int = 0) -> Any:
        return TableClassifier(sample_rows=rows) if self.estimator is None else self.estimator

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "result_")
        rows = _valid_rows(X, self._learner())
        if hasattr(self, "n_features_in_") and len(rows.shape) > 1:
            validate_data(self, rows, reset=False, skip_check_array=True)
        return rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(learner := self._learner(), "__sklearn_tags__"):
            inner = get_tags(learner)
            tags.input_tags = inner.input_tags
            if inner.classifier_tags is not None:
                tags.classifier_tags.multi_class = inner.classifier_tags.multi_class
                tags.classifier_tags.poor_score = inner.classifier_tags.poor_score
        return tags


def _valid_rows(X: Any, learner: Any) -> Any:
    rows = as_rows(X)
    if isinstance(rows, np.ndarray):
        check_array(
            rows, dtype=None, ensure_all_finite=_needs_finite(learner), ensure_2d=False, allow_nd=True
        )
    return rows


def _classes_of(examples: RowExamples) -> NDArray[Any]:
    """Refuse, in scikit-learn's words, labels that are not classes."""
    assert_all_finite(examples.labels, input_name="y")
    check_classification_targets(np.repeat(examples.labels, 3))  # few rows to a class are not its concern
    if len(examples.labels) < 2:
        raise InputError(
            f"y has only one class, {examples.labels.tolist()[0]!r}, so there is nothing to learn."
        )
    return np.asarray(np.sort(examples.labels))


def _needs_finite(learner: Any) -> bool:
    """Whether a learner is known to refuse NaN. The tags of a pipeline or a user's class may not be set."""
    if not type(learner).__module__.startswith("sklearn.") or isinstance(learner, DummyClassifier):
        return False
    has_parts = any(hasattr(setting, "fit") for setting in learner.get_params().values())
    return not (has_parts or get_tags(learner).input_tags.allow_nan)
