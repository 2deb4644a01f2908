"""A person's place in a server's league: the bots that they can challenge, and their own rating."""

from __future__ import annotations

import contextlib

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


def challengers(rpc: RpcClient, game: str, seats: int) -> dict[str, str]:
    """Returns the bots of the ladder that suits a table, best first, with their ratings in words."""
    ladders = rpc.call(lambda to: to.league.GetLeague, league_pb2.GetLeagueRequest()).ladders
    found = {}
    for ladder in (ladder for ladder in ladders if (ladder.game, ladder.seats) == (game, seats)):
        request = league_pb2.GetStandingsRequest(ladder=ladder.name)
        standings = rpc.call(lambda to: to.league.GetStandings, request).standings
        for row in (row for row in standings if not row.version.remote):
            found["/".join(filter(None, [row.version.author, row.version.bot]))] = rating_text(row.rating)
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


def own_ratings(rpc: RpcClient) -> list[str]:
    if not (known := _known_person(rpc)):
        return []
    return [f"Your rating on {rating.ladder}: {rating_text(rating)}." for rating in known[1].ratings]
