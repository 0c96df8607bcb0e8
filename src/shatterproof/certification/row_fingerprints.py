"""Hashes of rows, defined here so that no library's release can change them.

A cell is hashed by its value alone, whatever holds it: 1, 1.0 and True are alike, as are None and NaN.
A row is the sum of its cells' hashes, each keyed by its position. Zeros add nothing, so a sparse matrix
has the fingerprints of the dense one.
"""

import json
from hashlib import blake2b
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from shatterproof.certification.examples import Fingerprints

_BLOCK = 1 << 16  # cells
_NUMERIC = "biuf"
_MISSING = np.uint64(0x7FF8_0000_0000_0000)


def hash_rows(X: Any) -> Fingerprints:
    """Hash each row of a frame, a sparse matrix or an array."""
    prints = np.zeros(X.shape[0], np.uint64)
    if sparse.issparse(X):
        cells = sparse.coo_array(X, copy=True)
        cells.sum_duplicates()
        np.add.at(prints, cells.row, _keyed(_number_hashes(cells.data), cells.col))
    elif isinstance(X, pd.DataFrame):
        for position in range(X.shape[1]):
            prints += _keyed(hash_cells(X.iloc[:, position]), position)
    else:
        matrix = np.asarray(X).reshape(len(prints), -1)
        step = max(1, _BLOCK // max(1, matrix.shape[1]))
        for start in range(0, len(prints), step):
            block = matrix[start : start + step]
            hashes = hash_cells(block.ravel()).reshape(block.shape)
            prints[start : start + step] = _keyed(hashes, np.arange(block.shape[1])).sum(axis=1)
    return prints


def with_labels(rows: Fingerprints, labels: Any) -> Fingerprints:
    """Hash each row together with its label."""
    return _mix(_mix(rows) + hash_cells(labels))


def hash_cells(cells: Any) -> Fingerprints:
    """Hash each cell of a series or a flat array."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in _NUMERIC:
        return _number_hashes(np.asarray(cells))
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # lists or dicts, which pandas cannot hash
        codes, distinct = np.arange(len(cells)), cells
    return np.asarray(np.array([*map(_cell_hash, distinct), _MISSING], np.uint64)[codes])


def _cell_hash(cell: Any) -> int:
    if isinstance(cell, Real | np.bool_):
        return int(_MISSING if cell != cell else np.float64(float(cell) + 0.0).view(np.uint64))
    text = cell if isinstance(cell, str) else json.dumps(cell, sort_keys=True, default=_plain)
    return int.from_bytes(blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest(), "little")


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _number_hashes(numbers: Any) -> Fingerprints:
    numbers = np.add(numbers, 0.0, dtype=np.float64)  # also turns -0.0 into 0.0
    return np.where(np.isnan(numbers), _MISSING, numbers.view(np.uint64))


def _keyed(hashes: Fingerprints, positions: Any) -> Fingerprints:
    keys = _mix(np.atleast_1d(positions).astype(np.uint64) + np.uint64(1))
    return _mix(hashes ^ keys) - _mix(keys)


def _mix(words: Fingerprints) -> Fingerprints:
    """The finaliser of SplitMix64 (Steele, Lea and Flood), a bijection that scatters every bit."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
