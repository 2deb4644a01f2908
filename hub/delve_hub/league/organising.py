"""What an organiser can do to a season. All of it but `reopen` is safe while a server runs the league."""

from __future__ import annotations

import contextlib
import shutil
from pathlib import Path

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_hub.league import authors
from delve_hub.league.database import DATABASE, copy_database
from delve_hub.league.folder import League
from delve_hub.league.rules import RULES
from delve_hub.league.standings import rate


def disqualify(league: League, name: str, *, undo: bool = False) -> None:
    """Their bots leave the standings, and their matches no longer count for anyone, even in the finals."""
    with league.db.transaction() as db:
        db.execute(
            "UPDATE authors SET is_disqualified = ? WHERE id = ?", [not undo, authors.named(league, name)]
        )
    for ladder in league.ladders:
        rate(league, ladder, in_finals=league.season == pb.SEASON_CLOSED)


def close(league: League, seconds: float | None = None) -> None:
    """Ends the uploads. The server then plays finals of this length, and freezes the standings."""
    if seconds == 0:
        raise InputError("The finals need some time. Give a --budget such as 10m.")
    if league.season == pb.SEASON_CLOSED:
        raise InputError("The season is closed already, and its standings are frozen.")
    with league.db.transaction() as db:
        db.execute("UPDATE season SET budget = ?", [seconds or league.rules.finals_time])


def reopen(league: League) -> None:
    """Takes uploads again. The ladders go on from where they were, and the finals will be played afresh."""
    if league.rules.is_past_deadline:
        raise InputError(f"The deadline in {league.folder / RULES} has passed. Move it, or remove it.")
    with league.held(), league.db.transaction() as db:
        db.execute("UPDATE season SET stage = ?, budget = NULL, spent = 0, passes = 0", [pb.SEASON_OPEN])
        db.execute("DELETE FROM heats")
        for table in ("tallies", "records", "ratings"):
            db.execute(f"DELETE FROM {table} WHERE in_finals")


def back_up(league: League, folder: Path) -> None:
    """Makes a copy that is itself a league's folder, with any tables that people have open."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Give a new folder for the backup.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copy(league.folder / RULES, folder)
    # The league's own comes last, so that a copy that is cut short is not taken for a league.
    for source in sorted(league.folder.glob("*.db"), key=lambda path: path.name == DATABASE):
        unfinished = folder / f"{source.name}.part"
        with contextlib.ExitStack() as stack:
            stack.callback(unfinished.unlink, missing_ok=True)
            copy_database(source, unfinished)
            unfinished.replace(folder / source.name)
