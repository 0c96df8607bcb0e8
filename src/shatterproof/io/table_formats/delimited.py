"""CSV, TSV and spreadsheets.

DuckDB parses the rows, but its sniffer does not choose the layout: faced with one ragged row, it skips
every row above as a title. Here each line of the file is accounted for, or the file is refused.
"""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
lazy from python_calamine import CalamineError, CalamineWorkbook

from shatterproof.errors import InputError, unknown_name
from shatterproof.io.table_formats.store import Loaded, Store, literal, numbered

_SEPARATORS = "\t;,|"  # a tie goes to the one that is less common inside cells
_TOP_ROWS = 100
_LONGEST_ROW = 1 << 23  # bytes

_Record = tuple[int, int, list[str]]  # first line, last line, cells


def load_delimited(store: Store, line_count: int, header: bool, separator: str | None) -> Loaded:
    """Load the text in the store's scratch file."""
    separator = "\t" if separator in ("\\t", "tab") else separator
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\n'):
        raise InputError(f"the separator must be one character, such as ';', not {separator!r}.")
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))
    separator = separator or max(_SEPARATORS, key=lambda choice: _regularity(_top(store, choice)))
    top = _top(store, separator)
    if not top:
        _row_lines(store, separator, 0)  # names the line, if the first row is malformed
        raise InputError("the table has no rows.", file=store.name)
    start, end, names = top[_title_rows([cells for *_, cells in top]) if header else 0]
    skipped = end if header else start - 1
    with store.scratch.open(encoding="utf-8") as stream:
        spaces = next(islice(stream, start - 1, None)).count(f"{separator} ")
    rows = _fill(store, separator, len(names), skipped)
    if rows == line_count - skipped:
        lines = numbered(rows, skipped + 1)
    elif len(lines := np.array(_row_lines(store, separator, len(names)), np.int64)) != rows:
        raise InputError("some row cannot be read: look for a stray quotation mark.", file=store.name)
    if header and (again := _second_header(store, names)) is not None:
        cause = (
            "this row repeats the header, as if files had been joined or one appended to itself. "
            "If the first row is data, pass --no-header."
        )
        raise InputError(cause, file=store.name, line=int(lines[again]))
    return Loaded(names, lines, spaced=header and 0 < spaces >= len(names) - 1)


def load_spreadsheet(store: Store, contents: bytes, header: bool, sheet: str | None) -> Loaded:
    """Load the one sheet of a workbook that holds a table, or the sheet that is named."""
    rows = [[_cell_text(cell) for cell in row] for row in _sheet_rows(contents, store.name, sheet)]
    lines = [number for number, cells in enumerate(rows, start=1) if _filled(cells)]
    if not lines:
        raise InputError("the sheet is empty.", file=store.name)
    margin = min(
        next(place for place, cell in enumerate(rows[line - 1]) if cell.strip(" ")) for line in lines
    )
    rows = [rows[line - 1][margin:] for line in lines]
    first = _title_rows(rows[:_TOP_ROWS]) + 1 if header else 0
    with store.scratch.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(rows[first:])
    names = rows[max(0, first - 1)]
    if _fill(store, ",", len(names), 0) != len(lines) - first:
        raise InputError("some row cannot be read. Save the sheet as CSV.", file=store.name)
    return Loaded(names, np.array(lines[first:], np.int64))


def _fill(store: Store, separator: str, width: int, skipped: int) -> int:
    """Load the well-formed rows that hold something. The caller must account for any others."""
    store.check_width(width)
    columns = [f"c{place}" for place in range(width)]
    types = ", ".join(f"{column}: 'VARCHAR'" for column in columns)
    with store.scratch.open("r+b") as stream:  # blank the title and header: parsers count them differently
        blanked = b"".join(b" " * (len(line) - 1) + b"\n" for line in islice(stream, skipped))
        stream.seek(0)
        stream.write(blanked)
    blank = f"regexp_full_match(concat({', '.join(columns)}), ' *')"
    filled = f"CASE WHEN c0 > '!' THEN true ELSE NOT {blank} END" if width > 1 else "c0 = '' OR NOT " + blank
    return store.fill(
        columns,
        f"""read_csv({store.source}, auto_detect = false, header = false, compression = 'none',
            delim = {literal(separator)}, quote = '"', escape = '"', columns = {{{types}}},
            allow_quoted_nulls = false, ignore_errors = true, max_line_size = {_LONGEST_ROW},
            buffer_size = {2 * _LONGEST_ROW}) WHERE {filled}""",
    )


def _records(store: Store, separator: str) -> Iterator[_Record]:
    """Yield the records that hold something. A lone ``""`` does: it is a missing cell in a single column."""
    last_line = ""

    def remembering(lines: Iterable[str]) -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:  # noqa: UP028
            yield last_line

    with store.scratch.open(encoding="utf-8", newline="") as stream:
        reader = csv.reader(remembering(stream), delimiter=separator, skipinitialspace=True, strict=True)
        end = 0
        try:
            for cells in reader:
                start, end = end + 1, reader.line_num
                if _filled(cells) or last_line.strip() == '""':
                    yield start, end, cells
        except csv.Error as error:
            cause = f"this row cannot be read ({error}). Look for a stray quotation mark."
            raise InputError(cause, file=store.name, line=end + 1) from None


def _top(store: Store, separator: str) -> list[_Record]:
    top: list[_Record] = []
    with suppress(InputError):
        top.extend(islice(_records(store, separator), _TOP_ROWS))
    return top


def _regularity(top: Sequence[_Record]) -> tuple[bool, int]:
    """Score a separator: whether it splits most rows, then how many of them it splits alike."""
    widths = Counter(len(cells) for *_, cells in top if len(cells) > 1)
    if top and 2 * widths.total() <= len(top):
        return False, len(top) - widths.total()
    return True, max(widths.values(), default=0)


def _title_rows(top: Sequence[Sequence[str]]) -> int:
    """Count the rows above the header. They fill a few cells, and stop short of the last column."""
    reaches = [max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0) for row in top]
    width = max(reaches, key=lambda reach: (reaches.count(reach), reach))
    titles = (
        reach < width and _filled(row) <= max(2, width // 2) for reach, row in zip(reaches, top, strict=True)
    )
    return list(titles).index(False)


def _row_lines(store: Store, separator: str, width: int) -> list[int]:
    """Return the line on which each row starts, refusing a row with too few or too many cells."""
    lines = []
    for start, _, cells in _records(store, separator):
        if len(cells) < width or any(cells[width:]):
            found = f"{len(cells):,} cell{'s' * (len(cells) > 1)}"
            cause = f"this row has {found}, where the first has {width:,} (split at {separator!r})."
            raise InputError(cause, file=store.name, line=start)
        lines.append(start)
    return lines


def _second_header(store: Store, names: Sequence[str]) -> int | None:
    """Find a row that repeats a header of several words. One word, or numbers, may be data as well."""
    if sum(any(map(str.isalpha, name)) for name in names) < 2:
        return None
    words = [(place, name) for place, name in enumerate(names) if name][:200]
    place, name = words[-1]
    same = f"suffix(c{place}, {literal(name)})"  # quick, and rules out nearly every row
    bare = " AND ".join(f"ltrim(c{place}, ' ' || chr(65279)) = {literal(name)}" for place, name in words)
    found = store.database.execute(f"SELECT min(rowid) FROM cells WHERE CASE WHEN {same} THEN {bare} END")
    row: int | None = found.fetchall()[0][0]
    return row


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip(" ")) for cell in cells)


def _sheet_rows(contents: bytes, name: str, sheet: str | None) -> Sequence[Sequence[object]]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(contents))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown_name("sheet", sheet, book.sheet_names, file=name)
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False)
            for title in ([sheet] if sheet else book.sheet_names)
        ]
    except CalamineError as error:
        raise InputError(
            f"it is not a table: it cannot be read as a workbook ({error}).", file=name
        ) from None
    tables = [one for one in sheets if min(one.height, one.width) > 1] or [
        one for one in sheets if one.height
    ]
    if len(tables) > 1:
        titles = ", ".join(repr(one.name) for one in tables)
        raise InputError(f"several sheets hold a table ({titles}). Choose one with --sheet.", file=name)
    # An error such as #N/A is otherwise an empty cell, and a row of them would be passed over.
    return tables[0].to_python(skip_empty_area=False, preserve_errors=True) if tables else []


def _cell_text(cell: object) -> str:
    return (
        str(int(cell)) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else str(cell)
    )
