"""A log of an outside model's results, one row for each item: which rows are wrong, and the certificate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shatterproof.certification.holdout import chosen_without, holdout_certificate, wrong_in_groups
from shatterproof.certification.matching import MATCHING_RULE, Mismatch, canonical, count_mismatches
from shatterproof.certification.names import as_name
from shatterproof.certification.scoring import final_answer
from shatterproof.certification.slices import Slice, certify_slices, wrong_groups
from shatterproof.errors import InputError, about_file
from shatterproof.io.columns import (
    read_groups,
    read_labels,
    read_names,
    read_slices,
    recoded,
    rows_with,
    select_where,
    where_assumes,
)
from shatterproof.io.items import check_items
from shatterproof.io.tables import Coded, Table
from shatterproof.results import Certificate
from shatterproof.traces import Indices, Mask

_RIGHT = ("1", "true", "t", "yes", "y", "correct", "right", "pass", "passed")
_WRONG = ("0", "false", "f", "no", "n", "incorrect", "wrong", "fail", "failed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Marks:
    """Which rows of a log are wrong. Marks that come from a comparison keep what was compared."""

    wrong: Mask
    wrong_means: str
    labels: Coded | None = None
    predictions: Coded | None = None
    other_counts: dict[str, int] = field(default_factory=dict)

    def mismatches(self, lines: Indices, most: int | None) -> list[Mismatch]:
        """Return the commonest pairs of a label and a wrong prediction."""
        if self.labels is None or self.predictions is None:
            return []
        columns = ((column.codes[self.wrong], column.values) for column in (self.labels, self.predictions))
        return count_mismatches(next(columns), next(columns), lines[self.wrong], most)


@dataclass(frozen=True, kw_only=True, eq=False)
class CertifiedLog:
    """An outside model's certificate, with the rows that it rests on."""

    table: Table  # the rows that were selected
    marks: Marks
    groups: Indices | None
    certificate: Certificate
    slices: dict[str, Slice]

    def as_dict(self) -> dict[str, Any]:
        """Return the result as it is written in JSON. Nothing was shuffled, so there is no seed."""
        facts = {"examples": self.certificate.winner.tested_on, "seed": None}
        verdict = {"learned": not self.certificate.vacuous, "certificate": self.certificate.as_dict()}
        return facts | self.marks.other_counts | verdict


def mark_verdicts(table: Table, column: str) -> Marks:
    """Read a column that says whether each item was right. Anything but a yes or a no is refused."""
    column = table.find(column)
    if table.width == 1 and not table.has_nulls and (gaps := np.flatnonzero(np.diff(table.lines) > 1)).size:
        cause = f"the line is empty, so an item's verdict in {column!r} may be missing."
        raise InputError(cause, file=table.name, line=int(table.lines[gaps[0]]) + 1)
    verdicts = recoded(read_names(table, column), lambda name: (name or "").lower())
    if (unclear := rows_with(verdicts, lambda verdict: verdict not in _RIGHT + _WRONG)).any():
        row = int(unclear.argmax())
        cell = table.cell(column, row)
        found = f"is {cell!r:.60}" if canonical(cell) else "is missing"
        raise table.error(
            row,
            f"the verdict in {column!r} {found}, and {unclear.sum():,} of the {len(table):,} rows have none. "
            "--correct takes 1 or 0, true or false, yes or no. For answers, use --target and --predicted.",
        )
    wrong = rows_with(verdicts, lambda verdict: verdict in _WRONG)
    return Marks(wrong=wrong, wrong_means=f"unless the column {column!r} says that it is right")


def mark_predictions(
    table: Table, target: str, predicted: str, *, answer_after: str | None = None, keep_na: bool = False
) -> Marks:
    """Compare a column of predictions with the true one. A missing prediction or answer is wrong."""
    target, predicted = table.find(target), table.find(predicted)
    if target == predicted:
        raise InputError(f"--target and --predicted both name {target!r}, which would always be right.")
    labels, predictions = _by_value(read_labels(table, target, keep_na=keep_na), table.coded(predicted))
    wrong, compared, other_counts = _differ(labels, predictions), f"{predicted!r} equals {target!r}", {}
    if answer_after is not None:
        other_counts["whole_chain_errors"] = int(wrong.sum())
        labels, predictions = (_answers(column, answer_after) for column in (labels, predictions))
        if None in labels.values:
            row = int(labels.codes.argmax())
            ending = (table.cell(target, row) or "")[-40:]
            raise table.error(row, f"{target!r} has no answer after {answer_after!r}: it ends {ending!r}.")
        wrong = _differ(labels, predictions)
        compared = f"its answer after the last {answer_after!r} in {predicted!r} equals that in {target!r}"
    return Marks(
        wrong=wrong,
        wrong_means=f"unless {compared}, {MATCHING_RULE}",
        labels=labels,
        predictions=predictions,
        other_counts=other_counts,
    )


def certify_log(
    table: Table,
    *,
    correct: str | None = None,
    target: str | None = None,
    predicted: str | None = None,
    answer_after: str | None = None,
    keep_na: bool = False,
    where: Sequence[str] = (),
    group: str | None = None,
    ids: str | None = None,
    by: str | None = None,
    delta: float = 0.05,
) -> CertifiedLog:
    """Certify a model that was chosen without these items. The arguments are the options of ``certify``."""
    table = select_where(table, where)
    if correct is not None and predicted is None and answer_after is None:
        marks = mark_verdicts(table, correct)
        table.find(target or correct)  # a target is not needed here, but a misspelt one is still a mistake
    elif correct is None and target is not None and predicted is not None:
        marks = mark_predictions(table, target, predicted, answer_after=answer_after, keep_na=keep_na)
    else:
        raise InputError("give --correct alone, or --target and --predicted, which --answer-after needs.")
    groups = None if group is None else read_groups(table, group)
    with about_file(table.name):
        if group is None:
            check_items(table, ids, scored=[name for name in (correct, target, predicted) if name], by=by)
        slicing = None if by is None else read_slices(table, by)
    draws, unit = wrong_groups(marks.wrong, groups), "row" if group is None else "group"
    certificate = holdout_certificate(
        errors=int(draws.sum()),
        n=len(draws),
        delta=delta,
        unit=unit,
        wrong_means=wrong_means_of(marks.wrong_means, group),
        assumes=chosen_without(unit) + where_assumes(where),
    )
    slices = {} if slicing is None else certify_slices(certificate, slicing, marks.wrong, groups)
    return CertifiedLog(table=table, marks=marks, groups=groups, certificate=certificate, slices=slices)


def wrong_means_of(row: str, group: str | None) -> str:
    """Say when a draw is wrong, given when a row is."""
    return row if group is None else wrong_in_groups("row", row)


def _by_value(labels: Coded, predictions: Coded) -> tuple[Coded, Coded]:
    """Write numbers by their values, unless the labels themselves tell two apart, as 3.1 and 3.10."""
    spellings = Counter(map(canonical, labels.values))

    def rewrite(cell: str | None) -> str | None:
        value = canonical(cell)
        return as_name(cell) if spellings[value] > 1 else value

    return recoded(labels, rewrite), recoded(predictions, rewrite)


def _answers(texts: Coded, marker: str) -> Coded:
    return recoded(texts, lambda text: canonical(final_answer(text or "", marker)))


def _differ(labels: Coded, predictions: Coded) -> Mask:
    places = {label: place for place, label in enumerate(labels.values)}
    as_labels = np.array([places.get(value, -1) for value in predictions.values], np.int32)
    return np.asarray(as_labels[predictions.codes] != labels.codes)
