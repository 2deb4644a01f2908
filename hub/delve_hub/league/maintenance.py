"""The periodic tasks of a running league."""

from __future__ import annotations

import shutil
from collections.abc import Callable

from delve_games.text_files import MEGABYTE
from delve_hub import metrics, server_log
from delve_hub.league import removal, results, standings, versions
from delve_hub.league.folder import League
from delve_hub.league.sandbox_status import RETRY_SECONDS, SandboxStatus

PRUNE_SECONDS, DISK_SECONDS = 5.0, 3600.0
RATING_SHARE = 0.05
"""The largest share of the director's time that is spent on ratings."""
LOW_DISK_MB = 2048


class Maintenance:
    """Periodic tasks that refresh the ratings, bound the use of the disk, and retry a broken sandbox."""

    def __init__(self, league: League, sandbox: SandboxStatus, now: Callable[[], float]) -> None:
        self._league, self._sandbox, self._now = league, sandbox, now
        self._matches_rated: dict[int, int | None] = {}
        self._rate_at = self._prune_at = self._check_disk_at = 0.0
        self._retry_at = now() + RETRY_SECONDS

    def run_due_tasks(self) -> None:
        league, began = self._league, self._now()
        if began >= self._rate_at:
            self._rate()
            self._rate_at = began + (self._now() - began) / RATING_SHARE
        if began >= self._prune_at:
            results.prune(league)
            versions.prune(league)
            removal.finish(league)
            metrics.BOTS.set(len(versions.with_status(league, versions.ACTIVE)) - 1)
            metrics.WAITING.set(len(versions.with_status(league, versions.PENDING)))
            self._prune_at = began + PRUNE_SECONDS
        if began >= self._check_disk_at:
            if (free := shutil.disk_usage(league.folder).free // MEGABYTE) < LOW_DISK_MB:
                server_log.warning("disk_low", free_mb=free)
            self._check_disk_at = began + DISK_SECONDS
        if began >= self._retry_at:
            self._sandbox.retry()
            self._retry_at = began + RETRY_SECONDS

    def _rate(self) -> None:
        sql = "SELECT sum(matches) FROM records WHERE ladder = ? AND finals = 0"
        for ladder in self._league.ladders:
            if self._matches_rated.get(ladder.id) != (matches := self._league.db.value(sql, ladder.id)):
                standings.rate(self._league, ladder, in_finals=False)
                self._matches_rated[ladder.id] = matches
