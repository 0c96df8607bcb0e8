"""The ways to split and cut some traces, and how hard each way is searched."""

from collections.abc import Iterator
from math import inf

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules.search.beam import Effort
from shatterproof.learners.rules.search.formats import figure_pattern, inside_figures
from shatterproof.learners.rules.search.sample import Sample
from shatterproof.learners.rules.search.sites import Sites, Solution
from shatterproof.learners.rules.search.vocabulary import Vocabulary
from shatterproof.learners.rules.text import Lexicon, Splitting, ranges
from shatterproof.traces import Traces

_EFFORTS = (
    Effort(pool=400, rows=96, rounds=4, beam=2, content_with=42, trust=0, noise=0.04, cases=False),
    Effort(pool=1600, rows=128, rounds=4, beam=3, content_with=70, trust=0.25, noise=0.15, table_rows=640),
    Effort(pool=6000, rows=128, rounds=4, beam=3, content_with=inf, trust=0, noise=0.15),
)
_BY_CASES = _EFFORTS[0]._replace(cases=True)
_LEAST_TRACES = (8, 30)  # for each greater effort: on fewer, a wider search finds only more coincidences
FIRST_WORK, _MOST_WORK = 8e8, 2.2e9
_FEW_ERRORS, _HOPELESS = 3, 30  # in a trace
_FULL_SAMPLE = 200  # fewer traces get less work, since a ladder tries several small samples before this
_JOINS = (10, ord(" ")), (10, ord(",")), (36, -1)  # the greatest base, and what is between digits
_MIXED_SPLITTINGS: tuple[Splitting, ...] = ("signs", "characters")  # for digits and letters side by side


def best_readings(traces: Traces, by_words: bool) -> list[Reading]:
    """Try each way to read the traces at the least effort, then raise the effort. The best comes first."""
    readings: list[Reading] = []
    for sample in _samples(traces, by_words):
        most_work = FIRST_WORK / (3 + len(readings)) * min(1, 0.4 + len(traces) / _FULL_SAMPLE)
        readings.append(Reading(sample, most_work, may_join=not sample.figures))
        if readings[-1].has_joined and readings[-1].best.errors:
            readings.append(Reading(sample, sample.work + most_work, may_join=False))
        if any(not len(reading.best.failed) for reading in readings):
            break
    readings.sort(key=Reading.rank)
    for effort, least, most in zip(_EFFORTS[1:], _LEAST_TRACES, (2, 1), strict=True):
        for turn, reading in enumerate(readings[:most], 1):
            if len(reading.best.doubtful) and len(traces) >= least:
                reading.improve(effort, 1 / turn)
            if not len(reading.best.failed) or reading.is_far_off():
                break
        readings.sort(key=Reading.rank)
    if len(traces) >= _LEAST_TRACES[-1] and not len(readings[0].best.failed):
        readings[0].review()
    return readings


def _samples(traces: Traces, by_words: bool) -> Iterator[Sample]:
    vocabulary = Vocabulary(traces, "kinds")
    keywords, dropped = vocabulary.keywords(), vocabulary.dropped()
    for data_signs in dict.fromkeys([vocabulary.data_signs(), ()]):
        lexicon = Lexicon("kinds", keywords, data_signs, dropped)
        yield Sample(traces, lexicon, vocabulary.landmarks(lexicon))
    if figures := figure_pattern(traces.chains):
        yield Sample(traces, lexicon, vocabulary.landmarks(lexicon), figures)
    if vocabulary.mixes_kinds():
        for splitting in _MIXED_SPLITTINGS:
            fields = Vocabulary(traces, splitting)
            lexicon = Lexicon(splitting, fields.keywords(), (), dropped)
            yield Sample(traces, lexicon, fields.landmarks(lexicon))
    if by_words and set((words := Vocabulary(traces, "spaces")).lexemes) != set(vocabulary.lexemes):
        lexicon = Lexicon("spaces", words.keywords())
        yield Sample(traces, lexicon, words.landmarks(lexicon))


class Reading:
    """The search of one sample. Pieces are lexemes, whole numerals or, where those fail, characters."""

    def __init__(self, sample: Sample, most_work: float, may_join: bool) -> None:
        self.sample, self.sites = sample, Sites(sample, reserve=most_work / 2)
        self.may_join, self.has_joined = may_join, False
        positions, between = sample.text.chain_positions()
        self.cuts = positions[between]
        if sample.figures:
            self.cuts = np.setdiff1d(self.cuts, inside_figures(sample.text, sample.figures))
        self.failed = self.cuts
        self.is_spelled = False
        self.best = self._solve(_EFFORTS[0], most_work)

    def is_far_off(self) -> bool:
        return self.best.errors >= 0.25 * len(self.cuts)

    def improve(self, effort: Effort, share: float) -> None:
        """Give every site the least effort, divide those that fail into cases, and then search harder."""
        mending = effort._replace(shortens=False)
        for stage, part in ((_EFFORTS[0], 0.5), (_BY_CASES, 0.5), (mending, 1), (effort, 1)):
            if stage == mending and not self.best.errors:
                continue
            left = share * self._most_work() - self.sample.work
            solution = self._solve(stage, self.sample.work + part * left)
            if solution.bits <= self.best.bits or not len(solution.doubtful):
                self.best = solution
            if not len(self.best.doubtful):
                break

    def _most_work(self) -> float:
        """Search longest where some pieces are wrong, but only a few in each trace."""
        if self.is_far_off() and self.best.errors > _HOPELESS * self.sample.size:
            return 0
        is_close = 0 < self.best.errors <= _FEW_ERRORS * self.sample.size and not self.is_far_off()
        return (_MOST_WORK if is_close else FIRST_WORK) * min(1, self.sample.size / _FULL_SAMPLE)

    def review(self) -> None:
        if self.sites.review():
            solution = self.sites.solve(self.sample.pieces(self.best.cuts), _BY_CASES, 0)
            self.best = min(self.best, solution, key=lambda found: found.bits)

    def rank(self) -> float:
        return self.best.bits * (1.5 if len(self.best.failed) else 1)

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
        for base, separator in _JOINS if self.may_join and effort.pool < _EFFORTS[-1].pool else ():
            self._join_numerals(base, separator, effort, most_work)
        first = effort == _EFFORTS[0]
        allowed = self.sample.work + (most_work - self.sample.work) / 4 if self.is_spelled else most_work
        whole = self.sites.solve(self.sample.pieces(self.cuts), effort, allowed)
        self.failed = whole.failed
        failed = whole.failed if first else np.union1d(whole.failed, whole.inexact)
        failed = failed[text.flags[failed] & (k.DIGIT | k.LETTER) > 0]
        failed = failed[np.isin(text.shapes[text.stop[failed] - 1], (k.ANY_NUMBER, k.ANY_WORD))]
        inside = ranges(failed + 1, text.stop[failed].astype(np.int64))
        nearly_there = effort.pool == _BY_CASES.pool and whole.errors < 0.3 * len(whole.failed)
        if not len(inside) or (nearly_there and not self.is_spelled) or self.sample.work >= most_work:
            return whole
        pieces = self.sample.pieces(np.union1d(self.cuts, inside))
        trial = _BY_CASES if len(whole.failed) and not first else _EFFORTS[0]
        trial = trial if self.sample.size >= _LEAST_TRACES[-1] else effort  # on few traces, no effort is dear
        spelled = self.sites.solve(pieces, trial, most_work)
        if not len(whole.failed) and 2 * spelled.errors > whole.errors:  # slips, which spelling does not mend
            return whole
        if effort.pool > trial.pool and spelled.bits < 1.25 * whole.bits:
            spelled = self.sites.solve(pieces, effort, most_work)
        if self.sample.work >= most_work and len(spelled.failed) and not self.is_spelled:
            return whole
        self.is_spelled = spelled.bits < whole.bits * (0.8 if len(spelled.failed) else 1)
        return spelled if self.is_spelled else whole
