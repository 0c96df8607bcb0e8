"""Many texts held as one flat array of tokens with offsets, and traces as pairs of such texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from shatterproof.errors import InputError

type Indices = NDArray[np.int64]
type Mask = NDArray[np.bool_]
type TextsLike = Iterable[str] | NDArray[Any]

_CODECS = {1: "latin-1", 4: "utf-32-le"}  # by bytes per token; both store the code point itself
_BLOCK = 1 << 20  # tokens moved at once, which bounds the memory that index arrays take


class Texts(Sequence[str]):
    """A read-only sequence of strings. Text ``i`` is ``tokens[offsets[i]:offsets[i + 1]]``.

    Tokens are Unicode code points, one byte each where they all fit and four bytes otherwise.

    >>> texts = Texts.of(["1+1=", "", "20+3="])
    >>> texts[2], texts.lengths.tolist(), texts[:2] == ["1+1=", ""]
    ('20+3=', [4, 0, 5], True)
    """

    __slots__ = ("offsets", "tokens")

    def __init__(self, tokens: NDArray[np.unsignedinteger[Any]], offsets: Indices) -> None:
        self.tokens = tokens
        self.offsets = offsets

    @classmethod
    def of(cls, texts: TextsLike, name: str = "texts") -> Texts:
        """Pack strings, or a 2-D array of digits with one text a row. `name` is for error messages."""
        if isinstance(texts, Texts):
            return texts
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise InputError(f"{name} must be a list of strings, not one {type(texts).__name__}.")
        if isinstance(texts, np.ndarray) and texts.ndim == 2 and texts.dtype.kind in "biuf":
            return cls._of_digits(texts, name)
        strings = list(texts)
        try:
            joined = "".join(strings)
        except TypeError:
            index, item = next((i, s) for i, s in enumerate(strings) if not isinstance(s, str))
            raise InputError(f"{name}[{index}] is {item!r:.40}, not a string.") from None
        width = 1 if joined.isascii() or max(joined) <= "\xff" else 4
        tokens = np.frombuffer(joined.encode(_CODECS[width], "surrogatepass"), f"<u{width}")
        return cls(tokens, _offsets(np.fromiter(map(len, strings), np.int64, len(strings))))

    @classmethod
    def _of_digits(cls, digits: NDArray[Any], name: str) -> Texts:
        if digits.size and not (0 <= digits.min() <= digits.max() <= 9):
            raise InputError(f"{name} is an array, so its tokens must be the digits 0 to 9.")
        if digits.dtype.kind == "f" and (digits % 1).any():
            raise InputError(f"{name} is an array with fractions in it; its tokens must be whole digits.")
        tokens = digits.astype(np.uint8, order="C").ravel()
        tokens += ord("0")
        return cls(tokens, np.arange(len(digits) + 1, dtype=np.int64) * digits.shape[1])

    @property
    def lengths(self) -> Indices:
        """The number of tokens in each text."""
        return np.diff(self.offsets)

    def take(self, indices: Indices) -> Texts:
        """Return the texts at `indices`, in that order."""
        return self.cut(self.offsets[:-1][indices], self.offsets[1:][indices])

    def cut(self, starts: Indices, stops: Indices) -> Texts:
        """Return the texts that run from each of `starts` to each of `stops` in the flat array."""
        lengths = stops - starts
        offsets = _offsets(lengths)
        tokens = np.empty(offsets[-1], self.tokens.dtype)
        for first, last in blocks(offsets):
            shifts = np.repeat(starts[first:last] - offsets[first:last], lengths[first:last])
            shifts += np.arange(offsets[first], offsets[last])
            tokens[offsets[first] : offsets[last]] = self.tokens[shifts]
        return Texts(tokens, offsets)

    def _decode(self, start: int, stop: int) -> str:
        return self.tokens[start:stop].tobytes().decode(_CODECS[self.tokens.itemsize], "surrogatepass")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Texts: ...
    def __getitem__(self, index: int | slice | Sequence[int] | NDArray[Any]) -> str | Texts:
        if isinstance(index, int | np.integer):
            return self._decode(self.offsets[:-1][index], self.offsets[1:][index])
        return self.take(np.arange(len(self))[index])

    def __iter__(self) -> Iterator[str]:
        for first, last in blocks(self.offsets):
            text = self._decode(self.offsets[first], self.offsets[last])
            bounds = (self.offsets[first : last + 1] - self.offsets[first]).tolist()
            yield from (text[start:stop] for start, stop in pairwise(bounds))

    def __add__(self, other: Iterable[str]) -> list[str]:
        return [*self, *other]

    def __radd__(self, other: Iterable[str]) -> list[str]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Texts | list | tuple) else NotImplemented

    def __repr__(self) -> str:
        shown = ", ".join(repr(text) for text in self[:3])
        return f"Texts([{shown}{f', ... {len(self)} in all' if len(self) > 3 else ''}])"


@dataclass(frozen=True, slots=True)
class Traces:
    """Prompts and the chains that follow them. Traces from a file also say where each came from."""

    prompts: Texts
    chains: Texts
    lines: Indices | None = None  # the first line of each record, counted from 1
    layout: str = ""  # how records were split, in words
    groups: NDArray[Any] | None = None  # of each record, where several were drawn together

    @classmethod
    def of(cls, prompts: TextsLike, chains: TextsLike) -> Traces:
        """Pack and pair up prompts and chains."""
        traces = cls(Texts.of(prompts, "prompts"), Texts.of(chains, "chains"))
        if len(traces.prompts) != len(traces.chains):
            raise InputError(
                f"there are {len(traces.prompts)} prompts but {len(traces.chains)} chains: "
                "each prompt needs exactly one chain."
            )
        return traces

    def take(self, indices: Indices) -> Traces:
        """Return the traces at `indices`, in that order."""
        lines, groups = (None if marks is None else marks[indices] for marks in (self.lines, self.groups))
        return Traces(self.prompts.take(indices), self.chains.take(indices), lines, self.layout, groups)

    def __len__(self) -> int:
        return len(self.prompts)


def blocks(offsets: Indices, tokens: int = _BLOCK) -> Iterator[tuple[int, int]]:
    """Cut texts into consecutive ranges ``(first, last)`` that hold about `tokens` tokens each."""
    cuts = np.searchsorted(offsets, np.arange(tokens, offsets[-1], tokens)).tolist()
    return pairwise(sorted({0, *cuts, len(offsets) - 1}))


def _offsets(lengths: Indices) -> Indices:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
