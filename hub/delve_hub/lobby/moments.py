"""Tells a match to one viewer, moment by moment, by playing it again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import lobby_pb2 as pb
from delve_games.buffers import SPECTATOR
from delve_games.game import Configuration
from delve_games.playback import Playback
from delve_games.playthrough import may_see
from delve_games.results import Departure
from delve_server import messages


class Narrator:
    def __init__(
        self, configuration: Configuration, seed: int, names: Sequence[str], seat: int | None
    ) -> None:
        self._configuration, self._playback = configuration, Playback(configuration, seed, names)
        self._viewer = SPECTATOR if seat is None else seat
        self._actions: list[int] = []
        self._departures: list[Departure] = []
        self._moments = self._events = 0

    def follow(
        self,
        actions: Sequence[int],
        departures: Sequence[Departure],
        standing: arena_pb2.Match,
        *,
        first_view: int = 0,
    ) -> Iterator[pb.Moment]:
        """Yields the moments that are new since the last call. Those before `first_view` have no view."""
        match, last = self._playback.match, last_moment(actions, departures)
        while (number := self._moments) <= last:
            moment = pb.Moment(number=number, actor=self._advance(actions, departures) if number else None)
            for happened in self._playback.follow(self._actions, self._departures):
                if isinstance(happened, Departure) or may_see(happened, self._viewer):
                    text = self._playback.tell(happened).text
                    moment.events.append(messages.happening(self._configuration, happened, text))
            if standing.over and number == last:
                moment.events.append(messages.the_end(standing))
            elif not match.over:
                moment.mover = match.mover
            for event in moment.events:
                event.number, self._events = self._events, self._events + 1
            if number >= first_view:
                moment.view.Pack(match.view(self._viewer))
            moment.decisions, self._moments = len(self._actions), number + 1
            yield moment

    def _advance(self, actions: Sequence[int], departures: Sequence[Departure]) -> int | None:
        """Takes in the next departure, or else the next action, and then returns whose that is."""
        for left in departures:
            if left.decision <= len(self._actions) and left not in self._departures:
                self._departures.append(left)
                return None
        self._actions.append(actions[len(self._actions)])
        return self._playback.match.mover


def last_moment(actions: Sequence[int], departures: Sequence[Departure]) -> int:
    return len(actions) + len(set(departures))
