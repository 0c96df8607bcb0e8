"""Where a command's traces came from. A saved model keeps this, to read its data the same way again."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self, TypeVar

import msgspec

from shatterproof.certification.certified import Certified
from shatterproof.certification.scope import Scope
from shatterproof.classes.tasks import draw_task
from shatterproof.errors import InputError
from shatterproof.io.files import PathLike
from shatterproof.io.traces import Reading, read_traces
from shatterproof.traces import Traces

Part = TypeVar("Part")


@dataclass(frozen=True, kw_only=True)
class TraceSource:
    """How a file was read, or which built-in task was drawn."""

    reading: Reading = field(default_factory=Reading)
    task: str | None = None
    examples: int = 0  # of the task

    @classmethod
    def saved_in(cls, saved: Certified) -> Self:
        """Return the source of a saved model. One that was saved from Python has the default options."""
        return _checked(saved.source, cls)

    def as_dict(self) -> dict[str, Any]:
        """Return the source as `Certified.source` holds it."""
        return {"kind": "traces"} | asdict(self)

    def read(self, path: PathLike | None, seed: int) -> Traces:
        """Read the file or, if there is none, draw the task from `seed`."""
        if path is not None:
            return read_traces(path, **asdict(self.reading))
        if self.task is None:
            raise InputError("the model was not learned on a built-in task, so name its data file too.")
        return draw_task(self.task, self.examples, seed=seed)


def scope_of(saved: Certified) -> Scope:
    """Return the limits of the prompts that a saved model was certified on."""
    if "prompts" not in saved.summary:
        raise InputError(
            "this model labels the rows of a table and does not continue prompts: use `predict`."
        )
    return _checked(saved.summary["prompts"], Scope)


def _checked(saved: object, kind: type[Part]) -> Part:
    try:
        return msgspec.convert(saved, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"the model file is damaged: {error}.") from None
