"""Rademacher complexity: how well a class can fit random labels on the sample, and the bound it gives."""

from collections.abc import Callable
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shatterproof.bounds.checks import check_count, check_delta, rounded_up
from shatterproof.errors import InputError
from shatterproof.progress import progress_bar

MAX_EXACT_POINTS = 26


def rademacher(
    *, errors: int, n: int, complexity: float, delta: float = 0.05, expected: bool = False
) -> float:
    """Bound the true error of every member of a binary class that has `errors` training errors.

    Holds with probability at least ``1 - delta`` if the `n` examples are independent draws, the class
    was fixed beforehand, and `complexity` is at least its Rademacher complexity on this sample. The bound
    is ``errors / n + complexity + 3 sqrt(ln(2 / delta) / 2n)``. If `complexity` instead bounds the mean over
    samples, pass `expected`: the last term is then ``sqrt(ln(1 / delta) / 2n)``.

    References
    ----------
    Mohri, Rostamizadeh and Talwalkar, "Foundations of Machine Learning", 2nd edition, chapter 3.

    Examples
    --------
    >>> round(rademacher(errors=10, n=1000, complexity=0.05), 4)
    0.1888
    """
    n = check_count("n", n)
    errors = check_count("errors", errors, most=n)
    delta = check_delta(delta)
    if not 0 <= complexity <= 1:
        raise InputError(f"complexity={complexity!r} must be from 0 to 1.")
    if errors == n:
        return 1.0
    deviation = sqrt(-log(delta) / (2 * n)) if expected else 3 * sqrt(log(2 / delta) / (2 * n))
    return rounded_up(errors / n + float(complexity) + deviation)


def rademacher_complexity(labellings: ArrayLike) -> float:
    """Return the exact Rademacher complexity of a class on a sample of up to 26 points.

    `labellings` has a row for each hypothesis and a column for each example, with labels 0/1 or -1/1.

    >>> singletons = np.eye(6)
    >>> round(rademacher_complexity(singletons) * 96, 6)
    31.0
    """
    rows = np.asarray(labellings)
    if rows.ndim != 2 or not rows.size or not any(np.isin(rows, (low, 1)).all() for low in (0, -1)):
        raise InputError("labellings must be a matrix of 0/1 or -1/1, with one hypothesis a row.")
    n = rows.shape[1]
    if n > MAX_EXACT_POINTS:
        raise InputError(f"{n:,} examples are over the limit of {MAX_EXACT_POINTS}: use rademacher_at_most.")
    # The least training error on each of the 2^n labellings is its Hamming distance to the class,
    # which one pass along each axis of the cube finds, however many hypotheses there are.
    distance = np.full(1 << n, n, dtype=np.uint8)
    distance[(rows == 1) @ (1 << np.arange(n))] = 0
    for axis in range(n):
        cube = distance.reshape(-1, 2, 1 << axis)
        np.minimum(cube[:, 0], cube[:, 1] + 1, out=cube[:, 0])
        np.minimum(cube[:, 1], cube[:, 0] + 1, out=cube[:, 1])
    return rounded_up(1 - 2 * int(distance.sum(dtype=np.int64)) / (n << n))


def rademacher_at_most(
    least_errors: Callable[[NDArray[np.bool_]], int],
    *,
    n: int,
    delta: float,
    draws: int = 100,
    seed: int | None = None,
) -> float:
    """Bound the Rademacher complexity on a sample of any size, except with probability `delta`.

    `least_errors` takes `n` labels and returns the fewest errors that any member of the class makes on
    them. It must be exact, or err low: a heuristic fit understates the complexity and proves nothing.
    The result is the mean over `draws` random labellings plus ``sqrt(2 ln(1 / delta) / (n draws))``, by
    McDiarmid's inequality. This `delta` adds to the one given to `rademacher`.

    >>> two_constants = lambda labels: min(labels.sum(), (~labels).sum())
    >>> rademacher_at_most(two_constants, n=1000, delta=0.01, seed=0) < 0.05
    True
    """
    n, draws = check_count("n", n, least=1), check_count("draws", draws, least=1)
    delta = check_delta(delta)
    random, errors = np.random.default_rng(seed), 0
    with progress_bar("fitting random labels", draws, "draw") as bar:
        for _ in range(draws):
            errors += check_count("least_errors", least_errors(random.random(n) < 0.5), most=n)
            bar.update()
    mean = 1 - 2 * errors / (n * draws)
    return rounded_up(max(0.0, mean + sqrt(-2 * log(delta) / (n * draws))))
