"""A league's `league.db`. The server and the organiser's commands may all have it open at once.

Up to 3.51.2, SQLite can lose a commit if one connection writes while another checkpoints (the "WAL-reset
bug"). A checkpoint is part of a commit, but comes after SQLite has released its own write lock. So every
transaction holds a lock file until its commit has returned, and nothing can write outside a transaction.
The only other checkpoint is made by the last connection to close, which has the database to itself.
"""

from __future__ import annotations

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from delve_hub.league import schema
from delve_server.refusals import UnavailableError
from delve_tournament.sqlite_files import WAIT_SECONDS, SqliteFile, erase_deleted, stored_version, transaction

DATABASE = "league.db"


def holds_league(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


class Database:
    """A league's database, with a connection for each thread. Its errors say what to do."""

    def __init__(self, path: Path, *, create: bool = False, wait_seconds: float = WAIT_SECONDS) -> None:
        """`wait_seconds` is how long a writer waits for the write lock."""
        self.path, self._local = path, threading.local()
        self._create, self._wait_seconds = create, wait_seconds
        self._file = SqliteFile(
            path=path,
            contents="a league",
            application_id=b"DLVL",
            schema=schema.SCHEMA,
            migrations=schema.MIGRATIONS,
            if_damaged="Go back to a backup.",
            if_failing="What is stored is safe. Check the league's disk.",
        )

    @property
    def is_outdated(self) -> bool:
        return stored_version(self._connection) < self._file.version

    def migrate(self) -> None:
        """Brings the file to the newest version. A failure leaves it as it was."""
        with self.transaction() as db:
            schema.add_functions(db)
            self._file.migrate(db)

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = self._file.connect("rwc" if self._create else "rw", self._wait_seconds)
            connection.row_factory = sqlite3.Row
            connection.executescript("PRAGMA journal_size_limit = 16000000; PRAGMA query_only = ON")
            self._local.connection = connection
        found: sqlite3.Connection = self._local.connection
        return found

    def close(self) -> None:
        """Closes this thread's connection."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._file.explaining():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """Returns the first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, *values)), None)

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        """Runs one statement, in the open transaction or else in one of its own."""
        with self.transaction() as db:
            return db.execute(sql, values)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Transactions nest. When the outermost one ends, all of its writes are on the disk."""
        with self._file.explaining():
            if (connection := self._connection).in_transaction:
                yield connection
                return
            with self._write_lock():
                connection.execute("PRAGMA query_only = OFF")
                try:
                    with transaction(connection):
                        yield connection
                finally:
                    connection.execute("PRAGMA query_only = ON")

    def erase_deleted(self) -> bool:
        """Rewrites the file and empties its write-ahead log, so that neither holds a byte that was deleted.

        Returns False if a long read, such as a backup, kept the log from being emptied. Call it outside a
        transaction.
        """
        with self._file.explaining(), self._write_lock():
            self._connection.execute("PRAGMA query_only = OFF")
            try:
                return erase_deleted(self._connection)
            finally:
                self._connection.execute("PRAGMA query_only = ON")

    def _write_lock(self) -> contextlib.AbstractContextManager[object]:
        lock = filelock.FileLock(f"{self.path}.lock", mode=0o600)
        try:
            return lock.acquire(self._wait_seconds, poll_interval=0.005)
        except filelock.Timeout:
            raise UnavailableError(
                f"Another command has been writing to {self.path.name} for {self._wait_seconds:g} seconds. "
                "Let it finish or stop it, and try again."
            ) from None
        except OSError as error:
            raise UnavailableError(
                f"Cannot use {self.path.name}.lock: {error.strerror}. Check the disk, and the file's owner."
            ) from None
