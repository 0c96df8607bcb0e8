"""Inflation of traces into (text, next token) pairs, and deflation back.

A generator reproduces a trace exactly when it fits the trace's pairs. The pairs of one trace depend on
each other, so their number never enters a bound.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.generators import Generator, as_token
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Mask, Texts, Traces, blocks

MAX_CHARACTERS = 1 << 30  # in the texts of all pairs, counting repeats
_SCAN_CHARACTERS = 1 << 24


class Pair(NamedTuple):
    """A text, or as much of its end as a window shows, and the token that follows it."""

    text: str
    token: str


@dataclass(frozen=True, slots=True)
class Inflation:
    """The distinct pairs of some traces in increasing order, and the least trace that holds each."""

    pairs: list[Pair]
    holders: Indices

    def deflate(self, pairs: Iterable[Pair]) -> Indices:
        """Return the increasing indices of one trace for each pair, so that k pairs give at most k traces."""
        places = []
        for pair in pairs:
            places.append(bisect_left(self.pairs, pair))
            if self.pairs[places[-1] : places[-1] + 1] != [pair]:
                raise InputError(f"the kernel holds {pair!r:.80}, which is not a pair of the sample.")
        return np.unique(self.holders[places])


def inflate(traces: Traces, window: int | None = None) -> Inflation:
    """Return the pairs of `traces`. With a `window`, a pair's text is only that many of its last tokens.

    >>> [tuple(pair) for pair in inflate(Traces.of(["0"], ["110"])).pairs]
    [('0', '1'), ('01', '1'), ('011', '0')]
    """
    records = list(zip(traces.prompts, traces.chains, strict=True))
    order = np.array(sorted(range(len(records)), key=records.__getitem__), np.int64)
    joined, numbers = _number_pairs(traces.take(order), window)
    holders = np.repeat(order, traces.chains.lengths[order])[np.unique(numbers, return_index=True)[1]]
    pairs = [Pair(text[:-1], text[-1]) for text in joined]
    increasing = sorted(range(len(pairs)), key=pairs.__getitem__)
    return Inflation([pairs[i] for i in increasing], holders[increasing])


def next_tokens(generator: Generator, texts: Texts) -> NDArray[Any]:
    """Return the code point of the token after each text, in one call if the generator has this method."""
    if hasattr(generator, "next_tokens"):
        return np.asarray(generator.next_tokens(texts))
    return _code_points(as_token(generator(text)) for text in texts)


class PackedPairs:
    """Pairs held as arrays, to score many generators on."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.texts = Texts.of([text for text, _ in pairs])
        self.tokens = _code_points(token for _, token in pairs)

    def wrong(self, generator: Generator) -> Mask:
        """Say which pairs the generator does not fit."""
        return np.asarray(next_tokens(generator, self.texts) != self.tokens)


def first_mistakes(generator: Generator, traces: Traces, window: int | None = None) -> Indices:
    """For each trace, the position of the first token that the generator would not write; -1 if none."""
    found = np.full(len(traces), -1)
    for first, last in blocks(np.append(0, np.cumsum(_characters(traces, window))), _SCAN_CHARACTERS):
        part = traces.take(np.arange(first, last))
        joined, numbers = _number_pairs(part, window)
        wrong = PackedPairs([(text[:-1], text[-1]) for text in joined]).wrong(generator)
        places = np.flatnonzero(wrong[numbers])
        owners, firsts = np.unique(
            np.searchsorted(part.chains.offsets, places, "right") - 1, return_index=True
        )
        found[first + owners] = places[firsts] - part.chains.offsets[owners]
    return found


def _number_pairs(traces: Traces, window: int | None) -> tuple[list[str], Indices]:
    """Return the distinct pairs, each as its text followed by its token, and which one ends at each token."""
    if (characters := int(_characters(traces, window).sum())) > MAX_CHARACTERS:
        raise InputError(
            f"the pairs of these traces hold {characters:,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Use fewer or shorter traces, or a class that reads only a window."
        )
    known: dict[str, int] = {}
    numbers: list[int] = []
    for prompt, chain in zip(traces.prompts, traces.chains, strict=True):
        text = prompt + chain
        reach = len(text) if window is None else window + 1
        ends = range(len(prompt) + 1, len(text) + 1)
        numbers += [
            known.setdefault(text[end - reach if end > reach else 0 : end], len(known)) for end in ends
        ]
    return list(known), np.array(numbers, np.int64)


def _characters(traces: Traces, window: int | None) -> Indices:
    steps = traces.chains.lengths
    return steps * (traces.prompts.lengths + steps // 2 + 1 if window is None else window + 1)


def _code_points(tokens: Iterable[str]) -> NDArray[Any]:
    return np.fromiter(map(ord, tokens), np.uint32)
