"""Describes each decision of a replay from a compiled trace, which is many times as fast."""

from __future__ import annotations

import functools
import itertools
import json
from collections.abc import Sequence

import numpy as np

from delve_games.buffers import Event
from delve_games.game import Configuration
from delve_games.recorded.describing import KEPT, DescribedDecision, Describer, Description, json_list
from delve_games.recorded.tracing import ACTION_TYPE, EVENT_BYTES, Tracer
from delve_games.recorded.typed_json import TypedJson
from delve_games.replay import Replay


class CompiledDescriber(Describer):
    """A describer for a game whose compiled functions write its views and its actions' details."""

    def __init__(self, configuration: Configuration) -> None:
        super().__init__(configuration, TypedJson().write)
        self._tracer = Tracer(configuration)
        self._kept_choices = functools.lru_cache(KEPT)(self._choices)
        self._kept_event = functools.lru_cache(KEPT)(self._packed_event_json)

    def describe(self, replay: Replay) -> Description:
        game, players = self.configuration.game, tuple(replay.players)
        write_details = functools.partial(self._serialised_json, game.action_type)
        movers, parts = self._tracer.trace(replay)
        first_events, decisions = self._events(next(parts), players), []
        for seat in movers:
            view = self._parse_and_write(game.view_type, next(parts))
            count, legal, labels = self._kept_choices(next(parts))
            details = json_list(map(write_details, itertools.islice(parts, count)))
            decisions.append(
                DescribedDecision(seat, view, legal, labels, details, self._events(next(parts), players))
            )
        return Description(first_events, decisions, self._parse_and_write(game.view_type, next(parts)))

    def _choices(self, packed: bytes) -> tuple[int, str, str]:
        """Returns the number of legal actions, their JSON, and that of their labels."""
        legal, labels = np.frombuffer(packed, ACTION_TYPE).tolist(), self.configuration.labels
        return len(legal), json.dumps(legal), json.dumps([labels[action] for action in legal])

    def _events(self, packed: bytes, players: tuple[str, ...]) -> str:
        starts = range(0, len(packed), EVENT_BYTES)
        return json_list([self._kept_event(packed[start : start + EVENT_BYTES], players) for start in starts])

    def _packed_event_json(self, packed: bytes, players: Sequence[str]) -> str:
        return self._event_json(Event.over(np.frombuffer(packed, np.uint8)), players)
