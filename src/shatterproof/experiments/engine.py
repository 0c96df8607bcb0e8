"""Apply one function to many items in other processes, and outlive failures of the items and the workers.

Items go out in batches, so that tiny ones cost little. A worker hands its batch back after `BATCH_SECONDS`,
done or not, so that finished work never waits behind much else.
"""

import copyreg
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from math import ceil
from types import LazyImportType
from typing import Any

from shatterproof.errors import ShatterproofError

BATCH_SECONDS = 0.1
_MAX_BATCH = 512

type Work = Callable[[Any], Any]  # it holds the data that all items share, and is sent out once
type Done = tuple[list[Any], float]
type Batch = Future[Done]


def _imported(value: Any) -> Any:
    return value


# A learner defined in a script travels with the globals that it reads, and cloudpickle cannot write those
# that are still lazy imports.
copyreg.pickle(LazyImportType, lambda name: (_imported, (name.resolve(),)))


@dataclass(frozen=True, slots=True)
class Failure:
    """What an item gives in place of a result, if its work raised or crashed."""

    cause: str


def run_batch(work: Work, items: list[Any]) -> Done:
    """On a worker, run as many of the first items as time allows. Return their outcomes and the seconds."""
    outcomes: list[Any] = []
    start = time.monotonic()
    for item in items:
        try:
            outcomes.append(work(item))
        except ShatterproofError as error:
            outcomes.append(Failure(str(error)))
        except (Exception, SystemExit) as error:
            outcomes.append(Failure(f"{type(error).__name__}: {error}"))
        if time.monotonic() - start > BATCH_SECONDS:
            break
    return outcomes, time.monotonic() - start


class Engine(ABC):
    """Workers that share one `Work`. Subclasses say only how a batch reaches a worker."""

    @abstractmethod
    def free_slots(self, running: int) -> int:
        """Return how many more batches could start now, when `running` are under way."""

    @abstractmethod
    def submit(self, items: list[Any]) -> Batch:
        """Start `run_batch` on a worker."""

    @abstractmethod
    def collect(self, batch: Batch) -> Done | None:
        """Wait for a batch and return what it did, or None if it was lost with its worker."""

    @abstractmethod
    def close(self) -> None:
        """Abandon whatever is under way, and let the workers go."""

    def run(self, items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        """Yield each item with its result or `Failure`, as they finish. `items` is read as it is needed."""
        waiting, fresh = deque[Any](), iter(items)
        while suspects := (yield from self._run_until_a_loss(waiting, fresh)):
            for item in suspects:  # alone, an item that kills its worker takes no other with it
                done = self.collect(self.submit([item]))
                yield item, done[0][0] if done else Failure("its worker died, as when memory runs out")

    def _run_until_a_loss(
        self, waiting: deque[Any], fresh: Iterator[Any]
    ) -> Generator[tuple[Any, Any], None, list[Any]]:
        """Keep the workers busy. Return the items that were lost, or none once all are done."""
        running: dict[Batch, list[Any]] = {}
        lost: list[Any] = []
        size = 1
        while True:
            for _ in range(0 if lost else self.free_slots(len(running))):
                waiting.extend(islice(fresh, max(0, size - len(waiting))))
                if items := [waiting.popleft() for _ in range(min(size, len(waiting)))]:
                    running[self.submit(items)] = items
            if not running:
                return lost
            for batch in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                items = running.pop(batch)
                if (done := self.collect(batch)) is None:
                    lost += items
                    continue
                outcomes, seconds = done
                yield from zip(items, outcomes, strict=False)
                waiting.extend(items[len(outcomes) :])
                size = min(ceil(len(outcomes) * BATCH_SECONDS / (seconds + 1e-6)), 4 * size, _MAX_BATCH)
