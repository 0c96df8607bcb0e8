"""What the compression learners are measured against: any consistent generator, and answers alone."""

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass

import numpy as np

from shatterproof.classes.generators import Generator, GeneratorClass, check_steps
from shatterproof.compression.erm import ERM, as_erm, default_generator, window_of
from shatterproof.compression.pairs import inflate
from shatterproof.errors import InputError
from shatterproof.learners.generator import GeneratorLearner
from shatterproof.traces import Indices, TextsLike, Traces


@dataclass(eq=False)
class ConsistentLearner(GeneratorLearner):
    """Take any generator that fits every trace (Joshi et al. 2025). Its sample cost may grow as ``log T``.

    `erm` is as for `MajorityVoteLearner`.
    """

    erm: ERM | GeneratorClass

    @property
    def _window(self) -> int | None:
        return window_of(self.erm)

    def _learn(self, traces: Traces) -> Generator:
        erm = as_erm(self.erm)
        generator = erm(inflate(traces, self._window).pairs)
        return default_generator(erm) if generator is None else generator


@dataclass(eq=False)
class _FromAnswers(GeneratorLearner):
    """A learner whose "chains" are final answers, of one token each."""

    @abstractmethod
    def _learn_answers(self, counts: Counter[tuple[str, str]]) -> Generator:
        """Return a function from a prompt to its answer, given how often each (prompt, answer) came."""

    def _learn(self, traces: Traces) -> Generator:
        for index in np.flatnonzero(traces.chains.lengths != 1)[:1]:
            raise InputError(
                f"this learner sees one-token answers, but answer {index} is {traces.chains[index]!r:.40}. "
                "Pass the last token of each chain."
            )
        return self._learn_answers(Counter(zip(traces.prompts, traces.chains, strict=True)))

    def predict(self, prompts: TextsLike, steps: int | None = None) -> list[str]:
        """Return each prompt's answer."""
        if steps not in (None, 1):
            raise InputError("this learner gives only the final answer: leave out steps.")
        return super().predict(prompts, 1)

    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        """Mark as wrong also a chain that is not one token long, since `predict` never writes one."""
        traces = Traces.of(prompts, chains)
        found, lengths = super().first_mistakes(traces.prompts, traces.chains), traces.chains.lengths
        return np.where((found == 0) | (lengths == 1), found, np.minimum(lengths, 1))

    def describe(self) -> str:
        self._require_fitted()
        return f"The answer is {self.generator_}."


@dataclass(eq=False)
class AnswerLearner(_FromAnswers):
    """Learn from final answers alone: take the first generator with the fewest wrong ones after `steps`.

    ``fit(prompts, answers)`` searches the whole class. Its sample cost grows with D(T).
    """

    generators: GeneratorClass
    steps: int

    def _learn_answers(self, counts: Counter[tuple[str, str]]) -> Generator:
        if not isinstance(self.generators, GeneratorClass):
            raise InputError("learning from answers needs a GeneratorClass, such as generator_class makes.")
        steps, errors = check_steps(self.steps), np.zeros(len(self.generators), np.int64)
        for (prompt, answer), count in counts.items():
            errors += count * (self.generators.answers_to(prompt, steps) != answer)
        return _Answers(self.generators, int(errors.argmin()), steps)


@dataclass(frozen=True, slots=True)
class _Answers:
    generators: GeneratorClass
    row: int
    steps: int

    def __call__(self, prompt: str) -> str:
        return str(self.generators.answers_to(prompt, self.steps)[self.row])

    def __str__(self) -> str:
        return f"that of {self.generators[self.row]} after {self.steps:,} steps"


@dataclass(eq=False)
class AnswerMemoriser(_FromAnswers):
    """Remember each prompt's commonest answer, and say 0 elsewhere. On a `Separation`, none does better."""

    def _learn_answers(self, counts: Counter[tuple[str, str]]) -> Generator:
        return _Memory(dict(reversed([record for record, _ in counts.most_common()])))


@dataclass(frozen=True, slots=True)
class _Memory:
    answers: dict[str, str]

    def __call__(self, prompt: str) -> str:
        return self.answers.get(prompt, "0")

    def __str__(self) -> str:
        return f"the one remembered for {len(self.answers):,} prompts, and otherwise 0"
