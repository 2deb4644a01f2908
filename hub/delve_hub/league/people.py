"""People who challenge the league's bots. Each is rated against the bots' ratings, which it does not move."""

from __future__ import annotations

import itertools
import json
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_games.settings import check_name
from delve_hub.league.folder import Ladder, League
from delve_hub.league.own_rating import RankedMatch, fit_own_rating
from delve_hub.league.tally import ANCHOR_ELO
from delve_hub.league.versions import GREEDY, disqualified
from delve_server.matches import hashed
from delve_server.refusals import NoTokenError, OverLimitError

MAX_PEOPLE = 100_000
"""At this limit, a new person replaces the earliest one who has no result."""
RESULTS_COUNTED = 200
"""A person improves, so only this many of their latest results on each ladder count."""


class Person(NamedTuple):
    """A registered person."""

    id: int
    name: str


class Result(NamedTuple):
    """The result of a person's rated match."""

    person: int
    ladder: int
    bots: Sequence[int | None]
    """By seat, a version, or None for the person."""
    ranks: Sequence[int]


def register(league: League, name: str) -> str:
    """Returns the person's token. Only its hash is kept."""
    token, name = secrets.token_hex(24), check_name(name.strip())
    with league.db.transaction() as db:
        if league.db.value("SELECT count(*) FROM people") >= MAX_PEOPLE:
            unrated = "SELECT min(id) FROM people WHERE id NOT IN (SELECT person FROM challenges)"
            if not db.execute(f"DELETE FROM people WHERE id = ({unrated})").rowcount:
                raise OverLimitError(f"The league has {MAX_PEOPLE:,} people, the limit. Play unrated.")
        db.execute("INSERT INTO people VALUES (NULL, ?, ?)", (name, hashed(token)))
    return token


def holder_of(league: League, token: str) -> Person:
    if not (rows := league.db.rows("SELECT id, name FROM people WHERE token_hash = ?", hashed(token))):
        raise NoTokenError("The league does not know this person's token. Register again.")
    return Person(*rows[0])


def add_result(league: League, table_id: str, result: Result) -> None:
    """Stores a table's result once, however often it is added."""
    bots, ranks = json.dumps(result.bots), json.dumps(result.ranks)
    sql = "INSERT OR IGNORE INTO challenges VALUES (?, ?, ?, ?, ?, ?)"
    league.db.write(sql, table_id, result.person, result.ladder, bots, ranks, time.time())


def ratings_of(league: League, person: Person) -> list[pb.Rating]:
    return [rating for ladder in league.ladders if (rating := _rating(league, person, ladder))]


def _rating(league: League, person: Person, ladder: Ladder) -> pb.Rating | None:
    sql = "SELECT bots, ranks, time FROM challenges WHERE person = ? AND ladder = ? ORDER BY time DESC"
    void = disqualified(league)
    counted = (r for r in league.db.rows(sql, person.id, ladder.id) if void.isdisjoint(json.loads(r["bots"])))
    if not (rows := list(itertools.islice(counted, RESULTS_COUNTED))):
        return None
    sql = "SELECT version, elo FROM ratings WHERE ladder = ? AND finals = 0 AND elo NOTNULL"
    elo = {row["version"]: row["elo"] for row in league.db.rows(sql, ladder.id)} | {GREEDY: ANCHOR_ELO}
    rated, scores = [], []
    for row in rows:
        bots, ranks = json.loads(row["bots"]), json.loads(row["ranks"])
        match = RankedMatch([elo.get(bot, ANCHOR_ELO) for bot in bots], ranks, bots.index(None))
        scores.append(match.score)
        if all(bot is None or bot in elo for bot in bots):
            rated.append(match)
    advantage = league.db.value("SELECT elo FROM edges WHERE ladder = ?", ladder.id) or 0.0
    rating = pb.Rating(ladder=ladder.name, matches=len(rows), score=sum(scores) / len(scores))
    rating.time.FromMilliseconds(int(rows[0]["time"] * 1000))
    if rated:
        fit = fit_own_rating(rated, advantage)
        rating.MergeFrom(pb.Rating(elo=fit.elo, low=fit.low, high=fit.high))
    return rating
