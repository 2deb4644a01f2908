"""Finds uploads of different authors that have the same code."""

from __future__ import annotations

from collections import defaultdict

from delve_games.wording import join_words
from delve_hub.league import versions
from delve_hub.league.folder import League
from delve_hub.league.versions import Version

_CODE = "coalesce(code_digest, digest)"
_COMPARED = "author NOTNULL AND NOT is_remote AND digest != ''"
_SHARED = f"""
{_COMPARED} AND {_CODE} IN (
    SELECT {_CODE} FROM versions WHERE {_COMPARED} GROUP BY 1 HAVING count(DISTINCT author) > 1
) ORDER BY id
"""
_MOST_NAMED = 10


def groups(league: League) -> list[list[Version]]:
    """Returns each set of identical uploads that has more than one author, oldest first.

    Uploads of any status count. They may differ in their bot.toml, their files' names and their line ends.
    """
    found: defaultdict[str, list[Version]] = defaultdict(list)
    for version in versions.select(league, _SHARED):
        found[version.code_digest or version.digest].append(version)
    return list(found.values())


def describe(league: League) -> list[str]:
    """Returns a sentence for each group, which names each author's first upload in it."""
    said = []
    for group in groups(league):
        first: dict[int | None, str] = {}
        for version in group:
            first.setdefault(version.author, version.label)
        labels = list(first.values())
        if len(labels) > _MOST_NAMED + 1:
            labels[_MOST_NAMED:] = [f"those of {len(labels) - _MOST_NAMED} more authors"]
        said.append(f"Identical uploads, the earliest first: {join_words(labels)}.")
    return said
