"""A finite class of hypotheses on finitely many points, held dense or sparse."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from pandas import factorize

from shatterproof.classes.sparse import SparseColumns
from shatterproof.errors import InputError
lazy from shatterproof.classes.graphs import closed_neighbourhoods

MAX_CELLS = 1 << 29  # of a class that is listed in full; a sparse class may be far larger


def check_listable(name: str, hypotheses: int, points: int) -> None:
    """Refuse a class whose matrix would pass `MAX_CELLS`, before any memory is spent on it."""
    if hypotheses * points > MAX_CELLS:
        size = f"{hypotheses:,} hypotheses on {points:,} points" if hypotheses * points < 1e30 else "a size"
        raise InputError(f"{name} is too large to list: {size} would pass the limit of {MAX_CELLS:,} cells.")


class FiniteClass:
    """A class given by its matrix: a hypothesis a row, a point a column.

    Rows and columns stay as given, repeats included, so a row's number means the same to you as to a witness.

    Parameters
    ----------
    matrix
        An array, nested lists, a data frame, or a SciPy sparse matrix of zeros and ones, which is never made
        dense for `vc_dimension`. Any two labels make a binary class; more are for `natarajan_dimension`.
    points
        What witnesses call the columns: by default a data frame's names, if distinct, or else 0, 1, 2, ...

    Attributes
    ----------
    labels
        The labels in increasing order. `matrix` holds positions in this tuple.
    points
        The name of each column.
    shape
        The numbers of rows and of columns.

    Examples
    --------
    >>> H = FiniteClass([[-1, 1], [1, 1]], points=["a", "b"])
    >>> H.labels, H.matrix.tolist()
    ((-1, 1), [[0, 1], [1, 1]])
    """

    def __init__(self, matrix: Any, *, points: Iterable[Any] | None = None) -> None:
        self.labels: tuple[Any, ...] = (0, 1)
        self.file: str | None = None  # where the class was read from, and each row's line, for messages
        self.lines: NDArray[np.integer[Any]] | None = None
        self.sparse: SparseColumns | None = None
        if isinstance(matrix, SparseColumns):
            self.sparse = matrix
        elif hasattr(matrix, "tocsc"):
            self.sparse = SparseColumns.from_scipy(matrix)
        else:
            self.matrix, self.labels = _encode(_as_array(matrix))
        self.shape: tuple[int, int] = (self.matrix if self.sparse is None else self.sparse).shape
        if not self.shape[0]:
            raise InputError("the class is empty: it needs at least one hypothesis.")
        if points is None and hasattr(matrix, "columns") and len(set(matrix.columns)) == self.shape[1]:
            points = matrix.columns
        self.points = _point_names(points, self.shape)

    @classmethod
    def from_functions(cls, functions: Iterable[Callable[[Any], Any]], points: Iterable[Any]) -> Self:
        """Return the class of `functions` restricted to `points`.

        >>> FiniteClass.from_functions([str.isupper, str.isdigit], "A1").matrix.tolist()
        [[1, 0], [0, 1]]
        """
        functions, points = list(functions), list(points)
        check_listable("this class", len(functions), len(points))
        return cls([[function(point) for point in points] for function in functions], points=points)

    @classmethod
    def from_graph(cls, edges: Iterable[Sequence[Any]] | ArrayLike) -> Self:
        """Return the closed neighbourhoods of an undirected graph, as a sparse class.

        `edges` holds pairs of vertex names. The points are the names that occur, in increasing order, and
        row i is the neighbourhood of ``points[i]``. A repeated edge counts once; a loop only names a vertex.

        >>> FiniteClass.from_graph([("a", "b"), ("b", "c")]).matrix.tolist()
        [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
        """
        adjacency, vertices = closed_neighbourhoods(edges)
        return cls(adjacency, points=vertices)

    @cached_property
    def matrix(self) -> NDArray[np.unsignedinteger[Any]]:
        """The dense, read-only matrix of positions in `labels`: zeros and ones for a binary class."""
        check_listable("this sparse class", *self.shape)
        assert self.sparse is not None  # a dense class has set this attribute already
        return _read_only(self.sparse.to_scipy().toarray(order="C"))

    @property
    def is_binary(self) -> bool:
        """Whether there are only two labels."""
        return len(self.labels) == 2

    def require_binary(self, purpose: str) -> None:
        """Refuse a class with a third label, saying where the rarest label is."""
        if self.is_binary:
            return
        rarest = int(np.bincount(self.matrix.ravel()).argmin())
        row, column = divmod(int((self.matrix == rarest).argmax()), self.shape[1])
        listed = ", ".join(map(repr, self.labels[:6])) + (", ..." if len(self.labels) > 6 else "")
        raise InputError(
            f"{purpose} needs two labels, but the class has {len(self.labels):,} ({listed}): hypothesis "
            f"{row} (from 0) gives point {self.names([column])[0]!r} the label {self.labels[rarest]!r}. "
            "For more than two labels, ask for the Natarajan dimension.",
            file=self.file,
            line=None if self.lines is None else int(self.lines[row]),
        )

    def names(self, columns: Iterable[int]) -> tuple[Any, ...]:
        """Return the names of the points in these columns."""
        names = (self.points[int(column)] for column in columns)
        return tuple(name.item() if isinstance(name, np.generic) else name for name in names)

    def columns(self, chosen: Sequence[int] | NDArray[np.intp]) -> NDArray[Any]:
        """Return some columns of `matrix`, without making the rest of a sparse class dense."""
        chosen = np.asarray(chosen, np.intp)
        if self.sparse is None:
            return self.matrix[:, chosen]
        dense: NDArray[Any] = self.sparse.to_scipy()[:, chosen].toarray(order="C")
        return dense

    def dual(self) -> FiniteClass:
        """Return the class with hypotheses and points exchanged. Its points are row numbers, or vertices."""
        if self.sparse is not None and self.sparse.symmetric:
            return self
        if not self.shape[1]:
            raise InputError("a class on no points has an empty dual class.")
        dual = FiniteClass(self.matrix.T if self.sparse is None else self.sparse.transposed())
        dual.labels = self.labels
        return dual

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<FiniteClass: {self.shape[0]:,} hypotheses on {self.shape[1]:,} points>"


def first_of_each_row(matrix: NDArray[Any]) -> NDArray[np.intp]:
    """Return the increasing positions of the rows that repeat no earlier row."""
    if not matrix.shape[1]:
        return np.arange(min(1, len(matrix)))
    rows = np.ascontiguousarray(matrix)
    return np.sort(np.unique(rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel(), return_index=True)[1])


def _as_array(matrix: Any) -> NDArray[Any]:
    if not hasattr(matrix, "shape") and isinstance(matrix, Iterable) and not isinstance(matrix, str):
        matrix = list(matrix)
        widths = [len(row) if hasattr(row, "__len__") else 0 for row in matrix]
        for row, width in enumerate(widths):
            if width != widths[0]:
                raise InputError(f"the rows are ragged: row {row} has {width} cells, row 0 has {widths[0]}.")
        if not matrix:
            return np.empty((0, 0), np.uint8)
    array = np.asarray(matrix)
    if array.ndim != 2:
        raise InputError(
            f"a class is a matrix, a hypothesis a row and a point a column, but this has {array.ndim} axes."
        )
    if array.dtype.kind == "U" and isinstance(matrix, list):  # NumPy would have turned a NaN into text
        return np.array(matrix, dtype=object)
    return array


def _encode(array: NDArray[Any]) -> tuple[NDArray[np.unsignedinteger[Any]], tuple[Any, ...]]:
    """Return each cell's position among the sorted labels, and the labels: at least two of them."""
    kind = array.dtype.kind
    if kind == "b" or not array.size or (kind in "iu" and array.min() >= 0 and array.max() <= 1):
        return _read_only(array.astype(np.uint8, order="C")), (0, 1)
    if kind in "iuf":
        highest = array == array.max()
        if not highest.all() and (highest | (array == array.min())).all():
            return _read_only(highest.astype(np.uint8, order="C")), _plain([array.min(), array.max()])
    codes, found = factorize(array.ravel(), sort=True)
    if codes.min() < 0:
        row, column = divmod(int(codes.argmin()), array.shape[1])
        raise InputError(f"a cell is missing, in row {row} and column {column} (from 0).")
    labels = _plain(found)
    if labels == (1,):
        codes, labels = codes + 1, (0, 1)
    elif len(labels) == 1:
        labels = (labels[0], 1)
    return _read_only(codes.astype(np.min_scalar_type(len(labels) - 1)).reshape(array.shape)), labels


def _plain(labels: ArrayLike) -> tuple[Any, ...]:
    return tuple(
        int(x) if isinstance(x, float) and x.is_integer() else x for x in np.asarray(labels).tolist()
    )


def _point_names(points: Iterable[Any] | None, shape: tuple[int, int]) -> Sequence[Any] | NDArray[Any]:
    if points is None:
        return range(shape[1])
    names = points if isinstance(points, np.ndarray | range) else tuple(points)
    if len(names) != shape[1]:
        raise InputError(f"there are {len(names):,} names of points for {shape[1]:,} columns.")
    return names


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
