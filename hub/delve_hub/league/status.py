"""How a league is doing, for `delve league status` and the organiser's page. It needs no server."""

from __future__ import annotations

import contextlib
import shutil
import time

from google.protobuf.timestamp_pb2 import Timestamp

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.organiser_pb2 import LeagueStatus
from delve_games.durations import format_duration
from delve_games.text_files import MEGABYTE
from delve_hub.league import authors, backup, finals, identical, versions
from delve_hub.league.allowance import DAY
from delve_hub.league.first_matches import newcomers
from delve_hub.league.folder import League
from delve_hub.league.maintenance import LOW_DISK_MB
from delve_hub.league.pairing import contenders
from delve_hub.league.versions import ACTIVE, GREEDY, PENDING, Version
from delve_hub.league.worker_report import WorkerReport, read_report
from delve_tournament.command_line import command_line

SLOWEST = 5
IDLE_SECONDS, BACKUP_SECONDS = 1800.0, 2 * DAY
"""There is a warning when the last match is this old, or the last backup this much older than that match."""
_WHY_NO_BOT = {
    PENDING: "awaits its trial",
    versions.REJECTED: "failed its trial",
    versions.RETIRED: "is retired",
    versions.VOIDED: "was voided",
}


def status_of(league: League) -> LeagueStatus:
    """Returns the league's status. It names teams and machines, so it is for the organiser alone."""
    is_served, everyone = league.is_served, authors.listed(league)
    report = read_report(league) if is_served else WorkerReport()
    in_play = {version.id: version for version in versions.with_status(league, ACTIVE)}
    working = {version.author for version in in_play.values() if not version.is_remote}
    unrated = {bot.version for ladder in league.ladders for bot in newcomers(contenders(league, ladder))}
    status = LeagueStatus(
        season=league.season,
        is_served=is_served,
        authors=len(everyone),
        without_bot=[
            LeagueStatus.AuthorWithoutBot(author=author.name, reason=_why_no_bot(league, author))
            for author in everyone
            if author.id not in working
        ],
        awaiting_trial=[version.message() for version in versions.with_status(league, PENDING)],
        awaiting_rating=[version.message() for version in in_play.values() if version.id in unrated],
        slowest=_slowest(league, in_play),
        league_bytes=_size_of(league),
        free_bytes=shutil.disk_usage(league.folder).free,
        nodes=[
            LeagueStatus.Node(host=host, workers=n, problem=why or "") for host, n, why in report.machines
        ],
        finals_progress=finals.progress_text(league),
        extensions=_extensions(league),
    )
    if (played_at := league.db.value("SELECT time FROM matches ORDER BY id DESC LIMIT 1")) is not None:
        status.last_match.FromMilliseconds(int(played_at * 1000))
    if last := backup.last_backup(league):
        status.last_backup.FromDatetime(last[0])
        status.last_backup_folder = str(last[1])
    has_bots = bool(working - {None})
    status.warnings.extend(_warnings_of_play(league, status, report.failure, has_bots=has_bots))
    status.warnings.extend(_warnings_of_storage(league, status, has_bots=has_bots))
    status.warnings.extend(identical.describe(league))
    return status


def _extensions(league: League) -> list[LeagueStatus.Extension]:
    sql = "SELECT name, extension FROM authors WHERE extension > ? AND NOT is_disqualified ORDER BY 2, 1"
    return [
        LeagueStatus.Extension(author=name, until=Timestamp(seconds=int(until)))
        for name, until in league.db.rows(sql, time.time())
    ]


def _why_no_bot(league: League, author: authors.Listed) -> str:
    if author.is_disqualified:
        return "Disqualified."
    if not (found := versions.select(league, "author = ? ORDER BY id DESC LIMIT 1", author.id)):
        return "No upload yet."
    if (last := found[0]).is_remote:
        return "Only a remote bot, which has no part in the finals."
    reason = f"{last.bot} v{last.number} {_WHY_NO_BOT.get(last.status, 'is out of play')}."
    if last.status == versions.REJECTED:
        return f"{reason} {_first_problem(last.report)}".strip()
    return reason


def _first_problem(report: str) -> str:
    """A trial's report has a line for each ladder, and the bot may have passed on some."""
    lines = (line for line in report.splitlines() if " with no fault" not in line)
    line = next((line for line in lines if not line.startswith("Warning:")), "")
    return line.removesuffix(" Its log ends:")[:200]


def _slowest(league: League, in_play: dict[int, Version]) -> list[LeagueStatus.SlowBot]:
    names = {ladder.id: ladder.name for ladder in league.ladders}
    sql = "SELECT version, ladder, seconds / timed AS pace FROM records WHERE finals = 0 ORDER BY pace DESC"
    slowest: dict[int, LeagueStatus.SlowBot] = {}
    for version, ladder, pace in league.db.rows(sql):
        if version in in_play and version != GREEDY and ladder in names and version not in slowest:
            message = in_play[version].message()
            slowest[version] = LeagueStatus.SlowBot(
                version=message, ladder=names[ladder], seconds_per_match=pace
            )
    return list(slowest.values())[:SLOWEST]


def _size_of(league: League) -> int:
    size = 0
    for path in league.folder.glob("*.db*"):
        with contextlib.suppress(FileNotFoundError):  # SQLite's own files come and go.
            size += path.stat().st_size
    return size


def _warnings_of_play(league: League, status: LeagueStatus, failure: str, *, has_bots: bool) -> list[str]:
    is_open = status.season != pb.SEASON_CLOSED
    warnings = [f"{node.host} is given no work. {node.problem}" for node in status.nodes if node.problem]
    if not league.sandbox:
        warnings.append("Bots run without a sandbox, so authors can do all that you can on the machine.")
    if failure:
        warnings.append(f"The last job failed, and will be tried again. {failure}")
    if not status.is_served:
        if is_open or status.awaiting_trial:
            command = command_line("serve", "--league", league.folder)
            warnings.append(f"No server is running the league, so nothing is played. Start one: {command}")
    elif not any(node.workers for node in status.nodes):
        warnings.append("No worker is ready, so trials and matches are waiting.")
    elif is_open and has_bots and status.HasField("last_match"):
        idle = time.time() - status.last_match.seconds
        if idle > IDLE_SECONDS:
            warnings.append(f"No match has ended for {format_duration(idle)}. Look in the server's log.")
    return warnings


def _warnings_of_storage(league: League, status: LeagueStatus, *, has_bots: bool) -> list[str]:
    warnings = []
    if status.free_bytes < LOW_DISK_MB * MEGABYTE:
        warnings.append(f"The disk has only {status.free_bytes // MEGABYTE:,} MB free. Make room.")
    if league.db.value("SELECT must_erase FROM season"):
        warnings.append("A removal still has traces on the disk. A server erases them as soon as it can.")
    behind = status.last_match.seconds - status.last_backup.seconds
    if has_bots and (not status.HasField("last_backup") or behind > BACKUP_SECONDS):
        late = f"The last backup is {behind // DAY} days behind the last match"
        problem = late if status.HasField("last_backup") else "There is no backup yet"
        warnings.append(f"{problem}. Make one: {command_line('league', 'backup', league.folder, 'COPY')}")
    return warnings
