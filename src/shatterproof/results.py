"""The two kinds of figure that shatterproof reports: a `Certificate` is proved, an `Estimate` is not."""

from dataclasses import asdict, dataclass
from decimal import ROUND_CEILING, Context
from typing import Any, Literal

from shatterproof.notebook import notebook_html


def round_up(bound: float, digits: int = 3) -> str:
    """Write an upper bound with `digits` significant digits, never rounding it down.

    >>> round_up(0.00037461), round_up(0.05), round_up(0.99991)
    ('0.000375', '0.05', '1')
    """
    rounded = Context(prec=digits, rounding=ROUND_CEILING).create_decimal(repr(float(bound)))
    return f"{rounded.normalize():f}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """One completed rung of the ladder: a model's bound, and every number that went into it.

    Every rung has `trained_on` and `tested_on`. The compression methods also have `examples` and
    `kernel_size`. All counts are of groups, never of tokens.
    """

    method: Literal["holdout", "compression", "stable_compression", "encoded_compression"]
    delta: float  # this rung's share
    trained_on: int
    tested_on: int
    examples: int | None = None
    kernel_size: int | None = None  # for "compression", the groups picked plus the others got wrong
    max_size: int | None = None  # a stable scheme's worst-case kernel
    side_bits: int | None = None  # an encoded scheme's side information
    errors: int  # among the groups that the model was not fitted on
    error_at_most: float

    def as_dict(self) -> dict[str, Any]:
        """Return the fields that apply to this method, ready for JSON."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class Certificate:
    """A theorem's conclusion about one model on one sample.

    With probability at least ``1 - delta`` over the sample and the seed, the model's chance of being
    wrong on one fresh `unit` is at most `error_at_most`.
    """

    error_at_most: float
    delta: float
    method: str  # of the candidate that won
    unit: str  # what was drawn independently, such as "trace"
    wrong_means: str  # completes "a <unit> is wrong ..."
    assumes: str
    candidates: tuple[Candidate, ...]

    @property
    def winner(self) -> Candidate:
        """The rung whose model is the one certified."""
        return min(self.candidates, key=lambda candidate: candidate.error_at_most)

    @property
    def vacuous(self) -> bool:
        """Whether the bound is 1, which is true of every model."""
        return self.error_at_most >= 1

    def as_dict(self) -> dict[str, Any]:
        """Return the certificate as it is written in JSON."""
        return asdict(self) | {"candidates": [candidate.as_dict() for candidate in self.candidates]}

    def __str__(self) -> str:
        bound = round_up(self.error_at_most)
        return (
            f"Except with probability {self.delta!r}, this model's error on a fresh {self.unit} is at most "
            f"{bound}{' (vacuous)' if bound == '1' else ''}, where a {self.unit} is wrong "
            f"{self.wrong_means}, assuming that {self.assumes}."
        )

    def _repr_html_(self) -> str:
        rows = [rung.as_dict() | {"error_at_most": round_up(rung.error_at_most)} for rung in self.candidates]
        return notebook_html(str(self), rows)


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A Monte-Carlo or plug-in figure. It proves nothing, and nothing turns it into a `Certificate`."""

    value: float
    standard_error: float
    samples: int
    bias: Literal["none", "low", "high"] = "none"  # the side of the truth on which its mean lies
    ceiling: float | None = None  # the most that the estimator can report, whatever the truth

    @property
    def near_ceiling(self) -> bool:
        """Whether the figure is so near its ceiling that the truth may be far larger."""
        return self.ceiling is not None and self.value >= 0.5 * self.ceiling

    def __str__(self) -> str:
        notes = ["an estimate"]
        if self.bias != "none":
            notes.append(f"biased {self.bias}")
        if self.near_ceiling:
            notes.append(f"near its ceiling of {self.ceiling:.3g}, so the truth may be far larger")
        return f"{self.value:.4g} +/- {self.standard_error:.2g} ({'; '.join(notes)})"
