"""``shatterproof info``, and bad input to it and to `measure`."""

import itertools
from math import nan, sqrt

import numpy as np
import pytest

from shatterproof.classes.standard import thresholds
from shatterproof.errors import InputError
from shatterproof.information import (
    ERM,
    Distribution,
    FunctionLearner,
    Littlestone,
    Majority,
    Projection,
    measure,
    supersample_cmi,
    worst_case_cmi,
)
from tests.information import plain

ERM_ON_THRESHOLDS = "info", "--class", "thresholds:4", "--learner", "erm"
NOISY = Distribution.labelled_by([0, 1, 1], noise=0.2)


def test_json_for_a_matrix_equals_plain_enumeration(cli, tmp_path):
    rows = [(1, 1, 0), (0, 1, 1), (1, 1, 0), (0, 0, 0), (0, 1, 0)]
    path = tmp_path / "my class [1].csv"
    path.write_text("a;b;c\r\n" + "".join(";".join(str(2 * y - 1) for y in row) + "\r\n" for row in rows))
    found = cli(
        "info",
        path,
        "--learner",
        "ERM",
        "--examples",
        3,
        "--target",
        4,
        "--chances",
        "1/2,1/4,0.25",
        "--json",
    ).json
    expected = plain.measures(plain.erm(rows), {(0, 0): 0.5, (1, 1): 0.25, (2, 0): 0.25}, 3, rows)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert found["exact"] is True and found["estimates"] == found["estimated_bounds"] == {}
    assert found["bounds"]["cmi"] == pytest.approx(sqrt(2 * found["cmi"] / 3))
    assert found["gap"] < min(found["bounds"].values()) == next(iter(found["bounds"].values()))


def test_a_stray_cell_is_not_taken_for_a_label(cli, tmp_path):
    (tmp_path / "class.csv").write_text("0,1,1\n0,0,1\n1,#DIV/0!,1\n")
    run = cli("info", tmp_path / "class.csv", "--learner", "erm", "--examples", 2)
    assert run.status == 2 and "#DIV/0!" in run.err


def test_text_lists_the_bounds_tightest_first(cli):
    arguments = *ERM_ON_THRESHOLDS, "--examples", 5, "--target", 3
    text, names = cli(*arguments).out, list(cli(*arguments, "--json").json["bounds"])
    assert "Exact, over every sample of 5." in text and "~" not in text
    listed = text[text.index("  bound ") :].split("\n\n")[0].splitlines()[1:]
    assert [line.split()[0] for line in listed] == names


def test_past_the_limit_it_estimates_and_says_so(cli):
    arguments = "info", "--class", "thresholds:6", "--learner", "gibbs", "--examples", 30, "--noise", 0.2
    found = cli(*arguments, "--json").json
    assert found["exact"] is False and list(found["bounds"]) == ["class_size"]
    assert found["estimates"]["cmi"]["bias"] == "low" and found["estimated_bounds"]["cmi"] > found["gap"]
    text = cli(*arguments).out
    assert "Not exact" in text and "may be false" in text


def test_the_storing_learner_is_given_no_bound(cli):
    text = cli(
        "info", "--class", "thresholds:400", "--learner", "storing", "--examples", 100, "--noise", 0.5
    ).out
    assert "near its ceiling" in text and "No bound can be given." in text


def test_a_range_gives_a_table_and_a_plot(cli, tmp_path):
    arguments = *ERM_ON_THRESHOLDS, "--target", 2, "--examples", "1..3, 6"
    run = cli(*arguments, "--plot", tmp_path / "curve.svg")
    assert [line.split()[0] for line in run.out.splitlines() if " yes " in line] == ["1", "2", "3", "6"]
    assert "true gap" in (tmp_path / "curve.svg").read_text()
    found = cli(*arguments, "--json").json
    assert found["exact"] and [result["examples"] for result in found["results"]] == [1, 2, 3, 6]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--examples 0", "must be a count from 1"),
        ("--examples 5..2", "must be a count from 1"),
        ("--examples 2.5", "must be a count from 1"),
        ("--examples 1..99999999999", "more than 200 sizes"),
        ("--examples 1000000", "from 1 to 100,000"),
        ("--examples 3 --target 5", "--target=5 must be a whole number from 0 to 4"),
        ("--examples 3 --noise 10", "noise=10.0 must be from 0 to 1"),
        ("--examples 3 --delta 95", "chance of failure"),
        ("--examples 3 --chances 0.5,0.5,0.5,0.5", "sum to 2, not 1"),
        ("--examples 3 --chances 1.5,-0.5,0,0", "-0.5 is negative"),
        ("--examples 3 --chances 0.5,0.5", "4 points"),
        ("--examples 3 --chances 1/0,x", "numbers between commas"),
        ("--examples 3 --seed -1", "seed=-1"),
        ("--examples 3 --max-work nan", "max_work=nan"),
        ("--examples 3 --plot curve.doc", "must end in .png"),
        ("--examples 3 class.csv", "give one class"),
        ("--examples 500 --noise 0.1 --method exact", "an exact answer is past the limit"),
    ],
)
def test_bad_options_are_refused(cli, arguments, cause):
    run = cli(*ERM_ON_THRESHOLDS, *arguments.split())
    assert (run.status, run.out) == (2, "") and cause in run.err


def test_an_unknown_learner_gets_a_suggestion_and_the_help_lists_every_choice(cli):
    message = cli("info", "--class", "thresholds:4", "--learner", "gibs", "--examples", 3).err
    assert "Did you mean 'gibbs'?" in message
    words = cli("info", "--help").out
    assert all(name in words for name in message.split("are: ")[1].strip(".\n").split(", "))


def now_and_then(calls=itertools.count()):  # noqa: B008
    """A function that behaves until the checks before the work are over."""
    return lambda points, labels: [0, 0, (call := next(calls)) > 100 and call % 7 == 0]


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (lambda points, labels: np.random.default_rng().integers(2, size=3), "answered differently"),
        (now_and_then(), "answered differently"),
        (FunctionLearner(lambda points, labels: [labels[0]] * 3, depends_on="multiset"), "order changes it"),
        (
            FunctionLearner(lambda points, labels: [labels.sum() % 2] * 3, depends_on="subset"),
            "repeats change",
        ),
        (lambda points, labels: [0, 1], "one for each of the 3 points"),
        (lambda points, labels: 1, "a flat list"),
        (lambda points, labels: None, "finite numbers"),
        (lambda points, labels: [-1, 1, 1], "the label -1 is not"),
        (lambda points, labels: {(0, 0, 0): 1.0}, "randomised=True"),
        (FunctionLearner(lambda points, labels: [0, 0, 0], randomised=True), "must return its law"),
        (FunctionLearner(lambda points, labels: {(0, 0, 0): 0.7}, randomised=True), "sum to 0.7"),
        ("erm", "a learner is a Learner or a function"),
        (ERM(thresholds(4)), "is for 4 points"),
    ],
)
def test_bad_learners_are_refused(learner, cause):
    with pytest.raises(InputError, match=cause):
        measure(learner, NOISY, 4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Distribution([[0.7, 0.7]]), "sum to 1.4"),
        (lambda: Distribution([[1.1, -0.1]]), "negative"),
        (lambda: Distribution([[nan, 1]]), "finite"),
        (lambda: Distribution([0.5, 0.5]), "labelled_by"),
        (lambda: measure(ERM(thresholds(3)), NOISY, 2, loss=[0, 1]), "a row for each predicted label"),
        (lambda: measure(lambda points, labels: [2] * 3, NOISY, 2, loss=np.eye(2)), "has no row for it"),
        (lambda: measure(ERM([[0], [1]]), Distribution([[0, 0.5, 0.5]]), 2), "only 2 labels"),
        (lambda: measure(ERM(thresholds(3)), NOISY, 2, method="quick"), "no method 'quick'"),
        (lambda: measure(Projection(thresholds(3)), NOISY, 2), "takes no noise"),
        (lambda: measure(Littlestone(thresholds(4)), NOISY, 2), "for 4 points"),
        (
            lambda: measure(Majority(thresholds(3), "hanneke"), NOISY, 10**5),
            "even an estimate",
        ),
        (lambda: worst_case_cmi(ERM(thresholds(30)), 30, points=30), "past the limit"),
        (lambda: supersample_cmi(ERM(thresholds(3)), [0, 1], [0, 1]), r"shape \(n, 2\)"),
        (lambda: supersample_cmi(ERM(thresholds(3)), [[0, 3]], [[0, 1]]), "numbered from 0"),
    ],
)
def test_bad_arguments_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
