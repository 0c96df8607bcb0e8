"""Tasks that the rule learner was developed on: edits of strings and lists."""

from functools import partial
from itertools import groupby, pairwise
from random import Random
from string import ascii_lowercase, ascii_uppercase

from benchmarks.suite.task import (
    CHOMSKY,
    CLRS,
    RASP_L,
    SYMBOLIC,
    Task,
    add_to,
    digits,
    joined,
    letters,
)

TASKS: list[Task] = []
task = partial(add_to, TASKS, "string edits")


@task(CHOMSKY, (3, 10))
def reverse_to_list(rng: Random, size: int) -> tuple[str, str]:
    """``reverse(abc)=`` gives ``c,b,a``."""
    word = letters(rng, size)
    return f"reverse({word})=", joined(word[::-1], ",")


@task(CHOMSKY, (4, 12))
def odds_first(rng: Random, size: int) -> tuple[str, str]:
    """``a b c d e >`` gives ``a c e | b d``."""
    word = letters(rng, size, "abcdefgh")
    return f"{joined(word)} >", f"{joined(word[::2])} | {joined(word[1::2])}"


@task(RASP_L, (3, 9))
def stutter_in_capitals(rng: Random, size: int) -> tuple[str, str]:
    """``abc:`` gives ``aAbBcC``."""
    word = letters(rng, size)
    return f"{word}:", "".join(letter + letter.upper() for letter in word)


@task(CLRS, (3, 7))
def bubble_pass(rng: Random, size: int) -> tuple[str, str]:
    """``key: [5 2 7]`` gives the lines ``5 2 -> 2 5`` and ``5 7 -> 5 7``, then ``[2 5 7]``."""
    values = digits(rng, size)
    after, lines = list(values), []
    for place in range(size - 1):
        pair = after[place : place + 2]
        after[place : place + 2] = sorted(pair)
        lines.append(f"{joined(pair)} -> {joined(sorted(pair))}\n")
    return f"key: [{joined(values)}]\n", f"{''.join(lines)}[{joined(after)}]"


@task(RASP_L, (3, 6), "words")
def rotate_words(rng: Random, size: int) -> tuple[str, str]:
    """``rotate red tan blue :`` gives ``tan blue red ; blue red tan ; red tan blue``."""
    colours = ("red", "green", "blue", "tan", "black", "white", "pink", "grey", "gold", "violet")
    words = rng.choices(colours, k=size)
    turns = (joined(words[turn:] + words[:turn]) for turn in (1, 2, 3))
    return f"rotate {joined(words)} :", " " + joined(turns, " ; ")


@task(CHOMSKY, (3, 9))
def interleave(rng: Random, size: int) -> tuple[str, str]:
    """``abc&123=`` gives ``a1-b2-c3``."""
    word, code = letters(rng, size), joined(digits(rng, size), "")
    return f"{word}&{code}=", joined(map("{}{}".format, word, code, strict=False), "-")


@task(CLRS, (4, 9))
def delete_a_letter(rng: Random, size: int) -> tuple[str, str]:
    """``drop b from abc`` gives the lines ``a keep [a]``, ``b drop [a]`` and ``c keep [ac]``."""
    word, unwanted = letters(rng, size, "abcde"), rng.choice("abcde")
    kept, lines = "", []
    for letter in word:
        kept += "" if letter == unwanted else letter
        lines.append(f"{letter} {'drop' if letter == unwanted else 'keep'} [{kept}]\n")
    return f"drop {unwanted} from {word}\n", "".join(lines)


@task(CHOMSKY, (3, 7), "words")
def mirror_sentence(rng: Random, size: int) -> tuple[str, str]:
    """``mirror : cat dog owl =`` gives ``cat dog owl / owl dog cat``."""
    animals = ("cat", "dog", "owl", "horse", "newt", "zebra", "ant", "mouse", "eel", "rabbit", "yak")
    words = rng.choices(animals, k=size)
    return f"mirror : {joined(words)} =", f" {joined(words)} / {joined(words[::-1])}"


@task(CHOMSKY, (2, 5))
def swap_pairs(rng: Random, size: int) -> tuple[str, str]:
    """``swap K7P2|`` gives ``K7>7K,P2>2P|7K2P``."""
    pairs = [letters(rng, 2, ascii_uppercase + "0123456789") for _ in range(size)]
    steps = (f"{pair}>{pair[::-1]}" for pair in pairs)
    return f"swap {''.join(pairs)}|", f"{joined(steps, ',')}|{''.join(pair[::-1] for pair in pairs)}"


@task(CHOMSKY, (3, 7))
def peel_and_reverse(rng: Random, size: int) -> tuple[str, str]:
    """``Input: a b`` gives ``<scratch>``, ``[ b ] [ a ]``, ``[ ] [ b a ]``, ``</scratch>`` and ``b a``."""
    word = letters(rng, size)
    rows = (["[", *word[cut:], "] [", *word[:cut][::-1], "]"] for cut in range(1, size + 1))
    lines = joined(map(joined, rows), "\n")
    return f"Input: {joined(word)}\n", f"<scratch>\n{lines}\n</scratch>\n{joined(word[::-1])}"


@task(RASP_L, (4, 8), "words")
def replace_a_word(rng: Random, size: int) -> tuple[str, str]:
    """``replace sun by fog in ice sun =>`` gives ``ice : ice | sun : fog | result ice fog``."""
    weather = ("sun", "fog", "ice", "rain", "snow", "wind", "hail", "cloud", "storm", "frost")
    old, new = rng.sample(weather, 2)
    words = [old if rng.random() < 0.25 else rng.choice(weather) for _ in range(size)]
    edited = [new if word == old else word for word in words]
    steps = map("{} : {} |".format, words, edited, strict=False)
    return f"replace {old} by {new} in {joined(words)} =>", f" {joined(steps)} result {joined(edited)}"


@task(RASP_L, (2, 5))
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


@task(SYMBOLIC, (3, 8))
def shift_cipher(rng: Random, size: int) -> tuple[str, str]:
    """``Decode rot-13: "ur"`` gives the lines ``1. u -> h``, ``2. r -> e`` and ``Original text: "he"``."""
    word = letters(rng, size)
    plain = "".join(ascii_lowercase[(ascii_lowercase.index(letter) + 13) % 26] for letter in word)
    lines = (f"{place}. {a} -> {b}\n" for place, (a, b) in enumerate(zip(word, plain, strict=True), 1))
    return f'Decode rot-13: "{word}"\n', f'{"".join(lines)}Original text: "{plain}"'


@task(RASP_L, (4, 9), "words")
def drop_repeats(rng: Random, size: int) -> tuple[str, str]:
    """``uniq oak oak elm :`` gives ``oak new , oak same , elm new => oak elm``: neighbours only."""
    trees = ("oak", "elm", "ash", "birch", "willow", "pine", "maple", "yew")
    words = [rng.choice(trees)]
    while len(words) < size:
        words.append(words[-1] if rng.random() < 0.3 else rng.choice(trees))
    steps = (f"{word} {'same' if word == last else 'new'}" for last, word in pairwise(["", *words]))
    return f"uniq {joined(words)} :", f" {joined(steps, ' , ')} => {joined(w for w, _ in groupby(words))}"


@task(CLRS, (3, 7), "words")
def apply_edit_script(rng: Random, size: int) -> tuple[str, str]:
    """``cup pen | del keep ins box :`` gives ``del cup , keep pen , ins box => pen box``."""
    things = ("cup", "pen", "box", "map", "key", "hat", "lamp", "rope", "bell", "drum")
    source, script, steps, result = [], [], [], []
    for edit in rng.choices(("keep", "del", "ins"), (2, 1, 1), k=size):
        word = rng.choice(things)
        script.append(f"ins {word}" if edit == "ins" else edit)
        steps.append(f"{edit} {word}")
        if edit != "ins":
            source.append(word)
        if edit != "del":
            result.append(word)
    return joined([*source, "|", *script, ":"]), joined(["", joined(steps, " , "), "=>", *result])
