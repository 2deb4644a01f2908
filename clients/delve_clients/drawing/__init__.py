"""Boards for the terminal. A game that has one has a module here, of its name, with a function `draw`."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import RenderableType

    from delve_games import Configuration


def drawer_for(game: str) -> Callable[[Any, Configuration, Sequence[str]], RenderableType] | None:
    """Returns what draws a game's typed view, given the names of the seats."""
    module = f"{__name__}.{game}"
    return importlib.import_module(module).draw if importlib.util.find_spec(module) else None
