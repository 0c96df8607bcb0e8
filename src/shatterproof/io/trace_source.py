"""Where a command's traces came from. A saved model keeps this, to read its data the same way again."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import msgspec

from shatterproof.certification.certified import Certified
from shatterproof.certification.scope import Scope
from shatterproof.certification.scoring import Scoring
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.classes.tasks import draw_task
from shatterproof.errors import InputError
from shatterproof.io.files import PathLike, display_name
from shatterproof.io.traces import Reading, read_traces
from shatterproof.traces import Traces


@dataclass(frozen=True, kw_only=True)
class TraceSource:
    """How a file was read, or which built-in task was drawn."""

    reading: Reading = field(default_factory=Reading)
    task: str | None = None
    examples: int = 0  # of the task

    @classmethod
    def of(cls, path: PathLike | None, reading: Reading, task: str | None, examples: int | None) -> Self:
        """Return the source that a command's options ask for, refusing any that it would ignore."""
        if path is not None and (task is not None or examples is not None):
            raise InputError("--task and --examples draw a built-in task: give them or a file, not both.")
        if path is not None:
            return cls(reading=reading)
        if reading != Reading():
            raise InputError("the options that say how to read a file need a file of traces.")
        return cls(
            task="addition" if task is None else task, examples=10_000 if examples is None else examples
        )

    @classmethod
    def saved_in(cls, saved: Certified) -> Self:
        """Return the source of a saved model. One that was saved from Python has the default options."""
        return _checked(saved.source, cls)

    def as_dict(self) -> dict[str, Any]:
        """Return the source as `Certified.source` holds it."""
        return {"kind": "traces"} | asdict(self)

    def origin(self, path: PathLike | None) -> str:
        """Complete the phrase "so many traces ..."."""
        drawn = f"drawn independently from the built-in task {self.task!r}"
        return drawn if path is None else f"from {display_name(path)}"

    def read(self, path: PathLike | None, seed: int) -> Traces:
        """Read the file or, if there is none, draw the task from `seed`."""
        if path is not None:
            return read_traces(path, **asdict(self.reading))
        if self.task is None:
            raise InputError("the model was not learned on a built-in task, so name its data file too.")
        return draw_task(self.task, self.examples, seed=seed)


def saved_traces(
    saved: Certified, path: PathLike | None, *, answer_after: str | None = None, **reading: Any
) -> TraceExamples:
    """Read and score traces as the model's own were, apart from the options that are given here."""
    source = TraceSource.saved_in(saved)
    given = {name: value for name, value in reading.items() if value is not None}
    layout = ("sep", "prompt_field", "chain_field")
    cleared: dict[str, Any] = dict.fromkeys(layout) if given.keys() & layout else {}
    traces = replace(source, reading=replace(source.reading, **cleared | given)).read(path, saved.seed)
    marker = _checked(saved.summary.get("answer_after") or "", str) or None
    return TraceExamples(traces, Scoring(marker if answer_after is None else answer_after))


def is_of_traces(saved: Certified) -> bool:
    """Whether a saved model continues prompts, as against labelling the rows of a table."""
    return "prompts" in saved.summary


def scope_of(saved: Certified) -> Scope:
    """Return the limits of the prompts that a saved model was certified on."""
    if not is_of_traces(saved):
        raise InputError(
            "this model labels the rows of a table and does not continue prompts: use `predict`."
        )
    return _checked(saved.summary["prompts"], Scope)


def _checked[Part](saved: object, kind: type[Part]) -> Part:
    try:
        return msgspec.convert(saved, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"the model file is damaged: {error}.") from None
