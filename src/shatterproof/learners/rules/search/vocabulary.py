"""Which words and signs belong to the chains' template, and which are data."""

from itertools import compress

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.text import Lexicon, Splitting, Text
from shatterproof.traces import Mask, Traces

_MOST_LEXEMES, _MOST_LANDMARKS = 128, 40


class Vocabulary:
    """The words and signs that many traces have, told apart by how their counts vary from trace to trace."""

    def __init__(self, traces: Traces, splitting: Splitting) -> None:
        self._text = text = Text(traces.prompts, traces.chains, Lexicon(splitting))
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

    def dropped(self) -> str:
        """Return the digits and letters that chains never have, if they stand among others that chains do."""
        text = self._text
        places = np.flatnonzero(text.flags & (k.DIGIT | k.LETTER))
        traces = np.searchsorted(text.starts, places, "right") - 1
        unwritten = ~np.isin(text.tokens[places], text.tokens[places[places >= text.middles[traces]]])
        counts = np.bincount(traces[unwritten], minlength=len(text.starts))
        if len(counts) < 20 or (counts == np.median(counts)).mean() > 0.8:
            return ""
        return "".join(map(chr, np.unique(text.tokens[places[unwritten]]).tolist()[:100]))

    def mixes_kinds(self) -> bool:
        """Whether many traces have digits and letters side by side, as identifiers and hexadecimal do."""
        flags = self._text.flags & (k.DIGIT | k.LETTER)
        turns = np.count_nonzero((flags[:-1] == k.DIGIT) & (flags[1:] == k.LETTER))
        return bool(turns > 0.3 * len(self._text.starts))

    def _chosen(self, chosen: Mask) -> tuple[str, ...]:
        return tuple(compress(self.lexemes, chosen))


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
