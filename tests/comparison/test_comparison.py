"""The paired bound and `compare`, against exact probabilities and simulation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, multinomial

from shatterproof import InputError
from shatterproof.bounds import holdout, paired_difference
from shatterproof.bounds.paired import items_to_separate
from shatterproof.certification.comparison import compare, compare_marks
from shatterproof.certification.slices import Slicing


@pytest.mark.parametrize(("n", "delta"), [(1, 0.3), (12, 0.2), (60, 0.05)])
def test_the_paired_bound_covers_exactly_at_every_truth(n, delta):
    outcomes = np.array(
        [(wins, losses, n - wins - losses) for wins in range(n + 1) for losses in range(n + 1 - wins)]
    )
    bound = paired_difference(wins=outcomes[:, 0], losses=outcomes[:, 1], n=n, delta=delta)
    violated = [
        multinomial.pmf(outcomes, n, np.array([win, loss, 24 - win - loss]) / 24)[
            bound > (win - loss) / 24
        ].sum()
        for win, loss in product(range(25), repeat=2)
        if win + loss <= 24
    ]
    assert max(violated) <= delta
    assert n == 1 or max(violated) > delta / 2  # and not by being useless


@given(st.integers(0, 200), st.integers(0, 200), st.floats(1e-9, 0.5))
def test_the_bound_is_positive_just_when_mcnemars_test_rejects(wins, losses, delta):
    positive = paired_difference(wins=wins, losses=losses, n=1000, delta=delta) > 0
    assert positive == (binom.sf(wins - 1, wins + losses, 0.5) < 0.9 * delta)


@given(st.integers(1, 10**8), st.floats(0, 1), st.floats(0, 1), st.integers(1, 56))
def test_the_vectorised_limits_are_those_of_the_holdout_bound(n, disagreement, share, digits):
    delta, differ = 10.0**-digits, int(n * disagreement**3)
    wins = int(differ * share)
    lead = 1 - 2 * holdout(errors=differ - wins, n=differ, delta=0.9 * delta)
    least, most = (holdout(errors=errors, n=n, delta=0.1 * delta) for errors in (n - differ, differ))
    expected = lead * (1 - least if lead > 0 else most)
    found = paired_difference(wins=wins, losses=differ - wins, n=n, delta=delta)
    assert found == pytest.approx(expected, abs=3e-9)


@pytest.mark.parametrize(("wins", "losses"), [(-1, 0), (6, 5), (0.5, 1), (0, 11)])
def test_impossible_counts_are_refused(wins, losses):
    with pytest.raises(InputError, match="at most n"):
        paired_difference(wins=wins, losses=losses, n=10)


@pytest.mark.parametrize(
    ("wins", "losses", "n"), [(20, 15, 150), (3, 0, 100), (30, 20, 50), (510, 490, 10**4)]
)
def test_the_items_to_settle_do_so_about_four_times_in_five(wins, losses, n):
    items = items_to_separate(wins=wins, losses=losses, n=n, delta=0.01)

    def power(size):
        draws = np.random.default_rng(0).multinomial(
            size, np.array([wins, losses, n - wins - losses]) / n, 2000
        )
        return (paired_difference(wins=draws[:, 0], losses=draws[:, 1], n=size, delta=0.01) > 0).mean()

    assert power(2 * items // 3) < 0.78 < power(items)


def wrong_marks(random, accuracies, n):
    """Models that share each item's difficulty half of the time."""
    own, shared = random.random((len(accuracies), n)), random.random(n)
    luck = np.where(random.random(own.shape) < 0.5, own, shared)
    return {str(model): luck[model] >= accuracy for model, accuracy in enumerate(accuracies)}


@pytest.mark.parametrize("accuracies", [(0.7, 0.7), (0.7,) * 6, (0.9, 0.8, 0.79, 0.3)])
@pytest.mark.parametrize("slices", [0, 4])
def test_all_orders_and_intervals_hold_together(accuracies, slices):
    random, runs, false_runs = np.random.default_rng(1), 250, 0
    for _ in range(runs):
        slicing = Slicing("topic", list("abcd"), random.integers(4, size=400)) if slices else None
        result = compare_marks(wrong_marks(random, accuracies, 400), delta=0.2, slicing=slicing)
        false_runs += any(
            not pair.at_least <= accuracies[int(pair.first)] - accuracies[int(pair.second)] <= pair.at_most
            for ranking in (result, *result.slices.values())
            for pair in ranking.pairs
        )
    assert false_runs <= 0.2 * runs


def test_copies_of_an_item_order_equal_models_unless_they_are_grouped():
    random, groups = np.random.default_rng(2), np.repeat(np.arange(100), 10)
    logs = [
        {name: ~wrong[groups] for name, wrong in wrong_marks(random, (0.6, 0.6), 100).items()}
        for _ in range(200)
    ]
    assert np.mean([bool(compare(log).better) for log in logs]) > 0.3
    assert np.mean([bool(compare(log, groups=groups).better) for log in logs]) <= 0.05


def test_counts_and_order():
    frame = pd.DataFrame(
        {"weak": [1, 0, 0, 1, 0] * 7, "strong": [0, 1, 1, 1, 0] * 7, "twin": [1, 0, 0, 1, 0] * 7}
    )
    result = compare(frame)
    assert list(result.right.items()) == [("strong", 21), ("weak", 14), ("twin", 14)]
    ahead, _, tied = result.pairs
    assert (ahead.only_first, ahead.only_second, ahead.difference) == (14, 7, 0.2)
    assert ahead.items_to_settle > 35
    assert (tied.items_to_settle, tied.at_least) == (None, -tied.at_most)


def test_a_group_is_wrong_if_any_of_its_items_is():
    result = compare({"a": [1, 0, 1, 1], "b": [0, 1, 0, 1]}, groups=["x", "x", "y", "y"])
    assert (result.examples, result.unit, result.right) == (2, "group", {"a": 1, "b": 0})


@pytest.mark.parametrize(
    ("correct", "cause"),
    [
        ({"a": [1, 0]}, "at least two"),
        ({"a": [1, 0], "b": [1]}, "'a' has 2, 'b' has 1"),
        ({"a": [1, 0], "b": [1, 0.5]}, "item 1 of 'b' is 0.5"),
        ({"a": [1, 0], "b": [1, None]}, "item 1 of 'b' is None"),
        ({"a": [1, 0], "b": ["1", "0"]}, "item 0 of 'b'"),
        ({"a": [1, 0], "b": pd.array([True, None])}, "item 1 of 'b'"),
        ({"a": [], "b": []}, "list of verdicts"),
        ({1: [1], "1": [0]}, "same name"),
        ({"a": pd.Series([1, 0]), "b": pd.Series([1, 0], index=[1, 0])}, "different indexes"),
        ([[1, 0], [0, 1]], "dict or a data frame"),
    ],
)
def test_bad_input(correct, cause):
    with pytest.raises(InputError, match=cause):
        compare(correct)
