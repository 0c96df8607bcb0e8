"""Leaves that write the sum, difference or product of two numerals, found by undoing the operation."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.numerals import Style, numeral_texts
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.proposals import Leaf
from shatterproof.learners.rules.text import is_number
from shatterproof.traces import Indices

_PROBES, _PLACES = 8, 32


class _Operands:
    """Candidate operands, to be looked up by their number at each probe."""

    def __init__(self, lines: list[list[int | None]], leaf: Callable[[int], Leaf]) -> None:
        self.lines, self.leaf = lines, leaf
        self.holders: dict[tuple[int, int | None], list[int]] = defaultdict(list)
        for member, line in enumerate(lines):
            for probe, number in enumerate(line):
                self.holders[probe, number].append(member)


def long_arithmetic(bank: Bank, chosen: Indices, thorough: bool) -> Iterator[Leaf]:
    """Yield the operations that explain half of the longest pieces. `thorough` lets heads be operands."""
    lengths = bank.pieces.lengths[chosen]
    probes = chosen[lengths >= max(2, np.sort(lengths)[len(lengths) // 4])]
    probes = np.union1d(
        probes[: _PROBES // 2], probes[-_PROBES // 2 :]
    )  # the last ones refuted an earlier list
    texts = list(bank.pieces.take(probes).texts())
    if not any(character.isdigit() for text in texts for character in text):
        return
    separator = next((mark for mark in " ," if any(mark in text for text in texts)), "")
    small = [_small_operands(bank, probes)] if thorough else []
    for base, between, lowest_first in product(
        _bases(texts), dict.fromkeys([separator, "", " "]), (False, True)
    ):
        long = _numerals(bank, probes, Style(base, lowest_first, between))  # type: ignore[arg-type]
        for order, seconds in product((False, True), [long, *small]):
            style = Style(base, order, separator)  # type: ignore[arg-type]
            votes = _votes([style.parse(text) for text in texts], long, seconds, base)
            bank.sample.work += 1000 * len(long.lines)
            for (name, i, j), count in votes.most_common(3):
                if 2 * count > len(probes):
                    a, b = long.leaf(i), seconds.leaf(j)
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


def _numerals(bank: Bank, probes: Indices, style: Style) -> _Operands:
    spots = bank["spots"]
    places = spots.values[:_PLACES].take(probes, axis=1)
    texts = list(numeral_texts(bank.rows.take(np.tile(probes, len(places))), places.ravel(), style))
    firsts: dict[tuple[str, ...], int] = {}
    for member in range(len(places)):
        if max(map(len, line := tuple(texts[member * len(probes) : (member + 1) * len(probes)]))) > 1:
            firsts.setdefault(line, member)
    pool = spots.take(np.array(list(firsts.values()), np.int64))
    lines = [list(map(style.parse, line)) for line in firsts]
    return _Operands(lines, lambda i: Leaf(Expr("numeral", pool.expression(i), literal=style), pool.bits[i]))


def _small_operands(bank: Bank, probes: Indices) -> _Operands:
    pool = bank["numbers"]
    pool = pool.take(np.flatnonzero((pool.values > 1).any(axis=1))[: 2 * bank.effort])
    values = pool.values.take(probes, axis=1)
    lines = np.where(is_number(values), values.astype(object), None).tolist()
    return _Operands(lines, lambda i: Leaf(Expr("widened", pool.expression(i)), pool.bits[i]))


def _votes(
    results: list[int | None], firsts: _Operands, seconds: _Operands, base: int
) -> Counter[tuple[str, int, int]]:
    """Count the probes that each operation on a first and a second operand explains."""
    votes: Counter[tuple[str, int, int]] = Counter()
    for (probe, result), (i, line) in product(enumerate(results), enumerate(firsts.lines)):
        if result is None or (a := line[probe]) is None:
            continue
        needed = [("long_sum", result - a), ("long_difference", a - result)]
        if a and result % a == 0:
            needed += [("long_product", factor) for factor in _unshifted(result // a, base)]
        votes.update((name, i, j) for name, b in needed for j in seconds.holders.get((probe, b), ()))
    return Counter(dict(sorted(votes.items(), key=lambda vote: vote[0][1:])))  # ties go to the cheapest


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
