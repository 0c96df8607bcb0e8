"""JSON Lines and Parquet. A nested field becomes a column, named by its dotted path; a list stays JSON."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb
import numpy as np

from shatterproof.errors import InputError
from shatterproof.io.table_formats.store import Loaded, Store, literal, numbered

_LONGEST_RECORD = 1 << 25  # bytes

_Path = tuple[str, ...]


def load_json(store: Store, line_count: int, is_array: bool) -> Loaded:
    """Load the store's scratch file: an object on each line, or one array of objects."""
    records = f"""read_json_objects({store.source}, compression = 'uncompressed',
        format = '{"array" if is_array else "newline_delimited"}', maximum_object_size = {_LONGEST_RECORD})"""
    try:
        paths = _json_paths(store, records)
        store.check_width(len(paths))
        pointers = ", ".join(literal(json_pointer(path)) for path in paths)
        fields = f"(SELECT json_extract_string(json, [{pointers}]) AS fields FROM {records})"
        rows = store.fill([f"fields[{place + 1}]" for place in range(len(paths))], fields)
    except duckdb.InvalidInputException as error:
        raise _json_error(store, is_array, str(error)) from None
    names = [".".join(path) for path in paths]
    if is_array or rows == line_count:
        return Loaded(names, numbered(rows))
    return Loaded(names, np.array([number for number, _ in _filled_lines(store)]))


def load_parquet(store: Store, contents: bytes) -> Loaded:
    """Load a Parquet file."""
    store.scratch.write_bytes(contents)
    source = f"read_parquet({store.source})"
    try:
        relation = store.database.sql(f"FROM {source}")
        fields = enumerate(zip(relation.columns, relation.types, strict=True), start=1)
        leaves = [leaf for place, (name, kind) in fields for leaf in _parquet_leaves(name, f"#{place}", kind)]
        rows = store.fill([column for _, column in leaves], source)
    except duckdb.Error as error:
        cause = str(error).replace(str(store.scratch), store.name).splitlines()[0].rstrip(".")
        raise InputError(f"it cannot be read as Parquet: {cause}.", file=store.name) from None
    return Loaded([name for name, _ in leaves], numbered(rows))


def json_pointer(path: _Path) -> str:
    """Write a path as RFC 6901 does, in which no character is a wildcard."""
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)


def _json_paths(store: Store, records: str) -> list[_Path]:
    """Return the path of every field that any record has, those of the first record first."""
    first = store.database.execute(f"SELECT json_structure(json) FROM {records} LIMIT 1").fetchall()
    distinct = store.database.execute(f"SELECT DISTINCT json_structure(json) FROM {records}").fetchall()
    shapes = [json.loads(shape) for (shape,) in [*first, *sorted(distinct)]]
    shapes = [shape for shape in shapes if shape != "JSON"]  # DuckDB's word for an empty object
    if not all(isinstance(shape, dict) for shape in shapes):
        raise duckdb.InvalidInputException("a record is not an object")
    return list(dict.fromkeys(path for shape in shapes for path in _json_leaves((), shape)))


def _json_leaves(path: _Path, shape: Any) -> Iterator[_Path]:
    if not isinstance(shape, dict):
        yield path
        return
    for key, inner in shape.items():
        yield from _json_leaves((*path, key), inner)


def _parquet_leaves(name: str, column: str, kind: Any) -> Iterator[tuple[str, str]]:
    if kind.id == "struct":
        for key, inner in kind.children:
            yield from _parquet_leaves(f"{name}.{key}", f"struct_extract({column}, {literal(key)})", inner)
    else:
        yield (
            name,
            f"to_json({column})::VARCHAR" if kind.id in ("list", "array", "map") else f"{column}::VARCHAR",
        )


def _filled_lines(store: Store) -> Iterator[tuple[int, bytes]]:
    with store.scratch.open("rb") as stream:
        yield from ((number, line) for number, line in enumerate(stream, start=1) if line.strip())


def _json_error(store: Store, is_array: bool, complaint: str) -> InputError:
    """Find the line that DuckDB refused; its own count leaves out blank lines."""
    for number, text in [(1, store.scratch.read_bytes())] if is_array else _filled_lines(store):
        try:
            record = json.loads(text)
            json.dumps(record, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            return InputError("a text holds half of a surrogate pair.", file=store.name, line=number)
        except json.JSONDecodeError as error:
            cause = f"this is not JSON ({error.msg.lower()}). A table has one whole object on each line."
            return InputError(cause, file=store.name, line=error.lineno if is_array else number)
        except RecursionError:
            return InputError("this record is nested too deeply.", file=store.name, line=number)
        if not (is_array or isinstance(record, dict)):
            return InputError("this record is not a JSON object.", file=store.name, line=number)
    cause = complaint.replace(str(store.scratch), store.name).splitlines()[0].rstrip(". ")
    return InputError(f"it cannot be read as JSON: {cause}.", file=store.name)
