import pickle
from itertools import product

import numpy as np
import pytest

from shatterproof.classes.automata import all_windows, product_class
from shatterproof.classes.constructions import chain_class, linear_generators, set_class, tree_class
from shatterproof.classes.functions import generator_class
from shatterproof.classes.generators import trace
from shatterproof.compression.halfspaces import Halfspace, MaximumMarginScheme
from shatterproof.compression.pairs import Pair, inflate
from shatterproof.compression.schemes import ChainScheme, LittlestoneScheme, ProductScheme
from shatterproof.compression.stability import refute_stability
from shatterproof.errors import InputError, NotFittedError
from shatterproof.learners.lifted import LiftedLearner
from shatterproof.traces import Traces


def draw(generators, random, traces=12, longest=8):
    """Return prompts and chains of unequal lengths, from a random member."""
    target = generators[random.integers(len(generators))]
    prompts = [generators.prompts[i] for i in random.integers(len(generators.prompts), size=traces)]
    return prompts, [trace(target, prompt, random.integers(longest + 1)) for prompt in prompts]


def three_letters():
    rules = [dict(zip("abc", image, strict=True)) for image in product("abc", repeat=3)]
    return generator_class([rule.get for rule in rules], window=1, alphabet="abc")


def counters():
    functions = [lambda text, m=m, r=r: len(text) % m == r for m in range(2, 6) for r in range(m)]
    return generator_class(functions, ["", "1", "01", "110"])


def test_deflation_takes_only_the_least_trace():
    inflation = inflate(Traces.of(["01", "0", "0"], ["10", "110", "110"]))
    assert inflation.pairs == [("0", "1"), ("01", "1"), ("011", "0")]
    assert inflation.deflate([Pair("011", "0")]).tolist() == [1]
    with pytest.raises(InputError, match="not a pair of the sample"):
        inflation.deflate([Pair("011", "1")])


@pytest.mark.parametrize(
    ("make_class", "make_scheme", "size"),
    [
        (lambda: linear_generators(3), LittlestoneScheme, 6),
        (lambda: tree_class(3), LittlestoneScheme, 3),
        (lambda: linear_generators(4), lambda generators: LittlestoneScheme(generators, halving=True), 10),
        (three_letters, LittlestoneScheme, 4),
        (counters, LittlestoneScheme, 3),
        (lambda: chain_class(6), lambda _: ChainScheme(), 1),
        (lambda: linear_generators(4), lambda _: MaximumMarginScheme(4), 5),
        (
            lambda: product_class(set_class([1, 3]), linear_generators(2)),
            lambda _: ProductScheme([ChainScheme(), MaximumMarginScheme(2)]),
            4,
        ),
    ],
)
def test_lifted_schemes_are_small_consistent_and_stable(make_class, make_scheme, size):
    generators, random = make_class(), np.random.default_rng(0)
    scheme = make_scheme(generators)
    assert scheme.size == size
    for _ in range(15):
        prompts, chains = draw(generators, random)
        whole = LiftedLearner(scheme).fit(prompts, chains)
        assert len(whole.kernel_) <= size
        assert [whole.predict([p], len(c))[0] for p, c in zip(prompts, chains, strict=True)] == chains
        assert whole.why_not_learned() is None

        kept = random.permutation(np.union1d(whole.kernel_, np.flatnonzero(random.random(12) < 0.4)))
        part = LiftedLearner(scheme).fit([prompts[i] for i in kept], [chains[i] for i in kept])
        kernels = [
            {(prompts[i], chains[i]) for i in kernel} for kernel in (whole.kernel_, kept[part.kernel_])
        ]
        assert kernels[0] == kernels[1]
        assert part.predict(generators.prompts, 3) == whole.predict(generators.prompts, 3)
    assert refute_stability(scheme, prompts, chains, trials=10) is None


@pytest.mark.parametrize(
    ("target", "prompts", "steps", "theta", "pairs", "kernel"),
    [
        (((-1, -1), 0), all_windows(2), 4, ((-2, -2), 1), "00:1 01:0 10:0", "00:1001"),
        (((1, 1), -2), all_windows(2), 3, ((2, 2), -3), "01:0 10:0 11:1", "01:000 11:111"),
        (
            ((1, 1, 1), -2),
            all_windows(3),
            2,
            ((2, 2, 2), -3),
            "001:0 010:0 011:1 101:1",
            "001:00 011:11 101:11",
        ),
        (
            ((-2, 1, -1), 0),
            ["0", "1", "11", "101", "111"],
            3,
            ((-4, 2, -2), 1),
            "000:1 001:0 011:1 110:0",
            "0:101 11:100",
        ),
    ],
)
def test_known_maximum_margin_kernels(target, prompts, steps, theta, pairs, kernel):
    chains = [trace(Halfspace(*target), prompt, steps) for prompt in prompts]
    scheme = MaximumMarginScheme(len(target[0]))
    kept = scheme.compress(inflate(Traces.of(prompts, chains), scheme.window).pairs)
    assert sorted(f"{text.zfill(scheme.window)}:{token}" for text, token in kept) == pairs.split()
    learner = LiftedLearner(scheme).fit(prompts, chains)
    assert learner.generator_ == Halfspace(*theta)
    assert [f"{prompts[i]}:{chains[i]}" for i in learner.kernel_] == kernel.split()


def test_first_mistakes_agree_with_generation():
    random = np.random.default_rng(1)
    learner = LiftedLearner(MaximumMarginScheme(3)).fit(*draw(linear_generators(3), random))
    texts = ["".join(random.choice(["0", "1"], random.integers(6))) for _ in range(400)]
    prompts, chains = texts[:200], texts[200:]
    expected = [
        next((t for t, token in enumerate(learner.predict([prompt], len(chain))[0]) if token != chain[t]), -1)
        for prompt, chain in zip(prompts, chains, strict=True)
    ]
    assert learner.first_mistakes(prompts, chains).tolist() == expected


def test_weights_past_64_bits_stay_exact():
    powers = Halfspace(tuple(2**i for i in range(80)), -(2**79) - 1)
    learner_input = Traces.of(["0" * 79 + "1", "1" + "0" * 78 + "1"], ["", ""]).prompts
    assert powers.next_tokens(learner_input).tolist() == [ord("0"), ord("1")]
    assert list(map(powers, learner_input)) == ["0", "1"]


class MindsTheCount(ChainScheme):
    """Consistent and small, but its spare pair depends on how many pairs there are."""

    size = 2

    def compress(self, pairs):
        longest = super().compress(pairs)
        return [*longest, pairs[len(pairs) // 2]] if pairs else []

    def reconstruct(self, kernel):
        return super().reconstruct(super().compress(kernel))


class Hoards(MindsTheCount):
    def compress(self, pairs):
        return pairs


class Invents(ChainScheme):
    def compress(self, pairs):
        return [Pair("111111111", "1")]


class Forgets(ChainScheme):
    def compress(self, pairs):
        return []


CHAIN_SAMPLE = ["", "0110", "1", "00"], ["0110", "1001", "0000", "0000"]


@pytest.mark.parametrize(
    ("scheme", "reason"),
    [
        (MindsTheCount(), "changes it"),
        (Hoards(), "more than 2"),
        (Invents(), "not in"),
        (Forgets(), "not fit"),
    ],
)
def test_the_checker_refutes_each_broken_promise(scheme, reason):
    found = refute_stability(scheme, *CHAIN_SAMPLE)
    assert reason in found.reason
    if found.subset is not None:
        assert set(found.kernel) <= set(found.subset) <= set(found.sample)
        assert set(scheme.compress(found.subset)) != set(found.kernel)


@pytest.mark.parametrize(("scheme", "cause"), [(MindsTheCount(), "not stable"), (Hoards(), "its size is 2")])
def test_a_scheme_caught_breaking_its_promise_is_refused(scheme, cause):
    with pytest.raises(InputError, match=cause):
        LiftedLearner(scheme).fit(*CHAIN_SAMPLE)


@pytest.mark.parametrize(
    "make_scheme",
    [ChainScheme, lambda: MaximumMarginScheme(2), lambda: LittlestoneScheme(linear_generators(2))],
)
def test_a_class_that_does_not_fit_did_not_learn(make_scheme):
    learner = LiftedLearner(make_scheme()).fit(all_windows(2), ["0", "1", "1", "0"])
    assert "no generator of the class" in learner.why_not_learned()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MaximumMarginScheme(0), "window=0"),
        (lambda: LiftedLearner(MaximumMarginScheme(2)).fit(["01"], ["2"]), "not '2'"),
        (lambda: LiftedLearner(LittlestoneScheme(linear_generators(2))).fit(["x"], ["1"]), "'x' is not in"),
        (lambda: LiftedLearner(ChainScheme).fit(["01"], ["1"]), "an instance of a BaseScheme"),
        (lambda: LiftedLearner(ChainScheme()).fit(["", "1"], ["1", "00"]).predict([""]), "pass steps"),
        (lambda: LiftedLearner(ChainScheme()).fit([""], ["0" * 50_000]), "the limit is"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_predicting_before_fitting_is_refused():
    with pytest.raises(NotFittedError):
        LiftedLearner(ChainScheme()).predict([""], 1)


@pytest.mark.parametrize("halving", [False, True])
def test_the_littlestone_scheme_pickles_alike_before_and_after_use(halving):
    generators = chain_class(3)
    learner = LiftedLearner(LittlestoneScheme(generators, halving=halving))
    before = pickle.dumps(learner.scheme)
    prompts, chains = draw(generators, np.random.default_rng(0))
    copy = pickle.loads(pickle.dumps(learner.fit(prompts, chains)))
    assert pickle.dumps(learner.scheme) == before
    assert copy.scheme.halving == halving and not copy.wrong(prompts, chains).any()
