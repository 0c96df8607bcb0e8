"""Each reproduction runs at a small size, and the mathematics that it brings is checked by brute force."""

from itertools import product

import numpy as np
import pytest

from examples import (
    addition,
    conjectures,
    dual_dimension,
    every_bound,
    linear_autoregressor,
    optimal_learners,
    parity,
    separation,
)

SMALL = {
    separation: ({"seeds": 8, "longest": 4}, "linear answers 4 25"),
    linear_autoregressor: ({"window": 4, "examples": 100, "seeds": 2, "longest": 4}, "0.221 at every T"),
    parity: ({"m": 2, "trials": 2}, "2 0 0.0 0.0 0.0"),
    dual_dimension: ({"widest": 7, "trials": 1}, "3 7"),
    optimal_learners: ({"largest": 16, "trials": 5}, "on thresholds"),
    every_bound: ({"largest": 100, "trials": 20}, "Campi-Garatti 0.08"),
    conjectures: ({"points": 2, "examples": 2}, "all subsets 0.096"),
    addition: ({"seeds": 1, "largest": 2}, "2,000 detailed scratchpad"),
}


@pytest.mark.parametrize("example", SMALL, ids=lambda example: example.__name__)
def test_a_reproduction_draws_and_prints(example, tmp_path, capsys, monkeypatch, in_process):
    figures = []
    monkeypatch.setattr(example, "save_figure", lambda figure, path: figures.append(figure))
    monkeypatch.setattr(addition, "TASKS", ["copy:3"] * 3)  # far quicker to fit than scratchpads
    sizes, printed = SMALL[example]
    example.main(str(tmp_path / "figure.png"), **sizes)
    assert printed in " ".join(capsys.readouterr().out.split())
    assert all(axes.lines and axes.get_xlabel() and axes.get_ylabel() for axes in figures[0].axes)


@pytest.mark.parametrize("m", [1, 2, 3])
def test_the_chance_of_a_quarter(m):
    bad = [
        sum(bit for prompt, bit in enumerate(target) if prompt not in seen) >= 2 * m / 4
        for seen in product(range(2 * m), repeat=m)
        for target in product((0, 1), repeat=2 * m)
    ]
    assert parity.chance_of_a_quarter(m) == pytest.approx(np.mean(bad))
    assert np.mean(bad) >= 1 / 2


def test_the_fewest_errors_of_an_interval():
    places = np.arange(6)
    intervals = np.array([(low <= places) & (places < high) for low, high in product(range(7), repeat=2)])
    for labels in map(np.array, product((False, True), repeat=6)):
        assert every_bound.fewest_errors(labels) == (intervals != labels).sum(axis=1).min()
