"""What a table shows beside its certificate: slices, mismatched labels, the error of a constant answer."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from shatterproof.certification.matching import Mismatch, count_mismatches
from shatterproof.certification.sample import number_groups
from shatterproof.certification.slices import Slice, certify_slices, slices_delta
from shatterproof.io.logs import CertifiedLog
from shatterproof.results import Certificate
from shatterproof.traces import Indices
lazy from shatterproof.io.table_source import TableData

_COMMONEST_PAIRS = 1000


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    """Only the slices are certificates. Everything else is a count."""

    rows: int
    wrong_lines: Indices
    slices: dict[str, Slice]
    mismatches: list[Mismatch]  # the commonest first
    majority: tuple[str, float] | None = None  # the commonest label, and the share of rows that have another
    unseen_labels: list[str] = field(default_factory=list)  # that the model never gives
    conflicts: int = 0  # inputs that have more than one label
    conflict_lines: list[int] = field(default_factory=list)  # of the first two rows that disagree

    def as_dict(self) -> dict[str, Any]:
        """Return the findings as they are written in JSON."""
        facts = {"rows": self.rows, "wrong_lines": self.wrong_lines.tolist()}
        if self.majority is not None:
            facts |= {
                "majority_label": self.majority[0],
                "majority_error": self.majority[1],
                "mismatches": list(map(asdict, self.mismatches)),
                "unseen_labels": self.unseen_labels,
            }
        if self.conflicts:
            facts |= {"conflicts": self.conflicts, "conflict_lines": self.conflict_lines}
        if self.slices:
            facts["slices"] = {name: part.as_dict() for name, part in self.slices.items()}
            facts["joint_delta"] = 2 * slices_delta(self.slices)  # of the overall bound with them
        return facts


def log_findings(log: CertifiedLog, *, every_pair: bool = False) -> Findings:
    """Look over an outside model's results."""
    marks, lines = log.marks, log.table.lines
    return Findings(
        rows=len(lines),
        wrong_lines=lines[marks.wrong],
        slices=log.slices,
        mismatches=marks.mismatches(lines, None if every_pair else _COMMONEST_PAIRS),
        majority=None if marks.labels is None else _majority(marks.labels.codes, marks.labels.values),
    )


def model_findings(
    model: Any,
    certificate: Certificate,
    data: TableData,
    wrong: Indices,
    *,
    tested: Indices | None = None,
    every_pair: bool = False,
) -> Findings:
    """Look over a fitted model's `wrong` rows. Its slices are of the `tested` rows: by default, all."""
    examples, slices = data.examples, {}
    if data.slicing is not None:
        marks = np.bincount(wrong, minlength=len(examples)) > 0
        groups = None if data.groups is None else number_groups(data.groups, len(marks))
        slices = certify_slices(certificate, data.slicing, marks, groups, tested)
    predicted, codes = np.unique(examples.predict(model, wrong), return_inverse=True)
    conflicts, disagreeing = examples.conflicts()
    columns = (examples.label_codes[wrong], examples.labels), (codes, predicted.tolist())
    return Findings(
        rows=len(examples),
        wrong_lines=data.lines[wrong],
        slices=slices,
        mismatches=count_mismatches(*columns, data.lines[wrong], None if every_pair else _COMMONEST_PAIRS),
        majority=_majority(examples.label_codes, examples.labels),
        unseen_labels=sorted(set(examples.labels) - set(model.classes_)),
        conflicts=conflicts,
        conflict_lines=[int(data.lines[row]) for row in disagreeing or ()],
    )


def _majority(codes: Any, labels: Any) -> tuple[str, float]:
    counts = np.bincount(codes)
    commonest = min(str(labels[code]) for code in np.flatnonzero(counts == counts.max()))
    return commonest, float((len(codes) - counts.max()) / len(codes))
