"""Opens and migrates the SQLite files of runs, leagues and the Lobby, and explains their errors.

All SQL must run on SQLite 3.34, the version in RHEL 9.
"""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from delve_games.errors import InputError
from delve_server.refusals import UnavailableError

WAIT_SECONDS = 60.0
_READER_WAIT_MS = 2000


@dataclass(frozen=True, kw_only=True)
class SqliteFile:
    """A database's path, its format, and the advice that its errors give."""

    path: Path
    contents: str
    """What it holds, such as "a league"."""
    application_id: bytes
    schema: str
    """The SQL that makes the newest version. A semicolon in it, or in a migration, must end a statement."""
    migrations: Sequence[str] = ()
    """The SQL that takes version 1 to version 2, then 2 to 3, and so on."""
    page_bytes: int = 4096
    """The size of a new file's pages. Larger ones make large rows quicker to write."""
    if_damaged: str
    """What to do about a file that is damaged, or that holds something else."""
    if_failing: str
    """What to do when the disk fails, or another process holds the file."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def connect(
        self, mode: Literal["ro", "rw", "rwc"], wait_seconds: float = WAIT_SECONDS
    ) -> sqlite3.Connection:
        """Returns a connection that starts no transaction by itself, and whose commits wait for the disk.

        "rwc" creates a missing file, which only its owner may read. "rw" refuses a missing or empty one.

        Raises:
            InputError: with the file untouched, if it is damaged, foreign, or of a newer version.
        """
        if mode == "rwc":
            with contextlib.suppress(OSError):  # SQLite reports any failure below.
                self.path.touch(0o600, exist_ok=False)
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        with self.explaining(), contextlib.ExitStack() as on_failure:
            db = sqlite3.connect(
                address, uri=True, timeout=wait_seconds, isolation_level=None, check_same_thread=False
            )
            on_failure.callback(db.close)
            sql = "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
            application_id, tables = db.execute(sql).fetchone()
            if (tables or mode == "rw") and application_id != int.from_bytes(self.application_id):
                raise InputError(f"{self.path} does not hold {self.contents}. {self.if_damaged}")
            if stored_version(db) > self.version:
                raise InputError(f"{self.path} was written by a newer Delve Arena. Upgrade to open it.")
            if mode != "ro":  # On macOS, only `fullfsync` reaches past the drive's own cache.
                db.execute(f"PRAGMA page_size = {self.page_bytes}")
                db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON")
            on_failure.pop_all()
        return db

    def migrate(self, db: sqlite3.Connection) -> None:
        """Brings an empty or older file to the newest version. Call it inside a transaction."""
        if (found := stored_version(db)) == self.version:
            return
        for script in self.migrations[found - 1 :] if found else [self.schema]:
            for statement in script.split(";"):  # `executescript` would commit first.
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {int.from_bytes(self.application_id)}")
        db.execute(f"PRAGMA user_version = {self.version}")

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns SQLite's errors into ones that say what to do. Clients see them, so they omit the path."""
        name = self.path.name
        try:
            yield
        except UnicodeDecodeError:  # SQLite's message quotes the damaged schema.
            raise InputError(f"{name} is damaged: its schema cannot be read. {self.if_damaged}") from None
        except sqlite3.Error as error:
            if is_damaged(error):
                raise InputError(f"{name} is damaged: {error}. {self.if_damaged}") from None
            raise UnavailableError(f"Cannot use {name}: {error}. {self.if_failing}") from None


@contextlib.contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """Takes SQLite's write lock at once, and commits at the end, or rolls back after an error."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield db


def erase_deleted(db: sqlite3.Connection) -> bool:
    """Leaves no deleted byte in a file or its write-ahead log. Returns False if a reader prevented that."""
    if not _empty_log(db):  # Each try would add a whole copy of the file to the log.
        return False
    db.execute("VACUUM")
    return _empty_log(db)


def _empty_log(db: sqlite3.Connection) -> bool:
    """It waits only briefly for readers, since no writer can go on meanwhile."""
    usual = db.execute("PRAGMA busy_timeout").fetchone()[0]
    db.execute(f"PRAGMA busy_timeout = {min(usual, _READER_WAIT_MS)}")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")


def stored_version(db: sqlite3.Connection) -> int:
    """Returns the version of the file's format, which is 0 if the file is empty."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_damaged(error: sqlite3.Error) -> bool:
    """Returns whether the file is at fault, rather than the disk or another process."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
