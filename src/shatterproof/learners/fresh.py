"""Learners that know nothing yet. One that had already seen the test groups would void the certificate."""

from collections.abc import Iterator, Mapping
from typing import Any

from shatterproof.errors import InputError
from shatterproof.learners.base import clone, is_fitted


def unfitted_copy(learner: Any) -> Any:
    """Return a clone of `learner`, refusing one that stays fitted through cloning, in whole or in part."""
    if isinstance(learner, type):
        raise InputError(f"the learner must be an instance: pass {learner.__name__}(), with the brackets.")
    if not (hasattr(learner, "fit") and hasattr(learner, "predict")):
        raise InputError(f"the learner needs `fit` and `predict`, which {type(learner).__name__} lacks.")
    copy = clone(learner)
    for part in _parts(copy):
        if is_fitted(part) or clone(part) is part:
            raise InputError(
                f"{type(part).__name__} stays fitted when it is cloned, so it may have seen the examples "
                "that it would be tested on. Pass an unfitted learner."
            )
    return copy


def seeded_copy(learner: Any, seed: int) -> Any:
    """Return a clone of `learner` in which every ``random_state`` that was left as None is `seed`."""
    copy = clone(learner)
    settings = copy.get_params() if hasattr(copy, "get_params") else {}
    unset = [name for name in settings if name.split("__")[-1] == "random_state" and settings[name] is None]
    if unset:
        copy.set_params(**dict.fromkeys(unset, seed))
    return copy


def _parts(value: Any) -> Iterator[Any]:
    """Yield every learner in `value`: itself, a pipeline's steps, a search's candidates and so on."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(item)
    elif hasattr(value, "fit") and not isinstance(value, type):
        yield value
        has_settings = hasattr(value, "get_params")
        yield from _parts(value.get_params(deep=False) if has_settings else getattr(value, "__dict__", {}))
