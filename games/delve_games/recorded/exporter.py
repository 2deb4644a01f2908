"""Writes replays as the lines of JSON that docs/formats.md describes."""

from __future__ import annotations

import json

from delve_games.game import Configuration, Game
from delve_games.playback import opening_length
from delve_games.recorded.describing import Describer
from delve_games.recorded.verifying import verify_quickly
from delve_games.replay import Replay

EXPORT_VERSION = 1
_READS_THE_FUNCTIONS = ("new_kernel", "new_logic", "rng", "view", "details", "label_at")
"""A game that overrides one of these methods may say other things than its compiled functions do."""


class Exporter:
    """Exports the replays of one configuration. Only one thread may use it."""

    def __init__(self, configuration: Configuration) -> None:
        self._describer = _describer_for(configuration)
        played = configuration.to_json()
        self._played = {key: played[key] for key in ("game", "rules_version", "options")}

    def export(self, replay: Replay, number: int) -> str:
        """Returns a line for the start of the match with this number, for each decision, and for its end.

        Raises:
            DelveError: if the replay does not follow the rules.
        """
        verify_quickly(replay)
        description, opening = self._describer.describe(replay), opening_length(replay)
        start = {
            "match": number,
            "type": "start",
            "version": EXPORT_VERSION,
            **self._played,
            "seed": str(replay.seed),
            "players": replay.players,
            "configuration_id": replay.configuration.id,
        }
        lines = [f'{{{_members(start)}, "events": {description.first_events}}}\n']
        for decision, (seat, view, legal, labels, details, events) in enumerate(description.decisions):
            is_opening = '"opening": true, ' if decision < opening else ""
            forfeited = "true" if replay.departures and replay.has_left(seat, decision) else "false"
            note = json.dumps(replay.notes[decision]) if decision in replay.notes else "null"
            lines.append(
                f'{{"match": {number}, "type": "decision", "decision": {decision}, "seat": {seat}, '
                f'{is_opening}"forfeited": {forfeited}, "view": {view}, "legal_actions": {legal}, '
                f'"labels": {labels}, "details": {details}, "action": {replay.actions[decision]}, '
                f'"note": {note}, "events": {events}}}\n'
            )
        departures = [left.to_json() for left in replay.departures]
        result = _members({"ranks": replay.ranks, "points": replay.points, "departures": departures})
        lines.append(f'{{"match": {number}, "type": "end", "view": {description.last_view}, {result}}}\n')
        return "".join(lines)


def _describer_for(configuration: Configuration) -> Describer:
    game_type = type(configuration.game)
    if any(getattr(game_type, name) is not getattr(Game, name) for name in _READS_THE_FUNCTIONS):
        return Describer(configuration)
    from delve_games.recorded.compiled_describing import CompiledDescriber

    return CompiledDescriber(configuration)


def _members(values: dict[str, object]) -> str:
    """Returns a JSON object without its braces."""
    return json.dumps(values, allow_nan=False)[1:-1]
