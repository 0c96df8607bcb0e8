"""The template of the chains: a tree that sorts pieces into sites by the signs and keywords before them.

Pieces at the same place in a template are followed by the same signs, and that is what the tree is grown
to predict. Most sites then need only a constant, and the search is spent on the slots.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from shatterproof.learners.rules import _kernels as k
from shatterproof.learners.rules._kernels import Array
from shatterproof.learners.rules.expressions import Expr, constant, mark
from shatterproof.learners.rules.program import SHAPES, Node, Split, expressions
from shatterproof.learners.rules.search.beam import Effort
from shatterproof.learners.rules.search.cases import Cases, likeliest_cases
from shatterproof.learners.rules.search.lists import Fit, commonest, shortest_list
from shatterproof.learners.rules.search.sample import Pieces, Sample
from shatterproof.learners.rules.tables import joint_key
from shatterproof.learners.rules.text import Mark
from shatterproof.traces import Indices

_BRANCH_BITS = 4
_DEEPEST_CASES, _LEAST_TRACES = 2, 30  # among fewer traces, cases are coincidences
_NOISE = 0.15  # the most traces, as a share, whose exceptions at one site may be put down to slips
_SHAPE_NAMES = {code: name for name, code in SHAPES.items()}
_NOTHING = np.empty(0, np.int64)


def _context(unit: str, skip: int, reader: str = "shape") -> Expr:
    return Expr(reader, Expr("written_back", mark(Mark(unit, False)), constant(skip)))


def _phase(keyword: str) -> Expr:
    times = Expr("count", mark(Mark(keyword, True)), Expr("prompt_end"), Expr("here"))
    return Expr("smaller", times, constant(2))


_CONTEXTS = [
    _context("piece", 0, "rough_shape"),
    _context("sign or keyword", 0),
    _context("piece", 0),
    *(_context(unit, skip) for skip in (1, 2, 3) for unit in ("piece", "sign or keyword")),
]


@dataclass(frozen=True, slots=True)
class Solution:
    """A tree for some pieces, and the positions of the pieces at sites that may have a better list."""

    node: Node
    bits: float
    errors: int
    cuts: Indices  # the positions of all its pieces
    doubtful: Indices
    inexact: Indices  # at sites with exceptions that more than one line failed to explain
    failed: Indices  # at sites with more exceptions than noise explains, or with a very long list


class Sites:
    """Finds trees for one sample, remembering each site's best list from one attempt to the next."""

    def __init__(self, sample: Sample, reserve: float) -> None:
        self.sample = sample
        self._reserve = reserve  # work for sites not yet searched when a hard one has used up all the rest
        self._alternatives = 0  # how many of the enclosing splits are only a second way to explain a site
        self._contexts = _CONTEXTS + [
            _phase(keyword) for keyword in sample.text.lexicon.keywords if keyword in sample.landmarks
        ]
        self._fits: dict[bytes, tuple[Fit, Effort | None]] = {}
        self._better_split: set[bytes] = set()
        self._cases: dict[bytes, Cases | None] = {}
        self._better_by_cases: set[bytes] = set()
        self._depth = 0  # of cases within cases
        self._to_review: set[bytes] = set()

    def review(self) -> bool:
        """Have lists with tests searched again, now that more is trusted. Return whether there are any."""
        self._to_review = {
            key for key, (fit, _) in self._fits.items() if any(rule.tests for rule in fit.rules)
        }
        return bool(self._to_review)

    def solve(self, pieces: Pieces, effort: Effort, most_work: float, only_joined: bool = False) -> Solution:
        """Return the shortest tree found before the sample's work reaches `most_work`."""
        self._pieces, self._effort, self._most_work, self._only_joined = (
            pieces,
            effort,
            most_work,
            only_joined,
        )
        self._shapes = np.array([context.evaluate(pieces.rows) for context in self._contexts])
        self._kinds, self._signs, self._futures = _futures(pieces)
        everyone = np.arange(len(pieces))
        tree = self._split(everyone, 0)
        if len(tree.failed) > len(pieces) / 2 and len(np.unique(self._shapes[0])) <= 8 and not only_joined:
            return min(tree, self._list(everyone, tree.bits), key=lambda solution: solution.bits)
        return tree

    def _tree(self, chosen: Indices) -> Solution:
        """Split where the branches are clearly different places in the template; otherwise try each way."""
        values = self._pieces.values[chosen]
        if (values == values[0]).all():
            return self._list(chosen)
        if (context := self._best_context(chosen)) is None:
            return self._or_by_cases(chosen, lambda most_bits: self._list(chosen, most_bits))
        shapes, futures = self._shapes[context, chosen], self._futures[chosen]
        if _separates(shapes, self._signs[chosen]) or _entropy(futures, shapes) < 0.1 * _entropy(futures):
            return self._split(chosen, context)
        if _entropy(self._kinds[chosen], shapes) < 0.1 * _entropy(self._kinds[chosen]) - _BRANCH_BITS:
            return self._split(chosen, context)
        if not _entropy(values, joint_key(list(self._shapes[: len(_CONTEXTS), chosen]))) and len(chosen) > 20:
            return self._split(chosen, context)
        return self._or_by_cases(chosen, lambda most_bits: self._list_or_split(chosen, context, most_bits))

    def _list_or_split(self, chosen: Indices, context: int, most_bits: float) -> Solution:
        key = self._pieces.rows.now[chosen].tobytes()
        if len(np.unique(self._kinds[chosen])) > 3 or key in self._better_split:
            first = self._split(chosen, context)
            most_bits = min(most_bits, first.bits)
            second = self._list(chosen, most_bits) if len(first.failed) > len(chosen) / 4 else first
        else:
            first = self._list(chosen, most_bits)
            self._alternatives += 1
            second = self._split(chosen, context) if len(first.doubtful) else first
            self._alternatives -= 1
            self._better_split |= {key} if second.bits < first.bits else set()
        return min(first, second, key=lambda solution: solution.bits)

    def _or_by_cases(self, chosen: Indices, whole: Callable[[float], Solution]) -> Solution:
        """Try cases if `whole` fails. At the next effort, whichever did better goes first."""
        key = self._pieces.rows.now[chosen].tobytes()
        if key in self._better_by_cases and (first := self._by_cases(chosen)):
            second = whole(first.bits) if first.errors else first
            return min(first, second, key=lambda solution: solution.bits)
        first = whole(inf)
        cases = self._by_cases(chosen) if len(first.failed) else None
        if cases and cases.bits < first.bits * (0.9 if cases.errors else 1):
            self._better_by_cases.add(key)
            return cases
        return first

    def _by_cases(self, chosen: Indices) -> Solution | None:
        pieces = self._pieces.take(chosen)
        if self._only_joined or not self._effort.cases:
            return None
        if self._depth >= _DEEPEST_CASES or self.sample.size < _LEAST_TRACES:
            return None
        key = pieces.rows.now.tobytes()
        if key not in self._cases and self.sample.work < self._most_work:
            self._cases[key] = likeliest_cases(pieces)
        if not (cases := self._cases.get(key)):
            return None
        self._depth += 1
        solution = self._branches(chosen, cases.context, cases.context.evaluate(pieces.rows), _BRANCH_BITS)
        self._depth -= 1
        return replace(solution, bits=solution.bits + cases.bits)

    def _best_context(self, chosen: Indices) -> int | None:
        """Return the nearest context that says a fair part of what any says about the template."""
        futures = self._futures[chosen]
        self.sample.work += 100 * len(chosen) + 50_000
        doubt = _entropy(futures)
        gains = np.array(
            [
                doubt - _entropy(futures, shapes) - 2 * _BRANCH_BITS * len(np.unique(shapes))
                for shapes in self._shapes[: len(_CONTEXTS), chosen]
            ]
        )
        nearest = int(np.argmax(gains >= 0.3 * gains.max())) if gains.max() > 0.1 * doubt else None
        if doubt and (nearest is None or not _separates(self._shapes[nearest, chosen], self._signs[chosen])):
            for phase in range(len(_CONTEXTS), len(self._contexts)):
                if _separates(self._shapes[phase, chosen], self._signs[chosen]):
                    return phase
        return nearest

    def _split(self, chosen: Indices, context: int) -> Solution:
        bits = _BRANCH_BITS * (1 + (context - 1) // 2 * (0 < context < len(_CONTEXTS)))
        return self._branches(chosen, self._contexts[context], self._shapes[context, chosen], bits)

    def _branches(self, chosen: Indices, context: Expr, shapes: Array, branch_bits: float) -> Solution:
        codes, counts = np.unique(shapes, return_counts=True)
        codes = codes[np.argsort(-counts, kind="stable")].tolist()
        slots_first = sorted(codes, key=lambda code: code in _SHAPE_NAMES)  # their heads tell where loops end
        solved = {code: self._tree(chosen[shapes == code]) for code in slots_first}
        parts = [solved[code] for code in codes]
        classes = _SHAPE_NAMES if context.name in ("shape", "rough_shape") else {}
        names = [classes.get(code) or self.sample.spelling(code) for code in codes]
        branches = tuple((name, part.node) for name, part in zip(names, parts, strict=True))
        return Solution(
            Split(context, branches) if len(parts) > 1 else parts[0].node,
            sum(part.bits + branch_bits for part in parts),
            sum(part.errors for part in parts),
            self._pieces.rows.now[chosen],
            np.concatenate([part.doubtful for part in parts]),
            np.concatenate([part.inexact for part in parts]),
            np.concatenate([part.failed for part in parts]),
        )

    def _list(self, chosen: Indices, most_bits: float = inf) -> Solution:
        pieces, effort = self._pieces.take(chosen), self._effort
        key = pieces.rows.now.tobytes() + pieces.stops.tobytes()
        fit, tried = self._fits.get(key) or (commonest(pieces), None)
        wanted = (not tried or tried.pool < effort.pool) and (pieces.joined.any() or not self._only_joined)
        wanted = wanted and (effort.shortens or len(fit.wrong) > 0) and not self._settled(fit, pieces, tried)
        is_needed = not (tried or self._alternatives or self._depth or self._only_joined or most_bits < inf)
        if wanted and self.sample.work < self._most_work:
            fit, tried = shortest_list(pieces, effort, fit, most_bits, self._most_work), effort
        elif wanted and is_needed and self._reserve > 0:
            before = self.sample.work
            fit, tried = shortest_list(pieces, effort, fit, inf, before + self._reserve), effort
            self._reserve -= self.sample.work - before
        elif key in self._to_review:
            self._to_review.remove(key)
            self.sample.library.withdraw(key)
            fit = shortest_list(pieces, effort, fit, most_bits)
        self._fits[key] = fit, tried
        failed = not self._only_noise(fit, pieces, _NOISE) or fit.rule_bits + fit.entry_bits > 60
        doubtful = not self._settled(fit, pieces, tried)
        if not doubtful and len(pieces) >= 20:
            self.sample.library.add(key, expressions(fit.rules))
        nows = pieces.rows.now
        return Solution(
            fit.rules,
            fit.bits,
            len(fit.wrong),
            nows,
            nows if doubtful else _NOTHING,
            nows if len(fit.wrong) and len(fit.drafts) > 1 else _NOTHING,
            nows if failed else _NOTHING,
        )

    def _only_noise(self, fit: Fit, pieces: Pieces, share: float) -> bool:
        return len(np.unique(pieces.rows.traces[fit.wrong])) <= share * min(self.sample.size, 2 * len(pieces))

    def _settled(self, fit: Fit, pieces: Pieces, tried: Effort | None) -> bool:
        if tried is None:
            return fit.bits < 12 or (len(pieces) > 3 and not len(fit.wrong))
        if len(fit.wrong):
            return self._only_noise(fit, pieces, tried.noise) and fit.rule_bits <= tried.content_with - 25
        if tried.trust * len(pieces) > fit.bits:
            return True
        return min(fit.bits, fit.rule_bits + 0.1 * (fit.bits - fit.rule_bits)) <= tried.content_with


def _separates(shapes: Array, futures: Array) -> bool:
    """Whether a context's branches have different futures, and so are different places in the template."""
    return _entropy(shapes, futures) < 0.3 * _entropy(shapes) - 2 * _BRANCH_BITS


def _futures(pieces: Pieces) -> tuple[Array, Array, Array]:
    """Return the shape of each piece, the next two signs or keywords, and all those with the next lexeme."""
    text, ends = pieces.rows.text, pieces.rows.text.ends[pieces.rows.traces]
    signs = text.mark_numbers[Mark("sign or keyword", False)]
    ranks, last = text.rank[signs, pieces.rows.now] + np.arange(2)[:, None], text.rank[signs, ends]
    places = np.where(ranks < last, text.select[signs, np.minimum(ranks, last)], ends)
    places = np.vstack([pieces.rows.now, pieces.stops, places])
    shapes = np.where(places < ends, text.shapes[text.stop[text.begin[places]] - 1], k.END)
    return shapes[0], joint_key(list(shapes[2:])), joint_key(list(shapes))


def _entropy(labels: Array, groups: Array | None = None) -> float:
    """Return the bits that the labels take, once their groups are known."""
    groups = np.zeros_like(labels) if groups is None else groups
    within, together = (
        np.unique(keys, return_counts=True)[1] for keys in (groups, joint_key([groups, labels]))
    )
    return round(float((within * np.log2(within)).sum() - (together * np.log2(together)).sum()), 6)
