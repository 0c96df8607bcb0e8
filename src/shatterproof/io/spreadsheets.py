"""Cells of a CSV file that stay text when a spreadsheet opens it."""

import re

from shatterproof.certification.matching import is_number

_FORMULA = re.compile(r" *(?:[=@\t\r]|[-+].)", re.DOTALL)


def not_a_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate.

    >>> [not_a_formula(cell) for cell in ("=1+1", "-2", "-A1", "-")]
    ["'=1+1", '-2', "'-A1", '-']
    """
    return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell) else cell
