"""The linear learner against scikit-learn, and its memory. Run ``python -m benchmarks.linear [PART...]``."""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_table, prototype
from shatterproof.compression.margin import Separator
from shatterproof.learners.linear import LinearAutoregressor

Bits = NDArray[np.uint8]
TOKENS = 10**7


def long_orbit_teacher(window: int, rng: np.random.Generator) -> list[int]:
    """Weights and then a bias under which chains are slow to fall into a cycle.

    A heavy oldest bit makes the shift nearly one-to-one, and anti-symmetry keeps the others from
    settling on a pattern.
    """
    drawn = rng.integers(-500, 501, window - 1)
    newer = drawn - drawn[::-1] + rng.integers(-10, 11, window - 1)
    weights = [round(0.85 * np.linalg.norm(newer)), *newer.tolist()]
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


PARTS = {
    "short": lambda: against_peers(16, 21, 47, 64),
    "long": lambda: against_peers(255, 256),
    "growth": growth,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        LinearAutoregressor(8).fit(*workload(8, 16, 100))
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
