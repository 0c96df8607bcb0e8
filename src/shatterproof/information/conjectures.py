"""The least CMI plus training mistakes that any learner can reach, for the two open conjectures on CMI.

Haghifam, Dziugaite, Moran and Roy ask whether every class of VC dimension d has a learner with CMI at most
c d and at most c d mistakes on its sample, on every realisable distribution; and whether it can be proper
whenever some proper learner has the optimal risk. For any list of distributions, c is at least J / 2d, where
J is the least average of CMI plus mistakes. No finite computation settles either question.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse import coo_array

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError
from shatterproof.information.distribution import Distribution, Integers
from shatterproof.information.estimates import all_selectors
from shatterproof.information.learners import as_class, distinct_rows
from shatterproof.information.samples import SampleSpace, count_samples, count_states
from shatterproof.information.supersamples import pair_kinds
from shatterproof.information.table import MAX_CELLS
from shatterproof.progress import progress_bar

_LEAST_LOG = -500.0  # of a chance, so that the learner stays positive


@dataclass(frozen=True, slots=True, kw_only=True)
class LeastLeak:
    """J lies from `lower` to `upper`. A learner was found that reaches `upper`, and none can beat `lower`."""

    lower: float
    upper: float
    rounds: int


def uniform_list(hypotheses: FiniteClass | ArrayLike) -> list[Distribution]:
    """Return, for each row, the uniform distribution on the points with that row's labels."""
    finite = as_class(hypotheses)
    return [Distribution.labelled_by(row, labels=len(finite.labels)) for row in distinct_rows(finite)]


def planted_list(points: int) -> list[Distribution]:
    """Return, for each singleton, the uniform distribution off its point. A proper learner must guess."""
    singletons = np.eye(check_count("points", points, least=2, most=100))
    return [Distribution.labelled_by(row, (1 - row) / (points - 1)) for row in singletons]


def least_leak(
    hypotheses: FiniteClass | ArrayLike,
    distributions: Sequence[Distribution],
    n: int,
    *,
    proper: bool = True,
    tolerance: float = 1e-4,
    max_rounds: int = 10_000,
) -> LeastLeak:
    """Minimise the average of CMI plus expected mistakes on the sample, over all randomised learners.

    The learner is not told which distribution it faces. It answers with a row of the class or, unless
    `proper`, with any labelling. The search stops once its two bounds are within `tolerance`, or after
    `max_rounds`; the bounds hold either way.

    >>> from shatterproof.classes.standard import thresholds
    >>> round(least_leak(thresholds(4), uniform_list(thresholds(4)), 2, tolerance=1e-6).upper, 4)
    0.2003
    """
    if not tolerance > 0:
        raise InputError(f"tolerance={tolerance} must be above 0.")
    program = _Program(as_class(hypotheses), distributions, check_count("n", n, least=1, most=20), proper)
    logs = _normalised(np.zeros(program.mistakes.shape))
    gradient, lower, upper = program.bounds_at(logs)
    stride, rounds = 1.0, 0
    with progress_bar("minimising", check_count("max_rounds", max_rounds, least=1), "round") as bar:
        while upper - lower > tolerance and rounds < max_rounds:
            # A stride of 1 is Blahut and Arimoto's update, which always descends. Longer ones mostly do.
            trial = _normalised(logs - stride * gradient)
            at_trial, below, above = program.bounds_at(trial)
            lower, rounds = max(lower, below), rounds + 1
            if above <= upper or stride == 1:
                logs, gradient, upper, stride = trial, at_trial, min(upper, above), min(1.5 * stride, 100)
            else:
                stride = 1.0
            bar.update()
    return LeastLeak(lower=min(max(0.0, lower), upper), upper=upper, rounds=rounds)


class _Program:
    """The objective, over learners that ignore order. By convexity, order cannot help."""

    def __init__(
        self, hypotheses: FiniteClass, distributions: Sequence[Distribution], n: int, proper: bool
    ) -> None:
        rows, labels = distinct_rows(hypotheses), len(hypotheses.labels)
        points = rows.shape[1]
        if not proper:
            hypotheses.require_binary("the improper program")
        if not distributions or any(
            mu.shape != (points, labels) or not mu.fits(rows) for mu in distributions
        ):
            raise InputError(
                "the program needs distributions on the class's points, each fitted by some row."
            )
        _check_size(distributions, n, len(rows) if proper else 2.0 ** min(points, 100))
        answers = rows if proper else all_selectors(points)
        space = SampleSpace(points * labels, n, "multiset")
        chances = np.zeros(len(space))
        parts = []
        for mu in distributions:
            samples, supersamples, selections = _selections(len(mu), n)
            places = samples.positions_in(space, mu.points * labels + mu.labels)
            weights = supersamples.chances(pair_kinds(mu.chances)[1], n) / len(distributions)
            chances[places] += weights @ selections
            parts.append((places, selections, selections.T.multiply(weights).tocsr()))
        possible = chances > 0
        self.chances = chances[possible]
        self.parts = [((np.cumsum(possible) - 1)[places], *matrices) for places, *matrices in parts]
        drawn = space.samples()[possible]
        self.mistakes: Any = sum(
            answers.T[examples // labels] != (examples % labels)[:, None] for examples in drawn.T
        )

    def bounds_at(self, logs: Floats) -> tuple[Floats, float, float]:
        """Return the gradient at a learner, the lower bound that convexity gives, and the objective.

        ``logs[s, w]`` is ln P(w | s). The objective is the mean of ln P - ln q + mistakes, where q is the law
        of the answer given the supersample. That is also its gradient, divided by the chance of s.
        """
        laws, log_q = np.exp(logs), np.zeros(logs.shape)
        for places, selections, weighted in self.parts:
            log_q[places] += weighted @ np.log(selections @ laws[places])
        gradient = logs - log_q / self.chances[:, None] + self.mistakes
        lower, value = self.chances @ gradient.min(axis=1), self.chances @ (laws * gradient).sum(axis=1)
        return gradient, float(lower), float(value)


def _normalised(logs: Floats) -> Floats:
    shifted = np.maximum(logs - logs.max(axis=1, keepdims=True), _LEAST_LOG)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def _check_size(distributions: Sequence[Distribution], n: int, answers: float) -> None:
    examples = distributions[0].shape[0] * distributions[0].shape[1]
    supersamples = sum(count_samples(len(mu) * (len(mu) + 1) // 2, n, "multiset") for mu in distributions)
    cells = max(
        supersamples * max(2**n, answers) / 5, count_states(examples, n, "multiset") * max(examples, answers)
    )
    if cells > MAX_CELLS:
        raise InputError(
            f"{supersamples:.3g} supersamples with {answers:.3g} answers are past the program's limit. "
            "Take fewer points, examples or distributions."
        )


@lru_cache(maxsize=2)
def _selections(examples: int, n: int) -> tuple[SampleSpace, SampleSpace, Any]:
    """Return the samples, the supersamples, and the sparse matrix of P(sample | supersample)."""
    pairs = pair_kinds(np.ones(examples))[0]
    samples, supersamples = SampleSpace(examples, n, "multiset"), SampleSpace(len(pairs), n, "multiset")
    states: Integers = np.zeros((len(supersamples), 1), np.int32)
    for kinds in supersamples.columns():
        states = samples.grow[states[:, :, None], pairs[kinds][:, None, :]].reshape(len(states), -1)
    where = np.repeat(np.arange(len(states)), 2**n), states.ravel() - samples.starts[-1]
    return samples, supersamples, coo_array((np.full(states.size, 0.5**n), where)).tocsr()
