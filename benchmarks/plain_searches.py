"""The dimensions as one would first write them in Python: sets of rows as integers, and a memo.

They are the benchmark's baseline, and the tests' oracle on classes too large for the definitions.
"""

from functools import cache
from itertools import combinations


def _literals(matrix):
    """For each point, the set of rows that give it each label."""
    return [
        [sum(1 << row for row, cell in enumerate(column) if cell == label) for label in sorted(set(column))]
        for column in matrix.T.tolist()
    ]


def natarajan(matrix):
    """On two labels this is the VC dimension."""
    literals = _literals(matrix)

    @cache
    def extend(cells, start):
        best = 0
        for point in range(start, len(literals)):
            for pair in combinations(literals[point], 2):
                parts = tuple(cell & rows for cell in cells for rows in pair)
                if all(parts):
                    best = max(best, 1 + extend(parts, point + 1))
        return best

    return extend(((1 << len(matrix)) - 1,), 0)


def littlestone(matrix):
    ones = [rows[-1] for rows in _literals(matrix)]

    @cache
    def depth(rows):
        splits = ((rows & column, rows & ~column) for column in ones)
        return max((1 + min(depth(a), depth(b)) for a, b in splits if a and b), default=0)

    return depth((1 << len(matrix)) - 1)


def star(matrix, hollow=False):
    literals = _literals(matrix)

    @cache
    def extend(centre, rays, start):
        if not centre:
            return len(rays) if hollow else 0
        best = 0 if hollow else len(rays)
        for point in range(start, len(literals)):
            for rows in literals[point]:
                kept = (*(ray & rows for ray in rays), centre & ~rows)
                if all(kept):
                    best = max(best, extend(centre & rows, kept, point + 1))
        return best

    return extend((1 << len(matrix)) - 1, (), 0)


def hollow_star(matrix):
    """For a class of at least two hypotheses."""
    return max(2, star(matrix, hollow=True))


def growth(matrix, m):
    rows = {sum(cell << point for point, cell in enumerate(row)) for row in matrix.tolist()}
    masks = (sum(1 << point for point in points) for points in combinations(range(matrix.shape[1]), m))
    return max(len({row & mask for row in rows}) for mask in masks)
