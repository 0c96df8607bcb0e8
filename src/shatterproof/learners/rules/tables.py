"""Tables: leaves that look up what to write by one to four values."""

from functools import lru_cache

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, MIX, Array
from shatterproof.learners.rules.expressions import operation
from shatterproof.learners.rules.leaves import quoted
from shatterproof.learners.rules.text import Rows, value_of
from shatterproof.traces import Indices, Texts

MOST_KEYS = 4
type Entries = tuple[tuple[tuple[str | None, ...], str], ...]  # (keys, output); None is a blank key


def joint_key(keys: list[Array]) -> Array:
    """Return one integer for each combination of values."""
    joint = keys[0]
    for key in keys[1:]:
        joint = (joint ^ joint >> 31) * MIX + key
    return joint


@lru_cache(maxsize=256)
def _sorted_entries(entries: Entries, keys: int) -> tuple[Array, Array, Texts]:
    """Return the joint keys in order, and the outputs as values and as texts, each with a blank added."""
    usable = [entry for entry in entries if len(entry[0]) == keys]
    joint = joint_key([np.array([value_of(key[i]) for key, _ in usable], np.int64) for i in range(keys)])
    order = np.argsort(joint, kind="stable")
    outputs = [usable[i][1] for i in order]
    return np.append(joint[order], 0), np.array([*map(value_of, outputs), BLANK]), Texts.of([*outputs, ""])


def _look_up(*inputs: Array | Entries) -> tuple[Indices, Array, Texts]:
    *keys, entries = inputs
    known, values, texts = _sorted_entries(entries, len(keys))  # type: ignore[arg-type]
    joint = joint_key(keys)  # type: ignore[arg-type]
    found = np.searchsorted(known[:-1], joint)
    return np.where(known[found] == joint, found, len(known) - 1), values, texts


def _write_entry(rows: Rows, *inputs: Array | Entries) -> Texts:
    found, _, texts = _look_up(*inputs)
    return texts.take(found[0])


def _table_words(*parts: str | Entries) -> str:
    *keys, entries = parts
    shown = (f"{' '.join(map(quoted, key))}: {quoted(output)}" for key, output in entries)  # type: ignore[str-unpack]
    return f"the entry for {' '.join(keys)} in {{{', '.join(shown)}}}"  # type: ignore[arg-type]


def _define_table(keys: int) -> None:
    def table(rows: Rows, *inputs: Array | Entries) -> Array:
        found, values, _ = _look_up(*inputs)
        return values[found]

    table.__name__ = f"table{keys}"
    operation("value " * keys + "-> value", _table_words, literal=Entries, write=_write_entry)(table)


for _keys in range(1, MOST_KEYS + 1):
    _define_table(_keys)
