import numpy as np
import pytest
from scipy.sparse import csr_array

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions.natarajan import natarajan_dimension
from shatterproof.dimensions.registry import all_dimensions
from shatterproof.dimensions.vc import vc_dimension
from tests.dimensions import oracles


@pytest.mark.parametrize(("classes", "most_rows", "most_points"), [(1500, 12, 5), (450, 40, 6), (50, 200, 8)])
def test_every_dimension_equals_its_definition(classes, most_rows, most_points):
    rng = np.random.default_rng(classes)
    for _ in range(classes):
        matrix = oracles.random_matrix(rng, most_rows, most_points)
        H, rows, n = FiniteClass(matrix), oracles.rows_of(matrix), matrix.shape[1]
        results = all_dimensions(H)
        oracles.assert_witnessed(H, results)
        value = {name: result.value for name, result in results.items()}
        assert value["vc"] == value["natarajan"] == oracles.vc(rows, n)
        assert value["littlestone"] == oracles.littlestone(rows, n)
        assert (value["star"], value["hollow_star"]) == oracles.stars(rows, n)
        if len(rows) <= 8:
            assert value["dual_vc"] == oracles.vc(set(zip(*rows, strict=True)), len(rows))
        assert value["vc"] <= value["littlestone"] <= np.log2(len(rows))
        assert value["vc"] <= value["star"] >= value["hollow_star"] - 1
        assert value["dual_vc"] < 2 ** (value["vc"] + 1) and value["vc"] < 2 ** (value["dual_vc"] + 1)


def test_helly_and_projection_numbers_on_every_class_of_three_points():
    cube = np.array([[x >> 2, x >> 1 & 1, x & 1] for x in range(8)])
    for chosen in list(oracles.subsets(8))[1:]:
        matrix = cube[list(chosen)]
        results = all_dimensions(FiniteClass(matrix), ["dual_helly", "projection"])
        assert results["dual_helly"].value == oracles.dual_helly(oracles.rows_of(matrix), 3)
        assert results["projection"].value == oracles.projection(oracles.rows_of(matrix), 3, voters=3)


@pytest.mark.parametrize(("classes", "most_rows"), [(1000, 16), (25, 200)])
def test_natarajan_equals_its_definition(classes, most_rows):
    rng = np.random.default_rng(classes)
    for _ in range(classes):
        matrix = rng.integers(0, rng.integers(3, 5), (rng.integers(1, most_rows), rng.integers(1, 6)))
        H = FiniteClass(matrix)
        result = natarajan_dimension(H)
        assert result.value == oracles.natarajan(oracles.rows_of(matrix), matrix.shape[1])
        oracles.assert_witnessed(H, {"natarajan": result})


def test_sparse_vc_equals_its_definition():
    rng = np.random.default_rng(0)
    for _ in range(500):
        matrix = oracles.random_matrix(rng, rng.choice([10, 40, 200]), 7)
        H = FiniteClass(csr_array(matrix))
        result = vc_dimension(H)
        assert result.value == oracles.vc(oracles.rows_of(matrix), matrix.shape[1])
        oracles.assert_witnessed(H, {"vc": result})
