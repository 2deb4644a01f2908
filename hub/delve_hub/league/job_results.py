"""Stores what a league's jobs bring back, each in one transaction."""

from __future__ import annotations

from delve_hub import metrics, server_log
from delve_hub.league import finals, finals_queue, logs, results, versions
from delve_hub.league.folder import League
from delve_hub.league.jobs import MatchesJob
from delve_runner.matches.fixtures import ChunkResult
from delve_tournament.checkup import Checkup


def record_trial(league: League, version_id: int, checkup: Checkup) -> None:
    """Stores a trial's output, and admits or rejects its upload."""
    version = versions.by_id(league, version_id)
    with league.db.transaction():
        logs.add_logs(league, {version.id: checkup.output})
        if not versions.is_waiting(league, version):
            return  # It was retired during its trial, or its token was withdrawn.
        if checkup.passed:
            versions.admit(league, version, checkup.describe(), checkup.built)
            for ladder, game in zip(filter(version.plays, league.ladders), checkup.games, strict=True):
                results.add_to_record(league, (ladder.id, 0, version.id), 0, 0, game.seconds)
        else:
            versions.reject(league, version, checkup.describe())
    metrics.TRIALS.labels("admitted" if checkup.passed else "rejected").inc()
    server_log.info("admitted" if checkup.passed else "rejected", bot=version.label)


def record_matches(league: League, job: MatchesJob, result: ChunkResult) -> None:
    """Stores the matches and the logs. A job of the finals leaves their queue in the same transaction."""
    in_finals = job.finals_job is not None
    with league.db.transaction():
        logs.add_logs(league, result.output)
        results.add_matches(league, league.ladder(job.ladder), result.played, in_finals=in_finals)
        if job.finals_job:
            ended = len(result.played) + len(result.mistakes)  # The finals make up for those at their end.
            finals_queue.finish_job(league, job.finals_job, job.pairings, ended, result.seconds)
    if result.mistakes:
        first, lost = str(result.mistakes[0]), len(result.mistakes)
        server_log.warning("game_mistake", ladder=job.ladder, abandoned=lost, reason=first)
    if result.reported_mistakes:
        server_log.warning("game_mistake_reported", ladder=job.ladder, reason=result.reported_mistakes[0])
    metrics.note_matches(job.ladder, result.played)
    seconds = round(result.seconds, 1)
    server_log.info("heat", ladder=job.ladder, bots=job.names, matches=len(result.played), seconds=seconds)
    if in_finals:
        finals.log_progress(league)
