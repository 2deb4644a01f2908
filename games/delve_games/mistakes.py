"""Describes a mistake in a game's code, with the line of the game's own on which it lies."""

from __future__ import annotations

import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

PACKAGE_PREFIX = "delve_game_"
"""The code of a game in a folder is imported as the package whose name is this and the code's hash."""
_IN_A_COPY = re.compile(r".*/games/[0-9a-f]{32}/(.+)")
_SHOWN = 300
_FRAMES_SHOWN = 3


def raised_by(game: str, error: BaseException, method: Callable[..., Any] | None = None) -> str:
    """Describes an exception that came from a game's code, or from a call of its `method`."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return _described(game, f"SyntaxError: {error.msg}", [_line(error.filename, error.lineno)])
    return went_wrong(game, f"{type(error).__name__}: {error}".removesuffix(": "), method, error)


def went_wrong(
    game: str, problem: str, method: Callable[..., Any] | None = None, error: BaseException | None = None
) -> str:
    """Describes a problem, at the game's last lines in the error's traceback, or else at its `method`."""
    code = getattr(inspect.unwrap(method), "__code__", None) if method else None
    lines = [
        _line(frame.f_code.co_filename, number, frame.f_code.co_name)
        for frame, number in traceback.walk_tb(error.__traceback__ if error else None)
        if _IN_A_COPY.fullmatch(frame.f_code.co_filename)
        or (code and frame.f_code.co_filename == code.co_filename)
    ]
    if code and not lines:
        lines = [_line(code.co_filename, code.co_firstlineno)]
    return _described(game, problem, lines[-_FRAMES_SHOWN:])


def on_line(game: str, problem: str, file: str, number: int) -> str:
    """Describes a problem whose line is known."""
    return _described(game, problem, [_line(file, number)])


def is_the_programs_own(error: BaseException) -> bool:
    """Whether an error that came out of a game's method is due to the bot that called it.

    That is when the bot has used up the memory or the stack, or its own code raised, as a signal handler can.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, MemoryError | RecursionError):
        return len(frames) < sys.getrecursionlimit() // 2
    if not (main := getattr(sys.modules["__main__"], "__file__", None)):
        return False
    file, module = Path(frames[-1].f_code.co_filename).absolute(), frames[-1].f_globals.get("__name__", "")
    is_library = module.startswith("delve_") or "site-packages" in file.parts or not file.is_file()
    return file.is_relative_to(Path(main).absolute().parent) and not is_library


def never_ends(game: str, decisions: int, method: Callable[..., Any] | None = None) -> str:
    problem = (
        f"a match is not over after {decisions:,} decisions, so it may never end. "
        "Add a rule that ends it, or raise `max_decisions`"
    )
    return went_wrong(game, problem, method)


def _line(file: str, number: int, function: str = "") -> str:
    name = found[1] if (found := _IN_A_COPY.fullmatch(file)) else Path(file).name
    where = f"{name}, line {number}" + (f", in {function}" if function.isidentifier() else "")
    return f"  {where}: {linecache.getline(file, number).strip()[:_SHOWN]}".removesuffix(": ")


def _described(game: str, problem: str, lines: list[str]) -> str:
    text = "\n".join([f"The game {game} has a mistake: {problem[:_SHOWN].rstrip('.')}.", *lines])
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
