"""The optimal PAC learners: majority votes of one classifier, fitted on many subsamples."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from shatterproof.errors import InputError
from shatterproof.learners.fresh import seeded_copy
from shatterproof.learners.subsamples import Positions, Scheme, count_voters, subsamples
from shatterproof.progress import progress_bar

MAX_VOTERS = 3**9
_SEEDS = 2**31 - 1


class MajorityClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A majority vote that needs the fewest examples possible in the worst case, up to a constant.

    The theorems assume that `estimator` fits its training data with a member of a binary class of finite
    VC dimension, and that some member is never wrong. The vote itself runs on any classifier and labels.
    To learn its error on your data, certify it.

    Parameters
    ----------
    estimator
        The classifier that each voter is a clone of: by default a decision tree, grown in full. It gets
        its rows of `X` as they are, so a pipeline may use a data frame's column names.
    scheme
        ``"bagging"``, ``"hanneke"`` or ``"three"``: see `subsamples`. Hanneke's is the only one with an
        explicit bound, but its cost grows as ``n^1.79``.
    delta, fraction
        For bagging, the chance of failure that sets the number of voters, and the size of a bootstrap.
    shuffle
        Whether to shuffle the rows first. Without it, they must be in the order drawn.
    n_jobs
        How many voters to fit at once; -1 for all cores. It does not change the result.
    random_state
        Seeds the shuffle, the bootstraps and every voter that has no seed of its own.

    Attributes
    ----------
    estimators_
        The voters. Where `estimator` refuses a subsample that has one label, the voter always gives it.
    classes_
        The labels. A tie goes to the first.

    Examples
    --------
    >>> model = MajorityClassifier(scheme="hanneke").fit([[x] for x in range(16)], [0] * 8 + [1] * 8)
    >>> len(model.estimators_), model.predict([[2], [13]]).tolist()
    (9, [0, 1])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        scheme: Scheme = "bagging",
        delta: float = 0.05,
        fraction: float = 1.0,
        shuffle: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.scheme = scheme
        self.delta = delta
        self.fraction = fraction
        self.shuffle = shuffle
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit a voter on each subsample."""
        y = validate_data(self, y=y)
        X, y = indexable(validate_data(self, X, skip_check_array=True), y)
        check_classification_targets(y)
        voters = count_voters(self.scheme, len(y), delta=self.delta)
        if voters > MAX_VOTERS:
            raise InputError(
                f"{len(y):,} rows would take {voters:,} voters, over the limit of {MAX_VOTERS:,}. "
                "The schemes 'bagging' and 'three' are also optimal, and take far fewer."
            )
        random = check_random_state(self.random_state)
        order = random.permutation(len(y)) if self.shuffle else np.arange(len(y))
        parts = subsamples(
            self.scheme, len(y), delta=self.delta, fraction=self.fraction, seed=random.randint(_SEEDS)
        )
        fits = (
            delayed(_fit_voter)(self._voter(), X, y, order[part], int(seed))
            for part, seed in zip(parts, random.randint(_SEEDS, size=voters), strict=True)
        )
        fitted = []
        with progress_bar("fitting voters", voters, "voter") as bar:
            for voter in Parallel(self.n_jobs, return_as="generator")(fits):
                fitted.append(voter)
                bar.update()
        self.estimators_ = fitted
        self.classes_ = np.union1d(y, getattr(fitted[0], "classes_", y))  # a voter may know of more than y
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each label's share of the votes. The shares are not calibrated probabilities."""
        check_is_fitted(self)
        teams = min(effective_n_jobs(self.n_jobs), len(self.estimators_))
        tallies: Sequence[NDArray[np.int32]] = Parallel(teams, prefer="threads")(
            delayed(_tally)(self.estimators_[team::teams], X, self.classes_) for team in range(teams)
        )
        validate_data(self, X, reset=False, skip_check_array=True)
        return np.asarray(np.sum(tallies, axis=0) / len(self.estimators_))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the label with the most votes."""
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def _voter(self) -> Any:
        return DecisionTreeClassifier() if self.estimator is None else self.estimator

    def __sklearn_tags__(self) -> Tags:
        tags, voter = super().__sklearn_tags__(), get_tags(self._voter())
        tags.input_tags = voter.input_tags
        if voter.classifier_tags:
            tags.classifier_tags.multi_class = voter.classifier_tags.multi_class
        return tags


def _fit_voter(estimator: Any, X: Any, y: NDArray[Any], rows: Positions, seed: int) -> Any:
    voter = seeded_copy(estimator, seed)
    weights = {}
    times_drawn = np.bincount(rows)
    if times_drawn.max() > 1 and has_fit_parameter(voter, "sample_weight"):  # a third fewer rows to fit
        rows = np.flatnonzero(times_drawn)
        weights["sample_weight"] = times_drawn[rows]
    try:
        return voter.fit(_safe_indexing(X, rows), y[rows], **weights)
    except ValueError:
        others = np.flatnonzero(y != y[rows[0]])
        if not len(others) or (y[rows] != y[rows[0]]).any():
            raise
        with_others = np.concatenate([rows, others[: len(rows)]])
        voter.fit(_safe_indexing(X, with_others), y[with_others])  # raises if the one label was not the cause
        return DummyClassifier().fit(rows, y[rows])


def _tally(voters: Iterable[Any], X: Any, classes: NDArray[Any]) -> NDArray[np.int32]:
    votes = None
    for voter in voters:
        chosen = np.searchsorted(classes, voter.predict(X))
        if votes is None:
            votes = np.zeros((len(chosen), len(classes)), np.int32)
        votes[np.arange(len(chosen)), chosen] += 1
    return np.asarray(votes)
