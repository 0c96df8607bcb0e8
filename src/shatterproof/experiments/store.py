"""The finished cells of a sweep, kept in one SQLite file that a single sweep at a time may hold."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from shatterproof.errors import InputError
from shatterproof.experiments.cells import Cell, Score
from shatterproof.experiments.engine import Failure

FILE_NAME = "cells.sqlite"

type Digests = Mapping[tuple[str, str], str]  # of the learner, by label and supervision

# The exclusive lock lasts until the file is closed or the process dies. It also spares the log any shared
# memory, which network disks lack. Each statement is then a commit that survives `kill -9`.
_OPEN = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS conditions (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS cells (
    learner TEXT, supervision TEXT, steps INTEGER, examples INTEGER, seed INTEGER,
    tested INTEGER, wrong INTEGER, wrong_answers INTEGER, kernel INTEGER, failure TEXT,
    PRIMARY KEY (learner, supervision, steps, examples, seed)
) WITHOUT ROWID;
COMMIT;
"""
_FIND = """
SELECT tested, wrong, wrong_answers, kernel, failure FROM cells
WHERE learner = ? AND supervision = ? AND steps = ? AND examples = ? AND seed = ?
"""


class Store:
    """Outcomes by cell. A cell is filed under its learner's digest, not its label."""

    def __init__(self, database: sqlite3.Connection, digests: Digests) -> None:
        self._database, self._digests = database, digests

    def get(self, cell: Cell) -> Score | Failure | None:
        """Return what was kept for this cell, if anything."""
        if (row := self._database.execute(_FIND, self._key(cell)).fetchone()) is None:
            return None
        return Score(*row[:-1]) if row[-1] is None else Failure(row[-1])

    def put(self, cell: Cell, outcome: Score | Failure) -> None:
        """Keep an outcome, at once."""
        values = (*outcome, None) if isinstance(outcome, Score) else (None, None, None, None, outcome.cause)
        self._database.execute("REPLACE INTO cells VALUES (?,?,?,?,?,?,?,?,?,?)", self._key(cell) + values)

    def _key(self, cell: Cell) -> tuple[str | int, ...]:
        (label, supervision, steps), examples, seed = cell
        return self._digests[label, supervision], supervision, steps or 0, examples, seed


@contextmanager
def open_store(folder: Path | None, conditions: Mapping[str, str], digests: Digests) -> Iterator[Store]:
    """Hold the store of `folder`, or one in memory. `conditions` are what all its cells must share."""
    path = ":memory:" if folder is None else _claim(folder)
    try:
        with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as database:
            database.executescript(_OPEN)
            _agree_on(conditions, database, folder)
            yield Store(database, digests)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError("the folder is in use by another sweep.", file=folder) from None
        raise InputError(f"the cells cannot be kept there: {error}.", file=path) from None


def _claim(folder: Path) -> Path:
    """Return the store's path, in a folder that is new, empty or already a sweep's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"it cannot be used as a folder: {error.strerror}.", file=folder) from None
    if names and FILE_NAME not in names:
        raise InputError(
            f"the folder holds other work, such as {names[0]!r}. Name a new or empty folder.", file=folder
        )
    return folder.resolve() / FILE_NAME


def _agree_on(conditions: Mapping[str, str], database: sqlite3.Connection, folder: Path | None) -> None:
    """Refuse cells that were made under other conditions. A store with no result yet takes the new ones."""
    kept = dict(database.execute("SELECT name, value FROM conditions"))
    if not (changed := [name for name in conditions if kept.get(name) != conditions[name]]):
        return
    if database.execute("SELECT 1 FROM cells WHERE failure IS NULL").fetchone():
        raise InputError(
            f"the folder holds another sweep: its {changed[0]} was {kept.get(changed[0])}, and is now "
            f"{conditions[changed[0]]}. Old cells never mix with new ones, so name a new folder.",
            file=folder,
        )
    database.executemany("REPLACE INTO conditions VALUES (?, ?)", conditions.items())
