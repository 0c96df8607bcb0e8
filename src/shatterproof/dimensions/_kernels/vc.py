"""Sharing the search for a largest shattered set among threads, on dense and on sparse classes.

Columns are ranked from the most balanced to the least. A set's *root* is its last member in that order.
Threads take the roots in turn, and try each for a set that would beat the best so far. A root that fails for
one size fails for all larger ones. Its own few rows nearly always show that, so they are tried alone first.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.cells import COLUMN, ones_in, part, store_cell, whole_cell, words_in
from shatterproof.dimensions._kernels.machine import (
    FAILED,
    FOUND,
    STOPPED,
    Array,
    add_shared,
    as_int,
    kernel,
    out_of_fuel,
    raise_shared,
    read_shared,
    step,
)
from shatterproof.dimensions._kernels.shattering import CHOICE, Stack, find_shattered

BEST, NEXT_ROOT, UPPER = range(3)  # what all threads share
PROGRESS = 6
CLAIM, _ROOT, _LISTED, _GROUPS, _INSIDE, _TICKET = range(PROGRESS)  # one thread's own; its witness follows
FIRST_CLAIM = 1 << 32 | COLUMN  # the set of rank 0 alone
_LONG_ROW = 1024


class Lists(NamedTuple):
    """A sparse class, and one thread's view of its rows, which takes in each rank as the root reaches it."""

    starts: Array
    rows: Array
    order: Array  # the column of each rank
    row_starts: Array
    ranks: Array  # those in each row, from its start
    states: Array  # [row]: how many ranks it has, and its group: rows with the same ranks are one group
    successors: Array  # by group: where its rows went when it was last split
    inside: Array  # one of each group of the root's rows
    partners: Array
    tally: Array  # by rank; zero between uses
    tickets: Array  # by row: increasing numbers, handed out as the rows without the root are met


@step
def _claim(size: int, root: int) -> int:
    """Order results: a larger set wins, then an earlier root. So the threads' timing changes nothing."""
    return size << 32 | COLUMN - root


@step
def _next_size(weights: Array, shared: Array, own: Array, outcome: int) -> int:
    """Return the size of set to look for at this thread's root, moving on if need be; or 0 at the end."""
    while True:
        if outcome == FAILED:
            own[_ROOT] = add_shared(shared, NEXT_ROOT, 1)
        root, best = own[_ROOT], read_shared(shared, BEST)
        size = (best >> 32) + (_claim(best >> 32, root) <= best)
        if root >= len(weights) or size > shared[UPPER] or weights[root] < 1 << size - 1:
            return 0
        if root >= size - 1:
            return size
        outcome = FAILED


@step
def _announce(size: int, frames: Array, shared: Array, own: Array) -> None:
    for depth in range(size - 1):
        own[PROGRESS + depth] = frames[depth, CHOICE]
    own[PROGRESS + size - 1], own[CLAIM] = own[_ROOT], _claim(size, own[_ROOT])
    raise_shared(shared, BEST, own[CLAIM])


@kernel
def search_dense(
    bits: Array, rows: int, weights: Array, stack: Stack, shared: Array, own: Array, fuel: Array
) -> int:
    """Take roots until none is left. The class fills the first words of `bits`, with its columns by rank."""
    outcome, everything, alone = as_int(STOPPED), whole_cell(as_int(0), rows), False
    while True:
        repeat = outcome == FOUND and alone
        size = _next_size(weights, shared, own, outcome)
        if size == 0:
            return FOUND
        root, free = own[_ROOT], words_in(rows)
        if out_of_fuel(fuel, 2 * root * free):
            return STOPPED
        alone = not repeat and 4 * weights[root] <= rows
        for rank in range(root):
            stack.live[0, rank] = rank
        flip = -as_int(2 * ones_in(bits, everything, root) > rows)
        for side in range(2 - alone):
            cell = part(bits, everything, root, flip ^ -side, free, stack.live[0], root)
            store_cell(stack.cells, 2 + side, cell)
            free += words_in(cell[1])
        outcome = find_shattered(bits, stack, 2 - alone, root, size - 1, _claim(size, root), shared, fuel)
        if outcome == FOUND and not alone:
            _announce(size, stack.frames, shared, own)


@step
def _take_in(lists: Lists, rank: int, own: Array) -> None:
    """Add a rank to its rows, split their groups by it, and leave one row of each new group in `inside`."""
    states, successors = lists.states, lists.successors
    groups = old_groups = own[_GROUPS]
    for entry in range(lists.starts[lists.order[rank]], lists.starts[lists.order[rank] + 1]):
        row = lists.rows[entry]
        lists.ranks[lists.row_starts[row] + states[row, 0]] = rank
        lists.inside[np.uint64(groups - old_groups)] = row
        group = states[row, 1]
        is_first = successors[group] <= old_groups
        groups += is_first
        successors[group] = states[row, 1] = groups if is_first else successors[group]
        states[row, 0] += 1
    own[_GROUPS], own[_INSIDE] = groups, groups - old_groups


@step
def _find_partners(lists: Lists, inside: int, least: int, fuel: Array) -> int:
    """List the earlier ranks that may leave `least` of the root's distinct rows on each side, and count them.

    A few very long rows are assumed to hold every rank: to read a hub's row for each root is quadratic.
    """
    ranks, partners, tally = lists.ranks, lists.partners, lists.tally
    met = count = work = assumed = 0
    for j in range(inside if inside >= 2 * least else 0):
        first, length = lists.row_starts[lists.inside[j]], lists.states[lists.inside[j], 0]
        if length > _LONG_ROW and assumed < least - 1:
            assumed += 1
            continue
        work += 8 + 2 * length
        for place in range(first, first + length - np.uint32(1)):
            partners[np.uint64(met)] = rank = ranks[np.uint64(place)]
            met += tally[rank] == 0
            tally[rank] += 1
    for j in range(met):
        partners[np.uint64(count)] = rank = partners[j]
        count += (least - assumed <= tally[rank]) & (tally[rank] <= inside - least)
        tally[rank] = 0
    out_of_fuel(fuel, work)
    return count


@step
def _holds(ranks: Array, first: int, length: int, rank: int) -> int:
    """Return 1 if the increasing ranks from `first` include `rank`, and otherwise 0."""
    while length > 1:
        first += length >> 1 if ranks[first + (length >> 1)] <= rank else 0
        length -= length >> 1
    return as_int(ranks[first] == rank)


@step
def _pack_inside(lists: Lists, inside: int, count: int, bits: Array) -> None:
    """Pack the root's distinct rows, with a column for each partner."""
    ranks, partners, from_end = lists.ranks, lists.partners, lists.tally
    for j in range(count):
        from_end[partners[j]] = count - j  # any other rank has 0, which leads to the scratch column
    for j in range(inside):
        first, length = as_int(lists.row_starts[lists.inside[j]]), as_int(lists.states[lists.inside[j], 0])
        words = bits[j >> 6]
        if length > 32 * count:
            for column in range(count):
                words[column] |= _holds(ranks, first, length, partners[column]) << (j & 63)
        else:
            for place in range(first, first + length):
                words[np.uint64(count - from_end[ranks[np.uint64(place)]])] |= 1 << (j & 63)
    for j in range(count):
        from_end[partners[j]] = 0


@step
def _pack_outside(lists: Lists, count: int, bits: Array, own: Array) -> int:
    """Pack the rows without the root that have a partner, and one that has none. Return their number."""
    starts, rows, tickets, root = lists.starts, lists.rows, lists.tickets, lists.order[own[_ROOT]]
    last = with_root = own[_TICKET] + 1  # lower tickets are left over from other roots
    for entry in range(starts[root], starts[root + 1]):
        tickets[rows[entry]] = with_root
    for j in range(count):
        column = lists.order[lists.partners[j]]
        for entry in range(starts[column], starts[column + 1]):
            if tickets[rows[entry]] < with_root:
                tickets[rows[entry]] = last = last + 1
            position = tickets[rows[entry]] - with_root - 1
            if position >= 0:
                bits[position >> 6, j] |= 1 << (position & 63)
    own[_TICKET] = last
    return min(as_int(last - with_root + 1), len(tickets) - as_int(starts[root + 1] - starts[root]))


@step
def _reach(lists: Lists, count: int) -> int:
    """Bound what `_pack_outside` returns."""
    rows = 1
    for j in range(count):
        column = lists.order[lists.partners[j]]
        rows += as_int(lists.starts[column + 1] - lists.starts[column])
    return min(rows, len(lists.states))


@kernel
def search_sparse(lists: Lists, weights: Array, stack: Stack, shared: Array, own: Array, fuel: Array) -> int:
    """Take roots until none is left, making a small dense class of each root's partners."""
    outcome, alone = as_int(STOPPED), False
    while True:
        alone = not (outcome == FOUND and alone)
        size = _next_size(weights, shared, own, outcome)
        if size == 0:
            return FOUND
        if out_of_fuel(fuel, as_int(100)):
            return STOPPED
        root = own[_ROOT]
        while own[_LISTED] <= root:
            _take_in(lists, own[_LISTED], own)
            own[_LISTED] += 1
        inside, outcome = own[_INSIDE], FAILED
        count = _find_partners(lists, inside, 1 << size - 2, fuel)
        if count < size - 1:
            continue
        words = words_in(inside) + (0 if alone else words_in(_reach(lists, count)))
        bits = np.empty((3 * size * words, count + 1), np.int64)
        for word in range(words):
            for column in range(count + 1):
                bits[word, column] = 0
        _pack_inside(lists, inside, count, bits)
        store_cell(stack.cells, as_int(2), whole_cell(as_int(0), inside))
        if not alone:
            outside = _pack_outside(lists, count, bits[words_in(inside) :], own)
            store_cell(stack.cells, as_int(3), whole_cell(words_in(inside), outside))
        outcome = find_shattered(bits, stack, 2 - alone, count, size - 1, _claim(size, root), shared, fuel)
        if outcome == FOUND and not alone:
            for depth in range(size - 1):
                stack.frames[depth, CHOICE] = lists.partners[stack.frames[depth, CHOICE]]
            _announce(size, stack.frames, shared, own)
