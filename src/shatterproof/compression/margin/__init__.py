"""The separator of least norm, confirmed in integers, or a proof that there is none.

The problem is to minimise ``|v|^2`` subject to ``row @ v >= 1`` for every row. Floats propose which
rows matter, and exact arithmetic decides.
"""

from shatterproof.compression.margin.matrix import minimum_norm
from shatterproof.compression.margin.outcomes import Optimum, Outcome, Refutation, Separator, Undecided
from shatterproof.compression.margin.solver import MAX_COLUMNS, Constraints, solve

__all__ = [
    "MAX_COLUMNS",
    "Constraints",
    "Optimum",
    "Outcome",
    "Refutation",
    "Separator",
    "Undecided",
    "minimum_norm",
    "solve",
]
