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


def join_words(words: Sequence[str]) -> str:
    """Returns "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
