"""What `RuleLearner` learns, and what it says."""

import os
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest

import shatterproof as sp
from benchmarks.suite import tuning
from tests.rules import random_rules

TASKS = {task.name: task for task in tuning.TASKS}


@pytest.mark.parametrize(
    "name",
    [
        "prefix_sums",
        "double_reversed",
        "stutter_in_capitals",
        "mirror_sentence",
        "finite_automaton",
        "pointer_chase",
        "coin_flip",
        "scale_and_shift",
        "matrix_times_vector",
        "binary_search",
        "add_fractions",
        "drop_repeats",
        "follow_children",
        "sum_of_prices",
    ],
)
def test_a_task_of_each_kind_is_learned_and_holds_on_longer_inputs(name):
    task = TASKS[name]
    model = sp.RuleLearner(task.tokens).fit(*task.draw(200, 0))
    assert model.why_not_learned() is None
    for scale in (1, 3):
        prompts, chains = task.draw(100, 1, scale)
        assert model.predict(prompts) == chains


def test_five_published_sums_give_the_rule_of_the_whole_file(published):
    traces = sp.read_traces(published("traces/add_7digit_reversed.txt"))
    few = traces.take(np.random.default_rng(0).choice(len(traces), 5))
    assert not sp.RuleLearner().fit(few.prompts, few.chains).wrong(traces.prompts, traces.chains).any()


@pytest.mark.parametrize("name", ["prefix_sums", "count_between"])
def test_slips_do_not_bend_the_rule_and_are_found_where_they_are(name):
    rng, (prompts, chains) = Random(0), TASKS[name].draw(200, 0)
    noisy, expected = list(chains), [-1] * 200
    for i in rng.sample(range(200), 6):
        at = expected[i] = rng.choice([at for at, sign in enumerate(chains[i]) if sign.isdigit()])
        noisy[i] = chains[i][:at] + str((int(chains[i][at]) + 3) % 10) + chains[i][at + 1 :]
    model = sp.RuleLearner().fit(prompts, noisy)
    assert model.predict(prompts) == chains
    assert model.first_mistakes(prompts, noisy).tolist() == expected
    assert model.why_not_learned() is None


def test_chains_that_are_cut_short_or_swapped_do_not_bend_the_rule():
    task, rng = TASKS["mirror_sentence"], Random(0)
    prompts, chains = task.draw(200, 0)
    for i in rng.sample(range(200), 6):
        chains[i] = chains[i][: rng.randrange(len(chains[i]))] if i % 2 else chains[i - 1]
    assert not sp.RuleLearner(task.tokens).fit(prompts, chains).wrong(*task.draw(500, 1)).any()


def test_the_step_that_nothing_decides_is_named():
    rng = Random(0)
    digits = [rng.randrange(10) for _ in range(25)]
    chains = [f"copy={digit} luck={rng.randrange(10)}." for digit in digits]
    why = sp.RuleLearner().fit([f"{digit}:" for digit in digits], chains).why_not_learned()
    assert "the step after 'luck='" in why


def test_steps_count_characters_or_words():
    training, prompts = TASKS["mirror_sentence"].draw(60, 0), ["mirror : cat owl ="]
    assert sp.RuleLearner("words").fit(*training).predict(prompts, steps=3) == [" cat owl /"]
    assert sp.RuleLearner().fit(*training).predict(prompts, steps=3) == [" ca"]


def test_the_description_of_reversed_addition():
    traces = sp.draw_task("addition:5", 50, seed=0)
    words = sp.RuleLearner().fit(traces.prompts, traces.chains).describe()
    assert "write A + B, lowest digit first" in words
    assert "is the prompt's first number." in words


def test_bare_digits_that_take_turns_are_divided_into_cases():
    task = TASKS["bare_subtraction"]
    model = sp.RuleLearner().fit(*task.draw(200, 0))
    assert not model.wrong(*task.draw(500, 1)).any()
    assert "mod 2 is 1):" in model.describe()


def test_a_fit_is_the_same_in_another_process():
    script = (
        "import pickle, sys, shatterproof as sp; "
        "sys.stdout.buffer.write(pickle.dumps(sp.RuleLearner().fit(*pickle.load(sys.stdin.buffer))))"
    )
    training, environment = TASKS["euclid"].draw(60, 0), os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps(training), env=environment
    )
    theirs, ours = pickle.loads(output), sp.RuleLearner().fit(*training)
    assert theirs.to_state() == ours.to_state()
    assert theirs.program_ == ours.program_


@pytest.mark.parametrize("seed", range(12))
def test_any_few_traces_can_be_fitted_saved_and_described(seed):
    rng = Random(seed)
    prompts, chains = ([random_rules.text(rng, 1 + seed) for _ in range(1 + seed % 4)] for _ in range(2))
    model = sp.RuleLearner("words" if seed % 2 else "characters").fit(prompts, chains)
    assert sp.RuleLearner().from_state(model.to_state()).describe() == model.describe()
    assert (model.why_not_learned() is None) == (model.predict(prompts) == chains)


def test_misuse_is_named():
    with pytest.raises(sp.InputError, match="no traces"):
        sp.RuleLearner().fit([], [])
    with pytest.raises(sp.InputError, match="characters"):
        sp.RuleLearner("bytes").fit(["a"], ["b"])
    with pytest.raises(sp.NotFittedError):
        sp.RuleLearner().predict(["a"])
