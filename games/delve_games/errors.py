"""The errors that users are meant to read."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class DelveError(Exception):
    """Something failed. The message names the cause and what to do, so no traceback is needed."""


class InputError(DelveError, ValueError):
    """A flag, file or request is wrong. The message says where, and how to mend it."""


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
