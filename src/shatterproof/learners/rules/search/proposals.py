"""Leaves that might explain some pieces: constants and copies, and how all proposals are weighed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import DIGIT, ITEM, LETTER, Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.grammar import constant_bits
from shatterproof.learners.rules.search.pools import Pool
from shatterproof.learners.rules.search.sample import Pieces, scattered
from shatterproof.traces import Indices

_FAR_PROBES, _FAR_REACH, _FAR_MOST = 24, 16, 16_000  # rows; times the bank's effort; the greatest effort


class Leaf(NamedTuple):
    """A leaf with its bits. Those of a table's entries are kept apart, as they grow with the sample."""

    expression: Expr
    bits: float
    entry_bits: float = 0
    refit: Callable[[Pieces], Leaf] | None = None  # fills its table from other pieces


def highest(scores: Array, most: int) -> list[int]:
    """Return where the highest scores are, the earlier of equals first."""
    least = np.partition(scores, -most)[-most] if len(scores) > most else -np.inf
    contenders = np.flatnonzero(scores >= least)
    return contenders[np.argsort(-scores[contenders], kind="stable")[:most]].tolist()  # type: ignore[no-any-return]


def surprise(values: Array) -> Array:
    """Weigh each row by the bits that its value takes, so that rare values count."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.round(1 + 2 * np.log2(len(values) / counts[which])), np.uint8)


def digested(values: Array) -> Array:
    return k.digest(values, np.arange(values.shape[1]))


def constants(pieces: Pieces, most: int = 6) -> Iterator[Leaf]:
    """Yield the commonest pieces."""
    _, firsts, counts = np.unique(pieces.values, return_index=True, return_counts=True)
    for i in highest(counts, most):
        text = pieces.text(firsts[i])
        yield Leaf(constant(text), constant_bits(text, pieces.sample.landmarks))


def copies(bank: Bank, pool: Pool, chosen: Indices, targets: Array) -> Iterator[Leaf]:
    """Yield the members that agree most with the targets, then with those that the best one gets wrong."""
    wanted, weights = digested(targets[None])[0], surprise(targets)
    lines = k.digest(pool.values, chosen)
    bank.sample.work += lines.size // 2
    for _ in range(3 if len(pool) else 0):
        best = highest(k.agreements(lines, wanted, weights) - pool.bits, 3)
        yield from (Leaf(pool.expression(i), pool.bits[i]) for i in best)
        weights = weights * (pool.values[best[0], chosen] != targets)
        if not weights.any():
            break


def far_copies(bank: Bank, chosen: Indices) -> Iterator[Leaf]:
    """Yield copies through heads that are too dear for the bank, from a much larger one on a few rows."""
    rows = bank.rows
    data = chosen[rows.text.flags[rows.now[chosen]] & (DIGIT | LETTER | ITEM) > 0]
    if len(data) < _FAR_PROBES / 2 or len(np.unique(bank.pieces.values[data])) < 3:
        return
    probes = bank.pieces.take(data[scattered(len(data))[:_FAR_PROBES]])
    wide = Bank(probes, min(_FAR_MOST, _FAR_REACH * bank.effort))
    bank.sample.work += 20 * wide.effort * len(probes)  # pools this large are slow to sort
    yield from copies(wide, wide["values"], np.arange(len(probes)), probes.values)
