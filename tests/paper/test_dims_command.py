import numpy as np
import pytest

from shatterproof.classes.constructions import chain_class
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.functions import generator_class
from shatterproof.classes.named import CLASS_NAMES
from shatterproof.dimensions.autoregressive import e2e_vc
from shatterproof.dimensions.registry import DIMENSIONS
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.survey import survey
from shatterproof.dimensions.witnesses import is_shattered
from shatterproof.report.growth_plot import growth_figure


def values(run):
    return {name: found["value"] for name, found in run.json["dimensions"].items()}


def test_json_has_the_documented_keys(cli):
    result = cli("dims", "--class", "linear:4", "--only", "vc", "--json").json
    assert (result["hypotheses"], result["points"], result["time_limit"]) == (1882, 16, None)
    assert result["dimensions"] == {"vc": {"value": 5, "lower": 5, "upper": 5, "witness": [0, 1, 2, 4, 8]}}


def test_steps_add_the_dimensions_of_generators(cli):
    run = cli("dims", "--class", "linear:3", "--steps", "3", "--json")
    assert list(values(run)) == [*DIMENSIONS, "e2e_vc", "atdim"]
    assert values(run).items() >= {"vc": 4, "littlestone": 6, "e2e_vc": 3, "atdim": 3}.items()
    assert (run.json["complete"], run.json["time_limit"]) == (True, 10)


@pytest.mark.parametrize("steps", ["1..6", "1-6", "6, 1..3,4,5,5"])
def test_a_range_of_steps(cli, steps):
    run = cli(
        "dims", "--class", "chain:5", "--steps", steps, "--only", "E2E-VC, vc", "--only", "atdim", "--json"
    )
    rows = run.json["by_steps"]
    assert [(row["steps"], row["value"]) for row in rows] == list(enumerate([1, 2, 3, 2, 1, 0], start=1))
    assert rows[3]["bounds"] == {"vc": 6, "atdim": 6, "generators": 5}


def test_the_text_says_when_a_value_is_only_a_lower_bound(cli):
    text = " ".join(cli("dims", "--class", "turing:1", "--steps", "4", "--only", "e2e_vc").out.split())
    assert "e2e_vc at T = 4 at least 4" in text
    assert "not complete" in text


def test_witnesses_use_the_files_own_names(cli, tmp_path):
    matrix, graph = tmp_path / "my [class].csv", tmp_path / "edges.txt"
    matrix.write_text("idle,[b]old,tall\n1,-1,-1\n1,-1,1\n1,1,-1\n1,1,1\n")
    graph.write_text("ann bob\nbob cy\n")
    assert "shattered points: '[b]old', 'tall'" in cli("dims", matrix, "--only", "vc").out
    found = cli("dims", "--graph", graph, "--only", "vc", "--json").json["dimensions"]["vc"]
    assert found["witness"] in (["ann"], ["cy"])


def test_a_time_limit_leaves_proven_bounds(cli, tmp_path):
    matrix = np.random.default_rng(0).integers(2, size=(2000, 64))
    np.save(tmp_path / "hard.npy", matrix)
    arguments = "dims", tmp_path / "hard.npy", "--only", "vc", "--time-limit", "0"
    found = cli(*arguments, "--json").json["dimensions"]["vc"]
    assert found["value"] is None
    assert found["upper"] > found["lower"] == len(found["witness"]) > 0
    assert is_shattered(FiniteClass(matrix), found["witness"])
    assert "--time-limit gives more" in " ".join(cli(*arguments).out.split())


def test_steps_that_the_time_limit_leaves_unreached_have_trivial_bounds():
    found = e2e_vc(chain_class(5), [1, 2], time_limit=0)
    assert [(d.lower, d.upper, d.stopped) for d in found] == [(1, 1, None), (0, 5, "time limit")]


def test_ctrl_c_leaves_bounds_for_every_dimension_that_remains(cli, monkeypatch):
    def interrupted(hypotheses, time_limit):
        return Dimension(lower=0, upper=3, witness=(), stopped="interrupt")

    monkeypatch.setitem(DIMENSIONS, "vc", interrupted)
    run = cli("dims", "--class", "tree:3", "--steps", "1..3", "--only", "vc,e2e_vc,atdim")
    assert run.status == 0
    assert run.out.count("0 to 3 (interrupt)") == 5  # three dimensions, and D(2) and D(3)
    assert "time" not in run.out


def test_the_plot_shows_the_values_and_their_bounds(cli, tmp_path):
    run = cli("dims", "--class", "parity:2", "--steps", "1..4", "--only", "vc", "--plot", tmp_path / "d.svg")
    assert run.status == 0
    assert "bound by littlestone" in (tmp_path / "d.svg").read_text()

    listed = generator_class([lambda text: 0, lambda text: len(text) % 2], ["1"])
    result = survey(listed.base_class(), listed, only=["e2e_vc"], steps=[1, 2], time_limit=None)
    lines = growth_figure(result, "").axes[0].lines
    drawn = {line.get_label(): list(line.get_ydata()) for line in lines}
    assert drawn == {"D(T), at least": [1, 0], "bound by log2 |F|": [1, 1]}


def test_help_lists_every_class(cli):
    text = cli("dims", "--help").out
    assert all(name in text for name in CLASS_NAMES)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "give one class"),
        ("three.csv --class chain:2", "give one class"),
        ("three.csv", "--only natarajan"),
        ("three.csv --only vc", "needs two labels"),
        ("three.csv --steps 2", "class of next-token generators"),
        ("--class thresholds:3 --steps 2", "has no steps"),
        ("--class linear:9", "too large to list"),
        ("--class chain:2 --only vcc", "Did you mean 'vc'"),
        ("--class chain:2 --only atdim", "needs --steps"),
        ("--class chain:2 --steps 0", "steps=0"),
        ("--class chain:2 --steps 5..2", "rising range"),
        ("--class chain:2 --steps 1..99999999999", "values of T"),
        ("--class chain:2 --time-limit nan", "number of seconds"),
        ("--class chain:2 --plot d.png", "needs --steps"),
        ("--class chain:2 --steps 2 --plot d.jpg", ".png, .pdf or .svg"),
        ("--class turing:1 --steps 2 --only atdim", "two tokens"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "three.csv").write_text("0,1\n1,2\n")
    run = cli("dims", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
