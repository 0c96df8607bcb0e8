"""The subsample schemes and the learners for finite classes, against their definitions."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shatterproof import InputError
from shatterproof.classes.finite import FiniteClass
from shatterproof.learners.finite import erm, majority_of_erms, projection_learner
from shatterproof.learners.subsamples import count_voters, subsamples


def thresholds(points):
    """From the zero function upwards, so that ERM is positive from the least positive example."""
    return FiniteClass(np.tri(points + 1, points, -1, dtype=bool)[:, ::-1])


@pytest.mark.parametrize(
    ("n", "count", "length"), [(3, 1, 3), (4, 3, 3), (16, 9, 11), (100, 81, 67), (1000, 243, 667)]
)
def test_hanneke_reference_values(n, count, length):
    assert [len(part) for part in subsamples("hanneke", n)] == [length] * count


@given(st.integers(1, 300))
def test_hanneke_follows_the_recursion_and_holds_each_example_in_two_thirds(n):
    def sub(S, T):
        if len(S) <= 3:
            return [S + T]
        q = len(S) // 4
        S0, S1, S2, S3 = S[: -3 * q], S[-3 * q : -2 * q], S[-2 * q : -q], S[-q:]
        return sub(S0, S2 + S3 + T) + sub(S0, S1 + S3 + T) + sub(S0, S1 + S2 + T)

    parts = [part.tolist() for part in subsamples("hanneke", n)]
    assert parts == sub(list(range(n)), [])
    assert 3 * np.bincount(np.ravel(parts)).min() >= 2 * len(parts) == 2 * count_voters("hanneke", n)


def test_bagging_and_thirds():
    bootstraps = np.array(list(subsamples("bagging", 1000, fraction=0.5, seed=1)))
    assert bootstraps.shape == (191, 500)
    assert len(np.unique(bootstraps)) == 1000
    assert [part.tolist() for part in subsamples("three", 7)] == [[0, 1, 2], [3, 4], [5, 6]]
    assert [part.tolist() for part in subsamples("three", 2)] == [[0, 1]]
    with pytest.raises(InputError, match="fraction"):
        subsamples("bagging", 10, fraction=0.01)
    with pytest.raises(InputError, match="Did you mean 'hanneke'"):
        subsamples("Haneke", 10)


def slow_erm(matrix, sample):
    return min(range(len(matrix)), key=lambda row: sum(matrix[row, x] != y for x, y in sample))


@given(st.integers(0, 10**6), st.integers(0, 12), st.integers(2, 4))
def test_erm_is_the_first_row_with_fewest_errors(seed, n, kinds):
    random = np.random.default_rng(seed)
    H = FiniteClass(random.integers(kinds, size=(9, 5)))
    points, labels = random.integers(5, size=(4, n)), random.integers(len(H.labels), size=(4, n))
    expected = [slow_erm(H.matrix, list(zip(x, y, strict=True))) for x, y in zip(points, labels, strict=True)]
    assert erm(H, points, labels).tolist() == expected
    assert erm(H, points[0], labels[0]) == expected[0]


def slow_projection(matrix, S, T, k, seed, path=()):
    if len(S) < 4:
        return slow_erm(matrix, S + T)
    head, tail = S[: (len(S) + 1) // 2], S[(len(S) + 1) // 2 :]
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=path))
    drawn = [[tail[j] for j in random.permutation(len(tail))[: len(S) // 4]] for _ in range(k + 1)]
    votes = matrix[[slow_projection(matrix, head, T + drawn[i], k, seed, (*path, i)) for i in range(k + 1)]]
    return next(row for row, h in enumerate(matrix) if ((votes == h).sum(axis=0) > 1).all())


INTERVALS = FiniteClass([[a <= x < b for x in range(12)] for a in range(12) for b in range(a, 13)])


@pytest.mark.parametrize(("H", "k"), [(thresholds(30), 2), (INTERVALS, 3), (FiniteClass(np.eye(5)), 5)])
@pytest.mark.parametrize("n", [0, 3, 4, 9, 17])
def test_the_projection_learner_agrees_with_the_whole_recursion(H, k, n):
    random = np.random.default_rng(n)
    points = random.integers(H.shape[1], size=(6, n))
    labels = H.matrix[random.integers(len(H), size=(6, 1)), points]
    samples = [list(zip(x, y, strict=True)) for x, y in zip(points, labels, strict=True)]
    expected = [slow_projection(H.matrix, sample, [], k, seed=7) for sample in samples]
    assert projection_learner(H, points, labels, projection_number=k, seed=7).tolist() == expected


def test_mean_risks_of_the_threshold_learner():
    H, points = thresholds(500), np.random.default_rng(0).integers(500, size=(1000, 99))
    labels = np.ones_like(points)
    whole = 1 + 0.5 / 500  # a risk on the grid is half a cell short of the continuous one
    plain = H.matrix[erm(H, points, labels)]
    assert whole - plain.mean() == pytest.approx(0.01, abs=0.001)
    assert (majority_of_erms(H, points[:9], labels[:9], subsamples("hanneke", 99)) == plain[:9]).all()
    three = majority_of_erms(H, points, labels, subsamples("three", 99))
    assert whole - three.mean() == pytest.approx(3 / 67 - 2 / 100, abs=0.002)
    projected = H.matrix[projection_learner(H, points[:400], labels[:400], projection_number=2, seed=0)]
    assert whole - projected.mean() == pytest.approx(0.017, abs=0.003)


def test_the_projection_learner_refuses_what_it_cannot_do():
    singletons = FiniteClass(np.eye(6))
    with pytest.raises(InputError, match="none does"):
        projection_learner(singletons, [0, 1], [1, 1], projection_number=6)
    points = np.array(list(product(range(4), repeat=8)))
    with pytest.raises(InputError, match="too small"):
        projection_learner(singletons, points, np.zeros_like(points), projection_number=2, seed=0)


def test_the_projection_learner_stops_at_its_limit_of_work(monkeypatch):
    monkeypatch.setattr("shatterproof.learners.finite.MAX_VOTES", 50)
    points = np.random.default_rng(0).integers(29, size=200)
    with pytest.raises(InputError, match="over 50 votes"):
        projection_learner(FiniteClass(np.eye(30)), points, 0 * points, projection_number=30, seed=0)


@pytest.mark.parametrize(("points", "labels"), [([3], [0]), ([-1], [0]), ([0], [2]), ([0.5], [0]), ([0], [])])
def test_a_sample_outside_the_class_is_refused(points, labels):
    with pytest.raises(InputError):
        erm(thresholds(3), points, labels)


def test_no_scikit_learn_is_needed():
    code = "import sys, shatterproof.learners.finite; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
