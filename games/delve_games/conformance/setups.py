"""Chooses the seats and options with which a game is checked."""

from __future__ import annotations

import contextlib
import enum
import typing
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic.fields import FieldInfo

from delve_games.errors import InputError
from delve_games.game import Game
from delve_games.options import Option, OptionKind, option_text
from delve_games.wording import count_of, join_words


class Setup(NamedTuple):
    """The arguments of `Game.configure`."""

    seats: int
    options: dict[str, object]

    def __str__(self) -> str:
        options = (f"{key}={option_text(value)}" for key, value in self.options.items())
        return join_words([count_of(self.seats, "seat"), *options])


def setups(game: Game) -> list[Setup]:
    """Returns set-ups that have every seat count and every option's values between them."""
    changes = [
        {name: value}
        for name, field in game.options_type.model_fields.items()
        for value in _values_to_try(field)
        if value != field.default
    ]

    def first_that_fits(candidates: Iterable[Setup]) -> list[Setup]:
        for setup in candidates:
            with contextlib.suppress(InputError):
                game.configure(*setup)
                return [setup]
        return []

    found, counts = [], list(game.seat_counts)
    for seats in counts:
        found += first_that_fits(Setup(seats, options) for options in [{}, *changes])
    for number, options in enumerate(changes):
        start = (number + 1) % len(counts)
        found += first_that_fits(Setup(seats, options) for seats in counts[start:] + counts[:start])
    return [setup for number, setup in enumerate(found) if setup not in found[:number]]


def _values_to_try(field: FieldInfo) -> Iterator[object]:
    """Yields every choice of an option, or both its limits."""
    for kind in (field.annotation, *typing.get_args(field.annotation)):
        if kind is bool:
            yield from (False, True)
        elif typing.get_origin(kind) is typing.Literal:
            yield from typing.get_args(kind)
        elif isinstance(kind, enum.EnumType):
            yield from kind.__members__.values()
    yield from (
        getattr(note, limit) for note in field.metadata for limit in ("ge", "le") if hasattr(note, limit)
    )


def form_values(option: Option, seats: int) -> list[str]:
    """Returns an option's default, and the extremes of its control, as a form would send them."""
    limits, values = [str(option.minimum), str(option.maximum)], list(option.values)
    extremes: dict[OptionKind, list[str]] = {
        OptionKind.TEXT: [],
        OptionKind.SWITCH: ["true", "false"],
        OptionKind.RANGE: limits,
        OptionKind.CHOICE: values,
        OptionKind.RANGES: [",".join([limit] * len(option.parts)) for limit in limits],
        OptionKind.SELECTION: [",".join(values[:count]) for count in (option.minimum, option.maximum)],
        OptionKind.PER_SEAT: [",".join(values[-seats:])],
    }
    return [*filter(None, [option.default]), *extremes[option.kind]]
