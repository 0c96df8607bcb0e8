"""The 25 tasks set aside. Run them only at milestones, and do not read them while changing the learner."""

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


@arithmetic(SCRATCHPADS, (2, 4))
def partial_products(rng: Random, size: int) -> tuple[str, str]:
    """``47*23`` gives the lines ``47*3=141 -> 141 (141)``, ``47*2=94 -> 940 (1081)`` and ``#### 1081``."""
    a, b = number(rng, 2), letters(rng, size, "123456789")
    total, lines = 0, []
    for place, digit in enumerate(b[::-1]):
        product = a * int(digit)
        total += product * 10**place
        lines.append(f"{a}*{digit}={product} -> {product * 10**place} ({total})\n")
    return f"{a}*{b}\n", f"{''.join(lines)}#### {total}"


@arithmetic(CHOMSKY, (4, 9))
def binary_to_decimal(rng: Random, size: int) -> tuple[str, str]:
    """``0b1101=`` gives ``1,3,6,13``: the value of each prefix."""
    bits = "1" + letters(rng, size - 1, "01")
    return f"0b{bits}=", joined(accumulate(map(int, bits), lambda value, bit: 2 * value + bit), ",")


@arithmetic(CLRS, (4, 8))
def successive_differences(rng: Random, size: int) -> tuple[str, str]:
    """``diff [12 40 33]:`` gives ``40-12=28|33-40=-7|[28 -7]``."""
    values = digits(rng, size, 100)
    steps = "".join(f"{b}-{a}={b - a}|" for a, b in pairwise(values))
    return f"diff [{joined(values)}]:", f"{steps}[{joined(b - a for a, b in pairwise(values))}]"


@arithmetic(CHOMSKY, (4, 10))
def twos_complement(rng: Random, size: int) -> tuple[str, str]:
    """``neg 0110`` gives the lines ``flip 1001`` and ``add1 1010``."""
    bits = "0" + letters(rng, size - 1, "01")
    flipped = bits.translate(str.maketrans("01", "10"))
    return f"neg {bits}\n", f"flip {flipped}\nadd1 {(int(flipped, 2) + 1) % 2**size:0{size}b}"


@arithmetic(CHOMSKY, (2, 5))
def innermost_first(rng: Random, size: int) -> tuple[str, str]:
    """``(((3+4)*2)-5)=`` gives ``((7*2)-5)=(4-5)=9``: one bracket a step, modulo 10."""
    value = rng.randrange(10)
    rest, forms = [(rng.choice("+-*"), rng.randrange(10)) for _ in range(size)], []
    while rest:
        forms.append("(" * len(rest) + str(value) + "".join(f"{sign}{term})" for sign, term in rest))
        sign, term = rest.pop(0)
        value = {"+": value + term, "-": value - term, "*": value * term}[sign] % 10
    return f"{forms[0]}=", joined([*forms[1:], value], "=")


@string_edit(SYMBOLIC, (2, 4))
def snake_to_camel(rng: Random, size: int) -> tuple[str, str]:
    """``get_row`` gives the lines ``get -> Get``, ``row -> Row`` and ``GetRow``."""
    parts = [letters(rng, rng.randint(2, 5)) for _ in range(size)]
    lines = "".join(f"{part} -> {part.title()}\n" for part in parts)
    return f"{joined(parts, '_')}\n", lines + "".join(map(str.title, parts))


@string_edit(SCRATCHPADS, (2, 5))
def overwrite_places(rng: Random, size: int) -> tuple[str, str]:
    """``s=abcde; s[1]=x; s[4]=k`` gives the lines ``s[1]=x axcde`` and ``s[4]=k axcdk``."""
    text = list(letters(rng, rng.randint(4, 7)))
    program, lines = [f"s={''.join(text)}"], []
    for letter in letters(rng, size):
        place = rng.randrange(len(text))
        text[place] = letter
        program.append(f"s[{place}]={letter}")
        lines.append(f"{program[-1]} {''.join(text)}\n")
    return f"{joined(program, '; ')}\n", "".join(lines)


@string_edit(CLRS, (4, 9))
def hamming_distance(rng: Random, size: int) -> tuple[str, str]:
    """``abc,adc:`` gives ``a=a0 b!d1 c=c1 d=1``: the places that differ so far."""
    one = letters(rng, size, "abcdef")
    other = "".join(letter if rng.random() < 0.5 else rng.choice("abcdef") for letter in one)
    count, steps = 0, []
    for a, b in zip(one, other, strict=True):
        count += a != b
        steps.append(f"{a}{'=' if a == b else '!'}{b}{count}")
    return f"{one},{other}:", f"{joined(steps)} d={count}"


@string_edit(SYMBOLIC, (2, 4))
def pig_latin(rng: Random, size: int) -> tuple[str, str]:
    """``pig: dog`` gives the lines ``dog = d + og => ogday`` and ``Answer: ogday``."""
    words = [rng.choice("bcdfghklmnprst") + letters(rng, rng.randint(2, 4)) for _ in range(size)]
    results = [f"{word[1:]}{word[0]}ay" for word in words]
    lines = (f"{a} = {a[0]} + {a[1:]} => {b}\n" for a, b in zip(words, results, strict=True))
    return f"pig: {joined(words)}\n", f"{''.join(lines)}Answer: {joined(results)}"


@string_edit(RASP_L, (3, 7))
def transpose_rows(rng: Random, size: int) -> tuple[str, str]:
    """The lines ``ab``, ``cd``, ``ef`` and ``T:`` give the lines ``ace`` and ``bdf``."""
    rows = [letters(rng, size) for _ in range(3)]
    return joined([*rows, "T:\n"], "\n"), joined(map("".join, zip(*rows, strict=True)), "\n")


@automaton(CHOMSKY, (5, 14))
def bracket_depths(rng: Random, size: int) -> tuple[str, str]:
    """``(()(=`` gives ``(1(2)1(2``: each bracket and the depth after it, which stays from 0 to 9."""
    depth, word, chain = 0, "", ""
    for _ in range(size):
        opens = depth == 0 or (depth < 9 and rng.random() < 0.5)
        depth += 1 if opens else -1
        word += "(" if opens else ")"
        chain += f"{word[-1]}{depth}"
    return f"{word}=", chain


@automaton(RASP_L, (4, 10))
def flip_flop(rng: Random, size: int) -> tuple[str, str]:
    """``w1i0w0i1=`` gives ``1100``: the bit held after each order, where w writes and i ignores."""
    orders = [order + rng.choice("01") for order in "w" + letters(rng, size - 1, "wii")]
    held, chain = "", ""
    for order, bit in orders:
        held = bit if order == "w" else held
        chain += held
    return f"{''.join(orders)}=", chain


@automaton(CHOMSKY, (4, 10))
def sets_of_states(rng: Random, size: int) -> tuple[str, str]:
    """``nfa abb:`` gives ``{0}a{0,1}b{0,2}b{0,3} yes``: whether the third letter from the end is a."""
    word, states, chain = letters(rng, size, "ab"), [0], "{0}"
    for letter in word:
        states = [0, *(state + 1 for state in states if state < 3 and (state or letter == "a"))]
        chain += f"{letter}{{{joined(states, ',')}}}"
    return f"nfa {word}:", f"{chain} {'yes' if 3 in states else 'no'}"


@automaton(CHOMSKY, (4, 10), "words")
def lift_between_floors(rng: Random, size: int) -> tuple[str, str]:
    """``floor 4 : up up down ?`` gives ``up 5 up 5 down 4 stop at 4``: the floors run from 0 to 5."""
    floor, calls = rng.randrange(6), rng.choices(("up", "down", "lobby"), (4, 3, 1), k=size)
    prompt, steps = f"floor {floor} : {joined(calls)} ?", []
    for call in calls:
        floor = {"up": min(floor + 1, 5), "down": max(floor - 1, 0), "lobby": 0}[call]
        steps.append(f"{call} {floor}")
    return prompt, f" {joined(steps)} stop at {floor}"


@automaton(CLRS, (4, 9), "words")
def move_to_front(rng: Random, size: int) -> tuple[str, str]:
    """``cache A B C use B E :`` gives ``B hit B A C | E miss E B A``: the least recently used goes."""
    cache, asked = rng.sample("ABCDEF", 3), letters(rng, size, "ABCDEF")
    prompt, steps = f"cache {joined(cache)} use {joined(asked)} :", []
    for page in asked:
        outcome = "hit" if page in cache else "miss"
        cache = [page, *(other for other in cache if other != page)][:3]
        steps.append(f"{page} {outcome} {joined(cache)}")
    return prompt, f" {joined(steps, ' | ')}"


@look_up(RASP_L, (4, 8), "words")
def who_stands_before(rng: Random, size: int) -> tuple[str, str]:
    """``line Jo Amy Gus ; before Gus Amy ?`` gives ``Gus <- Amy , Amy <- Jo``."""
    line = rng.sample([*NAMES, *(f"{name}son" for name in NAMES)], size)
    places = rng.sample(range(1, size), size // 2)
    steps = joined((f"{line[place]} <- {line[place - 1]}" for place in places), " , ")
    return f"line {joined(line)} ; before {joined(line[place] for place in places)} ?", f" {steps}"


@look_up(SCRATCHPADS, (2, 4))
def table_cells(rng: Random, size: int) -> tuple[str, str]:
    """The lines ``name,age,room``, ``Jo,31,204`` and ``Jo.room?`` give ``Jo,31,204 -> room=204``."""
    rows = {name: {"age": number(rng, 2), "room": number(rng, 3)} for name in rng.sample(NAMES, size)}
    text = {name: joined([name, *row.values()], ",") for name, row in rows.items()}
    asked = [(name, rng.choice(("age", "room"))) for name in rng.sample(list(rows), size - 1)]
    questions = joined(f"{name}.{column}" for name, column in asked)
    return (
        joined(["name,age,room", *text.values(), f"{questions}?\n"], "\n"),
        "".join(f"{text[name]} -> {column}={rows[name][column]}\n" for name, column in asked),
    )


@look_up(SCRATCHPADS, (3, 7))
def update_counters(rng: Random, size: int) -> tuple[str, str]:
    """``x=3 y=10 z=4 | y+=5 y+=2`` gives the lines ``y: 10+5 -> 15`` and ``y: 15+2 -> 17``."""
    values = {name: rng.randrange(30) for name in rng.sample("uvwxyz", 3)}
    start, updates, lines = joined(f"{name}={value}" for name, value in values.items()), [], []
    for name in letters(rng, size, list(values)):
        step = rng.randint(1, 9)
        updates.append(f"{name}+={step}")
        lines.append(f"{name}: {values[name]}+{step} -> {values[name] + step}\n")
        values[name] += step
    return f"{start} | {joined(updates)}\n", "".join(lines)


@look_up(SCRATCHPADS, (3, 7))
def signed_variables(rng: Random, size: int) -> tuple[str, str]:
    """``d=-k;k=+1;m=+d;`` gives ``k=+1 d=-k=-1 m=+d=-1``: the clauses in the order that solves them."""
    names, sign = rng.sample(ascii_lowercase, size), rng.choice("+-")
    clauses = [f"{names[0]}={sign}1"]
    steps = clauses.copy()
    for known, name in pairwise(names):
        action = rng.choice("+-")
        sign = "+" if action == sign else "-"
        clauses.append(f"{name}={action}{known}")
        steps.append(f"{clauses[-1]}={sign}1")
    rng.shuffle(clauses)
    return f"{joined(clauses, ';')};", joined(steps)


@look_up(SCRATCHPADS, (2, 5), "words")
def fill_a_template(rng: Random, size: int) -> tuple[str, str]:
    """``$a = Jo , $c = Gus | $c met $a =>`` gives ``$c : Gus ; $a : Jo ; Gus met Jo``."""
    values = {f"${key}": rng.choice(NAMES) for key in rng.sample("abcdefgh", rng.randint(3, 5))}
    slots = rng.choices(list(values), k=size)
    template = slots[:1]
    for slot in slots[1:]:
        template += [rng.choice(("met", "and", "saw", "with", "called")), slot]
    table = joined((f"{key} = {name}" for key, name in values.items()), " , ")
    steps = joined(f"{slot} : {values[slot]} ;" for slot in slots)
    return f"{table} | {joined(template)} =>", f" {steps} {joined(values.get(w, w) for w in template)}"


@worded(SYMBOLIC, (2, 5))
def second_letters(rng: Random, size: int) -> tuple[str, str]:
    """``"Kol Mira"`` leads to ``The second letter of "Kol" is "o", giving "o".``, a sentence a word."""
    words = [letters(rng, rng.randint(3, 6)).title() for _ in range(size)]
    found, steps = "", []
    for word in words:
        found += word[1]
        steps.append(f'The second letter of "{word}" is "{word[1]}", giving "{found}".')
    return (
        f'Q: Join the second letters of the words in "{joined(words)}".\nA: ',
        f"{joined(steps)} The answer is {found}.",
    )


@worded(SYMBOLIC, (3, 7))
def spoken_digits(rng: Random, size: int) -> tuple[str, str]:
    """``Dial four two.`` gives ``"four" is 4. "two" is 2. The number is 42.``"""
    names = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    values = digits(rng, size)
    steps = joined(f'"{names[value]}" is {value}.' for value in values)
    return f"Dial {joined(names[v] for v in values)}.\n", f"{steps} The number is {joined(values, '')}."


@worded(SYMBOLIC, (3, 6))
def longest_word(rng: Random, size: int) -> tuple[str, str]:
    """``Longest of: ox, bee?`` leads to ``bee has 3 letters; best is bee with 3.`` Ties keep the first."""
    words = [letters(rng, rng.randint(2, 8)) for _ in range(size)]
    best, lines = "", []
    for word in words:
        best = max(best, word, key=len)
        lines.append(f"{word} has {len(word)} letters; best is {best} with {len(best)}.\n")
    return f"Longest of: {joined(words, ', ')}?\n", f"{''.join(lines)}Answer: {best}"


@worded(SYMBOLIC, (3, 7), "words")
def where_is_someone(rng: Random, size: int) -> tuple[str, str]:
    """``Jo went to the hall . Where is Jo ?`` gives ``Jo moves , now hall . Jo is in the hall .``"""
    people, rooms = rng.sample(NAMES, 3), ("hall", "garden", "kitchen", "office", "cellar", "attic")
    moves = [(rng.choice(people), rng.choice(rooms)) for _ in range(size)]
    asked, place, story, steps = rng.choice(moves)[0], "unknown", [], []
    for person, room in moves:
        story.append(f"{person} {rng.choice(('went', 'ran', 'walked'))} to the {room} .")
        place = room if person == asked else place
        steps.append(f"{person} {'moves , now' if person == asked else 'is another , still'} {place} .")
    return f"{joined(story)} Where is {asked} ?", f" {joined(steps)} {asked} is in the {place} ."


@worded(SCRATCHPADS, (2, 5))
def addition_in_sentences(rng: Random, size: int) -> tuple[str, str]:
    """``What is 47 plus 85?`` leads to ``7 plus 5 plus 0 is 12, write 2 and carry 1.``, a column each."""
    a, b = number(rng, size), number(rng, size)
    carry, steps = 0, []
    for x, y in zip(str(a)[::-1], str(b)[::-1], strict=True):
        total = int(x) + int(y) + carry
        steps.append(f"{x} plus {y} plus {carry} is {total}, write {total % 10} and carry {total // 10}.")
        carry = total // 10
    return f"What is {a} plus {b}?\n", f"{joined(steps)} The sum is {a + b}."
