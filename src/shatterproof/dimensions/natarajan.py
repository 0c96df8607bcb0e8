"""The Natarajan dimension, which extends the VC dimension to any number of labels."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.finite import MAX_CELLS, FiniteClass, first_of_each_row
from shatterproof.dimensions._kernels import natarajan as kernels
from shatterproof.dimensions._kernels.machine import FAILED, FOUND
from shatterproof.dimensions.packing import check_class, pack_rows
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search
from shatterproof.dimensions.vc import vc_dimension


def natarajan_dimension(hypotheses: FiniteClass, time_limit: float | None = None) -> Dimension:
    """Return the most points that can each be given two labels so that the class makes every choice of them.

    The witness is a (point, label, label) for each.

    >>> natarajan_dimension(FiniteClass([["a", "x"], ["a", "z"], ["c", "x"], ["c", "z"], ["b", "y"]])).witness
    ((0, 'a', 'c'), (1, 'x', 'z'))
    """
    check_class(hypotheses)
    if hypotheses.is_binary:
        return natarajan_from(vc_dimension(hypotheses, time_limit), hypotheses)
    rows, points = hypotheses.shape
    with Search("Natarajan dimension", min(rows.bit_length() - 1, points), time_limit) as search:
        _search_pairs(hypotheses, search)
    return search.result()


def natarajan_from(vc: Dimension, hypotheses: FiniteClass) -> Dimension:
    """Return the Natarajan dimension of a binary class, given its VC dimension."""
    return replace(vc, witness=tuple((point, *hypotheses.labels) for point in vc.witness))


def _search_pairs(hypotheses: FiniteClass, search: Search) -> None:
    matrix = hypotheses.matrix[first_of_each_row(hypotheses.matrix)]
    point_of, label_of, counts = _literals(matrix)

    def witness(pairs: list[Any]) -> list[tuple[Any, ...]]:
        return [
            (*hypotheses.names([point_of[a]]), hypotheses.labels[label_of[a]], hypotheses.labels[label_of[b]])
            for a, b in pairs
        ]

    if len(varying := np.flatnonzero(point_of[1:] == point_of[:-1])):
        search.found(1, witness([(varying[0], varying[0] + 1)]))
    search.at_most(len(matrix).bit_length() - 1)
    for size in range(2, search.upper + 1):
        usable = np.flatnonzero(counts >= 1 << size - 1)
        if len(usable) * len(matrix) > MAX_CELLS:
            search.see_only_part()
            usable = np.sort(np.argsort(-counts, kind="stable")[: MAX_CELLS // len(matrix)])
        outcome, pairs = _find_pairs(matrix, point_of[usable], label_of[usable], size, search)
        if outcome == FAILED:
            search.at_most(size - 1)
        if outcome != FOUND:
            break
        search.found(size, witness([usable[pair] for pair in pairs]))


def _literals(matrix: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[Any], NDArray[np.intp]]:
    """Return each point and label that occur together, in order, and in how many rows."""
    columns = np.sort(matrix.T, axis=1, kind="stable")
    opens = np.ones(columns.shape, bool)
    opens[:, 1:] = columns[:, 1:] != columns[:, :-1]
    places = np.flatnonzero(opens)
    return places // len(matrix), columns[opens], np.diff(places, append=matrix.size)


def _find_pairs(
    matrix: NDArray[Any], point_of: NDArray[np.int64], label_of: NDArray[Any], size: int, search: Search
) -> tuple[int, list[Any]]:
    words = pack_rows(matrix.T[point_of] == label_of[:, None]).T
    bits = np.empty((3 * size * len(words), len(point_of)), np.int64)
    bits[: len(words)] = words
    frames, live = np.empty((size, kernels.FRAME), np.int64), np.tile(np.arange(len(point_of)), (size, 1))
    stack = kernels.Stack(frames, live, np.empty((1 << size, 3), np.int64))
    outcome = search.run(partial(kernels.find_shattered, bits, len(matrix), point_of, stack))
    places = frames[:, [kernels.FIRST, kernels.SECOND]]
    return outcome, list(np.take_along_axis(live, places, axis=1)) if outcome == FOUND else []
