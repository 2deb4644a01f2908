"""The games' rules, behind one interface.

The names here load on first use, so that a bot that needs only `delve_games.errors` starts quickly.
"""

from typing import TYPE_CHECKING

from delve_games.lazy import export_lazily

if TYPE_CHECKING:
    from delve_games.errors import DelveError, InputError
    from delve_games.game import Configuration, Game
    from delve_games.playthrough import Playthrough
    from delve_games.registry import game_names, load_game
    from delve_games.replay import Replay

__all__ = [
    "Configuration",
    "DelveError",
    "Game",
    "InputError",
    "Playthrough",
    "Replay",
    "game_names",
    "load_game",
]
__getattr__ = export_lazily(__name__, __all__, modules=["errors", "registry", "playthrough", "replay"])
