from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import shatterproof as sp
from shatterproof.learners import stable_svc
from shatterproof.learners.stable_svc import StableSVC


def test_it_passes_scikit_learns_checks():
    check_estimator(StableSVC(), on_skip=None)


def test_it_works_in_a_pipeline_on_three_classes():
    X, y = load_iris(return_X_y=True)
    assert cross_val_score(make_pipeline(StandardScaler(), StableSVC()), X, y).mean() > 0.93
    assert StableSVC().fit(X, y).kernel_ is None


def test_any_rows_that_hold_the_kernel_give_the_same_floats():
    rng = np.random.default_rng(0)
    for features in (1, 2, 5, 12):
        X = rng.normal(size=(300, features)) * 10.0 ** rng.integers(-2, 3, features)
        y = X @ (rng.normal(size=features) / X.std(axis=0)) > 0.3
        model = StableSVC().fit(X, y)
        assert len(model.kernel_) <= model.stable_size == features + 1
        assert model.score(X, y) == 1
        for share in (0, 0.5):
            kept = rng.permutation(np.union1d(model.kernel_, np.flatnonzero(rng.random(300) < share)))
            again = StableSVC().fit(X[kept], y[kept])
            assert again.coef_.tolist() == model.coef_.tolist() and again.intercept_ == model.intercept_


def test_the_kernel_names_both_classes_even_if_only_one_supports_the_margin():
    model = StableSVC().fit([[1], [2], [-100], [-200]], ["b", "b", "a", "a"])
    assert model.kernel_.tolist() == [0, 2]
    assert (model.coef_.item(), model.intercept_.item()) == (0.5, 0.5)


def test_rows_that_cannot_be_separated_get_a_soft_margin_and_no_stable_rung():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(400, 3)) * [1, 1000, 0.001] + 50
    y = (X[:, 0] > 50) ^ (rng.random(400) < 0.05)
    assert StableSVC().fit(X, y).kernel_ is None
    result = sp.certify(StableSVC(), X, y, seed=0)
    assert {rung.method for rung in result.certificate.candidates} == {"holdout"}
    assert result.certificate.error_at_most < 0.2


def test_a_margin_too_costly_to_confirm_is_kept_without_a_kernel(monkeypatch):
    monkeypatch.setattr(stable_svc, "minimum_norm", partial(stable_svc.minimum_norm, budget=0))
    model = StableSVC().fit([[0], [1], [3], [9]], [0, 0, 1, 1])
    assert model.kernel_ is None
    assert (model.coef_.item(), model.intercept_.item()) == pytest.approx((1, -2))


def test_the_stable_certificate_covers_the_true_error():
    rng, violations = np.random.default_rng(2), 0
    for seed in range(30):
        X = rng.random((120, 1))
        result = sp.certify(StableSVC(), X, X[:, 0] > 0.4, delta=0.2, seed=seed, method="compression")
        stable = result.certificate.candidates[0]
        assert (stable.method, stable.max_size, stable.errors) == ("stable_compression", 2, 0)
        error = abs(-result.model.intercept_.item() / result.model.coef_.item() - 0.4)
        violations += error > result.certificate.error_at_most
    assert violations <= 6


@pytest.mark.parametrize(("C", "features", "cause"), [(0, 1, "positive"), (1, 3000, "at most 2,046")])
def test_bad_input(C, features, cause):
    with pytest.raises(sp.InputError, match=cause):
        StableSVC(C).fit(np.eye(2, features), [0, 1])
