"""Tells SQLite's errors apart."""

from __future__ import annotations

import sqlite3


def is_damaged(error: sqlite3.Error) -> bool:
    """Whether the file is at fault, rather than the disk or another process."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
