"""A saved classifier's labels for a table, as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from shatterproof.certification.certified import Certified
from shatterproof.certification.rows import RowExamples
from shatterproof.errors import InputError
from shatterproof.io.features import check_cells, read_features
from shatterproof.io.files import PathLike
from shatterproof.io.spreadsheets import not_a_formula
from shatterproof.io.table_source import TableSource
from shatterproof.io.tables import Table, read_table
from shatterproof.learners.tables.classifier import TableClassifier


def predict_table(saved: Certified, path: PathLike, **options: Any) -> tuple[Table, list[Any], list[str]]:
    """Return a table, each row's label, and warnings. Options that are None stay as the model's were."""
    if saved.source or "prompts" in saved.summary:
        source = TableSource.saved_in(saved).given(**options)
        table = source.open(path)
        rows = source.inputs(table)
    else:
        given = {name: value for name, value in options.items() if value is not None}
        decimal = given.pop("decimal", None)
        table = read_table(path, **given)
        rows = _rows_for(saved.model, table, decimal)
    every = np.arange(len(table))
    warnings = list(check_cells(rows, table.lines)) if saved.source else []
    return table, RowExamples(rows, every).predict(saved.model, every).tolist(), warnings


def as_csv(columns: Mapping[str, Sequence[Any]]) -> tuple[str, bool]:
    """Write columns as CSV, and say whether an apostrophe had to keep some cell from being a formula."""
    risky = {
        cell: escaped
        for cells in [list(columns), *columns.values()]
        for cell in set(cells)
        if isinstance(cell, str) and (escaped := not_a_formula(cell)) != cell
    }
    page = io.StringIO()
    safe = ([risky.get(cell, cell) for cell in (name, *cells)] for name, cells in columns.items())
    csv.writer(page, lineterminator="\n").writerows(zip(*safe, strict=True))
    return page.getvalue(), bool(risky)


def _rows_for(model: Any, table: Table, decimal: str | None) -> Any:
    """Read a table for a model from Python: by name if it knows names, or else every column in order."""
    ours = isinstance(model, TableClassifier)
    names = model.encoder_.columns_ if ours else list(getattr(model, "feature_names_in_", ()))
    named = bool(names) and names != list(map(str, range(len(names))))
    if not named and len(table.columns) != (width := getattr(model, "n_features_in_", 1)):
        raise InputError(
            f"the model reads {width} columns, and the table has {len(table.columns)}.", file=table.name
        )
    frame = read_features(table, {name: name for name in (names if named else table.columns)}, decimal)
    if not ours and (odd := [name for name in frame if frame[name].dtype != float or frame[name].hasnans]):
        raise InputError(
            f"the column {odd[0]!r} is not all numbers, and the file does not say how this model's rows were "
            "prepared in Python. Call shatterproof.load(MODEL).model.predict there.",
            file=table.name,
        )
    return frame if named else frame.to_numpy()
