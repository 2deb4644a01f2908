"""A configuration whose game is only described, for a process that must not run that game's code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import pydantic

from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.game_code import GameCode
from delve_games.generic import GenericGame
from delve_games.settings import Settings, name_from


class StandInGame(GenericGame):
    """A game that has a name and seats, but no rules."""

    is_compiled = False
    action_count = feature_count = 0

    def __init__(self, name: str, title: str, sides: Sequence[int]) -> None:
        self.name, self.title, self.summary = name, name_from(title, "The game"), ""
        self.seat_counts, self._sides = range(len(sides), len(sides) + 1), tuple(sides)

    def sides(self, configuration: Configuration) -> tuple[int, ...]:
        return self._sides

    def functions(self) -> NoReturn:
        raise InputError(f"The rules of {self.title} are not loaded here.")

    def config_record(self, configuration: Configuration) -> NoReturn:
        self.functions()


class _Unchecked(Settings):
    """Options or components that were checked where the rules are."""

    model_config = pydantic.ConfigDict(extra="allow")


def stand_in(data: Mapping[str, Any], title: str, sides: Sequence[int]) -> Configuration:
    """Returns a configuration whose `to_json` is `data`."""
    game = StandInGame(data["game"], title, sides)
    game.code = GameCode.from_json(data["code"]) if data.get("code") else None
    options, components = (_Unchecked.model_validate(data[key]) for key in ("options", "components"))
    return Configuration(game, data["rules_version"], len(sides), options, components, data.get("opening", 0))
