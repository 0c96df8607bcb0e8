"""A certified model: what `certify` returns, `save` writes and `verify` replays."""

from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from shatterproof.certification.examples import Fingerprints
from shatterproof.certification.schedule import SCHEDULE_VERSION, Method
from shatterproof.errors import InputError
from shatterproof.notebook import notebook_html
from shatterproof.results import Certificate
from shatterproof.traces import Indices

_LIBRARIES = ("shatterproof", "numpy", "numba", "scikit-learn")


@dataclass(frozen=True, kw_only=True, eq=False)
class Certified:
    """A fitted model, the certificate of that very model, and what it takes to replay both."""

    model: Any
    certificate: Certificate
    examples: int  # independent draws: groups where there are groups
    seed: int
    wrong: Indices = field(repr=False)  # the examples that the model gets wrong, as indices from 0
    why_not_learned: str | None
    repeated_inputs: int  # tested examples whose input was also trained on
    other_counts: dict[str, int]  # tested examples that are wrong in ways that the certificate does not score

    learner: Any = field(repr=False)  # unfitted
    method: Method = field(repr=False)
    fitted_on: Indices = field(repr=False)  # ranks in the shuffled sample
    fingerprints: Fingerprints = field(repr=False)  # of every example, to know the sample when it returns
    group_fingerprints: Fingerprints = field(repr=False)  # of the groups' labels, likewise
    data_digest: str = field(repr=False)
    order_digest: str = field(repr=False)
    versions: dict[str, str] = field(repr=False)
    summary: dict[str, Any] = field(repr=False)  # facts about the sample, for remarks
    source: dict[str, Any] = field(repr=False, default_factory=dict)  # how a command read its data

    @property
    def learned(self) -> bool:
        """Whether the model is of use. The certificate is true either way."""
        return self.why_not_learned is None

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the commands write it in JSON, apart from the lines of a file."""
        return {
            "examples": self.examples,
            "seed": self.seed,
            "learned": self.learned,
            "why_not_learned": self.why_not_learned,
            "repeated_inputs": self.repeated_inputs,
            **self.other_counts,
            "certificate": self.certificate.as_dict(),
        }

    def _repr_html_(self) -> str:
        remark = f"Seed {self.seed}." + ("" if self.learned else f" Did not learn: {self.why_not_learned}.")
        rule = self.model.describe() if hasattr(self.model, "describe") else repr(self.model)
        return self.certificate._repr_html_() + notebook_html(remark, listing=rule)


def as_certified(saved: object) -> Certified:
    """Take the result of `certify` or `load`, or a fitted `CertifiedClassifier`, which holds one."""
    if not isinstance(result := getattr(saved, "result_", saved), Certified):
        raise InputError(
            f"this takes the result of certify or load, or a fitted CertifiedClassifier, not {saved!r:.60}."
        )
    return result


def current_versions(learner: Any) -> dict[str, str]:
    """Return the versions of everything that a replay of this learner's fits depends on."""
    own = {"schedule": str(SCHEDULE_VERSION), "learner": str(getattr(learner, "fit_version", 0))}
    return own | {library: version(library) for library in _LIBRARIES}
