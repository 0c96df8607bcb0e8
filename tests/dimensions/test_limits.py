"""Time limits, Ctrl-C, size limits and bad input."""

import json
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import intervals, linear, stumps, thresholds
from shatterproof.dimensions import natarajan, packing, search
from shatterproof.dimensions.growth import growth_function
from shatterproof.dimensions.registry import DIMENSIONS, all_dimensions
from shatterproof.dimensions.vc import vc_dimension
from shatterproof.dimensions.witnesses import (
    count_labellings,
    is_hollow_star,
    is_mistake_tree,
    is_natarajan_shattered,
    is_shattered,
    is_star,
)
from shatterproof.errors import InputError
from tests.dimensions import oracles

HARD = FiniteClass(np.random.default_rng(0).integers(0, 2, (2000, 64)))


def test_a_time_limit_leaves_bounds_and_witnesses():
    results = all_dimensions(HARD, time_limit=0.05)
    oracles.assert_witnessed(HARD, results)
    for name in ("vc", "star", "projection"):
        assert results[name].stopped == "time limit"
        assert json.loads(json.dumps(results[name].as_dict()))["value"] is None
    growth = growth_function(HARD, 11, time_limit=0.05)
    assert count_labellings(HARD, growth.witness) == growth.lower < growth.upper


def test_bounds_hold_wherever_a_search_is_cut(monkeypatch):
    rng, cut_short = np.random.default_rng(0), 0
    for _ in range(150):
        shape = rng.integers(2, [120, 12])
        H = FiniteClass(rng.integers(0, rng.choice([2, 2, 3]), shape))
        exact = all_dimensions(H)
        with monkeypatch.context() as patch:
            patch.setattr(search, "_BRIEF_WORK", int(rng.integers(3000)))
            results = all_dimensions(H, time_limit=0)
        oracles.assert_witnessed(H, results)
        for name, result in results.items():
            assert result.lower <= exact[name].value <= result.upper
            assert (result.value is None) == (result.stopped == "time limit")
            cut_short += result.value is None
    assert cut_short > 200


def test_ctrl_c_stops_every_search_and_keeps_the_bounds(monkeypatch):
    def interrupt_later(self, running, deadline, watch=search.Search._watch):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        watch(self, running, deadline)

    with monkeypatch.context() as patch:
        patch.setattr(search.Search, "_watch", interrupt_later)
        result = vc_dimension(HARD)
    assert result.stopped == "interrupt" and result.value is None and is_shattered(HARD, result.witness)
    monkeypatch.setitem(DIMENSIONS, "vc", lambda *_: result)
    results = all_dimensions(HARD, time_limit=None)
    oracles.assert_witnessed(HARD, results)
    assert results["star"].stopped == "interrupt"


def test_part_of_a_large_class_gives_only_a_lower_bound(monkeypatch):
    rng = np.random.default_rng(0)
    for labels in (2, 3) * 20:
        matrix = rng.integers(0, labels, (30, 8))
        H = FiniteClass(csr_array(matrix) if labels == 2 else matrix)
        exact = all_dimensions(H)
        with monkeypatch.context() as patch:
            patch.setattr(packing, "MAX_CELLS_FROM_SPARSE", 90)
            patch.setattr(natarajan, "MAX_CELLS", 90)
            results = all_dimensions(H)
        oracles.assert_witnessed(H, results)
        assert all(result.lower <= exact[name].value <= result.upper for name, result in results.items())
        assert results["star" if labels == 2 else "natarajan"].stopped == "size limit"


def test_a_large_graph_is_never_made_dense():
    path = FiniteClass.from_graph(np.column_stack((np.arange(100_000), np.arange(1, 100_001))))
    assert vc_dimension(path).value == 2
    with pytest.raises(InputError, match="too large to list"):
        path.matrix  # noqa: B018


def test_witnesses_use_the_given_names_and_labels():
    H = FiniteClass(pd.DataFrame({"same": [1, 1, 1], "x": [-1, 1, -1], "y": [-1, -1, 1]}))
    results = all_dimensions(H)
    assert results["star"].witness == (("x", -1), ("y", -1))
    assert results["natarajan"].as_dict()["witness"] == [["x", -1, 1]]
    oracles.assert_witnessed(H, results)


def test_a_class_on_no_points():
    values = {name: result.value for name, result in all_dimensions(FiniteClass([[], []])).items()}
    assert values == dict.fromkeys(DIMENSIONS, 0) | {"projection": 2}


def test_the_checkers_refuse_false_witnesses():
    H = thresholds(3)
    assert not is_shattered(H, [0, 1]) and not is_shattered(H, [0, 0])
    assert (
        is_mistake_tree(H, [1, 2, 0]) and not is_mistake_tree(H, [1, 0, 2]) and not is_mistake_tree(H, [1, 2])
    )
    assert (
        not is_star(H, [(0, 1), (1, 1)]) and not is_star(H, [(0, 1), (1, 0)]) and not is_star(H, [(0, 1)] * 2)
    )
    assert not is_hollow_star(H, [(0, 0), (1, 1)]) and not is_hollow_star(H, [(0, 1), (1, 0), (2, 0)])
    assert not is_natarajan_shattered(H, [(0, 1, 1)]) and not is_natarajan_shattered(
        H, [(0, 0, 1), (1, 0, 1)]
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FiniteClass([]), "the class is empty"),
        (lambda: FiniteClass([[0, 1], [1]]), "ragged: row 1 has 1 cells"),
        (lambda: FiniteClass([0, 1]), "a class is a matrix"),
        (lambda: FiniteClass([[0, 1], [1, None]]), "missing, in row 1 and column 1"),
        (lambda: FiniteClass([[0, np.nan], [1, 0]]), "missing, in row 0 and column 1"),
        (lambda: FiniteClass([["a", np.nan]]), "missing"),
        (lambda: FiniteClass(pd.DataFrame({"a": [0, None]}, dtype="Int64")), "missing"),
        (lambda: FiniteClass(csr_array([[0, 2]])), "zeros and ones, not 2"),
        (lambda: FiniteClass([[0, 1]], points="abc"), "3 names of points for 2 columns"),
        (lambda: FiniteClass.from_graph([]), "no edges"),
        (lambda: FiniteClass.from_graph([(1, 2, 3)]), "a pair of vertices"),
        (lambda: vc_dimension(FiniteClass([[0, 1], [2, 0]])), "needs two labels"),
        (lambda: vc_dimension([[0, 1]]), "expected a FiniteClass"),
        (lambda: vc_dimension(HARD, float("nan")), "number of seconds"),
        (lambda: all_dimensions(HARD, ["stra"]), "Did you mean 'star'"),
        (lambda: growth_function(HARD, 65), "from 0 to 64"),
        (lambda: is_shattered(HARD, [64]), "no point 64"),
        (lambda: linear(6), "too large to list"),
        (lambda: intervals(10**6), "too large to list"),
        (lambda: stumps([[1, np.nan]]), "missing"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
