"""Tasks that the rule learner was developed on: look-up by key."""

import json
from functools import partial
from itertools import accumulate, pairwise
from random import Random
from string import ascii_lowercase, ascii_uppercase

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
task = partial(add_to, TASKS, "look-up")


@task(RASP_L, (3, 7))
def pointer_chase(rng: Random, size: int) -> tuple[str, str]:
    """``k>d,b>k,d>w from b:`` gives ``b>k>d>w.``: follow the links until there is none."""
    path = rng.sample(ascii_lowercase, size + 1)
    links = [f"{a}>{b}" for a, b in pairwise(path)]
    rng.shuffle(links)
    return f"{joined(links, ',')} from {path[0]}:", f"{joined(path, '>')}."


@task(RASP_L, (3, 6))
def substitution(rng: Random, size: int) -> tuple[str, str]:
    """``a=4 k=7 | kak |`` gives ``7 4 7``."""
    table = dict(zip(rng.sample(ascii_lowercase, size), digits(rng, size), strict=True))
    word = letters(rng, size + 1, list(table))
    pairs = (f"{key}={value}" for key, value in table.items())
    return f"{joined(pairs)} | {word} |", joined(table[key] for key in word)


@task(RASP_L, (2, 6))
def addition_with_index_hints(rng: Random, size: int) -> tuple[str, str]:
    """``c5d4+c3d7>`` gives ``d1c9``: sum digits from the right, each after its column's letter."""
    hints = ascii_lowercase[rng.randint(0, 26 - size) :][:size]
    top, bottom = digits(rng, size), digits(rng, size)
    carry, chain = 0, ""
    for hint, a, b in zip(hints[::-1], top[::-1], bottom[::-1], strict=True):
        carry, digit = divmod(a + b + carry, 10)
        chain += f"{hint}{digit}"
    terms = ("".join(map("{}{}".format, hints, row, strict=False)) for row in (top, bottom))
    return f"{joined(terms, '+')}>", chain


@task(SCRATCHPADS, (2, 5))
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


@task(RASP_L, (3, 6))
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


@task(SYMBOLIC, (2, 4), "words")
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


@task(RASP_L, (5, 11))
def running_tally(rng: Random, size: int) -> tuple[str, str]:
    """``tally c a c c :`` gives ``c:1 a:1 c:2 c:3 .``: how often each letter has come so far."""
    word = letters(rng, size, "abcde")
    steps = (f"{letter}:{word[:place].count(letter)}" for place, letter in enumerate(word, 1))
    return f"tally {joined(word)} :", f"{joined(steps)} ."


@task(RASP_L, (2, 4))
def resolve_aliases(rng: Random, size: int) -> tuple[str, str]:
    """``k=d; p=31; d=58; w=p; print(k)`` gives the lines ``k is d``, ``d is 58`` and ``Output: 58``."""
    names = rng.sample(ascii_lowercase, 2 * size)
    wanted, other = ([*part, number(rng, 2)] for part in (names[:size], names[size:]))
    statements = [f"{a}={b};" for path in (wanted, other) for a, b in pairwise(path)]
    rng.shuffle(statements)
    lines = "".join(f"{a} is {b}\n" for a, b in pairwise(wanted))
    return f"{joined(statements)} print({wanted[0]})\n", f"{lines}Output: {wanted[-1]}"


@task(SYMBOLIC, (3, 6), "words")
def made_up_language(rng: Random, size: int) -> tuple[str, str]:
    """``dax means run . wif means hop . say hop run :`` gives ``hop is wif , run is dax , so wif dax``."""
    sounds = [start + end for start in ("d", "w", "l", "z", "bl") for end in ("ax", "if", "ug", "op")]
    verbs = ("run", "hop", "walk", "look", "jump", "turn", "sit", "swim", "sing", "wave")
    verbs += ("nod", "push", "pull", "climb", "dig", "spin", "clap", "rest", "throw", "catch")
    sound_of = dict(zip(rng.sample(verbs, size), rng.sample(sounds, size), strict=True))
    asked = rng.choices(list(sound_of), k=size - 1)
    glossary = joined(f"{sound} means {verb} ." for verb, sound in sound_of.items())
    steps = joined(f"{verb} is {sound_of[verb]} ," for verb in asked)
    return f"{glossary} say {joined(asked)} :", f" {steps} so {joined(sound_of[verb] for verb in asked)}"


@task(RASP_L, (3, 6))
def index_a_string(rng: Random, size: int) -> tuple[str, str]:
    """``s=tcq idx=2,0`` gives the lines ``s[2]=q`` and ``s[0]=t``."""
    word, places = letters(rng, size + 2), digits(rng, size, size + 2)
    return f"s={word} idx={joined(places, ',')}\n", joined((f"s[{i}]={word[i]}" for i in places), "\n")


@task(CLRS, (3, 6))
def merge_two_lists(rng: Random, size: int) -> tuple[str, str]:
    """``merge [2, 9] [5]`` gives the lines ``2 vs 5: take 2``, ``9 vs 5: take 5`` and ``done``."""
    left, right = (sorted(digits(rng, size, 50)) for _ in range(2))
    prompt, lines = f"merge {left} {right}\n", []
    while left and right:
        a, b = left[0], right[0]
        lines.append(f"{a} vs {b}: take {(left if a <= b else right).pop(0)}\n")
    return prompt, f"{''.join(lines)}done"


@task(CLRS, (4, 8))
def gather_by_index(rng: Random, size: int) -> tuple[str, str]:
    """``A=[q,m,z] I=[2,0]`` gives the lines ``A[2]=z``, ``A[0]=q`` and ``out=[z,q]``."""
    array, places = letters(rng, size), digits(rng, size // 2 + 1, size)
    lines = "".join(f"A[{place}]={array[place]}\n" for place in places)
    return (
        f"A=[{joined(array, ',')}] I=[{joined(places, ',')}]\n",
        f"{lines}out=[{joined((array[place] for place in places), ',')}]",
    )


@task(SCRATCHPADS, (4, 9), "words")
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


@task(RASP_L, (3, 6))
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


@task(CLRS, (3, 6))
def follow_children(rng: Random, size: int) -> tuple[str, str]:
    """``k(d,m) d(m,k) m(k,d) k:LR=`` gives ``kLdRk``: go to the left or the right child."""
    nodes = rng.sample(ascii_lowercase, size)
    children = {node: rng.sample(nodes, 2) for node in nodes}
    turns, path = letters(rng, rng.randint(2, size + 1), "LR"), rng.choice(nodes)
    for turn in turns:
        path += turn + children[path[-1]][turn == "R"]
    graph = joined(f"{node}({left},{right})" for node, (left, right) in children.items())
    return f"{graph} {path[0]}:{turns}=", path


@task(SYMBOLIC, (3, 4), "words")
def relation_hops(rng: Random, size: int) -> tuple[str, str]:
    """``Jo boss Gus . Gus aunt Amy . ask Jo boss aunt :`` gives ``Jo boss Gus ; Gus aunt Amy ; so Amy``."""
    people, relations = rng.sample(NAMES, size), ("boss", "aunt")
    facts = {(a, r): rng.choice([b for b in people if b != a]) for a in people for r in relations}
    story = rng.sample([f"{a} {relation} {b} ." for (a, relation), b in facts.items()], len(facts))
    person, hops = rng.choice(people), rng.choices(relations, k=rng.randint(2, size))
    prompt, steps = f"{joined(story)} ask {person} {joined(hops)} :", []
    for relation in hops:
        steps.append(f"{person} {relation} {facts[person, relation]} ;")
        person = facts[person, relation]
    return prompt, f" {joined(steps)} so {person}"


@task(RASP_L, (3, 6), "words")
def set_intersection(rng: Random, size: int) -> tuple[str, str]:
    """``{ 4 17 } & { 9 4 } =`` gives ``4 in , 17 out => { 4 }``."""
    pool = rng.sample(range(50), 2 * size)
    one, other = rng.sample(pool, size), rng.sample(pool, size)
    steps = joined((f"{item} {'in' if item in other else 'out'}" for item in one), " , ")
    both = joined(["{", *(item for item in one if item in other), "}"])
    return f"{{ {joined(one)} }} & {{ {joined(other)} }} =", f" {steps} => {both}"


@task(SCRATCHPADS, (3, 6))
def reassigned_variables(rng: Random, size: int) -> tuple[str, str]:
    """``x=7;y=1;z=5;z=y+x`` gives the line ``z=y+x=1+(7)=8``."""
    values = {name: rng.randint(1, 9) for name in "xyz"}
    program, lines = [f"{name}={value}" for name, value in values.items()], []
    for _ in range(size):
        (name, a, b), sign = letters(rng, 3, "xyz"), rng.choice("+-")
        result = values[a] + values[b] if sign == "+" else values[a] - values[b]
        program.append(f"{name}={a}{sign}{b}")
        lines.append(f"{program[-1]}={values[a]}{sign}({values[b]})={result}\n")
        values[name] = result
    return f"{joined(program, ';')}\n", "".join(lines)


@task(CLRS, (3, 7))
def ranks_by_counting(rng: Random, size: int) -> tuple[str, str]:
    """``21 33 13 ranks:`` gives ``21:1,33:2,13:0``: how many of the numbers are less than each."""
    values = digits(rng, size, 40)
    ranks = (f"{value}:{sum(other < value for other in values)}" for value in values)
    return f"{joined(values)} ranks:", joined(ranks, ",")
