"""Ids, row numbers, labels and headers that would otherwise make a certificate false."""

import numpy as np
import pytest

import shatterproof as sp
from shatterproof.results import round_up

TREE = ("--model", "tree", "--seed", 1, "--json")
ROWS = np.arange(200)
NOISE = np.random.default_rng(0).random(200)


@pytest.fixture
def table(write):
    return lambda columns: write([list(columns), *zip(*columns.values(), strict=True)])


@pytest.fixture
def certify_log(cli, table):
    def run(columns, *options):
        return cli("certify", table(columns | {"ok": [1] * 200}), "--correct", "ok", "--json", *options)

    return run


def bound(run):
    return run.json["certificate"]["error_at_most"]


@pytest.mark.parametrize(
    "name",
    ["task_id", "instance_id", "prompt_id", "qid", "taskId", "Question ID", "doc.idx", "puzzle_id", "prompt"],
)
def test_samples_of_one_item_are_refused_beside_a_unique_id(cli, table, certify_log, name):
    columns = {"id": ROWS, name: [f"item {row // 2}" for row in ROWS], "seconds": NOISE}
    assert f"the {name} 'item 0' repeats line 2" in certify_log(columns).err
    assert f"the {name} 'item 0' repeats line 2" in certify_log(columns, "--id", "id").err
    assert round_up(bound(certify_log(columns, "--group", name))) == "0.0296"
    assert round_up(bound(certify_log(columns, "--id", "none"))) == "0.0149"
    both = table(columns | {"a": ROWS % 2, "b": NOISE > 0.5})
    assert "repeats line 2" in cli("compare", both, "--correct", "a", "b").err
    assert "repeats line 2" in cli("certify", both, "--target", "b").err


@pytest.mark.parametrize("name", ["task_id", "puzzle_id"])
def test_one_repeated_id_is_enough_and_1_is_1_point_0(certify_log, name):
    assert f"line 201: the {name} '7.0' repeats line 9" in certify_log({name: [*range(199), 7.0]}).err


@pytest.mark.parametrize(
    "columns",
    [
        {"task_id": ROWS, "sample_id": [0] * 200},
        {"id": ROWS, "model_id": ["m"] * 200, "gpu_id": ROWS % 4, "class_id": ROWS % 50, "seconds": NOISE},
        {"id": [f"3.{row}" for row in ROWS]},
        {"task_id": ROWS % 3, "prompt": NOISE},
        {"id": ROWS, "language_id": ROWS % 50, "seconds": NOISE},
        {"prompt": (100 * NOISE).astype(int)},
        {"valid": ROWS % 50, "seconds": NOISE},
    ],
)
def test_other_repeats_pass(certify_log, columns):
    assert certify_log(columns).json["examples"] == 200


@pytest.mark.parametrize("counter", ["n", "id", ""])
def test_a_row_number_does_not_hide_copies(certify_log, counter):
    assert "appended to itself" in certify_log({counter: ROWS, "seconds": np.tile(NOISE[:100], 2)}).err


def test_an_id_among_the_features_is_pointed_out(cli, table):
    run = cli("certify", table({"shop_id": (60 * NOISE).astype(int), "y": ROWS % 2}), "--target", "y", *TREE)
    assert (run.status, "--group 'shop_id'" in run.err) == (0, True)


@pytest.mark.parametrize(("name", "labels"), [("mouse_id", NOISE > 0.5), ("patientId", ROWS % 2)])
def test_people_and_ids_that_decide_the_label_need_a_group(cli, table, name, labels):
    path = table({name: (60 * NOISE).astype(int), "x": NOISE[::-1], "y": labels})
    assert f"--group {name}" in cli("certify", path, "--target", "y", *TREE).err
    assert cli("certify", path, "--target", "y", "--features", name, "x", *TREE).status == 0


def test_a_few_questions_sampled_equally_often_are_refused(certify_log):
    assert "--group question" in certify_log({"question": ROWS // 20, "sample": ROWS % 20}).err


def test_ids_that_restart_yield_to_a_named_column_of_questions(certify_log):
    assert certify_log({"doc_id": ROWS % 50, "question": NOISE}, "--id", "question").json["examples"] == 200


def test_logs_of_other_questions_under_the_same_ids_are_not_compared(cli, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("id,question,ok\n" + "".join(f"{row},{name}{row},1\n" for row in ROWS))
    assert "not about the same items" in cli("compare", tmp_path / "a", tmp_path / "b", "--correct", "ok").err


@pytest.mark.parametrize("shuffled", [False, True])
def test_row_numbers_of_a_sorted_file_are_not_features(cli, table, shuffled):
    order = np.argsort(NOISE) if shuffled else ROWS
    reference = order if shuffled else 1000 - 3 * ROWS
    path = table({"ref": reference, "noise": NOISE[::-1], "y": order // 100})
    run = cli("certify", path, "--target", "y", *TREE)
    assert (run.json["left_out"], "'ref' only names or numbers" in run.err) == (["ref"], True)
    assert bound(run) > 0.5
    assert bound(cli("certify", path, "--target", "y", "--features", "ref", *TREE)) < 0.1
    assert "list it in --features" in cli("certify", path, "--target", "y", "--ignore", "noise").err


def test_labels_3_point_1_and_3_point_10_stay_apart(cli, table, tmp_path):
    versions = np.where(NOISE < 0.5, np.where(ROWS % 2, "3.1", "3.10"), np.where(ROWS % 2, "2", "2.0"))
    path = table({"x": NOISE, "y": versions, "guess": np.where(NOISE < 0.5, "3.1", "2")})
    fitted = cli("certify", path, "--target", "y", "--ignore", "guess", "--out", tmp_path / "m", *TREE)
    assert bound(fitted) > 0.25
    assert sp.load(tmp_path / "m").model.classes_.tolist() == ["2", "3.1", "3.10"]
    log = ["certify", path, "--target", "y", "--predicted", "guess", "--json"]
    result = cli(*log, "--by", "y").json
    assert result["wrong_lines"] == (np.flatnonzero(versions == "3.10") + 2).tolist()
    assert list(result["slices"]) == ["2", "3.1", "3.10"]
    assert cli(*log, "--where", "y=3.10").json["rows"] == (versions == "3.10").sum()


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("mushroom.data", "1"),
        ("mushroom.data", "x"),
        ("adult_train.csv", "income"),
        ("adult_train.csv", "<=50K"),
    ],
)
def test_a_published_file_with_no_header_is_told_the_option(cli, published, file, target):
    run = cli("certify", published(f"tables/{file}"), "--target", target)
    assert (run.status, "first row looks like data" in run.err, "--no-header" in run.err) == (2, True, True)


def test_a_first_row_of_data_is_never_taken_for_names(cli, write):
    assert "--no-header" in cli("certify", write([[7, 1], [8, 0], [9, 1]]), "--correct", 1).err
    numbered = write([[0, 1, 2], [7, 1, 5], [8, 0, 5]])  # as pandas writes an array
    assert cli("certify", numbered, "--correct", 1, "--json").json["examples"] == 2


def test_what_holds_together_with_the_slices_is_said(cli, table, tmp_path):
    command = ["certify", table({"topic": ROWS % 4, "ok": NOISE > 0.1}), "--correct", "ok", "--by", "topic"]
    result = cli(*command, "--json").json
    claims = [result, *result["slices"].values()]
    assert result["joint_delta"] == pytest.approx(sum(claim["certificate"]["delta"] for claim in claims))
    said = "it or any slice's is false is at most 0.1."
    assert said in " ".join(cli(*command, "--report", tmp_path / "r.html").out.split())
    assert "is false is at most 0.1." in (tmp_path / "r.html").read_text(encoding="utf-8")
