"""Sends a bot to a league, and follows it through its trial to its first rating."""

from __future__ import annotations

import collections
import datetime
import io
import shlex
import time
import zipfile
from collections.abc import Callable, Iterator

import grpc

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.arena_pb2 import Clock
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import Server, bearer
from delve_clients.defaults import CALL_SECONDS
from delve_games.background import run_to_end
from delve_games.errors import DelveError, InputError
from delve_games.text_files import MEGABYTE
from delve_games.wording import count_of
from delve_runner.packaging.entries import Entry
from delve_runner.packaging.requirements import PACKAGES, System
from delve_runner.packaging.snapshot import largest, size_text
from delve_runner.processes.packing import pack

POLL_SECONDS = 0.5
MOST_LISTED = 50
RATING_SECONDS = 60
"""How long to wait for an admitted bot's first rating."""
_UNITS = ((24 * 3600, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


def submit_bot(
    entry: Entry, server: Server, token: str, *, wait: bool = True, say: Callable[[str], object] = print
) -> pb.Career:
    """Returns the new version, which has been tried if `wait` is set, and may have been rejected.

    Raises:
        DelveError: if the bot cannot be packed, or the league cannot be reached, or refuses it.
    """
    metadata = bearer(token)
    with server.channel() as channel, server.explaining():
        stub = LeagueStub(channel)
        league = stub.GetLeague(pb.GetLeagueRequest(), metadata=metadata, timeout=CALL_SECONDS)
        if deadline := describe_deadline(league):
            say(deadline)
        if league.entrant.refusal:
            raise DelveError(league.entrant.refusal)
        say(f"Packing {entry.name} for {league.name}.")
        if left_out := entry.describe_left_out():
            say(left_out)
        archive = run_to_end(pack(entry, System(league.machine, league.python)))
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            sizes = {info.filename: info.compress_size for info in opened.infolist() if not info.is_dir()}
        if len(archive) > league.upload_bytes:
            raise InputError(
                f"Packed, {entry.name} is {len(archive) / MEGABYTE:.1f} MB, over this league's limit of "
                f"{league.upload_bytes // MEGABYTE} MB. Move out what it does not need.\n{largest(sizes)}"
            )
        say(f"Sending {count_of(len(sizes), 'file')}, {size_text(len(archive))}: {_outline(list(sizes))}.")
        name = entry.name if entry.is_named else entry.manifest and entry.manifest.name
        version = stub.Submit(_requests(name or entry.name, archive), metadata=metadata).version
        say(f"The league has stored it as {version.author}/{version.bot} v{version.number}.")
        if league.HasField("entrant"):  # A server of an earlier release does not say.
            left = count_of(league.entrant.allowance.uploads_left - 1, "upload")
            say(f"That leaves {left} for these 24 hours. One that fails its trial is given back.")
        if not wait:
            return pb.Career(version=version)
        say("Waiting for its trial. Ctrl-C stops only the waiting.")

        def career() -> pb.Career:
            request = pb.GetBotRequest(bot=version.bot)
            try:
                found = stub.GetBot(request, metadata=metadata, timeout=CALL_SECONDS, wait_for_ready=True)
            except grpc.RpcError as error:
                if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                    raise
                return pb.Career(version=version)  # The server is being restarted.
            return next(each for each in found.careers if each.version.number == version.number)

        def is_active(found: pb.Career) -> bool:
            return found.version.status == pb.Version.STATUS_ACTIVE

        while (latest := career()).version.status == pb.Version.STATUS_PENDING:
            time.sleep(POLL_SECONDS)
        until = time.monotonic() + RATING_SECONDS
        if latest.version.status == pb.Version.STATUS_REJECTED:
            say(f"To make the league's trial here: {_check_command(entry, league)}")
        if is_active(latest):
            say("It has passed. Waiting for its first matches.")
        while is_active(latest) and not latest.ratings and time.monotonic() < until:
            time.sleep(POLL_SECONDS)
            latest = career()
        return latest


def describe_deadline(league: pb.GetLeagueResponse) -> str | None:
    """Returns a sentence that gives the caller's deadline in this machine's time zone, if they have one."""
    own = league.entrant if league.HasField("entrant") else league
    if not own.HasField("deadline"):
        return None
    when = own.deadline.ToDatetime(datetime.UTC).astimezone()
    whose = "The deadline" if own.deadline == league.deadline else "Your extended deadline"
    shown = f"{when:%A} {when.day} {when:%B %Y at %H:%M} ({when:%Z})"
    if (left := own.deadline.seconds - time.time()) <= 0:
        return f"{whose} was {shown}."
    size, unit = next((size, unit) for size, unit in _UNITS if left >= 2 * size or size == 1)
    return f"{whose} is {shown}, in {count_of(int(left // size), unit)}."


def _outline(files: list[str]) -> str:
    """Names each file. Installed packages, and every folder of a large bot, are given by their counts."""
    counts: collections.Counter[str] = collections.Counter()
    is_large = sum(not name.startswith(f"{PACKAGES}/") for name in files) > MOST_LISTED
    for name in files:
        top, slash, _ = name.partition("/")
        counts[top + slash if is_large or top == PACKAGES else name] += 1
    return ", ".join(
        f"{name} ({count_of(count, 'file')})" if name.endswith("/") else name
        for name, count in counts.items()
    )


def clock_settings(clock: Clock) -> dict[str, str]:
    """Returns a league's clock as the settings of a match."""
    optional = {"bank": clock.bank_seconds, "increment": clock.increment_seconds}
    given = {"move_time": clock.move_seconds} | {key: seconds for key, seconds in optional.items() if seconds}
    return {key: f"{seconds:g}s" for key, seconds in given.items()}


def _check_command(entry: Entry, league: pb.GetLeagueResponse) -> str:
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in clock_settings(league.clock).items()]
    if len(kinds := {(ladder.game, ladder.seats) for ladder in league.ladders}) == 1:
        flags += [flag for game, seats in kinds for flag in (f"--game={game}", f"--players={seats}")]
    return shlex.join(["delve", "bot", "check", entry.text, "--sandbox", *flags])


def _requests(name: str, archive: bytes) -> Iterator[pb.SubmitRequest]:
    yield pb.SubmitRequest(bot=name)
    for start in range(0, len(archive), MEGABYTE):
        yield pb.SubmitRequest(data=archive[start : start + MEGABYTE])
