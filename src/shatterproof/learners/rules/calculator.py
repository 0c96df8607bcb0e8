"""Leaves that work out what the text has spelled out: a formula, or the total of a list."""

import numpy as np

from shatterproof.compiling import kernel
from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import BLANK, LARGEST, Array, Integer
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.matches import listed
from shatterproof.learners.rules.text import Rows

_OPEN, _CLOSE, _STAR, _PLUS, _MINUS, _SPACE, _CROSS, _DOT = map(ord, "()*+- \xd7\xb7")
_REACH, _DEEPEST = 24, 32  # characters between a formula and its result; brackets within brackets


@operation(
    "place -> value",
    lambda place: "the value of the last formula" + ("" if place == "here" else f" before {place}"),
    Use("tallies", "here", 8),
)
def worked_out(rows: Rows, place: Array) -> Array:
    """A formula has whole numbers, +, -, * and round brackets."""
    return _formulas(rows.text.tokens, rows.table, place)


@operation(
    "place mark -> value", "the total of each {1} from {0} on", Use("tallies", "starts items", 7, 0.05)
)
def total(rows: Rows, place: Array, marks: Array) -> Array:
    return k.totals(*listed(rows, place, marks))


@kernel
def _formulas(tokens: Array, rows: Array, places: Array) -> Array:
    values, outer = np.full(places.shape, BLANK, np.int64), np.empty((_DEEPEST, 2), np.int64)
    for line in range(len(places)):
        for r in range(places.shape[1]):
            place = places[line, r]
            for p in range(place - 1, max(rows[0, r], place - _REACH) - 1, -1):
                if _ends_operand(tokens[p]):
                    values[line, r] = _backwards(tokens, rows[1 if p >= rows[1, r] else 0, r], p, outer)
                    break
    return values


@kernel
def _ends_operand(token: Integer) -> bool:
    return bool(48 <= token <= 57 or token == _CLOSE)


@kernel
def _backwards(tokens: Array, first: Integer, p: Integer, outer: Array) -> Integer:
    """Read from `p` leftwards for as long as the text is a formula, as a sum of products."""
    summed, product, depth, wants_operand = 0, 1, 0, True
    while p >= first:
        token = tokens[p]
        factor: Integer = 1
        p -= 1
        if token == _SPACE:
            continue
        if wants_operand and token == _CLOSE and depth < _DEEPEST:
            outer[depth, 0], outer[depth, 1] = summed, product
            summed, product, depth = 0, 1, depth + 1
        elif wants_operand and 48 <= token <= 57:
            factor, weight, wants_operand = token - 48, 10, False
            while p >= first and 48 <= tokens[p] <= 57:
                if weight > LARGEST:
                    return BLANK
                factor, weight, p = factor + weight * (tokens[p] - 48), 10 * weight, p - 1
        elif wants_operand:
            return BLANK
        elif token == _OPEN and depth:
            depth -= 1
            factor, summed, product = summed + product, outer[depth, 0], outer[depth, 1]
        elif token in (_PLUS, _MINUS, _STAR, _CROSS, _DOT):
            while p >= first and tokens[p] == _SPACE:
                p -= 1
            wants_operand = p >= first and _ends_operand(tokens[p])  # or else this is the operand's sign
            product *= -1 if token == _MINUS else 1
            if wants_operand and token in (_PLUS, _MINUS):
                summed, product = summed + product, 1
        else:
            break
        if abs(float(product) * factor) > 2 * LARGEST or abs(summed) > LARGEST:
            return BLANK
        product *= factor
    return BLANK if wants_operand or abs(summed + product) > LARGEST else summed + product
