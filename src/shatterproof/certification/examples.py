"""What the ladder needs from a kind of data. Traces and the rows of a table each implement this once."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.traces import Indices, Mask

type Fingerprints = NDArray[np.uint64]


class Examples(ABC):
    """Inputs with their targets, known by their indices in the user's order."""

    unit: str  # what one example is called

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def fingerprints(self) -> Fingerprints:
        """Hash each example from its own content alone, alike on every platform and in every release."""

    @abstractmethod
    def likenesses(self) -> tuple[Fingerprints, Fingerprints]:
        """Hash each example closely and loosely, to know it when it returns in another form."""

    @abstractmethod
    def fit(self, learner: Any, indices: Indices) -> Any:
        """Fit a fresh learner, showing it these examples in this order and nothing of any other."""

    @abstractmethod
    def wrong(self, model: Any, indices: Indices) -> Mask:
        """Say which of these examples the model gets wrong."""

    @abstractmethod
    def wrong_means(self, model: Any) -> str:
        """Complete the sentence "an example is wrong ..."."""

    @abstractmethod
    def repeated_inputs(self, trained: Indices, tested: Indices) -> int:
        """Count the tested examples whose input is also among the trained ones."""

    @abstractmethod
    def why_not_learned(self, model: Any, wrong: Mask, tested: Indices) -> str | None:
        """Say why the model is of no use, or None. `wrong` is for all examples. No bound depends on it."""

    def refuse_resampling(self) -> None:  # noqa: B027
        """Refuse examples that were plainly multiplied, in a way that only their kind shows."""

    def as_read_by(self, model: Any, summary: dict[str, Any]) -> Examples:
        """Return these examples in the form of those that gave a saved model and its `summary`."""
        return self

    def also_assumes(self) -> str:
        """Continue the certificate's assumptions, as in ", and that ..."."""
        return ""

    def other_counts(self, model: Any, tested: Indices) -> dict[str, int]:
        """Count the tested examples that are wrong in ways that the certificate does not score."""
        return {}

    def summary(self) -> dict[str, Any]:
        """Return facts about the examples to save with the result, as JSON. No bound depends on them."""
        return {}
