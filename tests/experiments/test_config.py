import csv
import io

import pytest

from shatterproof.experiments.answers import AnswerRule
from shatterproof.experiments.config import read_config
from shatterproof.traces import Texts

GOOD = {"traces": '"bits.txt"', "learners": '["consistent:2"]', "examples": "[1, 30]", "seeds": "[0, 1]"}


@pytest.fixture
def write(tmp_path):
    """Write a configuration beside a file in which each bit is the opposite of the one two before it."""
    chains = {"00": "1100", "01": "1001", "10": "0110", "11": "0011"}
    lines = [f'{{"prompt": "{prompt}", "chain": "{chain}"}}\n' for prompt, chain in chains.items()]
    (tmp_path / "bits.txt").write_text("".join(lines * 10))

    def write(**changes):
        settings = {key: value for key, value in (GOOD | changes).items() if value is not None}
        path = tmp_path / "my sweep.toml"
        path.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
        return path

    return write


def test_the_command_writes_its_files_and_resumes(cli, write, tmp_path, in_process):
    run = cli("sweep", write(), "--out", tmp_path / "out")
    assert (run.status, run.err) == (0, "")
    assert "4 run, 0 reused, 0 failed" in run.out
    table = (tmp_path / "out" / "results.csv").read_text()
    assert table.startswith("learner,examples,seed,error,")
    assert [row["error"] for row in csv.DictReader(io.StringIO(table))][2:] == ["0.0", "0.0"]
    assert "my sweep.toml&#39; --out" in (tmp_path / "out" / "report.html").read_text()
    again = cli("sweep", write(), "--out", tmp_path / "out", "--json").json
    assert (again["cells"], again["ran"], again["reused"]) == (4, 0, 4)
    assert (tmp_path / "out" / "results.csv").read_text() == table


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"exmaples": "[1]"}, "no key 'exmaples'. Did you mean 'examples'?"),
        ({"learners": '["rule"]'}, "Did you mean 'rules'?"),
        ({"learners": '["linear"]'}, 'as in "linear:16"'),
        ({"learners": '["linear:x"]'}, "NAME:WINDOW"),
        ({"learners": '["vote:0"]'}, "window=0"),
        ({"learners": '["rules:3"]'}, "has no window"),
        ({"learners": '["vote:3", "Vote:3"]'}, "two learners are called"),
        ({"learners": '[{name = "vote", windw = 3}]'}, "Did you mean 'window'?"),
        ({"learners": "[3]"}, "needs `fit` and `predict`"),
        ({"examples": "[10, 41]"}, "the file has 40 traces"),
        ({"examples": "[40]"}, "left to test on"),
        ({"examples": "[0]"}, "examples=0"),
        ({"examples": "[1.5]"}, "examples=1.5"),
        ({"examples": "[]"}, "is empty"),
        ({"examples": "[1, 2"}, "not valid TOML"),
        ({"seeds": "[-1]"}, "seeds=-1"),
        ({"seeds": "true"}, "seeds=True"),
        ({"seeds": None}, "'seeds' is missing"),
        ({"seeds": "100000", "examples": str([*range(1, 102)])}, "past the limit"),
        ({"steps": "[5]"}, "past the longest chain"),
        ({"supervision": '["answer"]'}, "Did you mean 'answers'?"),
        ({"supervision": '"answers"', "score": '"trace"'}, "writes no trace"),
        ({"target_error": "5"}, "for 1%, give 0.01"),
        ({"target_error": "nan"}, "target_error=nan"),
        ({"test_examples": '"many"'}, "test_examples"),
        ({"answer_after": '"####"'}, "does not occur"),
        ({"task": '"copy"'}, "exactly one of"),
        ({"traces": '"absent.txt"'}, "absent.txt: it cannot be read"),
        ({"traces": None, "task": '"seperation"'}, "Did you mean 'separation'?"),
        ({"traces": None, "task": '"separation:sqr"'}, "Did you mean 'sqrt'?"),
        ({"traces": None, "task": '"threshold"'}, "threshold:WINDOW"),
        ({"traces": None, "task": '"copy"', "sep": '"="'}, "how to read a file"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(cli, write, tmp_path, changes, message):
    run = cli("sweep", write(**changes), "--out", tmp_path / "out")
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert not (tmp_path / "out").exists()


def test_a_file_as_people_type_it_means_the_same(write):
    clean = read_config(write())
    path = write(
        learners='"Consistent"', window="2", examples="[3e1, 1, 1]", seeds="2", supervision='"Traces"'
    )
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    typed = read_config(path)
    assert (typed.examples, typed.seeds, typed.supervision) == (clean.examples, clean.seeds, ["traces"])
    assert repr([*typed.learners.values()]) == repr([*clean.learners.values()])


@pytest.mark.parametrize(
    ("chain", "answer"),
    [
        ("A->9 , C->0.\n1 2 9\n", "1 2 9"),
        ("so 2 + 2\n#### 4", "4"),
        (" 3 + 4 = 17", "17"),
        ("0110", "0"),
        ("3521$", "3521$"),
        ("", ""),
    ],
)
def test_the_answer_is_found_from_the_format(chain, answer):
    assert AnswerRule.for_chains(Texts.of([chain])).answer(chain) == answer


def test_a_chain_without_the_mark_has_no_answer_as_for_certificates():
    rule = AnswerRule(after="A:")
    assert [rule.agrees(chain, "9+9 A: 18") for chain in ("A: 1 A:18 ", "18", "A: 17", None)] == [1, 0, 0, 0]
