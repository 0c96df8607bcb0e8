"""Which item each row is about. Several rows about one item must never pass for independent draws."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from shatterproof.certification.sample import ENOUGH_DISTINCT, refuse_copies
from shatterproof.errors import InputError
from shatterproof.io.tables import Table
from shatterproof.traces import Indices

NO_ID = "none"  # as --id: the rows are independent draws, whatever columns repeat
FEW = 20  # rows or classes; with no more than this, a pattern may be chance

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_WHOLE_NUMBER = re.compile(r" *-?\d+(\.0+)? *")
_ITEM = "doc|document|item|example|sample|question|problem|task|instance|prompt|query|case|image|img|q"
_PERSON = "patient|participant|speaker|person|user|customer"
_CATEGORY = (
    "label|class|category|target|answer|prediction|pred|topic|type|intent|lang|language|locale|country|region"
    "|domain|dataset|source|model|run|seed|split|fold|batch|shard|gpu|worker"
)
_CONTENT = "question|prompt|problem|query|instruction|input|text|sentence|image|file ?(name)?|path"


class _Kind(Enum):
    ITEM_ID = auto()  # such as task_id
    BARE_ID = auto()  # such as id, which may do no more than number the rows
    PERSON_ID = auto()  # such as patient_id, whose rows are drawn together
    OTHER_ID = auto()  # such as store_id, which may be a category
    CONTENT = auto()  # such as prompt, which independent draws can repeat


_KINDS = {  # by the words of a column's name; the first that matches its end
    rf"\b({_ITEM}) ?(id|uid|uuid|idx|index|hash)": _Kind.ITEM_ID,
    r"^(id|uid|uuid|guid|idx|index)": _Kind.BARE_ID,
    rf"\b({_CATEGORY}) (id|uid|uuid|guid|idx)": None,
    rf"\b({_PERSON}) ?(id|uid|uuid|guid)": _Kind.PERSON_ID,
    r"\b(id|uid|uuid|guid|idx)|^unnamed|^index level": _Kind.OTHER_ID,
    rf"\b({_CONTENT})": _Kind.CONTENT,
}


def id_column(table: Table, named: str | None) -> str | None:
    """Return the column that names the items: the one given, or else the likeliest by its name."""
    if named is not None and named != NO_ID:
        return table.find(named)
    return next(iter(_item_ids(table)), None)


def naming_columns(table: Table) -> list[str]:
    """Return the columns that only name or number rows. In a sorted file they give the label away."""
    ids = _of_kind(table, _Kind.ITEM_ID, _Kind.BARE_ID, _Kind.PERSON_ID, _Kind.OTHER_ID)
    found = {column for column in ids if _counts(table, column).max(initial=0) == 1}
    if len(table) > FEW:
        for column, cells in table.head(FEW).items():
            whole = len(set(cells)) == len(cells) and all(_WHOLE_NUMBER.fullmatch(cell) for cell in cells)
            if whole and column not in found and _numbers_rows(table, column):
                found.add(column)
    return [column for column in table.columns if column in found]


def check_items(
    table: Table, named: str | None, *, scored: Sequence[str], by: str | None = None, fitting: bool = False
) -> list[str]:
    """Refuse rows that are plainly not one for each item, and return a warning where that is in doubt.

    Parameters
    ----------
    named, by
        The options ``--id`` and ``--by``.
    scored
        The labels, then predictions and other columns that are meant to repeat.
    fitting
        Whether the table holds features, among which the id of a shop or a product is usual.
    """
    if named == NO_ID:
        refuse_copies(table.keys(*table.columns), "row")
        return []
    free = set(map(table.find, [*scored, by] if by else scored))
    candidates = [table.find(named)] if named else [one for one in _item_ids(table) if one not in free]
    ids, trusted = [], False
    for column in candidates:
        counts = _counts(table, column)
        if not named and _is_category(table, counts, fitting):
            continue
        if (counts > 1).any():
            raise repeat_error(table, column)
        ids.append(column)
        trusted |= len(counts) == len(table) and (named is not None or _kind(column) is _Kind.ITEM_ID)
    if not trusted:
        _refuse_numbered_copies(table)
    if named and _kind(ids[0]) is _Kind.CONTENT:
        return []  # the questions themselves differ, however they are numbered
    others = [column for column in _of_kind(table, *_Kind) if column not in {*free, *ids}]
    return list(_check_others(table, others, scored[0] if fitting else None, named=named is not None))


def _is_category(table: Table, counts: Indices, fitting: bool) -> bool:
    """Whether a column such as task_id names kinds of item: it has few values, and the items differ."""
    if len(table) <= FEW or not _are_few(counts, table):
        return False
    contents = (_counts(table, other) for other in _of_kind(table, _Kind.CONTENT))
    varied = any(len(counted) > len(table) / 2 for counted in contents)
    return varied or (len(counts) == 1) or (fitting and not _of_kind(table, _Kind.CONTENT))


def _are_few(counts: Indices, table: Table) -> bool:
    return bool(len(counts) < min(ENOUGH_DISTINCT, np.sqrt(len(table))))


def _decides(table: Table, column: str, target: str) -> bool:
    """Whether the rows of one id share their label far more often than any two rows do."""
    ids, labels = table.keys(column), table.keys(target)
    both, by_id, by_label = (_equal_pairs(keys) for keys in (table.keys(column, target), ids, labels))
    chance = by_label / (len(table) * (len(table) - 1))
    return by_id >= FEW and both / by_id > chance + 0.8 * (1 - chance)


def _equal_pairs(keys: NDArray[np.uint64]) -> int:
    counts = np.unique(keys, return_counts=True)[1]
    return int((counts * (counts - 1)).sum())


def _check_others(table: Table, columns: list[str], target: str | None, *, named: bool) -> Iterator[str]:
    """Check the columns that may repeat by right. `target` is given where the table is one to fit on."""
    for column in columns:
        counts, kind = _counts(table, column), _kind(column)
        if len(counts) < 2 or counts.max() == 1:
            continue
        equal = target is None and len(counts) >= 8 and counts.min() == counts.max() >= 4
        if equal or (kind is _Kind.PERSON_ID and not named):
            raise repeat_error(table, column)
        if _are_few(counts, table):
            continue
        is_id = kind is not _Kind.CONTENT
        # Of the values in independent draws, at most a third are expected to share a count above 1.
        even = len(counts) >= ENOUGH_DISTINCT and np.bincount(counts)[2:].max() > 0.75 * len(counts)
        if even or (is_id and not named and (target is None or _decides(table, column, target))):
            raise repeat_error(table, column)
        if is_id:
            yield (
                f"The column {column!r} has {len(counts):,} ids in {len(table):,} rows. If the rows of one "
                f"id were drawn together, the certificate needs --group {column!r}."
            )


def _refuse_numbered_copies(table: Table) -> None:
    """Refuse a table that was appended to itself, even if its rows were numbered afterwards."""
    naming = naming_columns(table)
    rest = [column for column in table.columns if column not in naming]
    if not rest:
        return
    keys = table.keys(*rest)
    if naming and (keys == keys[0]).sum() ** 2 > len(keys):
        return  # a few rows, each very often, are labels and not copies
    try:
        refuse_copies(keys, "row")
    except InputError as error:
        apart = f"apart from {', '.join(map(repr, naming))}, " if naming else ""
        raise InputError(apart + error.cause, file=table.name) from None


def repeat_error(table: Table, column: str) -> InputError:
    """Name the first id that repeats in a column where one does."""
    keys = table.keys(column)
    distinct, counts = np.unique(keys[keys != 0], return_counts=True)
    repeated = distinct[counts > 1]
    first, again = np.flatnonzero(keys == keys[np.isin(keys, repeated).argmax()])[:2]
    option = column if re.fullmatch(r"[\w.]+", column) else repr(column)
    return table.error(
        again,
        f"the {column} {table.cell(column, again)!r:.60} repeats line {table.lines[first]}; in all, "
        f"{len(repeated):,} of the {len(distinct):,} ids repeat. Rows about one item are not independent "
        f"draws. Count each item once with --group {option}, or keep one row of each with --where COL=VALUE. "
        "If this column does not name the items, pass the one that does as --id, or --id none.",
    )


def _item_ids(table: Table) -> list[str]:
    """Return the columns of item ids, the likeliest first. A constant one yields to any that varies."""
    ids = _of_kind(table, _Kind.ITEM_ID, _Kind.BARE_ID)
    ids.sort(key=lambda column: ("." in column, _kind(column) is _Kind.BARE_ID))
    return [column for column in ids if len(ids) > 1 and np.ptp(table.keys(column))] or ids


def _numbers_rows(table: Table, column: str) -> bool:
    """Whether a column is whole numbers that only rise, only fall, or are a shuffled run without gaps."""
    numbers = table.numbers(column)[0]
    if not (np.isfinite(numbers).all() and (numbers == numbers.round()).all()):
        return False
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all() or (np.diff(np.sort(numbers)) == 1).all())


def _counts(table: Table, column: str) -> Indices:
    keys = table.keys(column)
    return np.unique(keys[keys != 0], return_counts=True)[1]


def _of_kind(table: Table, *kinds: _Kind) -> list[str]:
    return [column for column in table.columns if _kind(column) in kinds]


def _kind(column: str) -> _Kind | None:
    words = " ".join(_WORD.findall(column)).lower()
    return next((kind for form, kind in _KINDS.items() if re.search(f"({form})$", words)), None)
