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


def _agreement(lines: Array, columns: Indices, targets: Array, weights: Array) -> Array:
    wanted = k.digest(targets[None], np.arange(len(targets)))
    return k.best_partners(k.digest(lines, columns), wanted, weights, np.zeros(1))[1]


def constants(pieces: Pieces, most: int = 6) -> Iterator[Leaf]:
    """Yield the commonest pieces."""
    _, firsts, counts = np.unique(pieces.values, return_index=True, return_counts=True)
    for i in _best(counts, most):
        text = pieces.text(firsts[i])
        yield Leaf(constant(text), constant_bits(text, pieces.sample.landmarks))


def copies(bank: Bank, pool: Pool, chosen: Indices) -> Iterator[Leaf]:
    """Yield the members that agree most with the pieces, then with those that the best leaves wrong."""
    targets = bank.pieces.values[chosen]
    wanted, weights = k.digest(targets[None], np.arange(len(chosen))), _surprise(targets)
    lines = k.digest(pool.values, chosen)
    bank.sample.work += lines.size // 2
    for _ in range(3 if len(pool) else 0):
        best = _best(k.best_partners(lines, wanted, weights, np.zeros(1))[1] - pool.bits, 3)
        yield from (Leaf(pool.expression(i), pool.bits[i]) for i in best)
        weights = weights * (pool.values[best[0], chosen] != targets)
        if not weights.any():
            break


class _Finish(NamedTuple):
    """The last step of a formula: a reduction by a constant, and perhaps a letter for the result."""

    reduction: str | None
    by: int
    letter: str | None = None

    def apply(self, numbers: Array) -> Array:
        if self.reduction is None:
            return numbers
        quotients = numbers // self.by
        return quotients if self.reduction == "divide" else numbers - quotients * self.by

    def leaf(self, inner: Expr, bits: float) -> Leaf:
        if self.letter:
            return Leaf(Expr(self.letter, inner), bits + 2)
        return (
            Leaf(Expr(self.reduction, inner, constant(self.by)), bits + 3)
            if self.reduction
            else Leaf(inner, bits)
        )


def formulas(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield arithmetic on up to four values."""
    targets = bank.pieces.values[chosen]
    numeric, places = is_number(targets), alphabet_place(bank.rows, targets)
    if numeric.sum() > 2:
        yield from copies(bank, bank["terms|formulas"], chosen[numeric][:_PROBES])
        everywhere = bank.pieces.values[is_number(bank.pieces.values)]
        least, top = int(everywhere.min()), int(everywhere.max())
        moduli = {top + 1, 10 ** len(str(top))} | ({top + 2, top + 3} if top > 20 else set())
        finishes = [
            _Finish(None, 0),
            *(_Finish("modulo", by) for by in sorted(moduli) if least >= 0 and 0 < top < 1000),
        ]
        finishes += [_Finish("divide", by) for by in (10, 2) if least >= 0 and top < by]
        yield from _sums(bank, chosen[numeric][:_PROBES], targets[numeric][:_PROBES], finishes)
    elif (letters := np.flatnonzero(places != BLANK)[:_PROBES]).size > 2:
        case = "small_letter" if bank.pieces.text(chosen[letters[0]]).islower() else "capital_letter"
        yield from _sums(bank, chosen[letters], places[letters], [_Finish("modulo", 26, case)])


def _as_numbers(pool: Pool, chosen: Indices, most: int) -> Pool:
    values = pool.values[:most].take(chosen, axis=1)
    return Pool(values * is_number(values), pool.bits[:most], pool.expression)


def _sums(bank: Bank, chosen: Indices, targets: Array, finishes: list[_Finish]) -> Iterator[Leaf]:
    """Add a value to a term, or subtract it, and then do the same to the best results."""
    if not len(bank["numbers"]):
        return
    terms = _as_numbers(bank["terms"], chosen, 3 * bank.effort)
    numbers = _as_numbers(bank["numbers"], chosen, 100 + bank.effort // 8)
    weights, found = _surprise(targets), []
    for finish in finishes:
        lefts = terms
        for _ in range(3):
            scores, lefts = _extended(bank, lefts, numbers, targets, weights, finish)
            found += [(scores[i], finish, lefts, i) for i in range(min(2, len(lefts)))]
    found.sort(key=lambda entry: -entry[0])
    for _, finish, pool, i in found[:5]:
        yield finish.leaf(pool.expression(i), pool.bits[i])


def _extended(
    bank: Bank, terms: Pool, numbers: Pool, targets: Array, weights: Array, finish: _Finish
) -> tuple[Array, Pool]:
    """Return the best few of: a term alone, plus a number, minus a number, or taken from a number."""
    columns, x = np.arange(len(targets)), numbers.values
    signs = np.repeat([[1, 0], [1, 1], [1, -1], [-1, 1]], [1, len(x), len(x), len(x)], axis=0)
    others = np.concatenate([x[:1] * 0, x, -x, x])
    other_bits = np.concatenate([[0], numbers.bits + 2, numbers.bits + 2.5, numbers.bits + 2.75])
    if finish.reduction == "divide":  # cannot be undone, so try every extension of the best terms
        alone = _agreement(finish.apply(terms.values), columns, targets, weights) - terms.bits
        left, right = (
            np.repeat(_best(alone, 8), len(others)),
            np.tile(np.arange(len(others)), min(8, len(terms))),
        )
        sums = signs[right, :1] * terms.values[left] + others[right]
        scores = _agreement(finish.apply(sums), columns, targets, weights) - other_bits[right]
    else:  # meet in the middle
        needed = k.digest(finish.apply(signs[:, :1] * (targets - others)), columns)
        right, scores = k.best_partners(
            k.digest(finish.apply(terms.values), columns), needed, weights, other_bits
        )
        left = np.arange(len(terms))
        bank.sample.work += len(terms) * len(others)
    scores -= terms.bits[left]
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
    wanted, weights = k.digest(targets[None], np.arange(len(chosen)))[0], _surprise(targets)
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
