"""Sets of rows, packed so that counting a column's ones among them costs one instruction for 64 rows.

``bits[w, c]`` holds 64 rows of column c. A *cell* ``(start, size, mask)`` is a set of `size` rows that fill
the words from `start` on, with `mask` marking its rows in the last of them. Taking a part of a cell copies
that part, without gaps, to free words, so a search gets cheaper as its cells get smaller. A cell of one word
is never copied: only its mask changes. The last column of `bits` is scratch space.

Only the *live* columns are copied. An entry of `live` has its column in the bits of `COLUMN`.
"""

from typing import TypeAlias

import numpy as np

from shatterproof.dimensions._kernels.machine import (
    Array,
    gather_bits,
    kernel,
    popcount,
    routine,
    shift_down,
    step,
)

Cell: TypeAlias = tuple[int, int, int]

COLUMN_BITS = 25
COLUMN = (1 << COLUMN_BITS) - 1
_MIXER = 0x2545F4914F6CDD1D


@step
def whole_cell(start: int, size: int) -> Cell:
    """Return the cell of `size` consecutive rows."""
    return start, size, shift_down(-1, -size & 63) if size else 0


@step
def words_in(size: int) -> int:
    """Return how many words hold `size` bits."""
    return size + 63 >> 6


@step
def cell_at(cells: Array, index: int) -> Cell:
    """Read a cell from a table of cells."""
    return cells[index, 0], cells[index, 1], cells[index, 2]


@step
def store_cell(cells: Array, index: int, cell: Cell) -> None:
    """Write a cell to a table of cells."""
    cells[index, 0], cells[index, 1], cells[index, 2] = cell


@step
def ones_in(bits: Array, cell: Cell, column: int) -> int:
    """Return how many of a cell's rows have a one in `column`."""
    start, size, mask = cell
    ones = 0
    while size > 64:
        ones += popcount(bits[np.uint64(start), column])
        start, size = start + 1, size - 64
    return ones + popcount(bits[np.uint64(start), column] & mask)


@step
def part(bits: Array, cell: Cell, column: int, flip: int, free: int, live: Array, count: int) -> Cell:
    """Return the rows of `cell` with a one in `column`, or with a zero if `flip` is -1.

    If the cell is longer than a word, they are copied to the words from `free`, which may be its own.
    """
    start, size, mask = cell
    if size <= 64:
        mask &= bits[start, column] ^ flip
        return start, popcount(mask), mask
    filled, last = 0, start + (size - 1 >> 6)
    for word in range(start, last + 1):
        chosen = (bits[word, column] ^ flip) & (mask if word == last else -1)
        if chosen == 0:
            continue
        source, target, shift = np.uint64(word), np.uint64(free + (filled >> 6)), filled & 63
        filled += popcount(chosen)
        if shift + popcount(chosen) <= 64:
            below = (1 << shift) - 1
            for j in range(count):
                c = live[j] & COLUMN
                bits[target, c] = bits[target, c] & below | gather_bits(bits[source, c], chosen) << shift
        else:
            spill = target + np.uint64(1)
            for j in range(count):
                c = live[j] & COLUMN
                gathered = gather_bits(bits[source, c], chosen)
                bits[target, c] |= gathered << shift
                bits[spill, c] = shift_down(gathered, 64 - shift)
    return whole_cell(free, filled)


@step
def mix(word: int) -> int:
    """Scramble a word, for hashing."""
    word *= _MIXER
    return word ^ shift_down(word, 32)


@step
def _transpose(words: Array, first: int) -> None:
    """Transpose the square of bits in the 64 words from `first`, by exchanging ever smaller blocks."""
    width, mask = 32, 0xFFFFFFFF
    while width:
        for i in range(32):
            low = first + i + (i & -width)
            upper, lower = np.uint64(low), np.uint64(low + width)
            change = (words[upper] >> width ^ words[lower]) & mask
            words[upper] ^= change << width
            words[lower] ^= change
        width >>= 1
        mask ^= mask << width


@routine
def merge_twins(bits: Array, cell: Cell, live: Array, count: int) -> Cell:
    """Keep one of each group of the cell's rows that agree on every live column."""
    start, size, mask = cell
    words, blocks, scratch = words_in(size), words_in(count), bits.shape[1] - 1
    places = 8
    while 1 << places < 3 * size:
        places += 1
    memory = np.empty(64 * words * blocks + (1 << places), np.int64)
    rows, table = memory[1 << places :], memory[: 1 << places]  # a block of 64 columns at a time; hashing
    for slot in range(1 << places):
        table[slot] = -1
    for w in range(words):
        here = 64 * w * blocks
        for j in range(64 * blocks):
            rows[here + j] = bits[start + w, live[j] & COLUMN] if j < count else 0
        for block in range(blocks):
            _transpose(rows, here + 64 * block)
        first, waiting = 0, mask if w == words - 1 else -1
        while waiting:
            bit = waiting & -waiting
            waiting ^= bit
            if _is_new(rows, here + popcount(bit - 1), blocks, table):
                first |= bit
        bits[start + w, scratch] = first
    return part(bits, cell, scratch, 0, start, live, count)


@step
def _is_new(rows: Array, row: int, blocks: int, table: Array) -> bool:
    """Enter a row in a hash table unless its twin is there. Its words lie 64 apart."""
    slot = 0
    for block in range(blocks):
        slot = mix(slot ^ rows[np.uint64(row + 64 * block)])
    slot = mix(slot) & len(table) - 1
    while table[slot] >= 0:
        other, difference = table[slot], 0
        for block in range(blocks):
            difference |= rows[np.uint64(row + 64 * block)] ^ rows[np.uint64(other + 64 * block)]
        if difference == 0:
            return False
        slot = slot + 1 & len(table) - 1
    table[slot] = row
    return True


@kernel
def pack_distinct_rows(matrix: Array, bits: Array, columns: Array) -> int:
    """Pack one of each distinct row of a binary matrix into the zeroed `bits`, and return their number."""
    for row in range(len(matrix)):
        for column in range(len(columns)):
            bits[row >> 6, column] |= np.int64(matrix[row, column]) << (row & 63)
    _, size, mask = merge_twins(bits, whole_cell(np.int64(0), len(matrix)), columns, len(columns))
    for column in range(len(columns)):  # close the gaps in a cell of one word, and clear the spare bits
        bits[size - 1 >> 6, column] = gather_bits(bits[size - 1 >> 6, column], mask)
    return size
