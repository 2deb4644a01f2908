"""A league's `league.db`. The server and the organiser's commands may all have it open at once.

Up to 3.51.2, SQLite can lose a commit if one connection writes while another checkpoints (the "WAL-reset
bug"). A checkpoint is part of a commit, but comes after SQLite has released its own write lock. So every
transaction holds a lock file until its commit has returned, and nothing can write outside a transaction.
The only other checkpoint is made by the last connection to close, which has the database to itself.

All SQL must run on SQLite 3.34, the version in RHEL 9.
"""

from __future__ import annotations

import contextlib
import fcntl
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from delve_games.errors import InputError
from delve_runner.processes.locks import locked
from delve_server.refusals import UnavailableError
from delve_tournament.sqlite_errors import is_damaged

DATABASE = "league.db"
VERSION = 2
WAIT_SECONDS = 60.0
"""How long a writer waits for its turn."""
_APPLICATION_ID = int.from_bytes(b"DLVL")

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE season (
    stage INTEGER NOT NULL,  -- A Season of league.proto.
    budget REAL,  -- Seconds for the finals. Once it is set, uploads have ended.
    spent REAL NOT NULL DEFAULT 0,
    passes INTEGER NOT NULL DEFAULT 0,
    finals INTEGER NOT NULL DEFAULT 1  -- Their number. In the other tables, 0 stands for the open season.
);
CREATE TABLE earlier_finals (number INTEGER PRIMARY KEY, stage INTEGER NOT NULL);  -- As `reopen` found them.
CREATE TABLE finalists (  -- The versions that were in play in each of the earlier finals.
    finals INTEGER REFERENCES earlier_finals, version INTEGER REFERENCES versions,
    PRIMARY KEY (finals, version)
) WITHOUT ROWID;
CREATE TABLE ladders (id INTEGER PRIMARY KEY, name TEXT UNIQUE, wanted TEXT, configuration TEXT);
CREATE TABLE authors (  -- Who owns a bot. All of this is public.
    id INTEGER PRIMARY KEY, name TEXT, name_key TEXT UNIQUE, is_disqualified INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE members (  -- The person behind an author, as the roster gave them. None of this is public.
    id INTEGER PRIMARY KEY, author INTEGER NOT NULL REFERENCES authors, name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '', roster_id TEXT NOT NULL DEFAULT '', team TEXT NOT NULL DEFAULT '',
    token_hash TEXT UNIQUE
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, author INTEGER REFERENCES authors, bot TEXT, bot_key TEXT, number INTEGER,
    status INTEGER, is_remote INTEGER, time REAL, digest TEXT, manifest TEXT, report TEXT NOT NULL DEFAULT '',
    member INTEGER REFERENCES members,  -- Who sent it.
    upload_crc INTEGER, build_crc INTEGER,  -- The CRC-32 of its archives, which a backup verifies.
    UNIQUE (author, bot_key, number)
);
CREATE INDEX versions_by_status ON versions (status);
CREATE TABLE uploads (version INTEGER PRIMARY KEY REFERENCES versions, archive BLOB);
CREATE TABLE builds (version INTEGER PRIMARY KEY REFERENCES versions, archive BLOB);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ladder INTEGER, finals INTEGER, time REAL,
    seed BLOB, seats TEXT, actions BLOB,
    running_size INTEGER  -- The bytes of this match and all before it.
);
CREATE INDEX matches_by_ladder ON matches (ladder);
CREATE TABLE appearances (version INTEGER, match INTEGER, PRIMARY KEY (version, match)) WITHOUT ROWID;
CREATE TABLE tallies (  -- How often each result has come up. It outlives the matches.
    ladder INTEGER, finals INTEGER, epoch INTEGER, result BLOB, count INTEGER,
    PRIMARY KEY (ladder, finals, epoch, result)
) WITHOUT ROWID;
CREATE TABLE records (
    ladder INTEGER, finals INTEGER, version INTEGER, matches INTEGER, faults INTEGER,
    seconds REAL, timed INTEGER,  -- The time that it has cost, in so many matches and trials.
    PRIMARY KEY (ladder, finals, version)
) WITHOUT ROWID;
CREATE TABLE ratings (
    ladder INTEGER, finals INTEGER, version INTEGER,
    elo REAL, low REAL, high REAL, matches INTEGER, score REAL, faults INTEGER, time REAL, error REAL,
    PRIMARY KEY (ladder, finals, version)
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
INSERT INTO versions (id, bot, bot_key, number, status, is_remote, time, digest, manifest)
    VALUES (1, 'greedy', 'greedy', 1, 2, 0, strftime('%s'), '', '{{"run": "-"}}');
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
        if self.version > VERSION:
            raise InputError(f"{path} was written by a newer Delve Arena. Upgrade to open it.")

    @property
    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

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
            connection = sqlite3.connect(address, uri=True, timeout=WAIT_SECONDS, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the drive's cache.
            connection.execute("PRAGMA journal_size_limit = 16000000")
            connection.execute("PRAGMA query_only = ON")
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
            with self._write_lock():
                connection.execute("PRAGMA query_only = OFF")
                try:
                    connection.execute("BEGIN IMMEDIATE")
                    with connection:
                        yield connection
                finally:
                    connection.execute("PRAGMA query_only = ON")

    def _write_lock(self) -> IO[str]:
        path, until = self.path.with_name(f"{self.path.name}.lock"), time.monotonic() + WAIT_SECONDS
        while time.monotonic() < until:
            try:
                path.touch(mode=0o600)
                return locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.005)
            except OSError as error:
                raise UnavailableError(
                    f"Cannot use {path.name}: {error.strerror}. Check the disk, and the file's owner."
                ) from None
        raise UnavailableError(
            f"Another command has been writing to {self.path.name} for {WAIT_SECONDS:g} seconds. "
            "Let it finish or stop it, and try again."
        )


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:  # SQLite's message quotes the damaged schema.
        raise InputError(f"{path.name} is damaged: its schema cannot be read. Go back to a backup.") from None
    except sqlite3.DatabaseError as error:
        if is_damaged(error):
            raise InputError(f"{path.name} is damaged: {error}. Go back to a backup.") from None
        if not isinstance(error, sqlite3.OperationalError):
            raise
        raise UnavailableError(
            f"Cannot use {path.name}: {error}. What is stored is safe. Check the league's disk."
        ) from None
