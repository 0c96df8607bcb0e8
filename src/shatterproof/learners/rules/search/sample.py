"""The traces that one search works on: their template's vocabulary, and the pieces to be predicted."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from math import log2

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.text import UNITS, Lexicon, Mark, Rows, Text, spelling, values_of
from shatterproof.traces import Indices, Mask, Texts, Traces

_MOST_LEXEMES, _MOST_LANDMARKS = 128, 40


class Vocabulary:
    """The words and signs that many traces have, told apart by how their counts vary from trace to trace."""

    def __init__(self, traces: Traces, by_words: bool) -> None:
        self._text = text = Text(traces.prompts, traces.chains, Lexicon(by_words))
        firsts = np.flatnonzero(text.flags & k.LEXEME)
        lasts, self._traces = text.stop[firsts] - 1, np.searchsorted(text.starts, firsts, "right") - 1
        self._codes, self._shapes = text.codes[lasts], text.shapes[lasts]
        self._in_prompt = firsts < text.middles[self._traces]
        others = np.flatnonzero(self._shapes != k.ANY_NUMBER)
        codes, seen, totals = np.unique(self._codes[others], return_index=True, return_counts=True)
        common = np.argsort(-totals, kind="stable")[:_MOST_LEXEMES]
        counts = self._counts(codes[common], np.True_)
        spread = np.count_nonzero(counts[:-3], axis=1)
        common = common[spread >= min(len(traces), max(2, 0.3 * len(traces)))]
        seen = firsts[others[seen[common]]]
        self.lexemes = list(text.spans(seen, text.stop[seen].astype(np.int64)))
        self._common, self._is_word = codes[common], text.flags[seen] & k.LETTER > 0

    def _counts(self, codes: Array, counted: Mask | np.bool_) -> Array:
        """Count some lexemes in each trace. Three last lines count all numbers, all words, and both."""
        numbers, words = self._shapes == k.ANY_NUMBER, self._shapes == k.ANY_WORD
        kinds = [*(self._codes == code for code in codes), numbers, words, numbers | words]
        return np.array(
            [np.bincount(self._traces[kind & counted], minlength=len(self._text.starts)) for kind in kinds]
        )

    def keywords(self) -> tuple[str, ...]:
        """Return the template's words. They come and go with something else, while data come and go alone."""
        counts = self._counts(self._common, np.True_)
        others = np.append(np.ones(len(counts) - 3, np.bool_), [True, False, False])
        return self._chosen(self._is_word & _tied(counts, others)[:-3])

    def landmarks(self, lexicon: Lexicon) -> dict[str, float]:
        """Return the lexemes that heads may count and start from, with their bits, cheapest first."""
        once = (self._counts(self._common, self._in_prompt)[:-3] == 1).mean(axis=1) > 0.9
        bits = {
            lexeme: _landmark_bits(lexeme, lexicon) - 0.75 * unique
            for lexeme, unique in zip(self.lexemes, once.tolist(), strict=True)
            if lexicon.allows_landmark(lexeme)
        }
        return dict(sorted(bits.items(), key=lambda entry: entry[1])[:_MOST_LANDMARKS])

    def data_signs(self) -> tuple[str, ...]:
        """Return the signs that prompts use as data: those whose counts do not follow the prompt's size."""
        spacers = np.array([lexeme in (" ", ",", "\n") for lexeme in self.lexemes], np.bool_)
        tied = _tied(
            self._counts(self._common, self._in_prompt), np.append(spacers | self._is_word, [True] * 3)
        )
        signs = self._chosen(~self._is_word & ~spacers & ~tied[:-3])
        return signs if len(signs) > 1 else ()

    def _chosen(self, chosen: Mask) -> tuple[str, ...]:
        return tuple(compress(self.lexemes, chosen))


class Sample:
    """Indexed traces, and the work spent on them so far, counted in values computed."""

    def __init__(self, traces: Traces, lexicon: Lexicon, landmarks: dict[str, float]) -> None:
        self.size, self.work = len(traces), 0
        self._spellings: dict[int, str | None] = {k.END: "", k.BLANK: None}
        self.landmarks = landmarks
        marks = [Mark(name, False) for name in UNITS] + [Mark(name, True) for name in self.landmarks]
        self.text = Text(traces.prompts, traces.chains, lexicon, marks)
        self._flags = np.flatnonzero(np.bincount(self.text.flags))
        self.library: dict[str, dict[Expr, None]] = {}  # by pool

    def distinct(self, units: list[str]) -> dict[str, float]:
        """Return one of each group of units that mark the same places in these traces, with the least bits."""
        groups: dict[tuple[bytes, str | None], list[str]] = {}
        for unit in sorted(units, key=lambda unit: UNITS[unit].bits):
            groups.setdefault(
                ((self._flags & UNITS[unit].flags > 0).tobytes(), UNITS[unit].fence), []
            ).append(unit)
        plainest = (
            next((unit for unit in group if unit in ("number", "word")), group[0])
            for group in groups.values()
        )
        return {unit: UNITS[group[0]].bits for unit, group in zip(plainest, groups.values(), strict=True)}

    def trust(self, expression: Expr) -> None:
        """Offer the parts of an expression cheaply from now on: other sites are likely to need them."""
        for part in expression.parts():
            moves = any(inner.name in ("count", "above", "after_earlier") for inner in part.parts())
            pools = {use.pool for use in part.operation.uses}
            if "pointers" in pools and part.arguments[-1].name == "count":
                place, unit, counter = part.arguments  # its next place shows whether a loop goes on
                following = Expr(part.name, place, unit, Expr("add", counter, constant(1)))
                self.library.setdefault("pointers", {})[following] = None
            if part.operation.gives == "place" and moves:
                self.library.setdefault("pointers", {})[part] = None
            elif "tests" in pools or ("terms" in pools and part.arguments[0].name != "count"):
                self.library.setdefault("tests" if "tests" in pools else "terms", {})[part] = None

    def spelling(self, value: int) -> str | None:
        """Return the text of a value that occurs in the sample, or None for a blank."""
        if value not in self._spellings:
            if (written := spelling(value)) is None:
                last = np.argmax(self.text.codes == value, keepdims=True)
                written = self.text.spans(self.text.begin[last].astype(np.int64), last + 1)[0]
            self._spellings[value] = written
        return self._spellings[value]

    def pieces(self, cuts: Indices) -> Pieces:
        """Cut the chains at the given positions, which include the start and the end of each."""
        rows = self.text.rows(cuts)
        stops = np.minimum(np.append(cuts[1:], cuts[-1]), self.text.ends[rows.traces])
        values = values_of(self.text.spans(cuts, stops))
        joined = (stops > cuts) & (self.text.begin[stops - 1] > cuts)
        return Pieces(self, rows, stops, values, joined)


def _tied(counts: Array, leaders: Mask) -> Mask:
    """Which lines are, in nearly every trace, constant or a linear function of one of the `leaders`."""
    counts = counts[:, :128]
    moved = counts - np.sort(counts, axis=1)[:, counts.shape[1] // 2, None]
    spread = np.abs(moved).sum(axis=1)
    tied: Mask = np.count_nonzero(moved, axis=1) <= 0.05 * counts.shape[1]
    candidates = np.flatnonzero(~tied & leaders)
    for line in np.flatnonzero(~tied):
        others = candidates[candidates != line]
        slopes = np.round(2 * spread[line] / spread[others])
        tied[line] = ((2 * moved[line] == slopes[:, None] * moved[others]).mean(axis=1) >= 0.95).any()
    return tied


def _landmark_bits(lexeme: str, lexicon: Lexicon) -> float:
    if lexeme in lexicon.keywords:
        return 3
    if lexeme[0].isalpha() or lexeme in lexicon.data_signs:
        return 6
    return 1.75 if lexeme == "\n" else 3 if lexeme == " " else 2.5


@dataclass(frozen=True)
class Pieces:
    """Pieces of chains, each with the row at which it is written. The last of a chain is empty."""

    sample: Sample
    rows: Rows
    stops: Indices
    values: Array
    joined: Mask  # whether a piece spans several lexemes, which only long arithmetic can write

    def take(self, chosen: Indices) -> Pieces:
        """Return some of the pieces."""
        return Pieces(
            self.sample, self.rows.take(chosen), self.stops[chosen], self.values[chosen], self.joined[chosen]
        )

    @property
    def lengths(self) -> Indices:
        """The number of characters in each piece."""
        return self.stops - self.rows.now

    def texts(self) -> Texts:
        """Return the text of each piece."""
        return self.rows.text.spans(self.rows.now, self.stops)

    def text(self, row: int) -> str:
        """Return the text of one piece."""
        return "".join(map(chr, self.rows.text.tokens[self.rows.now[row] : self.stops[row]].tolist()))

    def exception_bits(self, count: int) -> float:
        """Return the bits that list `count` of these pieces as exceptions.

        The first few cost more, and more still in a small sample, where a rare case is likelier than a slip.
        """
        return count * (log2(len(self) / max(1, count)) + 3) + min(count, 6) * (9 + 400 / self.sample.size)

    def __len__(self) -> int:
        return len(self.values)


def scattered(size: int) -> Indices:
    """Return the numbers below `size` in a fixed order that looks random."""
    mixed = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9))
