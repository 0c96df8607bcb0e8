"""A binary class as the searches want it: in bits, with no repeated row and no column that adds nothing."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions._kernels.cells import pack_without_twins
from shatterproof.dimensions._kernels.chains import cover_by_chains
from shatterproof.dimensions.search import Search
from shatterproof.errors import InputError

MAX_CELLS_FROM_SPARSE = 1 << 26
_MAX_CHAINS = 256  # beyond this, looking for a cover costs more than it is likely to save


def check_binary(hypotheses: FiniteClass, purpose: str) -> None:
    """Refuse anything but a class with two labels."""
    check_class(hypotheses)
    hypotheses.require_binary(purpose)


def check_class(hypotheses: FiniteClass) -> None:
    """Refuse anything but a class."""
    if not isinstance(hypotheses, FiniteClass):
        raise InputError(f"expected a FiniteClass, not {type(hypotheses).__name__}. Try FiniteClass(matrix).")


@dataclass(frozen=True, slots=True)
class Packed:
    """Distinct rows, on columns of which none is constant, or the twin or the opposite of another.

    No dimension can use such a column, or two such columns together.
    """

    bits: NDArray[np.int64]  # bits[w, c] holds the rows from 64w of column c
    rows: int
    columns: NDArray[np.intp]  # where each is in the class; the most balanced come first
    weights: NDArray[np.int64]  # how many rows have each column's rarer label

    def workspace(self, words: int) -> NDArray[np.int64]:
        """Return a copy of `bits` with `words` free words after it, and a scratch column."""
        space = np.empty((len(self.bits) + words, len(self.columns) + 1), np.int64)
        space[: len(self.bits), :-1] = self.bits
        return space

    def transposed(self) -> NDArray[np.uint8]:
        """Return the zeros and ones, a column of the class in each row."""
        as_bytes = np.ascontiguousarray(self.bits.T).view(np.uint8)
        return np.unpackbits(as_bytes, axis=1, count=self.rows, bitorder="little")


def pack(matrix: NDArray[Any]) -> Packed:
    """Pack a matrix of zeros and ones."""
    bits = np.zeros(((len(matrix) + 63) // 64, matrix.shape[1] + 1), np.int64)
    matrix = np.ascontiguousarray(matrix).view()
    matrix.flags.writeable = False  # one type of array, so one compilation
    columns, cell = np.arange(matrix.shape[1]), np.empty((1, 3), np.int64)
    columns = columns[: pack_without_twins(matrix, bits, columns, cell)]
    rows = int(cell[0, 1])
    bits = bits[: (rows + 63) // 64]
    ones = np.bitwise_count(bits.view(np.uint64)).sum(axis=0, dtype=np.int64)[columns]
    weights = np.minimum(ones, rows - ones)
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    return Packed(bits[:, columns[order]], rows, columns[order], weights[order])


def pack_within_limit(hypotheses: FiniteClass, search: Search) -> Packed:
    """Pack a class or, if it is sparse and too large for that, its most balanced columns."""
    rows, points = hypotheses.shape
    if hypotheses.sparse is None or rows * points <= MAX_CELLS_FROM_SPARSE:
        return pack(hypotheses.matrix)
    search.see_only_part()
    imbalance = np.abs(2 * np.diff(hypotheses.sparse.starts).astype(np.int64) - rows)
    chosen = np.argsort(imbalance, kind="stable")[: MAX_CELLS_FROM_SPARSE // rows]
    packed = pack(hypotheses.columns(chosen))
    return replace(packed, columns=chosen[packed.columns])


def pack_rows(matrix: NDArray[Any]) -> NDArray[np.int64]:
    """Return each row of zeros and ones as words."""
    as_bytes = np.zeros((len(matrix), (matrix.shape[1] + 63) // 64 * 8), np.uint8)
    as_bytes[:, : (matrix.shape[1] + 7) // 8] = np.packbits(matrix, axis=1, bitorder="little")
    return as_bytes.view(np.int64)


def antichain_bound(words: NDArray[np.int64], useful_below: int) -> int | None:
    """Bound how many packed rows can be pairwise incomparable, or give up with None."""
    sizes = np.bitwise_count(words.view(np.uint64)).sum(axis=1, dtype=np.min_scalar_type(64 * words.shape[1]))
    limit = min(useful_below, _MAX_CHAINS)
    chains = cover_by_chains(words[np.argsort(sizes, kind="stable")], np.empty(limit, np.int64))
    return chains if chains < limit else None
