"""Exact CMI, evaluated CMI and worst-case CMI, from one walk over every supersample."""

from dataclasses import dataclass
from math import log

import numpy as np

from shatterproof.bounds.aliases import Floats
from shatterproof.information.distribution import Integers
from shatterproof.information.laws import entropy
from shatterproof.information.samples import ENORMOUS, SampleSpace, Symmetry, count_samples
from shatterproof.information.table import MAX_CELLS, Table
from shatterproof.progress import progress_bar
lazy from shatterproof.information import _kernels

MAX_WALK = 1000  # pairs; the chance of a longer prefix could underflow
_WORK_PER_CALL = 1e8  # a compiled walk returns this often, for the progress bar and Ctrl-C


@dataclass(frozen=True, slots=True)
class Conditional:
    """The conditional measures, in nats. `worst` is over the supersamples that the distribution can draw."""

    cmi: float
    evaluated: float | None = None
    worst: float | None = None


def pair_kinds(chances: Floats) -> tuple[Integers, Floats]:
    """List the unordered pairs of examples with their chances. Order within a pair changes no measure."""
    first, second = np.triu_indices(len(chances))
    return np.stack([first, second], axis=1), chances[first] * chances[second] * np.where(
        first == second, 1, 2
    )


def _stacked_levels(space: SampleSpace, full: Floats) -> tuple[Integers, Floats]:
    """Make room for a value of each state after each number of draws, and put `full` after all n.

    The value of `state` after r draws is at ``offsets[r] + state``.
    """
    ends = np.cumsum(space.stops - space.starts)
    values = np.zeros((ends[-1], *full.shape[1:]))
    values[-len(full) :] = full
    return ends - space.stops, values


def count_walk(examples: int, n: int, symmetry: Symmetry, depth: int) -> tuple[float, float]:
    """Count the supersamples, and the values that a walk works out over the first `depth` of their pairs."""
    kinds = examples * (examples + 1) // 2
    of_pairs: Symmetry = "sequence" if symmetry == "sequence" else "multiset"
    paths = count_samples(kinds, n, of_pairs)
    if n > MAX_WALK or kinds > MAX_CELLS or paths >= ENORMOUS:
        return ENORMOUS, ENORMOUS
    prefixes = [count_samples(kinds, fixed, of_pairs) for fixed in range(1, depth + 1)]
    return paths, sum(
        count * (5 + count_samples(examples, n - fixed, symmetry)) for fixed, count in enumerate(prefixes, 1)
    )


def walk_work(table: Table) -> float:
    """Roughly what `walk` costs."""
    space, outputs = table.space, len(table.laws.labellings)
    if (space.stops - space.starts).sum() * (outputs + 1) > MAX_CELLS:
        return ENORMOUS
    paths, values = count_walk(space.examples, space.n, space.symmetry, space.n)
    mixing = values * (6 + outputs / 5)
    if table.laws.deterministic:
        return mixing + paths * (40 + 5 * min(outputs, 2 ** min(space.n, 30)))
    return mixing + paths * (40 + 15 * outputs) + _ghost_work(table)


def walk(table: Table) -> Conditional:
    """Work out I(W; U | Z = z) and its evaluated form on every supersample z."""
    space, laws = table.space, table.laws
    pairs, pair_chances = pair_kinds(table.loss.distribution.chances)
    offsets, values = _stacked_levels(space, np.c_[laws.dense(), entropy(laws.chances)])
    distinct, codes = np.unique(table.losses.T, return_inverse=True)
    codes, levels = np.ascontiguousarray(codes), len(distinct)
    paths = count_walk(space.examples, space.n, space.symmetry, 0)[0]
    budget = int(_WORK_PER_CALL * paths / walk_work(table)) + 1
    layout = space.symmetry == "sequence", space.grow, space.starts, space.stops, offsets
    path = np.zeros(space.n, np.int64)
    cmi = evaluated = worst = 0.0
    over = False
    with progress_bar("supersamples", paths, "supersample") as bar:
        while not over:
            information, loss_entropy, largest, over = _kernels.walk(
                path, budget, pairs, pair_chances, *layout, values, codes, levels
            )
            cmi, evaluated, worst = cmi + information, evaluated + loss_entropy, max(worst, largest)
            bar.update(min(budget, paths - bar.n))
    if not laws.deterministic:
        evaluated -= _loss_entropy_given_sample(table, codes, levels)
    return Conditional(max(0.0, cmi), max(0.0, evaluated), min(worst, space.n * log(2)))


def _ghost_work(table: Table) -> float:
    space = table.space
    each = len(space) * (len(table.laws.labellings) + 5) * (8 + 2 * min(space.n, space.examples))
    return count_samples(space.examples, space.n, "subset") * (each + 3000)


def _loss_entropy_given_sample(table: Table, codes: Integers, levels: int) -> float:
    """Return H(losses on Z | Z, U). The unselected half of Z is a fresh sample; only its subset matters."""
    ghosts = SampleSpace(table.space.examples, table.space.n, "subset")
    chances = ghosts.chances(table.loss.distribution.chances, ghosts.n)
    arguments = table.space.samples(), table.chances, table.laws.dense(), codes, levels
    total = 0.0
    with progress_bar("unselected halves", len(ghosts), "sample") as bar:
        for ghost, chance in zip(ghosts.samples(), chances, strict=True):
            total += chance * _kernels.loss_entropy_given_sample(ghost, *arguments)
            bar.update()
    return float(total)
