"""The board of any game that has none of its own here: the text of its view."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from google.protobuf import text_format
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from delve_arena.v1.generic_pb2 import GenericView
from delve_clients.drawing.board import Board, Scene
from delve_clients.terminal import console, plain
from delve_games.game import Configuration


def draw(view: Any, configuration: Configuration, names: Sequence[str]) -> RenderableType:
    return plain("\n".join(_lines(view)))


def _lines(view: Any) -> list[str]:
    """An installed game that draws nothing is sent as its own message, so those fields are listed."""
    text = (view.text or view.json) if isinstance(view, GenericView) else text_format.MessageToString(view)
    return [line.rstrip() for line in text.expandtabs().rstrip().lstrip("\r\n").splitlines()]


class GenericBoard(Board):
    """A board that shows a game's own text, and cuts it short where the screen has no room."""

    lends_spare_rows = True

    def picture(self, scene: Scene, width: int, height: int) -> RenderableType:
        folded = (plain(line).wrap(console(), width - 2, overflow="fold") for line in _lines(scene.view))
        rows = [row for rows in folded for row in rows]
        if len(rows) > height:
            hidden = len(rows) - height + 1
            rows[-hidden:] = [Text(f"... and {hidden:,} more lines. Press b for the whole board.", "cyan")]
        margin = 1 if len(rows) + 2 <= height else 0
        return Padding(Group(*rows), (margin, 1))

    def in_full(self, scene: Scene) -> RenderableType:
        return Padding(draw(scene.view, self.configuration, self.names), (0, 1))

    def sentences(self, view: Any, *, in_full: bool = False) -> list[str]:
        return _lines(view)
