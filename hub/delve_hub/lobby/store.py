"""Reads and writes the Lobby's `tables.db`, which docs/formats.md describes."""

from __future__ import annotations

import contextlib
import json
import math
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from delve_games.action_bytes import actions_from, bytes_of
from delve_games.errors import DelveError, InputError
from delve_games.game import Configuration
from delve_games.results import Departure, Forfeit
from delve_hub.lobby.table import Bot, Chair, Challenge, TableRecord
from delve_server.clock import Clock
from delve_server.persistence import MatchProgress
from delve_tournament.sqlite_files import SqliteFile, erase_deleted, transaction

_VERSION_1 = """
CREATE TABLE configurations (id TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE tables (
    id TEXT PRIMARY KEY, configuration TEXT NOT NULL REFERENCES configurations, sheet TEXT NOT NULL,
    actions BLOB NOT NULL DEFAULT x'', departures TEXT NOT NULL DEFAULT '[]',
    banks TEXT NOT NULL DEFAULT '[]', touched REAL NOT NULL, settled REAL
);
CREATE INDEX tables_by_settling ON tables (settled);
CREATE INDEX tables_by_configuration ON tables (configuration);
"""
# Version 1 gave `touched` by the calendar, and served its page on port 8080 when it could.
_TO_VERSION_2 = """
UPDATE tables SET touched = 0;
ALTER TABLE tables ADD COLUMN take_backs TEXT NOT NULL DEFAULT '[]';
CREATE TABLE server (uptime REAL NOT NULL, web_port INTEGER);
INSERT INTO server VALUES (0, (SELECT 8080 FROM tables));
"""
_PRUNED_AT_ONCE = 100
"""Moves wait for a deletion, so a long one is cut into short transactions."""


class StoredTable(NamedTuple):
    """A row of `tables`, with its configuration."""

    record: TableRecord
    configuration_json: str
    progress: MatchProgress
    touched: float
    is_settled: bool


class Store:
    """The tables on disk. Any thread may use it, and a write returns only once the disk has it.

    It has one connection. In SQLite up to 3.51.2, two that write or checkpoint at once can damage the file.
    """

    def __init__(self, folder: Path) -> None:
        self._file = SqliteFile(
            path=folder / "tables.db",
            contents="tables",
            application_id=b"DLVT",
            schema=_VERSION_1 + _TO_VERSION_2,
            migrations=[_TO_VERSION_2],
            if_damaged=f"Move it out of {folder} to start afresh, or choose another --tables.",
            if_failing="The server cannot store its tables. Check its disk.",
        )
        self._db, self._lock = self._file.connect("rwc", wait_seconds=1.0), threading.Lock()
        try:
            with self._connection() as db, transaction(db):
                self._file.migrate(db)
        except DelveError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def uptime(self) -> float:
        """Returns the stored uptime, or the latest `touched`, which can be later after a crash."""
        with self._connection() as db:
            sql = "SELECT max(uptime, (SELECT coalesce(max(touched), 0) FROM tables)) FROM server"
            return float(db.execute(sql).fetchone()[0])

    def put_uptime(self, seconds: float) -> None:
        with self._connection() as db:
            db.execute("UPDATE server SET uptime = max(uptime, ?)", [seconds])

    def web_port(self) -> int | None:
        """Returns the port on which the page of these tables was last served, if it has had one."""
        with self._connection() as db:
            port: int | None = db.execute("SELECT web_port FROM server").fetchone()[0]
            return port

    def put_web_port(self, port: int) -> None:
        with self._connection() as db:
            db.execute("UPDATE server SET web_port = ?", [port])

    def put(
        self,
        record: TableRecord,
        configuration: Configuration,
        uptime: float,
        first_actions: Sequence[int] = (),
    ) -> None:
        """Stores a table's record. `first_actions` count only if the table is new."""
        with self._connection() as db, transaction(db):
            if not db.execute("SELECT 1 FROM configurations WHERE id = ?", [configuration.id]).fetchone():
                row = configuration.id, json.dumps(configuration.to_json())
                db.execute("INSERT INTO configurations VALUES (?, ?)", row)
            db.execute(
                "INSERT INTO tables (id, configuration, sheet, actions, touched) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET sheet = excluded.sheet, touched = excluded.touched",
                (record.id, configuration.id, json.dumps(_to_sheet(record)), bytes_of(first_actions), uptime),
            )

    def put_progress(self, by_table: Mapping[str, MatchProgress], uptime: float) -> None:
        rows = [
            (
                bytes_of(progress.actions),
                json.dumps([[left.decision, left.seat, left.forfeit] for left in progress.departures]),
                json.dumps([bank if math.isfinite(bank) else None for bank in progress.banks]),
                json.dumps(progress.take_backs),
                uptime,
                table_id,
            )
            for table_id, progress in by_table.items()
        ]
        with self._connection() as db, transaction(db):
            db.executemany(
                "UPDATE tables SET actions = ?, departures = ?, banks = ?, take_backs = ?, touched = ? "
                "WHERE id = ?",
                rows,
            )

    def settle(self, table_id: str, now: float) -> None:
        with self._connection() as db:
            db.execute("UPDATE tables SET settled = ? WHERE id = ?", (now, table_id))

    def delete(self, *table_ids: str) -> None:
        with self._connection() as db, transaction(db):
            db.executemany("DELETE FROM tables WHERE id = ?", zip(table_ids))
            db.execute(
                "DELETE FROM configurations "
                "WHERE NOT EXISTS (SELECT 1 FROM tables WHERE configuration = configurations.id)"
            )

    def erase_tables_of(self, versions: Collection[int]) -> bool:
        """Deletes the tables at which these league bots sat, with no trace. Returns False if one is left."""
        sql = (
            "SELECT tables.id, json_extract(value, '$.bot.version') FROM tables, json_each(sheet, '$.chairs')"
        )
        with self._connection() as db:
            seated = db.execute(f"{sql} WHERE json_valid(sheet)").fetchall()
        self.delete(*(table_id for table_id, version in seated if version in versions))
        with self._connection() as db:
            return erase_deleted(db)

    def prune(self, before: float, most: int) -> list[str]:
        """Deletes settled tables that ended before an uptime or are not the latest `most`. Returns ids."""
        with self._connection() as db:
            sql = "SELECT id, touched FROM tables WHERE settled NOTNULL ORDER BY touched DESC, settled DESC"
            rows = db.execute(sql).fetchall()
        old = [table_id for rank, (table_id, ended) in enumerate(rows) if ended < before or rank >= most]
        for first in range(0, len(old), _PRUNED_AT_ONCE):
            self.delete(*old[first : first + _PRUNED_AT_ONCE])
        return old

    def recent(self, since: float) -> list[str]:
        """Returns the ids of the tables that are not settled, or were settled since a time."""
        with self._connection() as db:
            sql = "SELECT id FROM tables WHERE settled IS NULL OR settled > ?"
            return [row[0] for row in db.execute(sql, [since])]

    def get(self, table_id: str) -> StoredTable | None:
        with self._connection() as db:
            row = db.execute(
                "SELECT sheet, json, actions, departures, banks, take_backs, touched, settled FROM tables "
                "JOIN configurations ON configurations.id = configuration WHERE tables.id = ?",
                [table_id],
            ).fetchone()
        if row is None:
            return None
        sheet, configuration, actions, departures, banks, take_backs, touched, settled = row
        try:
            progress = MatchProgress(
                tuple(actions_from(actions).tolist()),
                tuple(Departure(at, seat, Forfeit(why)) for at, seat, why in json.loads(departures)),
                tuple(math.inf if bank is None else bank for bank in json.loads(banks)),
                tuple(map(int, json.loads(take_backs))),
            )
            record = _from_sheet(json.loads(sheet))
        except (ValueError, TypeError, LookupError):
            raise InputError("What is stored about this table is damaged.") from None
        return StoredTable(record, configuration, progress, touched, settled is not None)

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._file.explaining():
            yield self._db


def _to_sheet(record: TableRecord) -> dict[str, Any]:
    """Returns the JSON of the column `sheet`. Its keys are the file's format, and must not change."""
    clock, challenge = record.clock, record.challenge
    return {
        "id": record.id,
        "match_id": record.match_id,
        "seed": record.seed,
        "clock": {"move": clock.move, "bank": clock.bank, "increment": clock.increment},
        "chairs": [
            {
                "name": chair.name,
                "bot": chair.bot and {"name": chair.bot.name, "version": chair.bot.version},
                "code": chair.code,
                "token_hash": chair.token_hash,
                "character": chair.character,
            }
            for chair in record.chairs
        ],
        "host": record.host,
        "address": record.address,
        "challenge": challenge and {"person": challenge.person, "ladder": challenge.ladder},
        "is_custom": record.is_custom,
        "hints": record.hints,
        "is_seeded": record.is_seeded,
        "is_played_on": record.is_played_on,
        "rematch_of": record.rematch_of,
        **({"mistake": record.mistake} if record.mistake else {}),
    }


def _from_sheet(sheet: Any) -> TableRecord:
    """The keys that version 1 did not have may be missing."""
    clock, challenge, chairs = sheet["clock"], sheet["challenge"], []
    for chair in sheet["chairs"]:
        bot = chair["bot"] and Bot(name=chair["bot"]["name"], version=chair["bot"]["version"])
        chairs.append(
            Chair(chair["name"], bot, chair["code"], chair["token_hash"], chair.get("character", ""))
        )
    return TableRecord(
        id=sheet["id"],
        match_id=sheet["match_id"],
        seed=sheet["seed"],
        clock=Clock(move=clock["move"], bank=clock["bank"], increment=clock["increment"]),
        chairs=tuple(chairs),
        host=sheet["host"],
        address=sheet["address"],
        challenge=challenge and Challenge(person=challenge["person"], ladder=challenge["ladder"]),
        is_custom=sheet["is_custom"],
        hints=sheet["hints"],
        is_seeded=sheet["is_seeded"],
        is_played_on=sheet.get("is_played_on", False),
        rematch_of=sheet.get("rematch_of"),
        mistake=sheet.get("mistake"),
    )
