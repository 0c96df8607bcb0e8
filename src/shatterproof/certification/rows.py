"""The rows of a table as the ladder sees them. A row is right if the predicted label equals its label."""

from collections.abc import Iterable
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.utils import _safe_indexing, get_tags

from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.certification.names import as_name
from shatterproof.certification.row_fingerprints import hash_rows, to_6_bits, to_32_bits, with_labels
from shatterproof.errors import InputError, ShatterproofError
from shatterproof.learners.tables.cells import read_cell
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask

_SCAN_ROWS = 1 << 16


class RowExamples(Examples):
    """Rows with their labels, for any classifier.

    Parameters
    ----------
    X
        A frame, a sparse matrix, an array, or a list of anything, such as texts.
    assumes
        Continues the certificate's assumptions.
    from_file
        Whether the cells are as `read_cell` gives them, and the labels as `as_name` does.
    """

    unit = "row"

    def __init__(
        self,
        X: Any,
        y: Any,
        assumes: str = ", and that nothing was fitted to the rows beforehand",
        *,
        from_file: bool = False,
    ) -> None:
        self.X, self.y, self._assumes, self._from_file = as_rows(X), _as_labels(y), assumes, from_file
        self._columns = _column_names(self.X)
        if self.X.shape[0] != len(self.y):
            raise InputError(f"there are {self.X.shape[0]:,} rows but {len(self.y):,} labels.")
        self.label_codes, self.labels = pd.factorize(self.y)
        if (self.label_codes < 0).any():
            raise InputError(
                f"y[{self.label_codes.argmin()}] is missing (None or NaN); every row needs a label."
            )

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def input_fingerprints(self) -> Fingerprints:
        """The hash of each row without its label."""
        return hash_rows(self.X, self._columns)

    def fingerprints(self) -> Fingerprints:
        return with_labels(self.input_fingerprints, self.y)

    def likenesses(self) -> tuple[Fingerprints, Fingerprints]:
        close, loose = (hash_rows(self.X, self._columns, rounding) for rounding in (to_32_bits, to_6_bits))
        return with_labels(close, self.y), loose

    def refuse_resampling(self) -> None:
        """Refuse a class that copies of its own rows have brought to exactly the size of another."""
        sizes = np.bincount(self.label_codes)
        if len(largest := np.flatnonzero(sizes == sizes.max())) < 2:
            return
        _, firsts, counts = np.unique(self.fingerprints(), return_index=True, return_counts=True)
        distinct = np.bincount(self.label_codes[firsts])[largest] / sizes.max()
        repeated = np.bincount(self.label_codes[firsts], counts > 1)[largest]
        if distinct.max() > 0.98 and distinct.min() < 0.8 and repeated[distinct.argmin()] >= 10:
            copied, whole = self.labels[largest[[distinct.argmin(), distinct.argmax()]]].tolist()
            raise InputError(
                f"the label {copied!r} has exactly as many rows as {whole!r}, and only its rows repeat, as "
                "if it had been oversampled. The copies would make the certificate false. Use the rows as "
                "they were drawn."
            )

    def as_read_by(self, model: Any, summary: dict[str, Any]) -> RowExamples:
        """Take the model's own columns in its own order, and write cells and labels as its own were."""
        if self._from_file:
            return self
        from_file, width = bool(summary.get("from_file")), prod(self.X.shape[1:])
        wanted = summary.get("columns") or list(map(str, range(width if self._columns else 0)))
        rows, places = self.X, {name: place for place, name in enumerate(self._columns or ())}
        if from_file:
            places = {name.strip(): place for name, place in places.items()}
        absent = [name for name in wanted if name not in places]
        if wanted and not absent:
            rows = rows.iloc[:, [places[name] for name in wanted]]
        elif from_file:
            raise InputError(
                f"the model finds its columns by name, in a data frame: {absent[0]!r} is absent."
            )
        if from_file:
            rows = pd.DataFrame(
                {name: _read_column(rows.iloc[:, place]) for place, name in enumerate(wanted)}
            )
        labels = _labels_like(self.labels, getattr(model, "classes_", ()), from_file)
        read = RowExamples(rows, labels[self.label_codes], self._assumes, from_file=from_file)
        read._columns = wanted if len(wanted) == prod(rows.shape[1:]) else self._columns
        return read

    def summary(self) -> dict[str, Any]:
        return {"columns": self._columns, "from_file": self._from_file}

    def fit(self, learner: Any, indices: Indices) -> Any:
        if hasattr(learner, "__sklearn_tags__") and get_tags(learner).input_tags.pairwise:
            raise InputError("a precomputed kernel or distance holds every row in each row. Pass the rows.")
        rows, labels = _without_other_categories(self._take(indices)), self.y[indices]
        try:
            learner.fit(rows, labels)
        except ValueError as refusal:
            if isinstance(refusal, ShatterproofError) or np.ptp(self.label_codes[indices]):
                raise
            return DummyClassifier().fit(rows, labels)  # many learners refuse a single class
        return learner

    def predict(self, model: Any, indices: Indices) -> NDArray[Any]:
        """Return the model's label for each of these rows."""
        batches = []
        with progress_bar("checking", len(indices), "row") as bar:
            for batch in np.split(indices, range(_SCAN_ROWS, len(indices), _SCAN_ROWS)):
                labels = np.asarray(model.predict(self._take(batch))) if len(batch) else self.y[batch]
                if labels.shape not in ((len(batch),), (len(batch), 1)):
                    raise InputError(f"predict returned the shape {labels.shape} for {len(batch):,} rows.")
                batches.append(labels.ravel())
                bar.update(len(batch))
        return np.concatenate(batches)

    def wrong(self, model: Any, indices: Indices) -> Mask:
        return np.asarray(self.predict(model, indices) != self.y[indices], np.bool_)

    def wrong_means(self, model: Any) -> str:
        return "unless the predicted label equals its label"

    def also_assumes(self) -> str:
        return self._assumes

    def repeated_inputs(self, trained: Indices, tested: Indices) -> int:
        return int(pd.Index(self.input_fingerprints[tested]).isin(self.input_fingerprints[trained]).sum())

    def why_not_learned(self, model: Any, wrong: Mask, tested: Indices) -> str | None:
        if not len(tested):
            return "no row was left to test the model on"
        errors, constant = int(wrong[tested].sum()), len(tested) - np.bincount(self.label_codes[tested]).max()
        if errors and errors >= constant:
            return (
                f"the model is wrong on {errors:,} of the {len(tested):,} tested rows, and always giving "
                f"their commonest label would be wrong on {constant:,}"
            )
        return None

    def conflicts(self) -> tuple[int, tuple[int, int] | None]:
        """Count the inputs that have more than one label, and return the first two rows that disagree."""
        inputs = pd.factorize(self.input_fingerprints)[0]  # numbered in order of first appearance
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(inputs), prepend=-1))
        later = np.flatnonzero(self.label_codes != self.label_codes[firsts[inputs]])
        if not len(later):
            return 0, None
        return len(np.unique(inputs[later])), (int(firsts[inputs[later[0]]]), int(later[0]))

    def _take(self, indices: Indices) -> Any:
        rows = _safe_indexing(self.X, indices)
        return rows.reset_index(drop=True) if isinstance(rows, pd.DataFrame | pd.Series) else rows


def as_rows(X: Any) -> Any:
    """Return `X` in a form whose rows can be picked by number."""
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X, list | tuple):
        try:
            nested = len(X) > 0 and not isinstance(X[0], str)
            numbers = np.asarray(X) if nested else np.empty(0, object)
        except ValueError:  # rows of several lengths, such as lists of words
            return np.fromiter(X, object, len(X))
        return numbers if numbers.dtype.kind in "biufc" else np.array(X, object)
    rows = X if hasattr(X, "columns") or isinstance(X, pd.Series) else np.asarray(X)
    if not rows.shape:
        raise InputError(f"X must be a frame, a matrix or a list of rows, not a {type(X).__name__}.")
    return rows


def _as_labels(y: Any) -> NDArray[Any]:
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels = np.array(y, object)  # NumPy would write a NaN among texts as "nan"
    if labels.ndim == 0 or labels.shape[1:] not in ((), (1,)):
        raise InputError(f"y has the shape {labels.shape}; it must hold one label for each row.")
    return labels.ravel()


def _column_names(rows: Any) -> list[str] | None:
    names = list(map(str, rows.columns)) if isinstance(rows, pd.DataFrame) else []
    return names if len(set(names)) == len(names) > 0 else None


def _read_column(column: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    codes, distinct = pd.factorize(column)
    return np.array([*map(read_cell, distinct), np.nan], object)[codes]


def _labels_like(labels: NDArray[Any], classes: Iterable[Any], from_file: bool) -> NDArray[Any]:
    """Write labels as texts if the model's classes are texts, and the other way round."""
    by_name = {as_name(known): known for known in classes}
    texts = all(isinstance(known, str) for known in by_name.values())
    if not by_name or (not from_file and texts == isinstance(labels[0], str)):
        return labels
    if isinstance(labels[0], bool | np.bool_):
        by_name = {str(name).title(): known for name, known in by_name.items()}  # a file has true or TRUE
    names = (as_name(label) for label in labels)
    return np.array([by_name.get(name, name) for name in names], object)


def _without_other_categories(rows: Any) -> Any:
    """A frame's categories are found from all of its rows, so they would tell a learner of the others."""
    if isinstance(rows, pd.DataFrame):
        for position, dtype in enumerate(rows.dtypes):
            if isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered:
                rows.isetitem(position, rows.iloc[:, position].cat.remove_unused_categories())
    return rows
