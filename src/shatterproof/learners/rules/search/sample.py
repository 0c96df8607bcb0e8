"""The traces that one search works on: their template's vocabulary, and the pieces to be predicted."""

from __future__ import annotations

from dataclasses import dataclass
from math import log2

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.text import UNITS, Lexicon, Mark, Rows, Text, spelling, values_of
from shatterproof.traces import Indices, Mask, Texts, Traces

_MOST_LEXEMES, _MOST_LANDMARKS = 128, 40


class Sample:
    """Indexed traces, and the work spent on them so far, counted in values computed."""

    def __init__(self, traces: Traces, by_words: bool) -> None:
        self.size, self.work = len(traces), 0
        self.text = Text(traces.prompts, traces.chains, Lexicon(by_words))
        self._spellings: dict[int, str | None] = {k.END: "", k.BLANK: None}
        lexemes, counts = self._common_lexemes()
        tied = _tied(counts)[: len(lexemes)]
        keywords = tuple(
            word for word, fixed in zip(lexemes, tied, strict=True) if fixed and word[0].isalpha()
        )
        ranked = sorted(
            lexemes, key=lambda lexeme: lexeme[0].isalpha() + (lexeme.isalpha() and lexeme not in keywords)
        )
        self.landmarks = {lexeme: _landmark_bits(lexeme, keywords) for lexeme in ranked[:_MOST_LANDMARKS]}
        marks = [Mark(name, False) for name in UNITS] + [Mark(name, True) for name in self.landmarks]
        self.text = Text(traces.prompts, traces.chains, Lexicon(by_words, keywords), marks)

    def _common_lexemes(self) -> tuple[list[str], Array]:
        """Return the words and signs that many traces have, and their counts in each trace.

        Two last lines count all numbers and all words.
        """
        text = self.text
        firsts = np.flatnonzero(text.flags & k.LEXEME)
        traces, lasts = np.searchsorted(text.starts, firsts, "right") - 1, text.stop[firsts] - 1
        numbers, words = text.shapes[lasts] == k.ANY_NUMBER, text.shapes[lasts] == k.ANY_WORD
        codes, which, totals = np.unique(text.codes[lasts[~numbers]], return_inverse=True, return_counts=True)
        common = np.argsort(-totals, kind="stable")[:_MOST_LEXEMES]
        line = np.full(len(codes), len(common))
        line[common] = np.arange(len(common))
        cells = np.bincount(
            line[which] * self.size + traces[~numbers], minlength=(len(common) + 1) * self.size
        )
        counts = cells.reshape(-1, self.size)[:-1]
        widespread = np.count_nonzero(counts, axis=1) >= min(self.size, max(2, 0.4 * self.size))
        kinds = [np.bincount(traces[kind], minlength=self.size) for kind in (numbers, words)]
        lexemes = [self.spelling(code) or "" for code in codes[common[widespread]].tolist()]
        return lexemes, np.vstack([counts[widespread], *kinds])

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


def _tied(counts: Array) -> Mask:
    """Which lines are, in nearly every trace, constant or a linear function of another line.

    The words of a template come and go together, while data come and go alone.
    """
    counts = counts[:, :128]
    moved = counts - np.sort(counts, axis=1)[:, counts.shape[1] // 2, None]
    spread = np.abs(moved).sum(axis=1)
    tied: Mask = np.count_nonzero(moved, axis=1) <= 0.05 * counts.shape[1]
    varied = np.flatnonzero(~tied)
    for line in varied:
        slopes = np.round(2 * spread[line] / spread[varied])
        agree = (2 * moved[line] == slopes[:, None] * moved[varied]).mean(axis=1) >= 0.95
        tied[line] = agree.sum() > 1
    return tied


def _landmark_bits(lexeme: str, keywords: tuple[str, ...]) -> float:
    if lexeme[0].isalpha():
        return 3.5 if lexeme in keywords else 6
    return 1.5 if lexeme == "\n" else 3 if lexeme == " " else 2.5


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

        Exceptions cost more in a small sample, where a rare case is likelier than a slip of the pen.
        """
        if not count:
            return 0.0
        return count * (log2(len(self) / count) + 4 + 400 / self.sample.size)

    def __len__(self) -> int:
        return len(self.values)


def scattered(size: int) -> Indices:
    """Return the numbers below `size` in a fixed order that looks random."""
    mixed = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9))
