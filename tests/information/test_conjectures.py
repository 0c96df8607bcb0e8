"""The convex program behind the experiment on the two conjectures."""

from math import inf

import numpy as np
import pytest

from shatterproof.classes.standard import intervals, singletons, thresholds
from shatterproof.errors import InputError
from shatterproof.information import ERM, Distribution, Gibbs, least_leak, measure, planted_list, uniform_list

THRESHOLDS = [0.14948, 0.20031, 0.21187, 0.20458]


@pytest.mark.parametrize(
    ("hypotheses", "planted", "proper", "expected"),
    [
        (thresholds(4), False, True, THRESHOLDS),
        (thresholds(4), False, False, THRESHOLDS),
        (singletons(4), False, True, [0.17816, 0.23189, 0.19983, 0.14087]),
        (singletons(4), False, False, [0.17446, 0.23189, 0.19983, 0.14087]),
        (singletons(4), True, True, [0.12207, 0.21880, 0.27138, 0.27235]),
        (singletons(4), True, False, [0, 0, 0, 0]),
    ],
)
def test_reference_values(hypotheses, planted, proper, expected):
    distributions = planted_list(4) if planted else uniform_list(hypotheses)
    for n, value in enumerate(expected, 1):
        found = least_leak(hypotheses, distributions, n, proper=proper)
        assert found.upper - found.lower <= 1e-4
        assert found.upper == pytest.approx(value, abs=1e-4) and found.lower <= value + 5e-6


def test_no_measured_learner_beats_the_lower_bound_and_the_bounds_hold_when_cut_short():
    hypotheses, rng = intervals(3), np.random.default_rng(0)
    distributions = [Distribution.labelled_by(row, rng.dirichlet([2] * 3)) for row in hypotheses.matrix]
    best = least_leak(hypotheses, distributions, 3, tolerance=1e-7)
    for learner in ERM(hypotheses), Gibbs(hypotheses, 2), Gibbs(hypotheses, inf):
        each = [measure(learner, mu, 3) for mu in distributions]
        assert np.mean([found.cmi + 3 * found.training_error for found in each]) > best.lower
    short = least_leak(hypotheses, distributions, 3, max_rounds=2)
    assert short.rounds == 2 and short.lower < best.lower <= best.upper < short.upper


def test_bad_programs_are_refused():
    with pytest.raises(InputError, match="each fitted by some row"):
        least_leak(thresholds(2), [Distribution.labelled_by([1, 0])], 2)
    with pytest.raises(InputError, match="past the program's limit"):
        least_leak(thresholds(40), uniform_list(thresholds(40)), 2, proper=False)
    with pytest.raises(InputError, match="past the program's limit"):
        least_leak(thresholds(10), uniform_list(thresholds(10)), 10)
