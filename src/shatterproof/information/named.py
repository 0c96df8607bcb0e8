"""Learners by name, as ``--learner`` gives them."""

from collections.abc import Callable

from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import unknown_name
from shatterproof.information.learners import ERM, Gibbs, LeakyERM, Learner, Storing, Threshold
from shatterproof.information.optimal import Majority, Projection
from shatterproof.information.schemes import Littlestone, MaximumMargin, VoteCompression


def named_learner(name: str, hypotheses: FiniteClass, *, beta: float = 1.0, seed: int = 0) -> Learner:
    """Return a learner for a class. `beta` is for ``gibbs``, and `seed` fixes the draws of the others."""
    points = hypotheses.shape[1]
    learners: dict[str, Callable[[], Learner]] = {
        "erm": lambda: ERM(hypotheses),
        "leaky": lambda: LeakyERM(hypotheses),
        "gibbs": lambda: Gibbs(hypotheses, beta),
        "threshold": lambda: Threshold(points),
        "storing": lambda: Storing(points),
        "littlestone": lambda: Littlestone(hypotheses),
        "max-margin": lambda: MaximumMargin(points),
        "vote-compression": lambda: VoteCompression(hypotheses, seed),
        "majority": lambda: Majority(hypotheses, "three"),
        "hanneke": lambda: Majority(hypotheses, "hanneke"),
        "bagging": lambda: Majority(hypotheses, "bagging", seed),
        "projection": lambda: Projection(hypotheses, seed),
    }
    if (key := name.strip().lower().replace("_", "-")) not in learners:
        raise unknown_name("learner", name, learners)
    return learners[key]()
