"""The traces that one search works on, and the pieces to be predicted."""

import re
from dataclasses import dataclass
from math import log2

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.search.library import Library
from shatterproof.learners.rules.text import UNITS, Lexicon, Mark, Rows, Text, spelling, values_of
from shatterproof.traces import Indices, Mask, Texts, Traces


class Sample:
    """Indexed traces, and the work spent on them so far, counted in values computed."""

    def __init__(
        self,
        traces: Traces,
        lexicon: Lexicon,
        landmarks: dict[str, float],
        figures: re.Pattern[str] | None = None,
    ) -> None:
        self.size, self.work = len(traces), 0
        self.figures = figures  # each match is one piece
        self._spellings: dict[int, str | None] = {k.END: "", k.BLANK: None}
        self.landmarks = landmarks
        marks = [Mark(name, False) for name in UNITS] + [Mark(name, True) for name in self.landmarks]
        self.text = Text(traces.prompts, traces.chains, lexicon, marks)
        self._flags = np.flatnonzero(np.bincount(self.text.flags))
        self.library = Library()

    def distinct(self, units: list[str]) -> dict[str, float]:
        """Return one of each group of units that mark the same places here, with the least bits."""
        groups: dict[tuple[bytes, str | None], list[str]] = {}
        usable = (unit for unit in units if unit != "figure" or self.figures)
        for unit in sorted(usable, key=lambda unit: UNITS[unit].bits):
            groups.setdefault(
                ((self._flags & UNITS[unit].flags > 0).tobytes(), UNITS[unit].fence), []
            ).append(unit)
        plainest = (
            next((unit for unit in group if unit in ("number", "word")), group[0])
            for group in groups.values()
        )
        return {unit: UNITS[group[0]].bits for unit, group in zip(plainest, groups.values(), strict=True)}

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
        joined = (stops > cuts) & (self.text.begin[stops - 1] > cuts) & (not self.figures)
        return Pieces(self, rows, stops, values, joined)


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
        return np.asarray(self.stops - self.rows.now)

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
