import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import numpy as np
import pytest

from shatterproof.errors import InputError
from shatterproof.experiments.cells import Curve
from shatterproof.experiments.sweep import sweep
from tests.experiments.doubles import Memoriser
from tests.report.test_html import MARKUP, Page

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def data(tmp_path):
    """400 draws of ten prompts. A chain's last word is its answer, and is 0 for four of them."""
    random, path = Random(0), tmp_path / "my [data].txt"
    path.write_text("".join(f"{n}=so {max(0, n - 3)}\n" for n in random.choices(range(10), k=400)))
    return path


@pytest.fixture
def config(data):
    return {"traces": data, "learners": [Memoriser()], "examples": [2, 8, 200], "seeds": [0, 1, 2]}


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_errors_agree_with_a_count_made_apart(config, data, in_process):
    records = [line.split("=") for line in data.read_text().splitlines()]
    rows = list(sweep(config | {"supervision": ["traces", "answers"], "test_examples": 300}).rows())
    assert len(rows) == 2 * 3 * 3
    for row in rows:
        shuffled = [records[i] for i in np.random.default_rng(row.seed).permutation(400)]
        seen, tests = dict(shuffled[: row.examples]), shuffled[max(row.examples, 100) :]
        unseen = [chain for prompt, chain in tests if prompt not in seen]
        assert row.tested == len(tests)
        assert row.answer_error == sum(chain != "so 0" for chain in unseen) / len(tests)
        assert row.error == (len(unseen) / len(tests) if row.supervision == "traces" else row.answer_error)


def test_curves_are_of_whole_traces_unless_answers_are_asked_for(config, in_process):
    for score, column in ({}, "error"), ({"score": "answer"}, "answer_error"):
        result = sweep(config | score)
        (curve,) = result.scores
        assert result.errors(curve).ravel().tolist() == [getattr(row, column) for row in result.rows()]


def test_a_cell_does_not_depend_on_the_rest_of_the_grid(in_process):
    config = {"task": "parity", "learners": [Memoriser()], "test_examples": 200}
    whole = list(sweep(config | {"examples": [5, 50], "seeds": 3, "steps": [2, 6]}).rows())
    (alone,) = sweep(config | {"examples": 5, "seeds": [2], "steps": 6}).rows()
    assert alone in whole
    assert {row.error for row in whole if (row.examples, row.steps) == (50, 2)} == {0}
    assert alone.error > 0.3


def test_steps_cut_the_chains_of_a_file(config, in_process):
    result = sweep(config | {"learners": [Memoriser(guess="so")], "steps": [2, 4], "examples": 1})
    assert result.mean_errors(Curve("Memoriser", "traces", 2)) == [0]
    assert result.mean_errors(Curve("Memoriser", "traces", 4))[0] > 0.8


def test_a_changed_grid_reuses_only_the_cells_that_are_the_same(config, tmp_path, in_process, no_outputs):
    out = tmp_path / "out"
    assert sweep(config, out).ran == 9
    assert (sweep(config, out).ran, sweep(config | {"seeds": 4}, out).ran) == (0, 3)
    changed = config | {"learners": [Memoriser(guess="so 0")]}  # under the same label
    again = sweep(changed, out)
    assert again.ran == 9
    assert list(again.rows()) == list(sweep(changed).rows()) != list(sweep(config).rows())


@pytest.mark.parametrize("change", ["data", "test_examples", "answer"])
def test_other_conditions_are_refused(config, data, tmp_path, change, in_process, no_outputs):
    sweep(config, tmp_path / "out")
    before = contents(tmp_path / "out")
    if change == "data":
        data.write_text(data.read_text().replace("so 6", "so 7", 1))
    else:
        config[change] = {"test_examples": 50, "answer": "chain"}[change]
    with pytest.raises(InputError, match=f"holds another sweep: its {change} was"):
        sweep(config, tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_a_folder_with_other_work_is_left_alone(config, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="holds other work"):
        sweep(config, tmp_path / "out")
    assert contents(tmp_path / "out") == {"results.csv": b"mine"}


def test_failures_are_recorded_and_text_stays_text(config, tmp_path, in_process):
    failing = {"label": f"={MARKUP}", "learner": Memoriser(guess=MARKUP, fails_at=8)}
    config |= {"learners": [failing], "title": MARKUP + r" $\oops$", "target_error": 0.05, "steps": [3, 4]}
    result = sweep(config, out := tmp_path / "out")
    rows = read_csv(out / "results.csv")
    assert [row["failure"] for row in rows[:9:3]] == ["", f"ValueError: {MARKUP}", ""]
    assert [row["error"] for row in rows[3:9:3]] == ["", "0.0"]
    assert {row["learner"] for row in rows + read_csv(out / "least.csv")} == {f"'={MARKUP}"}
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "curves.pdf").read_bytes().startswith(b"%PDF")
    for html in (out / "report.html").read_text(encoding="utf-8"), result._repr_html_():
        assert "script" not in Page(html).tags
        assert f"ValueError: {MARKUP}" in Page(html).text
    assert "[bold]" in str(result)
    assert result.as_dict()["curves"][0]["mean_error"][1:] == [None, 0]


def test_a_failed_cell_is_tried_again(config, tmp_path, in_process, no_outputs):
    config["learners"] = [Memoriser(log=str(tmp_path / "later" / "log"))]
    assert len(sweep(config, tmp_path / "out").failures) == 9
    (tmp_path / "later").mkdir()
    assert not sweep(config, tmp_path / "out").failures


@pytest.mark.skipif(os.name == "nt", reason="it watches the workers through signals")
def test_a_running_sweep_holds_its_folder_and_a_killed_one_resumes(config, tmp_path, in_process, no_outputs):
    psutil = pytest.importorskip("psutil")
    out, log, hang = tmp_path / "out", tmp_path / "log", tmp_path / "hang"
    hang.touch(), log.touch()
    expected = list(sweep(config).rows())
    config |= {"traces": str(config["traces"]), "learners": [Memoriser(log=str(log), hangs_while=str(hang))]}
    script = "from shatterproof.experiments.sweep import sweep; from tests.experiments.doubles import *; "
    script += f"sweep({config!r}, {str(out)!r}, jobs=1)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.DEVNULL) as first:
        try:
            deadline = time.monotonic() + 60
            while len(log.read_text().split()) < 6 and time.monotonic() < deadline:
                time.sleep(0.02)
            worker = psutil.Process(int(log.read_text().split()[0]))
            with pytest.raises(InputError, match="in use by another sweep"):
                sweep(config, out)
        finally:
            first.kill()
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline, "the worker outlived the sweep"
        time.sleep(0.02)
    hang.unlink()
    resumed = sweep(config, out)
    assert (resumed.reused, resumed.ran) == (5, 4)
    assert list(resumed.rows()) == expected
