"""The parts of rules that are already trusted. Other sites are likely to need them, so they come cheaply."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce

from shatterproof.learners.rules.expressions import Expr, constant

BITS = 4.0
_MOST = {"pointers": 24, "terms": 24, "tests": 48}
_MOVING = {
    "count",
    "above",
    "after_earlier",
    "uncopied",
    "unequal",
    "over",
    "under",
    "multiple",
    "non_multiple",
}


class Library:
    """Expressions for the bank's pools, by the site that they came from."""

    def __init__(self) -> None:
        self._offers: dict[bytes, list[tuple[str, Expr]]] = {}

    def add(self, site: bytes, expressions: Iterable[Expr]) -> None:
        """Take in the leaves and tests of a site."""
        self._offers[site] = [offer for expression in expressions for offer in _offers(expression)]

    def withdraw(self, site: bytes) -> None:
        """Forget what came from a site, so that its rule is no evidence for itself."""
        self._offers.pop(site, None)

    def members(self, pool: str) -> list[Expr]:
        """Return the latest expressions for a pool."""
        if pool not in _MOST:
            return []
        offered = (part for offers in self._offers.values() for name, part in offers if name == pool)
        return list(dict.fromkeys(offered))[-_MOST[pool] :]


def _offers(expression: Expr) -> Iterator[tuple[str, Expr]]:
    """Yield the parts of an expression, and the tests of whether its heads have run out."""
    reads: dict[Expr, None] = {}
    for part in _by_columns(expression).parts():
        pools, operation = {use.pool for use in part.operation.uses}, part.operation
        if operation.gives == "place" and _moves(part):
            yield from (("pointers", _advanced(part)), ("pointers", part))
        elif operation.gives == "value" and operation.takes == ("place",) and _moves(part):
            reads[part] = None
        elif "tests" in pools:
            yield "tests", part
        elif "terms" in pools and part.arguments[0].name != "count":
            yield "terms", part
            yield from (("terms", pair) for pair in _regrouped(part))
    if reads and expression.operation.gives == "value":  # a loop ends when its step has nothing to read
        for value in (*reads, reduce(partial(Expr, "first_of"), reads)):
            yield from (("tests", Expr("equal", when, constant(None))) for when in (value, _advanced(value)))


def _by_columns(expression: Expr) -> Expr:
    """Turn one digit of a result into the same operation on that column of the operands."""
    match expression:
        case Expr(name="digit", arguments=[term, column]) if all(a.name == "lexeme" for a in term.arguments):
            places = (Expr("within_from_end", *operand.arguments, column) for operand in term.arguments)
            return Expr(term.name, *(Expr("character", place) for place in places), literal=term.literal)
    return expression


def _regrouped(term: Expr) -> list[Expr]:
    """Return the other sums of two that a sum of three holds."""
    match term:
        case Expr(name="add", arguments=[Expr(name="add", arguments=pair), third]):
            return [Expr("add", one, third) for one in pair]
    return []


def _moves(expression: Expr) -> bool:
    return any(part.name in _MOVING for part in expression.parts())


def _advanced(expression: Expr) -> Expr:
    """Return what a head will be at the next step, if that adds one to each of its counters."""
    match expression:
        case Expr(name="count") | Expr(name="divide", arguments=[Expr(name="count"), _]):
            return Expr("add", expression, constant(1))
        case Expr(
            name="add" | "subtract", arguments=[Expr(name="count") as counter, Expr(name="fixed") as by]
        ):
            offset = 1 + int(by.literal) * (1 if expression.name == "add" else -1)
            return Expr(expression.name, counter, constant(abs(offset))) if offset else counter
    return Expr(expression.name, *map(_advanced, expression.arguments), literal=expression.literal)
