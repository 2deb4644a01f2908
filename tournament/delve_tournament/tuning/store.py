"""A tuning's `tuning.db`. docs/formats.md describes its tables."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from delve_tournament.plan import Plan
from delve_tournament.runs.stored_plan import plan_from_json, plan_to_json
from delve_tournament.sqlite_files import SqliteFile, stored_version, transaction
from delve_tournament.tuning.generations import Generation, Outcome

FILE = "tuning.db"
_SCHEMA = """
CREATE TABLE tuning (plan TEXT NOT NULL, luck BLOB, budget INTEGER NOT NULL, seconds REAL NOT NULL);
CREATE TABLE folders (hash TEXT PRIMARY KEY, archive BLOB NOT NULL);
CREATE TABLE generations (
    generation INTEGER PRIMARY KEY, candidates TEXT NOT NULL,
    length INTEGER NOT NULL, is_check INTEGER NOT NULL
);
CREATE TABLE matches (
    generation INTEGER, candidate INTEGER, number INTEGER,
    score REAL, luck REAL, faulty INTEGER, problem TEXT,
    PRIMARY KEY (generation, candidate, number)
) WITHOUT ROWID
"""


class TuningStore:
    """A tuning's open database. See `open_store`."""

    def __init__(self, file: SqliteFile, db: sqlite3.Connection) -> None:
        self.folder = file.path.parent
        self._file, self._db = file, db

    def _value(self, sql: str, *values: object) -> Any:
        return self._db.execute(sql, values).fetchone()[0]

    @property
    def holds_tuning(self) -> bool:
        return stored_version(self._db) > 0

    @property
    def matches(self) -> int:
        return int(self._value("SELECT count(*) FROM matches")) if self.holds_tuning else 0

    @property
    def budget(self) -> int:
        return int(self._value("SELECT budget FROM tuning"))

    @property
    def seconds(self) -> float:
        return float(self._value("SELECT seconds FROM tuning"))

    def plan(self) -> Plan:
        def read_archive(digest: str) -> bytes:
            return bytes(self._value("SELECT archive FROM folders WHERE hash = ?", digest))

        plan, luck = self._db.execute("SELECT plan, luck FROM tuning").fetchone()
        return plan_from_json(json.loads(plan), read_archive, luck)

    def generations(self) -> list[Generation]:
        generations = [
            Generation(number, tuple(json.loads(candidates)), length, bool(is_check))
            for number, candidates, length, is_check in self._db.execute(
                "SELECT generation, candidates, length, is_check FROM generations ORDER BY generation"
            )
        ]
        for generation, candidate, number, *outcome in self._db.execute(
            "SELECT generation, candidate, number, score, luck, faulty, problem FROM matches"
        ):
            generations[generation].outcomes[candidate, number] = Outcome(*outcome)
        return generations

    def begin(self, plan: Plan, budget: int) -> None:
        """Starts a tuning, in place of any that the file holds."""
        with transaction(self._db):
            self._file.migrate(self._db)
            for table in ("tuning", "folders", "generations", "matches"):
                self._db.execute(f"DELETE FROM {table}")
            row = json.dumps(plan_to_json(plan)), plan.luck, budget
            self._db.execute("INSERT INTO tuning VALUES (?, ?, ?, 0)", row)
            folders = [(e.snapshot.digest, e.snapshot.archive) for e in plan.entries if e.snapshot]
            self._db.executemany("INSERT OR IGNORE INTO folders VALUES (?, ?)", folders)

    def raise_budget(self, budget: int) -> None:
        """Drops the check, if there is one, since the search will go on."""
        with transaction(self._db):
            self._db.execute("UPDATE tuning SET budget = ?", (budget,))
            checks = "SELECT generation FROM generations WHERE is_check"
            self._db.execute(f"DELETE FROM matches WHERE generation IN ({checks})")
            self._db.execute("DELETE FROM generations WHERE is_check")

    def add_generation(self, generation: Generation) -> None:
        row = generation.number, json.dumps(generation.candidates), generation.length, generation.is_check
        with transaction(self._db):
            self._db.execute("INSERT INTO generations VALUES (?, ?, ?, ?)", row)

    def put(
        self, generation: Generation, outcomes: Mapping[tuple[int, int], Outcome], seconds: float
    ) -> None:
        """Stores outcomes, in place of any for the same matches. Adds to the time played."""
        rows = [(generation.number, *place, *outcome) for place, outcome in outcomes.items()]
        with transaction(self._db):
            self._db.executemany("INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            self._db.execute("UPDATE tuning SET seconds = seconds + ?", (seconds,))
        generation.outcomes.update(outcomes)


@contextlib.contextmanager
def open_store(folder: Path) -> Iterator[TuningStore]:
    """Yields the store of a folder that the caller has claimed, and explains SQLite's errors."""
    file = SqliteFile(
        path=folder / FILE,
        contents="a tuning",
        application_id=b"DLVO",
        schema=_SCHEMA,
        if_damaged=f"Check that {folder} is a tuning's folder, or restore it from a copy.",
        if_failing=f"The matches stored so far are safe. Make room, then go on with --out {folder} --resume.",
    )
    with contextlib.closing(file.connect("rwc")) as db, file.explaining():
        yield TuningStore(file, db)
