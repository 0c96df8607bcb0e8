"""Every measure straight from its definition, in plain Python: the oracle, and the benchmark's peer.

A learner here maps a tuple of (point, label) examples to a dict from labellings to their chances.
"""

from collections import defaultdict
from itertools import product
from math import exp, log, prod


def zero_one(predicted, true):
    return int(predicted != true)


def mistakes(row, sample):
    return sum(row[x] != y for x, y in sample)


def erm(rows):
    return lambda sample: {min(rows, key=lambda row: mistakes(row, sample)): 1.0}


def gibbs(rows, beta):
    def learn(sample):
        weights = {row: exp(-beta * mistakes(row, sample)) for row in rows}
        total = sum(weights.values())
        return {row: weight / total for row, weight in weights.items()}

    return learn


def information(joint):
    """I(A; B) from a dict of the chances of pairs (a, b)."""
    left, right = defaultdict(float), defaultdict(float)
    for (a, b), chance in joint.items():
        left[a] += chance
        right[b] += chance
    return sum(chance * log(chance / (left[a] * right[b])) for (a, b), chance in joint.items() if chance)


def sample_measures(learn, mu, n, rows=(), loss=zero_one):
    joint = {
        (sample, answer): prod(mu[z] for z in sample) * chance
        for sample in product(mu, repeat=n)
        for answer, chance in learn(sample).items()
    }
    everyone = sorted({answer for _, answer in joint} | set(rows))
    by_errors, gaps, training = defaultdict(float), defaultdict(float), 0.0
    for (sample, answer), chance in joint.items():
        by_errors[tuple(round(sum(loss(row[x], y) for x, y in sample), 9) for row in everyone), answer] += (
            chance
        )
        error = sum(loss(answer[x], y) for x, y in sample) / n
        gaps[sum(p * loss(answer[x], y) for (x, y), p in mu.items()) - error] += chance
        training += chance * error
    return {
        "mutual_information": information(joint),
        "russo_zou": information(by_errors),
        "gap": sum(gap * chance for gap, chance in gaps.items()),
        "absolute_gap": sum(abs(gap) * chance for gap, chance in gaps.items()),
        "training_error": training,
    }


def supersample_measures(learn, mu, n, loss=zero_one):
    cmi = evaluated = worst = 0.0
    for z in product(mu, repeat=2 * n):
        whole, losses = {}, defaultdict(float)
        for bits in product((0, 1), repeat=n):
            for answer, chance in learn(tuple(z[2 * i + bit] for i, bit in enumerate(bits))).items():
                whole[bits, answer] = chance / 2**n
                losses[bits, tuple(loss(answer[x], y) for x, y in z)] += chance / 2**n
        weight, here = prod(mu[example] for example in z), information(whole)
        cmi, evaluated, worst = (
            cmi + weight * here,
            evaluated + weight * information(losses),
            max(worst, here),
        )
    return {"cmi": cmi, "evaluated_cmi": evaluated, "worst_cmi": worst}


def measures(learn, mu, n, rows=(), loss=zero_one):
    return sample_measures(learn, mu, n, rows, loss) | supersample_measures(learn, mu, n, loss)


def chances_of(distribution):
    examples = zip(distribution.points.tolist(), distribution.labels.tolist(), strict=True)
    return dict(zip(examples, distribution.chances.tolist(), strict=True))


def rows_of(hypotheses):
    return list(dict.fromkeys(map(tuple, hypotheses.matrix.tolist())))
