"""The search for points that are shattered by two labels each.

A column of `bits` is a *literal*: the rows that give one point one label. A point's literals are adjacent.
Each chosen pair of literals splits every cell, and the rows with a third label drop out. With r points still
to choose, a literal needs 2^(r-1) rows in every cell, and a point needs two such literals.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.cells import (
    COLUMN,
    cell_at,
    ones_in,
    part,
    store_cell,
    whole_cell,
    words_in,
)
from shatterproof.dimensions._kernels.machine import (
    FAILED,
    FOUND,
    STOPPED,
    Array,
    as_int,
    kernel,
    out_of_fuel,
    step,
)

FRAME = 4
FIRST, SECOND, _COUNT, _FREE = range(
    FRAME
)  # FIRST and SECOND are the places in `live` of the pair being tried


class Stack(NamedTuple):
    """A row for each point to choose, but for `cells`: those of depth d start at 1 << d."""

    frames: Array
    live: Array
    cells: Array


@step
def _keep_paired(point_of: Array, live: Array, count: int) -> tuple[int, int]:
    """Drop the literals that are alone at their point. Return the numbers of literals and points left."""
    kept, points, previous = 0, 0, -1
    for j in range(count):
        point = point_of[live[j]]
        opens = point != previous and j + 1 < count and point_of[live[j + 1]] == point
        live[kept] = live[j]
        kept, points, previous = kept + (opens or point == previous), points + opens, point
    return kept, points


@step
def _descend(bits: Array, point_of: Array, stack: Stack, depth: int, wanted: int) -> bool:
    """Split every cell by the frame's pair, and return whether `wanted` later points can still follow."""
    frame, here, live = stack.frames[depth], stack.live[depth], stack.live[depth + 1]
    count, free = 0, frame[_FREE]
    for j in range(frame[SECOND] + 1, frame[_COUNT]):
        live[count] = here[j]
        count += point_of[here[j]] != point_of[here[frame[FIRST]]]
    for index in range(2 << depth):
        parent = cell_at(stack.cells, (1 << depth) + (index >> 1))
        cell = part(bits, parent, here[frame[index & 1]] & COLUMN, as_int(0), free, live, count)
        store_cell(stack.cells, (2 << depth) + index, cell)
        free += words_in(cell[1]) if parent[1] > 64 else 0
        kept = 0
        for j in range(count):
            live[np.uint64(kept)] = literal = live[j]
            kept += ones_in(bits, cell, literal & COLUMN) >= 1 << wanted - 1
        count = kept
        if count < 2 * wanted:
            return False
    count, points = _keep_paired(point_of, live, count)
    child = stack.frames[depth + 1]
    child[FIRST], child[SECOND], child[_COUNT], child[_FREE] = 0, 0, count, free
    return points >= wanted


@kernel
def find_shattered(bits: Array, rows: int, point_of: Array, stack: Stack, fuel: Array) -> int:
    """Look for a point and a pair for each frame. The first row of `live` holds the literals to use."""
    frames, live, cells = stack
    store_cell(cells, 1, whole_cell(as_int(0), rows))
    frames[0, FIRST], frames[0, SECOND], frames[0, _COUNT], frames[0, _FREE] = (
        0,
        0,
        live.shape[1],
        words_in(rows),
    )
    depth = 0
    while depth >= 0:
        frame, wanted = frames[depth], len(frames) - depth
        frame[SECOND] += 1
        if frame[SECOND] + 2 * (wanted - 1) >= frame[_COUNT]:
            frame[FIRST] += 1
            frame[SECOND] = frame[FIRST]
            depth -= frame[FIRST] + 2 * wanted > frame[_COUNT]
        elif point_of[live[depth, frame[SECOND]]] != point_of[live[depth, frame[FIRST]]]:
            frame[SECOND] = frame[_COUNT]
        elif wanted == 1:
            return FOUND
        elif out_of_fuel(fuel, 50 + 4 * frame[_COUNT] * words_in(cells[1 << depth, 1])):
            return STOPPED
        else:
            depth += _descend(bits, point_of, stack, depth, wanted - 1)
    return FAILED
