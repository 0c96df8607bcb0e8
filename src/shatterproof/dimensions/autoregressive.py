"""Dimensions of a class of generators: D(T), and the autoregressive tree dimension."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from shatterproof.classes.finite import MAX_CELLS, FiniteClass
from shatterproof.classes.generators import Codes, GeneratorClass, check_steps
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.search import Search, check_time_limit
from shatterproof.dimensions.vc import vc_dimension
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar

MAX_RANGE = 10_000  # values of T in one call


@dataclass(frozen=True, slots=True, kw_only=True)
class GeneratorDimension(Dimension):
    """A dimension of generators run for `steps` steps from their class's prompts.

    Unless `complete`, other prompts or more steps might give more, and the value is only a lower bound.
    """

    steps: int
    complete: bool

    def as_dict(self) -> dict[str, Any]:
        return Dimension.as_dict(self) | {"steps": self.steps, "complete": self.complete}

    def __str__(self) -> str:
        return Dimension.__str__(self) if self.complete else f"at least {self.lower}"


@overload
def e2e_vc(generators: GeneratorClass, steps: int, time_limit: float | None = None) -> GeneratorDimension: ...
@overload
def e2e_vc(
    generators: GeneratorClass, steps: Iterable[int], time_limit: float | None = None
) -> list[GeneratorDimension]: ...
def e2e_vc(
    generators: GeneratorClass, steps: int | Iterable[int], time_limit: float | None = None
) -> GeneratorDimension | list[GeneratorDimension]:
    """Return D(T), the VC dimension of the answers after T steps. The witness is a shattered set of prompts.

    Given several T, it returns a list in increasing order of T, and they share the time limit. Those
    that it or Ctrl-C leaves unreached have only the bounds 0 and ``log2 |F|``.

    >>> from shatterproof.classes.constructions import chain_class
    >>> [found.value for found in e2e_vc(chain_class(5), range(1, 7))]
    [1, 2, 3, 2, 1, 0]
    """
    if not isinstance(steps, Iterable):
        return e2e_vc(generators, [steps], time_limit)[0]
    _check_class(generators)
    counts, seconds = increasing_steps(steps), check_time_limit(time_limit)
    found: list[Dimension] = []
    most = len(generators).bit_length() - 1
    with Search("D(T)", most, time_limit) as search, progress_bar(search.name, len(counts)) as bar:
        for vc in _vc_in_time(generators.e2e_classes(counts), seconds):
            found.append(vc)
            bar.update()
        search.stopped = found[-1].stopped or "time limit"
    found += [search.result()] * (len(counts) - len(found))
    return [_of_generators(vc, count, generators.complete) for vc, count in zip(found, counts, strict=True)]


def _vc_in_time(classes: Iterable[FiniteClass], seconds: float) -> Iterator[Dimension]:
    """Yield VC dimensions until the time is up. The clock starts after the first, which compiles."""
    deadline = None
    for hypotheses in classes:
        yield (vc := vc_dimension(hypotheses, seconds))
        deadline = deadline or time.monotonic() + seconds
        seconds = deadline - time.monotonic()
        if vc.stopped or seconds <= 0:
            return


def atdim(
    generators: GeneratorClass, steps: int | None = None, time_limit: float | None = None
) -> GeneratorDimension:
    """Return the autoregressive tree dimension of Definition 2.5.

    It is the depth of the deepest perfect binary tree, with each of its levels on one level, inside the
    tree of one prompt's traces. It never falls as `steps` grows, and by default is found for all of them.
    The witness is that prompt followed by the rows of ``2^depth`` generators: see `is_leveled_subtree`.

    >>> from shatterproof.classes.constructions import tree_class
    >>> atdim(tree_class(4)).value
    1
    """
    _check_class(generators)
    if len(generators.alphabet) != 2:
        raise InputError(f"the tree dimension needs two tokens, not {len(generators.alphabet)}.")
    horizon = generators.horizon
    if steps is None and horizon is None:
        raise InputError("these generators could part at any step: say how many steps to run them for.")
    steps = min(check_steps(count) for count in (steps, horizon) if count is not None)
    if len(generators) * steps > MAX_CELLS:
        raise InputError(f"the traces of one prompt would hold more than the limit of {MAX_CELLS:,} tokens.")
    deadline = time.monotonic() + check_time_limit(time_limit)
    with Search("tree dimension", min(steps, len(generators).bit_length() - 1), time_limit) as search:
        _search_prompts(generators, steps, search, deadline)
    return _of_generators(search.result(), steps, generators.complete and steps == horizon)


def _search_prompts(generators: GeneratorClass, steps: int, search: Search, deadline: float) -> None:
    with progress_bar(search.name, len(generators.prompts), "prompt") as bar:
        for prompt in generators.prompts:
            if search.lower == search.upper:
                return
            if time.monotonic() > deadline:
                search.stopped = "time limit"
                return
            levels, leaves = max(leveled_subtrees(generators.traces(prompt, steps)).items(), key=_depth)
            search.found(levels.bit_count(), [prompt, *sorted(_rows_of(leaves))])
            bar.update()
    search.upper = search.lower


def leveled_subtrees(traces: Codes) -> dict[int, Any]:
    """Return every set of levels at which a perfect subtree of these binary traces branches, as a bit mask.

    Each maps to such a subtree, as nested pairs of row numbers. There are as many sets as distinct traces,
    which is the leveled Sauer lemma (Lemma 6.11).
    """
    packed = np.ascontiguousarray(np.packbits(traces, axis=1))
    rows = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1]
    partings = (traces[rows[1:]] != traces[rows[:-1]]).argmax(axis=1).tolist()
    unfinished: list[tuple[int, dict[int, Any]]] = []  # nodes that wait for their right child, root first
    for row, parting in zip(rows.tolist(), [*partings, -1], strict=True):
        below = {0: row}
        while unfinished and unfinished[-1][0] > parting:
            below = _join(*unfinished.pop(), below)
        unfinished.append((parting, below))
    return unfinished[0][1]


def _join(level: int, left: dict[int, Any], right: dict[int, Any]) -> dict[int, Any]:
    """A node has its children's subtrees, and a deeper one wherever both can branch at the same levels."""
    fewer, more = (left, right) if len(left) < len(right) else (right, left)
    for levels, subtree in fewer.items():
        if levels in more:
            more[levels | 1 << level] = (more[levels], subtree)
        else:
            more[levels] = subtree
    return more


def is_leveled_subtree(generators: GeneratorClass, witness: Sequence[Any], steps: int) -> bool:
    """Check a witness of `atdim`: the traces of its rows from its prompt are the leaves of such a tree."""
    if not witness:
        return True
    prompt, *rows = witness
    traces = sorted(map(tuple, generators.traces(prompt, steps)[rows].tolist()))
    while len(traces) > 1:
        siblings = list(zip(traces[::2], traces[1::2], strict=False))
        partings = {next((t for t in range(len(a)) if a[t] != b[t]), None) for a, b in siblings}
        if len(traces) % 2 or len(partings) > 1 or (level := partings.pop()) is None:
            return False
        traces = [left[:level] for left, _ in siblings]
    return len(traces) == 1


def _depth(subtree: tuple[int, Any]) -> int:
    return subtree[0].bit_count()


def _rows_of(subtree: Any) -> Iterator[int]:
    if isinstance(subtree, int):
        yield subtree
    else:
        for child in subtree:
            yield from _rows_of(child)


def _of_generators(found: Dimension, steps: int, complete: bool) -> GeneratorDimension:
    return GeneratorDimension(
        lower=found.lower,
        upper=found.upper,
        witness=found.witness,
        stopped=found.stopped,
        steps=steps,
        complete=complete,
    )


def _check_class(generators: GeneratorClass) -> None:
    if not isinstance(generators, GeneratorClass):
        kind = type(generators).__name__
        raise InputError(f"this needs a class of generators, not a {kind}: see generator_class.")


def increasing_steps(steps: Iterable[int]) -> list[int]:
    """Return the distinct values of T in order, refusing none, too many, or one that is not a count."""
    counts = [check_steps(count) for count, _ in zip(steps, range(MAX_RANGE + 1), strict=False)]
    if not 1 <= len(counts) <= MAX_RANGE:
        raise InputError(f"ask for from 1 to {MAX_RANGE:,} values of T at a time.")
    return sorted(set(counts))
