"""The VC dimension of a class and of its dual."""

from collections.abc import Callable
from functools import partial
from math import comb
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.sparse import SparseColumns
from shatterproof.dimensions._kernels import vc as kernels
from shatterproof.dimensions._kernels.machine import STOPPED
from shatterproof.dimensions._kernels.shattering import FRAME, Stack
from shatterproof.dimensions.packing import antichain_bound, check_binary, pack, pack_rows
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search, Task


def vc_dimension(
    hypotheses: FiniteClass, time_limit: float | None = None, *, threads: int | None = None
) -> Dimension:
    """Return the most points that the class labels in every possible way. The witness is such a set.

    Parameters
    ----------
    hypotheses
        A class with two labels.
    time_limit
        Seconds of search, after which the result has only bounds. Ctrl-C has the same effect.
    threads
        By default one for each core. The witness does not depend on it.

    Examples
    --------
    >>> from shatterproof.classes.standard import linear
    >>> vc_dimension(linear(4)).value
    5
    """
    check_binary(hypotheses, "the VC dimension")
    cores: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    threads = cores if threads is None else check_count("threads", threads, least=1, most=1024)
    rows, points = hypotheses.shape
    with Search("VC dimension", min(rows.bit_length() - 1, points), time_limit) as search:
        roots = (
            _DenseRoots(hypotheses.matrix) if hypotheses.sparse is None else _SparseRoots(hypotheses.sparse)
        )
        _search_roots(roots, search, threads, hypotheses.names)
    return search.result()


def dual_vc_dimension(
    hypotheses: FiniteClass, time_limit: float | None = None, *, threads: int | None = None
) -> Dimension:
    """Return the most hypotheses to which the points give every pattern of labels.

    The witness is their row numbers from 0 or, for a graph, their vertices.

    >>> dual_vc_dimension(FiniteClass([[0, 0, 1, 1], [0, 1, 0, 1]])).witness
    (0, 1)
    """
    check_binary(hypotheses, "the dual VC dimension")
    if not hypotheses.shape[1]:
        return Dimension(lower=0, upper=0, witness=())
    return vc_dimension(hypotheses.dual(), time_limit, threads=threads)


class _DenseRoots:
    def __init__(self, matrix: NDArray[Any]) -> None:
        self._matrix, self._packed = matrix, pack(matrix)
        self.rows, self.columns, self.weights = self._packed.rows, self._packed.columns, self._packed.weights

    def bind(self, stack: Stack) -> Callable[..., int]:
        """Return the kernel, with memory for one thread."""
        bits = self._packed.workspace(3 * len(stack.frames) * len(self._packed.bits))
        return partial(kernels.search_dense, bits, self.rows, self.weights, stack)

    def tighten(self, upper: int) -> int:
        """Use Sperner's theorem: shattering k points takes C(k, k // 2) pairwise incomparable rows."""
        width = antichain_bound(pack_rows(self._matrix), comb(upper, upper // 2))
        return max(k for k in range(upper + 1) if width is None or comb(k, k // 2) <= width)


class _SparseRoots:
    def __init__(self, sparse: SparseColumns) -> None:
        self._sparse, self.rows = sparse, sparse.height
        ones = sparse.starts[1:] - sparse.starts[:-1]
        weights = np.minimum(ones, self.rows - ones)
        # Sixteen bits sort in linear time. Columns heavier than that need no order among themselves.
        order = np.argsort(~np.minimum(weights, 0xFFFF).astype(np.uint16), kind="stable")
        self.columns = order[: np.count_nonzero(weights)]
        self.weights = weights[self.columns]
        self.weights[: np.count_nonzero(weights >= 0xFFFF)] = self.rows // 2

    def bind(self, stack: Stack) -> Callable[..., int]:
        """Return the kernel, with memory for one thread."""
        sparse = self._sparse
        lists = kernels.Lists(
            starts=sparse.starts,
            rows=sparse.rows,
            order=self.columns,
            row_starts=sparse.row_starts,
            ranks=np.empty(len(sparse.rows), np.uint32),
            states=np.zeros((self.rows, 2), np.uint32),
            successors=np.zeros(len(sparse.rows) + 1, np.uint32),
            inside=np.empty(self.rows + 1, np.uint32),
            partners=np.empty(len(self.columns) + 1, np.uint32),
            tickets=np.zeros(self.rows, np.int64),
            tally=np.zeros(len(self.columns), np.uint32),
        )
        return partial(kernels.search_sparse, lists, self.weights, stack)

    def tighten(self, upper: int) -> int:
        """Use the row that has a one at every point of a shattered set."""
        starts = self._sparse.row_starts
        return min(upper, int((starts[1:] - starts[:-1]).max()))


def _search_roots(
    roots: _DenseRoots | _SparseRoots, search: Search, threads: int, names: Callable[[Any], tuple[Any, ...]]
) -> None:
    # Each of k shattered columns has its rarer label in 2^(k-1) rows.
    heaviest = roots.weights[: roots.rows.bit_length() - 1].tolist()
    search.upper = upper = roots.tighten(sum(weight >> rank > 0 for rank, weight in enumerate(heaviest)))
    search.found(min(1, upper), names(roots.columns[:1]))
    if upper <= 1:
        return
    shared = np.zeros(3, np.int64)
    shared[kernels.BEST], shared[kernels.NEXT_ROOT], shared[kernels.UPPER] = kernels.FIRST_CLAIM, 1, upper
    progress = np.zeros((threads, 64), np.int64)  # each starts at root 0, which has no partners, and moves on

    def new_task(own: NDArray[np.int64]) -> Task:
        frames, live = np.empty((upper, FRAME), np.int64), np.empty((upper, len(roots.columns)), np.int64)
        return partial(roots.bind(Stack(frames, live, np.empty((2 << upper, 3), np.int64))), shared, own)

    try:
        task = new_task(progress[0])
        finished = search.run_briefly(task) != STOPPED
        if not finished:
            finished = STOPPED not in search.run_together([task, *map(new_task, progress[1:])])
    finally:
        best = progress[progress[:, kernels.CLAIM].argmax()]
        size = int(best[kernels.CLAIM]) >> 32
        search.found(size, names(sorted(roots.columns[best[kernels.PROGRESS :][:size]].tolist())))
    if finished:
        search.upper = search.lower
