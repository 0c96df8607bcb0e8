import gzip
import json
import random

import pytest

GSM8K = "tables/predictions_gsm8k_model_solutions.jsonl"
GSM8K_MODELS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Write a CSV file in the working folder, from a header and rows."""
    monkeypatch.chdir(tmp_path)

    def write(name, header, rows):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
        return name

    return write


def right_below(limit, items=range(100)):
    return [(item, int(item < limit)) for item in items]


@pytest.mark.parametrize("from_answers", [False, True])
def test_gsm8k(cli, published, from_answers):
    options = ["--correct", *(f"{model}.is_correct" for model in GSM8K_MODELS)]
    if from_answers:
        options = ["--target", "ground_truth", "--answer-after", "A:", "--predicted"]
        options += [f"{model}.solution" for model in GSM8K_MODELS]
    result = cli("compare", published(GSM8K), *options, "--json").json
    right = result["right"]
    assert list(right.values()) == [83, 56, 51, 33]
    assert [83, 56] in [[right[name] for name in pair] for pair in result["better"]]
    assert [56, 51] in [[right[name] for name in pair] for pair in result["not_separated"]]


def test_columns_of_one_log(cli, log):
    path = log("log.csv", "a,b,[c]", [(int(i < 90), i < 70, "yes" if i < 68 else "no") for i in range(100)])
    result = cli("compare", path, "--correct", "a", "B", "--correct", "[c]", "--json").json
    assert (result["better"], result["not_separated"]) == ([["a", "b"], ["a", "[c]"]], [["b", "[c]"]])
    text = " ".join(cli("compare", path, "--correct", "a", "b", "[c]").out.split())
    assert "a better than b" in text
    assert "b not separated from [c]" in text
    assert f"about {result['pairs'][2]['items_to_settle']:,}" in text


def test_logs_are_joined_on_their_ids_in_any_order_and_format(cli, log, tmp_path):
    rows = right_below(70)
    random.Random(0).shuffle(rows)
    records = "".join(json.dumps({"item": float(item), "acc": float(right)}) + "\n" for item, right in rows)
    (tmp_path / "old.jsonl.gz").write_bytes(gzip.compress(records.encode()))
    new = log("new.csv", "item,acc", right_below(78))
    (pair,) = cli("compare", "old.jsonl.gz", new, "--correct", "acc", "--id", "item", "--json").json["pairs"]
    assert pair.items() >= {"first": "new", "second": "old", "only_first": 8, "only_second": 0}.items()
    assert pair["separated"]


def test_models_are_named_by_what_tells_them_apart(cli, log):
    both = [(item, right, right) for item, right in right_below(50)]
    log("x/run.csv", "id,p,q", both), log("y/run.csv", "id,p,q", both), log("z.csv", "id,r,s", both)

    def names(*arguments):
        return list(cli("compare", *arguments, "--json").json["right"])

    assert names("x/run.csv", "y/run.csv", "--correct", "p") == ["x/run.csv", "y/run.csv"]
    assert names("x/run.csv", "z.csv", "--correct", "p", "r") == ["p", "r"]
    assert names("x/run.csv", "y/run.csv", "--correct", "p", "q")[:2] == ["x/run.csv:p", "x/run.csv:q"]


def test_an_item_logged_once_for_each_filter(cli, log):
    def twice(limit):
        return [(item, name, right) for name in ("strict", "loose") for item, right in right_below(limit)]

    logs = log("a.csv", "doc_id,filter,ok", twice(74)), log("b.csv", "doc_id,filter,ok", twice(70)[::-1])
    refused = cli("compare", *logs, "--correct", "ok")
    assert refused.status == 2
    assert "--group doc_id" in refused.err
    for options in ["--group", "doc_id"], ["--where", "filter=strict"]:
        result = cli("compare", *logs, "--correct", "ok", *options, "--json").json
        assert (result["examples"], result["better"]) == (100, [])  # 8 wins of 8 would have separated them
    split = cli("compare", *logs, "--correct", "ok", "--group", "doc_id", "--by", "filter")
    assert "splits a group" in split.err


def test_slices_can_reverse_an_order(cli, log):
    rows = [("sums", 1, 0)] * 60 + [("words", 0, 1)] * 20 + [("rare", 1, 0)] * 2
    arguments = ["compare", log("log.csv", "topic,a,b", rows), "--correct", "a", "b", "--by", "topic"]
    result = cli(*arguments, "--json").json
    assert result["better"] == [["a", "b"]]
    by_slice = {name: ranking["better"] for name, ranking in result["slices"].items()}
    assert by_slice == {"rare": [], "sums": [["a", "b"]], "words": [["b", "a"]]}
    assert "rare 2 too small to say sums 60 a > b words 20 b > a" in " ".join(cli(*arguments).out.split())


def test_a_missing_prediction_is_wrong(cli, log):
    path = log("log.csv", "y,a,b", [(1, 1.0, ""), (2, 2, 2), (3, 3, 4)])
    assert cli("compare", path, "--target", "y", "--predicted", "a", "b", "--json").json["right"] == {
        "a": 3,
        "b": 1,
    }


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (
            right_below(70, range(98)),
            "",
            "a.csv, line 100: the id '98' is not in b.csv; in all, the logs differ on 2",
        ),
        (right_below(70, range(101)), "", "b.csv, line 102: the id '100' is not in a.csv"),
        (right_below(70, range(1, 101)), "", "a.csv, line 2: the id '0' is not in b.csv"),
        (right_below(70, [*range(100), 7]), "", "b.csv, line 102: the id '7' repeats line 9"),
        (
            right_below(70, [*range(100), 7]),
            "--group id",
            "a.csv, line 9: the id '7' is in 1 rows here and 2 in",
        ),
        ([*right_below(70, range(99)), ("", 1)], "", "b.csv, line 101: the id in 'id' is missing"),
        ([*right_below(70, range(99)), (99, "")], "", "b.csv, line 101: the verdict in 'ok' is missing"),
        ([(f"q{item}", 1) for item in range(100)], "", "written alike, and that log's first is 'q0'"),
        (right_below(70), "--where id=200", "selects no row"),
        (right_below(70), "--correct okk", "Did you mean 'ok'"),
        (right_below(70), "--delta 0.95", "chance of failure"),
        (right_below(70), "--answer-after A:", "--target and --predicted"),
    ],
)
def test_bad_logs(cli, log, rows, options, message):
    logs = log("a.csv", "id,ok", right_below(90)), log("b.csv", "id,ok", rows)
    run = cli("compare", *logs, "--correct", "ok", *options.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_rows_are_never_paired_by_position(cli, log):
    logs = log("a.csv", "n,ok", right_below(90)), log("b.csv", "n,ok", right_below(70))
    assert "--id" in cli("compare", *logs, "--correct", "ok").err


def test_ids_that_stand_for_other_items_are_refused(cli, log):
    logs = log("a.csv", "id,y,p", [(0, 5, 5), (1, 6, 6)]), log("b.csv", "id,y,p", [(1, 7, 7), (0, 5.0, 5)])
    assert (
        "b.csv, line 2: 'y' is '7', but '6'" in cli("compare", *logs, "--target", "y", "--predicted", "p").err
    )


def test_too_few_or_repeated_models(cli, log):
    path = log("a.csv", "id,ok", right_below(90))
    assert "at least two models" in cli("compare", path, "--correct", "ok").err
    assert "given twice" in cli("compare", path, path, "--correct", "ok").err
    assert "at least one log" in cli("compare", "--correct", "ok", path).err


def test_a_log_appended_to_itself_is_refused(cli, log):
    path = log("a.csv", "question,a,b", [(item, right, 1) for item, right in right_below(96)] * 2)
    assert "appended to itself" in cli("compare", path, "--correct", "a", "b").err
