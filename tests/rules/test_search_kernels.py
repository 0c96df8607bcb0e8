"""The search's compiled loops, against NumPy and brute force."""

from itertools import product

import numpy as np
import pytest

from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search.pools import Pool, cheapest, merged, packed

pytestmark = pytest.mark.parametrize("seed", range(5))


def small(rng, *shape):
    return rng.integers(0, 4, shape, np.uint8)


def test_agreements(seed):
    rng = np.random.default_rng(seed)
    lines, targets, weights = small(rng, 30, 100), small(rng, 100), small(rng, 100)
    assert (
        k.agreements(lines, targets, weights).tolist() == ((lines == targets) @ weights.astype(int)).tolist()
    )


def test_best_partners(seed):
    rng = np.random.default_rng(seed)
    left, right, weights = small(rng, 20, 60), small(rng, 60, 70), small(rng, 60)
    bits = rng.integers(0, 90, 70, np.int16)
    scores = (left[:, None] == right.T) @ weights.astype(int) - bits
    partners, best = k.best_partners(left, right, weights, bits)
    assert (partners.tolist(), best.tolist()) == (scores.argmax(1).tolist(), scores.max(1).tolist())


def test_table_scores(seed):
    rng = np.random.default_rng(seed)
    keys, targets, weights = small(rng, 5, 80), small(rng, 80), small(rng, 80)

    def score(choice):
        table, total = {}, 0
        for key, target, weight in zip(map(tuple, keys[choice].T), targets, weights.tolist(), strict=True):
            total += 0 if key not in table else weight if table[key] == target else -2 * weight
            table[key] = target
        return total

    choices = rng.integers(0, 5, (10, 2))
    assert k.table_scores(keys, choices, targets, weights).tolist() == list(map(score, choices))


def test_equalities(seed):
    lines, constants = np.random.default_rng(seed).integers(0, 90, (6, 70)), np.array([3, 1, 40])
    found = k.equalities(lines, constants, np.zeros(6), np.zeros(3), 1.0)
    truths = {(i, c): lines[i] == constants[c] for i, c in product(range(6), range(3))}
    expected = {pair: packed(truth).tolist() for pair, truth in truths.items() if truth.any()}
    assert {(i, c): words for i, c, *words in found.tolist()} == expected


def test_a_planted_conjunction_is_found(seed):
    tests = np.random.default_rng(seed).random((40, 200)) < 0.5
    good, counts = tests[7] & ~tests[23], np.arange(201.0)
    sets = (packed(truths).view(np.uint64) for truths in (good, ~good))
    literals = k.conjunction(
        packed(tests).view(np.uint64), np.full(40, 5.0), *sets, 5.0, 10.0, 99.0,
        counts**1.5, np.log2(np.maximum(1, counts)),
    )  # fmt: skip
    assert sorted(literals[literals >= 0]) == [2 * 7 + 1, 2 * 23]


def test_cheapest_combinations(seed):
    costs = list(np.sort(np.random.default_rng(seed).integers(0, 40, (3, 8)) / 4))
    choices, totals = cheapest(costs, 50)
    assert totals.tolist() == sorted(map(sum, product(*costs)))[:50]
    assert totals.tolist() == sum(bits[choice] for bits, choice in zip(costs, choices, strict=True)).tolist()


def test_merging_keeps_the_cheapest_of_equal_members(seed):
    rng = np.random.default_rng(seed)
    values, bits = rng.integers(0, 2, (40, 3)), rng.permutation(40).astype(float)
    pool = merged([Pool(values[:20], bits[:20], int), Pool(values[20:], bits[20:], lambda i: 20 + i)])
    firsts = {}
    for member in np.argsort(bits):
        firsts.setdefault(tuple(values[member]), member)
    assert list(map(pool.expression, range(len(pool)))) == list(firsts.values())
