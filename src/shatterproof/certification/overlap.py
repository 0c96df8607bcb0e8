"""Whether two samples share more than independent draws would, as copies of each other do."""

import numpy as np
from scipy.special import bdtrc

from shatterproof.certification.examples import Fingerprints

_CHANCE = 1e-5  # about how often two independent samples of one distribution are taken for copies


def shares_too_much(old: Fingerprints, new: Fingerprints) -> bool:
    """Test whether `new` repeats records of `old` more often than the repeats within each would explain.

    If the samples are independent draws, each copy of a record falls in either at random. So a record
    with c copies in all has exactly one in `new` with a known chance. Copying makes that far commoner.
    The sum of these indicators has a tail below the binomial one of the same mean (Hoeffding, 1956).

    >>> shares_too_much(np.arange(1000), np.arange(995, 2000)), shares_too_much(np.arange(1000), np.arange(5))
    (False, True)
    """
    records, copies = np.unique(np.concatenate([old, new]), return_counts=True)
    distinct, in_new = np.unique(new, return_counts=True)
    lone = copies[np.searchsorted(records, distinct[in_new == 1])]
    if not (shared := int((lone > 1).sum())):
        return False
    copies, share = copies[copies > 1], len(new) / (len(old) + len(new))
    chance = float(np.mean(copies * share * (1 - share) ** (copies - 1)))
    return bool(bdtrc(shared - 1, len(copies), chance) < _CHANCE)
