from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import shatterproof as sp
from benchmarks.linear import workload
from shatterproof.learners import window as window_module
from shatterproof.learners import window_rows
from shatterproof.learners.window import WindowLearner, default_estimator
from tests.linear.oracle import first_difference


def text(rng, alphabet, longest):
    return "".join(rng.choice(list(alphabet), rng.integers(0, longest + 1)))


def countdown(n, rng):
    starts = rng.integers(1, 10, n)
    return [f"{text(rng, 'ab', 6)}{start}" for start in starts], [
        "876543210"[9 - start :] for start in starts
    ]


@pytest.mark.parametrize("end_mark", [True, False])
def test_first_mistakes_agree_with_predict_on_anything(end_mark, monkeypatch):
    monkeypatch.setattr(window_module, "CELLS_AT_ONCE", 500)
    monkeypatch.setattr(window_rows, "CELLS_AT_ONCE", 500)
    rng = np.random.default_rng(0)
    for _ in range(25):
        size, alphabet = rng.integers(0, 12), rng.choice(["a", "ab", "ab€"])
        prompts, chains = ([text(rng, alphabet, 5) for _ in range(size)] for _ in range(2))
        chains = [chain.ljust(5, "a") for chain in chains] if rng.random() < 0.3 else chains
        model = WindowLearner(DecisionTreeClassifier(), int(rng.choice([1, 2, 4, 35])), end_mark)
        model.fit(prompts, chains)
        prompts += [text(rng, "ab€z", 7) for _ in range(10)]
        generated = model.predict(prompts, None if end_mark else 16)
        chains = [g[: rng.integers(0, 15)] + rng.choice(["", "", "a", "z", "\0"]) for g in generated]
        pairs = zip(generated, chains, strict=True)
        expected = [first_difference(g if end_mark else g[: len(chain)], chain) for g, chain in pairs]
        assert model.first_mistakes(prompts, chains).tolist() == expected


@pytest.mark.parametrize(
    "estimator", [default_estimator(), GaussianNB(), make_pipeline(StandardScaler(), LogisticRegression())]
)
def test_any_classifier_learns_to_count_down_and_stop(estimator):
    model = WindowLearner(estimator, 1).fit(*countdown(60, np.random.default_rng(1)))
    assert model.predict(["ab3", "9", "0"]) == ["210", "876543210", ""]
    assert model.predict(["9"], steps=2) == ["87"]
    assert model.why_not_learned() is None and not hasattr(estimator, "n_features_in_")


def test_chains_of_one_length_stop_there():
    prompts, chains = workload(6, 30, 200)
    result = sp.certify(WindowLearner(LogisticRegression(alpha=1e-6), 6), prompts, chains, seed=0)
    assert result.learned and result.certificate.error_at_most < 0.06


def test_the_commonest_token_wins_and_a_short_window_is_named():
    model = WindowLearner(DecisionTreeClassifier(), 1).fit(["xa", "xa", "ya", "b"], ["1", "1", "0", "0"])
    assert model.predict(["a"]) == ["1"]
    assert "1 of the 2 distinct training windows go on in more than one way" in model.why_not_learned()


def test_the_ladder_seeds_the_classifier_and_a_saved_model_verifies(tmp_path):
    traces = countdown(200, np.random.default_rng(2))
    result = sp.certify(WindowLearner(default_estimator().set_params(n_estimators=3), 3), *traces, seed=5)
    assert result.model.estimator_.random_state is not None
    sp.save(result, tmp_path / "model")
    loaded = sp.load(tmp_path / "model")
    assert loaded.model.predict(traces[0]) == result.model.predict(traces[0])
    assert sp.verify(loaded, *traces).valid
    loaded.model.estimator_ = DecisionTreeClassifier().fit(np.eye(2, 36), [1, 2])
    assert not sp.verify(loaded, *traces).valid


@pytest.mark.parametrize("chains", [["1"] * 9, ["1", "0", "10"] * 3])
def test_a_pipeline_verifies_even_if_one_label_left_it_unfitted(tmp_path, chains):
    learner, prompts = (
        WindowLearner(make_pipeline(StandardScaler(), LogisticRegression()), 2),
        list("abc") * 3,
    )
    sp.save(sp.certify(learner, prompts, chains, seed=0), tmp_path / "model")
    assert sp.verify(sp.load(tmp_path / "model"), prompts, chains).valid


def test_certificates_cover_the_true_error():
    """The chain repeats the prompt's first letter a number of times that its second says."""
    everyone = ["".join(letters) for letters in product("abcdef", "1234", "xyz")]
    truth = [prompt[0] * int(prompt[1]) for prompt in everyone]
    rng, violations, errors = np.random.default_rng(3), 0, []
    for seed in range(30):
        chance = rng.dirichlet(np.full(len(everyone), 0.3))
        drawn = rng.choice(len(everyone), 120, p=chance)
        traces = [everyone[i] for i in drawn], [truth[i] for i in drawn]
        result = sp.certify(WindowLearner(DecisionTreeClassifier(), 7), *traces, delta=0.2, seed=seed)
        errors.append(chance @ np.not_equal(result.model.predict(everyone), truth))
        violations += errors[-1] > result.certificate.error_at_most
    assert violations <= 6 and np.median(errors) > 0.02


@pytest.mark.parametrize(
    "damage", [{"alphabet": [98, 97]}, {"alphabet": [97]}, {"cap": -1}, {"only_label": 9}, {"windows": "x"}]
)
def test_a_damaged_state_is_refused(damage):
    facts, arrays = WindowLearner(DecisionTreeClassifier(), 1).fit(["a", "b"], ["b", "a"]).to_state()
    with pytest.raises(ValueError):
        WindowLearner(DecisionTreeClassifier(), 1).from_state((facts | damage, arrays))


def test_bad_input(monkeypatch):
    traces = ["a", "b", "ab"], ["ba", "aa", "bb"]
    with pytest.raises(sp.InputError, match="window=0"):
        WindowLearner(default_estimator(), 0).fit(*traces)
    with pytest.raises(sp.InputError, match="must be a classifier"):
        WindowLearner(DecisionTreeClassifier, 2).fit(*traces)
    with pytest.raises(sp.InputError, match="must be a classifier"):
        WindowLearner(LinearRegression(), 2).fit(*traces).predict(["a"])
    monkeypatch.setattr(window_module, "MAX_CELLS", 10)
    with pytest.raises(sp.InputError, match="shorter window"):
        WindowLearner(default_estimator(), 2).fit(*traces)
