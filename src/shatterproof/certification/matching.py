"""When a prediction that is written in a file equals a label, and which pairs did not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from shatterproof.traces import Indices

MATCHING_RULE = "as text less its surrounding spaces, or as a number (1 equals 1.0, but 2,125 is not 2125)"

_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+][0-9]{1,3})?")
_LOOSE = re.compile(r"[\W_]+")


def canonical(cell: str | None) -> str | None:
    """Write a cell so that two match if and only if they are written alike. An empty one is None.

    A number with leading zeros, or an unsigned exponent, is more likely a code, and stays text.

    >>> [canonical(cell) for cell in (" 1.0", "+1", "2.50e+3", "0011", "12e3", "2,125", "<=50K.", " ")]
    ['1', '1', '2500', '0011', '12e3', '2,125', '<=50K.', None]
    """
    text = (cell or "").strip()
    if not _NUMBER.fullmatch(text):
        return text or None
    plain = f"{Decimal(text):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return "0" if plain == "-0" else plain


def is_number(label: str) -> bool:
    """Whether a label is matched by its value."""
    return bool(_NUMBER.fullmatch(label))


@dataclass(frozen=True, slots=True, kw_only=True)
class Mismatch:
    """A label, a prediction that is not it, and the rows that have this pair."""

    label: str
    prediction: str | None
    rows: int
    first_line: int

    @property
    def in_form_only(self) -> bool:
        """Whether the two differ only in letter case, spaces or punctuation, a number's own apart."""
        if self.prediction is None or (is_number(self.label) and is_number(self.prediction)):
            return False
        bare = [
            _LOOSE.sub("", re.sub("[<>]", _spelled, normalize("NFKC", text))).casefold()
            for text in (self.label, self.prediction)
        ]
        return bare[0] == bare[1] != ""


def count_mismatches(
    labels: tuple[NDArray[Any], Sequence[Any]],
    predictions: tuple[NDArray[Any], Sequence[Any]],
    lines: Indices,
    most: int | None,
) -> list[Mismatch]:
    """Return the `most` commonest pairs among some wrong rows. Each column is (codes, values)."""
    (label_codes, label_values), (codes, values) = labels, predictions
    pairs = label_codes.astype(np.int64) * len(values) + codes
    _, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    order = np.lexsort((firsts, -counts))[:most]
    return [
        Mismatch(
            label=str(label_values[label_codes[row]]),
            prediction=None if values[codes[row]] is None else str(values[codes[row]]),
            rows=int(count),
            first_line=int(lines[row]),
        )
        for row, count in zip(firsts[order], counts[order], strict=True)
    ]


def _spelled(sign: re.Match[str]) -> str:
    return "below" if sign[0] == "<" else "above"
