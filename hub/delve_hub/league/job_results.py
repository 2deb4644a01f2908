"""Stores what a league's jobs bring back, each in one transaction."""

from __future__ import annotations

from delve_hub import metrics, server_log
from delve_hub.league import finals, logs, results, versions
from delve_hub.league.folder import League
from delve_hub.league.jobs import MatchesJob
from delve_runner.matches.fixtures import ChunkResult
from delve_tournament.checkup import Checkup


def record_trial(league: League, version_id: int, checkup: Checkup) -> None:
    """Admits the upload, or rejects it."""
    version = versions.by_id(league, version_id)
    with league.db.transaction() as db:
        logs.add_logs(league, {version.id: checkup.output})
        if not versions.is_waiting(league, version):
            return  # It was retired during its trial, or its token was withdrawn.
        if checkup.passed:
            versions.admit(league, version, checkup.describe(), checkup.built)
            for ladder, table in zip(filter(version.plays, league.ladders), checkup.games, strict=True):
                results.note_record(db, (ladder.id, 0, version.id), 0, 0, table.seconds)
        else:
            versions.reject(league, version, checkup.describe())
    metrics.TRIALS.labels("admitted" if checkup.passed else "rejected").inc()
    server_log.info("admitted" if checkup.passed else "rejected", bot=version.label)


def record_matches(league: League, job: MatchesJob, result: ChunkResult, workers: int) -> None:
    """Stores the matches and the logs. In the finals, the time that they took is shared among `workers`."""
    with league.db.transaction():
        logs.add_logs(league, result.output)
        results.add_matches(league, league.ladder(job.ladder), result.played, in_finals=bool(job.final))
        if job.final:
            finals.strike_heat(league, job.final, result.seconds / workers)
    metrics.note_matches(job.ladder, result.played)
    bots, seconds = [entry.name for entry in job.lineup.entries], round(result.seconds, 1)
    server_log.info("heat", ladder=job.ladder, bots=bots, matches=len(result.played), seconds=seconds)
