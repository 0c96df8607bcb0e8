"""The shortest decision list for the pieces of one site, exceptions included.

The search sees a few hundred rows. Its list is checked on all of them, and rows that it gets wrong join
the next round.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, END, WORD, Array
from shatterproof.learners.rules.expressions import constant
from shatterproof.learners.rules.program import Rule, Rules
from shatterproof.learners.rules.search import proposals
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.beam import REUSE_BITS, RULE_BITS, Draft, Effort, ListSearch
from shatterproof.learners.rules.search.keys import tables
from shatterproof.learners.rules.search.proposals import Leaf
from shatterproof.learners.rules.search.sample import Pieces, scattered
from shatterproof.traces import Indices

_COINCIDENCE_BITS = 10  # for a rule that one piece alone supports: some two tests will single out any slip


@dataclass(frozen=True, slots=True)
class Fit:
    """A list, and how it does on all the pieces of its site."""

    drafts: tuple[Draft, ...]
    rule_bits: float  # without tables' entries
    entry_bits: float
    bits: float  # of both, and of the exceptions
    wrong: Indices

    @property
    def rules(self) -> Rules:
        """The list as a program holds it."""
        return tuple(Rule(draft.tests, draft.leaf.expression) for draft in self.drafts)


def assess(drafts: Iterable[Draft], pieces: Pieces) -> Fit:
    """Run a list on all the pieces, filling each table from those that reach it."""
    outputs, left = np.full(len(pieces), END), np.ones(len(pieces), np.bool_)
    kept, leaves, rule_bits, entry_bits = [], set(), 0.0, 0.0
    for tests, test_bits, leaf in drafts:
        reached = left & Rule(tests, leaf.expression).passes(pieces.rows)
        if leaf.refit and reached.any():
            leaf = leaf.refit(pieces.take(np.flatnonzero(reached)))
        values = leaf.expression.evaluate(pieces.rows)
        if (applies := reached & (values != BLANK)).any():
            outputs[applies], left = values[applies], left & ~applies
            kept.append(Draft(tests, test_bits, _plainly(leaf, values[reached], pieces)))
            rule_bits += RULE_BITS + test_bits + (REUSE_BITS if leaf.expression in leaves else leaf.bits)
            rule_bits += _COINCIDENCE_BITS * (len(tests) > 1 and np.count_nonzero(applies) == 1)
            entry_bits += leaf.entry_bits
            leaves.add(leaf.expression)
    wrong = np.flatnonzero(outputs != pieces.values)
    spelled = 3 * np.maximum(0, pieces.lengths[wrong] - 1).sum()
    return Fit(
        tuple(kept),
        rule_bits,
        entry_bits,
        rule_bits + entry_bits + pieces.exception_bits(len(wrong)) + spelled,
        wrong,
    )


def _plainly(leaf: Leaf, written: Array, pieces: Pieces) -> Leaf:
    """Put a constant for a head that always reads the same word or sign, which a person can check faster."""
    same = len(written) >= 20 and written[0] >= WORD and (written == written[0]).all()
    if same and len(examples := np.flatnonzero(pieces.values == written[0])):
        return Leaf(constant(pieces.text(examples[0])), leaf.bits, leaf.entry_bits)
    return leaf


def commonest(pieces: Pieces) -> Fit:
    """Return the list that always writes the commonest piece."""
    return assess([Draft((), 0, next(proposals.constants(pieces, 1)))], pieces)


def shortest_list(pieces: Pieces, effort: Effort, best: Fit, most_bits: float, most_work: float = inf) -> Fit:
    """Try to improve on `best`. Lists of more than `most_bits` are of no use to the caller."""
    if effort.table_rows and len(pieces) > 2 * effort.rows:
        best = min([best, *_large_tables(pieces, effort)], key=lambda found: found.bits)
    chosen = _spread(pieces, effort.rows)
    most_work = min(1.25 * most_work, pieces.sample.work + most_work / 3)  # other sites need some too
    for attempt in range(effort.rounds):
        bank = Bank(pieces.take(chosen), effort.pool)
        hints = [draft.leaf for draft in best.drafts]
        fit = assess(
            ListSearch(bank, effort, min(best.bits, most_bits), 3 if attempt else 1 + effort.beam).run(hints),
            pieces,
        )
        best = min([best, fit, *_shorter(fit, pieces)], key=lambda found: found.bits)
        unseen = np.setdiff1d(fit.wrong, chosen)
        if not fit.drafts or not len(unseen) or len(fit.wrong) > len(pieces) * 0.3 / (1 + attempt):
            break
        if pieces.sample.work > most_work:
            break
        chosen = np.concatenate([chosen, unseen[scattered(len(unseen))[:32]]])
    return best


def _shorter(fit: Fit, pieces: Pieces) -> list[Fit]:
    """Return the list without each of its rules that has several tests."""
    drafts = fit.drafts
    return [
        assess(drafts[:i] + drafts[i + 1 :], pieces) for i, rule in enumerate(drafts) if len(rule.tests) > 1
    ]


def _large_tables(pieces: Pieces, effort: Effort) -> list[Fit]:
    """Try tables on more rows and fewer keys: one with a hundred entries shows only once they recur."""
    bank = Bank(pieces.take(scattered(len(pieces))[: effort.table_rows]), effort.pool // 8)
    return [assess([Draft((), 0, leaf)], pieces) for leaf in tables(bank, np.arange(len(bank.pieces)))]


def _spread(pieces: Pieces, size: int) -> Indices:
    """Choose rows at random, but include a few of every rare piece."""
    order = scattered(len(pieces))
    _, which, counts = np.unique(pieces.values[order], return_inverse=True, return_counts=True)
    if len(order) <= size or len(counts) > 32:
        return order[:size]
    turn = np.empty(len(order), np.int64)
    turn[np.argsort(which, kind="stable")] = np.arange(len(order)) - np.repeat(
        np.cumsum(counts) - counts, counts
    )
    return order[np.sort(np.argsort(turn >= size // (2 * len(counts)), kind="stable")[:size])]
