"""A row for each author, with their final upload and where it stands."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from pathlib import Path

from delve_arena.v1 import league_pb2 as pb
from delve_games.files import replacing
from delve_hub.league import versions
from delve_hub.league.folder import League
from delve_hub.league.standings import standings
from delve_hub.league.versions import Version

_ABOUT = ("author", "email", "uploads", "bot", "version", "status", "remote", "uploaded", "digest", "file")
_FIGURES = ("place", "elo", "low", "high", "matches")


def export_rows(league: League, files: Path | None = None, finals: int = 0) -> Iterator[list[str | int]]:
    """Yields the header, and then the rows. An author with several bots in play has a row for each.

    With `files`, each final upload is written there as a zip. With `finals`, the uploads and the places are
    those of the finals with that number.
    """
    by_ladder = [
        {
            (line.version.author, line.version.bot, line.version.number): line
            for line in standings(league, ladder, finals).standings
        }
        for ladder in league.ladders
    ]
    in_play = versions.in_play(league, finals)
    figures = [f"{ladder.name} {figure}" for ladder in league.ladders for figure in _FIGURES]
    yield [*_ABOUT, *figures, "id", "team"]
    sql = (
        "SELECT author, authors.name, email, roster_id, team FROM authors "
        "JOIN members ON author = authors.id ORDER BY name_key"
    )
    for author, name, email, *details in league.db.rows(sql):
        uploads = versions.select(league, "author = ? ORDER BY id", author)
        head: list[str | int] = [name, email, len(uploads)]
        shown = [version for version in in_play if version.author == author]
        if not (shown or finals):
            shown = uploads[-1:]
        if not shown:
            yield [*head, *[""] * (len(_ABOUT) + len(figures) - len(head)), *details]
        for final in shown:
            row = [*head, *_about(final), _write(league, final, files) if files else ""]
            for lines in by_ladder:
                row += _figures(lines.get((name, final.bot, final.number)))
            yield [*row, *details]


def _about(version: Version) -> list[str | int]:
    status = pb.Version.Status.Name(version.status).removeprefix("STATUS_").lower()
    uploaded = datetime.datetime.fromtimestamp(version.time, datetime.UTC).isoformat(timespec="seconds")
    return [version.bot, version.number, status, "yes" if version.is_remote else "", uploaded, version.digest]


def _figures(line: pb.Standing | None) -> list[str | int]:
    if line is None:
        return [""] * len(_FIGURES)
    rating = line.rating
    ends = [round(getattr(rating, end)) if rating.HasField(end) else "" for end in ("elo", "low", "high")]
    return [line.place, *ends, rating.matches]


def _write(league: League, version: Version, folder: Path) -> str:
    if not (archive := versions.upload_of(league, version)):
        return ""
    name = re.sub(r"\W+", "_", f"{version.author_name[:40]} {version.bot[:40]} {version.id}") + ".zip"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(folder / name, private=True) as file:
        file.write(archive)
    return name
