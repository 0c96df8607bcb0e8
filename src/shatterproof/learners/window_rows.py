"""Traces as the rows that a classifier reads: a window of characters, and the character after it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from shatterproof.traces import Indices, Texts, Traces, blocks

CELLS_AT_ONCE = 1 << 23
NOTHING = 0  # the code of an unseen character, of the places before a prompt, and as a label of the end

type Codes = NDArray[np.unsignedinteger[Any]]  # positions in the alphabet, counted from 1


def symbols_of(texts: Texts) -> Indices:
    """Return the code points that occur, in order."""
    parts = (texts.tokens[i : i + CELLS_AT_ONCE] for i in range(0, len(texts.tokens), CELLS_AT_ONCE))
    return np.unique(np.concatenate([np.zeros(0, np.int64), *(np.bincount(p).nonzero()[0] for p in parts)]))


def _encode(tokens: NDArray[Any], alphabet: Indices) -> Codes:
    table = np.zeros(
        max(int(tokens.max(initial=0)), int(alphabet.max(initial=0))) + 1, np.min_scalar_type(len(alphabet))
    )
    table[alphabet] = np.arange(1, len(alphabet) + 1)
    return np.take(table, tokens)


def last_codes(texts: Texts, alphabet: Indices, window: int) -> Codes:
    """The end of each text, as a row that is padded on the left."""
    stops = texts.offsets[1:]
    ends = texts.cut(np.maximum(texts.offsets[:-1], stops - window), stops)
    codes = np.zeros((len(texts), window), np.min_scalar_type(len(alphabet)))
    codes[np.arange(window) >= window - ends.lengths[:, None]] = _encode(ends.tokens, alphabet)
    return codes


def inflate(
    traces: Traces, alphabet: Indices, window: int, with_end: bool
) -> Iterator[tuple[Codes, Indices, Indices]]:
    """Yield, a batch at a time, rows of a window and its next token, with their traces and positions."""
    step = CELLS_AT_ONCE // max(8, window)
    for first, last in blocks(traces.chains.offsets + (window + 1) * np.arange(len(traces) + 1), 4 * step):
        part = traces.take(np.arange(first, last))
        counts = part.chains.lengths + with_end
        starts = part.chains.offsets[:-1] + (window + 1) * np.arange(len(part))
        stream = np.zeros(
            len(part.chains.tokens) + (window + 1) * len(part), np.min_scalar_type(len(alphabet))
        )
        stream[starts[:, None] + np.arange(window)] = last_codes(part.prompts, alphabet, window)
        owners = np.repeat(np.arange(len(part)), counts)
        positions = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        places = starts[owners] + positions
        stream[window + places[positions < part.chains.lengths[owners]]] = _encode(
            part.chains.tokens, alphabet
        )
        for i in range(0, len(places), step):
            batch = slice(i, i + step)
            yield (
                sliding_window_view(stream, window + 1)[places[batch]],
                first + owners[batch],
                positions[batch],
            )


def distinct_rows(rows: Codes) -> tuple[Codes, Indices]:
    """Return the distinct rows in order, and which of them each row is."""
    groups, size, base = np.zeros(len(rows), np.int64), 1, int(rows.max(initial=0)) + 1
    for column in rows.T:
        if size * base >= 2**63:
            values, groups = np.unique(groups, return_inverse=True)
            size = len(values)
        groups, size = groups * base + column, size * base
    values, groups = np.unique(groups, return_inverse=True)
    members = np.empty(len(values), np.int64)
    members[groups] = np.arange(len(rows))
    return rows[members], groups


def commonest(pairs: Codes, counts: Indices) -> tuple[Codes, Codes, int]:
    """Return the distinct windows, the commonest token after each, and how many have more than one."""
    windows, groups = distinct_rows(pairs[:, :-1])
    order = np.lexsort((-counts, groups))
    best = order[np.searchsorted(groups[order], np.arange(len(windows)))]
    return windows, pairs[best, -1], int(np.count_nonzero(np.bincount(groups) > 1))


def one_hot(windows: Codes, symbols: int) -> NDArray[np.float32]:
    """Give each place a column for each symbol."""
    marks = windows[:, :, None] == np.arange(1, symbols + 1, dtype=windows.dtype)
    return np.asarray(marks.reshape(len(windows), -1), np.float32)
