"""Tasks that the rule learner was developed on: steps written in words."""

from functools import partial
from itertools import accumulate, pairwise
from random import Random

from benchmarks.suite.task import (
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
task = partial(add_to, TASKS, "worded steps")


@task(SYMBOLIC, (2, 4))
def last_letters(rng: Random, size: int) -> tuple[str, str]:
    """Concatenate the last letters of some made-up names, a sentence for each."""
    names = [letters(rng, rng.randint(3, 7)).capitalize() for _ in range(size)]
    steps = (f'The last letter of "{name}" is "{name[-1]}". ' for name in names)
    return (
        f'Q: Take the last letters of the words in "{joined(names)}" and concatenate them.\nA: ',
        f"{''.join(steps)}The answer is {''.join(name[-1] for name in names)}.",
    )


@task(SYMBOLIC, (2, 5), "words")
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


@task(SYMBOLIC, (2, 4), "words")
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


@task(CLRS, (3, 7))
def smallest_so_far(rng: Random, size: int) -> tuple[str, str]:
    """Find the least of some two-digit numbers, a sentence for each comparison."""
    values = [number(rng, 2) for _ in range(size)]
    least, steps = values[0], []
    for value in values[1:]:
        steps.append(f"Is {value} below {least}? {'Yes' if value < least else 'No'}, ")
        least = min(least, value)
        steps.append(f"keep {least}.\n")
    return f"Find the minimum of {joined(values, ', ')}.\n", f"{''.join(steps)}The minimum is {least}."


@task(SYMBOLIC, (2, 6), "words")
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


@task(RASP_L, (4, 8))
def count_a_letter(rng: Random, size: int) -> tuple[str, str]:
    """Count one letter in a word, a sentence for each letter."""
    word, wanted = letters(rng, size, "aenrst"), rng.choice("aenrst")
    counts = list(accumulate(int(letter == wanted) for letter in word))
    steps = (
        f"Letter {place} is '{letter}', so the count is {count}.\n"
        for place, (letter, count) in enumerate(zip(word, counts, strict=True), 1)
    )
    return f"How many times is '{wanted}' in '{word}'?\n", f"{''.join(steps)}Answer: {counts[-1]}"


@task(SYMBOLIC, (2, 5), "words")
def chain_of_kinds(rng: Random, size: int) -> tuple[str, str]:
    """``Every wumpus is a yimpus . Jo is a wumpus .`` leads to that rule, then ``So Jo is a yimpus .``"""
    kinds = [start + end for start in "bdfglrtvwyz" for end in ("umpus", "impus")]
    name, drawn = rng.choice(NAMES), rng.sample(kinds, size + 3)
    path = drawn[: size + 1]
    rules = [f"Every {a} is a {b} ." for a, b in (*pairwise(path), drawn[-2:])]
    rng.shuffle(rules)
    steps = (f"Every {a} is a {b} . So {name} is a {b} ." for a, b in pairwise(path))
    return f"{joined(rules)} {name} is a {path[0]} . What follows ?", f" {joined(steps)} Done ."


@task(SCRATCHPADS, (3, 6))
def compare_digit_by_digit(rng: Random, size: int) -> tuple[str, str]:
    """``Compare 47 and 42.`` gives ``4 equals 4, go on. 7 is more than 2, stop. The larger is 47.``"""
    a = b = str(number(rng, size))
    shared = rng.randrange(size)
    while a == b:
        b = a[:shared] + str(number(rng, size))[shared:]
    steps = []
    for x, y in zip(a, b, strict=True):
        if x != y:
            steps.append(f"{x} is {'more' if x > y else 'less'} than {y}, stop.")
            break
        steps.append(f"{x} equals {y}, go on.")
    return f"Compare {a} and {b}.\n", f"{joined(steps)} The larger is {max(a, b)}."


@task(SYMBOLIC, (3, 6), "words")
def count_the_fruit(rng: Random, size: int) -> tuple[str, str]:
    """``I have 3 plums , 2 cups .`` leads to ``plums are fruit , add 3 to get 3 . cups are not , ...``"""
    fruit = ("plums", "pears", "apples", "figs", "limes", "grapes", "melons", "peaches", "mangoes")
    others = ("cups", "chairs", "drums", "lamps", "beds", "flutes", "spoons", "hats", "pens")
    owned = [(rng.randint(2, 9), thing) for thing in rng.sample(fruit + others, size)]
    total, steps = 0, []
    for count, thing in owned:
        if thing in fruit:
            total += count
            steps.append(f"{thing} are fruit , add {count} to get {total} .")
        else:
            steps.append(f"{thing} are not , still {total} .")
    return (
        f"I have {joined((f'{count} {thing}' for count, thing in owned), ' , ')} . How much fruit ?",
        f" {joined(steps)} The answer is {total} .",
    )


@task(SYMBOLIC, (3, 7), "words")
def sums_in_words(rng: Random, size: int) -> tuple[str, str]:
    """``add six seven :`` gives ``zero plus six is six . six plus seven is three .``, modulo ten."""
    names = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    values, total, steps = rng.choices(range(10), k=size), 0, []
    for value in values:
        steps.append(f"{names[total]} plus {names[value]} is {names[(total + value) % 10]} .")
        total = (total + value) % 10
    return f"add {joined(names[value] for value in values)} :", f" {joined(steps)}"


@task(SYMBOLIC, (2, 4), "words")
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


@task(SYMBOLIC, (2, 5))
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


@task(SYMBOLIC, (2, 5))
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


@task(SYMBOLIC, (2, 5), "words")
def rock_paper_scissors(rng: Random, size: int) -> tuple[str, str]:
    """``Rounds : rock v paper . Score ?`` gives ``rock loses to paper , 0 to 1 . Final score 0 to 1 .``"""
    hands, verbs = ("rock", "paper", "scissors"), ("ties with", "beats", "loses to")
    won, lost, rounds, steps = 0, 0, [], []
    for _ in range(size):
        mine, yours = digits(rng, 2, 3)
        outcome = (mine - yours) % 3
        won, lost = won + (outcome == 1), lost + (outcome == 2)
        rounds.append(f"{hands[mine]} v {hands[yours]}")
        steps.append(f"{hands[mine]} {verbs[outcome]} {hands[yours]} , {won} to {lost} .")
    return f"Rounds : {joined(rounds, ' , ')} . Score ?", f" {joined(steps)} Final score {won} to {lost} ."
