"""The learners of a sweep: their names, their labels, and the digests that keep their cells apart."""

import inspect
import pickle
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import joblib

from shatterproof.bounds.checks import check_window
from shatterproof.errors import InputError, unknown_name
from shatterproof.experiments.bit_tasks import COPIES
from shatterproof.learners.choices import LEARNERS, named_learner
from shatterproof.learners.fresh import unfitted_copy
lazy from shatterproof.compression.halfspaces import LinearProgram
lazy from shatterproof.compression.schemes import ChainScheme, ProductScheme
lazy from shatterproof.learners.lifted import LiftedLearner
lazy from shatterproof.learners.rivals import AnswerMemoriser, ConsistentLearner
lazy from shatterproof.learners.token_vote import MajorityVoteLearner

NAMES = (*LEARNERS, "vote", "consistent", "chain")
_ENTRY_KEYS = ("name", "window", "tokens", "label", "learner", "from_answers")


def learners_by_label(entries: Iterable[Any], tokens: str, window: int | None) -> dict[str, dict[str, Any]]:
    """Build a learner for each supervision from each entry. `tokens` and `window` are the defaults.

    An entry is ``"NAME"``, ``"NAME:WINDOW"``, a learner, or a table of `_ENTRY_KEYS`.
    """
    learners: dict[str, Any] = {}
    for entry in entries:
        label, from_traces, from_answers = _build(_as_table(entry), tokens, window)
        if label in learners:
            raise InputError(f"two learners are called {label!r}. Drop one, or give each its own label.")
        learners[label] = {"traces": from_traces, "answers": from_answers}
    return learners


def learner_digest(learner: Any) -> str:
    """Return a digest of a learner's class, its settings and, where Python can find it, its source."""
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(type(learner))
    try:
        return str(joblib.hash([learner, getattr(learner, "fit_version", 0), source]))
    except pickle.PicklingError, AttributeError, TypeError:
        raise InputError(
            f"{type(learner).__name__} cannot be pickled. Define it, and any function among its settings, "
            "at the top level of a module or notebook."
        ) from None


def _as_table(entry: Any) -> Mapping[str, Any]:
    if isinstance(entry, Mapping):
        return entry
    if not isinstance(entry, str):
        return {"learner": entry}
    name, colon, window = (part.strip() for part in entry.partition(":"))
    if colon and not window.isdecimal():
        raise InputError(f"the learner {entry!r} must be NAME or NAME:WINDOW, as in linear:16.")
    return {"name": name, "window": int(window)} if colon else {"name": name}


def _build(entry: Mapping[str, Any], tokens: str, window: int | None) -> tuple[str, Any, Any]:
    """Return an entry's label, its learner from traces, and its learner from answers."""
    for key in entry:
        if key not in _ENTRY_KEYS:
            raise unknown_name("key of a learner", str(key), _ENTRY_KEYS)
    if "learner" in entry:
        label, learners = type(entry["learner"]).__name__, [unfitted_copy(entry["learner"])]
    else:
        name = str(entry.get("name", "")).lower()
        label = f"{name}:{entry['window']}" if "window" in entry else name
        if name in ("rules", "chain") and "window" in entry:
            raise InputError(f"the {name} learner has no window.")
        learners = _named(name, entry.get("window", window), entry.get("tokens", tokens))
    from_answers = unfitted_copy(entry["from_answers"]) if "from_answers" in entry else learners[-1]
    return str(entry.get("label", label)), learners[0], from_answers


def _named(name: str, window: int | None, tokens: str) -> list[Any]:
    """Return the learner of this name, followed by its stand-in for answers if it has one."""
    if name not in NAMES:
        raise unknown_name("learner", name, NAMES)
    if tokens not in ("characters", "words"):
        raise unknown_name("kind of token", str(tokens), ("characters", "words"))
    if name == "rules":
        return [named_learner(name, tokens=tokens)]
    if name == "chain":
        return _best_for_separation()
    if window is None:
        raise InputError(f'the {name} learner needs the number of tokens that it reads, as in "{name}:16".')
    window = check_window(window)
    return [
        named_learner(name, window=window) if name in LEARNERS else _around_a_linear_program(name, window)
    ]


def _best_for_separation() -> list[Any]:
    return [LiftedLearner(ProductScheme((ChainScheme(),) * COPIES)), AnswerMemoriser()]


def _around_a_linear_program(name: str, window: int) -> Any:
    return (MajorityVoteLearner if name == "vote" else ConsistentLearner)(LinearProgram(window))
