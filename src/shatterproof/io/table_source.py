"""How a command read its table. A saved model keeps this, to read other tables the same way."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shatterproof.certification.certified import Certified
from shatterproof.certification.rows import RowExamples
from shatterproof.certification.slices import Slicing
from shatterproof.errors import InputError, about_file
from shatterproof.io.columns import (
    group_names,
    read_labels,
    read_slices,
    select_where,
    where_assumes,
)
from shatterproof.io.features import check_cells, check_leaks, check_target, read_features
from shatterproof.io.files import PathLike
from shatterproof.io.items import NO_ID, check_items, naming_columns
from shatterproof.io.tables import Coded, Table, read_table
from shatterproof.traces import Indices


@dataclass(frozen=True, kw_only=True, eq=False)
class TableData:
    """A table's rows, ready for the ladder."""

    source: TableSource
    name: str
    examples: RowExamples
    groups: NDArray[Any] | None  # of each row, as written
    lines: Indices
    slicing: Slicing | None
    left_out: list[str]  # columns with no part to play
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class TableSource:
    """The options of ``certify`` that say which rows, labels and features a file holds."""

    target: str
    group: str | None = None
    ids: str | None = None
    where: tuple[str, ...] = ()
    keep_na: bool = False
    header: bool = True
    encoding: str = "utf-8"
    separator: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    features: tuple[str, ...] = ()  # found by `read_to_fit`, unless they were named
    width: int = 0  # of the table that was fitted on

    @classmethod
    def saved_in(cls, saved: Certified) -> Self:
        """Return the source of a model that ``certify --target`` saved."""
        if "prompts" in saved.summary:
            raise InputError("this model continues prompts and does not label a table: use `generate`.")
        if saved.source.get("kind") != "table":
            raise InputError(
                "this model was certified from Python, so the file does not say how to read a table for it. "
                "Pass the rows to shatterproof.verify or shatterproof.certify_saved."
            )
        try:
            return msgspec.convert(saved.source, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"the model file is damaged: {error}.") from None

    def as_dict(self) -> dict[str, Any]:
        """Return the source as `Certified.source` holds it."""
        return {"kind": "table"} | asdict(self)

    def given(self, **options: Any) -> Self:
        """Return this source with other options. None leaves an option as it is."""
        return replace(self, **{name: value for name, value in options.items() if value is not None})

    def open(self, path: PathLike) -> Table:
        """Read every row and column of a file."""
        return read_table(
            path, header=self.header, encoding=self.encoding, separator=self.separator, sheet=self.sheet
        )

    def read_to_fit(self, path: PathLike, *, ignore: Sequence[str] = (), by: str | None = None) -> TableData:
        """Read a table for the first time: choose its features, and check that it is a task to learn."""
        table = select_where(self.open(path), self.where)
        target, wanted = table.find(self.target), list(map(table.find, self.features))
        labels = read_labels(table, target, keep_na=self.keep_na)
        check_target(table, target, labels)
        roles = [table.find(column) for column in (self.group, self.ids) if column and column != NO_ID]
        if clash := ({*roles} & {target, *wanted}) | ({target} & {*wanted}):
            raise InputError(f"{min(clash)!r} can be only one of the target, a feature, and the group or id.")
        unused = {target, *roles, *map(table.find, ignore)}
        naming = [] if wanted else [column for column in naming_columns(table) if column not in unused]
        features = sorted(set(wanted or table.columns) - unused - set(naming), key=_column_order)
        warnings = [
            f"The column {column!r} only names or numbers the rows, which in a sorted file would give the "
            "label away, so it is left out. To use it, list it in --features."
            for column in naming
        ]
        if not features:
            cause = " ".join([f"no column is left to predict {target!r} from.", *warnings[:1]])
            raise InputError(cause, file=table.name)
        source = replace(self, target=target, features=tuple(features), width=table.width)
        data = source._data(table, labels, by, wanted)
        with about_file(table.name):
            warnings += check_leaks(data.examples.X, labels, wanted)
        return replace(data, warnings=warnings + data.warnings)

    def read(self, path: PathLike, *, by: str | None = None) -> TableData:
        """Read a table for a model that is already fitted."""
        table = self.open(path)
        self._check_width(table, self.width)
        table = select_where(table, self.where)
        return self._data(table, read_labels(table, self.target, keep_na=self.keep_na), by, self.features)

    def inputs(self, table: Table) -> pd.DataFrame:
        """Return the features of a table that may lack the target. Columns are found by name."""
        self._check_width(table, self.width, self.width - 1)
        columns = dict(zip(self.features, self.features, strict=True))
        if not table.header and table.width < self.width:
            columns = {name: str(int(name) - (int(name) > int(self.target))) for name in self.features}
        if absent := [column for column in columns.values() if not table.has(column) and "." not in column]:
            names = ", ".join(map(repr, absent[:10])) + (", ..." if len(absent) > 10 else "")
            raise InputError(f"the model needs columns that the table lacks: {names}.", file=table.name)
        return read_features(table, columns, self.decimal)

    def _data(self, table: Table, labels: Coded, by: str | None, may_repeat: Sequence[str]) -> TableData:
        frame, warnings = self.inputs(table), []
        with about_file(table.name):
            if self.group is None:
                ids = self.ids if self.ids and (self.ids == NO_ID or table.has(self.ids)) else None
                warnings = check_items(table, ids, scored=[self.target, *may_repeat], by=by, fitting=True)
            slicing = None if by is None else read_slices(table, by)
        y = np.array(labels.values, object)[labels.codes]
        examples = RowExamples(frame, y, where_assumes(self.where), from_file=True)
        used = {
            table.find(column) for column in (self.target, self.group, *self.features) if column is not None
        }
        return TableData(
            source=self,
            name=table.name,
            examples=examples,
            groups=None if self.group is None else group_names(table, self.group),
            lines=table.lines,
            slicing=slicing,
            left_out=[column for column in table.columns if column not in used],
            warnings=[*warnings, *check_cells(frame, table.lines)],
        )

    def _check_width(self, table: Table, *widths: int) -> None:
        if not table.header and not (table.width in widths and self.target.isdecimal()):
            cause = f"with no header, it must have the {self.width} columns that the model's own table had"
            raise InputError(f"{cause}, and it has {table.width}.", file=table.name)


def _column_order(name: str) -> tuple[int, str, str]:
    """Sort by name, so that the file's order changes nothing. Positions keep their order."""
    return len(name) if name.isdecimal() else 0, name.casefold(), name
