"""A run's `results.db`. docs/formats.md describes its tables."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from delve_games.errors import InputError
from delve_games.results import Forfeit
from delve_runner.matches.fixtures import Key, PlayedMatch
from delve_tournament.plan import Plan
from delve_tournament.runs.blocks import Block, Records, keys_of, read_records
from delve_tournament.runs.old_tables import old_blocks
from delve_tournament.runs.stored_plan import plan_from_json, plan_to_json
from delve_tournament.runs.views import VIEWS
from delve_tournament.schedule import is_after, is_among
from delve_tournament.sqlite_files import SqliteFile, stored_version, transaction

FILE = "results.db"
ALL_ROUNDS = range(2**62)
_PAGE = 16_384
"""About how many matches are read at once."""

_BLOCK_COLUMNS = ", ".join(Block._fields)
_IN_ROUNDS = "last_round >= ? AND first_round < ?"
_BLOCKS = """
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY, edition INTEGER, first_round INTEGER, last_round INTEGER, matches INTEGER,
    packed BLOB, problems TEXT, replays BLOB
);
CREATE INDEX blocks_by_round ON blocks (last_round, first_round, matches)
"""
_SCHEMA = f"""
CREATE TABLE run (plan TEXT NOT NULL, edition INTEGER NOT NULL, seconds REAL NOT NULL, luck BLOB);
CREATE TABLE folders (hash TEXT PRIMARY KEY, archive BLOB NOT NULL);
CREATE TABLE withdrawals (bot INTEGER PRIMARY KEY, forfeit INTEGER, faults INTEGER);
{_BLOCKS};
{VIEWS};
INSERT INTO run VALUES ('', 0, 0, NULL)
"""
_MIGRATIONS = ["ALTER TABLE matches ADD COLUMN notes BLOB", _BLOCKS]
"""These only add a column and a table. The rest of a migration is done by `save_plan`, which adds the plan's
newer keys, and by `_writing`, which moves the matches from the old tables into blocks."""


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
            page_bytes=32_768,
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
    def _has_old_tables(self) -> bool:
        return stored_version(self._db) in (1, 2)

    @property
    def matches(self) -> int:
        counted = "count(*) FROM matches" if self._has_old_tables else "sum(matches) FROM blocks"
        return int(self.value(f"SELECT {counted}") or 0)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        """A transaction, which first brings an empty or older file to the newest version."""
        with transaction(self._db):
            has_old_tables = self._has_old_tables
            self._file.migrate(self._db)
            if has_old_tables:
                with self._decoding():
                    for edition, block in old_blocks(self._db, ALL_ROUNDS):
                        self._insert([block], edition)
                for statement in ("DROP TABLE matches", "DROP TABLE seats", *VIEWS.split(";")):
                    self.query(statement)
            yield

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
        with self._writing():
            text = json.dumps(plan_to_json(plan))
            self.query("UPDATE run SET plan = ?, edition = ?, luck = ?", text, len(plan.entries), plan.luck)
            folders = [(e.snapshot.digest, e.snapshot.archive) for e in plan.entries if e.snapshot]
            self._db.executemany("INSERT OR IGNORE INTO folders VALUES (?, ?)", folders)
        self._plan = plan

    def add(self, chunks: Iterable[Sequence[Block]], seconds: float) -> int:
        """Stores the matches that are not stored yet, and returns their number. Adds to the time played.

        Each chunk's blocks are as `encode` returns them. All are written in one transaction.
        """
        added = 0
        with self._writing():
            edition = self.value("SELECT edition FROM run")
            for blocks in filter(None, chunks):
                new = self._without_stored(blocks)
                self._insert(new, edition)
                added += sum(block.matches for block in new)
            self.query("UPDATE run SET seconds = seconds + ?", seconds)
        return added

    def _without_stored(self, blocks: Sequence[Block]) -> Sequence[Block]:
        stored = keys_of(self._unordered(range(blocks[0].first_round, blocks[-1].last_round + 1)))
        keys = keys_of(read_records((block.packed for block in blocks), self.plan().configuration.seats))
        if not is_among(keys, stored).any():
            return blocks
        return [new for block in blocks for new in block.select(~is_among(keys_of(block.records), stored))]

    def _insert(self, blocks: Iterable[Block], edition: int) -> None:
        sql = f"INSERT INTO blocks (edition, {_BLOCK_COLUMNS}) VALUES (?{', ?' * len(Block._fields)})"
        self._db.executemany(sql, [(edition, *block) for block in blocks])

    def withdrawals(self) -> dict[int, Withdrawal]:
        rows = self.query("SELECT bot, forfeit, faults FROM withdrawals")
        return {bot: Withdrawal(Forfeit(forfeit), faults) for bot, forfeit, faults in rows}

    def withdraw(self, bot: int, withdrawal: Withdrawal, after: Key) -> None:
        """Records a withdrawal, and drops the bot's matches past `after`, except an earlier edition's."""
        with self._writing():
            self.query("INSERT INTO withdrawals VALUES (?, ?, ?)", bot, withdrawal.forfeit, withdrawal.faults)
            edition = self.value("SELECT edition FROM run")
            self._drop(after, edition, lambda records: (records["seats"]["bot"] == bot).any(axis=1))

    def drop_after(self, key: Key) -> None:
        with self._writing():
            self._drop(key, 0, lambda records: np.ones(len(records), bool))

    def _drop(self, after: Key, first_edition: int, choose: Callable[[Records], NDArray[np.bool_]]) -> None:
        sql = "SELECT id, edition FROM blocks WHERE last_round >= ? AND edition >= ?"
        for number, edition in self.query(sql, after[0], first_edition).fetchall():
            block = Block(*self.query(f"SELECT {_BLOCK_COLUMNS} FROM blocks WHERE id = ?", number).fetchone())
            if (dropped := is_after(keys_of(block.records), after) & choose(block.records)).any():
                self.query("DELETE FROM blocks WHERE id = ?", number)
                self._insert(block.select(~dropped), edition)

    def _blocks(self, rounds: range) -> Iterator[Block]:
        """Yields the blocks that may hold matches of these rounds."""
        if self._has_old_tables:
            return (block for _, block in old_blocks(self._db, rounds))
        sql = f"SELECT {_BLOCK_COLUMNS} FROM blocks WHERE {_IN_ROUNDS}"
        return itertools.starmap(Block, self.query(sql, rounds.start, rounds.stop))

    def _unordered(self, rounds: range) -> Records:
        """Returns the records of `_blocks`, without reading their replays."""
        seats = self.plan().configuration.seats
        with self._decoding():
            if self._has_old_tables:
                return read_records((block.packed for block in self._blocks(rounds)), seats)
            rows = self.query(f"SELECT packed FROM blocks WHERE {_IN_ROUNDS}", rounds.start, rounds.stop)
            return read_records((packed for (packed,) in rows), seats)

    @contextlib.contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (ArithmeticError, AttributeError, TypeError, ValueError, zlib.error):
            raise InputError(f"{FILE} is damaged: a match cannot be read. {self._file.if_damaged}") from None

    def records(self, rounds: range = ALL_ROUNDS) -> Records:
        """Returns the stored matches of these rounds, in schedule order."""
        records = self._unordered(rounds)
        keys = keys_of(records)
        order = np.lexsort(keys.T[::-1])
        return records.take(order[slice(*keys[order, 0].searchsorted([rounds.start, rounds.stop]))])

    def pages(self, rounds: range = ALL_ROUNDS) -> Iterator[Records]:
        """Yields `records` a few whole rounds at a time. The store may be written between two pages."""
        last = "max(round) FROM matches" if self._has_old_tables else "max(last_round) FROM blocks"
        stop = min(rounds.stop, (self.value(f"SELECT {last}") or 0) + 1)
        step = max(_PAGE // self.plan().schedule.matches_per_round, 1)
        for first in range(max(rounds.start, 0), stop, step):
            yield self.records(range(first, min(first + step, stop)))

    def keys(self, after: Key) -> Iterator[Key]:
        """Yields the stored keys past `after`, in schedule order."""
        for page in self.pages(range(after[0], ALL_ROUNDS.stop)):
            keys = keys_of(page)
            yield from map(tuple, keys[is_after(keys, after)].tolist())

    def pages_in_order(self, done: int = 0, rounds: range = ALL_ROUNDS) -> Iterator[Records]:
        """Yields the matches of `rounds` that follow the schedule's first `done`, up to a missing one."""
        schedule = self.plan().schedule
        for page in self.pages(rounds[done // schedule.matches_per_round :]):
            keys = keys_of(page)
            first = np.count_nonzero(~is_after(keys, schedule.key(done))) if done else 0
            due = schedule.keys(range(done, done + len(page) - first))
            is_due = (keys[first : first + len(due)] == due).all(axis=1)
            count = len(due) if is_due.all() else int(is_due.argmin())
            if count:
                yield page[first : first + count]
            if not count or first + count < len(page):
                return
            done += count

    def played(self, keys: Iterable[Key]) -> Iterator[PlayedMatch]:
        """Yields these matches. It reads many at once, which is quickest if they are in schedule order."""
        remaining = iter(keys)
        while wanted := list(itertools.islice(remaining, _PAGE // 4)):
            array, found = np.array(wanted), dict[Key, PlayedMatch]()
            with self._decoding():
                for block in self._blocks(range(min(wanted)[0], max(wanted)[0] + 1)):
                    found |= {m.key: m for m in block.played(is_among(keys_of(block.records), array))}
            for key in wanted:
                if key not in found:
                    number = self.plan().schedule.number(key)
                    raise InputError(f"Match {number} has not been played. Resume the run.")
                yield found[key]

    def key_of(self, number: int) -> Key:
        """Finds a match by its number in results.csv."""
        schedule = self.plan().schedule
        if not 1 <= number <= len(schedule):
            raise InputError(
                f"{self.folder} has matches 1 to {len(schedule):,}, so there is no match {number}."
            )
        return schedule.key(number)
