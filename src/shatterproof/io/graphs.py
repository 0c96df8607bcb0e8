"""Reading an edge list as the class of its closed neighbourhoods."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.sparse import check_sparse_size
from shatterproof.errors import InputError
from shatterproof.io.files import PathLike, display_name, read_bytes
from shatterproof.io.grids import Grid, as_number, is_missing, read_grid
from shatterproof.io.matrices import MATRIX_MARKET, read_array

_END_NAME = re.compile(
    r"(source|target|src|dst|dest|destination|from|to|head|tail|start|end)([ _]?(node|vertex))?([ _]?id)?"
    r"|(node|vertex|id|gene|protein)[ _]?[12abuv]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*)?([eE][-+]\d+)?")  # 007 is a name
_DASHES = re.compile("[-\N{EN DASH}\N{EM DASH}]+")
_THOUSAND = re.compile(r"([1-9]\d{0,2})\.000")
_EDGE = rb"(?:0|[1-9]\d{0,17}+)%b(?:0|[1-9]\d{0,17}+)(?:\r?\n|\Z)"
# Comments, and then two whole numbers a line, as nearly all large graphs are published.
_PLAIN_EDGES = re.compile(
    rb"(?:[#%%](?: [\t -~]*)?\r?\n)*+((?:%b)++|(?:%b)++)" % (_EDGE % rb"[ \t]", _EDGE % b",")
)


def read_graph(
    path: PathLike, *, header: bool | None = None, encoding: str = "utf-8", sheet: str | None = None
) -> FiniteClass:
    """Read an undirected graph from a table with an edge a row, whose cells may be separated by spaces.

    Lines that start with ``#`` or ``%`` are comments. Loops and repeated edges are ordinary. The first two
    columns are the ends, unless a header calls two others something like ``source`` and ``target``. Further
    columns, such as weights, are ignored: every row is an edge. A Matrix Market file is read as an adjacency
    matrix, whose vertices are numbered from 1.

    Parameters
    ----------
    path
        A file, which may be compressed, or ``-`` for standard input.
    header
        Whether the first row names the columns. By default it does if it has such names, or words
        where every other vertex is a number.
    """
    contents = read_bytes(path)
    if contents.startswith(MATRIX_MARKET):
        return read_array(display_name(path), contents, _from_adjacency)
    if not header and encoding == "utf-8" and sheet is None and (plain := _PLAIN_EDGES.fullmatch(contents)):
        numbers = np.fromstring(plain[1].replace(b",", b" "), np.int64, sep=" ")
        return FiniteClass.from_graph(numbers.reshape(-1, 2))
    grid = read_grid(path, contents, encoding, sheet)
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
    if width > 2 and not header:
        _refuse_labelled_edges(grid)
    unnamed_index = int(header and width > 2 and not top[0])
    ends = grid.codes[first:, named if header and len(named) == 2 else [unnamed_index, unnamed_index + 1]]
    if not len(ends):
        raise InputError("the class is empty: there is a header but no edge.", file=table.name)
    return FiniteClass.from_graph(_vertices(grid, ends, first))


def _from_adjacency(matrix: Any) -> FiniteClass:
    rows, columns = matrix.shape
    if rows != columns:
        raise InputError(f"an adjacency matrix is square, but this is {rows:,} by {columns:,}.")
    check_sparse_size(rows, 0)
    loops = np.arange(rows).repeat(2).reshape(-1, 2)  # they name the vertices that have no edge
    return FiniteClass.from_graph(np.concatenate((np.column_stack(matrix.nonzero()), loops)) + 1)


def _refuse_labelled_edges(grid: Grid) -> None:
    """Refuse rows like ``a -> b`` or ``e 1 2``, where the ends are not the first two columns."""
    first, second, third = (set(grid.used(grid.codes[:, place])) for place in range(3))
    if first & second:
        return
    for place, (labels, vertices) in enumerate([(first, second), (second, first)], 1):
        if vertices & third and all(as_number(text) is None for text in labels):
            names = "kind source target" if place == 1 else "source kind target"
            raise grid.table.error(
                0,
                f"column {place} may label the edges, since the ends seem to be columns {3 - place} and 3. "
                f"Say which they are with a header, such as '{names}'.",
            )


def _vertices(grid: Grid, ends: NDArray[np.int32], first: int) -> NDArray[Any]:
    """Return the ends as whole numbers if they all are, and otherwise as text."""
    used = np.flatnonzero(np.bincount(ends.ravel()))
    names = [normalize("NFKC" if text.isdecimal() else "NFC", text) for text in grid.used(ends)]

    def refuse(culprits: set[str], cause: str) -> InputError:
        rows = np.isin(ends, used[[name in culprits for name in names]]).any(axis=1)
        return grid.table.error(first + int(rows.argmax()), cause)

    words = {name for name in names if not _NUMBER.fullmatch(name)}
    all_blank = all(is_missing(word) or _DASHES.fullmatch(word) for word in words)
    if missing := words if all_blank else words & {""}:  # among words, "NA" is a name
        raise refuse(missing, "a vertex is missing.")
    thousands = set() if words else {match[1] for match in map(_THOUSAND.fullmatch, names) if match}
    if thousands and (twin := min(thousands.intersection(names), default=None)):
        cause = f"'{twin}.000' could be the vertex {twin} or {twin}000. Write it without the point."
        raise refuse({f"{twin}.000"}, cause)
    numbers = [] if words else [as_number(name) for name in names]
    whole = not words and all(isinstance(number, int) and abs(number) < 2**63 for number in numbers)
    by_code = np.zeros(len(grid.texts), np.int64 if whole else object)
    by_code[used] = numbers if whole else names
    return by_code[ends]


def _words_above_numbers(grid: Grid) -> bool:
    words = all(as_number(text) is None for text in grid.row(0)[:2])
    below = grid.codes[1:, :2]
    return words and len(below) > 0 and all(as_number(text) is not None for text in grid.used(below))
