"""Small pieces of English, for stories and messages."""

from __future__ import annotations

from collections.abc import Sequence

_ENDINGS = {
    "ch": "ches",
    "ss": "sses",
    "ief": "ieves",
    "lf": "lves",
    "by": "bies",
    "my": "mies",
    "ero": "eroes",
}


def plural(noun: str) -> str:
    for ending, replacement in _ENDINGS.items():
        if noun.endswith(ending):
            return noun.removesuffix(ending) + replacement
    return noun + "s"


def count_of(count: int, noun: str) -> str:
    """Returns "1 match" or "1,200 matches"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def one_or_more(count: int, noun: str) -> str:
    """Returns "an ooze" or "2 oozes"."""
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}" if count == 1 else count_of(count, noun)


def capitalised(text: str) -> str:
    """Makes the first letter a capital, and leaves the others as they are."""
    return text[:1].upper() + text[1:]


def percent(share: float | None, places: int = 1) -> str:
    """Formats a share from 0 to 1. Only exactly 0 and 1 are shown as 0% and 100%."""
    if share is None:
        return ""
    step = 10**-places
    return f"{100 * share if share in (0, 1) else min(max(100 * share, step), 100 - step):.{places}f}%"


def join_words(words: Sequence[str]) -> str:
    """Returns "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
