"""The columns that give a table's rows their meaning: labels, ids, groups, slices and conditions."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from shatterproof.certification.matching import canonical, is_number
from shatterproof.certification.sample import refuse_copies
from shatterproof.certification.slices import Slicing
from shatterproof.errors import InputError
from shatterproof.io.tables import Coded, Table
from shatterproof.learners.tables.cells import MISSING
from shatterproof.traces import Indices, Mask

ID_NAMES = ("doc_id", "id", "item_id", "example_id", "sample_id", "question_id", "problem_id", "uid", "uuid")
_CONDITION = re.compile(r"(.+?)(!=|==?)(.*)", re.DOTALL)


def recoded(coded: Coded, rewrite: Callable[[str | None], str | None] = canonical) -> Coded:
    """Rewrite each distinct cell, and merge those that become equal."""
    rewritten = [rewrite(value) for value in coded.values]
    values = sorted(dict.fromkeys(rewritten), key=lambda value: value is None)
    places = {value: place for place, value in enumerate(values)}
    return Coded(np.array([places[value] for value in rewritten], np.int32)[coded.codes], values)


def rows_with(coded: Coded, test: Callable[[str | None], object]) -> Mask:
    """Say which rows have a cell that passes `test`."""
    return np.asarray(np.array([bool(test(value)) for value in coded.values])[coded.codes])


def read_labels(table: Table, column: str, *, keep_na: bool = False) -> Coded:
    """Return a column of true labels, each as `canonical` writes it, refusing a missing one."""
    labels = recoded(table.coded(column))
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
        cells, value = recoded(table.coded(parts[1])), canonical(parts[3])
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


def read_slices(table: Table, column: str) -> Slicing:
    """Return the slices that a column makes, numbers in their order. Empty cells are a slice too."""
    cells = recoded(table.coded(column), lambda cell: canonical(cell) or "(missing)")
    names = [str(value) for value in cells.values]
    order = sorted(range(len(names)), key=lambda code: _natural(names[code]))
    return Slicing(table.find(column), [names[code] for code in order], np.argsort(order)[cells.codes])


def id_column(table: Table, named: str | None = None) -> str | None:
    """Return the column that says which item a row is about: the one named, or one with a usual name."""
    name = named or next((name for name in ID_NAMES if table.has(name)), None)
    return None if name is None else table.find(name)


def refuse_repeats(table: Table, ids: str | None) -> None:
    """Refuse rows that repeat an id or, with no column of ids, a table that was appended to itself."""
    keys = None if ids is None else table.keys(ids)
    if keys is None or not keys.all():
        refuse_copies(table.keys(*table.columns), "row")
    if ids is None or keys is None:
        return
    ordered = np.sort(keys)
    repeats = ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)]
    if len(repeats):
        repeated = np.unique(repeats)
        first, again = np.flatnonzero(keys == keys[np.isin(keys, repeated).argmax()])[:2]
        raise table.error(
            again,
            f"the {ids} {table.cell(ids, again)!r} repeats line {table.lines[first]}; in all, "
            f"{len(repeated):,} of the {len(keys) - len(repeats):,} ids repeat. Rows about one item are not "
            f"independent draws. Count each item once with --group {ids}, or keep one row of each with "
            "--where COL=VALUE. If another column names the items, pass it as --id.",
        )


def _natural(name: str) -> tuple[float, str]:
    return float(name) if is_number(name) else np.inf, name
