import numpy as np
import pytest

import shatterproof as sp
from shatterproof.certification.overlap import shares_too_much
from tests.toys import Echo, echoes

LAWS = {
    "small domain": lambda rng, n: rng.integers(300, size=n),
    "large domain": lambda rng, n: rng.integers(10**5, size=n),
    "heavy tail": lambda rng, n: rng.zipf(1.3, size=n),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("sizes", [(2000, 20), (2000, 2000), (20, 2000), (200, 200)])
def test_independent_samples_are_not_taken_for_copies(law, sizes):
    rng = np.random.default_rng(0)
    assert not any(shares_too_much(*(LAWS[law](rng, n) for n in sizes)) for _ in range(200))


@pytest.mark.parametrize(
    ("domain", "copied", "fresh"), [(10**9, 10, 0), (10**9, 30, 10_000), (10**6, 100, 900), (10**4, 300, 0)]
)
def test_a_copied_part_is_found(domain, copied, fresh):
    rng = np.random.default_rng(1)
    old = rng.integers(domain, size=10_000)
    assert shares_too_much(old, np.append(old[:copied], rng.integers(domain, size=fresh)))


@pytest.mark.parametrize("corner", [300, 3000, 30_000])
def test_independent_draws_from_another_distribution_are_not_a_copy(corner):
    rng = np.random.default_rng(3)
    for _ in range(100):
        old = np.append(rng.integers(corner, size=2000), rng.integers(10**9, size=8000))
        assert not shares_too_much(old, rng.integers(corner, size=299))


def test_trained_prompts_are_known_under_other_chains():
    prompts, chains = echoes(300)
    with pytest.raises(sp.InputError, match=r"300 of these traces have inputs .* trained on"):
        sp.certify_saved(sp.certify(Echo(), prompts, chains), prompts, [f"so {chain}" for chain in chains])


def test_several_chains_for_each_prompt_need_groups():
    prompts, chains = echoes(100)[0] * 3, echoes(300)[1]
    with pytest.raises(sp.InputError, match="multiple of 3 times"):
        sp.certify(Echo(), prompts, chains)
    assert sp.certify(Echo(), prompts, chains, groups=prompts).examples == 100


def test_new_draws_from_a_corner_that_was_covered_are_not_a_copy():
    assert not shares_too_much(np.arange(10_000), np.random.default_rng(2).integers(100, size=1000))


@pytest.mark.parametrize(("n", "copied"), [(1000, 900), (10, 10)])
def test_a_model_gets_no_credit_for_prompts_copied_from_its_training_set(n, copied):
    prompts, chains = echoes(n)
    seen = set(prompts[:copied])
    result = sp.certify_model(
        lambda batch: [prompt * (prompt in seen) for prompt in batch],
        prompts,
        chains,
        trained_on=prompts[:copied],
    )
    assert result.overlap == copied
    assert result.certificate.vacuous and "they count as wrong" in str(result)
