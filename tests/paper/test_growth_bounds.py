from itertools import count
from math import comb

import pytest

from shatterproof.bounds.autoregressive import e2e_vc_bounds
from shatterproof.errors import InputError


def plain_cap(n, v):
    return next(m for m in count(1) if 2**m > sum(comb(m * n, i) for i in range(v + 1))) - 1


@pytest.mark.parametrize(
    ("name", "facts", "values"),
    [
        ("atdim", {"vc": 1, "atdim": 1}, [1, 4, 6, 11]),
        ("atdim", {"vc": 2, "atdim": 2}, [2, 13, 22, 39]),
        ("vc", {"vc": 1}, [1, 6, 20, 264]),
        ("littlestone", {"littlestone": 3}, [3, 15, 22, 37]),
    ],
)
def test_known_values(name, facts, values):
    assert [e2e_vc_bounds(steps=steps, **facts)[name] for steps in (1, 4, 16, 256)] == values


def test_bisection_agrees_with_counting_up():
    for steps in range(1, 9):
        for v in range(6):
            found = e2e_vc_bounds(steps=steps, vc=v, littlestone=v)
            assert found == {"vc": plain_cap(2**steps - 1, v), "littlestone": plain_cap(steps, v)}
            assert found["vc"] <= 6 * steps * v


def test_long_sums_are_rounded_to_the_safe_side():
    bound = e2e_vc_bounds(steps=3000, vc=8)["vc"]
    fits = [2**m <= sum(comb(m * (2**3000 - 1), i) for i in range(9)) for m in (bound - 4, bound + 1)]
    assert fits == [True, False]
    huge = e2e_vc_bounds(steps=10**7, vc=10**9, atdim=10**6, littlestone=10**9)
    assert 10**9 < huge["littlestone"] < huge["atdim"] < huge["vc"]


@pytest.mark.parametrize("facts", [{"steps": 0, "vc": 1}, {"steps": 2, "vc": -1}, {"steps": 2, "atdim": 1}])
def test_bad_facts_are_refused(facts):
    with pytest.raises(InputError):
        e2e_vc_bounds(**facts)
