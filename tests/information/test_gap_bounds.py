"""The bounds: reference values, the theorems on seeded cases, and the errata that a test can show."""

from math import ldexp, log, pi, sqrt

import numpy as np
import pytest

from shatterproof import bounds
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import linear, thresholds
from shatterproof.errors import InputError
from shatterproof.information import (
    ERM,
    Distribution,
    Gibbs,
    LeakyERM,
    Storing,
    Threshold,
    gap_bound,
    gap_bounds,
    levels_of,
    measure,
    named_learner,
    supersample_cmi,
)

NAMES = [
    "erm",
    "leaky",
    "gibbs",
    "threshold",
    "storing",
    "littlestone",
    "majority",
    "hanneke",
    "bagging",
    "projection",
    "max-margin",
]


def test_reference_values():
    assert bounds.xu_raginsky(information=1, n=1000) == pytest.approx(0.0223607, abs=5e-8)
    assert bounds.xu_raginsky(information=1, n=1000, absolute=True) == pytest.approx(0.0290959, abs=5e-8)
    assert bounds.bassily(information=1, n=1000) == pytest.approx(0.131446, abs=5e-7)
    for cmi, root, consistent in [
        (bounds.cmi_of_stable_compression(max_size=10), 0.166511, 0.02),
        (bounds.cmi_of_erm(vc=10, n=1000), 0.377035, 0.102543),
    ]:
        assert bounds.cmi_gap(cmi=cmi, n=1000) == pytest.approx(root, abs=5e-7)
        assert bounds.cmi_risk_consistent(cmi=cmi, n=1000) == pytest.approx(consistent, abs=5e-7)
    assert bounds.cmi_risk(cmi=10, n=1000, training_error=0.1) == pytest.approx(0.23)


def seeded_case(seed):
    rng = np.random.default_rng(seed)
    name, points = NAMES[seed % len(NAMES)], int(rng.integers(2, 5))
    hypotheses = FiniteClass(rng.integers(2, size=(rng.integers(2, 9), points)))
    noise = 0 if name == "projection" or points > 3 else rng.choice([0, 0.1, 0.5])
    mu = Distribution.labelled_by(rng.choice(hypotheses.matrix), rng.dirichlet(np.ones(points)), noise=noise)
    longest = 3 if noise or name in NAMES[6:10] else 7
    n = int(rng.integers(1, longest + 1)) + (name in NAMES[6:10] and not noise)
    loss = [None, None, rng.random((2, 2)) * (1 - np.eye(2)), rng.normal(size=(2, 2)) * 5][rng.integers(4)]
    return named_learner(name, hypotheses, beta=rng.choice([1e-7, 0.5, 3])), mu, n, loss


def test_no_bound_is_below_the_truth_on_400_seeded_cases():
    closest = {}
    for seed in range(400):
        learner, mu, n, loss = seeded_case(seed)
        found = measure(learner, mu, n, loss=loss, method="exact")
        assert found.evaluated_cmi <= found.cmi + 1e-10
        assert found.cmi <= min(found.mutual_information, found.worst_cmi, n * log(2)) + 1e-10
        truths = {
            "gap": abs(found.gap),
            "absolute_gap": found.absolute_gap,
            "gap_quantile": found.gap_quantile(),
        }
        listed = gap_bounds(found)
        assert [bound.value for bound in listed] == sorted(bound.value for bound in listed)
        for bound in listed:
            truth = found.gap if bound.name == "cmi_fast" else max(found.gap, truths[bound.of])
            assert not bound.estimated and bound.value >= truth - 1e-14, (seed, bound)
            closest[bound.name] = max(closest.get(bound.name, 0), truth / (bound.value + 1e-9))
    assert len(closest) == 17 and min(closest.values()) > 0.2  # every bound was tried where it could fail


@pytest.mark.parametrize("n", [20, 100])
def test_bounds_hold_where_they_are_far_below_one(n):
    coin = Distribution([[0.5, 0.5]])
    for learner in ERM([[0], [1]]), Gibbs([[0], [1]], 0.1), LeakyERM([[0], [1]]):
        found = measure(learner, coin, n, method="exact")
        assert all(bound.value >= found.gap > 0 for bound in gap_bounds(found))
        assert found.gap_quantile(0.2) <= gap_bound(found, "bassily", 0.2).value < 1
        assert gap_bound(found, "chained_partitions").value <= gap_bound(found, "dudley").value


@pytest.mark.parametrize("n", [1, 3, 5])
def test_the_ceilings_on_cmi_hold(n):
    hypotheses = linear(2)
    for target in hypotheses.matrix[::3]:
        mu = Distribution.labelled_by(target)
        assert measure(ERM(hypotheses), mu, n).worst_cmi <= bounds.cmi_of_erm(vc=3, n=n)
        for name in "littlestone", "max-margin":
            found = measure(named_learner(name, hypotheses), mu, n)
            assert found.training_error == 0 and found.learner.keeps == 3
            assert gap_bound(found, "stable_compression").value == pytest.approx(min(1, 6 / n))
    found = measure(Threshold(5), Distribution.labelled_by([0, 1, 1, 1, 1]), n)
    assert found.cmi <= bounds.cmi_of_stable_compression(max_size=1)
    assert found.worst_cmi <= bounds.cmi_of_compression(max_size=1, n=n)


def test_keeping_at_most_one_example_can_beat_ln_2n():
    """Nine answers, each the selected member of one pair or nothing, share the 16 selectors evenly."""

    def keep_one(points, labels):
        selector = int((points % 2) @ [1, 2, 4, 8])
        place = [3, 1, 0, 2, 2, 4, 1, 3, 0, 3, 2, 3, 1, 0, 1, 4][selector]
        return np.arange(8) == (points[place] if place < 4 else -1)

    cmi = supersample_cmi(keep_one, np.arange(8).reshape(4, 2), np.ones((4, 2)))
    assert cmi == pytest.approx(2.16608, abs=5e-6)
    assert (
        bounds.cmi_of_compression(max_size=1, n=4, exactly=True)
        < cmi
        < bounds.cmi_of_compression(max_size=1, n=4)
    )


def circle_informations(epsilon, levels=40):
    arcs = [2 ** (k + 2) for k in range(-1, levels)]
    return [(p := epsilon + (1 - epsilon) / n) * log(p * n) + (1 - p) * log(1 - epsilon) for n in arcs]


@pytest.mark.parametrize(
    ("odds", "expected"),
    [
        (20, 1.10139),
        (30, 0.750796),
        (40, 0.570951),
        (50, 0.461216),
        (100, 0.236445),
        (200, 0.120429),
        (400, 0.0610332),
    ],
)
def test_the_circle(odds, expected):
    bound = bounds.chained_information(circle_informations(1 / odds), first_level=-1, growth=log(2))
    assert f"{bound:.6g}" == str(expected) and bound > sqrt(pi / 2) / odds
    for levels in 0, 3, 10:  # wherever the sum is cut, the bound on its tail makes up for it
        assert (
            bounds.chained_information(circle_informations(1 / odds, levels), first_level=-1, growth=log(2))
            >= bound
        )


def test_the_circle_by_covering_numbers():
    arcs = [2 ** (k + 2) for k in range(-1, 40)]
    assert bounds.chained_information(map(log, arcs), first_level=-1, growth=log(2)) == pytest.approx(
        19.0352, abs=5e-5
    )
    assert bounds.dudley(arcs, first_level=-1, growth=log(2)) == pytest.approx(26.9199, abs=5e-5)


@pytest.mark.parametrize("seed", range(10))
def test_levels_are_nested_and_within_their_radii(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(12, 2))[rng.integers(12, size=20)] * 10.0 ** rng.integers(-3, 4)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    levels = levels_of(distances)
    assert ldexp(1, -levels.first_level) < distances.max() <= ldexp(2, -levels.first_level)
    for i, (cells, roundings) in enumerate(zip(levels.cells, levels.roundings, strict=True)):
        assert distances[np.arange(20), [cells, roundings]].max() <= ldexp(1, -levels.first_level - i)
        assert len(set(zip(cells, levels.cells[max(0, i - 1)], strict=True))) == len(set(cells))
    assert levels.covering_numbers[-1] == len(set(levels.cells[-1])) == len(np.unique(points, axis=0))
    supremum = (rng.normal(size=(2000, 2)) @ points.T).max(axis=1).mean()
    assert supremum < bounds.dudley(levels.covering_numbers, first_level=levels.first_level, growth=0)


def test_chaining_beats_plain_information_when_the_leak_is_in_fine_detail():
    """The answer writes the sample into labels whose losses barely differ."""
    loss = np.arange(256)[:, None] * [1e-6, -1e-6] + [0, 1]
    found = measure(
        lambda points, labels: [labels @ 2 ** np.arange(8)], Distribution([[0.5, 0.5]]), 8, loss=loss
    )
    chained = [gap_bound(found, name).value for name in ("chained_partitions", "chained_roundings")]
    assert abs(found.gap) < min(chained) and max(chained) < gap_bound(found, "xu_raginsky").value / 100


def storing_measures(scale):
    mu = Distribution.labelled_by([0] * 6, noise=0.5)
    return measure(Storing(6), mu, 2, loss=scale * (1 - np.eye(2)))


def test_erratum_the_root_bound_needs_a_loss_in_the_unit_interval():
    found = storing_measures(scale=10)
    assert found.gap > sqrt(2 * found.cmi / found.n)
    assert "cmi" not in {bound.name for bound in gap_bounds(found)}
    with pytest.raises(InputError, match=r"needs a loss in \[0, 1\], and this runs from 0 to 10"):
        gap_bound(found, "cmi")
    assert gap_bound(found, "cmi_any_loss").value >= found.gap


def test_erratum_the_spread_belongs_under_the_root():
    found = storing_measures(scale=0.1)
    assert 0.1**2 * sqrt(2 * found.cmi / found.n) < found.gap <= gap_bound(found, "cmi_any_loss").value
    stored = {"cmi": 100 * log(2), "n": 100}  # 100 examples with fair labels, whose gap is 0.05 at this scale
    assert 0.1**2 * bounds.cmi_gap_any_loss(**stored, mean_square_spread=1) == pytest.approx(0.0118, abs=5e-5)
    assert bounds.cmi_gap_any_loss(**stored, mean_square_spread=0.1**2) > 0.05


def test_erratum_distribution_free_cmi_is_not_the_largest_mutual_information():
    found = measure(Threshold(8), Distribution.labelled_by([1] * 8), 1)
    assert (found.worst_cmi, found.mutual_information) == pytest.approx((log(2), log(8)))


def test_erratum_the_chained_bound_is_on_the_gap_not_on_the_scaled_process():
    n = 1001
    found = measure(ERM([[0], [1]]), Distribution([[0.5, 0.5]]), n)
    bound = bounds.chained_gap([found.mutual_information], n=n, first_level=1, growth=0)
    assert found.gap < bound < sqrt(n) * found.gap


def test_erratum_only_the_centred_training_error_is_subgaussian():
    """With W a fair choice between an always right and an always wrong row, L_S(W) is a fair coin."""
    found = measure(Gibbs([[0], [1]], beta=0), Distribution([[1, 0]]), 100)
    assert found.mutual_information == pytest.approx(0, abs=1e-15) and found.absolute_gap == 0
    assert (
        found.training_error * (1 - found.training_error) > 0.5**2 / found.n
    )  # its variance, and sigma^2 / n


def test_erratum_massarts_last_term_is_loose():
    tight = bounds.massart(errors=0, n=1000, vc=10)
    printed = tight - sqrt(log(20) / 2000) + 3 * sqrt(log(40) / 2000)
    assert (tight, printed) == pytest.approx((0.373521, 0.463659), abs=5e-7)


def test_a_bound_that_does_not_apply_says_why():
    found = measure(Gibbs(thresholds(3)), Distribution.labelled_by([0, 1, 1]), 2)
    for name, cause in [
        ("cmi_consistent", "does not always fit"),
        ("erm_vc", "not an ERM"),
        ("compression", "not a compression scheme"),
        ("cmii", "Did you mean 'cmi'"),
    ]:
        with pytest.raises(InputError, match=cause):
            gap_bound(found, name)
    noisy = measure(Threshold(3), Distribution.labelled_by([0, 1, 1], noise=0.1), 2)
    with pytest.raises(InputError, match="not a stable scheme that fits"):
        gap_bound(noisy, "stable_compression")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: bounds.cmi_gap(cmi=-1, n=5), "cmi=-1"),
        (lambda: bounds.xu_raginsky(information=float("nan"), n=5), "information=nan"),
        (lambda: bounds.bassily(information=1, n=5, delta=95), "chance of failure"),
        (lambda: bounds.cmi_risk(cmi=1, n=5, training_error=2), r"loss in \[0, 1\]"),
        (lambda: bounds.cmi_risk_consistent(cmi=1, n=0), "n=0"),
        (lambda: bounds.dudley([4, 2], first_level=0, growth=0), "must not fall"),
        (lambda: bounds.chained_information([], first_level=0, growth=0), "at least one level"),
        (lambda: levels_of([[0, 1], [2, 0]]), "symmetric"),
    ],
)
def test_bad_numbers_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_single_precision_arguments_are_not_computed_in_single_precision():
    for bound, name, others in (
        (bounds.bassily, "delta", {"information": 1, "n": 1000}),
        (bounds.cmi_risk, "training_error", {"cmi": 1, "n": 1000}),
    ):
        assert bound(**{name: np.float32(0.25)}, **others) == bound(**{name: 0.25}, **others)


def test_a_chained_sum_is_not_cut_short_unasked():
    with pytest.raises(TypeError, match="growth"):
        bounds.dudley([2, 4], first_level=-1)
