"""The tokens of packed traces as constraints for the solver, found by scanning round and round."""

import numpy as np

from shatterproof.compression.margin import Separator
from shatterproof.compression.margin.outcomes import Rows
from shatterproof.learners.linear import _kernels
from shatterproof.learners.linear.packed import TOKENS_PER_CALL, PackedTraces
from shatterproof.learners.linear.rule import Rule
from shatterproof.traces import Indices, Mask


class Windows:
    """A token's constraint is its window followed by a 1, negated if the token is a zero."""

    def __init__(
        self, traces: PackedTraces, left_out: Mask | None = None, *, first: int = 0, repeats: bool = False
    ) -> None:
        """Start reading at the trace `first`. With `repeats`, a search may return equal constraints."""
        self._repeats = repeats
        self.traces, self.columns, self.tokens = traces, traces.window + 1, len(traces.chains.tokens)
        self.read = 0  # tokens, by all the searches so far
        self._left_out = np.zeros(len(traces), np.bool_) if left_out is None else left_out
        self._cursor, self._longest = np.array([first, 0], np.int64), max(1, traces.chains.length_range[1])

    def places(self, names: Indices) -> list[tuple[int, int]]:
        """Turn the names of constraints into pairs of trace and position."""
        return [divmod(name, self._longest) for name in names.tolist()]

    def violated(self, separator: Separator, most: int, reach: int | None) -> tuple[Indices, Rows]:
        """Read on from where the last search stopped, until `most` constraints are found."""
        words, chains, rule = self.traces.words, self.traces.chains, Rule.with_margin(separator)
        found, rows = np.empty((most, 2), np.int64), np.empty((most, self.columns), np.int8)
        seen, count = np.zeros(0 if self._repeats else 1 << (4 * most).bit_length(), np.uint64), 0
        stop = self.read + (self.tokens if reach is None else min(reach, self.tokens))
        while count < most and (step := min(TOKENS_PER_CALL, stop - self.read)) > 0:
            outputs = found[count:], rows[count:], seen
            more, read = _kernels.scan(words, chains, self._left_out, rule, self._cursor, step, *outputs)
            count, self.read = count + more, self.read + read
            self._cursor[0] %= len(self.traces)
        return found[:count, 0] * self._longest + found[:count, 1], rows[:count]
