"""The search for a complete mistake tree of a given depth.

A set of rows has a tree of depth r if some column splits it into two sets that each have one of depth r - 1.
Every set that arises is all the rows that share its constant columns, so those columns identify it exactly.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.cells import (
    COLUMN,
    COLUMN_BITS,
    cell_at,
    mix,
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

FACTS = 3  # an entry of the memo is what is known of a set, and then its key
_PROVED, _REFUTED, _FIRST_POINT = range(FACTS)
FRAME = 8  # a frame is a cell, and then these
_COUNT, _FREE, _NODE, _CHOICE, _SIDES_DONE = range(3, FRAME)
_OPEN = -1
_TRIED_FIRST = 1 << 62


class Stack(NamedTuple):
    """A row for each level of the tree."""

    frames: Array
    live: Array  # the columns that are not constant; above each, its smaller side until it has been tried
    keys: Array  # two bits a column: constant zero, constant one


class Memo(NamedTuple):
    """Entries are used in order, so a short search touches little memory. At the end they are used again."""

    entries: Array
    by_hash: Array  # the entry for each hash, and then the last entry used


@step
def _recall(memo: Memo, key: Array) -> int:
    """Return the entry for a set, starting one if there is none."""
    entries, by_hash = memo
    slot = difference = 0
    for word in range(len(key)):
        slot = mix(slot ^ key[word])
    slot = mix(slot) & len(by_hash) - 2
    for word in range(len(key)):
        difference |= entries[by_hash[slot], FACTS + word] ^ key[word]
    if difference:
        by_hash[slot] = by_hash[-1] = by_hash[-1] + 1 & len(entries) - 1
        entries[by_hash[slot], _PROVED] = entries[by_hash[slot], _REFUTED] = 0
        for word in range(len(key)):
            entries[by_hash[slot], FACTS + word] = key[word]
    entry: int = by_hash[slot]
    return entry


@step
def _survey(bits: Array, frame: Array, cell: tuple[int, int, int], live: Array, key: Array) -> None:
    """Move the columns that have become constant into the key, and note the smaller side of the others."""
    kept = 0
    for j in range(frame[_COUNT]):
        column = live[j] & COLUMN
        ones = ones_in(bits, cell, column)
        side = min(ones, cell[1] - ones)
        key[column >> 5] |= as_int(side == 0) << 2 * (column & 31) + (ones > 0)
        live[np.uint64(kept)] = side << COLUMN_BITS | column
        kept += side > 0
    frame[_COUNT] = kept


@step
def _take_most_even(live: Array, count: int, height: int) -> int:
    """Return the best untried column that leaves enough rows on both sides, or -1."""
    best = 0
    for j in range(count):
        best = max(best, live[j] & ~COLUMN | COLUMN - j)
    if best >> COLUMN_BITS < 1 << height - 1:
        return -1
    live[COLUMN - (best & COLUMN)] &= COLUMN
    column: int = live[COLUMN - (best & COLUMN)]
    return column


@step
def _consult(memo: Memo, frame: Array, live: Array, key: Array, height: int, write_out: bool) -> int:
    """Return what the memo says of a set. To write a known tree out, its first point is tried first."""
    facts = memo.entries[_recall(memo, key)]
    if 0 < facts[_REFUTED] <= height:
        return FAILED
    if facts[_PROVED] < height:
        return _OPEN
    for j in range(frame[_COUNT]):
        if live[j] & COLUMN == facts[_FIRST_POINT]:
            live[j] |= _TRIED_FIRST
    return _OPEN if write_out else FOUND


@kernel
def find_tree(
    bits: Array, rows: int, stack: Stack, memo: Memo, tree: Array, write_out: bool, fuel: Array
) -> int:
    """Decide whether there is a tree with a level for each frame. With `write_out`, `tree` gets all of it."""
    frames, live, keys = stack
    store_cell(frames, as_int(0), whole_cell(as_int(0), rows))
    frames[0, _COUNT], frames[0, _FREE], frames[0, _NODE] = live.shape[1], words_in(rows), 0
    for column in range(live.shape[1]):
        live[0, column] = column
    depth, outcome, arrived = as_int(0), _OPEN, True
    while depth >= 0:
        frame, cell, height = frames[depth], cell_at(frames, depth), len(frames) - depth
        if out_of_fuel(fuel, 30 + frame[_COUNT] * words_in(cell[1])):
            return STOPPED
        if arrived:
            _survey(bits, frame, cell, live[depth], keys[depth])
            known = (
                _consult(memo, frame, live[depth], keys[depth], height, write_out) if height > 2 else _OPEN
            )
            if known != _OPEN:
                depth, outcome, arrived = depth - 1, known, False
                continue
        if arrived or outcome == FAILED:
            frame[_CHOICE], frame[_SIDES_DONE] = _take_most_even(live[depth], frame[_COUNT], height), 0
        else:
            frame[_SIDES_DONE] += 1
        column = frame[_CHOICE]
        arrived = column >= 0 and height > 1 and frame[_SIDES_DONE] < 2
        if arrived:
            label = (2 * ones_in(bits, cell, column) < cell[1]) ^ frame[_SIDES_DONE]  # the smaller side first
            for j in range(frame[_COUNT]):
                live[depth + 1, j] = live[depth, j]
            for word in range(keys.shape[1]):
                keys[depth + 1, word] = keys[depth, word]
            side = part(bits, cell, column, label - 1, frame[_FREE], live[depth], frame[_COUNT])
            depth += 1
            store_cell(frames, depth, side)
            frames[depth, _COUNT], frames[depth, _FREE] = frame[_COUNT], frame[_FREE] + words_in(side[1])
            frames[depth, _NODE] = 2 * frame[_NODE] + 1 + label
            continue
        outcome, tree[frame[_NODE]] = FOUND if column >= 0 else FAILED, column
        if height > 2:
            facts = memo.entries[_recall(memo, keys[depth])]
            if outcome == FAILED:
                facts[_REFUTED] = height
            elif height > facts[_PROVED]:
                facts[_PROVED], facts[_FIRST_POINT] = height, column
        depth -= 1
    return outcome
