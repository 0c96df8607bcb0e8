import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.sparse import coo_array
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from shatterproof import InputError
from shatterproof.classes.finite import FiniteClass
from shatterproof.learners.finite import majority_of_erms
from shatterproof.learners.finite_estimators import ERMClassifier, ProjectionClassifier
from shatterproof.learners.majority import MajorityClassifier
from shatterproof.learners.subsamples import subsamples

X, Y = load_iris(return_X_y=True)  # sorted by label
THRESHOLDS = FiniteClass(np.tri(41, 40, -1, dtype=bool)[:, ::-1])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_scikit_learn_conventions(estimator):
    check_estimator(MajorityClassifier(estimator, scheme="three"))


@pytest.mark.parametrize(("scheme", "voters"), [("hanneke", 27), ("bagging", 157), ("three", 3)])
def test_each_scheme_learns_sorted_data_in_a_pipeline(scheme, voters):
    model = make_pipeline(StandardScaler(), MajorityClassifier(scheme=scheme, random_state=0))
    assert cross_val_score(model, X, Y, cv=2).mean() > 0.88
    assert len(model.fit(X, Y)[-1].estimators_) == voters


def test_hannekes_vote_fits_any_sample_that_its_voters_fit():
    random = np.random.default_rng(0)
    inputs, noise = random.random((90, 3)), random.choice(["a", "b", "c"], 90)
    assert MajorityClassifier(scheme="hanneke").fit(inputs, noise).score(inputs, noise) == 1


@pytest.mark.parametrize("scheme", ["hanneke", "three"])
def test_a_vote_over_erm_is_the_vote_of_the_finite_class(scheme):
    points, labels = np.random.default_rng(0).integers(10, 40, size=30), np.ones(30, int)
    model = MajorityClassifier(ERMClassifier(THRESHOLDS), scheme=scheme, shuffle=False).fit(points, labels)
    expected = majority_of_erms(THRESHOLDS, points, labels, subsamples(scheme, 30))
    assert model.predict(np.arange(40)).tolist() == expected.tolist()
    assert set(expected) == {0, 1}  # the sample has no 0, but the voters know of it


def test_the_number_of_jobs_changes_nothing():
    def shares(jobs):
        model = MajorityClassifier(ExtraTreeClassifier(), n_jobs=jobs, random_state=3)
        return model.fit(X[::4], Y[::4]).predict_proba(X)

    with parallel_config("threading"):
        assert (shares(1) == shares(2)).all()


def test_a_subsample_with_one_label_votes_for_it():
    model = MajorityClassifier(LogisticRegression(), scheme="three", shuffle=False).fit(X, Y)
    assert model.predict_proba(X[:1]).tolist() == [[1 / 3] * 3]


def test_frames_and_sparse_matrices_reach_the_voters():
    frame = pd.DataFrame({"colour": ["red", "blue"] * 15}, index=range(100, 130))
    tree = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), DecisionTreeClassifier())
    model = MajorityClassifier(tree, scheme="three", random_state=0)
    assert model.fit(frame, frame["colour"]).score(frame, frame["colour"]) == 1
    assert MajorityClassifier(scheme="three", random_state=0).fit(coo_array(X), Y).score(X, Y) > 0.9


def test_too_many_voters_are_refused_at_once():
    with pytest.raises(InputError, match="bagging"):
        MajorityClassifier(scheme="hanneke").fit(np.zeros((10**6, 1)), np.arange(10**6) % 2)


def test_the_projection_classifier_learns_a_sorted_sample_of_named_points():
    H = FiniteClass(np.where(THRESHOLDS.matrix, "yes", "no"), points=[f"p{x}" for x in range(40)])
    numbers = np.repeat(np.arange(40), 50)
    points, labels = [[f"p{x}"] for x in numbers], np.where(numbers >= 17, "yes", "no")
    model = ProjectionClassifier(H, random_state=0).fit(points, labels)
    assert model.score(points, labels) == 1
    with pytest.raises(InputError, match="'p40' is not a point"):
        model.predict(["p40"])
