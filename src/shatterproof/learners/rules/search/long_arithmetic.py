"""Leaves that write the sum, difference or product of two numerals, found by undoing the operation."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.numerals import Style, numeral_texts
from shatterproof.learners.rules.search.bank import Bank, Pool
from shatterproof.learners.rules.search.proposals import Leaf
from shatterproof.learners.rules.text import is_number
from shatterproof.traces import Indices

_PROBES, _PLACES, _SMALL_OPERANDS = 8, 32, 60


class _Operand(NamedTuple):
    numbers: tuple[int | None, ...]  # at the probes
    pool: Pool
    member: int
    style: Style | None  # None for a member that is a value, not a place

    def leaf(self) -> Leaf:
        member, bits = self.pool.expression(self.member), self.pool.bits[self.member]
        return Leaf(
            Expr("numeral", member, literal=self.style) if self.style else Expr("widened", member), bits
        )


def long_arithmetic(bank: Bank, chosen: Indices, thorough: bool) -> Iterator[Leaf]:
    """Yield the operations that explain half of the longest pieces. `thorough` lets heads be operands."""
    lengths = bank.pieces.lengths[chosen]
    probes = chosen[lengths >= max(2, np.sort(lengths)[len(lengths) // 4])][:_PROBES]
    texts = list(bank.pieces.take(probes).texts())
    if not any(character.isdigit() for text in texts for character in text):
        return
    separator = next((mark for mark in " ," if any(mark in text for text in texts)), "")
    for base, between, lowest_first in product(
        _bases(texts), dict.fromkeys([separator, "", " "]), (False, True)
    ):
        operands = _numerals(bank, probes, Style(base, lowest_first, between))  # type: ignore[arg-type]
        long = len(operands)
        operands += _small_operands(bank, probes) if thorough else []
        for style in (Style(base, order, separator) for order in (False, True)):  # type: ignore[arg-type]
            votes = _votes([style.parse(text) for text in texts], operands, long, base)
            bank.sample.work += 100 * len(operands) * len(texts)
            for (name, i, j), count in votes.most_common(2):
                if 2 * count > len(probes):
                    a, b = operands[i].leaf(), operands[j].leaf()
                    inner = Leaf(Expr(name, a.expression, b.expression), 2 + a.bits + b.bits + (base != 10))
                    yield _aligned(bank, chosen, inner, style)


def _bases(texts: list[str]) -> list[int]:
    least = 1 + max(
        int(character, 36) if character.isascii() and character.isalnum() else 0
        for text in texts
        for character in text
    )
    return [
        base
        for base in dict.fromkeys([10, 2, 16 if least > 10 else 8, least, least + 1])
        if max(2, least) <= base <= 36
    ]


def _numerals(bank: Bank, probes: Indices, style: Style) -> list[_Operand]:
    spots = bank["spots"]
    places = spots.values[:_PLACES].take(probes, axis=1)
    rows = bank.rows.take(np.tile(probes, len(places)))
    texts = list(numeral_texts(rows, places.ravel(), style))
    operands: dict[tuple[str, ...], _Operand] = {}
    for member in range(len(places)):
        line = tuple(texts[member * len(probes) : (member + 1) * len(probes)])
        if line not in operands and max(map(len, line)) > 1:
            operands[line] = _Operand(tuple(map(style.parse, line)), spots, member, style)
    return list(operands.values())


def _small_operands(bank: Bank, probes: Indices) -> list[_Operand]:
    pool = bank["numbers"]
    values = pool.values[:_SMALL_OPERANDS].take(probes, axis=1)
    lines = np.where(is_number(values), values.astype(object), None).tolist()
    return [_Operand(tuple(line), pool, member, None) for member, line in enumerate(lines)]


def _votes(
    results: list[int | None], operands: list[_Operand], long: int, base: int
) -> Counter[tuple[str, int, int]]:
    """Count the probes that each operation explains, its first operand being among the first `long`."""
    votes: Counter[tuple[str, int, int]] = Counter()
    for probe, result in enumerate(results):
        holders = defaultdict(list)
        for j, operand in enumerate(operands):
            holders[operand.numbers[probe]].append(j)
        for i, operand in enumerate(operands[:long]):
            if result is None or (a := operand.numbers[probe]) is None:
                continue
            needed = [("long_sum", result - a), ("long_difference", a - result)]
            if a and result % a == 0:
                needed += [("long_product", factor) for factor in _unshifted(result // a, base)]
            votes.update((name, i, j) for name, b in needed for j in holders.get(b, ()))
    return votes


def _unshifted(number: int, base: int) -> Iterator[int]:
    yield number
    while number and number % base == 0:
        number //= base
        yield number


def _aligned(bank: Bank, chosen: Indices, inner: Leaf, style: Style) -> Leaf:
    """Write a result, shifted and padded with as many zeros as the pieces have."""
    shifts, widths = {}, {}
    results = inner.expression.evaluate(bank.rows)[chosen].tolist()
    for row, text, result in zip(chosen.tolist(), bank.pieces.take(chosen).texts(), results, strict=True):
        if (number := style.parse(text)) is None:
            continue
        if number and result in (unshifted := list(_unshifted(number, style.base))):
            shifts[row] = unshifted.index(result)
        if len(text) > len(style.spell(number, 0)):
            widths[row] = len(text[:: 1 + len(style.separator)])
    shift, width = _amount(bank, shifts), _amount(bank, widths if len(widths) > 0.03 * len(chosen) else {})
    number = (
        Expr("shifted", inner.expression, shift.expression, literal=style.base)
        if shift.bits
        else inner.expression
    )
    return Leaf(
        Expr("written", number, width.expression, literal=style), inner.bits + shift.bits + width.bits
    )


def _amount(bank: Bank, wanted: dict[int, int]) -> Leaf:
    """Return the constant, or the counter plus a constant, that best gives the amount wanted at each row."""
    amounts = np.array(list(wanted.values()), np.int64)
    if np.count_nonzero(amounts) <= 0.03 * len(amounts):
        return Leaf(constant(0), 0)
    pool = bank["zero|counters|sizes"]
    gaps: Array = amounts - pool.values.take(list(wanted), axis=1)
    offsets = np.sort(gaps, axis=1)[:, len(amounts) // 2]
    bits = pool.bits + 2 * np.log2(1 + np.abs(offsets))
    best = int(np.argmax(10 * (gaps == offsets[:, None]).sum(axis=1) - bits))
    counter, offset = pool.expression(best), constant(int(offsets[best]))
    return Leaf(
        offset if counter == constant(0) else Expr("add", counter, offset) if offsets[best] else counter,
        bits[best],
    )
