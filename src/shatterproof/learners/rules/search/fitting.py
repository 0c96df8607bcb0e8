"""The outer loops of the search: which traces it sees, which pieces it cuts them into, and how hard it tries."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules.program import Program
from shatterproof.learners.rules.search.lists import Effort
from shatterproof.learners.rules.search.sample import Sample
from shatterproof.learners.rules.search.sites import Sites, Solution
from shatterproof.learners.rules.text import ranges
from shatterproof.traces import Indices, Traces

_EFFORTS = (Effort(400, 96, 4, 2, 40), Effort(2000, 128, 4, 3, 75), Effort(8000, 160, 4, 4, inf))
_MOST_WORK = 6e8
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
        sample, solution = _search(traces.take(kernel), by_words)
        program = Program(sample.text.lexicon, solution.node, *longest)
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


def _search(traces: Traces, by_words: bool) -> tuple[Sample, Solution]:
    """Raise the effort until no site is in doubt, or the work is spent."""
    sample = Sample(traces, by_words)
    sites, best = Sites(sample), None
    for effort in _EFFORTS:
        for solution in _attempts(sites, effort):
            if (
                best is None
                or solution.bits < best.bits * (0.8 if len(solution.failed) else 1)
                or (solution.bits <= best.bits and not len(solution.doubtful))
            ):
                best = solution
            if not len(best.doubtful) or sample.work >= _MOST_WORK:
                return sample, best
    assert best
    return sample, best


def _attempts(sites: Sites, effort: Effort) -> Iterator[Solution]:
    """Write a lexeme at a time. Where that fails, try a character at a time, then a whole numeral."""
    sample, text = sites.sample, sites.sample.text

    def solve(cuts: Indices) -> Solution:
        return sites.solve(sample.pieces(cuts), effort, _MOST_WORK)

    positions, between = text.chain_positions()
    cuts = positions[between]
    by_lexemes = solve(cuts)
    yield by_lexemes
    failed = by_lexemes.failed[text.flags[by_lexemes.failed] > 0]
    if len(inside := ranges(failed + 1, text.stop[failed].astype(np.int64))):
        yield solve(np.union1d(cuts, inside))
    for base, separator in ((10, ord(" ")), (10, ord(",")), (36, -1)) if effort == _EFFORTS[0] else ():
        finished = text.rows(text.ends[text.rows(failed).traces])
        firsts, stops = k.numeral_spans(text.positions, finished.table, failed, base, separator)
        numerals = np.unique(np.stack([firsts, stops])[:, stops > text.stop[firsts]], axis=1)
        if numerals.shape[1] > sample.size / 2:
            whole = solve(np.setdiff1d(cuts, ranges(numerals[0] + 1, numerals[1])))
            yield whole
            firsts, stops = numerals[:, ~np.isin(numerals[0], whole.failed)]
            if 0 < len(firsts) < numerals.shape[1]:
                yield solve(np.setdiff1d(cuts, ranges(firsts + 1, stops)))
