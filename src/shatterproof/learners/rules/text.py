"""Traces split into lexemes and indexed, so that a head finds its place in constant time."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.traces import Indices, Mask, Texts


class Unit(NamedTuple):
    """Something that heads count and step over. A walk over it does not cross its `fence`."""

    flags: int
    bits: float
    fence: str | None = None


UNITS = {
    "character": Unit(k.CHARACTER, 1.75),
    "value": Unit(k.ITEM, 1),  # a number, or a word that is not a keyword
    "listed value": Unit(k.ITEM, 1.25, "sign or keyword"),
    "digit or letter": Unit(k.DIGIT | k.LETTER, 1.875),
    "character in the field": Unit(k.DIGIT | k.LETTER, 1.375, "separator"),
    "number": Unit(k.NUMBER, 2),
    "word": Unit(k.NAME, 2.25),
    "field": Unit(k.FIELD, 2.5),
    "digit": Unit(k.DIGIT, 2.625),
    "letter": Unit(k.LETTER, 2.75),
    "visible piece": Unit(k.VISIBLE, 2.375),
    "piece": Unit(k.LEXEME, 2.875),
    "sign or keyword": Unit(k.SKELETON, 2.5),
    "run of equal characters": Unit(k.RUN, 4),
    "separator": Unit(k.OTHER, 4),
    "kept character": Unit(k.KEPT, 3),  # a digit or letter that is not among the lexicon's dropped ones
    "figure": Unit(k.FIGURE, 1),
}


# Where a lexeme ends: also between a letter and a digit, only at a sign or space, only at a space, or at
# once.
type Splitting = Literal["kinds", "signs", "spaces", "characters"]
_SPLITTINGS = {"kinds": k.AT_KINDS, "signs": k.AT_SIGNS, "spaces": k.AT_SPACES, "characters": k.AT_CHARACTERS}


class Mark(NamedTuple):
    """A unit's name, or the text of a lexeme (a *landmark*)."""

    name: str
    is_landmark: bool


@dataclass(frozen=True, slots=True)
class Lexicon:
    """How text is split. Keywords are the words of the chains' template, as opposed to their data."""

    splitting: Splitting = "kinds"
    keywords: tuple[str, ...] = ()
    data_signs: tuple[str, ...] = ()  # such as the brackets that a stack holds
    dropped: str = ""  # digits and letters that prompts have and chains do not

    def allows_landmark(self, lexeme: str) -> bool:
        """Whether heads may count a lexeme. A number is no landmark, as it is indexed before it has ended."""
        return (
            bool(lexeme)
            and (self.splitting == "spaces" or len(lexeme) == 1 or lexeme[0] != "-")
            and not "0" <= lexeme[0] <= "9"
        )


@lru_cache(maxsize=1 << 14)
def value_of(text: str | None) -> int:
    """Return the integer that stands for a text, or for a blank.

    >>> value_of("-12"), value_of("ab") < value_of("b")
    (-12, True)
    """
    return k.BLANK if text is None else int(values_of(Texts.of([text]))[0])


def values_of(texts: Texts) -> Array:
    """Return the integer that stands for each text."""
    return k.encode(texts.tokens.astype(np.int32), texts.offsets)


def is_number(values: Array) -> Mask:
    """Which values are whole numbers."""
    return np.abs(values) <= k.LARGEST


def spelling(value: int) -> str | None:
    """Return the text of a number or of a single character; other values do not keep theirs."""
    if abs(value) <= k.LARGEST:
        return str(value)
    return chr((value - k.WORD) >> k.FIRST_SHIFT) if value >= k.WORD and not value & k.HASH else None


class Text:
    """Prompts, each followed by its chain so far and by room for `room` more characters."""

    def __init__(
        self, prompts: Texts, chains: Texts, lexicon: Lexicon, marks: Iterable[Mark] = (), room: int = 0
    ) -> None:
        sizes = prompts.lengths + chains.lengths + room
        starts = np.cumsum(sizes + 1) - sizes - 1
        size = int(sizes.sum()) + len(sizes)
        self.bounds = np.stack([starts, starts + prompts.lengths, starts, starts + sizes])
        self.starts, self.middles, self.ends, self.limits = self.bounds
        self.positions = np.zeros((5, size), np.int32)
        self.tokens, self.flags, self.begin, self.stop, self._settled = self.positions
        self._values = np.zeros((2, size), np.int64)
        self.codes, self.shapes = self._values  # of each lexeme as far as each position
        self.lexicon = lexicon
        self._exceptions = np.array(
            [value_of(word) for word in lexicon.keywords + lexicon.data_signs], np.int64
        )
        self._dropped = np.array(list(map(ord, lexicon.dropped)), np.int64)
        self._set_marks(marks)
        everyone = np.arange(len(prompts))
        self._lex(everyone, prompts)
        self._lex(everyone, chains)
        self._index(everyone, starts)

    def _set_marks(self, marks: Iterable[Mark]) -> None:
        marks = list(marks)
        fences = [UNITS[mark.name].fence for mark in marks if not mark.is_landmark]
        marks += [Mark(fence, False) for fence in fences if fence]
        self.mark_numbers = {mark: number for number, mark in enumerate(dict.fromkeys(marks))}
        self.marks = np.array([self._mark_row(mark) for mark in self.mark_numbers], np.int64).reshape(-1, 4)
        self.rank, self.select = np.empty((2, len(self.marks), len(self.tokens)), np.int32)

    def _mark_row(self, mark: Mark) -> tuple[int, int, int, bool]:
        """Return a mark's flags, value and fence, and whether it is known only once its lexeme has ended."""
        if mark.is_landmark:
            waits = (
                self.lexicon.splitting == "spaces"
                or mark.name == "-"
                or mark.name[0].isalpha()
                or mark.name[0] >= "\xc0"
            )
            return k.LEXEME, value_of(mark.name), -1, waits
        flags, _, fence = UNITS[mark.name]
        fence_number = self.mark_numbers[Mark(fence, False)] if fence else -1
        return flags, k.BLANK, fence_number, bool(flags & (k.ITEM | k.SKELETON))

    def append(self, traces: Indices, pieces: Texts) -> None:
        """Write a piece at the end of each of `traces`."""
        firsts = self._horizons(traces, self.ends[traces])
        self._lex(traces, pieces)
        self._index(traces, firsts)

    def _lex(self, traces: Indices, pieces: Texts) -> None:
        tokens, arrays = pieces.tokens.astype(np.int32), (self.bounds, self.positions, self._values)
        splitting = _SPLITTINGS[self.lexicon.splitting]
        k.append(tokens, pieces.offsets, traces, *arrays, self._exceptions, self._dropped, splitting)

    def _index(self, traces: Indices, firsts: Indices) -> None:
        k.index(traces, firsts, self.bounds, self.positions, self.codes, self.marks, self.rank, self.select)

    def _horizons(self, traces: Indices, nows: Indices) -> Indices:
        """Where the lexeme that may still grow begins. Whether it is a keyword is not yet known."""
        return np.where(nows > self.middles[traces], self._settled[nows - 1], nows)

    def rows(self, nows: Indices) -> Rows:
        """Return the moments at which the text before each of `nows` has been written."""
        traces = np.searchsorted(self.starts, nows, "right") - 1
        table = np.stack([self.starts[traces], self.middles[traces], nows, self._horizons(traces, nows)])
        return Rows(self, traces, table)

    def chain_positions(self) -> tuple[Indices, Mask]:
        """Return every position of the chains, ends included, and which are not inside a lexeme."""
        positions = ranges(self.middles, self.ends + 1)
        flags = self.flags[positions]
        return positions, (flags == 0) | (flags & k.LEXEME > 0)

    def spans(self, firsts: Indices, stops: Indices) -> Texts:
        """Return the texts between pairs of positions."""
        offsets = np.zeros(len(firsts) + 1, np.int64)
        np.cumsum(stops - firsts, out=offsets[1:])
        return Texts(self.tokens[ranges(firsts, stops)].view(np.uint32), offsets)


class Rows:
    """Moments in a text at which the next piece is to be written. Only what is before `now` may be read."""

    def __init__(self, text: Text, traces: Indices, table: Array) -> None:
        self.text, self.traces, self.table = text, traces, table
        self.start, self.middle, self.now, self.horizon = table
        self.known: dict[Any, Array] = {}  # expressions already evaluated

    def take(self, chosen: Indices) -> Rows:
        """Return some of the rows."""
        return Rows(self.text, self.traces[chosen], self.table.take(chosen, axis=1))

    def __len__(self) -> int:
        return len(self.traces)


def ranges(firsts: Indices, stops: Indices) -> Indices:
    """Return the integers of all the ranges, one range after another."""
    lengths = stops - firsts
    ends = np.cumsum(lengths)
    shifts: Indices = np.repeat(stops - ends, lengths)
    shifts += np.arange(len(shifts))
    return shifts
