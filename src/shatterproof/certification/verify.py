"""Replay a certificate from its data, taking only the settings and the seed on trust."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import fsum, isclose
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.certification.certified import Certified, as_certified, current_versions
from shatterproof.certification.certify import certificate_of, certify_sample, examples_for
from shatterproof.certification.examples import Examples
from shatterproof.certification.rungs import measure
from shatterproof.certification.sameness import same_model
from shatterproof.certification.sample import Sample, choose_seed
from shatterproof.certification.scoring import Score, Scoring
from shatterproof.errors import InputError
from shatterproof.results import Certificate


@dataclass(frozen=True, slots=True)
class Verification:
    """What a replay found. It cannot show that the seed or the sample was fairly drawn."""

    differences: tuple[str, ...]
    certificate: Certificate | None = None  # as derived again; None unless valid
    unchecked: str | None = None  # what another release's replay could not confirm, and why

    @property
    def valid(self) -> bool:
        """Whether nothing differs."""
        return not self.differences

    def __bool__(self) -> bool:
        return self.valid

    def as_dict(self) -> dict[str, Any]:
        """Return the verdict as it is written in JSON."""
        return {
            "valid": self.valid,
            "error_at_most": self.certificate.error_at_most if self.certificate else None,
            "differences": list(self.differences),
            "unchecked": self.unchecked,
        }


def verify(
    saved: Certified,
    inputs: Any,
    targets: Any,
    *,
    groups: ArrayLike | None = None,
    score: Score | None = None,
) -> Verification:
    """Derive the order and the shares again, replay the fits, and compare the model and the bound.

    A file holds no code, so a result that was scored by a function needs that function again.
    """
    saved = as_certified(saved)
    scoring = Scoring(saved.summary.get("answer_after"), score)
    return verify_examples(saved, examples_for(saved.learner, inputs, targets, scoring), groups=groups)


def verify_examples(saved: Certified, examples: Examples, *, groups: ArrayLike | None = None) -> Verification:
    """Do as `verify` does, on examples whose kind is already known."""
    if len(saved.group_fingerprints) and groups is None:
        raise InputError("the model was certified on groups: pass them to shatterproof.verify as groups=.")
    sample = Sample(examples.as_read_by(saved.model, saved.summary), groups, choose_seed(saved.seed))
    if (len(sample), sample.data_digest) != (saved.examples, saved.data_digest):
        how = f"it has {len(sample):,} {sample.unit}s, not {saved.examples:,}"
        how = how if len(sample) != saved.examples else "its digest differs, so some record was changed"
        return Verification((f"the data is not what was certified: {how}",))
    if sample.order_digest != saved.order_digest:
        return Verification((f"the seed {saved.seed} does not give the order that was certified",))

    replayed = certify_sample(saved.learner, sample, saved.certificate.delta, saved.method)
    differences = tuple(_differences(saved, replayed, sample))
    if not differences:
        return Verification((), replayed.certificate)
    now = current_versions(saved.learner)
    changed = [
        f"{name} {old}, now {now[name]}" for name, old in saved.versions.items() if now.get(name, old) != old
    ]
    return _rescan(saved, sample, "; ".join(changed)) if changed else Verification(differences)


def _differences(saved: Certified, replayed: Certified, sample: Sample) -> Iterator[str]:
    if not same_model(saved.model, replayed.model):
        yield "the saved model is not the one that the replayed fit gives"
    if not np.array_equal(saved.fitted_on, replayed.fitted_on):
        yield f"the model was fitted on other {sample.unit}s than the replay picks"
    yield from _claim_differences(saved.certificate, replayed.certificate)
    yield from _compare(
        "what counts as wrong", saved.certificate.wrong_means, replayed.certificate.wrong_means
    )
    if not np.array_equal(saved.fingerprints, replayed.fingerprints):
        yield "the saved fingerprints of the examples are not those of the data"
    if (saved.learned, len(saved.wrong)) != (replayed.learned, len(replayed.wrong)):
        yield "the saved list of wrong examples, or whether the task was learned, differs from the replay's"


def _claim_differences(saved: Certificate, derived: Certificate) -> Iterator[str]:
    for name in ("error_at_most", "method", "unit"):
        yield from _compare(f"the certificate's {name}", getattr(saved, name), getattr(derived, name))
    yield from _compare("the number of rungs", len(saved.candidates), len(derived.candidates))
    for number, (old, new) in enumerate(zip(saved.candidates, derived.candidates, strict=False), start=1):
        for name, value in new.as_dict().items():
            what = "share of delta" if name == "delta" else name
            yield from _compare(f"rung {number}'s {what}", getattr(old, name), value)


def _compare(what: str, saved: object, derived: object) -> Iterator[str]:
    close = isinstance(saved, float) and isinstance(derived, float) and isclose(saved, derived, rel_tol=1e-8)
    if saved != derived and not close:
        yield f"{what} is saved as {saved}, but the replay gives {derived}"


def _rescan(saved: Certified, sample: Sample, changed: str) -> Verification:
    """Check what can be checked when other versions made the fit: the saved model's errors and bound."""
    claim, winner = saved.certificate, saved.certificate.winner
    if fsum(candidate.delta for candidate in claim.candidates) > claim.delta * (1 + 1e-12):
        return Verification((f"the rungs' shares of delta sum to more than {claim.delta}",))
    fitted_on = np.arange(len(saved.fitted_on)) if winner.method == "holdout" else saved.fitted_on
    sizes = {name: size for name, size in winner.as_dict().items() if name in ("max_size", "side_bits")}
    if winner.method == "stable_compression":
        sizes["kernel_size"] = winner.kernel_size
    rescanned = measure(sample, saved.model, fitted_on, winner.method, winner.delta, **sizes).candidate
    candidates = [rescanned if candidate is winner else candidate for candidate in claim.candidates]
    derived = certificate_of(sample, saved.model, candidates, claim.delta)
    if differences := tuple(_claim_differences(claim, derived)):
        return Verification(differences)
    unchecked = (
        f"that the model was fitted on its training {sample.unit}s alone, and how delta was shared. The fit "
        f"does not replay with these versions ({changed}), so the saved model was rescanned instead"
    )
    return Verification((), derived, unchecked)
