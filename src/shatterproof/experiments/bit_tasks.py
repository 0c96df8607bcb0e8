"""The tasks of the chain-of-thought paper. Each seed draws its own target, and chains are `steps` bits."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count, check_window
from shatterproof.classes.separation import Separation
from shatterproof.classes.tasks import MAX_TOKENS, TASKS
from shatterproof.errors import InputError, unknown_name
from shatterproof.experiments.sources import Source, TaskSource
from shatterproof.traces import Texts, Traces

DEFAULT_STEPS = 16
COPIES = 4  # of the separation task, and so its VC dimension
_TARGET, _TRAINING, _TEST = range(3)  # a seed's independent streams


def task_source(task: str) -> Source:
    """Return ``separation:RATE``, ``threshold:WINDOW``, or one of the tasks that `draw_task` knows."""
    name, _, argument = task.lower().replace("_", "-").replace(" ", "").partition(":")
    if name == "separation":
        return SeparationSource(argument or "linear")
    if name == "threshold":
        if not argument.isdecimal():
            raise InputError(f"the task {task!r} must be threshold:WINDOW, as in threshold:16.")
        return ThresholdSource(check_window(int(argument), "the task's window"))
    if name not in TASKS:
        raise unknown_name("task", name, [*TASKS, "separation", "threshold"])
    return TaskSource(task)


class _BitSource(Source):
    @abstractmethod
    def draw(self, count: int, steps: int, seed: int, stream: int) -> Traces:
        """Return independent traces of the seed's target."""

    def split(self, examples: int, tests: int, steps: int | None, seed: int) -> tuple[Traces, Traces]:
        steps = steps or DEFAULT_STEPS
        return self.draw(examples, steps, seed, _TRAINING), _test_traces(self, tests, steps, seed)

    def check(self, examples: int, tests: int, steps: int | None) -> None:
        if (count := max(examples, tests)) * (steps or DEFAULT_STEPS) > MAX_TOKENS:
            raise InputError(f"{count:,} traces of that length pass the limit of {MAX_TOKENS:,} tokens.")

    def some_chains(self) -> Texts:
        return self.draw(10, DEFAULT_STEPS, 0, _TRAINING).chains


@lru_cache(maxsize=4)
def _test_traces(source: _BitSource, tests: int, steps: int, seed: int) -> Traces:
    return source.draw(tests, steps, seed, _TEST)


@dataclass(frozen=True)
class SeparationSource(_BitSource):
    """Uniform prompts of a `Separation`, whose best errors from traces and from answers are known exactly."""

    rate: str

    def draw(self, count: int, steps: int, seed: int, stream: int) -> Traces:
        every = _every_trace(self.rate, steps, seed)
        return every.take(np.random.default_rng([seed, stream]).integers(len(every), size=count))

    def check(self, examples: int, tests: int, steps: int | None) -> None:
        super().check(examples, tests, steps)
        check_count("steps", steps or DEFAULT_STEPS, least=1, most=4096)  # every trace is listed

    def identity(self) -> str:
        return f"the task separation:{self.rate}"

    def describe(self) -> str:
        return (
            f"Each seed draws a target from a class of VC dimension {COPIES}, whose answers have a dimension "
            f"that grows with the chain's length T at the rate {self.rate!r}."
        )


@lru_cache(maxsize=4)
def _every_trace(rate: str, steps: int, seed: int) -> Traces:
    task = Separation(rate, steps, COPIES)
    bits = np.random.default_rng([seed, _TARGET]).integers(2, size=task.dimension)
    return Traces.of(task.prompts, task.chains(bits))


def long_orbit_weights(drawn: NDArray[Any], noise: NDArray[Any]) -> Floats:
    """Turn two draws for each bit but the oldest into weights under which chains are slow to cycle.

    The weights are whole, oldest bit first. The newer bits' are nearly odd about their middle, and the oldest
    bit weighs nearly as much as all of them. Few windows then share a successor.
    """
    newer = np.round(drawn - drawn[::-1] + noise)
    return np.append(np.round(0.85 * np.linalg.norm(newer)), newer)


@dataclass(frozen=True)
class ThresholdSource(_BitSource):
    """Uniform prompts of `window` bits, continued by a random linear autoregressor on that many."""

    window: int

    def weights(self, seed: int) -> Floats:
        """Return the seed's whole weights, oldest bit first."""
        drawn, noise = np.random.default_rng([seed, _TARGET]).normal(size=(2, self.window - 1))
        weights = long_orbit_weights(300 * drawn, 6 * noise)
        weights[0] += 1  # or a window of one would have no weight
        return weights

    def draw(self, count: int, steps: int, seed: int, stream: int) -> Traces:
        weights, window = self.weights(seed), self.window
        bits = np.empty((window + steps, count), np.uint8)
        bits[:window] = np.random.default_rng([seed, stream]).random((count, window)).T < 0.5
        for step in range(steps):
            bits[window + step] = weights @ bits[step : window + step] >= weights.sum() / 2
        return Traces.of(bits[:window].T, bits[window:].T)

    def identity(self) -> str:
        return f"the task threshold:{self.window}"

    def describe(self) -> str:
        return f"Each seed draws a linear rule on the last {self.window} bits, and uniform prompts for it."
