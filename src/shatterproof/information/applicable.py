"""Every bound on the generalisation gap that applies to a learner's measures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Literal

import numpy as np

from shatterproof.bounds import chaining, information
from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_delta
from shatterproof.errors import InputError, unknown_name
from shatterproof.information.distribution import Integers
from shatterproof.information.learners import ERM
from shatterproof.information.levels import Levels, levels_of
from shatterproof.information.measures import Measures, Quantity, value_of
from shatterproof.information.table import MAX_CELLS, Table
from shatterproof.results import Estimate

type Bounded = Literal["gap", "absolute_gap", "gap_quantile"]

_MAX_COMPARISONS = 10**9  # of losses, to find the distances between answers or between examples
_ROUNDING = 1e-11  # a randomised learner's information is a difference of entropies, and may lose this much


@dataclass(frozen=True, slots=True, kw_only=True)
class GapBound:
    """An upper bound. All are above the mean gap; `of` names what else, if anything, the theorem bounds.

    An `estimated` bound is a theorem's formula applied to an estimate, and may be false.
    """

    name: str
    value: float
    of: Bounded
    source: str
    estimated: bool


class _DoesNotApply(Exception):
    """A bound's condition is not met. The message says which."""


class _Formulas:
    """One method for each bound. Reading an estimate sets `estimated`."""

    def __init__(self, measures: Measures, delta: float) -> None:
        self.measures, self.n, self.delta = measures, measures.n, delta
        self.learner, self.loss = measures.learner, measures.loss
        self.sigma = (self.loss.high - self.loss.low) / 2
        self.estimated = False

    def xu_raginsky(self) -> float:
        return information.xu_raginsky(
            information=self._nats("mutual_information"), n=self.n, sigma=self.sigma
        )

    def russo_zou(self) -> float:
        return information.xu_raginsky(information=self._nats("russo_zou"), n=self.n, sigma=self.sigma)

    def xu_raginsky_absolute(self) -> float:
        nats = self._nats("mutual_information")
        return information.xu_raginsky(information=nats, n=self.n, sigma=self.sigma, absolute=True)

    def bassily(self) -> float:
        self._need_unit_loss()
        return information.bassily(information=self._nats("mutual_information"), n=self.n, delta=self.delta)

    def class_size(self) -> float:
        if self.learner.rows is None or not self.learner.proper:
            raise _DoesNotApply("the learner's answers need not lie in a class")
        return information.xu_raginsky(information=np.log(len(self.learner.rows)), n=self.n, sigma=self.sigma)

    def cmi(self) -> float:
        return self._root(self._nats("cmi"))

    def evaluated_cmi(self) -> float:
        return self._root(self._nats("evaluated_cmi"))

    def worst_cmi(self) -> float:
        return self._root(self._nats("worst_cmi"))

    def cmi_any_loss(self) -> float:
        chances = self.loss.distribution.chances
        spread = float(chances @ _largest_differences(self._table().losses.T) ** 2 @ chances)
        return information.cmi_gap_any_loss(cmi=self._nats("cmi"), n=self.n, mean_square_spread=spread)

    def cmi_fast(self) -> float:
        self._need_unit_loss()
        error = min(1.0, self._read(self.measures.training_error))
        return information.cmi_risk(cmi=self._nats("cmi"), n=self.n, training_error=error) - error

    def cmi_consistent(self) -> float:
        self._need_unit_loss()
        if self._read(self.measures.training_error) > 0:
            raise _DoesNotApply("the learner does not always fit its sample")
        return information.cmi_risk_consistent(cmi=self._nats("cmi"), n=self.n)

    def erm_vc(self) -> float:
        if type(self.learner) is not ERM or not self.learner.hypotheses.is_binary:
            raise _DoesNotApply("the learner is not an ERM with a fixed order on a binary class")
        if self._root(information.cmi_of_erm(vc=1, n=self.n)) == 1:
            return 1.0  # with no search for the dimension
        return self._root(information.cmi_of_erm(vc=self.learner.vc_at_most, n=self.n))

    def compression(self) -> float:
        if self.learner.keeps is None:
            raise _DoesNotApply("the learner is not a compression scheme")
        return self._root(information.cmi_of_compression(max_size=self.learner.keeps, n=self.n))

    def stable_compression(self) -> float:
        self._need_unit_loss()
        known = self.learner.always_fits(self.loss.distribution) and not self.loss.table.diagonal().any()
        listed = self.measures.training_error == 0 and self.loss.punishes_every_mistake
        if self.learner.keeps is None or not (self.learner.stable and (known or listed)):
            raise _DoesNotApply(
                "the learner is not a stable scheme that fits every sample of this distribution"
            )
        cmi = information.cmi_of_stable_compression(max_size=self.learner.keeps)
        return information.cmi_risk_consistent(cmi=cmi, n=self.n)

    def dudley(self) -> float:
        levels = self._levels
        return chaining.dudley(levels.covering_numbers, first_level=levels.first_level, growth=0) / sqrt(
            self.n
        )

    def chained_partitions(self) -> float:
        return self._chained(self._levels.cells)

    def chained_roundings(self) -> float:
        roundings = self._levels.roundings
        padded = np.r_[np.zeros_like(roundings[:1]), roundings, roundings[-1:]]
        return self._chained(padded[:-1] * roundings.shape[1] + padded[1:])

    @cached_property
    def _levels(self) -> Levels:
        """Levels for sqrt(n) times the gap, whose metric is the largest difference in loss."""
        return levels_of(_largest_differences(self._table().losses))

    def _chained(self, levels: Integers) -> float:
        table = self._table()
        if not table.laws.deterministic and len(table.laws) * len(table.losses) > MAX_CELLS:
            raise _DoesNotApply("there are too many samples and answers to group")
        nats = [table.mutual_information(cells) + self._padding for cells in levels]
        return chaining.chained_information(nats, first_level=self._levels.first_level, growth=0) / sqrt(
            self.n
        )

    def _root(self, cmi: float) -> float:
        self._need_unit_loss()
        return information.cmi_gap(cmi=cmi, n=self.n)

    def _need_unit_loss(self) -> None:
        if self.loss.low < 0 or self.loss.high > 1:
            raise _DoesNotApply(
                f"it needs a loss in [0, 1], and this runs from {self.loss.low:g} to {self.loss.high:g}"
            )

    def _table(self) -> Table:
        if self.measures.table is None:
            raise _DoesNotApply("it needs every sample listed, which is past the limit")
        return self.measures.table

    @property
    def _padding(self) -> float:
        return _ROUNDING if self.learner.randomised else 0.0

    def _nats(self, name: str) -> float:
        if (figure := getattr(self.measures, name)) is None:
            raise _DoesNotApply(f"working out {name} is past the limit")
        return self._read(figure) + self._padding

    def _read(self, figure: Quantity) -> float:
        if isinstance(figure, Estimate):
            if figure.near_ceiling:
                raise _DoesNotApply(
                    "its estimate is near the estimator's ceiling, so the truth may be far larger"
                )
            self.estimated = True
        return value_of(figure)


_BOUNDS: dict[Callable[[_Formulas], float], str] = {
    _Formulas.cmi_consistent: "CMI / (n ln 2)",
    _Formulas.cmi_fast: "training error + 3 CMI / n",
    _Formulas.evaluated_cmi: "sqrt(2 evaluated CMI / n)",
    _Formulas.cmi: "sqrt(2 CMI / n)",
    _Formulas.cmi_any_loss: "sqrt(2 CMI E[Delta^2] / n)",
    _Formulas.worst_cmi: "sqrt(2 worst CMI / n)",
    _Formulas.russo_zou: "sqrt(2 sigma^2 I(Lambda; W) / n)",
    _Formulas.xu_raginsky: "sqrt(2 sigma^2 I(S; W) / n)",
    _Formulas.xu_raginsky_absolute: "the same with I + ln 2",
    _Formulas.class_size: "I(S; W) <= ln |H|",
    _Formulas.stable_compression: "2k / n",
    _Formulas.compression: "CMI <= k ln(2n + 1)",
    _Formulas.erm_vc: "CMI <= d ln n + 2",
    _Formulas.bassily: "Bassily et al.",
    _Formulas.chained_partitions: "Asadi, Abbe and Verdu",
    _Formulas.chained_roundings: "Hafez-Kolahi et al.",
    _Formulas.dudley: "Dudley",
}
_BY_NAME = {formula.__name__: formula for formula in _BOUNDS}
_ALSO_BOUNDS: dict[str, Bounded] = {
    "xu_raginsky_absolute": "absolute_gap",
    "bassily": "gap_quantile",
}


def gap_bounds(measures: Measures, delta: float = 0.05) -> list[GapBound]:
    """Return every bound that applies, tightest first. `delta` is for the high-probability one.

    A bound from an estimate is left out if the estimate is near its ceiling, or the measured gap refutes it.
    """
    check_delta(delta)
    formulas, found = _Formulas(measures, delta), []
    for name in _BY_NAME:
        try:
            found.append(_apply(formulas, name))
        except _DoesNotApply:
            continue
    return sorted(found, key=lambda bound: bound.value)


def gap_bound(measures: Measures, name: str, delta: float = 0.05) -> GapBound:
    """Return one bound by its name, or refuse with the reason that it does not apply."""
    check_delta(delta)
    if name not in _BY_NAME:
        raise unknown_name("bound", name, _BY_NAME)
    try:
        return _apply(_Formulas(measures, delta), name)
    except _DoesNotApply as reason:
        raise InputError(f"the bound {name!r} does not apply: {reason}.") from None


def _apply(formulas: _Formulas, name: str) -> GapBound:
    formulas.estimated = False
    value = min(_BY_NAME[name](formulas), 2 * formulas.sigma)  # no gap exceeds the range of the loss
    if formulas.estimated and value < value_of(formulas.measures.gap):
        raise _DoesNotApply("from its estimate it would be below the measured gap")
    of = _ALSO_BOUNDS.get(name, "gap")
    return GapBound(
        name=name, value=value, of=of, source=_BOUNDS[_BY_NAME[name]], estimated=formulas.estimated
    )


def _largest_differences(rows: Floats) -> Floats:
    """Return the largest difference in any column between each two rows."""
    if len(rows) * rows.size > _MAX_COMPARISONS or len(rows) > 4000:
        raise _DoesNotApply("there are too many losses to compare")
    return np.array([np.abs(rows - row).max(axis=1) for row in rows])
