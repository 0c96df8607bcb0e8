"""The 12 tasks set aside. Run them only at milestones, and do not read them while changing the learner."""

from functools import partial
from itertools import accumulate
from random import Random
from string import ascii_lowercase, ascii_uppercase

from benchmarks.suite.task import (
    CHOMSKY,
    CLRS,
    NAMES,
    RASP_L,
    SCRATCHPADS,
    SYMBOLIC,
    Task,
    add_to,
    digits,
    joined,
    letters,
    number,
)

TASKS: list[Task] = []
arithmetic = partial(add_to, TASKS, "arithmetic")
string_edit = partial(add_to, TASKS, "string edits")
automaton = partial(add_to, TASKS, "automata and stacks")
look_up = partial(add_to, TASKS, "look-up")
worded = partial(add_to, TASKS, "worded steps")


@arithmetic(CHOMSKY, (4, 10))
def binary_addition(rng: Random, size: int) -> tuple[str, str]:
    """``x=01 y=11;`` gives ``s=0,c=1 s=0,c=1 sum=100``."""
    x, y = digits(rng, size, 2), digits(rng, size, 2)
    carry, steps, bits = 0, [], []
    for a, b in zip(x[::-1], y[::-1], strict=True):
        carry, bit = divmod(a + b + carry, 2)
        steps.append(f"s={bit},c={carry}")
        bits.append(bit)
    return f"x={joined(x, '')} y={joined(y, '')};", f"{joined(steps)} sum={carry}{joined(bits[::-1], '')}"


@arithmetic(SCRATCHPADS, (2, 5))
def dot_product(rng: Random, size: int) -> tuple[str, str]:
    """``(3,4).(5,2)`` gives the lines ``3 x 5 = 15; total 15`` and ``4 x 2 = 8; total 23``."""
    u, v = digits(rng, size), digits(rng, size)
    total, lines = 0, []
    for a, b in zip(u, v, strict=True):
        total += a * b
        lines.append(f"{a} x {b} = {a * b}; total {total}\n")
    return f"({joined(u, ',')}).({joined(v, ',')})\n", "".join(lines)


@arithmetic(RASP_L, (3, 8))
def count_between(rng: Random, size: int) -> tuple[str, str]:
    """``count 98 to 101:`` gives ``98 99 100 101.``"""
    start = rng.randrange(150)
    return f"count {start} to {start + size}:", f"{joined(range(start, start + size + 1))}."


@string_edit(CHOMSKY, (3, 9))
def interleave(rng: Random, size: int) -> tuple[str, str]:
    """``abc&123=`` gives ``a1-b2-c3``."""
    word, code = letters(rng, size), joined(digits(rng, size), "")
    return f"{word}&{code}=", joined(map("{}{}".format, word, code), "-")


@string_edit(CLRS, (4, 9))
def delete_a_letter(rng: Random, size: int) -> tuple[str, str]:
    """``drop b from abc`` gives the lines ``a keep [a]``, ``b drop [a]`` and ``c keep [ac]``."""
    word, unwanted = letters(rng, size, "abcde"), rng.choice("abcde")
    kept, lines = "", []
    for letter in word:
        kept += "" if letter == unwanted else letter
        lines.append(f"{letter} {'drop' if letter == unwanted else 'keep'} [{kept}]\n")
    return f"drop {unwanted} from {word}\n", "".join(lines)


@string_edit(CHOMSKY, (3, 7), "words")
def mirror_sentence(rng: Random, size: int) -> tuple[str, str]:
    """``mirror : cat dog owl =`` gives ``cat dog owl / owl dog cat``."""
    animals = ("cat", "dog", "owl", "horse", "newt", "zebra", "ant", "mouse", "eel", "rabbit", "yak")
    words = rng.choices(animals, k=size)
    return f"mirror : {joined(words)} =", f" {joined(words)} / {joined(words[::-1])}"


@automaton(CHOMSKY, (4, 12))
def remainder_of_bits(rng: Random, size: int) -> tuple[str, str]:
    """``1 1 0 mod 3 ?`` gives ``r1 r0 r0 => divisible``."""
    bits = digits(rng, size, 2)
    states = list(accumulate(bits, lambda state, bit: (2 * state + bit) % 3))
    verdict = "not divisible" if states[-1] else "divisible"
    return f"{joined(bits)} mod 3 ?", f"{joined(f'r{state}' for state in states)} => {verdict}"


@automaton(CLRS, (3, 8))
def queue_operations(rng: Random, size: int) -> tuple[str, str]:
    """``Q=KD ops=+A,-`` gives the lines ``+A Q=KDA`` and ``- Q=DA``. The queue is never emptied."""
    start = queue = letters(rng, rng.randint(2, 4), ascii_uppercase[:12])
    operations, lines = [], []
    for _ in range(size):
        operation = "-" if len(queue) > 1 and rng.random() < 0.45 else f"+{rng.choice(ascii_uppercase[:12])}"
        queue = queue[1:] if operation == "-" else queue + operation[1]
        operations.append(operation)
        lines.append(f"{operation} Q={queue}\n")
    return f"Q={start} ops={joined(operations, ',')}\n", "".join(lines)


@look_up(RASP_L, (3, 6))
def two_tables(rng: Random, size: int) -> tuple[str, str]:
    """``f={a:K, b:P} g={P:3, K:8} ask b,a;`` gives ``b->P->3; a->K->8;``."""
    keys, middles = rng.sample(ascii_lowercase, size), rng.sample(ascii_uppercase, size)
    f = dict(zip(keys, middles, strict=True))
    g = dict(zip(rng.sample(middles, size), digits(rng, size), strict=True))
    asked = rng.choices(keys, k=size - 1)
    f_text, g_text = (joined((f"{key}:{value}" for key, value in table.items()), ", ") for table in (f, g))
    return (
        f"f={{{f_text}}} g={{{g_text}}} ask {joined(asked, ',')};",
        joined(f"{key}->{f[key]}->{g[f[key]]};" for key in asked),
    )


@look_up(SYMBOLIC, (2, 4), "words")
def shopping_bill(rng: Random, size: int) -> tuple[str, str]:
    """``tea 12 , jam 30 ; buy jam tea :`` gives ``jam = 30 total 30 | tea = 12 total 42``."""
    goods = ("tea", "jam", "rice", "milk", "eggs", "salt", "oil", "bread")
    goods += ("figs", "soap", "corn", "nuts", "ham", "beans", "limes", "flour")
    prices = {good: number(rng, 2) for good in rng.sample(goods, size + 1)}
    bought = rng.choices(list(prices), k=size)
    totals = accumulate(prices[good] for good in bought)
    steps = (f"{good} = {prices[good]} total {total}" for good, total in zip(bought, totals, strict=True))
    price_list = joined((f"{good} {price}" for good, price in prices.items()), " , ")
    return f"{price_list} ; buy {joined(bought)} :", " " + joined(steps, " | ")


@worded(SYMBOLIC, (2, 6), "words")
def compass_turns(rng: Random, size: int) -> tuple[str, str]:
    """Follow the way that a person faces through some turns."""
    compass, quarters = ("north", "east", "south", "west"), {"right": 1, "around": 2, "left": 3}
    name, start, turns = rng.choice(NAMES), rng.randrange(4), rng.choices(list(quarters), k=size)
    facing, steps = start, []
    for turn in turns:
        after = (facing + quarters[turn]) % 4
        steps.append(f"Turning {turn} from {compass[facing]} gives {compass[after]} .")
        facing = after
    return (
        f"{name} faces {compass[start]} and turns {joined(turns, ' then ')} . Which way now ?",
        f" {joined(steps)} {name} faces {compass[facing]} .",
    )


@worded(RASP_L, (4, 8))
def count_a_letter(rng: Random, size: int) -> tuple[str, str]:
    """Count one letter in a word, a sentence for each letter."""
    word, wanted = letters(rng, size, "aenrst"), rng.choice("aenrst")
    counts = list(accumulate(int(letter == wanted) for letter in word))
    steps = (
        f"Letter {place} is '{letter}', so the count is {count}.\n"
        for place, (letter, count) in enumerate(zip(word, counts, strict=True), 1)
    )
    return f"How many times is '{wanted}' in '{word}'?\n", f"{''.join(steps)}Answer: {counts[-1]}"
