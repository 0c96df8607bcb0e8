"""Whether a saved model is the one that a replayed fit gives."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain
from numbers import Real
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from shatterproof.learners.base import Savable

_ABOUT_THE_RUN = re.compile(r"_time_?$|n_threads$")  # timings and cores
_TOLERANCE = 1e-6  # relative: the last digits of a numerical fit vary with the processor


def same_model(saved: Any, replayed: Any) -> bool:
    """Compare what the two fits found: our own learners' states, and every attribute of any other."""
    if isinstance(saved, Savable) and not any(hasattr(part, "fit") for part in vars(saved).values()):
        return _same(saved.to_state(), replayed.to_state(), set(), 0.0)
    return _same(saved, replayed, set(), _TOLERANCE)


def _same(a: Any, b: Any, met: set[tuple[int, int]], tolerance: float) -> bool:
    if a is b or (id(a), id(b)) in met:
        return True
    if isinstance(a, np.ndarray | np.generic | Real) and isinstance(b, np.ndarray | np.generic | Real):
        return _same_arrays(np.asarray(a), np.asarray(b), met, tolerance)
    if isinstance(a, str | bytes | set | frozenset | type | FunctionType | BuiltinFunctionType | np.dtype):
        return bool(a == b)
    if type(a) is not type(b) or a is None:
        return False
    if isinstance(a, np.random.RandomState | np.random.Generator):
        return True  # randomness that the fit has spent
    inside = met | {(id(a), id(b))}
    parts, others = list(_parts(a)), list(_parts(b))
    return len(parts) == len(others) and all(
        _same(part, other, inside, tolerance) for part, other in zip(parts, others, strict=True)
    )


def _same_arrays(a: Any, b: Any, met: set[tuple[int, int]], tolerance: float) -> bool:
    if a.shape != b.shape or a.dtype.names != b.dtype.names:
        return False
    if a.dtype.names:
        return all(_same_arrays(a[name], b[name], met, tolerance) for name in a.dtype.names)
    if a.dtype.kind == b.dtype.kind == "f":
        return np.allclose(a, b, rtol=tolerance, atol=tolerance**2, equal_nan=True)
    if a.dtype.kind == "O" and a.ndim:
        return _same(a.tolist(), b.tolist(), met, tolerance)
    return np.array_equal(a, b)


def _parts(value: Any) -> Iterator[Any]:
    """Take an object apart as `copy` does."""
    if isinstance(value, Mapping):
        kept = (key for key in value if not _ABOUT_THE_RUN.search(str(key)))
        return chain.from_iterable((key, value[key]) for key in sorted(kept, key=str))
    if isinstance(value, list | tuple | Iterator):
        return iter(value)
    if isinstance(value, partial):  # its empty attributes are None or {} as it happens
        return iter([value.func, value.args, value.keywords])
    recipe = value.__reduce_ex__(4)
    return iter([recipe] if isinstance(recipe, str) else recipe)
