"""A run's `results.db`. docs/formats.md describes its tables."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import os
import sqlite3
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from delve_games.errors import InputError
from delve_games.results import Forfeit
from delve_games.seeds import SEED_BYTES
from delve_runner.matches.fixtures import BEFORE_ALL, Key, PlayedMatch, SeatResult
from delve_tournament.plan import Plan
from delve_tournament.runs.stored_plan import plan_from_json, plan_to_json
from delve_tournament.sqlite_files import SqliteFile, stored_version, transaction

FILE = "results.db"
_PAGE = 2000

KEY = "round, grouping, rotation"
_SCHEMA = f"""
CREATE TABLE run (plan TEXT NOT NULL, edition INTEGER NOT NULL, seconds REAL NOT NULL, luck BLOB);
CREATE TABLE folders (hash TEXT PRIMARY KEY, archive BLOB NOT NULL);
CREATE TABLE matches (
    round INTEGER, grouping INTEGER, rotation INTEGER,
    edition INTEGER, seed BLOB, decisions INTEGER, actions BLOB, notes BLOB,
    UNIQUE ({KEY})
);
CREATE TABLE seats (
    round INTEGER, grouping INTEGER, rotation INTEGER, seat INTEGER,
    bot INTEGER, rank INTEGER, points INTEGER, forfeit INTEGER, left_at INTEGER,
    moves INTEGER, seconds REAL, longest REAL, withdrawn INTEGER, problem TEXT, luck REAL,
    PRIMARY KEY ({KEY}, seat)
) WITHOUT ROWID;
CREATE TABLE withdrawals (bot INTEGER PRIMARY KEY, forfeit INTEGER, faults INTEGER);
INSERT INTO run VALUES ('', 0, 0, NULL)
"""
_MIGRATIONS = ["ALTER TABLE matches ADD COLUMN notes BLOB"]
"""Version 2 also added keys to the plan, which `save_plan` writes again as it migrates."""
_SEAT_COLUMNS = "bot, rank, points, forfeit, left_at, moves, seconds, longest, withdrawn, problem, luck"


class Withdrawal(NamedTuple):
    """The reason that a bot was taken out of a run."""

    forfeit: Forfeit
    """Its last fault, which is recorded for each of its later matches."""
    faults: int
    """How many matches in a row it had failed."""


class Store:
    """A run's open database. Its `with` block closes it, and explains SQLite's errors. One process writes."""

    def __init__(self, folder: Path, *, writable: bool, loads_game: bool = True) -> None:
        self.folder, self._writable, self._loads_game = folder, writable, loads_game
        self._plan: Plan | None = None
        advice = f"The matches stored so far are safe. Make room, then go on with --out {folder} --resume."
        self._file = SqliteFile(
            path=folder / FILE,
            contents="a run",
            application_id=b"DELV",
            schema=_SCHEMA,
            migrations=_MIGRATIONS,
            if_damaged=f"Check that {folder} is a run's folder, or restore it from a copy.",
            if_failing=advice if writable else f"Check the disk that holds {folder}.",
        )
        self._db = self._file.connect("rwc" if writable else "ro")
        if not writable:  # A reader sees one moment of a run in progress, and never blocks the driver.
            self._db.execute("BEGIN")

    @classmethod
    def read(cls, folder: Path, *, loads_game: bool = True) -> Self:
        """Opens a run for reading, given its folder or its database. See `plan_from_json` too."""
        folder = folder.parent if folder.name == FILE else folder
        if (folder / FILE).is_file():
            if not os.access(folder / FILE, os.R_OK):
                raise InputError(
                    f"Only its owner may read {folder / FILE}. Ask for a copy, or rate the run's results.csv."
                )
            store = cls(folder, writable=False, loads_game=loads_game)
            if store.holds_run:
                return store
            store._db.close()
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
            with self._file.explaining():
                raise error

    def query(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        return self.query(sql, *values).fetchone()[0]

    @property
    def holds_run(self) -> bool:
        return stored_version(self._db) > 0

    @property
    def matches(self) -> int:
        return int(self.value("SELECT count(*) FROM matches"))

    def plan(self) -> Plan:
        if self._plan is None:
            plan, luck = self.query("SELECT plan, luck FROM run").fetchone()
            read_archive = functools.partial(self.value, "SELECT archive FROM folders WHERE hash = ?")
            self._plan = plan_from_json(json.loads(plan), read_archive, luck, loads_game=self._loads_game)
        return self._plan

    def use_plan(self, plan: Plan) -> None:
        """Makes this the plan that `plan` returns, without storing it yet."""
        self._plan = plan

    def save_plan(self, plan: Plan) -> None:
        """Starts the run, or changes its plan. Its edition is its number of bots, so adding one raises it."""
        with transaction(self._db):
            self._file.migrate(self._db)
            text = json.dumps(plan_to_json(plan))
            self.query("UPDATE run SET plan = ?, edition = ?, luck = ?", text, len(plan.entries), plan.luck)
            folders = [(e.snapshot.digest, e.snapshot.archive) for e in plan.entries if e.snapshot]
            self._db.executemany("INSERT OR IGNORE INTO folders VALUES (?, ?)", folders)
        self._plan = plan

    def add(self, played: Sequence[PlayedMatch], seconds: float) -> int:
        """Stores the matches that are not stored yet, and returns their number. Adds to the time played."""
        with transaction(self._db):
            edition = self.value("SELECT edition FROM run")
            self._db.executemany(
                f"INSERT OR IGNORE INTO seats ({KEY}, seat, {_SEAT_COLUMNS}) VALUES (?{', ?' * 14})",
                [(*m.key, seat, *_seat_row(result)) for m in played for seat, result in enumerate(m.seats)],
            )
            added = self._db.executemany(
                "INSERT OR IGNORE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    (*m.key, edition, m.seed.to_bytes(SEED_BYTES), m.decisions, m.actions, m.notes)
                    for m in played
                ],
            ).rowcount
            self.query("UPDATE run SET seconds = seconds + ?", seconds)
        return max(added, 0)

    def withdrawals(self) -> dict[int, Withdrawal]:
        rows = self.query("SELECT bot, forfeit, faults FROM withdrawals")
        return {bot: Withdrawal(Forfeit(forfeit), faults) for bot, forfeit, faults in rows}

    def withdraw(self, bot: int, withdrawal: Withdrawal, after: Key) -> None:
        """Records a withdrawal, and drops the bot's matches past `after`, except an earlier edition's."""
        with transaction(self._db):
            self.query("INSERT INTO withdrawals VALUES (?, ?, ?)", bot, withdrawal.forfeit, withdrawal.faults)
            self._drop(
                f"SELECT {KEY} FROM seats JOIN matches USING ({KEY}) "
                f"WHERE ({KEY}) > (?, ?, ?) AND bot = ? AND edition = (SELECT edition FROM run)",
                *after,
                bot,
            )

    def drop_after(self, key: Key) -> None:
        with transaction(self._db):
            self._drop(f"SELECT {KEY} FROM matches WHERE ({KEY}) > (?, ?, ?)", *key)

    def _drop(self, keys_query: str, *values: object) -> None:
        keys = self.query(keys_query, *values).fetchall()
        for table in ("seats", "matches"):
            self._db.executemany(f"DELETE FROM {table} WHERE ({KEY}) = (?, ?, ?)", keys)

    def keys(self, after: Key) -> Iterator[Key]:
        """Yields the stored keys past `after`. It reads in pages, so the store may be written meanwhile."""
        sql = f"SELECT {KEY} FROM matches WHERE ({KEY}) > (?, ?, ?) ORDER BY {KEY} LIMIT {_PAGE}"
        while page := self.query(sql, *after).fetchall():
            yield from page
            after = page[-1]

    def results_in_order(
        self, after: Key = BEFORE_ALL
    ) -> Generator[tuple[Key, list[SeatResult]], None, None]:
        """Yields results in schedule order, up to the first missing match. Close it before writing."""
        sql = f"SELECT {KEY}, {_SEAT_COLUMNS} FROM seats WHERE ({KEY}) > (?, ?, ?) ORDER BY {KEY}, seat"
        with contextlib.closing(self.query(sql, *after)) as rows:
            stored = itertools.groupby(rows, lambda row: row[:3])
            for (key, seats), due in zip(stored, self.plan().schedule.keys_after(after), strict=False):
                if key != due:
                    return
                yield key, [_seat_result(row[3:]) for row in seats]

    def played(self, keys: Iterable[Key]) -> Iterator[PlayedMatch]:
        where = f"WHERE ({KEY}) = (?, ?, ?)"
        columns = f"seed, decisions, actions, {'notes' if stored_version(self._db) > 1 else 'NULL'}"
        for key in keys:
            row = self.query(f"SELECT {columns} FROM matches {where}", *key).fetchone()
            if row is None:
                raise InputError(
                    f"Match {self.plan().schedule.number(key)} has not been played. Resume the run."
                )
            seats = self.query(f"SELECT {_SEAT_COLUMNS} FROM seats {where} ORDER BY seat", *key)
            yield PlayedMatch(key, int.from_bytes(row[0]), list(map(_seat_result, seats)), *row[1:])

    def key_of(self, number: int) -> Key:
        """Finds a match by its number in results.csv."""
        schedule = self.plan().schedule
        if not 1 <= number <= len(schedule):
            raise InputError(
                f"{self.folder} has matches 1 to {len(schedule):,}, so there is no match {number}."
            )
        return schedule.key(number)


def _seat_row(seat: SeatResult) -> tuple[object, ...]:
    """Returns the values of `_SEAT_COLUMNS`."""
    outcome = seat.bot, seat.rank, seat.points, seat.forfeit, seat.left_at
    return *outcome, seat.moves, seat.seconds, seat.longest, seat.withdrawn, seat.problem, seat.luck


def _seat_result(row: Sequence[Any]) -> SeatResult:
    """Reads the values of `_SEAT_COLUMNS`."""
    bot, rank, points, forfeit, left_at, moves, seconds, longest, withdrawn, problem, luck = row
    return SeatResult(
        bot=bot,
        rank=rank,
        points=points,
        forfeit=forfeit,
        left_at=left_at,
        moves=moves,
        seconds=seconds,
        longest=longest,
        withdrawn=bool(withdrawn),
        problem=problem,
        luck=luck,
    )
