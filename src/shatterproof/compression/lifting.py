"""Stable lifting (Theorem 7.8): a stable scheme for next tokens gives one for traces, of the same size."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from shatterproof.classes.generators import Generator
from shatterproof.compression.pairs import PackedPairs, Pair, inflate
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Traces


class BaseScheme(ABC):
    """A stable compression scheme for next tokens. Subclass it to supply your own.

    Whenever the generator rebuilt from a kernel fits all the pairs, dropping any pairs outside the kernel
    must leave the kernel as it is. `refute_stability` looks for a case where it does not.
    """

    window: int | None = None  # how many of a text's last tokens the scheme is shown; None for all

    @property
    @abstractmethod
    def size(self) -> int:
        """The most pairs that a kernel ever holds."""

    @abstractmethod
    def compress(self, pairs: Sequence[Pair]) -> Sequence[Pair]:
        """Return at most `size` of the pairs, which come distinct and in increasing order.

        If no generator of the class fits them all, any such kernel will do.
        """

    @abstractmethod
    def reconstruct(self, kernel: Sequence[Pair]) -> Generator:
        """Return the generator of a kernel, which comes in increasing order."""


def kernel_of(scheme: BaseScheme, pairs: Sequence[Pair]) -> list[Pair]:
    """Return a scheme's kernel as distinct pairs in increasing order."""
    return sorted({Pair(*pair) for pair in scheme.compress(pairs)})


def lift(scheme: BaseScheme, traces: Traces) -> tuple[Indices, Generator]:
    """Return the indices of at most ``scheme.size`` traces, and the generator rebuilt from them alone."""
    inflation = inflate(traces, scheme.window)
    kept = kernel_of(scheme, inflation.pairs)
    if len(kept) > scheme.size:
        raise InputError(
            f"{type(scheme).__name__} kept {len(kept):,} pairs, but its size is {scheme.size:,}."
        )
    kernel = inflation.deflate(kept)
    # The kernel's traces hold more pairs than were kept, so they are compressed again.
    again = kernel_of(scheme, inflate(traces.take(kernel), scheme.window).pairs)
    if again != kept and not PackedPairs(inflation.pairs).wrong(scheme.reconstruct(kept)).any():
        raise InputError(
            f"{type(scheme).__name__} is not stable: it keeps other pairs once the traces outside its kernel "
            "are dropped. refute_stability finds a small case."
        )
    return kernel, scheme.reconstruct(again)
