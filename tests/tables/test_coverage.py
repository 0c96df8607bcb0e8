"""Simulations in which the true error is known. A large delta makes a false certificate easy to see."""

import numpy as np
import pytest
from scipy.stats import binom

import shatterproof as sp
from shatterproof.certification.holdout import holdout_certificate
from shatterproof.certification.slices import Slicing, certify_slices

DELTA, RUNS = 0.3, 150


class Memoriser:
    """Repeats the last label seen with each value, and otherwise answers 0."""

    def fit(self, X, y):
        self.table_ = np.zeros(10_000, int)
        self.table_[X[:, 0]] = y
        return self

    def predict(self, X):
        return self.table_[X[:, 0]]


def assert_covered(violations, runs=RUNS):
    assert violations <= binom.ppf(0.999, runs, DELTA)


@pytest.mark.parametrize(
    ("values", "chance", "copies"),
    [
        pytest.param(5, lambda x: 0.1 + 0.8 * (x > 2), 1, id="sorted by label"),
        pytest.param(150, lambda x: np.full(len(x), 0.5), 1, id="repeats"),
        pytest.param(100, lambda x: 1.0 * (x == 0), 1, id="a rare class"),
        pytest.param(10_000, lambda x: np.full(len(x), 0.3), 1, id="memorised"),
        pytest.param(10_000, lambda x: np.full(len(x), 0.3), 4, id="grouped"),
    ],
)
def test_the_ladder_on_tables(values, chance, copies):
    """A row is a uniform value, labelled 1 with a known chance. A group is copies of one row."""
    ones, slack = chance(np.arange(values)), []
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        x = random.integers(values, size=240)
        y = (random.random(240) < ones[x]).astype(int)
        rows = np.repeat(np.argsort(y), copies)
        groups = rows if copies > 1 else None
        result = sp.certify(Memoriser(), x[rows, None], y[rows], groups=groups, delta=DELTA, seed=seed)
        truth = np.abs(ones - result.model.table_[:values]).mean()
        slack.append(result.certificate.error_at_most - truth)
    assert_covered(np.sum(np.less(slack, 0)))
    assert np.median(slack) < 0.06


@pytest.mark.parametrize("copies", [1, 3])
def test_all_slices_hold_together(copies):
    rates, violations = np.linspace(0.1, 0.5, 8), 0
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        codes = random.integers(8, size=800)
        wrong, rows = random.random(800) < rates[codes], np.repeat(np.arange(800), copies)
        overall = holdout_certificate(errors=int(wrong.sum()), n=800, delta=DELTA, unit="row", wrong_means="")
        slicing = Slicing("topic", list("abcdefgh"), codes[rows])
        slices = certify_slices(overall, slicing, wrong[rows], rows if copies > 1 else None)
        violations += (rates > [part.certificate.error_at_most for part in slices.values()]).any()
    assert violations > 0
    assert_covered(violations)
