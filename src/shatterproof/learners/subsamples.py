"""The subsamples on which the optimal PAC learners fit their voters, as positions in a sample of n.

They depend on n and a seed alone, so the sample must be in the order drawn, or shuffled.
"""

from collections.abc import Iterator
from math import ceil, log
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.checks import check_count, check_delta
from shatterproof.errors import InputError, unknown_name

type Scheme = Literal["hanneke", "bagging", "three"]
type Positions = NDArray[np.intp]

_LEAST_FRACTION = 0.02  # of the sample in a bootstrap; Larsen's theorem covers no less


def subsamples(
    scheme: Scheme, n: int, *, delta: float = 0.05, fraction: float = 1.0, seed: int | None = None
) -> Iterator[Positions]:
    """Return the subsamples of a scheme, made one at a time. The options concern only bagging.

    - ``"hanneke"``: Hanneke (2016), "The optimal sample complexity of PAC learning". About ``n^0.79``
      subsamples of two thirds of the sample. Every example is in at least two thirds of them.
    - ``"bagging"``: Larsen (2023), "Bagging is an optimal PAC learner". ``18 ln(2n / delta)`` bootstraps,
      each a `fraction` of the size of the sample.
    - ``"three"``: Aden-Ali, Høgsgaard, Larsen and Zhivotovskiy (2024), "Majority-of-three: the simplest
      optimal learner?". Three disjoint thirds; fewer than three examples are kept together.

    >>> [part.tolist() for part in subsamples("hanneke", 5)]
    [[0, 1, 3, 4], [0, 1, 2, 4], [0, 1, 2, 3]]
    """
    voters = count_voters(scheme, n, delta=delta)
    if scheme == "hanneke":
        return _hanneke(n, np.arange(0))
    if scheme == "three":
        return iter(np.array_split(np.arange(n), voters))
    if not _LEAST_FRACTION <= fraction <= 1:
        raise InputError(f"fraction={fraction!r} must be from {_LEAST_FRACTION} to 1.")
    random = np.random.default_rng(seed)
    return (random.integers(n, size=ceil(fraction * n), dtype=np.intp) for _ in range(voters))


def count_voters(scheme: Scheme, n: int, *, delta: float = 0.05) -> int:
    """Return how many subsamples a scheme takes from `n` examples.

    >>> [count_voters(scheme, 1000) for scheme in ("hanneke", "bagging", "three")]
    [243, 191, 3]
    """
    n = check_count("n", n, least=1)
    match scheme:
        case "hanneke":
            return 1 if n <= 3 else 3 * count_voters(scheme, n - 3 * (n // 4))
        case "bagging":
            return ceil(18 * log(2 * n / check_delta(delta)))
        case "three":
            return 3 if n >= 3 else 1
    raise unknown_name("scheme", str(scheme), get_args(Scheme.__value__))


def _hanneke(n: int, kept: Positions) -> Iterator[Positions]:
    """Leave out each of the last three quarters of the first `n` in turn, and recurse on the first."""
    if n <= 3:
        yield np.concatenate([np.arange(n), kept])
        return
    head = n - 3 * (n // 4)
    quarters = np.arange(head, n).reshape(3, -1)
    for left_out in range(3):
        yield from _hanneke(head, np.concatenate([*np.delete(quarters, left_out, axis=0), kept]))
