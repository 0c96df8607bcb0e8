"""Tasks that the rule learner was developed on: edits of strings and lists."""

from functools import partial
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
