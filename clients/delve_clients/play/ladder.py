"""A person's place in a server's league: the bots that they can challenge, and their own rating."""

from __future__ import annotations

import contextlib

from delve_arena.v1 import league_pb2, lobby_pb2
from delve_clients.figures import span
from delve_clients.play import saved
from delve_clients.play.link import Link, UnknownError
from delve_games.wording import count_of


def rating_text(rating: league_pb2.Rating) -> str:
    matches = count_of(rating.matches, "match")
    if not rating.HasField("elo"):
        return f"unrated, after {matches}"
    low, high = (getattr(rating, end) if rating.HasField(end) else None for end in ("low", "high"))
    return f"{rating.elo:.0f} Elo" + f" ({span(low, high)})" * (low != high) + f", after {matches}"


def challengers(link: Link, game: str, seats: int) -> dict[str, str]:
    """Returns the bots of the ladder that suits a table, best first, with their ratings in words."""
    ladders = link.call(lambda to: to.league.GetLeague, league_pb2.GetLeagueRequest()).ladders
    found = {}
    for ladder in (ladder for ladder in ladders if (ladder.game, ladder.seats) == (game, seats)):
        request = league_pb2.GetStandingsRequest(ladder=ladder.name)
        standings = link.call(lambda to: to.league.GetStandings, request).standings
        for line in (line for line in standings if not line.version.remote):
            found["/".join(filter(None, [line.version.author, line.version.bot]))] = rating_text(line.rating)
    return found


def _tokens(link: Link) -> list[str]:
    path = saved.person_file(link.locate())
    return saved.read(path, saved.SavedPerson).tokens if path.exists() else []


def _known_person(link: Link) -> tuple[str, lobby_pb2.Person] | None:
    for token in _tokens(link):
        with contextlib.suppress(UnknownError):
            request = lobby_pb2.GetPersonRequest(person_token=token)
            return token, link.call(lambda to: to.lobby.GetPerson, request).person
    return None


def person_token(link: Link, name: str) -> str:
    """Enters the person, unless this server knows them."""
    if known := _known_person(link):
        return known[0]
    token = link.call(
        lambda to: to.lobby.Register, lobby_pb2.RegisterRequest(name=name), link.token
    ).person_token
    saved.write(saved.person_file(link.locate()), saved.SavedPerson(tokens=[token, *_tokens(link)]))
    return token


def own_ratings(link: Link) -> list[str]:
    ratings = known[1].ratings if (known := _known_person(link)) else ()
    return [f"Your rating on {rating.ladder}: {rating_text(rating)}." for rating in ratings]
