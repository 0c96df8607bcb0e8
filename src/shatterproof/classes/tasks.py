"""Built-in tasks. Their traces are independent draws, so a certificate's assumption holds exactly."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from operator import xor
from random import Random

from shatterproof.bounds.checks import check_count
from shatterproof.errors import InputError, unknown_name
from shatterproof.progress import progress_bar
from shatterproof.traces import Traces

MAX_TOKENS = 1 << 30  # in one sample
MAX_SIZE = 4096
_SYMBOLS = "0123456789abcdefghijklmnopqrstuvwxyz"

type Trace = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Task:
    """A distribution of traces. `draw` takes a source of randomness, the greatest length and the base."""

    summary: str
    draw: Callable[[Random, int, int], Trace]
    size: int
    base: int


def draw_task(task: str, examples: int, *, seed: int) -> Traces:
    """Draw independent traces of a task, named ``NAME``, ``NAME:SIZE`` or ``NAME:SIZE,BASE``.

    Each number or string in a prompt has a length drawn uniformly from 1 to SIZE.

    >>> traces = draw_task("addition:3", 100, seed=0)
    >>> traces.prompts[1], traces.chains[1]
    ('$35+929=', '469$')
    """
    name, size, base = parse_task(task)
    examples = check_count("examples", examples, least=1, most=10**8)
    random, prompts, chains, tokens = Random(check_count("seed", seed, most=2**64)), [], [], 0
    with progress_bar("drawing", examples, "trace") as bar:
        for _ in range(examples):
            prompt, chain = TASKS[name].draw(random, size, base)
            prompts.append(prompt)
            chains.append(chain)
            tokens += len(prompt) + len(chain)
            if tokens * examples > MAX_TOKENS * (len(chains) + 10):
                raise InputError(f"{examples:,} traces of {task} pass the limit of {MAX_TOKENS:,} tokens.")
            bar.update()
    return Traces.of(prompts, chains)


def parse_task(task: str) -> tuple[str, int, int]:
    """Return a task's name, size and base, with the defaults filled in."""
    name, _, arguments = task.lower().replace("_", "-").replace(" ", "").partition(":")
    if name not in TASKS:
        raise unknown_name("task", name, TASKS)
    if not (given := re.fullmatch(r"(?:(\d{1,9})(?:,(\d{1,9}))?)?", arguments)):
        raise InputError(f"the task {task!r} must be NAME, NAME:SIZE or NAME:SIZE,BASE, as in addition:20,2.")
    size = check_count("the task's size", int(given[1] or TASKS[name].size), least=1, most=MAX_SIZE)
    base = check_count("the task's base", int(given[2] or TASKS[name].base), least=2, most=len(_SYMBOLS))
    if name == "parity" and base != 2:
        raise InputError("parity is of bits, so its base is 2.")
    return name, size, base


def _string(random: Random, size: int, base: int) -> list[int]:
    # Only `random()` is promised to give the same values in every Python release.
    return [int(random.random() * base) for _ in range(1 + int(random.random() * size))]


def _number(random: Random, size: int, base: int) -> list[int]:
    """Return digits, the most significant first, with no leading zero."""
    digits = _string(random, size, base)
    if len(digits) > 1:
        digits[0] = 1 + int(random.random() * (base - 1))
    return digits


def _written(digits: list[int], between: str = "") -> str:
    return between.join([_SYMBOLS[digit] for digit in digits])


def _columns(a: list[int], b: list[int], base: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Add from the right. Yield each column's two digits, carry in, digit out and carry out."""
    carry = 0
    for x, y in zip_longest(reversed(a), reversed(b), fillvalue=0):
        carried, (carry, digit) = carry, divmod(x + y + carry, base)
        yield x, y, carried, digit, carry


def _sum(a: list[int], b: list[int], base: int) -> list[int]:
    columns = list(_columns(a, b, base))
    return [1] * columns[-1][4] + [column[3] for column in reversed(columns)]


def _addition(random: Random, size: int, base: int) -> Trace:
    a, b = _number(random, size, base), _number(random, size, base)
    return f"${_written(a)}+{_written(b)}=", f"{_written(_sum(a, b, base)[::-1])}$"


def _scratchpad_prompt(a: list[int], b: list[int]) -> str:
    return f"Input:\n{_written(a)}+{_written(b)}\nTarget:\n"


def _simple_scratchpad(random: Random, size: int, base: int) -> Trace:
    a, b = _number(random, size, base), _number(random, size, base)
    steps = "\n".join(f"A->{_SYMBOLS[digit]} , C->{carry}" for *_, digit, carry in _columns(a, b, base))
    return _scratchpad_prompt(a, b), f"{steps}.\n{_written(_sum(a, b, base))}"


def _detailed_scratchpad(random: Random, size: int, base: int) -> Trace:
    a, b = _number(random, size, base), _number(random, size, base)
    lines = ["<scratch>", *(f"[{_written(number, ',')}] has {len(number)} digits." for number in (a, b))]
    done: list[int] = []
    for x, y, carried, digit, carry in _columns(a, b, base):
        left = " + ".join(
            f"[{_written(number[: max(0, len(number) - len(done))], ',')}]" for number in (a, b)
        )
        column = f"{_written([x, y, carried], '+')}={_written([1] * carry + [digit])}"
        lines.append(
            f"{left} , A=[{_written(done, ',')}] , C={carried} , {column} , A->{_SYMBOLS[digit]} , C->{carry}"
        )
        done.insert(0, digit)
    lines += [f"[] + [] , A=[{_written(done, ',')}] C={carry} , END", "</scratch>"]
    return _scratchpad_prompt(a, b), "\n".join([*lines, _written(_sum(a, b, base), " ")])


def _copy(random: Random, size: int, base: int) -> Trace:
    text = _written(_string(random, size, base))
    return f"{text}=", text


def _parity(random: Random, size: int, base: int) -> Trace:
    bits = _string(random, size, base)
    return f"{_written(bits)}=", _written(list(accumulate(bits, xor)))


# The three formats of addition are those of Lee et al., "Teaching Arithmetic to Small Transformers".
TASKS = {
    "addition": Task("a sum, written from its lowest digit", _addition, 7, 10),
    "simple-scratchpad": Task("a sum, with each column's digit and carry", _simple_scratchpad, 3, 10),
    "detailed-scratchpad": Task("a sum, with every step written out", _detailed_scratchpad, 3, 10),
    "copy": Task("the prompt again", _copy, 12, 10),
    "parity": Task("the parity of each prefix of the prompt", _parity, 16, 2),
}
