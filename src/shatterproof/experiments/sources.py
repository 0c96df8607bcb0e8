"""Where a cell's traces come from: a file or a built-in task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from shatterproof.classes.tasks import draw_task, parse_task
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Texts, Traces


class Source(ABC):
    """Traces to fit on and others to test on. With one seed, a larger sample extends a smaller one."""

    @abstractmethod
    def split(self, examples: int, tests: int, steps: int | None, seed: int) -> tuple[Traces, Traces]:
        """Return `examples` traces to fit on, and at most `tests` others."""

    @abstractmethod
    def check(self, examples: int, tests: int, steps: int | None) -> None:
        """Refuse a sample that cannot be drawn."""

    @abstractmethod
    def identity(self) -> str:
        """Return a text that changes whenever the traces do."""

    @abstractmethod
    def describe(self) -> str:
        """Say what the traces are, and how a cell samples them."""

    @abstractmethod
    def some_chains(self) -> Texts:
        """Return chains that show the format."""


@dataclass(frozen=True)
class FileSource(Source):
    """A file's traces, shuffled by the seed. `steps` cuts each chain after that many characters."""

    name: str
    traces: Traces

    def split(self, examples: int, tests: int, steps: int | None, seed: int) -> tuple[Traces, Traces]:
        order = _shuffled(len(self.traces), seed)
        return self._take(order[:examples], steps), self._take(order[examples:][-tests:], steps)

    def _take(self, indices: Indices, steps: int | None) -> Traces:
        chains = self.traces.chains
        starts, stops = chains.offsets[indices], chains.offsets[indices + 1]
        stops = stops if steps is None else np.minimum(stops, starts + steps)
        return Traces(self.traces.prompts.take(indices), chains.cut(starts, stops))

    def check(self, examples: int, tests: int, steps: int | None) -> None:
        if examples >= len(self.traces):
            raise InputError(
                f"examples={examples:,} is too many: the file has {len(self.traces):,} traces, and some must "
                "be left to test on.",
                file=self.name,
            )
        if steps is not None and steps > (longest := self.traces.chains.lengths.max()):
            raise InputError(f"steps={steps:,} is past the longest chain, of {longest:,}.", file=self.name)

    def identity(self) -> str:
        digest = blake2b(digest_size=16)
        for texts in self.traces.prompts, self.traces.chains:
            digest.update(np.ascontiguousarray(texts.offsets).data)
            digest.update(np.ascontiguousarray(texts.tokens).data)
        return f"traces with the digest {digest.hexdigest()}"

    def describe(self) -> str:
        return (
            f"{self.name} has {len(self.traces):,} traces ({self.traces.layout}). Each seed shuffles them; "
            "a cell fits on the first and tests on the last."
        )

    def some_chains(self) -> Texts:
        return self.traces.chains


@dataclass(frozen=True)
class TaskSource(Source):
    """Independent draws of a built-in task. `steps` takes the place of the task's size."""

    task: str

    def _sized(self, steps: int | None) -> str:
        name, size, base = parse_task(self.task)
        return f"{name}:{steps or size},{base}"

    def split(self, examples: int, tests: int, steps: int | None, seed: int) -> tuple[Traces, Traces]:
        task = self._sized(steps)
        return draw_task(task, examples, seed=2 * seed), _test_traces(task, tests, seed=2 * seed + 1)

    def check(self, examples: int, tests: int, steps: int | None) -> None:
        parse_task(self._sized(steps))

    def identity(self) -> str:
        return f"the task {self._sized(None)}"

    def describe(self) -> str:
        return f"Each seed draws fresh traces of the task {self.task}, to fit on and to test on."

    def some_chains(self) -> Texts:
        return draw_task(self.task, 100, seed=0).chains


# Cells run seed by seed, so these small caches serve nearly all of them.
_test_traces = lru_cache(maxsize=4)(draw_task)


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: int) -> Indices:
    return np.random.default_rng(seed).permutation(count)
