"""A match as far as it has been shown to the person."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from delve_arena.v1 import arena_pb2, lobby_pb2
from delve_arena.v1.generic_pb2 import GenericView
from delve_bots.sdk.client import unpack
from delve_clients.drawing.board import Board, Scene
from delve_games.game import Line
from delve_games.stand_in import StandInGame


class Transcript:
    """The events and the log lines that have been shown so far, and the view that they lead to."""

    def __init__(self, board: Board, moments: Iterable[lobby_pb2.Moment] = ()) -> None:
        self.board = board
        self.view: Any = None
        self.events: list[Any] = []
        self.lines: list[Line] = []
        self.moments: list[lobby_pb2.Moment] = []
        """Those that have been shown whole, without their views."""
        self.out: dict[int, str] = {}
        """Why each seat that has left the match did so."""
        for moment in moments:
            for happening in moment.events:
                self.add_event(happening)
            self.end_moment(moment)

    @property
    def scene(self) -> Scene:
        return Scene(self.view, self.events, self.out)

    def unpack(self, packed: Any) -> Any:
        """Of a game that is not installed here, only the board is unpacked, since the rest may be unknown."""
        game = self.board.configuration.game
        if isinstance(game, StandInGame) and not packed.Is(GenericView.DESCRIPTOR):
            return packed
        return unpack(packed, game.name)

    def add_event(self, happening: arena_pb2.WatchResponse) -> float:
        """Adds an event to the log. Returns how long to show it, where a usual move is 1."""
        if not happening.HasField("event"):
            if happening.HasField("left"):
                self.lines.append(Line(happening.text, heading=True))
            return 0.0
        self.events.append(event := self.unpack(happening.event))
        self.lines.append(Line(happening.text, heading=happening.heading, detail=happening.detail))
        if self.view is not None:
            self.view = self.board.advance(self.view, event)
        return self.board.pause(event)

    def end_moment(self, moment: lobby_pb2.Moment) -> None:
        """Shows the position at a moment whose events have been added."""
        self.view = self.unpack(moment.view) if moment.HasField("view") else None
        self.out = {out.seat: out.label for out in moment.out}
        self.moments.append(lobby_pb2.Moment(events=moment.events, out=moment.out))
