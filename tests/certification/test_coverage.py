"""Simulate tasks whose true error is known, and count the certificates that are false."""

import numpy as np
import pytest
from scipy.stats import binom

import shatterproof as sp
from tests.toys import Echo, Highest, Memoriser

DELTA, RUNS = 0.3, 200  # a large delta shows a loose theorem in few runs


def noisy_chains(rng):
    noise, prompts = 0.04, [f"a{index}" for index in rng.integers(10**9, size=400)]
    chains = ["noise" if rng.random() < noise else prompt for prompt in prompts]
    return Echo(), prompts, chains, lambda model: noise


def rare_shapes(rng):
    chances = np.array([0.94] + [0.003] * 20)
    shapes = np.array(list("abcdefghijklmnopqrstu"))
    prompts = [f"{shape}{rng.integers(10**9)}" for shape in rng.choice(shapes, 700, p=chances)]
    return Echo(), prompts, prompts, lambda model: chances[~np.isin(shapes, list(model.shapes_))].sum()


def memorised(rng):
    chances = 1 / np.arange(1, 201) ** 1.8
    chances /= chances.sum()
    prompts = [str(number) for number in rng.choice(200, 300, p=chances)]
    return Memoriser(), prompts, prompts, lambda model: 1 - chances[list(map(int, model.table_))].sum()


def sorted_file(rng):
    numbers = [repr(number) for number in np.sort(rng.random(400)).tolist()]
    return Highest(), numbers, ["low"] * 400, lambda model: 1 - model.highest_


def assert_covered(violations, runs=RUNS):
    assert binom.sf(violations - 1, runs, DELTA) > 0.001


@pytest.mark.parametrize("method", ["auto", "compression"])  # for these learners, auto is the hold-outs
@pytest.mark.parametrize("task", [noisy_chains, rare_shapes, memorised, sorted_file])
def test_the_ladder_is_false_in_at_most_delta_of_runs(task, method):
    rng, violations, bounds = np.random.default_rng(0), 0, []
    for seed in range(RUNS):
        learner, prompts, chains, true_error = task(rng)
        result = sp.certify(learner, prompts, chains, delta=DELTA, seed=seed, method=method)
        violations += true_error(result.model) > result.certificate.error_at_most
        bounds.append(result.certificate.error_at_most)
    assert_covered(violations)
    assert np.median(bounds) < 0.25  # a vacuous bound would be covered too


def test_the_rule_learner_on_noisy_chains():
    rng, violations, noise, runs = np.random.default_rng(1), 0, 0.03, 25
    fresh = sp.draw_task("copy:5", 2000, seed=999)
    for seed in range(runs):
        traces = sp.draw_task("copy:5", 300, seed=seed)
        chains = [chain + "!" if rng.random() < noise else chain for chain in traces.chains]
        result = sp.certify(sp.RuleLearner(), traces.prompts, chains, delta=DELTA, seed=seed)
        clean_error = result.model.wrong(fresh.prompts, fresh.chains).mean()
        violations += noise + (1 - noise) * clean_error > result.certificate.error_at_most
    assert_covered(violations, runs)


def test_a_fixed_model_uses_nearly_all_of_delta():
    rng, violations = np.random.default_rng(2), 0
    for _ in range(RUNS):
        prompts = [repr(number) for number in rng.random(300).tolist()]
        result = sp.certify_model(
            lambda batch: ["A: 1" if float(prompt) > 0.2 else None for prompt in batch],
            prompts,
            ["so A: 1"] * 300,
            delta=DELTA,
            answer_after="A:",
        )
        violations += result.certificate.error_at_most < 0.2
    assert_covered(violations)
    assert violations > RUNS * DELTA / 2
