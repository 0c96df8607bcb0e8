"""Stable base schemes for any finite class, for the chain class, and for products."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from shatterproof.classes.automata import code_word
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.generators import Generator, GeneratorClass
from shatterproof.compression.lifting import BaseScheme, kernel_of
from shatterproof.compression.pairs import Pair
from shatterproof.errors import InputError
from shatterproof.traces import Indices
lazy from shatterproof.dimensions.littlestone import littlestone_dimension


class LittlestoneScheme(BaseScheme):
    """Keep the pairs on which Littlestone's optimal online learner errs, taking the least mistake each time.

    That learner predicts the token whose generators have the largest Littlestone dimension L, so a mistake
    lowers L and the size is L. With `halving` it follows the most generators instead, which needs no search,
    and the size is ``log2 |F|``. So it does if the prompts are not complete or there are over two tokens.
    """

    def __init__(self, generators: GeneratorClass, *, halving: bool = False) -> None:
        if not isinstance(generators, GeneratorClass):
            raise InputError("the Littlestone scheme needs a GeneratorClass, such as generator_class makes.")
        self.generators, self.window, self.halving = generators, generators.window, halving
        exact = not halving and generators.complete and len(generators.alphabet) == 2
        self._table = generators.base_class().matrix if exact else None
        self._littlestone = lru_cache(maxsize=1024)(self._find_littlestone)

    @cached_property
    def size(self) -> int:
        everyone = np.arange(len(self.generators))
        return len(everyone).bit_length() - 1 if self._table is None else self.strength(everyone)

    def strength(self, rows: Indices) -> int:
        """Rank a set of generators, for the vote on a token."""
        return len(rows) if self._table is None else self._littlestone(rows.tobytes())

    def _find_littlestone(self, rows: bytes) -> int:
        assert self._table is not None
        found = littlestone_dimension(FiniteClass(self._table[np.frombuffer(rows, np.int64)]))
        if found.stopped == "interrupt":  # a lower bound in place of the size would void the certificate
            raise KeyboardInterrupt
        if found.value is None:
            raise InputError("this class is too large for an exact Littlestone dimension: pass halving=True.")
        return found.value

    def compress(self, pairs: Sequence[Pair]) -> list[Pair]:
        kernel: list[Pair] = []
        while True:
            predict = self.reconstruct(kernel)
            mistake = next((pair for pair in pairs if predict(pair.text) != pair.token), None)
            if mistake is None or not len(self.generators.fitting([*kernel, mistake])):
                return kernel
            kernel.append(mistake)

    def reconstruct(self, kernel: Sequence[Pair]) -> Generator:
        return _OnlineLearner(self, self.generators.fitting(kernel))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the settings without the caches, so that a sweep can send the scheme and know it again."""
        return partial(type(self), halving=self.halving), (self.generators,)

    def __repr__(self) -> str:
        return f"LittlestoneScheme({self.generators!r}{', halving=True' * self.halving})"


@dataclass(frozen=True, slots=True, eq=False)
class _OnlineLearner:
    scheme: LittlestoneScheme
    rows: Indices

    def __call__(self, text: str) -> str:
        generators = self.scheme.generators
        codes = generators.column(text)[self.rows]
        if codes.min() == codes.max():
            return generators.alphabet[codes[0]]
        later_first = np.unique(codes)[::-1]  # ties go to the later token
        return generators.alphabet[
            max(later_first, key=lambda c: self.scheme.strength(self.rows[codes == c]))
        ]

    def __str__(self) -> str:
        return f"the online learner's choice among the {len(self.rows):,} generators that fit the kernel"


@dataclass(frozen=True)
class ChainScheme(BaseScheme):
    """Keep the longest text that is followed by a 1. It has size 1, for the chain class and for any F(N)."""

    @property
    def size(self) -> int:
        return 1

    def compress(self, pairs: Sequence[Pair]) -> list[Pair]:
        ones = [pair for pair in pairs if pair.token == "1"]
        return [max(ones, key=lambda pair: len(pair.text))] if ones else []

    def reconstruct(self, kernel: Sequence[Pair]) -> Generator:
        return _Continuation("".join(kernel[0]) if kernel else "")


@dataclass(frozen=True, slots=True)
class _Continuation:
    string: str

    def __call__(self, text: str) -> str:
        return (
            self.string[len(text)] if len(text) < len(self.string) and self.string.startswith(text) else "0"
        )

    def __str__(self) -> str:
        return f"the next token of {self.string!r} after a prefix of it, and otherwise 0"


@dataclass(frozen=True)
class ProductScheme(BaseScheme):
    """Run one scheme in each part of a `product_class`. The sizes add."""

    parts: Sequence[BaseScheme]

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def _inner(self, part: int, pairs: Sequence[Pair]) -> dict[Pair, Pair]:
        """Map each pair as this part sees it to the least pair that it stands for."""
        word, window = code_word(part), self.parts[part].window
        ours = (pair for pair in reversed(pairs) if pair.text.startswith(word))
        return {Pair(_shown(pair.text[len(word) :], window), pair.token): pair for pair in ours}

    def compress(self, pairs: Sequence[Pair]) -> list[Pair]:
        kernel = []
        for i, part in enumerate(self.parts):
            inner = self._inner(i, pairs)
            kernel += [inner[pair] for pair in kernel_of(part, sorted(inner))]
        return kernel

    def reconstruct(self, kernel: Sequence[Pair]) -> Generator:
        rebuilt = [part.reconstruct(sorted(self._inner(i, kernel))) for i, part in enumerate(self.parts)]
        return _Dispatch(rebuilt, [part.window for part in self.parts])


@dataclass(frozen=True, slots=True)
class _Dispatch:
    generators: Sequence[Generator]
    windows: Sequence[int | None]

    def __call__(self, text: str) -> object:
        part = text.find("1")
        if 0 <= part < len(self.generators) and text.startswith(code_word(part)):
            return self.generators[part](_shown(text[part + 1 :], self.windows[part]))
        return "0"

    def __str__(self) -> str:
        return "; ".join(f"after {code_word(i)}, {generator}" for i, generator in enumerate(self.generators))


def _shown(text: str, window: int | None) -> str:
    return text if window is None else text[-window:]
