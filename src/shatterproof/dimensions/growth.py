"""The growth function, and whether a class meets Sauer's bound on it."""

from functools import partial
from math import comb

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.checks import check_count
from shatterproof.bounds.growth import sauer
from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions._kernels import growth as kernels
from shatterproof.dimensions._kernels.machine import FOUND
from shatterproof.dimensions.packing import Packed, check_binary, pack, pack_rows, pack_within_limit
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search
from shatterproof.dimensions.vc import vc_dimension

_MAX_WORDS = 1 << 28
_SHORT_SEARCH = 1 << 21  # sets of points times words: about a tenth of a second


def growth_function(hypotheses: FiniteClass, m: int, time_limit: float | None = None) -> Dimension:
    """Return the most labellings that the class gives to `m` of its points. The witness is those points.

    >>> from shatterproof.classes.standard import intervals
    >>> [growth_function(intervals(9), m).value for m in range(5)]
    [1, 2, 4, 7, 11]
    """
    check_binary(hypotheses, "the growth function")
    m = check_count("m", m, most=hypotheses.shape[1])

    def padded(columns: list[int]) -> tuple[object, ...]:
        others = sorted(set(range(m)) - set(columns))
        return hypotheses.names(sorted(columns + others[: m - len(columns)]))

    with Search("growth function", min(len(hypotheses), 1 << m), time_limit) as search:
        search.found(1, padded([]))
        packed = pack_within_limit(hypotheses, search)
        search.at_most(packed.rows)
        if m >= len(packed.columns):
            search.found(packed.rows, padded(packed.columns.tolist()))
        elif m > 0:
            best = np.zeros(m + 2, np.int64)
            try:
                _search(hypotheses, packed, m, best, search)
            finally:
                search.found(int(best[0]), padded(packed.columns[best[2 : 2 + best[1]]].tolist()))
    return search.result()


def is_maximum(hypotheses: FiniteClass, time_limit: float | None = None) -> bool | None:
    """Return whether the class has as many distinct hypotheses as Sauer's lemma allows, or None if undecided.

    >>> from shatterproof.classes.standard import intervals
    >>> is_maximum(intervals(6, empty=True)), is_maximum(intervals(6))
    (True, False)
    """
    check_binary(hypotheses, "Sauer's bound")
    rows, points = hypotheses.shape
    if hypotheses.sparse is None:
        distinct = pack(hypotheses.matrix).rows
    else:
        by_row = hypotheses.sparse.to_scipy().tocsr()
        distinct = len({row.tobytes() for row in np.split(by_row.indices, by_row.indptr[1:-1])})
    least = next(vc for vc in range(rows) if sauer(points=points, vc=vc) >= distinct)
    if sauer(points=points, vc=least) > distinct:
        return False
    vc = vc_dimension(hypotheses, time_limit)
    return False if vc.lower > least else True if vc.upper == least else None


def _search(hypotheses: FiniteClass, packed: Packed, m: int, best: NDArray[np.int64], search: Search) -> None:
    find = partial(kernels.find_richest, _new_stack(packed, m, search), best)
    outcome = search.run_briefly(partial(find, search.upper, True))
    if outcome != FOUND:  # Sauer's lemma ends the search at once on the classes that meet it
        is_short = comb(len(packed.columns), m) * len(packed.bits) < _SHORT_SEARCH
        vc = vc_dimension(hypotheses, 0 if is_short else search.lend())
        if vc.stopped == "interrupt":
            raise KeyboardInterrupt
        search.upper = min(search.upper, sauer(points=m, vc=vc.upper))
        outcome = search.run(partial(find, search.upper, False))
    if outcome == FOUND:
        search.at_most(int(best[0]))


def _new_stack(packed: Packed, m: int, search: Search) -> kernels.Stack:
    words, width = len(packed.bits), kernels.OWN_COLUMNS + len(packed.columns)
    depth = min(m, packed.rows - 1)  # each useful point adds a labelling
    if depth > (affordable := _MAX_WORDS // ((words + 4) * width)):
        search.see_only_part()
        depth = affordable
    bits = np.empty((depth * (words + 1), width), np.int64)
    bits[:words, kernels.PRESENT] = pack_rows(np.ones((1, packed.rows), bool))[0]
    bits[:words, kernels.OWN_COLUMNS :] = packed.bits
    return kernels.Stack(
        bits, np.empty((depth, kernels.FRAME), np.int64), *np.empty((3, depth, width), np.int64)
    )
