"""A sweep's settings, from a TOML file or a mapping with the same keys."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from math import prod
from numbers import Real
from pathlib import Path
from typing import Any

import msgspec

from shatterproof.bounds.aliases import SUPERVISIONS
from shatterproof.bounds.checks import check_count
from shatterproof.errors import InputError, about_file, unknown_name
from shatterproof.experiments.learners import learners_by_label
from shatterproof.io.files import PathLike, display_name, read_text
from shatterproof.io.traces import Reading

MAX_CELLS = 10**7
SCORES = ("trace", "answer")
_LISTS = ("learners", "examples", "seeds", "steps", "supervision")


@dataclass(frozen=True, kw_only=True)
class Config:
    """A grid, the data to run it on, and how to score it. The manual describes each key."""

    learners: dict[str, dict[str, Any]]  # unfitted, by label and then by supervision
    examples: list[int]
    seeds: list[int]
    steps: list[int | None]  # None leaves the chains as they are
    supervision: list[str]
    traces: str | None = None
    task: str | None = None
    reading: Reading = field(default_factory=Reading)
    tokens: str = "characters"
    window: int | None = None
    score: str = "trace"
    answer: str | None = None
    answer_after: str | None = None
    test_examples: int = 1000
    target_error: float | None = None
    title: str | None = None

    @property
    def cells(self) -> int:
        """The size of the grid."""
        return prod(len(getattr(self, key)) for key in _LISTS)

    def each_learner(self) -> dict[tuple[str, str], Any]:
        """Return the learner of each label and supervision in the grid."""
        return {
            (label, kind): pair[kind] for label, pair in self.learners.items() for kind in self.supervision
        }


_READING_KEYS = [key.name for key in fields(Reading) if key.name != "group"]  # cells draw single traces
KEYS = [key.name for key in fields(Config) if key.name != "reading"] + _READING_KEYS


def read_config(path: PathLike) -> Config:
    """Read and check a TOML file. A relative path in it starts from the file's own folder."""
    text = read_text(path)
    with about_file(display_name(path)):
        try:
            config = config_from(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"this is not valid TOML: {error}.") from None
    if config.traces in (None, "-"):
        return config
    return replace(config, traces=str(Path(path).parent / Path(str(config.traces)).expanduser()))


def config_from(settings: Mapping[str, Any]) -> Config:
    """Check settings, refusing any that no cell could run with."""
    given = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
    _check_keys(given)
    lists = {key: given.pop(key) for key in _LISTS if key in given}
    reading = {key: given.pop(key) for key in _READING_KEYS if key in given}
    if reading and "task" in given:
        raise InputError(f"{next(iter(reading))} says how to read a file, but this sweep is on a task.")
    grid: dict[str, list[Any]] = {
        "examples": _counts("examples", lists["examples"], least=1, most=10**8),
        "seeds": _seeds(lists["seeds"]),
        "steps": _counts("steps", lists["steps"], least=1, most=10**7) if "steps" in lists else [None],
        "supervision": _supervision(lists.get("supervision", "traces")),
    }
    given.setdefault("score", "answer" if "answers" in grid["supervision"] else "trace")
    try:
        config = msgspec.convert(given | grid | {"learners": {}, "reading": reading}, Config)
    except msgspec.ValidationError as error:
        raise InputError(f"a value is of the wrong type: {str(error).replace('$.', '')}.") from None
    config = replace(
        config,
        learners=learners_by_label(_listed("learners", lists["learners"]), config.tokens, config.window),
    )
    _check_values(config)
    return config


def _check_keys(given: Mapping[str, Any]) -> None:
    for key in given:
        if key not in KEYS:
            raise unknown_name("key", str(key), KEYS)
    if ("traces" in given) == ("task" in given):
        raise InputError('give exactly one of traces = "FILE" and task = "NAME".')
    for key, example in ("learners", '["rules"]'), ("examples", "[10, 30, 100]"), ("seeds", "[0, 1, 2]"):
        if key not in given:
            raise InputError(f"the key {key!r} is missing. Add a line such as: {key} = {example}")


def _check_values(config: Config) -> None:
    if config.score not in SCORES:
        raise unknown_name("score", config.score, SCORES)
    if config.score == "trace" and "answers" in config.supervision:
        raise InputError('a learner that is shown only answers writes no trace, so score must be "answer".')
    check_count("test_examples", config.test_examples, least=1, most=10**7)
    if config.target_error is not None and not 0 <= config.target_error < 1:
        raise InputError(f"target_error={config.target_error} must be from 0 to below 1: for 1%, give 0.01.")
    if config.cells > MAX_CELLS:
        raise InputError(f"the grid has {config.cells:,} cells, past the limit of {MAX_CELLS:,}.")


def _listed(key: str, value: Any) -> list[Any]:
    """Return a list's items. A lone value is a list of one."""
    lone = isinstance(value, str | Mapping) or hasattr(value, "fit") or not isinstance(value, Iterable)
    if not (items := [value] if lone else list(value)):
        raise InputError(f"the list {key!r} is empty.")
    return items


def _counts(key: str, value: Any, *, least: int, most: int) -> list[int]:
    whole = (int(n) if isinstance(n, float) and n.is_integer() else n for n in _listed(key, value))  # 1e4
    return sorted({check_count(key, number, least=least, most=most) for number in whole})


def _seeds(value: Any) -> list[int]:
    """Return the seeds of a list, or as many as a number asks for."""
    if isinstance(value, Real):
        return list(range(_counts("seeds", value, least=1, most=MAX_CELLS)[0]))
    return _counts("seeds", value, least=0, most=2**32 - 1)


def _supervision(value: Any) -> list[str]:
    names = [str(name).lower() for name in _listed("supervision", value)]
    for name in names:
        if name not in SUPERVISIONS:
            raise unknown_name("supervision", name, SUPERVISIONS)
    return list(dict.fromkeys(names))
