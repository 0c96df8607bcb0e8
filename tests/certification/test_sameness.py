from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import shatterproof as sp
from shatterproof.certification.sameness import same_model

ESTIMATORS = [
    RandomForestClassifier(3, random_state=0),
    HistGradientBoostingClassifier(max_iter=3, random_state=0),
    make_pipeline(StandardScaler(), LogisticRegression()),
    MLPClassifier(3, max_iter=5, random_state=0),
    GridSearchCV(SVC(), {"C": [1, 2]}, cv=2),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_equal_fits_are_the_same_and_others_are_not(estimator):
    X = np.random.default_rng(0).normal(size=(120, 3))
    first, again, other = (
        clone(estimator).fit(X[rows], X[rows, 0] > 0) for rows in [slice(100)] * 2 + [slice(20, 120)]
    )
    assert same_model(first, again)
    assert not same_model(first, other)


def test_another_model_with_the_same_errors_does_not_verify(tmp_path):
    y = np.arange(400) % 2
    X = y[:, None] + np.random.default_rng(0).random((400, 1)) / 10
    result, other = (sp.certify(ESTIMATORS[0], X, y, seed=seed) for seed in (0, 1))
    sp.save(result, tmp_path / "m")
    assert len(result.wrong) == len(other.wrong) == 0
    assert sp.verify(sp.load(tmp_path / "m"), X, y)
    assert not sp.verify(replace(result, model=other.model), X, y)
