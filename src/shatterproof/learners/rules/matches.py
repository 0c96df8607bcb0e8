"""Heads that find a place by what is written there: by a match, by a test, or by rank in sorted order."""

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.heads import ahead, count, nth, part_name, rank_of
from shatterproof.learners.rules.text import Rows


def _reach(rows: Rows, place: Array, marks: Array) -> tuple[Array, Array]:
    """Return the range of numbers of the marks that a walk from each place can get to."""
    first, fences = ahead(rows, place, marks, 0 * place), rows.text.marks[marks, 2]
    fence = ahead(rows, first, np.where(fences < 0, marks, fences), 0 * place)
    end = np.where((fences >= 0) & (fence >= 0), fence, np.where(place < rows.middle, rows.middle, rows.now))
    return rank_of(rows, marks, first) * (first >= 0), rank_of(rows, marks, end) * (first >= 0)


def listed(
    rows: Rows, place: Array, marks: Array
) -> tuple[Array, Array, Array, Array, Array, Array, Array, Array]:
    """Return what a compiled loop needs to go through the marks from each place on."""
    text = rows.text
    return text.select, text.positions, text.codes, text.marks, rows.now, marks, *_reach(rows, place, marks)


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
    return k.ranked(*listed(rows, place, marks), skip, 1)


@operation(
    "place mark value -> place",
    lambda place, mark, skip: f"the {nth(mark, skip, 'largest')} from {place} on",
    *_SORTS,
)
def largest(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    return k.ranked(*listed(rows, place, marks), skip, -1)


@operation(
    "place mark place -> place",
    "the next {1} from {0}, past those copied since {2}",
    Use("found", "starts units recent", 6, 0.15),
)
def uncopied(rows: Rows, place: Array, marks: Array, since: Array) -> Array:
    now = rank_of(rows, marks, rows.now[None])
    written = np.where(since >= 0, rank_of(rows, marks, since), now)
    return k.unmatched(*listed(rows, place, marks), written, now)


def _sift(rows: Rows, place: Array, marks: Array, key: Array, test: int) -> Array:
    """Find the next mark that passes a test, past as many that do as the chain has marks."""
    written = count(rows, marks, rows.middle[None], rows.now[None])
    return k.sift(*listed(rows, place, marks), written, key, test)


def _sifts(what: str, keys: str, share: float) -> tuple[str, str, Use]:
    words = f"the next {{1}} from {{0}} on that is {what}, past one for each in the chain"
    return "place mark value -> place", words, Use("found", f"starts items {keys}", 5, share)


@operation(*_sifts("not {2}", "fixed_reads", 0.05))
def unequal(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return _sift(rows, place, marks, key, k.UNEQUAL)


@operation(*_sifts("over {2}", "limits", 0.05))
def over(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return _sift(rows, place, marks, key, k.OVER)


@operation(*_sifts("under {2}", "limits", 0.05))
def under(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return _sift(rows, place, marks, key, k.UNDER)


@operation(*_sifts("a multiple of {2}", "periods", 0.02))
def multiple(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return _sift(rows, place, marks, key, k.MULTIPLE)


@operation(*_sifts("no multiple of {2}", "periods", 0.02))
def non_multiple(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return _sift(rows, place, marks, key, k.NON_MULTIPLE)


@operation(
    "place mark value -> place",
    lambda place, mark, skip: f"the {nth('distinct ' + mark, skip)} from {place} on",
    Use("found", "starts items zero|counters", 5, 0.03),
)
def novel(rows: Rows, place: Array, marks: Array, skip: Array) -> Array:
    return k.sift(*listed(rows, place, marks), skip, 0 * skip, k.NOVEL)


@operation(
    "place mark value -> place",
    "the {1} at which the total from {0} on passes {2}",
    Use("found", "starts items counters", 4, 0.03),
)
def covering(rows: Rows, place: Array, marks: Array, total: Array) -> Array:
    return k.sift(*listed(rows, place, marks), total, 0 * total, k.REPEATED)


@operation(
    "mark mark value -> place",
    lambda cut, mark, skip: f"the start of the chain's {nth(f'{part_name(cut)} without {mark}', skip)}",
    Use("hops", "dividers verdicts counters", 2, 0.1),
)
def part_without(rows: Rows, cut: Array, marks: Array, skip: Array) -> Array:
    """With a walk to the n-th landmark, this lets an answer gather the steps that had some verdict."""
    text = rows.text
    return k.part_without(text.rank, text.select, text.marks, rows.table, cut, marks, skip)


@operation(
    "mark value -> place",
    lambda cut, key: f"the head of the last earlier {part_name(cut)} that begins with {key}",
    Use("looked_up", "landmarks clues", 1, 0.1),
)
def part_led_by(rows: Rows, cut: Array, key: Array) -> Array:
    """Unlike a match, this passes over a variable where it is used, to where it was last set."""
    text = rows.text
    return k.part_led_by(text.positions, text.codes, text.rank, rows.table, cut, key)


@operation(
    "place mark value -> value",
    "how many of each {1} from {0} on are under {2}",
    Use("tallies", "starts items keys", 7, 0.05),
)
def count_under(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return k.count_beyond(*listed(rows, place, marks), key, -1)


@operation(
    "place mark value -> value",
    "how many of each {1} from {0} on are over {2}",
    Use("tallies", "starts items keys", 7, 0.05),
)
def count_over(rows: Rows, place: Array, marks: Array, key: Array) -> Array:
    return k.count_beyond(*listed(rows, place, marks), key, 1)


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
