"""Finds games: those that are installed, OpenSpiel's, and those in folders."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import re
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from delve_arena.v1 import arena_pb2
from delve_games import mistakes
from delve_games.errors import GameError, InputError, suggest
from delve_games.game import Configuration, Game, instance_of
from delve_games.game_code import MAIN_FILE, GameCode
from delve_games.game_folders import import_code, read_code
from delve_games.plain.adapter import PlainAdapter
from delve_games.plain.interface import PlainGame
from delve_games.settings import MAX_NAME_LENGTH
from delve_games.stand_in import stand_in
from delve_games.wording import join_words

ENTRY_POINT_GROUP = "delve_arena.games"
OPENSPIEL = "openspiel:"
EXAMPLES = frozenset({"connect_four"})
"""The installed games that are played only when they are named."""


@functools.cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {point.name: point for point in metadata.entry_points(group=ENTRY_POINT_GROUP)}


def game_names() -> list[str]:
    """Returns the names of the installed games, in order. The first is the default game."""
    return sorted(_entry_points(), key=lambda name: (name in EXAMPLES, name))


def usual_game_names() -> list[str]:
    """Returns the games that are meant where none is named and all are wanted."""
    return [name for name in game_names() if name not in EXAMPLES]


def is_folder(reference: str) -> bool:
    """Whether a value of `--game` is a path."""
    is_path = "/" in reference or reference.startswith((".", "~")) or reference.endswith(".py")
    return is_path and not reference.lower().startswith(OPENSPIEL)


def load_game(reference: str | os.PathLike[str], *, base: Path = Path()) -> Game:
    """Returns the game that a user means: an installed game's name, `openspiel:NAME`, or a folder in `base`.

    A folder's code is run, so for text that comes from anyone else use `named_game`.

    Raises:
        InputError: if there is no such game.
        GameError: if its code fails.
    """
    if isinstance(reference, str) and not is_folder(reference):
        if reference.lower() not in _entry_points() and os.path.isfile(base / reference / MAIN_FILE):  # noqa: PTH113
            raise InputError(
                f"There is no game {reference!r}. For the one in that folder, write ./{reference}"
            )
        return named_game(reference)
    path = base / os.path.expanduser(reference)  # noqa: PTH111 - Path's own raises for an unknown user.
    game = game_in(read_code(path))
    game.folder = path
    return game


@functools.cache
def named_game(name: str) -> Game:
    """Returns an installed game, or one of OpenSpiel's. Raises InputError if there is none."""
    if name.lower().startswith(OPENSPIEL):
        from delve_games.openspiel import load

        game = load(name[len(OPENSPIEL) :])
        if game.name != name:
            return named_game(game.name)
    elif name.lower() not in _entry_points():
        raise InputError(f"There is no game {name[:80]!r}. {suggest(name[:80], game_names())}")
    elif name != name.lower():
        return named_game(name.lower())
    elif issubclass(game_type := _entry_points()[name].load(), PlainGame):
        game = PlainAdapter(game_type, name)
    else:
        return instance_of(game_type)
    game.loader = functools.partial(named_game, name)
    return game


@functools.cache
def game_in(code: GameCode) -> Game:
    """Runs a game's code, once in a process, and returns the game."""
    game_type: Any = _game_class(import_code(code), code)
    name = _checked_name(getattr(game_type, "name", "") or code.folder_name, game_type)
    if issubclass(game_type, PlainGame):
        game: Game = PlainAdapter(game_type, name)
    else:
        game_type.name = name
        try:
            game = instance_of(game_type)
        except (TypeError, AttributeError) as error:
            raise GameError(mistakes.raised_by(name, error)) from None
    game.code, game.loader = code, functools.partial(game_in, code)
    return game


def _game_class(module: ModuleType, code: GameCode) -> type[Any]:
    """Returns the class of the folder's own code that game.py has, and that no other there builds on."""
    package = module.__name__.partition(".")[0]
    own = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, PlainGame | Game)
        and value.__module__.partition(".")[0] == package
    }
    last = [each for each in own if not any(other is not each and issubclass(other, each) for other in own)]
    if len(last) != 1:
        found = join_words(sorted(each.__name__ for each in last)) or "none"
        raise InputError(
            f"{code.folder_name}/{MAIN_FILE} must have one class that is based on `delve_games.PlainGame`, "
            f"but it has {found}. `delve games new DIR` writes an example."
        )
    return last[0]


def _checked_name(text: object, game_type: type[Any]) -> str:
    name = "_".join(re.findall(r"[\w-]+", str(text).lower())).strip("-")[:MAX_NAME_LENGTH] or "game"
    if name in usual_game_names():
        raise InputError(
            f"A game called {name} is installed, so the one in this folder needs another name. "
            f'Put `name = "my_{name}"` in the class {game_type.__name__}.'
        )
    return f"my_{name}" if name in EXAMPLES else name  # The example's weights go by its name.


def read_game(data: Mapping[str, Any]) -> Game:
    """The inverse of `Game.to_json`. It runs any code that `data` holds."""
    return game_in(GameCode.from_json(data["code"])) if data.get("code") else named_game(data["game"])


def read_configuration(data: Mapping[str, Any], game: Game | None = None) -> Configuration:
    """The inverse of `Configuration.to_json`. It runs any code that `data` holds, unless given the `game`."""
    configuration = (game or read_game(data)).configure(
        data["seats"], data["options"], data["components"], rules_version=data["rules_version"]
    )
    return (
        dataclasses.replace(configuration, opening=data["opening"]) if data.get("opening") else configuration
    )


def configuration_in(message: arena_pb2.Configuration, *, runs_code: bool = False) -> Configuration:
    """Returns the configuration that a server has described.

    A game that is not installed has rules only with `runs_code`, which trusts the server.
    """
    data = {
        "game": message.game,
        "code": message.code_json and json.loads(message.code_json),
        "rules_version": message.rules_version,
        "seats": len(message.sides),
        "options": json.loads(message.options_json),
        "components": json.loads(message.components_json),
    }
    if runs_code or is_installed(data):
        return read_configuration(data)
    return stand_in(data, message.title, message.sides)


def is_installed(data: Mapping[str, Any]) -> bool:
    """Whether the JSON of a game or a configuration is that of an installed game."""
    return not data.get("code") and data["game"] in _entry_points()
