"""Keeps Ray's workers busy with trials and heats, and stores what they bring back. It has its own thread."""

from __future__ import annotations

import contextlib
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import DelveError
from delve_hub import journal, metrics
from delve_hub.league import finals, logs, results, versions
from delve_hub.league.errands import Heat, Trial
from delve_hub.league.folder import Ladder, League
from delve_hub.league.housekeeping import Housekeeper
from delve_hub.league.pairing import Pairings, contenders, draw_heat
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.versions import GREEDY, PENDING, Version
from delve_tournament.checkup import Checkup
from delve_tournament.fixtures import ChunkResult
from delve_tournament.lineup import Lineup
from delve_tournament.workers.crew import Crew

BATCH = 128
POLL_SECONDS, RECOVERY_SECONDS = 0.2, 10.0
STUCK_SECONDS, STUCK_MOVES, STUCK_BANKS = 3600.0, 50_000, 500
"""No job can take an hour, and so many whole moves and banks besides. One that does has hung."""
MAX_LOST_TRIALS = 3


class Director:
    def __init__(self, league: League, workers: int, sandbox: SandboxStatus) -> None:
        """While the sandbox has a problem, it starts no submitted bot, and only rates the remote ones."""
        self._league, self._workers, self._sandbox = league, workers, sandbox
        self._stopping = threading.Event()
        self._dice = random.Random()
        self._lost: Counter[int] = Counter()
        self._housekeeper = Housekeeper(league)
        self._began: dict[int, float] = {}
        """When each job in hand was given out, by its `id`."""
        self._tried_at: dict[int | None, float] = {}
        """When each author's last trial began."""
        self._put_off: dict[int | None, float] = {}
        """Until when a version's trial waits after the machine has failed it. None stands for all heats."""

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Ray must be up. Heats that are in play at the end are dropped, and count for nobody."""
        thread = threading.Thread(target=self._run, name="director", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join(timeout=10)

    def _run(self) -> None:
        """Nobody is watching, so whatever goes wrong, it says so and begins again."""
        while not self._stopping.is_set():
            try:
                crew: Crew[Heat | Trial] = Crew(
                    None, self._workers, (), lambda text: journal.note("ray", text=text)
                )
                with contextlib.closing(crew):
                    while not self._stopping.is_set():
                        self._step(crew)
            except Exception as error:
                journal.alarm("league_paused", reason=journal.reason_for(error), seconds=RECOVERY_SECONDS)
                self._stopping.wait(RECOVERY_SECONDS)

    def _step(self, crew: Crew[Heat | Trial]) -> None:
        self._housekeeper.do_what_is_due()
        while crew.has_idle and (job := self._next_job(crew.jobs)):
            crew.assign(job)
        self._check_for_hangs(crew.jobs)
        if crew.is_idle:
            self._stopping.wait(POLL_SECONDS)
        for job, result in crew.wait(POLL_SECONDS):
            del self._began[id(job)]
            if result is None or isinstance(result, DelveError):
                self._settle_failure(job, str(result or crew.last_loss), is_lost=result is None)
            elif isinstance(job, Trial):
                self._settle_trial(versions.by_id(self._league, job.version), result)
            else:
                self._settle_heat(job, result)

    def _check_for_hangs(self, in_hand: list[Heat | Trial]) -> None:
        now, rules = time.monotonic(), self._league.rules
        self._began = {id(job): self._began.get(id(job), now) for job in in_hand}
        playing = STUCK_MOVES * (rules.move_time + rules.increment) + STUCK_BANKS * rules.bank
        if now - min(self._began.values(), default=now) > STUCK_SECONDS + rules.sandbox.build_time + playing:
            self._began = {}
            raise DelveError("A worker has hung, so all are replaced.")

    def _next_job(self, in_hand: list[Heat | Trial]) -> Heat | Trial | None:
        league = self._league
        heats = [job for job in in_hand if isinstance(job, Heat)]
        if league.season == pb.SEASON_CLOSED or self._sandbox.problem:
            return None
        waiting = versions.with_status(league, PENDING) if league.season == pb.SEASON_OPEN else []
        if version := self._next_on_trial(waiting, [job for job in in_hand if isinstance(job, Trial)]):
            return self._trial(version)
        if self._is_put_off(None):
            return None
        if waiting or league.takes_uploads:
            return self._ladder_heat(heats)
        if not (in_hand or finals.waiting_heats(league)):
            finals.advance(league, self._workers)
            journal.note("season", stage=pb.Season.Name(league.season))
        for number, ladder, pairings in finals.waiting_heats(league):
            if all(heat.final != number for heat in heats):
                return self._heat(ladder, pairings, number)
        return None

    def _is_put_off(self, version: int | None) -> bool:
        return time.monotonic() < self._put_off.get(version, 0.0)

    def _next_on_trial(self, waiting: list[Version], in_hand: list[Trial]) -> Version | None:
        """Authors take turns, and a worker is kept for heats, so that slow builds hold nobody else up."""
        if len(in_hand) >= max(self._workers - 1, 1):
            return None
        busy = {versions.by_id(self._league, trial.version).author for trial in in_hand}
        ready = (v for v in waiting if v.author not in busy and not self._is_put_off(v.id))
        return min(ready, key=lambda version: self._tried_at.get(version.author, 0.0), default=None)

    def _trial(self, version: Version) -> Trial:
        league = self._league
        self._tried_at[version.author] = time.monotonic()
        tables = tuple(ladder.configuration.to_json() for ladder in league.ladders if version.plays(ladder))
        return Trial(
            version.id,
            versions.entry_of(league, version),
            tables,
            league.rules.clock(),
            league.rules.start_time,
        )

    def _ladder_heat(self, in_hand: list[Heat]) -> Heat | None:
        choices = []
        for ladder in self._league.ladders:
            booked: Counter[int] = Counter()
            for pairings in (heat.pairings for heat in in_hand if heat.ladder == ladder.name):
                booked.update(
                    version for group in pairings.groups * pairings.repeats for version in group * len(group)
                )
            field = contenders(self._league, ladder, booked)
            choices += [
                (focus, field, ladder) for focus in field if focus.version != GREEDY and not focus.is_remote
            ]
        if not choices:
            return None
        focus, field, ladder = max(choices, key=lambda choice: (choice[0].urgency, -choice[0].version))
        return self._heat(ladder, draw_heat(focus, field, ladder.configuration.seats, self._dice))

    def _heat(self, ladder: Ladder, pairings: Pairings, final: int | None = None) -> Heat:
        league = self._league
        lineup = Lineup(
            configuration=ladder.configuration.to_json(),
            entries=tuple(
                versions.entry_of(league, versions.by_id(league, member)) for member in pairings.members
            ),
            clock=league.rules.clock(),
            start_seconds=league.rules.start_time,
            batch=BATCH,
        )
        return Heat(ladder.name, pairings, lineup, final)

    def _settle_failure(self, job: Heat | Trial, reason: str, *, is_lost: bool) -> None:
        """It counts for nobody, and is tried again, unless it is an upload that keeps killing workers."""
        if isinstance(job, Heat):
            journal.alarm("heat_failed", bots=[entry.name for entry in job.lineup.entries], reason=reason)
            self._put_off[None] = time.monotonic() + RECOVERY_SECONDS
            return
        journal.alarm("trial_failed", bot=job.entry.name, reason=reason)
        self._put_off[job.version] = time.monotonic() + RECOVERY_SECONDS
        self._lost[job.version] += is_lost
        if self._lost[job.version] >= MAX_LOST_TRIALS:
            verdict = Checkup(
                job.entry.name, "Its trial kept losing the league's worker. Tell the organiser."
            )
            self._settle_trial(versions.by_id(self._league, job.version), verdict)

    def _settle_trial(self, version: Version, checkup: Checkup) -> None:
        league = self._league
        with league.db.transaction() as db:
            logs.add_logs(league, {version.id: checkup.output})
            if not versions.is_waiting(league, version):
                return  # It was retired during its trial, or its token was withdrawn.
            if checkup.passed:
                versions.admit(league, version, checkup.told(), checkup.built)
                for ladder, table in zip(filter(version.plays, league.ladders), checkup.tables, strict=True):
                    results.note_record(db, (ladder.id, 0, version.id), 0, 0, table.seconds)
            else:
                versions.reject(league, version, checkup.told())
        metrics.TRIALS.labels("admitted" if checkup.passed else "rejected").inc()
        journal.note("admitted" if checkup.passed else "rejected", bot=version.label)

    def _settle_heat(self, heat: Heat, result: ChunkResult) -> None:
        league = self._league
        with league.db.transaction():
            logs.add_logs(league, result.output)
            results.add_matches(league, league.ladder(heat.ladder), result.played, in_finals=bool(heat.final))
            if heat.final:
                finals.strike_heat(league, heat.final, result.seconds / self._workers)
        metrics.note_matches(heat.ladder, result.played)
        bots = [entry.name for entry in heat.lineup.entries]
        journal.note(
            "heat",
            ladder=heat.ladder,
            bots=bots,
            matches=len(result.played),
            seconds=round(result.seconds, 1),
        )
