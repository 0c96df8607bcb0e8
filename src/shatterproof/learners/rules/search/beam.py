"""A beam search over decision lists, on the few hundred rows of one bank."""

from collections.abc import Iterable, Iterator
from math import inf, log2
from typing import NamedTuple

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, DIGIT, LETTER, Array
from shatterproof.learners.rules.expressions import Expr
from shatterproof.learners.rules.search import _kernels as k
from shatterproof.learners.rules.search import proposals
from shatterproof.learners.rules.search.bank import Bank
from shatterproof.learners.rules.search.formulas import formulas, nearby_formulas
from shatterproof.learners.rules.search.keys import tables
from shatterproof.learners.rules.search.long_arithmetic import long_arithmetic
from shatterproof.learners.rules.search.proposals import Leaf
from shatterproof.traces import Mask

RULE_BITS, REUSE_BITS = 3, 2
_MOST_RULES = 12
_MOSTLY = 0.85  # the share of pieces that one leaf must explain for the others to pass as slips


class Effort(NamedTuple):
    """How hard one site is searched."""

    pool: int  # the size of a typical pool of the bank
    rows: int  # in the first round
    rounds: int
    beam: int
    content_with: float  # bits of a list that is short enough to need no greater effort
    trust: float  # or the bits per piece of an exact one
    noise: float  # the share of traces that a short list may get wrong and need no greater effort
    cases: bool = True  # whether a site that fails is divided into cases
    shortens: bool = True  # whether lists that make no mistake are searched again
    table_rows: int = 0  # on which large tables are tried


class Draft(NamedTuple):
    """A rule with the bits of its tests and its leaf."""

    tests: tuple[tuple[Expr, bool], ...]
    test_bits: float
    leaf: Leaf


class _Option(NamedTuple):
    """A leaf with the sets of rows, as integers, where it is right and where it is not blank."""

    leaf: Leaf
    right: int
    applies: int
    bits: float
    flag: int  # a bit of its own, for sets of options


class _State(NamedTuple):
    """The first rules of a list. Each is an option and literals of the bank's tests."""

    steps: tuple[tuple[_Option, tuple[int, ...]], ...]
    bits: float
    errors: int
    left: int  # the rows that no rule has taken
    used: int = 0  # the flags of its options


def _as_set(truths: Mask | Array) -> int:
    small = np.packbits(truths, bitorder="little") if truths.dtype == np.bool_ else truths
    return int.from_bytes(small.tobytes(), "little")


class ListSearch:
    """A beam search over lists. Any list can be finished at once, with one leaf for all that is left."""

    def __init__(self, bank: Bank, effort: Effort, most_bits: float, dear_proposals: int) -> None:
        self.bank, self.pieces, self.effort, self.most_bits = bank, bank.pieces, effort, most_bits
        self.dear_proposals, self.size = dear_proposals, len(bank.pieces)
        self.exception_bits = list(map(self.pieces.exception_bits, range(self.size + 1)))
        self.options: dict[Expr, _Option] = {}
        self.best: _State | None = None
        self.asked: set[int] = set()
        self.words = -(-self.size // 64)
        self.counts = np.arange(self.size + 1, dtype=np.float64)
        self.logs = np.log2(np.maximum(1, self.counts))

    def run(self, hints: list[Leaf]) -> list[Draft]:
        start = _State((), 0, 0, (1 << self.size) - 1)
        self._add([*hints, *proposals.constants(self.pieces)])
        explained = self._try_long_arithmetic()
        self._finish(start)
        # Only long arithmetic can write joined pieces, but other pieces may share their site.
        if 0 < explained < _MOSTLY * self.size if self.pieces.joined.any() else explained < self.size:
            self._search(start)
        return [self._draft(*step) for step in self.best.steps] if self.best else []

    def _try_long_arithmetic(self) -> int:
        """Add leaves until one writes nearly all the pieces that may be numerals. Return how many it does."""
        bank, pieces = self.bank, self.pieces
        is_field = pieces.rows.text.flags[pieces.rows.now] & (DIGIT | LETTER) > 0
        chosen = np.flatnonzero(is_field | ~pieces.joined.any())

        def leaves() -> Iterator[Leaf]:
            yield from long_arithmetic(bank, chosen, thorough=False)
            if np.median(pieces.lengths[chosen]) > 2:
                yield from proposals.copies(bank, bank["values"], chosen, pieces.values[chosen])
                yield from long_arithmetic(bank, chosen, thorough=True)

        for leaf in leaves():
            self._add([leaf])
            if (right := self.options[leaf.expression].right.bit_count()) >= _MOSTLY * len(chosen):
                return right
        return 0

    def _search(self, start: _State) -> None:
        self._propose(start.left, start)
        for option in self._ranked(start)[:1]:
            self._propose(start.left & ~option.right, start)
        beam, idle = [start], 0
        for _ in range(_MOST_RULES):
            before = self.most_bits
            children = {
                child.left: child
                for child in sorted(
                    (c for s in beam for c in self._children(s)), key=lambda c: -c.bits - 20 * c.errors
                )
            }
            beam = sorted(children.values(), key=self._finish)[: self.effort.beam]
            beam = [state for state in beam if state.left and self._room(state) > 2 * RULE_BITS]
            if beam:
                self._propose(beam[0].left, beam[0])
            idle = 0 if self.most_bits < before else idle + 1
            if not beam or idle > 3:
                break

    def _room(self, state: _State) -> float:
        return self.most_bits - state.bits - self.exception_bits[state.errors]

    def _propose(self, rows: int, state: _State) -> None:
        """Look for leaves that explain `rows`, the dearer kinds only while there is room for them."""
        if not rows or rows in self.asked:
            return
        self.asked.add(rows)
        bank, chosen = (
            self.bank,
            np.flatnonzero(np.unpackbits(self._array(rows).view(np.uint8), bitorder="little")),
        )
        self._add(proposals.constants(self.pieces.take(chosen)))
        self._add(proposals.copies(bank, bank["values"], chosen, self.pieces.values[chosen]))
        self._finish(state)
        dear = (formulas, tables) if len(self.asked) <= self.dear_proposals else ()
        dearest = (nearby_formulas, proposals.far_copies) if len(self.asked) <= 2 else ()
        for propose in (*dear, *dearest):
            if self._room(state) > (16 if propose in dear else 60) and len(chosen) > 2:
                self._add(propose(bank, chosen))
                self._finish(state)

    def _add(self, leaves: Iterable[Leaf]) -> None:
        for leaf in leaves:
            if leaf.expression not in self.options:
                values = leaf.expression.evaluate(self.bank.rows)
                self.options[leaf.expression] = _Option(
                    leaf,
                    _as_set(values == self.pieces.values),
                    _as_set(values != BLANK),
                    float(leaf.bits + leaf.entry_bits),
                    1 << len(self.options),
                )

    def _price(self, state: _State, option: _Option) -> float:
        return RULE_BITS + (REUSE_BITS if state.used & option.flag else option.bits)

    def _finish(self, state: _State) -> float:
        """Note the best way to finish with one leaf, and estimate the bits of the best way of all."""
        self._note(state)
        estimate = inf if state.left else 0.0
        for option in self.options.values() if state.left else ():
            price, missed = self._price(state, option), (state.left & ~option.right).bit_count()
            estimate = min(estimate, price + 12 * log2(1 + missed) + missed)
            if price + self.exception_bits[state.errors + missed] < self.most_bits - state.bits:
                self._note(_State((*state.steps, (option, ())), state.bits + price, state.errors + missed, 0))
        return state.bits + self.exception_bits[state.errors] + estimate

    def _note(self, state: _State) -> None:
        if not state.left and self._room(state) > 0:
            self.best, self.most_bits = state, state.bits + self.exception_bits[state.errors]

    def _ranked(self, state: _State) -> list[_Option]:
        """Return the options that are worth a rule, those with most right rows per bit first."""
        distinct: dict[tuple[int, int], _Option] = {}
        for option in sorted(self.options.values(), key=lambda option: self._price(state, option)):
            if option.right & state.left and self._price(state, option) < self._room(state):
                distinct.setdefault((option.right & state.left, option.applies & state.left), option)
        return sorted(
            distinct.values(),
            key=lambda o: -(o.right & state.left).bit_count() / (20 + self._price(state, o)),
        )

    def _children(self, state: _State) -> Iterator[_State]:
        options = self._ranked(state)
        for option in self._varied(options, state.left):
            good, bad = option.right & state.left, option.applies & ~option.right & state.left
            if not bad:
                yield self._child(state, option, ())
                continue
            yield self._child(state, option, self._conjunction(state, option, good, bad, 1.5))
            partner = max(
                options, key=lambda o: 8 * (o.right & state.left & ~good).bit_count() - self._price(state, o)
            )
            if needed := good & ~partner.right:
                yield self._child(state, option, self._conjunction(state, option, needed, bad, 4))

    def _varied(self, options: list[_Option], left: int) -> list[_Option]:
        """Return the first few options, and a few more that are right where those are not."""
        chosen = options[: 2 + self.effort.beam]
        for start in chosen[:2]:
            unexplained = left & ~start.right
            for _ in range(3):
                if not unexplained:
                    break
                extra = max(
                    options,
                    key=lambda o: 8 * (o.right & unexplained).bit_count() - o.bits,
                )
                unexplained &= ~extra.right
                chosen += [extra] * (extra not in chosen)
        return chosen

    def _conjunction(
        self, state: _State, option: _Option, good: int, bad: int, greed: float
    ) -> tuple[int, ...]:
        tests, error_bits = self.bank["tests"], self.exception_bits[1]
        self.bank.sample.work += 5 * tests.values.size
        literals = k.conjunction(
            tests.values.view(np.uint64), tests.bits, self._array(good), self._array(bad),
            float(self._price(state, option)), error_bits, float(self._room(state)),
            self.counts**greed, self.logs,
        )  # fmt: skip
        return tuple(literals[literals >= 0].tolist())

    def _array(self, rows: int) -> Array:
        return np.frombuffer(bytearray(rows.to_bytes(8 * self.words, "little")), np.uint64)

    def _child(self, state: _State, option: _Option, literals: tuple[int, ...]) -> _State:
        taken, bits = state.left & option.applies, state.bits + self._price(state, option)
        for literal in literals:
            holds = _as_set(self.bank["tests"].values[literal >> 1])
            taken &= holds if literal & 1 else ~holds
            bits += float(self.bank["tests"].bits[literal >> 1])
        errors = state.errors + (taken & ~option.right).bit_count()
        return _State(
            (*state.steps, (option, literals)), bits, errors, state.left & ~taken, state.used | option.flag
        )

    def _draft(self, option: _Option, literals: tuple[int, ...]) -> Draft:
        tests = tuple(
            (self.bank["tests"].expression(literal >> 1), bool(literal & 1)) for literal in literals
        )
        return Draft(tests, sum(self.bank["tests"].bits[literal >> 1] for literal in literals), option.leaf)
