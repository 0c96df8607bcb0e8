"""The closed neighbourhoods of a graph, as a sparse matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from shatterproof.errors import InputError


def closed_neighbourhoods(edges: Any) -> tuple[Any, NDArray[Any]]:
    """Return the adjacency matrix with ones on its diagonal, and the vertices in increasing order."""
    ends, vertices = _number_vertices(_as_pairs(edges))
    loops = np.arange(len(vertices), dtype=np.int32)
    rows = np.concatenate((ends[:, 0], loops, ends[:, 1]))
    columns = np.concatenate((ends[:, 1], loops, ends[:, 0]))
    return coo_array((np.ones(len(rows), bool), (rows, columns))).tocsc(), vertices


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


def _number_vertices(pairs: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[Any]]:
    if pairs.dtype.kind in "iu" and pairs.min() >= 0 and pairs.max() < 4 * pairs.size:
        occurs = np.zeros(int(pairs.max()) + 1, bool)
        occurs[pairs] = True
        return (np.cumsum(occurs, dtype=np.int32) - 1)[pairs], np.flatnonzero(occurs)
    from pandas import factorize

    ends, vertices = factorize(pairs.ravel(), sort=True)
    if ends.min() < 0:
        raise InputError(f"edge {ends.argmin() // 2} has a missing vertex.")
    return ends.astype(np.int32).reshape(-1, 2), vertices
