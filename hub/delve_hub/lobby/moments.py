"""Describes a match to one viewer, moment by moment, by playing it again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from delve_arena.v1 import arena_pb2
from delve_arena.v1 import lobby_pb2 as pb
from delve_games.buffers import SPECTATOR
from delve_games.errors import GameError
from delve_games.game import Configuration
from delve_games.playback import Playback
from delve_games.results import Departure, Forfeit
from delve_hub import server_log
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
        self._configuration, self._record = configuration, (configuration, seed, names)
        self._playback: Playback | None = None
        self._view = messages.packed(configuration.game.view_type())
        """The last that was written."""
        self._has_logged = False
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
        """Yields the moments that are new since the last call. Those before `first_view` have no view.

        An abandoned match has one more, for its end. In any other, a GameError means that it cannot be told.
        """
        last = last_moment(actions, departures)
        try:
            yield from self._played(actions, departures, latest, first_view)
        except GameError:
            if not latest.abandoned:
                raise
        if latest.abandoned and self._moments <= last + 1:
            self._moments = last + 2
            end = pb.Moment(number=last + 1, decisions=len(actions), out=self._out.values(), view=self._view)
            end.events.append(messages.the_end(latest))
            end.events[0].number = self._events
            yield end

    def _played(
        self,
        actions: Sequence[int],
        departures: Sequence[Departure],
        latest: arena_pb2.Match,
        first_view: int,
    ) -> Iterator[pb.Moment]:
        if self._moments > (last := last_moment(actions, departures)):
            return
        self._playback = self._playback or Playback(*self._record)
        match = self._playback.match
        new_moments = self._playback.moments(actions, departures)
        for number, (actor, happenings) in enumerate(new_moments, self._moments):
            moment = pb.Moment(number=number, actor=actor, decisions=len(match.actions))
            moment.events.extend(tell(self._playback, happenings, self._viewer))
            self._out |= {left.seat: _seat_out(left) for left in happenings if isinstance(left, Departure)}
            moment.out.extend(self._out.values())
            if latest.over and number == last:
                if not latest.abandoned:
                    moment.events.append(messages.the_end(latest))
            elif not match.over:
                moment.mover = match.mover
                if match.mover == self._viewer and self._viewer not in self._out:
                    moment.is_automatic = is_automatic(self._configuration, match.state)
            for event in moment.events:
                event.number, self._events = self._events, self._events + 1
            if number >= first_view:
                self._view, mistake = messages.view_for_people(self._configuration, match.state, self._viewer)
                moment.view.CopyFrom(self._view)
                if mistake and not self._has_logged:
                    self._has_logged = True
                    server_log.warning(
                        "game_mistake", reason=str(mistake.in_match(match.seed, len(match.actions)))
                    )
            self._moments = number + 1
            yield moment


def _seat_out(left: Departure) -> pb.SeatOut:
    forfeit = arena_pb2.Forfeit.ValueType(left.forfeit)
    return pb.SeatOut(seat=left.seat, forfeit=forfeit, label=_OUT_LABELS[left.forfeit])


def last_moment(actions: Sequence[int], departures: Sequence[Departure]) -> int:
    return len(actions) + len(set(departures))
