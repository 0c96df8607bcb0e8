"""What a search for a dimension returns."""

from dataclasses import dataclass
from typing import Any, Literal

type Stop = Literal["time limit", "interrupt", "size limit"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Dimension:
    """Proven bounds on a dimension, which are equal unless the search was cut short.

    The `witness` proves `lower`, and `shatterproof.dimensions.witnesses` has a checker for each kind.
    """

    lower: int
    upper: int
    witness: tuple[Any, ...]
    stopped: Stop | None = None  # why the search did not finish

    @property
    def value(self) -> int | None:
        """The dimension, or None if the bounds differ."""
        return self.lower if self.lower == self.upper else None

    def as_dict(self) -> dict[str, Any]:
        """Return the result as it is written in JSON."""
        witness = [list(item) if isinstance(item, tuple) else item for item in self.witness]
        fields = {"value": self.value, "lower": self.lower, "upper": self.upper, "witness": witness}
        return fields | ({"stopped": self.stopped} if self.stopped else {})

    def __str__(self) -> str:
        return f"{self.lower} to {self.upper} ({self.stopped})" if self.value is None else str(self.value)
