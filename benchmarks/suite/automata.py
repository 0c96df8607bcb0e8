"""Tasks that the rule learner was developed on: automata and stacks."""

from functools import partial
from itertools import accumulate, pairwise
from random import Random
from string import ascii_uppercase

from benchmarks.suite.task import (
    CHOMSKY,
    CLRS,
    RASP_L,
    Task,
    add_to,
    digits,
    joined,
    letters,
)

TASKS: list[Task] = []
task = partial(add_to, TASKS, "automata and stacks")


@task(CHOMSKY, (4, 14))
def even_pairs(rng: Random, size: int) -> tuple[str, str]:
    """``aabb?`` gives ``aa:0 ab:1 bb:1 no``: whether the unequal neighbours are even in number."""
    word = letters(rng, size, "ab")
    odd, steps = 0, []
    for a, b in pairwise(word):
        odd ^= a != b
        steps.append(f"{a}{b}:{odd}")
    return f"{word}?", f"{joined(steps)} {'no' if odd else 'yes'}"


@task(CHOMSKY, (4, 12))
def cycle_navigation(rng: Random, size: int) -> tuple[str, str]:
    """``start=3 moves=R,R,S;`` gives ``4,0,0``: places on a cycle of five."""
    start, moves = rng.randrange(5), letters(rng, size, "LSR")
    places = list(accumulate(("LSR".index(move) - 1 for move in moves), initial=start))[1:]
    return f"start={start} moves={joined(moves, ',')};", joined((place % 5 for place in places), ",")


@task(CHOMSKY, (4, 12))
def finite_automaton(rng: Random, size: int) -> tuple[str, str]:
    """``run xz`` gives the lines ``(q0, x) -> q1``, ``(q1, z) -> q3`` and ``accept``."""
    following = {"x": (1, 2, 0, 3), "y": (0, 3, 1, 2), "z": (2, 3, 3, 0)}
    word, state, lines = letters(rng, size, "xyz"), 0, []
    for letter in word:
        lines.append(f"(q{state}, {letter}) -> q{following[letter][state]}\n")
        state = following[letter][state]
    return f"run {word}\n", "".join(lines) + ("accept" if state in (0, 3) else "reject")


@task(CHOMSKY, (4, 10))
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


@task(CHOMSKY, (3, 7), "words")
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


@task(CHOMSKY, (4, 12))
def remainder_of_bits(rng: Random, size: int) -> tuple[str, str]:
    """``1 1 0 mod 3 ?`` gives ``r1 r0 r0 => divisible``."""
    bits = digits(rng, size, 2)
    states = list(accumulate(bits, lambda state, bit: (2 * state + bit) % 3))
    verdict = "not divisible" if states[-1] else "divisible"
    return f"{joined(bits)} mod 3 ?", f"{joined(f'r{state}' for state in states)} => {verdict}"


@task(CLRS, (3, 8))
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


@task(CHOMSKY, (4, 10))
def free_reduction(rng: Random, size: int) -> tuple[str, str]:
    """``reduce abb`` gives the lines ``a push $a``, ``b push $ab``, ``b pop $a`` and ``left: $a``."""
    word, stack, lines = letters(rng, size, "abc"), "$", []
    for letter in word:
        action = "pop" if stack[-1] == letter else "push"
        stack = stack[:-1] if action == "pop" else stack + letter
        lines.append(f"{letter} {action} {stack}\n")
    return f"reduce {word}\n", f"{''.join(lines)}left: {stack}"


@task(CHOMSKY, (9, 14))
def cellular_automaton(rng: Random, size: int) -> tuple[str, str]:
    """``t0 00010`` gives the lines ``t1 00110``, ``t2 01110``, ``t3 11010``: rule 110, zeros outside."""
    row = digits(rng, size, 2)
    prompt, lines = f"t0 {joined(row, '')}\n", []
    for time in (1, 2, 3):
        padded = [0, *row, 0]
        row = [110 >> (4 * padded[i] + 2 * padded[i + 1] + padded[i + 2]) & 1 for i in range(size)]
        lines.append(f"t{time} {joined(row, '')}\n")
    return prompt, "".join(lines)


@task(CHOMSKY, (4, 10))
def grid_walk(rng: Random, size: int) -> tuple[str, str]:
    """``from (4,7) go NEE:`` gives ``N(4,8) E(5,8) E(6,8) at (6,8)``. No coordinate goes below 0."""
    steps_of = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}
    x, y = digits(rng, 2)
    start, moves, steps = f"({x},{y})", "", []
    for _ in range(size):
        move = rng.choice([name for name, (dx, dy) in steps_of.items() if min(x + dx, y + dy) >= 0])
        x, y = x + steps_of[move][0], y + steps_of[move][1]
        moves += move
        steps.append(f"{move}({x},{y})")
    return f"from {start} go {moves}:", f"{joined(steps)} at ({x},{y})"


@task(CHOMSKY, (4, 10))
def twelve_states(rng: Random, size: int) -> tuple[str, str]:
    """``cab:`` gives a capital for each state that a fixed random automaton passes through."""
    wiring = Random(5)
    following = {letter: digits(wiring, 12, 12) for letter in "abcdef"}
    word = letters(rng, size, "abcdef")
    _, *states = accumulate(word, lambda state, letter: following[letter][state], initial=0)
    return f"{word}:", "".join(ascii_uppercase[state] for state in states)


@task(CHOMSKY, (2, 5), "words")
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


@task(CHOMSKY, (4, 10))
def given_automaton(rng: Random, size: int) -> tuple[str, str]:
    """``A0B A1A B0C B1A C0C C1B / A / 001 =`` gives ``A0B0C1B end B``: the prompt lists the moves."""
    moves = {state + bit: rng.choice("ABC") for state in "ABC" for bit in "01"}
    word, path = letters(rng, size, "01"), rng.choice("ABC")
    for bit in word:
        path += bit + moves[path[-1] + bit]
    table = joined(move + state for move, state in moves.items())
    return f"{table} / {path[0]} / {word} =", f"{path} end {path[-1]}"


@task(RASP_L, (4, 12), "words")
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


@task(CHOMSKY, (5, 9))
def turing_tape(rng: Random, size: int) -> tuple[str, str]:
    """``A101_`` gives the lines ``0B01_``, ``01C1_``, ``011A_`` and ``halt``: the state marks the head."""
    moves = {"A0": "0A", "A1": "0B", "B0": "1C", "B1": "1B", "C0": "0B", "C1": "1A"}
    tape, lines = f"A{letters(rng, size, '01')}_", []
    prompt = f"{tape}\n"
    for head in range(size):
        tape = tape[:head] + moves[tape[head : head + 2]] + tape[head + 2 :]
        lines.append(f"{tape}\n")
    return prompt, f"{''.join(lines)}halt"


@task(CLRS, (2, 5))
def shunting_yard(rng: Random, size: int) -> tuple[str, str]:
    """``a*b+c`` gives lines such as ``b ops=* out=ab`` and ``+ ops=+ out=ab*``, then ``rpn ab*c+``."""
    infix = letters(rng, 1, "abcdef")
    infix += "".join(rng.choice("+*") + letter for letter in letters(rng, size, "abcdef"))
    stack, out, lines = "", "", []
    for token in infix:
        if token.isalpha():
            out += token
        else:
            while stack and (token == "+" or stack[-1] == "*"):
                stack, out = stack[:-1], out + stack[-1]
            stack += token
        lines.append(f"{token} ops={stack} out={out}\n")
    return f"{infix}\n", f"{''.join(lines)}rpn {out}{stack[::-1]}"


@task(CHOMSKY, (4, 9), "words")
def close_the_brackets(rng: Random, size: int) -> tuple[str, str]:
    """``finish < [ ] :`` gives ``< needs > ; [ needs ] > ; ] needs > ; answer >``."""
    closers = {"(": ")", "[": "]", "{": "}", "<": ">"}
    needed, word, steps = [], [], []
    for _ in range(size):
        if len(needed) > 1 and rng.random() < 0.5:
            word.append(needed.pop(0))
        else:
            word.append(rng.choice(list(closers)))
            needed.insert(0, closers[word[-1]])
        steps.append(f"{word[-1]} needs {joined(needed)} ;")
    return f"finish {joined(word)} :", f" {joined(steps)} answer {joined(needed)}"
