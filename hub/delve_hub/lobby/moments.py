"""Describes a match to one viewer, moment by moment, by playing it again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import lobby_pb2 as pb
from delve_games.buffers import SPECTATOR
from delve_games.game import Configuration
from delve_games.playback import Playback
from delve_games.results import Departure, Forfeit
from delve_hub.lobby.secret_passes import is_automatic
from delve_server import messages
from delve_server.watching import tell

_OUT_LABELS = {
    Forfeit.CRASH: "Crashed",
    Forfeit.TIMEOUT: "Out of time",
    Forfeit.ILLEGAL: "Illegal answer",
    Forfeit.RESIGNED: "Resigned",
}


class Narrator:
    """A converter from the moments of a Playback to the Lobby's messages, as one viewer may see them."""

    def __init__(
        self, configuration: Configuration, seed: int, names: Sequence[str], seat: int | None
    ) -> None:
        self._configuration, self._playback = configuration, Playback(configuration, seed, names)
        self._viewer = SPECTATOR if seat is None else seat
        self._moments = self._events = 0
        self._out: dict[int, pb.SeatOut] = {}

    def follow(
        self,
        actions: Sequence[int],
        departures: Sequence[Departure],
        latest: arena_pb2.Match,
        *,
        first_view: int = 0,
    ) -> Iterator[pb.Moment]:
        """Yields the moments that are new since the last call. Those before `first_view` have no view."""
        match, last = self._playback.match, last_moment(actions, departures)
        new_moments = self._playback.moments(actions, departures)
        for number, (actor, happenings) in enumerate(new_moments, self._moments):
            moment = pb.Moment(number=number, actor=actor, decisions=len(match.actions))
            moment.events.extend(tell(self._playback, happenings, self._viewer))
            self._out |= {left.seat: _seat_out(left) for left in happenings if isinstance(left, Departure)}
            moment.out.extend(self._out.values())
            if latest.over and number == last:
                moment.events.append(messages.the_end(latest))
            elif not match.over:
                moment.mover = match.mover
                if match.mover == self._viewer and self._viewer not in self._out:
                    moment.is_automatic = is_automatic(self._configuration, match.state)
            for event in moment.events:
                event.number, self._events = self._events, self._events + 1
            if number >= first_view:
                moment.view.Pack(match.view(self._viewer, with_picture=True))
            self._moments = number + 1
            yield moment


def _seat_out(left: Departure) -> pb.SeatOut:
    forfeit = arena_pb2.Forfeit.ValueType(left.forfeit)
    return pb.SeatOut(seat=left.seat, forfeit=forfeit, label=_OUT_LABELS[left.forfeit])


def last_moment(actions: Sequence[int], departures: Sequence[Departure]) -> int:
    return len(actions) + len(set(departures))
