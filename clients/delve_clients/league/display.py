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
from delve_clients import phrases
from delve_clients.results_display import show_columns
from delve_clients.terminal import show
from delve_games.errors import InputError
from delve_games.results import Forfeit
from delve_games.spreadsheet_text import as_text
from delve_games.wording import percent

_RATING_HEADINGS = ("Elo", "95% interval", "Matches", "Score", "Faults")
_SEASONS = {
    pb.SEASON_FINALS: ", from the open season, while the finals are played",
    pb.SEASON_CLOSED: ", final",
}
_STATUSES = {
    pb.Version.STATUS_PENDING: "awaits its trial",
    pb.Version.STATUS_ACTIVE: "is in play",
    pb.Version.STATUS_REJECTED: "was rejected",
    pb.Version.STATUS_REPLACED: "has been replaced",
    pb.Version.STATUS_RETIRED: "is retired",
}


def as_json(message: Message) -> dict[str, Any]:
    """Returns a message of league.proto as JSON data, with its 64-bit counts as numbers, not as text."""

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


def show_standings(ladders: Sequence[pb.GetStandingsResponse]) -> None:
    for each in ladders:
        show(f"{each.ladder.name}: {each.ladder.title}, {each.ladder.seats} seats{_stage(each)}", "bold")
        rows = ([str(row.place), _name(row.version), *_cells(row.rating)] for row in each.standings)
        show_columns(["#", "Bot", *_RATING_HEADINGS], rows, name_column=1)
        show()
    show("Bots are ranked by the lower end of the interval. greedy is held at 1500.")
    if any(each.finals or each.season == pb.SEASON_CLOSED for each in ladders):
        show("These figures count the matches of the finals alone.")
    if any(row.version.remote for each in ladders for row in each.standings):
        show("A remote bot plays from its author's machine, where nothing can stop it from getting help.")


def _stage(reply: pb.GetStandingsResponse) -> str:
    if not reply.finals:
        return _SEASONS.get(reply.season, "")
    how = "before the season was reopened" if reply.season == pb.SEASON_CLOSED else "which were not finished"
    return f", in finals {reply.finals}, {how}"


def show_career(career: pb.Career) -> None:
    version = career.version
    show(f"{_name(version)} {_STATUSES.get(version.status, 'is disqualified')}.", "bold")
    if version.report:
        show(version.report)
    if career.ratings:
        rows = ([rating.ladder, *_cells(rating)] for rating in career.ratings)
        show_columns(["Ladder", *_RATING_HEADINGS], rows)


def show_matches(matches: Sequence[pb.LeagueMatch]) -> None:
    if not matches:
        show("There are no such matches.")
        return
    rows = []
    for match in matches:
        result = ", ".join(
            f"{seat.rank}. {seat.name} ({Forfeit(seat.forfeit).word if seat.forfeit else seat.points})"
            for seat in sorted(match.seats, key=lambda seat: seat.rank)
        )
        ladder = f"{match.ladder} (finals)" if match.in_finals else match.ladder
        rows.append([str(match.id), f"{match.time.ToDatetime():%Y-%m-%d %H:%M}", ladder, result])
    show_columns(["Match", "Time (UTC)", "Ladder", "Result"], rows, name_column=3)


@contextlib.contextmanager
def private_output() -> Iterator[None]:
    """Guards the printing of secrets: if the output is a file, makes it private first, and syncs it after."""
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
    return f"{version.author}/{version.bot} v{version.number}{' (remote)' if version.remote else ''}"


def _cells(rating: pb.Rating) -> list[str]:
    matches, faults = f"{rating.matches:,}", f"{rating.faults:,}"
    if not rating.HasField("elo"):
        return ["-", "unrated", matches, "-", faults]
    low, high = (getattr(rating, end) if rating.HasField(end) else None for end in ("low", "high"))
    bounds = "anchor" if low is not None and low == high else phrases.span(low, high)
    return [f"{rating.elo:.0f}", bounds, matches, percent(rating.score), faults]
