"""The next-token learners that the command line and sweeps know by name."""

from typing import Any

from shatterproof.errors import InputError, unknown_name
from shatterproof.learners.base import TraceLearner
from shatterproof.traces import Traces
lazy from shatterproof.learners.linear import LinearAutoregressor, require_bits
lazy from shatterproof.learners.rules import RuleLearner
lazy from shatterproof.learners.window import WindowLearner, default_estimator

LEARNERS = ("rules", "linear", "window")


def named_learner(name: str, *, window: int | None = None, tokens: Any = "characters") -> TraceLearner:
    """Return an unfitted learner, refusing settings that it would ignore."""
    if name not in LEARNERS:
        raise unknown_name("learner", name, LEARNERS)
    if name == "rules":
        if window is not None:
            raise InputError("--window is for --learner linear or window; the rule learner has no window.")
        return RuleLearner(tokens=tokens)
    if window is None:
        raise InputError(f"the {name} learner needs --window, the number of earlier tokens that it reads.")
    if tokens != "characters":
        raise InputError(f"the {name} learner reads characters; --tokens words is for the rule learner.")
    if name == "linear":
        return LinearAutoregressor(window=window)
    return WindowLearner(default_estimator(), window)


def check_traces(name: str, traces: Traces) -> None:
    """Refuse a whole file that the named learner cannot read, wherever in it the fault lies."""
    if not traces.chains.lengths.any():
        raise InputError("every chain is empty: this is a file of prompts, with nothing to learn from.")
    if name == "linear":
        require_bits(traces)
