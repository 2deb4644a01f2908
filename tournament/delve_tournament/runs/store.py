"""A run's `results.db`. docs/formats.md describes its tables."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sqlite3
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from delve_games.errors import DelveError, InputError
from delve_games.results import Forfeit
from delve_games.seeds import SEED_BYTES
from delve_runner.matches.fixtures import BEFORE_ALL, Key, PlayedMatch, SeatResult
from delve_runner.packaging.snapshot import Snapshot
from delve_tournament.plan import Plan
from delve_tournament.sqlite_errors import is_damaged

FILE = "results.db"
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"DELV")
_PAGE = 2000

KEY = "round, grouping, rotation"
_SCHEMA = f"""
CREATE TABLE run (plan TEXT NOT NULL, edition INTEGER NOT NULL, seconds REAL NOT NULL, luck BLOB);
CREATE TABLE folders (hash TEXT PRIMARY KEY, archive BLOB NOT NULL);
CREATE TABLE matches (
    round INTEGER, grouping INTEGER, rotation INTEGER,
    edition INTEGER, seed BLOB, decisions INTEGER, actions BLOB,
    UNIQUE ({KEY})
);
CREATE TABLE seats (
    round INTEGER, grouping INTEGER, rotation INTEGER, seat INTEGER,
    bot INTEGER, rank INTEGER, points INTEGER, forfeit INTEGER, left_at INTEGER,
    moves INTEGER, seconds REAL, longest REAL, withdrawn INTEGER, problem TEXT, luck REAL,
    PRIMARY KEY ({KEY}, seat)
) WITHOUT ROWID;
CREATE TABLE withdrawals (bot INTEGER PRIMARY KEY, forfeit INTEGER, faults INTEGER);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION}
"""
_SEAT_COLUMNS = ", ".join(SeatResult._fields)


class Withdrawal(NamedTuple):
    forfeit: Forfeit
    """Its last fault, which is recorded for each of its later matches."""
    faults: int
    """How many matches in a row it had failed."""


class Store:
    """For `with`, which also turns SQLite's errors into ones that say what to do. One process writes."""

    def __init__(self, folder: Path, *, writable: bool) -> None:
        self.folder, self._writable = folder, writable
        self._plan: Plan | None = None
        if writable:  # SQLite gives the files beside a database its permissions, and explains any failure.
            with contextlib.suppress(OSError):
                (folder / FILE).touch(0o600, exist_ok=False)
        with self._explaining():
            address = f"{(folder / FILE).absolute().as_uri()}?mode={'rwc' if writable else 'ro'}"
            self._db = sqlite3.connect(address, uri=True, timeout=60, isolation_level=None)
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self._db.close)
                self._check_format()
                # A reader sees one moment of a run that is still going, and never holds up the driver.
                self._db.execute("PRAGMA journal_mode = WAL" if writable else "BEGIN")
                on_failure.pop_all()

    @classmethod
    def read(cls, folder: Path) -> Self:
        """`folder` may also be the database itself."""
        folder = folder.parent if folder.name == FILE else folder
        if (folder / FILE).is_file():
            if not os.access(folder / FILE, os.R_OK):
                raise InputError(
                    f"Only its owner may read {folder / FILE}. Ask for a copy, or rate the run's results.csv."
                )
            store = cls(folder, writable=False)
            if store.holds_run:
                return store
            store.__exit__(None, None, None)
        raise InputError(
            f"{folder} holds no run. Give the folder that `delve tournament` wrote, with its {FILE}."
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with contextlib.suppress(sqlite3.Error):
            if self._writable:  # So that the run is one file, which opens on a read-only disk too.
                self._db.execute("PRAGMA busy_timeout = 0")
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()
        if isinstance(error, sqlite3.Error):
            with self._explaining():
                raise error

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        path = self.folder / FILE
        try:
            yield
        except sqlite3.Error as error:
            if is_damaged(error):
                raise InputError(f"{path} is damaged, or is not a run's database: {error}.") from None
            if not self._writable:
                raise DelveError(f"Cannot read {path}: {error}.") from None
            raise DelveError(
                f"Cannot write {path}: {error}. The matches stored so far are safe. "
                f"Make room on the disk, then go on with --out {self.folder} --resume."
            ) from None

    def _check_format(self) -> None:
        if self.holds_run and self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.folder / FILE} is not a run's database.")
        if self.value("PRAGMA user_version") > VERSION:
            raise InputError(f"{self.folder} was written by a newer Delve Arena. Upgrade to read it.")

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def query(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        return self.query(sql, *values).fetchone()[0]

    @property
    def holds_run(self) -> bool:
        return bool(self.value("SELECT count(*) FROM sqlite_master"))

    @property
    def matches(self) -> int:
        return int(self.value("SELECT count(*) FROM matches"))

    def plan(self) -> Plan:
        def snapshot(digest: str) -> Snapshot:
            return Snapshot(digest, self.value("SELECT archive FROM folders WHERE hash = ?", digest))

        if self._plan is None:
            plan, luck = self.query("SELECT plan, luck FROM run").fetchone()
            self._plan = Plan.from_json(json.loads(plan), snapshot, luck)
        return self._plan

    def try_plan(self, plan: Plan) -> None:
        """Goes by this plan, without storing it yet."""
        self._plan = plan

    def save_plan(self, plan: Plan) -> None:
        """Starts the run, or changes its plan. Added bots start a new edition."""
        with self._transaction():
            if not self.holds_run:
                for statement in _SCHEMA.split(";"):
                    self._db.execute(statement)
                self.query("INSERT INTO run VALUES ('', 0, 0, NULL)")
            self.query(
                "UPDATE run SET plan = ?, edition = ?, luck = ?",
                json.dumps(plan.to_json()),
                len(plan.entries),
                plan.luck,
            )
            folders = [
                (entry.snapshot.digest, entry.snapshot.archive) for entry in plan.entries if entry.snapshot
            ]
            self._db.executemany("INSERT OR IGNORE INTO folders VALUES (?, ?)", folders)
        self._plan = plan

    def add(self, played: Sequence[PlayedMatch], seconds: float) -> int:
        """Stores matches, and adds to the time played. One that is there stays. Returns how many were new."""
        with self._transaction():
            edition = self.value("SELECT edition FROM run")
            self._db.executemany(
                f"INSERT OR IGNORE INTO seats VALUES (?, ?, ?, ?{', ?' * len(SeatResult._fields)})",
                [(*match.key, seat, *result) for match in played for seat, result in enumerate(match.seats)],
            )
            added = self._db.executemany(
                "INSERT OR IGNORE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(*m.key, edition, m.seed.to_bytes(SEED_BYTES), m.decisions, m.actions) for m in played],
            ).rowcount
            self.query("UPDATE run SET seconds = seconds + ?", seconds)
        return max(added, 0)

    def withdrawals(self) -> dict[int, Withdrawal]:
        rows = self.query("SELECT bot, forfeit, faults FROM withdrawals")
        return {bot: Withdrawal(Forfeit(forfeit), faults) for bot, forfeit, faults in rows}

    def withdraw(self, bot: int, withdrawal: Withdrawal, after: Key) -> None:
        """Also drops the bot's later matches, which workers played ahead, unless an earlier edition did."""
        with self._transaction():
            self.query("INSERT INTO withdrawals VALUES (?, ?, ?)", bot, *withdrawal)
            self._drop(
                f"SELECT {KEY} FROM seats JOIN matches USING ({KEY}) "
                f"WHERE ({KEY}) > (?, ?, ?) AND bot = ? AND edition = (SELECT edition FROM run)",
                *after,
                bot,
            )

    def drop_after(self, key: Key) -> None:
        with self._transaction():
            self._drop(f"SELECT {KEY} FROM matches WHERE ({KEY}) > (?, ?, ?)", *key)

    def _drop(self, keys_query: str, *values: object) -> None:
        keys = self.query(keys_query, *values).fetchall()
        for table in ("seats", "matches"):
            self._db.executemany(f"DELETE FROM {table} WHERE ({KEY}) = (?, ?, ?)", keys)

    def keys(self, after: Key) -> Iterator[Key]:
        """Reads a page at a time, so the store may be written between items."""
        sql = f"SELECT {KEY} FROM matches WHERE ({KEY}) > (?, ?, ?) ORDER BY {KEY} LIMIT {_PAGE}"
        while page := self.query(sql, *after).fetchall():
            yield from page
            after = page[-1]

    def unbroken(self, after: Key = BEFORE_ALL) -> Generator[tuple[Key, list[SeatResult]], None, None]:
        """Yields results in schedule order, up to the first missing match. Close it before writing."""
        sql = f"SELECT {KEY}, {_SEAT_COLUMNS} FROM seats WHERE ({KEY}) > (?, ?, ?) ORDER BY {KEY}, seat"
        with contextlib.closing(self.query(sql, *after)) as rows:
            stored = itertools.groupby(rows, lambda row: row[:3])
            for (key, seats), due in zip(stored, self.plan().schedule.keys_after(after), strict=False):
                if key != due:
                    return
                yield key, [SeatResult._make(row[3:]) for row in seats]

    def played(self, keys: Iterable[Key]) -> Iterator[PlayedMatch]:
        where = f"WHERE ({KEY}) = (?, ?, ?)"
        for key in keys:
            row = self.query(f"SELECT seed, decisions, actions FROM matches {where}", *key).fetchone()
            if row is None:
                raise InputError(
                    f"Match {self.plan().schedule.number(key)} has not been played. Resume the run."
                )
            seats = self.query(f"SELECT {_SEAT_COLUMNS} FROM seats {where} ORDER BY seat", *key)
            yield PlayedMatch(key, int.from_bytes(row[0]), list(map(SeatResult._make, seats)), *row[1:])

    def key_of(self, number: int) -> Key:
        """Finds a match by its number in results.csv."""
        schedule = self.plan().schedule
        if not 1 <= number <= len(schedule):
            raise InputError(
                f"{self.folder} has matches 1 to {len(schedule):,}, so there is no match {number}."
            )
        return schedule.key(number)
