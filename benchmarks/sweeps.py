"""How sweeps scale with cores, and what a cell costs: ``python -m benchmarks.sweeps [scaling] [overhead]``.

Each sweep runs in a process of its own, and is timed from its imports to its finished report.
"""

import logging
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

lazy from distributed import LocalCluster

from benchmarks.harness import print_table, run_process
lazy from shatterproof import sweep

SLOW_CELLS = 40


@dataclass
class Busy:
    """A learner that keeps a core busy, and learns nothing."""

    seconds: float

    def fit(self, prompts: list[str], chains: list[str]) -> Busy:
        end = time.thread_time() + self.seconds
        while time.thread_time() < end:
            pass
        return self

    def predict(self, prompts: list[str]) -> list[str]:
        return prompts


def one_sweep(cells: int, seconds: float, where: str) -> None:
    config = {"task": "copy", "learners": [Busy(seconds)], "test_examples": 10}
    config |= {"examples": range(1, 11), "seeds": cells // 10}
    engine = {"jobs": int(where)} if where.isdecimal() else {"scheduler": where}
    with tempfile.TemporaryDirectory() as folder:
        result = sweep(config, folder, **engine)
    assert (result.ran, result.failures) == (cells, {})


def measure(cells: int, seconds: float, where: object) -> tuple[float, float]:
    return run_process("-m", "benchmarks.sweeps", "one", cells, seconds, where)[:2]


@contextmanager
def two_workers() -> Iterator[str]:
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.ERROR,
    ) as cluster:
        yield cluster.scheduler_address


def scaling() -> Iterator[list[object]]:
    yield ["one core", alone := measure(SLOW_CELLS, 1, 1)[0], 1.0]
    yield ["two cores", seconds := measure(SLOW_CELLS, 1, 2)[0], alone / seconds]
    with two_workers() as address:
        yield ["two Dask workers", seconds := measure(SLOW_CELLS, 1, address)[0], alone / seconds]


def overhead() -> Iterator[list[object]]:
    def row(engine: str, cells: int, where: object) -> list[object]:
        seconds, megabytes = measure(cells, 0, where)
        return [engine, f"{cells:,}", seconds, 1000 * seconds / cells, round(megabytes)]

    yield from (row("two cores", cells, 2) for cells in (1_000, 10_000, 100_000))
    with two_workers() as address:
        yield row("two Dask workers", 10_000, address)


if __name__ == "__main__":
    asked = sys.argv[1:] or ["scaling", "overhead"]
    if asked[0] == "one":
        one_sweep(int(asked[1]), float(asked[2]), asked[3])
    if "scaling" in asked:
        print_table([f"{SLOW_CELLS} cells of a second", "seconds", "speed-up"], scaling())
    if "overhead" in asked:
        print_table(["tiny cells on", "cells", "seconds", "ms a cell, all told", "peak MB"], overhead())
