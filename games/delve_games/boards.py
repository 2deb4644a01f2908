"""What people are shown of a position: the text and the picture that its game draws from a seat's view."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from google.protobuf import json_format, text_format

from delve_arena.v1.generic_pb2 import GenericView
from delve_games.buffers import SPECTATOR
from delve_games.game import Configuration, Game
from delve_games.logic import State
from delve_games.records import Bytes


def has_generic_board(game: Game) -> bool:
    """Whether people are shown a `GenericView`. If not, a client draws the game's own view message."""
    draws = type(game).text is not Game.text or type(game).picture is not Game.picture
    return draws or game.view_type is GenericView or game.code is not None


def board(configuration: Configuration, state: State, seat: int, *, with_picture: bool = False) -> Any:
    """Returns what a person in a seat, or a SPECTATOR, is shown of a whole state."""
    game, view = configuration.game, configuration.view(state, seat, with_picture=with_picture)
    if game.view_type is GenericView or not has_generic_board(game):
        return view
    shown = GenericView(
        json=json_format.MessageToJson(view, indent=None, always_print_fields_with_no_presence=True)
    )
    draw_on(shown, game, configuration.kernel.observe(state, seat), seat, with_picture)
    shown.text = shown.text or text_format.MessageToString(view)
    return shown


def draw_on(view: GenericView, game: Game, observation: Bytes, seat: int, with_picture: bool) -> None:
    """Fills in the text, and perhaps the picture, that a compiled game draws of a seat's observation."""

    def drawn(draw: Callable[[Any, int | None], str]) -> str:
        result = game.guarded(draw, game.state_type.over(observation), None if seat == SPECTATOR else seat)
        if not isinstance(result, str):
            raise game.mistake(f"`{draw.__name__}` must return text, but returns {result!r:.60}", draw)
        return result

    view.text = drawn(game.text)
    if with_picture:
        view.picture = drawn(game.picture)
