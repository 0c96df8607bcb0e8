"""The rungs of the ladder. Each fits a model on some groups, scans the others, and bounds its error."""

from dataclasses import dataclass, replace
from inspect import getattr_static
from typing import Any

import numpy as np

from shatterproof import bounds
from shatterproof.certification.sample import Sample
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.compression.loop import compress
from shatterproof.errors import InputError
from shatterproof.learners.base import EncodedScheme, TraceLearner
from shatterproof.learners.fresh import seeded_copy
from shatterproof.results import Candidate
from shatterproof.traces import Indices, Mask

_FAIR_TRIAL = 64  # groups in the kernel before a learner's refusal or "did not learn" ends the loop


@dataclass(frozen=True, slots=True)
class Rung:
    """A model with its bound."""

    model: Any
    candidate: Candidate
    fitted_on: Indices  # ranks
    wrong_elsewhere: Mask  # for each member of the other groups, in rank order


def measure(sample: Sample, model: Any, fitted_on: Indices, method: Any, share: float, **sizes: Any) -> Rung:
    """Scan the groups that `model` was not fitted on, and apply the theorem of `method`.

    Every bound on the ladder is computed here. `sizes` is a stable scheme's ``kernel_size`` and
    ``max_size``, or an encoded scheme's ``side_bits``.
    """
    n, k, others = len(sample), len(fitted_on), sample.others(fitted_on)
    wrong = sample.wrong_members(model, others)
    errors = int(sample.any_in_group(wrong, others).sum())
    counts = Candidate(
        method=method, delta=share, trained_on=k, tested_on=n - k, errors=errors, error_at_most=1.0, **sizes
    )
    if method == "holdout":
        bound = bounds.holdout(errors=errors, n=n - k, delta=share)
        return Rung(model, replace(counts, error_at_most=bound), fitted_on, wrong)
    if method == "compression":
        k += errors
        bound = bounds.compression(kernel_size=k, n=n, delta=share)
    elif method == "encoded_compression":
        bound = bounds.littlestone_warmuth(kernel_size=k, n=n, delta=share, errors=errors, **sizes)
    else:
        k, most = sizes["kernel_size"], sizes["max_size"]
        holds = not errors and len(np.unique(_block_of(fitted_on, n, most))) <= most
        bound = bounds.stable_compression(max_size=most, n=n, delta=share) if holds else 1.0
    return Rung(model, replace(counts, examples=n, kernel_size=k, error_at_most=bound), fitted_on, wrong)


def declares_kernel(learner: Any) -> bool:
    """Whether the learner says that it is a compression scheme, stable or encoded."""
    return isinstance(learner, EncodedScheme) or getattr_static(learner, "stable_size", None) is not None


class Rungs:
    """Runs rungs for one learner on one sample. Every fit is of a fresh clone."""

    def __init__(self, learner: Any, sample: Sample) -> None:
        self.learner, self.sample = learner, sample
        self._last_prefix: tuple[int, Any] = (0, None)

    def _fresh(self) -> Any:
        return seeded_copy(self.learner, self.sample.learner_seed)

    def _fit(self, ranks: Indices) -> Any:
        return self.sample.examples.fit(self._fresh(), self.sample.members(ranks))

    def _prefix_model(self, m: int) -> Any:
        if self._last_prefix[0] != m:
            self._last_prefix = m, self._fit(np.arange(m))
        return self._last_prefix[1]

    def looks_learned(self, m: int) -> bool:
        """Whether the model of the first half of `m` groups is right on the second. It reads no others."""
        return not self.sample.wrong(self._prefix_model(m // 2), np.arange(m // 2, m)).any()

    def holdout(self, m: int, share: float) -> Rung:
        """Fit on the first `m` groups and test on the rest."""
        return measure(self.sample, self._prefix_model(m), np.arange(m), "holdout", share)

    def compression(self, share: float) -> Rung:
        """Run the compression loop on all the groups."""
        found = compress(len(self.sample), self._fit_if_enough, self._wrong, give_up=_is_hopeless)
        return measure(self.sample, found.model, found.kernel, "compression", share)

    def _fit_if_enough(self, kernel: Indices) -> Any:
        """Return no model from a kernel too small for the learner, as 2 rows are for 5 neighbours."""
        if isinstance(self.learner, TraceLearner) or len(kernel) >= min(_FAIR_TRIAL, len(self.sample)):
            return self._fit(kernel)
        try:
            model = self._fit(kernel)
            self.sample.wrong(model, kernel[:1])
        except ValueError:
            return None
        return model

    def _wrong(self, model: Any, ranks: Indices) -> Mask:
        return np.ones(len(ranks), np.bool_) if model is None else self.sample.wrong(model, ranks)

    def declared_scheme(self, share: float) -> Rung | None:
        """Let the learner choose its own kernel, and certify the model that is rebuilt from it."""
        sample = self.sample
        whole = self._fit(np.arange(len(sample)))
        if whole.kernel_ is None:
            return None
        kernel = sample.ranks_of(whole.kernel_)
        if not isinstance(whole, EncodedScheme):
            return self._stable(kernel, whole.stable_size, share)
        bits: str = whole.side_information_  # type: ignore[attr-defined]
        if set(bits) - {"0", "1"}:
            raise InputError("side_information_ must be a string of the characters 0 and 1.")
        if sample.grouped or not isinstance(sample.examples, TraceExamples):
            return None  # the bits speak of single traces
        model = self._fresh()
        model = model.rebuild(*sample.examples.columns(model, sample.members(kernel)), bits)
        return measure(sample, model, kernel, "encoded_compression", share, side_bits=len(bits))

    def _stable(self, kernel: Indices, most: int, share: float) -> Rung:
        """Refit on the blocks that hold the kernel, and test on the others, as the theorem's proof does.

        A stable scheme gives the same model again. The bound is a union over the 4^k sets of blocks, so
        it is true even of a learner that only claims to be stable.
        """
        n = len(self.sample)
        ranks = np.flatnonzero(np.isin(_block_of(np.arange(n), n, most), _block_of(kernel, n, most)))
        sizes = {"kernel_size": len(kernel), "max_size": most}
        return measure(self.sample, self._fit(ranks), ranks, "stable_compression", share, **sizes)


def _block_of(ranks: Indices, n: int, max_size: int) -> Indices:
    """Cut `n` ranks into twice `max_size` blocks that are as nearly equal as can be."""
    return ranks * min(2 * max_size, n) // n


def _is_hopeless(model: Any, kernel: Indices) -> bool:
    return len(kernel) >= _FAIR_TRIAL and isinstance(model, TraceLearner) and bool(model.why_not_learned())
