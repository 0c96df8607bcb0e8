"""The learner of Theorem 7.1: majority-vote compression around any ERM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shatterproof.classes.generators import Generator, GeneratorClass
from shatterproof.compression.erm import ERM, as_erm, default_generator, window_of
from shatterproof.compression.vote import compress_by_vote, rebuild_vote
from shatterproof.learners.generator import GeneratorLearner
from shatterproof.traces import Indices, TextsLike, Traces


@dataclass(eq=False)
class MajorityVoteLearner(GeneratorLearner):
    """Keep a few traces and some bits, and rebuild from them voters whose vote reproduces every trace.

    `fit` sets ``kernel_`` and ``side_information_``, which are None if the class does not fit the traces,
    and ``generator_``, which need not belong to the class.

    Parameters
    ----------
    erm
        A `GeneratorClass`; or a function from a list of (text, token) pairs to a generator that fits them,
        or to None if its class has none. Its result must depend on those pairs alone.
    random_state
        Fixes the draws of boosting and sparsifying.
    """

    erm: ERM | GeneratorClass
    random_state: int | None = None

    @property
    def _window(self) -> int | None:
        return window_of(self.erm)

    def _learn(self, traces: Traces) -> Generator:
        erm = as_erm(self.erm)
        found = compress_by_vote(erm, traces, np.random.default_rng(self.random_state))
        self.kernel_: Indices | None = found[0] if found else None
        self.side_information_: str | None = found[1] if found else None
        return rebuild_vote(erm, traces.take(found[0]), found[1]) if found else default_generator(erm)

    def rebuild(self, prompts: TextsLike, chains: TextsLike, side_information: str) -> Self:
        """Become the fitted learner, given only the kernel's traces, in their order, and the bits."""
        kernel = Traces.of(prompts, chains)
        generator = rebuild_vote(as_erm(self.erm), kernel, side_information)
        self.kernel_, self.side_information_ = np.arange(len(kernel)), side_information
        return self._adopt(generator, kernel)
