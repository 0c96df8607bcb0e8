"""Leaves: what a rule writes, when it is not simply what a head reads."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from shatterproof.learners.rules._kernels import BLANK, LARGEST, Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.text import Rows, is_number, value_of, values_of
from shatterproof.traces import Texts


def quoted(text: str | None) -> str:
    """Return a constant in words."""
    if text is None:
        return "blank"
    return (
        text if text.removeprefix("-").isdecimal() and text.isascii() else repr(text) if text else "the end"
    )


def _repeat(rows: Rows, text: str | None) -> Texts:
    once = Texts.of([text or ""]).tokens
    return Texts(np.tile(once, len(rows)), np.arange(len(rows) + 1) * len(once))


@operation("-> value", quoted, literal=str | None, write=_repeat)
def fixed(rows: Rows, text: str | None) -> Array:
    return np.full((1, len(rows)), value_of(text))


def _kept(result: Array, defined: Array | bool) -> Array:
    return np.where(defined & is_number(result), result, BLANK)


@operation("value value -> value", "({0} or else {1})")
def first_of(rows: Rows, a: Array, b: Array) -> Array:
    return np.where(a == BLANK, b, a)


def _terms(a: Array, b: Array) -> tuple[Array, Array, Array]:
    """In a sum, anything else beside a number counts as 0. That lines up numbers of unequal length."""
    known_a, known_b = is_number(a), is_number(b)
    return a * known_a, b * known_b, known_a | known_b


@operation(
    "value value -> value",
    "({0} + {1})",
    Use("steps", "counters|paces offsets", 0),
    Use("steps", "counters counters", 4, 0.02),
    Use("spellings", "spelled offsets", 0),
    Use("indices", "counters amounts", 0, 0.02),
    Use("terms", "numbers numbers", 2, 1),
    symmetric=True,
)
def add(rows: Rows, a: Array, b: Array) -> Array:
    a, b, defined = _terms(a, b)
    return _kept(a + b, defined)


@operation(
    "value value -> value",
    "({0} - {1})",
    Use("steps", "counters|paces offsets", 0),
    Use("steps", "counters|sizes counters", 4, 0.05),
    Use("indices", "keys offsets", 0, 0.02),
    Use("terms", "numbers numbers", 2.5, 0.7),
)
def subtract(rows: Rows, a: Array, b: Array) -> Array:
    a, b, defined = _terms(a, b)
    return _kept(a - b, defined)


@operation(
    "value value -> value",
    "({0} * {1})",
    Use("terms", "numbers numbers", 2.5, 1),
    Use("formulas", "terms numbers", 3, 0.3),
    symmetric=True,
)
def multiply(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(a * b, is_number(a) & is_number(b) & (np.abs(a.astype(np.float64) * b) < 2 * LARGEST))


def _divisor(a: Array, b: Array) -> tuple[Array, Array]:
    defined = is_number(a) & is_number(b) & (b != 0)
    return np.where(defined, b, 1), defined


@operation(
    "value value -> value",
    "({0} div {1})",
    Use("terms", "numbers numbers", 3, 0.3),
    Use("formulas", "terms numbers", 3, 0.5),
)
def divide(rows: Rows, a: Array, b: Array) -> Array:
    b, defined = _divisor(a, b)
    return _kept(a // b, defined)


@operation(
    "value value -> value",
    "({0} mod {1})",
    Use("steps", "counters sizes|periods", 3, 0.05),
    Use("terms", "numbers numbers", 3, 0.3),
    Use("formulas", "terms numbers", 3, 0.5),
)
def modulo(rows: Rows, a: Array, b: Array) -> Array:
    b, defined = _divisor(a, b)
    return _kept(a % b, defined)


@operation(
    "value value -> value",
    "max({0}, {1})",
    Use("terms", "numbers numbers", 3, 0.3),
    Use("formulas", "terms numbers", 3.5, 0.3),
    symmetric=True,
)
def larger(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(np.maximum(a, b), True)


@operation(
    "value value -> value",
    "min({0}, {1})",
    Use("terms", "numbers numbers", 3, 0.3),
    Use("formulas", "terms numbers", 3.5, 0.3),
    symmetric=True,
)
def smaller(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(np.where((a == BLANK) | (b == BLANK), np.maximum(a, b), np.minimum(a, b)), True)


@operation("value value -> value", "|{0} - {1}|", Use("terms", "numbers numbers", 4, 0.15), symmetric=True)
def distance(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(np.abs(a - b), is_number(a) & is_number(b))


_RARELY = Use("formulas", "numbers numbers", 6, 0.1)


@operation("value value -> value", "gcd({0}, {1})", _RARELY, symmetric=True)
def common_divisor(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(np.gcd(a, b), is_number(a) & is_number(b))


@operation("value value -> value", "({0} ^ {1})", _RARELY)
def power(rows: Rows, a: Array, b: Array) -> Array:
    defined = is_number(a) & is_number(b) & (b >= 0) & (b * np.log2(np.maximum(1, np.abs(a))) < 61)
    return _kept(a ** (b * defined), defined)


@operation("value value -> value", "({0} xor {1})", _RARELY, symmetric=True)
def bitwise_xor(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(a ^ b, is_number(a) & is_number(b))


@operation("value value -> value", "({0} bitwise-and {1})", _RARELY, symmetric=True)
def bitwise_and(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(a & b, is_number(a) & is_number(b))


@operation("value value -> value", "({0} bitwise-or {1})", _RARELY, symmetric=True)
def bitwise_or(rows: Rows, a: Array, b: Array) -> Array:
    return _kept(a | b, is_number(a) & is_number(b))


@operation(
    "value value -> value",
    "digit no. {1} of {0}, lowest first",
    Use("formulas", "terms counters", 4, 0.5),
)
def digit(rows: Rows, number: Array, which: Array) -> Array:
    defined = is_number(number) & (which >= 0) & (which < 18)
    return _kept(np.abs(number) // 10 ** (which * defined) % 10, defined)


def _write_padded(rows: Rows, number: Array, width: int) -> Texts:
    return Texts.of([f"{value:0{width}}" if abs(value) <= LARGEST else "" for value in number[0].tolist()])


@operation(
    "value -> value",
    "{0} padded to {1} digits",
    literal=Annotated[int, Meta(ge=1, le=18)],
    write=_write_padded,
)
def padded(rows: Rows, number: Array, width: int) -> Array:
    return np.where(is_number(number), values_of(_write_padded(rows, number, width)), BLANK)
