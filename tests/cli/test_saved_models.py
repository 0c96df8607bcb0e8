"""`verify` and `test`, and model files that were altered or damaged."""

import json
import os
import random
from dataclasses import replace

import numpy as np
import pytest

import shatterproof as sp


def rewritten(model, target, change):
    """Copy a model file, letting `change` edit its header and arrays."""
    arrays = dict(np.load(model))
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    with target.open("wb") as stream:
        np.savez(stream, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return target


def test_the_data_verifies_in_any_order(cli, model, sums, tmp_path):
    (tmp_path / "sorted.txt").write_text("\r\n".join(sorted(sums.read_text().splitlines())))
    for data in sums, tmp_path / "sorted.txt":
        run = cli("verify", model, data, "--json")
        assert (run.status, run.json["valid"], run.json["unchecked"]) == (0, True, None)
        assert run.json["error_at_most"] == sp.load(model).certificate.error_at_most


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "2,999 traces, not 3,000"),
        (lambda lines: ["$1+1=3$", *lines[1:]], "changed"),
    ],
)
def test_altered_data_does_not_verify(cli, model, sums, tmp_path, change, message):
    (tmp_path / "data.txt").write_text("\n".join(change(sums.read_text().splitlines())))
    run = cli("verify", model, tmp_path / "data.txt")
    assert (run.status, message in run.out) == (1, True)


ALTERATIONS = {
    "seed": lambda header, _: header.update(seed=8),
    "error_at_most": lambda header, _: header["certificate"].update(error_at_most=1e-6),
    "share of delta": lambda header, _: header["certificate"]["candidates"][0].update(delta=0.05),
    "tested_on": lambda header, _: header["certificate"]["candidates"][0].update(tested_on=3000),
    "unit": lambda header, _: header["certificate"].update(unit="token"),
    "rung 1": lambda header, _: header["certificate"].update(delta=0.001),
    "fitted on other": lambda _, arrays: arrays.update(fitted_on=arrays["fitted_on"][1:]),
}


@pytest.mark.parametrize("what", ALTERATIONS)
def test_an_altered_claim_does_not_verify(cli, model, sums, tmp_path, what):
    run = cli("verify", rewritten(model, tmp_path / "m", ALTERATIONS[what]), sums)
    assert (run.status, what in run.out) == (1, True)


@pytest.mark.parametrize("other_release", [False, True])
def test_an_altered_rule_does_not_verify(cli, model, sums, tmp_path, other_release):
    saved, copies = sp.load(model), sp.draw_task("copy", 20, seed=0)
    versions = saved.versions | ({"learner": "0.0"} if other_release else {})
    sp.save(
        replace(saved, model=sp.RuleLearner().fit(copies.prompts, copies.chains), versions=versions),
        tmp_path / "m",
    )
    run = cli("verify", tmp_path / "m", sums)
    assert (run.status, ("errors" if other_release else "saved model is not") in run.out) == (1, True)


def test_a_fit_of_another_release_is_rescanned_and_says_so(cli, model, sums, tmp_path):
    saved, longer = sp.load(model), sp.draw_task("addition:30", 50, seed=0)
    other_fit = sp.RuleLearner().fit(longer.prompts, longer.chains)
    sp.save(replace(saved, model=other_fit, versions=saved.versions | {"learner": "0.0"}), tmp_path / "m")
    run = cli("verify", tmp_path / "m", sums, "--json")
    assert (run.status, run.json["valid"]) == (0, True)
    assert "learner 0.0" in run.json["unchecked"]


def test_a_newer_format_is_refused_by_name(cli, model, tmp_path):
    run = cli(
        "generate",
        rewritten(model, tmp_path / "m", lambda header, _: header.update(format_version=99)),
        "$1+1=",
    )
    assert (run.status, "format version 99" in run.err) == (2, True)


def test_loading_never_unpickles(model, tmp_path):
    path = rewritten(model, tmp_path / "m", lambda _, arrays: arrays.update(wrong=np.array([print], object)))
    with pytest.raises(sp.InputError, match="damaged"):
        sp.load(path)


def test_damaged_bytes_get_one_message(cli, model, tmp_path):
    whole, rng = model.read_bytes(), random.Random(0)
    for place in [0, 1, len(whole) - 1, *rng.sample(range(len(whole)), 40)]:
        for damaged in whole[:place], whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]:
            (tmp_path / "m").write_bytes(damaged)
            run = cli("generate", tmp_path / "m", "$15+27=")
            assert (run.status, run.out) == (0, "24$\n") or (run.status, run.err.count("\n")) == (2, 1)


def places_in(value):
    for key in (
        value.keys() if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_nonsense_in_the_header_never_gives_a_traceback(cli, model, sums, tmp_path, seed):
    rng = random.Random(seed)

    def spoil(header, arrays):
        holder, key = rng.choice(list(places_in(header)))
        holder[key] = rng.choice([None, -1, 0, 2**70, 1e308, "", "x", [], {}, [[1]], True])

    for _ in range(25):
        path = rewritten(model, tmp_path / "m", spoil)
        assert cli("generate", path, "$15+27=").status in (0, 2)
        assert cli("verify", path, sums).status in (0, 1, 2)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_save_leaves_the_earlier_file_whole(cli, sums, tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    (tmp_path / "m").write_text("earlier")
    monkeypatch.setattr(os, "fsync", fail)
    run = cli("learn", sums, "--out", tmp_path / "m")
    assert run.status == (2 if isinstance(fault, OSError) else 130)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_saved_model_is_certified_on_longer_inputs(cli, model, tmp_path, write_task):
    longer = write_task(tmp_path / "longer.txt", "addition:20", 299, seed=1)
    result = cli("test", model, longer, "--json", "--require", 0.01).json
    assert (result["examples"], result["learned"], result["wrong_lines"]) == (299, True, [])
    assert result["certificate"]["error_at_most"] == pytest.approx(1 - 0.05 ** (1 / 299))
    longer.write_text(longer.read_text() + "$2+2=5$\n")
    run = cli("test", model, longer, "--require", 0.01)
    assert (run.status, "300" in run.out.split("Wrong lines")[1]) == (1, True)


def test_the_training_file_is_refused_as_a_test(cli, model, sums):
    run = cli("test", model, sums)
    assert (run.status, "sums.txt: these are the traces that the model was trained on" in run.err) == (
        2,
        True,
    )
