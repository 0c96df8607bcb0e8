"""The Rademacher complexity of a finite class on its points."""

from math import sqrt

import numpy as np

from shatterproof.bounds import complexity
from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions.packing import check_binary
from shatterproof.progress import progress_bar
from shatterproof.results import Estimate

_BLOCK_CELLS = 1 << 23


def rademacher_complexity(
    hypotheses: FiniteClass, *, draws: int | None = None, seed: int | None = None
) -> float | Estimate:
    """Return the mean, over fair signs for the points, of a hypothesis's best correlation with them.

    On up to 26 points the result is exact, but for rounding up. On more, or if `draws` is given, it is an
    `Estimate` from that many draws of the signs: 1,000 by default.

    >>> from shatterproof.classes.standard import thresholds
    >>> round(rademacher_complexity(thresholds(6)) * 96, 6)
    49.0
    """
    check_binary(hypotheses, "the Rademacher complexity")
    rows, points = hypotheses.shape
    check_count("the number of points", points, least=1)
    if draws is None and points <= complexity.MAX_EXACT_POINTS:
        return complexity.rademacher_complexity(hypotheses.matrix)
    draws = check_count("draws", 1000 if draws is None else draws, least=2, most=10**8)
    ones = (hypotheses.matrix if hypotheses.sparse is None else hypotheses.sparse.to_scipy()).astype(
        np.float32
    )
    random, best = np.random.default_rng(seed), np.empty(draws)
    block = max(1, _BLOCK_CELLS // max(rows, points))
    with progress_bar("fitting random signs", draws, "draw") as bar:
        for start in range(0, draws, block):
            signs = (
                2 * random.integers(0, 2, (points, min(block, draws - start)), np.int8).astype(np.float32) - 1
            )
            best[start : start + block] = 2 * (ones @ signs).max(axis=0) - signs.sum(axis=0)
            bar.update(signs.shape[1])
    best /= points
    return Estimate(
        value=float(best.mean()), standard_error=float(best.std(ddof=1)) / sqrt(draws), samples=draws
    )
