"""Saved rules come back the same, and damaged ones are refused or are harmless."""

import json
from pathlib import Path
from random import Random

import pytest

import shatterproof as sp
from shatterproof.learners.rules.description import describe
from shatterproof.learners.rules.expressions import OPERATIONS
from shatterproof.learners.rules.saving import from_facts, to_facts
from shatterproof.traces import Texts, Traces
from tests.rules import random_rules

# A rule for each operation, as it was released, with the chains that it wrote. Only ever add lines to it.
RELEASED = Path(__file__).with_name("released_rules.jsonl")
RELEASED_PROMPTS = [
    "12 7 30\n4 1 9 so b",
    "a,3;b,1\nc,2 is (a)",
    "2*3+10=16 | ab -5",
    "1 0 1 1,0\n0 1 A B 07",
    "λ→b so 2 a 2 1 a 0",
    "5\n21\n3 8\n2,2 6 c4",
]
JUNK = [None, True, -1, 0, 1, 3, 37, 10**6, 10**30, 1.5, "", "here", "unit", "7", "digit", [], [0], [[]], {}]


def saved(rule):
    return json.loads(json.dumps(to_facts(rule, None)))


def with_expressions(*expressions):
    """The facts of a rule whose only leaf is the last of the expressions."""
    listed = [dict(zip(("operation", "arguments", "literal"), entry, strict=False)) for entry in expressions]
    root = [{"tests": [], "leaf": len(listed) - 1}]
    return saved(random_rules.program(Random(0))) | {
        "splitting": "kinds",
        "expressions": listed,
        "root": root,
    }


def slots(data):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from slots(data[key])


def test_random_rules_survive_json():
    for seed in range(100):
        rule = random_rules.program(Random(seed))
        assert from_facts(saved(rule)) == (rule, None)
        assert saved(rule) == to_facts(rule, None)


def test_released_rules_still_write_the_same_chains():
    prompts, covered = Texts.of(RELEASED_PROMPTS), set()
    for case in map(json.loads, RELEASED.read_text("utf-8").splitlines()):
        rule, _ = from_facts(case["rule"])
        assert rule.generate(prompts, rule.caps(prompts)) == case["chains"]
        covered |= {entry["operation"] for entry in case["rule"]["expressions"]}
    assert covered == set(OPERATIONS)


def test_a_model_file_generates_and_describes_alike(tmp_path):
    traces = sp.draw_task("addition:5", 300, seed=0)
    result = sp.certify(sp.RuleLearner(), traces.prompts, traces.chains, seed=0)
    sp.save(result, tmp_path / "sums.model")
    model = sp.load(tmp_path / "sums.model").model
    assert model.predict(traces.prompts) == list(traces.chains)
    assert model.describe() == result.model.describe()


def test_randomly_damaged_rules_are_refused_or_run():
    rng, refused = Random(0), 0
    traces = Traces.of(["", "12+7= so", "a b\n"], ["1", "", "-5 is"])
    for _ in range(300):
        facts = saved(random_rules.program(rng))
        holder, key = rng.choice(list(slots(facts)))
        holder[key] = rng.choice(JUNK)
        try:
            rule, _ = from_facts(facts)
        except sp.InputError:
            refused += 1
            continue
        assert describe(rule)
        assert len(rule.first_mistakes(traces)) == len(rule.generate(traces.prompts, traces.prompts.lengths))
    assert 150 < refused < 290


@pytest.mark.parametrize(
    ("expressions", "cause"),
    [
        ([("from_the_future",)], "newer shatterproof: there is no operation 'from_the_future'"),
        ([("here",), ("lexeme", [0, 0])], "no operation 'lexeme' of 2 arguments"),
        ([("half", [0])], "expression 0 is not an earlier value"),
        ([("fixed", [], "999999"), ("lexeme", [0])], "expression 0 is not an earlier place"),
        ([("here",)], "expression 0 is not an earlier value"),
        ([("unit", [], "furlong")], "furlong"),
        ([("landmark", [], "12")], "landmarks"),
        ([("fixed", [], "1"), *(("add", [i, i]) for i in range(60))], "more than 500 parts"),
        ([("fixed", [], "1"), ("padded", [0], 10**9)], "<= 18"),
    ],
)
def test_what_could_mislead_a_compiled_loop_is_refused(expressions, cause):
    with pytest.raises(sp.InputError, match=cause):
        from_facts(with_expressions(*expressions))


def test_another_format_and_a_bottomless_tree_are_refused():
    facts = with_expressions(("fixed", [], "1"))
    with pytest.raises(sp.InputError, match="format is 2"):
        from_facts(facts | {"rule_format": 2})
    for _ in range(5000):
        facts["root"] = {"context": 0, "branches": [[None, facts["root"]]]}
    with pytest.raises(sp.InputError, match="damaged"):
        from_facts(facts)


def test_nested_products_are_blank_rather_than_endless():
    style = {"base": 3, "lowest_first": False, "separator": ""}
    squares = [("long_product", [i, i]) for i in range(2, 9)]
    facts = with_expressions(
        ("start",), ("fixed", [], "0"), ("numeral", [0], style), *squares, ("written", [9, 1], style)
    )
    rule, prompts = from_facts(facts)[0], Texts.of(["2" * 4000])
    assert rule.generate(prompts, rule.caps(prompts)) == [""]
