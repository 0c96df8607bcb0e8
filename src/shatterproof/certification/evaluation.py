"""A fresh hold-out certificate for a model that is already fitted."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_certificate_delta
from shatterproof.certification.certified import Certified
from shatterproof.certification.certify import examples_for, wrong_means_in
from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.certification.holdout import chosen_without, holdout_certificate
from shatterproof.certification.sample import ENOUGH_DISTINCT, Sample
from shatterproof.certification.scoring import Score, Scoring
from shatterproof.errors import InputError
from shatterproof.results import Certificate
from shatterproof.traces import Indices


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """A fixed model's certificate on data that it was not fitted on."""

    certificate: Certificate
    examples: int  # independent draws: groups where there are groups
    wrong: Indices = field(repr=False)  # the examples that the model gets wrong, as indices from 0
    why_not_learned: str | None
    overlap: int | None  # the examples that were also in the training data, where that is known
    other_counts: dict[str, int]  # examples that are wrong in ways that the certificate does not score

    @property
    def learned(self) -> bool:
        """Whether the model is of use on this data. The certificate is true either way."""
        return self.why_not_learned is None

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the commands write it in JSON. Nothing was shuffled, so there is no seed."""
        facts = {"examples": self.examples, "seed": None, "learned": self.learned, "overlap": self.overlap}
        return facts | self.other_counts | {"certificate": self.certificate.as_dict()}


def certify_saved(
    saved: Certified,
    inputs: Any,
    targets: Any,
    *,
    delta: float = 0.05,
    groups: ArrayLike | None = None,
    answer_after: str | None = None,
    score: Score | None = None,
) -> Evaluation:
    """Certify the model of an earlier result on new data, refusing the data that it was certified on.

    The arguments are those of `certify`. Chains are scored as they were before, unless told otherwise.
    """
    if answer_after is None and score is None:
        answer_after = saved.summary.get("answer_after")
    examples = examples_for(saved.learner, inputs, targets, Scoring(answer_after, score))
    return evaluate_saved(saved, examples, delta=delta, groups=groups)


def evaluate_saved(
    saved: Certified, examples: Examples, *, delta: float = 0.05, groups: ArrayLike | None = None
) -> Evaluation:
    """Do as `certify_saved` does, on examples whose kind is already known."""
    check_certificate_delta(delta)
    sample = Sample(examples, groups, seed=0)  # every group is tested, so the order plays no part
    _refuse_old_data(saved.fingerprints, sample.fingerprints, examples.unit)
    sample.refuse_copies()
    overlap = int(np.isin(sample.fingerprints, saved.fingerprints).sum())
    return evaluate(saved.model, sample, delta, overlap)


def evaluate(model: Any, sample: Sample, delta: float, overlap: int | None) -> Evaluation:
    """Test a model on every group of a sample, with all of delta."""
    ranks, examples = np.arange(len(sample)), sample.examples
    members, marks = sample.members(ranks), sample.wrong_members(model, ranks)
    wrong = np.empty(len(examples), np.bool_)
    wrong[members] = marks
    certificate = holdout_certificate(
        errors=int(sample.any_in_group(marks, ranks).sum()),
        n=len(sample),
        delta=delta,
        unit=sample.unit,
        wrong_means=wrong_means_in(sample, model),
        assumes=chosen_without(sample.unit) + examples.also_assumes(),
    )
    return Evaluation(
        certificate=certificate,
        examples=len(sample),
        wrong=np.flatnonzero(wrong),
        why_not_learned=examples.why_not_learned(model, wrong, members),
        overlap=overlap,
        other_counts=examples.other_counts(model, members),
    )


def _refuse_old_data(old: Fingerprints, new: Fingerprints, unit: str) -> None:
    """Refuse the old sample, a part of it, or a file that holds it.

    Fresh draws may repeat old ones. The share of a sample that is repeated within it estimates how
    often (Good and Turing), so only a far larger overlap gives the old data away.
    """
    if np.array_equal(old, new):
        raise InputError(
            f"these are the {unit}s that the model was trained on, so a test on them would prove nothing. "
            "Use new data, or `verify` to replay the certificate."
        )
    for part, whole in (new, old), (old, new):
        repeated = 1 - (np.unique(whole, return_counts=True)[1] == 1).sum() / len(whole)
        shared = part[np.isin(part, whole)]
        if len(np.unique(shared)) >= ENOUGH_DISTINCT and len(shared) > len(part) * (repeated + 0.4):
            raise InputError(
                f"{len(shared):,} {unit}s are both in this data and in the data that the model was trained "
                "on, far more than independent draws would share. Use new data."
            )
