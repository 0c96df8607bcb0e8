"""Certificates count the mistakes that a scan finds, so a scan must agree with free generation."""

from itertools import zip_longest
from random import Random

import numpy as np
import pytest

import shatterproof as sp
from shatterproof.learners.rules import program as programs
from shatterproof.learners.rules.expressions import OPERATIONS, Expr, constant
from shatterproof.learners.rules.program import Program, Rule
from shatterproof.learners.rules.text import UNITS, Lexicon, Mark, Text
from shatterproof.traces import Texts, Traces
from tests.rules import random_rules

MARKS = [Mark(name, False) for name in UNITS] + [Mark(name, True) for name in random_rules.LANDMARKS]


def departure(written, chain):
    return next((at for at, (ours, theirs) in enumerate(zip_longest(written, chain)) if ours != theirs), -1)


def altered(rng, chain):
    """The chain, or one that goes on differently from some point, often in the middle of a lexeme."""
    cut, extra = rng.randint(0, len(chain)), rng.choice(random_rules.FRAGMENTS)
    return rng.choice([chain, chain[:cut], chain[:cut] + extra, chain[:cut] + extra + chain[cut:]])


def assert_scan_agrees(rng, generate, scan, prompts):
    written = generate(prompts) * 4
    chains = [altered(rng, chain) for chain in written]
    assert scan(prompts * 4, chains).tolist() == list(map(departure, written, chains, strict=True))


@pytest.fixture(scope="module")
def moments():
    """For each lexicon, every moment of some chains: in the finished text, and with nothing after it."""
    rng, pairs = Random(0), []
    traces = [(random_rules.text(rng), random_rules.text(rng)) for _ in range(30)]
    traces += [("1", "-5" + "9" * 20 + " so"), ("", "sox is-"), ("so", "a1 -0 -"), ("-", "5-5")]
    cut = [(prompt, chain[:size]) for prompt, chain in traces for size in range(len(chain) + 1)]
    for lexicon in random_rules.LEXICONS:
        whole, partial = (
            Text(*map(Texts.of, zip(*part, strict=True)), lexicon, MARKS) for part in (traces, cut)
        )
        pairs.append((whole.rows(whole.chain_positions()[0]), partial.rows(partial.ends)))
    return pairs


def seen(expression, rows):
    results = expression.evaluate(rows)
    if expression.operation.gives == "place":
        return np.where(results < 0, -1, results - rows.start).tolist()
    return results.tolist(), expression.operation.gives == "value" and list(expression.write(rows))


@pytest.mark.parametrize("name", [name for name in OPERATIONS if OPERATIONS[name].gives != "mark"])
def test_no_operation_sees_what_is_not_yet_written(name, moments):
    rng = Random(name)
    for _ in range(15):
        expression = random_rules.application(rng, name, 3)
        for finished, unfinished in moments:
            assert seen(expression, finished) == seen(expression, unfinished), expression


def test_a_segment_beyond_a_fence_is_blank_and_not_a_place_in_another_trace(moments):
    expression = Expr("segment", Expr("unit", literal="listed value"), constant(1))
    for finished, unfinished in moments:
        assert seen(expression, finished) == seen(expression, unfinished)


@pytest.mark.parametrize("seed", range(40))
def test_scan_agrees_with_generation_for_random_rules(seed):
    rng = Random(seed)
    rule = random_rules.program(rng)
    assert_scan_agrees(
        rng,
        lambda prompts: rule.generate(Texts.of(prompts), rule.caps(Texts.of(prompts))),
        lambda prompts, chains: rule.first_mistakes(Traces.of(prompts, chains)),
        ["", *(random_rules.text(rng) for _ in range(25))],
    )


@pytest.mark.parametrize("task", ["addition:4", "copy", "parity", "simple-scratchpad"])
def test_scan_agrees_with_generation_for_learned_rules_on_awkward_prompts(task):
    rng, traces = Random(task), sp.draw_task(task, 60, seed=0)
    model = sp.RuleLearner().fit(traces.prompts, traces.chains)
    prompts = [*traces.prompts[:10], "", "\ud800", *(altered(rng, prompt) for prompt in traces.prompts[:20])]
    assert_scan_agrees(rng, model.predict, model.first_mistakes, prompts)


@pytest.mark.parametrize("digits", [18, 19, 40, 4200, 4201, 5000])
def test_very_long_numbers_are_added_or_counted_as_mistakes(digits):
    sums = {"621+334=": "559", "578+675=": "3521", "456+62=": "815", "813+289=": "2011"}
    model = sp.RuleLearner().fit(list(sums), list(sums.values()))
    prompt, chain = "4" * digits + "+1=", "5" + "4" * (digits - 1)
    written = model.predict([prompt])[0]
    assert (written == chain) == (digits <= 4200)
    assert model.first_mistakes([prompt], [chain]).tolist() == [departure(written, chain)]


@pytest.mark.parametrize("length", [0, 499, 500, 501, 502, 600])
def test_a_rule_that_never_stops_is_cut_at_the_same_place_by_both(length):
    rule, chain = Program(Lexicon(), (Rule((), constant("abc")),), 1, 0), ("abc" * 200)[:length]
    written = rule.generate(Texts.of(["x"]), rule.caps(Texts.of(["x"])))[0]
    assert len(written) == 500
    assert rule.first_mistakes(Traces.of(["x"], [chain])).tolist() == [departure(written, chain)]


def test_a_trace_is_judged_alike_whatever_it_is_batched_with(monkeypatch):
    rng = Random(1)
    rule, prompts = random_rules.program(rng), Texts.of([random_rules.text(rng) for _ in range(20)])
    written = rule.generate(prompts, rule.caps(prompts))
    traces = Traces.of(prompts, [altered(rng, chain) for chain in written])
    together = rule.first_mistakes(traces).tolist()
    monkeypatch.setattr(programs, "_BLOCK", 8)
    assert rule.generate(prompts, rule.caps(prompts)) == written
    assert rule.first_mistakes(traces).tolist() == together
