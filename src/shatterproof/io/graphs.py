"""Reading an edge list as the class of its closed neighbourhoods."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError
from shatterproof.io.files import PathLike, read_bytes
from shatterproof.io.grids import Grid, as_number, is_missing, read_grid

_END_NAME = re.compile(
    r"(source|target|src|dst|dest|destination|from|to|head|tail|start|end)([ _]?(node|vertex))?([ _]?id)?"
    r"|(node|vertex|id|gene|protein)[ _]?[12abuv]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*)?([eE][-+]\d+)?")  # 007 is a name


def read_graph(
    path: PathLike, *, header: bool | None = None, encoding: str = "utf-8", sheet: str | None = None
) -> FiniteClass:
    """Read an undirected graph from a table with an edge a row, whose cells may be separated by spaces.

    Lines that start with ``#`` or ``%`` are comments. Loops and repeated edges are ordinary. The first two
    columns are the ends, unless a header calls two others something like ``source`` and ``target``. Further
    columns, such as weights, are ignored: every row is an edge.

    Parameters
    ----------
    path
        A file, which may be compressed, or ``-`` for standard input.
    header
        Whether the first row names the columns. By default it does if it has such names, or words
        where every other vertex is a number.
    """
    grid = read_grid(path, read_bytes(path), encoding, sheet)
    table, width = grid.table, grid.codes.shape[1]
    if width < 2:
        raise table.error(0, "an edge needs two vertices, separated by a space, a tab or a comma.")
    top = table.columns if table.header else grid.row(0)
    named = [place for place, name in enumerate(top) if _END_NAME.fullmatch(name)]
    if header is None:
        header = len(named) == 2 or top[:3] == ["", "0", "1"] or _words_above_numbers(grid)
    first, header = int(header and not table.header), header or table.header
    if width > 4 and not header:
        raise table.error(0, f"this row has {width:,} cells, so it is not an edge. Is the file a matrix?")
    unnamed_index = int(header and width > 2 and not top[0])
    ends = grid.codes[first:, named if header and len(named) == 2 else [unnamed_index, unnamed_index + 1]]
    if not len(ends):
        raise InputError("the class is empty: there is a header but no edge.", file=table.name)
    return FiniteClass.from_graph(_vertices(grid, ends, first))


def _vertices(grid: Grid, ends: NDArray[np.int32], first: int) -> NDArray[Any]:
    """Return the ends as whole numbers if they all are, and otherwise as text."""
    used = np.flatnonzero(np.bincount(ends.ravel()))
    names = [grid.texts[code] for code in used]
    words = {name for name in names if not _NUMBER.fullmatch(name)}
    missing = words if all(map(is_missing, words)) else words & {""}  # among words, "NA" is a name
    if missing:
        rows = np.isin(ends, used[[name in missing for name in names]]).any(axis=1)
        raise grid.table.error(first + int(rows.argmax()), "a vertex is missing.")
    numbers = [] if words else [as_number(name) for name in names]
    whole = not words and all(isinstance(number, int) and abs(number) < 2**63 for number in numbers)
    by_code = np.zeros(len(grid.texts), np.int64 if whole else object)
    by_code[used] = numbers if whole else names
    return by_code[ends]


def _words_above_numbers(grid: Grid) -> bool:
    words = all(as_number(text) is None for text in grid.row(0)[:2])
    below = grid.codes[1:, :2]
    return words and len(below) > 0 and all(as_number(text) is not None for text in grid.used(below))
