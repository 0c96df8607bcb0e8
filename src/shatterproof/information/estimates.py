"""Monte-Carlo estimates, for when there are too many samples to list. None of them proves anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log, sqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.aliases import Floats
from shatterproof.bounds.checks import check_count
from shatterproof.information.distribution import (
    Distribution,
    Integers,
    Loss,
)
from shatterproof.information.functions import as_learner
from shatterproof.information.laws import Laws, number_rows
from shatterproof.information.learners import Learner
from shatterproof.progress import progress_bar
from shatterproof.results import Estimate

MAX_SELECTOR_BITS = 100_000_000  # selectors times pairs
_MOST_UNSEEN = 0.05


@dataclass(frozen=True, slots=True, kw_only=True)
class InformationEstimate(Estimate):
    """A plug-in estimate from M draws, which cannot exceed ln M however much the learner leaks.

    `unseen` is the share of draws whose answer no other draw gave. By Good and Turing's argument, about that
    much probability lies on answers that were never met, and it may hide any amount of information.
    """

    distinct_outputs: int
    unseen: float = 0.0

    @property
    def near_ceiling(self) -> bool:
        """Whether the figure, or a fair share of the draws behind it, is near the ceiling of ln M."""
        return super(InformationEstimate, self).near_ceiling or self.unseen > _MOST_UNSEEN


@dataclass(frozen=True, slots=True)
class Plugin:
    """The information between one of several equally likely draws and its answer."""

    surprises: Floats
    distinct_outputs: int

    @classmethod
    def of(cls, laws: Laws) -> Plugin:
        """Measure the answers to the draws."""
        weights = np.full(len(laws), 1 / len(laws))
        return cls(laws.surprises(weights), int(np.count_nonzero(laws.mixture(weights))))

    @property
    def value(self) -> float:
        """The information, in nats."""
        return max(0.0, float(self.surprises.mean()))

    @property
    def unseen(self) -> float:
        """The share of draws whose answer, or most of whose law, was met only once."""
        return float((self.surprises > log(len(self.surprises)) - 0.5).mean())


def standard_error(values: ArrayLike) -> float:
    """Return the standard error of the mean of independent values."""
    return float(np.std(np.asarray(values), ddof=1)) / sqrt(np.size(values))


def mean_of(values: ArrayLike, bias: Literal["none", "low", "high"] = "none") -> Estimate:
    """Return the mean of independent values."""
    mean = float(np.mean(np.asarray(values)))
    return Estimate(value=mean, standard_error=standard_error(values), samples=np.size(values), bias=bias)


def information_over(parts: Sequence[Plugin], *, exhaustive: bool) -> InformationEstimate:
    """Average over independent supersamples. If each ran all its selectors, the mean has no bias."""
    values = [part.value for part in parts]
    return InformationEstimate(
        value=float(np.mean(values)),
        standard_error=standard_error(values),
        samples=len(parts),
        bias="none" if exhaustive else "low",
        ceiling=None if exhaustive else log(len(parts[0].surprises)),
        distinct_outputs=max(part.distinct_outputs for part in parts),
        unseen=0.0 if exhaustive else float(np.mean([part.unseen for part in parts])),
    )


def all_selectors(n: int) -> Integers:
    """Return every row of n bits."""
    return np.arange(1 << n)[:, None] >> np.arange(n) & 1


def seeded(seed: int) -> np.random.Generator:
    """Return a generator, refusing a seed that is not one."""
    return np.random.default_rng(check_count("seed", seed, most=2**64 - 1))


def estimate_cmi(
    learner: Learner | Callable[..., Any],
    distribution: Distribution,
    n: int,
    *,
    loss: ArrayLike | None = None,
    supersamples: int = 32,
    selectors: int = 1024,
    seed: int = 0,
) -> tuple[InformationEstimate, InformationEstimate]:
    """Estimate CMI and evaluated CMI, running the learner on `selectors` halves of each supersample.

    Where ``2 ** n <= selectors`` every half is run and there is no bias. Otherwise both are biased low.
    """
    learner, costs, rng = as_learner(learner), Loss(loss, distribution), seeded(seed)
    n = check_count("n", n, least=1, most=MAX_SELECTOR_BITS // 2)
    check_count("selectors", selectors, least=2, most=MAX_SELECTOR_BITS // n)
    learner.check(distribution, n)
    exhaustive = n < selectors.bit_length()
    whole, evaluated = [], []
    with progress_bar(
        "supersamples", check_count("supersamples", supersamples, least=2), "supersample"
    ) as bar:
        for _ in range(supersamples):
            pairs = distribution.draw(rng, n, 2)
            bits = all_selectors(n) if exhaustive else rng.integers(2, size=(selectors, n), dtype=np.uint8)
            laws = learner.on(distribution, np.where(bits, pairs[:, 1], pairs[:, 0]))
            whole.append(Plugin.of(laws))
            evaluated.append(
                Plugin.of(laws.coarsened(number_rows(costs.of(laws.labellings, np.unique(pairs)))[1]))
            )
            bar.update()
    return information_over(whole, exhaustive=exhaustive), information_over(evaluated, exhaustive=exhaustive)


def estimate_from_samples(
    learner: Learner, loss: Loss, n: int, samples: int, rng: np.random.Generator
) -> tuple[InformationEstimate, Floats, Floats]:
    """Draw samples. Return an estimate of I(S; W), and each sample's true risk and training error."""
    distribution = loss.distribution
    size = min(learner.batch_size(n), 1 + 10**7 // len(distribution))
    parts, risks, training_errors = [], [], []
    with progress_bar("samples", samples, "sample") as bar:
        for start in range(0, samples, size):
            drawn = distribution.draw(rng, min(size, samples - start), n)
            laws = learner.on(distribution, drawn)
            losses = loss.of(laws.labellings)
            parts.append(laws)
            risks.append(((losses @ distribution.chances)[laws.outputs] * laws.chances).sum(axis=1))
            training_errors.append(_training_errors(laws, losses, drawn))
            bar.update(len(drawn))
    plugin = Plugin.of(Laws.joined(parts))
    information = InformationEstimate(
        value=plugin.value,
        standard_error=standard_error(plugin.surprises),
        samples=samples,
        bias="low",
        ceiling=log(samples),
        distinct_outputs=plugin.distinct_outputs,
        unseen=plugin.unseen,
    )
    return information, np.concatenate(risks), np.concatenate(training_errors)


def _training_errors(laws: Laws, losses: Floats, samples: Integers) -> Floats:
    if laws.deterministic:
        return np.asarray(losses[laws.outputs, samples].mean(axis=1))
    return np.asarray(np.take_along_axis(laws.dense() @ losses, samples, axis=1).mean(axis=1))
