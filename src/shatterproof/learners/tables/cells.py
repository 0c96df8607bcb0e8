"""What one cell of a table means. It depends on that cell alone, never on the type of its column."""

from math import nan
from numbers import Real
from unicodedata import normalize

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"})  # in any letter case
_TRUTHS = {"true": 1.0, "false": 0.0}


def read_cell(cell: object) -> float | str:
    """Return a cell as a number, as NaN if it is missing, or else as the name of a category.

    >>> [read_cell(cell) for cell in (" 2.5", "TRUE", "NA", None, " red ", "1_000")]
    [2.5, 1.0, nan, nan, 'red', '1_000']
    """
    if isinstance(cell, float | Real):
        return float(cell)
    text = "" if cell is None else normalize("NFKC", str(cell)).replace("\N{MINUS SIGN}", "-").strip()
    if text.lower() in MISSING:
        return nan
    try:
        return text if "_" in text else float(text)
    except ValueError:
        return _TRUTHS.get(text.lower(), text)
