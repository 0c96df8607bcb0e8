"""A class of generators from the user's own Python functions."""

from collections.abc import Iterable, Sequence

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.classes.automata import all_windows, from_windows
from shatterproof.classes.generators import (
    BITS,
    Codes,
    Generator,
    GeneratorClass,
    as_token,
    check_table,
    trace,
)
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar
from shatterproof.traces import Texts, TextsLike

MAX_WINDOWS = 1 << 20


def generator_class(
    functions: Generator | Iterable[Generator],
    prompts: TextsLike | None = None,
    *,
    window: int | None = None,
    alphabet: str = BITS,
) -> GeneratorClass:
    """Return the class of one next-token function, or of several.

    Parameters
    ----------
    functions
        Each takes a string and returns the next token: a character of `alphabet`, a digit or a bool.
    prompts
        Where to measure the class. Its dimensions on them are lower bounds on those over all texts.
    window
        In place of `prompts`: the functions are shown only the last `window` tokens, padded on the left
        with the alphabet's first. Every window is then a prompt, so the dimensions are exact.

    Examples
    --------
    >>> F = generator_class([lambda text: text[0], lambda text: text[1]], window=2)
    >>> F.cot_class(steps=3).labels
    ('000', '010', '101', '111')
    """
    functions = [functions] if callable(functions) else list(functions)
    if not functions or not all(map(callable, functions)):
        raise InputError("a class of generators needs one or more functions from a text to its next token.")
    if not isinstance(alphabet, str) or not 2 <= len(set(alphabet)) == len(alphabet) <= 256:
        raise InputError(f"alphabet={alphabet!r:.40} must be a string of 2 to 256 different characters.")
    if window is None and prompts is not None:
        return _FunctionClass(functions, list(Texts.of(prompts, "prompts")), alphabet)
    if window is None or prompts is not None:
        raise InputError("give either the prompts to measure the class on, or the window that it reads.")
    window = check_count("window", window, least=1, most=20)
    if len(alphabet) ** window > MAX_WINDOWS:
        raise InputError(f"there are more than {MAX_WINDOWS:,} windows to list. Give prompts instead.")
    listed = _FunctionClass(functions, all_windows(window, alphabet), alphabet)
    outputs = np.empty((len(listed), len(listed.prompts)), np.uint8)
    with progress_bar("listing the class", len(listed), "generator") as bar:
        for row in range(len(listed)):
            outputs[row] = [listed.code(listed.next_token(row, text)) for text in listed.prompts]
            bar.update()
    return from_windows(outputs, window, alphabet)


class _FunctionClass(GeneratorClass):
    def __init__(self, functions: Sequence[Generator], prompts: Sequence[str], alphabet: str) -> None:
        if not prompts:
            raise InputError("there are no prompts to measure the class on.")
        check_table(len(functions), len(prompts))
        self.functions, self.prompts, self.alphabet = functions, tuple(prompts), alphabet

    def __len__(self) -> int:
        return len(self.functions)

    def next_token(self, row: int, text: str) -> str:
        return as_token(self.functions[row](text))

    def traces(self, prompt: str, steps: int) -> Codes:
        return np.array([list(map(self.code, trace(f, prompt, steps))) for f in self.functions], np.uint8)
