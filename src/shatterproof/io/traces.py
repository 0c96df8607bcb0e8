"""Files of traces and of prompts: find the layout, then hand the file to its reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.errors import InputError, about_file
from shatterproof.io import trace_text
from shatterproof.io.files import PathLike, decode_text, display_name, read_bytes
from shatterproof.traces import Texts, Traces
lazy from shatterproof.io.columns import group_names, select_where
lazy from shatterproof.io.items import check_items
lazy from shatterproof.io.tables import Table, read_table

MAX_RECORD = 10**7  # characters
FIELD_PAIRS = (("prompt", "chain"), ("prompt", "completion"), ("question", "answer"), ("input", "output"))
_BINARY_TABLES = (b"PAR1", b"PK\x03\x04")  # Parquet, xlsx
_JSON_RECORD = re.compile(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:\s*\S')
_CELL_BORDER = re.compile(r"[,;\t|]")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user said about a file's layout. The rest is found from the file."""

    sep: str | None = None
    prompt_field: str | None = None
    chain_field: str | None = None
    group: str | None = None
    where: tuple[str, ...] = ()
    ids: str | None = None
    encoding: str = "utf-8"
    skip: int = 0


def read_traces(
    path: PathLike,
    *,
    sep: str | None = None,
    prompt_field: str | None = None,
    chain_field: str | None = None,
    group: str | None = None,
    where: Sequence[str] = (),
    ids: str | None = None,
    encoding: str = "utf-8",
    skip: int = 0,
) -> Traces:
    """Read prompts and chains from text, JSON Lines or a table, gzipped or not. ``-`` is standard input.

    Parameters
    ----------
    sep
        Read text, one record a line, and end each prompt after the first `sep`.
    prompt_field, chain_field
        Read a table or JSON Lines, and take these columns.
    group
        The column whose rows were drawn together, such as several chains for one question. Pass the
        result's ``groups`` to `certify`.
    where
        Keep the rows that meet these conditions, each ``COL=VALUE`` or ``COL!=VALUE``.
    ids
        The column that names each item, which must not repeat, or ``"none"``. By default, found by name.
    encoding
        Of a text file with no byte-order mark.
    skip
        The number of lines above the first record of a text file, such as a title.
    """
    reading = Reading(
        sep=sep,
        prompt_field=prompt_field,
        chain_field=chain_field,
        group=group,
        where=tuple(where),
        ids=ids,
        encoding=encoding,
        skip=skip,
    )
    return traces_in(open_records(path, reading), reading, display_name(path))


def open_records(path: PathLike, reading: Reading, known_field: str | None = None) -> Table | str:
    """Return a file as a table if it is one, and otherwise as text with the skipped lines left blank."""
    named_fields = reading.prompt_field is not None or reading.chain_field is not None
    if named_fields and reading.sep is not None:
        raise InputError("--sep is for text, and --prompt-field and --chain-field for tables: give one kind.")
    skip, contents = check_count("skip", reading.skip), read_bytes(path)
    if not contents.startswith(_BINARY_TABLES):
        text = decode_text(contents, display_name(path), reading.encoding)
        if skip:
            *skipped, text = text.split("\n", skip)
            if len(skipped) < skip or not text.strip():
                raise InputError(f"nothing is left after --skip {skip}.", file=display_name(path))
            text = "\n" * skip + text
        if reading.sep is not None or not (named_fields or _is_table(text, known_field)):
            return text
        if skip:
            contents = b"\xef\xbb\xbf" + text.encode()  # the mark overrides the file's own encoding
        del text
    return read_table(path, contents=contents, encoding=reading.encoding)


def traces_in(records: Table | str, reading: Reading, name: str) -> Traces:
    """Split each record of an opened file into its prompt and its chain."""
    if not isinstance(records, str):
        with about_file(name):
            traces = _table_traces(select_where(records, reading.where), reading)
    elif reading.group not in (None, "prompt") or reading.where or reading.ids:
        cause = "plain text has no columns for the --group, --where or --id that was given, or saved with"
        raise InputError(f"{cause} the model. Only --group prompt applies to it.", file=name)
    else:
        traces = trace_text.split_text(records, reading.sep, name)
        traces = replace(traces, groups=np.fromiter(traces.prompts, object)) if reading.group else traces
    lengths = traces.prompts.lengths + traces.chains.lengths
    assert traces.lines is not None
    if lengths.max(initial=0) > MAX_RECORD:
        cause = f"the record has {lengths.max():,} characters, past the limit of {MAX_RECORD:,}."
        raise InputError(cause, file=name, line=int(traces.lines[np.argmax(lengths)]))
    return traces


def prompt_column(table: Table, reading: Reading) -> str:
    """Return the column that holds prompts."""
    if reading.prompt_field is not None:
        return table.find(reading.prompt_field)
    present = _lower_names(table)
    paired = [prompt for prompt, chain in FIELD_PAIRS if {prompt, chain} <= present]
    if not (found := paired or [prompt for prompt, _ in FIELD_PAIRS if prompt in present]):
        raise _no_column("prompt", table)
    return table.find(found[0])


def column_texts(table: Table, column: str, may_be_empty: bool = True) -> Texts:
    """Return a column's cells, refusing a record that lacks the field."""
    cells = table.texts(column)
    if None in cells and (table.has_nulls or not may_be_empty):
        raise table.error(cells.index(None), f"the record has no {column!r}.")
    padding = " " if table.spaced and column != table.columns[0] else ""
    return Texts.of([(cell or "").removeprefix(padding) for cell in cells])


def _table_traces(table: Table, reading: Reading) -> Traces:
    prompt, present = prompt_column(table, reading), _lower_names(table)
    chains = [chain for _, chain in sorted(FIELD_PAIRS, key=lambda pair: pair[0] != prompt.strip().lower())]
    if not (chain := reading.chain_field or next((chain for chain in chains if chain in present), None)):
        raise _no_column("chain", table)
    if (chain := table.find(chain)) == prompt:
        raise InputError(f"the column {chain!r} cannot be both the prompt and the chain.", file=table.name)
    layout = f"the prompt is the field {prompt!r} and the chain is {chain!r}"
    if reading.where:
        layout += f", in the rows with {' and '.join(reading.where)}"
    if reading.group is None:
        check_items(table, reading.ids, scored=[chain], fitting=True)
    group = prompt if reading.group == "prompt" and not table.has("prompt") else reading.group
    groups = None if group is None else group_names(table, group)
    return Traces(column_texts(table, prompt), column_texts(table, chain, False), table.lines, layout, groups)


def _is_table(text: str, known_field: str | None) -> bool:
    """Whether the text starts with a JSON record, or one of its first lines is a header that we know."""
    for number, line in enumerate(trace_text.first_lines(text, 10)):
        cells = {cell.strip(" \"'").lower() for cell in _CELL_BORDER.split(line[:10_000])}
        if any(
            {prompt, chain} <= cells or (prompt in cells and number == 0) for prompt, chain in FIELD_PAIRS
        ):
            return True
        if known_field is not None and known_field.lower() in cells:
            return True
    return bool(_JSON_RECORD.match(text))


def _lower_names(table: Table) -> set[str]:
    return {column.strip().lower() for column in table.columns}


def _no_column(role: str, table: Table) -> InputError:
    columns = ", ".join(map(repr, table.columns[:20]))
    return InputError(
        f"no column is known to hold the {role}s. Name one of {columns} with --{role}-field.", file=table.name
    )
