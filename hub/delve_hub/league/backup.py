"""Copies one moment of a league's folder, and verifies the copy. It holds up no writer."""

from __future__ import annotations

import contextlib
import datetime
import json
import sqlite3
import zlib
from pathlib import Path

from delve_games.errors import DelveError, InputError
from delve_games.files import replacing, sync
from delve_hub.league import audit
from delve_hub.league.database import DATABASE
from delve_hub.league.folder import League
from delve_hub.league.rules import RULES
from delve_server.refusals import UnavailableError
from delve_tournament.sqlite_files import WAIT_SECONDS, is_damaged

_CHANGED_ARCHIVES = """
SELECT 'the upload of ' || bot || ' v' || number || ' has changed' FROM uploads JOIN versions ON id = version
    WHERE upload_crc IS NOT crc32(CAST(coalesce(archive, '') AS BLOB))
UNION ALL
SELECT 'the build of ' || bot || ' v' || number || ' has changed' FROM builds JOIN versions ON id = version
    WHERE build_crc IS NOT crc32(CAST(coalesce(archive, '') AS BLOB))
"""
_UNREADABLE_JSON = """
SELECT 'the rules of a ladder cannot be read' FROM ladders
    WHERE NOT (is_json(CAST(wanted AS BLOB)) AND is_json(CAST(configuration AS BLOB)))
UNION ALL
SELECT 'a manifest cannot be read' FROM versions WHERE NOT is_json(CAST(manifest AS BLOB))
UNION ALL
SELECT 'the result of match ' || id || ' cannot be read' FROM matches WHERE NOT is_json(CAST(seats AS BLOB))
"""
_BROKEN_REFERENCES = """
SELECT 'a row of ' || "table" || ' refers to one that ' || parent || ' lacks' FROM pragma_foreign_key_check
    WHERE "table" != 'challenges'  -- A person with no result yet can be deleted during their first match.
"""


def back_up(league: League, folder: Path) -> None:
    """Makes a copy that is itself a league's folder, with any tables that people have open.

    It is on the disk when this returns.

    Raises:
        DelveError: if a database is damaged, or the copy cannot be written. No file is then left in `folder`.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Give a new folder for the backup.")
    rules = (league.folder / RULES).read_bytes()
    # The league's own database comes last, so that a copy that is cut short is not taken for a league.
    sources = sorted(league.folder.glob("*.db"), key=lambda path: path.name == DATABASE)
    try:
        with contextlib.ExitStack() as on_failure:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            on_failure.callback(_remove_copies, folder, [RULES, *(source.name for source in sources)])
            with replacing(folder / RULES) as file:
                file.write(rules)
            for source in sources:
                _copy(source, folder / source.name)
            sync(folder.resolve().parent)
            on_failure.pop_all()
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise DelveError(
            f"Cannot write the backup in {folder}: {reason}. The league is unchanged. "
            "Make room on that disk, or choose another folder."
        ) from None
    with contextlib.suppress(UnavailableError):  # The copy is good, even if the league's own disk is full.
        audit.record(league, "backup", str(folder.resolve()))


def last_backup(league: League) -> tuple[datetime.datetime, str] | None:
    """Returns the time and the folder of the last backup that passed its checks."""
    sql = "SELECT time, details FROM audit WHERE action = 'backup' ORDER BY id DESC LIMIT 1"
    found = ((datetime.datetime.fromtimestamp(time, datetime.UTC), to) for time, to in league.db.rows(sql))
    return next(found, None)


def _copy(source: Path, path: Path) -> None:
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.touch(mode=0o600, exist_ok=False)
    try:
        with contextlib.closing(sqlite3.connect(unfinished)) as copy:
            with contextlib.closing(_open(source)) as original:
                original.backup(copy)
            damage = _find_damage(copy, is_league=source.name == DATABASE)
    except sqlite3.DatabaseError as error:
        # SQLITE_ERROR is a table or a column that has gone missing.
        if not (is_damaged(error) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR):
            raise
        damage = str(error)
    except UnicodeDecodeError:  # SQLite's message quotes the damaged schema.
        damage = "its schema cannot be read"
    if damage:
        raise DelveError(
            f"{source} is damaged ({' '.join(damage.split())[:200]}), so no backup was made. "
            "Keep your earlier backups, and go back to the last of them."
        )
    sync(unfinished)
    unfinished.replace(path)
    sync(path.parent)


def _open(source: Path) -> sqlite3.Connection:
    try:
        return sqlite3.connect(f"{source.absolute().as_uri()}?mode=rw", uri=True, timeout=WAIT_SECONDS)
    except sqlite3.OperationalError as error:
        raise DelveError(f"Cannot read {source}: {error}. Check the file's owner.") from None


def _find_damage(copy: sqlite3.Connection, *, is_league: bool) -> str | None:
    """SQLite checks its structure, but not the values in it, so the archives and the JSON are checked too."""
    copy.text_factory = lambda data: data.decode(errors="replace")
    copy.create_function("crc32", 1, zlib.crc32)
    copy.create_function("is_json", 1, _is_json)
    checks = ["SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'"]
    if is_league:
        checks += [_BROKEN_REFERENCES, _UNREADABLE_JSON, _CHANGED_ARCHIVES]
    return next((str(rows[0][0]) for sql in checks if (rows := copy.execute(sql).fetchall())), None)


def _is_json(data: bytes | None) -> bool:
    try:
        json.loads(data or b"")
    except ValueError:
        return False
    return True


def _remove_copies(folder: Path, names: list[str]) -> None:
    for name in names:
        for suffix in ("", ".part", ".part-journal", ".part-wal", ".part-shm"):
            (folder / f"{name}{suffix}").unlink(missing_ok=True)
