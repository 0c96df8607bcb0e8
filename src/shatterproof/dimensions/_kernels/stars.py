"""The search for a largest star or hollow star.

A *literal* is 2 * column + label. Given the literals chosen, the *centre* is the rows that fit them all, and
the *ray* of a literal is the rows that fit all but that one. No ray may be empty. A star has a centre; a
hollow star is complete once its last literal empties the centre. ``table[w, r]`` holds 64 columns of row r.

`rows` is permuted in place: the centre comes first, and the ray of each depth starts where that centre ends.
"""

from typing import NamedTuple

import numpy as np

from shatterproof.dimensions._kernels.machine import (
    FOUND,
    STOPPED,
    Array,
    as_int,
    kernel,
    lowest_one,
    out_of_fuel,
    popcount,
    step,
)

_UNSCORED = (1 << 63) - 1
_PATIENCE = 4000  # dead ends


class Stack(NamedTuple):
    """Apart from `rows`, an entry for each number of literals chosen."""

    rows: Array
    centres: Array  # the size of the centre
    ray_ends: Array  # [depth, ray]
    chosen: Array
    candidates: Array  # [depth, label, word]
    ones: Array  # [depth, column], in the centre
    pivots: Array  # for a hollow star, a row of the centre that the next literal must exclude


@step
def _keep_fitting(table: Array, rows: Array, first: int, end: int, literal: int) -> int:
    """Move the rows that fit a literal to the front of a range, and return where they end."""
    words, shift, kept = table[literal >> 7], literal >> 1 & 63, first
    for place in range(first, end):
        row = rows[np.uint64(place)]
        rows[np.uint64(place)] = rows[np.uint64(kept)]
        rows[np.uint64(kept)] = row
        kept += ~(words[row] >> shift ^ literal) & 1
    return kept


@step
def _all_and_any(words: Array, rows: Array, first: int, end: int) -> tuple[int, int]:
    """Return the columns in which all the rows of a range have a one, and those in which any has."""
    every, some = -1, 0
    for place in range(first, end):
        every &= words[rows[np.uint64(place)]]
        some |= words[rows[np.uint64(place)]]
    return every, some


@step
def _points_in(candidates: Array) -> int:
    points = 0
    for word in range(candidates.shape[1]):
        points += popcount(candidates[0, word] | candidates[1, word])
    return points


@step
def _choose(table: Array, stack: Stack, depth: int, literal: int, wanted: int) -> bool:
    """Add a literal and drop the candidates that would empty a ray. Return whether `wanted` points remain."""
    rows, centres, ray_ends, candidates = (
        stack.rows,
        stack.centres,
        stack.ray_ends,
        stack.candidates[depth + 1],
    )
    for label in range(2):
        for word in range(len(table)):
            candidates[label, word] = stack.candidates[depth, label, word]
        candidates[label, literal >> 7] &= ~(1 << (literal >> 1 & 63))
    stack.chosen[depth] = literal
    centres[depth + 1] = _keep_fitting(table, rows, as_int(0), centres[depth], literal)
    if centres[depth + 1] < wanted:
        return False
    for ray in range(depth, -1, -1):  # the newest rays are the smallest
        first, end = centres[ray + 1], centres[depth]
        if ray < depth:
            end = _keep_fitting(table, rows, first, as_int(ray_ends[depth, ray]), literal)
        ray_ends[depth + 1, ray] = end
        if ray == depth or end < ray_ends[depth, ray]:
            for word in range(len(table)):
                every, some = _all_and_any(table[word], rows, first, end)
                candidates[0, word] &= ~every
                candidates[1, word] &= some
            if _points_in(candidates) < wanted:
                return False
    return True


@step
def _keep_splitting(table: Array, rows: Array, centre: int, candidates: Array) -> int:
    """Keep the candidates that split the centre. Return one that would have emptied it, or -1."""
    closing = -1
    for word in range(len(table)):
        every, some = _all_and_any(table[word], rows, as_int(0), centre)
        for label in range(2):
            closers = candidates[label, word] & (~some if label else every)
            if closers:
                closing = 2 * (64 * word + lowest_one(closers)) + label
            candidates[label, word] &= some & ~every
    return closing


@step
def _count_ones(table: Array, rows: Array, centre: int, candidates: Array, ones: Array) -> None:
    for word in range(len(table)):
        points = candidates[0, word] | candidates[1, word]
        left = points
        while left:
            ones[64 * word + lowest_one(left)] = 0
            left &= left - 1
        for place in range(centre):
            left = points & table[word, rows[place]]
            while left:
                ones[np.uint64(64 * word + lowest_one(left))] += 1
                left &= left - 1


@step
def _hardest_row(table: Array, rows: Array, centre: int, candidates: Array) -> int:
    """Return the row of the centre that the fewest candidates exclude."""
    best = _UNSCORED
    for place in range(centre):
        excluders = 0
        for word in range(len(table)):
            row = table[word, rows[place]]
            excluders += popcount(row & candidates[0, word] | ~row & candidates[1, word])
        best = min(best, excluders << 32 | rows[place])
    return best & 0xFFFFFFFF


@step
def _take_next(table: Array, stack: Stack, depth: int, hollow: bool, gentle: bool) -> int:
    """Remove and return the candidate that keeps the most of the centre, or else the least; or -1."""
    candidates, best = stack.candidates[depth], _UNSCORED
    for label in range(2):
        for word in range(len(table)):
            left = candidates[label, word] & (table[word, stack.pivots[depth]] ^ -label if hollow else -1)
            while left:
                column = 64 * word + lowest_one(left)
                ones = stack.ones[depth, column]
                rows = stack.centres[depth] - ones if label == gentle else ones
                best = min(best, rows << 32 | 2 * column + label)
                left &= left - 1
    if best == _UNSCORED:
        return -1
    literal = best & 0xFFFFFFFF
    candidates[literal & 1, literal >> 7] &= ~(1 << (literal >> 1 & 63))
    return literal


@step
def _record(best: Array, chosen: Array, size: int) -> None:
    if size > best[0]:
        for depth in range(size):
            best[1 + depth] = chosen[depth]
        best[0] = size


@kernel
def find_star(table: Array, stack: Stack, best: Array, upper: int, hollow: bool, fuel: Array) -> int:
    """Improve `best`, a size followed by that many literals, until it is the largest or reaches `upper`.

    Gentle literals lead to large stars soonest, but harsh ones first make a proof ten times shorter. So the
    search begins gently, and starts again harshly when it has run out of patience.
    """
    stack.centres[0] = len(stack.rows)
    depth, arrived, dead_ends = as_int(0), True, 0
    while depth >= 0 and best[0] < upper:
        centre, candidates = stack.centres[depth], stack.candidates[depth]
        if out_of_fuel(fuel, 50 + 4 * len(table) * (centre + depth)):
            return STOPPED
        if arrived:
            for word in range(len(table) if depth == 0 else 0):
                candidates[0, word] = candidates[1, word] = -1
            stack.chosen[depth] = closing = _keep_splitting(table, stack.rows, centre, candidates)
            if not hollow or (closing >= 0 and depth > 0):
                _record(best, stack.chosen, depth + hollow)
        wanted, literal = best[0] + 1 - depth, -1
        if min(_points_in(candidates), centre - 1 + hollow) >= wanted:
            if arrived:
                _count_ones(table, stack.rows, centre, candidates, stack.ones[depth])
                if hollow:
                    stack.pivots[depth] = _hardest_row(table, stack.rows, centre, candidates)
            literal = _take_next(table, stack, depth, hollow, dead_ends < _PATIENCE)
        arrived = literal >= 0 and _choose(table, stack, depth, literal, wanted - 1)
        depth += arrived - (literal < 0)
        dead_ends += not arrived
        if dead_ends == _PATIENCE:
            depth, arrived, dead_ends = as_int(0), True, dead_ends + 1
    return FOUND
