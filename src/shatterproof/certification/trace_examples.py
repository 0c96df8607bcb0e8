"""Traces as the ladder sees them. A trace is right only if generation reproduces all of it, then stops."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.certification.scope import Scope
from shatterproof.errors import InputError
from shatterproof.learners.base import TraceLearner
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask, Texts, Traces, blocks

LEARNED_ERROR = 0.05  # a rule that is wrong on more of its unseen traces than this "did not learn"
_SCAN_TOKENS = 1 << 22


@dataclass(frozen=True)
class TraceExamples(Examples):
    """Traces, for the project's own learners and for any other with `fit` and `predict` on strings."""

    traces: Traces
    unit = "trace"

    def __len__(self) -> int:
        return len(self.traces)

    def fingerprints(self) -> Fingerprints:
        hashes = bytearray()
        for prompt, chain in zip(self.traces.prompts, self.traces.chains, strict=True):
            record = f"{len(prompt)}:{prompt}{chain}".encode("utf-8", "surrogatepass")
            hashes += blake2b(record, digest_size=8).digest()
        return np.frombuffer(hashes, "<u8")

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
            prompts, chains = self.columns(model, indices[batch])
            if isinstance(model, TraceLearner):
                wrong[batch] = model.wrong(prompts, chains)
                continue
            generated = list(model.predict(prompts))
            if len(generated) != len(chains):
                raise InputError(f"predict returned {len(generated)} chains for {len(chains)} prompts.")
            pairs = zip(generated, chains, strict=True)
            wrong[batch] = [not (isinstance(text, str) and text == chain) for text, chain in pairs]
        return wrong

    def _batches(self, indices: Indices) -> Iterator[slice]:
        """Cut `indices` into batches of bounded size, and show the progress through them."""
        texts = self.traces.prompts, self.traces.chains
        sizes = sum(text.offsets[indices + 1] - text.offsets[indices] for text in texts)
        with progress_bar("checking", len(indices), "trace") as bar:
            for first, last in blocks(np.concatenate([[0], np.cumsum(sizes)]), _SCAN_TOKENS):
                yield slice(first, last)
                bar.update(last - first)

    def wrong_means(self, model: Any) -> str:
        if isinstance(model, TraceLearner) and model.told_length:
            return "unless generation from its prompt, told the chain's length, reproduces the whole chain"
        return "unless generation from its prompt reproduces the whole chain and then stops"

    def repeated_inputs(self, trained: Indices, tested: Indices) -> int:
        seen = set(self.traces.prompts.take(trained))
        return sum(prompt in seen for prompt in self.traces.prompts.take(tested))

    def why_not_learned(self, model: Any, wrong: Mask, tested: Indices) -> str | None:
        if isinstance(model, TraceLearner) and (reason := model.why_not_learned()):
            return reason
        if not len(tested):
            return "no trace was left to test the rule on"
        if (errors := int(wrong[tested].sum())) > LEARNED_ERROR * len(tested):
            return (
                f"the rule is wrong on {errors:,} of the {len(tested):,} traces that it was not fitted on. "
                "Either it takes more traces, or some step does not follow simply from the text before it"
            )
        return None

    def summary(self) -> dict[str, Any]:
        return {"prompts": asdict(Scope.of(self.traces.prompts))}
