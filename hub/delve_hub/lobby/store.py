"""`tables.db`. docs/formats.md describes it."""

from __future__ import annotations

import contextlib
import json
import math
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.results import Departure, Forfeit
from delve_hub.lobby.table import Sheet
from delve_server.persistence import MatchProgress
from delve_server.refusals import UnavailableError
from delve_tournament.sqlite_errors import is_damaged

FILE = "tables.db"
VERSION = 2
_APPLICATION_ID = int.from_bytes(b"DLVT")
_SHEETS = TypeAdapter(Sheet)

_UPGRADES = (
    f"""
CREATE TABLE configurations (id TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE tables (
    id TEXT PRIMARY KEY, configuration TEXT NOT NULL REFERENCES configurations, sheet TEXT NOT NULL,
    actions BLOB NOT NULL DEFAULT x'', departures TEXT NOT NULL DEFAULT '[]',
    banks TEXT NOT NULL DEFAULT '[]', touched REAL NOT NULL, settled REAL
);
CREATE INDEX tables_by_settling ON tables (settled);
CREATE INDEX tables_by_configuration ON tables (configuration);
PRAGMA application_id = {_APPLICATION_ID};
""",
    # Version 1 gave `touched` by the calendar, and served its page on port 8080 when it could.
    """
UPDATE tables SET touched = 0;
CREATE TABLE server (uptime REAL NOT NULL, web_port INTEGER);
INSERT INTO server VALUES (0, (SELECT 8080 FROM tables));
""",
)
"""Each takes a file from the version that is its index to the next. An empty file has version 0."""


class Stored(NamedTuple):
    sheet: Sheet
    configuration_json: str
    progress: MatchProgress
    touched: float
    is_settled: bool


class Store:
    """The tables on disk. Any thread may use it, and a write returns only once the disk has it.

    It has one connection. In SQLite up to 3.51.2, two that write or checkpoint at once can damage the file.
    """

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / FILE, threading.Lock()
        if not self._path.exists():
            self._path.touch(mode=0o600)
        with self._explaining(), contextlib.ExitStack() as on_failure:
            self._db = sqlite3.connect(self._path, timeout=1.0, check_same_thread=False)
            on_failure.callback(self._db.close)
            is_new = not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            if not is_new and self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{self._path} does not hold tables. Move it, or choose another --tables.")
            if (found := self._db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise InputError(
                    f"{self._path} was written by a newer Delve Arena. Upgrade, or choose another --tables."
                )
            # On macOS, only `fullfsync` reaches past the drive's own cache.
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            )
            if upgrades := "".join(_UPGRADES[found:]):
                self._db.executescript(f"BEGIN; {upgrades} PRAGMA user_version = {VERSION}; COMMIT;")
            on_failure.pop_all()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def uptime(self) -> float:
        """After a crash, a table may have been touched later than the uptime that was last stored."""
        with self._transaction() as db:
            sql = "SELECT max(uptime, (SELECT coalesce(max(touched), 0) FROM tables)) FROM server"
            return float(db.execute(sql).fetchone()[0])

    def put_uptime(self, seconds: float) -> None:
        with self._transaction() as db:
            db.execute("UPDATE server SET uptime = max(uptime, ?)", [seconds])

    def web_port(self) -> int | None:
        """Returns the port on which the page of these tables was last served, if it has had one."""
        with self._transaction() as db:
            port: int | None = db.execute("SELECT web_port FROM server").fetchone()[0]
            return port

    def put_web_port(self, port: int) -> None:
        with self._transaction() as db:
            db.execute("UPDATE server SET web_port = ?", [port])

    def put(self, sheet: Sheet, configuration: Configuration, uptime: float) -> None:
        with self._transaction() as db:
            if not db.execute("SELECT 1 FROM configurations WHERE id = ?", [configuration.id]).fetchone():
                row = configuration.id, json.dumps(configuration.to_json())
                db.execute("INSERT INTO configurations VALUES (?, ?)", row)
            db.execute(
                "INSERT INTO tables (id, configuration, sheet, touched) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET sheet = excluded.sheet, touched = excluded.touched",
                (sheet.id, configuration.id, json.dumps(asdict(sheet)), uptime),
            )

    def put_progress(self, by_table: Mapping[str, MatchProgress], uptime: float) -> None:
        rows = [
            (
                np.array(progress.actions, "<u2").tobytes(),
                json.dumps(progress.departures),
                json.dumps([bank if math.isfinite(bank) else None for bank in progress.banks]),
                uptime,
                table_id,
            )
            for table_id, progress in by_table.items()
        ]
        with self._transaction() as db:
            db.executemany(
                "UPDATE tables SET actions = ?, departures = ?, banks = ?, touched = ? WHERE id = ?", rows
            )

    def settle(self, table_id: str, now: float) -> None:
        with self._transaction() as db:
            db.execute("UPDATE tables SET settled = ? WHERE id = ?", (now, table_id))

    def delete(self, *table_ids: str) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM tables WHERE id = ?", zip(table_ids))
            db.execute(
                "DELETE FROM configurations "
                "WHERE NOT EXISTS (SELECT 1 FROM tables WHERE configuration = configurations.id)"
            )

    def prune(self, before: float, most: int) -> list[str]:
        """Deletes and returns the settled tables that ended before an uptime, or are past a count."""
        with self._transaction() as db:
            sql = "SELECT id, touched FROM tables WHERE settled NOTNULL ORDER BY touched DESC, settled DESC"
            rows = db.execute(sql).fetchall()
        old = [table_id for rank, (table_id, ended) in enumerate(rows) if ended < before or rank >= most]
        self.delete(*old)
        return old

    def current(self, since: float) -> list[str]:
        """Returns the ids of the tables that are not settled, or were settled since a time."""
        with self._transaction() as db:
            sql = "SELECT id FROM tables WHERE settled IS NULL OR settled > ?"
            return [row[0] for row in db.execute(sql, [since])]

    def get(self, table_id: str) -> Stored | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT sheet, json, actions, departures, banks, touched, settled FROM tables "
                "JOIN configurations ON configurations.id = configuration WHERE tables.id = ?",
                [table_id],
            ).fetchone()
        if row is None:
            return None
        sheet, configuration, actions, departures, banks, touched, settled = row
        try:
            progress = MatchProgress(
                tuple(np.frombuffer(actions, "<u2").tolist()),
                tuple(Departure(at, seat, Forfeit(why)) for at, seat, why in json.loads(departures)),
                tuple(math.inf if bank is None else bank for bank in json.loads(banks)),
            )
            return Stored(_SHEETS.validate_json(sheet), configuration, progress, touched, settled is not None)
        except (ValueError, TypeError):
            raise InputError("What is stored about this table is damaged.") from None

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining(), self._db as db:
            yield db

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if is_damaged(error):
                raise InputError(f"{self._path} is damaged: {error}. Move it away to start afresh.") from None
            raise UnavailableError(f"The server cannot store its tables: {error}. Check its disk.") from None
