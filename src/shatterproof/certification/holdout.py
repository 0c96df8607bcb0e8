"""The certificate of a model that was fixed before its test items were seen: one hold-out, all of delta."""

from shatterproof import bounds
from shatterproof.bounds.checks import check_certificate_delta
from shatterproof.results import Candidate, Certificate


def independent_draws(unit: str) -> str:
    """Word the assumption that every certificate makes."""
    return (
        f"these {unit}s and the fresh one are independent draws from one distribution, "
        "not deduplicated, balanced or cut from a sorted file"
    )


def chosen_without(unit: str) -> str:
    """Word the assumptions of a certificate for a model that was fitted elsewhere."""
    return f"the model was trained and chosen without these {unit}s, and that {independent_draws(unit)}"


def wrong_in_groups(unit: str, single: str) -> str:
    """Complete the sentence "a group is wrong ...", given when one of its examples is."""
    return f"if any of its {unit}s is, and each of those is wrong {single}"


def holdout_certificate(
    *, errors: int, n: int, delta: float, unit: str, wrong_means: str, assumes: str | None = None
) -> Certificate:
    """Certify a model that is wrong on `errors` of `n` draws. `assumes` defaults to `chosen_without`."""
    check_certificate_delta(delta)
    bound = bounds.holdout(errors=errors, n=n, delta=delta)
    rung = Candidate(
        method="holdout",
        delta=float(delta),
        trained_on=0,
        tested_on=int(n),
        errors=int(errors),
        error_at_most=bound,
    )
    return Certificate(
        error_at_most=bound,
        delta=float(delta),
        method="holdout",
        unit=unit,
        wrong_means=wrong_means,
        assumes=assumes or chosen_without(unit),
        candidates=(rung,),
    )
