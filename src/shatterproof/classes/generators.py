"""Next-token generators, and the classes of traces and of answers that a finite set of them induces.

A *generator* maps a text to one token, which is one character. Run for T steps from a prompt, it writes a
*trace* of T tokens, whose last token is its *answer*. Theorem numbers in this package are those of
Hanneke, Mehalel and Moran, "Sample complexity of autoregressive reasoning: chain-of-thought vs. end-to-end".
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.autoregressive import MAX_STEPS
from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import MAX_CELLS, FiniteClass
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar

type Generator = Callable[[str], Any]  # returns a character, or a digit as an int or a bool
type Codes = NDArray[np.uint8]  # tokens, as positions in an alphabet

BITS = "01"
MAX_TABLE = 1 << 25  # generators times prompts


def as_token(value: object) -> str:
    """Return what a generator gave as one character."""
    if isinstance(value, str) and len(value) == 1:
        return value
    if isinstance(value, Integral | np.bool_) and 0 <= int(value) <= 9:
        return str(int(value))
    raise InputError(f"a generator returned {value!r:.40}; it must return one character or one digit.")


def check_steps(steps: int) -> int:
    """Return a number of steps, refusing one that is not from 1 to the limit."""
    return check_count("steps", steps, least=1, most=MAX_STEPS)


def check_table(generators: float, prompts: float) -> None:
    """Refuse a class of generators that is too large to list, before any memory is spent on it."""
    if generators * prompts > MAX_TABLE:
        raise InputError(
            f"the class is too large to list: generators times prompts may be at most {MAX_TABLE:,}."
        )


def trace(generator: Generator, prompt: str, steps: int, window: int | None = None) -> str:
    """Return the `steps` tokens that `generator` appends to `prompt`, showing it the last `window` or all.

    >>> trace(lambda text: text.count("1") % 2, "1", steps=3)
    '100'
    """
    tokens, text = [], prompt
    for _ in range(steps):
        text = text if window is None else text[-window:]
        tokens.append(as_token(generator(text)))
        text += tokens[-1]
    return "".join(tokens)


class GeneratorClass(ABC):
    """A finite list of generators, with the prompts on which its dimensions are measured.

    Make one with `generator_class`, `named_generators` or a construction. ``F[i]`` is a generator.

    Attributes
    ----------
    alphabet
        The tokens. Arrays hold positions in this string.
    prompts
        The columns of the base, chain-of-thought and end-to-end classes.
    complete
        Whether every other text behaves as one of the prompts does. If not, a dimension measured on the
        prompts is only a lower bound on the dimension over all texts.
    window
        How many of a text's last tokens the generators read, or None if they may read it all.
    horizon
        A number of steps after which generators that have agreed so far agree for ever, or None if unknown.
    """

    alphabet: str = BITS
    prompts: Sequence[str]
    complete: bool = False
    window: int | None = None
    horizon: int | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def traces(self, prompt: str, steps: int) -> Codes:
        """Return every generator's trace from `prompt`, a generator a row."""

    def column(self, text: str) -> Codes:
        """Return every generator's next token after `text`."""
        return self.traces(text, 1)[:, 0]

    def next_token(self, row: int, text: str) -> str:
        """Return one generator's next token after `text`."""
        return self.alphabet[self.column(text)[row]]

    def fitting(self, pairs: Iterable[tuple[str, str]]) -> NDArray[np.int64]:
        """Return the rows of the generators that follow each text of `pairs` with its token."""
        rows = np.arange(len(self))
        for text, token in pairs:
            rows = rows[self.column(text)[rows] == self.code(token)]
        return rows

    def answers_to(self, prompt: str, steps: int) -> NDArray[np.str_]:
        """Return every generator's answer to one prompt."""
        return np.array(list(self.alphabet))[self.traces(prompt, steps)[:, -1]]

    def last_tokens(self, steps: Sequence[int]) -> Iterator[Codes]:
        """For each of the increasing `steps`, yield every generator's last token, a prompt a column."""
        traces = self._all_traces(steps[-1])
        return (traces[:, :, count - 1] for count in steps)

    @property
    def points(self) -> Sequence[str]:
        """What witnesses call the prompts."""
        return self.prompts

    def base_class(self) -> FiniteClass:
        """Return the class of next tokens on the prompts."""
        return self._labelled(np.stack([self.column(prompt) for prompt in self.prompts], axis=1))

    def e2e_class(self, steps: int) -> FiniteClass:
        """Return the end-to-end class: each generator's answers after `steps` steps. Its VC is D(T)."""
        return next(self.e2e_classes([check_steps(steps)]))

    def e2e_classes(self, steps: Sequence[int]) -> Iterator[FiniteClass]:
        """Yield the end-to-end class for each of the increasing `steps`, sharing the work among them."""
        return map(self._labelled, self.last_tokens(steps))

    def cot_class(self, steps: int) -> FiniteClass:
        """Return the chain-of-thought class, whose labels are whole traces of `steps` tokens."""
        characters = np.array(list(self.alphabet))[self._all_traces(check_steps(steps))]
        return FiniteClass(np.ascontiguousarray(characters).view(f"U{steps}")[:, :, 0], points=self.points)

    def _labelled(self, codes: Codes) -> FiniteClass:
        labels = codes if self.alphabet == BITS else np.array(list(self.alphabet))[codes]
        return FiniteClass(labels, points=self.points)

    def _all_traces(self, steps: int) -> Codes:
        if len(self) * len(self.prompts) * steps > MAX_CELLS:
            raise InputError(
                f"the traces of {len(self):,} generators from {len(self.prompts):,} prompts for "
                f"{steps:,} steps are too many to list: the limit is {MAX_CELLS:,} tokens."
            )
        traces = np.empty((len(self.prompts), steps, len(self)), np.uint8).transpose(2, 0, 1)
        with progress_bar("running the generators", len(self.prompts), "prompt") as bar:
            for column, prompt in enumerate(self.prompts):
                traces[:, column] = self.traces(prompt, steps)
                bar.update()
        return traces

    def code(self, token: str) -> int:
        """Return a token's position in the alphabet, refusing one that is not there."""
        if (code := self.alphabet.find(token)) < 0:
            raise InputError(f"the token {token!r} is not in this class's alphabet, {self.alphabet!r:.60}.")
        return code

    def __getitem__(self, row: int) -> Member:
        return Member(self, range(len(self))[row])

    def __repr__(self) -> str:
        kind = "complete" if self.complete else "listed"
        return f"<GeneratorClass: {len(self):,} generators on {len(self.prompts):,} {kind} prompts>"


@dataclass(frozen=True, slots=True)
class Member:
    """One generator of a class."""

    generators: GeneratorClass
    row: int

    def __call__(self, text: str) -> str:
        return self.generators.next_token(self.row, text)

    def __str__(self) -> str:
        return f"generator {self.row} of {len(self.generators):,} (from 0)"
