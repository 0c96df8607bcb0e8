"""What one cell of a table means. It depends on that cell alone, never on the type of its column."""

import re
from math import nan
from numbers import Real
from unicodedata import normalize

_SHEET_ERRORS = ("#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!")
MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "<na>", *_SHEET_ERRORS})  # in any letter case
_AMOUNT = r"(?:\d{1,3}(?: \d{3})+|\d+)(?:\.\d+)?"
_LEDGER = re.compile(rf"(?P<plus>{_AMOUNT})|-{_AMOUNT}|{_AMOUNT}-|\({_AMOUNT}\)")
_TRUTHS = {"true": 1.0, "false": 0.0}


def read_cell(cell: object) -> float | str:
    """Return a cell as a number, as NaN if it is missing, or else as the name of a category.

    >>> [read_cell(cell) for cell in (" 2.5", "TRUE", "NA", None, " red ", "1_000")]
    [2.5, 1.0, nan, nan, 'red', '1_000']
    >>> [read_cell(cell) for cell in ("1 200", "(2.5)", "3-", "1 2")]
    [1200.0, -2.5, -3.0, '1 2']
    """
    if isinstance(cell, float | Real):
        return float(cell)
    text = "" if cell is None else normalize("NFKC", str(cell)).replace("\N{MINUS SIGN}", "-").strip()
    if text.lower() in MISSING:
        return nan
    try:
        return text if "_" in text else float(text)
    except ValueError:
        if amount := _LEDGER.fullmatch(text):
            return float(text.strip("-()").replace(" ", "")) * (1 if amount["plus"] else -1)
        return _TRUTHS.get(text.lower(), text)
