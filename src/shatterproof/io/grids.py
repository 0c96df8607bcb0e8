"""Tables as numerical programs write them: with comments, spaces between cells, and perhaps no header."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from shatterproof.io.files import PathLike, decode_text, display_name
from shatterproof.io.tables import PARQUET, WORKBOOKS, Table, read_table

_SPREADSHEET_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"
_MISSING = re.compile(rf"|\?|na|n/a|nan|[-+]?inf|null|none|{_SPREADSHEET_ERROR}", re.IGNORECASE)
_COMMENT = re.compile(rf"\n(?:[ \t]*(?!{_SPREADSHEET_ERROR}[\s,;|])[#%](?![,;|]).*|```.*|sep=.(?=\n))")
_SEPARATOR = re.compile(r"[\t,;|]")
_PROSE = r'[^\t,;|\n]*[^\W\d][ :][^\t,;|\n]*|"[^"\n]* [^"\n]*"'
# Lines at the top with one cell of prose, perhaps padded with separators, above a row of several cells.
_TITLES = re.compile(rf"(?:(?:{_PROSE})?[\t,;| ]*\n){{1,20}}(?=.*(?:[,;|]|\t.*\t).*\w)")


@dataclass(frozen=True, slots=True)
class Grid:
    """Every cell of a table. Cell (r, c) is ``texts[codes[r, c]]``, without its surrounding spaces."""

    table: Table  # has a header only if its format always does
    codes: NDArray[np.int32]
    texts: list[str]  # "" for a missing cell

    def row(self, row: int) -> list[str]:
        """Return the cells of one row."""
        return [self.texts[code] for code in self.codes[row]]

    def used(self, codes: NDArray[np.int32]) -> list[str]:
        """Return the distinct texts among some cells."""
        return [self.texts[code] for code in np.flatnonzero(np.bincount(codes.ravel(order="K")))]


def read_grid(path: PathLike, contents: bytes, encoding: str, sheet: str | None) -> Grid:
    """Read a table's cells, leaving it to the caller to say whether the first row is a header."""
    if not contents.startswith((PARQUET, *WORKBOOKS)):
        contents = _plain(decode_text(contents, display_name(path), encoding)).encode()
    table = read_table(path, contents=contents, header=False, sheet=sheet)
    numbers: dict[str | None, int] = defaultdict(count().__next__)
    codes = np.empty((len(table), len(table.columns)), np.int32, order="F")
    for place, column in enumerate(table.columns):
        codes[:, place] = np.fromiter(map(numbers.__getitem__, table.texts(column)), np.int32, len(table))
    return Grid(table, codes, [(text or "").strip() for text in numbers])


def is_missing(text: str) -> bool:
    """Return whether a cell is empty, or says that it has no value."""
    return _MISSING.fullmatch(text) is not None


def as_number(text: str) -> int | float | None:
    """Return the number that a cell holds, or None.

    >>> as_number("1.000e+00"), as_number("-0.5"), as_number("one")
    (1, -0.5, None)
    """
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-").replace(",", "."))
    except ValueError:
        return None
    if not number.is_integer():
        return number
    return int(text) if text.lstrip("-").isdecimal() else int(number)


def _plain(text: str) -> str:
    """Blank the comments and titles, and turn spaces between cells into tabs. Lines keep their numbers."""
    text = _COMMENT.sub("\n", "\n" + text)[1:]
    if text.lstrip().startswith(("{", "[")):
        return text
    if titles := _TITLES.match(text):
        text = "\n" * titles[0].count("\n") + text[titles.end() :]
    numbers_only = " " in text and not re.search(r"[^-+.\deE\s]", text)
    if numbers_only or not _SEPARATOR.search(text):
        text = re.sub("  +", " ", text.replace("\t", " ")).strip(" ")
        return text.replace("\n ", "\n").replace(" \n", "\n").replace(" ", "\t")
    return text
