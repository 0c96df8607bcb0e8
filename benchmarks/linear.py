"""The linear learner against scikit-learn, and its memory. Run ``python -m benchmarks.linear [PART...]``."""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from hashlib import sha256
from itertools import product

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.neural_network import MLPClassifier
lazy from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import print_table, prototype
from benchmarks.suite import tuning
from shatterproof.classes.tasks import draw_task
from shatterproof.compression.margin import Separator
from shatterproof.experiments.bit_tasks import long_orbit_weights
from shatterproof.learners.linear import LinearAutoregressor
from shatterproof.learners.window import WindowLearner, default_estimator
from shatterproof.traces import Traces

type Bits = NDArray[np.uint8]

TOKENS = 10**7


def long_orbit_teacher(window: int, rng: np.random.Generator) -> list[int]:
    """Weights and then a bias under which chains are slow to fall into a cycle."""
    drawn, noise = rng.integers(-500, 501, window - 1), rng.integers(-10, 11, window - 1)
    weights = long_orbit_weights(drawn, noise).astype(int).tolist()
    return [*weights, -(sum(weights) // 2)]


def workload(window: int, steps: int, traces: int, seed: int = 0) -> tuple[Bits, Bits]:
    """Uniform prompts, and the chains of a long-orbit teacher."""
    rng = np.random.default_rng([seed, window])
    teacher = LinearAutoregressor(window).fit([], [])
    teacher.separator_ = Separator(tuple(long_orbit_teacher(window, rng)), 1)
    prompts = rng.integers(0, 2, (traces, window), np.uint8)
    return prompts, teacher.predict(prompts, steps)


def cpu_time(call: Callable[..., object], *arguments: object, repeats: int = 3) -> float:
    """Return the least CPU seconds of a call, as the peers are timed."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def against_peers(*windows: int) -> None:
    """Fit 10^7 tokens of the peers' own workloads."""
    if (peers := prototype("linear_peers")) is None:
        print("The peers are not part of the project, and are absent.")
        return

    def rows() -> Iterator[list[object]]:
        for window, steps in product(windows, (16, 256, 4096)):
            prompts, chains = peers.workload(window, steps, TOKENS // steps, seed=1)
            model = LinearAutoregressor(window)
            ours = cpu_time(model.fit, prompts, chains)
            _, theirs, errors = peers.fastest_peer(prompts, chains, window)
            wrong = int(model.wrong(prompts, chains).sum())
            yield [window, steps, 1000 * ours, round(1000 * theirs), theirs / ours, f"{wrong} / {errors}"]

    print_table(["window", "T", "fit, ms", "scikit-learn, ms", "ratio", "training errors"], rows())


def growth() -> None:
    """Time and memory at 10^7 and 10^8 tokens, and the other things that a fitted model does."""

    def rows() -> Iterator[list[object]]:
        for window, steps in [(16, 16), (64, 16), (64, 256), (256, 256)]:
            prompts, chains = workload(window, steps, 10 * TOKENS // steps)
            model, tenth = LinearAutoregressor(window), slice(TOKENS // steps)
            large = cpu_time(model.fit, prompts, chains)
            prompts, chains = prompts[tenth], chains[tenth]
            small = cpu_time(model.fit, prompts, chains)
            tracemalloc.start()
            model.fit(prompts, chains)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            generating = cpu_time(model.predict, prompts)
            chains[len(chains) // 2, 3] ^= 1
            refuting = cpu_time(model.fit, prompts, chains)
            yield [window, steps, 1000 * small, large / small, peak, 1000 * generating, 1000 * refuting]

    headers = ["fit, ms", "ten times the tokens, ratio", "MB", "generate, ms", "one flipped bit, ms"]
    print_table(["window", "T", *headers], rows())


def digest() -> None:
    """Print a hash of some fits, clean and corrupt. It is the same under ``NUMBA_CPU_NAME=generic``."""
    states = []
    for window, steps, traces in [(5, 3, 50), (16, 256, 4000), (37, 100, 1000), (130, 16, 3000)]:
        prompts, chains = workload(window, steps, traces)
        for _ in range(2):
            states.append(LinearAutoregressor(window).fit(prompts, chains).to_state())
            chains[::37, 2] ^= 1
    print(sha256(repr(states).encode()).hexdigest())


def _recurrence(rule: Callable[[Bits], Bits], window: int, steps: int) -> Traces:
    bits = np.random.default_rng(0).integers(0, 2, (2000, window + steps), np.uint8)
    for t in range(steps):
        bits[:, window + t] = rule(bits[:, t : t + window])
    return Traces.of(bits[:, :window], bits[:, window:])


def estimators() -> None:
    """The share of 1,000 fresh traces that `WindowLearner` gets wrong after 1,000, by classifier."""
    suite = {task.name: task for task in tuning.TASKS}
    tasks = {
        "rule 30": (24, _recurrence(lambda x: x[:, 0] ^ (x[:, 1] | x[:, 2]), 24, 24)),
        "shift register": (16, _recurrence(lambda x: x[:, 0] ^ x[:, 2] ^ x[:, 5], 16, 16)),
        "linear": (16, Traces.of(*workload(16, 16, 2000))),
        "copy": (12, draw_task("copy:6", 2000, seed=0)),
        "addition": (12, draw_task("addition:2", 2000, seed=0)),
        "parity": (16, draw_task("parity:10", 2000, seed=0)),
        "list": (32, Traces.of(*suite["reverse_to_list"].draw(2000, 0))),
    }
    classifiers = {
        "tree": DecisionTreeClassifier(criterion="entropy", random_state=0),
        "forest": RandomForestClassifier(32, random_state=0),
        "extra trees": default_estimator().set_params(random_state=0),
        "logistic": LogisticRegression(alpha=0.01, max_iter=300),
        "network": MLPClassifier(learning_rate_init=0.01, max_iter=60, random_state=0),
    }

    def rows() -> Iterator[list[object]]:
        for name, classifier in classifiers.items():
            start, errors = time.process_time(), []
            for window, traces in tasks.values():
                model = WindowLearner(classifier, window).fit(traces.prompts[:1000], traces.chains[:1000])
                errors.append(model.wrong(traces.prompts[1000:], traces.chains[1000:]).mean())
            yield [name, *errors, np.mean(errors), time.process_time() - start]

    print_table(["classifier", *tasks, "mean", "seconds"], rows())


PARTS = {
    "short": lambda: against_peers(16, 21, 47, 64),
    "long": lambda: against_peers(201, 256),
    "growth": growth,
    "digest": digest,
    "estimators": estimators,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        LinearAutoregressor(8).fit(*workload(8, 16, 100))
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
