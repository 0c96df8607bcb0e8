import io
import subprocess
import sys

import pytest

import shatterproof as sp
from shatterproof.cli.app import COMMANDS


def words(text):
    return " ".join(text.split())


def test_learn_shows_the_split_the_rule_the_claim_and_the_wrong_lines(cli, sums):
    run = cli("learn", sums)
    shown = words(run.out)
    assert (run.status, run.err) == (0, "")
    for part in (
        "split after the first '='",
        "Rule:",
        "is at most 0.00",
        "independent draws",
        "Wrong lines: none",
    ):
        assert part in shown


def test_json_has_the_promised_keys(cli, sums):
    result = cli("learn", sums, "--json", "--seed", 3).json
    assert (result["examples"], result["seed"], result["learned"], result["wrong_lines"]) == (
        3000,
        3,
        True,
        [],
    )
    certificate = result["certificate"]
    assert (certificate["delta"], certificate["method"], certificate["unit"]) == (0.05, "holdout", "trace")
    assert certificate["candidates"][0].keys() == {
        "method",
        "delta",
        "trained_on",
        "tested_on",
        "errors",
        "error_at_most",
    }
    assert certificate["error_at_most"] < sp.bounds.holdout(errors=0, n=600)  # an 80/20 split at its best


def test_wrong_lines_are_listed_with_the_token_expected(cli, sums, tmp_path):
    lines = ["", *sums.read_text().splitlines()]
    lines[100], lines[2000] = "$15+27=25$", "$1+1=2"
    (tmp_path / "faulty.txt").write_text("\n".join(lines))
    result = cli("learn", tmp_path / "faulty.txt", "--json", "--seed", 1).json
    assert (result["learned"], result["wrong_lines"]) == (True, [101, 2001])
    assert [(m["position"], m["found"], m["expected"]) for m in result["mistakes"]] == [
        (1, "5", "4"),
        (1, "", "$"),
    ]


@pytest.mark.parametrize("digits", [4, 25, 100])
def test_the_kernel_does_not_grow_with_the_chain(cli, digits):
    run = cli(
        "learn",
        "--task",
        f"addition:{digits}",
        "--examples",
        1000,
        "--method",
        "compression",
        "--seed",
        0,
        "--json",
    )
    (rung,) = run.json["certificate"]["candidates"]
    assert (rung["method"], rung["examples"], rung["delta"]) == ("compression", 1000, 0.05)
    assert rung["kernel_size"] <= 15


def test_a_built_in_task_saves_and_verifies_with_no_file(cli, tmp_path):
    assert cli("learn", "--task", "parity", "--examples", 500, "--out", tmp_path / "m").status == 0
    assert cli("verify", tmp_path / "m").status == 0


def test_require_decides_the_status(cli, sums):
    assert cli("learn", sums, "--require", 0.01).status == 0
    run = cli("learn", sums, "--require", 0.0001)
    assert (run.status, "not met" in run.out) == (1, True)


def test_standard_input(cli, sums, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(sums.read_bytes()))))
    assert cli("learn", "-", "--json").json["examples"] == 3000


def test_three_examples_say_how_many_it_would_take(cli, tmp_path, write_task):
    run = cli("learn", write_task(tmp_path / "three.txt", "copy", 3))
    assert run.status == 0
    assert "a bound of 0.05 takes 72 traces" in words(run.out)


def test_users_text_stays_text(cli, tmp_path):
    (tmp_path / "t.txt").write_text("[bold]\x1b[2J<script>=[/red]\n" * 3)
    run = cli("learn", tmp_path / "t.txt", "--report", tmp_path / "r.html")
    assert "[bold]" in run.out
    assert "\x1b" not in run.out
    assert "<script>" not in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["FILE", "--delta", "95"], "chance of failure"),
        (["FILE", "--delta", "0.95"], "pass 0.05"),
        (["FILE", "--delta", "nan"], "delta=nan"),
        (["FILE", "--require", "5"], "--require 5"),
        (["FILE", "--seed", "-1"], "seed"),
        (["FILE", "--out", "FILE"], "also an input"),
        (["FILE", "--out", "no/such/folder"], "folder does not exist"),
        (["FILE", "--task", "copy"], "not both"),
        (["FILE", "--learner", "linear"], "needs --window"),
        (["FILE", "--answer-after", "####"], "sums.txt, line 1: the chain has no answer after '####'"),
        (["--out", "model"], "--task"),
        (["--require", "0.1"], "--task"),
        (["absent.txt"], "absent.txt: it cannot be read"),
    ],
)
def test_bad_usage_gets_one_message(cli, sums, arguments, message):
    run = cli("learn", *(sums if argument == "FILE" else argument for argument in arguments))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_a_file_appended_to_itself_is_refused(cli, sums, tmp_path):
    (tmp_path / "twice.txt").write_text(sums.read_text() * 2)
    run = cli("learn", tmp_path / "twice.txt")
    assert run.status == 2
    assert "twice.txt: each of the" in run.err


def test_help_imports_nothing_heavy():
    script = f"""
import sys
from shatterproof.cli.app import main
for command in [[], *([name] for name in {list(COMMANDS)})]:
    assert main([*command, "--help"]) == 0
sys.exit(" ".join({{"numba", "sklearn", "scipy", "pandas", "matplotlib"}} & set(sys.modules)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize(
    "name",
    [
        "3digit_reversed",
        "3digit_reversed_sorted",
        "7digit_reversed",
        "binary_10bit_reversed",
        "binary_20bit_reversed",
    ],
)
def test_published_additions(cli, published, name):
    result = cli("learn", published(f"traces/add_{name}.txt"), "--seed", 0, "--json").json
    assert result["certificate"]["error_at_most"] <= 0.0004


def test_a_published_pointer_file(cli, published):
    run = cli("learn", published("traces/mult_4x4_cot_train_lfs_pointer.txt"))
    assert (run.status, "git lfs pull" in run.err) == (2, True)


def test_free_english_is_not_learned(cli, published):
    run = cli("learn", published("traces/gsm8k_test.jsonl"), "--seed", 0)
    assert run.status == 0
    for part in "did not learn", "(vacuous)", "shatterproof certify":
        assert part in words(run.out)
