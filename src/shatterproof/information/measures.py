"""How much a learner leaks about its sample: exactly where the samples can be listed, else by estimates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_count, check_delta
from shatterproof.errors import InputError, unknown_name
from shatterproof.information import by_output
from shatterproof.information.distribution import Distribution, Floats, Loss
from shatterproof.information.estimates import estimate_cmi, estimate_from_samples, mean_of, seeded
from shatterproof.information.functions import as_learner
from shatterproof.information.learners import Learner
from shatterproof.information.supersamples import Conditional, walk, walk_steps
from shatterproof.information.table import MAX_CELLS, Table, table_steps, tabulate
from shatterproof.results import Estimate

type Figure = float | Estimate
type Method = Literal["auto", "exact", "estimate"]

MAX_STEPS = 2e10  # a step takes about a nanosecond
MAX_EXAMPLES = 100_000
_FEWEST_DRAWS = 256


def value_of(figure: Figure) -> float:
    """Return the number in an exact figure or an estimate."""
    return figure.value if isinstance(figure, Estimate) else figure


@dataclass(frozen=True, slots=True, kw_only=True)
class Measures:
    """A float is exact, an `Estimate` is not, and None is past the limit. Information is in nats.

    Attributes
    ----------
    mutual_information
        I(S; W), between the sample and the learner's answer.
    russo_zou
        I(Lambda; W), where Lambda lists the training errors of the class's rows and of every answer.
    cmi
        I(W; U | Z), where the bits U pick the sample from a supersample Z of n pairs.
    evaluated_cmi
        The same for the losses of W on Z.
    worst_cmi
        The largest I(W; U | Z = z) over the supersamples that the distribution can draw.
    gap, risk, training_error
        Means over samples. The gap is the true risk less the training error.
    """

    n: int
    mutual_information: Figure
    russo_zou: float | None
    cmi: Figure
    evaluated_cmi: Figure
    worst_cmi: float | None
    gap: Figure
    risk: Figure
    training_error: Figure
    learner: Learner = field(repr=False)
    loss: Loss = field(repr=False)
    table: Table | None = field(repr=False)
    gaps: tuple[Floats, Floats] | None = field(repr=False)  # each gap that can occur, and its chance

    @property
    def exact(self) -> bool:
        """Whether the mutual information, the CMI and the gap are all exact."""
        return not any(isinstance(x, Estimate) for x in (self.mutual_information, self.cmi, self.gap))

    @property
    def absolute_gap(self) -> float | None:
        """The mean size of the gap."""
        return None if self.gaps is None else float(np.abs(self.gaps[0]) @ self.gaps[1])

    def gap_quantile(self, delta: float = 0.05) -> float | None:
        """Return the least size that the gap exceeds with probability at most `delta`."""
        check_delta(delta)
        if self.gaps is None:
            return None
        sizes = np.abs(self.gaps[0])
        largest_first = np.argsort(-sizes)
        passed = np.searchsorted(np.cumsum(self.gaps[1][largest_first]), delta, side="right")
        return float(sizes[largest_first[min(int(passed), len(sizes) - 1)]])


def measure(
    learner: Learner | Callable[..., Any],
    distribution: Distribution,
    n: int,
    *,
    loss: ArrayLike | None = None,
    method: Method = "auto",
    seed: int = 0,
    max_steps: float = MAX_STEPS,
) -> Measures:
    """Measure a learner on n independent examples.

    Parameters
    ----------
    learner
        A `Learner`, or a deterministic function of ``(points, labels)``: see `FunctionLearner`.
    loss
        ``loss[predicted, true]``; by default 1 for a mistake.
    method
        ``"auto"`` estimates whatever would take over `max_steps` to work out, and ``"exact"`` refuses.
    seed
        For the estimates.
    max_steps
        The limit on predicted work. A step takes about a nanosecond.

    Examples
    --------
    >>> from shatterproof.information.learners import Threshold
    >>> measures = measure(Threshold(4), Distribution.labelled_by([1, 1, 1, 1]), 3)
    >>> measures.exact, round(measures.cmi, 4), round(measures.gap, 4)
    (True, 0.5334, 0.1406)
    """
    learner, distribution = as_learner(learner), _as_distribution(distribution)
    costs, rng = Loss(loss, distribution), seeded(seed)
    n = check_count("n", n, least=1, most=MAX_EXAMPLES)
    if method not in ("auto", "exact", "estimate"):
        raise unknown_name("method", str(method), ("auto", "exact", "estimate"))
    if not 0 < max_steps <= 1e15:
        raise InputError(f"max_steps={max_steps} must be above 0 and at most 1e15.")
    listable = method != "estimate" and table_steps(learner, distribution, n) <= max_steps / 2
    if method == "exact" and not listable:
        raise _past_the_limit("samples", distribution, n, max_steps)
    learner.check(distribution, n)
    table = tabulate(learner, costs, n) if listable else None
    conditional = None if table is None else _conditional(table, max_steps)
    if method == "exact" and conditional is None:
        raise _past_the_limit("supersamples", distribution, n, max_steps)

    figures: dict[str, Any] = _sampled(learner, costs, n, max_steps, rng) if table is None else _listed(table)
    counted = None if table is None else table.with_counts(max_steps / 10)
    if conditional is None or conditional.evaluated is None:
        figures["cmi"], figures["evaluated_cmi"] = _sampled_cmi(learner, costs, n, max_steps, rng)
    if conditional is not None:
        figures["cmi"] = conditional.cmi
        figures.setdefault("evaluated_cmi", conditional.evaluated)
    return Measures(
        n=n,
        russo_zou=None if counted is None else counted.russo_zou(learner.rows),
        worst_cmi=None if conditional is None else conditional.worst,
        learner=learner,
        loss=costs,
        table=table,
        gaps=None if counted is None else counted.gaps(),
        **figures,
    )


def worst_case_cmi(
    learner: Learner | Callable[..., Any],
    n: int,
    *,
    points: int,
    labels: int = 2,
    max_steps: float = MAX_STEPS,
) -> float:
    """Return the distribution-free CMI: the largest I(W; U | Z = z) over all supersamples, however labelled.

    >>> from shatterproof.information.learners import Threshold
    >>> round(worst_case_cmi(Threshold(3), 3, points=3), 6)
    1.213008
    """
    learner, n = as_learner(learner), check_count("n", n, least=1, most=MAX_EXAMPLES)
    shape = (
        check_count("points", points, least=1, most=10**4),
        check_count("labels", labels, least=2, most=256),
    )
    everything = Distribution(np.full(shape, 1 / (points * labels)))
    if table_steps(learner, everything, n) <= max_steps / 2:
        learner.check(everything, n)
        table = tabulate(learner, Loss(None, everything), n)
        if walk_steps(table) <= max_steps and (worst := walk(table).worst) is not None:
            return worst
    raise _past_the_limit("supersamples", everything, n, max_steps)


def _as_distribution(distribution: Any) -> Distribution:
    return distribution if isinstance(distribution, Distribution) else Distribution(distribution)


def _conditional(table: Table, max_steps: float) -> Conditional | None:
    """Walk every supersample, which gives all three measures, unless CMI alone is far quicker."""
    if len(table.laws.labellings) == 1:
        return Conditional(0.0, 0.0, 0.0)
    steps = walk_steps(table)
    if steps > max_steps / 10:
        plan = by_output.plan(table, min(steps / 2, max_steps))
        if plan is not None and (conditional := plan.run()) is not None:
            return conditional
    return walk(table) if steps <= max_steps else None


def _listed(table: Table) -> dict[str, Figure]:
    risk, training_error = table.risk(), table.training_error()
    information = table.mutual_information()
    gap = risk - training_error if len(table.laws.labellings) > 1 else 0.0
    return {"mutual_information": information, "gap": gap, "risk": risk, "training_error": training_error}


def _sampled(
    learner: Learner, loss: Loss, n: int, max_steps: float, rng: np.random.Generator
) -> dict[str, Figure]:
    samples = _affordable_draws(learner, loss.distribution, n, max_steps) // 4
    information, risks, training_errors = estimate_from_samples(learner, loss, n, samples, rng)
    return {
        "mutual_information": information,
        "gap": mean_of(risks - training_errors),
        "risk": mean_of(risks),
        "training_error": mean_of(training_errors),
    }


def _sampled_cmi(
    learner: Learner, loss: Loss, n: int, max_steps: float, rng: np.random.Generator
) -> tuple[Estimate, Estimate]:
    draws = _affordable_draws(learner, loss.distribution, n, max_steps)
    selectors = min(draws // 8, 1 << min(n, 10))
    supersamples, seed = min(1000, draws // selectors), int(rng.integers(2**63))
    return estimate_cmi(
        learner,
        loss.distribution,
        n,
        loss=loss.table,
        supersamples=supersamples,
        selectors=selectors,
        seed=seed,
    )


def _affordable_draws(learner: Learner, distribution: Distribution, n: int, max_steps: float) -> int:
    """How many samples an estimate runs the learner on: 2^17, or fewer if they are slow or large."""
    each = learner.steps(n) + 10 * len(distribution)
    room = min(MAX_CELLS / learner.width(), 10 * MAX_CELLS / (1 if learner.proper else distribution.shape[0]))
    too_large = room < _FEWEST_DRAWS or learner.width() * len(distribution) > MAX_CELLS
    if too_large or _FEWEST_DRAWS * each > max(max_steps, MAX_STEPS):
        raise InputError(
            f"even an estimate is past the limit: it would run this learner on at least {_FEWEST_DRAWS} "
            f"samples of {n:,} examples. Take fewer examples or a smaller class."
        )
    return int(max(_FEWEST_DRAWS, min(1 << 17, max(max_steps, MAX_STEPS) / 10 / each, room)))


def _past_the_limit(what: str, distribution: Distribution, n: int, max_steps: float) -> InputError:
    return InputError(
        f"an exact answer is past the limit: with n={n:,} and {len(distribution):,} possible examples, the "
        f"{what} would take over {max_steps:.3g} steps, or too much memory, to list. Take a smaller size, "
        "raise the limit on steps, or accept estimates."
    )
