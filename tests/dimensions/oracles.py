"""Every dimension straight from its definition, for small classes; and a check of every witness."""

from functools import cache
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from shatterproof.dimensions import witnesses


def rows_of(matrix):
    return frozenset(map(tuple, matrix.tolist()))


def subsets(n):
    return (subset for size in range(n + 1) for subset in combinations(range(n), size))


def labellings(rows, points):
    return {tuple(row[point] for point in points) for row in rows}


def vc(rows, n):
    return max(len(s) for s in subsets(n) if len(labellings(rows, s)) == 2 ** len(s))


def growth(rows, n, m):
    return max(len(labellings(rows, s)) for s in combinations(range(n), m))


def littlestone(rows, n):
    @cache
    def depth(rows):
        sides = (frozenset(row for row in rows if row[x]) for x in range(n))
        return max(
            (1 + min(depth(ones), depth(rows - ones)) for ones in sides if ones and ones != rows), default=0
        )

    return depth(rows)


def natarajan(rows, n):
    def shattered(points):
        seen = labellings(rows, points)
        return any(
            all(a != b for a, b in zip(f, g, strict=True)) and seen >= set(product(*zip(f, g, strict=True)))
            for f, g in combinations(seen, 2)
        )

    return max((len(s) for s in subsets(n) if s and shattered(s)), default=0)


def stars(rows, n):
    """The star number and the hollow star number. Only a set of two can use one point twice and be a star."""
    largest = {True: 0, False: 2 if len(rows) > 1 else 0}
    for points in subsets(n):
        seen = labellings(rows, points)
        for labels in product((0, 1), repeat=len(points)):
            if all((*labels[:i], 1 - labels[i], *labels[i + 1 :]) in seen for i in range(len(points))):
                largest[labels in seen] = max(largest[labels in seen], len(points))
    return largest[True], largest[False]


def dual_helly(rows, n):
    examples = list(product(range(n), (0, 1)))
    sets = [frozenset(examples[i] for i in s) for s in subsets(2 * n)]
    unrealizable = [s for s in sets if not any(all(row[x] == y for x, y in s) for row in rows)]
    return max((min(len(t) for t in unrealizable if t <= s) for s in unrealizable), default=0)


def projection(rows, n, voters):
    """The projection number, over votes of at most `voters` hypotheses."""

    def projects(vote, k):
        ones = [sum(row[x] for row in vote) for x in range(n)]
        agreed = [
            (x, int(2 * c > len(vote))) for x, c in enumerate(ones) if k * min(c, len(vote) - c) < len(vote)
        ]
        return any(all(row[x] == y for x, y in agreed) for row in rows)

    votes = [vote for size in range(1, voters + 1) for vote in combinations_with_replacement(rows, size)]
    return next(k for k in range(2, voters + 2) if all(projects(vote, k) for vote in votes))


def random_matrix(rng, most_rows, most_points):
    """Columns of all densities, so that repeats and constant columns are common."""
    rows, points = rng.integers(1, most_rows + 1), rng.integers(1, most_points + 1)
    density = rng.choice([rng.random(points), np.full(points, 0.5), np.full(points, 0.2)])
    return (rng.random((rows, points)) < density).astype(int)


def assert_witnessed(H, results):
    checkers = {
        "vc": witnesses.is_shattered,
        "dual_vc": lambda H, rows: witnesses.is_shattered(H.dual(), rows),
        "littlestone": witnesses.is_mistake_tree,
        "natarajan": witnesses.is_natarajan_shattered,
        "star": witnesses.is_star,
    }
    for name, result in results.items():
        assert checkers.get(name, witnesses.is_hollow_star)(H, result.witness), name
        size = len(result.witness).bit_length() if name == "littlestone" else len(result.witness)
        assert (max(2, size) if name == "projection" else size) == result.lower <= result.upper, name
