"""The errors that users are meant to read."""

from __future__ import annotations

import difflib
import errno
import re
from collections.abc import Iterable

_LONG_LINE = re.compile(r"^(.{400}).{100,}(.{300})$", re.MULTILINE)


class DelveError(Exception):
    """An error for users to read. The message names the cause and what to do, so no traceback is needed."""


class InputError(DelveError, ValueError):
    """An error in a flag, file or request. The message says where, and how to mend it."""

    def __init__(self, message: str) -> None:
        """A message may quote any amount of bad input, so a long line loses its middle."""
        super().__init__(_LONG_LINE.sub(r"\1 ... \2", message))


class OptionError(InputError):
    """An error in one of a game's options, which a form can show beside that option."""

    def __init__(self, option: str, problem: str) -> None:
        """`option` is the option's key, and `problem` a sentence or two that make sense without it."""
        super().__init__(f"Option {option}: {problem}")
        self.option, self.problem = option, problem

    def __reduce__(self) -> tuple[type[OptionError], tuple[str, str]]:
        return type(self), (self.option, self.problem)


class HarnessError(DelveError):
    """A failure for which no bot is to blame, such as a full disk."""


class GameError(HarnessError):
    """A mistake in a game's own code, with the match in which it showed, if that is known."""

    def __init__(self, description: str, seed: int | None = None, decision: int = 0) -> None:
        """`description` names the game, the mistake and the line. It never holds the seed."""
        where = "" if seed is None else f"That was at decision {decision} of the match with seed {seed}. "
        super().__init__(f"{description}\n{where}No bot is to blame.")
        self.description, self.seed, self.decision = description, seed, decision

    def __reduce__(self) -> tuple[type[GameError], tuple[str, int | None, int]]:
        return type(self), (self.description, self.seed, self.decision)

    def in_match(self, seed: int, decision: int) -> GameError:
        return GameError(self.description, seed, decision)


_OUT_OF_RESOURCES = {errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN}
_STORAGE_FAULTS = {errno.EIO, errno.EROFS, errno.EACCES}


def error_for(error: OSError, message: str) -> DelveError:
    """Returns a HarnessError if the machine is at fault, or a DelveError if a bot's own files could be."""
    return (HarnessError if error.errno in _OUT_OF_RESOURCES | _STORAGE_FAULTS else DelveError)(message)


def suggest(word: str, known: Iterable[str]) -> str:
    """Returns a sentence that offers the known name nearest to `word`, or lists them if none is near."""
    names = sorted(known)
    by_folded = {name.casefold(): name for name in names}
    if nearest := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not names:
        return "There are none to choose from."
    shown = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return f"Choose from: {shown}."
