"""Leaves that look up: the keys of a table, and its entries."""

from __future__ import annotations

from collections.abc import Iterator
from math import log2

import numpy as np

from shatterproof.learners.rules.expressions import Expr
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.pools import cheapest
from shatterproof.learners.rules.search.proposals import Leaf, digested, highest, surprise
from shatterproof.learners.rules.search.sample import Pieces
from shatterproof.learners.rules.tables import joint_key
from shatterproof.traces import Indices


def tables(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield tables of one to four keys: the cheapest combinations, and the best ones with a key added."""
    pool, targets = bank["values"], bank.pieces.values[chosen]
    lines = k.digest(pool.values, chosen)
    kinds = 1 + np.count_nonzero(np.diff(np.sort(lines, axis=1), axis=1), axis=1)
    usable = np.flatnonzero((kinds > 1) & (kinds <= 0.6 * len(chosen)))
    lines, bits = lines[usable], pool.bits[usable]
    wanted, weights = digested(targets[None])[0], surprise(targets)
    best, record = np.empty((1, 0), np.int64), 0.0
    for size in range(1, min(4, len(usable)) + 1):
        extra = np.arange(min(len(usable), bank.effort * (4 if size == 1 else 1)))
        choices = np.column_stack([np.repeat(best, len(extra), axis=0), np.tile(extra, len(best))])
        if size in (2, 3):
            cheap = np.column_stack(cheapest([bits] * size, 6 * size * bank.effort)[0])
            choices = np.concatenate([choices, cheap[(np.diff(cheap, axis=1) > 0).all(axis=1)]])
        scores = k.table_scores(lines, choices, wanted, weights) - bits[choices].sum(axis=1)
        bank.sample.work += len(choices) * len(chosen) // 3
        order = highest(scores, 6)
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
