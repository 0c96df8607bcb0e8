"""Compiled conjugate gradients on the squared hinge loss. Like the solver, it rounds alike on every CPU."""

from typing import Any

import numpy as np

from shatterproof.compression.margin._kernels import LANES, add_multiple, dot, helper, kernel, multiply


@kernel
def factorise(gram: Any, lower: Any, upper: Any) -> None:
    """Write the Cholesky factor of ``gram + I`` into the zeros of `lower`, and its transpose into `upper`."""
    for j in range(len(gram)):
        column = upper[j]
        for i in range(j, len(gram)):
            column[i] = gram[j, i] - dot(lower, i, lower[j], 0)
        root = np.sqrt(column[j] + 1)
        for i in range(j + 1, len(gram)):
            lower[i, j] = column[i] = column[i] / root
        column[j] = root


@helper
def _precondition(upper: Any, vector: Any, rest: Any, result: Any) -> None:
    """Solve ``upper.T @ upper @ result = vector``."""
    for j in range(len(vector)):
        rest[j], result[j] = vector[j], 0.0
    for i in range(len(upper)):
        rest[i] /= upper[i, i]
        add_multiple(rest[i + 1 :], -rest[i], upper[i, i + 1 :])
    for i in range(len(upper) - 1, -1, -1):
        result[i] = (rest[i] - dot(upper, i, result, i - i % LANES)) / upper[i, i]


@helper
def _inner(left: Any, right: Any) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@helper
def _line_search(margins: Any, change: Any, slope: float, curvature: float) -> float:
    """Take Newton steps along a line on which the penalty has this slope and curvature."""
    step = 0.0
    for _ in range(2):
        first, second = slope + step * curvature, curvature
        for i in range(len(margins)):
            shortfall = max(0.0, 1 - margins[i] - step * change[i])
            first -= shortfall * change[i]
            second += (shortfall > 0) * change[i] * change[i]
        step -= first / second
    return step


@kernel
def descend(rows: Any, upper: Any, vector: Any, margins: Any, steps: int) -> None:
    """Lower ``sum(max(0, 1 - margins)^2) + penalty * |vector|^2``, keeping `margins` up to date.

    The penalty is the one at which `vector` has the right length already, so that it mostly turns.
    """
    pull, length = 0.0, _inner(vector, vector)
    for margin in margins:
        pull += max(0.0, 1 - margin) * margin
    penalty = max(pull, 0.1 * len(upper)) / length if length else 1.0
    work, size = np.zeros((5, len(vector))), np.inf
    downhill, earlier, turned, direction, rest = work[0], work[1], work[2], work[3], work[4]
    for _ in range(steps):
        for j in range(len(vector)):
            earlier[j], downhill[j] = downhill[j], -penalty * vector[j]
        for i in range(len(rows)):
            if margins[i] < 1:
                add_multiple(downhill, 1 - margins[i], rows[i])
        _precondition(upper, downhill, rest, turned)
        momentum = max(0.0, _inner(turned, downhill) - _inner(turned, earlier)) / size  # Polak and Ribiere's
        for j in range(len(vector)):
            direction[j] = turned[j] + momentum * direction[j]
        size, curvature = _inner(turned, downhill), penalty * _inner(direction, direction)
        if not (size > 1e-12 and curvature > 0):
            return
        change = multiply(rows, direction)
        step = _line_search(margins, change, penalty * _inner(vector, direction), curvature)
        add_multiple(vector, step, direction)
        add_multiple(margins, step, change)
