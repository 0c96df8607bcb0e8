import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import beta

from shatterproof.certification.matching import canonical
from shatterproof.results import round_up

COMPARED = ("--target", "label", "--predicted", "guess")


def clopper_pearson(errors, n, delta=0.05):
    return pytest.approx(beta.ppf(1 - delta, errors + 1, n - errors), rel=1e-7)


def bound(part):
    return part["certificate"]["error_at_most"]


def test_mnist_overall_and_by_digit(cli, published):
    options = ["--target", "label", "--predicted", "prediction", "--by", "label", "--json"]
    result = cli("certify", published("tables/predictions_mnist.csv"), *options).json
    worst = max(result["slices"], key=lambda name: bound(result["slices"][name]))
    assert (round_up(bound(result)), worst) == ("0.0104", "9")
    assert (round_up(bound(result["slices"]["9"])), result["slices"]["9"]["examples"]) == ("0.0278", 1009)
    assert "chosen without these rows" in result["certificate"]["assumes"]


@pytest.mark.parametrize(
    ("model", "right"),
    [("6b_finetuning", 33), ("6b_verification", 56), ("175b_finetuning", 51), ("175b_verification", 83)],
)
def test_final_answers_agree_with_the_authors_of_gsm8k(cli, published, model, right):
    log = published("tables/predictions_gsm8k_model_solutions.jsonl")
    options = [
        "--target",
        "ground_truth",
        "--predicted",
        f"{model}.solution",
        "--answer-after",
        "A:",
        "--json",
    ]
    ours, theirs = (
        cli("certify", log, *options).json,
        cli("certify", log, "--correct", f"{model}.is_correct", "--json").json,
    )
    assert ours["wrong_lines"] == theirs["wrong_lines"]
    assert (150 - len(ours["wrong_lines"]), ours["whole_chain_errors"]) == (right, 150)


def test_whole_texts_that_never_match_get_a_hint(cli, write):
    log = write([["label", "guess"], ["2 + 2\nA: 4", "four\nA: 4"]])
    assert "--answer-after" in cli("certify", log, *COMPARED).out


def test_every_item_wrong_is_called_vacuous(cli, published):
    log = published("tables/predictions_lm_eval_samples.jsonl")
    assert "at most 1 (vacuous)" in " ".join(cli("certify", log, "--correct", "exact_match").out.split())
    assert (
        bound(cli("certify", log, "--target", "target", "--predicted", "filtered_resps[0]", "--json").json)
        == 1
    )


@pytest.mark.parametrize("delta", ["0", "1", "95", "nan", "0.95"])
def test_a_bad_delta_is_refused_by_name(cli, write, delta):
    run = cli("certify", write([["ok"], [1]]), "--correct", "ok", "--delta", delta)
    assert (run.status, "delta" in run.err, "chance of failure" in run.err) == (2, True, True)


def test_three_items_get_an_honest_bound_and_advice(cli, write):
    log = write([["ok"], ["True"], ["yes"], [1.0]])
    assert bound(cli("certify", log, "--correct", "ok", "--json").json) == clopper_pearson(0, 3)
    assert "59 rows" in " ".join(cli("certify", log, "--correct", "ok").out.split())


def test_an_item_logged_twice_counts_once(cli, tmp_path):
    records = [
        {"doc_id": i, "filter": name, "exact_match": 1.0} for name in ("strict", "loose") for i in range(100)
    ]
    log = tmp_path / "samples.jsonl"
    log.write_text("\n".join(map(json.dumps, records)))
    command = ["certify", log, "--correct", "exact_match", "--json"]
    for refused in cli(*command), cli(*command, "--by", "filter"):
        assert refused.status == 2
        assert all(part in refused.err for part in ("line 101", "100 of the 100 ids", "--group doc_id"))
    for remedy in ["--group", "doc_id"], ["--where", "filter=strict"], ["--where", "filter!=strict"]:
        result = cli(*command, *remedy).json
        assert (result["examples"], round_up(bound(result))) == (100, "0.0296")


def test_a_group_is_wrong_if_any_row_is(cli, write):
    rows = [["who", "part", "ok"], *([i // 4, "ab"[i % 2], int(i not in (0, 2, 5))] for i in range(200))]
    result = cli("certify", write(rows), "--correct", "ok", "--group", "who", "--by", "part", "--json").json
    assert (bound(result), result["certificate"]["unit"]) == (clopper_pearson(2, 50), "group")
    assert [bound(part) for part in result["slices"].values()] == [clopper_pearson(1, 50, 0.025)] * 2
    assert result["wrong_lines"] == [2, 4, 7]


def test_a_log_appended_to_itself_is_refused_but_natural_repeats_pass(cli, write):
    rows = np.random.default_rng(0).integers(7, size=(300, 2)).tolist()
    assert cli("certify", write([["label", "guess"], *rows]), *COMPARED).status == 0
    run = cli("certify", write([["label", "guess"], *rows, *rows[::-1]]), *COMPARED)
    assert (run.status, "appended to itself" in run.err) == (2, True)


def test_only_spaces_and_the_form_of_a_number_are_normalised(cli, write):
    right = [["1", "1.0"], ["cat", " cat "], ["0.5", ".50"]]
    wrong = [
        ["2,125", "2125"],
        ["<=50K", "<=50K."],
        ["Cat", "cat"],
        ["0011", "11"],
        ["a", ""],
        [2**64, 2**64 + 1],
    ]
    log = write([["label", "guess"], *right, *wrong])
    assert cli("certify", log, *COMPARED, "--json").json["wrong_lines"] == [5, 6, 7, 8, 9, 10]
    text = " ".join(cli("certify", log, *COMPARED, "--mismatches").out.split())
    assert "1 equals 1.0" in text
    assert "In 3 rows the two differ only" in text
    assert all(repr(str(label)) in text for label, _ in wrong)


def test_numbers_match_exactly_when_they_are_equal():
    parts = ["", "-", "+"], ["0", "1", "10", "15"], ["", ".0", ".5", ".50", ".05"], ["", "e+1", "E-1"]
    pairs = {(canonical(text), Fraction(text)) for text in map("".join, product(*parts))}
    assert len(pairs) == len({text for text, _ in pairs}) == len({value for _, value in pairs})


def test_every_slice_must_meet_the_requirement(cli, write):
    log = write([["topic", "ok"], *[["sums", 1]] * 1000, *[["", 1]] * 3])
    command = ["certify", log, "--correct", "ok", "--require", "0.01"]
    assert cli(*command).status == 0
    run = cli(*command, "--by", "topic")
    assert (run.status, "too small" in run.out) == (1, True)
    assert cli(*command, "--by", "topic", "--json").json["slices"]["(missing)"]["too_small"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([["a", "a"], ["", "b"]], COMPARED, "line 3: the label in 'label' is missing"),
        ([["NaN", "NaN"]], COMPARED, "--keep-na"),
        (
            [["A: 1", "A: 1"], ["1", "A: 1"]],
            [*COMPARED, "--answer-after", "A:"],
            "line 3: 'label' has no answer",
        ),
        ([["a", "a"]], [*COMPARED, "--where", "label=b"], "selects no row. The values of 'label' are: 'a'"),
        ([["a", "a"]], [*COMPARED, "--where", "label"], "COL=VALUE"),
        ([["a", "a"]], ["--target", "label", "--predicted", "LABEL"], "always be right"),
        ([["a", "a"]], ["--target", "label", "--predicted", "gues"], "Did you mean 'guess'"),
        ([["a", "a"]], ["--predicted", "guess"], "--target and --predicted"),
        ([["a", "a"]], [*COMPARED, "--model", "tree"], "--model is for fitting"),
        ([["a", "a"]], [], "give --target"),
        ([["a", 1], ["b", 0.5]], ["--correct", "guess"], "line 3: the verdict in 'guess' is '0.5'"),
        ([["a", 1], ["b", ""]], ["--correct", "guess"], "line 3: the verdict in 'guess' is missing"),
        ([["a", 1], ["", 1]], ["--correct", "guess", "--group", "label"], "line 3: the group"),
        ([["a", 1], ["a", 1]], ["--correct", "guess", "--id", "label"], "repeats line 2"),
    ],
)
def test_bad_input_gets_one_message(cli, write, rows, options, message):
    run = cli("certify", write([["label", "guess"], *rows]), *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_gap_in_a_single_column_is_not_passed_over(cli, write):
    assert "line 3: the line is empty" in cli("certify", write([["ok"], [1], [], [1]]), "--correct", "ok").err


def test_the_report_keeps_text_as_text(cli, write, tmp_path):
    log = write([["label", "guess"], ["<b>a</b>", "b"], ["b", "b"]])
    assert cli("certify", log, *COMPARED, "--by", "label", "--report", tmp_path / "r.html").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;a" in page
    assert "<b>a" not in page
