"""A cache of configurations whose rules are compiled, shared by all who ask for the same one.

The first use of a game on a machine compiles it, so do not call these on the event loop.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping

from delve_games.game import Configuration, Game
from delve_games.registry import read_configuration
from delve_server.admission import compile_for_play, configure


def requested_json(game: Game, seats: int | None, options: Mapping[str, object], components_toml: str) -> str:
    """Returns the JSON of the configuration that a request asks for."""
    return _requested_json(game, seats, json.dumps(options, sort_keys=True), components_toml)


@functools.lru_cache(32)
def _requested_json(game: Game, seats: int | None, options_json: str, components_toml: str) -> str:
    return json.dumps(configure(game, seats, json.loads(options_json), components_toml).to_json())


@functools.lru_cache(64)
def from_json(configuration_json: str) -> Configuration:
    configuration = read_configuration(json.loads(configuration_json))
    compile_for_play(configuration)
    return configuration


def compiled(configuration: Configuration) -> Configuration:
    return from_json(json.dumps(configuration.to_json()))
