"""Each learner's own rung, against true errors that are known because every prompt can be listed."""

import numpy as np
import pytest

from shatterproof.certification.certify import certify
from shatterproof.certification.rungs import Rungs
from shatterproof.certification.sample import Sample
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.certification.verify import verify
from shatterproof.classes.automata import all_windows
from shatterproof.classes.constructions import linear_generators
from shatterproof.classes.generators import trace
from shatterproof.classes.separation import Separation
from shatterproof.classes.turing import TuringMachine, turing_prompt
from shatterproof.compression.halfspaces import Halfspace, MaximumMarginScheme
from shatterproof.compression.schemes import ChainScheme, LittlestoneScheme, ProductScheme
from shatterproof.learners.lifted import LiftedLearner
from shatterproof.learners.rivals import AnswerLearner, ConsistentLearner
from shatterproof.learners.token_vote import MajorityVoteLearner
from shatterproof.learners.turing import TuringLearner
from shatterproof.traces import Traces

DELTA, RUNS = 0.2, 25


def population(generator, prompts, steps):
    return Traces.of(prompts, [trace(generator, prompt, steps) for prompt in prompts])


def chains_of_ones(copies):
    task = Separation("linear", steps=24, copies=copies)
    return Traces.of(task.prompts, task.chains(np.ones(task.dimension, int)))


def threshold(window):
    return population(Halfspace((3, -2, 1, 2, -1, 1)[:window], -2), all_windows(window), 1)


def machine():
    """Two entries of its table show only in the trace of one input each."""
    table = {
        (1, None): (1, 0, -1),
        (1, 0): (1, 1, 0),
        (1, 1): (2, 0, -1),
        (2, 1): (2, 0, 1),
        (2, 0): (1, 1, 1),
    }
    words = ["11", "01", *(word + "0" for word in all_windows(4))]
    return population(TuringMachine(table), list(map(turing_prompt, words)), 3)


def skewed_draw(traces, n, random):
    """Return a sample in which some traces are rare, and the chance of each."""
    chances = random.dirichlet(np.full(len(traces), 0.5))
    return traces.take(random.choice(len(traces), n, p=chances)), chances


@pytest.mark.parametrize(
    ("make_learner", "make_population", "method"),
    [
        (lambda: LiftedLearner(ProductScheme([ChainScheme()])), lambda: chains_of_ones(1), "stable"),
        (lambda: LiftedLearner(MaximumMarginScheme(4)), lambda: threshold(4), "stable"),
        (lambda: LiftedLearner(LittlestoneScheme(linear_generators(3))), lambda: threshold(3), "stable"),
        (lambda: TuringLearner(2), machine, "stable"),
        (lambda: MajorityVoteLearner(linear_generators(4)), lambda: threshold(4), "encoded"),
    ],
)
def test_the_declared_rung_covers_the_true_error(make_learner, make_population, method):
    learner, traces, random = make_learner(), make_population(), np.random.default_rng(0)
    errors, bounds = [], []
    for seed in range(RUNS):
        sample, chances = skewed_draw(traces, 60, random)
        rung = Rungs(learner, Sample(TraceExamples(sample), None, seed)).declared_scheme(DELTA)
        assert rung.candidate.method == f"{method}_compression"
        errors.append(chances[rung.model.wrong(traces.prompts, traces.chains)].sum())
        bounds.append(rung.candidate.error_at_most)
    assert max(errors) > 0
    assert np.median(bounds) < 0.7
    assert np.greater(errors, bounds).mean() <= DELTA


def test_the_bound_is_within_a_small_factor_of_a_learner_that_is_as_bad_as_its_size():
    """Each copy errs on about 1 / n, so a bound that forgot the size, or counted tokens, would be false."""
    traces, random = chains_of_ones(8), np.random.default_rng(0)
    learner, ratios = LiftedLearner(ProductScheme([ChainScheme()] * 8)), []
    for seed in range(15):
        sample = Sample(TraceExamples(traces.take(random.integers(len(traces), size=60))), None, seed)
        rung = Rungs(learner, sample).declared_scheme(DELTA)
        ratios.append(rung.model.wrong(traces.prompts, traces.chains).mean() / rung.candidate.error_at_most)
    assert 0.1 < np.mean(ratios) < max(ratios) <= 1


@pytest.mark.parametrize(
    "make_learner",
    [
        lambda: LiftedLearner(MaximumMarginScheme(3)),
        lambda: MajorityVoteLearner(linear_generators(3)),
        lambda: ConsistentLearner(linear_generators(3)),
        lambda: AnswerLearner(linear_generators(3), steps=1),
    ],
)
@pytest.mark.parametrize("noise", [0, 0.3])
def test_certify_and_verify_whether_or_not_the_class_fits(make_learner, noise):
    random = np.random.default_rng(2)
    clean = threshold(3)
    flipped = ["10"[int(chain)] for chain in clean.chains]
    traces = Traces.of([*clean.prompts] * 2, clean.chains + flipped)
    chances = np.repeat([1 - noise, noise], 8) / 8
    sample = traces.take(random.choice(16, 300, p=chances))
    result = certify(make_learner(), sample.prompts, sample.chains, seed=1)
    true_error = chances[result.model.wrong(traces.prompts, traces.chains)].sum()
    assert true_error <= result.certificate.error_at_most < (1 if noise else 0.1)
    assert result.learned == (not noise)
    assert verify(result, sample.prompts, sample.chains)
