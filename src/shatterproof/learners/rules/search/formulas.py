"""Leaves that compute: arithmetic on a few values, found by meeting in the middle."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.letters import alphabet_place, digit_worth
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search import coefficients
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.formats import common_format
from shatterproof.learners.rules.search.pools import Pool, merged
from shatterproof.learners.rules.search.proposals import Leaf, copies, digested, highest, surprise
from shatterproof.learners.rules.text import is_number
from shatterproof.traces import Indices

_PROBES = 64  # rows on which formulas are compared


class _Finish(NamedTuple):
    """The last steps of a formula: a reduction, and then a way to write the number."""

    reduction: str | None = None
    by: Array | int = 0  # at the probes
    by_leaf: Leaf | None = None

    def apply(self, numbers: Array) -> Array:
        if self.reduction is None:
            return numbers
        quotients = numbers // self.by
        return quotients if self.reduction == "divide" else numbers - quotients * self.by

    def leaf(self, inner: Expr, bits: float) -> Leaf:
        if self.reduction is None or self.by_leaf is None:
            return Leaf(inner, bits)
        return Leaf(Expr(self.reduction, inner, self.by_leaf.expression), bits + 1 + self.by_leaf.bits)


def _by_constant(reduction: str, by: int) -> _Finish:
    return _Finish(reduction, by, Leaf(constant(by), 2))


def formulas(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield arithmetic on up to five values, its result written as a number or as a letter."""
    pieces = bank.pieces
    places = alphabet_place(bank.rows, pieces.values)
    texts = list(pieces.texts())
    widths = {len(text) for text in texts if len(text) > 1 and text[0] == "0" and text.isdecimal()}
    lettered, worths = places != BLANK, digit_worth(bank.rows, pieces.values)
    if bank.sample.figures and (found := common_format(texts)):
        yield from _written_as("formatted", found[0], _arithmetic(bank, chosen, found[1]))
    elif len(bank["digit_worths"]) and 0.1 < lettered.mean() < 0.9 < (worths != BLANK).mean():
        name = "small_digit" if texts[np.argmax(lettered)].islower() else "capital_digit"
        yield from _written_as(name, None, _arithmetic(bank, chosen, worths))
    elif len(widths) == 1 and (width := widths.pop()) <= 18:
        numbers = np.array([int(text) if text.isdecimal() and len(text) <= 18 else BLANK for text in texts])
        yield from _written_as("padded", width, _arithmetic(bank, chosen, numbers))
    elif np.count_nonzero(is_number(pieces.values[chosen])) > 2:
        yield from _arithmetic(bank, chosen, pieces.values)
    elif len(letters := chosen[lettered[chosen]][:_PROBES]) > 2:
        name = "small_letter" if texts[letters[0]].islower() else "capital_letter"
        yield from _written_as(name, None, _sums(bank, letters, places[letters], [_Finish("modulo", 26)]))


def nearby_formulas(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield longer formulas than `formulas` can reach, on the last few numbers."""
    return formulas(bank.nearby, chosen)


def _written_as(name: str, literal: object, leaves: Iterator[Leaf]) -> Iterator[Leaf]:
    return (Leaf(Expr(name, leaf.expression, literal=literal), leaf.bits + 2) for leaf in leaves)


def _arithmetic(bank: Bank, chosen: Indices, numbers: Array) -> Iterator[Leaf]:
    probes = chosen[is_number(numbers[chosen])][:_PROBES]
    if not len(probes):
        return
    targets, everywhere = numbers[probes], numbers[is_number(numbers)]
    yield from copies(bank, bank["terms|formulas"], probes, targets)
    terms = _as_numbers(bank["terms"], probes, 3 * bank.effort)
    yield from coefficients.lines(terms, targets)
    yield from coefficients.quotients(terms, targets)
    for pool in ("numbers", "terms"):
        yield from _extremes(bank[pool], probes, targets)
    finishes, top = [_Finish()], int(everywhere.max())
    if everywhere.min() >= 0 and 0 < top < 1000:
        moduli = (
            {top + 1}
            | ({10 ** len(str(top))} if str(top)[0] > "5" else set())
            | ({top + 2, top + 3} if top > 20 else set())
        )
        finishes += [_by_constant("modulo", by) for by in sorted(moduli)]
        finishes += [_by_constant("divide", by) for by in _bases(bank["numbers"]) if top < by]
        finishes += _variable_moduli(bank["numbers"], probes, targets) if top > 2 else []
    if len(probes) >= _PROBES // 2:  # on fewer, some value fits by chance
        yield from _reduced(bank, probes, targets, finishes[1:])
    yield from _sums(bank, probes, targets, finishes)


def _reduced(bank: Bank, probes: Indices, targets: Array, finishes: list[_Finish]) -> Iterator[Leaf]:
    """Yield one value, however dear, after a reduction. A table would do, but only for what it has seen."""
    numbers = _as_numbers(bank["numbers"], probes, len(bank["numbers"]))
    for finish in finishes:
        right = (finish.apply(numbers.values) == targets).all(axis=1)
        yield from (finish.leaf(numbers.expression(i), numbers.bits[i]) for i in np.flatnonzero(right)[:1])


def _bases(numbers: Pool) -> list[int]:
    """Return what a carry may be divided by: 10, 2, and the base that the cheapest digits seem to be in."""
    bases = 1 + numbers.values[:40].max(axis=1)
    likeliest = highest(np.bincount(bases[(bases > 2) & (bases <= 36)]), 1)
    return list(dict.fromkeys([10, 2, *likeliest]))


def _extremes(pool: Pool, probes: Indices, targets: Array) -> Iterator[Leaf]:
    """Yield the largest of two to four members, none of which exceeds the pieces, or the least."""
    values = pool.values.take(probes, axis=1)
    for name, beyond in (("larger", values > targets), ("smaller", (values < targets) & (values != BLANK))):
        usable = np.flatnonzero(~beyond.any(axis=1))
        hits, left = values[usable] == targets, np.ones(len(probes), np.bool_)
        members: list[int] = []
        while len(usable) and left.any() and len(members) < 4:
            best = highest(4 * (hits & left).sum(axis=1) - pool.bits[usable], 1)[0]
            members.append(usable[best])
            left &= ~hits[best]
        if len(members) > 1 and not left.any():
            yield Leaf(
                reduce(partial(Expr, name), map(pool.expression, members)), (pool.bits[members] + 2).sum()
            )


def _variable_moduli(pool: Pool, probes: Indices, targets: Array) -> list[_Finish]:
    """Return reductions by the cheapest values that vary and always exceed the pieces."""
    values = pool.values[:100].take(probes, axis=1)
    above = ((values > targets) & is_number(values)).all(axis=1) & (values != values[:, :1]).any(axis=1)
    return [
        _Finish("modulo", values[i], Leaf(pool.expression(i), pool.bits[i]))
        for i in np.flatnonzero(above)[:2]
    ]


def _as_numbers(pool: Pool, chosen: Indices, most: int) -> Pool:
    values = pool.values[:most].take(chosen, axis=1)
    return Pool(values * is_number(values), pool.bits[:most], pool.expression)


def _sums(bank: Bank, chosen: Indices, targets: Array, finishes: list[_Finish]) -> Iterator[Leaf]:
    """Add a value to a term, or subtract it, and then do the same to the best results."""
    if not len(bank["numbers"]):
        return
    terms = _as_numbers(bank["terms"], chosen, 3 * bank.effort)
    numbers = _as_numbers(bank["numbers"], chosen, 150 + bank.effort // 8)
    weights, found = surprise(targets), []
    weights = np.maximum(1, weights * min(1, 190 / weights.sum())).astype(np.uint8)
    for finish in finishes:
        lefts, rights = numbers if finish.reduction == "divide" else terms, numbers
        if finish.reduction == "modulo" and isinstance(finish.by, int) and 10 < finish.by < bank.effort // 6:
            lefts = merged([terms, coefficients.multiples(numbers, finish.by)])
            rights = merged([numbers, coefficients.residues(finish.by, len(chosen))])
        elif finish.reduction is None and bank.effort > 1000:  # as in a * d + b * c
            rights = merged([numbers, terms.take(np.arange(min(len(terms), 1000)))])
        for _ in range(3):
            scores, lefts = _extended(bank, lefts, rights, targets, weights, finish)
            found += [(scores[i], finish, lefts, i) for i in range(min(2, len(lefts)))]
    found.sort(key=lambda entry: -entry[0])
    for _, finish, pool, i in found[:5]:
        yield finish.leaf(pool.expression(i), pool.bits[i])
        if finish.reduction == "modulo":  # which may only have fitted other rows by chance
            yield Leaf(pool.expression(i), pool.bits[i])


def _correlation(lines: Array, targets: Array) -> Array:
    centred, wanted = lines - lines.mean(axis=1, keepdims=True), targets - targets.mean()
    norms = np.sqrt(np.square(centred).sum(axis=1) * np.square(wanted).sum())
    return np.round((centred * wanted).sum(axis=1) / np.maximum(norms, 1e-9), 6)  # type: ignore[no-any-return]


def _extended(
    bank: Bank, terms: Pool, numbers: Pool, targets: Array, weights: Array, finish: _Finish
) -> tuple[Array, Pool]:
    """Return the best few of: a term alone, plus a number, minus a number, or taken from a number."""
    x = numbers.values
    signs = np.repeat([[1, 0], [1, 1], [1, -1], [-1, 1]], [1, len(x), len(x), len(x)], axis=0)
    others = np.concatenate([x[:1] * 0, x, -x, x])
    other_bits = np.concatenate([[0], numbers.bits + 2, numbers.bits + 2.5, numbers.bits + 2.75])
    if finish.reduction == "divide":  # cannot be undone, so try every extension of the best terms
        alone = 100 * _correlation(terms.values, targets) - terms.bits
        left, right = (
            np.repeat(highest(alone, 8), len(others)),
            np.tile(np.arange(len(others)), min(8, len(terms))),
        )
        sums = signs[right, :1] * terms.values[left] + others[right]
        scores = (finish.apply(sums) == targets) @ weights.astype(np.int64) - other_bits[right]
    else:  # meet in the middle
        needed = np.ascontiguousarray(digested(finish.apply(signs[:, :1] * (targets - others))).T)
        left, lines = np.arange(len(terms)), digested(finish.apply(terms.values))
        right, scores = k.best_partners(lines, needed, weights, other_bits.astype(np.int16))
        bank.sample.work += len(terms) * len(others) // 4
    scores = scores - terms.bits[left]
    best = highest(scores, 12)
    left, right = left[best], right[best]

    def expression(i: int) -> Expr:
        term = terms.expression(left[i])
        if right[i] == 0:
            return term
        way, other = divmod(right[i] - 1, len(x))
        pair = (term, numbers.expression(other))
        return Expr("subtract" if way else "add", *(pair[::-1] if way == 2 else pair))

    sums = signs[right, :1] * terms.values[left] + others[right]
    return scores[best], Pool(sums, terms.bits[left] + other_bits[right], expression)
