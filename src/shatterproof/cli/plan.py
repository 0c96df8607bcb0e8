"""``shatterproof plan``."""

from shatterproof.cli.common import AsJson, Delta, print_json, print_text
lazy from shatterproof import planning
lazy from shatterproof.report.plans import plan_text


def plan(
    *,
    epsilon: float,
    vc: int | None = None,
    kernel: int | None = None,
    errors: float = 0,
    steps: int | None = None,
    littlestone: int | None = None,
    atdim: int | None = None,
    agnostic: bool = False,
    delta: Delta = 0.05,
    as_json: AsJson = False,
) -> None:
    """Say how many examples a target error takes, by each method that applies.

    Parameters
    ----------
    epsilon
        The error to certify: 0.01 for 1%.
    vc
        The VC dimension of the class; with --steps, of the next-token generators.
    kernel
        How many examples a compression scheme keeps.
    errors
        The mistakes to allow for: a count or, below 1, a share of the examples.
    steps
        The length of a chain of thought: set learning from traces against learning from final answers.
    littlestone
        With --steps, the generators' Littlestone dimension, which may lower the count of answers.
    atdim
        With --steps, their autoregressive tree dimension, likewise.
    agnostic
        Make --epsilon the excess over the best error in the class, whatever that error is.
    """
    result = planning.plan(
        epsilon=epsilon,
        delta=delta,
        errors=errors,
        vc=vc,
        kernel_size=kernel,
        steps=steps,
        littlestone=littlestone,
        atdim=atdim,
        agnostic=agnostic,
    )
    if as_json:
        print_json(result.as_dict())
    else:
        print_text(plan_text(result))
