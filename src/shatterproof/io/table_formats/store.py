"""The database that holds a table's cells, and what the loaders share."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from shatterproof.errors import InputError
from shatterproof.traces import Indices

MAX_COLUMNS = 10_000
_BLOCK = 1 << 24  # characters


@dataclass(frozen=True, slots=True)
class Loaded:
    """What a loader knows besides the cells. Column ``i`` of `names` is ``c{i}`` in the database."""

    names: list[str]
    lines: Indices
    spaced: bool = False  # whether the header has a space after each separator


class Store:
    """A private database that can read one scratch file and nothing else: no extension, glob or URL."""

    def __init__(self, folder: str, name: str) -> None:
        self.name = name  # what messages call the user's file
        self.scratch = Path(folder).resolve() / "table"
        self.database = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
        self.database.execute("SET temp_directory = ''; SET enable_progress_bar = false")
        self.database.execute(f"SET allowed_directories = [{literal(str(self.scratch.parent))}]")
        self.database.execute("SET enable_external_access = false")

    @property
    def source(self) -> str:
        """The scratch file, as the first arguments of a DuckDB reader."""
        return f"{literal(glob.escape(str(self.scratch)))}, hive_partitioning = false"

    def write(self, text: str) -> int:
        """Put text in the scratch file, and return how many lines it has."""
        with self.scratch.open("w", encoding="utf-8", newline="") as stream:
            for start in range(0, len(text), _BLOCK):
                stream.write(text[start : start + _BLOCK])
        return text.count("\n") + (not text.endswith("\n"))

    def fill(self, columns: Sequence[str], source: str) -> int:
        """Create ``cells`` from an expression for each column, and return how many rows it has."""
        self.check_width(len(columns))
        selected = ", ".join(f"{column} AS c{place}" for place, column in enumerate(columns))
        return int(
            self.database.execute(f"CREATE TABLE cells AS SELECT {selected} FROM {source}").fetchall()[0][0]
        )

    def check_width(self, width: int) -> None:
        """Refuse a table with no columns, or too many."""
        if not 0 < width <= MAX_COLUMNS:
            raise InputError(f"it has {width:,} columns; a table needs 1 to {MAX_COLUMNS:,}.", file=self.name)


def literal(text: str) -> str:
    """Write any text as an SQL string."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def numbered(rows: int, first: int = 1) -> Indices:
    """Return the line numbers of rows that take one line each."""
    return np.arange(first, first + rows)
