"""Exact dimensions against their peers: ``python -m benchmarks.dimensions [PART...]``.

The parts are standin, prototype, plain, reach (or one group of it, as reach:star) and command.
The stand-in is our own C++ in the manner of Coudert et al. (2024), whose program was not run. It and the
Numba prototype are in ``../shared/prototypes``, and their columns are empty where that folder is absent.
"""

import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from unittest import mock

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

CAP = 20  # CPU seconds for the stand-in
MEASURES = DIMENSIONS | {
    "growth": lambda hypotheses, m=8, *, time_limit: growth_function(hypotheses, m, time_limit)
}


def random_class(rows, points, labels=2, seed=0):
    kind = np.int64 if rows * points < 10**8 else np.uint8
    return np.random.default_rng(seed).integers(0, labels, (rows, points), kind)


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
    """Return the CPU time that the stand-in reports, which leaves out its reading, or the cap."""
    ones = hypotheses.matrix if hypotheses.sparse is None else hypotheses.sparse.to_scipy()
    cells, (height, width) = np.column_stack(ones.nonzero()), hypotheses.shape
    path = program.with_name("class.txt")
    np.savetxt(path, cells, "%d", header=f"{height} {width} {len(cells)}", comments="")
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (CAP + 1, CAP + 1))
    times = []
    while len(times) < 3 and sum(times) < 0.5:
        run = subprocess.run([program, path], stdout=subprocess.PIPE, text=True, preexec_fn=limit)
        if run.returncode == -signal.SIGKILL:
            return float(CAP)
        _, value, seconds = run.stdout.split()
        assert int(value) == expected
        times.append(float(seconds))
    return min(CAP, *times)


def cpu_time(call):
    """Return the least CPU seconds of a warm call, over seven calls if it is quick."""
    times = timeit.repeat(call, timer=time.process_time, number=1, repeat=1)
    return min(times + timeit.repeat(call, timer=time.process_time, number=1, repeat=6 * (times[0] < 0.3)))


def build(is_graph, data):
    return FiniteClass.from_graph(data) if is_graph else FiniteClass(data)


def compare_standin():
    """One thread each, on a class that is already loaded."""
    ratios = []

    def row(program, name, is_graph, data):
        hypotheses = build(is_graph, data)
        value = vc_dimension(hypotheses, threads=1).value
        ours = cpu_time(lambda: vc_dimension(hypotheses, threads=1))
        if not program:
            return name, value, ours, None, None
        theirs = standin_seconds(program, hypotheses, value)
        ratios.append((theirs, theirs / ours))
        return name, value, ours, theirs if theirs < CAP else f">{CAP}", round(theirs / ours, 1)

    with tempfile.TemporaryDirectory() as folder:
        program = build_standin(Path(folder))
        for inputs in (tuning_inputs, unseen_inputs):
            ratios.clear()
            print_table(
                ["input", "VC", "CPU s", "stand-in, CPU s", "ratio"],
                (row(program, *case) for case in inputs()),
            )
            if program:
                least = min(ratio for seconds, ratio in ratios if seconds > 0.02)
                mean = geometric_mean(ratio for seconds, ratio in ratios if seconds > 1)
                print(f"\nAt least {least:.1f}x where it takes over 20 ms; mean {mean:.0f}x where over 1 s.")


def compare_prototype():
    """Wall-clock time on all cores, from an array of edges or cells. It needs a quiet machine."""
    peer, ratios = prototype("exact_vc"), []

    def warm_time(call):
        once = best_time(call, repeats=1)
        return best_time(call, repeats=7) if once < 0.3 else once

    def row(name, is_graph, data):
        result = vc_dimension(build(is_graph, data))
        assert result == vc_dimension(build(is_graph, data), threads=1)
        ours = warm_time(lambda: vc_dimension(build(is_graph, data)))
        if not peer:
            return name, result.value, ours, None, None
        solve = partial(peer.graph_vc_dimension if is_graph else peer.vc_dimension, data)
        assert solve() == result.value
        theirs = warm_time(solve)
        ratios.append(theirs / ours)
        return name, result.value, ours, theirs, theirs / ours

    for inputs in (tuning_inputs, unseen_inputs):
        ratios.clear()
        print_table(["input", "VC", "s", "prototype, s", "ratio"], (row(*case) for case in inputs()))
        if peer:
            print(f"\nGeometric mean {geometric_mean(ratios):.1f}x; least {min(ratios):.1f}x.")


def compare_plain():
    def row(name, label, matrix, *arguments):
        hypotheses, start = FiniteClass(matrix), time.process_time()
        expected = getattr(plain_searches, "natarajan" if name == "dual_vc" else name)(
            matrix.T if name == "dual_vc" else matrix, *arguments
        )
        plain = time.process_time() - start
        measure = partial(MEASURES[name], hypotheses, *arguments, time_limit=None)
        assert measure().value == expected
        ours = cpu_time(measure)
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
    "vc": [("vc", 2000, 70)],
    "littlestone": [("littlestone", 10_000_000, 64)],
    "natarajan": [("natarajan", 2000, 48)],
    "star": [("star", 200, 67)],
    "hollow_star": [("hollow_star", 200, 76)],
    "growth": [("growth", 300, 54)],
}


def reach(*groups):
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
        ["dimension", "class", "value", "CPU s"],
        (row(*case) for group in groups or REACH for case in REACH[group]),
    )


def command():
    """Time ``shatterproof dims`` as a whole, first with nothing compiled."""

    def row(name, *arguments):
        before = os.times()
        seconds, peak, _ = run_process("-m", "shatterproof", "dims", *arguments)
        after = os.times()
        return name, seconds, sum(after[2:4]) - sum(before[2:4]), round(peak)

    with tempfile.TemporaryDirectory() as folder:
        small, hard = Path(folder) / "small.csv", Path(folder) / "hard.csv"
        np.savetxt(small, random_class(100, 16), "%d", ",")
        np.savetxt(hard, random_class(2000, 64), "%d", ",")
        graphs = {edges: Path(folder) / f"{edges}.txt" for edges in (1000, 100_000, 1_000_000)}
        for edges, path in graphs.items():
            np.savetxt(path, power_law_graph(edges // 5, edges, seed=0), "%d")
        largest = ("--graph", graphs[1_000_000], "--only", "vc")
        cases = [
            ("random 100 by 16, first run", small),
            ("random 100 by 16", small),
            ("random 2000 by 64", hard),
            ("1,000,000 edges, `--only vc`, first run on a graph", *largest),
            ("1,000,000 edges, `--only vc`", *largest),
            *((f"{edges:,} edges", "--graph", path) for edges, path in graphs.items()),
        ]
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
            print_table(["`dims` on", "s", "CPU s", "peak MB"], (row(*case) for case in cases))


PARTS = {
    "standin": compare_standin,
    "prototype": compare_prototype,
    "plain": compare_plain,
    "reach": reach,
    "command": command,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        name, *groups = part.split(":")
        PARTS[name](*groups)
