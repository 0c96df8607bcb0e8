"""The search for a largest shattered set.

Columns are ranked from the most balanced to the least. A set's *root* is its member of highest rank, and the
roots are tried in order, each for a set one larger than the best so far. The chosen columns cut the rows into
cells. With r columns still to choose, a candidate must leave 2^(r-1) rows on both sides of every cell.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.cells import (
    COLUMN,
    COLUMN_BITS,
    Cell,
    cell_at,
    merge_twins,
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
    add_shared,
    kernel,
    out_of_fuel,
    raise_shared,
    read_shared,
    routine,
    step,
)

NEXT_ROOT, BEST, UPPER = 0, 1, 2  # the entries that all threads share
ROOT, CLAIM, LISTED = 0, 1, 2  # the entries of one thread's progress
_COUNT, _CELLS, _FREE = 0, 1, 2  # the entries of a node: candidates left, cells kept, first free word

# A candidate is its column, the cell that it splits most unevenly, and above them the smaller side there.
_SIDE_SHIFT, _MAX_SIDE = 48, (1 << 15) - 1
_UNTESTED = (1 << 63) - 1 ^ COLUMN
_CELL = (1 << _SIDE_SHIFT - COLUMN_BITS) - 1


class Worker(NamedTuple):
    """One thread's state."""

    shared: Array
    progress: Array
    witness: Array  # the ranks of the set behind its claim
    chosen: Array  # the column chosen at each depth
    nodes: Array
    cells: Array  # those of depth d start at 2 << d
    tune: Array


class Lists(NamedTuple):
    """A sparse class, and one thread's lists of the ranks in each row, which grow as the root advances."""

    starts: Array
    rows: Array
    order: Array  # the column of each rank
    row_starts: Array
    row_ends: Array
    ranks: Array
    tally: Array  # by rank; zero between roots
    met: Array


@step
def _claim(size: int, root: int) -> int:
    """Order results: a larger set wins, then an earlier root. So the threads' timing changes nothing."""
    return size << 32 | COLUMN - root


@step
def _keep_balanced(bits: Array, cell: Cell, index: int, least: int, live: Array, count: int) -> int:
    """Keep the candidates with `least` rows on both sides of the cell, and return their number."""
    kept, size = 0, cell[1]
    for j in range(count):
        column = live[j] & COLUMN
        ones = ones_in(bits, cell, column)
        side = min(ones, size - ones)
        live[np.uint64(kept)] = min(
            live[j], min(side, _MAX_SIDE) << _SIDE_SHIFT | index << COLUMN_BITS | column
        )
        kept += side >= least
    return kept


@step
def _settle(bits: Array, cells: Array, number: int, wanted: int, live: Array, count: int, fuel: Array) -> int:
    """Merge twin rows and drop unbalanced candidates, in turn, while that helps."""
    while True:
        before = count
        for index in range(number):
            cell = merge_twins(bits, cell_at(cells, index), live, count)
            count = _keep_balanced(bits, cell, index, 1 << wanted - 1, live, count)
            out_of_fuel(fuel, 8 * cells[index, 1] * words_in(before))
            store_cell(cells, index, cell)
            if count < wanted:
                return count
        if 8 * count > 7 * before:
            return count


@step
def _take_tightest(live: Array, count: int, rest: Array) -> int:
    """Remove the candidate that is likeliest to fail, and copy the others to `rest`."""
    tightest = live[count - 1]
    for j in range(count - 1):
        tightest, live[j] = min(tightest, live[j]), max(tightest, live[j])
        rest[j] = live[j] | _UNTESTED
    return tightest


@step
def _descend(
    bits: Array, worker: Worker, depth: int, choice: int, wanted: int, live: Array, most: int
) -> bool:
    """Make the child of a node by splitting its cells, and return whether enough candidates are left.

    The smaller halves come first, led by the tightest, since they drop the most. At most `most` are kept.
    """
    nodes, cells = worker.nodes, worker.cells
    column, tightest = choice & COLUMN, choice >> COLUMN_BITS & _CELL
    count, number, free = nodes[depth, _COUNT], nodes[depth, _CELLS], nodes[depth, _FREE]
    made = min(2 * number, most)
    for index in range(made):
        larger = index >= number
        turn = index - number if larger else index
        parent = cell_at(cells, (2 << depth) + (tightest if turn == 0 else turn - (turn <= tightest)))
        flip = -np.int64((2 * ones_in(bits, parent, column) > parent[1]) != larger)
        cell = part(bits, parent, column, flip, free, live, count)
        count = _keep_balanced(bits, cell, index, 1 << wanted - 1, live, count)
        worker.tune[5] += 1
        if count < wanted:
            return False
        store_cell(cells, (4 << depth) + index, cell)
        free += words_in(cell[1]) if parent[1] > 64 else 0
    nodes[depth + 1, _COUNT], nodes[depth + 1, _CELLS], nodes[depth + 1, _FREE] = count, made, free
    return True


@step
def _complete(bits: Array, live: Array, size: int, worker: Worker, fuel: Array) -> int:
    """Look for `size` - 1 candidates that are shattered within each cell of the node at depth 0."""
    nodes, claim = worker.nodes, _claim(size, worker.progress[ROOT])
    depth, arrived = 0, True
    thorough = size  # from below this depth, every cell is kept
    while depth >= 0:
        wanted, count = size - 1 - depth, nodes[depth, _COUNT]
        cells = worker.cells[2 << depth :]
        if (
            arrived
            and wanted > 1
            and (depth <= worker.tune[1] or (cells[0, 1] > worker.tune[2] and count <= worker.tune[3]))
        ):
            count = _settle(bits, cells, nodes[depth, _CELLS], wanted, live[depth], count, fuel)
        arrived = False
        if count < wanted:
            depth -= 1
            if depth <= thorough:
                thorough = size
            continue
        if (
            out_of_fuel(fuel, 50 + count * (8 + (cells[0, 1] >> 5)))
            or read_shared(worker.shared, BEST) > claim
        ):
            return STOPPED
        if wanted == 1 and nodes[depth, _CELLS] < nodes[0, _CELLS] << depth:
            while nodes[depth, _CELLS] < nodes[0, _CELLS] << depth:
                depth -= 1
            thorough = depth
            nodes[depth, _COUNT] += 1
            worker.tune[6] += 1
            continue
        choice = _take_tightest(live[depth], count, live[depth + 1])
        live[depth, count - 1] = choice
        worker.chosen[depth], nodes[depth, _COUNT] = choice & COLUMN, count - 1
        if wanted == 1:
            return FOUND
        worker.tune[8 + depth] += 1
        arrived = _descend(
            bits,
            worker,
            depth,
            choice,
            wanted - 1,
            live[depth + 1],
            worker.tune[0] if thorough == size else _CELL,
        )
        depth += arrived
        if not arrived and depth == thorough:
            thorough = size
    return FAILED


@routine
def _search_below(
    bits: Array, live: Array, count: int, sides: int, size: int, worker: Worker, fuel: Array
) -> int:
    """Search from the one or two cells that a root has been given, whose words come last in use."""
    last = cell_at(worker.cells, 1 + sides)
    for index in range(sides):
        count = _keep_balanced(bits, cell_at(worker.cells, 2 + index), index, 1 << size - 2, live[0], count)
    nodes = worker.nodes
    nodes[0, _COUNT], nodes[0, _CELLS], nodes[0, _FREE] = count, sides, last[0] + words_in(last[1])
    return _complete(bits, live, size, worker, fuel) if count >= size - 1 else FAILED


@step
def _next_size(weights: Array, worker: Worker, refuted: bool) -> int:
    """Return the size of set to look for at this thread's root, moving on if need be; or 0 at the end."""
    while True:
        if refuted:
            worker.progress[ROOT] = add_shared(worker.shared, NEXT_ROOT, 1)
        root, best = worker.progress[ROOT], read_shared(worker.shared, BEST)
        size = (best >> 32) + (_claim(best >> 32, root) <= best)
        if root >= len(weights) or size > worker.shared[UPPER] or weights[root] < 1 << size - 1:
            return 0
        if root >= size - 1:
            return size
        refuted = True


@step
def _announce(size: int, worker: Worker) -> None:
    root = worker.progress[ROOT]
    for depth in range(size - 1):
        worker.witness[depth] = worker.chosen[depth]
    worker.witness[size - 1], worker.progress[CLAIM] = root, _claim(size, root)
    raise_shared(worker.shared, BEST, _claim(size, root))


@kernel
def search_dense(bits: Array, rows: int, weights: Array, live: Array, worker: Worker, fuel: Array) -> int:
    """Take roots until none is left. The class fills the first words of `bits`, with its columns by rank."""
    outcome, everything = STOPPED, whole_cell(np.int64(0), rows)
    while True:
        size = _next_size(weights, worker, outcome == FAILED)
        if size == 0:
            return FOUND
        root, free = worker.progress[ROOT], words_in(rows)
        if out_of_fuel(fuel, 2 * root * free):
            return STOPPED
        for rank in range(root):
            live[0, rank] = rank | _UNTESTED
        flip = -np.int64(2 * ones_in(bits, everything, root) > rows)
        for side in range(2):
            cell = part(bits, everything, root, flip ^ -side, free, live[0], root)
            store_cell(worker.cells, 2 + side, cell)
            free += words_in(cell[1])
        outcome = _search_below(bits, live, root, np.int64(2), size, worker, fuel)
        if outcome == FOUND:
            _announce(size, worker)


@step
def _partners(lists: Lists, size: int, worker: Worker, fuel: Array) -> int:
    """Move to the front of `met` the earlier ranks that split the root's rows evenly enough."""
    starts, rows, order, row_starts, row_ends, ranks, tally, met = lists
    root = worker.progress[ROOT]
    for rank in range(worker.progress[LISTED], root):
        for entry in range(starts[order[rank]], starts[order[rank] + 1]):
            ranks[row_ends[rows[entry]]] = rank
            row_ends[rows[entry]] += 1
    worker.progress[LISTED] = root
    first, last = starts[order[root]], starts[order[root] + 1]
    seen = work = 0
    for entry in range(first, last):
        row = rows[entry]
        work += 4 + row_ends[row] - row_starts[row]
        for place in range(row_starts[row], row_ends[row]):
            met[np.uint64(seen)] = other = ranks[place]
            seen += tally[other] == 0
            tally[other] += 1
    out_of_fuel(fuel, 2 * work)
    count = 0
    for j in range(seen):
        met[np.uint64(count)] = other = met[j]
        count += min(tally[other], last - first - tally[other]) >= 1 << size - 2
        tally[other] = 0
    return count


@step
def _pack_inside(lists: Lists, root: int, count: int, bits: Array) -> None:
    """Pack the rows that contain the root, with a column for each partner."""
    starts, rows, order, row_starts, row_ends, ranks, slots, met = lists
    for j in range(count):
        slots[met[j]] = count - j  # any other rank has 0, which leads to the scratch column
    first = starts[order[root]]
    for position in range(starts[order[root] + 1] - first):
        row, words, bit = rows[first + position], bits[position >> 6], 1 << (position & 63)
        for place in range(row_starts[row], row_ends[row]):
            words[np.uint64(count - slots[ranks[place]])] |= bit
    for j in range(count):
        slots[met[j]] = 0


@step
def _pack_outside(lists: Lists, root: int, count: int, bits: Array, positions: Array) -> int:
    """Pack, after the inside, the other rows that contain a partner and one that has none. Count them."""
    starts, rows, order, met = lists.starts, lists.rows, lists.order, lists.met
    for entry in range(starts[order[root]], starts[order[root] + 1]):
        positions[rows[entry]] = -1
    inside = starts[order[root] + 1] - starts[order[root]]
    first = end = 64 * words_in(inside)
    for j in range(count):
        for entry in range(starts[order[met[j]]], starts[order[met[j]] + 1]):
            position = positions[rows[entry]]
            if position == 0:
                positions[rows[entry]] = position = end
                end += 1
            if position > 0:
                bits[position >> 6, j] |= 1 << (position & 63)
    return min(end - first + 1, len(positions) - inside)


@routine
def _search_locally(lists: Lists, count: int, sides: int, size: int, worker: Worker, fuel: Array) -> int:
    """Make a small dense class of the root's partners, on its own rows or on both sides of it, and search."""
    root, starts, order = worker.progress[ROOT], lists.starts, lists.order
    inside, reach = starts[order[root] + 1] - starts[order[root]], 0
    live = np.empty((size, count), np.int64)
    for j in range(count):
        live[0, j] = j | _UNTESTED
        reach += starts[order[lists.met[j]] + 1] - starts[order[lists.met[j]]]
    words = words_in(inside) + (sides - 1) * words_in(min(reach + 1, len(lists.row_ends)))
    bits = np.empty((3 * size * words, count + 1), np.int64)
    for word in range(words):
        for column in range(count + 1):
            bits[word, column] = 0
    _pack_inside(lists, root, count, bits)
    store_cell(worker.cells, 2, whole_cell(np.int64(0), inside))
    if sides == 2:
        positions = np.empty(len(lists.row_ends), np.int64)
        for row in range(len(positions)):
            positions[row] = 0
        outside = _pack_outside(lists, root, count, bits, positions)
        store_cell(worker.cells, 3, whole_cell(words_in(inside), outside))
    return _search_below(bits, live, count, sides, size, worker, fuel)


@kernel
def search_sparse(lists: Lists, weights: Array, worker: Worker, fuel: Array) -> int:
    """Take roots until none is left. A root's own rows nearly always refute it, so they are tried alone first."""
    outcome = STOPPED
    while True:
        size = _next_size(weights, worker, outcome == FAILED)
        if size == 0:
            return FOUND
        if out_of_fuel(fuel, 0):
            return STOPPED
        count = _partners(lists, size, worker, fuel)
        outcome = FOUND if count >= size - 1 else FAILED
        for sides in range(1, 3):
            if outcome == FOUND:
                outcome = _search_locally(lists, count, sides, size, worker, fuel)
        if outcome == FOUND:
            for depth in range(size - 1):
                worker.chosen[depth] = lists.met[worker.chosen[depth]]
            _announce(size, worker)
