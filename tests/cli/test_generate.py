import json

import pytest

from shatterproof.certification.scope import Scope
from shatterproof.io.prompts import framed, read_prompts
from shatterproof.io.traces import Reading
from shatterproof.traces import Texts


def test_prompts_like_the_training_ones_get_chains_and_no_warning(cli, model):
    run = cli("generate", model, "$15+27=", "$999+1=")
    assert (run.status, run.out, run.err) == (0, "24$\n0001$\n", "")
    assert cli("generate", model, "$999+1=", "--steps", 2, "--json").json["chains"] == ["00"]


@pytest.mark.parametrize(
    ("prompt", "how"), [("$99999999999+1=", "of 11 characters"), ("$1-1=", "'-'"), ("$12+34", "another end")]
)
def test_other_prompts_are_said_to_be_uncovered(cli, model, prompt, how):
    run = cli("generate", model, prompt)
    assert run.status == 0
    assert "does not cover" in run.err
    assert how in " ".join(run.err.split())


@pytest.mark.parametrize(
    "text",
    [
        "$15+27=\r\n\r\n$999+1=\r\n",
        "$15+27=24$\n$999+1=wrong\n",
        '{"Prompt": "$15+27="}\n{"Prompt": "$999+1="}\n',
        "question;answer\n$15+27=;x\n$999+1=;y\n",
        "prompt\n$15+27=\n$999+1=\n",
    ],
)
def test_a_file_of_prompts_may_be_in_any_layout(cli, model, tmp_path, text):
    (tmp_path / "prompts").write_bytes(text.encode())
    assert cli("generate", model, "--prompts", tmp_path / "prompts", "--json").json["chains"] == [
        "24$",
        "0001$",
    ]


def test_a_separator_inside_a_prompt_does_not_cut_it(tmp_path):
    (tmp_path / "prompts").write_text("a=1; b=2; a+b?\n")
    scope = Scope.of(Texts.of(["a=5; a?", "c=1; c+c?"]))
    assert read_prompts(tmp_path / "prompts", Reading(), scope, Reading()) == ["a=1; b=2; a+b?"]


@pytest.mark.parametrize("typed", ["1+2", "Input:\n1+2\nTarget:", "input: 1+2 target:"])
def test_a_bare_problem_is_framed_as_the_training_prompts_were(typed):
    scope = Scope.of(Texts.of(["Input:\n10+2\nTarget:\n", "Input:\n15+72\nTarget:\n"]))
    assert framed(typed, scope) == "Input:\n1+2\nTarget:\n"


def test_spaces_after_a_prompt_s_last_separator_do_not_cut_it_at_its_first(tmp_path):
    (tmp_path / "prompts.txt").write_text("a=1 b=2 a+b= \n")
    scope = Scope.of(Texts.of(["a=3 b=4 a+b=", "b=1 a=1 b+a="]))
    assert read_prompts(tmp_path / "prompts.txt", Reading(), scope, Reading()) == ["a=1 b=2 a+b="]


def test_no_prompt_is_an_error(cli, model):
    assert cli("generate", model).status == 2


def test_a_model_of_20_bits_adds_60(cli, published, tmp_path):
    cli("learn", published("traces/add_binary_20bit_reversed.txt"), "--out", tmp_path / "m", "--seed", 0)
    a, b = 2**60 - 12345, 3**37
    run = cli("generate", tmp_path / "m", f"${a:b}+{b:b}=", "--json")
    assert json.loads(run.out)["chains"] == [f"${a + b:b}"[::-1]]
    assert "does not cover" in run.err
    run = cli("generate", tmp_path / "m", "--prompts", published("traces/add_binary_21bit_prompts.txt"))
    assert (len(run.out.split()), "does not cover" in run.err) == (100, True)
