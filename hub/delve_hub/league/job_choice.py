"""Chooses what a league's idle worker does next: a trial, the finals, or matches on a ladder."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Sequence

from delve_arena.v1 import league_pb2 as pb
from delve_hub import server_log
from delve_hub.league import finals, versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.jobs import LeagueJob, MatchesJob, TrialJob
from delve_hub.league.pairing import Pairings, contenders, draw_pairings
from delve_hub.league.versions import GREEDY, PENDING, Version
from delve_runner.matches.lineup import Lineup

BATCH = 128
LONGEST_SECONDS, LONGEST_FINAL_SECONDS = 30.0, 300.0


def lineup_of(league: League, ladder: Ladder, members: Sequence[int]) -> Lineup:
    return Lineup(
        configuration=ladder.configuration.to_json(),
        entries=tuple(versions.entry_of(league, versions.by_id(league, member)) for member in members),
        clock=league.rules.clock(),
        start_seconds=league.rules.start_time,
        batch=BATCH,
    )


class JobChooser:
    """The scheduler of a league's jobs. It stores no result."""

    def __init__(self, league: League, workers: int, now: Callable[[], float]) -> None:
        self._league, self._workers, self._now = league, workers, now
        self._rng = random.Random()
        self._tried_at: dict[int | None, float] = {}
        """When each author's last trial began."""
        self._postponed: dict[int | None, float] = {}
        """Until when each version's trial must wait. None stands for all matches."""

    def postpone(self, job: LeagueJob, seconds: float) -> None:
        """Holds a failed trial back for `seconds`. After failed matches, it holds all matches back."""
        self._postponed[job.version if isinstance(job, TrialJob) else None] = self._now() + seconds

    def next_job(self, running: Sequence[LeagueJob]) -> LeagueJob | None:
        league = self._league
        playing = [job for job in running if isinstance(job, MatchesJob)]
        if league.season == pb.SEASON_CLOSED:
            return None
        waiting = versions.with_status(league, PENDING) if league.season == pb.SEASON_OPEN else []
        if version := self._next_for_trial(waiting, [job for job in running if isinstance(job, TrialJob)]):
            return self._trial(version)
        if self._is_postponed(None):
            return None
        if waiting or league.takes_uploads:
            return self._ladder_matches(playing)
        if not (running or finals.waiting_chunks(league)):
            finals.advance(league, self._workers)
            server_log.info("season", stage=pb.Season.Name(league.season))
        for number, ladder, pairings in finals.waiting_chunks(league):
            if all(job.finals_chunk != number for job in playing):
                return self.matches(ladder, pairings, number)
        return None

    def _is_postponed(self, version: int | None) -> bool:
        return self._now() < self._postponed.get(version, 0.0)

    def _next_for_trial(self, waiting: list[Version], running: list[TrialJob]) -> Version | None:
        """Authors take turns, and a worker is kept for matches, so that slow builds hold nobody else up."""
        if len(running) >= max(self._workers - 1, 1):
            return None
        busy = {versions.by_id(self._league, trial.version).author for trial in running}
        ready = (v for v in waiting if v.author not in busy and not self._is_postponed(v.id))
        return min(ready, key=lambda version: self._tried_at.get(version.author, 0.0), default=None)

    def _trial(self, version: Version) -> TrialJob:
        league, rules = self._league, self._league.rules
        self._tried_at[version.author] = self._now()
        configurations = tuple(each.configuration.to_json() for each in league.ladders if version.plays(each))
        entry = versions.entry_of(league, version)
        return TrialJob(version.id, entry, configurations, rules.clock(), rules.start_time)

    def _ladder_matches(self, running: list[MatchesJob]) -> MatchesJob | None:
        """Returns matches for the bot whose rating is most in need of them, on any ladder."""
        choices = []
        for ladder in self._league.ladders:
            booked: Counter[int] = Counter()
            for groups, repeats in (job.pairings for job in running if job.ladder == ladder.name):
                booked.update(version for group in groups * repeats for version in group * len(group))
            field = contenders(self._league, ladder, booked)
            choices += [(bot, field, ladder) for bot in field if bot.version != GREEDY and not bot.is_remote]
        if not choices:
            return None
        focus, field, ladder = max(choices, key=lambda choice: (choice[0].urgency, -choice[0].version))
        return self.matches(ladder, draw_pairings(focus, field, ladder.configuration.seats, self._rng))

    def matches(self, ladder: Ladder, pairings: Pairings, finals_chunk: int | None = None) -> MatchesJob:
        lineup = lineup_of(self._league, ladder, pairings.members)
        longest = LONGEST_FINAL_SECONDS if finals_chunk else LONGEST_SECONDS
        return MatchesJob(ladder.name, pairings, lineup, longest, finals_chunk)
