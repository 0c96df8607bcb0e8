"""What the project's own next-token learners have in common, and what they may declare to the ladder."""

from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray
lazy import sklearn.base

from shatterproof.errors import NotFittedError, unknown_name
from shatterproof.traces import Indices, Mask, TextsLike

# What a fit found: a dict that JSON can hold, and named arrays of numbers.
type State = tuple[dict[str, Any], dict[str, NDArray[Any]]]


@dataclass(eq=False)
class TraceLearner(ABC):
    """A learner of next-token rules, with scikit-learn's conventions but without its import time.

    A subclass is a dataclass whose fields are its settings. What `fit` finds goes in attributes whose
    names end in an underscore. A fit depends only on the settings and the traces, in their order.
    """

    @abstractmethod
    def fit(self, prompts: TextsLike, chains: TextsLike) -> Self:
        """Learn from traces. Traces that no rule fits are not an error: see `why_not_learned`."""

    @abstractmethod
    def predict(self, prompts: TextsLike, steps: int | None = None) -> Any:
        """Continue each prompt until the rule stops, or for at most `steps` tokens."""

    @abstractmethod
    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        """For each trace, where `predict` first departs from the chain; -1 where it never does.

        Positions count characters from 0, and the chain's length means that generation fails to stop
        there. Certificates count these mistakes, so they must agree with `predict` on every input.
        """

    @abstractmethod
    def describe(self) -> str:
        """Return the fitted rule in words that a person can check."""

    @property
    def told_length(self) -> bool:
        """Whether the generator has no end mark, and so is told how long each chain is."""
        return False

    def why_not_learned(self) -> str | None:
        """Return why the fit failed on its own training traces, or None if it did not."""
        return None

    def wrong(self, prompts: TextsLike, chains: TextsLike) -> Mask:
        """For each trace, whether generation from its prompt fails to reproduce its chain."""
        return np.greater_equal(self.first_mistakes(prompts, chains), 0)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change settings."""
        for name, value in settings.items():
            if name not in self.get_params():
                raise unknown_name("setting", name, self.get_params())
            setattr(self, name, value)
        return self

    def __sklearn_clone__(self) -> Self:
        parts = {name: value for name, value in self.get_params(deep=False).items() if hasattr(value, "fit")}
        return replace(self, **{name: clone(part) for name, part in parts.items()})

    def _require_fitted(self) -> None:
        if not is_fitted(self):
            raise NotFittedError(f"this {type(self).__name__} has not been fitted: call fit first.")


def clone(learner: Any) -> Any:
    """Return a learner with the same settings, and nothing fitted if it follows scikit-learn's rules."""
    if isinstance(learner, TraceLearner):
        return learner.__sklearn_clone__()
    if not hasattr(learner, "get_params"):
        return deepcopy(learner)
    return sklearn.base.clone(learner)


def is_fitted(learner: Any) -> bool:
    """Whether a learner holds the results of a fit, which by convention end in an underscore."""
    return any(name.endswith("_") and not name.startswith("__") for name in getattr(learner, "__dict__", ()))


@runtime_checkable
class Savable(Protocol):
    """A fitted learner that a model file can hold. Its settings are saved apart, from `get_params`."""

    fit_version: int  # raise it whenever the same traces and settings would give another state

    def to_state(self) -> State:
        """Return what the fit found. Equal fits give equal states, which is how `verify` compares them."""

    def from_state(self, state: State) -> Self:
        """Make this unfitted learner the fitted one. The state is from a file: check it before use."""


@runtime_checkable
class EncodedScheme(Protocol):
    """A compression scheme with side information.

    `fit` sets ``kernel_``, increasing indices of the examples kept, and ``side_information_``, a string
    of the characters 0 and 1.
    """

    def rebuild(self, prompts: TextsLike, chains: TextsLike, side_information: str) -> Self:
        """Make this unfitted learner the fitted one, from the kernel's traces and the bits alone."""
