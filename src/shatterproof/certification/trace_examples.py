"""Traces as the ladder sees them. A trace is right only if generation reproduces all of it, then stops."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np

from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.certification.sample import copies_of_each
from shatterproof.certification.scope import Scope
from shatterproof.certification.scoring import Scoring
from shatterproof.errors import InputError
from shatterproof.learners.base import TraceLearner
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask, Texts, Traces, blocks

LEARNED_ERROR = 0.05  # a rule that is wrong on more of its unseen traces than this "did not learn"
_SCAN_TOKENS = 1 << 22
_ODD = 0x9E3779B97F4A7C15  # keeps a prompt and its chain from changing places in their hash


@dataclass(frozen=True)
class TraceExamples(Examples):
    """Traces, for the project's own learners and for any other with `fit` and `predict` on strings."""

    traces: Traces
    scoring: Scoring = field(default_factory=Scoring)
    unit = "trace"

    def __post_init__(self) -> None:
        self.scoring.check_references(self.traces)

    def __len__(self) -> int:
        return len(self.traces)

    @cached_property
    def _hashes(self) -> tuple[Fingerprints, Fingerprints]:
        """The hashes of the whole traces, and of their prompts."""
        prompts, chains = text_fingerprints(self.traces.prompts), text_fingerprints(self.traces.chains)
        return prompts * np.uint64(_ODD) + chains, prompts

    def fingerprints(self) -> Fingerprints:
        return self._hashes[0]

    def likenesses(self) -> tuple[Fingerprints, Fingerprints]:
        return self._hashes

    def refuse_resampling(self) -> None:
        if (copies := copies_of_each(self._hashes[1])) > 1:
            raise InputError(
                f"every prompt appears a multiple of {copies} times, as if several chains had been sampled "
                "for each. Those are not independent draws. Count each prompt once, with --group prompt or "
                "groups=prompts."
            )

    def fit(self, learner: Any, indices: Indices) -> Any:
        learner.fit(*self.columns(learner, indices))
        return learner

    def columns(self, learner: Any, indices: Indices) -> tuple[Texts, Texts] | tuple[list[str], list[str]]:
        """Return these traces' prompts and chains: packed for our learners, plain lists for others."""
        part = self.traces.take(indices)
        if isinstance(learner, TraceLearner):
            return part.prompts, part.chains
        return list(part.prompts), list(part.chains)

    def wrong(self, model: Any, indices: Indices) -> Mask:
        wrong = np.ones(len(indices), np.bool_)
        for batch in self._batches(indices):
            part = self.traces.take(indices[batch])
            if isinstance(model, TraceLearner) and self.scoring.whole_chains:
                wrong[batch] = model.wrong(part.prompts, part.chains)
            else:
                generated = self.generated(model, indices[batch])
                marks = map(self.scoring.is_right, part.prompts, generated, part.chains, strict=True)
                wrong[batch] = [not right for right in marks]
        return wrong

    def generated(self, model: Any, indices: Indices) -> list[Any]:
        """Generate from these traces' prompts. A model with no end mark is told each chain's length."""
        if not len(prompts := self.traces.prompts.take(indices)):
            return []
        if not (isinstance(model, TraceLearner) and model.told_length):
            return checked_chains(model.predict, list(prompts))
        generated, lengths = np.empty(len(indices), object), self.traces.chains.lengths[indices]
        for length in np.unique(lengths):
            generated[lengths == length] = model.predict(list(prompts[lengths == length]), int(length))
        return list(generated)

    def _batches(self, indices: Indices) -> Iterator[slice]:
        """Cut `indices` into batches of bounded size, and show the progress through them."""
        texts = self.traces.prompts, self.traces.chains
        sizes = sum(text.offsets[indices + 1] - text.offsets[indices] for text in texts)
        with progress_bar("checking", len(indices), "trace") as bar:
            for first, last in blocks(np.concatenate([[0], np.cumsum(sizes)]), _SCAN_TOKENS):
                yield slice(first, last)
                bar.update(last - first)

    def wrong_means(self, model: Any) -> str:
        return self.scoring.wrong_means(isinstance(model, TraceLearner) and model.told_length)

    def also_assumes(self) -> str:
        return ", and that the file's layout is as stated" if self.traces.layout else ""

    def other_counts(self, model: Any, tested: Indices) -> dict[str, int]:
        if self.scoring.whole_chains:
            return {}
        return {"whole_chain_errors": int(replace(self, scoring=Scoring()).wrong(model, tested).sum())}

    def repeated_inputs(self, trained: Indices, tested: Indices) -> int:
        return int(np.isin(self._hashes[1][tested], self._hashes[1][trained]).sum())

    def why_not_learned(self, model: Any, wrong: Mask, tested: Indices) -> str | None:
        errors = int(wrong[tested].sum())
        if len(tested) and errors <= LEARNED_ERROR * len(tested) and not self.scoring.whole_chains:
            return None  # the answers are right, whatever the learner made of the steps
        if isinstance(model, TraceLearner) and (reason := model.why_not_learned()):
            return reason
        if not len(tested):
            return "no trace was left to test the rule on"
        if errors > LEARNED_ERROR * len(tested):
            return (
                f"the rule is wrong on {errors:,} of the {len(tested):,} traces that it was not fitted on. "
                "Either it takes more traces, or some step does not follow simply from the text before it"
            )
        return None

    def summary(self) -> dict[str, Any]:
        lengths = self.traces.chains.lengths
        return {
            "prompts": asdict(Scope.of(self.traces.prompts)),
            "chain_length": int(lengths[0]) if lengths.min() == lengths.max() else None,
            "answer_after": self.scoring.answer_after,
        }


def text_fingerprints(texts: Iterable[str]) -> Fingerprints:
    """Hash each text to 64 bits."""
    hashes = bytearray()
    for text in texts:
        hashes += blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return np.frombuffer(hashes, "<u8")


def checked_chains(generate: Callable[[list[str]], Any], prompts: list[str]) -> list[Any]:
    """Call a user's function, refusing an answer that cannot be paired with the prompts."""
    answer = generate(prompts.copy())
    if isinstance(answer, str | Mapping | Set) or not isinstance(answer, Iterable):
        raise InputError(f"the model must return a list of chains, not one {type(answer).__name__}.")
    chains = list(answer)
    if len(chains) != len(prompts):
        raise InputError(
            f"the model returned {len(chains)} chains for the {len(prompts)} prompts from {prompts[0]!r:.60} "
            "on. It must return one for each, in order; None stands for a missing chain."
        )
    if odd := [chain for chain in chains if isinstance(chain, Mapping | list | tuple | int | bytes)]:
        raise InputError(f"a chain must be a string, or None if it is missing, not {odd[0]!r:.60}.")
    return chains
