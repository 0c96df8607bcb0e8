"""Traces that no separator fits: the proof, the trace to blame, and a rule that fits most of the others."""

from dataclasses import dataclass

import numpy as np

from shatterproof.compression.margin import Optimum, Refutation, Separator
from shatterproof.learners.linear.aim import OUTLIER, aim, separate
from shatterproof.learners.linear.packed import PackedTraces
from shatterproof.learners.linear.rule import Rule
from shatterproof.learners.linear.windows import Windows
from shatterproof.traces import Indices, Mask

type Place = tuple[int, int]  # a trace and a position in its chain, both counted from 0

_SUSPECTS = 3  # traces that are each left out in turn
_ATTEMPTS, _GOOD_ENOUGH = 4, 0.02  # robust estimates, and a share of wrong traces that needs no more
_FEW = 8  # traces with outliers; with more than this, no single one is to blame


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """Why no linear rule fits."""

    refutation: list[Place]  # at most window + 2 tokens that no rule gives together; this is proved
    culprit: Place | None  # the token most likely to be corrupt; this is a guess
    culprit_alone: bool  # whether a rule fits every trace but the culprit's; if True, this is proved


def investigate(traces: PackedTraces, refutation: Refutation) -> tuple[Diagnosis, Separator]:
    """Blame the refuting token that a robust estimate gets furthest wrong, and fit again without it.

    The multipliers are no guide: innocent tokens near the threshold have the largest.
    """
    estimate, proof = _robust_estimate(traces), Windows(traces).places(refutation.support)
    margins = traces.rows(proof) @ np.array(estimate.numerators)
    suspects = [proof[i] for i in np.argsort(margins, kind="stable")]
    lenient = Separator(estimate.numerators, OUTLIER * estimate.denominator)
    outliers = traces.first_mistakes(Rule.with_margin(lenient)) >= 0

    for suspect in suspects[:_SUSPECTS] if outliers.sum() <= _FEW else ():
        if rule := _fit_without(traces, np.arange(len(traces)) == suspect[0], estimate):
            culprit = _origin(traces.first_mistakes(Rule.predicting(rule)), suspect, traces.window)
            return Diagnosis(sorted(proof), culprit, True), rule

    outliers[suspects[0][0]] = True
    rule = _fit_without(traces, outliers, estimate) or estimate
    mistakes = traces.first_mistakes(Rule.predicting(rule))
    if 2 * np.count_nonzero(mistakes < 0) < len(traces):
        return Diagnosis(sorted(proof), None, False), rule  # the fault is not in a few traces
    return Diagnosis(sorted(proof), _origin(mistakes, suspects[0], traces.window), False), rule


def _robust_estimate(traces: PackedTraces) -> Separator:
    """Take the best of a few, since corrupt tokens at the start can lead one astray.

    Where windows recur, their counts tell the true token from a corrupt one. But chains that fall into
    short cycles would fill every batch with copies, so both ways are tried.
    """
    best, fewest = Separator((0,) * (traces.window + 1), 1), len(traces) + 1
    for attempt in range(_ATTEMPTS):
        windows = Windows(traces, first=attempt * len(traces) // _ATTEMPTS, repeats=attempt % 2 == 1)
        estimate = Separator.near(aim(windows, robust=True).vector)
        if (wrong := int(np.count_nonzero(traces.first_mistakes(Rule.predicting(estimate)) >= 0))) < fewest:
            best, fewest = estimate, wrong
        if fewest <= _GOOD_ENOUGH * len(traces):
            break
    return best


def _fit_without(traces: PackedTraces, left_out: Mask, estimate: Separator) -> Separator | None:
    """Return a rule if one fits the other traces. Where those are not the most, `estimate` knows more."""
    outcome = separate(Windows(traces, left_out))
    if not isinstance(outcome, Optimum):
        return None
    return outcome.separator if 2 * left_out.sum() < len(traces) else estimate


def _origin(mistakes: Indices, suspect: Place, window: int) -> Place:
    """A corrupt token spoils the windows after it too, so look back from the suspect for the first."""
    trace, position = suspect
    return (
        (trace, int(mistakes[trace])) if max(0, position - window) <= mistakes[trace] < position else suspect
    )
