"""What an organiser can do to a season. All of it but `reopen` is safe while a server runs the league."""

from __future__ import annotations

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_games.wording import count_of
from delve_hub.league import audit, authors, finals, finals_queue
from delve_hub.league.finals_plan import MAX_FINALS_MATCHES
from delve_hub.league.folder import League
from delve_hub.league.rules import RULES
from delve_hub.league.standings import rate, rate_all


def disqualify(league: League, name: str, *, undo: bool = False) -> None:
    """Takes an author's bots out of the standings, and their matches out of all ratings, the finals' too."""
    with league.db.transaction() as db:
        author = authors.id_of(league, name)
        db.execute("UPDATE authors SET is_disqualified = ? WHERE id = ?", [not undo, author])
        audit.record(league, "undo disqualify" if undo else "disqualify", author=author)
        rate_all(league)


def close(
    league: League, seconds: float | None = None, matches: int | None = None, *, dry_run: bool = False
) -> finals.Forecast:
    """Ends the uploads, and returns the forecast for the finals, which the server then plays.

    Args:
        seconds: in place of `finals_time`.
        matches: in place of `finals_matches`.
        dry_run: whether to change nothing.
    """
    if seconds == 0:
        raise InputError("The finals need some time. Give a --budget such as 10m.")
    if matches is not None and not 2 <= matches <= MAX_FINALS_MATCHES:
        raise InputError(f"--matches must be from 2 to {MAX_FINALS_MATCHES:,}, not {matches:,}.")
    seconds, matches = seconds or league.rules.finals_time, matches or league.rules.finals_matches
    _check_open(league)
    forecast = finals.forecast(league, least=matches, seconds=seconds)
    if not dry_run:
        with league.db.transaction() as db:
            _check_open(league)
            db.execute("UPDATE season SET budget = ?", [seconds])
            finals_queue.state_least_matches(league, matches)
            audit.record(league, "close", f"at least {count_of(matches, 'match')} for each bot")
    return forecast


def _check_open(league: League) -> None:
    if league.season == pb.SEASON_CLOSED:
        raise InputError("The season is closed already, and its standings are frozen.")
    if league.season == pb.SEASON_FINALS:
        raise InputError(
            f"The finals have begun. {finals.progress_text(league)} To play other finals in their place, "
            "stop the server, and use `delve league reopen` first."
        )


def reopen(league: League) -> None:
    """Takes uploads again. The ladders go on from where they were, and any finals are kept."""
    if league.rules.is_past_deadline:
        raise InputError(f"The deadline in {league.folder / RULES} has passed. Move it, or remove it.")
    with league.server_lock(), league.db.transaction() as db:
        if league.season != pb.SEASON_OPEN:
            _keep_finals(league)
        db.execute("UPDATE season SET stage = ?, budget = NULL", [pb.SEASON_OPEN])
        db.execute("DELETE FROM heats")
        db.execute("DELETE FROM finals_plans WHERE number = ?", [league.finals])
        audit.record(league, "reopen")


def _keep_finals(league: League) -> None:
    """Keeps the present finals under their number, and gives the next finals the next number."""
    if league.season == pb.SEASON_FINALS:
        for ladder in league.ladders:
            rate(league, ladder, in_finals=True)
    league.db.write("INSERT INTO earlier_finals SELECT finals, stage FROM season")
    league.db.write("UPDATE season SET finals = finals + 1")
