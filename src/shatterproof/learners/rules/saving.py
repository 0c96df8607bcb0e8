"""Programs as plain data. What is read back is checked in full, so no file can mislead a compiled loop.

The form is released. Operations, units and splittings are saved by name, and a name never changes its
meaning: new behaviour takes a new name, and a new field takes a default that keeps the old behaviour.
"""

from typing import Annotated, Any

import msgspec

from shatterproof.errors import InputError
from shatterproof.learners.rules.expressions import OPERATIONS, Expr, Kind
from shatterproof.learners.rules.program import Node, Program, Rule, Split, expressions
from shatterproof.learners.rules.text import Lexicon, Splitting

_FORMAT = 1
_Number = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]
_MOST_PARTS, _MOST_MARKS, _DEEPEST = 500, 100, 40


class _Expression(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    operation: str
    arguments: list[_Number] = []  # earlier expressions
    literal: Any = None


class _Rule(msgspec.Struct, forbid_unknown_fields=True):
    tests: list[tuple[_Number, bool]]
    leaf: _Number


class _Split(msgspec.Struct, forbid_unknown_fields=True):
    context: _Number
    branches: Annotated[list[tuple[str | None, _Split | list[_Rule]]], msgspec.Meta(min_length=1)]


class _Facts(msgspec.Struct, forbid_unknown_fields=True):
    rule_format: int
    splitting: Splitting
    keywords: Annotated[list[str], msgspec.Meta(max_length=1000)]
    data_signs: Annotated[list[str], msgspec.Meta(max_length=1000)]
    dropped: Annotated[str, msgspec.Meta(max_length=1000)]
    longest_prompt: _Number
    longest_chain: _Number
    expressions: list[_Expression]
    root: _Split | list[_Rule]
    why_not_learned: str | None


def to_facts(program: Program, why_not_learned: str | None) -> dict[str, Any]:
    """Return a program as a dict that JSON can hold."""
    parts = dict.fromkeys(part for whole in expressions(program.root) for part in whole.parts())
    number = {part: i for i, part in enumerate(parts)}

    def saved(node: Node) -> _Split | list[_Rule]:
        if isinstance(node, Split):
            return _Split(number[node.context], [(shape, saved(branch)) for shape, branch in node.branches])
        return [
            _Rule([(number[test], wanted) for test, wanted in rule.tests], number[rule.leaf]) for rule in node
        ]

    listed = [_Expression(part.name, [number[a] for a in part.arguments], part.literal) for part in parts]
    lexicon, longest = program.lexicon, (program.longest_prompt, program.longest_chain)
    facts = _Facts(
        _FORMAT,
        lexicon.splitting,
        list(lexicon.keywords),
        list(lexicon.data_signs),
        lexicon.dropped,
        *longest,
        listed,
        saved(program.root),
        why_not_learned,
    )
    return _with_lists(msgspec.to_builtins(facts))  # type: ignore[no-any-return]


def _with_lists(data: Any) -> Any:
    """Turn tuples into lists, so that a state equals itself after a trip through JSON."""
    if isinstance(data, dict):
        return {key: _with_lists(value) for key, value in data.items()}
    return list(map(_with_lists, data)) if isinstance(data, list | tuple) else data


def from_facts(data: dict[str, Any]) -> tuple[Program, str | None]:
    """Return the program that `to_facts` was given, and why it did not fit."""
    try:
        facts = msgspec.convert(data, _Facts)
        if facts.rule_format != _FORMAT:
            raise ValueError(f"its format is {facts.rule_format}, and this version reads {_FORMAT}")
        lexicon = Lexicon(facts.splitting, tuple(facts.keywords), tuple(facts.data_signs), facts.dropped)
        root = _node(facts.root, _expressions(facts.expressions, lexicon), 0)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the saved rule is damaged, or needs a newer shatterproof: {error}.") from None
    return Program(lexicon, root, facts.longest_prompt, facts.longest_chain), facts.why_not_learned


def _expressions(saved: list[_Expression], lexicon: Lexicon) -> list[Expr]:
    built: list[Expr] = []
    sizes: list[int] = []
    for entry in saved:
        operation = OPERATIONS.get(entry.operation)
        if operation is None or len(entry.arguments) != len(operation.takes):
            raise ValueError(
                f"there is no operation {entry.operation!r:.40} of {len(entry.arguments)} arguments"
            )
        arguments = [
            _earlier(built, i, kind) for i, kind in zip(entry.arguments, operation.takes, strict=True)
        ]
        sizes.append(1 + sum(sizes[i] for i in entry.arguments))
        if sizes[-1] > _MOST_PARTS:
            raise ValueError(f"an expression has more than {_MOST_PARTS} parts")
        built.append(
            Expr(entry.operation, *arguments, literal=msgspec.convert(entry.literal, operation.literal))
        )
    landmarks = [part.literal for part in built if part.name == "landmark"]
    if len(landmarks) > _MOST_MARKS or not all(map(lexicon.allows_landmark, landmarks)):
        raise ValueError("its landmarks are too many, or are not signs and words")
    return built


def _earlier(built: list[Expr], number: int, kind: Kind) -> Expr:
    if number >= len(built) or built[number].operation.gives != kind:
        raise ValueError(f"expression {number} is not an earlier {kind}")
    return built[number]


def _node(saved: _Split | list[_Rule], built: list[Expr], depth: int) -> Node:
    if depth > _DEEPEST:
        raise ValueError(f"its tree is more than {_DEEPEST} deep")
    if isinstance(saved, _Split):
        branches = tuple((shape, _node(branch, built, depth + 1)) for shape, branch in saved.branches)
        return Split(_earlier(built, saved.context, "value"), branches)
    return tuple(
        Rule(
            tuple((_earlier(built, test, "test"), wanted) for test, wanted in rule.tests),
            _earlier(built, rule.leaf, "value"),
        )
        for rule in saved
    )
