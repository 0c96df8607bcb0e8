"""Letters as numbers: by their place in the alphabet, or as the digits above 9."""

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, FIRST_SHIFT, HASH, WORD, Array
from shatterproof.learners.rules.expressions import Use, operation
from shatterproof.learners.rules.text import Rows, is_number


@operation("value -> value", "the no. of letter {0}", Use("letter_numbers", "reads", 3))
def alphabet_place(rows: Rows, letter: Array) -> Array:
    place = ((letter - WORD) >> FIRST_SHIFT | 32) - ord("a")
    return np.where((letter >= WORD) & (letter & HASH == 0) & (place >= 0) & (place < 26), place, BLANK)


def _letter(place: Array, first: str) -> Array:
    return np.where(is_number(place), WORD + (place % 26 + ord(first) << FIRST_SHIFT), BLANK)


@operation("value -> value", "letter no. {0} of a-z, going round")
def small_letter(rows: Rows, place: Array) -> Array:
    return _letter(place, "a")


@operation("value -> value", "letter no. {0} of A-Z, going round")
def capital_letter(rows: Rows, place: Array) -> Array:
    return _letter(place, "A")


@operation("value -> value", "the worth of digit {0}", Use("digit_worths", "reads", 0.5))
def digit_worth(rows: Rows, digit: Array) -> Array:
    place = alphabet_place(rows, digit)
    return np.where(place != BLANK, place + 10, np.where((digit >= 0) & (digit < 10), digit, BLANK))


def _digit(worth: Array, ten: str) -> Array:
    return np.where((worth < 0) | (worth >= 36), BLANK, np.where(worth < 10, worth, _letter(worth - 10, ten)))


@operation("value -> value", "{0} as one of the digits 0-9, a-z")
def small_digit(rows: Rows, worth: Array) -> Array:
    return _digit(worth, "a")


@operation("value -> value", "{0} as one of the digits 0-9, A-Z")
def capital_digit(rows: Rows, worth: Array) -> Array:
    return _digit(worth, "A")
