"""Describes each decision of a replay in JSON, for any game, by playing it a decision at a time."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from google.protobuf.message import Message

from delve_games.buffers import Event
from delve_games.game import Configuration
from delve_games.playthrough import Playthrough, may_see
from delve_games.recorded.proto_json import as_json
from delve_games.replay import Replay

KEPT = 1 << 15
"""Most choices and events recur from match to match, so the JSON of this many of each is kept."""


class DescribedDecision(NamedTuple):
    """A decision as its mover saw it, and what followed. Each field but `seat` is JSON."""

    seat: int
    view: str
    legal_actions: str
    labels: str
    details: str
    events: str


class Description(NamedTuple):
    """What the rules say of a match. The texts are JSON."""

    first_events: str
    decisions: list[DescribedDecision]
    last_view: str


class Describer:
    """Describes the verified replays of one configuration."""

    def __init__(self, configuration: Configuration, write: Callable[[Message], str] = as_json) -> None:
        self.configuration, self._write = configuration, write
        self._serialised_json: Callable[..., str] = functools.lru_cache(KEPT)(self._parse_and_write)

    def describe(self, replay: Replay) -> Description:
        configuration = self.configuration
        match = Playthrough(configuration, replay.seed)

        def events(happened: list[Event]) -> str:
            return json_list(self._event_json(event, replay.players) for event in happened)

        first_events, decisions = events(match.opening_events), []
        for action in replay.actions:
            seat, legal, state = match.mover, match.legal_actions(), match.state
            view = self._write(match.view(seat))
            labels = json.dumps([configuration.label(state, choice) for choice in legal])
            details = json_list(self._kept_json(configuration.details(state, choice)) for choice in legal)
            happened = events(match.apply(action))
            decisions.append(DescribedDecision(seat, view, json.dumps(legal), labels, details, happened))
        return Description(first_events, decisions, self._write(match.view()))

    def _event_json(self, event: Event, players: Sequence[str]) -> str:
        configuration, game = self.configuration, self.configuration.game
        audience = [seat for seat in range(configuration.seats) if may_see(event, seat)]
        text = json.dumps(game.tell(configuration, event, players).text)
        message = self._kept_json(game.event_message(configuration, event))
        return f'{{"audience": {audience}, "text": {text}, "event": {message}}}'

    def _kept_json(self, message: Message) -> str:
        return self._serialised_json(type(message), message.SerializeToString())

    def _parse_and_write(self, message_type: type[Message], serialised: bytes) -> str:
        return self._write(message_type.FromString(serialised))


def json_list(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"
