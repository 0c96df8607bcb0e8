"""The bank: pools of the cheapest expressions that differ on some rows, grown bottom-up from every `Use`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import log2

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.expressions import OPERATIONS, Expr, Operation, Use, constant, mark
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.sample import Pieces
from shatterproof.learners.rules.text import UNITS, Mark, Rows, is_number
from shatterproof.traces import Indices, Mask

# Pools of constants, with their bits. Large constants cost more because they tie a rule to one length.
_CONSTANTS: dict[str, dict[int | str, float]] = {
    "zero": {0: 0.25},
    "skips": {0: 0.25, 1: 2, 2: 3.25, 3: 4.5, 4: 5.5, 5: 6.25, 6: 7, 7: 7.5},
    "offsets": {1: 1.5, 2: 3.5, 3: 5.5},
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
    "shifts": {0: 0, 1: 1.5, -1: 2, 2: 3.5, -2: 4},
    "no_follower": {"": 0},
}
_UNIT_POOLS = {
    "units": list(UNITS),
    "neighbours": ["value", "character", "field", "visible piece", "digit or letter", "number"],
    "runs": ["run of equal characters"],
}
# Pools that take in other pools whole.
_INCLUDES = {
    "starts": "origins segments anchors",
    "ends": "origins segments anchors",
    "earlier_ends": "ends",
    "steps": "counters paces",
    "keys": "fixed_reads moving_reads",
    "indices": "keys",
    "followers": "keys",
    "reads": "fixed_reads moving_reads found_reads",
    "values": "reads counters steps sizes lengths distances tallies",
    "numbers": "values letter_numbers",
    "terms": "numbers",
    "compared": "values",
}
_SURCHARGES = {("values", "counters"): 1.5, ("values", "steps"): 3.0, ("followers", "keys"): 2.0}


_LIBRARY_BITS, _LIBRARY_SIZE = 4.0, 24


def _unevenness(rows: Rows, counts: Array) -> Array:
    """Bits for counters that do not go 0, 1, 2, ...: those that count the steps of this site do."""
    ordered = np.sort(np.maximum(counts, 0), axis=1)
    kinds = 1 + np.count_nonzero(np.diff(ordered, axis=1), axis=1)
    least, span = ordered[:, 0], ordered[:, -1] - ordered[:, 0] + 1
    return np.round(6 * np.log2(np.maximum(1, least) * (span / kinds) ** 2 * np.maximum(1, span / 12))) / 4  # type: ignore[no-any-return]


def _mixedness(rows: Rows, places: Array) -> Array:
    """Bits for heads that land now on data and now on the template, as only a coincidence makes them useful."""
    return k.mixedness(rows.text.positions, rows.text.shapes, rows.table, places)


_PRIORS = {
    "counters": _unevenness,
    "spots": _mixedness,
    "pointers": _mixedness,
    "parallels": _mixedness,
    "beside": _mixedness,
    "found": _mixedness,
    "entries": _mixedness,
    "beside_found": _mixedness,
}


def _varies(rows: Rows, values: Array) -> Mask:
    return (values != values[:, :1]).any(axis=1)  # type: ignore[no-any-return]


def _share(truths: Mask) -> Array:
    return np.count_nonzero(truths, axis=1) / truths.shape[1]  # type: ignore[no-any-return]


def _numeric(rows: Rows, values: Array) -> Mask:
    numbers = _share(is_number(values))
    return (numbers > 0) & (numbers + _share(values == BLANK) >= 0.7)


def _data(rows: Rows, values: Array) -> Mask:
    return _varies(rows, np.where(values == BLANK, values.max(axis=1, keepdims=True), values))


_FILTERS: dict[str, Callable[[Rows, Array], Mask]] = {
    "starts": lambda rows, places: _share((places >= 0) & (places < rows.now)) > 0,
    "ends": lambda rows, places: _share(places > rows.start) > 0,
    "earlier_ends": lambda rows, places: _share(places < rows.now) > 0,
    "letter_numbers": _data,
    "found": lambda rows, places: _share(places >= 0) > 0.125,
    "looked_up": lambda rows, places: _share(places >= 0) > 0.3,
    "record_ends": lambda rows, places: _share(places >= 0) > 0.3,
    "keys": lambda rows, values: _data(rows, values) & (_share(values == BLANK) <= 0.6),
    "counters": _varies,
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
            if name in _PRIORS:
                parts = [
                    replace(part, bits=part.bits + _PRIORS[name](self.rows, part.values)) for part in parts
                ]
            self._pools[name] = pool = merged(parts)
            if name in _FILTERS:
                self._pools[name] = pool.take(np.flatnonzero(_FILTERS[name](self.rows, pool.values)))
        return self._pools[name]

    def _parts(self, name: str) -> Iterator[Pool]:
        if name in _UNIT_POOLS:
            yield self._listed(
                (mark(Mark(unit, False)), bits)
                for unit, bits in self.sample.distinct(_UNIT_POOLS[name]).items()
            )
        if known := list(self.sample.library.get(name, ())):
            pool = self._listed((part, _LIBRARY_BITS) for part in known[-_LIBRARY_SIZE:])
            yield Pool(packed(pool.values > 0), pool.bits, pool.expression) if name == "tests" else pool
        if name == "landmarks":
            yield self._listed(
                ((mark(Mark(text, True)), bits) for text, bits in self.sample.landmarks.items()), 1
            )
        if name == "dividers":  # the landmarks that the chains have had so far
            marks = self["landmarks"]
            ranks = self.rows.text.rank[marks.values, self.rows.table[1:3, None]]
            yield marks.take(np.flatnonzero((ranks[0] < ranks[1]).any(axis=1)))
        if name == "followers":
            yield self._listed((constant(text), bits) for text, bits in self.sample.landmarks.items())
        if name == "clues":
            yield self._clues()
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
        if not all(sources):
            return Pool(
                np.empty(
                    (0, -(-len(self.rows) // 64) if operation.gives == "test" else len(self.rows)), np.int64
                ),
                np.empty(0),
                constant,
            )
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

    def _clues(self) -> Pool:
        """Return the keys that most often stand near an earlier copy of the piece: they may have led to it."""
        keys, text = self["keys"], self.rows.text
        nearby = k.neighbourhoods(text.positions, text.codes, self.rows.table, self.pieces.values)
        hits = np.count_nonzero(nearby >> (k.digest(keys.values, np.arange(len(nearby))) & 63) & 1, axis=1)
        enough = np.flatnonzero(hits > 0.3 * len(nearby))
        best = np.argsort(keys.bits[enough] - 100 * hits[enough] / len(nearby), kind="stable")
        return keys.take(enough[best[: 4 + self.effort // 200]])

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
