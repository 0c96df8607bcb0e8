"""How much a learner leaks about its sample: exactly where the samples can be listed, else by estimates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count, check_delta
from shatterproof.errors import InputError, unknown_name
from shatterproof.information import by_output
from shatterproof.information.distribution import Distribution, Loss, checked_labels, checked_numbers
from shatterproof.information.estimates import (
    Plugin,
    all_selectors,
    estimate_cmi,
    estimate_from_samples,
    mean_of,
    seeded,
)
from shatterproof.information.functions import as_learner
from shatterproof.information.learners import Learner
from shatterproof.information.supersamples import Conditional, walk, walk_work
from shatterproof.information.table import MAX_CELLS, Table, table_work, tabulate
from shatterproof.results import Estimate

type Quantity = float | Estimate
type Method = Literal["auto", "exact", "estimate"]

MAX_WORK = 2e10  # a unit of work takes about a nanosecond
MAX_EXAMPLES = 100_000
_FEWEST_DRAWS = 256


def value_of(figure: Quantity) -> float:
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
    mutual_information: Quantity
    russo_zou: float | None
    cmi: Quantity
    evaluated_cmi: Quantity
    worst_cmi: float | None
    gap: Quantity
    risk: Quantity
    training_error: Quantity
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
    max_work: float = MAX_WORK,
) -> Measures:
    """Measure a learner on n independent examples.

    Parameters
    ----------
    learner
        A `Learner`, or a deterministic function of ``(points, labels)``: see `FunctionLearner`.
    loss
        ``loss[predicted, true]``; by default 1 for a mistake.
    method
        ``"auto"`` estimates whatever would take over `max_work` to work out, and ``"exact"`` refuses.
    seed
        For the estimates.
    max_work
        The limit on predicted work. A unit takes about a nanosecond.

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
    if not 0 < max_work <= 1e15:
        raise InputError(f"max_work={max_work} must be above 0 and at most 1e15.")
    listable = method != "estimate" and table_work(learner, distribution, n) <= max_work / 2
    if method == "exact" and not listable:
        raise _past_the_limit("samples", distribution, n, max_work)
    learner.check(distribution, n)
    table = tabulate(learner, costs, n) if listable else None
    conditional = None if table is None else _conditional(table, max_work)
    if method == "exact" and conditional is None:
        raise _past_the_limit("supersamples", distribution, n, max_work)

    figures: dict[str, Any] = _sampled(learner, costs, n, max_work, rng) if table is None else _listed(table)
    counted = None if table is None else table.with_counts(max_work / 10)
    if conditional is None or conditional.evaluated is None:
        figures["cmi"], figures["evaluated_cmi"] = _sampled_cmi(learner, costs, n, max_work, rng)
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
    max_work: float = MAX_WORK,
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
    if table_work(learner, everything, n) <= max_work / 2:
        learner.check(everything, n)
        table = tabulate(learner, Loss(None, everything), n)
        if walk_work(table) <= max_work and (worst := walk(table).worst) is not None:
            return worst
    raise _past_the_limit("supersamples", everything, n, max_work)


def supersample_cmi(learner: Learner | Callable[..., Any], points: ArrayLike, labels: ArrayLike) -> float:
    """Return I(W; U | Z = z) exactly for one supersample z, given as two arrays of shape (n, 2).

    >>> from shatterproof.information.learners import Threshold
    >>> round(supersample_cmi(Threshold(4), [[0, 3], [1, 2]], [[1, 1], [1, 1]]), 6)
    1.039721
    """
    learner, xs, ys = as_learner(learner), checked_numbers(points, "points"), checked_labels(labels, "labels")
    if xs.shape != ys.shape or xs.shape[1:] != (2,):
        raise InputError("a supersample's points and labels must both have the shape (n, 2).")
    n = check_count("the number of pairs", len(xs), most=20)
    if (xs % 1).any() or not 0 <= xs.min() <= xs.max() < (learner.points or 2**31):
        raise InputError("a supersample's points must be the learner's, numbered from 0.")
    halves = [half.astype(np.intp)[np.arange(n), all_selectors(n)] for half in (xs, ys)]
    return Plugin.of(learner.in_batches(*halves)).value


def _as_distribution(distribution: Any) -> Distribution:
    return distribution if isinstance(distribution, Distribution) else Distribution(distribution)


def _conditional(table: Table, max_work: float) -> Conditional | None:
    """Walk every supersample, which gives all three measures, unless CMI alone is far quicker."""
    if len(table.laws.labellings) == 1:
        return Conditional(0.0, 0.0, 0.0)
    work = walk_work(table)
    if work > max_work / 10:
        plan = by_output.plan(table, min(work / 2, max_work))
        if plan is not None and (conditional := plan.run()) is not None:
            return conditional
    return walk(table) if work <= max_work else None


def _listed(table: Table) -> dict[str, Quantity]:
    risk, training_error = table.risk(), table.training_error()
    information = table.mutual_information()
    gap = risk - training_error if len(table.laws.labellings) > 1 else 0.0
    return {"mutual_information": information, "gap": gap, "risk": risk, "training_error": training_error}


def _sampled(
    learner: Learner, loss: Loss, n: int, max_work: float, rng: np.random.Generator
) -> dict[str, Quantity]:
    samples = _affordable_draws(learner, loss.distribution, n, max_work) // 4
    information, risks, training_errors = estimate_from_samples(learner, loss, n, samples, rng)
    return {
        "mutual_information": information,
        "gap": mean_of(risks - training_errors),
        "risk": mean_of(risks),
        "training_error": mean_of(training_errors),
    }


def _sampled_cmi(
    learner: Learner, loss: Loss, n: int, max_work: float, rng: np.random.Generator
) -> tuple[Estimate, Estimate]:
    draws = _affordable_draws(learner, loss.distribution, n, max_work)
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


def _affordable_draws(learner: Learner, distribution: Distribution, n: int, max_work: float) -> int:
    """How many samples an estimate runs the learner on: 2^17, or fewer if they are slow or large."""
    each = learner.work(n) + 10 * len(distribution)
    room = min(MAX_CELLS / learner.width(), 10 * MAX_CELLS / (1 if learner.proper else distribution.shape[0]))
    too_large = room < _FEWEST_DRAWS or learner.width() * len(distribution) > MAX_CELLS
    if too_large or _FEWEST_DRAWS * each > max(max_work, MAX_WORK):
        raise InputError(
            f"even an estimate is past the limit: it would run this learner on at least {_FEWEST_DRAWS} "
            f"samples of {n:,} examples. Take fewer examples or a smaller class."
        )
    return int(max(_FEWEST_DRAWS, min(1 << 17, max(max_work, MAX_WORK) / 10 / each, room)))


def _past_the_limit(what: str, distribution: Distribution, n: int, max_work: float) -> InputError:
    return InputError(
        f"an exact answer is past the limit: with n={n:,} and {len(distribution):,} possible examples, the "
        f"{what} would take over {max_work:.3g} units of work, or too much memory, to list. Take a smaller "
        "size, raise the limit on work, or accept estimates."
    )
