import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shatterproof import bounds
from shatterproof.errors import InputError
from shatterproof.planning import plan


def counts(result, kind="sufficient", supervision=None):
    needs = [need for need in result.methods if (need.kind, need.supervision) == (kind, supervision)]
    return {need.method: need.examples for need in needs}


def test_reference_values():
    assert counts(plan(epsilon=0.01)) == {"holdout": 299}
    assert counts(plan(epsilon=0.05, kernel_size=10)) == {
        "holdout": 59,
        "compression": 430,
        "stable_compression": 695,
        "littlestone_warmuth": 1147,
    }
    by_vc = plan(epsilon=0.05, vc=10)
    assert [by_vc.examples(name) for name in ("blumer", "hypergeometric", "hanneke")] == [4747, 1800, 571899]
    stable = [plan(epsilon=0.1, kernel_size=k).examples("stable_compression") for k in (1, 3, 4, 5)]
    assert stable == [90, 150, 179, 209]


def test_a_lower_bound_appears_only_where_its_theorem_holds():
    assert counts(plan(epsilon=0.05, vc=10, delta=0.01), "necessary") == {
        "ehrenfeucht_lower": 6,
        "blumer_lower": 75,
    }
    assert list(counts(plan(epsilon=0.05, vc=10), "necessary")) == ["blumer_lower"]
    assert not counts(plan(epsilon=0.05, vc=1), "necessary")
    assert plan(epsilon=0.01, vc=10, delta=0.01, agnostic=True).examples("agnostic_lower") == 313


@pytest.mark.parametrize(("epsilon", "vc", "errors"), [(0.05, 1, 0), (0.11, 3, 4), (0.3, 5, 0), (0.7, 2, 9)])
def test_the_hypergeometric_count_is_the_least_although_the_bound_is_not_monotone(epsilon, vc, errors):
    found = plan(epsilon=epsilon, vc=vc, errors=errors).examples("hypergeometric")
    enough = (
        n for n in range(errors, found + 1) if bounds.hypergeometric(errors=errors, n=n, vc=vc) <= epsilon
    )
    assert next(enough) == found


@settings(max_examples=20)
@given(st.floats(1e-5, 0.9), st.integers(0, 30), st.integers(1, 40), st.floats(1e-9, 0.5))
def test_each_count_is_enough_and_one_fewer_is_not(epsilon, errors, size, delta):
    result = plan(epsilon=epsilon, errors=errors, vc=size, kernel_size=size, delta=delta)
    for method, given_count in [
        ("holdout", {"errors": errors}),
        ("compression", {"kernel_size": size + errors}),
        ("littlestone_warmuth", {"kernel_size": size, "errors": errors, "fixed_size": True}),
        ("vapnik_relative", {"vc": size, "errors": errors}),
        ("hypergeometric", {"vc": size, "errors": errors}),
    ]:
        bound, n = getattr(bounds, method), result.examples(method)
        assert bound(n=n, delta=delta, **given_count) <= epsilon < bound(n=n - 1, delta=delta, **given_count)
    learning = [n for method, n in counts(result).items() if method in ("hypergeometric", "blumer")]
    assert max(counts(result, "necessary").values(), default=0) <= min(learning)


@pytest.mark.parametrize(("epsilon", "share"), [(0.05, 0.02), (0.3, 0.2), (0.01, 0.0001)])
def test_a_share_of_errors_is_rounded_up_to_a_count(epsilon, share):
    result = plan(epsilon=epsilon, errors=share, vc=3)
    assert all(need.errors >= share * need.examples for need in result.methods)
    assert not {"blumer", "hanneke"} & set(counts(result))
    n = 1
    while bounds.holdout(errors=-int(-round(share * n, 9) // 1), n=n) > epsilon:
        n += 1
    assert result.examples("holdout") == n


def test_traces_against_answers():
    short, long = (plan(epsilon=0.1, vc=1, kernel_size=1, steps=steps) for steps in (16, 256))
    assert (short.e2e_vc_at_most, long.e2e_vc_at_most) == (20, 264)
    assert long.examples("blumer", "answers") == plan(epsilon=0.1, vc=264).examples("blumer")
    assert long.examples("blumer", "answers") > 10 * short.examples("blumer", "answers")
    assert short.examples("blumer", "traces") < long.examples("blumer", "traces")
    assert long.examples("blumer", "traces") < 1.3 * short.examples("blumer", "traces")
    assert long.examples("compression", "traces") == short.examples("compression", "traces")
    assert "hanneke" not in counts(long, supervision="traces")


def test_other_dimensions_lower_the_count_of_answers_and_void_the_lower_bound():
    result = plan(epsilon=0.1, delta=0.01, vc=1, steps=256, atdim=1)
    assert result.e2e_vc_at_most == 11
    assert not counts(result, "necessary", "answers")
    assert plan(epsilon=0.1, delta=0.01, vc=1, steps=256).examples("ehrenfeucht_lower", "answers") == 80


def test_counts_over_the_limit_are_named_and_not_given():
    result = plan(epsilon=1e-7, vc=10)
    assert set(result.over_limit) == {"massart", "vapnik_absolute"}
    assert not plan(epsilon=1e-300, vc=10, kernel_size=3).methods


def test_the_command(cli):
    (holdout,) = cli("plan", "--epsilon", 0.01, "--errors", 0, "--json").json["methods"]
    assert holdout.items() >= {"method": "holdout", "kind": "sufficient", "examples": 299}.items()
    sufficient, necessary = cli("plan", "--epsilon", 0.05, "--vc", 10).out.split("Necessary")
    assert "4,747" in sufficient
    assert "blumer_lower" in necessary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--epsilon 5", "for an error of 1%"),
        ("--epsilon nan", "epsilon=nan"),
        ("--epsilon 0.1 --delta 0.95", "chance of failure"),
        ("--epsilon 0.1 --errors 0.1", "no number of examples"),
        ("--epsilon 0.1 --errors 2.5", "errors=2.5"),
        ("--epsilon 0.1 --errors nan", "errors=nan"),
        ("--epsilon 0.1 --vc 0", "vc=0"),
        ("--epsilon 0.1 --kernel -1", "kernel_size=-1"),
        ("--epsilon 0.1 --steps 4", "steps needs"),
        ("--epsilon 0.1 --vc 2 --steps 0", "steps=0"),
        ("--epsilon 0.1 --vc 2 --littlestone 3", "need steps"),
        ("--epsilon 0.1 --vc 5 --steps 9 --littlestone 3", "never below"),
        ("--epsilon 0.1 --agnostic", "needs vc"),
    ],
)
def test_bad_input(cli, arguments, cause):
    run = cli("plan", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_the_command_imports_nothing_heavy():
    code = (
        "import sys; from shatterproof.cli.app import main;"
        "main('plan --epsilon 0.1 --vc 2 --steps 9'.split());"
        "sys.exit(any(name in sys.modules for name in ('scipy', 'numba', 'sklearn', 'pandas')))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize(("vc", "steps"), [(10, 100), (10**5, 10**6)])  # the second's answers pass the limit
def test_a_count_that_depends_on_the_supervision_is_not_guessed(vc, steps):
    result = plan(epsilon=0.05, vc=vc, kernel_size=10, steps=steps)
    with pytest.raises(InputError, match="pass supervision"):
        result.examples("blumer")
    assert (result.examples("compression"), result.examples("holdout")) == (430, 59)
