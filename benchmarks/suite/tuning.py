"""The 24 tasks that the rule learner may be developed on."""

from functools import partial
from itertools import accumulate, pairwise
from random import Random
from string import ascii_lowercase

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


@arithmetic(SCRATCHPADS, (2, 5))
def column_addition(rng: Random, size: int) -> tuple[str, str]:
    """``4 7 + 8 5 :`` gives ``7+5+0=12, 4+8+1=13 -> 1 3 2``. The last carry is written even if 0."""
    top, bottom = digits(rng, size), digits(rng, size)
    carry, steps, answer = 0, [], []
    for a, b in zip(top[::-1], bottom[::-1], strict=True):
        steps.append(f"{a}+{b}+{carry}={a + b + carry:02}")
        carry, digit = divmod(a + b + carry, 10)
        answer.append(digit)
    return f"{joined(top)} + {joined(bottom)} :", f"{joined(steps, ', ')} -> {carry} {joined(answer[::-1])}"


@arithmetic(SCRATCHPADS, (2, 5))
def subtraction_with_borrows(rng: Random, size: int) -> tuple[str, str]:
    """``52-17`` gives the lines ``a=2 b=7 digit=5 borrow=1``, ``a=5 b=1 digit=3 borrow=0``, ``result=35``."""
    small, large = sorted((number(rng, size), number(rng, size)))
    borrow, lines = 0, []
    for a, b in zip(str(large)[::-1], str(small)[::-1], strict=True):
        difference = int(a) - int(b) - borrow
        borrow = int(difference < 0)
        lines.append(f"a={a} b={b} digit={difference % 10} borrow={borrow}\n")
    return f"{large}-{small}\n", f"{''.join(lines)}result={large - small:0{size}}"


@arithmetic(SCRATCHPADS, (2, 6))
def times_one_digit(rng: Random, size: int) -> tuple[str, str]:
    """``47*6=`` gives ``[7*6=42,+0=42][4*6=24,+4=28]``."""
    value, factor = number(rng, size), rng.randint(2, 9)
    carry, steps = 0, []
    for digit in map(int, str(value)[::-1]):
        steps.append(f"[{digit}*{factor}={digit * factor},+{carry}={digit * factor + carry}]")
        carry = (digit * factor + carry) // 10
    return f"{value}*{factor}=", "".join(steps)


@arithmetic(CLRS, (3, 7))
def prefix_sums(rng: Random, size: int) -> tuple[str, str]:
    """``sums [12, 7, 95]:`` gives ``[12, 19, 114]``."""
    values = digits(rng, size, 100)
    return f"sums {values}:", str(list(accumulate(values)))


@arithmetic(SCRATCHPADS, (3, 6))
def short_division(rng: Random, size: int) -> tuple[str, str]:
    """``94/4`` gives the lines ``09/4=2 r1``, ``14/4=3 r2``, ``q=23``."""
    value, divisor = number(rng, size), rng.randint(2, 9)
    remainder, lines = 0, []
    for digit in str(value):
        part = f"{remainder}{digit}"
        quotient, remainder = divmod(int(part), divisor)
        lines.append(f"{part}/{divisor}={quotient} r{remainder}\n")
    return f"{value}/{divisor}\n", f"{''.join(lines)}q={value // divisor:0{size}}"


@arithmetic(CHOMSKY, (2, 7))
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


@string_edit(CHOMSKY, (3, 10))
def reverse_to_list(rng: Random, size: int) -> tuple[str, str]:
    """``reverse(abc)=`` gives ``c,b,a``."""
    word = letters(rng, size)
    return f"reverse({word})=", joined(word[::-1], ",")


@string_edit(CHOMSKY, (4, 12))
def odds_first(rng: Random, size: int) -> tuple[str, str]:
    """``a b c d e >`` gives ``a c e | b d``."""
    word = letters(rng, size, "abcdefgh")
    return f"{joined(word)} >", f"{joined(word[::2])} | {joined(word[1::2])}"


@string_edit(RASP_L, (3, 9))
def stutter_in_capitals(rng: Random, size: int) -> tuple[str, str]:
    """``abc:`` gives ``aAbBcC``."""
    word = letters(rng, size)
    return f"{word}:", "".join(letter + letter.upper() for letter in word)


@string_edit(CLRS, (3, 7))
def bubble_pass(rng: Random, size: int) -> tuple[str, str]:
    """``key: [5 2 7]`` gives the lines ``5 2 -> 2 5`` and ``5 7 -> 5 7``, then ``[2 5 7]``."""
    values = digits(rng, size)
    after, lines = list(values), []
    for place in range(size - 1):
        pair = after[place : place + 2]
        after[place : place + 2] = sorted(pair)
        lines.append(f"{joined(pair)} -> {joined(sorted(pair))}\n")
    return f"key: [{joined(values)}]\n", f"{''.join(lines)}[{joined(after)}]"


@string_edit(RASP_L, (3, 6), "words")
def rotate_words(rng: Random, size: int) -> tuple[str, str]:
    """``rotate red tan blue :`` gives ``tan blue red ; blue red tan ; red tan blue``."""
    colours = ("red", "green", "blue", "tan", "black", "white", "pink", "grey", "gold", "violet")
    words = rng.choices(colours, k=size)
    turns = (joined(words[turn:] + words[:turn]) for turn in (1, 2, 3))
    return f"rotate {joined(words)} :", " " + joined(turns, " ; ")


@automaton(CHOMSKY, (4, 14))
def even_pairs(rng: Random, size: int) -> tuple[str, str]:
    """``aabb?`` gives ``aa:0 ab:1 bb:1 no``: whether the unequal neighbours are even in number."""
    word = letters(rng, size, "ab")
    odd, steps = 0, []
    for a, b in pairwise(word):
        odd ^= a != b
        steps.append(f"{a}{b}:{odd}")
    return f"{word}?", f"{joined(steps)} {'no' if odd else 'yes'}"


@automaton(CHOMSKY, (4, 12))
def cycle_navigation(rng: Random, size: int) -> tuple[str, str]:
    """``start=3 moves=R,R,S;`` gives ``4,0,0``: places on a cycle of five."""
    start, moves = rng.randrange(5), letters(rng, size, "LSR")
    places = list(accumulate(("LSR".index(move) - 1 for move in moves), initial=start))[1:]
    return f"start={start} moves={joined(moves, ',')};", joined((place % 5 for place in places), ",")


@automaton(CHOMSKY, (4, 12))
def finite_automaton(rng: Random, size: int) -> tuple[str, str]:
    """``run xz`` gives the lines ``(q0, x) -> q1``, ``(q1, z) -> q3`` and ``accept``."""
    following = {"x": (1, 2, 0, 3), "y": (0, 3, 1, 2), "z": (2, 3, 3, 0)}
    word, state, lines = letters(rng, size, "xyz"), 0, []
    for letter in word:
        lines.append(f"(q{state}, {letter}) -> q{following[letter][state]}\n")
        state = following[letter][state]
    return f"run {word}\n", "".join(lines) + ("accept" if state in (0, 3) else "reject")


@automaton(CHOMSKY, (4, 10))
def bracket_stack(rng: Random, size: int) -> tuple[str, str]:
    """``([]`` gives the lines ``( stack=(``, ``[ stack=([`` and ``] stack=(``."""
    closing = {"(": ")", "[": "]", "{": "}"}
    text, stack, lines = "", "", []
    for _ in range(size):
        bracket = closing[stack[-1]] if stack and rng.random() < 0.45 else rng.choice("([{")
        stack = stack + bracket if bracket in closing else stack[:-1]
        text += bracket
        lines.append(f"{bracket} stack={stack}\n")
    return f"{text}\n", "".join(lines)


@automaton(CHOMSKY, (3, 7), "words")
def stack_manipulation(rng: Random, size: int) -> tuple[str, str]:
    """``[ a b ] POP PUSH_c =>`` gives ``POP [ a ] PUSH_c [ a c ]``. The stack is never emptied."""
    stack = list(letters(rng, rng.randint(2, 4), "abc"))
    start, actions, steps = joined(stack), [], []
    for _ in range(size):
        action = "POP" if len(stack) > 1 and rng.random() < 0.45 else f"PUSH_{rng.choice('abc')}"
        stack = stack[:-1] if action == "POP" else [*stack, action[-1]]
        actions.append(action)
        steps.append(f"{action} [ {joined(stack)} ]")
    return f"[ {start} ] {joined(actions)} =>", " " + joined(steps)


@look_up(RASP_L, (3, 7))
def pointer_chase(rng: Random, size: int) -> tuple[str, str]:
    """``k>d,b>k,d>w from b:`` gives ``b>k>d>w.``: follow the links until there is none."""
    path = rng.sample(ascii_lowercase, size + 1)
    links = [f"{a}>{b}" for a, b in pairwise(path)]
    rng.shuffle(links)
    return f"{joined(links, ',')} from {path[0]}:", f"{joined(path, '>')}."


@look_up(RASP_L, (3, 6))
def substitution(rng: Random, size: int) -> tuple[str, str]:
    """``a=4 k=7 | kak |`` gives ``7 4 7``."""
    table = dict(zip(rng.sample(ascii_lowercase, size), digits(rng, size), strict=True))
    word = letters(rng, size + 1, list(table))
    pairs = (f"{key}={value}" for key, value in table.items())
    return f"{joined(pairs)} | {word} |", joined(table[key] for key in word)


@look_up(RASP_L, (2, 6))
def addition_with_index_hints(rng: Random, size: int) -> tuple[str, str]:
    """``c5d4+c3d7>`` gives ``d1c9``: sum digits from the right, each after its column's letter."""
    hints = ascii_lowercase[rng.randint(0, 26 - size) :][:size]
    top, bottom = digits(rng, size), digits(rng, size)
    carry, chain = 0, ""
    for hint, a, b in zip(hints[::-1], top[::-1], bottom[::-1], strict=True):
        carry, digit = divmod(a + b + carry, 10)
        chain += f"{hint}{digit}"
    terms = ("".join(map("{}{}".format, hints, row)) for row in (top, bottom))
    return f"{joined(terms, '+')}>", chain


@look_up(SCRATCHPADS, (2, 5))
def program_trace(rng: Random, size: int) -> tuple[str, str]:
    """``p = 14; t = p + 3`` gives the lines ``p: 14`` and ``t: 14 + 3 = 17``."""
    first, *others = rng.sample(ascii_lowercase, size + 1)
    values = {first: rng.randrange(50)}
    statements, lines = [f"{first} = {values[first]}"], [f"{first}: {values[first]}\n"]
    for name in others:
        used, step = rng.choice(list(values)), rng.randint(1, 9)
        values[name] = values[used] + step
        statements.append(f"{name} = {used} + {step}")
        lines.append(f"{name}: {values[used]} + {step} = {values[name]}\n")
    return f"{joined(statements, '; ')}\n", "".join(lines)


@worded(SYMBOLIC, (2, 4))
def last_letters(rng: Random, size: int) -> tuple[str, str]:
    """Concatenate the last letters of some made-up names, a sentence for each."""
    names = [letters(rng, rng.randint(3, 7)).capitalize() for _ in range(size)]
    steps = (f'The last letter of "{name}" is "{name[-1]}". ' for name in names)
    return (
        f'Q: Take the last letters of the words in "{joined(names)}" and concatenate them.\nA: ',
        f"{''.join(steps)}The answer is {''.join(name[-1] for name in names)}.",
    )


@worded(SYMBOLIC, (2, 5), "words")
def coin_flip(rng: Random, size: int) -> tuple[str, str]:
    """Follow a coin that each person flips or keeps."""
    side, events, steps = "heads", [], []
    for name in rng.choices(NAMES, k=size):
        verb = rng.choice(("flips", "keeps"))
        if verb == "flips":
            side = "tails" if side == "heads" else "heads"
        events.append(f"{name} {verb} it .")
        steps.append(f"After {name} {verb} it , the coin shows {side} .")
    return (
        f"A coin shows heads . {joined(events)} Is it still heads ?",
        f" {joined(steps)} So the answer is {'yes' if side == 'heads' else 'no'} .",
    )


@worded(SYMBOLIC, (2, 4), "words")
def gains_and_losses(rng: Random, size: int) -> tuple[str, str]:
    """Keep count of things that a person finds and loses."""
    name, things, count = rng.choice(NAMES), rng.choice(("apples", "coins", "pens")), rng.randint(20, 60)
    story, steps = [f"{name} has {count} {things} ."], []
    for _ in range(size):
        change = rng.randint(1, 15)
        verb, sign = ("loses", "-") if change <= count and rng.random() < 0.5 else ("finds", "+")
        after = count - change if verb == "loses" else count + change
        story.append(f"{name} {verb} {change} .")
        steps.append(f"Then {count} {sign} {change} = {after} .")
        count = after
    return f"{joined(story)} How many now ?", f" {joined(steps)} {name} has {count} {things} ."


@worded(CLRS, (3, 7))
def smallest_so_far(rng: Random, size: int) -> tuple[str, str]:
    """Find the least of some two-digit numbers, a sentence for each comparison."""
    values = [number(rng, 2) for _ in range(size)]
    least, steps = values[0], []
    for value in values[1:]:
        steps.append(f"Is {value} below {least}? {'Yes' if value < least else 'No'}, ")
        least = min(least, value)
        steps.append(f"keep {least}.\n")
    return f"Find the minimum of {joined(values, ', ')}.\n", f"{''.join(steps)}The minimum is {least}."
