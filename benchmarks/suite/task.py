"""A task of the suite, and the random inputs that tasks share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase
from typing import Literal

type Family = Literal["arithmetic", "string edits", "automata and stacks", "look-up", "worded steps"]
type Tokens = Literal["characters", "words"]
type Writer = Callable[[Random, int], tuple[str, str]]  # (generator, input size) -> (prompt, chain)

# Where the problem, or its kind, comes from. The written steps and the formats are the suite's own.
CHOMSKY = "Deletang et al., Neural Networks and the Chomsky Hierarchy"
CLRS = "Markeeva et al., The CLRS-Text Algorithmic Reasoning Language Benchmark"
RASP_L = "Zhou et al., What Algorithms can Transformers Learn? (RASP-L)"
SCRATCHPADS = "Nye et al., Show Your Work: Scratchpads for Intermediate Computation"
SYMBOLIC = "Wei et al., Chain-of-Thought Prompting Elicits Reasoning in Large Language Models"

NAMES = ("Amy", "Boris", "Chen", "Dara", "Elif", "Femi", "Gus", "Hana", "Ivan", "Jo", "Kofi", "Lena")


@dataclass(frozen=True, slots=True)
class Task:
    """A distribution of traces, in which the prompt decides the chain."""

    name: str
    family: Family
    source: str
    tokens: Tokens
    sizes: tuple[int, int]  # the least and most items in an input
    write: Writer

    def draw(self, examples: int, seed: int, scale: int = 1) -> tuple[list[str], list[str]]:
        """Return independent prompts and their chains, on inputs `scale` times as long as usual."""
        rng = Random(f"{self.name} {seed}")
        traces = [self.write(rng, scale * rng.randint(*self.sizes)) for _ in range(examples)]
        return [prompt for prompt, _ in traces], [chain for _, chain in traces]


def add_to(
    tasks: list[Task], family: Family, source: str, sizes: tuple[int, int], tokens: Tokens = "characters"
) -> Callable[[Writer], Writer]:
    """Return a decorator that lists a writer as a task, under the writer's name."""

    def add(write: Writer) -> Writer:
        tasks.append(Task(write.__name__, family, source, tokens, sizes, write))
        return write

    return add


def digits(rng: Random, size: int, base: int = 10) -> list[int]:
    """Return uniform digits."""
    return [rng.randrange(base) for _ in range(size)]


def letters(rng: Random, size: int, alphabet: Sequence[str] = ascii_lowercase) -> str:
    """Return a uniform string."""
    return "".join(rng.choices(alphabet, k=size))


def number(rng: Random, size: int) -> int:
    """Return a uniform number of exactly `size` digits."""
    return rng.randrange(10 ** (size - 1), 10**size)


def joined(items: Iterable[object], separator: str = " ") -> str:
    """Write items with a separator between them."""
    return separator.join(map(str, items))
