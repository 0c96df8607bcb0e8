"""Classes that fill many words, and so reach the copying, the beam, the memo and the threads."""

import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks import plain_searches
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import intervals, linear, singletons, stumps, thresholds
from shatterproof.dimensions import search
from shatterproof.dimensions.registry import all_dimensions
from shatterproof.dimensions.vc import vc_dimension
from shatterproof.dimensions.witnesses import is_shattered
from shatterproof.io.graphs import read_graph
from tests.dimensions import oracles


@pytest.mark.parametrize(
    ("H", "size", "vc", "star", "hollow_star"),
    [
        (thresholds(6), 7, 1, 2, 2),
        (singletons(6), 6, 1, 5, 6),
        (singletons(6, empty=True), 7, 1, 6, 2),
        (intervals(6), 21, 2, 5, 6),
        (intervals(6, empty=True), 22, 2, 6, 3),
        (FiniteClass(np.arange(64)[:, None] >> np.arange(6) & 1), 64, 6, 6, 2),
        (thresholds(300), 301, 1, 2, 2),
        (singletons(300), 300, 1, 299, 300),
        (intervals(70), 2485, 2, 69, 70),
        (intervals(70, empty=True), 2486, 2, 70, 3),
        (linear(4), 1882, 5, 16, 6),
    ],
)
def test_textbook_classes(H, size, vc, star, hollow_star):
    results = all_dimensions(H, ["vc", "littlestone", "star", "hollow_star", "projection"], time_limit=None)
    assert len(H) == size
    assert [results[name].value for name in ("vc", "star", "projection")] == [vc, star, hollow_star]
    oracles.assert_witnessed(H, results)


def test_vc_on_tall_classes_with_any_threads_dense_or_sparse(monkeypatch):
    monkeypatch.setattr(search, "_BRIEF_WORK", 0)  # so that the threads do all of it
    rng = np.random.default_rng(0)
    for _ in range(60):
        matrix = oracles.random_matrix(rng, 1500, 12)
        expected = plain_searches.natarajan(matrix)
        for H in (FiniteClass(matrix), FiniteClass(csr_array(matrix))):
            result = vc_dimension(H, threads=1)
            assert result.value == expected and is_shattered(H, result.witness)
            assert vc_dimension(H, threads=3) == result


def test_vc_where_one_large_cell_is_all_that_fails():
    """Rows of even parity: every cell is balanced until the last, so only a full check can tell."""
    cube = np.arange(1 << 11)[:, None] >> np.arange(11) & 1
    for H in (FiniteClass(cube[cube.sum(axis=1) < 11]), FiniteClass(cube[cube.sum(axis=1) % 2 == 0])):
        assert vc_dimension(H).value == 10


def test_vc_of_halfspaces_whose_deep_cells_are_full_of_twins():
    rng = np.random.default_rng(0)
    H = FiniteClass(rng.normal(size=(40_000, 5)) @ rng.normal(size=(5, 22)) > 0)
    assert vc_dimension(H).value == 5


def test_other_dimensions_on_many_rows():
    rng = np.random.default_rng(0)
    for _ in range(12):
        matrix = (rng.random((rng.integers(100, 400), 9)) < rng.uniform(0.15, 0.5)).astype(int)
        H = FiniteClass(matrix)
        results = all_dimensions(H, ["littlestone", "star", "hollow_star"], time_limit=None)
        oracles.assert_witnessed(H, results)
        for name, result in results.items():
            assert result.value == getattr(plain_searches, name)(matrix), name


def test_other_dimensions_on_many_points():
    """A star is also a set of rows of which each, but for a centre, is the odd one out at some point."""
    rng = np.random.default_rng(0)
    for _ in range(6):
        matrix = rng.integers(0, 2, (10, 100))
        star = hollow_star = 0
        for rows in (rows for size in range(3, 11) for rows in combinations(matrix, size)):
            ones = np.sum(rows, axis=0)
            odd = np.where(rows, ones == 1, ones == len(rows) - 1).any(axis=1).sum()
            star = max(star, len(rows) - 1 if odd >= len(rows) - 1 else 0)
            hollow_star = max(hollow_star, len(rows) if odd == len(rows) else 0)
        results = all_dimensions(FiniteClass(matrix), ["littlestone", "star", "hollow_star"], time_limit=None)
        assert [result.value for result in results.values()] == [
            plain_searches.littlestone(matrix),
            star,
            hollow_star,
        ]
        oracles.assert_witnessed(FiniteClass(matrix), results)


def test_vc_where_the_witness_needs_rows_that_are_too_long_to_read():
    """The last three points are shattered only thanks to one row, which has every point."""
    cycle = np.eye(1500, dtype=bool)
    matrix = np.concatenate([cycle | np.roll(cycle, 1, axis=1), cycle, cycle, np.ones((1, 1500), bool)])
    assert vc_dimension(FiniteClass(csr_array(matrix))).value == 2
    matrix[1499] = np.isin(np.arange(1500), [1497, 1499])
    matrix[0] = np.isin(np.arange(1500), [1498, 1499])
    assert vc_dimension(FiniteClass(csr_array(matrix))).witness == (1497, 1498, 1499)


def test_graphs_equal_their_adjacency_matrices():
    rng = np.random.default_rng(0)
    for _ in range(100):
        edges = rng.integers(0, rng.integers(2, 40), (rng.integers(1, 300), 2)) * rng.choice(
            [1, 3, -(10**12)]
        )
        H, vertices = FiniteClass.from_graph(edges), np.unique(edges)
        adjacent = {(a, b) for a, b in edges.tolist()}
        expected = [[a == b or (a, b) in adjacent or (b, a) in adjacent for a in vertices] for b in vertices]
        assert H.matrix.tolist() == expected and list(H.points) == list(vertices)
        results = all_dimensions(H, ["vc", "dual_vc"])
        assert results["vc"].value == results["dual_vc"].value == vc_dimension(FiniteClass(expected)).value
        oracles.assert_witnessed(H, results)


@pytest.mark.parametrize(
    ("name", "vc"),
    [
        ("biogrid-mv-physical", 5),
        ("biogrid-affinity-ms", 7),
        ("biogrid-affinity-rna", 7),
        ("oregon2-010331", 6),
        ("p2p-gnutella09", 5),
        ("gnutella31", 4),
        ("ca-hepph", 5),
        ("facebook-combined", 6),
    ],
)
def test_published_graphs(published, name, vc):
    """Coudert, Csikós, Ducoffe and Viennot (2024), "Practical computation of graph VC-dimension"."""
    H = read_graph(published(f"graphs/{name}.txt.gz"))
    result = vc_dimension(H)
    assert result.value == vc and is_shattered(H, result.witness)
    assert vc_dimension(H, threads=5) == result


def test_threshold_functions_have_their_published_counts():
    assert [len(linear(d)) for d in range(1, 6)] == [4, 14, 104, 1882, 94572]
    assert all_dimensions(linear(3), "littlestone")["littlestone"].value == plain_searches.littlestone(
        linear(3).matrix
    )


def test_stumps_are_every_cut_of_every_column():
    table = np.random.default_rng(0).integers(0, 5, (9, 3))
    cuts = {tuple(sign * table[:, j] > cut) for j in range(3) for sign in (1, -1) for cut in range(-5, 5)}
    assert sorted(map(tuple, stumps(table).matrix.tolist())) == sorted(cuts)


def test_gathering_bits_on_a_processor_without_the_instruction():
    script = """
import random, numba
from shatterproof.dimensions._kernels.machine import gather_bits
gather = numba.njit(lambda word, mask: gather_bits(word, mask))
for mask in [0, -1] + [random.getrandbits(64) - (1 << 63) for _ in range(500)]:
    word = random.getrandbits(64) - (1 << 63)
    bits = [word >> place & 1 for place in range(64) if mask >> place & 1]
    assert gather(word, mask) % (1 << 64) == sum(bit << place for place, bit in enumerate(bits))
assert "pext" not in gather.inspect_asm(gather.signatures[0])
"""
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"NUMBA_CPU_NAME": "generic"})
