"""What the learners have in common whose model is one generator with no end mark."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from shatterproof.bounds.autoregressive import MAX_STEPS
from shatterproof.bounds.checks import check_count
from shatterproof.classes.generators import Generator, trace
from shatterproof.compression.pairs import first_mistakes
from shatterproof.errors import InputError
from shatterproof.learners.base import TraceLearner
from shatterproof.traces import Indices, Texts, TextsLike, Traces


@dataclass(eq=False)
class GeneratorLearner(TraceLearner):
    """A learner whose `fit` sets ``generator_``, a function from a text to its next token."""

    @abstractmethod
    def _learn(self, traces: Traces) -> Generator:
        """Return the generator, which may be wrong on the traces if the class does not fit them."""

    @property
    def _window(self) -> int | None:
        return None

    @property
    def told_length(self) -> bool:
        return True

    def fit(self, prompts: TextsLike, chains: TextsLike) -> Self:
        traces = Traces.of(prompts, chains)
        return self._adopt(self._learn(traces), traces)

    def _adopt(self, generator: Generator, traces: Traces) -> Self:
        self.generator_ = generator
        self._traces, self._lengths = traces, np.unique(traces.chains.lengths)
        return self

    def predict(self, prompts: TextsLike, steps: int | None = None) -> list[str]:
        """Continue each prompt for `steps` tokens: by default the length that every training chain had."""
        self._require_fitted()
        if steps is None and len(self._lengths) != 1:
            raise InputError("this generator has no end mark and saw no one length of chain: pass steps.")
        steps = check_count("steps", int(self._lengths[0]) if steps is None else steps, most=MAX_STEPS)
        texts = list(Texts.of(prompts, "prompts"))
        chains = {prompt: self._continue(prompt, steps) for prompt in dict.fromkeys(texts)}
        return [chains[prompt] for prompt in texts]

    def _continue(self, prompt: str, steps: int) -> str:
        return trace(self.generator_, prompt, steps, self._window)

    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        self._require_fitted()
        return first_mistakes(self.generator_, Traces.of(prompts, chains), self._window)

    def why_not_learned(self) -> str | None:
        self._require_fitted()
        if wrong := int(self.wrong(self._traces.prompts, self._traces.chains).sum()):
            return (
                f"no generator of the class was found to fit all {len(self._traces):,} traces that it was "
                f"given, and the one kept is wrong on {wrong:,} of them"
            )
        return None

    def describe(self) -> str:
        self._require_fitted()
        return f"The next token is {self.generator_}."
