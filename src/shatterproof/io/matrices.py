"""Reading a class from its matrix: a hypothesis a row, a point a column."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
lazy from scipy.io import mmread

from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError
from shatterproof.io.files import PathLike, decode_text, display_name, read_bytes
from shatterproof.io.grids import Grid, as_number, is_missing, read_grid

_TRUTH = {"false": 0, "true": 1}
_NESTED_LISTS = re.compile(rb"\s*\[\s*\[")
_NUMPY = b"\x93NUMPY"
MATRIX_MARKET = (b"%%MatrixMarket", b"%MatrixMarket")


def read_matrix(
    path: PathLike, *, header: bool | None = None, encoding: str = "utf-8", sheet: str | None = None
) -> FiniteClass:
    """Read a class from ``.npy``, Matrix Market, JSON lists, or a table, which may be separated by spaces.

    Lines that start with ``#`` or ``%`` are comments. A first column that names the rows is passed over, and
    a single column of bit strings gives a point for each bit.

    Parameters
    ----------
    path
        A file, which may be compressed, or ``-`` for standard input.
    header
        Whether the first row names the points. By default it does if its cells are not labels.
    """
    name, contents = display_name(path), read_bytes(path)
    if not (contents.startswith((_NUMPY, *MATRIX_MARKET)) or _NESTED_LISTS.match(contents)):
        return _class_of(read_grid(path, contents, encoding, sheet), header)
    return read_array(name, contents, FiniteClass)


def read_array(name: str, contents: bytes, build: Callable[[Any], FiniteClass]) -> FiniteClass:
    """Build a class from the array in a file that is not a table. Every refusal names the file."""
    if contents.startswith(MATRIX_MARKET):
        load = _matrix_market(name, contents)
    elif contents.startswith(_NUMPY):
        load = partial(np.load, io.BytesIO(contents))
    else:
        load = partial(json.loads, contents)
    try:
        hypotheses = build(load())
    except (ValueError, EOFError, MemoryError, OverflowError, RecursionError) as error:
        cause = str(error) if isinstance(error, InputError) else f"it cannot be read as a matrix: {error}"
        raise InputError(cause.rstrip(".") + ".", file=name) from None
    hypotheses.file = name
    return hypotheses


def _matrix_market(name: str, contents: bytes) -> Callable[[], Any]:
    """Keep from SciPy's parser what crashes it: a NUL, a last line with no end, and the array layout."""
    text = decode_text(contents, name, "latin1")
    if not re.match(r"\S+ +matrix +coordinate ", text, re.IGNORECASE):
        raise InputError("only Matrix Market's 'matrix coordinate' layout can be read.", file=name, line=1)
    return partial(mmread, io.BytesIO(text.encode() + b"\n"), spmatrix=False)


def _label(text: str) -> Any:
    """Return what a cell means, or None if it is missing."""
    if is_missing(text):
        return None
    number = as_number(text)
    return _TRUTH.get(text.casefold(), normalize("NFC", text)) if number is None else number


def _class_of(grid: Grid, header: bool | None) -> FiniteClass:
    table = grid.table
    names = table.columns if table.header else None
    skip = int(_names_rows(grid))
    if not table.header and (_has_header(grid, skip) if header is None else header):
        names = grid.row(0)
    first = int(names is not None and not table.header)
    codes, lines = grid.codes[first:, skip:], table.lines[first:]
    if not len(codes):
        raise InputError("the class is empty: there is a header but no hypothesis.", file=table.name)
    if codes.shape[1] == 1 and all(re.fullmatch("[01]{2,}", text) for text in grid.used(codes)):
        hypotheses = FiniteClass(_bits(grid, codes[:, 0], first))
    else:
        points = None if names is None else _point_names(names[skip:])
        hypotheses = FiniteClass(_labels(grid, codes, first, skip), points=points)
    hypotheses.file, hypotheses.lines = table.name, lines
    return hypotheses


def _names_rows(grid: Grid) -> bool:
    """Whether the first column is a data frame's index, or holds a different name for each row of numbers."""
    rows, columns = grid.codes.shape
    if columns < 2 or rows < 2 or len(np.unique(grid.codes[:, 0])) < rows:
        return False
    corner, *others = grid.table.columns if grid.table.header else grid.row(0)
    if corner in ("", "Unnamed: 0", "__index_level_0__") and len(set(others)) == len(others):
        return grid.table.header or _has_header(grid, 1)
    below = grid.codes[int(not grid.table.header) :]
    named = all(isinstance(_label(text), str) for text in grid.used(below[:, 0]))
    return named and rows > 2 and not any(isinstance(_label(text), str) for text in grid.used(below[:, 1:]))


def _has_header(grid: Grid, skip: int) -> bool:
    top = [_label(text) for text in grid.row(0)[skip:]]
    below = {_label(text) for text in grid.used(grid.codes[1:, skip:])} - {None}
    if below and not any(isinstance(label, str) for label in below):
        below |= {0, 1} if below <= {0, 1} else set()
        if all(isinstance(cell, str) for cell in top):
            return True
    if not below:
        return len(set(top)) == len(top) and all(isinstance(cell, str) for cell in top)
    new = set(top) - below - {None}
    if len(set(top)) < len(top) or not new:
        return False
    if any(isinstance(cell, str) for cell in new):
        return len(new) > 1 and 2 * len(new) > len(top)
    if top not in (list(range(len(top))), list(range(1, len(top) + 1))) or len(top) < 3:
        return len(top) > 3 and len(below) <= 2 and len(new) >= len(top) - 2
    if len(top) > 3 and 2 * len(new) >= len(top):
        return True
    raise grid.table.error(
        0,
        f"this row could number the points, or be a hypothesis with the extra label {min(new)}. "
        "Pass --header or --no-header. Only the Natarajan dimension takes more than two labels.",
    )


def _labels(grid: Grid, codes: NDArray[np.int32], first: int, skip: int) -> NDArray[Any]:
    used = np.flatnonzero(np.bincount(codes.ravel(order="K")))
    labels = [_label(grid.texts[code]) for code in used]
    if None in labels:
        row, column = np.argwhere(np.isin(codes, used[[label is None for label in labels]]))[0]
        text = grid.texts[codes[row, column]]
        raise grid.table.error(first + row, f"cell {skip + column + 1} is missing{text and f' ({text!r})'}.")
    small = all(isinstance(label, int) and abs(label) < 128 for label in labels)
    by_code = np.zeros(len(grid.texts), np.int8 if small else object)
    by_code[used] = labels
    return by_code[codes]


def _bits(grid: Grid, codes: NDArray[np.int32], first: int) -> NDArray[np.bool_]:
    strings = [grid.texts[code] for code in codes]
    for row, string in enumerate(strings):
        if len(string) != len(strings[0]):
            cause = f"this row has {len(string):,} bits, where the first has {len(strings[0]):,}."
            raise grid.table.error(first + row, cause)
    ones: NDArray[np.bool_] = np.frombuffer("".join(strings).encode(), np.uint8) == ord("1")
    return ones.reshape(len(strings), -1)


def _point_names(names: list[str]) -> list[Any]:
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names) and len(set(names)) == len(names):
        return [int(name) for name in names]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} (column {place})" for place, name in enumerate(names, 1)]
