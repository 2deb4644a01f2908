"""A row for each author, with their final upload and where it stands, and that upload's code."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError
from delve_games.files import replacing
from delve_games.settings import name_key
from delve_hub.league import audit, authors, identical, members, versions
from delve_hub.league.folder import League
from delve_hub.league.standings import stage_of, standings
from delve_hub.league.upload_code import own_files
from delve_hub.league.versions import Version

UPLOAD = "upload.zip"
_ABOUT = ("author", "email", "uploads", "bot", "version", "status", "remote", "uploaded", "digest", "file")
_FIGURES = ("place", "elo", "low", "high", "matches")
_MAX_NAME_BYTES = 100
_RANGE = ("best place", "worst place")


def export_rows(league: League, files: Path | None = None, finals: int = 0) -> Iterator[list[str | int]]:
    """Yields the header, and then the rows. An author with several bots in play has a row for each.

    With `files`, each final upload gets a folder there. With `finals`, the uploads and the places are
    those of the finals with that number. After a late upload, the places are still those of the finalist.
    """
    if files and files.exists() and (not files.is_dir() or any(files.iterdir())):
        raise InputError(f"{files} is in use. Give a new folder, so that no old code is mixed with the new.")
    if files:
        audit.record(league, "export code")
    by_ladder = {
        ladder.name: {
            (line.version.author, name_key(line.version.bot)): line
            for line in standings(league, ladder, finals).standings
        }
        for ladder in league.ladders
    }
    is_closed, in_play = stage_of(league, finals) == pb.SEASON_CLOSED, versions.in_play(league, finals)
    copies = {version.id: group for group in identical.groups(league) for version in group}
    header = [*_ABOUT, *(f"{name} {figure}" for name in by_ladder for figure in _FIGURES)]
    header += [f"{name} {figure}" for name in by_ladder for figure in _RANGE]
    header += ["placed version", "final", "identical to", "members", "id", "team"]
    yield [*header]
    for author in authors.listed(league):
        people, uploads = (
            members.listed(league, author.id),
            versions.select(league, "author = ? ORDER BY id", author.id),
        )
        is_final = is_closed and (finals > 0 or versions.is_settled(league, author.id))
        about: dict[str, str | int] = {
            "author": author.name,
            "email": "; ".join(person.email for person in people if person.email),
            "uploads": len(uploads),
            "final": "yes" if is_final else "no",
            "members": "; ".join(person.name for person in people),
            "id": "; ".join(person.person_id for person in people),
            "team": author.name if author.is_team else "",
        }
        shown = [version for version in in_play if version.author == author.id]
        if not (shown or finals):
            shown = uploads[-1:]
        if not shown:
            yield [about.get(column, "") for column in header]
        for version in shown:
            row = about | _about(version) | {"file": _write(league, version, files) if files else ""}
            others = (other.label for other in copies.get(version.id, ()) if other.author != author.id)
            row["identical to"] = "; ".join(others)
            for name, lines in by_ladder.items():
                if line := lines.get((author.name, name_key(version.bot))):
                    row["placed version"] = line.version.number
                    row |= {f"{name} {figure}": value for figure, value in _figures(line).items()}
            yield [row.get(column, "") for column in header]


def without_source(files: Path) -> list[str]:
    """Returns those of the folders that `export_rows` wrote which hold nothing but the upload."""
    return sorted(
        upload.parent.name for upload in files.glob(f"*/{UPLOAD}") if len([*upload.parent.iterdir()]) == 1
    )


def _about(version: Version) -> dict[str, str | int]:
    return {
        "bot": version.bot,
        "version": version.number,
        "status": pb.Version.Status.Name(version.status).removeprefix("STATUS_").lower(),
        "remote": "yes" if version.is_remote else "",
        "uploaded": version.uploaded,
        "digest": version.digest,
    }


def _figures(line: pb.Standing) -> dict[str, str | int]:
    rating = line.rating
    ends = [round(getattr(rating, end)) if rating.HasField(end) else "" for end in ("elo", "low", "high")]
    values: list[str | int] = [
        line.place,
        *ends,
        rating.matches,
        line.best_place or "",
        line.worst_place or "",
    ]
    return dict(zip((*_FIGURES, *_RANGE), values, strict=True))


def _write(league: League, version: Version, root: Path) -> str:
    """Writes a folder with the upload, and beside it each text file that its author wrote.

    JPlag and MOSS both take a folder for one program. MOSS would take each inner folder for another, and
    splits names at spaces, so the files lie side by side under plain names.

    Returns the upload's path within `root`.
    """
    if not (archive := versions.upload_of(league, version)):
        return ""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = root / f"{plain_name(version.author_name)}_{plain_name(version.bot)}_{version.id}"
    folder.mkdir(mode=0o700)
    sources = ((name, content) for name, content in own_files(archive) if b"\0" not in content)
    for name, content in itertools.chain([(UPLOAD, archive)], sources):
        stem, suffix = plain_name(str(Path(name).with_suffix(""))), plain_name(Path(name).suffix)
        stems = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        paths = (folder / ".".join(filter(None, [each or "file", suffix])) for each in stems)
        with replacing(next(path for path in paths if not path.exists()), private=True) as file:
            file.write(content)
    return f"{folder.name}/{UPLOAD}"


def plain_name(text: str) -> str:
    """Returns a name that needs no quoting in a shell, and is short enough for two to fit in a file's name.

    Accents are dropped, and other scripts are kept.
    """
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFC", letters)).strip("_")
    return name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
