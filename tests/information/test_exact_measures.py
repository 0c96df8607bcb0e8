"""The exact measures against plain enumeration, closed forms and reference values."""

import zlib
from itertools import permutations, product
from math import comb, inf, log

import numpy as np
import pytest

from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import intervals, linear, thresholds
from shatterproof.information import (
    ERM,
    Distribution,
    FunctionLearner,
    Gibbs,
    LeakyERM,
    Threshold,
    by_output,
    gap_bound,
    measure,
    named_learner,
    supersample_cmi,
    worst_case_cmi,
)
from shatterproof.information.distribution import Loss
from shatterproof.information.samples import SYMMETRIES, SampleSpace, count_samples
from shatterproof.information.supersamples import walk
from shatterproof.information.table import tabulate
from tests.information import plain


def random_case(seed, examples=3, labels=2):
    """A class with repeated rows, and a distribution on a few examples that a row fits for even seeds."""
    rng = np.random.default_rng(seed)
    points = max(3, examples)
    hypotheses = FiniteClass(np.r_[rng.integers(labels, size=(5, points)), [np.arange(points) % labels]])
    table = np.zeros((points, labels))
    if seed % 2:
        table.flat[rng.choice(table.size, examples, replace=False)] = rng.dirichlet(np.ones(examples))
    else:
        table[np.arange(examples), hypotheses.matrix[rng.integers(6), :examples]] = rng.dirichlet(
            [1] * examples
        )
    return hypotheses, Distribution(table)


def assert_same(found, expected):
    assert found.exact
    assert {name: getattr(found, name) for name in expected} == pytest.approx(expected, abs=1e-9)


def one_at_a_time(learner):
    """Let plain enumeration call a learner on every ordered sample, so that no symmetry is taken on trust."""
    known = {}

    def learn(sample):
        if sample not in known:
            laws = learner.laws(*np.array(sample).T[:, None])
            answers = map(tuple, laws.labellings[laws.outputs[0]].tolist())
            known[sample] = {a: p for a, p in zip(answers, laws.chances[0].tolist(), strict=True) if p}
        return known[sample]

    return learn


@pytest.mark.parametrize("seed", range(12))
def test_erm_and_gibbs_equal_plain_enumeration(seed):
    n = 1 + seed % 3
    hypotheses, mu = random_case(seed, examples=4 if n < 3 else 3, labels=2 + (seed % 5 == 4))
    rows, chances = plain.rows_of(hypotheses), plain.chances_of(mu)
    assert_same(measure(ERM(hypotheses), mu, n), plain.measures(plain.erm(rows), chances, n, rows))
    assert_same(
        measure(Gibbs(hypotheses, 0.7), mu, n), plain.measures(plain.gibbs(rows, 0.7), chances, n, rows)
    )


@pytest.mark.parametrize(
    "name",
    [
        "leaky",
        "gibbs",
        "threshold",
        "storing",
        "littlestone",
        "max-margin",
        "vote-compression",
        "majority",
        "hanneke",
        "bagging",
        "projection",
    ],
)
def test_every_named_learner_equals_plain_enumeration(name):
    for seed, examples, n in [(2, 3, 3), (4 if name == "projection" else 3, 2, 4)]:
        hypotheses, mu = random_case(seed, examples)
        learner = named_learner(name, hypotheses, beta=inf)
        rows = () if learner.rows is None else map(tuple, learner.rows.tolist())
        assert_same(
            measure(learner, mu, n), plain.measures(one_at_a_time(learner), plain.chances_of(mu), n, rows)
        )


@pytest.mark.parametrize("randomised", [False, True])
@pytest.mark.parametrize("symmetry", SYMMETRIES)
@pytest.mark.parametrize("declared", [False, True])
def test_arbitrary_functions_with_a_graded_loss(symmetry, randomised, declared):
    """The function is a random table, so it has the stated symmetry and no other structure."""
    seen = {"sequence": list, "multiset": sorted, "subset": lambda sample: sorted(set(sample))}[symmetry]
    answers, known = [(0, 0, 1), (2, 0, 1), (2, 1, 0), (1, 1, 1), (0, 2, 1)], {}

    def learn(sample):
        if sample not in known:
            rng = np.random.default_rng(zlib.crc32(repr(seen(sample)).encode()))
            chosen = rng.permutation(5)[: rng.integers(1, 4) if randomised else 1]
            known[sample] = {
                answers[i]: p for i, p in zip(chosen, rng.dirichlet(np.ones(len(chosen))), strict=True)
            }
        return known[sample]

    def function(points, labels):
        law = learn(tuple(zip(points.tolist(), labels.tolist(), strict=True)))
        return law if randomised else next(iter(law))

    loss = [[0, 0.1, 0.3], [0.1, 0, 0.2], [0.3, 0.2, 0]]
    mu = Distribution([[0.2, 0, 0.3], [0, 0.5, 0], [0, 0, 0]])
    learner = FunctionLearner(
        function, depends_on=symmetry if declared else "sequence", randomised=randomised
    )
    found = measure(learner, mu, 3, loss=loss)
    assert found.table.space.symmetry == symmetry
    assert_same(
        found, plain.measures(learn, plain.chances_of(mu), 3, loss=lambda guess, true: loss[guess][true])
    )


def test_russo_zou_is_smaller_for_a_learner_that_reads_more_than_the_errors():
    first_label = FunctionLearner(lambda points, labels: labels[:1])
    found = measure(first_label, Distribution([[0.5, 0.5]]), 2)
    assert (found.mutual_information, found.russo_zou) == pytest.approx((log(2), log(2) / 2))


@pytest.mark.parametrize("seed", range(16))
def test_one_output_at_a_time_equals_the_whole_walk(seed):
    examples, n = [(2, 35), (3, 9), (4, 6), (5, 4)][seed // 4]
    hypotheses, mu = random_case(seed, examples)
    table = tabulate((ERM, LeakyERM)[seed // 2 % 2](hypotheses), Loss(None, mu), n)
    whole, by_parts = walk(table), by_output.plan(table, 1e12).run()
    assert by_parts.cmi == pytest.approx(whole.cmi, abs=1e-11)
    assert by_parts.evaluated is not None or seed // 2 % 2
    assert by_parts.evaluated in (None, pytest.approx(whole.evaluated, abs=1e-11))


def test_a_walk_that_is_resumed_many_times_gives_the_same(monkeypatch):
    table = tabulate(Gibbs(intervals(3)), Loss(None, Distribution.labelled_by([0, 1, 1])), 4)
    whole = walk(table)
    monkeypatch.setattr("shatterproof.information.supersamples._WORK_PER_CALL", 1000)
    resumed = walk(table)
    assert (resumed.cmi, resumed.evaluated, resumed.worst) == pytest.approx(
        (whole.cmi, whole.evaluated, whole.worst)
    )


def test_erm_on_linear_3_is_exact_at_ten_examples():
    hypotheses = linear(3)
    mu = Distribution.labelled_by(hypotheses.matrix[97])
    exact, rough = (measure(ERM(hypotheses), mu, 10, method=method) for method in ("exact", "estimate"))
    assert exact.exact and exact.evaluated_cmi == exact.cmi and exact.worst_cmi is None
    assert rough.cmi.bias == "none"
    assert exact.cmi == pytest.approx(rough.cmi.value, abs=3 * rough.cmi.standard_error)
    assert exact.gap == pytest.approx(rough.gap.value, abs=3 * rough.gap.standard_error)


def test_too_few_equal_parts_falls_back_to_estimates(monkeypatch):
    monkeypatch.setattr(by_output, "MAX_CELLS", 10)
    found = measure(ERM(linear(3)), Distribution.labelled_by(linear(3).matrix[60]), 8)
    assert not found.exact and isinstance(found.gap, float)


@pytest.mark.parametrize("symmetry", SYMMETRIES)
@pytest.mark.parametrize(("examples", "n"), [(1, 1), (1, 3), (4, 1), (2, 5), (4, 3), (3, 3)])
def test_a_space_lists_each_sample_once_with_its_chance(symmetry, examples, n):
    seen = {"sequence": tuple, "multiset": lambda s: tuple(sorted(s)), "subset": frozenset}[symmetry]
    p, expected = np.random.default_rng(0).dirichlet(np.ones(examples)), {}
    for sample in product(range(examples), repeat=n):
        expected[seen(sample)] = expected.get(seen(sample), 0) + p[list(sample)].prod()
    space = SampleSpace(examples, n, symmetry)
    assert len(space) == count_samples(examples, n, symmetry) == len(expected)
    assert dict(zip(map(seen, space.samples().tolist()), space.chances(p, n), strict=True)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("n", "gap", "bound"), [(11, 0.123047, 0.177501), (101, 0.0397946, 0.0585783)])
def test_the_majority_of_fair_labels(n, gap, bound):
    found = measure(ERM([[0], [1]]), Distribution([[0.5, 0.5]]), n)
    assert found.mutual_information == pytest.approx(log(2))
    assert (found.gap, gap_bound(found, "xu_raginsky").value) == pytest.approx((gap, bound), rel=5e-6)
    least_ones = next(
        k for k in range(n // 2, n) if 2 * sum(comb(n, j) for j in range(k + 1, n + 1)) <= 0.05 * 2**n
    )
    assert found.gap_quantile(0.05) == pytest.approx(least_ones / n - 0.5)


@pytest.mark.parametrize(
    ("n", "worst"), list(enumerate([0.693147, 1.039721, 1.213008, 1.299651, 1.342973], 1))
)
def test_the_threshold_learner_on_its_worst_supersample(n, worst):
    assert worst == pytest.approx(2 * log(2) * (1 - 2**-n), abs=5e-7)
    assert measure(Threshold(n + 1), Distribution.labelled_by([1] * (n + 1)), n).worst_cmi == pytest.approx(
        worst, abs=5e-7
    )
    if n <= 4:
        assert worst_case_cmi(Threshold(n), n, points=n) == pytest.approx(worst, abs=5e-7)


def pairings(points):
    if not points:
        yield []
    for i in range(1, len(points)):
        for rest in pairings(points[1:i] + points[i + 1 :]):
            yield [(points[0], points[i]), *rest]


@pytest.mark.parametrize(("n", "cmi"), list(enumerate([0.693147, 0.924196, 1.039721, 1.109035, 1.155245], 1)))
def test_the_threshold_learner_on_a_continuous_domain(n, cmi):
    """There the 2n points are distinct, and every way to pair them is equally likely."""
    learner = Threshold(2 * n)
    each = [supersample_cmi(learner, z, np.ones((n, 2))) for z in pairings(list(range(2 * n)))]
    assert np.mean(each) == pytest.approx(cmi, abs=5e-7)


def test_a_learner_with_one_answer_leaks_exactly_nothing():
    found = measure(ERM(thresholds(5)), Distribution.labelled_by([1] * 5, [0.1, 0.2, 0.3, 0.15, 0.25]), 5000)
    assert (found.exact, found.mutual_information, found.cmi, found.worst_cmi, found.gap) == (
        True,
        0,
        0,
        0,
        0,
    )


def test_the_leaky_erm_is_an_erm_that_leaks_more():
    hypotheses = intervals(6, empty=True)
    mu = Distribution.labelled_by(hypotheses.matrix[0])
    tidy, leaky = measure(ERM(hypotheses), mu, 3), measure(LeakyERM(hypotheses), mu, 3)
    assert leaky.training_error == tidy.cmi == 0 and leaky.cmi > 1


def test_renaming_the_points_changes_nothing():
    hypotheses, chances = linear(2), np.array([0.1, 0.2, 0.3, 0.4])
    found = [
        measure(
            ERM(hypotheses.matrix[:, order]),
            Distribution.labelled_by(hypotheses.matrix[11, order], chances[order]),
            7,
        ).cmi
        for order in map(list, permutations(range(4)))
    ]
    assert found == pytest.approx([found[0]] * 24) and found[0] > 0.1
