import numpy as np
import pytest

import shatterproof as sp
from shatterproof.certification.overlap import shares_too_much
from tests.toys import echoes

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
    ("domain", "copied", "fresh"), [(10**9, 3, 0), (10**9, 30, 10_000), (10**6, 100, 900), (10**4, 300, 0)]
)
def test_a_copied_part_is_found(domain, copied, fresh):
    rng = np.random.default_rng(1)
    old = rng.integers(domain, size=10_000)
    assert shares_too_much(old, np.append(old[:copied], rng.integers(domain, size=fresh)))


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
