"""Fit a learner and certify its error."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_certificate_delta
from shatterproof.certification.certified import Certified, current_versions
from shatterproof.certification.examples import Examples
from shatterproof.certification.holdout import independent_draws, wrong_in_groups
from shatterproof.certification.rungs import Rung, Rungs
from shatterproof.certification.sample import Sample, choose_seed
from shatterproof.certification.schedule import Method, climb
from shatterproof.certification.scoring import Score, Scoring
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.errors import InputError, unknown_name
from shatterproof.learners.base import TraceLearner
from shatterproof.learners.fresh import unfitted_copy
from shatterproof.results import Candidate, Certificate
from shatterproof.traces import Texts, Traces
lazy from shatterproof.certification.rows import RowExamples

_SMALL_KERNEL = 20  # groups; past this, a kernel that is also a quarter of the sample is no compression


def certify(
    learner: Any,
    inputs: Any,
    targets: Any,
    *,
    delta: float = 0.05,
    seed: int | None = None,
    groups: ArrayLike | None = None,
    method: Method = "auto",
    answer_after: str | None = None,
    score: Score | None = None,
) -> Certified:
    """Fit clones of `learner` on parts of the sample, and return the model with the smallest bound.

    Parameters
    ----------
    learner
        Anything with `fit` and `predict`. It is not changed, and the model returned is never refitted.
    inputs, targets
        Prompts and chains, or rows and labels. They must be independent draws, in any order.
    delta
        The chance that the certificate is false.
    seed
        Replays a run. Leave it out otherwise: trying seeds until one pleases voids the certificate.
    groups
        A label for each example, where examples were drawn in groups. The bound is then for a whole
        group, which is wrong if any of its examples is.
    method
        ``"holdout"`` or ``"compression"`` gives all of delta to rungs of that kind.
    answer_after
        Score only what follows the last occurrence of this text in a chain, trimmed of spaces.
    score
        Or score chains by a function of ``(prompt, generated, reference)`` that returns True if right.
    """
    examples = examples_for(learner, inputs, targets, Scoring(answer_after, score))
    return certify_examples(learner, examples, delta=delta, seed=seed, groups=groups, method=method)


def certify_examples(
    learner: Any,
    examples: Examples,
    *,
    delta: float = 0.05,
    seed: int | None = None,
    groups: ArrayLike | None = None,
    method: Method = "auto",
) -> Certified:
    """Do as `certify` does, on examples whose kind is already known."""
    return certify_sample(learner, Sample(examples, groups, choose_seed(seed)), delta, method)


def certify_sample(learner: Any, sample: Sample, delta: float, method: Method) -> Certified:
    """Do as `certify` does, on a sample that is already shuffled."""
    check_certificate_delta(delta)
    if method not in get_args(Method.__value__):
        raise unknown_name("method", str(method), get_args(Method.__value__))
    learner = unfitted_copy(learner)
    sample.refuse_copies()
    rungs = climb(Rungs(learner, sample), method, float(delta))
    best = min(rungs, key=lambda rung: rung.candidate.error_at_most)

    trained, tested = sample.members(best.fitted_on), sample.members(sample.others(best.fitted_on))
    wrong = np.empty(len(sample.examples), np.bool_)
    wrong[trained], wrong[tested] = sample.wrong_members(best.model, best.fitted_on), best.wrong_elsewhere
    return Certified(
        model=best.model,
        certificate=certificate_of(sample, best.model, [rung.candidate for rung in rungs], float(delta)),
        examples=len(sample),
        seed=sample.seed,
        wrong=np.flatnonzero(wrong),
        why_not_learned=sample.examples.why_not_learned(best.model, wrong, tested) or _uncompressed(best),
        repeated_inputs=sample.examples.repeated_inputs(trained, tested),
        other_counts=sample.examples.other_counts(best.model, tested),
        learner=learner,
        method=method,
        fitted_on=best.fitted_on,
        fingerprints=sample.fingerprints,
        group_fingerprints=sample.group_fingerprints,
        data_digest=sample.data_digest,
        order_digest=sample.order_digest,
        versions=current_versions(learner),
        summary=sample.examples.summary(),
    )


def certificate_of(sample: Sample, model: Any, candidates: Iterable[Candidate], delta: float) -> Certificate:
    """Word the claim of the best of `candidates`, whose model is `model`."""
    candidates = tuple(candidates)
    best = min(candidates, key=lambda candidate: candidate.error_at_most)
    # A class outside scikit-learn's rules is copied whole, and may hold an earlier fit that nothing shows.
    unseen = "" if hasattr(model, "get_params") else ", and that the learner had not seen them before"
    return Certificate(
        error_at_most=best.error_at_most,
        delta=delta,
        method=best.method,
        unit=sample.unit,
        wrong_means=wrong_means_in(sample, model),
        assumes=independent_draws(sample.unit) + unseen + sample.examples.also_assumes(),
        candidates=candidates,
    )


def wrong_means_in(sample: Sample, model: Any) -> str:
    """Complete the sentence "one draw of this sample is wrong ..."."""
    single = sample.examples.wrong_means(model)
    return wrong_in_groups(sample.examples.unit, single) if sample.grouped else single


def examples_for(learner: Any, inputs: Any, targets: Any, scoring: Scoring) -> Examples:
    """Take strings as traces, unless the learner is a classifier; take anything else as rows."""
    texts = all(map(_holds_strings, (inputs, targets)))
    if isinstance(learner, TraceLearner) or (texts and not _is_classifier(learner)):
        return TraceExamples(Traces.of(inputs, targets), scoring)
    if not scoring.whole_chains:
        raise InputError("answer_after and score are for chains of text, not for a classifier's labels.")
    return RowExamples(inputs, targets)


def _holds_strings(values: Any) -> bool:
    flat = isinstance(values, list | tuple) or getattr(values, "ndim", None) == 1
    return isinstance(values, Texts) or (flat and all(isinstance(value, str) for value in values))


def _is_classifier(learner: Any) -> bool:
    return hasattr(learner, "__sklearn_tags__") and learner.__sklearn_tags__().estimator_type == "classifier"


def _uncompressed(rung: Rung) -> str | None:
    kept, n = rung.candidate.kernel_size, rung.candidate.examples
    if kept and n and kept > max(_SMALL_KERNEL, n / 4):
        return f"the kernel took {kept:,} of the {n:,} examples, which is memorising more than compressing"
    return None
