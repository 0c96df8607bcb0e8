"""A task on which traces are worth far more than answers, with both learners' errors in closed form."""

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.aliases import SUPERVISIONS, Supervision
from shatterproof.bounds.checks import check_count, check_epsilon
from shatterproof.classes.automata import code_word
from shatterproof.classes.rates import rate_to_set, rate_values
from shatterproof.errors import InputError, unknown_name


class Separation:
    """The product of `copies` copies of F(N), for the set N of a rate, with a uniformly random target.

    The target has a fair bit for each of its `prompts`, which is that prompt's answer. An answer reveals its
    own bit, while the trace of a copy's j-th prompt reveals that copy's first j bits. Prompts are uniform.
    VC is `copies`, and D(T) is the number of prompts. The class is never listed.

    >>> task = Separation("linear", steps=256)
    >>> task.examples_needed(0.1, "answers"), task.examples_needed(0.1, "traces")
    (1648, 19)
    """

    def __init__(self, rate: str | Callable[[int], int], steps: int, copies: int = 4) -> None:
        self.numbers = rate_to_set(rate_values(rate, steps))
        self.steps, self.copies = steps, check_count("copies", copies, least=1, most=1024)

    @property
    def dimension(self) -> int:
        """D(T), the VC dimension of the answers."""
        return self.copies * len(self.numbers)

    @property
    def prompts(self) -> list[str]:
        """Every prompt, copy by copy."""
        return [code_word(copy) + "0" * (n - 1) for copy in range(self.copies) for n in self.numbers]

    def chains(self, bits: ArrayLike) -> list[str]:
        """Return the trace of each prompt, for the target whose answers on the prompts are `bits`."""
        answers = np.asarray(bits)
        if answers.shape != (self.dimension,) or not np.isin(answers, (0, 1)).all():
            raise InputError(f"the target needs a 0 or 1 for each of the {self.dimension:,} prompts.")
        ones = np.zeros((self.copies, 2 * self.steps - 1), np.uint8)
        ones[:, np.array(self.numbers) + self.steps - 2] = answers.reshape(self.copies, -1)
        strings = [(row + ord("0")).tobytes().decode() for row in ones]
        return [string[n - 1 : n - 1 + self.steps] for string in strings for n in self.numbers]

    def expected_error(self, examples: int, supervision: Supervision) -> float:
        """Return the least error on answers that any learner has, on average over targets and samples."""
        examples, revealing = check_count("examples", examples), np.array(self._revealing(supervision))
        return float(np.mean((1 - revealing / self.dimension) ** examples) / 2)

    def exact_error(self, examples: int, supervision: Supervision) -> Fraction:
        """Return `expected_error` as a fraction."""
        examples, revealing = check_count("examples", examples, most=10**5), self._revealing(supervision)
        missed = sum((self.dimension - count) ** examples for count in revealing)
        return Fraction(missed, 2 * len(revealing) * self.dimension**examples)

    def examples_needed(self, epsilon: float, supervision: Supervision) -> int:
        """Return the fewest examples at which the expected error is at most `epsilon`."""
        epsilon = check_epsilon(epsilon)
        counts = range(750 * self.dimension)  # by then the error is below the least float
        return bisect_left(counts, True, key=lambda m: self.expected_error(m, supervision) <= epsilon)

    def _revealing(self, supervision: Supervision) -> range:
        """For a bit drawn uniformly, the equally likely numbers of prompts that reveal it."""
        if supervision not in SUPERVISIONS:
            raise unknown_name("supervision", str(supervision), SUPERVISIONS)
        return range(1, 2 if supervision == "answers" else len(self.numbers) + 1)
