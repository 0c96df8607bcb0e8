"""Sets of rows, packed so that counting a column's ones among them costs one instruction for 64 rows.

``bits[w, c]`` holds 64 rows of column c. A *cell* ``(start, size, mask)`` is a set of `size` rows that fill
the words from `start` on, with `mask` marking its rows in the last of them. Taking a part of a cell copies
that part, without gaps, to free words, so a search gets cheaper as its cells get smaller. A cell of one word
is never copied: only its mask changes. The last column of `bits` is scratch space.

Only the *live* columns are copied. An entry of `live` has its column in the bits of `COLUMN`.
"""

import numpy as np

from shatterproof.dimensions._kernels.machine import (
    Array,
    as_int,
    gather_bits,
    kernel,
    lowest_one,
    popcount,
    routine,
    shift_down,
    step,
)

type Cell = tuple[int, int, int]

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
    return whole_cell(free, copy_part(bits, cell, column, flip, free, live, count))


@routine
def copy_part(bits: Array, cell: Cell, column: int, flip: int, free: int, live: Array, count: int) -> int:
    """Copy what `part` describes, however short it is, and return its size. Spare bits are cleared."""
    start, size, mask = cell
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
    return filled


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


@step
def _table_size(entries: int) -> int:
    size = 64
    while size < 3 * entries:
        size *= 2
    return size


@step
def _is_new(memory: Array, slots: int, place: int, length: int, stride: int) -> bool:
    """Enter the words from `place` in the hash table at the start of `memory`, unless their twin is there."""
    slot = 0
    for word in range(length):
        slot = mix(slot ^ memory[np.uint64(place + stride * word)])
    slot = mix(slot) & slots - 1
    while memory[np.uint64(slot)]:
        other, difference = memory[np.uint64(slot)], 0
        for word in range(length):
            difference |= memory[np.uint64(place + stride * word)] ^ memory[np.uint64(other + stride * word)]
        if difference == 0:
            return False
        slot = slot + 1 & slots - 1
    memory[np.uint64(slot)] = place
    return True


@routine
def drop_twin_rows(bits: Array, cell: Cell, live: Array, count: int) -> Cell:
    """Keep one of each group of the cell's rows that agree on every live column."""
    start, size, mask = cell
    words, blocks, slots, scratch = words_in(size), words_in(count), _table_size(size), bits.shape[1] - 1
    memory = np.empty(slots + 64 * words * blocks, np.int64)
    for slot in range(slots):
        memory[slot] = 0
    for word in range(words):
        first = slots + 64 * word * blocks
        for j in range(64 * blocks):
            memory[np.uint64(first + j)] = bits[start + word, live[j] & COLUMN] if j < count else 0
        for block in range(blocks):
            _transpose(memory, first + 64 * block)
        kept, waiting = 0, mask if word == words - 1 else -1
        while waiting:
            row = lowest_one(waiting)
            kept |= as_int(_is_new(memory, slots, first + row, blocks, as_int(64))) << row
            waiting &= waiting - 1
        bits[start + word, scratch] = kept
    return part(bits, cell, scratch, as_int(0), start, live, count)


@routine
def drop_twin_columns(bits: Array, cells: Array, live: Array, count: int) -> int:
    """Keep the first of each group of live columns that split all the cells alike. Return their number."""
    length, slots, kept = as_int(0), _table_size(count), 0
    for index in range(len(cells)):
        length += words_in(cells[index, 1])
    memory = np.empty(slots + count * length, np.int64)
    for slot in range(slots):
        memory[slot] = 0
    for j in range(count):
        live[kept], column = live[j], live[j] & COLUMN
        place = first = slots + j * length
        for index in range(len(cells)):
            start, size, mask = cell_at(cells, index)
            last = start + (size - 1 >> 6)
            flip = -(bits[last, column] >> lowest_one(mask) & 1)  # opposite columns split a cell alike
            for word in range(start, last + 1):
                memory[place] = (bits[word, column] ^ flip) & (mask if word == last else -1)
                place += 1
        kept += _is_new(memory, slots, first, length, as_int(1))
    return kept


@kernel
def pack_without_twins(matrix: Array, bits: Array, columns: Array, cells: Array) -> int:
    """Pack a binary matrix into the zeroed `bits`, with its distinct rows as the one cell of `cells`.

    `columns` lists all the columns. The distinct ones are moved to its front, and their number is returned.
    """
    for row in range(len(matrix)):
        for column in range(len(columns)):
            bits[row >> 6, column] |= as_int(matrix[row, column]) << (row & 63)
    _, size, mask = drop_twin_rows(bits, whole_cell(as_int(0), len(matrix)), columns, len(columns))
    for column in range(len(columns)):  # close the gaps in a cell of one word, and clear the spare bits
        bits[size - 1 >> 6, column] = gather_bits(bits[size - 1 >> 6, column], mask)
    store_cell(cells, as_int(0), whole_cell(as_int(0), size))
    return drop_twin_columns(bits, cells, columns, len(columns))
