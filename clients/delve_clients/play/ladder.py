"""A person's place in a server's league: the bots that they can challenge, and their own rating."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

from delve_arena.v1 import league_pb2, lobby_pb2
from delve_clients.phrases import span
from delve_clients.play import saved
from delve_clients.play.rpc import RpcClient, UnknownError
from delve_games.wording import count_of


def rating_text(rating: league_pb2.Rating) -> str:
    matches = count_of(rating.matches, "match")
    if not rating.HasField("elo"):
        return f"unrated, after {matches}"
    low, high = (getattr(rating, end) if rating.HasField(end) else None for end in ("low", "high"))
    bounds = "" if low == high else f" ({span(low, high)})"
    return f"{rating.elo:.0f} Elo{bounds}, after {matches}"


class Challenger(NamedTuple):
    """A league bot that a person can play, on one ladder."""

    name: str
    ladder: league_pb2.Ladder
    rating: league_pb2.Rating


def challengers(rpc: RpcClient, game: str, seats: int) -> list[Challenger]:
    """Returns the bots of each ladder that suits a table, best first."""
    ladders = rpc.call(lambda to: to.league.GetLeague, league_pb2.GetLeagueRequest()).ladders
    found = []
    for ladder in (ladder for ladder in ladders if (ladder.game, ladder.seats) == (game, seats)):
        request = league_pb2.GetStandingsRequest(ladder=ladder.name)
        standings = rpc.call(lambda to: to.league.GetStandings, request).standings
        for row in (row for row in standings if not row.version.remote):
            name = "/".join(filter(None, [row.version.author, row.version.bot]))
            found.append(Challenger(name, ladder, row.rating))
    return found


def _tokens(rpc: RpcClient) -> list[str]:
    path = saved.person_file(rpc.locate())
    return saved.read(path, saved.SavedPerson).tokens if path.exists() else []


def _known_person(rpc: RpcClient) -> tuple[str, lobby_pb2.Person] | None:
    for token in _tokens(rpc):
        with contextlib.suppress(UnknownError):
            request = lobby_pb2.GetPersonRequest(person_token=token)
            return token, rpc.call(lambda to: to.lobby.GetPerson, request).person
    return None


def person_token(rpc: RpcClient, name: str) -> str:
    """Returns the person's token on this server, registering them if it does not know them."""
    if known := _known_person(rpc):
        return known[0]
    request = lobby_pb2.RegisterRequest(name=name)
    token = rpc.call(lambda to: to.lobby.Register, request, rpc.token).person_token
    saved.write(saved.person_file(rpc.locate()), saved.SavedPerson(tokens=[token, *_tokens(rpc)]))
    return token


def own_ratings(rpc: RpcClient, ladders: Iterable[league_pb2.Ladder]) -> list[str]:
    """Returns a sentence for each of these ladders on which the person has played."""
    labels, known = {ladder.name: ladder.label for ladder in ladders}, _known_person(rpc)
    ratings = [rating for rating in known[1].ratings if rating.ladder in labels] if known else []
    return [f"Your rating on {labels[rating.ladder]}: {rating_text(rating)}." for rating in ratings]
