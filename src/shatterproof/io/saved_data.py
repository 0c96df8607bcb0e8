"""Read a data file for a saved model, as traces or as a table, whichever the model was certified on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shatterproof.certification.certified import Certified
from shatterproof.certification.examples import Examples
from shatterproof.certification.scoring import Scoring
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.errors import InputError
from shatterproof.io.files import PathLike
from shatterproof.io.trace_source import TraceSource
from shatterproof.traces import Indices


@dataclass(frozen=True, slots=True)
class SavedData:
    """A file's examples, with their groups if they have any, and each one's line."""

    examples: Examples
    groups: Any
    lines: Indices


def read_saved_data(
    saved: Certified, path: PathLike | None, *, answer_after: str | None = None, **options: Any
) -> SavedData:
    """Read data with the options that the model's own data was read with, apart from those given here."""
    options = {name: value for name, value in options.items() if value is not None}
    if "prompts" in saved.summary:
        source = TraceSource.saved_in(saved)
        traces = replace(source, reading=replace(source.reading, **options)).read(path, saved.seed)
        scoring = Scoring(saved.summary.get("answer_after") if answer_after is None else answer_after)
        lines = np.arange(1, len(traces) + 1) if traces.lines is None else traces.lines
        return SavedData(TraceExamples(traces, scoring), None, lines)
    if path is None:
        raise InputError("name the table that the model was certified on.")
    if answer_after is not None or options:
        raise InputError("the model labels the rows of a table, and the options for traces do not apply.")
    from shatterproof.io.table_source import TableSource

    return SavedData(*TableSource.saved_in(saved).examples(path))
