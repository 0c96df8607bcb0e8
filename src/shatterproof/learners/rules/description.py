"""A program in words: a line for each site, and then what the letters in those lines stand for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from string import ascii_uppercase

from shatterproof.learners.rules.expressions import Expr, constant, unbracketed
from shatterproof.learners.rules.leaves import quoted
from shatterproof.learners.rules.program import Node, Program, Rule, Rules, Split

type _Path = tuple[tuple[Expr, str | None], ...]  # the contexts on the way to a site, with their shapes
_CLASSES = {"<number>": "a number", "<any word>": "a word", "<any sign>": "a sign", None: "the prompt"}
_FEW = 6  # sites of fixed text that get a line each


def describe(program: Program) -> str:
    """Return the rule as a note that a person can check against a trace."""
    names, sites = (
        _Names(),
        sorted(_sites(program.root, ()), key=lambda site: _place(site[0], _Names()) != "at the start"),
    )
    fixed = {path: rules[0].leaf for path, rules in sites if _is_fixed(rules)}
    grouped = fixed if len(fixed) > _FEW else {}
    lines = [line for path, rules in sites if path not in grouped for line in _site_lines(path, rules, names)]
    places: dict[Expr, list[str]] = defaultdict(list)
    for path, leaf in grouped.items():
        places[leaf].append(_place(path, names))
    lines += [f"{name} is {words}." for name, words in names.meanings.items()]
    if any(" no. " in line for line in lines):
        lines.append('Counting after "no." starts at 0.')
    if any("kept character" in line for line in lines):
        lines.append(f"A kept character is a digit or letter that is not in {program.lexicon.dropped!r}.")
    if any(len(rules) > 1 for _, rules in sites):
        lines.append("The first line that applies is used. One that would write a blank does not apply.")
    lines += ["The rest is fixed text:"] * bool(places)
    lines += [f"  {names.action(leaf)} {'; '.join(where)}." for leaf, where in places.items()]
    return "\n".join(lines)


def _sites(node: Node, path: _Path) -> Iterator[tuple[_Path, Rules]]:
    if isinstance(node, Split):
        for shape, branch in node.branches:
            yield from _sites(branch, (*path, (node.context, shape)))
    else:
        yield path, node


def _is_fixed(rules: Rules) -> bool:
    return len(rules) == 1 and not rules[0].tests and rules[0].leaf.name == "fixed"


def _place(path: _Path, names: _Names) -> str:
    """Say where a site is: after what, and then whatever else sets it apart."""
    before = {_distance(context): shape for context, shape in path}
    text = ""
    for distance in count():
        if (shape := before.get(distance)) is None or shape in _CLASSES:
            break
        text = shape + text
    lead = (
        [quoted(text) if text else ""]
        if distance not in before
        else [_CLASSES[before[distance]], text and repr(text)]
    )
    others = [_circumstance(*step, names) for step in path if _distance(step[0]) not in range(distance + 1)]
    place = "after " + " and ".join(filter(None, lead)) if any(lead) else "anywhere"
    return place.replace("after the prompt", "at the start", not text) + (
        f" ({', '.join(others)})" if others else ""
    )


def _distance(context: Expr) -> int | None:
    """Return how many pieces back a context looks, if that is what it does."""
    match context.arguments:
        case [Expr(name="written_back", arguments=[Expr(literal="piece"), Expr(name="fixed", literal=skip)])]:
            return int(skip) if skip in tuple("0123") else None
    return None


def _circumstance(context: Expr, shape: str | None, names: _Names) -> str:
    match context:
        case Expr(name="shape", arguments=[place]):
            thing = names.words(place).removeprefix("the chain's ").replace(" or keyword", "")
            return f"no {thing}" if shape is None else f"{thing} {_CLASSES.get(shape) or repr(shape)}"
        case Expr(name="smaller", arguments=[Expr(name="count", arguments=[keyword, _, _]), most]) if (
            keyword.name == "landmark"
        ):
            return f"{keyword.literal!r} written {shape}{'+' * (shape == most.literal)} times"
        case Expr(name="smaller", arguments=[counter, most]):
            return f"{names.name(counter)} is {quoted(shape)}{' or more' * (shape == most.literal)}"
    return f"{unbracketed(names.name(context))} is {quoted(shape)}"


def _site_lines(path: _Path, rules: Rules, names: _Names) -> Iterator[str]:
    place = _place(path, names)
    if place == "at the start":
        rules = tuple(
            Rule(tuple((_at_start(t), holds) for t, holds in r.tests), _at_start(r.leaf)) for r in rules
        )
    heading = f"{place[0].upper()}{place[1:]}:"
    if len(rules) == 1:
        yield f"{heading} {names.rule(rules[0])}."
        return
    yield heading if rules else f"{heading} stop."
    yield from (
        f"  {'else ' * bool(i)}{names.rule(rule)}{'.' if i == len(rules) - 1 else ';'}"
        for i, rule in enumerate(rules)
    )


def _at_start(expression: Expr) -> Expr:
    if expression.name == "here":
        return Expr("prompt_end")
    arguments = list(map(_at_start, expression.arguments))
    if expression.name == "count" and arguments[1] == arguments[2] == Expr("prompt_end"):
        return constant(0)
    return Expr(expression.name, *arguments, literal=expression.literal)


class _Names:
    """Puts expressions into words, with a capital for each value read and a small letter for each count."""

    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}
        self._given: dict[str, str] = {}
        self._reads = (f"{letter}{turn or ''}" for turn in count() for letter in ascii_uppercase)
        self._counts = (f"{letter}{turn or ''}" for turn in count() for letter in "ijkmnpqrst")

    def rule(self, rule: Rule) -> str:
        tests = " and ".join(self.words(test, holds) for test, holds in rule.tests)
        return f"if {tests}, " * bool(tests) + self.action(rule.leaf)

    def action(self, leaf: Expr) -> str:
        return "stop" if leaf == constant("") else f"write {unbracketed(self.words(leaf))}"

    def words(self, expression: Expr, holds: bool = True) -> str:
        operation = expression.operation
        parts = [self.name(argument) for argument in expression.arguments]
        parts += [expression.literal] * (operation.literal is not None)
        if callable(operation.words):
            return operation.words(*parts)
        return (
            operation.words.split("|")[not holds] if operation.gives == "test" else operation.words
        ).format(*parts)

    def name(self, expression: Expr) -> str:
        words, operation = self.words(expression), expression.operation
        if operation.gives == "place" or "place" not in operation.takes:
            return words
        if words not in self._given:
            self._given[words] = name = next(self._counts if expression.name == "count" else self._reads)
            self.meanings[name] = words
        return self._given[words]
