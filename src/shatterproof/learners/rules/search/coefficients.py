"""Formulas with constants that no pool lists, such as the 60 of minutes. They are solved for, not tried."""

from collections.abc import Iterator

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.search.pools import Pool
from shatterproof.learners.rules.search.proposals import Leaf, highest

_GREATEST = 10**6


def _bits(constants: Array) -> Array:
    return np.asarray(5 + 1.5 * np.log2(1 + np.abs(constants)))


def _best(terms: Pool, right: Array, bits: Array) -> list[int]:
    """Return the term that is right most often for its bits, if that is at over half of the probes."""
    hits = np.count_nonzero(right, axis=1)
    return [i for i in highest(4 * hits - terms.bits - bits, 1) if 2 * hits[i] > max(8, right.shape[1])]


def lines(terms: Pool, targets: Array) -> Iterator[Leaf]:
    """Yield a multiple of a term plus a constant, from the line through two probes."""
    low, high = np.argsort(targets, kind="stable")[[len(targets) // 4, -1 - len(targets) // 4]]
    runs = terms.values[:, high] - terms.values[:, low]
    slopes = np.clip((targets[high] - targets[low]) // np.where(runs, runs, 1), -_GREATEST, _GREATEST)
    offsets = np.clip(targets[low] - slopes * terms.values[:, low], -_GREATEST, _GREATEST)
    bits = _bits(slopes) * (slopes != 1) + _bits(offsets) * (offsets != 0)
    right = (slopes[:, None] * terms.values + offsets[:, None] == targets) & (slopes != 0)[:, None]
    for i in _best(terms, right, bits):
        term, slope, offset = terms.expression(i), int(slopes[i]), int(offsets[i])
        term = term if slope == 1 else Expr("multiply", constant(slope), term)
        term = Expr("add" if offset > 0 else "subtract", term, constant(abs(offset))) if offset else term
        yield Leaf(term, terms.bits[i] + bits[i])


def quotients(terms: Pool, targets: Array) -> Iterator[Leaf]:
    """Yield a term divided by the greatest constant that the probes allow."""
    positive = targets > 0
    divisors = np.maximum(2, (terms.values[:, positive] // targets[positive]).min(axis=1, initial=_GREATEST))
    right = terms.values // divisors[:, None] == targets
    for i in _best(terms, right[:, positive], _bits(divisors)):
        if right[i].mean() > 0.9:
            quotient = Expr("divide", terms.expression(i), constant(int(divisors[i])))
            yield Leaf(quotient, terms.bits[i] + _bits(divisors)[i])


def residues(modulus: int, probes: int) -> Pool:
    """Return every constant that may be added before a reduction."""
    constants = np.arange(modulus)
    return Pool(np.repeat(constants[:, None], probes, axis=1), _bits(constants), lambda i: constant(int(i)))


def multiples(numbers: Pool, modulus: int) -> Pool:
    """Return every multiple of the cheapest numbers that vary, as a hash or a generator would take."""
    varying = np.flatnonzero((numbers.values != numbers.values[:, :1]).any(axis=1))[:6]
    members, factors = (grid.ravel() for grid in np.meshgrid(varying, np.arange(2, modulus)))
    return Pool(
        factors[:, None] * numbers.values[members],
        numbers.bits[members] + _bits(factors),
        lambda i: Expr("multiply", constant(int(factors[i])), numbers.expression(members[i])),
    )
