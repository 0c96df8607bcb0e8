"""Which traces the search sees: the first few hundred, less the slips, and then the rare cases."""

import numpy as np

from shatterproof.learners.rules.program import Node, Program
from shatterproof.learners.rules.search.readings import FIRST_WORK, Reading, best_readings
from shatterproof.learners.rules.text import Lexicon
from shatterproof.traces import Indices, Traces

_KERNEL_TRACES, _KERNEL_CHARACTERS = 256, 100_000
_ROUNDS, _TRIMS = 4, 2
_LEAST_TRIMMED = 30  # among fewer traces, a rare case is likelier than a slip
_MOST_WRONG = 0.3  # the share of traces beyond which mistakes are neither slips nor rare cases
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
    if work > FIRST_WORK / 10:
        for old in list(_LONG_SEARCHES)[:-_ROUNDS]:
            _LONG_SEARCHES.pop(old, None)
        _LONG_SEARCHES[key] = found
    return found


def _trimmed_search(traces: Traces, by_words: bool) -> tuple[Reading, int]:
    """Search, and then again without the few traces that are wrong. Return the best, and the work done.

    All that follows a slip is out of step, and the many exceptions of one such trace can bend a rule. So a
    trace may be left out whole, for about the bits of one exception.
    """
    found: list[tuple[float, Reading]] = []
    kept, work = traces, 0
    for _ in range(_TRIMS + 1):
        readings = best_readings(kept, by_words)
        best, work = readings[0], work + sum(reading.sample.work for reading in readings)
        found.append((best.best.bits + (len(traces) - len(kept)) * (20 + 400 / len(traces)), best))
        if not best.best.errors or len(traces) < _LEAST_TRIMMED or work > 4 * FIRST_WORK:
            break
        right = np.flatnonzero(
            _program(best.sample.text.lexicon, best.best.node, kept).first_mistakes(kept) < 0
        )
        if not (1 - _MOST_WRONG) * len(traces) <= len(right) < len(kept):
            break
        kept = kept.take(right)
    return min(found, key=lambda entry: entry[0])[1], work
