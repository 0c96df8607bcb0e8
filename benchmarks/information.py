"""Exact information measures against plain enumeration, and the largest sizes that they reach.

python -m benchmarks.information [speed] [reach] [largest] [estimates]
"""

import json
import sys
import time
from functools import cache, partial

lazy from sklearn.datasets import load_breast_cancer
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.neighbors import KNeighborsClassifier
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler
lazy from sklearn.tree import DecisionTreeClassifier

import shatterproof as sp
from benchmarks.harness import best_time, print_table, run_process
from shatterproof.information import Distribution, classifier_leak, measure, named_learner
from tests.information import plain


def case(name, target, noise=0.0):
    hypotheses = sp.named_class(name)
    return hypotheses, Distribution.labelled_by(hypotheses.matrix[target], noise=noise)


def last_positive(points, labels):
    """A learner that reads its sample's order: 1 from the last positive example upwards."""
    start = next((x for x, y in zip(points[::-1], labels[::-1], strict=True) if y), 4)
    return tuple(int(x >= start) for x in range(4))


def speed():
    """The peer remembers its learner's answers, so it pays only for the enumeration."""
    for learner, name, target, noise, n in [
        ("erm", "thresholds:2", 1, 0, 6),
        ("erm", "thresholds:4", 2, 0, 4),
        ("erm", "thresholds:18", 9, 0, 2),
        ("erm", "thresholds:300", 150, 0, 1),
        ("erm", "linear:3", 60, 0, 3),
        ("erm", "intervals:3", 4, 0.1, 3),
        ("gibbs", "thresholds:3", 1, 0, 4),
        ("gibbs", "linear:3", 60, 0, 2),
        ("function", "thresholds:4", 1, 0, 4),
    ]:
        hypotheses, mu = case(name, target, noise)
        rows = plain.rows_of(hypotheses)
        if learner == "function":
            ours, theirs, rows = last_positive, lambda s: {last_positive(*zip(*s, strict=True)): 1.0}, ()
        else:
            ours = named_learner(learner, hypotheses)
            theirs = plain.erm(rows) if learner == "erm" else plain.gibbs(rows, 1.0)
        start = time.perf_counter()
        expected = plain.measures(cache(theirs), plain.chances_of(mu), n, rows)
        slow = time.perf_counter() - start
        found = measure(ours, mu, n, method="exact")
        fast = best_time(partial(measure, ours, mu, n, method="exact"))
        worst = max(abs(getattr(found, key) - value) for key, value in expected.items())
        yield learner, name + (f", noise {noise}" if noise else ""), n, slow, fast, round(slow / fast), worst


def command(learner, name, target, n, noise=0.0):
    options = {"class": name, "learner": learner, "target": target, "examples": n, "noise": noise}
    arguments = [f"--{option}={value}" for option, value in options.items()]
    seconds, megabytes, output = run_process("-m", "shatterproof", "info", *arguments, "--json")
    found = json.loads(output)
    return learner, name, target, noise, n, found["exact"], found["cmi"], seconds, round(megabytes)


def reach():
    """ERM on linear:3 at n = 10: the slowest of all 104 targets, and three of them as whole commands."""
    seconds = {}
    for target in range(104):
        hypotheses, mu = case("linear:3", target)
        seconds[target] = best_time(
            partial(measure, sp.information.ERM(hypotheses), mu, 10, method="exact"), 1
        )
    ranked = sorted(seconds, key=seconds.get)
    for target in ranked[52], 103, ranked[-1]:
        yield command("erm", "linear:3", target, 10)


def largest():
    """Large sizes that are exact under the default limit."""
    yield command("erm", "linear:3", 101, 11)
    yield command("erm", "linear:3", 60, 30)
    yield command("erm", "linear:4", 1000, 12)
    yield command("erm", "linear:5", 50000, 3)
    yield command("erm", "thresholds:16", 8, 300)
    yield command("erm", "thresholds:4", 2, 8, noise=0.1)
    yield command("leaky", "linear:3", 60, 8)
    yield command("gibbs", "linear:3", 60, 6)
    yield command("majority", "thresholds:4", 2, 8)


def estimates():
    X, y = load_breast_cancer(return_X_y=True)
    for name, classifier in {
        "stump": DecisionTreeClassifier(max_depth=1),
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
        "full tree": DecisionTreeClassifier(),
        "nearest neighbour": KNeighborsClassifier(1),
    }.items():
        start = time.perf_counter()
        leak = classifier_leak(classifier, X, y)
        figures = leak.evaluated_cmi.value, leak.evaluated_cmi.near_ceiling, leak.pairwise_cmi.value
        yield (
            name,
            *figures,
            leak.estimated_bounds["pairwise_cmi"],
            leak.gap.value,
            time.perf_counter() - start,
        )


COMMAND = ["learner", "class", "target", "noise", "n", "exact", "CMI", "seconds", "peak MB"]
TABLES = {
    speed: ["learner", "class", "n", "plain, s", "shatterproof, s", "ratio", "largest difference"],
    reach: COMMAND,
    largest: COMMAND,
    estimates: ["classifier", "evaluated CMI", "flagged", "pairwise CMI", "its bound", "gap", "seconds"],
}

if __name__ == "__main__":
    for rows, headers in TABLES.items():
        if rows.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print_table(headers, rows())
