"""A game's options, as people read and write them."""

from __future__ import annotations

import enum
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from delve_games.errors import InputError, OptionError
from delve_games.settings import S, Settings, SettingsError, check
from delve_games.wording import capitalised, count_of

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo


class OptionKind(enum.IntEnum):
    """The control that suits an option. The numbers are those of arena.proto, which explains each."""

    TEXT = 0
    SWITCH = 1
    RANGE = 2
    CHOICE = 3
    RANGES = 4
    SELECTION = 5
    PER_SEAT = 6


@dataclass(frozen=True)
class Option:
    """One of a game's options, with what a form needs to offer it. arena.proto explains the fields."""

    name: str
    label: str
    description: str
    default: str
    kind: OptionKind = OptionKind.TEXT
    minimum: int = 0
    maximum: int = 0
    values: Sequence[str] = ()
    parts: Sequence[str] = ()
    parts_from: str = ""

    @property
    def allowed(self) -> str:
        """What may be given, such as "a whole number from 1 to 8". It is empty for free text."""
        bounds, values = f"from {self.minimum} to {self.maximum}", ", ".join(self.values)
        match self.kind:
            case OptionKind.SWITCH:
                return "true or false"
            case OptionKind.RANGE:
                return f"a whole number {bounds}"
            case OptionKind.CHOICE:
                return f"one of {values}"
            case OptionKind.RANGES:
                if "," in self.default:
                    return f"{count_of(len(self.parts), 'whole number')} {bounds}, with commas between"
                return f"a whole number {bounds}, or one for each, with commas between"
            case OptionKind.SELECTION:
                return f"up to {self.maximum} of {values}, with commas between"
            case OptionKind.PER_SEAT:
                return f"one of {values} for each seat, with commas between"
        return ""


def options_of(model: type[Settings]) -> dict[str, Option]:
    """Describes each field by its title, description and type. One that fits no control is free text."""
    defaults = model().model_dump(mode="json")
    return {
        name: Option(
            name,
            field.title or capitalised(name.replace("_", " ")),
            field.description or "",
            option_text(defaults[name]),
            **_control(field),
        )
        for name, field in model.model_fields.items()
    }


def _control(field: FieldInfo) -> dict[str, Any]:
    kind = field.annotation
    limits = {
        key: getattr(note, key) for note in field.metadata for key in ("ge", "le") if hasattr(note, key)
    }
    if kind in (bool, bool | None):
        return {"kind": OptionKind.SWITCH}
    if kind is int and limits.keys() == {"ge", "le"}:
        return {"kind": OptionKind.RANGE, "minimum": limits["ge"], "maximum": limits["le"]}
    if typing.get_origin(kind) is typing.Literal:
        return {"kind": OptionKind.CHOICE, "values": tuple(map(option_text, typing.get_args(kind)))}
    if isinstance(kind, type) and issubclass(kind, enum.Enum):
        return {"kind": OptionKind.CHOICE, "values": tuple(option_text(member.value) for member in kind)}
    return {}


def check_options(
    model: type[S], given: Mapping[str, object], described: Mapping[str, Option], *, source: str
) -> S:
    """Returns `given` as a `model`.

    Raises:
        OptionError: if the first mistake is in the value of one option.
        InputError: for any other mistake, such as an unknown key.
    """
    try:
        return check(model, given, source=source)
    except SettingsError as error:
        if (option := described.get(error.key)) is None:
            raise
        problem = capitalised(error.problem)
        if option.allowed and not error.is_from_validator:
            problem = f"{option_text(error.value)!r:.60} is not allowed. Give {option.allowed}."
        raise OptionError(option.name, problem) from None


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
