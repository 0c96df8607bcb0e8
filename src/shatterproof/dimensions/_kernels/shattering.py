"""The search for columns that are shattered within every one of some cells.

The chosen columns cut the rows into ever smaller cells. With r columns still to choose, a candidate must
leave 2^(r-1) rows on both sides of every cell, and a node's children see only the candidates that did.

Nearly all candidates fall at the smallest cells, so a node keeps only `_BEAM` of them. Whatever fails on
those fails on all. If a set passes, the search goes back to the last node that has all its cells, and repeats
that branch with every cell kept.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.cells import (
    COLUMN,
    COLUMN_BITS,
    Cell,
    cell_at,
    drop_twin_columns,
    drop_twin_rows,
    ones_in,
    part,
    store_cell,
    words_in,
)
from shatterproof.dimensions._kernels.machine import (
    FAILED,
    FOUND,
    STOPPED,
    Array,
    as_int,
    out_of_fuel,
    read_shared,
    step,
)

_BEAM = 6
FRAME = 4
CHOICE, _COUNT, _CELLS, _FREE = range(FRAME)  # _FREE is the first word that no cell uses

# From the low bits up, a candidate is a column, the cell with its smallest side, and that side's size.
_SIDE_SHIFT, _MAX_SIDE = 48, (1 << 15) - 1
_CELL = (1 << _SIDE_SHIFT - COLUMN_BITS) - 1
_UNTESTED = (1 << 63) - 1 ^ COLUMN


class Stack(NamedTuple):
    """A frame and a row of candidates for each depth. The cells of depth d start at 2 << d."""

    frames: Array
    live: Array
    cells: Array


@step
def _keep_balanced(bits: Array, cell: Cell, index: int, least: int, live: Array, count: int) -> int:
    """Keep the candidates with `least` rows on both sides of the cell, and return their number."""
    kept, size = 0, cell[1]
    for j in range(count):
        column = live[j] & COLUMN
        ones = ones_in(bits, cell, column)
        side = min(ones, size - ones)
        rank = side if size <= 64 else min(side, _MAX_SIDE)  # the compiler gives each case its own loop
        live[np.uint64(kept)] = min(live[j], rank << _SIDE_SHIFT | index << COLUMN_BITS | column)
        kept += side >= least
    return kept


@step
def _simplify(bits: Array, frame: Array, cells: Array, live: Array, wanted: int) -> int:
    """Drop twin rows, unbalanced candidates and twin candidates while that helps. Return the work done."""
    count, work, again = frame[_COUNT], 0, True
    while again:
        before = count
        for index in range(len(cells)):
            cell = cell_at(cells, index)
            work += 16 * cell[1] * words_in(count)
            if count >= wanted:
                cell = drop_twin_rows(bits, cell, live, count)
                store_cell(cells, index, cell)
                count = _keep_balanced(bits, cell, index, 1 << wanted - 1, live, count)
        if count >= wanted:
            count = drop_twin_columns(bits, cells, live, count)
        again = count >= wanted and 4 * count <= 3 * before
    frame[_COUNT] = count
    return work


@step
def _take_tightest(live: Array, count: int, rest: Array) -> int:
    """Move to the end the candidate that is likeliest to fail, copy the others to `rest`, and return it."""
    tightest: int = live[count - 1]
    for j in range(count - 1):
        tightest, live[j] = min(tightest, live[j]), max(tightest, live[j])
        rest[j] = live[j] | _UNTESTED
    live[count - 1] = tightest
    return tightest


@step
def _descend(bits: Array, stack: Stack, depth: int, choice: int, wanted: int, beam: int) -> bool:
    """Split the cells by `choice` to make a child, and return whether it has `wanted` candidates.

    The smaller halves come first, led by the tightest, since they drop the most.
    """
    frame, child, live = stack.frames[depth], stack.frames[depth + 1], stack.live[depth + 1]
    column, tightest = choice & COLUMN, choice >> COLUMN_BITS & _CELL
    count, parents, free = frame[_COUNT], frame[_CELLS], frame[_FREE]
    for index in range(min(2 * parents, beam)):
        larger = index >= parents
        turn = index - parents if larger else index
        parent = cell_at(stack.cells, (2 << depth) + (tightest if turn == 0 else turn - (turn <= tightest)))
        flip = -as_int((2 * ones_in(bits, parent, column) > parent[1]) != larger)
        cell = part(bits, parent, column, flip, free, live, count)
        count = _keep_balanced(bits, cell, index, 1 << wanted - 1, live, count)
        if count < wanted:
            return False
        store_cell(stack.cells, (4 << depth) + index, cell)
        free += words_in(cell[1]) if parent[1] > 64 else 0
    child[_COUNT], child[_CELLS], child[_FREE] = count, min(2 * parents, beam), free
    return True


@step
def find_shattered(
    bits: Array, stack: Stack, sides: int, count: int, size: int, claim: int, best: Array, fuel: Array
) -> int:
    """Look for `size` of the first `count` columns, given `sides` cells at depth 0. Frames get the choices.

    It stops early if another thread raises ``best[0]`` above `claim`.
    """
    frames, live, cells = stack
    for column in range(count):
        live[0, column] = column | _UNTESTED
    for index in range(sides):
        count = _keep_balanced(bits, cell_at(cells, 2 + index), index, 1 << size - 1, live[0], count)
    frames[0, _COUNT], frames[0, _CELLS] = count, sides
    frames[0, _FREE] = cells[1 + sides, 0] + words_in(cells[1 + sides, 1])
    depth, arrived = as_int(0), True
    repeating = -1  # the depth whose branch is being repeated with all its cells
    while depth >= 0:
        frame, wanted, largest = (
            frames[depth],
            size - depth,
            cells[(2 << depth) + frames[depth, _CELLS] - 1, 1],
        )
        work = 50 + frame[_COUNT] * (8 + (largest >> 5))
        # Deeper down, looking for twins pays only in cells far larger than needed, with much left to search.
        roomy = largest > 64 << wanted and wanted > 2 and frame[_COUNT] > wanted + 10
        if arrived and (depth == 0 or roomy) and 1 < wanted <= frame[_COUNT]:
            work += _simplify(
                bits, frame, cells[2 << depth : (2 << depth) + frame[_CELLS]], live[depth], wanted
            )
        if out_of_fuel(fuel, work) or read_shared(best, 0) > claim:
            return STOPPED
        arrived = False
        if frame[_COUNT] < wanted:
            depth -= 1
        elif wanted == 1 and frame[_CELLS] < sides << depth:
            while frames[depth, _CELLS] < sides << depth:
                depth -= 1
            frames[depth, _COUNT] += 1
            repeating = depth
            continue
        else:
            choice = _take_tightest(live[depth], frame[_COUNT], live[depth + 1])
            frame[CHOICE], frame[_COUNT] = choice & COLUMN, frame[_COUNT] - 1
            if wanted == 1:
                return FOUND
            arrived = _descend(bits, stack, depth, choice, wanted - 1, _BEAM if repeating < 0 else _CELL)
            depth += arrived
        if depth <= repeating:
            repeating = -1
    return FAILED
