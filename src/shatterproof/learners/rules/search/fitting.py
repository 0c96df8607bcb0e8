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
from shatterproof.learners.rules.text import Lexicon, Splitting, ranges
from shatterproof.traces import Indices, Traces

_EFFORTS = (
    Effort(pool=400, rows=96, rounds=4, beam=2, content_with=42, trust=0, noise=0.04),
    Effort(pool=1600, rows=128, rounds=4, beam=3, content_with=70, trust=0.25, noise=0.15, table_rows=640),
    Effort(pool=6000, rows=128, rounds=4, beam=3, content_with=inf, trust=0, noise=0.15),
)
_LEAST_TRACES = (8, 30)  # for each greater effort: on fewer, a wider search finds only more coincidences
_FIRST_WORK, _MOST_WORK = 8e8, 1.8e9
_FULL_SAMPLE = 200  # fewer traces get less work, since a ladder tries several small samples before this
_KERNEL_TRACES, _KERNEL_CHARACTERS = 256, 100_000
_ROUNDS, _TRIMS = 4, 2
_MOST_WRONG = 0.3  # the share of traces beyond which mistakes are neither slips nor rare cases
_JOINS = (10, ord(" ")), (10, ord(",")), (36, -1)  # the greatest base, and what is between digits
_MIXED_SPLITTINGS: tuple[Splitting, ...] = ("signs", "characters")  # for digits and letters side by side
_LONG_SEARCHES: dict[object, tuple[Lexicon, Node]] = {}


def fit_program(traces: Traces, by_words: bool) -> tuple[Program, Indices]:
    """Return the best program found, and its first mistake in each trace.

    The search sees the first few hundred traces. Traces that its program gets wrong then join them, for as
    long as that helps.
    """
    sizes = traces.prompts.lengths + traces.chains.lengths
    kernel = _first_few(np.arange(len(traces)), sizes, 1)
    best = None
    for _ in range(_ROUNDS):
        program = _program(*_remembered_search(traces.take(kernel), by_words), traces)
        mistakes = program.first_mistakes(traces)
        wrong = np.flatnonzero(mistakes >= 0)
        if best and len(wrong) > 0.8 * np.count_nonzero(best[1] >= 0):
            break
        best, unseen = (program, mistakes), np.setdiff1d(wrong, kernel)
        if not len(unseen) or len(wrong) > _MOST_WRONG * len(traces):
            break
        kernel = np.concatenate([kernel, _first_few(unseen, sizes, 1 / 32)])
    assert best
    return best


def _program(lexicon: Lexicon, root: Node, traces: Traces) -> Program:
    return Program(lexicon, root, int(traces.prompts.lengths.max()), int(traces.chains.lengths.max()))


def _first_few(candidates: Indices, sizes: Indices, share: float) -> Indices:
    candidates = candidates[: int(share * _KERNEL_TRACES)]
    return candidates[: 1 + np.searchsorted(np.cumsum(sizes[candidates]), share * _KERNEL_CHARACTERS)]


def _remembered_search(traces: Traces, by_words: bool) -> tuple[Lexicon, Node]:
    """Search, unless these very traces have just had a long search: a ladder's rungs start alike."""
    key = tuple(traces.prompts), tuple(traces.chains), by_words
    if found := _LONG_SEARCHES.get(key):
        return found
    best, work = _trimmed_search(traces, by_words)
    found = best.sample.text.lexicon, best.best.node
    if work > _FIRST_WORK / 10:
        for old in list(_LONG_SEARCHES)[:-_ROUNDS]:
            _LONG_SEARCHES.pop(old, None)
        _LONG_SEARCHES[key] = found
    return found


def _trimmed_search(traces: Traces, by_words: bool) -> tuple[_Reading, int]:
    """Search, and then again without the few traces that are wrong. Return the best, and the work done.

    All that follows a slip is out of step, and the many exceptions of one such trace can bend a rule. So a
    trace may be left out whole, for about the bits of one exception.
    """
    found: list[tuple[float, _Reading]] = []
    kept, work = traces, 0
    for _ in range(_TRIMS + 1):
        readings = _search(kept, by_words)
        best, work = readings[0], work + sum(reading.sample.work for reading in readings)
        found.append((best.best.bits + (len(traces) - len(kept)) * (20 + 400 / len(traces)), best))
        if not best.best.errors or len(traces) < _LEAST_TRACES[-1]:
            break
        right = np.flatnonzero(
            _program(best.sample.text.lexicon, best.best.node, kept).first_mistakes(kept) < 0
        )
        if not (1 - _MOST_WRONG) * len(traces) <= len(right) < len(kept):
            break
        kept = kept.take(right)
    return min(found, key=lambda entry: entry[0])[1], work


def _search(traces: Traces, by_words: bool) -> list[_Reading]:
    """Try each way to read the traces at the least effort, then raise the effort. The best comes first."""
    readings: list[_Reading] = []
    for sample in _samples(traces, by_words):
        most_work = _FIRST_WORK / (2 + len(readings))
        readings.append(_Reading(sample, most_work, may_join=True))
        if readings[-1].has_joined and readings[-1].best.errors:
            readings.append(_Reading(sample, sample.work + most_work, may_join=False))
        if any(not len(reading.best.failed) for reading in readings):
            break
    readings.sort(key=_Reading.rank)
    for effort, least, most in zip(_EFFORTS[1:], _LEAST_TRACES, (2, 1), strict=True):
        for reading in readings[:most]:
            if len(reading.best.doubtful) and len(traces) >= least:
                reading.improve(effort)
            if not len(reading.best.failed) or reading.is_far_off():
                break
        readings.sort(key=_Reading.rank)
    if len(traces) >= _LEAST_TRACES[-1] and not len(readings[0].best.failed):
        readings[0].review()
    return readings


def _samples(traces: Traces, by_words: bool) -> Iterator[Sample]:
    vocabulary = Vocabulary(traces, "kinds")
    keywords, dropped = vocabulary.keywords(), vocabulary.dropped()
    for data_signs in dict.fromkeys([vocabulary.data_signs(), ()]):
        lexicon = Lexicon("kinds", keywords, data_signs, dropped)
        yield Sample(traces, lexicon, vocabulary.landmarks(lexicon))
    if vocabulary.mixes_kinds():
        for splitting in _MIXED_SPLITTINGS:
            fields = Vocabulary(traces, splitting)
            lexicon = Lexicon(splitting, fields.keywords(), (), dropped)
            yield Sample(traces, lexicon, fields.landmarks(lexicon))
    if by_words and set((words := Vocabulary(traces, "spaces")).lexemes) != set(vocabulary.lexemes):
        lexicon = Lexicon("spaces", words.keywords())
        yield Sample(traces, lexicon, words.landmarks(lexicon))


class _Reading:
    """The search of one sample. Pieces are lexemes, whole numerals or, where those fail, characters."""

    def __init__(self, sample: Sample, most_work: float, may_join: bool) -> None:
        self.sample, self.sites = sample, Sites(sample)
        self.may_join, self.has_joined = may_join, False
        positions, between = sample.text.chain_positions()
        self.cuts = positions[between]
        self.failed = self.cuts
        self.best = self._solve(_EFFORTS[0], most_work)

    def is_far_off(self) -> bool:
        return self.best.errors >= 0.25 * len(self.cuts)

    def improve(self, effort: Effort) -> None:
        """Search harder, and longest where most pieces are right but some are not."""
        most_work = _MOST_WORK if self.best.errors and not self.is_far_off() else _FIRST_WORK
        solution = self._solve(effort, most_work * min(1, self.sample.size / _FULL_SAMPLE))
        if solution.bits <= self.best.bits or not len(solution.doubtful):
            self.best = solution

    def review(self) -> None:
        if self.sites.review():
            solution = self.sites.solve(self.sample.pieces(self.best.cuts), _EFFORTS[0], 0)
            self.best = min(self.best, solution, key=lambda found: found.bits)

    def rank(self) -> tuple[bool, float]:
        return bool(len(self.best.failed)), self.best.bits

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
                self.has_joined = True

    def _solve(self, effort: Effort, most_work: float) -> Solution:
        text = self.sample.text
        for base, separator in _JOINS if self.may_join and effort != _EFFORTS[-1] else ():
            self._join_numerals(base, separator, effort, most_work)
        whole = self.sites.solve(self.sample.pieces(self.cuts), effort, most_work)
        self.failed = whole.failed
        failed = whole.failed[text.flags[whole.failed] & (k.DIGIT | k.LETTER) > 0]
        failed = failed[np.isin(text.shapes[text.stop[failed] - 1], (k.ANY_NUMBER, k.ANY_WORD))]
        inside = ranges(failed + 1, text.stop[failed].astype(np.int64))
        nearly_there = effort == _EFFORTS[0] and whole.errors < 0.3 * len(whole.failed)
        if not len(inside) or nearly_there or self.sample.work >= most_work:
            return whole
        spelled = self.sites.solve(self.sample.pieces(np.union1d(self.cuts, inside)), effort, most_work)
        if self.sample.work >= most_work and len(spelled.failed):
            return whole
        return spelled if spelled.bits < whole.bits * (0.8 if len(spelled.failed) else 1) else whole
