"""``shatterproof test`` for a model that labels a table."""

from typing import Any

from shatterproof.certification.certified import Certified
from shatterproof.certification.evaluation import evaluate_saved
from shatterproof.certification.slices import weakest
from shatterproof.cli.common import finish_certificate, warn
from shatterproof.errors import about_file
from shatterproof.io.findings import model_findings
from shatterproof.io.table_source import TableSource
from shatterproof.report.certificates import evaluation_text
from shatterproof.report.tables import findings_text, table_text


def run_table_test(
    saved: Certified,
    path: str,
    *,
    delta: float,
    require: float | None,
    by: str | None,
    where: tuple[str, ...],
    mismatches: bool,
    renumbered: bool,
    as_json: bool,
    **reading: Any,
) -> int:
    """Certify, print and return the exit status. `reading` overrides the saved `TableSource`."""
    source = TableSource.saved_in(saved).given(where=where or None, **reading)
    data = source.read(path, by=by)
    for warning in data.warnings:
        warn(f"Warning: {warning}")
    with about_file(data.name):
        result = evaluate_saved(saved, data.examples, delta=delta, groups=data.groups, renumbered=renumbered)
    findings = model_findings(saved.model, result.certificate, data, result.wrong, every_pair=mismatches)
    facts = result.as_dict() | findings.as_dict()
    text = [table_text(data), evaluation_text(result, "row"), *findings_text(findings, every_pair=mismatches)]
    return finish_certificate(
        weakest(result.certificate, findings.slices), facts if as_json else text, require
    )
