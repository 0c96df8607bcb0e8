"""Covering a family of sets by chains under inclusion, which bounds the size of its antichains."""

from shatterproof.dimensions._kernels.machine import Array, kernel


@kernel
def cover_by_chains(sets: Array, tops: Array) -> int:
    """Put each set, smallest first, on the latest chain that it contains. Return the number of chains.

    `tops` has room for the largest set of each chain. If it fills up, its length is returned.
    """
    chains = 0
    for current in range(len(sets)):
        chain = chains - 1
        while chain >= 0:
            word = 0
            while word < sets.shape[1] and sets[tops[chain], word] & ~sets[current, word] == 0:
                word += 1
            if word == sets.shape[1]:
                break
            chain -= 1
        if chain < 0:
            chain, chains = chains, chains + 1
            if chains == len(tops):
                break
        for later in range(chain, chains - 1):
            tops[later] = tops[later + 1]
        tops[chains - 1] = current
    return chains
