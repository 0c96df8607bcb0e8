"""Classes of generators that all read a text through one finite automaton, and so have complete prompts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from math import prod

import numpy as np
from numpy.typing import NDArray

from shatterproof.classes.generators import BITS, Codes, GeneratorClass, check_table
from shatterproof.errors import InputError

MAX_TEXT = 1 << 14  # of a text on which a generator outputs 1; every prefix of it is a prompt


class AutomatonClass(GeneratorClass):
    """Generators whose next token depends only on the state that a text leads to, starting from state 0.

    Parameters
    ----------
    outputs
        The next token, by generator and state.
    moves
        The next state, by state and token.
    prompts
        For each state, a text that leads to it.
    """

    complete = True

    def __init__(
        self,
        outputs: Codes,
        moves: NDArray[np.integer],
        prompts: Sequence[str],
        *,
        horizon: int,
        alphabet: str = BITS,
        window: int | None = None,
    ) -> None:
        self.outputs, self.moves = np.asfortranarray(outputs), moves.astype(np.int32)
        self.prompts, self.horizon, self.alphabet, self.window = tuple(prompts), horizon, alphabet, window
        self._moves = [dict(zip(alphabet, row, strict=True)) for row in moves.tolist()]

    def __len__(self) -> int:
        return len(self.outputs)

    def _state(self, text: str) -> int:
        state = 0
        for token in text if self.window is None else text[-self.window :]:
            if token not in self._moves[state]:
                self.code(token)  # refuses it
            state = self._moves[state][token]
        return state

    def column(self, text: str) -> Codes:
        return self.outputs[:, self._state(text)]

    def traces(self, prompt: str, steps: int) -> Codes:
        rows, states = np.arange(len(self)), np.full(len(self), self._state(prompt))
        tokens = np.empty((steps, len(self)), np.uint8)
        for step in range(steps):
            tokens[step] = self.outputs[rows, states]
            states = self.moves[states, tokens[step]]
        return tokens.T

    def last_tokens(self, steps: Sequence[int]) -> Iterator[Codes]:
        """Cross each gap in `steps` by repeated squaring, so that a million steps cost as forty do."""
        outputs = np.ascontiguousarray(self.outputs)
        places = np.arange(outputs.size, dtype=np.int32).reshape(outputs.shape)  # a generator in a state
        one_step = places[:, :1] + self.moves[places[:1], outputs]
        for done, count in pairwise([1, *steps]):
            jump, left = one_step, count - done
            while left:
                if left & 1:
                    places = jump.ravel()[places]
                if left := left >> 1:
                    jump = jump.ravel()[jump]
            yield outputs.ravel()[places]


def all_windows(window: int, alphabet: str = BITS) -> list[str]:
    """Return every text of `window` tokens, in the alphabet's order."""
    return ["".join(tokens) for tokens in product(alphabet, repeat=window)]


def from_windows(outputs: Codes, window: int, alphabet: str = BITS) -> AutomatonClass:
    """Return the generators with these outputs on `all_windows`. The first token pads short texts."""
    states, size = np.arange(outputs.shape[1]), len(alphabet)
    moves = (states[:, None] * size + np.arange(size)) % len(states)
    prompts = all_windows(window, alphabet)
    return AutomatonClass(outputs, moves, prompts, horizon=len(states), alphabet=alphabet, window=window)


def from_supports(supports: Iterable[Iterable[str]]) -> AutomatonClass:
    """Return binary generators, each given by the finitely many texts on which it outputs 1.

    The prompts are every prefix of those texts, and one text that is not a prefix.

    >>> from_supports([[], ["", "10"]]).prompts
    ('', '1', '10', '0')
    """
    supports = [list(support) for support in supports]
    if not supports:
        raise InputError("the class is empty: it needs at least one generator.")
    prefixes = {""}
    for text in {text for support in supports for text in support}:
        if not isinstance(text, str) or text.strip(BITS) or len(text) > MAX_TEXT:
            raise InputError(f"{text!r:.40} is not a text of at most {MAX_TEXT:,} zeros and ones.")
        while text not in prefixes:
            prefixes.add(text)
            text = text[:-1]
        check_table(len(supports), len(prefixes) + 1)
    prompts = sorted(prefixes)
    prompts.append(next(text + bit for text in prompts for bit in BITS if text + bit not in prefixes))
    states = {text: state for state, text in enumerate(prompts)}
    outputs = np.zeros((len(supports), len(prompts)), np.uint8)
    for row, support in enumerate(supports):
        outputs[row, [states[text] for text in support]] = 1
    moves = np.array([[states.get(text + bit, len(prefixes)) for bit in BITS] for text in prompts])
    return AutomatonClass(outputs, moves, prompts, horizon=max(map(len, prefixes)) + 1)


def code_word(part: int) -> str:
    """Return the prefix that selects a part of a product, counted from 0. No such prefix starts another."""
    return "0" * part + "1"


def product_class(*parts: GeneratorClass) -> AutomatonClass:
    """Return the product of binary classes (Lemma 6.5), in which both VC and D(T) add.

    A member is one generator from each part. After ``code_word(i)`` it runs that of part i on the rest of
    the text, and it outputs 0 on a text that starts with no code word.
    """
    automata = [part for part in parts if isinstance(part, AutomatonClass) and part.alphabet == BITS]
    if not parts or len(automata) < len(parts):
        raise InputError("a product needs one or more binary classes: constructions, or ones with a window.")
    sizes, count = [len(part) for part in automata], len(parts)
    check_table(prod(sizes), count + 1 + sum(len(part.prompts) for part in automata))
    # State i <= count has read i zeros. The parts' own states follow.
    starts = np.cumsum([count + 1, *(len(part.prompts) for part in automata)])
    moves = [np.array([*([i + 1, starts[i]] for i in range(count)), [count, count]])]
    outputs = [np.zeros((prod(sizes), count + 1), np.uint8)]
    prompts = ["0" * zeros for zeros in range(count + 1)]
    for i, part in enumerate(automata):
        moves.append(part.moves + starts[i])
        outputs.append(part.outputs[np.arange(prod(sizes)) // prod(sizes[i + 1 :]) % sizes[i]])
        prompts += [code_word(i) + prompt for prompt in part.prompts]
    horizon = max(part.horizon or 1 for part in automata)
    return AutomatonClass(np.hstack(outputs), np.vstack(moves), prompts, horizon=horizon)
