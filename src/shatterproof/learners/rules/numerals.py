"""Numerals: numbers of any length, in any base, with their digits in either order and spaced or not."""

import operator
from collections.abc import Callable
from itertools import compress
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import operation, unbracketed
from shatterproof.learners.rules.text import Rows, is_number, values_of
from shatterproof.traces import Texts

MOST_DIGITS = 4200  # Python converts no more than 4,300 decimal digits
_MOST_BITS = 6 * MOST_DIGITS  # of any result, so that nested products cannot grow without end
Base = Annotated[int, Meta(ge=2, le=36)]
_FORMATS = {2: "b", 8: "o", 10: "d", 16: "x"}
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


class Style(Struct, frozen=True, forbid_unknown_fields=True):
    """How a numeral is written."""

    base: Base
    lowest_first: bool
    separator: Literal["", " ", ","]
    capitals: bool = False  # for the digits above 9

    def __str__(self) -> str:
        """Return what is unusual about the style, each part after a comma."""
        base = f"in base {self.base}" + " with capitals" * self.capitals
        parts = [base, "lowest digit first", f"with {self.separator!r} between digits"]
        return "".join(
            f", {part}" for part in compress(parts, [self.base != 10, self.lowest_first, self.separator])
        )

    def parse(self, text: str) -> int | None:
        """Return the number that `text` stands for, if any."""
        digits = text[:: (-1 if self.lowest_first else 1) * (1 + len(self.separator))]
        try:
            return int(digits, self.base) if len(digits) <= MOST_DIGITS else None
        except ValueError:
            return None

    def spell(self, number: int | None, width: int) -> str:
        """Write a number with at least `width` digits."""
        if number is None or not 0 <= width <= MOST_DIGITS:
            return ""
        if self.base == 10 and number.bit_length() > 3.33 * MOST_DIGITS:
            return ""
        digits = format(number, _FORMATS[self.base]) if self.base in _FORMATS else _in_base(number, self.base)
        digits = (digits.upper() if self.capitals else digits).zfill(width)[:: -1 if self.lowest_first else 1]
        return self.separator.join(digits) if self.separator else digits


def _in_base(number: int, base: int) -> str:
    rest, digits = abs(number), []
    while rest:
        rest, digit = divmod(rest, base)
        digits.append(_DIGITS[digit])
    return "-" * (number < 0) + ("".join(reversed(digits)) or "0")


def _line(numbers: list[int | None]) -> Array:
    return np.array([numbers], object)


def as_numerals(values: Array) -> Array:
    """Return Python's integers for the values that are numbers, and None for the others."""
    return np.where(is_number(values), values.astype(object), np.array(None))


def numeral_texts(rows: Rows, places: Array, style: Style) -> Texts:
    """Return the text of the numeral around each place."""
    separator = ord(style.separator) if style.separator else -1
    return rows.text.spans(*k.numeral_spans(rows.text.positions, rows.table, places, style.base, separator))


def _numeral_words(place: str, style: Style) -> str:
    whole = place.endswith(" number") and not style.separator
    return f"{place if whole else f'the digits around {place}'}{style}"


@operation("place -> numeral", _numeral_words, literal=Style)
def numeral(rows: Rows, place: Array, style: Style) -> Array:
    return _line(list(map(style.parse, numeral_texts(rows, place[0], style))))


@operation("value -> numeral", "{0}")
def widened(rows: Rows, value: Array) -> Array:
    return as_numerals(value)


def _combined(combine: Callable[[int, int], int | None], a: Array, b: Array) -> Array:
    pairs = zip(a[0].tolist(), b[0].tolist(), strict=True)
    results = (None if x is None or y is None else combine(x, y) for x, y in pairs)
    return _line([None if n is None or n.bit_length() > _MOST_BITS else n for n in results])


@operation("numeral numeral -> numeral", "({0} + {1})")
def long_sum(rows: Rows, a: Array, b: Array) -> Array:
    return _combined(operator.add, a, b)


@operation("numeral numeral -> numeral", "({0} - {1})")
def long_difference(rows: Rows, a: Array, b: Array) -> Array:
    return _combined(operator.sub, a, b)


@operation("numeral numeral -> numeral", "({0} * {1})")
def long_product(rows: Rows, a: Array, b: Array) -> Array:
    return _combined(operator.mul, a, b)


def _powers(base: int, exponents: Array) -> Array:
    return _line([base**n if 0 <= n <= MOST_DIGITS else None for n in exponents[0].tolist()])


@operation("numeral value -> numeral", "({0} * {2} ^ {1})", literal=Base)
def shifted(rows: Rows, number: Array, places: Array, base: int) -> Array:
    return _combined(operator.mul, number, _powers(base, places))


@operation("numeral value -> numeral", "{0} without its last {1} digits", literal=Base)
def shortened(rows: Rows, number: Array, places: Array, base: int) -> Array:
    """Blank once no digit is left."""
    powers = _powers(base, np.maximum(places, 0))
    return _combined(lambda x, power: x // power if x >= power or power == 1 else None, number, powers)


@operation("numeral value -> numeral", "the last {1} digits of {0}", literal=Base)
def last_digits(rows: Rows, number: Array, places: Array, base: int) -> Array:
    return _combined(lambda x, power: x % power if power > 1 else None, number, _powers(base, places))


def _write(rows: Rows, number: Array, width: Array, style: Style) -> Texts:
    return Texts.of(list(map(style.spell, number[0].tolist(), width[0].tolist(), strict=True)))


@operation(
    "numeral value -> value",
    lambda number, width, style: (
        f"{unbracketed(number)}{style}" + ("" if width == "0" else f", padded to {width} digits")
    ),
    literal=Style,
    write=_write,
)
def written(rows: Rows, number: Array, width: Array, style: Style) -> Array:
    values = values_of(_write(rows, number, width, style))
    return np.where(values == k.END, k.BLANK, values)[None]
