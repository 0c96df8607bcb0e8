"""Heads: places in the text that are found by counting, and the counters. They compose freely.

A head that points nowhere is blank, and so is whatever is read there.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.text import UNITS, Mark, Rows, is_number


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


def nth(mark: str, skip: str, last: str = "") -> str:
    """Name the mark that comes after `skip` others, as in "2nd last digit" or "digit no. i"."""
    if not skip.isdecimal():
        return f"{last} {mark} no. {skip}".strip()
    n = int(skip[:9]) + 1
    suffix = "th" if n % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
    return f"{last or 'first'} {mark}" if n == 1 else " ".join(filter(None, [f"{n}{suffix}", last, mark]))


def _ahead_words(place: str, mark: str, skip: str) -> str:
    owner = {"the start": "the prompt's", "the prompt's end": "the chain's"}.get(place)
    return f"{owner} {nth(mark, skip)}" if owner else f"the {nth(mark, skip)} from {place}"


def _behind_words(place: str, mark: str, skip: str) -> str:
    owner = {"the prompt's end": "the prompt's", "here": "the"}.get(place)
    return f"{owner} {nth(mark, skip, 'last')}" if owner else f"the {nth(mark, skip, 'last')} before {place}"


def _walks(origins: str, bases: str) -> tuple[Use, ...]:
    return (
        Use("anchors", "origins|segments landmarks skips", 0.25, 0.4),
        Use("spots", f"{origins} units skips", 0, 0.8),
        Use("pointers", f"{bases} units steps", 0, 2),
        Use("hops", "origins|segments landmarks steps", 0, 0.2),
        Use("beside", "hops neighbours skips", 0, 0.6),
        Use("beside", "pointers|parallels neighbours skips", 1.5, 0.5),
        Use("beside", "pointers|hops units counters", 2, 0.25),
        Use("found", f"{bases} units indices", 4, 0.2),
        Use("beside_found", "found neighbours skips", 0, 0.7),
        Use("record_ends", "looked_up landmarks zero", 0.5, 0.3),
        Use("entries", "looked_up neighbours skips", 0, 0.6),
        Use("entries", "record_ends neighbours skips", 0, 0.5),
    )


@operation(
    "place mark value -> place",
    _ahead_words,
    *_walks("starts", "starts"),
)
def ahead(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    """A walk that starts in the prompt ends with it."""
    return _seek(rows, place, marks, skip, True)


@operation(
    "place mark value -> place",
    _behind_words,
    *_walks("ends", "earlier_ends"),
    Use("pointers", "here units steps", 4, 0.1),
)
def behind(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    return _seek(rows, place, marks, skip, False)


@operation(
    "mark value -> place",
    lambda mark, skip: f"the chain's {nth(mark, skip, 'last')}",
    Use("spots", "units skips", 1, 0.05),
)
def written_back(rows: Rows, marks: Array, skip: Array) -> Array:
    """Unlike `behind`, this is blank at the first step, where a sum reads it as 0."""
    place = behind(rows, np.repeat(rows.now[None], len(marks), 0), marks, skip)
    return np.where(place >= rows.middle, place, BLANK)


def part_name(mark: str) -> str:
    """Name what lies between two of a mark."""
    return "line" if mark == repr("\n") else f"{mark}-separated part"


def _segment_words(mark: str, back: str) -> str:
    return (
        f"the start of this {part_name(mark)}"
        if back == "0"
        else f"the start of the {part_name(mark)} {back} back"
    )


@operation(
    "mark value -> place",
    _segment_words,
    Use("segments", "dividers skips", 0, 0.1),
    Use("recent", "dividers zero", 0),
)
def segment(rows: Rows, marks: Array, back: Array) -> Array:
    """Cut the chain after each mark, count the prompt as one more part, and go `back` parts."""
    written = count(rows, marks, rows.middle[None], rows.now[None])
    cut = behind(rows, np.repeat(rows.now[None], len(marks), 0), marks, back)
    after = np.minimum(rows.text.stop[rows.text.begin[np.maximum(cut, 0)]], rows.now)
    earlier = np.where(back == written, rows.middle, np.where(back == written + 1, rows.start, BLANK))
    return np.where(cut >= rows.middle, after, earlier)


def _part_bounds(rows: Rows, cut: Array, back: Array) -> tuple[Array, Array]:
    return segment(rows, cut, back), np.where(back == 0, rows.now, segment(rows, cut, back - 1))


def _in_part_words(which: str) -> Callable[[str, str, str], str]:
    return lambda cut, back, mark: (
        f"the {which} {mark} in {_segment_words(cut, back).removeprefix('the start of ')}"
    )


_IN_PART = Use("spots", "dividers skips item", 1, 0.15)


@operation("mark value mark -> place", _in_part_words("first"), _IN_PART)
def first_in(rows: Rows, cut: Array, back: Array, marks: Array) -> Array:
    """Unlike a walk from the part's start, this is blank if the part is empty."""
    first, end = _part_bounds(rows, cut, back)
    found = ahead(rows, first, marks, 0 * back)
    return np.where(found < end, found, BLANK)


@operation("mark value mark -> place", _in_part_words("last"), _IN_PART)
def last_in(rows: Rows, cut: Array, back: Array, marks: Array) -> Array:
    first, end = _part_bounds(rows, cut, back)
    found = behind(rows, end, marks, 0 * back)
    return np.where((first >= 0) & (found >= first), found, BLANK)


def _in_step(rows: Rows, marks: Array, shift: Array, this: Array, earlier: Array, later: Array) -> Array:
    """Go as many marks from `earlier` as there are from `this` to here, plus `shift`, short of `later`."""
    done = count(rows, marks, this, rows.now[None])
    found = ahead(rows, earlier, marks, np.where(is_number(shift), done + shift, BLANK))
    return np.where(found < later, found, BLANK)


def _shift_words(shift: str) -> str:
    return "" if shift == "0" else f", shifted by {shift}"


@operation(
    "mark value mark value -> place",
    lambda cut, back, mark, shift: (
        f"the {mark} at the same place in the {part_name(cut)} {back} back{_shift_words(shift)}"
    ),
    Use("parallels", "dividers offsets units shifts", 0.5, 0.8),
)
def above(rows: Rows, cut: Array, back: Array, marks: Array, shift: Array) -> Array:
    parts = (segment(rows, cut, n) for n in (0 * back, back, back - 1))
    return _in_step(rows, marks, shift, *parts)


@operation(
    "mark value mark value -> place",
    lambda opener, back, mark, shift: (
        f"the {mark} at the same place after the {opener} {back} back{_shift_words(shift)}"
    ),
    Use("parallels", "dividers offsets units shifts", 0.75, 0.8),
)
def after_earlier(rows: Rows, opener: Array, back: Array, marks: Array, shift: Array) -> Array:
    now = np.repeat(rows.now[None], len(marks), 0)
    return _in_step(rows, marks, shift, *(behind(rows, now, opener, n) for n in (0 * back, back, back - 1)))


@operation("-> place", "the start of this word or number", Use("recent", "", 1))
def lexeme_start(rows: Rows) -> Array:
    return np.asarray(np.where(rows.now > rows.middle, rows.text.begin[rows.now - 1], rows.now[None]))


def _count_words(mark: str, first: str, last: str) -> str:
    where = {
        ("the prompt's end", "here"): "in the chain so far",
        ("the start", "the prompt's end"): "in the prompt",
    }
    return f"how often a {mark} occurs " + where.get((first, last), f"from {first} to {last}")


@operation(
    "mark place place -> value",
    _count_words,
    Use("counts", "units|dividers recent here", 0),
    Use("sizes", "units|landmarks starts ends", 3, 0.3),
    Use("distances", "units origins|segments found", 2, 0.1),
)
def count(rows: Rows, marks: Array, first: Array, last: Array) -> Array:
    between = rank_of(rows, marks, last) - rank_of(rows, marks, first)
    return np.where((first >= 0) & (last >= first), between, BLANK)


def rank_of(rows: Rows, marks: Array, place: Array) -> Array:
    """Return the number that the index gives to the first mark at or after each place."""
    horizon = rows.table[2 + rows.text.marks[marks[:, 0], 3]]
    return np.asarray(rows.text.rank[marks, np.minimum(np.maximum(place, 0), horizon)], np.int64)


@operation("value -> value", "half of {0}", Use("paces", "counters", 2.5))
def half(rows: Rows, value: Array) -> Array:
    return np.where(is_number(value), value >> 1, BLANK)


@operation("value -> value", "twice {0}", Use("paces", "counters", 2.5))
def twice(rows: Rows, value: Array) -> Array:
    return np.where(np.abs(value) <= k.LARGEST // 2, value << 1, BLANK)
