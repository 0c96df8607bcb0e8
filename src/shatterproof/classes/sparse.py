"""A matrix of zeros and ones that is held as the list of rows in each column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csc_array

from shatterproof.errors import InputError

MAX_SIDE = (1 << 25) - 1
MAX_ONES = (1 << 31) - 1


def check_sparse_size(side: int, ones: int) -> None:
    """Refuse a sparse class whose rows, columns or ones the searches cannot number."""
    if side > MAX_SIDE or ones > MAX_ONES:
        raise InputError(
            f"the limit for a sparse class is {MAX_SIDE:,} rows or columns and {MAX_ONES:,} ones."
        )


@dataclass(frozen=True)
class SparseColumns:
    """Column c has its ones in ``rows[starts[c] : starts[c + 1]]``, in any order and without repeats."""

    starts: NDArray[np.uint32]
    rows: NDArray[np.uint32]
    height: int
    symmetric: bool = False

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        """Copy a SciPy sparse matrix of zeros and ones."""
        if matrix.ndim != 2:
            raise InputError("a class is a matrix, a hypothesis a row and a point a column, not a vector.")
        check_sparse_size(max(matrix.shape), matrix.nnz)
        ones = matrix.tocsc(copy=True)
        ones.sum_duplicates()
        ones.eliminate_zeros()
        if (ones.data != 1).any():
            raise InputError(f"a sparse class holds zeros and ones, not {ones.data[ones.data != 1][0]}.")
        return cls(ones.indptr.astype(np.uint32), ones.indices.astype(np.uint32), int(ones.shape[0]))

    def to_scipy(self) -> Any:
        """Return the same matrix as a SciPy array."""
        ones = np.ones(len(self.rows), np.uint8)
        return csc_array((ones, self.rows.astype(np.int32), self.starts.astype(np.int32)), shape=self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self.height, len(self.starts) - 1

    @cached_property
    def row_starts(self) -> NDArray[np.uint32]:
        """The `starts` of the transpose."""
        if self.symmetric:
            return self.starts
        return np.append(0, np.bincount(self.rows, minlength=self.height)).cumsum(dtype=np.uint32)

    def transposed(self) -> SparseColumns:
        """Return the matrix with rows and columns exchanged."""
        return self.from_scipy(self.to_scipy().T)
