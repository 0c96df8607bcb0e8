"""Exact linear algebra on integers of any size, done in floats that are small enough to be exact."""

from math import ceil, log2, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.compression.margin import _kernels
from shatterproof.compression.margin.outcomes import Rows

type Integers = NDArray[Any]  # Python integers as objects, or a NumPy type if all are below 2^21

_PRIMES = (2097143, 2097133, 2097131)  # the largest below 2^21
_WORK_PER_CALL = 10**8  # multiplications, after which a compiled loop returns so that Ctrl-C is seen


class DependentRowError(ArithmeticError):
    """The row of a Gram matrix whose index is the argument depends on the rows before it."""


def as_integers(rows: Rows) -> tuple[Integers, int]:
    """Return ``(rows * scale, scale)`` for the least power of two that makes every entry whole."""
    if rows.dtype.kind == "i":
        return rows, 1
    if (np.abs(rows) < 2**15).all() and not (rows % 1).any():
        return rows.astype(np.int16), 1
    ratios = [entry.as_integer_ratio() for entry in rows.ravel().tolist()]
    scale = max(denominator for _, denominator in ratios)
    whole = [numerator * (scale // denominator) for numerator, denominator in ratios]
    return np.array(whole, object).reshape(rows.shape), scale


def product(left: Integers, right: Integers) -> Integers:
    """Return ``left @ right`` for a matrix `left`. It is int64 if neither holds objects."""
    if left.dtype != object and right.dtype != object:
        return (left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64)
    shape = (len(left), *right.shape[1:])
    left_limbs, right_limbs = _limbs(left), _limbs(right)
    width = np.size(right_limbs, -1)
    sums = np.zeros((prod(shape), np.size(left_limbs, -1) + width + 3), np.int64)
    right_limbs = right_limbs.reshape(len(right), width * prod(right.shape[1:]))
    for place in range(np.size(left_limbs, -1)):
        part = np.ascontiguousarray(left_limbs[..., place]) @ right_limbs
        sums[:, place : place + width] += part.reshape(-1, width).astype(np.int64)
    limbs = np.empty(sums.shape, np.uint16)
    _kernels.carry(sums, limbs)
    values = limbs.view(f"V{2 * limbs.shape[1]}").ravel().tolist()
    return np.array([int.from_bytes(value, "little", signed=True) for value in values], object).reshape(shape)


def _limbs(integers: Integers) -> Floats:
    """Split into 16-bit limbs along a new last axis, lowest first. Only the highest has a sign."""
    if integers.dtype != object:
        return integers.astype(np.float64)[..., None]
    values = integers.ravel().tolist()
    width = max(map(int.bit_length, values), default=0) // 16 + 1
    raw = b"".join([value.to_bytes(2 * width, "little", signed=True) for value in values])
    limbs = np.frombuffer(raw, "<u2").astype(np.float64)
    limbs[width - 1 :: width] = np.frombuffer(raw, "<i2")[width - 1 :: width]
    return limbs.reshape(*integers.shape, width)


def solve_gram(gram: Integers) -> tuple[Integers, int]:
    """Solve ``gram @ x = 1`` by Dixon's lifting. Return numerators and a positive denominator.

    >>> solve_gram(np.array([[2, 1], [1, 3]]))
    (array([2, 1], dtype=object), 5)
    """
    size = len(gram)
    for prime in _PRIMES:  # a minor that is not zero may still be a multiple of one prime
        places = _in_base(gram, prime)
        inverse = places[:size].copy()
        if (dependent := _kernels.invert(inverse, prime)) < 0:
            break
    else:
        raise DependentRowError(dependent)
    bound = size * prod(gram.diagonal().tolist())  # Hadamard's, on the terms of Cramer's rule
    digits = np.zeros((ceil((2 * log2(bound) + 2) / log2(prime)), inverse.shape[1]))
    residual = np.ones(size, np.int64)
    step = _WORK_PER_CALL // places.size + 1
    for start in range(0, len(digits), step):
        _kernels.lift(places, inverse, prime, residual, digits, start, min(start + step, len(digits)))
    powers = np.array([1] + [prime] * len(digits), object).cumprod()
    residues, denominator = product(digits.T[:size], powers[:-1]), 1
    numerators = np.zeros(size, object)
    for i, residue in enumerate(residues.tolist()):
        numerator, factor = _fraction(residue * denominator, powers[-1], bound)
        if factor > 1:  # rare after the first, as the denominators all divide the determinant
            numerators, denominator = numerators * factor, denominator * factor
        numerators[i] = numerator
    return numerators, denominator


def _in_base(matrix: Integers, prime: int) -> Floats:
    """Stack the signed digits of a matrix, lowest first, in padded rows."""
    places: list[Floats] = []
    while not places or matrix.any():
        higher = (matrix + prime // 2) // prime
        places.append(np.zeros((len(matrix), _kernels.padded(len(matrix)))))
        places[-1][:, : len(matrix)] = matrix - higher * prime
        matrix = higher
    return np.concatenate(places)


def _fraction(residue: int, modulus: int, bound: int) -> tuple[int, int]:
    """Recover a fraction with terms of at most `bound` from its residue, by half of Euclid's algorithm."""
    before, numerator, factor_before, factor = modulus, residue % modulus, 0, 1
    while numerator > bound:
        quotient, remainder = divmod(before, numerator)
        before, numerator = numerator, remainder
        factor_before, factor = factor, factor_before - quotient * factor
    return (numerator, factor) if factor > 0 else (-numerator, -factor)
