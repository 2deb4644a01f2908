"""Configurations with their rules compiled, shared by the tables that ask for the same.

The first use of a game on a machine compiles it, so call these beside the event loop.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping

from delve_games.game import Configuration, Game
from delve_games.registry import read_configuration
from delve_server.admission import configure


def ready(game: Game, seats: int, options: Mapping[str, object], components_toml: str) -> Configuration:
    return _asked_for(game, seats, json.dumps(options, sort_keys=True), components_toml)


def ready_like(configuration: Configuration) -> Configuration:
    return ready_from(json.dumps(configuration.to_json()))


@functools.lru_cache(64)
def ready_from(configuration_json: str) -> Configuration:
    configuration = read_configuration(json.loads(configuration_json))
    _ = configuration.kernel, configuration.id, configuration.labels
    return configuration


@functools.lru_cache(32)
def _asked_for(game: Game, seats: int, options_json: str, components_toml: str) -> Configuration:
    return ready_like(configure(game, seats, json.loads(options_json), components_toml))
