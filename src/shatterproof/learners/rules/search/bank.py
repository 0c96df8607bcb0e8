"""The bank: pools of the cheapest expressions that differ on some rows, grown bottom-up from every `Use`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from shatterproof.learners.rules._kernels import BLANK
from shatterproof.learners.rules.expressions import OPERATIONS, Expr, Operation, Use, constant, mark
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search import library
from shatterproof.learners.rules.search.grammar import (
    CONSTANTS,
    FILTERS,
    INCLUDES,
    PRIORS,
    SURCHARGES,
    UNIT_POOLS,
    constant_bits,
)
from shatterproof.learners.rules.search.pools import Pool, cheapest, merged, packed
from shatterproof.learners.rules.search.sample import Pieces
from shatterproof.learners.rules.text import Mark

_NEARBY_EFFORT = 1200


class Bank:
    """Pools of expressions evaluated at some pieces' rows. `effort` is the size of a typical pool."""

    def __init__(self, pieces: Pieces, effort: int) -> None:
        self.pieces, self.rows, self.sample, self.effort = pieces, pieces.rows, pieces.sample, effort
        self._pools: dict[str, Pool] = {}

    def __getitem__(self, name: str) -> Pool:
        if name not in self._pools:
            parts = [self[part] for part in name.split("|")] if "|" in name else list(self._parts(name))
            if name in PRIORS:
                parts = [
                    replace(part, bits=part.bits + PRIORS[name](self.rows, part.values)) for part in parts
                ]
            self._pools[name] = pool = merged(parts)
            if name in FILTERS:
                self._pools[name] = pool.take(np.flatnonzero(FILTERS[name](self.rows, pool.values)))
        return self._pools[name]

    @cached_property
    def nearby(self) -> Bank:
        """A bank of the last few numbers alone: a step often writes its operands just before its result."""
        near, reads = Bank(self.pieces, _NEARBY_EFFORT), [("lexeme", "number"), ("character", "digit")]
        reads = [("figure", "figure"), reads[0]] if self.sample.figures else reads
        members = (
            (
                Expr(reader, Expr("behind", Expr("here"), mark(Mark(unit, False)), constant(skip))),
                bits + 2 + i,
            )
            for i, (reader, unit) in enumerate(reads)
            for skip, bits in list(CONSTANTS["skips"].items())[: 6 - 2 * i]
        )
        near._pools = dict.fromkeys(("values", "reads"), merged([self._listed(members)]))
        near._pools["counters"] = self["counters"]
        return near

    def _parts(self, name: str) -> Iterator[Pool]:
        if name in UNIT_POOLS:
            yield self._listed(
                (mark(Mark(unit, False)), bits)
                for unit, bits in self.sample.distinct(UNIT_POOLS[name]).items()
            )
        if known := self.sample.library.members(name):
            pool = self._listed((part, library.BITS) for part in known)
            yield Pool(packed(pool.values > 0), pool.bits, pool.expression) if name == "tests" else pool
        if name == "landmarks":
            yield self._listed(
                ((mark(Mark(text, True)), bits) for text, bits in self.sample.landmarks.items()), 1
            )
        if name == "dividers":  # the landmarks that the chains have had so far
            marks = self["landmarks"]
            ranks = self.rows.text.rank[marks.values, self.rows.table[1:3, None]]
            yield marks.take(np.flatnonzero((ranks[0] < ranks[1]).any(axis=1)))
        if name == "verdicts":  # the words that the chains have had so far
            marks = self["dividers"]
            yield marks.take(
                np.flatnonzero([marks.expression(i).literal.isalpha() for i in range(len(marks))])
            )
        if name == "followers":
            yield self._listed((constant(text), bits) for text, bits in self.sample.landmarks.items())
        if name == "clues":
            yield self._clues()
        if name == "spelled":  # the characters of this word or number so far
            characters = mark(Mark("character", False))
            yield self._listed([(Expr("count", characters, Expr("lexeme_start"), Expr("here")), 0.5)])
        if name == "values" and self.sample.figures:
            yield self["figures"]
        if name == "strides":
            yield self._strides()
        if name == "here":
            yield self._listed([(Expr("here"), 0)])
        if name == "tests":
            yield self._equalities()
        if name in CONSTANTS:
            yield self._listed((constant(value), bits) for value, bits in CONSTANTS[name].items())
        for other in INCLUDES.get(name, "").split():
            pool = self[other]
            yield Pool(pool.values, pool.bits + SURCHARGES.get((name, other), 0), pool.expression)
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
        self.sample.work += values.size + 20_000
        makers = [source.expression for source in sources]

        def expression(i: int) -> Expr:
            return Expr(
                operation.name, *(make(choice[i]) for make, choice in zip(makers, choices, strict=True))
            )

        return Pool(packed(values) if operation.gives == "test" else values, bits + use.bits, expression)

    def _strides(self) -> Pool:
        """Return counts that go up by several at each step, divided, if no other count goes up by one."""
        counts = self["counts"]
        moves = counts.values - counts.values[:, :1]
        strides = np.gcd.reduce(moves, axis=1)
        new = ~np.isin(k.fingerprints(moves // np.maximum(1, strides)[:, None]), k.fingerprints(moves))
        even = np.flatnonzero(new & (strides <= 8) & (counts.values >= 0).all(axis=1))
        counts, strides = counts.take(even), strides[even]
        return Pool(
            counts.values // strides[:, None],
            counts.bits + 2.5,
            lambda i: Expr("divide", counts.expression(i), constant(int(strides[i]))),
        )

    def _clues(self) -> Pool:
        """Return the keys that often stand near an earlier copy of the piece: they may have led to it."""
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
