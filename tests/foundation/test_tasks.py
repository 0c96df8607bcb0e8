import re

import pytest

import shatterproof as sp
from shatterproof.classes.tasks import TASKS, _detailed_scratchpad, _simple_scratchpad


@pytest.mark.parametrize(("size", "base"), [(1, 10), (7, 10), (60, 2), (9, 36)])
def test_additions_are_right_in_any_base(size, base):
    traces = sp.draw_task(f"addition:{size},{base}", 300, seed=size)
    operands = [prompt[1:-1].split("+") for prompt in traces.prompts]
    assert [int(chain[-2::-1], base) for chain in traces.chains] == [
        int(a, base) + int(b, base) for a, b in operands
    ]
    assert max(len(a) for a, _ in operands) == size


def test_parity_counts_the_ones_of_each_prefix():
    traces = sp.draw_task("parity", 100, seed=0)
    for prompt, chain in zip(traces.prompts, traces.chains, strict=True):
        assert chain == "".join(str(prompt[:end].count("1") % 2) for end in range(1, len(prompt)))


@pytest.mark.parametrize(
    ("name", "draw"), [("simple", _simple_scratchpad), ("detailed", _detailed_scratchpad)]
)
def test_scratchpads_are_written_as_the_published_ones_are(published, monkeypatch, name, draw):
    traces = sp.read_traces(published(f"traces/add_3digit_{name}_scratchpad.txt"))
    operands = (list(map(int, number)) for prompt in traces.prompts for number in re.findall(r"\d+", prompt))
    monkeypatch.setattr("shatterproof.classes.tasks._number", lambda *_: next(operands))
    assert [draw(None, 3, 10) for _ in traces.prompts] == list(
        zip(traces.prompts, traces.chains, strict=True)
    )


@pytest.mark.parametrize("task", TASKS)
def test_the_seed_decides_the_sample(task):
    first, again, other = (sp.draw_task(task, 20, seed=seed) for seed in (1, 1, 2))
    assert first.prompts == again.prompts != other.prompts


@pytest.mark.parametrize(
    ("task", "examples", "message"),
    [
        ("adition", 5, "Did you mean 'addition'"),
        ("addition:0", 5, "size=0"),
        ("addition:3,1", 5, "base=1"),
        ("addition:x", 5, "NAME:SIZE"),
        ("addition", 0, "examples=0"),
        ("addition:4000", 10**7, "limit"),
    ],
)
def test_bad_tasks_are_refused(task, examples, message):
    with pytest.raises(sp.InputError, match=message):
        sp.draw_task(task, examples, seed=0)
