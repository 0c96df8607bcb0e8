"""The one reader of tables: CSV, TSV, JSON Lines, Parquet and workbooks, told apart by their contents.

Every cell is kept as text, so `0011` stays `0011` and no row's type depends on another row.
"""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import duckdb
import numpy as np
from numpy.typing import NDArray

from shatterproof.errors import InputError, unknown_name
from shatterproof.io.files import PathLike, decode_text, display_name, read_bytes
from shatterproof.io.table_formats.delimited import load_delimited, load_spreadsheet
from shatterproof.io.table_formats.nested import json_pointer, load_json, load_parquet
from shatterproof.io.table_formats.store import Loaded, Store, literal
from shatterproof.traces import Indices, Mask

PARQUET, WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*(?:(?:```|//|#).*\s+)?(\[\s*)?\{\s*["}]')  # a comment on top is refused as JSON
_INTO_LIST = re.compile(r"(.+?)((?:\.\d+)(?:\..+)?)")
_NUMBERED = re.compile(r" \(column \d+\)$")
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_enum_numbers = count()


@dataclass(frozen=True, slots=True)
class Coded:
    """A column with each distinct cell held once: row ``i`` has ``values[codes[i]]``."""

    codes: NDArray[np.integer[Any]]
    values: list[str | None]  # each is in some row; None, for a missing cell, comes last


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of text. A method's `column` is anything that `find` takes."""

    name: str  # what messages call the file
    columns: list[str]  # "1", "2", ... with no header; "unnamed 3" for an empty name
    lines: Indices  # each row's first line, or its number from 1 where a file has no lines
    header: bool
    width: int  # counting the empty, unnamed columns that `columns` leaves out
    has_nulls: bool  # whether a missing cell differs from empty text, as in JSON and Parquet
    spaced: bool  # whether the header has a space after each separator
    _database: duckdb.DuckDBPyConnection
    _cells: dict[str, str]  # each column's name in the database
    _rows: Indices | None = None  # the database's rows that `select` kept
    _known: dict[str, Coded] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str:
        """Return the column that a user means, or raise an error that suggests the nearest.

        Letter case and surrounding spaces matter only between columns that differ in nothing else. A path
        may go on into a list, as ``resps.0`` or ``resps[0]``, counting from 0.
        """
        if found := self._named(name):
            return found
        if (path := _INTO_LIST.fullmatch(re.sub(r"\[(\d+)\]", r".\1", name))) and self._named(path[1]):
            return self.find(path[1]) + path[2]
        if self.header_is_data():
            raise InputError(
                f"there is no column {name!r}, and the first row looks like data, not like names. Pass "
                "--no-header, and give each column as its position from 1.",
                file=self.name,
            )
        error = unknown_name("column", name, self.columns, file=self.name)
        if self.header and name.isdecimal():
            raise InputError(f"{error} If the first row is data, pass --no-header.")
        raise error

    def has(self, name: str) -> bool:
        """Whether a column has this name, in any letter case."""
        return self._named(name) is not None

    def header_is_data(self) -> bool:
        """Whether every name in the header is a number or a cell of its own column, as in a row of data."""
        names = [_NUMBERED.sub("", column) for column in self.columns]
        counting = names in ([str(first + place) for place in range(len(names))] for first in (0, 1))
        if self.has_nulls or not self.header or (counting and len(names) > 2):
            return False
        columns = zip(names, self.head(1000).values(), strict=True)
        return all(_PLAIN_NUMBER.fullmatch(name) or name in map(str.strip, cells) for name, cells in columns)

    def head(self, rows: int) -> dict[str, tuple[str, ...]]:
        """Return each column's first cells, with "" for a missing one."""
        stored = range(min(rows, len(self))) if self._rows is None else self._rows[:rows].tolist()
        cells = ", ".join(f"coalesce({cell}, '')" for cell in self._cells.values())
        listed = ", ".join(map(str, stored))
        found = self._run(f"SELECT {cells} FROM cells WHERE rowid IN ({listed}) ORDER BY rowid")
        return dict(zip(self.columns, zip(*found.fetchall(), strict=True), strict=True))

    def texts(self, column: str) -> list[str | None]:
        """Return the cells exactly as written, with None for a missing one."""
        cells = self._fetch(self._sql(column))
        return np.where(np.ma.getmaskarray(cells), None, np.ma.getdata(cells)).tolist()  # type: ignore[call-overload,no-any-return]

    def coded(self, column: str) -> Coded:
        """Return the cells without a Python string for each row, which is far quicker if many repeat."""
        if (cell := self._sql(column)) not in self._known:
            self._known[cell] = self._coded(cell)
        return self._known[cell]

    def numbers(self, column: str, decimal: str | None = None) -> tuple[NDArray[np.float64], Coded | None]:
        """Return the cells that are numbers, with NaN for the rest, and the rest if any is not missing.

        Naming the `decimal` mark, a point or a comma, lets the other one, or a space, separate thousands.
        """
        cell = text = self._sql(column)
        if decimal is not None:
            other = "," if decimal == "." else "."
            form = rf" *[-+]?(\d{{1,3}}([{other}{_SPACES}]\d{{3}})+|\d*)([{decimal}]\d*)?([eE][-+]?\d+)? *"
            plain = f"translate({cell}, '{decimal}{other}{_SPACES}', '.')"
            text = f"CASE WHEN regexp_full_match({cell}, '{form}') THEN {plain} END"
        number = f"CASE WHEN NOT contains({cell}, '_') THEN try_cast({text} AS DOUBLE) END"
        numbers = self._fetch(f"CASE WHEN {cell} IS NULL THEN 'nan'::DOUBLE ELSE {number} END")
        rest = (
            self._coded(f"CASE WHEN {number} IS NULL THEN {cell} END") if np.ma.is_masked(numbers) else None
        )
        return np.ma.filled(numbers, np.nan), rest

    def keys(self, column: str, *others: str) -> NDArray[np.uint64]:
        """Hash each row's cells, with " 1" and "1.0" as "1". One missing cell is 0. Never save these."""
        cells = [
            f"""CASE WHEN prefix({cell}, ' ') OR suffix({cell}, ' ') OR contains({cell}, '.0')
                THEN regexp_replace(trim({cell}, ' '), '^(-?\\d+)\\.0+$', '\\1') ELSE {cell} END"""
            for cell in map(self._sql, (column, *others))
        ]
        filled = "true" if others else f"{cells[0]} <> ''"
        return self._fetch(f"CASE WHEN {filled} THEN hash({', '.join(cells)}) | 1 ELSE 0 END::UBIGINT")

    def cell(self, column: str, row: int) -> str | None:
        """Return one cell, by its row from 0."""
        stored = int(row if self._rows is None else self._rows[row])
        text: str | None = self._run(
            f"SELECT {self._sql(column)} FROM cells WHERE rowid = {stored}"
        ).fetchall()[0][0]
        return text

    def select(self, rows: Mask | Indices) -> Self:
        """Return a table of some rows, which keep their `lines`."""
        stored = np.arange(len(self)) if self._rows is None else self._rows
        return replace(self, lines=self.lines[rows], _rows=stored[rows])

    def error(self, row: int, cause: str) -> InputError:
        """Return an error that names the file and the line of a row, counted from 0."""
        return InputError(cause, file=self.name, line=int(self.lines[row]))

    def _named(self, name: str) -> str | None:
        if name in self._cells:
            return name
        alike = [column for column in self.columns if column.casefold() == name.strip().casefold()]
        if len(alike) > 1:
            raise InputError(f"{name!r} could be the column {alike[0]!r} or {alike[1]!r}.", file=self.name)
        return alike[0] if alike else None

    def _sql(self, column: str) -> str:
        column = self.find(column)
        if column in self._cells:
            return self._cells[column]
        path = _INTO_LIST.fullmatch(column)
        assert path is not None
        pointer = literal(json_pointer(tuple(path[2].split(".")[1:])))
        return f"json_extract_string(try_cast({self._cells[path[1]]} AS JSON), {pointer})"

    def _run(self, query: str) -> duckdb.DuckDBPyConnection:
        with _interruptible():
            return self._database.execute(query)

    def _fetch(self, expression: str) -> NDArray[Any]:
        with _interruptible():
            cells = np.asanyarray(self._run(f"SELECT {expression} AS cell FROM cells").fetchnumpy()["cell"])
        return cells if self._rows is None else cells[self._rows]

    def _coded(self, expression: str) -> Coded:
        enum = f"values_{next(_enum_numbers)}"
        distinct = f"SELECT DISTINCT {expression} AS cell FROM cells WHERE cell IS NOT NULL ORDER BY cell"
        self._run(f"CREATE TYPE {enum} AS ENUM ({distinct})")
        values = [*self._run(f"SELECT enum_range(NULL::{enum})").fetchall()[0][0], None]
        codes = self._fetch(f"coalesce(enum_code(({expression})::{enum})::INTEGER, {len(values) - 1})")
        self._run(f"DROP TYPE {enum}")
        used = np.bincount(codes, minlength=len(values)) > 0
        if not used[:-1].all():
            codes = (np.cumsum(used, dtype=np.int32) - 1)[codes]
        return Coded(codes, [values[code] for code in np.flatnonzero(used).tolist()])


def read_table(
    path: PathLike,
    *,
    contents: bytes | None = None,
    header: bool = True,
    encoding: str = "utf-8",
    separator: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a table with at least one row. Titles and empty rows are passed over; no other row ever is.

    Parameters
    ----------
    path
        A file, which may be compressed, or ``-`` for standard input.
    contents
        The unpacked bytes, if the caller has read them already.
    header
        Whether the first row of a CSV file or a sheet names the columns.
    separator
        For CSV. By default, whichever of a tab, ``;``, ``,`` and ``|`` splits the rows most evenly.
    sheet
        For a workbook in which several sheets hold a table.
    """
    name = display_name(path)
    contents = read_bytes(path) if contents is None else contents
    with tempfile.TemporaryDirectory(prefix="shatterproof-") as folder, _interruptible():
        store, has_nulls = Store(folder, name), False
        if contents.startswith(PARQUET) and b"\0" in contents:
            loaded, has_nulls = load_parquet(store, contents), True
        elif contents.startswith(WORKBOOKS):
            loaded = load_spreadsheet(store, contents, header, sheet)
        else:
            text = decode_text(contents, name, encoding)
            del contents  # a large file is held twice at most, and not at all while DuckDB reads it
            is_json, is_array = (True, bool(found[1])) if (found := _JSON.match(text)) else (False, False)
            line_count = store.write(text)
            del text, found
            if is_json:
                loaded, has_nulls = load_json(store, line_count, is_array), True
            else:
                loaded = load_delimited(store, line_count, header, separator)
    return _table_of(store, loaded, header or has_nulls, has_nulls)


def _table_of(store: Store, loaded: Loaded, header: bool, has_nulls: bool) -> Table:
    if not len(loaded.lines):
        raise InputError("the table has a header but no rows.", file=store.name)
    names = [name.strip() if header else "" for name in loaded.names]
    cells = {}
    for place, name in enumerate(_distinct(names)):
        filled = f"SELECT 1 FROM cells WHERE trim(c{place}) <> '' LIMIT 1"
        if name or (not header and place < len(names) - 1) or store.database.execute(filled).fetchall():
            cells[name or (f"unnamed {place + 1}" if header else str(place + 1))] = f"c{place}"
    return Table(
        store.name,
        list(cells),
        loaded.lines,
        header,
        len(names),
        has_nulls,
        loaded.spaced,
        store.database,
        cells,
    )


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """Tell columns of one name apart by their positions, so that the bare name finds neither."""
    counts = Counter(names)
    for position, name in enumerate(names, start=1):
        yield f"{name} (column {position})" if name and counts[name] > 1 else name


@contextmanager
def _interruptible() -> Iterator[None]:
    """Let Ctrl-C out of a query, where DuckDB wraps it in an error of its own."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
