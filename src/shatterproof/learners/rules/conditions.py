"""Tests: the conditions under which a rule applies. Their words say what holds, then what holds if not."""

from shatterproof.learners.rules._kernels import BLANK, FIRST_SHIFT, WORD, Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.heads import count
from shatterproof.learners.rules.text import Rows, is_number


@operation(
    "value value -> test",
    "{0} is {1}|{0} is not {1}",
    Use("tests", "compared compared", 2.5, 2),
    symmetric=True,
)
def equal(rows: Rows, a: Array, b: Array) -> Array:
    return a == b  # type: ignore[no-any-return]


@operation(
    "value value -> test",
    "{0} < {1}|not {0} < {1}",
    Use("tests", "compared compared", 3, 3),
    Use("tests", "compared|terms thresholds", 2, 1),
    Use("tests", "compared|terms odd_thresholds", 2, 0.5),
)
def less(rows: Rows, a: Array, b: Array) -> Array:
    return (a < b) & (a != BLANK)  # type: ignore[no-any-return]


@operation("value -> test", "{0} is a number|{0} is not a number", Use("tests", "values", 3, 0.5))
def numeric(rows: Rows, value: Array) -> Array:
    return is_number(value)


@operation("value -> test", "{0} is a word|{0} is not a word", Use("tests", "values", 3.5, 0.5))
def wordlike(rows: Rows, value: Array) -> Array:
    first = (value - WORD) >> FIRST_SHIFT | 32
    return (value >= WORD) & (first >= ord("a")) & (first <= ord("z"))  # type: ignore[no-any-return]


@operation("mark -> test", "the chain has had {0}|the chain has had no {0}", Use("tests", "dividers", 2))
def met(rows: Rows, marks: Array) -> Array:
    return count(rows, marks, rows.middle[None], rows.now[None]) > 0
