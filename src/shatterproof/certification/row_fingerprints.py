"""Hashes of rows, defined here so that no library's release can change them.

A cell is hashed by its value alone, whatever holds it: 1, 1.0 and True are alike, as are None and NaN.
A row is the sum of its cells' hashes, each keyed by its column's name, which in a matrix is its position.
Zeros add nothing, so a sparse matrix has the fingerprints of the dense one.

A hash with rounding is blind to what a cast or another reader changes: the last digits, letter case,
surrounding spaces, and the word for a missing cell.
"""

import json
from collections.abc import Callable, Sequence
from itertools import compress
from math import prod
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from shatterproof.certification.examples import Fingerprints
from shatterproof.certification.names import hash_text
from shatterproof.learners.tables.cells import MISSING

type Rounding = Callable[[Any], Any]

_BLOCK = 1 << 16  # cells
_NUMERIC = "biuf"
_MISSING = np.uint64(0x7FF8_0000_0000_0000)
_MISSING_WORDS = MISSING | {"none"}  # which pandas reads as missing


def to_32_bits(numbers: Any) -> Any:
    """Round as a cast to single precision does."""
    return numbers.astype(np.float32)


def to_6_bits(numbers: Any) -> Any:
    """Round fractions to about two digits, so that most survive an export. Whole numbers stay."""
    fraction, exponent = np.frexp(numbers := numbers.astype(np.float32))
    return np.where(numbers == np.round(numbers), numbers, np.ldexp(np.round(64 * fraction), exponent - 6))


def hash_rows(X: Any, columns: Sequence[str] | None = None, rounding: Rounding | None = None) -> Fingerprints:
    """Hash each row of a frame, a sparse matrix or an array. `columns` are by default the positions."""
    prints = np.zeros(X.shape[0], np.uint64)
    keys = _column_keys(columns, prod(X.shape[1:]))
    if sparse.issparse(X):
        cells = sparse.coo_array(X, copy=True)
        cells.sum_duplicates()
        np.add.at(prints, cells.row, _keyed(_number_hashes(cells.data, rounding), keys[cells.col]))
    elif isinstance(X, pd.DataFrame):
        for position in range(X.shape[1]):
            prints += _keyed(_hash_cells(X.iloc[:, position], rounding), keys[[position]])
    else:
        matrix = np.asarray(X).reshape(len(prints), len(keys))
        step = max(1, _BLOCK // max(1, len(keys)))
        for start in range(0, len(prints), step):
            block = matrix[start : start + step]
            hashes = _hash_cells(block.ravel(), rounding).reshape(block.shape)
            prints[start : start + step] = _keyed(hashes, keys).sum(axis=1)
    return prints


def with_labels(rows: Fingerprints, labels: Any) -> Fingerprints:
    """Hash each row together with its label."""
    return _mix(_mix(rows) + _hash_cells(labels, None))


def _column_keys(columns: Sequence[str] | None, width: int) -> Fingerprints:
    if columns is None:
        return _mix(np.arange(1, width + 1, dtype=np.uint64))
    numbers = (int(name) + 1 if name.isdecimal() and len(name) < 19 else hash_text(name) for name in columns)
    return _mix(np.fromiter(numbers, np.uint64))


def _hash_cells(cells: Any, rounding: Rounding | None) -> Fingerprints:
    """Hash each cell of a series or a flat array."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in _NUMERIC:
        return _number_hashes(np.asarray(cells), rounding)
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # lists or dicts, which pandas cannot hash
        codes, distinct = np.arange(len(cells)), cells
    values = [*distinct, np.nan]
    is_number = np.array([isinstance(value, Real | np.bool_) for value in values])
    hashes = np.empty(len(values), np.uint64)
    hashes[is_number] = _number_hashes(np.fromiter(compress(values, is_number), np.float64), rounding)
    others = (_other_hash(value, rounding) for value in compress(values, ~is_number))
    hashes[~is_number] = np.fromiter(others, np.uint64)
    return np.asarray(hashes[codes])


def _other_hash(cell: Any, rounding: Rounding | None) -> int:
    text = cell if isinstance(cell, str) else json.dumps(cell, sort_keys=True, default=_plain)
    text = text.strip().lower() if rounding else text
    return int(_MISSING) if rounding and text in _MISSING_WORDS else hash_text(text)


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _number_hashes(numbers: Any, rounding: Rounding | None) -> Fingerprints:
    if rounding:
        with np.errstate(over="ignore"):
            numbers = rounding(numbers)
    numbers = np.add(numbers, 0.0, dtype=np.float64)  # also turns -0.0 into 0.0
    return np.where(np.isnan(numbers), _MISSING, numbers.view(np.uint64))


def _keyed(hashes: Fingerprints, keys: Fingerprints) -> Fingerprints:
    return _mix(hashes ^ keys) - _mix(keys)


def _mix(words: Fingerprints) -> Fingerprints:
    """The finaliser of SplitMix64 (Steele, Lea and Flood), a bijection that scatters every bit."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
