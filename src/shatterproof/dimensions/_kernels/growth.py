"""The search for the points that get the most labellings.

The chosen columns cut the rows into cells, one for each labelling; cells of one row are only counted. With r
columns still to choose, a side of s rows can end as at most min(s, 2^(r-1)) cells. Summed over both sides of
every cell, that is a candidate's *promise*, and it must beat the best so far.
"""

from typing import NamedTuple

from shatterproof.dimensions._kernels.cells import (
    COLUMN,
    cell_at,
    ones_in,
    part,
    store_cell,
    whole_cell,
    words_in,
)
from shatterproof.dimensions._kernels.machine import FOUND, STOPPED, Array, as_int, kernel, out_of_fuel, step

FRAME = 6
_FIRST_CELL, _END_CELL, _LABELLINGS, _COUNT, _FREE, _CHOICE = range(FRAME)


class Stack(NamedTuple):
    """A row for each number of points chosen. Each frame has a range of `cells`."""

    frames: Array
    live: Array
    promises: Array  # by column
    gains: Array  # by column: the cells that it splits
    cells: Array


@step
def _assess(bits: Array, stack: Stack, depth: int, most: int) -> None:
    frame, live, promises, gains = (
        stack.frames[depth],
        stack.live[depth],
        stack.promises[depth],
        stack.gains[depth],
    )
    for j in range(frame[_COUNT]):
        column = live[j] & COLUMN
        promise, gain = frame[_LABELLINGS] - (frame[_END_CELL] - frame[_FIRST_CELL]), 0
        for index in range(frame[_FIRST_CELL], frame[_END_CELL]):
            cell = cell_at(stack.cells, index)
            ones = ones_in(bits, cell, column)
            promise += min(ones, most) + min(cell[1] - ones, most)
            gain += min(ones, cell[1] - ones, 1)
        promises[column], gains[column] = promise, gain


@step
def _take_best(stack: Stack, depth: int, to_beat: int) -> int:
    """Drop the hopeless candidates, and remove and return the most promising, or -1."""
    live, promises, gains = stack.live[depth], stack.promises[depth], stack.gains[depth]
    kept, place, best = 0, -1, 0
    for j in range(stack.frames[depth, _COUNT]):
        live[kept] = column = live[j]
        if gains[column] and promises[column] > to_beat:
            if promises[column] << 32 | gains[column] > best:
                place, best = kept, promises[column] << 32 | gains[column]
            kept += 1
    if place < 0:
        return -1
    column, live[place], stack.frames[depth, _COUNT] = live[place], live[kept - 1], kept - 1
    return as_int(column)


@step
def _descend(bits: Array, stack: Stack, depth: int) -> None:
    frame, child, live = stack.frames[depth], stack.frames[depth + 1], stack.live[depth + 1]
    for j in range(frame[_COUNT]):
        live[j] = stack.live[depth, j]
    end, free = frame[_END_CELL], frame[_FREE]
    for index in range(2 * frame[_FIRST_CELL], 2 * frame[_END_CELL]):
        parent = cell_at(stack.cells, index >> 1)
        cell = part(bits, parent, frame[_CHOICE] & COLUMN, -(index & 1), free, live, frame[_COUNT])
        store_cell(stack.cells, end, cell)
        end += cell[1] > 1
        free += words_in(cell[1]) if parent[1] > 64 else 0
    child[_FIRST_CELL], child[_END_CELL], child[_FREE], child[_COUNT] = (
        frame[_END_CELL],
        end,
        free,
        frame[_COUNT],
    )
    child[_LABELLINGS] = frame[_LABELLINGS] + stack.gains[depth, frame[_CHOICE]]


@kernel
def find_richest(bits: Array, rows: int, stack: Stack, best: Array, upper: int, fuel: Array) -> int:
    """Improve `best` as far as it goes. It holds a number of labellings, a number of columns, and those."""
    frames = stack.frames
    store_cell(stack.cells, as_int(0), whole_cell(as_int(0), rows))
    frames[0, _FIRST_CELL], frames[0, _END_CELL], frames[0, _LABELLINGS] = 0, 1, 1
    frames[0, _COUNT], frames[0, _FREE] = stack.live.shape[1], words_in(rows)
    for column in range(stack.live.shape[1]):
        stack.live[0, column] = column
    depth, arrived = as_int(0), True
    while depth >= 0 and best[0] < upper:
        frame = frames[depth]
        if out_of_fuel(fuel, 30 + frame[_COUNT] * (frame[_END_CELL] - frame[_FIRST_CELL] + words_in(rows))):
            return STOPPED
        if arrived:
            _assess(bits, stack, depth, 1 << min(len(frames) - depth - 1, frame[_COUNT] - 1, 30))
        frame[_CHOICE] = column = _take_best(stack, depth, best[0])
        if column >= 0 and frame[_LABELLINGS] + stack.gains[depth, column] > best[0]:
            best[0], best[1] = frame[_LABELLINGS] + stack.gains[depth, column], depth + 1
            for level in range(depth + 1):
                best[2 + level] = frames[level, _CHOICE]
        arrived = column >= 0 and depth + 1 < len(frames) and frame[_COUNT] > 0
        if arrived:
            _descend(bits, stack, depth)
        depth += arrived - (column < 0)
    return FOUND
