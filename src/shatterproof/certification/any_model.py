"""Certify any function from prompts to chains, such as a language model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_certificate_delta, check_count
from shatterproof.certification.evaluation import Evaluation, evaluate
from shatterproof.certification.overlap import shares_too_much
from shatterproof.certification.sample import Sample
from shatterproof.certification.scoring import Score, Scoring
from shatterproof.certification.trace_examples import TraceExamples, checked_chains, text_fingerprints
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask, Texts, TextsLike, Traces


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelEvaluation(Evaluation):
    """An `Evaluation`, with what the model wrote."""

    generated: list[Any] = field(repr=False)
    first_mistakes: Indices = field(repr=False)  # characters before each chain departs; -1 if it never does
    copied: bool  # whether the overlap is too large to be chance, so that it was counted as wrong

    def __str__(self) -> str:
        remarks = [
            str(self.certificate),
            f"{len(self.wrong):,} of the {len(self.generated):,} chains are wrong.",
        ]
        if "whole_chain_errors" in self.other_counts:
            remarks.append(
                f"{self.other_counts['whole_chain_errors']:,} differ somewhere from the reference."
            )
        if len(departures := self.first_mistakes[self.first_mistakes >= 0]):
            low, median, high = np.quantile(departures, [0.25, 0.5, 0.75], method="lower")
            remarks.append(
                f"They first depart after a median of {median} characters (quartiles {low}, {high})."
            )
        if self.overlap is not None:
            remarks.append(f"{self.overlap:,} of the prompts were also trained on.")
        if self.copied:
            remarks.append("That is no chance, so they count as wrong. Leave them out for a tighter bound.")
        return " ".join(remarks)


def certify_model(
    generate: Callable[[list[str]], Iterable[str | None]],
    prompts: TextsLike,
    chains: TextsLike,
    *,
    delta: float = 0.05,
    answer_after: str | None = None,
    score: Score | None = None,
    groups: ArrayLike | None = None,
    trained_on: Iterable[str] | None = None,
    batch_size: int = 32,
    finished: Sequence[str | None] = (),
) -> ModelEvaluation:
    """Certify a model that was trained and chosen without these traces, spending all of delta on them.

    Parameters
    ----------
    generate
        Takes a list of prompts and returns a chain for each, or None, which counts as wrong. A chain
        must not depend on the other prompts of its batch.
    prompts, chains
        Independent draws, with the reference chains.
    delta, answer_after, score, groups
        As for `certify`.
    trained_on
        The model's training prompts, with any repeats, to count how many of `prompts` are among them. If
        more are than independent draws would share, they were copied, and each counts as wrong.
    finished
        The chains of an earlier run that was stopped. An exception from `generate`, or Ctrl-C, reaches
        the caller with the chains so far in its attribute ``finished``; pass them here to go on.

    Examples
    --------
    >>> words = [f"word{number}" for number in range(299)]
    >>> result = certify_model(lambda batch: [text.upper() for text in batch], words, map(str.upper, words))
    >>> round(result.certificate.error_at_most, 4)
    0.01
    """
    check_certificate_delta(delta)
    batch_size = check_count("batch_size", batch_size, least=1)
    traces, generated = Traces.of(prompts, chains), list(finished)
    if len(generated) > len(traces):
        raise InputError(f"finished has {len(generated)} chains, for only {len(traces)} prompts.")
    seen, copied = (None, False) if trained_on is None else _overlap(traces.prompts, trained_on)
    logged = _Logged(traces, Scoring(answer_after, score), seen if copied else None)
    sample = Sample(logged, groups, seed=0)  # all are tested
    sample.refuse_copies()
    try:
        _generate_rest(generate, list(traces.prompts), generated, batch_size)
        evaluation = evaluate(generated, sample, delta, None if seen is None else int(seen.sum()))
    except BaseException as error:
        error.finished = generated  # type: ignore[attr-defined]
        error.add_note(f"{len(generated):,} chains are finished. To go on, pass finished=error.finished.")
        raise
    departures = np.fromiter(
        map(first_difference, generated, traces.chains, strict=True), np.int64, len(traces)
    )
    return ModelEvaluation(**vars(evaluation), generated=generated, first_mistakes=departures, copied=copied)


def first_difference(generated: object, reference: str) -> int:
    """Return how many characters agree before `generated` departs from `reference`, or -1 if it does not."""
    if not isinstance(generated, str):
        return 0
    if generated == reference:
        return -1
    return next(at for at, (ours, theirs) in enumerate(zip_longest(generated, reference)) if ours != theirs)


def _overlap(prompts: Texts, trained_on: TextsLike) -> tuple[Mask, bool]:
    """Say which prompts were trained on, and whether they are too many to be chance."""
    old, new = text_fingerprints(Texts.of(trained_on, "trained_on")), text_fingerprints(prompts)
    return np.isin(new, old), shares_too_much(old, new) or np.array_equal(np.sort(old), np.sort(new))


def _generate_rest(generate: Callable[..., Any], prompts: list[str], generated: list[Any], size: int) -> None:
    with progress_bar("generating", len(prompts) - len(generated), "chain") as bar:
        for start in range(len(generated), len(prompts), size):
            generated += checked_chains(generate, prompts[start : start + size])
            bar.update(len(generated) - start)


@dataclass(frozen=True)
class _Logged(TraceExamples):
    """Traces whose "model" is the list of chains that were generated for them."""

    # More errors can only raise the bound, so it is true whether or not these were in fact copied.
    counted_wrong: Mask | None = None

    def wrong(self, model: list[Any], indices: Indices) -> Mask:
        wrong = super().wrong(model, indices)
        return wrong if self.counted_wrong is None else wrong | self.counted_wrong[indices]

    def other_counts(self, model: list[Any], tested: Indices) -> dict[str, int]:
        return TraceExamples.other_counts(replace(self, counted_wrong=None), model, tested)

    def generated(self, model: list[Any], indices: Indices) -> list[Any]:
        return [model[index] for index in indices]
