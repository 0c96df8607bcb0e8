"""Tasks that the rule learner was developed on: arithmetic."""

from functools import partial
from itertools import accumulate, cycle
from math import sumprod
from random import Random

from benchmarks.suite.task import (
    CHOMSKY,
    CLRS,
    RASP_L,
    SCRATCHPADS,
    Task,
    add_to,
    digits,
    joined,
    letters,
    number,
)

TASKS: list[Task] = []
task = partial(add_to, TASKS, "arithmetic")


@task(SCRATCHPADS, (2, 5))
def column_addition(rng: Random, size: int) -> tuple[str, str]:
    """``4 7 + 8 5 :`` gives ``7+5+0=12, 4+8+1=13 -> 1 3 2``. The last carry is written even if 0."""
    top, bottom = digits(rng, size), digits(rng, size)
    carry, steps, answer = 0, [], []
    for a, b in zip(top[::-1], bottom[::-1], strict=True):
        steps.append(f"{a}+{b}+{carry}={a + b + carry:02}")
        carry, digit = divmod(a + b + carry, 10)
        answer.append(digit)
    return f"{joined(top)} + {joined(bottom)} :", f"{joined(steps, ', ')} -> {carry} {joined(answer[::-1])}"


@task(SCRATCHPADS, (2, 5))
def subtraction_with_borrows(rng: Random, size: int) -> tuple[str, str]:
    """``52-17`` gives the lines ``a=2 b=7 digit=5 borrow=1``, ``a=5 b=1 digit=3 borrow=0``, ``result=35``."""
    small, large = sorted((number(rng, size), number(rng, size)))
    borrow, lines = 0, []
    for a, b in zip(str(large)[::-1], str(small)[::-1], strict=True):
        difference = int(a) - int(b) - borrow
        borrow = int(difference < 0)
        lines.append(f"a={a} b={b} digit={difference % 10} borrow={borrow}\n")
    return f"{large}-{small}\n", f"{''.join(lines)}result={large - small:0{size}}"


@task(SCRATCHPADS, (2, 6))
def times_one_digit(rng: Random, size: int) -> tuple[str, str]:
    """``47*6=`` gives ``[7*6=42,+0=42][4*6=24,+4=28]``."""
    value, factor = number(rng, size), rng.randint(2, 9)
    carry, steps = 0, []
    for digit in map(int, str(value)[::-1]):
        steps.append(f"[{digit}*{factor}={digit * factor},+{carry}={digit * factor + carry}]")
        carry = (digit * factor + carry) // 10
    return f"{value}*{factor}=", "".join(steps)


@task(CLRS, (3, 7))
def prefix_sums(rng: Random, size: int) -> tuple[str, str]:
    """``sums [12, 7, 95]:`` gives ``[12, 19, 114]``."""
    values = digits(rng, size, 100)
    return f"sums {values}:", str(list(accumulate(values)))


@task(SCRATCHPADS, (3, 6))
def short_division(rng: Random, size: int) -> tuple[str, str]:
    """``94/4`` gives the lines ``09/4=2 r1``, ``14/4=3 r2``, ``q=23``."""
    value, divisor = number(rng, size), rng.randint(2, 9)
    remainder, lines = 0, []
    for digit in str(value):
        part = f"{remainder}{digit}"
        quotient, remainder = divmod(int(part), divisor)
        lines.append(f"{part}/{divisor}={quotient} r{remainder}\n")
    return f"{value}/{divisor}\n", f"{''.join(lines)}q={value // divisor:0{size}}"


@task(CHOMSKY, (2, 7))
def modular_arithmetic(rng: Random, size: int) -> tuple[str, str]:
    """``3+4*3=`` gives ``3+4=2;2*3=1;``: left to right, modulo 5."""
    value = rng.randrange(5)
    prompt, steps = str(value), []
    for sign, operand in zip(letters(rng, size, "+-*"), digits(rng, size, 5), strict=True):
        result = {"+": value + operand, "-": value - operand, "*": value * operand}[sign] % 5
        prompt += f"{sign}{operand}"
        steps.append(f"{value}{sign}{operand}={result};")
        value = result
    return f"{prompt}=", "".join(steps)


@task(CHOMSKY, (4, 10))
def binary_addition(rng: Random, size: int) -> tuple[str, str]:
    """``x=01 y=11;`` gives ``s=0,c=1 s=0,c=1 sum=100``."""
    x, y = digits(rng, size, 2), digits(rng, size, 2)
    carry, steps, bits = 0, [], []
    for a, b in zip(x[::-1], y[::-1], strict=True):
        carry, bit = divmod(a + b + carry, 2)
        steps.append(f"s={bit},c={carry}")
        bits.append(bit)
    return f"x={joined(x, '')} y={joined(y, '')};", f"{joined(steps)} sum={carry}{joined(bits[::-1], '')}"


@task(SCRATCHPADS, (2, 5))
def dot_product(rng: Random, size: int) -> tuple[str, str]:
    """``(3,4).(5,2)`` gives the lines ``3 x 5 = 15; total 15`` and ``4 x 2 = 8; total 23``."""
    u, v = digits(rng, size), digits(rng, size)
    total, lines = 0, []
    for a, b in zip(u, v, strict=True):
        total += a * b
        lines.append(f"{a} x {b} = {a * b}; total {total}\n")
    return f"({joined(u, ',')}).({joined(v, ',')})\n", "".join(lines)


@task(RASP_L, (3, 8))
def count_between(rng: Random, size: int) -> tuple[str, str]:
    """``count 98 to 101:`` gives ``98 99 100 101.``"""
    start = rng.randrange(150)
    return f"count {start} to {start + size}:", f"{joined(range(start, start + size + 1))}."


@task(CLRS, (2, 3))
def euclid(rng: Random, size: int) -> tuple[str, str]:
    """``gcd(84, 24)`` gives the lines ``84 mod 24 = 12``, ``24 mod 12 = 0`` and ``gcd = 12``."""
    b, a = sorted((number(rng, size), number(rng, size)))
    prompt, lines = f"gcd({a}, {b})\n", []
    while b:
        lines.append(f"{a} mod {b} = {a % b}\n")
        a, b = b, a % b
    return prompt, f"{''.join(lines)}gcd = {a}"


@task(SCRATCHPADS, (2, 4), "words")
def horner(rng: Random, size: int) -> tuple[str, str]:
    """``x = 3 ; coefficients 2 1 :`` gives ``2 * 3 = 6 , 6 + 1 = 7 ; y = 7``."""
    x, value, rest = rng.randint(2, 5), rng.randint(1, 9), digits(rng, size)
    prompt, steps = f"x = {x} ; coefficients {value} {joined(rest)} :", []
    for coefficient in rest:
        product = value * x
        steps.append(f"{value} * {x} = {product} , {product} + {coefficient} = {product + coefficient} ;")
        value = product + coefficient
    return prompt, f" {joined(steps)} y = {value}"


@task(CHOMSKY, (3, 8))
def double_reversed(rng: Random, size: int) -> tuple[str, str]:
    """``7 4 6 * 2 ||`` gives ``4 ( 1 ) 9 ( 0 ) 2 ( 1 ) #### 4 9 2 1``: units first, carries in brackets."""
    value = digits(rng, size)
    carry, steps, answer = 0, [], []
    for old in value:
        carry, digit = divmod(2 * old + carry, 10)
        steps.append(f"{digit} ( {carry} )")
        answer.append(digit)
    return f"{joined(value)} * 2 ||", f"{joined(steps)} #### {joined(answer)} {carry}"


@task(SCRATCHPADS, (4, 9))
def check_digit(rng: Random, size: int) -> tuple[str, str]:
    """``code 47`` gives the lines ``4*1=4 S=4``, ``7*3=21 S=25`` and ``check 5``: weights 1, 3, 1, 3..."""
    code, total, lines = digits(rng, size), 0, []
    for digit, weight in zip(code, cycle((1, 3))):
        total += digit * weight
        lines.append(f"{digit}*{weight}={digit * weight} S={total}\n")
    return f"code {joined(code, '')}\n", f"{''.join(lines)}check {total % 10}"


@task(SCRATCHPADS, (2, 5))
def hexadecimal_addition(rng: Random, size: int) -> tuple[str, str]:
    """``D8+0E`` gives the lines ``8+E+0=6 c1`` and ``D+0+1=E c0``."""
    top, bottom = (letters(rng, size, "0123456789ABCDEF") for _ in range(2))
    carry, lines = 0, []
    for a, b in zip(top[::-1], bottom[::-1], strict=True):
        total = int(a, 16) + int(b, 16) + carry
        lines.append(f"{a}+{b}+{carry}={total % 16:X} c{total // 16}")
        carry = total // 16
    return f"{top}+{bottom}\n", joined(lines, "\n")


@task(CLRS, (3, 7))
def rolling_hash(rng: Random, size: int) -> tuple[str, str]:
    """``47#`` gives ``4>4 7>30``: 31 times the hash so far plus the digit, modulo 101."""
    code = digits(rng, size)
    hashes = accumulate(code, lambda state, digit: (31 * state + digit) % 101)
    return f"{joined(code, '')}#", joined(map("{}>{}".format, code, hashes, strict=True))


@task(SCRATCHPADS, (3, 6))
def scale_and_shift(rng: Random, size: int) -> tuple[str, str]:
    """``map [5, 40] ->`` gives ``[42, 112]``: twice each number, plus 32."""
    values = digits(rng, size, 100)
    return f"map {values} ->", str([2 * value + 32 for value in values])


@task(SCRATCHPADS, (2, 4))
def matrix_times_vector(rng: Random, size: int) -> tuple[str, str]:
    """``[[2, 4, 7]] @ [4, 1, 3]`` gives the line ``row 1: 2*4 + 4*1 + 7*3 = 33``."""
    matrix, vector, lines = [digits(rng, 3) for _ in range(size)], digits(rng, 3), []
    for place, row in enumerate(matrix, 1):
        products = joined(map("{}*{}".format, row, vector, strict=True), " + ")
        lines.append(f"row {place}: {products} = {sumprod(row, vector)}\n")
    return f"{matrix} @ {vector}\n", "".join(lines)


@task(SCRATCHPADS, (1, 3))
def add_fractions(rng: Random, size: int) -> tuple[str, str]:
    """``1/2 + 3/4`` gives the line ``1/2 + 3/4 = 10/8``. Nothing is cancelled."""
    a, b = rng.randint(1, 9), rng.randint(2, 9)
    prompt, lines = f"{a}/{b}", []
    for _ in range(size):
        c, d = rng.randint(1, 9), rng.randint(2, 9)
        prompt += f" + {c}/{d}"
        lines.append(f"{a}/{b} + {c}/{d} = {a * d + b * c}/{b * d}")
        a, b = a * d + b * c, b * d
    return f"{prompt}\n", joined(lines, "\n")


@task(CLRS, (3, 6))
def binary_search(rng: Random, size: int) -> tuple[str, str]:
    """``find 6 in 0..8`` gives the lines ``lo=0 hi=8 mid=4 up`` and ``lo=5 hi=8 mid=6 found``."""
    low, high = 0, 2**size + rng.randrange(2**size)
    wanted, middle, lines = rng.randint(0, high), -1, []
    prompt = f"find {wanted} in 0..{high}\n"
    while middle != wanted:
        middle = (low + high) // 2
        verdict = "found" if middle == wanted else "up" if middle < wanted else "down"
        lines.append(f"lo={low} hi={high} mid={middle} {verdict}\n")
        low, high = (middle + 1, high) if middle < wanted else (low, middle - 1)
    return prompt, "".join(lines)


@task(SCRATCHPADS, (3, 6))
def sums_in_thousands(rng: Random, size: int) -> tuple[str, str]:
    """``1,500 + 700 =`` gives the lines ``1,500`` and ``2,200``."""
    values = [rng.randint(500, 90_000) for _ in range(size)]
    totals = joined(map("{:,}".format, accumulate(values)), "\n")
    return f"{joined(map('{:,}'.format, values), ' + ')} =\n", totals


@task(SCRATCHPADS, (3, 7))
def aligned_totals(rng: Random, size: int) -> tuple[str, str]:
    """``125 5`` gives the lines ``| 125 |  125 |`` and ``|   5 |  130 |``."""
    values = digits(rng, size, 200)
    return f"{joined(values)}\n", "".join(
        map("|{:>4} |{:>5} |\n".format, values, accumulate(values), strict=True)
    )


@task(SCRATCHPADS, (2, 5))
def sum_of_prices(rng: Random, size: int) -> tuple[str, str]:
    """``Total of $1.75, $3.50`` gives the lines ``$0.00 + $1.75 = $1.75`` and ``$1.75 + $3.50 = $5.25``."""
    cents = [number(rng, 3) for _ in range(size)]
    prices, totals = ([f"${n / 100:.2f}" for n in row] for row in (cents, accumulate(cents, initial=0)))
    lines = map("{} + {} = {}\n".format, totals[:-1], prices, totals[1:], strict=True)
    return f"Total of {joined(prices, ', ')}\n", "".join(lines)


@task(SCRATCHPADS, (9, 13))
def decimal_to_binary(rng: Random, size: int) -> tuple[str, str]:
    """``bin 6:`` gives ``6=2*3+0; 3=2*1+1; 1=2*0+1; #### 110``."""
    value = rng.randrange(2 ** (size - 1), 2**size)
    prompt, steps, bits = f"bin {value}:", [], []
    while value:
        half, bit = divmod(value, 2)
        steps.append(f"{value}=2*{half}+{bit};")
        bits.append(bit)
        value = half
    return prompt, f"{joined(steps)} #### {joined(bits[::-1], '')}"


@task(RASP_L, (3, 7))
def fibonacci_terms(rng: Random, size: int) -> tuple[str, str]:
    """``a1=4 a2=9 a4=?`` gives the lines ``a3=4+9=13``, ``a4=9+13=22`` and ``Answer: 22``."""
    a, b = rng.randint(1, 30), rng.randint(1, 30)
    prompt, lines = f"a1={a} a2={b} a{size + 2}=?\n", []
    for place in range(3, size + 3):
        lines.append(f"a{place}={a}+{b}={a + b}\n")
        a, b = b, a + b
    return prompt, f"{''.join(lines)}Answer: {b}"


@task(CLRS, (3, 7))
def maximum_subarray(rng: Random, size: int) -> tuple[str, str]:
    """``A: [3 -5]`` gives the lines ``x=3 sum=3 run=3 best=3``, ``x=-5 sum=-2 run=0 best=3``, ``max: 3``."""
    values = [rng.randint(-9, 9) for _ in range(size)]
    run, best, lines = 0, 0, []
    for value in values:
        total = run + value
        run = max(total, 0)
        best = max(best, run)
        lines.append(f"x={value} sum={total} run={run} best={best}\n")
    return f"A: [{joined(values)}]\n", f"{''.join(lines)}max: {best}"


@task(SCRATCHPADS, (2, 5))
def three_term_addition(rng: Random, size: int) -> tuple[str, str]:
    """``$48+37+99=`` gives ``(8,7,9,c0:4,c2)(4,3,9,c2:8,c1)184$``. The last carry is written even if 0."""
    terms = [number(rng, size) for _ in range(3)]
    carry, steps, answer = 0, [], []
    for column in zip(*(str(term)[::-1] for term in terms), strict=True):
        after, digit = divmod(sum(map(int, column)) + carry, 10)
        steps.append(f"({joined(column, ',')},c{carry}:{digit},c{after})")
        answer.append(digit)
        carry = after
    return f"${joined(terms, '+')}=", f"{''.join(steps)}{carry}{joined(answer[::-1], '')}$"


@task(RASP_L, (3, 7))
def bare_subtraction(rng: Random, size: int) -> tuple[str, str]:
    """``52-17=`` gives ``5130``: each column's digit and then its borrow, from the right."""
    small, large = sorted(number(rng, size) for _ in range(2))
    borrow, chain = 0, ""
    for a, b in zip(str(large)[::-1], str(small)[::-1], strict=True):
        difference = int(a) - int(b) - borrow
        borrow = int(difference < 0)
        chain += f"{difference % 10}{borrow}"
    return f"{large}-{small}=", chain
