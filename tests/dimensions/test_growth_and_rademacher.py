from math import comb

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks import plain_searches
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import intervals, singletons, thresholds
from shatterproof.dimensions.growth import growth_function, is_maximum
from shatterproof.dimensions.rademacher import rademacher_complexity
from shatterproof.dimensions.witnesses import count_labellings
from shatterproof.results import Estimate
from tests.dimensions import oracles


@pytest.mark.parametrize(("classes", "most_rows", "most_points"), [(1000, 14, 5), (60, 300, 9)])
def test_growth_and_maximum_equal_their_definitions(classes, most_rows, most_points):
    rng = np.random.default_rng(classes)
    for index in range(classes):
        matrix = oracles.random_matrix(rng, most_rows, most_points)
        H, rows, n = (
            FiniteClass(matrix if index % 10 else csr_array(matrix)),
            oracles.rows_of(matrix),
            matrix.shape[1],
        )
        m = int(rng.integers(n + 1))
        result = growth_function(H, m)
        assert result.value == oracles.growth(rows, n, m) == count_labellings(H, result.witness)
        assert len(set(result.witness)) == m
        assert is_maximum(H) == (len(rows) == sum(comb(n, i) for i in range(oracles.vc(rows, n) + 1)))


@pytest.mark.parametrize(("rows", "points", "m"), [(700, 13, 9), (150, 16, 4), (70, 15, 6), (8, 70, 2)])
def test_growth_equals_a_plain_search_where_promises_prune(rows, points, m):
    rng = np.random.default_rng(rows)
    for density in (0.1, 0.3, 0.5, rng.random(points)):
        matrix = (rng.random((rows, points)) < density).astype(int)
        assert growth_function(FiniteClass(matrix), m).value == plain_searches.growth(matrix, m)


@pytest.mark.parametrize(
    ("H", "expected"),
    [
        (thresholds(6), 49 / 96),
        (singletons(6), 31 / 96),
        (singletons(6, empty=True), 21 / 64),
        (intervals(6), 47 / 64),
        (intervals(6, empty=True), 71 / 96),
    ],
)
def test_rademacher_complexity_is_exact_and_its_estimate_is_close(H, expected):
    assert rademacher_complexity(H) == pytest.approx(expected)
    for given in (H, FiniteClass(csr_array(H.matrix))):
        estimate = rademacher_complexity(given, draws=20_000, seed=0)
        assert abs(estimate.value - expected) < 4 * estimate.standard_error < 0.02


def test_many_points_give_an_estimate():
    assert isinstance(rademacher_complexity(thresholds(100), seed=0), Estimate)
