import numpy as np
import pytest

from shatterproof.classes.generators import trace
from shatterproof.classes.separation import Separation
from shatterproof.experiments.bit_tasks import SeparationSource, ThresholdSource
from shatterproof.experiments.curves import least_sample, sizes_to_try
from shatterproof.experiments.sources import TaskSource
from shatterproof.experiments.sweep import sweep


def search(errors_at, sizes, target):
    points = {n: errors_at(n) for n in sizes}
    while wanted := sizes_to_try(points, target):
        points |= {n: errors_at(n) for n in wanted}
    return least_sample(points, target), len(points)


@pytest.mark.parametrize("needed", [1, 7, 10, 11, 49, 777])
def test_the_search_finds_a_step_in_few_tries(needed):
    least, tried = search(lambda n: np.full(3, float(n < needed)), [10, 1000], 0.1)
    assert needed <= least.low == least.examples == least.high <= needed * 1.02
    assert tried <= 12


def test_a_target_out_of_reach_a_failed_cell_and_a_single_seed():
    assert str(search(lambda n: np.full(3, 0.5), [10, 20], 0.1)[0]) == "over 20"
    assert search(lambda n: np.array([0, 0, np.nan]), [10], 0.1)[0].examples is None
    assert str(search(lambda n: np.array([1 / n]), [100], 0.1)[0]) == "10"


def test_the_interval_covers_the_true_least_sample():
    """Each of 16 points is missed until it is drawn, so the mean error is (15/16)^n, which is 0.2 at 25."""
    random, covered, trials = np.random.default_rng(0), 0, 300
    for _ in range(trials):
        draws = random.integers(16, size=(20, 64))
        missed = np.minimum.accumulate(draws[:, :, None] != np.arange(16), axis=1).mean(axis=2)
        least, _ = search(lambda n, missed=missed: missed[:, n - 1], [8, 64], 0.2)
        covered += least.low <= 25 <= least.high
    assert 0.92 * trials <= covered < trials


def test_simulated_separation_matches_the_closed_forms(in_process):
    config = {"task": "separation:linear", "learners": "chain", "steps": 8, "examples": [4, 17], "seeds": 150}
    result = sweep(config | {"supervision": ["traces", "answers"], "test_examples": 32})
    for curve in result.scores:
        for examples, errors in zip(config["examples"], result.errors(curve), strict=True):
            exact = Separation("linear", 8).expected_error(examples, curve.supervision)
            assert abs(errors.mean() - exact) < 3.5 * errors.std(ddof=1) / np.sqrt(len(errors))


@pytest.mark.parametrize("source", [TaskSource("copy"), SeparationSource("sqrt"), ThresholdSource(12)])
def test_a_larger_sample_extends_a_smaller_one_and_the_test_traces_are_others(source):
    (small, test), (large, same_test) = (source.split(n, 9, 20, seed=3) for n in (9, 30))
    assert (large.prompts[:9], large.chains[:9]) == (small.prompts, small.chains)
    assert test.prompts == same_test.prompts != small.prompts


def test_the_threshold_task_follows_its_weights():
    source = ThresholdSource(9)
    weights, (traces, _) = source.weights(1), source.split(20, 1, 30, seed=1)

    def rule(text):
        return int(
            2 * sum(weight for weight, bit in zip(weights, text[-9:], strict=True) if bit == "1")
            >= weights.sum()
        )

    assert traces.chains == [trace(rule, prompt, 30) for prompt in traces.prompts]
    assert len(set(traces.chains)) > 10
