"""Finds the games that are installed."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from delve_arena.v1 import arena_pb2
from delve_games.errors import InputError, suggest
from delve_games.game import Configuration, Game, instance_of

ENTRY_POINT_GROUP = "delve_arena.games"


@functools.cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=ENTRY_POINT_GROUP)}


def game_names() -> list[str]:
    """Returns the names in order. The first is the default game."""
    return sorted(_entry_points())


@functools.cache
def load_game(name: str) -> Game:
    """Returns the game of that name. Raises InputError if there is none."""
    if name not in _entry_points():
        raise InputError(f"There is no game {name[:80]!r}. {suggest(name[:80], game_names())}")
    return instance_of(_entry_points()[name].load())


def read_configuration(data: Mapping[str, Any]) -> Configuration:
    """The inverse of `Configuration.to_json`."""
    return load_game(data["game"]).configure(
        data["seats"], data["options"], data["components"], rules_version=data["rules_version"]
    )


def configuration_in(message: arena_pb2.Configuration) -> Configuration:
    """Returns the configuration that a server has described."""
    return read_configuration(
        {
            "game": message.game,
            "rules_version": message.rules_version,
            "seats": len(message.sides),
            "options": json.loads(message.options_json),
            "components": json.loads(message.components_json),
        }
    )
