"""The exact solver. Every answer is checked by its own proof, in Python's fractions."""

from fractions import Fraction
from itertools import product as tuples

import numpy as np
import pytest

from shatterproof.compression.margin import Optimum, Refutation, Undecided, minimum_norm
from shatterproof.compression.margin.exact import ExactPool
from shatterproof.compression.margin.integers import DependentRowError, product, solve_gram
from shatterproof.errors import InputError


def check(rows, outcome):
    """Check the Karush-Kuhn-Tucker conditions, or Farkas's."""
    exact = np.array([[Fraction(entry) for entry in row] for row in rows.tolist()], object)
    assert all(multiplier > 0 for multiplier in outcome.multipliers)
    combination = np.array(outcome.multipliers, object) @ exact[outcome.support]
    if isinstance(outcome, Refutation):
        assert 0 < len(outcome.support) <= rows.shape[1] + 1
        assert not combination.any()
        return
    vector = np.array(outcome.separator.numerators, object)
    margins = exact @ vector / outcome.separator.denominator
    assert len(outcome.support) <= rows.shape[1]
    assert (margins >= 1).all() and (margins[outcome.support] == 1).all()
    ratio = combination @ vector / (vector @ vector)
    assert ratio > 0 and (combination == ratio * vector).all()


def random_rows(rng, kind):
    shape = rng.integers(1, 40), rng.integers(1, 8)
    points = {
        "bits": rng.integers(0, 2, shape),
        "integers": rng.integers(-1000, 1000, shape),
        "floats": rng.normal(size=shape) * 10.0 ** rng.integers(-4, 5, shape[1]),
    }[kind]
    points = np.column_stack([points, np.ones(len(points), points.dtype)])
    labels = np.where(points @ rng.normal(size=shape[1] + 1) >= 0, 1, -1)
    labels[: rng.integers(0, 3)] *= -1
    return points * labels[:, None]


@pytest.mark.parametrize("kind", ["bits", "integers", "floats"])
def test_every_answer_carries_a_valid_proof_and_the_support_rebuilds_it(kind):
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(80):
        rows = random_rows(rng, kind)
        outcome = minimum_norm(rows)
        check(rows, outcome)
        kinds.add(type(outcome))
        if isinstance(outcome, Optimum):
            assert minimum_norm(rows[outcome.support[::-1]]).separator == outcome.separator
        else:
            assert isinstance(minimum_norm(rows[outcome.support[1:]]), Optimum)
    assert kinds == {Optimum, Refutation}


def test_exact_pivots_reach_the_same_answer_from_any_start():
    rng = np.random.default_rng(1)
    for _ in range(60):
        rows = random_rows(rng, "bits").astype(np.int8)
        start = rng.integers(0, len(rows), rng.integers(0, 9))
        pool = ExactPool(start, rows[start], 10**12, lambda: None)
        pool.add(np.arange(len(rows)), rows)
        check(rows, pool.outcome)


@pytest.mark.parametrize(
    ("weights", "bias", "expected"),
    [((1, 1), -2, (2, 2, -3)), ((1, 1, 1), -2, (2, 2, 2, -3)), ((-1, -1), 0, (-2, -2, 1))],
)
def test_small_threshold_functions(weights, bias, expected):
    points = np.array([(*bits, 1) for bits in tuples((0, 1), repeat=len(weights))])
    separator = minimum_norm(points * np.where(points @ (*weights, bias) >= 0, 1, -1)[:, None]).separator
    assert (separator.numerators, separator.denominator) == (expected, 1)


def test_no_rows_give_zero_and_a_zero_row_refutes_itself():
    assert minimum_norm(np.zeros((0, 3))).separator.numerators == (0, 0, 0)
    assert minimum_norm([[1, 0], [0, 0]]).support.tolist() == [1]


def test_a_gap_of_one_float_is_separated():
    rows = np.array([[np.nextafter(1.0, 2), 1], [-1, -1]])
    assert isinstance(minimum_norm(rows, refute=False), Undecided)
    outcome = minimum_norm(rows)
    assert isinstance(outcome, Optimum)
    check(rows, outcome)


def test_a_separator_too_long_for_floats_is_still_found():
    assert minimum_norm([[2.0**-1070]]).separator.numerators == (2**1070,)


def test_a_spent_budget_claims_nothing():
    assert isinstance(minimum_norm([[1, 1], [-1, 1]], budget=0), Undecided)


@pytest.mark.parametrize("rows", [[1, 2], [["a"]], [[np.nan]], [[np.inf]], [[2**60]], np.zeros((1, 5000))])
def test_bad_rows_are_refused(rows):
    with pytest.raises(InputError):
        minimum_norm(rows)


def test_products_and_solutions_of_large_integers():
    rng = np.random.default_rng(2)
    for size in range(1, 12):
        rows = rng.integers(-(2**62), 2**62, (size, 12)).astype(object) ** 3
        gram = product(rows, rows.T)
        assert (gram == rows @ rows.T).all()
        numerators, denominator = solve_gram(gram)
        assert (gram @ numerators == denominator).all()


def test_a_minor_that_one_prime_divides_is_not_taken_for_zero():
    assert solve_gram(np.array([[2097143]]))[1] == 2097143
    with pytest.raises(DependentRowError):
        solve_gram(np.array([[1, 2], [2, 4]]))
