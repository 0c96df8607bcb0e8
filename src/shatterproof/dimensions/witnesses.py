"""Checkers for witnesses. Each follows a definition directly, and shares no code with the searches."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError


def count_labellings(hypotheses: FiniteClass, points: Sequence[Any]) -> int:
    """Return in how many ways the class labels these points."""
    return len({row.tobytes() for row in _columns(hypotheses, points)})


def is_shattered(hypotheses: FiniteClass, points: Sequence[Any]) -> bool:
    """Return whether a binary class labels the points in every way. For a dual VC witness, pass ``H.dual()``.

    >>> from shatterproof.classes.standard import intervals
    >>> is_shattered(intervals(5), [0, 4]), is_shattered(intervals(5), [0, 2, 4])
    (True, False)
    """
    hypotheses.require_binary("shattering")
    return count_labellings(hypotheses, points) == 1 << len(points)


def is_natarajan_shattered(hypotheses: FiniteClass, triples: Sequence[Sequence[Any]]) -> bool:
    """Return whether the class makes every choice between the two labels of each (point, label, label)."""
    first = _fits(hypotheses, [(point, label) for point, label, _ in triples])
    second = _fits(hypotheses, [(point, label) for point, _, label in triples])
    return len({row.tobytes() for row in first[(first != second).all(axis=1)]}) == 1 << len(triples)


def is_mistake_tree(hypotheses: FiniteClass, tree: Sequence[Any]) -> bool:
    """Return whether the points, level by level, form a complete tree with a hypothesis along every path."""
    hypotheses.require_binary("a mistake tree")
    depth = len(tree).bit_length()
    if len(tree) != (1 << depth) - 1:
        return False
    points = {point: place for place, point in enumerate(dict.fromkeys(tree))}
    labels, asked = _columns(hypotheses, points), np.array([points[point] for point in tree])
    node = np.zeros(len(hypotheses), np.intp)
    for _ in range(depth):
        node = 2 * node + 1 + labels[np.arange(len(hypotheses)), asked[node]]
    return len(set(node.tolist())) == 1 << depth


def is_star(hypotheses: FiniteClass, examples: Sequence[Sequence[Any]]) -> bool:
    """Return whether the class fits the (point, label) pairs, and also each way of changing one label."""
    realizable, neighbours_realizable = _realizes(hypotheses, examples)
    return realizable and neighbours_realizable


def is_hollow_star(hypotheses: FiniteClass, examples: Sequence[Sequence[Any]]) -> bool:
    """Return whether the class fits each way of changing one label of the pairs, but not the pairs."""
    realizable, neighbours_realizable = _realizes(hypotheses, examples)
    return not realizable and neighbours_realizable


def _realizes(hypotheses: FiniteClass, examples: Sequence[Sequence[Any]]) -> tuple[bool, bool]:
    hypotheses.require_binary("a star")
    wrong = ~_fits(hypotheses, examples)
    mistakes = wrong.sum(axis=1)
    return bool((mistakes == 0).any()), bool(wrong[mistakes == 1].any(axis=0).all())


def _fits(hypotheses: FiniteClass, examples: Sequence[Sequence[Any]]) -> NDArray[np.bool_]:
    labels = _positions("label", hypotheses.labels, [label for _, label in examples])
    return np.equal(_columns(hypotheses, [point for point, _ in examples]), labels)  # type: ignore[no-any-return]


def _columns(hypotheses: FiniteClass, points: Iterable[Any]) -> NDArray[Any]:
    return hypotheses.columns(_positions("point", hypotheses.points, points))


def _positions(kind: str, names: Iterable[Any], wanted: Iterable[Any]) -> list[int]:
    position = {name: place for place, name in enumerate(names)}
    try:
        return [position[name] for name in wanted]
    except KeyError as error:
        raise InputError(f"the class has no {kind} {error}.") from None
