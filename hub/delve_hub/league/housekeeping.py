"""Keeps a running league's ratings fresh, and its disk within bounds."""

from __future__ import annotations

import shutil
import time

from delve_arena.v1 import league_pb2 as pb
from delve_games.text_files import MEGABYTE
from delve_hub import metrics, server_log
from delve_hub.league import results, standings, versions
from delve_hub.league.folder import League

PRUNE_SECONDS, DISK_SECONDS = 5.0, 3600.0
RATING_SHARE = 0.05
"""The most of its time that it spends on ratings."""
LOW_DISK_MB = 2048


class Housekeeper:
    def __init__(self, league: League) -> None:
        self._league = league
        self._rated: dict[int, object] = {}
        self._rate_at = self._prune_at = self._look_at = 0.0

    def do_what_is_due(self) -> None:
        league, began = self._league, time.monotonic()
        if began >= self._rate_at:
            self._rate()
            self._rate_at = began + (time.monotonic() - began) / RATING_SHARE
        if began >= self._prune_at:
            results.prune(league)
            versions.prune(league)
            metrics.BOTS.set(len(versions.with_status(league, versions.ACTIVE)) - 1)
            metrics.WAITING.set(len(versions.with_status(league, versions.PENDING)))
            self._prune_at = began + PRUNE_SECONDS
        if began >= self._look_at:
            if (free := shutil.disk_usage(league.folder).free // MEGABYTE) < LOW_DISK_MB:
                server_log.warning("disk_low", free_mb=free)
            self._look_at = began + DISK_SECONDS

    def _rate(self) -> None:
        league = self._league
        for ladder in league.ladders if league.season != pb.SEASON_CLOSED else ():
            sql = "SELECT sum(matches) FROM records WHERE ladder = ? AND finals = 0"
            if self._rated.get(ladder.id) != (evidence := league.db.value(sql, ladder.id)):
                standings.rate(league, ladder, in_finals=False)
                self._rated[ladder.id] = evidence
