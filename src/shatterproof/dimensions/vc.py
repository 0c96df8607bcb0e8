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
from shatterproof.dimensions._kernels.cells import COLUMN
from shatterproof.dimensions._kernels.machine import STOPPED
from shatterproof.dimensions.packing import antichain_bound, check_binary, pack
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search, Task

TUNE = np.zeros(40, np.int64)
TUNE[:4] = 1 << 20, 0, 1 << 30, 0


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
    """Return the most hypotheses to which the points give every pattern of labels. The witness is their rows.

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

    def task(self, worker: kernels.Worker) -> Task:
        size = len(worker.witness)
        bits = self._packed.workspace(3 * size * (len(self._packed.bits) + 1))
        live = np.empty((size, len(self.columns)), np.int64)
        return partial(kernels.search_dense, bits, self.rows, self.weights, live, worker)

    def tighten(self, upper: int) -> int:
        """Use Sperner's theorem: shattering k points takes C(k, k // 2) pairwise incomparable rows."""
        width = antichain_bound(self._matrix, comb(upper, upper // 2))
        return upper if width is None else max(k for k in range(upper) if comb(k, k // 2) <= width)


class _SparseRoots:
    def __init__(self, sparse: SparseColumns) -> None:
        self._sparse, self.rows = sparse, sparse.height
        ones = np.diff(sparse.starts)
        weights = np.minimum(ones, self.rows - ones)
        # Sixteen bits sort in linear time. Columns heavier than that need no order among themselves.
        order = np.argsort(~np.minimum(weights, 0xFFFF).astype(np.uint16), kind="stable")
        self.columns = order[: np.count_nonzero(weights)]
        self.weights = weights[self.columns].astype(np.int64)
        self.weights[self.weights >= 0xFFFF] = weights.max(initial=0)

    def task(self, worker: kernels.Worker) -> Task:
        sparse, row_starts = self._sparse, self._sparse.row_starts
        ranks, met = np.empty_like(sparse.rows), np.empty(len(self.columns) + 1, np.uint32)
        lists = kernels.Lists(
            sparse.starts,
            sparse.rows,
            self.columns,
            row_starts,
            row_starts[:-1].copy(),
            ranks,
            np.zeros_like(met),
            met,
        )
        return partial(kernels.search_sparse, lists, self.weights, worker)

    def tighten(self, upper: int) -> int:
        """Some row has a one at every point of a shattered set."""
        return min(upper, int(np.diff(self._sparse.row_starts).max()))


def _search_roots(
    roots: _DenseRoots | _SparseRoots, search: Search, threads: int, names: Callable[[Any], tuple[Any, ...]]
) -> None:
    # Each of k shattered columns has its rarer label in 2^(k-1) rows.
    heaviest = roots.weights[: roots.rows.bit_length() - 1].tolist()
    search.upper = sum(weight >> rank > 0 for rank, weight in enumerate(heaviest))
    search.found(min(1, search.upper), names(roots.columns[:1]))
    if search.upper <= 1:
        return
    shared = np.array([1, 1 << 32 | COLUMN, search.upper])
    workers = [_new_worker(shared)]
    try:
        task = roots.task(workers[0])
        finished = search.run_briefly(task) != STOPPED
        if not finished:
            shared[kernels.UPPER] = search.upper = roots.tighten(search.upper)
            finished = search.run_briefly(task) != STOPPED
        if not finished:
            workers += [_new_worker(shared) for _ in range(threads - 1)]
            finished = STOPPED not in search.run_together([task, *map(roots.task, workers[1:])])
    finally:
        best = max(workers, key=lambda worker: int(worker.progress[kernels.CLAIM]))
        size = int(best.progress[kernels.CLAIM]) >> 32
        search.found(size, names(np.sort(roots.columns[best.witness[:size]])))
    if finished:
        search.upper = search.lower


def _new_worker(shared: NDArray[np.int64]) -> kernels.Worker:
    size = int(shared[kernels.UPPER])
    # Root 0 has no partners, so a thread that starts there moves straight on to the next free root.
    progress, witness, chosen = np.zeros((3, size + 16), np.int64)[:, : max(size, 3)]
    return kernels.Worker(
        shared,
        progress,
        witness,
        chosen,
        np.empty((size + 8, 3), np.int64),
        np.empty((2 << size, 3), np.int64),
        TUNE if not shared[1] >> 32 > 1 else TUNE.copy(),
    )
