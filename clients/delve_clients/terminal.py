"""Printing. Users' text is never interpreted as markup, or as a terminal's control codes."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNLIMITED = 500


@functools.cache
def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = _UNLIMITED
    return made


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\ufffd", text), style)


def show(text: str = "", style: str = "") -> None:
    """Prints a line of the result. It is not wrapped, so that a command in it can be copied."""
    console().print(plain(text, style), soft_wrap=True)


def say(text: str, style: str = "") -> None:
    """Prints a message, on standard error."""
    console(stderr=True).print(plain(text, style), soft_wrap=True)


@contextlib.contextmanager
def output_as_messages() -> Iterator[None]:
    """Sends standard output to standard error. Ray prints warnings there, which would spoil a result."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def show_json(data: object, *, indent: int | None = 2) -> None:
    print(json.dumps(data, indent=indent, allow_nan=False))
