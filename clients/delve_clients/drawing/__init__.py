"""Boards for the terminal and for printing.

Fortune and Uncharted each have a module here, of the game's name, with a function `draw`. If its dungeons can
be laid out before play, that module also has `dungeon_text` and `dungeon_svg`. For `delve play`, the module
NAME_board has a subclass of `board.Board`, as `BOARD`. Any other game draws itself, and `generic` shows that.
"""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

from delve_games.errors import InputError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from delve_clients.drawing.board import Board
    from delve_games import Configuration, Game


def _module_of(game: str) -> ModuleType | None:
    module = f"{__name__}.{game}"
    return (
        importlib.import_module(module) if game.isidentifier() and importlib.util.find_spec(module) else None
    )


def drawer_for(game: Game) -> Callable[[Any, Configuration, Sequence[str]], RenderableType] | None:
    """Returns what draws a game's `Playthrough.board`, given the names of the seats."""
    from delve_clients.drawing import generic
    from delve_games.boards import has_generic_board

    return generic.draw if has_generic_board(game) else getattr(_module_of(game.name), "draw", None)


def board_for(configuration: Configuration, names: Sequence[str], seat: int | None) -> Board:
    from delve_clients.drawing.generic import GenericBoard

    kind: type[Board] = getattr(_module_of(f"{configuration.game.name}_board"), "BOARD", GenericBoard)
    return kind(configuration, names, seat)


def game_with_dungeons() -> str:
    """Returns the first installed game whose dungeons can be drawn whole. Raises InputError if none can."""
    from delve_games import game_names

    for game in game_names():
        if hasattr(_module_of(game), "dungeon_text"):
            return game
    raise InputError("No installed game has dungeons to draw. `delve games` lists the games.")


def draw_dungeon(configuration: Configuration, seed: int, *, svg: bool = False) -> str:
    """Returns a seed's whole stocked dungeon with its key, for a game such as `game_with_dungeons` names."""
    draw = getattr(_module_of(configuration.game.name), "dungeon_svg" if svg else "dungeon_text", None)
    if draw is None:
        raise InputError(f"{configuration.game.title} has no dungeon to draw.")
    return str(draw(configuration, seed))
