"""`RuleLearner`: the public face of the rule learner."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, Literal, Self

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.errors import InputError, unknown_name
from shatterproof.learners.base import State, TraceLearner
from shatterproof.traces import Indices, Texts, TextsLike, Traces
lazy from shatterproof.learners.rules.description import describe
lazy from shatterproof.learners.rules.diagnosis import diagnose
lazy from shatterproof.learners.rules.saving import from_facts, to_facts
lazy from shatterproof.learners.rules.search.fitting import fit_program

_WORD = re.compile(r"\s*\S+")


@dataclass(eq=False)
class RuleLearner(TraceLearner):
    """Learn the rule that writes a chain, as short decision lists over heads that point into the text.

    Arithmetic, comparison, counting and look-up are built in, which is why few traces suffice. The rule is
    chosen by description length, exceptions included, so a few wrong traces do not bend it.

    Parameters
    ----------
    tokens
        What ``steps`` counts in `predict`. With ``"words"``, the search also tries reading everything
        between spaces as one token.

    Examples
    --------
    >>> sums = {"621+334=": "559", "578+675=": "3521", "456+62=": "815", "813+289=": "2011"}
    >>> RuleLearner().fit(list(sums), list(sums.values())).predict(["99999999999+2="])
    ['100000000001']
    """

    tokens: Literal["characters", "words"] = "characters"
    fit_version: ClassVar[int] = 1

    def fit(self, prompts: TextsLike, chains: TextsLike) -> Self:
        """Learn from traces. Traces that no rule fits are not an error: see `why_not_learned`."""
        self._check_settings()
        traces = Traces.of(prompts, chains)
        if not len(traces):
            raise InputError("there are no traces to learn from.")
        self.program_, mistakes = fit_program(traces, self.tokens == "words")
        self.failure_ = diagnose(self.program_, traces, mistakes)
        return self

    def predict(self, prompts: TextsLike, steps: int | None = None) -> list[str]:
        """Continue each prompt until the rule stops, or for at most `steps` tokens."""
        self._require_fitted()
        texts = Texts.of(prompts, "prompts")
        caps = self.program_.caps(texts)
        if steps is None:
            return self.program_.generate(texts, caps)
        steps = min(check_count("steps", steps), int(caps.max(initial=0)))
        if self.tokens == "characters":
            return self.program_.generate(texts, np.minimum(caps, steps))
        chains = self.program_.generate(texts, caps)
        return ["".join(word[0] for word in islice(_WORD.finditer(chain), steps)) for chain in chains]

    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        """For each trace, the character at which `predict` first departs from the chain, or -1."""
        self._require_fitted()
        return self.program_.first_mistakes(Traces.of(prompts, chains))

    def describe(self) -> str:
        """Return the fitted rule in words that a person can check."""
        self._require_fitted()
        return describe(self.program_)

    def why_not_learned(self) -> str | None:
        """Return the step that could not be predicted, or None if all but a few traces fit the rule."""
        self._require_fitted()
        return self.failure_

    def to_state(self) -> State:
        """Return what the fit found."""
        self._require_fitted()
        return to_facts(self.program_, self.failure_), {}

    def from_state(self, state: State) -> Self:
        """Make this learner the one that `to_state` was called on, after checking the state."""
        self._check_settings()
        self.program_, self.failure_ = from_facts(state[0])
        return self

    def _check_settings(self) -> None:
        if self.tokens not in ("characters", "words"):
            raise unknown_name("kind of token", str(self.tokens), ["characters", "words"])
