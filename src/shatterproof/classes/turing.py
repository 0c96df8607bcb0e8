"""Turing machines as next-token generators (Joshi et al. 2025): a token records one step of the machine.

A step is (state, symbol, move): the state entered, counted from 1; the bit written, or None for a blank;
and the head's move, -1, 0 or 1. Each is packed into one character, so that traces are ordinary texts.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.checks import check_count
from shatterproof.classes.automata import all_windows
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.generators import BITS, Codes, GeneratorClass, check_table
from shatterproof.errors import InputError

type Step = tuple[int, int | None, int]
type Situation = tuple[int, int | None]  # the state, and the symbol under the head

MAX_STATES = 4096
_FIRST_CHARACTER = 0x100
_SYMBOLS, _MOVES = (0, 1, None), (-1, 0, 1)
_IDLE: Step = (1, 0, 0)


def encode_steps(steps: Iterable[Step]) -> str:
    """Return the text of some steps."""
    codes = []
    for state, symbol, move in steps:
        if symbol not in _SYMBOLS or move not in _MOVES:
            raise InputError(f"a step writes 0, 1 or None and moves by -1, 0 or 1, not {symbol!r}, {move!r}.")
        state = check_count("state", state, least=1, most=MAX_STATES)
        codes.append(9 * (state - 1) + 3 * _SYMBOLS.index(symbol) + _MOVES.index(move))
    return "".join(chr(_FIRST_CHARACTER + code) for code in codes)


def decode_steps(text: str) -> list[Step]:
    """Return the steps that a text records."""
    steps = []
    for token in text:
        if not 0 <= (code := ord(token) - _FIRST_CHARACTER) < 9 * MAX_STATES:
            raise InputError(f"{token!r} is not a step of a Turing machine. Make prompts with turing_prompt.")
        steps.append((code // 9 + 1, _SYMBOLS[code // 3 % 3], _MOVES[code % 3]))
    return steps


def turing_prompt(word: str) -> str:
    """Return the prompt that writes a blank and the bits of `word`, leaving the head just to their right."""
    if word.strip(BITS):
        raise InputError(f"a machine's input is zeros and ones, not {word!r:.40}.")
    return encode_steps((1, symbol, 1) for symbol in (None, *map(int, word)))


class Tape:
    """What some steps leave behind them: the cells, the head and the state."""

    def __init__(self, text: str) -> None:
        self.cells: dict[int, int | None] = {}
        self.head, self.state = 0, 1
        for step in decode_steps(text):
            self.take(step)

    def take(self, step: Step) -> None:
        """Enter the state, write under the head, then move."""
        self.state, self.cells[self.head], move = step
        self.head += move

    @property
    def situation(self) -> Situation:
        """All that a machine's next step depends on."""
        return self.state, self.cells.get(self.head)


class TuringMachine:
    """The generator of a table from (state, symbol read) to a step. A missing entry is (1, 0, 0).

    >>> machine = TuringMachine({(1, None): (2, 0, -1), (2, 1): (2, 1, 0)})
    >>> decode_steps(machine.trace(turing_prompt("01"), steps=2))
    [(2, 0, -1), (2, 1, 0)]
    """

    def __init__(self, table: Mapping[Situation, Step]) -> None:
        self.table = dict(zip(table, decode_steps(encode_steps(table.values())), strict=True))

    def step(self, tape: Tape) -> Step:
        """Return the step that the machine takes next."""
        return self.table.get(tape.situation, _IDLE)

    def trace(self, prompt: str, steps: int) -> str:
        """Run from a prompt, in time that is linear in the text."""
        tape, taken = Tape(prompt), []
        for _ in range(steps):
            taken.append(self.step(tape))
            tape.take(taken[-1])
        return encode_steps(taken)

    def __call__(self, text: str) -> str:
        return self.trace(text, 1)


def turing_class(states: int, input_bits: int = 2) -> GeneratorClass:
    """Return all ``(6 S)^(3 S)`` machines with S states, on the inputs of at most `input_bits` bits.

    A machine's answer is the bit that its last step writes. The prompts are not complete.
    """
    states = check_count("states", states, least=1, most=MAX_STATES)
    input_bits = check_count("input_bits", input_bits, most=64)
    check_table((6 * states) ** (3 * states), (2 << input_bits) - 1)
    return _AllMachines(states, [word for bits in range(input_bits + 1) for word in all_windows(bits)])


class _AllMachines(GeneratorClass):
    """A row's number, written in base 6 S, is its table: a digit for each situation."""

    def __init__(self, states: int, words: Sequence[str]) -> None:
        self._states, self._words = states, tuple(words)
        self.prompts = tuple(map(turing_prompt, words))
        self.alphabet = encode_steps(product(range(1, states + 1), _SYMBOLS, _MOVES))
        writing_a_bit = np.flatnonzero(np.arange(9 * states) % 9 < 6).astype(np.uint8)
        digits = np.indices((6 * states,) * (3 * states), np.uint8).reshape(3 * states, -1)
        self._tables = writing_a_bit[digits]  # by situation and row

    def __len__(self) -> int:
        return int(self._tables.shape[1])

    @property
    def points(self) -> Sequence[str]:
        return self._words

    def column(self, text: str) -> Codes:
        state, symbol = Tape(text).situation
        check_count("state", state, least=1, most=self._states)
        return np.asarray(self._tables[3 * (state - 1) + _SYMBOLS.index(symbol)])

    def traces(self, prompt: str, steps: int) -> Codes:
        start, rows = Tape(prompt), np.arange(len(self))
        near = [_SYMBOLS.index(start.cells.get(start.head + place)) for place in range(-steps, steps + 1)]
        cells, heads = np.tile(np.array(near, np.uint8), len(self)), rows * len(near) + steps
        tokens = np.empty((steps, len(self)), np.uint8)
        tokens[0] = self.column(prompt)
        for step, last in enumerate(tokens[:-1], start=1):
            cells[heads] = last // 3 % 3
            heads += (last % 3).view(np.int8) - 1
            tokens[step] = self._tables[last // 9 * 3 + cells[heads], rows]
        return tokens.T

    def answers_to(self, prompt: str, steps: int) -> NDArray[np.str_]:
        return np.array(list(BITS))[self.traces(prompt, steps)[:, -1] // 3 % 3]

    def e2e_classes(self, steps: Sequence[int]) -> Iterator[FiniteClass]:
        return (FiniteClass(tokens // 3 % 3, points=self.points) for tokens in self.last_tokens(steps))
