"""Majority-vote compression (Theorem 7.1): a kernel whose size does not depend on the chains' length.

A *block* is a few traces, and its *voter* is the ERM of their pairs. Boosting finds a pool of voters that
is right on every pair by a clear majority, and a few draws from the pool keep every majority. The kernel is
the union of their blocks, and the side information says which traces make up each.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.generators import Generator, as_token
from shatterproof.compression.erm import ERM, default_generator, window_of
from shatterproof.compression.pairs import PackedPairs, inflate, next_tokens
from shatterproof.compression.side_information import decode_blocks, encode_blocks
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Mask, Texts, Traces

_WEAK_ERROR, _DISCOUNT = 1 / 3, 3 / 4  # with these, 103 ln(pairs) + 1 voters reach three fifths everywhere
_PATIENCE = 20  # weak voters in a row before blocks grow
_BASES = (4.0, 16.0)  # of the greedy choice of voters
_GLANCE, _FEW = 16, 5  # after every so many voters, boosting ends early if this few of them are enough
_DRAWS = 200  # of each number of voters
_HARDEST = 256  # pairs that a draw is tried on before all the others


@dataclass(frozen=True, slots=True)
class Vote:
    """The generator that takes a vote on each token. A tie goes to the least token.

    Voting on finished answers would be wrong: one voter's early mistake sends it down another path.
    """

    voters: Sequence[Generator]

    def __call__(self, text: str) -> str:
        votes = Counter(as_token(voter(text)) for voter in self.voters)
        return max(sorted(votes), key=votes.__getitem__)

    def next_tokens(self, texts: Texts) -> NDArray[Any]:
        """Return the code point of the next token after each text."""
        votes = np.array([next_tokens(voter, texts) for voter in self.voters], np.uint32)
        winners, most = np.zeros(len(texts), np.uint32), np.zeros(len(texts), np.int64)
        for token in np.unique(votes):
            count = (votes == token).sum(axis=0)
            winners[count > most] = token
            most = np.maximum(most, count)
        return winners

    def __str__(self) -> str:
        return "\n  ".join(["the vote, on each token, of:", *map(str, self.voters)])


def compress_by_vote(erm: ERM, traces: Traces, random: np.random.Generator) -> tuple[Indices, str] | None:
    """Return the kernel and the side information, or None on meeting traces that the ERM cannot fit."""
    if not traces.chains.lengths.any():
        return np.zeros(0, np.int64), ""
    if (pool := _boost(erm, traces, random)) is None:
        return None
    blocks = _sparsify(*pool, random)
    kernel = np.unique(np.concatenate(blocks))
    return kernel, encode_blocks([np.searchsorted(kernel, block) for block in blocks], len(kernel))


def rebuild_vote(erm: ERM, kernel: Traces, side_information: str) -> Vote:
    """Refit the voters from the kernel's traces and the bits alone."""
    voters = []
    for block in decode_blocks(side_information, len(kernel)):
        if (voter := erm(inflate(kernel.take(block), window_of(erm)).pairs)) is None:
            raise InputError("the ERM fits no generator to a block, so this is not a kernel that it made.")
        voters.append(voter)
    return Vote(voters or [default_generator(erm)])


def _boost(erm: ERM, traces: Traces, random: np.random.Generator) -> tuple[list[Indices], Mask] | None:
    """Return the pool's blocks, and which pairs each one's voter gets wrong."""
    learner = _WeakLearner(erm, traces, random)
    blocks: list[Indices] = []
    mistakes: list[Mask] = []
    against = np.zeros(len(learner.holders), np.int64)
    with progress_bar("boosting", unit="voter") as bar:
        while not blocks or 5 * against.max() > 2 * len(blocks):
            if (found := learner.find(_powers(_DISCOUNT, against.max() - against))) is None:
                return None
            blocks.append(found[0])
            mistakes.append(found[1])
            against += found[1]
            bar.update()
            if len(blocks) % _GLANCE == 0 and _pick_voters(np.array(mistakes), _BASES[-1], most=_FEW):
                break
    return blocks, np.array(mistakes)


class _WeakLearner:
    """Draws blocks by the weight of their pairs, and lets them grow while their voters are too poor."""

    def __init__(self, erm: ERM, traces: Traces, random: np.random.Generator) -> None:
        inflation = inflate(traces, window_of(erm))
        self.erm, self.traces, self.random, self.size = erm, traces, random, 1
        self.pairs, self.holders = PackedPairs(inflation.pairs), inflation.holders

    def find(self, weights: NDArray[np.float64]) -> tuple[Indices, Mask] | None:
        """Return a block whose voter errs on little weight, with its mistakes, or None if the ERM fails."""
        by_trace = np.bincount(self.holders, weights, len(self.traces))
        total = by_trace.sum()
        while True:
            for _ in range(_PATIENCE):
                block = self._draw(by_trace / total)
                voter = self.erm(inflate(self.traces.take(block), window_of(self.erm)).pairs)
                if voter is None or np.isin(self.holders[wrong := self.pairs.wrong(voter)], block).any():
                    return None
                if weights[wrong].sum() <= _WEAK_ERROR * total:
                    return block, wrong
            self.size += 1 + self.size // 8

    def _draw(self, chances: NDArray[np.float64]) -> Indices:
        if self.size >= len(chances):  # all the traces have a perfect voter or none, so every search ends
            return np.unique(self.holders)
        return np.unique(self.random.choice(len(chances), self.size, p=chances))


def _powers(base: float, exponents: Indices) -> NDArray[np.float64]:
    return np.take(base ** np.arange(exponents.max() + 1), exponents)


def _sparsify(blocks: list[Indices], mistakes: Mask, random: np.random.Generator) -> list[Indices]:
    """Return few blocks, with repeats, whose voters' strict majority is right on every pair."""

    def cost(voters: Sequence[int]) -> tuple[int, int]:
        return len({trace for i in voters for trace in blocks[i]}), len(voters)

    # Draws give the theorem's size, whatever the pairs. A greedy choice is usually smaller still.
    choices = [
        _draw_voters(mistakes, cost, random),
        *(_pick_voters(mistakes, base, len(blocks)) for base in _BASES),
    ]
    return [blocks[i] for i in min(filter(None, [*choices, range(len(blocks))]), key=cost)]


def _draw_voters(
    mistakes: Mask, cost: Callable[[Sequence[int]], tuple[int, int]], random: np.random.Generator
) -> Sequence[int]:
    """Draw 1, 3, 5, ... voters at random until some draw has a majority on every pair; else none."""
    hardest = mistakes[:, np.argsort(-mistakes.sum(axis=0), kind="stable")[:_HARDEST]]
    for count in range(1, len(mistakes), 2):
        draws = random.integers(len(mistakes), size=(_DRAWS, count))
        hopeful: list[list[int]] = draws[2 * hardest[draws].sum(axis=1).max(axis=1) < count].tolist()
        for voters in sorted(hopeful, key=cost):
            if 2 * mistakes[voters].sum(axis=0).max() < count:
                return voters
    return []


def _pick_voters(mistakes: Mask, base: float, most: int) -> Sequence[int]:
    """Keep adding the voter whose mistakes weigh least. Each vote against a pair multiplies its weight."""
    voters: list[int] = []
    against = np.zeros(mistakes.shape[1], np.int64)
    while len(voters) < most:
        voters.append(
            int(np.einsum("vp,p->v", mistakes, _powers(1 / base, against.max() - against)).argmin())
        )
        against += mistakes[voters[-1]]
        if 2 * against.max() < len(voters):
            return voters
    return []
