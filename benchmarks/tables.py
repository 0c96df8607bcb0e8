"""Tables and logs: tightness against one split, the choice of model, time and memory.

python -m benchmarks.tables [tightness] [mushroom] [compression] [models] [time] [scale]
"""

import json
import os
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean, median

import duckdb
import numpy as np
from sklearn import datasets

import shatterproof as sp
from benchmarks.harness import SHARED, print_table, run_process
from shatterproof.io.table_source import TableSource

SEEDS = range(5)
BY_HAND = """
import sys, pandas, scipy.special
right = pandas.read_csv(sys.argv[1])["ok"]
print(scipy.special.betaincinv((~right).sum() + 1, right.sum(), 0.95))
"""
PUBLISHED = {
    "mushroom": ("mushroom.data", TableSource(target="1", header=False)),
    "bank marketing": ("bank_marketing.csv", TableSource(target="y")),
    "adult": ("adult_train.csv", TableSource(target="15", header=False)),
    "penguin species": ("penguins.csv", TableSource(target="species")),
    "penguin sex": ("penguins.csv", TableSource(target="sex", where=("sex!=NA",))),
}


@cache
def tables():
    found = {}
    for name, (file, source) in PUBLISHED.items():
        if (path := SHARED / "data" / "tables" / file).exists():
            examples = source.read_to_fit(path).examples
            found[name] = examples.X, examples.y
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        found[name.replace("_", " ")] = X, y.to_numpy()
    return found


def parts(X, y, seed, share):
    """Return a random `share` of the rows, and the rest."""
    order = np.random.default_rng(seed).permutation(len(y))
    return [(X.iloc[rows], y[rows]) for rows in np.split(order, [int(share * len(y))])]


def split(X, y, seed, model="auto"):
    """Return the model and the bound of one 80/20 split."""
    train, (rows, labels) = parts(X, y, seed, 0.8)
    fitted = sp.TableClassifier(model, seed).fit(*train)
    return fitted, sp.bounds.holdout(errors=int((fitted.predict(rows) != labels).sum()), n=len(labels))


def ladder(X, y, seed, model="auto", method="auto"):
    result = sp.certify(sp.TableClassifier(model, sample_rows=len(y)), X, y, seed=seed, method=method)
    return result.model, result.certificate.error_at_most


def median_bound(way, X, y):
    return median(way(X, y, seed)[1] for seed in SEEDS)


def fresh_error(way, X, y):
    """Run on three quarters of the rows, and return the model's mean error on the quarter set aside."""
    samples = (parts(X, y, 100 + seed, 0.75) for seed in SEEDS)
    return float(
        np.mean([1 - way(*used, seed)[0].score(*aside) for seed, (used, aside) in enumerate(samples)])
    )


def tightness():
    rows = []
    for name, (X, y) in tables().items():
        ours, theirs = median_bound(ladder, X, y), median_bound(split, X, y)
        errors = fresh_error(ladder, X, y), fresh_error(split, X, y)
        rows.append([name, len(y), ours, theirs, ours / theirs, *errors])
    rows.append(["geometric mean", None, None, None, geometric_mean(row[4] for row in rows), None, None])
    print_table(["table", "rows", "ladder", "80/20", "ratio", "ladder's error", "80/20's error"], rows)


def mushroom():
    if "mushroom" in tables():
        found = np.array([ladder(*tables()["mushroom"], seed)[1] for seed in range(40)])
        row = [float(np.median(found)), float(found.max()), f"{(found <= 0.001).sum()} of {len(found)}"]
        print_table(["mushroom: median bound", "worst", "seeds at most 0.001"], [row])


def compression():
    way = partial(ladder, method="compression")
    print_table(
        ["table", "Pick-to-Learn"], ([name, median_bound(way, *table)] for name, table in tables().items())
    )


def models():
    names = ["blend", "boosting", "forest", "extra-trees", "logistic", "svm", "knn", "tree"]
    found = np.array(
        [[median_bound(partial(ladder, model=name), *table) for table in tables().values()] for name in names]
    )
    over_best = found / found.min(axis=0)
    rows = (
        [name, geometric_mean(ratios), max(ratios)] for name, ratios in zip(names, over_best, strict=True)
    )
    print_table(["model", "bound over the best model's: geometric mean", "worst"], rows)


def spent():
    """Return the processor time of this process and its children, which other work disturbs little."""
    return sum(os.times()[:4])


def cpu_seconds(call):
    start = spent()
    call()
    return spent() - start


def time():
    def row(name, X, y):
        plain = min(cpu_seconds(lambda: sp.TableClassifier().fit(X, y).predict(X)) for _ in range(2))
        certified = median(cpu_seconds(partial(ladder, X, y, seed)) for seed in range(3))
        return [name, plain, certified, 2.5 * plain + 1]

    drawn = {
        f"synthetic, {n:,} rows": datasets.make_classification(n, random_state=0) for n in (15_000, 100_000)
    }
    rows = (row(name, *table) for name, table in (tables() | drawn).items())
    print_table(["table", "plain fit and prediction, CPU s", "certify, CPU s", "2.5 times plain + 1"], rows)


def scale():
    numbers = ", ".join(f"random() * 2 - 1 AS x{column}" for column in range(17))
    features = f"SELECT {numbers}, 'k' || (random() * 8)::INT AS kind, 'p' || (random() * 99)::INT AS place"
    label = "x0 * x1 + 0.3 * (x2 + (kind = 'k1')::INT) + 0.2 * random() > 0.1"
    results = (
        "i AS doc_id, i % 100 AS label, (i + (random() < 0.02)::INT) % 100 AS guess, random() > 0.02 AS ok"
    )
    queries = {
        "table.csv": f"SELECT *, {label} AS y FROM ({features} FROM range(1000000))",
        "log.csv": f"SELECT {results} FROM range(10000000) AS items(i)",
        "log.jsonl": f"SELECT {results} FROM range(1000000) AS items(i)",
    }
    runs = [
        ("10^6 rows by 20 columns", "table.csv", "--target y"),
        ("10^7 rows of CSV", "log.csv", "--correct ok"),
        ("10^7 rows of CSV", "log.csv", "--target label --predicted guess --by label"),
        ("10^6 rows of JSON Lines", "log.jsonl", "--target label --predicted guess --by label"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for file, query in queries.items():
            duckdb.execute(f"COPY ({query}) TO '{Path(folder, file)}'")

        def row(name, file, options):
            command = ["-m", "shatterproof", "certify", Path(folder, file), *options.split(), "--json"]
            start, (_, megabytes, output) = spent(), run_process(*command)
            seconds, bound = spent() - start, json.loads(output)["certificate"]["error_at_most"]
            return [name, f"`{options}`", seconds, round(megabytes), bound]

        print_table(["input", "options", "CPU s", "peak MB", "bound"], (row(*run) for run in runs))
        start, (_, megabytes, _) = spent(), run_process("-c", BY_HAND, Path(folder, "log.csv"))
        print(
            f"\nThe first log in pandas and SciPy, unchecked: {spent() - start:.3g} CPU s, {megabytes:.0f} MB"
        )


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (tightness, mushroom, compression, models, time, scale)
    }
    for name in sys.argv[1:] or sections:
        sections[name]()
