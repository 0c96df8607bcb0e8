"""Expressions, and the registry of the operations that they are made of.

An operation is defined once, by `operation`. Its function takes the rows and one array per argument, each
with a line per candidate and a column per row, so the search evaluates thousands of candidates with the
call that generation makes for one. It must read nothing at or after ``rows.now``: that is what makes a
scan of a finished chain agree with generation.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.text import Mark, Rows, spelling
from shatterproof.traces import Texts

type Kind = Literal["place", "value", "mark", "test", "numeral"]
type Function = Callable[..., Array]


class Use(NamedTuple):
    """One way for the search to apply an operation: to members of the pools `sources`, filling `pool`.

    A candidate costs `bits` more than its arguments. The cheapest are tried, up to `share` of the effort.
    """

    pool: str
    sources: str  # a name per argument, between spaces; "a|b" is the union of two pools
    bits: float
    share: float = 0.25


@dataclass(frozen=True, slots=True)
class Operation:
    """All there is to know about one head, leaf or test."""

    name: str
    takes: tuple[Kind, ...]
    gives: Kind
    function: Function
    words: str | Callable[..., str]  # a format for, or function of, the arguments' words and the literal
    uses: Sequence[Use]
    literal: Any  # the type of the expression's literal, against which saved models are checked
    write: Callable[..., Texts] | None  # the text of a value, unless that is a number or one character
    symmetric: bool  # whether its two arguments may be swapped


OPERATIONS: dict[str, Operation] = {}


def operation(
    signature: str,
    words: str | Callable[..., str],
    *uses: Use,
    literal: Any = None,
    write: Callable[..., Texts] | None = None,
    symmetric: bool = False,
) -> Callable[[Function], Function]:
    """Register a function as an operation, with a signature such as ``"place mark -> value"``."""

    def register(function: Function) -> Function:
        *takes, _, gives = signature.split()
        kinds: Any = tuple(takes), gives
        name = function.__name__
        OPERATIONS[name] = Operation(name, *kinds, function, words, uses, literal, write, symmetric)  # type: ignore[call-arg]
        return function

    return register


class Expr:
    """An operation applied to other expressions and, for some operations, to a literal."""

    __slots__ = ("_hash", "arguments", "literal", "name")

    def __init__(self, name: str, *arguments: Expr, literal: Any = None) -> None:
        self.name, self.arguments, self.literal = name, arguments, literal
        self._hash = hash((name, arguments, literal))

    @property
    def operation(self) -> Operation:
        """The definition of this expression's outermost operation."""
        return OPERATIONS[self.name]

    def parts(self) -> Iterator[Expr]:
        """Yield every expression within this one, innermost first, and then this one."""
        for argument in self.arguments:
            yield from argument.parts()
        yield self

    def evaluate(self, rows: Rows) -> Array:
        """Return the result at each row."""
        if self not in rows.known:
            rows.known[self] = self.operation.function(rows, *self._inputs(rows))
        return rows.known[self][0]  # type: ignore[no-any-return]

    def write(self, rows: Rows) -> Texts:
        """Return the text of this value at each row, which is empty where it is blank."""
        if self.operation.write:
            return self.operation.write(rows, *self._inputs(rows))
        distinct, which = np.unique(self.evaluate(rows), return_inverse=True)
        return Texts.of([spelling(value) or "" for value in distinct.tolist()]).take(which)

    def _inputs(self, rows: Rows) -> list[Any]:
        inputs = [argument.evaluate(rows)[None] for argument in self.arguments]
        return inputs if self.operation.literal is None else [*inputs, self.literal]

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Expr)
            and (self._hash, self.name, self.literal) == (other._hash, other.name, other.literal)
            and self.arguments == other.arguments
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.name, self.arguments, self.literal)  # hashes differ between processes

    def __repr__(self) -> str:
        if self.operation.literal is not None and not self.arguments:
            return repr(self.literal)
        return self.name + (f"({', '.join(map(repr, self.arguments))})" if self.arguments else "")


def _rebuilt(name: str, arguments: tuple[Expr, ...], literal: Any) -> Expr:
    return Expr(name, *arguments, literal=literal)


def constant(text: str | int | None) -> Expr:
    """Return the expression for a fixed text or number. The empty text ends a chain, and None is blank."""
    return Expr("fixed", literal=str(text) if isinstance(text, int) else text)


def mark(of: Mark) -> Expr:
    """Return the expression for a unit or a landmark."""
    return Expr("landmark" if of.is_landmark else "unit", literal=of.name)


def unbracketed(words: str) -> str:
    """Drop the brackets around the words of a whole formula.

    >>> unbracketed("((A + B) mod 10)")
    '(A + B) mod 10'
    """
    return words[1:-1] if words.startswith("(") and words.endswith(")") else words
