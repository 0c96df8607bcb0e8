"""Random rules and awkward texts. Rules are drawn from the registry, so a new operation is tested at once."""

from shatterproof.learners.rules.expressions import OPERATIONS, Expr, constant
from shatterproof.learners.rules.figures import Format
from shatterproof.learners.rules.numerals import Style
from shatterproof.learners.rules.program import Program, Rule, Split
from shatterproof.learners.rules.text import UNITS, Lexicon

FRAGMENTS = [
    *"0123719", *"abcAB", *"   ,,\n\n+=-()|;.", "ab", "so", "is", "-5", "-0", "07", "12", "1 0 1", "a1",
    "2*3", "1.75", "1,500", "é", "λ", "中", "→", "😀", "\0", "\t", "9" * 18, "-" + "4" * 17, "1" * 25,
]  # fmt: skip
LANDMARKS = [*" ,\n+=-(|;", "so", "is", "ab", "a", "→", "λ"]
LEXICONS = [
    Lexicon(),
    Lexicon("kinds", ("so", "is", "a"), ("(", ")", "-"), "b7"),
    Lexicon("signs", ("so", "a1")),
    Lexicon("characters", ("s", "o")),
    Lexicon("spaces", ("so", "is")),
]


def text(rng, most=14):
    return "".join(rng.choices(FRAGMENTS, k=rng.randrange(most)))


def _literal(rng, name):
    if name.startswith("table"):
        keys = [tuple(rng.choices([None, *FRAGMENTS[:12]], k=int(name[5:]))) for _ in range(20)]
        return tuple((key, rng.choice(FRAGMENTS)) for key in dict.fromkeys(keys))
    style = Style(rng.choice([2, 7, 10, 10, 16]), rng.random() < 0.5, rng.choice(["", "", " ", ","]))
    choices = {
        "unit": list(UNITS),
        "landmark": LANDMARKS,
        "fixed": [None, "", *FRAGMENTS],
        "padded": [1, 3],
        "formatted": [Format(2, False, 0), Format(0, True, 6)],
        "numeral": [style],
        "written": [style],
    }
    return rng.choice(choices.get(name, [2, 10]))


def expression(rng, kind, depth):
    """Small counts and simple places are favoured, since most other expressions are blank."""
    if kind == "value" and (depth <= 0 or rng.random() < 0.3):
        return constant(rng.choice([0, 0, 0, 1, 1, 2]))
    if kind == "numeral" and depth <= 0:
        return application(rng, "numeral", 2)
    names = [name for name, operation in OPERATIONS.items() if operation.gives == kind]
    if kind == "place" and depth <= 0:
        names = ["start", "prompt_end", "here", "here"]
    elif kind == "place" and rng.random() < 0.5:
        names = ["ahead", "behind", "written_back"]
    elif kind == "value" and rng.random() < 0.5:
        names = ["lexeme", "character", "count", "fixed"]
    return application(rng, rng.choice(names), depth)


def application(rng, name, depth):
    operation = OPERATIONS[name]
    arguments = [expression(rng, kind, depth - rng.choice([1, 1, 2])) for kind in operation.takes]
    return Expr(name, *arguments, literal=None if operation.literal is None else _literal(rng, name))


def _rules(rng):
    def rule():
        tests = tuple((expression(rng, "test", 3), rng.random() < 0.5) for _ in range(rng.randrange(2)))
        return Rule(tests, expression(rng, "value", 3))

    long = Expr("less", constant(20), Expr("count", Expr("unit", literal="character"), *_CHAIN))
    stop = [Rule(((long, True),), constant(""))]
    return (*stop, *(rule() for _ in range(3)), Rule((), constant(rng.choice(FRAGMENTS))))


_CHAIN = Expr("prompt_end"), Expr("here")


def program(rng):
    """A rule that stops soon after its chain has 20 characters."""
    last = Expr("shape", Expr("written_back", Expr("unit", literal="piece"), constant(0)))
    shapes = rng.sample([None, "<number>", "<any word>", " ", "so"], 2)
    root = Split(last, tuple((shape, _rules(rng)) for shape in shapes))
    return Program(rng.choice(LEXICONS), root, 10, rng.choice([0, 30]))
