"""`tables.db`. docs/formats.md describes it."""

from __future__ import annotations

import contextlib
import json
import math
import sqlite3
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
from delve_server.keeping import MatchProgress
from delve_server.refusals import UnavailableError
from delve_tournament.sqlite_errors import is_damaged

FILE = "tables.db"
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"DLVT")
_SHEETS = TypeAdapter(Sheet)

_SCHEMA = f"""
BEGIN;
CREATE TABLE configurations (id TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE tables (
    id TEXT PRIMARY KEY, configuration TEXT NOT NULL REFERENCES configurations, sheet TEXT NOT NULL,
    actions BLOB NOT NULL DEFAULT x'', departures TEXT NOT NULL DEFAULT '[]',
    banks TEXT NOT NULL DEFAULT '[]', touched REAL NOT NULL, settled REAL
);
CREATE INDEX tables_by_settling ON tables (settled);
CREATE INDEX tables_by_configuration ON tables (configuration);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Stored(NamedTuple):
    sheet: Sheet
    configuration_json: str
    progress: MatchProgress
    touched: float
    is_settled: bool


class Store:
    """A write does not wait for the disk, so it is quick enough for the event loop, and yet outlives the
    process. `flush` makes it outlive the machine.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        if not self._path.exists():
            self._path.touch(mode=0o600)
        with self._explaining(), contextlib.ExitStack() as on_failure:
            self._db = sqlite3.connect(self._path, timeout=1.0)
            on_failure.callback(self._db.close)
            is_new = not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            if not is_new and self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{self._path} does not hold tables. Move it, or choose another --tables.")
            if self._db.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise InputError(
                    f"{self._path} was written by a newer Delve Arena. Upgrade, or choose another --tables."
                )
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000;"
                + _SCHEMA * is_new
            )
            on_failure.pop_all()

    def close(self) -> None:
        self._db.close()

    def flush(self) -> None:
        """Any thread may call this."""
        address = f"{self._path.absolute().as_uri()}?mode=rw"
        with self._explaining(), contextlib.closing(sqlite3.connect(address, uri=True)) as db:
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def put(self, sheet: Sheet, configuration: Configuration, now: float) -> None:
        with self._explaining(), self._db as db:
            if not db.execute("SELECT 1 FROM configurations WHERE id = ?", [configuration.id]).fetchone():
                row = configuration.id, json.dumps(configuration.to_json())
                db.execute("INSERT INTO configurations VALUES (?, ?)", row)
            db.execute(
                "INSERT INTO tables (id, configuration, sheet, touched) VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET sheet = excluded.sheet, touched = excluded.touched",
                (sheet.id, configuration.id, json.dumps(asdict(sheet)), now),
            )

    def put_progress(self, by_table: Mapping[str, MatchProgress], now: float) -> None:
        rows = [
            (
                np.array(progress.actions, "<u2").tobytes(),
                json.dumps(progress.departures),
                json.dumps([bank if math.isfinite(bank) else None for bank in progress.banks]),
                now,
                table_id,
            )
            for table_id, progress in by_table.items()
        ]
        with self._explaining(), self._db as db:
            db.executemany(
                "UPDATE tables SET actions = ?, departures = ?, banks = ?, touched = ? WHERE id = ?", rows
            )

    def settle(self, table_id: str, now: float) -> None:
        with self._explaining(), self._db as db:
            db.execute("UPDATE tables SET settled = ? WHERE id = ?", (now, table_id))

    def delete(self, table_id: str) -> None:
        with self._explaining(), self._db as db:
            db.execute("DELETE FROM tables WHERE id = ?", [table_id])

    def prune(self, before: float, most_settled: int) -> None:
        """Deletes the tables that date from before a time, and the oldest settled ones past a count."""
        with self._explaining(), self._db as db:
            db.execute(
                "DELETE FROM tables WHERE settled < ?1 OR (settled IS NULL AND touched < ?1)", [before]
            )
            db.execute(
                "DELETE FROM tables WHERE settled <= "
                "(SELECT settled FROM tables WHERE settled NOTNULL ORDER BY settled DESC LIMIT 1 OFFSET ?)",
                [most_settled],
            )
            db.execute(
                "DELETE FROM configurations "
                "WHERE NOT EXISTS (SELECT 1 FROM tables WHERE configuration = configurations.id)"
            )

    def current(self, since: float) -> list[str]:
        """Returns the ids of the tables that are not settled, or were settled since a time."""
        with self._explaining():
            sql = "SELECT id FROM tables WHERE settled IS NULL OR settled > ?"
            return [row[0] for row in self._db.execute(sql, [since])]

    def get(self, table_id: str) -> Stored | None:
        with self._explaining():
            row = self._db.execute(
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
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if is_damaged(error):
                raise InputError(f"{self._path} is damaged: {error}. Move it away to start afresh.") from None
            raise UnavailableError(f"The server cannot store its tables: {error}. Check its disk.") from None
