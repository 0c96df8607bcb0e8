"""Several models' results on the same items: columns of one log, or logs joined on an id."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.checks import check_certificate_delta
from shatterproof.certification.comparison import Comparison, compare_marks
from shatterproof.certification.matching import canonical
from shatterproof.errors import InputError, about_file
from shatterproof.io.columns import (
    read_groups,
    read_slices,
    recoded,
    select_where,
    where_assumes,
)
from shatterproof.io.items import check_items, id_column, repeat_error
from shatterproof.io.logs import Marks, mark_predictions, mark_verdicts, wrong_means_of
from shatterproof.io.tables import Table
from shatterproof.traces import Indices, Mask

type Keys = NDArray[np.uint64]

# Columns that are the item itself. A prompt is not one: each model may have its own wording.
_NAMES_ITEM = re.compile(r"(^|\.)(doc_?hash|question|problem)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Model:
    file: str
    column: str
    wrong: Mask  # in the order of the first log's rows
    wrong_means: str


def compare_logs(
    tables: Iterable[Table],
    *,
    correct: Sequence[str] = (),
    target: str | None = None,
    predicted: Sequence[str] = (),
    answer_after: str | None = None,
    keep_na: bool = False,
    where: Sequence[str] = (),
    group: str | None = None,
    ids: str | None = None,
    by: str | None = None,
    delta: float = 0.05,
) -> Comparison:
    """Compare the models in some logs. The arguments are the options of ``compare``.

    Each log gives a model for each of the columns `correct` and `predicted` that it has. The first log
    gives the groups and slices. `tables` may be a generator: only two are held at a time.
    """
    check_certificate_delta(delta)
    if not (correct or predicted) or (predicted and target is None) or (answer_after and not predicted):
        raise InputError("give --correct, or --target and --predicted, which --answer-after needs.")

    def mark(table: Table, column: str) -> Marks:
        if target is None or column in correct:
            return mark_verdicts(table, column)
        return mark_predictions(table, target, column, answer_after=answer_after, keep_na=keep_na)

    logs = (select_where(table, where) for table in tables)
    if (first := next(logs, None)) is None:
        raise InputError("name at least one log of results.")
    groups = None if group is None else read_groups(first, group)
    slicing = None if by is None else read_slices(first, by)
    if group is None:
        with about_file(first.name):
            scored = [name for name in (*correct, target, *predicted) if name and _has(first, name)]
            check_items(first, ids, scored=scored, by=by)
    join = _Join(first, ids, group, shared=[column for column in (target, group, by) if column is not None])
    models = _models(first, logs, [*correct, *predicted], mark, join)
    result = compare_marks(
        {name: model.wrong for name, model in models.items()}, delta=delta, groups=groups, slicing=slicing
    )
    wrong_means = {name: wrong_means_of(model.wrong_means, group) for name, model in models.items()}
    return replace(result, assumes=result.assumes + where_assumes(where), wrong_means=wrong_means)


class _Join:
    """Pairs each row of the first log with the row of another that is about the same item."""

    def __init__(self, first: Table, ids: str | None, group: str | None, shared: Sequence[str]) -> None:
        self.first, self.shared = first, shared
        self.ids = id_column(first, ids or group) or ""
        self.may_repeat = group is not None and self.ids == first.find(group)

    def rows_of(self, other: Table) -> Indices:
        """Return a row of `other` for each row of the first log, refusing logs whose items differ."""
        if not self.ids:
            raise InputError(
                "several logs are joined on a column that names the item: give it with --id. "
                "Rows are never paired by their position."
            )
        (own_keys, own_order), (keys, order) = self._sorted_first, self._sorted(other)
        if not np.array_equal(own_keys, keys):
            raise self._difference(other)
        rows = np.empty_like(order)
        rows[own_order] = order
        if (keys[1:] != keys[:-1]).all():  # within a group, which row is which is unknown
            naming = [column for column in self.first.columns if _NAMES_ITEM.search(column)]
            for column in filter(other.has, [*self.shared, *naming]):
                self._refuse_other_cells(other, rows, column)
        return rows

    @cached_property
    def _sorted_first(self) -> tuple[Keys, Indices]:
        return self._sorted(self.first)

    def _sorted(self, table: Table) -> tuple[Keys, Indices]:
        keys = table.keys(self.ids)
        order = np.argsort(keys)
        keys = keys[order]
        if not keys[0]:
            raise table.error(int(order[keys == 0].min()), f"the id in {self.ids!r} is missing.")
        if not self.may_repeat and (keys[1:] == keys[:-1]).any():
            raise repeat_error(table, table.find(self.ids))
        return keys, order

    def _difference(self, other: Table) -> InputError:
        """Name the first item that has more rows in one log than in the other."""
        keys = np.concatenate([self.first.keys(self.ids), other.keys(self.ids)])
        distinct, items = np.unique(keys, return_inverse=True)
        own, theirs = (
            np.bincount(part, minlength=len(distinct)) for part in np.split(items, [len(self.first)])
        )
        row = int((own != theirs)[items].argmax())
        here, there = own[items[row]], theirs[items[row]]
        table, lacking = self.first, other
        if row >= len(self.first):
            table, lacking, row = other, self.first, row - len(self.first)
        found = f"is in {here} rows here and {there} in" if here and there else "is not in"
        advice = (
            "Every model needs a result for every item: leaving out those that one lacks could favour it."
        )
        if not (own * theirs).any():
            advice = f"Ids must be written alike, and that log's first is {lacking.cell(self.ids, 0)!r}."
        return table.error(
            row,
            f"the {self.ids} {table.cell(self.ids, row)!r} {found} {lacking.name}; in all, the logs "
            f"differ on {(own != theirs).sum():,} of {len(distinct):,} ids. {advice}",
        )

    def _refuse_other_cells(self, other: Table, rows: Indices, column: str) -> None:
        """Refuse ids that stand for other items in another log, as row numbers of another split would."""
        if np.array_equal(self.first.keys(column), other.keys(column)[rows]):
            return
        coded = (recoded(table.coded(column), canonical) for table in (self.first, other))
        own, theirs = (np.array(cells.values, object)[cells.codes] for cells in coded)
        if (differs := own != theirs[rows]).any():
            row = int(differs.argmax())
            raise other.error(
                rows[row],
                f"{column!r} is {theirs[rows[row]]!r:.60}, but {own[row]!r:.60} for the same {self.ids} in "
                f"{self.first.name}. The logs are not about the same items.",
            )


def _models(
    first: Table,
    others: Iterable[Table],
    columns: Sequence[str],
    mark: Callable[[Table, str], Marks],
    join: _Join,
) -> dict[str, _Model]:
    models, unused = [], dict.fromkeys(columns)
    for table in chain([first], others):
        rows = slice(None) if table is first else join.rows_of(table)
        for column in [column for column in dict.fromkeys(columns) if _has(table, column)] or columns[:1]:
            marks = mark(table, column)
            models.append(_Model(table.name, table.find(column), marks.wrong[rows], marks.wrong_means))
            unused.pop(column, None)
    for column in unused:
        first.find(column)  # raises, suggesting the nearest
    names = _names(models)
    if len(set(names)) < len(names):
        twice = models[names.index(Counter(names).most_common(1)[0][0])]
        raise InputError(f"the model in {twice.column!r} is given twice.", file=twice.file)
    return dict(zip(names, models, strict=True))


def _has(table: Table, column: str) -> bool:
    """Whether a table has a column, or the list that a path such as ``resps.0`` goes into."""
    try:
        table.find(column)
    except InputError:
        return False
    return True


def _names(models: Sequence[_Model]) -> list[str]:
    """Name the models by the least that tells them apart: their columns, their files, or both."""
    columns = [model.column for model in models]
    files = [model.file for model in models]
    stems = [PurePath(file.removesuffix(".gz")).stem for file in files]
    logs = stems if len(set(stems)) == len(set(files)) else files
    for names in columns, logs:
        if len(set(names)) == len(models):
            return names
    return [f"{log}:{column}" for log, column in zip(logs, columns, strict=True)]
