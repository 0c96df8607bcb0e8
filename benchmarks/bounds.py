"""The bounds, ``plan``, ``compare`` and the optimal learners: ``python -m benchmarks.bounds [PART...]``."""

import sys
import tempfile
from functools import partial
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import best_time, print_table, run_process
from shatterproof import bounds
from shatterproof.certification.comparison import compare
from shatterproof.classes.standard import intervals, singletons, thresholds
from shatterproof.learners.finite import projection_learner
from shatterproof.learners.majority import MajorityClassifier
from shatterproof.learners.subsamples import count_voters

N = 10**7
MODELS = [f"m{model}" for model in range(10)]


def time_bounds():
    calls = {
        "holdout": lambda k: bounds.holdout(errors=k, n=N),
        "compression": lambda k: bounds.compression(kernel_size=k, n=N),
        "littlestone_warmuth": lambda k: bounds.littlestone_warmuth(kernel_size=k // 2, errors=k // 2, n=N),
        "stable_compression": lambda k: bounds.stable_compression(max_size=k, n=N),
        "hypergeometric": lambda k: bounds.hypergeometric(errors=k, n=N, vc=100, exact_growth=True),
    }
    counts = (0, 10, 1000, 10**5, N // 2, N - 2)
    rows = ([name, *(1e3 * best_time(partial(call, k), 10) for k in counts)] for name, call in calls.items())
    print_table(["ms at n = 10^7, by count", *(f"{k:,}" for k in counts)], rows)


def time_plans():
    plans = (
        "--epsilon 0.01",
        "--epsilon 0.05 --vc 10",
        "--epsilon 0.001 --vc 1000 --kernel 100 --steps 1000",
        "--epsilon 0.05 --vc 100 --kernel 10 --errors 0.04",
    )

    def seconds(options):
        return min(run_process("-m", "shatterproof", "plan", *options.split())[0] for _ in range(3))

    print_table(["plan, whole process", "seconds"], ([f"`{options}`", seconds(options)] for options in plans))


def results(items):
    random = np.random.default_rng(0)
    return {name: random.random(items) < 0.8 + 0.001 * place for place, name in enumerate(MODELS)}


def time_comparisons():
    log = {"id": np.arange(10**6), "topic": np.arange(10**6) % 100} | results(10**6)
    database = duckdb.connect()
    database.register("log", log)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for suffix in "csv", "jsonl":
            database.execute("COPY log TO ?", [str(folder / f"log.{suffix}")])
        for model in MODELS:
            shuffled = f"SELECT id, {model} AS ok FROM log ORDER BY hash(id, '{model}')"
            database.execute(f"COPY ({shuffled}) TO ?", [str(folder / f"{model}.csv")])
        runs = {
            "one CSV file": [folder / "log.csv", "--correct", *MODELS],
            "one CSV file, 100 slices": [folder / "log.csv", "--by", "topic", "--correct", *MODELS],
            "one JSON Lines file, 100 slices": [folder / "log.jsonl", "--by", "topic", "--correct", *MODELS],
            "ten shuffled CSV files": [*(folder / f"{model}.csv" for model in MODELS), "--correct", "ok"],
        }
        rows = ([name, *run_process("-m", "shatterproof", "compare", *run)[:2]] for name, run in runs.items())
        print_table(["10^6 items, 10 models, whole process", "seconds", "MB"], rows)


def time_comparisons_in_memory():
    def with_scipy(correct):
        for first, second in combinations(correct.values(), 2):
            wins, differ = np.count_nonzero(first & ~second), np.count_nonzero(first != second)
            stats.binomtest(wins, differ).proportion_ci(1 - 0.05 / 45)

    rows = (
        [f"{items:,}", *(1e3 * best_time(partial(call, results(items))) for call in (compare, with_scipy))]
        for items in (1000, 10**6)
    )
    print_table(["items, 10 models", "`compare`, ms", "SciPy's `binomtest` on each pair, ms"], rows)


def time_votes():
    def row(name, load):
        X, X_test, y, y_test = train_test_split(*load(return_X_y=True), test_size=0.4, random_state=0)
        models = [DecisionTreeClassifier()]
        models += [MajorityClassifier(scheme=scheme) for scheme in ("three", "hanneke", "bagging")]
        models.append(BaggingClassifier(n_estimators=count_voters("bagging", len(y))))
        cells = [f"{name} ({len(y):,} rows)"]
        for model in models:
            seconds = best_time(partial(model.set_params(random_state=0).fit, X, y), 2)
            cells.append(f"{1 - model.score(X_test, y_test):.3f} in {seconds:.2g} s")
        return cells

    headers = ["test error, fit time", "one tree", "three", "hanneke", "bagging", "`BaggingClassifier`"]
    print_table(headers, [row("digits", load_digits), row("breast cancer", load_breast_cancer)])


def time_projections():
    def seconds(hypotheses, k, n):
        points = np.random.default_rng(0).integers(hypotheses.shape[1], size=n)
        labels = hypotheses.matrix[len(hypotheses) // 3, points]
        return best_time(partial(projection_learner, hypotheses, points, labels, projection_number=k, seed=0))

    classes = {
        "thresholds on 2,000 points": (thresholds(2000), 2),
        "intervals on 200 points, or none": (intervals(200, empty=True), 3),
        "singletons on 10 points": (singletons(10), 10),
    }
    sizes = (100, 1000, 10**5)
    rows = ([name, k, *(seconds(H, k, n) for n in sizes)] for name, (H, k) in classes.items())
    print_table(["projection learner, seconds", "k", *(f"n = {n:,}" for n in sizes)], rows)


PARTS = {
    "bounds": [time_bounds],
    "plan": [time_plans],
    "compare": [time_comparisons, time_comparisons_in_memory],
    "learners": [time_votes, time_projections],
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        for measure in PARTS[part]:
            measure()
