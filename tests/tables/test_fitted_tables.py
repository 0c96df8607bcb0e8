import csv
import io
from statistics import median
from typing import get_args

import pytest
from sklearn.linear_model import LogisticRegression

import shatterproof as sp
from shatterproof.learners.tables.models import ModelName

QUICK = ("--target", "kind", "--model", "tree", "--seed", 1)


def flat(text):
    return " ".join(text.split())


def column(output, name="prediction"):
    return [row[name] for row in csv.DictReader(io.StringIO(output))]


@pytest.fixture
def saved(cli, write, fruit, tmp_path):
    assert cli("certify", write(fruit()), *QUICK, "--out", tmp_path / "fruit.model").status == 0
    return tmp_path / "fruit.model"


@pytest.mark.parametrize("model", sorted(set(get_args(ModelName.__value__)) - {"blend"}))
def test_every_model_learns_a_mixed_table_and_predicts_as_certified(cli, write, fruit, tmp_path, model):
    rows, out = fruit(), tmp_path / "m"
    table = write(rows)
    result = cli(
        "certify", table, "--target", "kind", "--model", model, "--seed", 1, "--out", out, "--json"
    ).json
    assert result["learned"]
    assert result["certificate"]["error_at_most"] < 0.15
    predicted = column(cli("predict", out, table).out)
    wrong = [
        line for line, (row, label) in enumerate(zip(rows[1:], predicted, strict=True), 2) if row[-1] != label
    ]
    assert wrong == result["wrong_lines"]
    assert cli("verify", out, table).status == 0


def test_mushroom(cli, published):
    command = ["certify", published("tables/mushroom.data"), "--no-header", "--target", 1, "--json"]
    results = [cli(*command, "--seed", seed).json for seed in range(3)]
    assert results[0]["examples"] == 8124
    assert median(result["certificate"]["error_at_most"] for result in results) <= 0.001


def test_the_majority_error_stands_beside_the_certificate(cli, published):
    run = cli("certify", published("tables/bank_marketing.csv"), "--target", "y", "--model", "logistic")
    assert "always answering 'no' is wrong on 11.7%" in flat(run.out)


def test_the_order_of_rows_and_columns_and_the_format_change_nothing(cli, write, fruit, saved):
    header, *rows = fruit()
    other = write(
        [row[::-1] for row in [header, *sorted(rows, key=lambda row: row[-1])]], "b.tsv", delimiter="\t"
    )
    assert cli("certify", other, *QUICK, "--json").json["certificate"]["candidates"] == [
        candidate.as_dict() for candidate in sp.load(saved).certificate.candidates
    ]
    assert cli("verify", saved, other).status == 0
    rows[7][0] = 1234
    assert cli("verify", saved, write([header, *rows])).status == 1


def test_predict_finds_columns_by_name(cli, write, fruit, saved):
    rows = fruit(20, seed=1)
    expected = column(cli("predict", saved, write(rows)).out)
    moved = [
        ["NOISE", "id", "colour", "weight"],
        *([row[2], i, row[1], row[0]] for i, row in enumerate(rows[1:])),
    ]
    run = cli("predict", saved, write(moved), "--keep", "id")
    assert (column(run.out), column(run.out, "id")) == (expected, list(map(str, range(20))))
    run = cli("predict", saved, write([row[1:] for row in rows]))
    assert (run.status, "lacks: 'weight'" in run.err) == (2, True)
    strange = write([rows[0][:3], ["heavy", "purple", ""], ["1e999", 7, "-inf"]])
    run = cli("predict", saved, strange, "--json")
    assert (len(run.json["predictions"]), "'heavy' on line 2" in run.err) == (2, True)


def test_predict_with_no_header_takes_the_target_or_not(cli, write, fruit, tmp_path):
    rows, out = [row[::-1] for row in fruit()[1:]], tmp_path / "m"
    cli("certify", write(rows), "--no-header", "--target", 1, "--model", "tree", "--out", out)
    assert cli("predict", out, write([row[1:] for row in rows])).out == cli("predict", out, write(rows)).out
    assert "must have the 4 columns" in cli("predict", out, write([row[2:] for row in rows])).err


def test_predictions_are_not_formulas(cli, write, tmp_path):
    table = write([["x", "kind"], *([i % 3, ["=1+1", "-1", "-"][i % 3]] for i in range(60))])
    cli("certify", table, *QUICK, "--out", tmp_path / "m")
    assert column(cli("predict", tmp_path / "m", table).out)[:3] == ["'=1+1", "-1", "-"]
    assert cli("predict", tmp_path / "m", table, "--json").json["predictions"][0] == "=1+1"


def test_predict_takes_a_model_of_numbers_from_python(cli, write, tmp_path):
    rows = [[i, i % 7] for i in range(100)]
    sp.save(sp.certify(LogisticRegression(), rows, [int(i > 50) for i in range(100)], seed=0), tmp_path / "m")
    assert cli("predict", tmp_path / "m", write([[3, 1], [95, 1]]), "--no-header").out == "prediction\n0\n1\n"
    assert "not all numbers" in cli("predict", tmp_path / "m", write([[3, "x"]]), "--no-header").err
    assert "from Python" in cli("verify", tmp_path / "m", write(rows)).err


def test_new_data_is_certified_by_slice_and_old_data_is_refused(cli, write, fruit, saved):
    assert "trained on" in cli("test", saved, write(fruit())).err
    rows = fruit(seed=2)
    result = cli("test", saved, write(rows), "--by", "kind", "--where", "colour!=red", "--json").json
    assert result["examples"] == sum(row[1] != "red" for row in rows[1:])
    assert sum(part["examples"] for part in result["slices"].values()) == result["examples"]


def test_labels_that_differ_by_a_full_stop_are_wrong_and_named(cli, write, fruit, saved):
    header, *rows = fruit(seed=2)
    text = flat(cli("test", saved, write([header, *([*row[:3], row[3] + "."] for row in rows)])).out)
    assert all(part in text for part in ("(vacuous)", "no row labelled 'apple.'", "Nothing is normalised"))


def test_adults_test_labels_end_in_a_full_stop(cli, published, tmp_path):
    options = ["--no-header", "--target", 15, "--model", "tree", "--out", tmp_path / "m"]
    cli("certify", published("tables/adult_train.csv"), *options)
    result = cli("test", tmp_path / "m", published("tables/adult_test.csv"), "--json").json
    assert (result["unseen_labels"], len(result["wrong_lines"])) == (["<=50K.", ">50K."], 500)


def test_natural_repeats_pass_and_are_counted(cli, write, fruit):
    table = write([[row[1], row[3]] for row in fruit()])
    tested = cli("certify", table, *QUICK, "--json").json["repeated_inputs"]
    assert tested in (100, 200)
    assert f"{tested} of the tested rows' inputs were also trained on" in flat(
        cli("certify", table, *QUICK).out
    )


def test_a_label_that_only_a_tested_row_has_is_an_error_and_named(cli, write, fruit):
    table = write([*fruit(), [1, "red", 0.5, "lime"]])
    results = (cli("certify", table, *QUICK[:4], "--seed", seed, "--json").json for seed in range(20))
    result = next(result for result in results if result["unseen_labels"])
    assert (result["unseen_labels"], result["wrong_lines"][-1]) == (["lime"], 302)


def test_slices_split_the_share_of_the_rung_that_won(cli, write, fruit, tmp_path):
    result = cli(
        "certify", write(fruit()), *QUICK, "--by", "colour", "--report", tmp_path / "r.html", "--json"
    ).json
    winner = min(result["certificate"]["candidates"], key=lambda rung: rung["error_at_most"])
    rungs = [part["certificate"]["candidates"][0] for part in result["slices"].values()]
    for key in ("delta", "tested_on", "errors"):
        assert sum(rung[key] for rung in rungs) == pytest.approx(winner[key])
    assert "dark blue" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_close_rows_are_separated_and_equal_rows_conflict(cli, write):
    options = ["--no-header", "--target", 3, "--method", "compression", "--json"]
    result = cli("certify", write([[1, 99999, "a"], [2, 99999, "b"]]), *options).json
    assert (result["wrong_lines"], result["certificate"]["error_at_most"]) == ([], 1)
    run = cli("certify", write([[1, 1, "a"], [1, 1, "b"]]), *options[:3])
    assert "Lines 1 and 2 conflict" in flat(run.out)
    assert "The sample is small" in flat(run.out)


def test_groups_and_row_numbers_are_never_features(cli, write, fruit):
    header, *rows = fruit()
    rows.sort(key=lambda row: row[-1])
    table = write([["", "Id", "tree", *header], *([i, i, i // 3, *row] for i, row in enumerate(rows))])
    result = cli("certify", table, *QUICK, "--group", "tree", "--out", table.with_name("m"), "--json").json
    assert (result["examples"], result["certificate"]["unit"]) == (100, "group")
    assert sp.load(table.with_name("m")).model.encoder_.columns_ == ["colour", "noise", "weight"]
    assert cli("verify", table.with_name("m"), table).status == 0


def test_columns_that_give_the_label_away(cli, write, fruit):
    header, *rows = fruit()
    table = write(
        [[*header, "copy", "code", "n"], *([*row, row[3], row[3][0], i] for i, row in enumerate(rows))]
    )
    assert "'copy' copies the target" in cli("certify", table, *QUICK).err
    run = cli("certify", table, *QUICK, "--ignore", "copy")
    assert "'code' is the target under other names" in run.err
    assert "'n' only names or numbers the rows" in run.err
    assert cli("certify", table, *QUICK, "--features", "weight", "colour").err == ""


def test_text_among_numbers_is_named(cli, write, fruit):
    run = cli("certify", write([*fruit(), ["c. 12", "red", "\N{MINUS SIGN}1", "apple"]]), *QUICK)
    assert (run.status, run.err.count("Warning"), "'c. 12' on line 302" in run.err) == (0, 1, True)


@pytest.mark.parametrize(
    ("form", "options"),
    [
        (lambda number: f"({-number})" if number < 0 else number, []),
        (lambda number: f"{-number}-" if number < 0 else number, []),
        (lambda number: f"{number:_}".replace("_", "\N{NO-BREAK SPACE}"), []),
        (lambda number: f"{number:_}".replace("_", " ").replace(".", ","), ["--decimal", ","]),
    ],
)
def test_numbers_as_ledgers_write_them(cli, write, form, options):
    numbers = [(row * 37 % 101 - 50) * 100.5 for row in range(60)]

    def certified(form, *options):
        table = write([["sum", "kind"], *([form(number), number > 999] for number in numbers)], delimiter=";")
        return cli("certify", table, *QUICK, *options, "--json").json

    assert certified(form, *options) == certified(float)


def test_a_decimal_comma_is_asked_about(cli, write, fruit):
    expected = cli("certify", write(fruit()), *QUICK, "--json").json
    table = write([[str(cell).replace(".", ",") for cell in row] for row in fruit()], delimiter=";")
    assert "--decimal ," in cli("certify", table, *QUICK).err
    assert cli("certify", table, *QUICK, "--decimal", ",", "--json").json == expected


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows, ["--target", "knd"], "Did you mean 'kind'"),
        (lambda rows: rows, ["--target", "noise"], "looks continuous"),
        (lambda rows: rows, ["--target", "kind", "--model", "forrest"], "Did you mean 'forest'"),
        (lambda rows: rows, [*QUICK, "--where", "kind=plum"], "only one class"),
        (lambda rows: rows, [*QUICK, "--group", "kind"], "only one of"),
        (lambda rows: rows, [*QUICK, "--by", "kind", "--method", "compression"], "held out"),
        (lambda rows: rows, [*QUICK, "--answer-after", "A:"], "needs --predicted"),
        (lambda rows: [*rows, [1, "red", 1, ""]], QUICK, "line 302: the label in 'kind' is missing"),
        (lambda rows: [*rows, *rows[1:]], QUICK, "appended to itself"),
        (lambda rows: [rows[0], *sorted(rows[1:] * 3, key=str)], QUICK, "multiple of 3 times"),
        (lambda rows: [*rows, *rows], QUICK, "line 302: this row repeats the header"),
        (lambda rows: [row[3:] for row in rows], QUICK, "no column is left"),
        (lambda rows: [[i // 2 if i else "id", *row] for i, row in enumerate(rows)], QUICK, "--group id"),
    ],
)
def test_bad_input_gets_one_message(cli, write, fruit, change, options, message):
    run = cli("certify", write(change(fruit())), *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
