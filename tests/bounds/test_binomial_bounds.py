"""The hold-out and compression bounds: reference values, 50-digit arithmetic and coverage."""

from itertools import product
from math import comb

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from shatterproof import InputError
from shatterproof.bounds import compression, holdout, littlestone_warmuth, stable_compression

mp = mpmath.mp.clone()
mp.dps = 50


def four_bounds(k, n, delta):
    return (
        holdout(errors=k, n=n, delta=delta),
        compression(kernel_size=k, n=n, delta=delta),
        stable_compression(max_size=k, n=n, delta=delta),
        littlestone_warmuth(kernel_size=k, n=n, delta=delta, fixed_size=True),
        littlestone_warmuth(kernel_size=k, n=n, delta=delta),
    )


@pytest.mark.parametrize(
    ("k", "n", "delta", "expected"),
    [
        (0, 100, 0.05, (0.0295130, 0.0438648, 0.0599146, 0.0295130, 0.0731922)),
        (3, 100, 0.05, (0.0757108, 0.102492, 0.152226, 0.143181, 0.182908)),
        (50, 100, 0.05, (0.586378, 0.648834, 1, 0.752314, 0.774107)),
        (99, 100, 0.05, (0.999487, 0.999995, 1, 0.9995, 0.999995)),
        (10, 1000, 0.05, (0.0169032, 0.0216625, 0.0344055, 0.0558769, 0.0624416)),
        (10, 1000, 1e-6, (0.0340098, 0.0384396, 0.0564866, 0.0661391, 0.0726325)),
        (0, 10**7, 0.05, (2.99573e-7, 4.51391e-7, 5.99146e-7, 2.99573e-7, 1.91138e-6)),
        (1000, 10**7, 0.05, (1.05360e-4, 1.10995e-4, 2.77914e-4, 1.02047e-3, 1.02208e-3)),
        (5 * 10**6, 10**7, 0.05, (0.500260, 0.500712, 1, 0.750000, 0.750001)),
    ],
)
def test_reference_values(k, n, delta, expected):
    assert tuple(float(f"{bound:.6g}") for bound in four_bounds(k, n, delta)) == expected


def test_more_reference_values():
    assert holdout(errors=0, n=59) <= 0.05 < holdout(errors=0, n=58)
    assert holdout(errors=0, n=299) <= 0.01 < holdout(errors=0, n=298)
    assert f"{compression(kernel_size=10, n=500):.6g}" == "0.043066"  # after a warm start on 500 of 1,000
    assert f"{stable_compression(max_size=10, n=1000, delta=0.05 / (11 * 12)):.6g}" == "0.0443704"


def pmf(k, n, rate):
    return mp.binomial(n, k) * rate**k * (1 - rate) ** (n - k)


def upper_tail(k, n, rate):
    """P(Binomial(n, rate) >= k), term by term until the rest is below the working precision."""
    total = term = pmf(k, n, rate)
    odds = rate / (1 - rate)
    while k < n and term > total * 1e-30:
        term *= odds * (n - k) / (k + 1)
        total, k = total + term, k + 1
    return total


def lower_tail(k, n, rate):
    return upper_tail(n - k, n, 1 - rate)


def assert_just_above_root(bound, holds):
    """The theorem's inequality holds at the bound, and fails two parts in 10^9 below it."""
    assert bound == 1 or holds(mp.mpf(bound))
    assert not holds(mp.mpf(bound) * (1 - mp.mpf(2e-9)))


SIZES = [
    *sorted({(k, n) for n in (1, 2, 3, 49, 50, 1000) for k in (0, 1, n // 3, n - 1) if k < n}),
    *product((0, 1, 37, 3000), (10**7, 10**12)),
    (10**7 - 1, 10**7),
    (10**12 - 40, 10**12),
]
CASES = [(k, n, delta) for k, n in SIZES for delta in (1e-100, 1e-6, 0.05, 0.5, 0.99)]
CASES.append((5 * 10**6, 10**7, 0.05))


def test_holdout_is_never_below_the_true_value():
    for k, n, delta in CASES:
        bound = holdout(errors=k, n=n, delta=delta)
        assert_just_above_root(bound, lambda a, k=k, n=n, delta=delta: lower_tail(k, n, a) <= delta)


def test_compression_is_never_below_the_true_value():
    for k, n, delta in CASES:

        def holds(a, k=k, n=n, delta=delta):
            return delta * upper_tail(k + 1, n, a) >= n * a * pmf(k, n, a)

        assert_just_above_root(compression(kernel_size=k, n=n, delta=delta), holds)


@pytest.mark.parametrize(("k", "n"), [(0, 1), (0, 30), (4, 30), (29, 30), (12, 200)])
def test_compression_solves_the_equation_as_published(k, n):
    def holds(a):
        return 0.05 * mp.fsum(comb(m, k) * (1 - a) ** (m - n) for m in range(k, n)) >= n * comb(n, k)

    assert_just_above_root(compression(kernel_size=k, n=n), holds)


@pytest.mark.parametrize(("errors", "bits"), [(0, None), (0, 0), (5, None), (5, 300)])
def test_littlestone_warmuth_is_never_below_the_true_value(errors, bits):
    for k, n, delta in CASES:
        if errors < n - k:
            models = n * mp.binomial(n, k) * (1 if bits is None else 2**bits * (bits + 1) * (bits + 2))
            bound = littlestone_warmuth(kernel_size=k, n=n, delta=delta, errors=errors, side_bits=bits)
            share = delta / models
            assert_just_above_root(bound, lambda a, m=n - k, share=share: lower_tail(errors, m, a) <= share)


def test_stable_compression_is_never_below_the_true_value():
    for k, n, delta in CASES:
        true = min(1, 2 * (k * mp.log(4) - mp.log(delta)) / (n - 2 * k)) if n > 2 * k else 1
        assert true <= stable_compression(max_size=k, n=n, delta=delta) <= true * (1 + 2e-9)


@pytest.mark.parametrize("n", [0, 1, 3, 10**7])
def test_the_far_end_is_vacuous(n):
    assert four_bounds(n, n, 0.05) == (1, 1, 1, 1, 1)


@given(st.integers(1, 10**9), st.floats(0, 1), st.floats(1e-100, 1, exclude_max=True), st.integers(1, 8))
def test_bounds_are_rates_that_rise_with_the_count(n, place, delta, power):
    k = min(n - 1, int(n * place**power))
    for fewer, more in zip(four_bounds(k, n, delta), four_bounds(k + 1, n, delta), strict=True):
        assert 0 < fewer <= 1
        assert fewer <= more * (1 + 1e-12) or k > n // 2  # C(n, k) falls past the middle


@given(st.integers(1, 10**6), st.floats(0, 1), st.floats(1e-12, 0.5))
def test_the_known_order_of_the_bounds(n, place, delta):
    test, loop, stable, _, union = four_bounds(int(n * place**3), n, delta)
    assert test <= loop * (1 + 1e-12)
    assert loop <= min(stable, union) * (1 + 1e-12)


@pytest.mark.parametrize("n", [1, 7, 60, 400])
def test_holdout_covers_at_every_true_error(n):
    bounds = np.array([holdout(errors=errors, n=n) for errors in range(n + 1)])
    just_above = np.nextafter(bounds[:-1], 2)  # where violations peak
    violated = [binom.pmf(np.flatnonzero(bounds < true), n, true).sum() for true in just_above]
    assert 0.0499 < max(violated) <= 0.05


@pytest.mark.parametrize("k", [1, 4, 20])
def test_compression_bounds_cover_a_scheme_whose_law_is_known(k):
    # Keep the k largest of n uniform draws and cover all below the least of them. A fresh draw is missed,
    # and changes the kernel, with a chance that follows Beta(k, n - k + 1).
    for bound in four_bounds(k, 300, 0.05)[1:]:
        assert binom.cdf(k - 1, 300, bound) <= 0.05


@pytest.mark.parametrize("delta", [0, 1, 95, -0.1, float("nan"), "0.05", None])
def test_a_bad_delta_is_refused_by_name(delta):
    for bound, count in [
        (holdout, "errors"),
        (compression, "kernel_size"),
        (stable_compression, "max_size"),
        (littlestone_warmuth, "kernel_size"),
    ]:
        with pytest.raises(InputError, match=r"delta=.*chance of failure"):
            bound(**{count: 1}, n=10, delta=delta)


@pytest.mark.parametrize(("errors", "n"), [(11, 10), (-1, 10), (0.5, 10), (True, 10), (0, 10**13), (0, 1e3)])
def test_a_bad_count_is_refused(errors, n):
    with pytest.raises(InputError, match="whole number"):
        holdout(errors=errors, n=n)


def test_numpy_counts_do_not_overflow():
    assert four_bounds(np.int32(10**5), np.int32(10**9), 0.05) == four_bounds(10**5, 10**9, 0.05)


def test_a_single_precision_delta_loses_no_accuracy():
    delta = np.float32(0.05)
    assert four_bounds(10, 1000, delta) == four_bounds(10, 1000, float(delta))
