"""Heads: places in the text, counters, and the values read at places. They compose freely.

A head that points nowhere is blank, and so is whatever is read there.
"""

from typing import Literal

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.text import UNITS, Mark, Rows, is_number
from shatterproof.traces import Texts


@operation("-> mark", "{0}", literal=Literal[tuple(UNITS)])
def unit(rows: Rows, name: str) -> Array:
    return np.array([[rows.text.mark_numbers[Mark(name, False)]]])


@operation("-> mark", "{0!r}", literal=str)
def landmark(rows: Rows, lexeme: str) -> Array:
    return np.array([[rows.text.mark_numbers[Mark(lexeme, True)]]])


@operation("-> place", "the start", Use("origins", "", 1))
def start(rows: Rows) -> Array:
    return rows.start[None]  # type: ignore[no-any-return]


@operation("-> place", "the prompt's end", Use("origins", "", 1.125), Use("recent", "", 0.5))
def prompt_end(rows: Rows) -> Array:
    return rows.middle[None]  # type: ignore[no-any-return]


@operation("-> place", "here", Use("origins", "", 0.5))
def here(rows: Rows) -> Array:
    return rows.now[None]  # type: ignore[no-any-return]


def _seek(rows: Rows, place: Array, marks: Array, skip: Array, forward: bool) -> Array:
    text = rows.text
    return k.seek(text.rank, text.select, text.marks, rows.table, place, marks, skip, forward)


def _nth(mark: str, skip: str) -> str:
    if not skip.isdecimal():
        return f"{mark} number {skip} (from 0)"
    n = int(skip) + 1
    return (
        f"the {n}{'th' if n % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')} {mark}"
    )


_WALKS = (
    Use("anchors", "origins|segments landmarks skips", 0.5, 0.3),
    Use("spots", "origins|segments|anchors units skips", 0, 1),
    Use("pointers", "origins|segments|anchors units|landmarks steps", 0, 2),
    Use("beside", "pointers units skips", 1, 0.5),
    Use("beside", "pointers units counters", 1.5, 0.25),
    Use("found", "origins|segments|anchors units indices", 2, 0.15),
    Use("beside_found", "found units skips", 0, 0.6),
)


@operation("place mark value -> place", lambda place, mark, skip: f"{_nth(mark, skip)} from {place}", *_WALKS)
def ahead(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    """A walk that starts in the prompt ends with it."""
    return _seek(rows, place, marks, skip, True)


@operation(
    "place mark value -> place", lambda place, mark, skip: f"{_nth(mark, skip)} before {place}", *_WALKS
)
def behind(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    return _seek(rows, place, marks, skip, False)


def _segment_words(mark: str, back: str) -> str:
    part = "line" if mark == repr("\n") else f"{mark}-separated part"
    return f"the start of this {part}" if back == "0" else f"the start of the {part} {back} back"


@operation(
    "mark value -> place",
    _segment_words,
    Use("segments", "landmarks skips", 0, 0.1),
    Use("recent", "landmarks zero", 0),
)
def segment(rows: Rows, marks: Array, back: Array) -> Array:
    """Cut the chain after each mark, count the prompt as one more part, and go `back` parts."""
    written = count(rows, marks, rows.middle[None], rows.now[None])
    cut = behind(rows, np.repeat(rows.now[None], len(marks), 0), marks, back)
    after = np.minimum(rows.text.stop[rows.text.begin[np.maximum(cut, 0)]], rows.now)
    earlier = np.where(back == written, rows.middle, np.where(back == written + 1, rows.start, BLANK))
    return np.where((back >= 0) & (back < written), after, earlier)


@operation("-> place", "the start of this lexeme", Use("recent", "", 1))
def lexeme_start(rows: Rows) -> Array:
    return np.where(rows.now > rows.middle, rows.text.begin[rows.now - 1], rows.now)[None]


@operation(
    "mark place place -> value",
    lambda mark, first, last: (
        f"the {mark} count " + (f"since {first}" if last == "here" else f"from {first} to {last}")
    ),
    Use("counters", "units|landmarks recent here", 0),
    Use("sizes", "units|landmarks origins|segments|anchors origins|segments|anchors", 2, 0.3),
    Use("distances", "units origins|segments found", 2, 0.1),
)
def count(rows: Rows, marks: Array, first: Array, last: Array) -> Array:
    text = rows.text
    horizon = rows.table[2 + text.marks[marks[:, 0], 3]]
    ranks = [text.rank[marks, np.clip(place, 0, horizon)] for place in (first, last)]
    return np.where((first >= 0) & (last >= first), ranks[1].astype(np.int64) - ranks[0], BLANK)


def _span(rows: Rows, place: Array) -> tuple[Array, Array]:
    """Return where the lexeme at a place begins and, so far, ends. Both are 0 at a blank place."""
    inside = (place >= 0) & (place < rows.now)
    first = rows.text.begin[place * inside].astype(np.int64)
    return first * inside, np.minimum(rows.text.stop[first], rows.now) * inside


def _copy_lexeme(rows: Rows, place: Array) -> Texts:
    return rows.text.spans(*_span(rows, place[0]))


def _reads(bits: float) -> tuple[Use, ...]:
    return (
        Use("fixed_reads", "spots", bits, 2),
        Use("moving_reads", "pointers|beside", bits, 5),
        Use("found_reads", "found|beside_found", bits, 2),
    )


@operation("place -> value", "{0}", *_reads(0), write=_copy_lexeme)
def lexeme(rows: Rows, place: Array) -> Array:
    return k.read(rows.text.positions, rows.text.codes, rows.now, place, True)


@operation("place -> value", "the character at {0}", *_reads(0.25))
def character(rows: Rows, place: Array) -> Array:
    return k.read(rows.text.positions, rows.text.codes, rows.now, place, False)


@operation("place -> value", "the kind of {0}")
def shape(rows: Rows, place: Array) -> Array:
    """Like `lexeme`, but all numbers are alike, as are all words but keywords, and the prompt is blank."""
    in_chain = np.where(place >= rows.middle, place, BLANK)
    return k.read(rows.text.positions, rows.text.shapes, rows.now, in_chain, True)


@operation(
    "place -> value", "the length of {0}", Use("sizes", "spots", 3, 0.05), Use("lengths", "pointers", 3, 0.05)
)
def length(rows: Rows, place: Array) -> Array:
    first, stop = _span(rows, place)
    return np.where(stop > 0, stop - first, BLANK)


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


def _followed(follower: str) -> str:
    return "" if follower == "the end" else f" followed by {follower}"


@operation(
    "place value value -> place",
    lambda place, key, follower: f"the first match of ({key}){_followed(follower)} from {place}",
    Use("found", "origins|segments|anchors keys followers", 2, 0.3),
)
def match_ahead(rows: Rows, place: Array, key: Array, follower: Array) -> Array:
    return _find(rows, place, key, follower, True, 1)


@operation(
    "place value value -> place",
    lambda place, key, follower: f"the last match of ({key}){_followed(follower)} before {place}",
    Use("found", "origins|segments|anchors keys followers", 2, 0.3),
)
def match_behind(rows: Rows, place: Array, key: Array, follower: Array) -> Array:
    return _find(rows, place, key, follower, True, -1)


@operation(
    "place value -> place",
    "the first character equal to ({1}) from {0}",
    Use("found", "origins|segments|anchors keys", 3, 0.05),
)
def character_ahead(rows: Rows, place: Array, key: Array) -> Array:
    return _find(rows, place, key, None, False, 1)


@operation(
    "place value -> value",
    "how often ({1}) occurs from {0}",
    Use("tallies", "origins|segments|anchors keys|counters", 3, 0.05),
)
def occurrences(rows: Rows, place: Array, key: Array) -> Array:
    return _find(rows, place, key, None, True, 1, counting=True)


@operation(
    "place value -> value",
    "how often the character ({1}) occurs from {0}",
    Use("tallies", "origins|segments|anchors keys|counters", 3.5, 0.05),
)
def character_occurrences(rows: Rows, place: Array, key: Array) -> Array:
    return _find(rows, place, key, None, False, 1, counting=True)


@operation("value -> value", "half of {0}", Use("paces", "counters", 2.5))
def half(rows: Rows, value: Array) -> Array:
    return np.where(is_number(value), value >> 1, BLANK)


@operation("value -> value", "twice {0}", Use("paces", "counters", 2.5))
def twice(rows: Rows, value: Array) -> Array:
    return np.where(np.abs(value) <= k.LARGEST // 2, value << 1, BLANK)
