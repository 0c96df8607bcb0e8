"""Classes by name, as ``--class NAME:ARG,...`` gives them. Importing this module imports no NumPy."""

import re
from typing import Any, NamedTuple

from shatterproof.errors import InputError, unknown_name
lazy from shatterproof.classes import automata, constructions, finite, rates, standard, turing
lazy from shatterproof.classes.finite import FiniteClass
lazy from shatterproof.classes.generators import GeneratorClass
lazy from shatterproof.classes.rates import diagonal_rate, rate_values


class ClassName(NamedTuple):
    """How a name is used, and what it stands for."""

    usage: str
    meaning: str
    example: str
    has_generators: bool = True


CLASS_NAMES = {
    "thresholds": ClassName("thresholds:N", "thresholds on N points", "thresholds:8", False),
    "intervals": ClassName("intervals:N", "intervals of N points", "intervals:8", False),
    "singletons": ClassName("singletons:N", "one-point subsets of N points", "singletons:8", False),
    "linear": ClassName("linear:D", "Boolean threshold functions of the last D bits", "linear:3"),
    "chain": ClassName("chain:H", "continuations of one string of H bits", "chain:5"),
    "set": ClassName("set:N1,N2,...[,shift=S]", "the class F(N)", "set:1,2,4,8"),
    "rate": ClassName("rate:R1,R2,... or rate:linear|half|sqrt|log[,T]", "D(T) is that rate", "rate:1,2,2,3"),
    "diagonal": ClassName("diagonal[:T]", "the rate that overtakes each d sqrt(T)", "diagonal:12"),
    "tree": ClassName("tree:H", "branches of a tree of depth H", "tree:4"),
    "parity": ClassName("parity:K", "D(T) is K for odd T and 0 for even T", "parity:3"),
    "turing": ClassName(
        "turing:S[,N]", "Turing machines with S states, on inputs of up to N bits", "turing:1"
    ),
    "product": ClassName("product:CLASS,CLASS,...", "a product of generators", "product:chain:2,tree:2"),
}
CLASS_HELP = "A class by name:\n\n" + "\n".join(f"- `{c.usage}`: {c.meaning}" for c in CLASS_NAMES.values())

_ONE_NUMBER = {
    "linear": "linear_generators",
    "chain": "chain_class",
    "tree": "tree_class",
    "parity": "parity_class",
}
_DIAGONAL_LEVELS = 5  # they reach past the longest text that a listed class may hold


def named_class(spec: str) -> FiniteClass:
    """Return a class by name. For generators it is the base class: their next tokens on their prompts.

    >>> named_class("intervals:4"), named_class("chain:3")
    (<FiniteClass: 10 hypotheses on 4 points>, <FiniteClass: 8 hypotheses on 8 points>)
    """
    return class_and_generators(spec)[0]


def class_and_generators(spec: str, steps: int | None = None) -> tuple[FiniteClass, GeneratorClass | None]:
    """Return a class by name, and its generators if it has any. `steps` is as for `named_generators`."""
    name, arguments = _split(spec)
    if steps is None and not CLASS_NAMES[name].has_generators:
        return getattr(standard, name)(*_numbers(name, arguments, most=1)), None
    generators = named_generators(spec, steps)
    base = generators.base_class()
    return finite.FiniteClass(base.matrix) if name == "linear" else base, generators  # windows as numbers


def named_generators(spec: str, steps: int | None = None) -> GeneratorClass:
    """Return a class of generators by name.

    `set`, `rate` and `diagonal` stand for infinite classes. Unless the name says where to cut them, they
    are cut so that D(T) is right for every T up to `steps`.
    """
    name, arguments = _split(spec)
    if not CLASS_NAMES[name].has_generators:
        choices = ", ".join(name for name, entry in CLASS_NAMES.items() if entry.has_generators)
        raise InputError(
            f"{name} is not a class of next-token generators, so it has no steps. Try {choices}."
        )
    if name in _ONE_NUMBER:
        built: GeneratorClass = getattr(constructions, _ONE_NUMBER[name])(*_numbers(name, arguments, 1))
        return built
    if name == "turing":
        return turing.turing_class(*_numbers(name, arguments, most=2))
    if name == "product":
        return automata.product_class(*(named_generators(part, steps) for part in _parts(arguments)))
    if name == "set":
        listed, has_shift, shift = ",".join(arguments).partition(",shift=")
        numbers = _numbers(name, listed.split(","))
        default = max(*numbers, steps or 1) - 1
        return constructions.set_class(numbers, _numbers(name, [shift])[0] if has_shift else default)
    return rates.rate_class(_rate_values(name, arguments, steps))


def _rate_values(name: str, arguments: list[str], steps: int | None) -> list[int]:
    rate: Any
    if name == "diagonal":
        rate = diagonal_rate(lambda d, t: d * t**0.5, _DIAGONAL_LEVELS)
    elif arguments and arguments[0].isalpha():
        rate, *arguments = arguments
    else:
        return _numbers(name, arguments)
    if arguments:
        return rate_values(rate, *_numbers(name, arguments, most=1))
    if steps is None:
        example = "diagonal:12" if name == "diagonal" else f"rate:{rate},12"
        raise InputError(f"say how many steps the rate is to hold for, as in {example}, or give --steps.")
    return rate_values(rate, steps)


def _split(spec: str) -> tuple[str, list[str]]:
    name, _, arguments = re.sub(r"\s*([:,=])\s*", r"\1", str(spec).strip().lower()).partition(":")
    if name not in CLASS_NAMES:
        raise unknown_name("class", name, CLASS_NAMES)
    return name, arguments.split(",") if arguments else []


def _parts(arguments: list[str]) -> list[str]:
    """Cut a product's arguments before each name of a class."""
    if not arguments or any(argument.startswith("product") for argument in arguments):
        raise _misused("product")
    return re.split(r",(?=[a-z]+:|diagonal)", ",".join(arguments))


def _numbers(name: str, arguments: list[str], most: int | None = None) -> list[int]:
    whole = all(re.fullmatch(r"-?[0-9]{1,18}", argument) for argument in arguments)
    if not (whole and 1 <= len(arguments) <= (most or len(arguments))):
        raise _misused(name)
    return [int(argument) for argument in arguments]


def _misused(name: str) -> InputError:
    usage, _, example, _ = CLASS_NAMES[name]
    return InputError(f"write this class as {usage}, with whole numbers, as in {example}.")
