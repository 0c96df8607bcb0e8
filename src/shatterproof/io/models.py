"""Saved models: one ``.npz`` file with a JSON header and arrays. Loading one never runs code."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from shatterproof.certification.certified import Certified, as_certified
from shatterproof.certification.schedule import Method
from shatterproof.errors import InputError, ShatterproofError
from shatterproof.io.files import MAX_BYTES, PathLike, atomic_write, display_name, read_bytes
from shatterproof.learners.base import TraceLearner, clone
from shatterproof.results import Certificate
lazy from shatterproof.learners.estimator_state import dump_estimator, load_estimator

FORMAT = "shatterproof-model"
FORMAT_VERSION = 1

# The learners that save their own state (`Savable`), by the name that a file gives them.
_OWN_LEARNERS = {
    "rules": ("shatterproof.learners.rules", "RuleLearner"),
    "linear": ("shatterproof.learners.linear", "LinearAutoregressor"),
    "window": ("shatterproof.learners.window", "WindowLearner"),
}
_ESTIMATOR = "estimator"  # any other learner goes in whole, through skops

_LISTS: dict[str, Any] = {
    "wrong": np.int64,
    "fitted_on": np.int64,
    "fingerprints": np.uint64,
    "group_fingerprints": np.uint64,
}

_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
_BROKEN_CONTENTS = (
    msgspec.ValidationError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    OverflowError,
)

_Arrays = dict[str, NDArray[Any]]
_Scalar = bool | int | float | str | None


@dataclass(frozen=True, kw_only=True)
class _Record:
    """The fields of `Certified` that the header holds as they are."""

    certificate: Certificate
    examples: Annotated[int, msgspec.Meta(ge=1)]
    seed: int
    why_not_learned: str | None
    repeated_inputs: int
    other_counts: dict[str, int]
    method: Method
    data_digest: str
    order_digest: str
    versions: dict[str, str]
    summary: dict[str, Any]
    source: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class _Learner:
    """The header's account of the learner. Estimators among its settings are in the arrays."""

    kind: str
    settings: dict[str, _Scalar]
    state: dict[str, Any]


def save(result: Certified, path: PathLike) -> None:
    """Write a certified model. If the write is interrupted, an earlier file at `path` stays whole."""
    result = as_certified(result)
    learner, arrays = _pack(result.learner, result.model)
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "learner": learner} | _record(result)
    text = json.dumps(msgspec.to_builtins(header), allow_nan=False)
    arrays["header"] = np.frombuffer(text.encode(), np.uint8)
    arrays |= {name: getattr(result, name) for name in _LISTS}
    with atomic_write(path) as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)


def load(path: PathLike) -> Certified:
    """Read a certified model. This checks that the file is whole; `verify` checks that its claim is true."""
    name, contents = display_name(path), io.BytesIO(read_bytes(path))
    if not contents.getvalue().startswith(b"PK"):
        raise InputError("this is not a shatterproof model, such as --out writes.", file=name)
    try:
        with np.load(contents, allow_pickle=False) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
                raise InputError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes.")
            return _unpack_result(dict(archive))
    except ShatterproofError as error:
        raise InputError(str(error), file=name) from None
    except _BROKEN_ARCHIVE + _BROKEN_CONTENTS as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"the model file is damaged: {cause}.", file=name) from None


def _record(holder: Certified | _Record) -> dict[str, Any]:
    return {field.name: getattr(holder, field.name) for field in fields(_Record)}


def _unpack_result(arrays: _Arrays) -> Certified:
    header = json.loads(arrays["header"].tobytes())
    if header["format"] != FORMAT:
        raise InputError("this is not a shatterproof model.")
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"the model has format version {header['format_version']}, and this release reads up to version "
            f"{FORMAT_VERSION}. Upgrade shatterproof."
        )
    record = msgspec.convert(header, _Record)
    lists: dict[str, Any] = {
        name: arrays[name].astype(kind, casting="safe").ravel() for name, kind in _LISTS.items()
    }
    lists["fingerprints"] = lists["fingerprints"].reshape(2, -1)
    ranks = lists["fitted_on"]
    if not record.certificate.candidates or ((ranks < 0) | (ranks >= record.examples)).any():
        raise ValueError("its rungs do not fit its sample")
    learner, model = _unpack(msgspec.convert(header["learner"], _Learner), arrays)
    return Certified(model=model, learner=learner, **(_record(record) | lists))


def _pack(learner: Any, model: Any) -> tuple[_Learner, _Arrays]:
    kind = next((kind for kind in _OWN_LEARNERS if _is_own(learner, kind)), _ESTIMATOR)
    if kind == _ESTIMATOR and isinstance(learner, TraceLearner):
        raise InputError(
            f"a {type(learner).__name__} cannot be saved, as it may hold Python functions and a model file "
            "holds no code. To replay it, keep the result's seed."
        )
    if kind == _ESTIMATOR:
        return _Learner(kind=kind, settings={}, state={}), {
            "learner": dump_estimator(learner),
            "model": dump_estimator(model),
        }
    state, state_arrays = model.to_state()
    arrays = {f"state.{name}": array for name, array in state_arrays.items()}
    settings = {}
    for name, value in learner.get_params(deep=False).items():
        if hasattr(value, "fit"):
            arrays[f"setting.{name}"] = dump_estimator(value)
        else:
            settings[name] = value.item() if isinstance(value, np.generic) else value
    return _Learner(kind=kind, settings=settings, state=state), arrays


def _unpack(saved: _Learner, arrays: _Arrays) -> tuple[Any, Any]:
    if saved.kind == _ESTIMATOR:
        return load_estimator(arrays["learner"]), load_estimator(arrays["model"])
    if saved.kind not in _OWN_LEARNERS:
        raise InputError(f"this release has no learner {saved.kind!r}. Upgrade shatterproof.")
    estimators = {name: load_estimator(array) for name, array in _under("setting.", arrays).items()}
    learner = _own_class(saved.kind)(**saved.settings, **estimators)
    return learner, clone(learner).from_state((saved.state, _under("state.", arrays)))


def _is_own(learner: Any, kind: str) -> bool:
    return type(learner).__name__ == _OWN_LEARNERS[kind][1] and type(learner) is _own_class(kind)


def _own_class(kind: str) -> Any:
    module, name = _OWN_LEARNERS[kind]
    return getattr(import_module(module), name)


def _under(prefix: str, arrays: _Arrays) -> _Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
