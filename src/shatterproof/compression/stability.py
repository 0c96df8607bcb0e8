"""A search for evidence that a base scheme is not the stable scheme that it claims to be."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.compression.lifting import BaseScheme, kernel_of
from shatterproof.compression.pairs import PackedPairs, Pair, inflate
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar
from shatterproof.traces import TextsLike, Traces

_SUBSETS = 4  # of each kind, for each sample


@dataclass(frozen=True, slots=True)
class Counterexample:
    """A sample of pairs on which a scheme breaks a promise. If it is unstable, `subset` shows that."""

    reason: str
    sample: list[Pair]
    kernel: list[Pair]
    subset: list[Pair] | None = None  # it holds the kernel, yet is compressed to another


def refute_stability(
    scheme: BaseScheme, prompts: TextsLike, chains: TextsLike, *, trials: int = 200, seed: int = 0
) -> Counterexample | None:
    """Try to catch a scheme being unstable, too large or wrong, on random samples of these traces' pairs.

    The traces must be ones that the scheme is meant to fit. Small samples are tried first, so that a
    counterexample is easy to read. Finding none is evidence of stability, and not a proof.
    """
    pairs = inflate(Traces.of(prompts, chains), scheme.window).pairs
    if not pairs:
        raise InputError("these traces have no tokens to try the scheme on.")
    random = np.random.default_rng(check_count("seed", seed, most=2**63 - 1))
    sizes = np.geomspace(len(pairs), 1, check_count("trials", trials, least=1, most=10**7))[::-1].round()
    with progress_bar("trying samples", trials, "sample") as bar:
        for size in sizes:
            sample = [pairs[i] for i in np.sort(random.choice(len(pairs), int(size), replace=False))]
            if found := _refute_on(scheme, sample, random):
                return found
            bar.update()
    return None


def _refute_on(scheme: BaseScheme, sample: list[Pair], random: np.random.Generator) -> Counterexample | None:
    kernel = kernel_of(scheme, sample)
    if not set(kernel) <= set(sample):
        return Counterexample("the kernel holds a pair that is not in the sample", sample, kernel)
    if len(kernel) > scheme.size:
        return Counterexample(f"the kernel has {len(kernel)} pairs, more than {scheme.size}", sample, kernel)
    if PackedPairs(sample).wrong(scheme.reconstruct(kernel)).any():
        return Counterexample("the generator rebuilt from the kernel does not fit the sample", sample, kernel)
    for extra in _subsets(sorted(set(sample) - set(kernel)), random):
        if kernel_of(scheme, subset := sorted(kernel + extra)) != kernel:
            return Counterexample("dropping pairs outside the kernel changes it", sample, kernel, subset)
    return None


def _subsets(spare: list[Pair], random: np.random.Generator) -> Iterator[list[Pair]]:
    """Yield none of the spare pairs, then all but one, then shares of them."""
    yield []
    for dropped in random.permutation(len(spare))[:_SUBSETS]:
        yield spare[:dropped] + spare[dropped + 1 :]
        yield [spare[i] for i in np.flatnonzero(random.random(len(spare)) < random.random())]
