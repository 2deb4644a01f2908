"""Keeps Ray's workers busy with trials and heats, and stores what they bring back. It has its own thread."""

from __future__ import annotations

import contextlib
import random
import threading
import time
import traceback
from collections import Counter
from collections.abc import Iterator

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import DelveError
from delve_hub import journal, metrics
from delve_hub.league import finals, results, standings, versions
from delve_hub.league.errands import Heat, Trial
from delve_hub.league.folder import Ladder, League
from delve_hub.league.pairing import Draw, contenders, draw_heat
from delve_hub.league.versions import ACTIVE, GREEDY, PENDING, Version
from delve_tournament.checkup import Checkup
from delve_tournament.fixtures import ChunkResult
from delve_tournament.lineup import Lineup
from delve_tournament.workers.crew import Crew

BATCH = 128
POLL_SECONDS, PRUNE_SECONDS, RECOVERY_SECONDS = 0.2, 5.0, 10.0
RATING_SHARE = 0.05
"""The most of its time that it spends on ratings."""
MAX_LOST_TRIALS = 3


class Director:
    def __init__(self, league: League, workers: int, *, can_host: bool) -> None:
        """Unless it `can_host`, it starts no submitted bot, and only rates the remote ones."""
        self._league, self._workers, self._can_host = league, workers, can_host
        self._stopping = threading.Event()
        self._dice = random.Random()
        self._lost: Counter[int] = Counter()
        self._rated: dict[int, object] = {}
        self._rate_at = self._prune_at = 0.0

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
                told = str(error) if isinstance(error, DelveError) else traceback.format_exc()
                journal.alarm("league_paused", reason=told, seconds=RECOVERY_SECONDS)
                self._stopping.wait(RECOVERY_SECONDS)

    def _step(self, crew: Crew[Heat | Trial]) -> None:
        self._keep_house()
        while crew.has_idle and (job := self._next_job(crew.jobs)):
            crew.assign(job)
        if crew.is_idle:
            self._stopping.wait(POLL_SECONDS)
        for job, result in crew.wait(POLL_SECONDS):
            if isinstance(job, Trial):
                self._settle_trial(versions.by_id(self._league, job.version), result)
            elif result:
                self._settle_heat(job, result)

    def _next_job(self, in_hand: list[Heat | Trial]) -> Heat | Trial | None:
        league = self._league
        on_trial = {job.version for job in in_hand if isinstance(job, Trial)}
        heats = [job for job in in_hand if isinstance(job, Heat)]
        if league.season == pb.SEASON_CLOSED or not self._can_host:
            return None
        if league.season == pb.SEASON_OPEN:
            if waiting := [
                version for version in versions.with_status(league, PENDING) if version.id not in on_trial
            ]:
                return self._trial(waiting[0])
            if league.takes_uploads:
                return self._ladder_heat(heats)
        if not (in_hand or finals.waiting_heats(league)):
            finals.advance(league, self._workers)
            journal.note("season", stage=pb.Season.Name(league.season))
        for number, ladder, draw in finals.waiting_heats(league):
            if all(heat.final != number for heat in heats):
                return self._heat(ladder, draw, number)
        return None

    def _trial(self, version: Version) -> Trial:
        league = self._league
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
            for draw in (heat.draw for heat in in_hand if heat.ladder == ladder.name):
                booked.update(
                    version for group in draw.groups * draw.repeats for version in group * len(group)
                )
            field = contenders(self._league, ladder, booked)
            choices += [
                (focus, field, ladder) for focus in field if focus.version != GREEDY and not focus.is_remote
            ]
        if not choices:
            return None
        focus, field, ladder = max(choices, key=lambda choice: (choice[0].urgency, -choice[0].version))
        return self._heat(ladder, draw_heat(focus, field, ladder.configuration.seats, self._dice))

    def _heat(self, ladder: Ladder, draw: Draw, final: int | None = None) -> Heat:
        league = self._league
        lineup = Lineup(
            configuration=ladder.configuration.to_json(),
            entries=tuple(
                versions.entry_of(league, versions.by_id(league, member)) for member in draw.members
            ),
            clock=league.rules.clock(),
            start_seconds=league.rules.start_time,
            batch=BATCH,
        )
        return Heat(ladder.name, draw, lineup, final)

    def _settle_trial(self, version: Version, checkup: Checkup | None) -> None:
        league = self._league
        if checkup is None:
            self._lost[version.id] += 1
            if self._lost[version.id] < MAX_LOST_TRIALS:
                return
            checkup = Checkup(version.label, "Its trial kept losing the league's worker. Tell the organiser.")
        with league.db.transaction() as db:
            results.add_logs(league, {version.id: checkup.output})
            if checkup.passed:
                versions.admit(league, version, checkup.told(), checkup.built)
                for ladder, table in zip(filter(version.plays, league.ladders), checkup.tables, strict=True):
                    results.note_record(db, (ladder.id, False, version.id), 0, 0, table.seconds)
            else:
                versions.reject(league, version, checkup.told())
        metrics.TRIALS.labels("admitted" if checkup.passed else "rejected").inc()
        journal.note("admitted" if checkup.passed else "rejected", bot=version.label)

    def _settle_heat(self, heat: Heat, result: ChunkResult) -> None:
        league = self._league
        with league.db.transaction():
            results.add_logs(league, result.output)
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

    def _keep_house(self) -> None:
        league, began = self._league, time.monotonic()
        if began >= self._rate_at:
            banned = league.db.value("SELECT group_concat(id) FROM authors WHERE is_disqualified")
            for ladder in league.ladders if league.season != pb.SEASON_CLOSED else ():
                played = league.db.value(
                    "SELECT sum(matches) FROM records WHERE ladder = ? AND in_finals = 0", ladder.id
                )
                if self._rated.get(ladder.id) != (played, banned):
                    standings.rate(league, ladder, in_finals=False)
                    self._rated[ladder.id] = played, banned
            self._rate_at = began + (time.monotonic() - began) / RATING_SHARE
        if began >= self._prune_at:
            results.prune(league)
            metrics.BOTS.set(len(versions.with_status(league, ACTIVE)) - 1)
            metrics.WAITING.set(len(versions.with_status(league, PENDING)))
            self._prune_at = began + PRUNE_SECONDS
