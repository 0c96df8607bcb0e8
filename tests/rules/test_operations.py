"""The compiled index and the operations on it, against slow definitions on plain strings."""

import math
import operator
import re
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shatterproof.learners.rules._kernels import BLANK, LARGEST, LEXEME
from shatterproof.learners.rules.expressions import Expr, constant
from shatterproof.learners.rules.figures import Format
from shatterproof.learners.rules.numerals import Style
from shatterproof.learners.rules.text import UNITS, Lexicon, Mark, Text, value_of
from shatterproof.traces import Texts

START, END = Expr("start"), Expr("prompt_end")
LETTER = "a-zA-Zéλ"
LEXEMES = {
    "kinds": rf"(?<![0-9{LETTER})\]])-[0-9]+|[0-9]+|[{LETTER}]+|.",
    "signs": rf"[0-9{LETTER}]+|.",
    "spaces": r"\S+|.",
    "characters": ".",
}
UNIT_PATTERNS = {
    "character": ".",
    "digit": "[0-9]",
    "letter": "[a-z]",
    "digit or letter": "[0-9a-z]",
    "number": "[0-9]+",
    "word": "[a-z]+",
    "value": "[0-9]+|[a-z]+",
    "piece": "[0-9]+|[a-z]+|.",
    "visible piece": "[0-9]+|[a-z]+|[^ ]",
    "sign or keyword": "[+=]",
    "separator": "[^0-9a-z]",
    "run of equal characters": r"(.)\1*",
}
RNG = Random(0)
PROMPTS = ["".join(RNG.choices("0127ab ,+=", k=size % 20)) for size in range(200)]
LISTS = [[RNG.randrange(12) for _ in range(size % 8)] for size in range(100)]


def at_ends(prompts, chains=None):
    marks = [Mark(name, False) for name in UNITS] + [Mark(sign, True) for sign in "+\n"]
    text = Text(Texts.of(prompts), Texts.of(chains or [""] * len(prompts)), Lexicon(), marks)
    return text.rows(text.ends)


def unit(name):
    return Expr("unit", literal=name)


def places(expression, rows):
    found = expression.evaluate(rows)
    return [None if place < 0 else place - start for place, start in zip(found, rows.start, strict=True)]


def nth(items, n):
    return items[n] if n < len(items) else None


def spaced(numbers):
    return " ".join(map(str, numbers))


@pytest.mark.parametrize("splitting", LEXEMES)
@given(prompt=st.text("019abZéλ→ \n-)]+", max_size=20))
def test_lexemes_are_those_of_a_regular_expression(splitting, prompt):
    text = Text(Texts.of([prompt]), Texts.of([""]), Lexicon(splitting))
    firsts = np.flatnonzero(text.flags & LEXEME)
    lexemes = re.findall(LEXEMES[splitting], prompt, re.DOTALL)
    assert list(text.spans(firsts, text.stop[firsts].astype(np.int64))) == lexemes
    assert text.codes[text.stop[firsts] - 1].tolist() == list(map(value_of, lexemes))


@given(st.integers(-LARGEST, LARGEST))
def test_a_number_stands_for_itself(number):
    assert value_of(str(number)) == number


def test_short_texts_have_distinct_values():
    texts = ["".join(letters) for size in range(5) for letters in product("01-abé中", repeat=size)]
    assert len({*map(value_of, texts), BLANK}) == len(texts) + 1


def test_words_sort_by_their_first_three_letters():
    words = ["".join(letters) for size in (1, 2, 3) for letters in product("abZ", repeat=size)]
    assert sorted(words, key=value_of) == sorted(words)


@pytest.mark.parametrize(("name", "pattern"), [*UNIT_PATTERNS.items(), ("+", r"\+")])
def test_walks_and_counts(name, pattern):
    rows, mark = at_ends(PROMPTS), unit(name) if name in UNITS else Expr("landmark", literal=name)
    found = [[match.start() for match in re.finditer(pattern, prompt)] for prompt in PROMPTS]
    assert Expr("count", mark, START, END).evaluate(rows).tolist() == list(map(len, found))
    for skip in range(4):
        assert places(Expr("ahead", START, mark, constant(skip)), rows) == [nth(f, skip) for f in found]
        assert places(Expr("behind", END, mark, constant(skip)), rows) == [nth(f[::-1], skip) for f in found]


def test_a_walk_stops_at_its_fence():
    rows = at_ends(PROMPTS)
    fields = [re.search("[0-9a-z]+", prompt) for prompt in PROMPTS]
    expected = [field and nth(range(*field.span()), 2) for field in fields]
    assert places(Expr("ahead", START, unit("character in the field"), constant(2)), rows) == expected


@pytest.mark.parametrize("key", ["a", "1", "ab", "+"])
def test_matches(key):
    rows, anything = at_ends(PROMPTS), constant("")
    found = [[m.start() for m in re.finditer(UNIT_PATTERNS["piece"], p) if m[0] == key] for p in PROMPTS]
    assert places(Expr("match_ahead", START, constant(key), anything), rows) == [nth(f, 0) for f in found]
    last = [nth(f[::-1], 0) for f in found]
    assert places(Expr("match_behind", END, constant(key), anything), rows) == last
    assert Expr("occurrences", START, constant(key)).evaluate(rows).tolist() == list(map(len, found))


@pytest.mark.parametrize(
    ("name", "arrange"),
    [
        ("smallest", sorted),
        ("largest", lambda numbers: sorted(numbers, reverse=True)),
        ("novel", lambda numbers: list(dict.fromkeys(numbers))),
        ("covering", lambda numbers: [n for n in numbers for _ in range(n)]),
    ],
)
def test_rearranged_lists(name, arrange):
    rows = at_ends(list(map(spaced, LISTS)))
    for skip in range(5):
        read = Expr("lexeme", Expr(name, START, unit("value"), constant(skip)))
        assert list(read.write(rows)) == [spaced(arrange(numbers)[skip : skip + 1]) for numbers in LISTS]


@pytest.mark.parametrize(
    ("name", "passes"),
    [
        ("unequal", lambda n: n != 3),
        ("over", lambda n: n > 3),
        ("under", lambda n: n < 3),
        ("multiple", lambda n: n % 3 == 0),
        ("non_multiple", lambda n: n % 3 != 0),
    ],
)
def test_filters_skip_what_the_chain_has(name, passes):
    rows = at_ends(list(map(spaced, LISTS)), ["7 "] * len(LISTS))
    read = Expr("lexeme", Expr(name, START, unit("value"), constant(3)))
    assert list(read.write(rows)) == [spaced(list(filter(passes, numbers))[1:2]) for numbers in LISTS]


def test_the_same_place_in_the_line_before():
    rows = at_ends(["x"] * 3, [f"4 5 6\n{line}" for line in ("", "1 2 ", "1 2 3 ")])
    above = Expr("above", Expr("landmark", literal="\n"), constant(1), unit("value"), constant(0))
    assert list(Expr("lexeme", above).write(rows)) == ["4", "6", ""]


ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: a // b if b else None,
    "modulo": lambda a, b: a % b if b else None,
    "larger": max,
    "smaller": min,
    "distance": lambda a, b: abs(a - b),
    "common_divisor": math.gcd,
    "power": lambda a, b: a**b if 0 <= b < 99 or (b > 0 and abs(a) < 2) else None,
    "bitwise_xor": operator.xor,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
}


@pytest.mark.parametrize(("name", "exact"), ARITHMETIC.items())
def test_arithmetic_is_exact_or_blank_and_never_wraps_round(name, exact):
    pairs = list(product([0, 1, -7, 12, 10**9, 2**32, -(2**32), LARGEST, -LARGEST], repeat=2))
    a, b = (Expr("lexeme", Expr("ahead", START, unit("number"), constant(i))) for i in range(2))
    results = [exact(*pair) for pair in pairs]
    expected = [BLANK if result is None or abs(result) > LARGEST else result for result in results]
    assert Expr(name, a, b).evaluate(at_ends(list(map(spaced, pairs)))).tolist() == expected


@given(
    a=st.integers(0, 10**40),
    b=st.integers(0, 10**40),
    base=st.integers(2, 36),
    lowest_first=st.booleans(),
    separator=st.sampled_from(["", " ", ","]),
)
def test_long_arithmetic_in_every_style(a, b, base, lowest_first, separator):
    def spelled(number):
        digits = ""
        while number or not digits:
            number, digit = divmod(number, base)
            digits += "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
        return separator.join(digits if lowest_first else digits[::-1])

    style, rows = Style(base, lowest_first, separator), at_ends([f"{spelled(a)}*{spelled(b)}"])
    last = Expr("behind", END, unit("character"), constant(0))
    operands = [Expr("numeral", place, literal=style) for place in (START, last)]
    for name, result in (("long_sum", a + b), ("long_product", a * b)):
        leaf = Expr("written", Expr(name, *operands), constant(0), literal=style)
        assert list(leaf.write(rows)) == [spelled(result)]


FORMULAS = st.recursive(
    st.integers(-99, 99).map(str),
    lambda parts: (
        st.builds("({})".format, parts)
        | st.builds("{}{}{}".format, parts, st.sampled_from(["+", " - ", "-", "*", " * "]), parts)
    ),
    max_leaves=8,
)


@given(FORMULAS)
def test_a_written_formula_is_worked_out_as_python_would(formula):
    rows = at_ends(["7+"], [f"step 12: {formula} = "])
    assert Expr("worked_out", Expr("here")).evaluate(rows).tolist() == [eval(formula)]


@pytest.mark.parametrize(
    "text", ["", "=", "()", "9" * 19, "9999999999*9999999999", "(" * 40 + "1" + ")" * 40]
)
def test_what_is_no_formula_or_too_large_is_blank(text):
    assert Expr("worked_out", Expr("here")).evaluate(at_ends([text])).tolist() == [BLANK]


def test_totals():
    totals = Expr("total", START, unit("value")).evaluate(at_ends(list(map(spaced, LISTS))))
    assert totals.tolist() == [sum(numbers) if numbers else BLANK for numbers in LISTS]


@pytest.mark.parametrize(("name", "beyond"), [("count_under", operator.lt), ("count_over", operator.gt)])
def test_counts_beyond_a_value(name, beyond):
    counts = Expr(name, START, unit("value"), constant(5)).evaluate(at_ends(list(map(spaced, LISTS))))
    assert counts.tolist() == [sum(beyond(n, 5) for n in numbers) if numbers else BLANK for numbers in LISTS]


@pytest.mark.parametrize(("skip", "expected"), [(0, "1"), (1, "4"), (2, "7"), (3, "")])
def test_the_lines_without_a_landmark(skip, expected):
    line = Expr("part_without", *(Expr("landmark", literal=sign) for sign in "\n+"), constant(skip))
    first = Expr("lexeme", Expr("ahead", line, unit("value"), constant(0)))
    assert list(first.write(at_ends(["9\n"], ["1\n2+3\n4\n5+6\n7"]))) == [expected]


@pytest.mark.parametrize(("name", "expected"), [("x", "4"), ("y", "2"), ("z", "3"), ("w", "")])
def test_a_name_is_found_where_it_last_began_a_finished_line(name, expected):
    line = Expr("part_led_by", Expr("landmark", literal="\n"), constant(name))
    value = Expr("lexeme", Expr("ahead", line, unit("number"), constant(0)))
    assert list(value.write(at_ends(["x=1\ny=2"], ["z=3 w\nx=4 y 5\nz=6 "]))) == [expected]


@given(st.integers(-LARGEST, LARGEST), st.integers(0, 4), st.booleans(), st.integers(0, 12))
def test_a_figure_is_read_back_as_it_was_written(number, decimals, commas, width):
    form = Format(decimals, commas, width)
    figure = Expr("figure", Expr("ahead", START, unit("figure"), constant(1)))
    rows = at_ends([f"1,000.5, ${form.spell(number)}. 7"])
    assert figure.evaluate(rows).tolist() == [number]
    assert list(Expr("formatted", figure, literal=form).write(rows)) == [form.spell(number)]


def test_digits_above_nine():
    digits = "0123456789abcdefghijklmnopqrstuvwxyz"
    rows, worth = at_ends([*digits, "+"]), Expr("digit_worth", Expr("character", START))
    assert worth.evaluate(rows).tolist() == [*range(36), BLANK]
    assert list(Expr("capital_digit", worth).write(rows)) == [*digits.upper(), ""]


def test_a_table_is_blank_for_keys_that_it_lacks():
    keys = [Expr("lexeme", Expr("ahead", START, unit("value"), constant(i))) for i in range(2)]
    table = Expr("table2", *keys, literal=((("a", "1"), "yes"), (("1", "a"), "no"), (("a", None), "alone")))
    assert list(table.write(at_ends(["a 1", "1 a", "a", "a 2", ""]))) == ["yes", "no", "alone", "", ""]
