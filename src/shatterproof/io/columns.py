"""The columns that give a table's rows their meaning: labels, groups, slices and conditions."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.certification.matching import is_number
from shatterproof.certification.names import as_name
from shatterproof.certification.slices import Slicing
from shatterproof.errors import InputError
from shatterproof.io.tables import Coded, Table
from shatterproof.learners.tables.cells import MISSING
from shatterproof.traces import Indices, Mask

_CONDITION = re.compile(r"(.+?)(!=|==?)(.*)", re.DOTALL)


def recoded(coded: Coded, rewrite: Callable[[str | None], str | None] = as_name) -> Coded:
    """Rewrite each distinct cell, and merge those that become equal."""
    rewritten = [rewrite(value) for value in coded.values]
    values = sorted(dict.fromkeys(rewritten), key=lambda value: value is None)
    places = {value: place for place, value in enumerate(values)}
    return Coded(np.array([places[value] for value in rewritten], np.int32)[coded.codes], values)


def rows_with(coded: Coded, test: Callable[[str | None], object]) -> Mask:
    """Say which rows have a cell that passes `test`."""
    return np.asarray(np.array([bool(test(value)) for value in coded.values])[coded.codes])


def read_names(table: Table, column: str) -> Coded:
    """Return a column of labels or verdicts, each as `as_name` writes it."""
    names = recoded(table.coded(column))
    _refuse_data_as_header(table, table.find(column), names)
    return names


def read_labels(table: Table, column: str, *, keep_na: bool = False) -> Coded:
    """Return a column of true labels, refusing a missing one."""
    labels = read_names(table, column)
    missing = rows_with(labels, lambda label: label is None or (not keep_na and label.lower() in MISSING))
    if missing.any():
        row, column = int(missing.argmax()), table.find(column)
        written = labels.values[labels.codes[row]] or ""
        keep = f", or take {written!r} as a label with --keep-na" if written else ""
        raise table.error(
            row,
            f"the label in {column!r} is missing, in {missing.sum():,} of the {len(table):,} rows. "
            f"Leave such rows out with --where {f'{column}!={written}'!r}{keep}.",
        )
    return labels


def select_where(table: Table, conditions: Sequence[str]) -> Table:
    """Keep the rows that meet every condition, ``COL=VALUE`` or ``COL!=VALUE``. Values match as labels do."""
    for condition in conditions:
        if not (parts := _CONDITION.fullmatch(condition)):
            raise InputError(f"--where {condition!r} must have the form COL=VALUE or COL!=VALUE.")
        cells, value = recoded(table.coded(parts[1])), as_name(parts[3])
        equal = cells.codes == (cells.values.index(value) if value in cells.values else -1)
        kept = ~equal if parts[2] == "!=" else equal
        if not kept.any():
            known = ", ".join(f"{value or ''!r:.40}" for value in cells.values[:20])
            cause = (
                f"--where {condition!r} selects no row. The values of {table.find(parts[1])!r} are: {known}"
            )
            raise InputError(cause + (", ..." if len(cells.values) > 20 else "."), file=table.name)
        table = table.select(kept)
    return table


def where_assumes(conditions: Sequence[str]) -> str:
    """Continue a certificate's assumptions: it speaks only of rows like those that were selected."""
    return f", and that the fresh rows too have {' and '.join(conditions)}" if conditions else ""


def read_groups(table: Table, column: str) -> Indices:
    """Number the groups from 0, refusing a row that has none."""
    keys = table.keys(column)
    if not keys.all():
        raise table.error(int(keys.argmin()), f"the group in {table.find(column)!r} is missing.")
    return np.unique(keys, return_inverse=True)[1]


def group_names(table: Table, column: str) -> NDArray[Any]:
    """Return each row's group, as its first row writes it."""
    groups, written = read_groups(table, column), table.coded(column)
    firsts = np.unique(groups, return_index=True)[1]
    return np.asarray(np.array(written.values, object)[written.codes[firsts]][groups])


def read_slices(table: Table, column: str) -> Slicing:
    """Return the slices that a column makes, numbers in their order. Empty cells are a slice too."""
    cells = recoded(table.coded(column), lambda cell: as_name(cell) or "(missing)")
    names = [str(value) for value in cells.values]
    order = sorted(range(len(names)), key=lambda code: _natural(names[code]))
    return Slicing(table.find(column), [names[code] for code in order], np.argsort(order)[cells.codes])


def _refuse_data_as_header(table: Table, column: str, cells: Coded) -> None:
    """Refuse a column that was found by a cell of the first row, which would then be lost."""
    if as_name(column) in cells.values and (table.width > 1 or is_number(column)) and table.header_is_data():
        raise InputError(
            f"the first row looks like data, and {column!r} like one of its cells. Pass --no-header and the "
            "column's position from 1, or give the file a header of names.",
            file=table.name,
        )


def _natural(name: str) -> tuple[float, str]:
    return float(name) if is_number(name) else np.inf, name
