from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from benchmarks.paper import linear_sample, separation_errors
from shatterproof.classes.automata import all_windows, product_class
from shatterproof.classes.constructions import linear_generators, parity_class, set_class
from shatterproof.classes.generators import trace
from shatterproof.classes.separation import Separation
from shatterproof.classes.turing import TuringMachine, decode_steps, turing_class, turing_prompt
from shatterproof.compression.halfspaces import LinearProgram
from shatterproof.compression.schemes import ChainScheme, ProductScheme
from shatterproof.errors import InputError
from shatterproof.learners.lifted import LiftedLearner
from shatterproof.learners.rivals import AnswerLearner, AnswerMemoriser, ConsistentLearner
from shatterproof.learners.turing import TuringLearner

PARITY = TuringMachine(
    {
        (1, None): (2, 0, -1),
        (2, 0): (2, 0, -1),
        (2, 1): (3, 1, -1),
        (3, 0): (3, 0, -1),
        (3, 1): (2, 1, -1),
        (2, None): (2, 0, 0),
        (3, None): (3, 1, 0),
    }
)


@pytest.mark.parametrize(
    ("rate", "needed"),
    [
        ("linear", [(6, 6), (25, 12), (103, 17), (412, 19), (1648, 19)]),
        ("sqrt", [(6, 6), (13, 9), (25, 12), (51, 15), (103, 17)]),
        ("log", [(6, 6), (19, 11), (32, 13), (45, 14), (58, 15)]),
    ],
)
def test_examples_needed_from_answers_and_from_traces(rate, needed):
    tasks = [Separation(rate, steps) for steps in (1, 4, 16, 64, 256)]
    assert [(t.examples_needed(0.1, "answers"), t.examples_needed(0.1, "traces")) for t in tasks] == needed


@pytest.mark.parametrize(
    ("examples", "errors"), [(0, "1/2 1/2"), (1, "3/8 5/16"), (2, "9/32 13/64"), (3, "27/128 35/256")]
)
def test_both_learners_meet_the_closed_forms_over_every_target_and_sample(examples, errors):
    task, wrong = Separation("linear", steps=2, copies=2), np.zeros(2, int)
    for bits, seen in product(product((0, 1), repeat=4), product(range(4), repeat=examples)):
        prompts, chains = ([texts[i] for i in seen] for texts in (task.prompts, task.chains(bits)))
        memoriser = AnswerMemoriser().fit(prompts, [chain[-1] for chain in chains])
        lifted = LiftedLearner(ProductScheme([ChainScheme()] * 2)).fit(prompts, chains)
        for i, outputs in enumerate([memoriser.predict(task.prompts), lifted.predict(task.prompts, 2)]):
            wrong[i] += sum(int(output[-1]) != bit for output, bit in zip(outputs, bits, strict=True))
    expected = list(map(Fraction, errors.split()))
    assert [Fraction(int(count), 16 * 4**examples * 4) for count in wrong] == expected
    assert [task.exact_error(examples, supervision) for supervision in ("answers", "traces")] == expected


def test_simulated_errors_meet_the_closed_forms():
    task = Separation("linear", steps=16)
    exact = [task.expected_error(17, supervision) for supervision in ("answers", "traces")]
    assert exact == pytest.approx([0.3826, 0.0957], abs=5e-5)
    assert separation_errors(task, 17, runs=400) == pytest.approx(exact, abs=0.01)


def test_the_task_is_the_product_class_and_the_memoriser_its_erm():
    task, random = Separation("sqrt", steps=5, copies=2), np.random.default_rng(0)
    generators = product_class(*[set_class(task.numbers, shift=4)] * 2)
    for row, bits in enumerate(product((0, 1), repeat=task.dimension)):
        assert [trace(generators[row], prompt, 5) for prompt in task.prompts] == task.chains(bits)
        seen = random.integers(task.dimension, size=4)
        sample = [task.prompts[i] for i in seen], [str(bits[i]) for i in seen]
        searched, remembered = AnswerLearner(generators, 5).fit(*sample), AnswerMemoriser().fit(*sample)
        assert searched.predict(task.prompts) == remembered.predict(task.prompts)


def test_traces_of_the_parity_class_teach_nothing_about_other_prompts():
    generators, prompts = parity_class(4), ["0" * k + "1" for k in range(1, 5)]
    learner = ConsistentLearner(generators).fit(
        prompts[:2], [trace(generators[-1], p, 5) for p in prompts[:2]]
    )
    assert learner.predict(prompts) == ["10101", "10101", "00000", "00000"]


def test_the_consistent_learner_fits_or_says_that_it_did_not():
    prompts, chains = linear_sample(8, 16, traces=20, seed=0)
    assert not ConsistentLearner(LinearProgram(8)).fit(prompts, chains).wrong(prompts, chains).any()
    assert ConsistentLearner(LinearProgram(2)).fit(all_windows(2), list("0110")).why_not_learned()


def test_the_answer_learner_takes_the_fewest_errors_and_refuses_chains():
    learner = AnswerLearner(linear_generators(2), steps=1).fit([*all_windows(2), "00"], list("01100"))
    assert learner.wrong(all_windows(2), list("0110")).sum() == 1
    assert learner.predict(["00"]) == ["0"]
    with pytest.raises(InputError, match="last token of each chain"):
        AnswerLearner(linear_generators(2), steps=2).fit(["00"], ["01"])


def test_a_machine_computes_parity():
    assert decode_steps(trace(PARITY, turing_prompt("10"), 4)) == [
        (2, 0, -1),
        (2, 0, -1),
        (3, 1, -1),
        (3, 1, 0),
    ]
    for word in all_windows(5):
        assert decode_steps(PARITY.trace(turing_prompt(word), 7))[-1][1] == word.count("1") % 2


def simulate(table, word, steps):
    tape, head, state, taken = (
        [None] * steps + [None, *map(int, word)] + [None] * steps,
        steps + len(word) + 1,
        1,
        [],
    )
    for _ in range(steps):
        taken.append(table[state, tape[head]])
        state, tape[head], move = taken[-1]
        head += move
    return taken


def test_generators_agree_with_a_direct_simulator():
    situations, moves = list(product([1], [0, 1, None])), list(product([1], [0, 1], [-1, 0, 1]))
    generators = turing_class(1)
    for word, prompt in zip(generators.points, generators.prompts, strict=True):
        listed, answers = generators.traces(prompt, 6), generators.answers_to(prompt, 6)
        for row, entries in enumerate(product(moves, repeat=3)):
            expected = simulate(dict(zip(situations, entries, strict=True)), word, 6)
            assert decode_steps("".join(generators.alphabet[code] for code in listed[row])) == expected
            assert answers[row] == str(expected[-1][1])


def test_random_machines_are_learned_from_a_stable_kernel():
    random = np.random.default_rng(0)
    for states in random.integers(1, 6, size=60).tolist():
        moves = list(product(range(1, states + 1), [0, 1], [-1, 0, 1]))
        table = {
            key: moves[random.integers(len(moves))] for key in product(range(1, states + 1), [0, 1, None])
        }
        words = ["".join(random.choice(["0", "1"], random.integers(6))) for _ in range(20)]
        prompts = list(map(turing_prompt, words))
        chains = [TuringMachine(table).trace(prompt, 12) for prompt in prompts]
        assert list(map(decode_steps, chains)) == [simulate(table, word, 12) for word in words]
        learner = TuringLearner(states).fit(prompts, chains)
        assert learner.predict(prompts) == chains
        assert learner.table_.items() <= table.items()
        kernel = [[texts[i] for i in learner.kernel_] for texts in (prompts, chains)]
        assert len(kernel[0]) <= 3 * states
        assert TuringLearner(states).fit(*kernel).table_ == learner.table_


def test_too_few_states_did_not_learn_and_other_text_is_refused():
    prompts = [turing_prompt("11")]
    learner = TuringLearner(2).fit(prompts, [PARITY.trace(prompts[0], 4)])
    assert learner.first_mistakes(prompts, [PARITY.trace(prompts[0], 4)]).tolist() == [1]
    assert learner.why_not_learned()
    with pytest.raises(InputError, match="turing_prompt"):
        TuringLearner(2).fit(["01"], ["1"])


def test_a_learner_from_answers_is_right_only_where_it_predicts_the_chain():
    learner, chains = AnswerMemoriser().fit(["a"], ["1"]), ["0", "1", "", "00", "01", "10"]
    assert learner.predict(["b"]) == ["0"]
    assert learner.first_mistakes(["b"] * 6, chains).tolist() == [-1, 0, 0, 1, 1, 0]
