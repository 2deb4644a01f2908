"""Rates each ladder from its tally, and ranks the bots in play."""

from __future__ import annotations

import math
import sqlite3
import time

import numpy as np

from delve_arena.v1 import league_pb2 as pb
from delve_hub.league import versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.versions import ACTIVE, GREEDY, Version
from delve_tournament.ratings import MAX_PLAYERS, Results, Standing, fit_ratings

ANCHOR_ELO = 1500.0
PAST_VERSIONS = 500
"""So many of the latest versions that have left play are still rated. Older ones keep their last rating."""
HISTORY_GROWTH = 1.2
"""A version's history gains a point each time that its matches have grown by this factor."""


def rate(league: League, ladder: Ladder, *, in_finals: bool) -> None:
    key, now = (ladder.id, in_finals), time.time()
    records = league.db.rows(
        "SELECT version, matches, faults FROM records WHERE ladder = ? AND in_finals = ?", *key
    )
    rated = _fit(league, ladder, in_finals, {row["version"] for row in records})
    with league.db.transaction() as db:
        for version, matches, faults in records:
            if not (standing := rated.get(version)):
                continue
            is_joined = GREEDY in rated and standing.group == rated[GREEDY].group
            elo = (standing.elo, standing.low, standing.high) if is_joined else (None, None, None)
            figures = *elo, matches, standing.score, faults, now
            db.execute(
                "REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*key, version, *figures, standing.error),
            )
            last = league.db.value(
                "SELECT max(matches) FROM history WHERE version = ? AND ladder = ?", version, ladder.id
            )
            if is_joined and not in_finals and matches > HISTORY_GROWTH * (last or 0):
                db.execute(
                    "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (version, ladder.id, *figures)
                )


def _fit(league: League, ladder: Ladder, in_finals: bool, played: set[int]) -> dict[int, Standing]:
    seats, sql = (
        ladder.configuration.seats,
        "SELECT result, count FROM tallies WHERE ladder = ? AND in_finals = ?",
    )
    rows = league.db.rows(sql, ladder.id, in_finals)
    table = np.frombuffer(b"".join(row[0] for row in rows), "<i4").reshape(len(rows), seats, 2)
    counted = _counted(league, played)
    kept = np.isin(table[:, :, 0], counted).all(axis=1)
    if not kept.any():
        return {}
    table, repeats = table[kept], np.array([row[1] for row in rows])[kept]
    player = np.searchsorted(counted, table[:, :, 0].ravel())
    results = Results(
        tuple(map(str, counted)), np.arange(0, len(player) + 1, seats), player, table[:, :, 1].ravel()
    )
    ratings = fit_ratings(
        results,
        advantage=ladder.configuration.game.roles(ladder.configuration) is not None,
        anchor=(str(GREEDY), ANCHOR_ELO) if (table[:, :, 0] == GREEDY).any() else None,
        repeats=repeats,
    )
    if ratings.advantage and not in_finals:
        with league.db.transaction() as db:
            db.execute("REPLACE INTO edges VALUES (?, ?)", (ladder.id, ratings.advantage.elo))
    return {int(standing.bot): standing for standing in ratings.standings}


def _counted(league: League, played: set[int]) -> list[int]:
    """Returns, in order, the versions whose matches count. A disqualified author's do not."""
    sql = (
        "SELECT versions.id, status FROM versions LEFT JOIN authors ON authors.id = author "
        "WHERE NOT coalesce(is_disqualified, 0) ORDER BY versions.id"
    )
    statuses = {version: status for version, status in league.db.rows(sql) if version in played}
    active = [version for version, status in statuses.items() if status == ACTIVE]
    past = [version for version, status in statuses.items() if status != ACTIVE]
    return sorted([*active, *past[::-1][:PAST_VERSIONS]][:MAX_PLAYERS])


def standings(league: League, ladder: Ladder) -> pb.GetStandingsResponse:
    """The ranking goes by each interval's lower end, so that a lucky newcomer does not lead."""
    season = league.season
    is_final = season == pb.SEASON_CLOSED
    sql = "SELECT * FROM ratings WHERE ladder = ? AND in_finals = ?"
    ratings = {row["version"]: _rating(ladder.name, row) for row in league.db.rows(sql, ladder.id, is_final)}
    lines = [
        pb.Standing(version=version.message(), rating=ratings.get(version.id, pb.Rating(ladder=ladder.name)))
        for version in versions.with_status(league, ACTIVE)
        if version.plays(ladder) and not (is_final and version.is_remote)
    ]
    lines.sort(key=_merit, reverse=True)
    for place, line in enumerate(lines, start=1):
        line.place = place
    return pb.GetStandingsResponse(ladder=ladder.message(), standings=lines, season=season)


def _merit(line: pb.Standing) -> tuple[float, float]:
    rating = line.rating
    low, elo = (getattr(rating, name) if rating.HasField(name) else -math.inf for name in ("low", "elo"))
    return low, elo


def career(league: League, version: Version, *, with_report: bool) -> pb.Career:
    told = pb.Career(version=version.message(with_report=with_report))
    for ladder in league.ladders:
        key = ladder.id, version.id
        past = league.db.rows("SELECT * FROM history WHERE ladder = ? AND version = ? ORDER BY matches", *key)
        latest = league.db.rows(
            "SELECT * FROM ratings WHERE ladder = ? AND in_finals = 0 AND version = ?", *key
        )
        told.history.extend(_rating(ladder.name, row) for row in past)
        told.ratings.extend(_rating(ladder.name, row) for row in latest)
    return told


def _rating(ladder: str, row: sqlite3.Row) -> pb.Rating:
    rating = pb.Rating(
        ladder=ladder, **{key: row[key] for key in ("elo", "low", "high", "matches", "score", "faults")}
    )
    rating.time.FromMilliseconds(int(row["time"] * 1000))
    return rating
