"""The search for the points that get the most labellings.

The rows of each labelling of the chosen columns lie together, as a *run*. Choosing a column moves its zeros
before its ones, which splits every run at once, and one addition finds the first one in every run. So a
node costs a few instructions for 64 rows, however many labellings there are.

With r columns still to choose, s rows can end in at most min(s, 2^(r-1)) labellings. Summed over both sides
of every run, that is a candidate's *promise*, and it must beat the best so far.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.cells import copy_part, whole_cell, words_in
from shatterproof.dimensions._kernels.machine import (
    FOUND,
    STOPPED,
    Array,
    as_int,
    kernel,
    out_of_fuel,
    popcount,
    shift_down,
    step,
)

# The first columns of `bits`: where there are rows, where the next node's runs will start, where this
# node's runs start and end, and the rows selected. The first two are copied with the candidates.
OWN_COLUMNS = 5
PRESENT, MARKS, _STARTS, _ENDS, _SELECTED = range(OWN_COLUMNS)
_FIRST_CANDIDATE = 2
FRAME = 3
_WORDS, _COUNT, _CHOICE = range(FRAME)
_MOST_COUNTED = 64  # rows of a run, beyond which a promise costs more than it saves


class Stack(NamedTuple):
    """An entry for each number of points chosen."""

    bits: Array  # [depth * stride + word, column]
    frames: Array
    live: Array
    labellings: Array  # by column, if it is chosen next
    promises: Array  # by column


@step
def _firsts(selected: int, starts: int, ends: int, carry: int) -> tuple[int, int]:
    """Return the first selected row of every run in a word, and whether the last run is still without one."""
    passable = ~(selected | ends)
    total = passable + starts + carry
    return total & selected, shift_down(passable & starts | (passable | starts) & ~total, 63)


@step
def _count_sides(bits: Array, start: int, end: int, column: int) -> int:
    """Return how many runs there would be if `column` were chosen."""
    zero_carry = one_carry = sides = 0
    for word in range(start, end):
        row = bits[np.uint64(word)]
        ones, starts, ends = row[np.uint64(column)] & row[PRESENT], row[_STARTS], row[_ENDS]
        first_zeros, zero_carry = _firsts(ones ^ row[PRESENT], starts, ends, zero_carry)
        first_ones, one_carry = _firsts(ones, starts, ends, one_carry)
        sides += popcount(first_zeros | first_ones)
    return sides


@step
def _mark_firsts(bits: Array, start: int, end: int) -> int:
    """Mark the first selected row of every run that is not marked yet, and return how many there were."""
    carry = taken = 0
    for word in range(start, end):
        row = bits[np.uint64(word)]
        firsts, carry = _firsts(row[_SELECTED] & ~row[MARKS], row[_STARTS], row[_ENDS], carry)
        taken += popcount(firsts)
        row[MARKS] |= firsts
    return taken


@step
def _select(bits: Array, start: int, end: int, column: int, flip: int) -> None:
    for word in range(start, end):
        row = bits[np.uint64(word)]
        row[_SELECTED], row[MARKS] = (row[column] ^ flip) & row[PRESENT], 0


@step
def _assess(stack: Stack, depth: int, start: int, left: int) -> None:
    """Find the runs of a new node, and what each candidate gives and promises."""
    bits, end, count = stack.bits, start + stack.frames[depth, _WORDS], stack.frames[depth, _COUNT]
    for word in range(start, end):
        following = bits[word + 1, MARKS] if word + 1 < end else 1
        bits[word, _STARTS], bits[word, _ENDS] = (
            bits[word, MARKS],
            shift_down(bits[word, MARKS], 1) | following << 63,
        )
    most = 1 << min(left - 1, 30)
    counted = 1 < most <= _MOST_COUNTED and (count - _FIRST_CANDIDATE - left) * left >= 2 * most
    for j in range(_FIRST_CANDIDATE, count):
        column, labellings, promise = stack.live[depth, j], 0, 0
        if counted:
            for flip in range(-1, 1):
                _select(bits, start, end, column, flip)
                taken = _mark_firsts(bits, start, end)
                labellings, promise = labellings + taken, promise + taken
                for _ in range(most - 1):
                    taken = _mark_firsts(bits, start, end) if taken else 0
                    promise += taken
        else:
            labellings = _count_sides(bits, start, end, column)
            promise = labellings * most
        stack.labellings[depth, column], stack.promises[depth, column] = labellings, promise


@step
def _take_next(stack: Stack, depth: int, left: int, to_beat: int, greedy: bool) -> int:
    """Drop the hopeless candidates. Remove and return the most promising, or else the least; or -1."""
    live, promises, labellings = stack.live[depth], stack.promises[depth], stack.labellings[depth]
    kept, place, best = _FIRST_CANDIDATE, -1, 0
    for j in range(_FIRST_CANDIDATE, stack.frames[depth, _COUNT]):
        live[kept] = column = live[j]
        if promises[column] > to_beat:
            score = min(promises[column], 1 << 30) << 32 | labellings[column]
            if place < 0 or (score > best) == greedy:
                place, best = kept, score
            kept += 1
    if kept - _FIRST_CANDIDATE < left:
        return -1
    column, stack.frames[depth, _COUNT] = live[place], kept - 1
    for j in range(place, kept - 1):
        live[j] = live[j + 1]
    return as_int(column)


@step
def _descend(stack: Stack, depth: int, start: int, free: int) -> None:
    bits, frame, live = stack.bits, stack.frames[depth], stack.live[depth + 1]
    end, words = start + frame[_WORDS], 0
    for j in range(frame[_COUNT]):
        live[j] = stack.live[depth, j]
    for flip in range(-1, 1):
        _select(bits, start, end, frame[_CHOICE], flip)
        _mark_firsts(bits, start, end)
        everything = whole_cell(start, 64 * frame[_WORDS])
        words += words_in(
            copy_part(bits, everything, as_int(_SELECTED), as_int(0), free + words, live, frame[_COUNT])
        )
    stack.frames[depth + 1, _WORDS], stack.frames[depth + 1, _COUNT] = words, frame[_COUNT]


@kernel
def find_richest(stack: Stack, best: Array, upper: int, greedy: bool, fuel: Array) -> int:
    """Improve `best` as far as it goes. It holds a number of labellings, a number of columns, and those.

    Being `greedy` finds good points soonest. The opposite order makes for the shortest proof.
    """
    frames, stride = stack.frames, len(stack.bits) // len(stack.frames)
    frames[0, _WORDS], frames[0, _COUNT] = stride - 1, stack.bits.shape[1] - OWN_COLUMNS + _FIRST_CANDIDATE
    for j in range(frames[0, _COUNT]):
        stack.live[0, j] = j if j < _FIRST_CANDIDATE else j - _FIRST_CANDIDATE + OWN_COLUMNS
    for word in range(stride):
        stack.bits[word, MARKS] = word == 0
    depth, arrived = as_int(0), True
    while depth >= 0 and best[0] < upper:
        left = len(frames) - depth
        if out_of_fuel(fuel, 30 + 4 * frames[depth, _COUNT] * stride):
            return STOPPED
        if arrived:
            _assess(stack, depth, depth * stride, left)
        frames[depth, _CHOICE] = column = _take_next(stack, depth, left, best[0], greedy)
        if column >= 0 and stack.labellings[depth, column] > best[0]:
            best[0], best[1] = stack.labellings[depth, column], depth + 1
            for level in range(depth + 1):
                best[2 + level] = frames[level, _CHOICE] - OWN_COLUMNS
        arrived = column >= 0 and left > 1
        if arrived:
            _descend(stack, depth, depth * stride, (depth + 1) * stride)
        depth += arrived - (column < 0)
    return FOUND
