"""OpenSpiel's games, as games in plain Python. docs/openspiel.md is the manual."""

from __future__ import annotations

import functools
import importlib.util

from delve_games.errors import InputError
from delve_games.game import Game
from delve_games.plain.adapter import PlainAdapter


def load(text: str) -> Game:
    """Returns the game that follows `openspiel:` in a name, such as `pig(players=3)`.

    Raises:
        InputError: if OpenSpiel is not installed, has no such game, or has one that cannot be played here.
    """
    if importlib.util.find_spec("pyspiel") is None:
        raise InputError(
            "This game needs OpenSpiel. Install Delve Arena with its extra: pip install 'PATH[openspiel]'. "
            "In a clone, run `scripts/install openspiel`."
        )
    from delve_games.openspiel.loading import canonical_name

    return _game_named(canonical_name(text))


@functools.cache
def _game_named(name: str) -> Game:
    from delve_games.openspiel.rules import rules_class

    return PlainAdapter(rules_class(name), f"openspiel:{name}")
