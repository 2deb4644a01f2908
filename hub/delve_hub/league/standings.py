"""Rates each ladder from its tally, and ranks the bots in play."""

from __future__ import annotations

import math
import sqlite3
import time

from delve_arena.v1 import league_pb2 as pb
from delve_games.settings import name_key
from delve_hub.league import finals_queue, versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.tally import read_tally, shown_finals
from delve_hub.league.versions import GREEDY, Version
from delve_server.refusals import NotFoundError
from delve_tournament.ratings import Ratings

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
    tally = read_tally(league, ladder, finals)
    ratings = tally.fit() if tally.versions else None
    rated = {int(standing.bot): standing for standing in ratings.standings} if ratings else {}
    placed = [
        each.id for each in versions.in_play(league, finals) if each.id in rated and not each.is_baseline
    ]
    told_apart = _told_apart(ratings, placed)
    with league.db.transaction() as db:
        if versions.disqualified(league) != disqualified:
            _rate(league, ladder, finals)  # The organiser has acted during the fit.
            return
        if not finals:
            advantage = ratings.advantage.elo if ratings and ratings.advantage else None
            db.execute("REPLACE INTO edges VALUES (?, ?)", (ladder.id, advantage))
        for version, matches in tally.matches.items():
            if not (standing := rated.get(version)):
                if version in tally.void:
                    db.execute(
                        "DELETE FROM ratings WHERE (ladder, finals, version) = (?, ?, ?)", (*key, version)
                    )
                continue
            is_anchored = GREEDY in rated and standing.group == rated[GREEDY].group
            elo = (standing.elo, standing.low, standing.high) if is_anchored else (None, None, None)
            figures = *elo, matches, standing.score, standing.faults, now
            sql = "REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            db.execute(sql, (*key, version, *figures, standing.error, *told_apart.get(version, (None, None))))
            sql = "SELECT max(matches) FROM history WHERE version = ? AND ladder = ?"
            last = league.db.value(sql, version, ladder.id) or 0
            if is_anchored and not finals and matches > HISTORY_GROWTH * last:
                sql = "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                db.execute(sql, (version, ladder.id, *figures))


def _told_apart(ratings: Ratings | None, placed: list[int]) -> dict[int, tuple[int, int]]:
    """Returns, for each of these versions, how many of the others are surely better, and surely worse."""
    if not (ratings and ratings.surely_ahead):
        return {}
    ahead = ratings.surely_ahead(list(map(str, placed)))
    counts = zip(ahead.sum(axis=0).tolist(), ahead.sum(axis=1).tolist(), strict=True)
    return dict(zip(placed, counts, strict=True))


def _move_seconds(league: League, ladder: Ladder, finals: int) -> dict[int, float]:
    """Returns each version's mean thinking time for a move, in the open season or in these finals."""
    sql = "SELECT version, thinking / moves FROM records WHERE ladder = ? AND finals = ? AND moves > 0"
    return {row[0]: row[1] for row in league.db.rows(sql, ladder.id, finals)}


def standings(league: League, ladder: Ladder, finals: int = 0) -> pb.GetStandingsResponse:
    """Returns the present standings, or those of the finals with this number.

    Finals that gave every bot its matches are ranked by Elo. Other standings go by each interval's lower
    end, so that a lucky newcomer does not lead.
    """
    season, shown = stage_of(league, finals), finals or shown_finals(league)
    is_planned = bool(league.db.value("SELECT 1 FROM finals_plans WHERE number = ?", shown))
    by_elo = is_planned and season == pb.SEASON_CLOSED
    sql = "SELECT * FROM ratings WHERE ladder = ? AND finals = ?"
    rows = {row["version"]: row for row in league.db.rows(sql, ladder.id, shown)}
    thinking = _move_seconds(league, ladder, shown)
    lines: dict[int, pb.Standing] = {}
    for version in versions.in_play(league, shown):
        if version.plays(ladder) and not (shown and version.is_remote):
            row = rows.get(version.id)
            rating = (
                _rating(ladder.name, row, thinking.get(version.id)) if row else pb.Rating(ladder=ladder.name)
            )
            lines[version.id] = pb.Standing(version=version.message(), rating=rating)
    if shown and not is_planned:  # The league's version 1 froze these with a place for greedy, and no ranges.
        _give_places(list(lines.values()), by_elo)
    else:
        placed = {version: line for version, line in lines.items() if not line.version.baseline}
        _give_places(list(placed.values()), by_elo)
        for number, line in placed.items():
            if line.rating.HasField("elo") and (row := rows[number])["surely_above"] is not None:
                line.best_place = min(line.place, 1 + row["surely_above"])
                line.worst_place = max(line.place, len(placed) - row["surely_below"])
    is_running = season == pb.SEASON_FINALS and not finals
    return pb.GetStandingsResponse(
        ladder=ladder.message(),
        standings=_in_order(list(lines.values()), by_elo),
        season=season,
        finals=finals if finals < league.finals else 0,
        earlier_finals=league.finals - 1,
        progress=finals_queue.progress(league) if is_running else None,
        ranked_by_elo=by_elo,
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


def _give_places(lines: list[pb.Standing], by_elo: bool) -> None:
    """Equals share a place, as in 1, 2, 2, 4."""
    for place, equals in _groups_of_equals(lines, by_elo):
        for line in equals:
            line.place = place


def _in_order(lines: list[pb.Standing], by_elo: bool) -> list[pb.Standing]:
    """Returns the lines best first, with equals by name."""
    return [
        line
        for _, equals in _groups_of_equals(lines, by_elo)
        for line in sorted(equals, key=lambda line: (name_key(line.version.author), line.version.bot))
    ]


def _groups_of_equals(lines: list[pb.Standing], by_elo: bool) -> list[tuple[int, list[pb.Standing]]]:
    """Returns the lines whose ratings are equal, best first, each group with its position from 1."""

    def merit(line: pb.Standing) -> list[float]:
        elo = line.rating.elo if line.rating.HasField("elo") else -math.inf
        return [elo] if by_elo else [line.rating.low if line.rating.HasField("low") else -math.inf, elo]

    groups: list[tuple[int, list[pb.Standing]]] = []
    for position, line in enumerate(sorted(lines, key=merit, reverse=True), start=1):
        pairs = zip(merit(groups[-1][1][-1]), merit(line), strict=True) if groups else None
        if pairs and all(math.isclose(*pair, abs_tol=TIE_ELO) for pair in pairs):
            groups[-1][1].append(line)
        else:
            groups.append((position, [line]))
    return groups


def career(league: League, version: Version, *, with_report: bool) -> pb.Career:
    message = pb.Career(version=version.message(with_report=with_report))
    for ladder in league.ladders:
        key = ladder.id, version.id
        past = league.db.rows("SELECT * FROM history WHERE ladder = ? AND version = ? ORDER BY matches", *key)
        latest = league.db.rows("SELECT * FROM ratings WHERE ladder = ? AND finals = 0 AND version = ?", *key)
        message.history.extend(_rating(ladder.name, row) for row in past)
        sql = "SELECT thinking / moves FROM records WHERE ladder = ? AND finals = 0 AND version = ?"
        thinking = league.db.value(sql, *key)
        message.ratings.extend(_rating(ladder.name, row, thinking) for row in latest)
    return message


def _rating(ladder: str, row: sqlite3.Row, thinking: float | None = None) -> pb.Rating:
    figures = {key: row[key] for key in ("elo", "low", "high", "matches", "score", "faults")}
    rating = pb.Rating(ladder=ladder, move_seconds=thinking, **figures)
    rating.time.FromMilliseconds(int(row["time"] * 1000))
    return rating
