from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

import shatterproof as sp
from benchmarks.linear import long_orbit_teacher, workload
from shatterproof.compression.margin import Separator, Undecided
from shatterproof.learners.linear import (
    LinearAutoregressor,
    autoregressor,
    diagnose,
    packed,
    require_bits,
    windows,
)
from tests.linear.oracle import bits, first_difference, inflate, row_of, run


def having(numerators):
    model = LinearAutoregressor(len(numerators) - 1).fit([], [])
    model.separator_ = Separator(tuple(numerators), 1)
    return model


def assert_optimal(model, rows):
    """Every margin is at least 1, exactly, and the rule is a non-negative sum of the rows where it is 1."""
    margins = rows.astype(object) @ np.array(model.separator_.numerators, object)
    assert (margins >= model.separator_.denominator).all()
    tight = np.unique(rows[margins == model.separator_.denominator], axis=0)
    vector = model.separator_.as_floats()
    assert (nnls(tight.T, vector)[1] if len(tight) else np.abs(vector).sum()) <= 1e-9 * np.abs(vector).sum()


def assert_refuted(model, prompts, chains):
    rows = np.array([row_of(prompts[i], chains[i], t, model.window) for i, t in model.refutation_])
    assert model.kernel_ is None and len(rows) <= model.window + 2
    assert linprog(np.zeros(model.window + 1), -rows, -np.ones(len(rows)), bounds=(None, None)).status == 2


@pytest.mark.parametrize(
    ("teacher", "prompts", "steps", "expected"),
    [
        ((-1, -1, 0), ["00", "01", "10", "11"], 4, (-2, -2, 1)),
        ((1, 1, -2), ["00", "01", "10", "11"], 3, (2, 2, -3)),
        ((1, 1, 1, -2), [f"{i:03b}" for i in range(8)], 2, (2, 2, 2, -3)),
        ((-2, 1, -1, 0), ["0", "1", "11", "101", "111"], 3, (-4, 2, -2, 1)),
    ],
)
def test_worked_examples(teacher, prompts, steps, expected):
    model = LinearAutoregressor(len(teacher) - 1).fit(prompts, [run(teacher, p, steps) for p in prompts])
    assert (*model.coef_, model.intercept_) == expected


def test_ragged_random_traces_get_the_optimum_or_a_refutation():
    rng, refuted = np.random.default_rng(0), 0
    for _ in range(150):
        window = int(rng.choice([1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 33]))
        teacher = long_orbit_teacher(window, rng) if rng.random() < 0.5 else rng.integers(-4, 5, window + 1)
        prompts = [bits(rng, rng.integers(0, 2 * window + 2)) for _ in range(rng.integers(1, 14))]
        chains = [run(teacher, prompt, rng.integers(0, 40)) for prompt in prompts]
        if rng.random() < 0.4:
            chains[-1] = bits(rng, 30)
        model = LinearAutoregressor(window).fit(prompts, chains)
        if model.refutation_:
            refuted += 1
            assert_refuted(model, prompts, chains)
            continue
        assert_optimal(model, inflate(prompts, chains, window))
        kernel = model.kernel_[::-1]
        again = LinearAutoregressor(window).fit([prompts[i] for i in kernel], [chains[i] for i in kernel])
        assert again.separator_ == model.separator_
    assert 20 < refuted < 80


@pytest.mark.parametrize("steps", [1, 4, 64, 4096])
@pytest.mark.parametrize("window", [5, 31, 64])
def test_the_kernel_is_small_and_stable_however_long_the_chains(window, steps):
    prompts, chains = workload(window, steps, max(200, 20_000 // steps))
    model = LinearAutoregressor(window).fit(prompts, chains)
    assert len(model.kernel_) <= window + 1
    assert (model.predict(prompts) == chains).all()
    rng = np.random.default_rng(1)
    for share in (0, 0.1, 0.7):
        kept = rng.permutation(np.union1d(model.kernel_, np.flatnonzero(rng.random(len(prompts)) < share)))
        assert LinearAutoregressor(window).fit(prompts[kept], chains[kept]).separator_ == model.separator_


def test_majority_with_its_many_ties():
    prompts = np.random.default_rng(2).integers(0, 2, (20_000, 63))
    chains = having([1] * 63 + [-32]).predict(prompts, 4)
    assert LinearAutoregressor(63).fit(prompts, chains).separator_ == Separator((2,) * 63 + (-63,), 1)


def test_weights_that_double_are_beyond_floats():
    window, rng = 80, np.random.default_rng(3)
    edge = "10" * (window // 2)
    teacher = [2**i for i in reversed(range(window))] + [-int(edge, 2)]
    prompts = [edge[:k] + bits(rng, window - k) for k in range(window + 1) for _ in range(3)]
    prompts += [
        edge[:k] + ("10" if edge[k] == "0" else "01").ljust(window, edge[k])[: window - k]
        for k in range(window)
    ]
    chains = [run(teacher, prompt, 1) for prompt in prompts]
    model = LinearAutoregressor(window).fit(prompts, chains)
    assert np.abs(model.coef_).max() > 2**53
    assert_optimal(model, inflate(prompts, chains, window))
    assert model.predict(prompts) == chains and not model.wrong(prompts, chains).any()


@pytest.mark.parametrize("size", [1, 5, 2**14, 2**47, 2**48, 2**200])
def test_generation_and_mistakes_agree_with_exact_arithmetic(size):
    rng = np.random.default_rng(4)
    for window in (1, 3, 8, 13, 16, 17, 40, 70):
        # Multiples of `size` with a little added, so that scores often come down to their lowest limb.
        weights = [int(a) * size + int(b) for a, b in rng.integers(-2, 3, (window, 2))]
        numerators = [*weights, -(sum(weights) // 2)]
        model = having(numerators)
        prompts = [bits(rng, rng.integers(0, window + 20)) for _ in range(12)]
        generated = model.predict(prompts, 50)
        assert generated == [run(numerators, prompt, 50) for prompt in prompts]
        chains = [
            text[: rng.integers(0, 45)] + rng.choice(["", "", "0", "1", "2", "é1", "€"]) for text in generated
        ]
        expected = [first_difference(text[: len(c)], c) for text, c in zip(generated, chains, strict=True)]
        assert model.first_mistakes(prompts, chains).tolist() == expected


def test_loops_that_return_to_python_in_mid_trace_lose_nothing(monkeypatch):
    prompts, chains = workload(20, 75, 300)
    whole = LinearAutoregressor(20).fit(prompts, chains)
    monkeypatch.setattr(packed, "TOKENS_PER_CALL", 21)
    monkeypatch.setattr(windows, "TOKENS_PER_CALL", 21)
    model = LinearAutoregressor(20).fit(prompts, chains)
    assert model.separator_ == whole.separator_
    assert (model.predict(prompts) == chains).all()
    chains[np.arange(300), np.arange(300) % 75] ^= 1
    assert (model.first_mistakes(prompts, chains) == np.arange(300) % 75).all()


def test_a_prompt_with_a_third_symbol_is_refused_by_predict_and_counted_as_wrong():
    model = having([1, -1])
    assert model.first_mistakes(["21", "1", "1=", "1=1"], ["1", "1", "1", "1"]).tolist() == [0, -1, -1, 0]
    with pytest.raises(sp.InputError, match="a prompt has '2'"):
        model.predict(["21"], 1)


def test_every_form_of_input_gives_the_same_rule():
    prompts, chains = workload(11, 20, 60)
    expected = LinearAutoregressor(11).fit(prompts, chains).separator_
    texts = [["".join(map(str, row)) for row in matrix] for matrix in (prompts, chains)]
    forms = [(prompts.astype(kind), np.asfortranarray(chains, kind)) for kind in (bool, np.int8, int, float)]
    forms += [([prompt + end for prompt in texts[0]], texts[1]) for end in ("", "=", "||", "\t", " -> ")]
    for form in [*forms, (prompts, texts[1])]:
        assert LinearAutoregressor(11).fit(*form).separator_ == expected


@pytest.mark.parametrize(("window", "steps", "traces"), [(16, 16, 3000), (16, 512, 100), (40, 64, 1000)])
def test_one_flipped_bit_is_refuted_and_found(window, steps, traces):
    prompts, chains = workload(window, steps, traces)
    clean = chains.copy()
    chains[traces // 2, 7] ^= 1
    model = LinearAutoregressor(window).fit(prompts, chains)
    assert model.culprit_ == (traces // 2, 7)
    assert "all the training traces but one" in model.why_not_learned()
    assert model.wrong(prompts, clean).sum() <= 1
    data = sp.Traces.of(prompts, chains)
    assert_refuted(model, data.prompts, data.chains)
    assert diagnose(data, window).refutation == model.refutation_


def test_many_corrupt_traces_still_leave_a_useful_bound():
    prompts, chains = workload(16, 16, 6000)
    chains[::50, 3] ^= 1
    result = sp.certify(LinearAutoregressor(16), prompts, chains, seed=0)
    assert not result.learned and result.certificate.method == "holdout"
    assert 0.02 < result.certificate.error_at_most < 0.06


def test_noise_has_no_culprit():
    prompts, chains = np.random.default_rng(5).integers(0, 2, (2, 500, 30))
    model = LinearAutoregressor(12).fit(prompts, chains)
    assert model.refutation_ and model.culprit_ is None


def test_a_fit_that_runs_out_of_work_claims_nothing(monkeypatch):
    monkeypatch.setattr(autoregressor, "separate", lambda _: Undecided(Separator((0, 1), 1)))
    result = sp.certify(LinearAutoregressor(1), ["0", "1", "1"] * 5, ["1"] * 15, seed=0)
    assert "limit of work" in result.why_not_learned
    assert {rung.method for rung in result.certificate.candidates} == {"holdout"}


@pytest.mark.parametrize("method", ["auto", "compression"])
@pytest.mark.parametrize("noise", [0, 0.03])
def test_certificates_cover_the_true_error(method, noise):
    window, delta, runs, rng = 6, 0.3, 30, np.random.default_rng(6)
    everyone = np.array(list(product((0, 1), repeat=window)))
    violations, methods = 0, set()
    for seed in range(runs):
        truth = having(long_orbit_teacher(window, rng)).predict(everyone, 2)
        chance = rng.dirichlet(
            np.full(len(everyone), 0.3)
        )  # many prompts are rare, so there is error to find
        drawn = rng.choice(len(everyone), 150, p=chance)
        chains = truth[drawn] ^ (rng.random((150, 1)) < noise)
        result = sp.certify(
            LinearAutoregressor(window), everyone[drawn], chains, delta=delta, seed=seed, method=method
        )
        generated = result.model.predict(everyone, 2)
        right = (1 - noise) * (generated == truth).all(axis=1) + noise * (generated != truth).all(axis=1)
        violations += 1 - chance @ right > result.certificate.error_at_most
        methods |= {rung.method for rung in result.certificate.candidates}
    assert violations <= delta * runs
    assert noise or "stable_compression" in methods


def test_the_stable_rung_is_at_the_worst_case_size():
    result = sp.certify(LinearAutoregressor(20), *workload(20, 300, 400), seed=0)
    rung = result.certificate.candidates[0]
    assert (rung.method, rung.max_size, rung.errors) == ("stable_compression", 21, 0)
    assert rung.error_at_most == sp.bounds.stable_compression(max_size=21, n=400, delta=rung.delta)
    assert "told the chain's length" in result.certificate.wrong_means


@pytest.mark.parametrize("flips", [0, 9])
def test_a_saved_model_loads_and_verifies(tmp_path, flips):
    prompts, chains = workload(9, 12, 300)
    chains[:flips, 0] ^= 1
    result = sp.certify(LinearAutoregressor(9), prompts, chains, seed=1)
    sp.save(result, tmp_path / "model")
    loaded = sp.load(tmp_path / "model")
    assert loaded.model.separator_ == result.model.separator_
    assert sp.verify(loaded, prompts, chains).valid


@pytest.mark.parametrize(
    "damage",
    [
        {"numerators": ["0x1"]},
        {"numerators": ["0x1", "one"]},
        {"numerators": ["0x1", hex(2**2000)]},
        {"denominator": "0x0"},
        {"kernel": [-1]},
        {"kernel": [0, 1, 2]},
        {"steps": "many"},
    ],
)
def test_a_damaged_state_is_refused(damage):
    facts, arrays = having([1, -1]).to_state()
    with pytest.raises(ValueError):
        LinearAutoregressor(1).from_state((facts | damage, arrays))


@pytest.mark.parametrize(
    ("window", "prompts", "chains", "cause"),
    [
        (0, ["0"], ["1"], "window=0 must be a whole number from 1 to 1,024"),
        (1025, ["0"], ["1"], "window=1025"),
        (2.5, ["0"], ["1"], "window=2.5"),
        (2, ["0", "1"], ["1"], "2 prompts but 1 chains"),
        (2, ["0"], ["012"], "a chain has '2' after '01'"),
        (2, ["2" + "0" * 40], ["1"], "a prompt has '2'"),
        (2, np.array([[0]]), np.array([[1, 256]]), "a chain has"),
        (2, np.array([[-1, 1]]), np.array([[1]]), "a prompt has"),
        (2, np.array([[0.0]]), np.array([[np.nan]]), "a chain has"),
    ],
)
def test_bad_input(window, prompts, chains, cause):
    with pytest.raises(sp.InputError, match=cause):
        LinearAutoregressor(window).fit(prompts, chains)


def test_a_third_symbol_in_a_file_is_named_by_its_line():
    traces = sp.Traces.of(["0=", "1="], ["1", "x"])
    with pytest.raises(sp.InputError, match=r"line 7: .* 'x'"):
        require_bits(sp.Traces(traces.prompts, traces.chains, np.array([3, 7])))


def test_steps_are_needed_where_chains_differ_in_length():
    with pytest.raises(sp.NotFittedError):
        LinearAutoregressor(1).predict(["0"], 1)
    model = LinearAutoregressor(1).fit(["", "1"], ["1", "010"])
    assert model.predict(["", "1"], 0) == ["", ""] and model.predict([], 3) == []
    with pytest.raises(sp.InputError, match="steps must say"):
        model.predict(["0"])


def test_the_description_states_the_rule():
    model = LinearAutoregressor(2).fit(["11"], ["1"])
    assert Fraction(model.separator_.numerators[0], model.separator_.denominator) == Fraction(1, 3)
    assert "if 0.333333 x[-2] + 0.333333 x[-1] + 0.333333 >= 0" in model.describe()
    assert "if -2 x[-2] + 1 >= 0" in having([-2, 0, 1]).describe()
