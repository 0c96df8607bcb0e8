"""Pools of expressions, held as matrices of their results, and the cheapest ways to combine them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.traces import Indices, Mask


@dataclass(frozen=True, slots=True)
class Pool:
    """Expressions with their results and their bits. They are built only when asked for, by number."""

    values: Array
    bits: Array
    expression: Callable[[int], Expr]

    def take(self, chosen: Indices) -> Pool:
        """Return some of the members."""
        return Pool(self.values[chosen], self.bits[chosen], lambda i: self.expression(chosen[i]))

    def __len__(self) -> int:
        return len(self.bits)


def merged(pools: Sequence[Pool]) -> Pool:
    """Return the cheapest member of each kind that the pools have, cheapest first."""
    bits = np.concatenate([pool.bits for pool in pools])
    order = np.argsort(bits, kind="stable")
    hashes = np.concatenate([k.fingerprints(pool.values) for pool in pools])
    chosen = order[np.sort(np.unique(hashes[order], return_index=True)[1])]
    firsts = np.cumsum([0, *map(len, pools)])
    sources = np.searchsorted(firsts, chosen, "right") - 1
    members = chosen - firsts[sources]
    values = np.empty((len(chosen), pools[0].values.shape[1]), np.int64)
    for source, pool in enumerate(pools):
        k.copy_lines(pool.values, members, np.flatnonzero(sources == source), values)
    makers = [pool.expression for pool in pools]
    return Pool(values, bits[chosen], lambda i: makers[sources[i]](members[i]))


def cheapest(costs: Sequence[Array], most: int) -> tuple[list[Indices], Array]:
    """Return the `most` cheapest ways to choose one of each list of increasing costs, and their totals."""
    choices: list[Indices] = []
    totals = np.zeros(1)
    for bits in costs:
        widths = np.minimum(len(bits), most // np.arange(1, len(totals) + 1))  # any other has `most` betters
        old = np.repeat(np.arange(len(totals)), widths)
        new = np.arange(len(old)) - np.repeat(np.cumsum(widths) - widths, widths)
        sums = totals[old] + bits[new]
        order = np.argsort((sums * 16).astype(np.int16), kind="stable")[:most]
        choices, totals = [*(choice[old[order]] for choice in choices), new[order]], sums[order]
    return choices, totals


def packed(truths: Mask) -> Array:
    """Pack each line of truths into 64-bit words."""
    small = np.packbits(truths, axis=-1, bitorder="little")
    words = np.zeros((*truths.shape[:-1], -(-truths.shape[-1] // 64) * 8), np.uint8)
    words[..., : small.shape[-1]] = small
    return words.view("<i8")
