"""Bounds from the size of a class: growth, VC, Rademacher and the lower bounds."""

from fractions import Fraction
from itertools import product
from math import comb, log

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shatterproof import InputError, bounds

mp = mpmath.mp.clone()
mp.dps = 50
AGNOSTIC = (bounds.massart, bounds.vapnik_absolute, bounds.vapnik_relative, bounds.hypergeometric)


def six_digits(value):
    return float(f"{value:.6g}")


def test_growth_reference_values():
    assert (bounds.sauer(points=10, vc=3), bounds.sauer(points=100, vc=5)) == (176, 79375496)
    assert six_digits(bounds.log_growth(points=2000, vc=10, exact=True)) == 60.8871
    assert six_digits(bounds.log_growth(points=2000, vc=10)) == 62.9832


@given(st.integers(0, 300) | st.integers(0, 10**24), st.integers(0, 200))
def test_log_growth_agrees_with_the_exact_sum(points, vc):
    true = log(bounds.sauer(points=points, vc=vc))
    assert bounds.log_growth(points=points, vc=vc, exact=True) == pytest.approx(true, rel=1e-12)
    assert bounds.log_growth(points=points, vc=vc) >= true * (1 - 1e-14)


@pytest.mark.parametrize(
    ("errors", "n", "vc", "blumer", "expected", "exact_growth"),
    [
        (0, 1000, 10, 0.192375, (0.373521, 0.260548, 0.269461, 0.0825), 0.08025),
        (50, 1000, 10, None, (0.423521, 0.310548, 0.362565, 0.193), 0.1905),
        (0, 10000, 10, 0.0258813, (0.137998, 0.0951742, 0.0361564, 0.011075), 0.01085),
        (0, 100000, 50, 0.0135149, (0.0966113, 0.0684997, 0.0187634, 0.0057525), 0.00572),
    ],
)
def test_vc_reference_values(errors, n, vc, blumer, expected, exact_growth):
    assert tuple(six_digits(bound(errors=errors, n=n, vc=vc)) for bound in AGNOSTIC) == expected
    assert six_digits(bounds.hypergeometric(errors=errors, n=n, vc=vc, exact_growth=True)) == exact_growth
    assert blumer is None or six_digits(bounds.blumer(n=n, vc=vc)) == blumer


def test_the_hypergeometric_bound_is_not_monotone():
    assert bounds.hypergeometric(errors=0, n=1512, vc=10) < bounds.hypergeometric(errors=0, n=1513, vc=10)


def test_hanneke_reference_values():
    assert bounds.hanneke(n=28593, vc=10) == 1 > bounds.hanneke(n=28594, vc=10)
    assert bounds.hanneke(n=571898, vc=10) > 0.05 >= bounds.hanneke(n=571899, vc=10)
    assert six_digits(bounds.hanneke(n=1_000_999, vc=10) * 1000) == 28.5664  # uncapped, at n = 1000


@given(st.integers(100, 10**12), st.floats(0, 0.5), st.integers(1, 100), st.floats(1e-100, 0.9))
def test_closed_forms_are_never_below_the_true_value(n, rate, vc, delta):
    errors = int(rate * n)
    r, growth = mp.mpf(errors) / n, vc * mp.log(2 * mp.e * n / vc)
    eta = (growth + mp.log(4 / mp.mpf(delta))) / n
    common = {"n": n, "vc": vc, "delta": delta}
    for bound, true in [
        (bounds.blumer(**common), 2 * (growth + mp.log(2 / mp.mpf(delta))) / (n * mp.log(2))),
        (bounds.hanneke(**common), 1800 * (vc + mp.log(18 / mp.mpf(delta))) / (n + 1)),
        (bounds.vapnik_absolute(errors=errors, **common), r + mp.mpf(1) / n + mp.sqrt(eta)),
        (bounds.vapnik_relative(errors=errors, **common), r + 2 * eta * (1 + mp.sqrt(1 + r / eta))),
        (
            bounds.massart(errors=errors, **common),
            r + mp.sqrt(2 * vc * mp.log(mp.e * n / vc) / n) + mp.sqrt(-mp.log(delta) / (2 * n)),
        ),
    ]:
        assert min(1, true) <= bound <= true * (1 + 2e-9)


@given(st.integers(1, 60), st.floats(0, 1), st.integers(1, 150), st.integers(0, 3), st.floats(1e-4, 0.99))
def test_hypergeometric_agrees_with_exact_arithmetic(n, place, ghosts, vc, delta):
    errors, total = min(n - 1, int(n * place**2)), n + ghosts
    share = Fraction(delta) / (4 * bounds.sauer(points=total, vc=vc)) * (1 - Fraction(1, 10**12))
    mistakes = next(
        K
        for K in range(total + 1)
        if sum(comb(K, j) * comb(total - K, n - j) for j in range(errors + 1)) <= share * comb(total, n)
    )
    true = Fraction(max(1, mistakes - 1 - errors), ghosts)
    bound = bounds.hypergeometric(errors=errors, n=n, vc=vc, delta=delta, ghosts=ghosts, exact_growth=True)
    assert true <= bound <= true + 1e-15


@pytest.mark.parametrize(
    ("errors", "n", "vc"), [(0, 10**7, 50), (1000, 10**7, 10), (5 * 10**6, 10**7, 1000), (77, 10**12, 5)]
)
def test_hypergeometric_is_right_on_large_samples(errors, n, vc):
    total = 5 * n

    def tail(K):
        term = mp.binomial(K, errors) * mp.binomial(total - K, n - errors) / mp.binomial(total, n)
        chance, j = term, errors
        while j and term > chance * 1e-30:
            term *= mp.mpf(j * (total - K - n + j)) / ((K - j + 1) * (n - j + 1))
            chance, j = chance + term, j - 1
        return chance

    mistakes = round(bounds.hypergeometric(errors=errors, n=n, vc=vc) * 4 * n) + 1 + errors
    assert tail(mistakes) <= 0.05 / (4 * (mp.e * total / vc) ** vc) < tail(mistakes - 1)


@pytest.mark.parametrize(("errors", "n", "vc"), [(0, 0, 1), (0, 1, 1), (0, 5, 10), (100, 100, 1), (0, 9, 9)])
def test_too_few_examples_give_a_vacuous_bound(errors, n, vc):
    assert [bound(errors=errors, n=n, vc=vc) for bound in AGNOSTIC] == [1] * 4
    assert errors or bounds.blumer(n=n, vc=vc) == 1


def test_traces_cost_only_a_logarithm_of_their_length():
    short, long = (bounds.blumer(n=10**5, vc=10, steps=steps) for steps in (1, 1024))
    assert long - short == pytest.approx(2 * 10 * 10 / 10**5)


def test_vc_bounds_cover_every_threshold_at_once():
    # x is uniform, the labels are all 0, and the threshold at t errs on x < t. With e training errors
    # its true error is up to the (e + 1)-th least draw.
    n, counts = 400, [0, 1, 5, 40, 200]
    worst = np.sort(np.random.default_rng(0).random((2000, n)))[:, counts]
    for bound in AGNOSTIC:
        limits = [bound(errors=errors, n=n, vc=1, exact_growth=True) for errors in counts]
        assert (worst > limits).any(axis=1).mean() <= 0.05
    assert (worst[:, 0] > bounds.blumer(n=n, vc=1)).mean() <= 0.05


def test_lower_bound_reference_values():
    assert six_digits(bounds.ehrenfeucht_lower(vc=10, epsilon=0.05, delta=0.01)) == 5.625
    assert six_digits(bounds.blumer_lower(epsilon=0.05, delta=0.01, randomised=False)) == 87.4982
    assert six_digits(bounds.blumer_lower(epsilon=0.05, delta=0.01)) == 74.3284
    assert six_digits(bounds.agnostic_lower(vc=10, epsilon=0.01, delta=0.01)) == 312.5


@pytest.mark.parametrize(
    ("bound", "vc", "epsilon", "delta"),
    [
        (bounds.ehrenfeucht_lower, 1, 0.05, 0.01),
        (bounds.ehrenfeucht_lower, 10, 0.2, 0.01),
        (bounds.ehrenfeucht_lower, 10, 0.05, 0.05),
        (bounds.agnostic_lower, 10, 1 / 64, 0.01),
        (bounds.agnostic_lower, 10, 0.01, 0.05),
    ],
)
def test_lower_bounds_refuse_to_leave_their_range(bound, vc, epsilon, delta):
    with pytest.raises(InputError, match="needs"):
        bound(vc=vc, epsilon=epsilon, delta=delta)


POINTS = np.arange(6)
INTERVALS = [(start <= POINTS) & (end >= POINTS) for start in range(6) for end in range(start, 6)]


@pytest.mark.parametrize(
    ("labellings", "expected"),
    [
        ([start <= POINTS for start in range(7)], 49 / 96),
        (np.eye(6), 31 / 96),
        (np.eye(7, 6), 21 / 64),
        (INTERVALS, 47 / 64),
        ([*INTERVALS, POINTS < 0], 71 / 96),
        (list(product((-1, 1), repeat=6)), 1),
    ],
)
def test_rademacher_reference_values(labellings, expected):
    assert expected <= bounds.rademacher_complexity(labellings) <= expected * (1 + 2e-9)


@given(st.integers(1, 9), st.integers(1, 20), st.integers(0, 1000))
def test_rademacher_complexity_agrees_with_the_definition(n, size, seed):
    labellings = np.random.default_rng(seed).choice([-1, 1], (size, n))
    true = (np.array(list(product((-1, 1), repeat=n))) @ labellings.T).max(axis=1).mean() / n
    assert bounds.rademacher_complexity(labellings) == pytest.approx(true)


def test_the_sampled_complexity_adds_the_reference_margin():
    at_most = bounds.rademacher_at_most(lambda labels: 500, n=1000, draws=100, delta=0.05)
    assert six_digits(at_most) == 0.00774046


def test_the_sampled_complexity_covers_the_exact_one():
    def least_errors(labels):
        return (np.array(INTERVALS) != labels).sum(axis=1).min()

    runs = [bounds.rademacher_at_most(least_errors, n=6, draws=30, delta=0.2, seed=s) for s in range(100)]
    assert np.mean(np.array(runs) < 47 / 64) <= 0.2
    assert np.mean(runs) < 47 / 64 + 0.15


def test_rademacher_bound_reference_values():
    complexity = (2 * bounds.log_growth(points=1000, vc=10) / 1000) ** 0.5
    assert six_digits(bounds.rademacher(errors=0, n=1000, complexity=complexity)) == 0.463659
    assert six_digits(bounds.rademacher(errors=0, n=1000, complexity=complexity, expected=True)) == 0.373521


@pytest.mark.parametrize("labellings", [[], [[0, 2]], [[-1, 0, 1]], [0, 1], np.eye(27)])
def test_rademacher_complexity_refuses_what_it_cannot_enumerate(labellings):
    with pytest.raises(InputError):
        bounds.rademacher_complexity(labellings)
