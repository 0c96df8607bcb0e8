"""Prompts for a saved model: typed, one a line in a file, or the prompts of a file of traces."""

import re
from dataclasses import replace

from shatterproof.certification.scope import Scope
from shatterproof.io import trace_text
from shatterproof.io.files import PathLike, display_name
from shatterproof.io.traces import Reading, column_texts, open_records, prompt_column

_BLOCK_OPENING = re.compile(r"input:\s*", re.IGNORECASE)
_BLOCK_ENDING = re.compile(r"\s*target:\s*\Z", re.IGNORECASE)


def read_prompts(path: PathLike, reading: Reading, scope: Scope, trained: Reading) -> list[str]:
    """Read prompts for a model whose own were within `scope`, and were read as `trained` says.

    A line is cut after a separator only if the training prompts ended with it: any other is part of
    the prompt.
    """
    records, name = open_records(path, reading, trained.prompt_field), display_name(path)
    if not isinstance(records, str):
        if reading.prompt_field is None and trained.prompt_field and records.has(trained.prompt_field):
            reading = replace(reading, prompt_field=trained.prompt_field)
        return list(column_texts(records, prompt_column(records, reading)))
    if reading.sep is None and trace_text.has_blocks(records):
        return [framed(prompt, scope) for prompt in trace_text.split_text(records, None, name).prompts]
    lines = [line for line in records.split("\n") if line.strip()]
    sep = (
        reading.sep
        or trained.sep
        or next((sep for sep in trace_text.SEPARATORS if scope.ending.endswith(sep)), None)
    )
    return [framed(line if sep is None else _cut(line, sep), scope) for line in lines]


def _cut(line: str, sep: str) -> str:
    """Keep a line up to its separator: the one that it ends with, spaces aside, or else the first."""
    if sep.strip() and line.rstrip().endswith(sep.rstrip()):
        return line.rstrip().removesuffix(sep.rstrip()) + sep
    return line if line.endswith(sep) else "".join(line.partition(sep)[:2])


def framed(prompt: str, scope: Scope) -> str:
    """Put a bare problem between ``Input:`` and ``Target:``, if the training prompts all were."""
    opening, ending = _BLOCK_OPENING.match(scope.opening), _BLOCK_ENDING.search(scope.ending)
    if not (opening and ending):
        return prompt
    start = given.end() if (given := _BLOCK_OPENING.match(prompt)) else 0
    return opening[0] + _BLOCK_ENDING.sub("", prompt[start:]) + ending[0]
