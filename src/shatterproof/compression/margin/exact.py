"""Lawson and Hanson's method in exact arithmetic. It confirms the floats' basis, or repairs it.

Put a 1 after each row, and find the non-negative combination ``t`` of them that is nearest to
``(0, ..., 0, 1)``. If it gets there, ``t @ rows`` is zero and refutes the rows. If not, the separator
of least norm is ``t @ rows / (1 - sum(t))``. So one linear system gives either answer.
"""

from collections.abc import Callable
from fractions import Fraction
from math import gcd

import numpy as np

from shatterproof.compression.margin.integers import (
    DependentRowError,
    Integers,
    as_integers,
    product,
    solve_gram,
)
from shatterproof.compression.margin.outcomes import Optimum, Refutation, Rows, Separator
from shatterproof.traces import Indices

_LEAST_WORK = 3 * 10**6  # charged for each system, however small


class OutOfWorkError(ArithmeticError):
    """The budget for exact arithmetic is spent."""


class ExactPool:
    """The exact optimum of a basis of rows, and of further rows as they are added."""

    _basis: Indices  # positions among the rows

    def __init__(self, names: Indices, rows: Rows, budget: int, tick: Callable[[], object]) -> None:
        """Start from what floats took for a basis, dropping rows that do not belong. Each step ticks."""
        self._budget, self._tick = budget, tick
        self._load(names, rows, len(names))
        while True:
            try:
                self._weights, self._denominator = self._least_squares()
            except DependentRowError as error:
                self._basis = np.delete(self._basis, error.args[0])
                continue
            if (self._weights > 0).all():
                break
            self._basis = self._basis[self._weights > 0]
        self.outcome = self._read_outcome()

    def add(self, names: Indices, rows: Rows) -> None:
        """Forget the rows outside the basis, and pivot until these are satisfied or refuted."""
        kept = self._basis
        self._load(np.append(self._names[kept], names), np.vstack([self._rows[kept], rows]), len(kept))
        while isinstance(self.outcome, Optimum):
            separator = self.outcome.separator
            margins = product(self._whole, np.array(separator.numerators, object))
            entering = int(margins.argmin())
            if margins[entering] >= separator.denominator * self._scale:
                return
            self._enter(entering)
            self.outcome = self._read_outcome()

    def _load(self, names: Indices, rows: Rows, size: int) -> None:
        self._names, self._rows = names, rows
        self._basis = np.arange(size)
        self._whole, self._scale = as_integers(rows)

    def _least_squares(self) -> tuple[Integers, int]:
        """Return the best weights for the basis, of either sign, as numerators and a denominator."""
        if not len(self._basis):
            return np.zeros(0, object), 1
        rows = self._whole[self._basis]
        gram = product(rows, rows.T) + self._scale**2
        self._budget -= _LEAST_WORK + len(rows) ** 3 * (int(gram.max()).bit_length() // 12 + 1) ** 2
        if self._budget < 0:
            raise OutOfWorkError
        self._tick()
        numerators, denominator = solve_gram(gram)
        return numerators * self._scale**2, denominator

    def _enter(self, row: int) -> None:
        """Move towards the new least-squares weights, dropping each row whose weight reaches zero."""
        self._basis = np.append(self._basis, row)
        weights, denominator = np.append(self._weights, 0), self._denominator
        while True:
            target, target_denominator = self._least_squares()
            if (target > 0).all():
                self._weights, self._denominator = target, target_denominator
                return
            here, there = weights * target_denominator, target * denominator
            step = min(Fraction(here[i], here[i] - there[i]) for i in np.flatnonzero(target <= 0))
            weights = here * step.denominator + (there - here) * step.numerator
            denominator *= target_denominator * step.denominator
            common = gcd(denominator, *weights)
            self._basis = self._basis[weights > 0]
            weights, denominator = weights[weights > 0] // common, denominator // common

    def _read_outcome(self) -> Optimum | Refutation:
        """Derive the answer from the weights, and check it without trusting the lifting that found them."""
        rows, support, multipliers = self._whole[self._basis], self._names[self._basis], tuple(self._weights)
        combination = product(rows.T, self._weights)
        if len(rows) and not combination.any():
            common = gcd(*multipliers)
            return Refutation(support, tuple(multiplier // common for multiplier in multipliers))
        shortfall = self._scale * (self._denominator - sum(multipliers))
        separator = Separator.in_lowest_terms(combination.tolist(), shortfall)
        margins = product(rows, np.array(separator.numerators, object))
        if shortfall <= 0 or (margins != separator.denominator * self._scale).any():
            raise AssertionError("the exact solution of the basis does not give its rows a margin of 1")
        return Optimum(separator, support, multipliers)
