"""The outer loops of the search: which traces it sees, how it cuts them, and how hard it tries."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules.program import Node, Program
from shatterproof.learners.rules.search.beam import Effort
from shatterproof.learners.rules.search.sample import Sample
from shatterproof.learners.rules.search.sites import Sites, Solution
from shatterproof.learners.rules.search.vocabulary import Vocabulary
from shatterproof.learners.rules.text import Lexicon, ranges
from shatterproof.traces import Indices, Traces

_EFFORTS = (Effort(400, 96, 4, 2, 42, 0), Effort(1600, 128, 4, 3, 70, 0.25), Effort(6000, 128, 4, 3, inf, 0))
_LEAST_TRACES = (8, 30)  # for each greater effort: on fewer, a wider search finds only more coincidences
_FIRST_WORK, _MOST_WORK = 4e8, 2.5e9  # the second only for traces that are mostly explained already
_KERNEL_TRACES, _KERNEL_CHARACTERS = 256, 100_000
_ROUNDS = 4


def fit_program(traces: Traces, by_words: bool) -> tuple[Program, Indices]:
    """Return the best program found, and its first mistake in each trace.

    The search sees the first few hundred traces. Traces that its program gets wrong then join them, for as
    long as that helps.
    """
    sizes = traces.prompts.lengths + traces.chains.lengths
    longest = int(traces.prompts.lengths.max()), int(traces.chains.lengths.max())
    kernel = _first_few(np.arange(len(traces)), sizes, 1)
    best = None
    for _ in range(_ROUNDS):
        lexicon, root = _search(traces.take(kernel), by_words)
        program = Program(lexicon, root, *longest)
        mistakes = program.first_mistakes(traces)
        wrong = np.flatnonzero(mistakes >= 0)
        if best and len(wrong) > 0.8 * np.count_nonzero(best[1] >= 0):
            break
        best, unseen = (program, mistakes), np.setdiff1d(wrong, kernel)
        if not len(unseen) or len(wrong) > 0.3 * len(traces):
            break
        kernel = np.concatenate([kernel, _first_few(unseen, sizes, 1 / 32)])
    assert best
    return best


def _first_few(candidates: Indices, sizes: Indices, share: float) -> Indices:
    candidates = candidates[: int(share * _KERNEL_TRACES)]
    return candidates[: 1 + np.searchsorted(np.cumsum(sizes[candidates]), share * _KERNEL_CHARACTERS)]


def _search(traces: Traces, by_words: bool) -> tuple[Lexicon, Node]:
    """Try each way to read the traces at the least effort, then raise the effort on the best way."""
    readings: list[_Reading] = []
    for sample in _samples(traces, by_words):
        readings.append(_Reading(sample, _FIRST_WORK / (1 + len(readings))))
        if not len(readings[-1].best.failed):
            break
    reading = min(readings, key=lambda reading: reading.best.bits)
    for effort, least in zip(_EFFORTS[1:], _LEAST_TRACES, strict=True):
        if len(reading.best.doubtful) and len(traces) >= least:
            reading.improve(
                effort, _MOST_WORK if reading.best.errors < 0.25 * len(reading.cuts) else _FIRST_WORK
            )
    return reading.sample.text.lexicon, reading.best.node


def _samples(traces: Traces, by_words: bool) -> Iterator[Sample]:
    vocabulary = Vocabulary(traces, "kinds")
    keywords, dropped = vocabulary.keywords(), vocabulary.dropped()
    for data_signs in dict.fromkeys([vocabulary.data_signs(), ()]):
        lexicon = Lexicon("kinds", keywords, data_signs, dropped)
        yield Sample(traces, lexicon, vocabulary.landmarks(lexicon))
    if vocabulary.mixes_kinds():
        fields = Vocabulary(traces, "signs")
        lexicon = Lexicon("signs", fields.keywords(), (), dropped)
        yield Sample(traces, lexicon, fields.landmarks(lexicon))
    if by_words and set((words := Vocabulary(traces, "spaces")).lexemes) != set(vocabulary.lexemes):
        lexicon = Lexicon("spaces", words.keywords())
        yield Sample(traces, lexicon, words.landmarks(lexicon))


class _Reading:
    """The search of one sample. Pieces are lexemes, whole numerals or, where those fail, characters."""

    def __init__(self, sample: Sample, most_work: float) -> None:
        self.sample, self.sites = sample, Sites(sample)
        positions, between = sample.text.chain_positions()
        self.cuts = positions[between]
        self.failed = self.cuts
        self.best = self._solve(_EFFORTS[0], most_work)

    def improve(self, effort: Effort, most_work: float) -> None:
        solution = self._solve(effort, most_work)
        if solution.bits <= self.best.bits or not len(solution.doubtful):
            self.best = solution

    def _join_numerals(self, base: int, separator: int, effort: Effort, most_work: float) -> None:
        """Make single pieces of the numerals of several lexemes that long arithmetic can write."""
        text = self.sample.text
        finished = text.rows(text.ends[text.rows(self.cuts).traces])
        firsts, stops = k.numeral_spans(text.positions, finished.table, self.cuts, base, separator)
        long = (firsts == self.cuts) & (stops > text.stop[firsts])
        if np.count_nonzero(long & np.isin(firsts, self.failed)) >= self.sample.size / 3:
            pieces = self.sample.pieces(np.setdiff1d(self.cuts, ranges(firsts[long] + 1, stops[long])))
            long &= ~np.isin(firsts, self.sites.solve(pieces, effort, most_work, only_joined=True).failed)
            if np.count_nonzero(long) >= self.sample.size / 3:
                self.cuts = np.setdiff1d(self.cuts, ranges(firsts[long] + 1, stops[long]))

    def _solve(self, effort: Effort, most_work: float) -> Solution:
        text = self.sample.text
        for base, separator in ((10, ord(" ")), (10, ord(",")), (36, -1)) if effort != _EFFORTS[-1] else ():
            self._join_numerals(base, separator, effort, most_work)
        whole = self.sites.solve(self.sample.pieces(self.cuts), effort, most_work)
        self.failed = whole.failed
        failed = whole.failed[text.flags[whole.failed] & (k.DIGIT | k.LETTER) > 0]
        failed = failed[np.isin(text.shapes[text.stop[failed] - 1], (k.ANY_NUMBER, k.ANY_WORD))]
        inside = ranges(failed + 1, text.stop[failed].astype(np.int64))
        if not len(inside) or self.sample.work >= most_work:
            return whole
        spelled = self.sites.solve(self.sample.pieces(np.union1d(self.cuts, inside)), effort, most_work)
        if self.sample.work >= most_work and len(spelled.failed):
            return whole
        return spelled if spelled.bits < whole.bits * (0.8 if len(spelled.failed) else 1) else whole
