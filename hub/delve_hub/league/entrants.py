"""What a league tells one of its authors about themselves."""

from __future__ import annotations

import datetime

from google.protobuf.timestamp_pb2 import Timestamp

from delve_arena.v1 import league_pb2 as pb
from delve_hub.league import allowance, members
from delve_hub.league.authors import Author
from delve_hub.league.folder import League
from delve_hub.league.versions import PENDING

MAX_BOTS_LISTED = 100


def entrant_of(league: League, author: Author, *, refusal: str) -> pb.Entrant:
    people = members.listed(league, author.id)
    ahead = (
        "SELECT count(*) FROM versions WHERE status = ? "
        "AND id < (SELECT min(id) FROM versions WHERE status = ? AND author = ?)"
    )
    return pb.Entrant(
        person=next((member.name for member in people if member.id == author.member), ""),
        members=[member.name for member in people],
        deadline=timestamp(league.deadline_of(author.id)),
        allowance=allowance.allowance_of(league, author.id),
        refusal=refusal,
        bots=bots_of(league, author.id),
        trials_ahead=league.db.value(ahead, PENDING, PENDING, author.id),
    )


def bots_of(league: League, author: int) -> list[str]:
    """Returns the names of an author's bots, the one with the latest upload first."""
    sql = "SELECT bot, max(id) FROM versions WHERE author = ? GROUP BY bot_key ORDER BY 2 DESC LIMIT ?"
    return [row["bot"] for row in league.db.rows(sql, author, MAX_BOTS_LISTED)]


def timestamp(time: datetime.datetime | None) -> Timestamp | None:
    return Timestamp(seconds=int(time.timestamp())) if time else None
