import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import shatterproof as sp
from shatterproof.certification.rows import RowExamples
from shatterproof.learners.tables import encoding

X = np.random.default_rng(0).integers(5, size=(400, 3))
Y = np.where(X[:, 0] > 1, "high", "low")
WORDS = [f"first{a} second{b}" for a, b, _ in X]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [sp.CertifiedClassifier(LogisticRegression()), sp.TableClassifier("tree")], ids=repr
)
def test_scikit_learns_own_checks(estimator):
    assert sum(check["status"] == "passed" for check in check_estimator(estimator)) > 40


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        ([], X.tolist()),
        ([], sparse.coo_matrix(X)),
        ([], pd.DataFrame(X, columns=list("abc"), index=np.arange(400)[::-1])),
        ([CountVectorizer()], WORDS),
        ([CountVectorizer()], pd.Series(WORDS)),
        ([DictVectorizer()], [{"a": a, "b": str(b)} for a, b, _ in X.tolist()]),
    ],
    ids=["lists", "sparse", "frame", "texts", "series", "dicts"],
)
def test_any_kind_of_rows(steps, rows):
    certified = sp.CertifiedClassifier(make_pipeline(*steps, DecisionTreeClassifier()), random_state=0).fit(
        rows, Y
    )
    assert certified.certificate_.error_at_most < 0.02
    assert certified.predict(rows).tolist() == Y.tolist()
    assert sp.verify(certified.result_, rows, Y)


def test_it_works_in_a_pipeline_and_in_cross_validation():
    pipeline = make_pipeline(
        FunctionTransformer(), sp.CertifiedClassifier(LogisticRegression(), random_state=0)
    )
    assert cross_val_score(pipeline, X, Y, cv=2, scoring="roc_auc").min() > 0.99


def test_fingerprints_are_of_values_and_never_change():
    def prints(rows, labels=("a", "b")):
        return RowExamples(rows, list(labels)).fingerprints().tolist()

    numbers = np.array([[0, 1], [2, 0]])
    holders = [
        numbers * 1.0,
        numbers.astype(object),
        sparse.csc_array(numbers),
        pd.DataFrame(numbers, dtype="Int8"),
    ]
    assert all(prints(rows) == prints(numbers) for rows in holders)
    mixed = [["é", None, -0.0], ["x", 2.5, True]]
    assert (
        prints(mixed)
        == prints(pd.DataFrame(mixed).astype({0: "category"}))
        == [16110077633655149396, 8327614335203336688]
    )
    assert not {*prints(numbers)} & {*prints(numbers[:, ::-1]), *prints(numbers, "ba"), *prints(-numbers)}


def test_a_learner_learns_nothing_of_the_other_rows():
    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.seen_ = X
            return self

        def predict(self, X):
            return np.full(len(X), "low")

    frame = pd.DataFrame({"name": pd.Categorical(map(str, range(400)))})
    seen = sp.certify(Spy(), frame, Y).model.seen_
    assert seen.index.tolist() == list(range(len(seen)))
    assert set(seen["name"].cat.categories) == set(seen["name"])
    assert len(frame["name"].cat.categories) == 400


def test_compression_starts_from_one_row_with_a_learner_that_needs_two_classes():
    result = sp.certify(LogisticRegression(alpha=0.01), X, Y, method="compression", seed=0)
    assert (len(result.wrong), result.certificate.winner.kernel_size < 30) == (0, True)


@pytest.mark.parametrize(
    ("estimator", "rows", "labels", "message"),
    [
        (None, X, Y[1:], "400 rows but 399 labels"),
        (None, X, ["a"] * 400, "one class"),
        (None, X, [*Y[1:], np.nan], r"y\[399\] is missing"),
        (None, X, np.linspace(0, 1, 400), "continuous"),
        (SVC(kernel="precomputed"), X @ X.T, Y, "precomputed"),
        (FrozenEstimator(LogisticRegression().fit(X, Y)), X, Y, "stays fitted"),
    ],
)
def test_bad_input(estimator, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        sp.CertifiedClassifier(estimator).fit(rows, labels)


@pytest.mark.parametrize("one_hot", [True, False])
def test_a_row_is_encoded_alike_whatever_the_other_rows_hold(one_hot):
    fitted = pd.DataFrame({"size": [1, 2, 5, np.nan], "colour": ["red", "red", "blue", None]})
    encoder = encoding.TableEncoder(one_hot).fit(fitted)
    among_others = pd.DataFrame(
        {"colour": [" red", "red", "blue", "", 3], "size": ["1.0", 2, "5", "NA", "big"]}
    )
    np.testing.assert_array_equal(encoder.transform(among_others)[:4], encoder.transform(fitted))


def test_infinity_is_missing_and_an_array_for_named_columns_is_warned_of():
    rows = pd.DataFrame({"size": [np.inf, *range(19)]})
    model = sp.TableClassifier("logistic").fit(rows, np.arange(20) > 9)
    with pytest.warns(UserWarning, match="taken as size"):
        assert model.predict([[2], [16]]).tolist() == [False, True]


def test_a_large_encoding_is_sparse_and_the_same(monkeypatch):
    frame = pd.DataFrame({"name": WORDS, "size": np.where(X[:, 2], X[:, 2], np.nan)})
    dense = encoding.TableEncoder().fit_transform(frame)
    monkeypatch.setattr(encoding, "_DENSE_CELLS", 100)
    np.testing.assert_allclose(encoding.TableEncoder().fit_transform(frame).toarray(), dense, rtol=1e-6)


@pytest.mark.filterwarnings("error")
def test_the_thread_count_changes_nothing():
    rows = np.random.default_rng(0).normal(size=(300, 4))

    def probabilities(threads):
        with threadpool_limits(threads):
            return sp.TableClassifier("boosting", 0).fit(rows, Y[:300]).predict_proba(rows)

    np.testing.assert_array_equal(probabilities(1), probabilities(2))
