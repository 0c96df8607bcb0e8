"""Empirical risk minimisers: functions from pairs to a generator that fits them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from shatterproof.classes.generators import Generator, GeneratorClass
from shatterproof.compression.pairs import Pair
from shatterproof.errors import InputError

# Given distinct pairs in increasing order, returns a generator that fits them, or None if its class has
# none. Equal pairs must give equal generators. An attribute `window` limits what it is shown of each text.
type ERM = Callable[[Sequence[Pair]], Generator | None]


def as_erm(source: ERM | GeneratorClass) -> ERM:
    """Return an ERM as it is, and for a finite class the ERM that takes the first generator to fit."""
    if isinstance(source, GeneratorClass):
        return _FirstToFit(source, source.window)
    if not callable(source):
        raise InputError(f"erm must be a GeneratorClass or a function of pairs, not {source!r:.40}.")
    return source


def window_of(erm: ERM | GeneratorClass) -> int | None:
    """Return how many of a text's last tokens an ERM and its generators are shown; None for all."""
    return getattr(erm, "window", None)


def default_generator(erm: ERM) -> Generator:
    """Return the generator that an ERM gives when it has seen nothing."""
    if (generator := erm([])) is None:
        raise InputError("the ERM returned None for no pairs, which every generator fits.")
    return generator


@dataclass(frozen=True, slots=True)
class _FirstToFit:
    generators: GeneratorClass
    window: int | None

    def __call__(self, pairs: Sequence[Pair]) -> Generator | None:
        rows = self.generators.fitting(pairs)
        return self.generators[int(rows[0])] if len(rows) else None
