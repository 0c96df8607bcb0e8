"""The columns that a classifier reads, and the faults in them that would mislead a certificate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from shatterproof.certification.matching import is_number
from shatterproof.errors import InputError
from shatterproof.io.columns import recoded, rows_with
from shatterproof.io.items import FEW
from shatterproof.io.tables import Coded, Table
from shatterproof.learners.tables.cells import read_cell
from shatterproof.learners.tables.encoding import MAX_CATEGORIES
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices

MAX_CLASSES = 1000
_NUMBER_WITH_COMMA = re.compile(r" *[-+]?([\d.\s]*\d,\d+|\d{1,3}(,\d{3})+(\.\d*)?)([eE][-+]?\d+)? *")


def read_features(table: Table, columns: Mapping[str, str], decimal: str | None) -> pd.DataFrame:
    """Return a frame that has, under each key of `columns`, that column's cells as `read_cell` reads them."""
    frame = {}
    with progress_bar("reading", len(columns), "column") as bar:
        for name, column in columns.items():
            frame[name] = _feature(table, column, decimal)
            bar.update()
    return pd.DataFrame(frame, copy=False)


def check_target(table: Table, column: str, labels: Coded) -> None:
    """Refuse a target that is not a set of classes."""
    classes, rows = len(labels.values), len(table)
    numbers = [float(label) for label in map(str, labels.values) if is_number(label)]
    scattered = bool(numbers) and max(numbers) - min(numbers) > 2 * classes and classes > rows / 20
    if classes == 1:
        cause = f"has only one class, {labels.values[0]!r:.60}, so there is nothing to learn"
    elif len(numbers) == classes > FEW and (scattered or any(number % 1 for number in numbers)):
        cause = f"looks continuous, with {classes:,} different numbers. Put them into classes first"
    elif classes > max(FEW, rows / 2):
        cause = f"has {classes:,} different values in {rows:,} rows, as if it were continuous or a name"
    elif classes > MAX_CLASSES:
        cause = f"has {classes:,} classes; the limit is {MAX_CLASSES:,}"
    else:
        return
    raise InputError(f"the target {column!r} {cause}.", file=table.name)


def check_leaks(frame: pd.DataFrame, labels: Coded, wanted: Sequence[str]) -> Iterator[str]:
    """Refuse a column that is the target, and warn of one that renames it.

    The `wanted` columns are those that the user asked for by name.
    """
    if len(frame) <= FEW:
        return
    for name in (name for name in frame.columns if name not in wanted):
        column = frame[name]
        if _pairs_off(column.iloc[:1000], labels.codes[:1000]) and _pairs_off(column, labels.codes):
            cells = column.iloc[np.unique(labels.codes, return_index=True)[1]].tolist()
            if cells == list(map(read_cell, labels.values)):
                raise InputError(
                    f"the column {name!r} copies the target, so the certificate would say nothing of rows "
                    f"whose label is unknown. Leave it out with --ignore {name!r}."
                )
            yield (
                f"The column {name!r} is the target under other names. Unless it is known before the label "
                f"is, leave it out with --ignore {name!r}."
            )


def check_cells(frame: pd.DataFrame, lines: Indices) -> Iterator[str]:
    """Warn of a column that the model cannot read as its author may have meant."""
    for name, column in frame.items():
        if column.dtype == object:
            texts = np.array([isinstance(cell, str) for cell in column.to_numpy()])
            row = int(texts.argmax())
            yield (
                f"The column {name!r} has numbers, but {texts.sum():,} of its cells are text and are taken "
                f"as categories, such as {column.iloc[row]!r:.40} on line {lines[row]}."
            )
        elif column.dtype != float and (count := len(column.cat.categories)) > MAX_CATEGORIES:
            yield (
                f"The column {name!r} has {count:,} different texts, such as "
                f"{column.cat.categories[0]!r:.40}. They are taken as categories, of which the model "
                f"knows the {MAX_CATEGORIES} commonest."
            )


def _pairs_off(column: pd.Series, codes: Any) -> bool:
    return np.array_equal(pd.factorize(column, use_na_sentinel=False)[0], pd.factorize(codes)[0])


def _feature(table: Table, column: str, decimal: str | None) -> Any:
    numbers, rest = table.numbers(column, decimal)
    if rest is None:
        return numbers
    cells = [read_cell(value) for value in rest.values]
    parsed = np.array([np.nan if isinstance(cell, str) else cell for cell in cells])[rest.codes]
    numbers = np.where(np.isnan(numbers), parsed, numbers)
    if not any(isinstance(cell, str) for cell in cells):
        return numbers
    if decimal is None:
        _refuse_commas(table, column, rest)
    texts = recoded(
        Coded(rest.codes, [cell if isinstance(cell, str) else None for cell in cells]), lambda text: text
    )
    names = [text for text in texts.values if text is not None]
    is_text = texts.codes < len(names)
    if np.isnan(numbers).all():
        return pd.Categorical.from_codes(np.where(is_text, texts.codes, -1), pd.Index(names, dtype=object))
    return pd.Series(np.where(is_text, np.array(texts.values, object)[texts.codes], numbers), dtype=object)


def _refuse_commas(table: Table, column: str, rest: Coded) -> None:
    """Refuse a column whose texts are mostly numbers with a comma, which could mean either of two things."""
    commas = rows_with(rest, lambda text: text and _NUMBER_WITH_COMMA.fullmatch(text))
    if 2 * commas.sum() > rows_with(rest, lambda text: isinstance(read_cell(text), str)).sum():
        row = int(commas.argmax())
        raise table.error(
            row,
            f"the number {rest.values[rest.codes[row]]!r} in {column!r} has a comma. Pass --decimal , if "
            "that is the decimal mark, or --decimal . if it is not.",
        )
