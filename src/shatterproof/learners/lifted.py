"""The learner of Theorem 7.8: a stable scheme for next tokens, lifted to whole traces."""

from dataclasses import dataclass

from shatterproof.classes.generators import Generator
from shatterproof.compression.lifting import BaseScheme, lift
from shatterproof.errors import InputError
from shatterproof.learners.generator import GeneratorLearner
from shatterproof.traces import Traces


@dataclass(eq=False)
class LiftedLearner(GeneratorLearner):
    """Keep at most ``scheme.size`` traces, however long they are, and rebuild a generator from them.

    `fit` sets ``kernel_``, the indices of those traces, and ``generator_``.

    >>> from shatterproof.compression.schemes import ChainScheme
    >>> learner = LiftedLearner(ChainScheme()).fit(["", "0", "1"], ["01", "11", "00"])
    >>> learner.kernel_.tolist(), learner.predict([""], steps=4)
    ([1], ['0110'])
    """

    scheme: BaseScheme

    @property
    def stable_size(self) -> int:
        """The most traces that a kernel ever holds."""
        return self.scheme.size

    @property
    def _window(self) -> int | None:
        return self.scheme.window

    def _learn(self, traces: Traces) -> Generator:
        if not isinstance(self.scheme, BaseScheme):
            raise InputError(f"scheme must be an instance of a BaseScheme, not {self.scheme!r:.60}.")
        self.kernel_, generator = lift(self.scheme, traces)
        return generator
