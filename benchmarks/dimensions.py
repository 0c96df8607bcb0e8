"""Exact dimensions against their peers: ``python -m benchmarks.dimensions [vc unseen plain reach memory]``.

The stand-in is our own C++ in the manner of Coudert et al. (2024), whose program was not run. It and the
Numba prototype are in ``../shared/prototypes``, and their columns are empty where that folder is absent.
"""

import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy.spatial import KDTree
from sklearn.datasets import load_digits, load_iris, load_wine

from benchmarks import plain_searches
from benchmarks.harness import SHARED, best_time, print_table, prototype, run_process
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import intervals, linear, stumps
from shatterproof.dimensions.growth import growth_function
from shatterproof.dimensions.registry import DIMENSIONS
from shatterproof.dimensions.vc import vc_dimension

CAP = 20  # seconds for the stand-in
MEASURES = DIMENSIONS | {
    "growth": lambda hypotheses, m=8, *, time_limit: growth_function(hypotheses, m, time_limit)
}


def random_class(rows, points, labels=2, seed=0):
    return np.random.default_rng(seed).integers(0, labels, (rows, points))


def power_law_graph(vertices, edges, seed):
    weights = np.arange(10, vertices + 10) ** -0.7
    return np.random.default_rng(seed).choice(vertices, (edges, 2), p=weights / weights.sum())


def tuning_inputs():
    """Yield a name, whether it is a graph, and its edges or matrix."""
    for path in sorted((SHARED / "data" / "graphs").glob("*.txt.gz")):
        yield path.name.removesuffix(".txt.gz"), True, np.loadtxt(path, np.int64)
    yield "random 200 by 40", False, random_class(200, 40)
    yield "random 2000 by 32", False, random_class(2000, 32)
    yield "linear:4", False, linear(4).matrix
    yield "iris stumps", False, stumps(load_iris().data).matrix
    yield "wine stumps", False, stumps(load_wine().data).matrix


def unseen_inputs():
    rng = np.random.default_rng(7)
    yield "power-law graph, 400,000 edges", True, power_law_graph(80_000, 400_000, seed=7)
    yield "uniform graph, 100,000 edges", True, rng.integers(0, 4000, (100_000, 2))
    yield (
        "balls in 3 dimensions",
        True,
        KDTree(rng.random((2000, 3))).query_pairs(0.16, output_type="ndarray"),
    )
    yield "random 900 by 36", False, random_class(900, 36, seed=7)
    yield "random 1500 by 120, 15% ones", False, rng.random((1500, 120)) < 0.15
    yield "halfspaces, 5000 by 30", False, rng.normal(size=(5000, 4)) @ rng.normal(size=(4, 30)) > 0
    yield "intervals:90", False, intervals(90).matrix
    yield "digits, pixels above 7", False, load_digits().data > 7


def build_standin(folder):
    source = SHARED / "prototypes" / "vc_standin.cpp"
    if not (source.exists() and shutil.which("g++")):
        return None
    subprocess.run(["g++", "-O3", "-march=native", "-w", source, "-o", folder / "standin"], check=True)
    return folder / "standin"


def standin_seconds(program, hypotheses, expected):
    """Return the time that the stand-in reports, which leaves out its reading, or the cap."""
    rows, columns = (
        hypotheses.matrix if hypotheses.sparse is None else hypotheses.sparse.to_scipy()
    ).nonzero()
    path, (height, width) = program.with_name("class.txt"), hypotheses.shape
    np.savetxt(
        path, np.column_stack((rows, columns)), "%d", header=f"{height} {width} {len(rows)}", comments=""
    )
    times = []
    while len(times) < 3 and sum(times) < 0.5:
        try:
            _, value, seconds = subprocess.check_output([program, path], timeout=CAP + 0.5, text=True).split()
        except subprocess.TimeoutExpired:
            return float(CAP)
        assert int(value) == expected
        times.append(float(seconds))
    return min(times)


def warm_time(call):
    return best_time(call, repeats=7 if best_time(call, repeats=1) < 0.3 else 1)


def compare_vc(inputs):
    """Against the stand-in, one thread on a loaded class. Against the prototype, all cores from an array."""
    peer, over_standin, over_prototype = prototype("exact_vc"), [], []

    def row(program, name, is_graph, data):
        build = partial(FiniteClass.from_graph if is_graph else FiniteClass, data)
        hypotheses = build()
        result = vc_dimension(hypotheses)
        assert result == vc_dimension(hypotheses, threads=1)
        alone = warm_time(lambda: vc_dimension(hypotheses, threads=1))
        together = warm_time(lambda: vc_dimension(build()))
        standin = program and standin_seconds(program, hypotheses, result.value)
        over_standin.append((standin or 0, standin and standin / alone))
        theirs = None
        if peer:
            solve = partial(peer.graph_vc_dimension if is_graph else peer.vc_dimension, data)
            assert solve() == result.value
            theirs = warm_time(solve)
            over_prototype.append(theirs / together)
        return (
            name,
            result.value,
            alone,
            standin,
            over_standin[-1][1],
            together,
            theirs,
            theirs and theirs / together,
        )

    with tempfile.TemporaryDirectory() as folder:
        program = build_standin(Path(folder))
        headers = [
            "input",
            "VC",
            "one thread, s",
            "stand-in, s",
            "ratio",
            "all cores, s",
            "prototype, s",
            "ratio",
        ]
        print_table(headers, (row(program, *entry) for entry in inputs))
    if program:
        least = min(ratio for seconds, ratio in over_standin if seconds > 0.02)
        mean = geometric_mean(ratio for seconds, ratio in over_standin if seconds > 1)
        print(
            f"\nStand-in: at least {least:.1f}x where it takes over 20 ms; mean {mean:.0f}x where over 1 s."
        )
    if peer:
        print(f"Prototype: geometric mean {geometric_mean(over_prototype):.1f}x.")


def compare_plain():
    def row(name, label, matrix, *arguments):
        hypotheses, start = FiniteClass(matrix), time.process_time()
        expected = getattr(plain_searches, "natarajan" if name == "dual_vc" else name)(
            matrix.T if name == "dual_vc" else matrix, *arguments
        )
        plain = time.process_time() - start
        measure = partial(MEASURES[name], hypotheses, *arguments, time_limit=None)
        assert measure().value == expected
        ours = min(timeit.repeat(measure, timer=time.process_time, number=1))
        return name, label, expected, ours, plain, round(plain / ours)

    cases = [
        ("dual_vc", "random 32 by 100", random_class(32, 100)),
        ("littlestone", "random 200 by 15", random_class(200, 15)),
        ("littlestone", "linear:4", linear(4).matrix),
        ("natarajan", "random 300 by 16, 3 labels", random_class(300, 16, labels=3)),
        ("star", "random 80 by 18", random_class(80, 18)),
        ("hollow_star", "random 80 by 18", random_class(80, 18)),
        ("growth", "random 200 by 20, m = 8", random_class(200, 20), 8),
        ("growth", "random 2000 by 17, m = 11", random_class(2000, 17), 11),
    ]
    print_table(
        ["dimension", "class", "value", "CPU s", "plain Python, CPU s", "ratio"],
        (row(*case) for case in cases),
    )


REACH = {
    "linear": [("littlestone", linear, 4), ("vc", linear, 5), ("littlestone", linear, 5)],
    "vc": [("vc", 2000, 64), ("vc", 2000, 74)],
    "littlestone": [("littlestone", 1_000_000, 64)],
    "natarajan": [("natarajan", 2000, 40)],
    "star": [("star", 200, 50)],
    "hollow_star": [("hollow_star", 200, 56)],
    "growth": [("growth", 300, 48)],
}


def reach(groups):
    """Time the largest classes known to be solved within a minute."""

    def row(name, kind, size):
        labels = 3 if name == "natarajan" else 2
        hypotheses = linear(size) if kind is linear else FiniteClass(random_class(kind, size, labels))
        MEASURES[name](FiniteClass(random_class(40, 12, labels)), time_limit=None)
        start = time.process_time()
        result = MEASURES[name](hypotheses, time_limit=None)
        label = f"linear:{size}" if kind is linear else f"random {kind:,} by {size:,}"
        return name, label, str(result), time.process_time() - start

    print_table(
        ["dimension", "class", "value", "CPU s"], (row(*case) for group in groups for case in REACH[group])
    )


def memory():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.txt"
        np.savetxt(path, power_law_graph(200_000, 10**6, seed=0), "%d")
        runs = {"--only vc": ["--only", "vc"], "every dimension, 1 s each": ["--time-limit", 1]}
        print_table(
            ["shatterproof dims on 10^6 edges", "s", "peak MB"],
            (
                (name, *run_process("-m", "shatterproof", "dims", "--graph", path, *flags)[:2])
                for name, flags in runs.items()
            ),
        )


def main(parts):
    for part in parts or ["vc", "unseen", "plain", "reach", "memory"]:
        if part.startswith("reach"):  # or one group, as reach:star
            reach(part.split(":")[1:] or REACH)
        elif part in ("vc", "unseen"):
            compare_vc(tuning_inputs() if part == "vc" else unseen_inputs())
        else:
            {"plain": compare_plain, "memory": memory}[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
