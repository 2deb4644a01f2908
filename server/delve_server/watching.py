"""The stream of a match's events. Events are not stored, so it plays the match again."""

from __future__ import annotations

import itertools
from collections.abc import AsyncIterator, Iterable, Iterator

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import Event
from delve_games.playback import Playback
from delve_games.playthrough import may_see
from delve_games.results import Departure
from delve_server import messages
from delve_server.arena import Arena
from delve_server.matches import Match


def tell(
    playback: Playback, happenings: Iterable[Event | Departure], viewer: int
) -> Iterator[pb.WatchResponse]:
    """Yields the message of each happening that a viewer may see, without its number."""
    for happened in happenings:
        if isinstance(happened, Departure) or may_see(happened, viewer):
            yield messages.happening(playback.match.configuration, happened, playback.tell(happened))


async def watch(
    arena: Arena, match: Match, viewer: int, request: pb.WatchRequest
) -> AsyncIterator[pb.WatchResponse]:
    """Yields the events that a viewer has yet to see, and a notice whenever some of those sent are undone."""
    first, take_backs = request.first_number, len(match.take_backs)
    if request.HasField("take_backs"):
        take_backs = min(take_backs, request.take_backs)
    while True:
        if take_backs < len(match.take_backs):
            first = min(first, _events_through(match, viewer, match.last_kept_moment(take_backs)))
            notice = pb.TakenBack(take_backs=(take_backs := len(match.take_backs)))
            yield pb.WatchResponse(number=first, text=messages.taken_back(match), taken_back=notice)
        numbers = itertools.count()
        async for response in _events(arena, match, viewer, take_backs):
            response.number = next(numbers)
            if response.number >= first:
                first = response.number + 1
                yield response
            if response.HasField("ended"):
                return


async def _events(
    arena: Arena, match: Match, viewer: int, take_backs: int
) -> AsyncIterator[pb.WatchResponse]:
    """Yields every event from the first, until the match ends or has more take backs than these."""
    playback = Playback(match.configuration, match.seed, match.names)
    departures: list[Departure] = []
    while len(arena.match(match.id).take_backs) == take_backs:
        summary, actions = messages.match(match), match.actions
        departures += [left for left in match.departures if left not in departures]
        for response in tell(playback, playback.follow(actions, departures), viewer):
            yield response
        if summary.over:
            yield messages.the_end(summary)
            return
        if messages.match(arena.match(match.id)) == summary:
            await arena.changed(match)


def _events_through(match: Match, viewer: int, last_moment: int) -> int:
    """Returns how many events a viewer sees in the moments up to this one, and in it."""
    playback = Playback(match.configuration, match.seed, match.names)
    kept = itertools.islice(playback.moments(match.actions, match.departures), last_moment + 1)
    return sum(len(list(tell(playback, moment.happenings, viewer))) for moment in kept)
