"""Whether two samples share more than independent draws would, as copies of each other do.

The samples may come from different distributions. Let a record be drawn a times in the old sample and b
times in the new, on average, and let N(i, j) count the records seen i times in the old and j in the new.
With Poisson counts, N(i, j) has the mean sum(a^i b^j exp(-a - b)) / (i! j!). By Cauchy and Schwarz, those
means obey

    N(1, 1)^2 <= 4 N(2, 0) N(0, 2)      and      N(1, 1)^2 <= 2 N(2, 1) N(0, 1),

whatever the two distributions are. Copying breaks the first, and leaving little that is new the second.
"""

import numpy as np
from scipy.special import xlogy

from shatterproof.certification.examples import Fingerprints

_DEVIANCE = 16  # four standard deviations: independent samples reach it about 3 times in 100,000


def shares_too_much(old: Fingerprints, new: Fingerprints) -> bool:
    """Test whether `new` repeats records of `old` more often than the repeats within each would explain.

    >>> old = np.arange(1000)
    >>> shares_too_much(old, np.arange(995, 2000)), shares_too_much(old, np.arange(10))
    (False, True)
    """
    records, which = np.unique(np.concatenate([old, new]), return_inverse=True)
    in_old, in_new = (np.bincount(part, minlength=len(records)) for part in np.split(which, [len(old)]))
    seen = np.bincount(4 * in_old.clip(max=3) + in_new.clip(max=3), minlength=16).reshape(4, 4).tolist()
    return _exceeds(seen[1][1], 4, seen[2][0], seen[0][2]) or _exceeds(seen[1][1], 2, seen[2][1], seen[0][1])


def _exceeds(shared: int, factor: int, first: int, second: int) -> bool:
    """Whether Poisson counts refute ``shared^2 <= factor * first * second``, by a likelihood ratio."""
    excess = shared**2 - factor * first * second
    if excess <= 0:
        return False
    # The likeliest means that obey it move some t from `shared` to each of the others: a quadratic in t.
    slope = 4 * shared + factor * (first + second)
    moved = 2 * excess / (slope + np.sqrt(slope**2 - 4 * (4 - factor) * excess))
    counts = np.array([shared, first, second])
    return bool(2 * xlogy(counts, counts / (counts + moved * np.array([-2, 1, 1]))).sum() > _DEVIANCE)
