"""Whether an author may upload now: their deadline, and what is left of the day's uploads."""

from __future__ import annotations

import math
import time

from google.protobuf.timestamp_pb2 import Timestamp

from delve_arena.v1 import league_pb2 as pb
from delve_games.durations import format_duration
from delve_games.text_files import MEGABYTE
from delve_games.wording import count_of
from delve_hub.league.folder import League
from delve_server.refusals import NotNowError, OverLimitError

DAY = 24 * 3600
FAILURES_FOR_EACH_UPLOAD = 5
"""How much looser the limit on failed uploads is than `uploads_per_day`, unless the organiser sets it."""


def failures_per_day(league: League) -> int:
    return league.rules.failed_uploads_per_day or FAILURES_FOR_EACH_UPLOAD * league.rules.uploads_per_day


def allowance_of(league: League, author: int) -> pb.Allowance:
    """Counts the uploads that an author's members have sent. One on their behalf is free."""
    sql = "SELECT time, status FROM versions WHERE author = ? AND member NOTNULL AND time > ? ORDER BY time"
    recent = league.db.rows(sql, author, time.time() - DAY)
    counted = [row["time"] for row in recent if row["status"] != pb.Version.STATUS_REJECTED]
    failed = [row["time"] for row in recent if row["status"] == pb.Version.STATUS_REJECTED]
    limits = (counted, league.rules.uploads_per_day), (failed, failures_per_day(league))
    uploads_left, failures_left = (max(most - len(times), 0) for times, most in limits)
    expiries = [times[-most] + DAY for times, most in limits if len(times) >= most]
    return pb.Allowance(
        uploads_left=uploads_left,
        failures_left=failures_left,
        next_upload=Timestamp(seconds=int(max(expiries))) if expiries else None,
    )


def check_size(league: League, size: int) -> None:
    if size > (most := league.rules.upload_mb) * MEGABYTE:
        raise OverLimitError(f"The upload is over this league's limit of {most} MB. Send less.")


def check_may_upload(league: League, author: int, arrived: float | None = None) -> None:
    """Raises NotNowError after the author's deadline, and OverLimitError if their allowance is used up.

    The deadline is compared with the time at which an upload `arrived`, or else with the present.
    """
    if not league.takes_uploads_from(author, arrived):
        raise NotNowError("The deadline has passed, so the league takes no more bots.")
    left = allowance_of(league, author)
    if not left.HasField("next_upload"):
        return
    wait = format_duration(60 * max(math.ceil((left.next_upload.seconds - time.time()) / 60), 1))
    if not left.failures_left:
        most = count_of(failures_per_day(league), "failed upload")
        raise OverLimitError(f"You have made {most} in 24 hours, the limit. Wait {wait}.")
    raise OverLimitError(
        f"You have made {count_of(league.rules.uploads_per_day, 'upload')} in 24 hours, the limit. "
        f"Wait {wait}. One that fails its trial is given back."
    )
