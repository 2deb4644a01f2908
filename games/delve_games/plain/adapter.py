"""Presents a game in plain Python as a `Game`, so that all else treats it as any other."""

from __future__ import annotations

import inspect
import re
from typing import Any, NoReturn, cast

import pydantic
from google.protobuf.message import Message

from delve_games import mistakes
from delve_games.buffers import MAX_SEATS
from delve_games.errors import GameError, InputError
from delve_games.game import Configuration
from delve_games.generic import GenericGame
from delve_games.plain.chance import MatchRandom
from delve_games.plain.interface import PlainGame
from delve_games.plain.logic import PlainLogic, PlainState
from delve_games.settings import Settings, name_from
from delve_games.wording import capitalised, join_words


class PlainAdapter(GenericGame):
    """The `Game` of a `PlainGame` class. Raises InputError if the class is incomplete."""

    is_compiled = False
    feature_count = 0

    def __init__(self, plain_type: type[PlainGame], name: str) -> None:
        _check_class(plain_type, name)
        self.plain_type, self.name = plain_type, name
        self.title = name_from(plain_type.title, capitalised(re.sub("[-_]", " ", name)))
        about = plain_type.summary or (plain_type.__doc__ or "").strip().partition("\n\n")[0]
        self.summary = " ".join(about.split()) or "A game in plain Python."
        self.seat_counts = counts = plain_type.seat_counts
        self.usual_seats = plain_type.usual_seats or (2 if 2 in counts else counts[0])
        self.action_count, self.max_decisions = plain_type.action_count, plain_type.max_decisions
        fields: Any = {key: (type(default), default) for key, default in plain_type.options.items()}
        self.options_type = pydantic.create_model("Options", __base__=Settings, **fields)

    def new_logic(self, configuration: Configuration) -> PlainLogic:
        try:
            game = self.plain_type(configuration.seats, configuration.options.model_dump())
        except ValueError as error:
            raise InputError(f"{self.title} cannot be played with these seats and options: {error}") from None
        except (Exception, SystemExit) as error:
            raise GameError(mistakes.raised_by(self.name, error, self.plain_type.__init__)) from None
        if not hasattr(game, "seats"):
            problem = "`__init__` must call `super().__init__(seats, options)`"
            raise GameError(mistakes.went_wrong(self.name, problem, self.plain_type.__init__))
        return PlainLogic(self.name, game)

    def check(self, configuration: Configuration) -> None:
        _ = configuration.logic

    def rng(self, seed: int) -> MatchRandom:
        return MatchRandom(seed)

    def sides(self, configuration: Configuration) -> tuple[int, ...]:
        return plain_logic(configuration).sides

    def has_chance(self, configuration: Configuration) -> bool:
        declared = self.plain_type.has_chance
        return super().has_chance(configuration) if declared is None else declared

    def can_search(self, configuration: Configuration) -> bool:
        return plain_logic(configuration).offers("sample")

    def view(self, configuration: Configuration, state: PlainState, seat: int, with_picture: bool) -> Message:
        return plain_logic(configuration).view(state, seat, with_picture)

    def label_at(self, configuration: Configuration, state: PlainState, action: int) -> str:
        return plain_logic(configuration).label(state, action)

    def functions(self) -> NoReturn:
        raise InputError(
            f"This needs compiled rules, and {self.name} is in plain Python. "
            "`delve games new DIR --compiled` starts a game that has them."
        )

    def config_record(self, configuration: Configuration) -> NoReturn:
        self.functions()


def plain_logic(configuration: Configuration) -> PlainLogic:
    """Returns the logic of a game that is not compiled."""
    return cast(PlainLogic, configuration.logic)


def _check_class(plain_type: type[PlainGame], name: str) -> None:
    def refuse(problem: str) -> NoReturn:
        raise InputError(f"The class {plain_type.__name__} of the game {name} {problem}.")

    if missing := sorted(plain_type.__abstractmethods__):
        signatures = [f"`{each}({', '.join(_parameters(each))})`" for each in missing]
        refuse(f"is not complete. Add {join_words(signatures)}")
    counts: object = plain_type.seat_counts
    if not (isinstance(counts, range) and counts and counts[0] >= 1 and counts[0] <= counts[-1] <= MAX_SEATS):
        refuse(f"needs `seat_counts` to be a range within 1 to {MAX_SEATS} seats, such as range(2, 5)")
    if plain_type.usual_seats is not None and plain_type.usual_seats not in plain_type.seat_counts:
        refuse("needs `usual_seats` to be one of its `seat_counts`")
    kinds = {"title": str, "summary": str, "has_secrets": bool, "max_decisions": int, "action_count": int}
    for key, kind in (kinds | {"options": dict}).items():
        if not isinstance(getattr(plain_type, key), kind):
            refuse(f"needs `{key}` to be of the type {kind.__name__}")
    for key, default in plain_type.options.items():
        if not re.fullmatch("[a-z][a-z0-9_]*", str(key)) or hasattr(Settings, key):
            refuse(f"cannot have an option called {key!r:.60}. Choose another name, in lower case")
        if type(default) not in (bool, int, float, str):
            refuse(f"needs the default of the option {key} to be a number, a text, True or False")


def _parameters(method: str) -> list[str]:
    return list(inspect.signature(getattr(PlainGame, method)).parameters)
