"""Traces in plain text: one record a line, or records of several lines that start with ``Input:``."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np

from shatterproof.errors import InputError
from shatterproof.traces import Indices, Texts, Traces

SEPARATORS = ("||", "OUT:", " Out:", " out:", "\t", "=")
_SAMPLED_LINES = 1000
_FILLED_LINE = re.compile(r"^[^\S\n]*\S.*", re.MULTILINE)
_INPUT = re.compile(r"^input:", re.MULTILINE | re.IGNORECASE)
_TARGET_LINE = re.compile(r"\ntarget:$", re.MULTILINE | re.IGNORECASE)
_TARGET = re.compile(r"\btarget:(?:[^\S\n]*\n| )?", re.IGNORECASE)


def first_lines(text: str, most: int = _SAMPLED_LINES) -> list[str]:
    """Return the first lines that are not blank."""
    return [line[0] for line in islice(_FILLED_LINE.finditer(text), most)]


def find_separator(text: str) -> str | None:
    """Return the first of `SEPARATORS` that most records have."""
    lines = [line.strip("\t") for line in first_lines(text)]  # spreadsheets pad lines with tabs
    return next((sep for sep in SEPARATORS if 2 * sum(sep in line for line in lines) > len(lines)), None)


def has_blocks(text: str) -> bool:
    """Whether the text is made of ``Input:`` and ``Target:`` records, perhaps under a title."""
    return any(map(_INPUT.match, first_lines(text, 20))) and bool(_TARGET.search(text))


def split_text(text: str, sep: str | None, name: str) -> Traces:
    """Split records at `sep`, or as the text itself shows. Spaces that pad the ends of lines are left out."""
    in_blocks = sep is None and has_blocks(text)
    if not in_blocks and sep is None and (sep := find_separator(text)) is None:
        raise _no_usual_separator(text, name)
    padding = "".join({" ", "\t"} - set((sep or "")[-1:]))
    if padded := any(f"{space}\n" in text or text.endswith(space) for space in padding):
        text = "\n".join(line.rstrip(padding) for line in text.split("\n"))
    traces = _split_blocks(text, name) if sep is None else _split_lines(text, sep, name)
    return replace(traces, layout=traces.layout + ", less the spaces that end lines") if padded else traces


def _split_lines(text: str, sep: str, name: str) -> Traces:
    """Split each line that is not blank after its first `sep`."""
    if not sep or "\n" in sep:
        raise InputError(f"--sep {sep!r} must be some text within a line.")
    whole = Texts.of([text])
    stops = np.append(np.flatnonzero(whole.tokens == ord("\n")), len(text))
    starts = np.append(0, stops[:-1] + 1)
    found = np.append(_occurrences(whole, sep), len(text) + 1)
    splits = found[np.searchsorted(found, starts)] + len(sep)
    filled = stops > starts
    for line in np.flatnonzero(filled & ((splits > stops) | sep.isspace())).tolist():
        record = text[starts[line] : stops[line]]
        filled[line] = not record.isspace()
        if filled[line] and sep not in record:
            raise _no_separator(record, repr(sep), name, line + 1, first=not filled[:line].any())
    starts, splits, stops = starts[filled], splits[filled], stops[filled]
    layout = f"one record a line, split after the first {sep!r}"
    return Traces(whole.cut(starts, splits), whole.cut(splits, stops), np.flatnonzero(filled) + 1, layout)


def _no_usual_separator(text: str, name: str) -> InputError:
    """Return the error for a text whose records have none of the usual separators."""
    lines = (
        line for line in _FILLED_LINE.finditer(text) if not any(s in line[0].strip() for s in SEPARATORS)
    )
    line = next(lines, None) or next(_FILLED_LINE.finditer(text))
    number = text.count("\n", 0, line.start()) + 1
    return _no_separator(line[0], "('||', 'OUT:', a tab or '=') that most records share", name, number, True)


def _split_blocks(text: str, name: str) -> Traces:
    """Split each record, from one ``Input:`` to the next, after its ``Target:``."""
    whole = Texts.of([text])
    line_ends = np.flatnonzero(whole.tokens == ord("\n"))
    starts = np.fromiter((match.start() for match in _INPUT.finditer(text)), np.int64)
    lines = np.searchsorted(line_ends, starts) + 1
    if stray := _TARGET.search(text, 0, starts[0]):
        raise _stray_target(stray, name)
    splits, stops = np.empty_like(starts), np.append(starts[1:], len(text))
    for index, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
        if not (target := _TARGET.search(text, start, stop)):
            raise InputError("this 'Input:' has no 'Target:' after it.", file=name, line=int(lines[index]))
        if stray := _TARGET_LINE.search(text, target.end(), stop):
            raise _stray_target(stray, name)
        splits[index], stops[index] = target.end(), target.end() + len(text[target.end() : stop].rstrip())
    layout = "records from one 'Input:' to the next, split after 'Target:'"
    if text[: starts[0]].strip():
        layout += f", under a title that ends before line {lines[0]}"
    return Traces(whole.cut(starts, splits), whole.cut(splits, stops), lines, layout)


def _stray_target(target: re.Match[str], name: str) -> InputError:
    line = target.string.count("\n", 0, target.end() - 1) + 1
    return InputError("this 'Target:' has no 'Input:' of its own before it.", file=name, line=line)


def _occurrences(whole: Texts, sep: str) -> Indices:
    tokens = whole.tokens
    found = np.flatnonzero(tokens[: max(0, len(tokens) - len(sep) + 1)] == ord(sep[0]))
    for offset, character in enumerate(sep[1:], start=1):
        found = found[tokens[found + offset] == ord(character)]
    return found


def _no_separator(record: str, which: str, name: str, line: int, first: bool) -> InputError:
    cause = f"the record {record[:60]!r} has no separator {which}. --sep names the text that ends a prompt."
    if first:
        cause += (
            f" If the line is a title, pass --skip {line}. If it is a header, name the columns with "
            "--prompt-field and --chain-field."
        )
    return InputError(cause, file=name, line=line)
