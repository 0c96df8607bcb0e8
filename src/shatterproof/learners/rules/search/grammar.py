"""What each pool holds besides the results of every `Use`, what its members cost, and which are kept."""

from collections.abc import Callable
from math import log2

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.text import UNITS, Rows, is_number
from shatterproof.traces import Mask

# Pools of constants, with their bits. Large constants cost more because they tie a rule to one length.
CONSTANTS: dict[str, dict[int | str, float]] = {
    "zero": {0: 0.25},
    "skips": {0: 0.25, 1: 2, 2: 3.25, 3: 4.5, 4: 5.5, 5: 6.25, 6: 7, 7: 7.5},
    "offsets": {1: 1.5, 2: 3.5, 3: 5.5},
    "periods": {2: 1, 3: 3, 4: 4},
    "thresholds": {
        0: 3,
        1: 4,
        10: 4,
        2: 6,
        5: 7,
        3: 8,
        4: 9,
        100: 8,
        50: 9,
        20: 9,
        6: 10,
        7: 10,
        8: 10,
        9: 10,
    },
    "odd_thresholds": dict.fromkeys(range(11, 100), 13),
    "numbers": {1: 2, 2: 2.5, 10: 3, 3: 4, 4: 6, 5: 6, 6: 7, 7: 7, 8: 7, 9: 7, 100: 7},
    "shifts": {0: 0, 1: 1.5, -1: 2, 2: 3.5, -2: 4},
    "no_follower": {"": 0},
}
UNIT_POOLS = {
    "units": list(UNITS),
    "neighbours": ["value", "character", "field", "visible piece", "digit or letter", "number", "figure"],
    "item": ["value"],
    "items": ["value", "listed value", "character in the field"],
    "runs": ["run of equal characters"],
}
# Pools that take in other pools whole.
INCLUDES = {
    "starts": "origins segments anchors",
    "ends": "origins segments anchors",
    "earlier_ends": "ends",
    "counters": "counts strides",
    "steps": "counters paces",
    "spellings": "zero spelled",
    "keys": "fixed_reads moving_reads",
    "indices": "keys",
    "amounts": "fixed_reads",
    "followers": "keys",
    "limits": "thresholds fixed_reads",
    "reads": "fixed_reads moving_reads found_reads",
    "values": "reads counters steps sizes lengths distances tallies",
    "numbers": "values letter_numbers digit_worths",
    "terms": "numbers",
    "compared": "values",
}
SURCHARGES = {("values", "counters"): 1.5, ("values", "steps"): 3.0, ("followers", "keys"): 2.0}


def _unevenness(rows: Rows, counts: Array) -> Array:
    """Bits for counters that do not go 0, 1, 2, ...: those that count the steps of this site do."""
    ordered = np.sort(np.maximum(counts, 0), axis=1)
    kinds = 1 + np.count_nonzero(np.diff(ordered, axis=1), axis=1)
    least, span = ordered[:, 0], ordered[:, -1] - ordered[:, 0] + 1
    return np.round(6 * np.log2(np.maximum(1, least) * (span / kinds) ** 2 * np.maximum(1, span / 12))) / 4  # type: ignore[no-any-return]


def _mixedness(rows: Rows, places: Array) -> Array:
    """Bits for heads that land now on data and now on the template, which only chance makes useful."""
    return k.mixedness(rows.text.positions, rows.text.shapes, rows.table, places)


PRIORS = {
    "counters": _unevenness,
    "spots": _mixedness,
    "pointers": _mixedness,
    "parallels": _mixedness,
    "beside": _mixedness,
    "found": _mixedness,
    "entries": _mixedness,
    "beside_found": _mixedness,
}


def _varies(rows: Rows, values: Array) -> Mask:
    return (values != values[:, :1]).any(axis=1)  # type: ignore[no-any-return]


def _share(truths: Mask) -> Array:
    return np.count_nonzero(truths, axis=1) / truths.shape[1]  # type: ignore[no-any-return]


def _numeric(rows: Rows, values: Array) -> Mask:
    numbers = _share(is_number(values))
    return (numbers > 0) & (numbers + _share(values == BLANK) >= 0.7)


def _data(rows: Rows, values: Array) -> Mask:
    return _varies(rows, np.where(values == BLANK, values.max(axis=1, keepdims=True), values))


FILTERS: dict[str, Callable[[Rows, Array], Mask]] = {
    "starts": lambda rows, places: _share((places >= 0) & (places < rows.now)) > 0,
    "ends": lambda rows, places: _share(places > rows.start) > 0,
    "earlier_ends": lambda rows, places: _share(places < rows.now) > 0,
    "letter_numbers": _data,
    "digit_worths": lambda rows, worths: (_share(worths >= 10) > 0.1) & (_share(worths // 10 == 0) > 0.2),
    "amounts": lambda rows, values: _numeric(rows, values) & _data(rows, values),
    "found": lambda rows, places: _share(places >= 0) > 0.125,
    "looked_up": lambda rows, places: _share(places >= 0) > 0.3,
    "record_ends": lambda rows, places: _share(places >= 0) > 0.3,
    "keys": lambda rows, values: _data(rows, values) & (_share(values == BLANK) <= 0.6),
    "counts": _varies,
    "counters": _varies,
    "spelled": _varies,
    "limits": lambda rows, values: _share(is_number(values)) > 0.9,
    "indices": _numeric,
    "numbers": _numeric,
    "compared": _data,
}


def constant_bits(text: str | None, landmarks: dict[str, float]) -> float:
    """Return the bits of a constant that a rule writes or tests for."""
    if not text:
        return 1
    if text in landmarks:
        return min(4, 1 + landmarks[text])
    if text.isascii() and text.isdecimal() and len(text) < 3:
        return 2 + 2.5 * log2(1 + int(text))
    return 3 + 5 * len(text)
