"""The end of what each version has printed, with its faults."""

from __future__ import annotations

import time
from collections.abc import Mapping

from delve_arena.v1 import league_pb2 as pb
from delve_games.text_files import MEGABYTE
from delve_hub.league.folder import League

MAX_LOG_BYTES = MEGABYTE // 4
_IS_KEPT = f"SELECT status != {pb.Version.STATUS_REMOVED} FROM versions WHERE id = ?"
"""A job may end after its bot's author was removed. What the bot printed is then dropped."""


def add_logs(league: League, output: Mapping[int, str]) -> None:
    with league.db.transaction() as db:
        for version, text in output.items():
            if text and league.db.value(_IS_KEPT, version):
                whole = (log_of(league, version) + text).encode(errors="replace")[-MAX_LOG_BYTES:]
                db.execute("REPLACE INTO logs VALUES (?, ?, ?)", (version, time.time(), whole))


def log_of(league: League, version: int) -> str:
    text: bytes = league.db.value("SELECT text FROM logs WHERE version = ?", version) or b""
    return text.decode(errors="ignore")


def prune(league: League, kept_bytes: float) -> None:
    """Deletes the logs that were written to longest ago, until the rest fit in `kept_bytes`."""
    sizes = "SELECT version, sum(length(text)) OVER (ORDER BY time DESC) AS size FROM logs"
    sql = f"DELETE FROM logs WHERE version IN (SELECT version FROM ({sizes}) WHERE size > ?)"
    league.db.write(sql, kept_bytes)
