"""A league's status, printed for the terminal."""

from __future__ import annotations

import time
from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.organiser_pb2 import LeagueStatus
from delve_clients.league.display import version_name
from delve_clients.results_display import show_columns
from delve_clients.terminal import show
from delve_games.durations import format_duration
from delve_games.text_files import MEGABYTE
from delve_games.wording import count_of

_SEASONS = {pb.SEASON_OPEN: "open", pb.SEASON_FINALS: "in its finals", pb.SEASON_CLOSED: "closed"}
_QUEUE_SHOWN = 3


def show_status(name: str, status: LeagueStatus) -> None:
    show(f"{name} is {_SEASONS[status.season]}.", "bold")
    ready = [f"{count_of(node.workers, 'worker')} on {node.host}" for node in status.nodes if node.workers]
    backup = f"{_when(status.last_backup)}, in {status.last_backup_folder}"
    facts = {
        "Server": ", ".join(["running", *ready]) if status.is_served else "not running",
        "Working bots": f"{status.authors - len(status.without_bot)} of {count_of(status.authors, 'author')}",
        "Awaiting a trial": _queue(status.awaiting_trial),
        "Awaiting a rating": _queue(status.awaiting_rating),
        "Last match": _when(status.last_match) if status.HasField("last_match") else "none",
        "Extensions": "; ".join(f"{each.author} until {_local(each.until)}" for each in status.extensions),
        "Finals": status.finals_progress,
        "Disk": f"{status.league_bytes / MEGABYTE:,.1f} MB used, {status.free_bytes // MEGABYTE:,} MB free",
        "Last good backup": backup if status.HasField("last_backup") else "none",
    }
    for label, text in facts.items():
        if text:
            show(f"  {label:<{max(map(len, facts))}}  {text}")
    if status.without_bot:
        show("\nNo working bot", "bold")
        width = max(len(each.author) for each in status.without_bot)
        for each in status.without_bot:
            show(f"  {each.author:<{width}}  {each.reason}")
    if status.slowest:
        show("\nSlowest bots", "bold")
        rows = (
            [version_name(bot.version), bot.ladder, format_duration(bot.seconds_per_match)]
            for bot in status.slowest
        )
        show_columns(["Bot", "Ladder", "Time for a match"], rows)
    if status.warnings:
        show()
    for warning in status.warnings:
        show(f"Warning: {warning}", "yellow")


def _queue(waiting: Sequence[pb.Version]) -> str:
    if not waiting:
        return "none"
    names = ", ".join(map(version_name, waiting[:_QUEUE_SHOWN])) + (", ..." if waiting[_QUEUE_SHOWN:] else "")
    return f"{len(waiting):,} ({names}), the oldest sent {_when(waiting[0].time)}"


def _when(moment: Timestamp) -> str:
    return f"{_local(moment)} ({format_duration(max(int(time.time()) - moment.seconds, 1))} ago)"


def _local(moment: Timestamp) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(moment.seconds))
