"""A league's standings, bots and matches, printed for the terminal."""

from __future__ import annotations

import contextlib
import csv
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from delve_arena.v1 import league_pb2 as pb
from delve_clients import figures
from delve_clients.tables import show_table
from delve_clients.terminal import show
from delve_games.errors import InputError
from delve_games.results import Forfeit
from delve_games.spreadsheet_text import as_text

_RATING_HEADINGS = ("Elo", "95% interval", "Matches", "Score", "Faults")
_SEASONS = {pb.SEASON_FINALS: ", while the finals are played", pb.SEASON_CLOSED: ", final"}
_STATUSES = {
    pb.Version.STATUS_PENDING: "awaits its trial",
    pb.Version.STATUS_ACTIVE: "is in play",
    pb.Version.STATUS_REJECTED: "was rejected",
    pb.Version.STATUS_REPLACED: "has been replaced",
    pb.Version.STATUS_RETIRED: "is retired",
}


def as_json(message: Message) -> dict[str, Any]:
    """The fields are those of league.proto. Its 64-bit counts are numbers here, and not text."""

    def plain(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {inner: plain(item, inner) for inner, item in value.items()}
        if isinstance(value, list):
            return list(map(plain, value))
        return int(value) if key in ("id", "matches", "faults") else value

    fields = MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return dict(plain(fields))


def show_standings(tables: Sequence[pb.GetStandingsResponse]) -> None:
    for table in tables:
        ladder = table.ladder
        show(f"{ladder.name}: {ladder.title}, {ladder.seats} seats{_stage(table)}", "bold")
        rows = ([str(line.place), _name(line.version), *_cells(line.rating)] for line in table.standings)
        show_table(["#", "Bot", *_RATING_HEADINGS], rows, name_column=1)
        show()
    show("Bots are ranked by the lower end of the interval. greedy is held at 1500.")
    if any(line.version.remote for table in tables for line in table.standings):
        show("A remote bot plays from its author's machine, where nothing can stop it from getting help.")


def _stage(table: pb.GetStandingsResponse) -> str:
    if not table.finals:
        return _SEASONS.get(table.season, "")
    how = "before the season was reopened" if table.season == pb.SEASON_CLOSED else "which were not finished"
    return f", in finals {table.finals}, {how}"


def show_career(career: pb.Career) -> None:
    version = career.version
    show(f"{_name(version)} {_STATUSES.get(version.status, 'is disqualified')}.", "bold")
    if version.report:
        show(version.report)
    if career.ratings:
        show_table(
            ["Ladder", *_RATING_HEADINGS], ([rating.ladder, *_cells(rating)] for rating in career.ratings)
        )


def show_matches(matches: Sequence[pb.LeagueMatch]) -> None:
    if not matches:
        show("There are no such matches.")
        return
    rows = [
        [
            str(match.id),
            match.time.ToDatetime().strftime("%Y-%m-%d %H:%M"),
            match.ladder,
            ", ".join(
                f"{seat.rank}. {seat.name} ({Forfeit(seat.forfeit).word if seat.forfeit else seat.points})"
                for seat in sorted(match.seats, key=lambda seat: seat.rank)
            ),
        ]
        for match in matches
    ]
    show_table(["Match", "Time (UTC)", "Ladder", "Result"], rows, name_column=3)


@contextlib.contextmanager
def private_output() -> Iterator[None]:
    """For printing secrets. A file that they go to is made private first, and is on the disk at the end."""
    mode = os.fstat(output := sys.stdout.fileno()).st_mode
    if stat.S_ISREG(mode) and mode & 0o077:
        try:
            os.fchmod(output, stat.S_IMODE(mode) & 0o700)
        except PermissionError:
            raise InputError(
                "Other users can read the file that the output goes to. Run `chmod 600` on it, and try again."
            ) from None
    yield
    sys.stdout.flush()
    if stat.S_ISREG(mode):
        os.fsync(output)


def show_csv(rows: Iterable[Sequence[str | int]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _name(version: pb.Version) -> str:
    if not version.author:
        return version.bot
    return f"{version.author}/{version.bot} v{version.number}{' (remote)' * version.remote}"


def _cells(rating: pb.Rating) -> list[str]:
    if not rating.HasField("elo"):
        return ["-", "unrated", f"{rating.matches:,}", "-", f"{rating.faults:,}"]
    low, high = (getattr(rating, end) if rating.HasField(end) else None for end in ("low", "high"))
    bounds = "anchor" if low is not None and low == high else figures.span(low, high)
    return [
        f"{rating.elo:.0f}",
        bounds,
        f"{rating.matches:,}",
        figures.percent(rating.score),
        f"{rating.faults:,}",
    ]
