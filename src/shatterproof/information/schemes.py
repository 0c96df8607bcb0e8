"""The compression schemes for next tokens, to be measured. A point stands for a text, a label for a token."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.generators import BITS, Codes, Generator, GeneratorClass, as_token
from shatterproof.compression.erm import as_erm, default_generator
from shatterproof.compression.halfspaces import MaximumMarginScheme
from shatterproof.compression.lifting import BaseScheme, kernel_of
from shatterproof.compression.pairs import Pair
from shatterproof.compression.schemes import LittlestoneScheme
from shatterproof.compression.vote import compress_by_vote, rebuild_vote
from shatterproof.errors import InputError
from shatterproof.information.distribution import Distribution, Integers
from shatterproof.information.laws import Laws, number_rows
from shatterproof.information.learners import Learner, as_class, distinct_rows
from shatterproof.information.samples import Symmetry
from shatterproof.traces import Traces


class _OnTexts(Learner):
    """A learner of a generator from a set of (text, bit) pairs."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.points = list(texts), len(texts)

    @abstractmethod
    def _answer(self, pairs: list[Pair]) -> list[int]:
        """Return the labelling learned from distinct pairs in increasing order."""

    def laws(self, points: Integers, labels: Integers) -> Laws:
        seen = np.zeros((len(points), 2 * len(self.texts)), bool)
        seen[np.arange(len(points))[:, None], 2 * points + labels] = True
        firsts, subsets = number_rows(np.packbits(seen, axis=1))
        answers = [
            self._answer(
                sorted({Pair(self.texts[code // 2], BITS[code % 2]) for code in np.flatnonzero(row)})
            )
            for row in seen[firsts]
        ]
        return Laws.certain(np.array(answers, np.uint8))[subsets]

    def _labelling(self, generator: Generator) -> list[int]:
        return [BITS.index(as_token(generator(text))) for text in self.texts]

    def work(self, n: int) -> float:
        return 100_000 + 30_000 * min(n, 2 * len(self.texts)) + 1000 * len(self.texts) + 30 * n

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "subset"

    def check(self, distribution: Distribution, n: int) -> None:
        super().check(distribution, n)
        if distribution.labels.max() > 1:
            raise InputError(
                "a compression scheme takes only two labels, but the distribution draws a third."
            )


class StableCompression(_OnTexts):
    """Any stable `BaseScheme` whose tokens are bits. Point x is ``texts[x]``."""

    stable = True

    def __init__(self, scheme: BaseScheme, texts: Sequence[str]) -> None:
        super().__init__([text if scheme.window is None else text[-scheme.window :] for text in texts])
        self.scheme, self.keeps = scheme, scheme.size
        self._rebuilt: dict[tuple[Pair, ...], list[int]] = {}

    def _answer(self, pairs: list[Pair]) -> list[int]:
        kernel = tuple(kernel_of(self.scheme, pairs))
        if len(kernel) > self.scheme.size:
            raise InputError(f"the scheme kept {len(kernel):,} pairs, but its size is {self.scheme.size:,}.")
        if kernel not in self._rebuilt:
            self._rebuilt[kernel] = self._labelling(self.scheme.reconstruct(kernel))
        return self._rebuilt[kernel]


class Littlestone(StableCompression):
    """Keeps the mistakes of the optimal online learner: at most the class's Littlestone dimension."""

    rows: Integers

    def __init__(self, hypotheses: FiniteClass | ArrayLike) -> None:
        generators = _Columns(as_class(hypotheses), "the Littlestone scheme")
        super().__init__(LittlestoneScheme(generators), generators.prompts)
        self.rows = generators.rows

    def always_fits(self, distribution: Distribution) -> bool:
        return distribution.fits(self.rows)


class MaximumMargin(StableCompression):
    """The hard-margin separator of the points' numbers written in binary, as in `classes.standard.linear`."""

    def __init__(self, points: int) -> None:
        texts = _in_binary(check_count("points", points, least=1, most=1 << 16))
        super().__init__(MaximumMarginScheme(len(texts[0])), texts)

    def work(self, n: int) -> float:
        return 10 * super().work(n)


class VoteCompression(_OnTexts):
    """Boosts ERM to a small vote that fits the sample. With its side information, it has no `keeps`."""

    def __init__(self, hypotheses: FiniteClass | ArrayLike, seed: int = 0) -> None:
        generators = _Columns(as_class(hypotheses), "compression by vote")
        super().__init__(generators.prompts)
        self.rows, self._erm = generators.rows, as_erm(generators)
        self.seed = check_count("seed", seed, most=2**64 - 1)

    def _answer(self, pairs: list[Pair]) -> list[int]:
        traces = Traces.of([pair.text for pair in pairs], [pair.token for pair in pairs])
        if (found := compress_by_vote(self._erm, traces, np.random.default_rng(self.seed))) is None:
            return self._labelling(default_generator(self._erm))
        return self._labelling(rebuild_vote(self._erm, traces.take(found[0]), found[1]))

    def work(self, n: int) -> float:
        return 30 * super().work(n)


class _Columns(GeneratorClass):
    """A binary class as generators whose only texts are the numbers of its points, written in binary."""

    complete = True

    def __init__(self, hypotheses: FiniteClass, purpose: str) -> None:
        hypotheses.require_binary(purpose)
        self.rows, self.prompts = distinct_rows(hypotheses), _in_binary(hypotheses.shape[1])

    def __len__(self) -> int:
        return len(self.rows)

    def traces(self, prompt: str, steps: int) -> Codes:
        return np.repeat(self.rows[:, int(prompt, 2), None].astype(np.uint8), steps, axis=1)


def _in_binary(points: int) -> list[str]:
    return [f"{point:0{max(1, (points - 1).bit_length())}b}" for point in range(points)]
