"""Every feature at three sizes, through Python and the command line: python -m benchmarks.features [NAME...]

Each figure comes from a process of its own, whose working directory holds the feature's input.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import shatterproof as sp
from benchmarks.harness import print_table, prototype, run_process

ROOT = str(Path(__file__).resolve().parents[1])
WINDOW, STEPS = 24, 100


@dataclass(frozen=True)
class Feature:
    unit: str
    sizes: tuple[int, int, int]  # small, usual, and ten times the usual
    prepare: Callable[[int], object]  # writes the input
    command: str
    python: Callable[[int], object]  # the same job, reading included
    peer: Callable[[int], object] | None = None


def write_traces(prompts, chains, name="traces.txt"):
    Path(name).write_text("\n".join(map(str.__add__, prompts, chains, strict=True)))


def write_task(task, size, seed=0, name="traces.txt"):
    traces = sp.draw_task(task, size, seed=seed)
    write_traces(traces.prompts, traces.chains, name)


def sums(size):
    write_task("addition:9", size)


def sums_and_model(size):
    sums(size)
    write_task("addition:12", size, 1, "new.txt")
    sp.save(learn(sp.RuleLearner()), "saved.model")


def bits(size):
    from benchmarks.linear import workload

    prompts, chains = ((part + ord("0")).view(f"S{part.shape[1]}") for part in workload(WINDOW, STEPS, size))
    write_traces((f"{row[0].decode()}=" for row in prompts), (row[0].decode() for row in chains))


def table(size):
    import pandas as pd

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(size, 18)).round(3)).add_prefix("x")
    frame["shop"], frame["colour"] = rng.choice(list("abcdefgh"), (2, size))
    frame["label"] = np.where(frame.x0 * frame.x1 + (frame.shop < "d") + frame.x2 > 0, "yes", "no")
    frame.to_csv("table.csv", index=False)


def table_and_model(size):
    table(size)
    run_process("-m", "shatterproof", "certify", "table.csv", "--target", "label", "--out", "saved.model")


def log(size):
    import pandas as pd

    rng = np.random.default_rng(0)
    right = {name: (rng.random(size) < chance).astype(int) for name, chance in (("a", 0.9), ("b", 0.89))}
    pd.DataFrame({"doc_id": np.arange(size), **right}).to_csv("log.csv", index=False)


def graph(size):
    rng = np.random.default_rng(0)
    edges = (size / 5 * rng.random((size, 2)) ** 2).astype(int)
    np.savetxt("graph.txt", edges, "%d")


def matrix(size):
    np.savetxt("class.csv", np.random.default_rng(0).integers(2, size=(size, 16)), "%d", ",")


def grid(size):
    settings = {"task": "separation:linear", "learners": ["chain"], "steps": [16], "examples": [4, 16]}
    settings |= {"seeds": size // 2, "test_examples": 50}
    Path("grid.toml").write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in settings.items()))


def nothing(size):
    pass


def columns(name="traces.txt"):
    traces = sp.read_traces(name)
    return traces.prompts, traces.chains


def frame(name):
    import pandas as pd

    return pd.read_csv(name)


def learn(learner):
    return sp.certify(learner, *columns(), seed=0)


def learn_window(size):
    from shatterproof.learners.choices import named_learner

    return learn(named_learner("window", window=12, tokens="characters"))


def certify_table(size):
    rows = frame("table.csv")
    return sp.CertifiedClassifier(random_state=0).fit(rows.drop(columns="label"), rows.label)


def certify_log(size):
    right = frame("log.csv").a
    return sp.bounds.holdout(errors=int((right == 0).sum()), n=len(right))


def measure_information(size):
    hypotheses, info = sp.named_class("thresholds:8"), sp.information
    labelled = info.Distribution.labelled_by(hypotheses.matrix[4])
    return info.gap_bounds(info.measure(info.ERM(hypotheses), labelled, size))


def prototype_fit(size):
    """The prototype fits an eighth of the traces, and certifies nothing."""
    return prototype("rule_learner").fit(list(zip(*columns(), strict=True))[: size // 8])


def prototype_vc(size):
    return prototype("exact_vc").graph_vc_dimension(np.loadtxt("graph.txt", int))


def split_by_hand(size):
    """Boosted trees on an 80/20 split, in pandas and scikit-learn."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    rows = frame("table.csv").astype({"shop": "category", "colour": "category"})
    X, y, cut = rows.drop(columns="label"), rows.label, size * 4 // 5
    return HistGradientBoostingClassifier().fit(X[:cut], y[:cut]).score(X[cut:], y[cut:])


USUAL, LARGE = (1000, 10_000, 100_000), (1000, 100_000, 1_000_000)
FEATURES = {
    "learn": Feature(
        "traces", USUAL, sums, "learn traces.txt --seed 0", lambda _: learn(sp.RuleLearner()), prototype_fit
    ),
    "verify": Feature(
        "traces",
        USUAL,
        sums_and_model,
        "verify saved.model traces.txt",
        lambda _: sp.verify(sp.load("saved.model"), *columns()),
    ),
    "generate": Feature(
        "prompts",
        USUAL,
        sums_and_model,
        "generate saved.model --prompts traces.txt",
        lambda _: sp.load("saved.model").model.predict(columns()[0]),
    ),
    "test": Feature(
        "traces",
        USUAL,
        sums_and_model,
        "test saved.model new.txt",
        lambda _: sp.certify_saved(sp.load("saved.model"), *columns("new.txt")),
    ),
    "linear": Feature(
        "traces",
        USUAL,
        bits,
        f"learn traces.txt --learner linear --window {WINDOW} --seed 0",
        lambda _: learn(sp.LinearAutoregressor(WINDOW)),
    ),
    "window": Feature(
        "traces",
        USUAL,
        lambda size: write_task("copy:8", size),
        "learn traces.txt --learner window --window 12 --seed 0",
        learn_window,
    ),
    "certify": Feature(
        "rows", USUAL, table, "certify table.csv --target label --seed 0", certify_table, split_by_hand
    ),
    "predict": Feature(
        "rows",
        USUAL,
        table_and_model,
        "predict saved.model table.csv",
        lambda _: sp.load("saved.model").model.predict(frame("table.csv").drop(columns="label")),
    ),
    "log": Feature("items", LARGE, log, "certify log.csv --correct a", certify_log),
    "compare": Feature(
        "items",
        LARGE,
        log,
        "compare log.csv --correct a b",
        lambda _: sp.compare(frame("log.csv")[["a", "b"]]),
    ),
    "vc": Feature(
        "edges",
        LARGE,
        graph,
        "dims --graph graph.txt --only vc",
        lambda _: sp.vc_dimension(sp.read_graph("graph.txt")),
        prototype_vc,
    ),
    "dims": Feature(
        "rows",
        (20, 100, 1000),
        matrix,
        "dims class.csv",
        lambda _: sp.all_dimensions(sp.read_matrix("class.csv")),
    ),
    "info": Feature(
        "examples",
        (2, 5, 50),
        nothing,
        "info --class thresholds:8 --learner erm --target 4 --examples {size}",
        measure_information,
    ),
    "plan": Feature(
        "VC",
        (1, 100, 1000),
        nothing,
        "plan --epsilon 0.01 --vc {size}",
        lambda size: sp.plan(epsilon=0.01, vc=size),
    ),
    "sweep": Feature(
        "cells", (10, 1000, 10_000), grid, "sweep grid.toml --out out", lambda _: sp.sweep("grid.toml")
    ),
}


def time_call(name, role, size):
    """Print the seconds of a second call, after the first has imported and compiled what it needs."""
    call = getattr(FEATURES[name], role)
    call(size)
    start = time.perf_counter()
    call(size)
    print(time.perf_counter() - start)


def measure_call(name, role, size):
    code = f"import sys; sys.path.insert(0, {ROOT!r}); from benchmarks.features import time_call"
    _, megabytes, seconds = run_process("-c", f"{code}; time_call({name!r}, {role!r}, {size})")
    return cost(float(seconds), megabytes)


def cost(seconds, megabytes):
    return f"{seconds:.2g} s, {megabytes:.0f} MB" if seconds < 10 else f"{seconds:.0f} s, {megabytes:.0f} MB"


def row(name, size):
    feature = FEATURES[name]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        feature.prepare(size)
        python = measure_call(name, "python", size)
        command = cost(*run_process("-m", "shatterproof", *feature.command.format(size=size).split())[:2])
        present = feature.peer is split_by_hand or (feature.peer and prototype("exact_vc"))
        peer = measure_call(name, "peer", size) if present else None
    return name, f"{size:,} {feature.unit}", python, command, peer


if __name__ == "__main__":
    print(f"--help: {cost(*run_process('-m', 'shatterproof', '--help')[:2])}")
    rows = (row(name, size) for name in sys.argv[1:] or FEATURES for size in FEATURES[name].sizes)
    print_table(["feature", "size", "Python, warm", "command", "peer, warm"], rows)
