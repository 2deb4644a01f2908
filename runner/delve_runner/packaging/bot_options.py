"""The options that a `bot.toml` declares, and the checks of those that a user gives."""

from __future__ import annotations

import contextlib
import difflib
import io
import math
import re
import zipfile
from collections.abc import Collection, Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from delve_bots.sdk.environment import OPTION_PREFIX
from delve_games.errors import InputError, suggest
from delve_games.options import option_text
from delve_games.settings import Settings
from delve_games.text_files import MEGABYTE
from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.snapshot import Snapshot

MAX_OPTIONS, MAX_CHOICES, MAX_VALUE_LENGTH = 200, 100, 200
_LARGEST = 2**53
"""The largest whole number that JSON, and so every language, holds exactly."""
_LARGEST_SEARCHED = 4 * MEGABYTE
_MENTION = re.compile(rf"(?:[\"'`](?=\w+[\"'`])|{OPTION_PREFIX})(\w{{1,100}})".encode())
"""A word in quotes, or the name of an option's variable."""

OptionValue = bool | int | float | str


def _check_value(value: object) -> OptionValue:
    if isinstance(value, str):
        if len(value) > MAX_VALUE_LENGTH or not value.isprintable():
            raise ValueError(f"should be at most {MAX_VALUE_LENGTH} printable characters.")
        return value
    if not isinstance(value, int | float):
        raise ValueError(f"should be a number, text in quotes, true or false, but is {value!r:.60}.")
    if not (abs(value) <= _LARGEST if isinstance(value, int) else math.isfinite(value)):
        raise ValueError(f"should be a finite number of at most 15 digits, but is {value!r:.60}.")
    return value


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _check_bound(value: object) -> OptionValue:
    if not _is_number(value):
        raise ValueError(f"should be a number, but is {value!r:.60}.")
    return _check_value(value)


def check_option_name(name: str) -> str:
    if not re.fullmatch(r"\w{1,64}", name, re.ASCII):
        raise InputError(f"The option {name[:80]!r} must be named with at most 64 letters, digits and _.")
    return name


_Value = Annotated[OptionValue, PlainValidator(_check_value, json_schema_input_type=OptionValue)]
_Bound = Annotated[int | float, PlainValidator(_check_bound, json_schema_input_type=float)]


class BotOption(Settings):
    """One option under `[options]`: a default, with a range, a list of choices, or neither."""

    default: _Value
    min: _Bound | None = None
    max: _Bound | None = None
    choices: Annotated[tuple[_Value, ...], Field(min_length=1, max_length=MAX_CHOICES)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_default(cls, given: object) -> object:
        """Reads `name = value` as `name = { default = value }`."""
        return {"default": given} if isinstance(given, int | float | str) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_bound = self.min is not None or self.max is not None
        if has_bound and self.choices:
            raise ValueError("give either min and max, or choices.")
        if has_bound and not _is_number(self.default):
            raise ValueError(f"with min or max, the default must be a number, not {self.default!r}.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min is {self.min}, which is above max. Swap them.")
        if len({option_text(choice) for choice in self.values}) < len(self.values):
            raise ValueError("a choice is there twice. Remove one.")
        if self.read(self.default) is None:
            raise ValueError(f"the default must be {self.allowed}, but is {self.default!r}.")
        return self

    @property
    def kind(self) -> Literal["number", "whole", "choice", "text"]:
        """An option is whole if none of its numbers is written with a decimal point."""
        if self.values:
            return "choice"
        if isinstance(self.default, str):
            return "text"
        has_fraction = any(isinstance(number, float) for number in (self.default, self.min, self.max))
        return "number" if has_fraction else "whole"

    @property
    def values(self) -> tuple[OptionValue, ...]:
        """What a choice may be. It is empty for the other kinds."""
        return self.choices or ((False, True) if isinstance(self.default, bool) else ())

    @property
    def is_tunable(self) -> bool:
        """Whether it has several choices, or a range with two ends."""
        return len(self.values) > 1 or (self.min is not None and self.max is not None and self.min < self.max)

    @property
    def allowed(self) -> str:
        """What may be given, such as "a whole number from 1 to 8"."""
        if self.kind == "choice":
            return f"one of {', '.join(map(option_text, self.values))}"
        noun = {"text": "text", "whole": "a whole number", "number": "a number"}[self.kind]
        if self.min is None:
            return noun if self.max is None else f"{noun} of at most {self.max}"
        return (
            f"{noun} of at least {self.min}" if self.max is None else f"{noun} from {self.min} to {self.max}"
        )

    def read(self, given: OptionValue) -> OptionValue | None:
        """Returns a value, or its text, in this option's own type. Returns None if it is not allowed."""
        text = option_text(given)
        if self.kind == "text":
            return text
        if self.kind == "choice":
            return self._read_choice(text)
        number = _number(text)
        if number is None or (self.min is not None and number < self.min):
            return None
        if self.max is not None and number > self.max:
            return None
        if self.kind == "number":
            return number
        return int(number) if number.is_integer() and abs(number) <= _LARGEST else None

    def _read_choice(self, text: str) -> OptionValue | None:
        exact = [choice for choice in self.values if option_text(choice) == text]
        alike = [
            choice
            for choice in self.values
            if option_text(choice).casefold() == text.casefold()
            or (_is_number(choice) and choice == _number(text))
        ]
        return next(iter(exact + alike), None)


def _number(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return None


DeclaredOptions = Annotated[
    dict[Annotated[str, AfterValidator(check_option_name)], BotOption], Field(max_length=MAX_OPTIONS)
]


def check_given(
    declared: Mapping[str, BotOption], given: Mapping[str, OptionValue], bot: str
) -> dict[str, str]:
    """Returns the given options as the bot is to get them. A bot that declares none may be given any.

    Raises:
        InputError: for one that is not declared, or a value that is not allowed.
    """
    if not declared:
        return {name: option_text(value) for name, value in given.items()}
    checked = {}
    for name, value in given.items():
        if not (option := declared.get(name)):
            raise InputError(f"{bot} has no option {name!r}. {suggest(name, declared)}")
        if (read := option.read(value)) is None:
            hint = ""
            if option.kind == "whole" and (_number(option_text(value)) or 0) % 1:
                hint = f" To allow fractions, write its default in {MANIFEST} as {option.default}.0."
            raise InputError(f"The option {name} of {bot} must be {option.allowed}, not {value!r:.60}.{hint}")
        checked[name] = option_text(read)
    return checked


def describe_unmentioned(names: Collection[str], snapshot: Snapshot, bot: str) -> str | None:
    """For a bot that declares no options. Returns a warning if its files never name one that it is given.

    That is no error, since a program may put an option's name together as it runs. But it raises InputError
    if the name looks like a slip for one that the files do have.
    """
    mentioned: set[str] = set()
    with zipfile.ZipFile(io.BytesIO(snapshot.archive)) as archive:
        for info in archive.infolist():
            if info.file_size <= _LARGEST_SEARCHED:
                mentioned |= {word.decode().lower() for word in _MENTION.findall(archive.read(info))}
    mentioned = {word.removeprefix(OPTION_PREFIX.lower()) for word in mentioned}
    warnings = []
    for name in names:
        if name not in mentioned:
            if nearest := difflib.get_close_matches(name, mentioned, n=1, cutoff=0.7):
                raise InputError(
                    f"None of the files of {bot} names the option {name!r}. Did you mean {nearest[0]!r}? "
                    f"If not, declare it under [options] in its {MANIFEST}."
                )
            warnings.append(f"{bot} may ignore the option {name!r}, which none of its files names.")
    if not warnings:
        return None
    return " ".join([*warnings, f"To have options checked, declare them under [options] in its {MANIFEST}."])
