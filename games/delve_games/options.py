"""A game's options, as people read and write them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from delve_games.errors import InputError
from delve_games.game import Game


class Option(NamedTuple):
    """One of a game's options, as it is listed for people."""

    name: str
    description: str
    default: str


def describe_options(game: Game) -> list[Option]:
    defaults = game.options_type().model_dump(mode="json")
    return [
        Option(name, field.description or "", option_text(defaults[name]))
        for name, field in game.options_type.model_fields.items()
    ]


def parse_options(pairs: Iterable[str]) -> dict[str, str]:
    """Reads `KEY=VALUE` pairs. Raises InputError for one with no `=`, or a key that comes twice."""
    options: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(f"Write an option as KEY=VALUE, not as {pair[:80]!r}.")
        if key in options:
            raise InputError(f"The option {key[:80]!r} is given twice. Remove one.")
        options[key] = value
    return options


def option_text(value: object) -> str:
    """Returns an option's value as it is written on the command line."""
    if isinstance(value, list | tuple):
        return ",".join(map(option_text, value))
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
