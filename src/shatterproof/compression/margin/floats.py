"""The optimum of a pool of rows in floating point, kept up to date as rows come and go."""

import numpy as np

from shatterproof.compression.margin import _kernels
from shatterproof.compression.margin.outcomes import Rows, Separator
from shatterproof.traces import Indices

_WORK_PER_CALL = 10**8  # multiplications, after which the compiled loop returns so that Ctrl-C is seen
_SPARE_ROWS = 2  # per column: rows outside the basis that are kept, the tightest first
_NEW_ROWS = 3  # per column and round
_PIVOTS_PER_ROW = 50  # past this, rounding is taken to have caused a cycle


class FloatPool:
    """A QR factorisation of the basis, and the rows most likely to enter it next."""

    def __init__(self, columns: int) -> None:
        self._columns, self._size = columns, 0
        width = _kernels.padded(columns + 1)
        self._qt, self._r = np.eye(columns + 1, width), np.zeros((columns + 1, width))
        self._basis, self._weights = np.zeros(columns + 1, np.int64), np.zeros(columns + 1)
        self._separator = -np.eye(1, width, columns)[0]
        self._names, self._rows, self._slack = (
            np.zeros(0, np.int64),
            np.zeros((0, width), np.int8),
            np.zeros(0),
        )
        self.batch = _NEW_ROWS * columns + 16  # the most rows worth adding at once

    @property
    def guess(self) -> Separator:
        """The separator so far, stretched a little so that rounding does not make a tie a violation."""
        return Separator.near(self._separator[: self._columns] / (1 - 2 * self._tolerance))

    @property
    def _tolerance(self) -> float:
        return min(0.25, _kernels.tolerance(self._separator))

    @property
    def basis(self) -> tuple[Indices, Rows]:
        """The names and the rows of the basis."""
        basis = self._basis[: self._size]
        return self._names[basis], self._rows[basis, : self._columns]

    def add(self, names: Indices, rows: Rows) -> bool:
        """Pivot until these rows too are satisfied. Return False if floats cannot get any further."""
        self._replace_spare_rows(names, rows)
        pivots = 0
        state, most = _kernels.UNFINISHED, _WORK_PER_CALL // self._rows.size + 1
        while state == _kernels.UNFINISHED and pivots < _PIVOTS_PER_ROW * len(self._rows):
            factors = self._qt, self._r, self._basis, self._weights, self._size
            state, self._size, taken = _kernels.pivot(
                self._rows, *factors, self._separator, self._slack, most
            )
            pivots += taken
        return state == _kernels.SETTLED and pivots > 0

    def absorb(self, names: Indices, rows: Rows) -> bool:
        """Do as `add` does for many rows, the likeliest first, without pricing them all at every pivot."""
        padded = self._homogeneous(rows)
        for _ in range(_PIVOTS_PER_ROW):
            slack = _kernels.multiply(padded, self._separator)
            batch = np.flatnonzero(slack < -2 * self._tolerance)[: self.batch]
            if not len(batch) or not self.add(names[batch], rows[batch]):
                return not len(batch)
        return True

    def _homogeneous(self, rows: Rows) -> Rows:
        """Put a 1 after each row, and then the padding."""
        padded = np.zeros((len(rows), len(self._separator)), rows.dtype)
        padded[:, : self._columns], padded[:, self._columns] = rows, 1
        return padded

    def _replace_spare_rows(self, names: Indices, rows: Rows) -> None:
        basis = self._basis[: self._size]
        self._slack[basis] = np.inf
        spare = min(len(self._slack) - len(basis), _SPARE_ROWS * self._columns)
        kept = np.concatenate([basis, np.argsort(self._slack, kind="stable")[:spare]])
        pool = np.concatenate([self._rows[kept], self._homogeneous(rows)])
        basis[:] = np.arange(len(basis))
        self._names, self._rows = np.concatenate([self._names[kept], names]), pool
        self._slack = np.zeros(len(pool))
