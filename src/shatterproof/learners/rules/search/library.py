"""The parts of rules that are already trusted. Other sites are likely to need them, so they come cheaply."""

from collections import defaultdict
from functools import reduce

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
    """Expressions for the bank's pools, the latest last."""

    def __init__(self) -> None:
        self._pools: dict[str, dict[Expr, None]] = defaultdict(dict)

    def members(self, pool: str) -> list[Expr]:
        """Return the latest expressions for a pool."""
        return list(self._pools[pool])[-_MOST[pool] :] if pool in _MOST else []

    def add(self, expression: Expr) -> None:
        """Take in the parts of a leaf or a test, and the tests of whether its heads have run out."""
        reads = {}
        for part in expression.parts():
            pools, gives = {use.pool for use in part.operation.uses}, part.operation.gives
            if gives == "place" and _moves(part):
                self._pools["pointers"] |= {_advanced(part): None, part: None}
            elif gives == "value" and part.operation.takes == ("place",) and _moves(part):
                reads[part] = None
            elif gives == "test" and "tests" in pools:
                self._pools["tests"][part] = None
            elif "terms" in pools and part.arguments[0].name != "count":
                self._pools["terms"][part] = None
        if reads and expression.operation.gives == "value":  # a loop ends when its step has nothing to read
            for value in (*reads, reduce(lambda a, b: Expr("first_of", a, b), reads)):
                for version in (value, _advanced(value)):
                    self._pools["tests"][Expr("equal", version, constant(None))] = None


def _moves(expression: Expr) -> bool:
    return any(part.name in _MOVING for part in expression.parts())


def _advanced(expression: Expr) -> Expr:
    """Return what a head will be at the next step, if that adds one to each of its counters."""
    match expression:
        case Expr(name="count"):
            return Expr("add", expression, constant(1))
        case Expr(
            name="add" | "subtract", arguments=[Expr(name="count") as counter, Expr(name="fixed") as by]
        ):
            offset = 1 + int(by.literal) * (1 if expression.name == "add" else -1)
            return Expr(expression.name, counter, constant(abs(offset))) if offset else counter
    return Expr(expression.name, *map(_advanced, expression.arguments), literal=expression.literal)
