"""The closed neighbourhoods of a graph, as a sparse matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from pandas import factorize

from shatterproof.classes.sparse import SparseColumns, check_sparse_size
from shatterproof.compiling import kernel
from shatterproof.errors import InputError


def closed_neighbourhoods(edges: Any) -> tuple[SparseColumns, NDArray[Any]]:
    """Return the adjacency matrix with ones on its diagonal, and the vertices in increasing order."""
    ends, names = _as_numbers(_as_pairs(edges).ravel())
    degrees = np.bincount(ends)
    vertices = np.flatnonzero(degrees)
    check_sparse_size(len(vertices), len(ends) + len(vertices))
    starts, rows = np.empty(len(vertices) + 1, np.uint32), np.empty(len(ends) + len(vertices), np.uint32)
    _list_neighbours(ends.view(np.uint64), degrees, np.empty((len(degrees), 2), np.uint32), starts, rows)
    adjacency = SparseColumns(starts, rows[: starts[-1]], len(vertices), symmetric=True)
    return adjacency, vertices if names is None else names


@kernel
def _list_neighbours(
    ends: NDArray[Any], degrees: NDArray[Any], slots: NDArray[Any], starts: NDArray[Any], rows: NDArray[Any]
) -> None:
    """Fill `starts` and `rows`. A slot holds a name's vertex, and the next free place in its list."""
    vertices = place = 0
    for name in range(len(degrees)):
        slots[name, 0], slots[name, 1], starts[vertices] = vertices, place + 1, place
        if degrees[name]:
            rows[place] = vertices
            vertices, place = vertices + 1, place + 1 + degrees[name]
    starts[vertices] = place
    for end in range(len(ends)):
        rows[slots[ends[end], 1]] = slots[ends[end ^ 1], 0]
        slots[ends[end], 1] += 1
    last_listed_by, kept = degrees, 0  # drop repeats
    for vertex in range(vertices):
        first, starts[vertex] = starts[vertex], kept
        for place in range(first, starts[vertex + 1]):
            rows[np.uint64(kept)] = neighbour = rows[place]
            kept += last_listed_by[neighbour] != ~vertex
            last_listed_by[neighbour] = ~vertex
    starts[vertices] = kept


def _as_pairs(edges: Any) -> NDArray[Any]:
    if hasattr(edges, "shape"):
        pairs = np.asarray(edges)
    else:
        edges = list(edges)
        for position, edge in enumerate(edges):
            if isinstance(edge, str) or not hasattr(edge, "__len__") or len(edge) != 2:
                raise InputError(f"edge {position} is {edge!r}, but an edge is a pair of vertices.")
        pairs = np.fromiter((end for edge in edges for end in edge), object).reshape(-1, 2)
    if not pairs.size:
        raise InputError("the class is empty: the graph has no edges.")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"an edge is a pair of vertices, but the edges have the shape {pairs.shape}.")
    return pairs


def _as_numbers(ends: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[Any] | None]:
    """Return small whole numbers for the ends of the edges and, if they were not such, their names."""
    if ends.dtype.kind in "iu":
        numbers = ends.astype(np.int64, copy=False)
        if numbers.view(np.uint64).max() < 2 * len(ends):
            return numbers, None
    numbers, names = factorize(ends, sort=True)
    if numbers.min() < 0:
        raise InputError(f"edge {numbers.argmin() // 2} has a missing vertex.")
    return numbers.astype(np.int64, copy=False), names
