"""Leaves that might explain some pieces: constants, copies, formulas and tables."""

from __future__ import annotations

from collections.abc import Iterator
from math import log2
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.leaves import alphabet_place, joint_key
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.bank import Bank, Pool, cheapest, constant_bits
from shatterproof.learners.rules.search.sample import Pieces
from shatterproof.learners.rules.text import is_number
from shatterproof.traces import Indices

_PROBES = 64  # rows on which formulas are compared


class Leaf(NamedTuple):
    """A leaf with its bits. Those of a table's entries are kept apart, as they grow with the sample."""

    expression: Expr
    bits: float
    entry_bits: float = 0


def _best(scores: Array, most: int) -> list[int]:
    return np.argsort(-scores, kind="stable")[:most].tolist()  # type: ignore[no-any-return]


def _surprise(values: Array) -> Array:
    """Weigh each row by the bits that its value takes, so that rare values count."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.round(1 + 2 * np.log2(len(values) / counts[which])).astype(np.uint8)


def _digested(values: Array) -> Array:
    return k.digest(values, np.arange(values.shape[1]))


def constants(pieces: Pieces, most: int = 6) -> Iterator[Leaf]:
    """Yield the commonest pieces."""
    _, firsts, counts = np.unique(pieces.values, return_index=True, return_counts=True)
    for i in _best(counts, most):
        text = pieces.text(firsts[i])
        yield Leaf(constant(text), constant_bits(text, pieces.sample.landmarks))


def copies(bank: Bank, pool: Pool, chosen: Indices, targets: Array) -> Iterator[Leaf]:
    """Yield the members that agree most with the targets, then with those that the best one gets wrong."""
    wanted, weights = _digested(targets[None])[0], _surprise(targets)
    lines = k.digest(pool.values, chosen)
    bank.sample.work += lines.size // 2
    for _ in range(3 if len(pool) else 0):
        best = _best(k.agreements(lines, wanted, weights) - pool.bits, 3)
        yield from (Leaf(pool.expression(i), pool.bits[i]) for i in best)
        weights = weights * (pool.values[best[0], chosen] != targets)
        if not weights.any():
            break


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
    if len(widths) == 1 and (width := widths.pop()) <= 18:
        numbers = np.array([int(text) if text.isdecimal() and len(text) <= 18 else BLANK for text in texts])
        yield from _written_as("padded", width, _arithmetic(bank, chosen, numbers))
    elif np.count_nonzero(is_number(pieces.values[chosen])) > 2:
        yield from _arithmetic(bank, chosen, pieces.values)
    elif len(letters := chosen[places[chosen] != BLANK][:_PROBES]) > 2:
        name = "small_letter" if texts[letters[0]].islower() else "capital_letter"
        yield from _written_as(name, None, _sums(bank, letters, places[letters], [_Finish("modulo", 26)]))


def _written_as(name: str, literal: int | None, leaves: Iterator[Leaf]) -> Iterator[Leaf]:
    return (Leaf(Expr(name, leaf.expression, literal=literal), leaf.bits + 2) for leaf in leaves)


def _arithmetic(bank: Bank, chosen: Indices, numbers: Array) -> Iterator[Leaf]:
    probes = chosen[is_number(numbers[chosen])][:_PROBES]
    if not len(probes):
        return
    targets, everywhere = numbers[probes], numbers[is_number(numbers)]
    yield from copies(bank, bank["terms|formulas"], probes, targets)
    finishes, top = [_Finish()], int(everywhere.max())
    if everywhere.min() >= 0 and 0 < top < 1000:
        moduli = (
            {top + 1}
            | ({10 ** len(str(top))} if str(top)[0] > "5" else set())
            | ({top + 2, top + 3} if top > 20 else set())
        )
        finishes += [_by_constant("modulo", by) for by in sorted(moduli)]
        finishes += [_by_constant("divide", by) for by in (10, 2) if top < by]
        finishes += _variable_moduli(bank["numbers"], probes, targets) if top > 2 else []
    yield from _sums(bank, probes, targets, finishes)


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
    numbers = _as_numbers(bank["numbers"], chosen, 74 + bank.effort // 8)
    weights, found = _surprise(targets), []
    weights = np.maximum(1, weights * min(1, 190 / weights.sum())).astype(np.uint8)
    for finish in finishes:
        lefts = numbers if finish.reduction == "divide" else terms
        for _ in range(3):
            scores, lefts = _extended(bank, lefts, numbers, targets, weights, finish)
            found += [(scores[i], finish, lefts, i) for i in range(min(2, len(lefts)))]
    found.sort(key=lambda entry: -entry[0])
    for _, finish, pool, i in found[:5]:
        yield finish.leaf(pool.expression(i), pool.bits[i])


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
            np.repeat(_best(alone, 8), len(others)),
            np.tile(np.arange(len(others)), min(8, len(terms))),
        )
        sums = signs[right, :1] * terms.values[left] + others[right]
        scores = (finish.apply(sums) == targets) @ weights.astype(np.int64) - other_bits[right]
    else:  # meet in the middle
        needed = np.ascontiguousarray(_digested(finish.apply(signs[:, :1] * (targets - others))).T)
        left, lines = np.arange(len(terms)), _digested(finish.apply(terms.values))
        right, scores = k.best_partners(lines, needed, weights, other_bits.astype(np.int16))
        bank.sample.work += len(terms) * len(others) // 4
    scores = scores - terms.bits[left]
    best = _best(scores, 12)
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


def tables(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield tables of one to four keys: the cheapest combinations, and the best ones with a key added."""
    pool, targets = bank["values"], bank.pieces.values[chosen]
    lines = k.digest(pool.values, chosen)
    kinds = 1 + np.count_nonzero(np.diff(np.sort(lines, axis=1), axis=1), axis=1)
    usable = np.flatnonzero((kinds > 1) & (kinds <= 0.6 * len(chosen)))
    lines, bits = lines[usable], pool.bits[usable]
    wanted, weights = _digested(targets[None])[0], _surprise(targets)
    best, record = np.empty((1, 0), np.int64), 0.0
    for size in range(1, min(4, len(usable)) + 1):
        extra = np.arange(min(len(usable), bank.effort * (4 if size == 1 else 1)))
        choices = np.column_stack([np.repeat(best, len(extra), axis=0), np.tile(extra, len(best))])
        if size in (2, 3):
            cheap = np.column_stack(cheapest([bits] * size, 6 * size * bank.effort)[0])
            choices = np.concatenate([choices, cheap[(np.diff(cheap, axis=1) > 0).all(axis=1)]])
        scores = k.table_scores(lines, choices, wanted, weights) - bits[choices].sum(axis=1)
        bank.sample.work += len(choices) * len(chosen) // 3
        order = _best(scores, 6)
        best = choices[order]
        if scores[order[0]] > record:
            record = scores[order[0]]
            for choice in best[:2]:
                keys = [pool.expression(i) for i in usable[choice]]
                by_length = sum(any(part.name == "count" for part in (key, *key.arguments)) for key in keys)
                yield table_for(bank.pieces.take(chosen), keys, 4 + bits[choice].sum() + 12 * by_length)


def table_for(pieces: Pieces, keys: list[Expr], bits: float) -> Leaf:
    """Return the table that gives each combination of keys its commonest piece."""
    columns = [key.evaluate(pieces.rows) for key in keys]
    joint = joint_key(columns)
    _, firsts, counts = np.unique(joint_key([joint, pieces.values]), return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    winners = order[np.unique(joint[firsts[order]], return_index=True)[1]]
    rows = sorted(firsts[winners].tolist(), key=lambda row: [column[row] for column in columns])
    spelling = pieces.sample.spelling
    entries = tuple(
        (tuple(spelling(int(column[row])) for column in columns), pieces.text(row)) for row in rows
    )
    outputs, unconfirmed = len(np.unique(pieces.values)), np.count_nonzero(counts[winners] == 1)
    entry_bits = len(entries) * (1 + log2(outputs)) + unconfirmed * 10
    return Leaf(Expr(f"table{len(keys)}", *keys, literal=entries), bits, entry_bits)
