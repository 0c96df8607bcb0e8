"""A learned rule, and the two ways to run it: generating chains, and scanning finished ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules import (  # noqa: F401
    calculator,
    conditions,
    figures,
    heads,
    leaves,
    letters,
    matches,
    numerals,
    reads,
    tables,
)
from shatterproof.learners.rules.expressions import Expr
from shatterproof.learners.rules.text import Lexicon, Mark, Rows, Text, value_of
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask, Texts, Traces, blocks

LONGEST_CHAIN = 1 << 20  # characters; no cap is higher
_BLOCK = 1 << 17  # characters indexed at once


class Rule(NamedTuple):
    """Write `leaf` if every test comes out as stated and the leaf is not blank."""

    tests: tuple[tuple[Expr, bool], ...]
    leaf: Expr

    def passes(self, rows: Rows) -> Mask:
        """Where the tests come out as stated."""
        passed = np.ones(len(rows), np.bool_)
        for test, wanted in self.tests:
            passed &= test.evaluate(rows) == wanted
        return passed


class Split(NamedTuple):
    """Hand over to a branch, according to the shape of an earlier lexeme. The first also takes new shapes."""

    context: Expr
    branches: tuple[tuple[str | None, Node], ...]


type Rules = tuple[Rule, ...]  # the first that applies is used; if none does, the chain ends
type Node = Split | Rules

SHAPES = {"<number>": k.ANY_NUMBER, "<any word>": k.ANY_WORD, "<any sign>": k.ANY_SIGN}


def expressions(node: Node) -> Iterator[Expr]:
    """Yield every context, test and leaf under a node."""
    if isinstance(node, Split):
        yield node.context
        for _, branch in node.branches:
            yield from expressions(branch)
    else:
        for rule in node:
            yield from (test for test, _ in rule.tests)
            yield rule.leaf


def _pieces(node: Node, rows: Rows) -> Iterator[tuple[Rows, Texts]]:
    """Yield the piece that is written next, for one group of the rows after another."""
    if isinstance(node, Split):
        shapes, left = node.context.evaluate(rows), np.ones(len(rows), np.bool_)
        for shape, branch in node.branches[1:]:
            chosen = np.flatnonzero(left & (shapes == SHAPES.get(shape or "", value_of(shape))))
            if len(chosen):
                left[chosen] = False
                yield from _pieces(branch, rows.take(chosen))
        if left.any():
            yield from _pieces(node.branches[0][1], rows.take(np.flatnonzero(left)))
        return
    for rule in node:
        passed = rule.passes(rows)
        if not passed.any():
            continue
        tried = rows if passed.all() else rows.take(np.flatnonzero(passed))
        pieces = rule.leaf.write(tried)
        if not pieces.lengths.all():
            applies = np.flatnonzero(rule.leaf.evaluate(tried) != k.BLANK)
            passed[np.delete(np.flatnonzero(passed), applies)] = False
            tried, pieces = tried.take(applies), pieces.take(applies)
        yield tried, pieces
        if passed.all():
            return
        rows = rows.take(np.flatnonzero(~passed))
    yield rows, Texts(np.empty(0, np.uint8), np.zeros(len(rows) + 1, np.int64))


@dataclass(frozen=True)
class Program:
    """A rule with all that it needs to run. The lengths are the greatest among its training traces."""

    lexicon: Lexicon
    root: Node
    longest_prompt: int
    longest_chain: int

    def caps(self, prompts: Texts) -> Indices:
        """Return how many characters may be generated for each prompt: more for longer ones."""
        growth = np.maximum(1, -(-prompts.lengths // max(1, self.longest_prompt)))
        usual = min(LONGEST_CHAIN, 500 + 4 * self.longest_chain)
        return np.asarray(np.minimum(LONGEST_CHAIN, usual * np.minimum(growth, 1024) ** 2))

    def _marks(self) -> list[Mark]:
        parts = {part for whole in expressions(self.root) for part in whole.parts()}
        return sorted(
            Mark(part.literal, part.name == "landmark") for part in parts if part.operation.gives == "mark"
        )

    def generate(self, prompts: Texts, caps: Indices) -> list[str]:
        """Continue each prompt until the rule stops, or up to its cap."""
        chains, marks = [""] * len(prompts), self._marks()
        unfinished, room = np.arange(len(prompts)), min(16 + self.longest_chain, 1024)
        with progress_bar("generating", len(prompts), "prompt") as bar:
            while len(unfinished):
                sizes = np.cumsum(np.append(0, prompts.lengths[unfinished] + 2 * room))
                going_on = []
                for first, last in blocks(sizes, 4 * _BLOCK):
                    part = unfinished[first:last]
                    text = Text(
                        prompts.take(part), Texts.of([chains[i] for i in part]), self.lexicon, marks, room
                    )
                    full = self._extend(text, caps[part])
                    stops = np.minimum(text.ends, text.middles + caps[part])
                    for i, chain in zip(part.tolist(), text.spans(text.middles, stops), strict=True):
                        chains[i] = chain
                    going_on.append(part[full])
                    bar.update(len(part) - len(going_on[-1]))
                unfinished, room = np.concatenate(going_on), 2 * room
        return chains

    def _extend(self, text: Text, caps: Indices) -> Mask:
        """Write until each chain has ended or has no room for its next piece. Return which had no room."""
        full, live = np.zeros(len(caps), np.bool_), caps > 0
        while live.any():
            for rows, pieces in _pieces(self.root, text.rows(text.ends[live])):
                traces, sizes = rows.traces, pieces.lengths
                fits = rows.now + sizes <= text.limits[traces]
                full[traces] = ~fits
                live[traces] = fits & (sizes > 0) & (rows.now + sizes - rows.middle < caps[traces])
                if not fits.all():
                    traces, pieces = traces[fits], pieces.take(np.flatnonzero(fits))
                text.append(traces, pieces)
        return full

    def first_mistakes(self, traces: Traces) -> Indices:
        """Return where `generate` first departs from each chain, or -1."""
        mistakes, marks = np.empty(len(traces), np.int64), self._marks()
        sizes = traces.prompts.offsets + traces.chains.offsets + np.arange(len(traces) + 1)
        with progress_bar("scanning", len(traces), "trace") as bar:
            for first, last in blocks(sizes, _BLOCK):
                prompts, chains = (_slice(texts, first, last) for texts in (traces.prompts, traces.chains))
                mistakes[first:last] = self._scan(Text(prompts, chains, self.lexicon, marks))
                bar.update(last - first)
        caps, lengths = self.caps(traces.prompts), traces.chains.lengths
        cut_short = (mistakes < 0) | (mistakes >= caps)
        return np.where(cut_short, np.where(lengths > caps, caps, -1), mistakes)

    def _scan(self, text: Text) -> Indices:
        """Try the rule wherever a lexeme begins and, only if a piece ends inside one, everywhere else."""
        following = np.zeros(len(text.tokens), np.int64)
        positions, between = text.chain_positions()
        for nows in (positions[between], positions[~between]):
            for rows, pieces in _pieces(self.root, text.rows(nows)):
                tokens = pieces.tokens.astype(np.int32)
                k.compare(text.tokens, rows.now, text.ends[rows.traces], tokens, pieces.offsets, following)
            outcomes = k.follow(following, text.middles)
            if outcomes.all():
                break
        return np.where(outcomes == -1, -1, -2 - outcomes - text.middles)


def _slice(texts: Texts, first: int, last: int) -> Texts:
    offsets = texts.offsets[first : last + 1]
    return Texts(texts.tokens[offsets[0] : offsets[-1]], offsets - offsets[0])
