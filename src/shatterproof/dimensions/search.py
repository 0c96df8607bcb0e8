"""Running a compiled search under a time limit, with a progress bar, so that Ctrl-C stops it."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from numbers import Real
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shatterproof.dimensions._kernels.machine import ALLOWED, STOPPED
from shatterproof.dimensions.result import Dimension, Stop
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar

type Task = Callable[[NDArray[np.int64]], int]  # takes its fuel; returns FAILED, FOUND or STOPPED

_BRIEF_WORK = 1_000_000  # about a millisecond, below which a thread costs more than it saves
_TICK = 0.1  # seconds


def check_time_limit(time_limit: float | None) -> float:
    """Return the limit in seconds, refusing anything that is not one."""
    if time_limit is None:
        return math.inf
    if not isinstance(time_limit, Real) or not time_limit >= 0:
        raise InputError(f"time_limit={time_limit!r} must be a number of seconds, 0 or more.")
    return float(time_limit)


class Search:
    """The bounds found so far and the time left. As a context manager, it turns Ctrl-C into a result.

    Ctrl-C in the first tenth of a second is passed on, so that a loop of quick calls can be stopped.
    """

    def __init__(self, name: str, upper: int, time_limit: float | None) -> None:
        self.name, self.upper = name, upper
        self.stopped: Stop | None = None
        self._best: tuple[int, tuple[Any, ...]] = (0, ())
        self._seconds_left = check_time_limit(time_limit)
        self._sees_all = True
        self._began = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        if kind is KeyboardInterrupt and time.monotonic() - self._began > _TICK:
            self.stopped = "interrupt"
        return kind is KeyboardInterrupt and self.stopped == "interrupt"

    @property
    def lower(self) -> int:
        """The best value that has a witness."""
        return self._best[0]

    def found(self, value: int, witness: Iterable[Any]) -> None:
        """Record a witness, if it is the best so far."""
        if value > self.lower:
            self._best = (value, tuple(witness))

    def at_most(self, value: int) -> None:
        """Record that nothing searched can beat `value`, or the best witness."""
        if self._sees_all:
            self.upper = min(self.upper, max(value, self.lower))

    def see_only_part(self) -> None:
        """Note that the search covers part of the class, so that what it fails to find proves nothing."""
        self._sees_all, self.stopped = False, "size limit"

    def result(self) -> Dimension:
        """Return what has been proved."""
        stopped = self.stopped if self.lower < self.upper or self.stopped == "interrupt" else None
        return Dimension(lower=self.lower, upper=self.upper, witness=self._best[1], stopped=stopped)

    def lend(self) -> float:
        """Give up a quarter of the time left, or at most a second, for a search that helps this one."""
        seconds = min(1.0, self._seconds_left / 4)
        self._seconds_left -= seconds
        return seconds

    def run(self, task: Task) -> int:
        """Run a task that can be started again, to its end or the time limit, and return its outcome."""
        outcome = self.run_briefly(task)
        return self.run_together([task])[0] if outcome == STOPPED else outcome

    def run_briefly(self, task: Task) -> int:
        """Run a task in this thread, for a moment. That also compiles it, which the limit does not count."""
        return task(np.array([0, _BRIEF_WORK]))

    def run_together(self, tasks: Sequence[Task]) -> list[int]:
        """Run each task in a thread, while this one watches the clock and the keyboard."""
        fuel = np.zeros((len(tasks), 16), np.int64)  # a cache line each
        fuel[:, ALLOWED] = np.iinfo(np.int64).max if self._seconds_left > 0 else -1
        deadline = time.monotonic() + self._seconds_left
        with ThreadPoolExecutor(len(tasks)) as pool:
            try:
                running = [pool.submit(task, tank) for task, tank in zip(tasks, fuel, strict=True)]
                self._watch(running, deadline)
            except KeyboardInterrupt:
                self.stopped = "interrupt"
                raise
            finally:
                fuel[:, ALLOWED] = -1
        self._seconds_left = max(0.0, deadline - time.monotonic())
        outcomes = [future.result() for future in running]
        if STOPPED in outcomes and self._sees_all:
            self.stopped = "time limit"
        return outcomes

    def _watch(self, running: list[Any], deadline: float) -> None:
        def finished() -> bool:
            left = deadline - time.monotonic()
            return left <= 0 or not wait(running, min(left, _TICK)).not_done

        if finished():
            return
        total = math.ceil(self._seconds_left) if math.isfinite(deadline) else None
        with progress_bar(self.name, total, unit="s") as bar:
            began = time.monotonic()
            while not finished():
                bar.update(int(time.monotonic() - began) - bar.n)
