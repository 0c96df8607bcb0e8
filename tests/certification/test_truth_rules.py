"""One test or more for each rule in docs/certificates.md that keeps a certificate true."""

from fractions import Fraction
from itertools import product
from math import fsum
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

import shatterproof as sp
from shatterproof.certification.rungs import Rungs, _block_of
from shatterproof.certification.sample import Sample
from shatterproof.certification.schedule import climb
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.compression.loop import compress
from shatterproof.results import Candidate, round_up
from tests.toys import Echo, Highest, Memoriser, echoes


def additions(n, seed=0, task="addition:5"):
    traces = sp.draw_task(task, n, seed=seed)
    return list(traces.prompts), list(traces.chains)


@pytest.mark.parametrize("method", ["auto", "holdout", "compression"])
def test_the_model_returned_is_the_model_certified(method):
    prompts, chains = echoes(600, wrong={3, 77, 400})
    result = sp.certify(Echo(), prompts, chains, method=method, seed=1)
    rung, seen = result.certificate.winner, set(result.model.seen_)
    unseen = [pair for pair in zip(prompts, chains, strict=True) if pair not in seen]
    errors = sum(result.model.predict([prompt]) != [chain] for prompt, chain in unseen)
    assert rung.errors == errors
    if method == "compression":
        assert rung.kernel_size == len(seen) + errors
    else:
        assert (rung.trained_on, rung.tested_on) == (len(seen), len(unseen))
        assert rung.error_at_most == pytest.approx(beta.isf(rung.delta, errors + 1, len(unseen) - errors))


def test_nothing_is_fitted_on_the_tested_traces():
    """Characters and lengths that only a tested trace has must leave no mark on the rule."""
    prompts, chains = additions(900)
    prompts, chains = [*prompts, "$é+7=" * 9], [*chains, "ü" * 400]
    for seed in range(3):
        result = sp.certify(sp.RuleLearner(), prompts, chains, seed=seed)
        sample = Sample(trace_examples(prompts, chains), None, seed)
        trained = sample.members(np.arange(result.certificate.winner.trained_on))
        alone = sp.RuleLearner().fit([prompts[i] for i in trained], [chains[i] for i in trained])
        assert result.model.to_state()[0] == alone.to_state()[0]
        assert 900 in result.wrong


def trace_examples(prompts, chains):

    return TraceExamples(sp.Traces.of(prompts, chains))


def test_every_fit_is_of_a_fresh_clone():
    class Hoarder(Memoriser):
        def fit(self, prompts, chains):
            earlier = getattr(self, "seen_", [])
            assert not earlier
            return super().fit(prompts, chains)

    learner = Hoarder()
    result = sp.certify(learner, *echoes(400), seed=0)
    assert not hasattr(learner, "seen_")
    assert result.certificate.vacuous


def test_a_learner_that_stays_fitted_is_refused():
    from sklearn.frozen import FrozenEstimator
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    X, y = np.arange(100.0)[:, None], np.arange(100) % 2
    frozen_scaler = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), DecisionTreeClassifier())
    for learner in FrozenEstimator(DecisionTreeClassifier().fit(X, y)), frozen_scaler:
        with pytest.raises(sp.InputError, match="stays fitted"):
            sp.certify(learner, X, y)
    with pytest.raises(sp.InputError, match="stays fitted"):
        sp.certify(Memoriser().fit(*echoes(50)), *echoes(50))


def scripted_shares(probes, errors, n=64_000):
    """Climb a ladder whose probes and test results are given, and return each rung's share by its prefix."""

    def holdout(m, share):
        bound = sp.bounds.holdout(errors=errors, n=n - m, delta=share)
        return SimpleNamespace(
            candidate=Candidate(
                method="holdout", delta=share, trained_on=m, tested_on=0, errors=errors, error_at_most=bound
            )
        )

    answers = iter(probes)
    rungs = SimpleNamespace(
        learner=None, sample=range(n), holdout=holdout, looks_learned=lambda m: next(answers)
    )
    return {rung.candidate.trained_on: rung.candidate.delta for rung in climb(rungs, "auto", 0.05)}


@pytest.mark.parametrize("probes", list(product([False, True], repeat=5)), ids=str)
def test_shares_sum_to_delta_at_most_and_ignore_test_results(probes):
    every_rung = scripted_shares(probes, errors=5000)
    assert len(every_rung) == sum(probes) + 2
    assert fsum(every_rung.values()) <= 0.05
    for errors in 0, 1, 3:
        assert scripted_shares(probes, errors).items() <= every_rung.items()


def test_a_probe_reads_only_its_own_prefix():

    asked = []

    class Watched(Echo):
        def predict(self, prompts):
            asked.extend(prompts + [prompt for prompt, _ in self.seen_])
            return super().predict(prompts)

    prompts, chains = echoes(500)
    sample = Sample(trace_examples(prompts, chains), None, seed=4)
    assert Rungs(Watched(), sample).looks_learned(60)
    assert set(asked) == {prompts[index] for index in sample.members(np.arange(60))}


def test_the_seed_is_drawn_afresh_and_decides_the_split():
    results = [sp.certify(Echo(), *echoes(300)) for _ in range(3)]
    assert len({result.seed for result in results}) == 3
    assert len({frozenset(result.model.seen_) for result in results}) == 3
    assert sp.certify(Echo(), *echoes(300), seed=results[0].seed).model.seen_ == results[0].model.seen_


@given(st.permutations(range(60)), st.sampled_from(["auto", "compression"]))
def test_the_order_of_the_file_changes_nothing(order, method):
    prompts, chains = echoes(60, wrong={5, 6})
    first = sp.certify(Echo(), prompts, chains, seed=9, method=method)
    second = sp.certify(
        Echo(), [prompts[i] for i in order], [chains[i] for i in order], seed=9, method=method
    )
    assert (first.certificate, first.model.seen_) == (second.certificate, second.model.seen_)
    assert sorted(order[index] for index in second.wrong) == first.wrong.tolist()


@pytest.mark.parametrize("method", ["auto", "compression"])
def test_each_duplicate_counts_on_its_own(method):
    """One prompt with two equally likely chains: every model's true error is one half."""
    result = sp.certify(Memoriser(), ["coin"] * 1000, ["heads", "tails"] * 500, method=method, seed=2)
    assert result.examples == 1000
    assert result.certificate.error_at_most > 0.5


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_sample_appended_to_itself_is_refused(shuffled):
    prompts, chains = (np.array(column * 3) for column in echoes(40))
    order = np.random.default_rng(0).permutation(120) if shuffled else np.arange(120)
    with pytest.raises(sp.InputError, match="multiple of 3 times"):
        sp.certify(Echo(), prompts[order].tolist(), chains[order].tolist())


def test_natural_repeats_pass_and_are_counted():
    prompts, chains = additions(500, task="addition:1")
    result = sp.certify(Memoriser(), prompts, chains, seed=0)
    seen = {prompt for prompt, _ in result.model.seen_}
    assert result.repeated_inputs == sum(prompt in seen for prompt in prompts) - len(result.model.seen_) > 0


@given(st.lists(st.integers(0, 40), min_size=1, max_size=600), st.integers(1, 30), st.randoms())
def test_dropping_groups_that_play_no_part_changes_no_pick(values, patience, random):
    """The preference property that the bound of Campi and Garatti needs, with and without giving up."""

    def run(values):
        return compress(
            len(values),
            fit=lambda kernel: values[kernel],
            wrong=lambda seen, ranks: ~np.isin(values[ranks], seen),
            give_up=lambda seen, kernel: len(kernel) >= patience,
        )

    values = np.array(values)
    whole = run(values)
    accounted = {*whole.kernel.tolist(), *whole.still_wrong.tolist()}
    assert accounted >= set(np.flatnonzero(~np.isin(values, whole.model)).tolist())
    assert whole.size == len(accounted)
    kept = np.array([rank for rank in range(len(values)) if rank in accounted or random.random() < 0.5])
    part = run(values[kept])
    assert kept[part.kernel].tolist() == whole.kernel.tolist()
    assert kept[part.still_wrong].tolist() == whole.still_wrong.tolist()


def test_a_kernel_counts_every_group_ever_picked():
    numbers = [repr(number) for number in np.random.default_rng(3).random(2000).tolist()]
    rung = sp.certify(Highest(), numbers, ["low"] * 2000, method="compression", seed=5).certificate.winner
    assert rung.kernel_size > 1  # the highest number alone would rebuild the model
    assert rung.error_at_most == sp.bounds.compression(kernel_size=rung.kernel_size, n=2000)


def test_the_seed_fixes_the_learner_s_randomness():
    from sklearn.ensemble import ExtraTreesClassifier

    X = np.random.default_rng(0).random((300, 4))
    y = X[:, 0] + X[:, 1] > 1
    first, second = (sp.certify(ExtraTreesClassifier(3, n_jobs=jobs), X, y, seed=8) for jobs in (1, 2))
    assert first.certificate == second.certificate
    assert np.array_equal(first.model.predict_proba(X + 0.05), second.model.predict_proba(X + 0.05))


@pytest.mark.parametrize("change", [lambda chain: chain[:-1], lambda chain: chain + " ", lambda chain: None])
def test_a_chain_that_is_cut_short_or_runs_on_is_wrong(change):
    class Sloppy(Echo):
        def predict(self, prompts):
            return list(map(change, prompts))

    assert sp.certify(Sloppy(), *echoes(200)).certificate.vacuous


def test_a_chain_past_the_model_s_cap_is_wrong():
    """The rule's next token may be right at every step of a long chain, and generation still stop early."""
    prompts, chains = additions(200, task="copy:6")
    model = sp.RuleLearner().fit(prompts, chains)
    texts = ["1234567" * count for count in (1, 10, 300, 3000)]
    prompts = [f"{text}=" for text in texts]
    free_running = [generated != text for generated, text in zip(model.predict(prompts), texts, strict=True)]
    assert trace_examples(prompts, texts).wrong(model, np.arange(4)).tolist() == free_running


def test_a_generator_with_no_end_mark_says_that_it_is_told_the_length():
    bits = np.random.default_rng(0).integers(0, 2, (200, 4))
    result = sp.certify(sp.LinearAutoregressor(window=4), bits, np.tile(bits, 2))
    assert "told the chain's length" in str(result.certificate)


def test_a_model_that_did_not_fit_is_certified_by_its_errors():
    result = sp.certify(Echo(), *echoes(900, wrong=range(0, 900, 3)), seed=0)
    assert not result.learned
    assert "wrong on" in result.why_not_learned
    assert 1 / 3 < result.certificate.error_at_most < 0.45


@given(st.floats(1e-15, 1), st.integers(1, 6))
def test_printed_bounds_are_rounded_up(bound, digits):
    assert (
        Fraction(repr(bound))
        <= Fraction(round_up(bound, digits))
        <= Fraction(bound) * (1 + Fraction(11, 10**digits))
    )


def test_a_certificate_names_its_unit_what_is_wrong_and_its_assumption():
    prompts, chains = echoes(600, wrong={0, 1, 2, 3})
    result = sp.certify(Echo(), prompts, chains, groups=[index // 4 for index in range(600)], seed=3)
    rung = result.certificate.winner
    assert (result.examples, rung.trained_on + rung.tested_on) == (150, 150)
    assert len(result.model.seen_) == 4 * rung.trained_on
    assert rung.errors <= 1
    for words in "fresh group", "if any of its traces is", "whole chain", "independent draws", "deduplicated":
        assert words in str(result.certificate)


def test_three_examples_get_an_honest_bound():
    assert sp.certify(Echo(), *echoes(3)).certificate.error_at_most >= 1 - 0.05 ** (1 / 2)
    assert sp.certify(Echo(), *echoes(1)).certificate.vacuous


@pytest.mark.parametrize("delta", [0, 1, 95, 0.95, float("nan"), -0.1, "0.05"])
def test_a_bad_delta_is_refused_by_name(delta):
    with pytest.raises(sp.InputError, match=r"delta.*chance of failure"):
        sp.certify(Echo(), *echoes(10), delta=delta)


def test_a_scheme_that_only_claims_to_be_stable_gets_no_bound():
    class Liar(Memoriser):
        stable_size = 3

        def fit(self, prompts, chains):
            self.kernel_ = [0]
            return super().fit(prompts, chains)

    rung = sp.certify(Liar(), *echoes(600)).certificate.candidates[0]
    assert (rung.method, rung.error_at_most) == ("stable_compression", 1)


@given(st.integers(1, 200), st.integers(1, 5000))
def test_the_stable_bound_covers_a_union_over_its_blocks(most, n):
    tested = np.sort(np.bincount(_block_of(np.arange(n), n, most)))[:-most].sum()
    bound = sp.bounds.stable_compression(max_size=most, n=n)
    assert bound == 1 or most * np.log(4) + tested * np.log1p(-bound) <= np.log(0.05)


def test_compression_waits_for_a_kernel_that_the_learner_can_use():
    from sklearn.neighbors import KNeighborsClassifier

    X = np.random.default_rng(0).integers(2, size=(500, 1))
    result = sp.certify(KNeighborsClassifier(), X, X[:, 0], method="compression", seed=0)
    assert 5 <= result.certificate.winner.kernel_size <= 12 and not len(result.wrong)
