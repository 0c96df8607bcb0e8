"""Heads that find a place by what is written there: by a match, or by rank in sorted order."""

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.heads import ahead, nth, rank_of
from shatterproof.learners.rules.text import Rows


def _reach(rows: Rows, place: Array, marks: Array) -> tuple[Array, Array]:
    """Return the range of numbers of the marks that a walk from each place can get to."""
    first, fences = ahead(rows, place, marks, 0 * place), rows.text.marks[marks, 2]
    fence = ahead(rows, first, np.where(fences < 0, marks, fences), 0 * place)
    end = np.where((fences >= 0) & (fence >= 0), fence, np.where(place < rows.middle, rows.middle, rows.now))
    return rank_of(rows, marks, first) * (first >= 0), rank_of(rows, marks, end) * (first >= 0)


def _lists(rows: Rows) -> tuple[Array, ...]:
    return rows.text.select, rows.text.positions, rows.text.codes, rows.text.marks, rows.now


_SORTS = (
    Use("found", "starts units zero", 5, 0.08),
    Use("found", "starts units counters", 4.5, 0.08),
)


@operation(
    "place mark value -> place",
    lambda place, mark, skip: f"the {nth(mark, skip, 'smallest')} from {place} on",
    *_SORTS,
)
def smallest(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    return k.ranked(*_lists(rows), marks, *_reach(rows, place, marks), skip, 1)


@operation(
    "place mark value -> place",
    lambda place, mark, skip: f"the {nth(mark, skip, 'largest')} from {place} on",
    *_SORTS,
)
def largest(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    return k.ranked(*_lists(rows), marks, *_reach(rows, place, marks), skip, -1)


@operation(
    "place mark place -> place",
    "the next {1} from {0}, past those copied since {2}",
    Use("found", "starts units recent", 6, 0.15),
)
def uncopied(rows: Rows, place: Array, marks: Array, since: Array) -> Array:
    now = rank_of(rows, marks, rows.now[None])
    written = np.where(since >= 0, rank_of(rows, marks, since), now)
    return k.unmatched(*_lists(rows), marks, *_reach(rows, place, marks), written, now)


def _find(
    rows: Rows,
    place: Array,
    key: Array,
    follower: Array | None,
    whole: bool,
    step: int,
    counting: bool = False,
) -> Array:
    follower = np.full_like(key, k.END) if follower is None else follower
    return k.find(
        rows.text.positions, rows.text.codes, rows.table, place, key, follower, whole, step, counting
    )


_MATCHES = (
    Use("found", "origins keys no_follower", 4, 0.1),
    Use("found", "origins keys followers", 2.5, 0.1),
    Use("found", "segments|anchors keys no_follower|followers", 4, 0.1),
    Use("looked_up", "origins clues no_follower", 2, 0.1),
    Use("looked_up", "origins clues followers|clues", 0, 0.3),
    Use("looked_up", "segments|anchors clues no_follower", 2, 0.1),
)


def _followed(follower: str) -> str:
    return "" if follower == "the end" else f" followed by {follower}"


@operation(
    "place value value -> place",
    lambda place, key, follower: f"the first match of {key}{_followed(follower)} from {place}",
    *_MATCHES,
)
def match_ahead(rows: Rows, place: Array, key: Array, follower: Array) -> Array:
    return _find(rows, place, key, follower, True, 1)


@operation(
    "place value value -> place",
    lambda place, key, follower: f"the last match of {key}{_followed(follower)} before {place}",
    *_MATCHES,
)
def match_behind(rows: Rows, place: Array, key: Array, follower: Array) -> Array:
    return _find(rows, place, key, follower, True, -1)


@operation(
    "place value -> place",
    "the first character equal to {1} from {0}",
    Use("found", "starts keys", 5, 0.05),
)
def character_ahead(rows: Rows, place: Array, key: Array) -> Array:
    return _find(rows, place, key, None, False, 1)


@operation(
    "place value -> value",
    "how often {1} occurs from {0}",
    Use("tallies", "starts keys|counters", 6, 0.05),
)
def occurrences(rows: Rows, place: Array, key: Array) -> Array:
    return _find(rows, place, key, None, True, 1, counting=True)


@operation(
    "place value -> value",
    "how often the character {1} occurs from {0}",
    Use("tallies", "starts keys|counters", 6.5, 0.05),
)
def character_occurrences(rows: Rows, place: Array, key: Array) -> Array:
    return _find(rows, place, key, None, False, 1, counting=True)
