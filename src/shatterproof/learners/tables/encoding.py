"""Turn any table into numbers, knowing nothing but the rows that the encoder was fitted on."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from shatterproof.errors import InputError
from shatterproof.learners.tables.cells import read_cell

MAX_CATEGORIES = 250  # of one column; rarer ones are treated as unseen
_DENSE_CELLS = 1 << 26  # a larger matrix, if it is mostly zeros, is sparse
_LARGEST = 1e30  # within the range of a 32-bit float

_Numbers = NDArray[np.float64]


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Give each column a feature for its numbers, if it has any, and features for its texts, if it has any.

    So a column has no type to guess, and a stray word among numbers costs nothing.

    Parameters
    ----------
    one_hot
        If true, numbers are scaled, a missing one is the median with a flag, and each category is a
        column of its own. If false, a missing number stays NaN and categories are numbered, for boosting.
    """

    def __init__(self, one_hot: bool = True) -> None:
        self.one_hot = one_hot

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn each column's scale and categories."""
        frame = pd.DataFrame(X)
        self.columns_ = [str(name) for name in frame.columns]
        self.scales_, self.categories_, self.flagged_ = [], [], []
        for numbers, codes, texts in self._columns(frame):
            known = numbers[~np.isnan(numbers)]
            counts = np.bincount(codes[codes >= 0], minlength=len(texts))
            commonest = sorted(np.flatnonzero(counts), key=lambda code: (-counts[code], texts[code]))
            self.scales_.append(_center_and_scale(known) if len(known) else None)
            self.categories_.append([texts[code] for code in commonest[:MAX_CATEGORIES]])
            self.flagged_.append(self.one_hot and 0 < len(known) < len(numbers))
        numeric = sum(scale is not None for scale in self.scales_) + sum(self.flagged_)
        sizes = [len(names) if self.one_hot else 1 for names in self.categories_ if names]
        self.numeric_, self.width_ = numeric, max(1, numeric + sum(sizes))
        self.sparse_ = len(frame) * self.width_ > _DENSE_CELLS and self.width_ > 4 * (numeric + len(sizes))
        return self

    def transform(self, X: Any) -> Any:
        """Return the numbers' features, then the categories'. An unseen category is like a missing one."""
        frame = pd.DataFrame(X)
        shape = len(frame), self.width_
        entries = self._entries(frame)
        if self.sparse_:
            rows, places, values = zip(*(np.broadcast_arrays(*entry) for entry in entries), strict=True)
            where = np.concatenate(rows, dtype=np.int32), np.concatenate(places, dtype=np.int32)
            return sparse.csr_array((np.concatenate(values), where), shape=shape)
        matrix = np.zeros(shape, np.float32 if self.one_hot else np.float64)
        for row, place, value in entries:
            matrix[slice(None) if np.ndim(place) == 0 else row, place] = value
        return matrix

    def _entries(self, frame: pd.DataFrame) -> Iterator[tuple[Any, Any, Any]]:
        """Yield (rows, features, values). A single feature is for every row."""
        every, number_at, text_at = np.arange(len(frame)), 0, self.numeric_
        fitted = zip(self._columns(frame), self.scales_, self.flagged_, self.categories_, strict=True)
        for (numbers, codes, texts), scale, flagged, categories in fitted:
            for feature in [] if scale is None else self._number_features(numbers, scale, flagged):
                yield every, number_at, feature
                number_at += 1
            if not categories:
                continue
            places = np.append(pd.Index(categories, dtype=object).get_indexer(texts), -1)[codes]
            if self.one_hot:
                yield every[places >= 0], text_at + places[places >= 0], 1.0
            else:
                yield every, text_at, np.where(places >= 0, places, np.nan)
            text_at += len(categories) if self.one_hot else 1

    def _number_features(self, numbers: _Numbers, scale: list[float], flagged: bool) -> list[NDArray[Any]]:
        if not self.one_hot:
            return [numbers]
        with np.errstate(over="ignore"):
            scaled = np.nan_to_num(((numbers - scale[0]) / scale[1]).clip(-1e9, 1e9))
        return [scaled, np.isnan(numbers)] if flagged else [scaled]

    def _columns(self, frame: pd.DataFrame) -> Iterator[tuple[_Numbers, NDArray[np.intp], list[str]]]:
        """Yield the fitted columns, found by name if the frame has names, each split by `_split`."""
        names = [str(name) for name in frame.columns]
        unnamed = isinstance(frame.columns, pd.RangeIndex) and len(names) == len(self.columns_)
        by_position = unnamed or names == self.columns_
        for position, name in enumerate(self.columns_):
            if not by_position and name not in names:
                raise InputError(f"the rows lack the column {name!r}, which the model was fitted on.")
            yield _split(frame.iloc[:, position if by_position else names.index(name)])


def _split(column: pd.Series) -> tuple[_Numbers, NDArray[np.intp], list[str]]:
    """Return a column's numbers, with NaN for other cells, and its texts as codes, with -1 for others."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        return _finite(numbers), np.full(len(column), -1), []
    codes, distinct = pd.factorize(column)
    cells = [*map(read_cell, distinct.tolist()), np.nan]
    texts = list(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
    places: dict[object, int] = {text: place for place, text in enumerate(texts)}
    numbers = _finite(np.array([np.nan if isinstance(cell, str) else cell for cell in cells]))
    return numbers[codes], np.array([places.get(cell, -1) for cell in cells])[codes], texts


def _finite(numbers: _Numbers) -> _Numbers:
    """Take infinity as missing: no scale has room for it beside the other numbers."""
    return np.where(np.isinf(numbers), np.nan, numbers.clip(-_LARGEST, _LARGEST))


def _center_and_scale(numbers: _Numbers) -> list[float]:
    """Return the median, and a deviation that a few outliers do not inflate."""
    low, median, high = np.quantile(numbers, [0.01, 0.5, 0.99], method="nearest")
    return [float(median), float(numbers.clip(low, high).std() if low < high else np.ptp(numbers)) or 1.0]
