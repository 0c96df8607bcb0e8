"""The bank: pools of the cheapest expressions that differ on some rows, grown bottom-up from every `Use`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log2

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import OPERATIONS, Expr, Operation, Use, constant, mark
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.sample import Pieces
from shatterproof.learners.rules.text import UNITS, Mark, is_number
from shatterproof.traces import Indices, Mask

# Pools of constants, with their bits. Large constants cost more because they tie a rule to one length.
_CONSTANTS: dict[str, dict[int | str, float]] = {
    "zero": {0: 0.25},
    "skips": {0: 0.25, 1: 2, 2: 3.25, 3: 4.5, 4: 5.5, 5: 6.25, 6: 7, 7: 7.5},
    "offsets": {1: 1.5, 2: 3.5},
    "periods": {2: 1, 3: 3, 4: 4},
    "thresholds": {
        0: 3,
        1: 4,
        10: 4,
        2: 6,
        5: 7,
        3: 8,
        4: 9,
        100: 8,
        50: 9,
        20: 9,
        6: 10,
        7: 10,
        8: 10,
        9: 10,
    },
    "numbers": {1: 2, 2: 2.5, 10: 3, 3: 4, 4: 6, 5: 6, 6: 7, 7: 7, 8: 7, 9: 7, 100: 7},
    "followers": {"": 0},
}
# Pools that take in other pools whole.
_INCLUDES = {
    "steps": "counters paces",
    "keys": "fixed_reads moving_reads",
    "indices": "keys",
    "followers": "keys",
    "reads": "fixed_reads moving_reads found_reads",
    "values": "reads steps sizes lengths distances tallies",
    "numbers": "values letter_numbers",
    "terms": "numbers",
    "compared": "values",
}
_SURCHARGES = {("values", "steps"): 2.0, ("followers", "keys"): 2.0}


def _varies(values: Array) -> Mask:
    return (values != values[:, :1]).any(axis=1)  # type: ignore[no-any-return]


def _numeric(values: Array) -> Mask:
    numbers = np.count_nonzero(is_number(values), axis=1)
    return (numbers > 0) & (numbers + np.count_nonzero(values == BLANK, axis=1) >= 0.7 * values.shape[1])


def _data(values: Array) -> Mask:
    return _varies(np.where(values == BLANK, values.max(axis=1, keepdims=True), values))


_FILTERS: dict[str, Callable[[Array], Mask]] = {
    "counters": _varies,
    "keys": _data,
    "indices": _numeric,
    "numbers": _numeric,
    "compared": _data,
}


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
        values[sources == source] = pool.values[members[sources == source]]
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


def constant_bits(text: str | None, landmarks: dict[str, float]) -> float:
    """Return the bits of a constant that a rule writes or tests for."""
    if not text:
        return 1
    if text in landmarks:
        return min(4, 1 + landmarks[text])
    if text.isascii() and text.isdecimal() and len(text) < 3:
        return 2 + 2.5 * log2(1 + int(text))
    return 3 + 5 * len(text)


class Bank:
    """Pools of expressions evaluated at some pieces' rows. `effort` is the size of a typical pool."""

    def __init__(self, pieces: Pieces, effort: int) -> None:
        self.pieces, self.rows, self.sample, self.effort = pieces, pieces.rows, pieces.sample, effort
        self._pools: dict[str, Pool] = {}

    def __getitem__(self, name: str) -> Pool:
        if name not in self._pools:
            parts = [self[part] for part in name.split("|")] if "|" in name else list(self._parts(name))
            self._pools[name] = pool = merged(parts)
            if name in _FILTERS:
                self._pools[name] = pool.take(np.flatnonzero(_FILTERS[name](pool.values)))
        return self._pools[name]

    def _parts(self, name: str) -> Iterator[Pool]:
        if name == "units":
            yield self._listed((mark(Mark(unit, False)), UNITS[unit].bits) for unit in UNITS)
        if name == "landmarks":
            yield self._listed(
                ((mark(Mark(text, True)), bits) for text, bits in self.sample.landmarks.items()), 1
            )
        if name == "followers":
            yield self._listed((constant(text), bits) for text, bits in self.sample.landmarks.items())
        if name == "here":
            yield self._listed([(Expr("here"), 0)])
        if name == "tests":
            yield self._equalities()
        if name in _CONSTANTS:
            yield self._listed((constant(value), bits) for value, bits in _CONSTANTS[name].items())
        for other in _INCLUDES.get(name, "").split():
            pool = self[other]
            yield Pool(pool.values, pool.bits + _SURCHARGES.get((name, other), 0), pool.expression)
        for operation in OPERATIONS.values():
            yield from (self._grown(operation, use) for use in operation.uses if use.pool == name)

    def _listed(self, members: Iterable[tuple[Expr, float]], width: int | None = None) -> Pool:
        bits = dict(members)
        lines = [member.evaluate(self.rows) for member in bits]
        values = np.array(lines, np.int64) if lines else np.empty((0, width or len(self.rows)), np.int64)
        return Pool(values, np.array(list(bits.values()), np.float64), list(bits).__getitem__)

    def _grown(self, operation: Operation, use: Use) -> Pool:
        sources = [self[name] for name in use.sources.split()]
        choices, bits = cheapest([source.bits for source in sources], int(use.share * self.effort))
        if len(sources) == 2 and sources[0] is sources[1]:
            useful = choices[0] < choices[1] if operation.symmetric else choices[0] != choices[1]
            choices, bits = [choice[useful] for choice in choices], bits[useful]
        inputs = [source.values[choice] for source, choice in zip(sources, choices, strict=True)]
        values = operation.function(self.rows, *inputs)
        self.sample.work += values.size + 10_000
        makers = [source.expression for source in sources]

        def expression(i: int) -> Expr:
            return Expr(
                operation.name, *(make(choice[i]) for make, choice in zip(makers, choices, strict=True))
            )

        return Pool(packed(values) if operation.gives == "test" else values, bits + use.bits, expression)

    def _equalities(self) -> Pool:
        """Return tests of values against the constants that are commonest among the cheapest values."""
        pool = self["values|terms"]
        seen, counts = np.unique(pool.values[:64], return_counts=True)
        codes = [BLANK, 0, 1, *seen[np.argsort(-counts, kind="stable")[:60]].tolist()]
        texts = [self.sample.spelling(code) for code in codes]
        bits = np.array([constant_bits(text, self.sample.landmarks) for text in texts])
        found = k.equalities(
            pool.values, np.array(codes), pool.bits, bits, pool.bits[-1] + 3 if len(pool) else 0.0
        )
        members, constants = found[:, 0], found[:, 1]
        self.sample.work += pool.values.size
        return Pool(
            np.ascontiguousarray(found[:, 2:]),
            1.5 + pool.bits[members] + bits[constants],
            lambda i: Expr("equal", pool.expression(members[i]), constant(texts[constants[i]])),
        )
