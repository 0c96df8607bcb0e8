"""The star number, and the three numbers that decide whether a proper learner can be optimal.

The definitions are those of Hanneke and Yang (2015), "Minimax analysis of active learning", and of Bousquet,
Hanneke, Moran and Zhivotovskiy (2020), "Proper learning, Helly number, and an optimal SVM bound". A labelled
set is *realizable* if some hypothesis fits it, and its *neighbours* differ from it in exactly one label.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions._kernels import stars as kernels
from shatterproof.dimensions._kernels.machine import FOUND
from shatterproof.dimensions.packing import (
    Packed,
    antichain_bound,
    check_binary,
    pack_rows,
    pack_within_limit,
)
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search


def star_number(hypotheses: FiniteClass, time_limit: float | None = None) -> Dimension:
    """Return the size of the largest realizable set whose neighbours are all realizable.

    The witness is such a set, as (point, label) pairs.

    >>> from shatterproof.classes.standard import singletons
    >>> star_number(singletons(3, empty=True)).witness
    ((0, 0), (1, 0), (2, 0))
    """
    check_binary(hypotheses, "the star number")
    with Search("star number", min(len(hypotheses) - 1, hypotheses.shape[1]), time_limit) as search:
        _search_stars(hypotheses, pack_within_limit(hypotheses, search), search, hollow=False)
    return search.result()


def hollow_star_number(hypotheses: FiniteClass, time_limit: float | None = None) -> Dimension:
    """Return the size of the largest unrealizable set whose neighbours are all realizable.

    The witness is such a set, as (point, label) pairs. One point with both labels counts as a set of two.

    >>> from shatterproof.classes.standard import intervals
    >>> hollow_star_number(intervals(3, empty=True)).witness
    ((0, 1), (1, 0), (2, 1))
    """
    check_binary(hypotheses, "the hollow star number")
    rows, points = hypotheses.shape
    with Search("hollow star number", min(rows, max(2, points)) if points else 0, time_limit) as search:
        packed = pack_within_limit(hypotheses, search)
        if len(packed.columns):
            search.found(2, _labelled(hypotheses, packed, [0, 1]))
        elif points:  # every hypothesis is the same
            search.found(1, [(*hypotheses.names([0]), hypotheses.labels[1 - hypotheses.columns([0])[0, 0]])])
        _search_stars(hypotheses, packed, search, hollow=True)
    return search.result()


def dual_helly_number(hypotheses: FiniteClass, time_limit: float | None = None) -> Dimension:
    """Return the least k such that every unrealizable set has an unrealizable subset of at most k examples.

    On finitely many points the minimal unrealizable sets are the hollow stars, so this is
    `hollow_star_number`, with the same witness.
    """
    check_binary(hypotheses, "the dual Helly number")
    return hollow_star_number(hypotheses, time_limit)


def projection_number(hypotheses: FiniteClass, time_limit: float | None = None) -> Dimension:
    """Return the least k >= 2 for which some hypothesis follows any vote wherever under 1/k of it dissents.

    On finitely many points this is `hollow_star_number`, or 2 if that is less (Bousquet et al., Lemma 5).
    The witness is the hollow star.
    """
    check_binary(hypotheses, "the projection number")
    return projection_from(hollow_star_number(hypotheses, time_limit))


def projection_from(hollow_star: Dimension) -> Dimension:
    """Return the projection number of a class, given its hollow star number."""
    return replace(hollow_star, lower=max(2, hollow_star.lower), upper=max(2, hollow_star.upper))


def _search_stars(hypotheses: FiniteClass, packed: Packed, search: Search, *, hollow: bool) -> None:
    columns, rows = np.ascontiguousarray(packed.bits.T), pack_rows(packed.transposed().T)
    upper = min(packed.rows - 1 + hollow, len(columns))
    if upper > search.lower:  # each literal of a star excludes a row that no other excludes
        opposites = columns ^ pack_rows(np.ones((1, packed.rows), bool))
        upper = antichain_bound(np.concatenate((columns, opposites)), upper) or upper
        # A chain of rows has at most one neighbour of the centre above it, and one below.
        upper = min(upper, 2 * (antichain_bound(rows, upper // 2 + 1) or upper))
    search.at_most(upper)
    if upper <= search.lower:
        return
    table = np.ascontiguousarray(rows.T)
    stack = kernels.Stack(
        rows=np.arange(packed.rows, dtype=np.uint32),
        centres=np.empty(upper + 1, np.int64),
        ray_ends=np.empty((upper + 1, upper), np.int32),
        chosen=np.empty(upper + 1, np.int64),
        candidates=np.empty((upper + 1, 2, len(table)), np.int64),
        ones=np.empty((upper + 1, len(columns)), np.int32),
        pivots=np.empty(upper + 1, np.int64),
    )
    best = np.zeros(upper + 2, np.int64)
    best[0] = search.lower
    try:
        if search.run(partial(kernels.find_star, table, stack, best, upper, hollow)) == FOUND:
            search.at_most(int(best[0]))
    finally:
        search.found(int(best[0]), _labelled(hypotheses, packed, best[1 : 1 + best[0]].tolist()))


def _labelled(hypotheses: FiniteClass, packed: Packed, literals: list[int]) -> list[tuple[Any, Any]]:
    pairs = sorted((int(packed.columns[literal >> 1]), literal & 1) for literal in literals)
    return [(*hypotheses.names([column]), hypotheses.labels[label]) for column, label in pairs]
