"""Cases: ways to divide a site that the template's signs do not show.

A step may be a row of bare words or digits, each with a rule of its own, or what it does may depend on an
instruction. One list would have to find all those rules at once. Divided, each is an easy search.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant, mark
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.sample import Pieces, scattered
from shatterproof.learners.rules.text import Mark

_ROWS, _POOL, _LEAVES = 256, 200, 1500
_MOST_CASES, _LAST_SLOT = 6, 4
_CASE_BITS = 8
_LEAST_SAVING = 0.1  # as a share of the bits of the undivided site


class Cases(NamedTuple):
    """A value by which pieces are sorted, with its bits."""

    context: Expr
    bits: float


def _count(unit: str, since: Expr) -> Expr:
    return Expr("count", mark(Mark(unit, False)), since, Expr("here"))


def _candidates(bank: Bank) -> Iterator[Cases]:
    """Yield the turn in a cycle, the slot in a step, and the few values that are nearest to hand."""
    dividers = bank["dividers"]
    steps = [
        (Expr("segment", dividers.expression(i), constant(0)), dividers.bits[i]) for i in range(len(dividers))
    ]
    for since, bits in [(Expr("lexeme_start"), 1.0), (Expr("prompt_end"), 1.0), *steps[:8]]:
        for unit in ("value", "character"):
            for period in (2, 3, 4):
                yield Cases(Expr("modulo", _count(unit, since), constant(period)), bits + 2 * period)
        for unit in ("visible piece", "character"):
            for last in (1, 2, _LAST_SLOT):
                yield Cases(Expr("smaller", _count(unit, since), constant(last)), bits + 2)
    for since, bits in steps[:8]:
        first = Expr("ahead", since, mark(Mark("visible piece", False)), constant(0))
        yield from (Cases(Expr(reader, first), bits + 4) for reader in ("shape", "lexeme"))
    for skip in range(3):
        for reader, unit in (("lexeme", "value"), ("character", "character")):
            yield Cases(Expr(reader, Expr("written_back", mark(Mark(unit, False)), constant(skip))), 6 + skip)


def _shares(values: Array, prior: Array | float) -> Array:
    """Return the chance of each value as judged from the others, so that a smaller sample is no better."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts[which] - 1 + 4 * prior) / (len(values) + 3))


def _bits(hits: Array, leaf_bits: Array, shares: Array) -> float:
    """Estimate the bits of some pieces, given the one leaf that helps most."""
    surprise, size = -np.log2(shares), len(shares)
    right = np.clip(hits.sum(axis=1), 0.5, size - 0.5) / size
    telling = -size * (right * np.log2(right) + (1 - right) * np.log2(1 - right))
    saved = hits @ np.round(4 * surprise).astype(np.float32) / 4 - telling - leaf_bits
    return round(float(surprise.sum() - saved.max(initial=0)) + _CASE_BITS, 3)


def likeliest_cases(pieces: Pieces) -> Cases | None:
    """Return the division after which single copies and constants explain most, if that is much more."""
    bank = Bank(pieces.take(scattered(len(pieces))[:_ROWS]), _POOL)
    leaves, values = bank["values"], bank.pieces.values
    hits = leaves.values[:_LEAVES] == values
    useful = np.flatnonzero(hits.sum(axis=1) > len(values) / 12)
    hits, leaf_bits = hits[useful].astype(np.float32), leaves.bits[useful]
    shares = _shares(values, 1 / len(values))
    best, least, seen = None, (1 - _LEAST_SAVING) * _bits(hits, leaf_bits, shares), set()
    for cases in sorted(_candidates(bank), key=lambda cases: cases.bits):
        kinds, which = np.unique(cases.context.evaluate(bank.rows), return_inverse=True)
        if not 1 < len(kinds) <= _MOST_CASES or which.tobytes() in seen:
            continue
        seen.add(which.tobytes())
        pieces.sample.work += hits.size // 4 + 20_000
        parts = (which == kind for kind in range(len(kinds)))
        bits = cases.bits + sum(
            _bits(hits[:, part], leaf_bits, _shares(values[part], shares[part])) for part in parts
        )
        if bits < least:
            best, least = cases, bits
    return best
