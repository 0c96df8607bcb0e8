"""Leaves that look up: the keys of a table, and its entries."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import log2

import numpy as np

from shatterproof.learners.rules._kernels import LARGEST, Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.grammar import constant_bits
from shatterproof.learners.rules.search.pools import Pool, cheapest
from shatterproof.learners.rules.search.proposals import Leaf, digested, highest, surprise
from shatterproof.learners.rules.search.sample import Pieces
from shatterproof.learners.rules.tables import MOST_KEYS, joint_key
from shatterproof.learners.rules.text import is_number
from shatterproof.traces import Indices


def _keys(bank: Bank, chosen: Indices) -> Pool:
    """Return the values that repeat often enough to be keys, hashed to a byte at each chosen row."""
    pool = bank["values"]
    lines = k.digest(pool.values, chosen)
    kinds = k.variety(lines)
    return Pool(lines, pool.bits, pool.expression).take(
        np.flatnonzero((kinds > 1) & (kinds <= 0.6 * len(chosen)))
    )


def _key_bits(keys: list[Expr]) -> float:
    """A table over a counter knows only the lengths that it has seen."""
    return 4 + 12 * sum(any(part.name == "count" for part in (key, *key.arguments)) for key in keys)


def tables(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield tables of one to four keys: the cheapest combinations, and the best ones with a key added."""
    pool, targets = _keys(bank, chosen), bank.pieces.values[chosen]
    wanted, weights = digested(targets[None])[0], surprise(targets)
    best, record = np.empty((1, 0), np.int64), 0.0
    for size in range(1, min(MOST_KEYS, len(pool)) + 1):
        extra = np.arange(min(len(pool), bank.effort * (4 if size == 1 else 1)))
        choices = np.column_stack([np.repeat(best, len(extra), axis=0), np.tile(extra, len(best))])
        if size in (2, 3):
            cheap = np.column_stack(cheapest([pool.bits] * size, 6 * size * bank.effort)[0])
            choices = np.concatenate([choices, cheap[(np.diff(cheap, axis=1) > 0).all(axis=1)]])
        scores = k.table_scores(pool.values, choices, wanted, weights) - pool.bits[choices].sum(axis=1)
        bank.sample.work += len(choices) * len(chosen) // 3
        order = highest(scores, 6)
        best = choices[order]
        if scores[order[0]] > record:
            record = scores[order[0]]
            for choice in best[:2]:
                keys = [pool.expression(i) for i in choice]
                yield _table(keys, _key_bits(keys) + pool.bits[choice].sum(), bank.pieces.take(chosen))
    if len(pool) and is_number(targets).all() and len(np.unique(targets)) > 3:
        yield from _increments(bank, chosen, pool)


def _increments(bank: Bank, chosen: Indices, keys: Pool) -> Iterator[Leaf]:
    """Yield a number plus a table's entry, as when each word of a prompt stands for an amount or a move."""
    numbers, targets = bank["numbers"], bank.pieces.values[chosen]
    choices, found = np.arange(min(len(keys), bank.effort))[:, None], []
    moduli = (0, int(targets.max()) + 1) if targets.min() == 0 and targets.max() < 64 else (0,)
    for i, modulus in product(range(min(len(numbers), 8 + bank.effort // 200)), moduli):
        gaps = _gaps(targets, numbers.values[i, chosen], modulus)
        scores = k.table_scores(
            keys.values, choices, digested(gaps[None])[0], np.full(len(gaps), 4, np.uint8)
        )
        key = highest(scores - keys.bits[: len(scores)], 1)[0]
        found.append((scores[key] - keys.bits[key] - numbers.bits[i] - 3 * bool(modulus), i, key, modulus))
        bank.sample.work += len(choices) * len(chosen) // 3
    for score, i, key, modulus in sorted(found, reverse=True)[:1]:
        if score > len(chosen):
            bits = (
                numbers.bits[i] + keys.bits[key] + _key_bits([keys.expression(key)]) + 2 + 3 * bool(modulus)
            )
            yield _increment(
                numbers.expression(i), keys.expression(key), modulus, bits, bank.pieces.take(chosen)
            )


def _gaps(targets: Array, numbers: Array, modulus: int) -> Array:
    gaps: Array = targets * is_number(targets) - numbers * is_number(numbers)
    return gaps % modulus if modulus else np.clip(gaps, -LARGEST, LARGEST)


def _increment(number: Expr, key: Expr, modulus: int, bits: float, pieces: Pieces) -> Leaf:
    gaps = _gaps(pieces.values, number.evaluate(pieces.rows), modulus)
    table, entry_bits = _filled([key], pieces, gaps, lambda row: str(gaps[row]))
    total = Expr("add", number, table)
    refit = partial(_increment, number, key, modulus, bits)
    return Leaf(Expr("modulo", total, constant(modulus)) if modulus else total, bits, entry_bits, refit)


def _table(keys: list[Expr], bits: float, pieces: Pieces) -> Leaf:
    table, entry_bits = _filled(keys, pieces, pieces.values, pieces.text)
    examples = np.unique(pieces.values, return_index=True)[1]
    if len(examples) <= 3:  # no cheaper than tests with constants
        entry_bits += max(8, sum(constant_bits(pieces.text(i), pieces.sample.landmarks) for i in examples))
    return Leaf(table, bits, entry_bits, partial(_table, keys, bits))


def _filled(
    keys: list[Expr], pieces: Pieces, outputs: Array, text: Callable[[int], str]
) -> tuple[Expr, float]:
    """Return the table that gives each combination of keys its commonest output, and its entries' bits."""
    columns = [key.evaluate(pieces.rows) for key in keys]
    joint = joint_key(columns)
    _, firsts, counts = np.unique(joint_key([joint, outputs]), return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    winners = order[np.unique(joint[firsts[order]], return_index=True)[1]]
    rows = sorted(firsts[winners].tolist(), key=lambda row: [column[row] for column in columns])
    spelling = pieces.sample.spelling
    entries = tuple((tuple(spelling(int(column[row])) for column in columns), text(row)) for row in rows)
    unconfirmed = int(np.count_nonzero(counts[winners] == 1))
    entry_bits = len(entries) * (1 + log2(len(np.unique(outputs)))) + unconfirmed * 10
    return Expr(f"table{len(keys)}", *keys, literal=entries), entry_bits
