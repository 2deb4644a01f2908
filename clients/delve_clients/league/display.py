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

_RATING_HEADINGS = ("Elo", "95% interval", "Matches", "Score", "Time a move", "Faults")
STANDING_HEADINGS = ("#", "Bot", "Could be", *_RATING_HEADINGS)
_COUNTS = ("id", "matches", "faults", "matches_played", "matches_planned")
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
        return int(value) if key in _COUNTS or key.endswith("_bytes") else value

    fields = MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return dict(plain(fields))


def show_standings(ladders: Sequence[pb.GetStandingsResponse]) -> None:
    for each in ladders:
        show(title(each), "bold")
        show_columns(STANDING_HEADINGS, rows(each), name_column=1)
        show()
    for line in notes(ladders):
        show(line)


def title(reply: pb.GetStandingsResponse) -> str:
    return f"{reply.ladder.name}: {reply.ladder.title}, {reply.ladder.seats} seats{_stage(reply)}"


def rows(reply: pb.GetStandingsResponse) -> list[list[str]]:
    """Returns what goes under STANDING_HEADINGS."""
    return [
        [str(line.place or "-"), version_name(line.version), _could_be(line), *_cells(line.rating)]
        for line in reply.standings
    ]


def _could_be(line: pb.Standing) -> str:
    if not line.place:
        return "baseline"
    if line.best_place == line.worst_place:
        return str(line.best_place or "-")
    return f"{line.best_place} to {line.worst_place}"


def notes(ladders: Sequence[pb.GetStandingsResponse]) -> Iterator[str]:
    """Yields the sentences that go under one league's standings."""
    lines = [line for each in ladders for line in each.standings]
    ranking = "Elo" if all(each.ranked_by_elo for each in ladders) else "the lower end of the interval"
    anchor = next((line.version.bot for line in lines if _is_anchor(line.rating)), None)
    yield f"Bots are ranked by {ranking}." + (f" {anchor} is held at 1500." if anchor else "")
    if any(line.best_place < line.worst_place for line in lines):
        yield '"Could be" gives the places that the results cannot tell apart, at 95% confidence.'
    if any(each.finals or each.season == pb.SEASON_CLOSED for each in ladders):
        yield "These figures count the matches of the finals alone."
    if any(line.version.remote for line in lines):
        yield "A remote bot plays from its author's machine, where nothing can stop it from getting help."
    if progress := next((each.progress for each in ladders if each.HasField("progress")), None):
        from delve_hub.league.finals_queue import describe_progress

        yield describe_progress(progress)


def _stage(reply: pb.GetStandingsResponse) -> str:
    if not reply.finals:
        return _SEASONS.get(reply.season, "")
    how = "before the season was reopened" if reply.season == pb.SEASON_CLOSED else "which were not finished"
    return f", in finals {reply.finals}, {how}"


def show_career(career: pb.Career) -> None:
    version = career.version
    show(f"{version_name(version)} {_STATUSES.get(version.status, 'is disqualified')}.", "bold")
    if version.report:
        show(version.report)
    if career.ratings:
        show_columns(["Ladder", *_RATING_HEADINGS], ([each.ladder, *_cells(each)] for each in career.ratings))


def show_matches(matches: Sequence[pb.LeagueMatch]) -> None:
    if not matches:
        show("There are no such matches.")
        return
    listed = []
    for match in matches:
        result = ", ".join(
            f"{seat.rank}. {seat.name} ({Forfeit(seat.forfeit).word if seat.forfeit else seat.points})"
            for seat in sorted(match.seats, key=lambda seat: seat.rank)
        )
        ladder = f"{match.ladder} (finals)" if match.in_finals else match.ladder
        listed.append([str(match.id), f"{match.time.ToDatetime():%Y-%m-%d %H:%M}", ladder, result])
    show_columns(["Match", "Time (UTC)", "Ladder", "Result"], listed, name_column=3)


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


def show_csv(rows: Iterable[Sequence[str | float]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def version_name(version: pb.Version) -> str:
    if not version.author:
        return version.bot
    return f"{version.author}/{version.bot} v{version.number}{' (remote)' if version.remote else ''}"


def _is_anchor(rating: pb.Rating) -> bool:
    return rating.HasField("low") and rating.HasField("high") and rating.low == rating.high


def _cells(rating: pb.Rating) -> list[str]:
    matches, faults = f"{rating.matches:,}", f"{rating.faults:,}"
    thinking = phrases.move_time(rating.move_seconds if rating.HasField("move_seconds") else None)
    if not rating.HasField("elo"):
        return ["-", "unrated", matches, "-", thinking, faults]
    low, high = (getattr(rating, end) if rating.HasField(end) else None for end in ("low", "high"))
    bounds = "anchor" if _is_anchor(rating) else phrases.span(low, high)
    return [f"{rating.elo:.0f}", bounds, matches, percent(rating.score), thinking, faults]
