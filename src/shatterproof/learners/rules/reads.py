"""What heads read at a place: the lexeme, the character, its kind or its length."""

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.heads import ahead, nth
from shatterproof.learners.rules.text import Rows
from shatterproof.traces import Texts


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
        Use("moving_reads", "pointers|parallels|beside", bits, 5),
        Use("found_reads", "found|beside_found", bits, 2),
        Use("found_reads", "entries", bits, 2),
    )


@operation("place -> value", "{0}", *_reads(0), write=_copy_lexeme)
def lexeme(rows: Rows, place: Array) -> Array:
    return k.read(rows.text.positions, rows.text.codes, rows.now, place, True)


@operation("place -> value", "the character at {0}", *_reads(0.25))
def character(rows: Rows, place: Array) -> Array:
    return k.read(rows.text.positions, rows.text.codes, rows.now, place, False)


@operation(
    "place -> value",
    "the number at {0}",
    Use("fixed_reads", "spots", 1.5, 0.1),
    Use("moving_reads", "pointers", 1.5, 0.1),
)
def number(rows: Rows, place: Array) -> Array:
    """Unlike `lexeme`, this reads 07 as 7."""
    return k.read_number(rows.text.positions, rows.now, place)


@operation(
    "place mark -> value", "the characters from {0} to the next {1}", Use("lengths", "pointers runs", 2, 0.1)
)
def stretch(rows: Rows, place: Array, marks: Array) -> Array:
    following = ahead(rows, place, marks, np.ones_like(place))
    return np.where((place >= 0) & (following >= 0), following - place, BLANK)


@operation("place -> value", "the kind of {0}")
def shape(rows: Rows, place: Array) -> Array:
    """Like `lexeme`, but all numbers are alike, as are all words and signs that are data."""
    return k.read(rows.text.positions, rows.text.shapes, rows.now, place, True)


@operation("place -> value", "the class of {0}")
def rough_shape(rows: Rows, place: Array) -> Array:
    """Like `shape`, but keywords are words too: a word that is being spelled may look like one."""
    shapes = shape(rows, place)
    return np.where(
        (shapes != BLANK) & (rows.text.flags[np.maximum(place, 0)] & k.LETTER > 0), k.ANY_WORD, shapes
    )


@operation(
    "place -> value", "the length of {0}", Use("sizes", "spots", 3, 0.05), Use("lengths", "pointers", 3, 0.05)
)
def length(rows: Rows, place: Array) -> Array:
    first, stop = _span(rows, place)
    return np.where(stop > 0, stop - first, BLANK)


_SPELLINGS = (
    Use("beside", "pointers|parallels spellings", 1.5, 0.3),
    Use("beside", "spots counters", 2.25, 0.15),
    Use("found", "spots indices", 3, 0.2),
)


@operation(
    "place value -> place", lambda place, skip: f"the {nth('character', skip)} of {place}", *_SPELLINGS
)
def within(rows: Rows, place: Array, skip: Array) -> Array:
    first, stop = _span(rows, place)
    return np.where((skip >= 0) & (skip < stop - first), first + skip, BLANK)


@operation(
    "place value -> place",
    lambda place, skip: f"the {nth('character', skip, 'last')} of {place}",
    *_SPELLINGS,
)
def within_from_end(rows: Rows, place: Array, skip: Array) -> Array:
    first, stop = _span(rows, place)
    return np.where((skip >= 0) & (skip < stop - first), stop - 1 - skip, BLANK)
