"""A saved model knows its own rows and groups again, in whatever form they return."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import shatterproof as sp


def visits(seed, patients=range(100)):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"patient": np.repeat(list(patients), 3)})
    frame["weight"], frame["age"] = rng.random((2, len(frame))).round(4)
    return frame.assign(ill=(frame.age > 0.5).astype(int))


@pytest.fixture
def fitted(cli, tmp_path):
    def fit(frame, *options):
        frame.to_csv(tmp_path / "old.csv", index=False)
        run = cli(
            "certify",
            tmp_path / "old.csv",
            "--target",
            "ill",
            "--model",
            "tree",
            "--out",
            tmp_path / "m",
            *options,
        )
        assert run.status == 0, run.err
        return tmp_path / "m"

    return fit


@pytest.mark.parametrize(
    "change",
    [lambda X: X.iloc[:, ::-1], lambda X: X.astype("float32"), lambda X: X[:15], lambda X: X.round(3)],
)
def test_the_training_rows_are_refused_in_another_form(change):
    X, y = visits(0)[["weight", "age"]], visits(0).ill
    certified = sp.CertifiedClassifier(DecisionTreeClassifier()).fit(X, y)
    with pytest.raises(sp.InputError, match="trained on"):
        sp.certify_saved(certified, change(X), y[: len(change(X))])


def test_a_model_from_the_command_line_takes_a_frame_with_integer_labels(fitted):
    old, new = (visits(seed).drop(columns="patient") for seed in (0, 1))
    saved = sp.load(fitted(old))
    assert sp.verify(saved, old.drop(columns="ill"), old.ill)
    assert sp.certify_saved(saved, new.drop(columns="ill"), new.ill).certificate.error_at_most < 0.1


def test_new_visits_of_old_patients_are_refused(cli, fitted, tmp_path):
    model, new = fitted(visits(0), "--group", "patient"), tmp_path / "new.csv"
    visits(1, range(90, 190)).to_csv(new, index=False)
    assert "10 of these 100 groups" in cli("test", model, new).err
    assert cli("test", model, new, "--renumbered", "--json").json["examples"] == 100
    visits(1, range(100, 200)).to_csv(new, index=False)
    assert cli("test", model, new).status == 0
    with pytest.raises(sp.InputError, match="pass the groups"):
        sp.certify_saved(sp.load(model), visits(2), visits(2).ill)


def test_an_oversampled_class_is_refused():
    rng = np.random.default_rng(0)
    X = rng.random((400, 2))
    X, y = np.vstack([X[:300], X[rng.integers(300, 400, 300)]]), np.arange(600) // 300
    with pytest.raises(sp.InputError, match="oversampled"):
        sp.certify(DecisionTreeClassifier(), X, y)


@pytest.mark.parametrize("learner", [GradientBoostingClassifier(n_estimators=3), MLPClassifier(2, tol=1)])
def test_a_learner_that_keeps_its_spent_randomness_verifies_once_saved(learner, tmp_path):
    X, y = visits(0)[["weight", "age"]], visits(0).ill
    sp.save(sp.certify(learner, X, y), tmp_path / "m")
    assert sp.verify(sp.load(tmp_path / "m"), X, y)


def test_a_path_is_not_a_result():
    with pytest.raises(sp.InputError, match="result of certify or load"):
        sp.verify("my.model", [[0]], [0])


def test_several_chains_of_one_problem_are_one_draw(cli, tmp_path):
    traces, path, model = sp.draw_task("copy:8", 200, seed=0), tmp_path / "samples.jsonl", tmp_path / "m"
    records = [
        {"problem_id": number, "sample": sample, "prompt": prompt, "chain": chain}
        for number, (prompt, chain) in enumerate(zip(traces.prompts, traces.chains, strict=True))
        for sample in range(1 + number % 3)
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    assert "--group problem_id" in cli("learn", path).err
    assert cli("learn", path, "--where", "sample=0", "--json").json["examples"] == 200
    result = cli("learn", path, "--group", "problem_id", "--out", model, "--json").json
    assert (result["examples"], result["certificate"]["unit"]) == (200, "group")
    assert cli("verify", model, path).status == 0
