"""Estimates: their accuracy, their flags, and that no false bound comes of them."""

from math import log

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import ExtraTreeClassifier

from shatterproof import bounds
from shatterproof.classes.standard import intervals, thresholds
from shatterproof.errors import InputError
from shatterproof.information import (
    ERM,
    Distribution,
    Gibbs,
    LeakyERM,
    Storing,
    classifier_leak,
    estimate_cmi,
    gap_bound,
    gap_bounds,
    measure,
)
from shatterproof.results import Estimate

FAIR_LABELS = Distribution.labelled_by([0] * 2000, noise=0.5)


@pytest.mark.parametrize("kind", [ERM, LeakyERM, Gibbs])
def test_estimates_are_near_the_exact_values(kind):
    learner, mu = kind(intervals(3)), Distribution.labelled_by([0, 1, 1], noise=0.2)
    exact, rough = measure(learner, mu, 4), measure(learner, mu, 4, method="estimate")
    assert not rough.exact and rough.worst_cmi is rough.russo_zou is None
    for name in "mutual_information", "cmi", "evaluated_cmi", "gap", "risk", "training_error":
        estimate = getattr(rough, name)
        assert isinstance(estimate, Estimate) and 0 < estimate.standard_error < 0.03
        assert estimate.value == pytest.approx(getattr(exact, name), abs=4 * estimate.standard_error)
    assert (rough.mutual_information.bias, rough.cmi.bias, rough.gap.bias) == ("low", "none", "none")
    assert {b.name for b in gap_bounds(rough) if not b.estimated} <= {"class_size", "erm_vc"}


def test_standard_errors_cover_and_few_selectors_err_low():
    learner, mu = ERM(thresholds(4)), Distribution.labelled_by([0, 0, 0, 1])
    truth = measure(learner, mu, 5).cmi
    whole = [estimate_cmi(learner, mu, 5, supersamples=30, seed=seed)[0] for seed in range(40)]
    assert sum(abs(estimate.value - truth) < 2 * estimate.standard_error for estimate in whole) >= 34
    few = estimate_cmi(learner, mu, 5, supersamples=600, selectors=3)[0]
    assert few.bias == "low" and few.value < truth - 3 * few.standard_error


def test_the_storing_learner_is_flagged_and_gets_no_bound():
    cmi, evaluated = estimate_cmi(Storing(2000), FAIR_LABELS, 100, supersamples=2, selectors=1000)
    assert cmi.value == pytest.approx(6.90776, abs=5e-6) and cmi.distinct_outputs == 1000
    assert bounds.cmi_gap(cmi=cmi.value, n=100) == pytest.approx(0.371692, abs=5e-7)  # below the gap of 0.5
    assert cmi.near_ceiling and evaluated.near_ceiling and "near its ceiling" in str(cmi)
    found = measure(Storing(2000), FAIR_LABELS, 100)
    assert found.gap.value == pytest.approx(0.5, abs=0.02) and gap_bounds(found) == []
    with pytest.raises(InputError, match="near the estimator's ceiling"):
        gap_bound(found, "cmi")


def test_a_learner_that_stores_only_now_and_then_is_flagged_too():
    def stores_a_quarter_of_the_time(points, labels):
        return np.bincount(points, labels * (points.sum() % 4 == 0), 2000) > 0

    cmi = estimate_cmi(stores_a_quarter_of_the_time, FAIR_LABELS, 100, supersamples=2, selectors=256)[0]
    assert cmi.value < cmi.ceiling / 2 and cmi.unseen == pytest.approx(0.25, abs=0.07) and cmi.near_ceiling


def test_a_bound_that_the_measured_gap_refutes_is_withheld():
    """One draw in 40 is stored: too few for the flag, yet enough for a gap above what the estimate allows."""

    class RarelyStoring(Storing):
        def laws(self, points, labels):
            return super().laws(points, labels * (points.sum(axis=1, keepdims=True) % 40 == 0))

        def work(self, n):
            return 2e6

    found = measure(RarelyStoring(20_000), Distribution.labelled_by([0] * 20_000, noise=0.5), 3000)
    assert not found.mutual_information.near_ceiling
    with pytest.raises(InputError, match="below the measured gap"):
        gap_bound(found, "xu_raginsky")


def test_a_seed_replays_an_estimate():
    first, again, other = (
        estimate_cmi(ERM(thresholds(9)), Distribution.labelled_by([0] * 9), 12, supersamples=3, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_classifier_on_a_real_table():
    X, y = load_breast_cancer(return_X_y=True)
    leak = classifier_leak(ExtraTreeClassifier(), X, y, supersamples=3, selectors=16)
    assert leak.n == 284 and leak.evaluated_cmi.near_ceiling and leak.pairwise_cmi.bias == "high"
    assert list(leak.estimated_bounds) == ["pairwise_cmi"]
    assert 0.03 < leak.gap.value < leak.estimated_bounds["pairwise_cmi"] < 0.5


def test_a_classifier_agrees_with_the_same_rule_on_a_finite_domain():
    """The commonest label of three, on a large table of fair labels, is the ERM of two constants."""
    y = np.array(["no", "yes"] * 2000)
    leak = classifier_leak(DummyClassifier(), pd.DataFrame({"x": np.zeros(4000)}), y, n=3, supersamples=80)
    exact = measure(ERM([[0], [1]]), Distribution([[0.5, 0.5]]), 3)
    assert leak.evaluated_cmi.bias == "none" and leak.pairwise_cmi.value <= leak.evaluated_cmi.value
    for name in "evaluated_cmi", "gap":
        estimate = getattr(leak, name)
        assert estimate.value == pytest.approx(getattr(exact, name), abs=3 * estimate.standard_error)


def test_a_classifier_that_memorises_random_labels_gets_no_false_bound():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 5)), rng.integers(2, size=200)
    leak = classifier_leak(KNeighborsClassifier(1), X, y, supersamples=2, selectors=16)
    assert leak.evaluated_cmi.value == pytest.approx(log(16)) and leak.gap.value == pytest.approx(
        0.5, abs=0.1
    )
    assert list(leak.estimated_bounds) == ["pairwise_cmi"] and leak.estimated_bounds["pairwise_cmi"] > 0.5


class Unseeded(GaussianNB):
    def predict(self, X):
        return np.random.default_rng().integers(2, size=len(X))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"classifier": Unseeded()}, "answered differently"),
        ({"classifier": len}, "needs `fit` and `predict`"),
        ({"y": np.arange(100) / 7}, "a class for each of its rows"),
        ({"y": [0, 1]}, "a class for each of its rows"),
        ({"X": [["a"]] * 100}, "the classifier failed on 50 rows"),
        ({"n": 51}, "n=51 must be a whole number from 1 to 50"),
        ({"selectors": 5}, "must be even"),
    ],
)
def test_bad_tables_and_classifiers_are_refused(changes, cause):
    arguments = {"classifier": GaussianNB(), "X": np.arange(100.0)[:, None], "y": np.arange(100) % 2}
    with pytest.raises(InputError, match=cause):
        classifier_leak(**arguments | changes)
