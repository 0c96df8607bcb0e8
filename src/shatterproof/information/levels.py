"""Nested partitions and roundings of a finite metric space, one for each scale 2^-k."""

from dataclasses import dataclass
from math import frexp

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.aliases import Floats
from shatterproof.errors import InputError
from shatterproof.information.distribution import Integers, checked_numbers


@dataclass(frozen=True, slots=True)
class Levels:
    """Row i of each array is for the level ``k = first_level + i``, and gives each point a centre.

    At the last level a centre is at distance 0 from its points, so all later levels repeat it.

    Attributes
    ----------
    cells
        Nested partitions. Every point is within 2^-k of its cell's centre.
    roundings
        Every point's centre in a cover by balls of radius 2^-k. These need not be nested.
    """

    first_level: int
    cells: Integers
    roundings: Integers

    @property
    def covering_numbers(self) -> list[int]:
        """For each level, a number of balls that is enough to cover the space. They never fall."""
        return list(map(int, np.maximum.accumulate([len(np.unique(level)) for level in self.roundings])))


def levels_of(distances: ArrayLike) -> Levels:
    """Build the levels for a matrix of distances, covering each cell greedily at every level.

    >>> levels = levels_of([[0, 1, 4], [1, 0, 3], [4, 3, 0]])
    >>> levels.first_level, levels.cells.tolist()
    (-1, [[0, 0, 2], [0, 0, 2], [0, 1, 2]])
    """
    matrix = checked_numbers(distances, "the distances")
    if matrix.ndim != 2 or not np.array_equal(matrix, matrix.T) or matrix.min() < 0 or matrix.trace():
        raise InputError(
            "distances must be a symmetric matrix, with none negative and zeros on the diagonal."
        )
    mantissa, exponent = frexp(matrix.max())
    first_level = 1 - exponent + (mantissa == 0.5)  # the last k with 2^(1 - k) at least the diameter
    whole = np.zeros(len(matrix), np.intp)
    cells: list[Integers] = []
    roundings: list[Integers] = []
    points = np.arange(len(matrix))
    while not cells or matrix[points, cells[-1]].any() or matrix[points, roundings[-1]].any():
        radius = 2.0 ** -(first_level + len(cells))
        cells.append(_cover(matrix, radius, cells[-1] if cells else whole))
        roundings.append(_cover(matrix, radius, whole))
    return Levels(first_level, np.array(cells), np.array(roundings))


def _cover(distances: Floats, radius: float, within: Integers) -> Integers:
    """Give each point a centre that is at most `radius` away, and in the same cell of `within`."""
    centres = np.full(len(distances), -1)
    for point in range(len(distances)):
        if centres[point] < 0:
            centres[(centres < 0) & (within == within[point]) & (distances[point] <= radius)] = point
    return centres
