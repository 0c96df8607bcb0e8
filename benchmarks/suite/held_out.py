"""The 16 tasks set aside. Run them only at milestones, and do not read them while changing the learner."""

import json
from functools import partial
from itertools import groupby, pairwise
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


@arithmetic(SCRATCHPADS, (9, 13))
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


@arithmetic(RASP_L, (3, 7))
def fibonacci_terms(rng: Random, size: int) -> tuple[str, str]:
    """``a1=4 a2=9 a4=?`` gives the lines ``a3=4+9=13``, ``a4=9+13=22`` and ``Answer: 22``."""
    a, b = rng.randint(1, 30), rng.randint(1, 30)
    prompt, lines = f"a1={a} a2={b} a{size + 2}=?\n", []
    for place in range(3, size + 3):
        lines.append(f"a{place}={a}+{b}={a + b}\n")
        a, b = b, a + b
    return prompt, f"{''.join(lines)}Answer: {b}"


@arithmetic(CLRS, (3, 7))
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


@arithmetic(SCRATCHPADS, (2, 5))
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


@string_edit(RASP_L, (2, 5))
def run_lengths(rng: Random, size: int) -> tuple[str, str]:
    """``rle aaabcc:`` gives ``aaa=a3 b=b1 cc=c2 => a3b1c2``."""
    runs, letter = [], ""
    for _ in range(size):
        letter = rng.choice([other for other in "abcdef" if other != letter])
        runs.append(letter * rng.randint(1, 4))
    codes = [f"{run[0]}{len(run)}" for run in runs]
    return (
        f"rle {''.join(runs)}:",
        f"{joined(map('{}={}'.format, runs, codes, strict=False))} => {''.join(codes)}",
    )


@string_edit(SYMBOLIC, (3, 8))
def shift_cipher(rng: Random, size: int) -> tuple[str, str]:
    """``Decode rot-13: "ur"`` gives the lines ``1. u -> h``, ``2. r -> e`` and ``Original text: "he"``."""
    word = letters(rng, size)
    plain = "".join(ascii_lowercase[(ascii_lowercase.index(letter) + 13) % 26] for letter in word)
    lines = (f"{place}. {a} -> {b}\n" for place, (a, b) in enumerate(zip(word, plain, strict=True), 1))
    return f'Decode rot-13: "{word}"\n', f'{"".join(lines)}Original text: "{plain}"'


@string_edit(RASP_L, (4, 9), "words")
def drop_repeats(rng: Random, size: int) -> tuple[str, str]:
    """``uniq oak oak elm :`` gives ``oak new , oak same , elm new => oak elm``: neighbours only."""
    trees = ("oak", "elm", "ash", "birch", "willow", "pine", "maple", "yew")
    words = [rng.choice(trees)]
    while len(words) < size:
        words.append(words[-1] if rng.random() < 0.3 else rng.choice(trees))
    steps = (f"{word} {'same' if word == last else 'new'}" for last, word in pairwise(["", *words]))
    return f"uniq {joined(words)} :", f" {joined(steps, ' , ')} => {joined(w for w, _ in groupby(words))}"


@automaton(CHOMSKY, (2, 5), "words")
def postfix_stack(rng: Random, size: int) -> tuple[str, str]:
    """``eval 3 4 + :`` gives ``3 -> 3 ; 4 -> 3 4 ; + -> 7 ; value 7``: the stack, modulo 10."""
    stack, program, steps, unread = [], [], [], size + 1
    while unread or len(stack) > 1:
        if len(stack) > 1 and (not unread or rng.random() < 0.5):
            token, b, a = rng.choice("+*"), stack.pop(), stack.pop()
            stack.append((a + b if token == "+" else a * b) % 10)
        else:
            token, unread = str(rng.randint(1, 9)), unread - 1
            stack.append(int(token))
        program.append(token)
        steps.append(f"{token} -> {joined(stack)} ;")
    return f"eval {joined(program)} :", f" {joined(steps)} value {stack[0]}"


@automaton(CHOMSKY, (4, 10))
def given_automaton(rng: Random, size: int) -> tuple[str, str]:
    """``A0B A1A B0C B1A C0C C1B / A / 001 =`` gives ``A0B0C1B end B``: the prompt lists the moves."""
    moves = {state + bit: rng.choice("ABC") for state in "ABC" for bit in "01"}
    word, path = letters(rng, size, "01"), rng.choice("ABC")
    for bit in word:
        path += bit + moves[path[-1] + bit]
    table = joined(move + state for move, state in moves.items())
    return f"{table} / {path[0]} / {word} =", f"{path} end {path[-1]}"


@automaton(RASP_L, (4, 12), "words")
def turnstile(rng: Random, size: int) -> tuple[str, str]:
    """``events coin push ?`` gives ``locked coin / unlock open push / pass locked ; final locked``."""
    moves = {
        ("locked", "coin"): ("unlock", "open"),
        ("locked", "push"): ("refuse", "locked"),
        ("locked", "kick"): ("alarm", "jammed"),
        ("open", "coin"): ("refund", "open"),
        ("open", "push"): ("pass", "locked"),
        ("open", "kick"): ("pass", "locked"),
        ("jammed", "coin"): ("refund", "jammed"),
        ("jammed", "push"): ("refuse", "jammed"),
        ("jammed", "kick"): ("reset", "locked"),
    }
    events, state, steps = rng.choices(("coin", "push", "kick"), k=size), "locked", []
    for event in events:
        output, state = moves[state, event]
        steps.append(f"{event} / {output} {state}")
    return f"events {joined(events)} ?", f" locked {joined(steps)} ; final {state}"


@look_up(CLRS, (4, 8))
def gather_by_index(rng: Random, size: int) -> tuple[str, str]:
    """``A=[q,m,z] I=[2,0]`` gives the lines ``A[2]=z``, ``A[0]=q`` and ``out=[z,q]``."""
    array, places = letters(rng, size), digits(rng, size // 2 + 1, size)
    lines = "".join(f"A[{place}]={array[place]}\n" for place in places)
    return (
        f"A=[{joined(array, ',')}] I=[{joined(places, ',')}]\n",
        f"{lines}out=[{joined((array[place] for place in places), ',')}]",
    )


@look_up(SCRATCHPADS, (4, 9), "words")
def last_write_wins(rng: Random, size: int) -> tuple[str, str]:
    """``set x 41 set y 7 set x 23 ; get x y ->`` gives ``x holds 23 , y holds 7 ; return 23 7``."""
    writes = list(zip(letters(rng, size, "uvwxyz"), digits(rng, size, 100), strict=True))
    memory = dict(writes)
    asked = rng.choices(list(memory), k=size // 2)
    steps = joined((f"{key} holds {memory[key]}" for key in asked), " , ")
    return (
        f"{joined(f'set {key} {value}' for key, value in writes)} ; get {joined(asked)} ->",
        f" {steps} ; return {joined(memory[key] for key in asked)}",
    )


@look_up(RASP_L, (3, 6))
def json_fields(rng: Random, size: int) -> tuple[str, str]:
    """``{"kel": 407, "mo": 12} get mo,kel`` gives the lines ``- mo: 12`` and ``- kel: 407``."""
    record: dict[str, int] = {}
    while len(record) < size:
        record[letters(rng, rng.randint(2, 4))] = rng.randrange(1000)
    asked = rng.sample(list(record), size - 1)
    return (
        f"{json.dumps(record)} get {joined(asked, ',')}\n",
        "".join(f"- {key}: {record[key]}\n" for key in asked),
    )


@worded(SYMBOLIC, (2, 4), "words")
def web_of_lies(rng: Random, size: int) -> tuple[str, str]:
    """``Jo is honest . Gus says Jo is lying .`` leads to ``Jo is honest , so Gus is lying .``"""
    names = rng.sample((*NAMES, "Mira", "Noor"), size + 1)
    kinds = ("honest", "lying")
    kind = rng.choice(kinds)
    story, steps = [f"{names[0]} is {kind} ."], []
    for subject, speaker in pairwise(names):
        claim = rng.choice(kinds)
        after = "honest" if claim == kind else "lying"
        story.append(f"{speaker} says {subject} is {claim} .")
        steps.append(f"{subject} is {kind} , so {speaker} is {after} .")
        kind = after
    return (
        f"{joined(story)} Is {names[-1]} honest ?",
        f" {joined(steps)} The answer is {'yes' if kind == 'honest' else 'no'} .",
    )


@worded(SYMBOLIC, (2, 5))
def days_later(rng: Random, size: int) -> tuple[str, str]:
    """``It is Friday. Wait 3 days, ...`` leads to ``3 days after Friday is Monday.``, a line a wait."""
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    day, waits = rng.randrange(7), [rng.randint(2, 6) for _ in range(size)]
    plan = joined((f"{wait} days" for wait in waits), ", then ")
    prompt, lines = f"Q: It is {days[day]}. Wait {plan}. What day is it?\n", []
    for wait in waits:
        lines.append(f"{wait} days after {days[day]} is {days[(day + wait) % 7]}.\n")
        day = (day + wait) % 7
    return prompt, f"{''.join(lines)}So the answer is {days[day]}."


@worded(SYMBOLIC, (2, 5))
def shuffled_objects(rng: Random, size: int) -> tuple[str, str]:
    """``Amy and Jo swap.`` leads to ``(1) Amy and Jo swap: Amy has red, Gus has tan, Jo has blue.``"""
    people, colours = ("Amy", "Gus", "Jo"), ("red", "blue", "tan", "green", "pink", "white")
    held = dict(zip(people, rng.sample(colours, 3), strict=True))

    def state() -> str:
        return joined((f"{person} has {colour}" for person, colour in held.items()), ", ")

    story, lines = [f"{state()}."], []
    for step in range(1, size + 1):
        a, b = rng.sample(people, 2)
        held[a], held[b] = held[b], held[a]
        story.append(f"{a} and {b} swap.")
        lines.append(f"({step}) {a} and {b} swap: {state()}.\n")
    asked = rng.choice(people)
    return f"{joined(story)} What does {asked} have?\n", f"{''.join(lines)}Answer: {held[asked]}"
