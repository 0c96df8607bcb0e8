"""The Littlestone dimension: the most mistakes that an adversary can force on an online learner."""

from functools import partial

import numpy as np

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions._kernels import littlestone as kernels
from shatterproof.dimensions._kernels.machine import FAILED, FOUND
from shatterproof.dimensions.packing import Packed, check_binary, pack_within_limit
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search

_MEMO_WORDS = 1 << 25


def littlestone_dimension(hypotheses: FiniteClass, time_limit: float | None = None) -> Dimension:
    """Return the depth of the deepest complete tree of points in which some hypothesis follows every path.

    The witness lists the tree level by level: node i has the child 2i + 1 for the lower label, and 2i + 2.

    >>> from shatterproof.classes.standard import thresholds
    >>> result = littlestone_dimension(thresholds(7))
    >>> result.value, result.witness
    (3, (3, 5, 1, 6, 4, 2, 0))
    """
    check_binary(hypotheses, "the Littlestone dimension")
    rows, points = hypotheses.shape
    with Search("Littlestone dimension", min(rows.bit_length() - 1, points), time_limit) as search:
        packed = pack_within_limit(hypotheses, search)
        deepest = min(packed.rows.bit_length() - 1, len(packed.columns))
        search.at_most(deepest)
        bits, memo = packed.workspace(deepest * len(packed.bits)), _new_memo(packed)
        for depth in range(1, deepest + 1):
            tree = np.empty((1 << depth) - 1, np.int64)
            stack = kernels.Stack(
                frames=np.empty((depth, kernels.FRAME), np.int64),
                live=np.empty((depth, len(packed.columns)), np.int64),
                keys=np.zeros((depth, memo.entries.shape[1] - kernels.FACTS), np.int64),
            )
            find_tree = partial(kernels.find_tree, bits, packed.rows, stack, memo, tree)
            outcome = search.run(partial(find_tree, False))
            if outcome == FAILED:
                search.at_most(depth - 1)
            if outcome != FOUND or search.run(partial(find_tree, True)) != FOUND:
                break
            search.found(depth, hypotheses.names(packed.columns[tree]))
    return search.result()


def _new_memo(packed: Packed) -> kernels.Memo:
    width = kernels.FACTS + (len(packed.columns) + 31) // 32
    slots = min(_MEMO_WORDS // width, 3 ** min(len(packed.columns), 20), packed.rows**2 * len(packed.columns))
    slots = 1 << max(0, slots.bit_length() - 1)
    return kernels.Memo(np.zeros((slots, width), np.int64), np.zeros(slots + 1, np.int32))
