"""What an organiser can do to a season. All of it but `reopen` is safe while a server runs the league."""

from __future__ import annotations

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_hub.league import authors
from delve_hub.league.folder import League
from delve_hub.league.rules import RULES
from delve_hub.league.standings import rate, rate_all
from delve_hub.league.versions import ACTIVE


def disqualify(league: League, name: str, *, undo: bool = False) -> None:
    """Takes an author's bots out of the standings, and their matches out of all ratings, the finals' too."""
    with league.db.transaction() as db:
        author = authors.id_of(league, name)
        db.execute("UPDATE authors SET is_disqualified = ? WHERE id = ?", [not undo, author])
        rate_all(league)


def close(league: League, seconds: float | None = None) -> None:
    """Ends the uploads. The server then plays finals of this length, and freezes the standings."""
    if seconds == 0:
        raise InputError("The finals need some time. Give a --budget such as 10m.")
    if league.season == pb.SEASON_CLOSED:
        raise InputError("The season is closed already, and its standings are frozen.")
    league.db.write("UPDATE season SET budget = ?", seconds or league.rules.finals_time)


def reopen(league: League) -> None:
    """Takes uploads again. The ladders go on from where they were, and any finals are kept."""
    if league.rules.is_past_deadline:
        raise InputError(f"The deadline in {league.folder / RULES} has passed. Move it, or remove it.")
    with league.server_lock(), league.db.transaction() as db:
        if league.season != pb.SEASON_OPEN:
            _keep_finals(league)
        db.execute("UPDATE season SET stage = ?, budget = NULL, spent = 0, passes = 0", [pb.SEASON_OPEN])
        db.execute("DELETE FROM heats")


def _keep_finals(league: League) -> None:
    """Keeps the present finals under their number, and gives the next finals the next number."""
    if league.season == pb.SEASON_FINALS:
        for ladder in league.ladders:
            rate(league, ladder, in_finals=True)
    league.db.write("INSERT INTO earlier_finals SELECT finals, stage FROM season")
    league.db.write("INSERT INTO finalists SELECT finals, id FROM season, versions WHERE status = ?", ACTIVE)
    league.db.write("UPDATE season SET finals = finals + 1")
