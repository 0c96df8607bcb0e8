"""Where a rule and a trace part ways, for a person to look at."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from shatterproof.certification.any_model import first_difference
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.traces import Indices, Traces
lazy from shatterproof.learners.linear import diagnose

_CONTEXT = 30  # characters
_WORD_SO_FAR, _WORD = re.compile(r"\S{0,200}\Z"), re.compile(r"\S+|\s|")


@dataclass(frozen=True, slots=True, kw_only=True)
class Mistake:
    """The first token at which a trace differs from what the model generates. An empty token is the end."""

    line: int  # the record's first line, or its number from 1
    position: int  # characters of the chain before the token
    after: str  # the text just before it
    found: str  # in the trace
    expected: str  # by the model


@dataclass(frozen=True, slots=True, kw_only=True)
class Conflict:
    """Why no linear rule fits a file. A place is a line, and a position in its chain counted from 0."""

    refutation: list[tuple[int, int]]  # tokens that no rule gives together
    culprit: tuple[int, int] | None  # the token most likely to be corrupt
    culprit_alone: bool  # whether a rule fits every other trace


def linear_conflict(model: Any, traces: Traces) -> Conflict | None:
    """Prove that no rule with this linear model's window fits all the traces, if that is so."""

    def place(trace: int, position: int) -> tuple[int, int]:
        return lines_of(traces, np.array([trace]))[0], int(position)

    if (found := diagnose(traces, model.window)) is None:
        return None
    refutation, culprit = [place(*pair) for pair in found.refutation], found.culprit and place(*found.culprit)
    return Conflict(refutation=refutation, culprit=culprit, culprit_alone=bool(found.culprit_alone))


def lines_of(traces: Traces, indices: Indices) -> list[int]:
    """Return the first lines of these records, or their numbers from 1 where there is no file."""
    return list(map(int, indices + 1 if traces.lines is None else traces.lines[indices]))


def find_mistakes(model: Any, traces: Traces, indices: Indices) -> list[Mistake]:
    """Describe the first mistake in each of these traces, which the model gets wrong."""
    part, words = traces.take(indices), getattr(model, "tokens", None) == "words"
    generated = TraceExamples(traces).generated(model, indices)
    records = zip(lines_of(traces, indices), part.prompts, part.chains, generated, strict=True)
    return [_mistake(*record, words) for record in records]


def _mistake(line: int, prompt: str, chain: str, generated: str, words: bool) -> Mistake:
    position = first_difference(generated, chain)
    if words:
        position -= len(_WORD_SO_FAR.findall(chain, max(0, position - 200), position)[0])
    found, expected = (
        _WORD.findall(text, position)[0] if words else text[position : position + 1]
        for text in (chain, generated)
    )
    after = (prompt + chain[:position])[-_CONTEXT:]
    return Mistake(line=line, position=position, after=after, found=found, expected=expected)
