"""Traces of bits, packed 16 to a word. Windows are read from the words and never listed."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from shatterproof.errors import InputError
from shatterproof.learners.linear import _kernels
from shatterproof.learners.linear._vectors import BLOCK
from shatterproof.learners.linear.rule import Rule, lead_words
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Texts, TextsLike

TOKENS_PER_CALL = 1 << 24  # after which a compiled loop returns so that Ctrl-C is seen
_NO_BIT = 255
_PUNCTUATION = "".join(symbol for symbol in map(chr, range(128)) if not symbol.isalnum())


class Column(NamedTuple):
    """Prompts or chains, a byte a token. The rows of an array of bytes are not copied, nor given offsets."""

    tokens: NDArray[np.uint8]
    offsets: Indices  # unused unless `stride` is 0
    stride: int
    zero: int  # the token that stands for 0; the next one stands for 1

    @classmethod
    def of(cls, texts: TextsLike, name: str) -> Self:
        """Take a matrix of numbers, a trace a row, or strings. `name` is for error messages."""
        if is_matrix(texts):
            matrix = np.asarray(texts)
            offsets = np.zeros(0 if matrix.shape[1] else len(matrix) + 1, np.int64)
            return cls(_read_only(_as_bytes(matrix).ravel()), offsets, matrix.shape[1], 0)
        packed = Texts.of(texts, name)
        offsets = np.require(packed.offsets, np.int64, ["C", "W"])
        return cls(_read_only(_as_bytes(packed.tokens)), offsets, 0, ord("0"))

    @property
    def traces(self) -> int:
        """How many texts there are."""
        return len(self.tokens) // self.stride if self.stride else len(self.offsets) - 1

    @property
    def length_range(self) -> tuple[int, int]:
        """The lengths of the shortest and the longest text."""
        if self.stride or not self.traces:
            return self.stride, self.stride
        lengths = np.diff(self.offsets)
        return int(lengths.min()), int(lengths.max())

    def start(self, trace: int) -> int:
        """How many tokens come before this text."""
        return int(trace * self.stride if self.stride else self.offsets[trace])

    def text(self, trace: int) -> str:
        """One text, for a message."""
        tokens = self.tokens[self.start(trace) : self.start(trace + 1)]
        if not self.zero:
            tokens = np.where(tokens <= 9, tokens + ord("0"), _NO_BIT).astype(np.uint8)
        return tokens.tobytes().decode("ascii", "replace")


def is_matrix(texts: Any) -> bool:
    """Whether these are numbers with a trace a row, rather than strings."""
    return isinstance(texts, np.ndarray) and texts.ndim == 2 and texts.dtype.kind in "biuf"


def _as_bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    if values.itemsize == 1:
        return np.ascontiguousarray(values).view(np.uint8)
    with np.errstate(invalid="ignore"):
        narrow = values.astype(np.uint8, order="C")
    narrow[narrow != values] = _NO_BIT
    return narrow


def _read_only(tokens: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Numba compiles apart for arrays that can and cannot be written, so give it one kind."""
    view = tokens.view()
    view.flags.writeable = False
    return view


class PackedTraces:
    """Prompts with their chains, or with room for them."""

    def __init__(self, prompts: Column, chains: Column, window: int) -> None:
        """Pack the prompts alone."""
        self.prompts, self.chains, self.window = prompts, chains, window
        self.words = np.zeros(
            len(self) * (lead_words(window) + 1) + len(chains.tokens) // BLOCK + 1, np.uint16
        )
        self._flaws = np.zeros(len(self), np.int64)  # 1 more than the position that a third symbol spoils
        layout = chains._replace(tokens=_read_only(chains.tokens))
        self._flawed = _kernels.pack_prompts(prompts, layout, lead_words(window), self.words, self._flaws)

    @classmethod
    def of(cls, prompts: TextsLike, chains: TextsLike, window: int) -> Self:
        """Pack whole traces."""
        columns = Column.of(prompts, "prompts"), Column.of(chains, "chains")
        if columns[0].traces != columns[1].traces:
            raise InputError("there are {} prompts but {} chains.".format(*(part.traces for part in columns)))
        self = cls(*columns, window)
        self._flawed |= _kernels.pack_chains(self.chains, lead_words(window), self.words, self._flaws)
        return self

    def __len__(self) -> int:
        return self.prompts.traces

    def require_bits(self, lines: Indices | None = None) -> None:
        """Refuse traces with a third symbol. The message quotes it, since the ladder shuffles indices."""
        if not self._flawed:
            return
        trace = int(np.flatnonzero(self._flaws)[0])
        prompt, chain = self.prompts.text(trace), self.chains.text(trace)
        in_prompt = prompt.rstrip(_PUNCTUATION).strip("01")
        name, text = ("prompt", prompt) if in_prompt else ("chain", chain)
        end = len(text) - len(text.lstrip("01")) + 1
        raise InputError(
            f"the linear learner reads only the bits 0 and 1, but a {name} has "
            f"{text[end - 1]!r} after {'...' * (end > 21)}{text[max(0, end - 21) : end - 1]!r}. "
            "The rule and window learners read any symbols.",
            line=None if lines is None else int(lines[trace]),
        )

    def rows(self, places: list[tuple[int, int]]) -> NDArray[np.int64]:
        """The constraints of the tokens at these traces and positions."""
        lead, rows = lead_words(self.window), np.empty((len(places), self.window + 1), np.int8)
        for row, (trace, position) in zip(rows, places, strict=True):
            word = _kernels.chain_word(trace, self.chains.start(trace), lead)
            _kernels.write_row(self.words.view(np.uint8), BLOCK * word + position, row)
        return rows.astype(np.int64)

    def first_mistakes(self, rule: Rule) -> Indices:
        """For each trace, the first token that the rule does not give, or -1."""
        mistakes, cursor = np.full(len(self), -1), np.zeros(2, np.int64)
        found, none = np.empty((min(len(self), 1 << 14), 2), np.int64), np.zeros(len(self), np.bool_)
        while cursor[0] < len(self):
            outputs = found, np.zeros((0, 0), np.int8), np.zeros(0, np.uint64)
            count, _ = _kernels.scan(self.words, self.chains, none, rule, cursor, TOKENS_PER_CALL, *outputs)
            mistakes[found[:count, 0]] = found[:count, 1]
        if self._flawed:
            flaw_first = (self._flaws > 0) & ((mistakes < 0) | (self._flaws <= mistakes))
            mistakes[flaw_first] = self._flaws[flaw_first] - 1
        return mistakes

    def generate(self, rule: Rule) -> None:
        """Fill in the chains."""
        cursor, chains = np.zeros(2, np.int64), self.chains
        with progress_bar("generating", len(chains.tokens), "token") as bar:
            while (done := chains.start(cursor[0]) + cursor[1]) < len(chains.tokens):
                bar.update(done - bar.n)
                _kernels.generate(self.words, chains, rule, cursor, TOKENS_PER_CALL)
