"""A match as far as it has been shown to the person, and the decision that they face."""

from __future__ import annotations

import time
from typing import Any

from delve_arena.v1 import arena_pb2, lobby_pb2
from delve_bots.sdk.client import unpack
from delve_clients.drawing.board import Board, Choice, Offer, Scene
from delve_clients.phrases import percent
from delve_games.game import Line

BEST_SHOWN = 3
"""A hint lists this many of the best choices, even if they are squares that had no place in the list."""


class Transcript:
    """The events and the log lines that have been shown so far, and the view that they lead to."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.view: Any = None
        self.events: list[Any] = []
        self.lines: list[Line] = []

    @property
    def scene(self) -> Scene:
        return Scene(self.view, self.events)

    def unpack(self, packed: Any) -> Any:
        return unpack(packed, self.board.configuration.game.name)

    def add_event(self, happening: arena_pb2.WatchResponse) -> float:
        """Adds an event to the log. Returns how long to show it, where a usual move is 1."""
        if not happening.HasField("event"):
            if happening.HasField("left"):
                self.lines.append(Line(happening.text, heading=True))
            return 0.0
        self.events.append(event := self.unpack(happening.event))
        self.lines.append(self.board.line(event, happening.text))
        if self.view is not None:
            self.view = self.board.advance(self.view, event)
        return self.board.pause(event)

    def set_view(self, moment: lobby_pb2.Moment) -> None:
        if moment.HasField("view"):
            self.view = self.unpack(moment.view)


class Decision:
    """A person's turn: its choices, its time left, and the hint if they asked for one."""

    def __init__(self, transcript: Transcript, turn: arena_pb2.Turn) -> None:
        view, details = transcript.unpack(turn.view), map(transcript.unpack, turn.details)
        self.number = turn.decision
        self.question = transcript.board.question(view)
        self.tip = transcript.board.tip(view)
        self.choices = transcript.board.choices(
            view, list(map(Offer, turn.legal_actions, turn.labels, details))
        )
        self.listed = [choice for choice in self.choices if choice.is_listed]
        self.squares = [choice for choice in self.choices if choice.square]
        self.best: Choice | None = None
        self._chances: dict[int, float] = {}
        self._deadline = time.monotonic() + turn.time_left if turn.HasField("time_left") else None

    @property
    def seconds_left(self) -> int | None:
        return None if self._deadline is None else max(int(self._deadline - time.monotonic()), 0)

    def take_hint(self, hint: lobby_pb2.GetHintResponse) -> None:
        if hint.decision == self.number:
            self._chances = {rated.action: rated.win_chance for rated in hint.actions}
            by_action = {choice.action: choice for choice in self.choices}
            best = [by_action[rated.action] for rated in hint.actions[:BEST_SHOWN]]
            self.best = best[0]
            self.listed += [choice for choice in best if choice not in self.listed]

    def chance(self, choice: Choice) -> str:
        """Returns its chance of winning, once there is a hint."""
        return percent(self._chances.get(choice.action))
