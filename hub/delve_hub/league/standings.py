"""Rates each ladder from its tally, and ranks the bots in play."""

from __future__ import annotations

import itertools
import math
import sqlite3
import time

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import league_pb2 as pb
from delve_games.settings import name_key
from delve_hub.league import versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.versions import ACTIVE, GREEDY, Version
from delve_server.refusals import NotFoundError
from delve_tournament.ratings import MAX_PLAYERS, Results, Standing, fit_ratings

ANCHOR_ELO = 1500.0
PAST_VERSIONS = 500
"""How many of the latest versions that have left play are still rated. Older ones keep their rating."""
HISTORY_GROWTH = 1.2
"""A version's history gains a point each time that its matches have grown by this factor."""
TIE_ELO = 0.01
"""Ratings that are closer than this differ only by the fit's rounding."""


def rate(league: League, ladder: Ladder, *, in_finals: bool) -> None:
    _rate(league, ladder, league.finals if in_finals else 0)


def rate_all(league: League) -> None:
    """Rates every ladder again, in the open season and in each of its finals."""
    for ladder in league.ladders:
        for finals in range(league.finals + 1):
            _rate(league, ladder, finals)


def _rate(league: League, ladder: Ladder, finals: int) -> None:
    key, now, disqualified = (ladder.id, finals), time.time(), versions.disqualified(league)
    where = "WHERE ladder = ? AND finals = ?"
    records = league.db.rows(f"SELECT version, matches, faults FROM records {where}", *key)
    rows = league.db.rows(f"SELECT result, count FROM tallies {where}", *key)
    stored = np.frombuffer(b"".join(row[0] for row in rows), "<i4")
    tally = stored.astype(np.int64).reshape(-1, ladder.configuration.seats, 2)
    repeats = np.array([row[1] for row in rows], int)
    is_void = np.isin(tally[:, :, 0], list(disqualified)).any(axis=1)
    void_players, void_repeats = tally[is_void, :, 0], repeats[is_void]
    counted = _counted(league, {row["version"] for row in records} - disqualified, is_final=finals > 0)
    rated, advantage = _fit(ladder, tally, repeats, counted)
    with league.db.transaction() as db:
        if versions.disqualified(league) != disqualified:
            _rate(league, ladder, finals)  # The organiser has acted during the fit.
            return
        if not finals:
            db.execute("REPLACE INTO edges VALUES (?, ?)", (ladder.id, advantage))
        for version, matches, faults in records:
            void = int((void_players == version).sum(axis=1) @ void_repeats)
            if not (standing := rated.get(version)):
                if void:
                    db.execute(f"DELETE FROM ratings {where} AND version = ?", (*key, version))
                continue
            is_anchored = GREEDY in rated and standing.group == rated[GREEDY].group
            elo = (standing.elo, standing.low, standing.high) if is_anchored else (None, None, None)
            figures = *elo, matches - void, standing.score, faults, now
            sql = "REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            db.execute(sql, (*key, version, *figures, standing.error))
            sql = "SELECT max(matches) FROM history WHERE version = ? AND ladder = ?"
            last = league.db.value(sql, version, ladder.id) or 0
            if is_anchored and not finals and matches - void > HISTORY_GROWTH * last:
                sql = "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                db.execute(sql, (version, ladder.id, *figures))


def _fit(
    ladder: Ladder, tally: NDArray[np.int64], repeats: NDArray[np.int64], counted: list[int]
) -> tuple[dict[int, Standing], float | None]:
    """Returns each version's standing, and the first seat's advantage if seats differ.

    `tally` has each seat's version and rank, for each different result.
    """
    kept = np.isin(tally[:, :, 0], counted).all(axis=1)
    if not kept.any():
        return {}, None
    tally, seats = tally[kept], ladder.configuration.seats
    player = np.searchsorted(counted, tally[:, :, 0].ravel())
    starts = np.arange(0, len(player) + 1, seats)
    ratings = fit_ratings(
        Results(tuple(map(str, counted)), starts, player, tally[:, :, 1].ravel()),
        advantage=ladder.configuration.game.roles(ladder.configuration) is not None,
        anchor=(str(GREEDY), ANCHOR_ELO) if (tally[:, :, 0] == GREEDY).any() else None,
        counts=repeats[kept],
    )
    advantage = ratings.advantage.elo if ratings.advantage else None
    return {int(standing.bot): standing for standing in ratings.standings}, advantage


def _counted(league: League, played: set[int], *, is_final: bool) -> list[int]:
    """Returns, in order, those of the versions that are still rated. Every finalist is."""
    in_play = {row[0] for row in league.db.rows("SELECT id FROM versions WHERE status = ?", ACTIVE)}
    active = played if is_final else played & in_play
    past = sorted(played - active, reverse=True)[:PAST_VERSIONS]
    return sorted([*sorted(active), *past][:MAX_PLAYERS])


def standings(league: League, ladder: Ladder, finals: int = 0) -> pb.GetStandingsResponse:
    """Returns the present standings, or those of the finals with this number.

    The ranking goes by each interval's lower end, so that a lucky newcomer does not lead.
    """
    season, field = stage_of(league, finals), versions.in_play(league, finals)
    shown = finals or (league.finals if season == pb.SEASON_CLOSED else 0)
    sql = "SELECT * FROM ratings WHERE ladder = ? AND finals = ?"
    ratings = {row["version"]: _rating(ladder.name, row) for row in league.db.rows(sql, ladder.id, shown)}
    lines = [
        pb.Standing(version=version.message(), rating=ratings.get(version.id, pb.Rating(ladder=ladder.name)))
        for version in field
        if version.plays(ladder) and not (shown and version.is_remote)
    ]
    return pb.GetStandingsResponse(
        ladder=ladder.message(),
        standings=_placed(lines),
        season=season,
        finals=finals if finals < league.finals else 0,
        earlier_finals=league.finals - 1,
    )


def stage_of(league: League, finals: int) -> pb.Season.ValueType:
    """Returns how far these finals went, or for 0 the season. Raises NotFoundError if they have not ended."""
    if stage := league.db.value("SELECT stage FROM earlier_finals WHERE number = ?", finals):
        return pb.Season.ValueType(stage)
    season = league.season
    if finals > (last := league.finals - (season != pb.SEASON_CLOSED)):
        known = f"The last to have ended are number {last}." if last else "None have ended yet."
        raise NotFoundError(f"The league has no standings for finals {finals}. {known}")
    return season


def _placed(lines: list[pb.Standing]) -> list[pb.Standing]:
    """Returns the lines, best first. Equals share a place, as in 1, 2, 2, 4, and are listed by name."""
    best_first = sorted(lines, key=_sort_key, reverse=True)
    for place, line in enumerate(best_first, start=1):
        line.place = place
    for above, line in itertools.pairwise(best_first):
        pairs = zip(_sort_key(above), _sort_key(line), strict=True)
        if all(math.isclose(*pair, abs_tol=TIE_ELO) for pair in pairs):
            line.place = above.place
    return sorted(lines, key=lambda line: (line.place, name_key(line.version.author), line.version.bot))


def _sort_key(line: pb.Standing) -> tuple[float, float]:
    rating = line.rating
    low, elo = (getattr(rating, name) if rating.HasField(name) else -math.inf for name in ("low", "elo"))
    return low, elo


def career(league: League, version: Version, *, with_report: bool) -> pb.Career:
    message = pb.Career(version=version.message(with_report=with_report))
    for ladder in league.ladders:
        key = ladder.id, version.id
        past = league.db.rows("SELECT * FROM history WHERE ladder = ? AND version = ? ORDER BY matches", *key)
        latest = league.db.rows("SELECT * FROM ratings WHERE ladder = ? AND finals = 0 AND version = ?", *key)
        message.history.extend(_rating(ladder.name, row) for row in past)
        message.ratings.extend(_rating(ladder.name, row) for row in latest)
    return message


def _rating(ladder: str, row: sqlite3.Row) -> pb.Rating:
    figures = {key: row[key] for key in ("elo", "low", "high", "matches", "score", "faults")}
    rating = pb.Rating(ladder=ladder, **figures)
    rating.time.FromMilliseconds(int(row["time"] * 1000))
    return rating
