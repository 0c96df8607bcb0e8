from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.paper import linear_sample
from shatterproof.classes.automata import all_windows, from_windows
from shatterproof.classes.constructions import linear_generators
from shatterproof.classes.functions import generator_class
from shatterproof.classes.generators import trace
from shatterproof.compression.halfspaces import LinearProgram
from shatterproof.compression.side_information import decode_blocks, encode_blocks
from shatterproof.compression.vote import Vote
from shatterproof.errors import InputError
from shatterproof.learners.token_vote import MajorityVoteLearner
from shatterproof.traces import Texts


def decoded(learner, prompts, chains):
    """Rebuild a learner from its kernel and its bits, and nothing else."""
    kernel = [[texts[i] for i in learner.kernel_] for texts in (Texts.of(prompts), Texts.of(chains))]
    return MajorityVoteLearner(learner.erm).rebuild(*kernel, learner.side_information_)


def test_the_vote_is_on_tokens_and_not_on_answers():
    voters = [lambda text, j=j: "0" not in text and len(text) != j for j in range(3)]
    assert [trace(voter, "", 3) for voter in voters] == ["000", "100", "110"]
    assert trace(Vote(voters), "", 3) == "111"


def test_ties_fall_alike_one_text_at_a_time_and_in_bulk():
    vote = Vote([lambda text, i=i: text[i] for i in range(4)])
    texts = all_windows(4, "cab")
    assert list(map(chr, vote.next_tokens(Texts.of(texts)))) == list(map(vote, texts))


def test_known_decoding():
    least_first = from_windows(np.unique(linear_generators(2).outputs, axis=0), 2)
    bits = encode_blocks([np.array([2]), np.array([0, 1]), np.array([0, 2])], 3)
    vote = MajorityVoteLearner(least_first).rebuild(["00", "01", "10"], ["11"] * 3, bits).generator_
    tables = ["".join(map(voter, all_windows(2))) for voter in [*vote.voters, vote]]
    assert tables == ["0111", "1101", "1110", "1111"]


@given(
    st.integers(1, 70).flatmap(
        lambda k: st.tuples(st.just(k), st.lists(st.sets(st.integers(0, k - 1)), min_size=1))
    )
)
def test_side_information_round_trips(case):
    size, blocks = case[0], [sorted(block) for block in case[1]]
    bits = encode_blocks([np.array(block, int) for block in blocks], size)
    assert [block.tolist() for block in decode_blocks(bits, size)] == blocks
    assert len(bits) <= 1 + size * len(blocks)


@pytest.mark.parametrize("bits", ["", "0", "01", "0x1", "101", "11100"])
def test_damaged_side_information_is_refused(bits):
    with pytest.raises(InputError, match="side information"):
        decode_blocks(bits, 2)


@pytest.mark.parametrize(("steps", "median"), [(1, 6), (4, 3), (16, 3), (64, 3)])
def test_the_decoded_model_reproduces_every_trace(steps, median):
    generators, random, sizes = linear_generators(4), np.random.default_rng(steps), []
    for seed in range(15):
        target = generators[random.integers(len(generators))]
        prompts = random.choice(all_windows(4), 50).tolist()
        chains = [trace(target, prompt, steps) for prompt in prompts]
        learner = MajorityVoteLearner(generators, seed).fit(prompts, chains)
        assert decoded(learner, prompts, chains).predict(prompts, steps) == chains
        sizes.append(len(learner.kernel_))
    assert np.median(sizes) <= median


def test_the_kernel_does_not_grow_with_the_chain():
    sizes = []
    for steps in (4, 256):
        prompts, chains = linear_sample(8, steps, traces=40, seed=0)
        learner = MajorityVoteLearner(LinearProgram(8), 0).fit(prompts, chains)
        assert not decoded(learner, prompts, chains).wrong(prompts, chains).any()
        sizes.append(len(learner.kernel_))
    assert sizes[1] <= sizes[0] < 40


def test_any_alphabet_and_chains_of_unequal_length():
    rules = [dict(zip("ab\u00e9\u6f22", image, strict=True)) for image in product("ab\u00e9\u6f22", repeat=4)]
    generators = generator_class([rule.get for rule in rules], window=1, alphabet="ab\u00e9\u6f22")
    prompts = ["", "b", "a\u00e9", "\u6f22", "a"]
    for row in range(0, 256, 17):
        chains = [
            trace(generators[row], prompt, steps)
            for prompt, steps in zip(prompts, [1, 1, 2, 1, 0], strict=True)
        ]
        learner = MajorityVoteLearner(generators, row).fit(prompts, chains)
        assert not decoded(learner, prompts, chains).wrong(prompts, chains).any()


def test_the_seed_fixes_the_fit():
    sample = linear_sample(6, 2, traces=40, seed=1)
    first, second = (MajorityVoteLearner(LinearProgram(6), 5).fit(*sample) for _ in range(2))
    assert (first.kernel_.tolist(), first.side_information_) == (
        second.kernel_.tolist(),
        second.side_information_,
    )


def memorise(pairs):
    known = dict(pairs)
    return lambda text: known.get(text, "0")


def test_an_erm_that_only_memorises_still_ends():
    prompts = all_windows(5)
    learner = MajorityVoteLearner(memorise, 0).fit(prompts, ["1"] * 32)
    assert learner.kernel_.tolist() == list(range(32))
    assert learner.why_not_learned() is None


@pytest.mark.parametrize(
    "erm", [LinearProgram(2), linear_generators(2), memorise, lambda pairs: lambda text: 0]
)
def test_traces_that_nothing_fits_did_not_learn(erm):
    learner = MajorityVoteLearner(erm, 0).fit([*all_windows(2), "11"], ["0", "1", "1", "0", "1"])
    assert learner.kernel_ is None
    assert "no generator of the class" in learner.why_not_learned()


def test_no_tokens_need_no_kernel():
    learner = MajorityVoteLearner(LinearProgram(2)).fit(["1"], [""])
    assert (len(learner.kernel_), learner.side_information_) == (0, "")
    assert len(decoded(learner, ["1"], [""]).predict(["1"], 3)[0]) == 3
