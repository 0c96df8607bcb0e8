"""A fresh hold-out certificate for a model that is already fitted."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_certificate_delta
from shatterproof.certification.certified import Certified, as_certified
from shatterproof.certification.certify import examples_for, wrong_means_in
from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.certification.holdout import chosen_without, holdout_certificate
from shatterproof.certification.overlap import shares_too_much
from shatterproof.certification.sample import Sample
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
    renumbered: bool = False,
    answer_after: str | None = None,
    score: Score | None = None,
) -> Evaluation:
    """Certify the model of an earlier result on new data, refusing the data that it was certified on.

    The arguments are those of `certify`. Chains are scored as they were before, unless told otherwise.
    `renumbered` says that these groups are new ones, although they reuse the labels of the old.
    """
    saved = as_certified(saved)
    if answer_after is None and score is None:
        answer_after = saved.summary.get("answer_after")
    examples = examples_for(saved.learner, inputs, targets, Scoring(answer_after, score))
    return evaluate_saved(saved, examples, delta=delta, groups=groups, renumbered=renumbered)


def evaluate_saved(
    saved: Certified,
    examples: Examples,
    *,
    delta: float = 0.05,
    groups: ArrayLike | None = None,
    renumbered: bool = False,
) -> Evaluation:
    """Do as `certify_saved` does, on examples whose kind is already known."""
    check_certificate_delta(delta)
    examples = examples.as_read_by(saved.model, saved.summary)
    sample = Sample(examples, groups, seed=0)  # every group is tested, so the order plays no part
    _refuse_old_data(saved.fingerprints, sample.fingerprints, examples.unit)
    _refuse_old_groups(saved, sample, renumbered)
    sample.refuse_copies()
    overlap = int(np.isin(sample.fingerprints[0], saved.fingerprints[0]).sum())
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
    """Refuse the old sample, and any that copies a part of it. Fresh draws may repeat old ones by chance."""
    if np.array_equal(old[0], new[0]):
        raise InputError(
            f"these are the {unit}s that the model was trained on, so a test on them would prove nothing. "
            "Use new data, or `verify` to replay the certificate."
        )
    for before, now, how in zip(old, new, ("are", "have inputs that are"), strict=True):
        if shares_too_much(before, now):
            raise InputError(
                f"{np.isin(now, before).sum():,} of these {unit}s {how} also in the data that the model was "
                "trained on, more than independent draws would share. Use new data."
            )


def _refuse_old_groups(saved: Certified, sample: Sample, renumbered: bool) -> None:
    """Refuse new examples of old groups, such as later visits of the patients that were trained on."""
    if len(saved.group_fingerprints) and not sample.grouped:
        raise InputError("the model's own examples were drawn in groups, so pass the groups of these too.")
    if not renumbered and (shared := np.isin(sample.group_fingerprints, saved.group_fingerprints).sum()):
        raise InputError(
            f"{shared:,} of these {len(sample):,} groups have the id of one that the model was trained on, "
            "so they are not fresh. Leave them out or, if the ids merely start afresh, pass --renumbered."
        )
