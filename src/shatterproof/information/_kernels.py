"""The compiled walk over supersamples.

A supersample is a path of n *kinds* of pair. Fixing one pair turns a function of samples of r examples into
a function of samples of r - 1, by summing over the pair's two members. A walk keeps that function for each
prefix of its path, in ``values[offsets[r]:]``, so neighbouring paths share nearly all their work. A walk
stops after `budget` paths, and the next call resumes from `path`.
"""

from functools import partial
from math import log

import numpy as np

from shatterproof.bounds.aliases import Floats
from shatterproof.compiling import kernel
from shatterproof.information.distribution import Integers

inlined = partial(kernel, inline="always")


@inlined
def _advance(path: Integers, kinds: int, ordered: bool) -> int:
    """Move to the next path. Return the first place changed, or -1 after the last path."""
    place = len(path) - 1
    while place >= 0 and path[place] == kinds - 1:
        place -= 1
    if place >= 0:
        path[place] += 1
        for later in range(place + 1, len(path)):
            path[later] = 0 if ordered else path[place]
    return place


@inlined
def _split(
    live: Integers, groups: Integers, codes: Integers, levels: int, into: Integers, numbers: Integers
) -> int:
    """Split the groups of the `live` outputs by their loss on one more example, and count the new groups."""
    for output in live:
        numbers[groups[output] * levels + codes[output]] = -1
    count = 0
    for output in live:
        key = groups[output] * levels + codes[output]
        if numbers[key] < 0:
            numbers[key] = count
            count += 1
        into[output] = numbers[key]
    return count


@inlined
def _entropy(live: Integers, law: Floats, groups: Integers, count: int, masses: Floats) -> float:
    """Return the entropy of the group that an output drawn from `law` falls in."""
    for group in range(count):
        masses[group] = 0.0
    for output in live:
        masses[groups[output]] += law[output]
    total = 0.0
    for group in range(count):
        if masses[group] > 0:
            total -= masses[group] * log(masses[group])
    return total


@kernel
def walk(
    path: Integers,
    budget: int,
    pairs: Integers,
    pair_chances: Floats,
    ordered: bool,
    grow: Integers,
    starts: Integers,
    stops: Integers,
    offsets: Integers,
    values: Floats,
    codes: Integers,
    levels: int,
) -> tuple[float, float, float, bool]:
    """Sum I(W; U | Z = z) and the entropy of W's losses on z over supersamples, weighted by their chances.

    A row of `values` is a law over the outputs, then the mean entropy of the laws that were mixed to make
    it. Returns the two sums, the largest information met, and whether the walk is over.
    """
    n, outputs = len(path), codes.shape[1]
    runs, weights = np.zeros(n + 1, np.int64), np.ones(n + 1)
    groups, counts = np.zeros((n + 1, outputs), np.int64), np.ones(n + 1, np.int64)
    numbers, masses = np.zeros(outputs * levels, np.int64), np.zeros(outputs)
    everyone, possible = np.arange(outputs), np.arange(outputs)
    information = loss_entropy = worst = 0.0
    changed = 0
    while budget and changed >= 0:
        for place in range(changed, n):
            a, b, left = pairs[path[place], 0], pairs[path[place], 1], n - place - 1
            for state in range(starts[left], stops[left]):
                row, above = values[offsets[left] + state], offsets[left + 1]
                with_a, with_b = values[above + grow[state, a]], values[above + grow[state, b]]
                for column in range(outputs + 1):
                    row[column] = 0.5 * (with_a[column] + with_b[column])
            runs[place + 1] = runs[place] + 1 if place and path[place] == path[place - 1] else 1
            arrangements = 1.0 if ordered else (place + 1) / runs[place + 1]  # a sorted path stands for all
            weights[place + 1] = weights[place] * pair_chances[path[place]] * arrangements
        law, whole, found = values[offsets[0]], 0.0, 0
        for output in range(outputs):
            if law[output] > 0:  # few are, for a deterministic learner
                whole -= law[output] * log(law[output])
                possible[found] = output
                found += 1
        for place in range(changed, n):
            live = possible[:found] if place == n - 1 else everyone
            count, split = counts[place], groups[place + 1]
            if count < outputs:
                _split(live, groups[place], codes[pairs[path[place], 0]], levels, split, numbers)
                count = _split(live, split, codes[pairs[path[place], 1]], levels, split, numbers)
            counts[place + 1] = count
        information += weights[n] * (whole - law[outputs])
        worst = max(worst, whole - law[outputs])
        if counts[n] < found:
            whole = _entropy(possible[:found], law, groups[n], counts[n], masses)
        loss_entropy += weights[n] * whole
        changed = _advance(path, len(pairs), ordered)
        budget -= 1
    return information, loss_entropy, worst, changed < 0


@kernel
def loss_entropy_given_sample(
    ghost: Integers, samples: Integers, chances: Floats, laws: Floats, codes: Integers, levels: int
) -> float:
    """Return the mean entropy, given the sample, of W's losses on the sample and the examples in `ghost`."""
    outputs = codes.shape[1]
    on_ghost, groups = np.zeros(outputs, np.int64), np.zeros(outputs, np.int64)
    numbers, masses = np.zeros(outputs * levels, np.int64), np.zeros(outputs)
    everyone, ghost_count, total = np.arange(outputs), 1, 0.0
    for example in ghost:
        ghost_count = _split(everyone, on_ghost, codes[example], levels, on_ghost, numbers)
    for s in range(len(samples)):
        count, current = ghost_count, on_ghost
        for place in range(samples.shape[1]):
            if count < outputs and not (place and samples[s, place] == samples[s, place - 1]):
                count = _split(everyone, current, codes[samples[s, place]], levels, groups, numbers)
                current = groups
        total += chances[s] * _entropy(everyone, laws[s], current, count, masses)
    return total
