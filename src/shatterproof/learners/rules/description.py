"""A program in words."""

from collections.abc import Iterator

from shatterproof.learners.rules.expressions import Expr
from shatterproof.learners.rules.program import Node, Program, Rule, Split


def describe(program: Program) -> str:
    """Return the rule as indented lines."""
    return "\n".join(_lines(program.root, ""))


def _words(expression: Expr, holds: bool = True) -> str:
    operation = expression.operation
    parts = [_words(argument) for argument in expression.arguments]
    parts += [expression.literal] * (operation.literal is not None)
    if callable(operation.words):
        return operation.words(*parts)
    return (operation.words.split("|")[not holds] if operation.gives == "test" else operation.words).format(
        *parts
    )


def _rule(rule: Rule) -> str:
    tests = " and ".join(_words(test, wanted) for test, wanted in rule.tests)
    return (f"if {tests}: " if tests else "") + f"write {_words(rule.leaf)}"


def _lines(node: Node, indent: str) -> Iterator[str]:
    if isinstance(node, Split):
        for shape, branch in node.branches:
            yield f"{indent}where {_words(node.context)} is {shape!r}:"
            yield from _lines(branch, indent + "  ")
    else:
        yield from (indent + _rule(rule) for rule in node)
