"""One cell of a sweep: fit a learner on one sample, and count its mistakes on other traces."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.experiments.answers import AnswerRule
from shatterproof.experiments.sources import Source
from shatterproof.learners.fresh import seeded_copy
from shatterproof.traces import Indices, Texts, Traces


class Curve(NamedTuple):
    """The settings that stay the same along one learning curve."""

    learner: str
    supervision: str
    steps: int | None


class Cell(NamedTuple):
    """The settings of one fit."""

    curve: Curve
    examples: int
    seed: int


class Score(NamedTuple):
    """What one fit got wrong."""

    tested: int
    wrong: int  # where it did not write all that it was taught to: the chain, or the answer alone
    wrong_answers: int
    kernel: int | None  # the traces kept, by a learner that compresses


@dataclass(frozen=True)
class Scorer:
    """All that the cells share. Calling it runs one cell, whose score depends on nothing else."""

    source: Source
    learners: dict[str, dict[str, Any]]
    rule: AnswerRule
    test_examples: int

    def __call__(self, cell: Cell) -> Score:
        (label, supervision, steps), examples, seed = cell
        train, test = self.source.split(examples, self.test_examples, steps, seed)
        if supervision == "answers":
            train, test = self._answers_only(train), self._answers_only(test)
        model = TraceExamples(train).fit(
            seeded_copy(self.learners[label][supervision], seed), np.arange(len(train))
        )
        wrong = np.flatnonzero(TraceExamples(test).wrong(model, np.arange(len(test))))
        kernel = None if getattr(model, "kernel_", None) is None else len(model.kernel_)
        wrong_answers = len(wrong) if supervision == "answers" else self._wrong_answers(model, test, wrong)
        return Score(len(test), len(wrong), wrong_answers, kernel)

    def _answers_only(self, traces: Traces) -> Traces:
        return Traces(traces.prompts, Texts.of(map(self.rule.answer, traces.chains)))

    def _wrong_answers(self, model: Any, test: Traces, wrong: Indices) -> int:
        """Count the wrong chains that also end in a wrong answer."""
        pairs = zip(TraceExamples(test).generated(model, wrong), test.chains.take(wrong), strict=True)
        return sum(not self.rule.agrees(generated, chain) for generated, chain in pairs)
