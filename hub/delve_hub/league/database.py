"""A league's `league.db`. The server and the organiser's commands may all have it open at once."""

from __future__ import annotations

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from delve_games.errors import InputError
from delve_server.refusals import UnavailableError
from delve_tournament.sqlite_errors import is_damaged

DATABASE = "league.db"
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"DLVL")

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE season (
    stage INTEGER NOT NULL,  -- A Season of league.proto.
    budget REAL,  -- Seconds for the finals. Once it is set, uploads have ended.
    spent REAL NOT NULL DEFAULT 0,
    passes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE ladders (id INTEGER PRIMARY KEY, name TEXT UNIQUE, wanted TEXT, configuration TEXT);
CREATE TABLE authors (
    id INTEGER PRIMARY KEY, name TEXT, name_key TEXT UNIQUE, email TEXT,
    token_hash TEXT UNIQUE, is_disqualified INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, author INTEGER REFERENCES authors, bot TEXT, bot_key TEXT, number INTEGER,
    status INTEGER, is_remote INTEGER, time REAL, digest TEXT, manifest TEXT, report TEXT NOT NULL DEFAULT '',
    UNIQUE (author, bot_key, number)
);
CREATE INDEX versions_by_status ON versions (status);
CREATE TABLE uploads (version INTEGER PRIMARY KEY REFERENCES versions, archive BLOB);
CREATE TABLE builds (version INTEGER PRIMARY KEY REFERENCES versions, archive BLOB);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ladder INTEGER, in_finals INTEGER, time REAL,
    seed BLOB, seats TEXT, actions BLOB,
    running_size INTEGER  -- The bytes of this match and all before it.
);
CREATE INDEX matches_by_ladder ON matches (ladder);
CREATE TABLE appearances (version INTEGER, match INTEGER, PRIMARY KEY (version, match)) WITHOUT ROWID;
CREATE TABLE tallies (  -- How often each result has come up. It outlives the matches.
    ladder INTEGER, in_finals INTEGER, epoch INTEGER, result BLOB, count INTEGER,
    PRIMARY KEY (ladder, in_finals, epoch, result)
) WITHOUT ROWID;
CREATE TABLE records (
    ladder INTEGER, in_finals INTEGER, version INTEGER, matches INTEGER, faults INTEGER,
    seconds REAL, timed INTEGER,  -- The time that it has cost, in so many matches and trials.
    PRIMARY KEY (ladder, in_finals, version)
) WITHOUT ROWID;
CREATE TABLE ratings (
    ladder INTEGER, in_finals INTEGER, version INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL, error REAL,
    PRIMARY KEY (ladder, in_finals, version)
) WITHOUT ROWID;
CREATE TABLE history (
    version INTEGER, ladder INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL,
    PRIMARY KEY (version, ladder, matches)
) WITHOUT ROWID;
CREATE TABLE logs (version INTEGER PRIMARY KEY, time REAL, text BLOB);
CREATE TABLE heats (id INTEGER PRIMARY KEY AUTOINCREMENT, ladder INTEGER, groups TEXT, repeats INTEGER);
CREATE TABLE edges (ladder INTEGER PRIMARY KEY, elo REAL);  -- The first seat's, where seats differ.
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, token_hash TEXT UNIQUE);
CREATE TABLE challenges (  -- A person's rated match. `bots` has each seat's version, and null for the person.
    id TEXT PRIMARY KEY, person INTEGER REFERENCES people, ladder INTEGER, bots TEXT, ranks TEXT, time REAL
);
CREATE INDEX challenges_by_person ON challenges (person, ladder, time);
INSERT INTO season (stage) VALUES (1);
INSERT INTO versions VALUES (1, NULL, 'greedy', 'greedy', 1, 2, 0, strftime('%s'), '', '{{"run": "-"}}', '');
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Database:
    """Any thread may use it. SQLite's errors come out as ones that say what to do."""

    def __init__(self, path: Path) -> None:
        self.path, self._local = path, threading.local()
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{path} is not a league's database.")
        if self.value("PRAGMA user_version") > VERSION:
            raise InputError(f"{path} was written by a newer Delve Arena. Upgrade to open it.")

    @staticmethod
    def create(path: Path) -> Database:
        path.touch(mode=0o600, exist_ok=False)
        with _explaining(path), contextlib.closing(sqlite3.connect(path, isolation_level=None)) as new:
            new.executescript(_SCHEMA)
        return Database(path)

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            address = f"{self.path.absolute().as_uri()}?mode=rw"
            connection = sqlite3.connect(address, uri=True, timeout=60, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA journal_size_limit = 16000000")
            self._local.connection = connection
        found: sqlite3.Connection = self._local.connection
        return found

    def close(self) -> None:
        """Closes this thread's connection."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with _explaining(self.path):
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """Returns the first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, *values)), None)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """It is on the disk, whole, when the outermost ends."""
        with _explaining(self.path):
            if (connection := self._connection).in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection


def copy_database(source: Path, path: Path) -> None:
    """Copies one moment of it, and holds up no writer."""
    path.touch(mode=0o600, exist_ok=False)
    with (
        _explaining(path),
        contextlib.closing(sqlite3.connect(source, timeout=60)) as original,
        contextlib.closing(sqlite3.connect(path)) as copy,
    ):
        original.backup(copy)


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if is_damaged(error):
            raise InputError(f"{path.name} is damaged: {error}. Go back to a backup.") from None
        if not isinstance(error, sqlite3.OperationalError):
            raise
        raise UnavailableError(
            f"Cannot use {path.name}: {error}. What is stored is safe. Check the league's disk."
        ) from None
