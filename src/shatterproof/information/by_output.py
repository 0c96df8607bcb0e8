"""Exact CMI of a deterministic learner that ignores order, one output at a time.

CMI is then the sum over outputs w of E[-q ln q], where q is the share of selectors on which the learner
answers w. Three facts make each term far cheaper than a walk over every supersample.

1. Examples that can replace each other without changing whether the answer is w become one example.
2. An example that rules w out is never listed. A pair of it and another example a acts as the pair (a, a) and
   halves q, and a pair of two such examples makes q zero. With k halvings, -q ln q is 2^-k times its value
   without them, plus k q ln 2. The first part goes into the chance of (a, a). The second has the mean
   n P(w) P(an example rules w out) ln 2, as the unselected half of the supersample is independent of W.
3. A part of a supersample matters only through how many of its selectors give w with each way to complete
   the sample. Parts with equal counts are merged. All the pairs that hold one example are placed before any
   of the next, so that the completions need ever fewer examples, and ever more parts are equal.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.information.distribution import Integers
from shatterproof.information.laws import entropy, number_rows
from shatterproof.information.samples import SampleSpace, Symmetry
from shatterproof.information.supersamples import Conditional, count_walk
from shatterproof.information.table import MAX_CELLS, Table
from shatterproof.progress import progress_bar

_space = lru_cache(maxsize=16)(SampleSpace)


@dataclass(slots=True)
class _Term:
    """One output's term over its merged examples, and how many outputs have just this term."""

    gives_output: NDArray[np.bool_]
    chances: Floats
    ruled_out: float
    work: float
    copies: int = 0


@dataclass(frozen=True, slots=True)
class _Parts:
    """Parts of supersamples that lack equally many pairs. ``counts[s, i]`` is for part i completed by s."""

    counts: NDArray[Any]
    chances: Floats

    def merged(self) -> _Parts:
        """Merge equal parts, and drop those that can never give the output."""
        keys = np.einsum("s,si->i", 2 + np.sin(np.arange(len(self.counts)) ** 2), self.counts)
        order = np.argsort(keys)[np.count_nonzero(keys == 0) :]
        counts = self.counts.take(order, axis=1)
        differs = np.ones(len(order), bool)
        differs[1:] = (counts[:, 1:] != counts[:, :-1]).any(axis=0)  # so equal keys alone merge nothing
        chances = np.bincount(np.cumsum(differs) - 1, self.chances[order])
        return _Parts(counts.compress(differs, axis=1), np.asarray(chances))


class _OutOfRoom(Exception):
    """Too few parts were equal for the rest to fit in the memory or the work allowed."""


@dataclass(slots=True)
class _Meter:
    """Counts the work really done, since how many parts will merge is not known beforehand."""

    work_left: float
    bar: Any

    def spend(self, states: int, parts: int, itemsize: int) -> None:
        """Account for one more pair in so many parts, before their counts are made."""
        work = parts * (50 + states * (1 + itemsize))
        self.work_left -= work
        self.bar.update(work)
        if self.work_left < 0 or states * parts * itemsize > 8 * MAX_CELLS:
            raise _OutOfRoom


@dataclass(frozen=True, slots=True)
class Plan:
    """The terms that `run` will work out, and the part of the CMI that has a closed form."""

    table: Table
    terms: list[_Term]
    halvings: float
    max_work: float

    @property
    def work(self) -> float:
        """Roughly what `run` costs."""
        return sum(term.work for term in self.terms)

    def run(self) -> Conditional | None:
        """Return the CMI, with the evaluated CMI where it is provably equal; None if too few parts merged."""
        cmi, space = self.halvings, self.table.space
        with progress_bar("exact CMI") as bar:
            bar.unit_scale = True
            meter = _Meter(self.max_work, bar)
            for term in self.terms:
                try:
                    cmi += term.copies * _mean_entropy_term(term, space.n, space.symmetry, meter)
                except _OutOfRoom:
                    return None
        return Conditional(cmi, cmi if _losses_tell_outputs_apart(self.table) else None)


def plan(table: Table, max_work: float) -> Plan | None:
    """List the terms, or return None if the learner is not of this kind or they would pass `max_work`."""
    space, laws = table.space, table.laws
    if not laws.deterministic or space.symmetry == "sequence":
        return None
    answers = laws.outputs[:, 0].astype(np.min_scalar_type(len(laws.labellings)))
    of_examples = table.loss.distribution.chances
    after_last = np.ascontiguousarray(answers[space.moves(space.n - 1)].T)
    if len(laws.labellings) * (after_last.size + 200_000) > max_work / 4:
        return None
    terms: dict[tuple[bytes, bytes], _Term] = {}
    halvings = work = 0.0
    for output, chance in enumerate(laws.mixture(table.chances)):
        kept, chances, ruled_out = _merged_examples(after_last == output, of_examples)
        halvings += space.n * chance * ruled_out * log(2)
        if (cost := _work(len(kept), space.n, space.symmetry)) > max_work:
            return None
        gives_output = answers[_space(len(kept), space.n, space.symmetry).positions_in(space, kept)] == output
        key = gives_output.tobytes(), chances.tobytes()
        if key not in terms:
            terms[key] = _Term(gives_output, chances, ruled_out, cost)
            if (work := work + cost) > max_work:
                return None
        terms[key].copies += 1
    return Plan(table, list(terms.values()), float(halvings), max_work)


def _merged_examples(gives_output: NDArray[np.bool_], chances: Floats) -> tuple[Integers, Floats, float]:
    """Return one example of each sort that allows the output, the sorts' chances, and the chance left.

    ``gives_output[a, s]`` says whether the output is the answer once example a completes sample s.
    """
    allows = gives_output.any(axis=1)
    firsts, sorts = number_rows(np.packbits(gives_output[allows], axis=1))
    merged = np.asarray(np.bincount(sorts, chances[allows]), float)
    return np.flatnonzero(allows)[firsts], merged, float(chances[~allows].sum())


@lru_cache(maxsize=256)
def _work(examples: int, n: int, symmetry: Symmetry) -> float:
    """Fitted to measurements: merging saves more the more examples there are, but nothing is promised."""
    values = count_walk(examples, n, symmetry, n - 1)[1]
    calls = examples * (examples + 3) / 2 * n
    each = 0.12 + (20 if symmetry == "subset" else 60) / max(examples, 3) ** 3
    return values * each * (1 if symmetry == "subset" else 10) + 60_000 * calls


def _mean_entropy_term(term: _Term, n: int, symmetry: Symmetry, meter: _Meter) -> float:
    """Return E[-q ln q], leaving out the halvings. ``lacking[r]`` holds the parts that lack r pairs."""
    examples = len(term.chances)
    whole = np.min_scalar_type(2**n) if n < 32 else np.float64
    lacking = {n: _Parts(term.gives_output.astype(whole)[:, None], np.ones(1))}
    total = 0.0
    for a in reversed(range(examples)):
        space = _space(a + 1, n, symmetry)
        for b in reversed(range(a + 1)):
            chance = term.chances[a] * (term.chances[a] + term.ruled_out if a == b else 2 * term.chances[b])
            total += _place_pairs(lacking, space, a, b, chance, meter)
        if a:
            for pairs, parts in lacking.items():
                lacking[pairs] = _Parts(
                    parts.counts[space.without_last_example(pairs)], parts.chances
                ).merged()
    return total


def _place_pairs(
    lacking: dict[int, _Parts], space: SampleSpace, a: int, b: int, chance: float, meter: _Meter
) -> float:
    """Add every number of pairs (a, b) to every part. Return the sum over the supersamples completed."""
    counts, chances = lacking[space.n].counts, lacking[space.n].chances
    placed = np.zeros(len(chances))
    for pairs in reversed(range(space.n)):
        moves = space.moves(pairs)
        meter.spend(len(moves), len(chances), counts.itemsize)
        counts, placed = counts[moves[:, a]] + counts[moves[:, b]], placed + 1
        chances = chances * (chance * (pairs + 1) / placed)  # builds the multinomial coefficient
        if pairs in lacking:
            counts = np.concatenate([counts, lacking[pairs].counts], axis=1)
            chances = np.concatenate([chances, lacking[pairs].chances])
            placed = np.concatenate([placed, np.zeros(len(lacking[pairs].chances))])
        if pairs:
            lacking[pairs] = _Parts(counts, chances).merged()
    return float(chances @ entropy(counts.T * 0.5**space.n))


def _losses_tell_outputs_apart(table: Table) -> bool:
    """Whether the answers to two samples, if they differ, always differ in loss on one of their examples.

    The losses on a supersample then name the answer, so evaluated CMI is CMI. ERM is like this.
    """
    space, answers, outputs = table.space, table.laws.outputs[:, 0], len(table.losses)
    if outputs * max(len(space) * space.depth, table.losses.size) > 5 * MAX_CELLS:
        return False
    samples = space.samples()
    ties = np.zeros((outputs, outputs), bool)  # [w, v]: v has w's losses on some sample that gives w
    for output, losses in enumerate(table.losses):
        ties[output] = (table.losses == losses).T[samples[answers == output]].all(axis=1).any(axis=0)
    np.fill_diagonal(ties, False)
    return not (ties & ties.T).any()
