"""Figures: numbers as people write them, with a decimal point, commas between thousands, or padding.

A figure's value is its digits alone, so 1.75 is 175 and sums of prices are sums of whole numbers.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from shatterproof.compiling import kernel
from shatterproof.learners.rules._kernels import BLANK, DIGIT, FIGURE, LARGEST, Array
from shatterproof.learners.rules.expressions import Use, operation, unbracketed
from shatterproof.learners.rules.text import Rows, is_number, values_of
from shatterproof.traces import Texts

MOST_DECIMALS, MOST_WIDTH = 18, 80
_POINT, _COMMA, _MINUS = map(ord, ".,-")


class Format(Struct, frozen=True, forbid_unknown_fields=True):
    """How a figure is written.

    >>> Format(decimals=2, commas=True, width=10).spell(-123456)
    ' -1,234.56'
    """

    decimals: Annotated[int, Meta(ge=0, le=MOST_DECIMALS)]
    commas: bool
    width: Annotated[int, Meta(ge=0, le=MOST_WIDTH)]

    def __str__(self) -> str:
        """Return what is unusual about the format, each part after a comma."""
        return (
            f", with a point before the last {self.decimals} digits" * bool(self.decimals)
            + ", with commas between thousands" * self.commas
            + f", right-aligned in {self.width} characters" * bool(self.width)
        )

    def spell(self, number: int) -> str:
        """Write a number."""
        whole, fraction = divmod(abs(number), 10**self.decimals)
        text = "-" * (number < 0) + format(whole, "," * self.commas)
        return (f"{text}.{fraction:0{self.decimals}}" if self.decimals else text).rjust(self.width)


@operation(
    "place -> value",
    "the digits of the figure at {0}",
    Use("figures", "spots", 0, 0.5),
    Use("figures", "pointers|parallels", 0, 1),
    Use("figures", "entries", 0, 0.5),
)
def figure(rows: Rows, place: Array) -> Array:
    """Blank unless a figure begins at the place."""
    return _read(rows.text.positions, rows.table, place)


def _write(rows: Rows, number: Array, form: Format) -> Texts:
    return Texts.of([form.spell(value) if abs(value) <= LARGEST else "" for value in number[0].tolist()])


@operation(
    "value -> value", lambda number, form: f"{unbracketed(number)}{form}", literal=Format, write=_write
)
def formatted(rows: Rows, number: Array, form: Format) -> Array:
    return np.where(is_number(number), values_of(_write(rows, number, form)), BLANK)


@kernel
def _read(positions: Array, rows: Array, places: Array) -> Array:
    tokens, flags, begin = positions[0], positions[1], positions[2]
    values = np.full(places.shape, BLANK, np.int64)
    for line in range(len(places)):
        for r in range(places.shape[1]):
            first = places[line, r]
            if not 0 <= first < rows[2, r] or not flags[first] & FIGURE:
                continue
            number, end = 0, rows[1 if first < rows[1, r] else 2, r]
            for p in range(first, end):
                if flags[p] & DIGIT:
                    number = number * 10 + tokens[p] - 48 if 0 <= number <= LARGEST // 10 else BLANK
                elif (tokens[p] != _POINT and tokens[p] != _COMMA) or not flags[p - 1] & DIGIT:
                    break
            negative = begin[first] == first - 1 and tokens[first - 1] == _MINUS
            values[line, r] = -number if negative and number != BLANK else number
    return values
