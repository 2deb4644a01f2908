"""Chooses what a league's idle worker does next: a trial, the finals, or matches on a ladder."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Sequence

from delve_arena.v1 import league_pb2 as pb
from delve_hub import server_log
from delve_hub.league import finals, finals_queue, versions
from delve_hub.league.first_matches import JOB_NEWCOMERS, first_pairings, newcomers
from delve_hub.league.folder import Ladder, League
from delve_hub.league.jobs import LeagueJob, MatchesJob, TrialJob
from delve_hub.league.pairing import Contender, Pairings, contenders, draw_pairings
from delve_hub.league.versions import GREEDY, PENDING, Version
from delve_runner.matches.lineup import Lineup

BATCH = 128
LONGEST_SECONDS, LONGEST_FINAL_SECONDS = 30.0, 300.0
TRIALS_SECONDS = 15.0
"""How long trials may have every worker, before a job of matches takes its turn."""

_Fields = list[tuple[Ladder, list[Contender]]]
"""Each ladder, with the bots in play on it."""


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

    def __init__(self, league: League, now: Callable[[], float]) -> None:
        self._league, self._now = league, now
        self._trials_since: float | None = None
        """When the first trial began since the last job of matches, if one has."""
        self._rng = random.Random()
        self._tried_at: dict[int | None, float] = {}
        """When each author's last trial began."""
        self._postponed: dict[int | str, float] = {}
        """Until when a trial must wait, by its version's id, or a ladder's matches, by its name."""

    def postpone(self, job: LeagueJob, seconds: float) -> None:
        """Holds a failed trial back for `seconds`. After failed matches, it holds their ladder back."""
        self._postponed[job.version if isinstance(job, TrialJob) else job.ladder] = self._now() + seconds

    def next_job(self, running: Sequence[LeagueJob], workers: int) -> LeagueJob | None:
        """Returns the job for one of the `workers`, given those that the others are running.

        Trials go first, except that matches take a turn when a full job of new bots is waiting for its first
        matches, or when none have been played for a while. So a rush of uploads is rated as it is tried.
        """
        playing = [job for job in running if isinstance(job, MatchesJob)]
        trials = [job for job in running if isinstance(job, TrialJob)]
        waiting = versions.with_status(self._league, PENDING)
        version = self._next_for_trial(waiting, trials, workers)
        fields = self._fields(playing)
        if not version or self._is_turn_of_matches(fields, playing):
            job = self._first_matches(fields) or self._season_matches(fields, running, waiting)
            if job:
                self._trials_since = None
                return job
        return self._trial(version) if version else None

    def _is_turn_of_matches(self, fields: _Fields, playing: Sequence[MatchesJob]) -> bool:
        is_overdue = self._trials_since is not None and self._now() - self._trials_since >= TRIALS_SECONDS
        is_full = any(len(newcomers(field)) >= JOB_NEWCOMERS for _, field in fields)
        return is_full or (is_overdue and not playing)

    def _season_matches(
        self, fields: _Fields, running: Sequence[LeagueJob], waiting: Sequence[Version]
    ) -> MatchesJob | None:
        league = self._league
        if league.season == pb.SEASON_CLOSED:
            return None
        if league.season == pb.SEASON_OPEN and (waiting or not league.finals_are_due):
            return self._ladder_matches(fields)
        return self._finals_job(running)

    def _finals_job(self, running: Sequence[LeagueJob]) -> MatchesJob | None:
        league = self._league
        if not (running or finals_queue.waiting_jobs(league)):
            finals.advance(league)
            server_log.info("season", stage=pb.Season.Name(league.season))
        taken = {job.finals_job for job in running if isinstance(job, MatchesJob)}
        for number, ladder, pairings, _ in finals_queue.waiting_jobs(league):
            if not (number in taken or self._is_postponed(ladder.name)):
                return self.matches(ladder, pairings, number)
        return None

    def _is_postponed(self, version_or_ladder: int | str) -> bool:
        return self._now() < self._postponed.get(version_or_ladder, 0.0)

    def _next_for_trial(
        self, waiting: list[Version], running: list[TrialJob], workers: int
    ) -> Version | None:
        """Authors take turns, and a worker is kept for matches, so that slow builds hold nobody else up."""
        if len(running) >= max(workers - 1, 1):
            return None
        busy = {versions.by_id(self._league, trial.version).author for trial in running}
        ready = (v for v in waiting if v.author not in busy and not self._is_postponed(v.id))
        return min(ready, key=lambda version: self._tried_at.get(version.author, 0.0), default=None)

    def _trial(self, version: Version) -> TrialJob:
        league, rules = self._league, self._league.rules
        self._tried_at[version.author] = self._now()
        if self._trials_since is None:
            self._trials_since = self._now()
        configurations = tuple(each.configuration.to_json() for each in league.ladders if version.plays(each))
        entry = versions.entry_of(league, version)
        return TrialJob(version.id, entry, configurations, rules.clock(), rules.start_time)

    def _fields(self, running: Sequence[MatchesJob]) -> _Fields:
        """Counts each bot's matches in the running jobs as played, so that no two workers do the same."""
        fields = []
        for ladder in self._league.ladders:
            booked: Counter[int] = Counter()
            for groups, repeats in (job.pairings for job in running if job.ladder == ladder.name):
                booked.update(version for group in groups * repeats for version in group * len(group))
            if not self._is_postponed(ladder.name):
                fields.append((ladder, contenders(self._league, ladder, booked)))
        return fields

    def _first_matches(self, fields: _Fields) -> MatchesJob | None:
        """Returns matches for the bot that has waited longest for its first, and for other new ones."""
        choices = [(new[0].version, ladder, field) for ladder, field in fields if (new := newcomers(field))]
        if not choices:
            return None
        _, ladder, field = min(choices, key=lambda choice: choice[0])
        return self.matches(ladder, first_pairings(field, ladder.configuration.seats, self._rng))

    def _ladder_matches(self, fields: _Fields) -> MatchesJob | None:
        """Returns matches for the bot whose rating is most in need of them, on any ladder."""
        choices = [
            (bot, field, ladder)
            for ladder, field in fields
            for bot in field
            if bot.version != GREEDY and not bot.is_remote
        ]
        if not choices:
            return None
        focus, field, ladder = max(choices, key=lambda choice: (choice[0].urgency, -choice[0].version))
        return self.matches(ladder, draw_pairings(focus, field, ladder.configuration.seats, self._rng))

    def matches(self, ladder: Ladder, pairings: Pairings, finals_job: int | None = None) -> MatchesJob:
        lineup = lineup_of(self._league, ladder, pairings.members)
        longest = LONGEST_FINAL_SECONDS if finals_job else LONGEST_SECONDS
        return MatchesJob(ladder.name, pairings, lineup, longest, finals_job)
