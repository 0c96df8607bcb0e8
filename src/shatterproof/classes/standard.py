"""The textbook classes: thresholds, intervals, singletons, stumps and Boolean threshold functions."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass, check_listable, first_of_each_row
from shatterproof.errors import InputError

MAX_LINEAR_BITS = 5


def thresholds(n: int) -> FiniteClass:
    """Return the n + 1 thresholds on the points 0 to n - 1. Row t is 1 from point t upwards.

    >>> thresholds(2).matrix.tolist()
    [[1, 1], [0, 1], [0, 0]]
    """
    n = check_count("n", n, least=1)
    check_listable(f"thresholds:{n}", n + 1, n)
    return FiniteClass(np.arange(n) >= np.arange(n + 1)[:, None])


def intervals(n: int, *, empty: bool = False) -> FiniteClass:
    """Return the non-empty intervals of the points 0 to n - 1 and, if `empty`, the empty set as row 0.

    >>> intervals(2).matrix.tolist()
    [[1, 0], [1, 1], [0, 1]]
    """
    n = check_count("n", n, least=1)
    check_listable(f"intervals:{n}", n * (n + 1) // 2 + empty, n)
    first, last = np.triu_indices(n)
    return _class_of((first[:, None] <= np.arange(n)) & (np.arange(n) <= last[:, None]), empty)


def singletons(n: int, *, empty: bool = False) -> FiniteClass:
    """Return the one-point subsets of the points 0 to n - 1 and, if `empty`, the empty set as row 0.

    >>> singletons(2, empty=True).matrix.tolist()
    [[0, 0], [1, 0], [0, 1]]
    """
    n = check_count("n", n, least=1)
    check_listable(f"singletons:{n}", n + empty, n)
    return _class_of(np.eye(n, dtype=bool), empty)


def stumps(table: ArrayLike) -> FiniteClass:
    """Return every distinct way in which a threshold on one column labels the rows of a table of numbers.

    Both signs and both constants are included. The points are the table's row numbers, from 0.

    >>> stumps([[1.5, 7], [2.5, 7], [0.5, 9]])
    <FiniteClass: 6 hypotheses on 3 points>
    """
    features = _numbers(table).T
    cuts = [np.unique(feature) for feature in features]
    check_listable("the class of this table's stumps", 2 * sum(map(len, cuts)), features.shape[1])
    above = np.concatenate([feature >= cut[:, None] for feature, cut in zip(features, cuts, strict=True)])
    rows = np.concatenate((above, ~above))
    return FiniteClass(rows[first_of_each_row(np.packbits(rows, axis=1))])


def linear(d: int) -> FiniteClass:
    """Return the Boolean threshold functions of d bits. Point x is the d-bit string that writes x in binary.

    >>> [len(linear(d)) for d in range(1, 5)]
    [4, 14, 104, 1882]
    """
    d = check_count("d", d, least=1)
    if d > MAX_LINEAR_BITS:
        raise InputError(
            f"linear:{d} is too large to list: on 6 bits there are already 15,028,134 threshold functions. "
            f"The limit is {MAX_LINEAR_BITS} bits. The VC dimension on {d} bits is {d + 1}."
        )
    points = np.arange(1 << d)
    # Up to five bits, whole weights of at most d reach every function; the tests check the published counts.
    sums = np.array(list(product(range(d + 1), repeat=d))) @ (points >> np.arange(d)[:, None] & 1)
    monotone = np.concatenate([sums >= threshold for threshold in range(d * d + 2)])
    monotone = monotone[first_of_each_row(monotone)]
    rows = np.concatenate([monotone[:, points ^ negated] for negated in points])
    return FiniteClass(rows[np.unique(rows @ (1 << points), return_index=True)[1]])


def _class_of(rows: NDArray[np.bool_], empty: bool) -> FiniteClass:
    return FiniteClass(np.insert(rows, 0, False, axis=0) if empty else rows)


def _numbers(table: ArrayLike) -> NDArray[Any]:
    try:
        numbers = np.asarray(table)
        if numbers.dtype.kind not in "biuf":
            numbers = numbers.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"stumps need a table of numbers: {error}.") from None
    if numbers.ndim != 2 or not numbers.size:
        raise InputError(f"stumps need a table with rows and columns, not the shape {numbers.shape}.")
    if np.isnan(numbers).any():
        row, column = np.argwhere(np.isnan(numbers))[0]
        raise InputError(f"a cell is missing, in row {row} and column {column} (from 0).")
    return numbers
