"""Compiled loops: pivots on a QR factorisation, and linear algebra modulo a prime.

Nothing here lets the compiler or a BLAS reorder a sum, so every CPU takes the same pivots and names
the same support. That is what lets `verify` replay a fit on another machine.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from shatterproof import compiling

LANES = 8  # rows are padded with zeros to a multiple of this
SETTLED, UNFINISHED, STUCK = range(3)
_REPRICE = 8  # pivots between looks at the whole pool; in between, only violated rows are priced
_LEAST_RESIDUAL = 1e-22  # the square of a margin below which floats see only their own rounding

intrinsic: Callable[..., Callable[..., Any]] = _intrinsic  # or callers would owe it a typing context
helper = njit(error_model="numpy")  # cached as part of each kernel that calls it


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function in which division by zero gives infinity, as in NumPy."""
    return compiling.kernel(function, error_model="numpy")


def padded(length: int) -> int:
    """Round up to whole vectors."""
    return -(-length // LANES) * LANES


@intrinsic
def dot(_: Any, matrix: Any, row: Any, vector: Any, start: Any) -> Any:
    """Return ``matrix[row, start:] @ vector[start:]``, summed in `LANES` lanes whatever the CPU has."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = context.make_array(matrix)(context, builder, arguments[0])
        right = context.make_array(vector)(context, builder, arguments[2])
        width = builder.extract_value(left.shape, 1)
        first = builder.gep(left.data, [builder.mul(arguments[1], width)])
        doubles = ir.VectorType(ir.DoubleType(), LANES)
        entries = ir.VectorType(context.get_data_type(matrix.dtype), LANES)
        total = cgutils.alloca_once_value(builder, doubles(None))

        def load(pointer: Any, index: Any, kind: Any) -> Any:
            return builder.load(builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer()), align=1)

        with cgutils.for_range_slice(builder, arguments[3], width, width.type(LANES)) as (index, _):
            factor = load(first, index, entries)
            factor = factor if entries == doubles else builder.sitofp(factor, doubles)
            term = builder.fmul(factor, load(right.data, index, doubles))
            builder.store(builder.fadd(builder.load(total), term), total)
        sums = builder.load(total)
        lanes = [builder.extract_element(sums, ir.IntType(32)(lane)) for lane in range(LANES)]
        while half := len(lanes) // 2:
            lanes = [builder.fadd(low, high) for low, high in zip(lanes[:half], lanes[half:], strict=True)]
        return lanes[0]

    return types.float64(matrix, types.intp, vector, types.intp), build


@kernel
def multiply(matrix: Any, vector: Any) -> Any:
    """Return ``matrix @ vector``."""
    result = np.empty(len(matrix))
    for i in range(len(matrix)):
        result[i] = dot(matrix, i, vector, 0)
    return result


@helper
def add_multiple(target: Any, factor: float, source: Any) -> None:
    """Do ``target += factor * source``."""
    for j in range(len(target)):
        target[j] += factor * source[j]


@helper
def _rotate(upper: Any, lower: Any, cosine: float, sine: float) -> None:
    for j in range(len(upper)):
        upper[j], lower[j] = cosine * upper[j] + sine * lower[j], cosine * lower[j] - sine * upper[j]


@helper
def _append_column(qt: Any, r: Any, size: int, column: Any, work: Any) -> bool:
    """Extend the factorisation by a Householder reflection. Return whether the column was independent."""
    inside = outside = 0.0
    for i in range(len(qt)):
        r[i, size] = dot(qt, i, column, 0)
        if i < size:
            inside += r[i, size] * r[i, size]
        else:
            outside += r[i, size] * r[i, size]
    if outside <= 1e-28 * inside:
        return False
    diagonal = -np.sqrt(outside) if r[size, size] > 0 else np.sqrt(outside)
    r[size, size] -= diagonal
    work[:] = 0.0
    for i in range(size, len(qt)):
        add_multiple(work, r[i, size], qt[i])
    scale = 1 / (diagonal * r[size, size])
    for i in range(size, len(qt)):
        add_multiple(qt[i], scale * r[i, size], work)
    r[size, size] = diagonal
    return True


@helper
def _delete_column(qt: Any, r: Any, size: int, k: int) -> None:
    """Close the gap in `r`, and make it triangular again by Givens rotations."""
    for i in range(size):
        tail = r[i, max(k, i - 1) : size]
        for j in range(len(tail) - 1):
            tail[j] = tail[j + 1]
    for i in range(k, size - 1):
        length = np.sqrt(r[i, i] * r[i, i] + r[i + 1, i] * r[i + 1, i])
        cosine, sine = r[i, i] / length, r[i + 1, i] / length
        _rotate(r[i, i : size - 1], r[i + 1, i : size - 1], cosine, sine)
        _rotate(qt[i], qt[i + 1], cosine, sine)


@helper
def _restore_signs(qt: Any, r: Any, basis: Any, weights: Any, size: int, target: Any) -> int:
    """Move towards the least-squares weights, dropping each row whose weight reaches zero on the way."""
    while True:
        target[:] = 0.0
        for i in range(size - 1, -1, -1):
            target[i] = (qt[i, len(qt) - 1] - dot(r, i, target, i - i % LANES)) / r[i, i]
        step, leaving = 1.0, size
        for i in range(size):
            if target[i] < 0 and weights[i] <= step * (weights[i] - target[i]):
                step, leaving = weights[i] / (weights[i] - target[i]), i
        for i in range(size):
            weights[i] = max(0.0, weights[i] + step * (target[i] - weights[i]))
        if leaving == size:
            return size
        _delete_column(qt, r, size, leaving)
        size -= 1
        for i in range(leaving, size):
            basis[i], weights[i] = basis[i + 1], weights[i + 1]


@helper
def _read_separator(qt: Any, size: int, separator: Any, residual: Any) -> bool:
    """Set `separator` to ``(v, -1)`` from the least-squares residual, unless that has vanished."""
    last = len(qt) - 1
    residual[:] = 0.0
    for i in range(size, len(qt)):
        add_multiple(residual, qt[i, last], qt[i])
    if not residual[last] > _LEAST_RESIDUAL:
        return False
    for j in range(len(residual)):
        separator[j] = residual[j] / -residual[last]
    return True


@kernel
def tolerance(separator: Any) -> float:
    """How far below 1 a margin may be and still count as a tie."""
    total = 0.0
    for weight in separator:
        total += abs(weight)
    return min(0.5, 1e-9 + 4e-12 * total)


@helper
def _most_violated(slack: Any, devex: Any, separator: Any) -> int:
    entering, best, limit = -1, 0.0, -tolerance(separator)
    for i in range(len(slack)):
        if slack[i] < limit and slack[i] * slack[i] > best * devex[i]:
            entering, best = i, slack[i] * slack[i] / devex[i]
    return entering


@kernel
def pivot(
    pool: Any, qt: Any, r: Any, basis: Any, weights: Any, size: int, separator: Any, slack: Any, most: int
) -> tuple[int, int, int]:
    """Take at most `most` steps of Lawson and Hanson's method. Return the state, the size and the steps.

    Each row of `pool` is a constraint followed by a 1. The first `size` of `basis` are the columns that
    `qt` and `r` factorise. The entering row is the most violated, relative to its Devex weight.
    """
    column, work, devex = np.empty(len(separator)), np.empty(len(separator)), np.empty(len(pool))
    devex[:] = 1.0
    for step in range(most):
        entering = _most_violated(slack, devex, separator) if step % _REPRICE else -1
        if entering < 0:
            for i in range(len(pool)):
                slack[i] = dot(pool, i, separator, 0)
            entering = _most_violated(slack, devex, separator)
        if entering < 0:
            return SETTLED, size, step
        for j in range(len(column)):
            column[j] = pool[entering, j]
        if not _append_column(qt, r, size, column, work):
            return STUCK, size, step
        basis[size], weights[size] = entering, 0.0
        size = _restore_signs(qt, r, basis, weights, size + 1, work)
        if not size or basis[size - 1] != entering or not _read_separator(qt, size, separator, work):
            return STUCK, size, step
        reference, limit = devex[entering] / (slack[entering] * slack[entering]), -tolerance(separator)
        for i in range(len(pool)):
            if slack[i] < limit:
                change = dot(pool, i, separator, 0) - slack[i]
                devex[i] = min(1e100, max(devex[i], reference * change * change))
                slack[i] += change
    return UNFINISHED, size, most


@helper
def _residue(value: float, prime: float) -> Any:
    return value - prime * np.rint(value / prime)


@kernel
def invert(matrix: Any, prime: int) -> int:
    """Invert in place modulo `prime`. Return -1, or the first leading minor that is zero.

    The entries are whole floats. A prime below 2^21 keeps every sum exact, so rows are reduced late.
    """
    for k in range(len(matrix)):
        base, inverse, exponent = _residue(matrix[k, k], prime), 1.0, prime - 2
        if not base:
            return k
        while exponent:  # Fermat's little theorem
            inverse = _residue(inverse * base, prime) if exponent & 1 else inverse
            base, exponent = _residue(base * base, prime), exponent >> 1
        row = matrix[k]
        row[k] = 1.0
        for j in range(len(row)):
            row[j] = _residue(_residue(row[j], prime) * inverse, prime)
        for i in range(len(matrix)):
            if i != k:
                factor, matrix[i, k] = _residue(matrix[i, k], prime), 0.0
                add_multiple(matrix[i], -factor, row)
    for i in range(len(matrix)):
        row = matrix[i]
        for j in range(len(row)):
            row[j] = _residue(row[j], prime)
    return -1


@kernel
def lift(places: Any, inverse: Any, prime: int, residual: Any, digits: Any, start: int, stop: int) -> None:
    """Dixon's lifting: find these base-`prime` digits of the solution, updating `residual` as it goes.

    `places` stacks the base-`prime` digits of the matrix, lowest first.
    """
    size = len(inverse)
    lowest = np.zeros(inverse.shape[1])
    for k in range(start, stop):
        for place in range(1, min(k + 1, len(places) // size)):
            earlier = digits[k - place]
            for i in range(size):
                residual[i] -= np.int64(dot(places, place * size + i, earlier, 0))
        for i in range(size):
            lowest[i] = residual[i] % prime
        digit = digits[k]
        for i in range(size):
            digit[i] = _residue(dot(inverse, i, lowest, 0), prime)
        for i in range(size):
            residual[i] = (residual[i] - np.int64(dot(places, i, digit, 0))) // prime


@kernel
def carry(sums: Any, limbs: Any) -> None:
    """Turn each row of sums of 16-bit limbs into the limbs of its value, in two's complement."""
    for i in range(len(sums)):
        carried = 0
        for j in range(sums.shape[1]):
            carried += sums[i, j]
            limbs[i, j] = carried & 0xFFFF
            carried >>= 16
