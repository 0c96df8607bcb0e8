"""Leaves that write a numeral: a sum, difference or product, or some of the digits of one.

They are found by undoing the operation on a few pieces, the *probes*, and looking up what is left.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.numerals import Style, as_numerals, numeral_texts
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.proposals import Leaf
from shatterproof.traces import Indices

_PROBES, _PLACES, _SUMMANDS = 8, 32, 8
_NONE = Leaf(constant(0), 0)
_Line = list[int | None]  # a number for each probe


class _Operands:
    """Candidate operands, to be looked up by their number at each probe."""

    def __init__(self, lines: list[_Line], leaf: Callable[[int], Leaf]) -> None:
        self.lines, self.leaf = lines, leaf
        self.holders: dict[tuple[int, int | None], list[int]] = defaultdict(list)
        for member, line in enumerate(lines):
            for probe, number in enumerate(line):
                self.holders[probe, number].append(member)


def long_arithmetic(bank: Bank, chosen: Indices, thorough: bool) -> Iterator[Leaf]:
    """Yield the operations that explain half of the longest pieces.

    If `thorough`, the second operand is any value or a sum of two numerals. Otherwise it is a numeral.
    """
    lengths = bank.pieces.lengths[chosen]
    probes = chosen[lengths >= max(2, np.sort(lengths)[len(lengths) // 4])]
    probes = np.union1d(probes[: _PROBES // 2], probes[-_PROBES // 2 :])  # the last refuted an earlier list
    texts = list(bank.pieces.take(probes).texts())
    if not any(character.isdigit() for text in texts for character in text):
        return
    separator: Any = next((mark for mark in " ," if any(mark in text for text in texts)), "")
    capitals = any(text.isupper() for text in texts)
    small = _small_operands(bank, probes) if thorough else None
    for base, between, lowest_first in product(
        _bases(texts), dict.fromkeys([separator, "", " "]), (False, True)
    ):
        long = _numerals(bank, probes, Style(base, lowest_first, between))
        for order in (False, True) if long.lines else ():
            style = Style(base, order, separator, capitals)
            results = [style.parse(text) for text in texts]
            bank.sample.work += 1000 * len(long.lines)
            for seconds in (small, _sums(long)) if small else (long,):
                for inner in _operations(results, long, seconds, base):
                    yield _aligned(bank, chosen, inner, style)
            if separator and not thorough:
                yield from _parts(bank, chosen, texts, long, style)


def _bases(texts: list[str]) -> list[int]:
    digits = (int(sign, 36) for text in texts for sign in text if sign.isascii() and sign.isalnum())
    least = 1 + max(digits, default=0)
    likely = dict.fromkeys([10, 2, 16 if least > 10 else 8, least, least + 1])
    return [base for base in likely if max(2, least) <= base <= 36]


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
    lines = as_numerals(pool.values.take(probes, axis=1)).tolist()
    return _Operands(lines, lambda i: Leaf(Expr("widened", pool.expression(i)), pool.bits[i]))


def _sums(operands: _Operands) -> _Operands:
    pairs = list(combinations(range(min(len(operands.lines), _SUMMANDS)), 2))
    lines = [
        [
            None if a is None or b is None else a + b
            for a, b in zip(*(operands.lines[i] for i in pair), strict=True)
        ]
        for pair in pairs
    ]
    return _Operands(
        lines, lambda i: _applied("long_sum", operands.leaf(pairs[i][0]), operands.leaf(pairs[i][1]))
    )


def _applied(name: str, a: Leaf, b: Leaf, literal: int | None = None) -> Leaf:
    return Leaf(Expr(name, a.expression, b.expression, literal=literal), 2 + a.bits + b.bits)


def _operations(
    results: _Line, firsts: _Operands, seconds: _Operands, base: int, moduli: list[int] | None = None
) -> Iterator[Leaf]:
    """Yield the operations on a first and a second operand that explain most of the probes.

    With `moduli`, one for each probe, the results and the second operands are remainders.
    """
    votes: Counter[tuple[int, int, str]] = Counter()
    for (probe, result), (i, line) in product(enumerate(results), enumerate(firsts.lines)):
        if result is None or (a := line[probe]) is None:
            continue
        needed = [("long_sum", result - a), ("long_difference", a - result)]
        if moduli:
            needed = [(name, b % moduli[probe]) for name, b in needed]
        elif a and result % a == 0:
            needed += [("long_product", factor) for factor in _unshifted(result // a, base)]
        votes.update((i, j, name) for name, b in needed for j in seconds.holders.get((probe, b), ()))
    for i, j, name in sorted(votes, key=lambda vote: (-votes[vote], vote))[:3]:
        if 2 * votes[i, j, name] > len(results):
            leaf = _applied(name, firsts.leaf(i), seconds.leaf(j))
            yield leaf._replace(bits=leaf.bits + (base != 10))


def _unshifted(number: int, base: int) -> Iterator[int]:
    yield number
    while number and number % base == 0:
        number //= base
        yield number


def _parts(
    bank: Bank, chosen: Indices, texts: list[str], operands: _Operands, style: Style
) -> Iterator[Leaf]:
    """Yield the first digits of an operand, which may be all of them, and the last digits of a result."""
    plain, results = Style(style.base, False, ""), [style.parse(text) for text in texts]
    widths = dict(zip(chosen.tolist(), _widths(bank.pieces.lengths[chosen], style).tolist(), strict=True))
    for i, line in enumerate(operands.lines):
        pairs = ((plain.spell(a, 0), plain.spell(b, 0)) for a, b in zip(line, results, strict=True))
        if 2 * sum(whole.startswith(part or "?") for whole, part in pairs) > len(texts):
            leaf = operands.leaf(i)
            wholes = leaf.expression.evaluate(bank.rows).tolist()
            dropped = _amount(bank, {row: len(plain.spell(wholes[row], 0)) - n for row, n in widths.items()})
            yield _written(
                _applied("shortened", leaf, dropped, style.base) if dropped.bits else leaf, _NONE, style
            )
    moduli = [style.base ** int(_widths(len(text), style)) for text in texts]
    ends = [
        [None if n is None else n % m for n, m in zip(line, moduli, strict=True)] for line in operands.lines
    ]
    for inner in _operations(results, operands, _Operands(ends, operands.leaf), style.base, moduli):
        kept = _amount(bank, widths)
        yield _written(_applied("last_digits", inner, kept, style.base), kept._replace(bits=0), style)


def _widths(lengths: Any, style: Style) -> Any:
    return (lengths + len(style.separator)) // (1 + len(style.separator))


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
            widths[row] = _widths(len(text), style)
    shift, width = _amount(bank, shifts), _amount(bank, widths if len(widths) > 0.03 * len(chosen) else {})
    return _written(_applied("shifted", inner, shift, style.base) if shift.bits else inner, width, style)


def _written(number: Leaf, width: Leaf, style: Style) -> Leaf:
    return Leaf(Expr("written", number.expression, width.expression, literal=style), number.bits + width.bits)


def _amount(bank: Bank, wanted: dict[int, int]) -> Leaf:
    """Return the constant, or the counter plus a constant, that best gives the amount wanted at each row."""
    amounts = np.array(list(wanted.values()), np.int64)
    if np.count_nonzero(amounts) <= 0.03 * len(amounts):
        return _NONE
    pool = bank["zero|counters|sizes"]
    gaps: Array = amounts - pool.values.take(list(wanted), axis=1)
    offsets = np.sort(gaps, axis=1)[:, len(amounts) // 2]
    bits = pool.bits + 2 * np.log2(1 + np.abs(offsets))
    best = int(np.argmax(10 * (gaps == offsets[:, None]).sum(axis=1) - bits))
    counter, offset = pool.expression(best), int(offsets[best])
    if counter == constant(0):
        return Leaf(constant(offset), bits[best])
    moved = Expr("add" if offset > 0 else "subtract", counter, constant(abs(offset)))
    return Leaf(moved if offset else counter, bits[best])
