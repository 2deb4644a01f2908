"""Reads the TOML files that users write, and names each mistake by its key."""

from __future__ import annotations

import contextlib
import re
import tomllib
import typing
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from delve_games.errors import InputError, suggest
from delve_games.text_files import read_text

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

MAX_NAME_LENGTH = 64
_MISTAKES_SHOWN = 5
_EXPECTED = {
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    **dict.fromkeys(("model_type", "dict_type"), "a table"),
    "tuple_type": "a list",
}
"""Plain words for some of pydantic's kinds of error."""
# Word processors and chat programs put these in place of the plain characters.
_PLAIN = str.maketrans({"\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'", "\u00a0": " "})
_FORMAT_CHARACTERS = re.compile("[\u180e\u200c\u200d\U000e0020-\U000e007f]")
"""The invisible characters that Persian, Mongolian, Indian scripts, joined emoji and some flags need."""
_NEWER_CHARACTERS = (range(0x1F000, 0x1FB00), range(0x20000, 0x2FFFE), range(0x30000, 0x3FFFE))
"""Where Unicode adds emoji and ideographs, which this Python may not know yet."""


class Settings(BaseModel):
    """The base of every group of keys that users write. An unknown key is an error, never ignored."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False, defer_build=True
    )


S = TypeVar("S", bound=Settings)


class SettingsError(InputError):
    """The mistakes in a group of keys. The attributes describe the first."""

    key = ""
    """The top-level key that it is under, if any."""
    value: object = None
    """What was given for that key."""
    problem = ""
    is_from_validator = False
    """Whether one of the model's own validators found it, and wrote `problem`."""


def check_name(name: str) -> str:
    """Returns a name that is fit to show. Raises InputError for any other."""
    shown = _FORMAT_CHARACTERS.sub("", name)
    if len(name) > MAX_NAME_LENGTH:
        problem = f"has {len(name):,}"
    elif unfit := next((character for character in shown if not _is_printable(character)), None):
        problem = f"holds the character U+{ord(unfit):04X}"
    elif not shown.strip():
        problem = "is blank"
    elif name != name.strip():
        problem = "begins or ends with a space"
    else:
        return name
    raise InputError(
        f"A name must be 1 to {MAX_NAME_LENGTH} printable characters, but {name[:80]!r} {problem}."
    )


def _is_printable(character: str) -> bool:
    is_newer = any(ord(character) in block for block in _NEWER_CHARACTERS)
    return character.isprintable() or unicodedata.category(character) == "Zs" or is_newer


def name_from(text: str, fallback: str) -> str:
    """Makes a name of any text, such as a folder's name, which may be too long or hold control characters."""
    with contextlib.suppress(InputError):
        return check_name(text)
    words = "".join(character if character.isprintable() else " " for character in text).split()
    return " ".join(words)[:MAX_NAME_LENGTH].strip() or fallback


def check_unique(key: str, names: Iterable[str]) -> None:
    """For a validator. Raises ValueError if two of the names under this key are spellings of one."""
    for name, uses in Counter(map(name_key, names)).items():
        if uses > 1:
            raise ValueError(f"{key}: {uses} are named {name!r}. Rename all but one.")


def name_key(name: str) -> str:
    """Returns what all spellings of a name share, whatever their case and form of accents."""
    return unicodedata.normalize("NFC", name).casefold()


def _split_commas(value: object) -> object:
    return [item for item in map(str.strip, value.split(",")) if item] if isinstance(value, str) else value


def _check_format(version: int) -> int:
    if version != 1:
        raise ValueError(f"this version of Delve Arena reads format 1, not {version}. Upgrade it.")
    return version


Name = Annotated[str, AfterValidator(lambda name: check_name(name.replace("\u00a0", " ")))]
FormatVersion = Annotated[int, AfterValidator(_check_format)]
"""The `format` key of a file that is still in its first format."""
COMMA_SEPARATED = BeforeValidator(_split_commas)
"""Lets a list be written as `a,b,c`, as on the command line."""
ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), source=str(path))


def parse_toml(text: str, *, source: str) -> dict[str, Any]:
    """Parses TOML, or raises InputError with the line of the mistake."""
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(text.translate(_PLAIN))
    except RecursionError:
        raise InputError(f"{source} is nested too deeply. Is it the right file?") from None
    except ValueError as error:
        raise InputError(f"{source} is not valid TOML: {error}. Mend that line.") from None


def check(model: type[S], data: Mapping[str, object], *, source: str) -> S:
    """Returns `data` as a `model`. Keys may be in any letter case, and use `-` for `_`.

    Raises:
        InputError: naming `source` and the key of each mistake.
    """
    try:
        return model.model_validate(folded := _fold_keys(data, source))
    except RecursionError:
        raise InputError(f"{source} is nested too deeply. Is it the right file?") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and the suggestion is the more useful of the two.
        mistakes = sorted(
            _root_causes(error.errors()), key=lambda mistake: mistake["type"] != "extra_forbidden"
        )
        lines = [_at_key(mistake, _explain(model, mistake)) for mistake in mistakes[:_MISTAKES_SHOWN]]
        if len(mistakes) > _MISTAKES_SHOWN:
            lines.append(f"... and {len(mistakes) - _MISTAKES_SHOWN} more.")
        separator = " " if len(lines) == 1 else "\n  "
        refusal, first = SettingsError(separator.join([f"{source}:", *lines])), mistakes[0]
        refusal.problem, refusal.is_from_validator = _explain(model, first), first["type"] == "value_error"
        if first["loc"]:
            refusal.key, refusal.value = str(first["loc"][0]), folded.get(first["loc"][0])
        raise refusal from None


def _root_causes(mistakes: list[ErrorDetails]) -> list[ErrorDetails]:
    """Leaves out the complaint that a list is short, where it is short only by its bad items."""
    parents = {mistake["loc"][:depth] for mistake in mistakes for depth in range(len(mistake["loc"]))}
    return [
        mistake for mistake in mistakes if mistake["type"] != "too_short" or mistake["loc"] not in parents
    ]


def _fold_keys(data: Any, source: str) -> Any:
    if isinstance(data, list):
        return [_fold_keys(item, source) for item in data]
    if not isinstance(data, Mapping):
        return data
    folded: dict[str, Any] = {}
    for key, value in data.items():
        plain = str(key).strip().lower().replace("-", "_")
        if plain in folded:
            raise InputError(f"{source}: the key {key!r} is given twice. Remove one.")
        folded[plain] = _fold_keys(value, source)
    return folded


def _explain(model: type[Settings], mistake: ErrorDetails) -> str:
    path, given = mistake["loc"], mistake["input"]
    match mistake["type"]:
        case "extra_forbidden":
            problem = f"unknown key. {suggest(str(path[-1]), _keys_at(model, path[:-1]))}"
        case "missing":
            problem = "this key is missing. Add it."
        case "value_error":
            problem = str(mistake["ctx"]["error"])
        case "literal_error" | "enum":
            choices = mistake["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            problem = f"{given!r:.60} is not allowed. {suggest(str(given), choices)}"
        case "too_short" | "too_long":
            limit = mistake["ctx"].get("min_length") or mistake["ctx"]["max_length"]
            bound = "least" if mistake["type"] == "too_short" else "most"
            problem = f"should have at {bound} {limit} items, but has {len(given)}."
        case kind if kind in _EXPECTED:
            problem = f"should be {_EXPECTED[kind]}, but is {given!r:.60}."
        case _:
            problem = f"{mistake['msg'].removeprefix('Input ')}, but is {given!r:.60}."
    return problem


def _at_key(mistake: ErrorDetails, problem: str) -> str:
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in mistake["loc"])
    key = "".join(steps).lstrip(".")  # People count from 1.
    return f"{key}: {problem}" if key else problem


def _keys_at(model: type[Settings], path: Sequence[int | str]) -> list[str]:
    for step in path:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_in(model.model_fields[step].annotation) or model
    return list(model.model_fields)


def _model_in(annotation: Any) -> type[Settings] | None:
    if (
        typing.get_origin(annotation) is None
        and isinstance(annotation, type)
        and issubclass(annotation, Settings)
    ):
        return annotation
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)
