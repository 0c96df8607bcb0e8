"""The certificates of tables and logs, as text for a person and as a report."""

from collections.abc import Iterator, Sequence

import numpy as np

from shatterproof.certification.certified import Certified
from shatterproof.certification.slices import Slice, slices_delta
from shatterproof.io.files import PathLike
from shatterproof.io.findings import Findings
from shatterproof.io.logs import CertifiedLog
from shatterproof.report.certificates import certificate_text, certified_text, too_few_text
from shatterproof.report.terminal import paragraph, quoted, table
from shatterproof.results import round_up
lazy from shatterproof.io.table_source import TableData
lazy from shatterproof.report.html import MAX_WRONG_ROWS, write_report

_SHOWN_PAIRS, _SHOWN_NAMES = 5, 10


def log_text(log: CertifiedLog) -> list[str]:
    """Return what was read, and the certificate."""
    return [paragraph(" ".join(_log_notes(log))), certificate_text(log.certificate)]


def table_text(data: TableData) -> str:
    """Return what was read."""
    return paragraph(_table_note(data))


def fitted_text(result: Certified) -> list[str]:
    """Return the model and its certificate."""
    verdict = "" if result.learned else f" Did not learn: {result.why_not_learned}."
    return [paragraph(f"Model: {result.model.model_}.{verdict}"), certified_text(result, "rows' inputs")]


def findings_text(findings: Findings, *, every_pair: bool = False) -> list[str]:
    """Return the remarks, the slices and the mistakes."""
    remarks = " ".join(_remarks(findings))
    parts = [
        remarks and paragraph(remarks),
        _slices_text(findings.slices),
        _mistakes_text(findings, every_pair),
    ]
    return [part for part in parts if part]


def _slices_text(slices: dict[str, Slice]) -> str:
    """Return a row for each slice, the worst marked."""
    if not slices:
        return ""
    worst = max(slices.values(), key=lambda part: (not part.too_small, part.certificate.error_at_most))
    rows = [
        [
            name,
            f"{part.examples:,}",
            f"{part.certificate.winner.errors:,}",
            round_up(part.certificate.error_at_most),
            "too small to say much" if part.too_small else "<- worst" if part is worst else "",
        ]
        for name, part in slices.items()
    ]
    columns = ["slice", "tested on", "wrong", "error at most", ""]
    return paragraph(_slices_claim(slices)) + "\n" + table(columns, rows)


def write_log_report(path: PathLike, log: CertifiedLog, findings: Findings, command: Sequence[str]) -> None:
    """Write an outside model's report."""

    def cells(row: int) -> list[str]:
        labels, predictions = log.marks.labels, log.marks.predictions
        if labels is None or predictions is None:
            return ["", ""]
        return [column.values[column.codes[row]] or "" for column in (labels, predictions)]

    write_report(
        path,
        log.certificate,
        title=f"Certificate for the results in {log.table.name}",
        command=command,
        wrong=((log.table.lines[row], "", *cells(row)) for row in np.flatnonzero(log.marks.wrong).tolist()),
        notes=[*_log_notes(log), *_report_notes(findings)],
        slices={name: part.certificate for name, part in findings.slices.items()},
    )


def write_table_report(
    path: PathLike, result: Certified, data: TableData, findings: Findings, command: Sequence[str]
) -> None:
    """Write a fitted classifier's report."""
    examples, rows = data.examples, result.wrong[:MAX_WRONG_ROWS]
    records = examples.X.iloc[rows].to_dict("records")
    inputs = (", ".join(f"{name}={cell}" for name, cell in record.items()) for record in records)
    write_report(
        path,
        result,
        title=f"Certificate for {data.source.target} in {data.name}",
        command=command,
        wrong=zip(
            data.lines[rows], inputs, examples.y[rows], examples.predict(result.model, rows), strict=True
        ),
        notes=[_table_note(data), *data.warnings, *_report_notes(findings)],
        slices={name: part.certificate for name, part in findings.slices.items()},
    )


def _slices_claim(slices: dict[str, Slice]) -> str:
    delta = slices_delta(slices)
    return (
        f"Slices: except with probability {delta:.6g}, these {len(slices):,} bounds all hold together. The "
        "overall bound is a separate claim. The chance that it or any slice's is false is at most "
        f"{2 * delta:.6g}."
    )


def _report_notes(findings: Findings) -> list[str]:
    return [*_remarks(findings), *([_slices_claim(findings.slices)] if findings.slices else [])]


def _log_notes(log: CertifiedLog) -> Iterator[str]:
    rung, unit = log.certificate.winner, log.certificate.unit
    draws = rung.tested_on or 0
    yield f"Read {len(log.table):,} rows from {log.table.name}."
    yield f"Of {draws:,} {unit}s, {draws - rung.errors:,} are right and {rung.errors:,} wrong."
    if (errors := log.marks.other_counts.get("whole_chain_errors")) is not None:
        yield f"Not certified: the whole text differs in {errors:,} rows."
    elif rung.errors == draws and log.marks.labels and "\n" in str(log.marks.labels.values[0]):
        yield "Whole texts were compared. To score only their final answers, pass --answer-after."
    if advice := too_few_text(log.certificate, draws):
        yield advice


def _table_note(data: TableData) -> str:
    source, examples = data.source, data.examples
    groups = "" if data.groups is None else f", in {len(set(data.groups)):,} groups by {source.group!r}"
    left_out = f" Not used: {_listed(data.left_out)}." if data.left_out else ""
    return (
        f"Read {len(examples):,} rows from {data.name}{groups}. The target {source.target!r} has "
        f"{len(examples.labels):,} classes. Columns to predict it from: {len(source.features):,}.{left_out}"
    )


def _remarks(findings: Findings) -> Iterator[str]:
    if findings.majority is not None:
        label, error = findings.majority
        yield f"For comparison, always answering {quoted(label)} is wrong on {100 * error:.3g}% of the rows."
    if findings.unseen_labels:
        unseen = _listed(findings.unseen_labels)
        yield f"The model was fitted on no row labelled {unseen}, so every such row counts as wrong."
    if near := [pair for pair in findings.mismatches if pair.in_form_only]:
        yield (
            f"In {sum(pair.rows for pair in near):,} rows the two differ only in case, spaces or "
            f"punctuation, as the label {quoted(near[0].label)} and the prediction "
            f"{quoted(near[0].prediction or '')} do on line {near[0].first_line}. "
            "Nothing is normalised, so these count as wrong."
        )
    if missing := sum(pair.rows for pair in findings.mismatches if pair.prediction is None):
        yield f"Rows with no prediction count as wrong; there are at least {missing:,}."
    if findings.conflicts:
        first, second = findings.conflict_lines
        yield (
            f"Lines {first} and {second} conflict: they have the same inputs and different labels, so no "
            f"model is right on both. Inputs with such a conflict: {findings.conflicts:,}."
        )


def _mistakes_text(findings: Findings, every_pair: bool) -> str:
    lines = findings.wrong_lines
    if not len(lines):
        return f"Wrong lines: none of {findings.rows:,}."
    first = ", ".join(map(str, lines[:_SHOWN_NAMES])) + (
        ", ... (--json lists all)" if len(lines) > _SHOWN_NAMES else ""
    )
    heading = f"Wrong lines, {len(lines):,} of {findings.rows:,}: {first}."
    pairs = findings.mismatches[: None if every_pair else _SHOWN_PAIRS]
    if not pairs:
        return paragraph(heading)
    more = (
        " The commonest mismatches (--mismatches lists all):" if len(pairs) < len(findings.mismatches) else ""
    )
    rows = (
        [
            quoted(pair.label, 36),
            quoted(pair.prediction, 36) if pair.prediction else "(none)",
            f"{pair.rows:,}",
            pair.first_line,
        ]
        for pair in pairs
    )
    return paragraph(heading + more) + "\n" + table(["label", "prediction", "rows", "first line"], rows)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + (", ..." if len(names) > _SHOWN_NAMES else "")
