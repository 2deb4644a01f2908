"""The finals that close a season: what they will cost, their start, and their end."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_games.durations import format_duration
from delve_games.wording import count_of
from delve_hub import server_log
from delve_hub.league import finals_queue, versions
from delve_hub.league.finals_plan import PlannedJob, plan_finals
from delve_hub.league.folder import Ladder, League
from delve_hub.league.pairing import Contender, contenders
from delve_hub.league.standings import rate
from delve_hub.league.tally import read_tally
from delve_hub.league.versions import GREEDY, PENDING

SLOW_SHARE = 0.25
"""A forecast names the bot that takes most of the time, if it takes this much and twice an equal share."""
MAX_FRUITLESS_TRIES = 3
"""The finals stop adding jobs to a ladder when this many tries in a row have left its shortfall as it was."""


class Forecast(NamedTuple):
    """What the finals would play, and how long that should take, if they began now."""

    least: int
    most: int
    """The matches of the quickest bot on any one ladder."""
    matches: int
    seconds: float
    workers: int
    slowest: tuple[str, float] | None
    """A bot that accounts for much of the time, and its share of the play."""

    def describe(self) -> str:
        if not self.matches:
            return "No bot is in play, so the finals would have no matches."
        more = f", and the quickest about {self.most:,}" if self.most >= 2 * self.least else ""
        text = (
            f"In the finals each bot plays at least {count_of(self.least, 'match')} on each ladder{more}. "
            f"Those {count_of(self.matches, 'match')} should take about {format_duration(self.seconds)} "
            f"on {count_of(self.workers, 'worker')}."
        )
        if self.slowest:
            text += f" The thinking of {self.slowest[0]} is {self.slowest[1]:.0%} of the play."
        return text


def forecast(league: League, *, least: int | None = None, seconds: float | None = None) -> Forecast:
    """Plans finals for the bots in play, by their pace in the season, and stores nothing."""
    least = least or finals_queue.least_matches(league)
    jobs: list[PlannedJob] = []
    most, thinking = 0, dict[int, float]()
    for ladder in league.ladders:
        field = _field(league, ladder)
        jobs += (planned := _plan(league, ladder, field, least, seconds))
        matches = sum((job.pairings.matches_of_each for job in planned), Counter[int]())
        for bot in field:
            thinking[bot.version] = thinking.get(bot.version, 0.0) + matches[bot.version] * bot.seconds
            if bot.version != GREEDY:
                most = max(most, matches[bot.version])
    slowest, workers = None, finals_queue.worker_count(league)
    if jobs:
        version = max(thinking, key=thinking.__getitem__)
        if (share := thinking[version] / sum(thinking.values())) >= max(
            SLOW_SHARE, min(2 / len(thinking), 0.9)
        ):
            slowest = versions.by_id(league, version).label, share
    elapsed = finals_queue.elapsed_seconds([job.seconds for job in jobs], workers)
    return Forecast(least, most, sum(job.pairings.matches for job in jobs), elapsed, workers, slowest)


def progress_text(league: League) -> str:
    """Returns the forecast before the finals, their progress while they run, and then any shortfall."""
    if league.season == pb.SEASON_OPEN:
        return forecast(league).describe()
    if league.season == pb.SEASON_CLOSED:
        return _describe_shortfalls(league)
    return finals_queue.describe_progress(finals_queue.progress(league))


def advance(league: League) -> None:
    """Begins the finals, or ends them if no bot lacks a match that it can play. No job may be left."""
    if league.season == pb.SEASON_OPEN:
        _begin(league)
    elif not _make_up_shortfall(league):
        freeze(league)
        if problem := _describe_shortfalls(league):
            server_log.warning("finals_incomplete", reason=problem)


def log_progress(league: League) -> None:
    progress = finals_queue.progress(league)
    server_log.info(
        "finals",
        played=progress.matches_played,
        planned=progress.matches_planned,
        least_matches=progress.least_matches,
        seconds_left=round(progress.seconds_left),
    )


def _begin(league: League) -> None:
    with league.db.transaction() as db:
        if versions.with_status(league, PENDING):
            return  # An upload has come in at the last moment, and its trial goes first.
        least = finals_queue.least_matches(league)
        versions.keep_finalists(league)
        finals_queue.state_least_matches(league, least)
        sql = "UPDATE season SET stage = ?, budget = coalesce(budget, ?)"
        db.execute(sql, (pb.SEASON_FINALS, league.rules.finals_time))
        for ladder in league.ladders:
            finals_queue.add_jobs(league, ladder, _plan(league, ladder, _field(league, ladder), least, None))
    log_progress(league)


def _make_up_shortfall(league: League) -> bool:
    """Adds jobs if a bot lacks matches, as when a rival has left. Returns whether any are now waiting."""
    least = finals_queue.least_matches(league)
    with league.db.transaction() as db:
        db.execute("DELETE FROM heats")  # Those that are left have no group that can still play.
        finals_queue.state_least_matches(league, least)  # Finals that an earlier release began have none.
        for ladder in league.ladders:
            field, counted = _field(league, ladder), read_tally(league, ladder, league.finals).matches
            shortfall = least - min((counted.get(bot.version, 0) for bot in field), default=least)
            jobs = _plan(league, ladder, field, shortfall, 0.0) if shortfall > 0 else []
            if _record_shortfall(league, ladder, shortfall if jobs else 0) <= MAX_FRUITLESS_TRIES:
                finals_queue.add_jobs(league, ladder, jobs)
    return bool(finals_queue.waiting_jobs(league))


def _record_shortfall(league: League, ladder: Ladder, matches: int) -> int:
    """Returns how many times in a row the shortfall has been this. Only a game that fails can keep it so."""
    key = league.finals, ladder.id
    league.db.write(
        "INSERT INTO shortfalls VALUES (?, ?, ?, 1) ON CONFLICT (finals, ladder) DO UPDATE "
        "SET times = iif(matches = excluded.matches, times + 1, 1), matches = excluded.matches",
        *key,
        matches,
    )
    return int(league.db.value("SELECT times FROM shortfalls WHERE finals = ? AND ladder = ?", *key))


def _describe_shortfalls(league: League) -> str:
    """Returns a sentence for each ladder on which the finals ended without their matches."""
    sql = "SELECT name, matches FROM shortfalls JOIN ladders ON id = ladder WHERE finals = ? AND matches > 0"
    least = finals_queue.least_matches(league)
    return " ".join(
        f"On {name} the game kept failing, so the finals ended with a bot that has only "
        f"{least - lacking:,} of its {count_of(least, 'match')}. The server's log has the game's error."
        for name, lacking in league.db.rows(sql, league.finals)
    )


def freeze(league: League) -> None:
    """Rates the finals as they stand, and makes those ratings the final standings."""
    with league.db.transaction() as db:
        for ladder in league.ladders:
            rate(league, ladder, in_finals=True)
        db.execute("UPDATE season SET stage = ?", [pb.SEASON_CLOSED])


def _field(league: League, ladder: Ladder) -> list[Contender]:
    return [bot for bot in contenders(league, ladder, finals=league.finals) if not bot.is_remote]


def _plan(
    league: League, ladder: Ladder, field: list[Contender], least: int, seconds: float | None
) -> list[PlannedJob]:
    """`seconds` is the time for all the ladders, or None for the season's own."""
    if seconds is None:
        seconds = league.db.value("SELECT budget FROM season") or league.rules.finals_time
    work = seconds * finals_queue.worker_count(league) / len(league.ladders)
    return plan_finals(field, ladder.configuration.seats, least, work)
