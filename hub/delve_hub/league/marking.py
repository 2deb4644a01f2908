"""Plays the matches behind the marks: each team's final bot against each baseline, and nobody else.

Every job's matches are stored as it ends. So a second call plays only what is missing, such as the matches
of a late upload, and leaves every other team's mark as it was.
"""

from __future__ import annotations

import functools
import itertools
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from delve_arena.v1 import league_pb2 as pb
from delve_bots.learned.weights import Weights, fitting
from delve_games.background import run_to_end
from delve_games.durations import format_duration
from delve_games.errors import DelveError, InputError
from delve_games.wording import count_of
from delve_hub.league import audit, authors, logs, mark_storage, marks, versions
from delve_hub.league.finals_plan import BOT_START_SECONDS, PLANNED_JOB_SECONDS, START_SECONDS
from delve_hub.league.finals_queue import elapsed_seconds
from delve_hub.league.folder import Ladder, League
from delve_hub.league.job_choice import LONGEST_FINAL_SECONDS, lineup_of
from delve_hub.league.jobs import MatchesJob
from delve_hub.league.marks import Mark, Threshold
from delve_hub.league.pairing import Contender, Pairings, contenders, round_seconds
from delve_hub.league.versions import Version
from delve_hub.league.workers import local_workers, open_workers
from delve_runner.matches.fixtures import ChunkResult, PlayedMatch, SeatResult
from delve_runner.processes.confinement import check_sandbox
from delve_tournament.driver import Progress
from delve_tournament.luck_choice import luck_seconds
from delve_tournament.workers.executor import Executor, Machine
from delve_tournament.workers.worker import WorkerLostError

DEFAULT_MATCHES, MAX_MARK_MATCHES = 400, 100_000
MAX_FAILURES = 3
"""A team's matches against a baseline are given up once this many jobs in a row have come to nothing."""
MAX_FORFEIT_SHARE = 0.2
"""A job comes to nothing if the baseline forfeits more of its matches, since the rest are no fair sample."""
NOTICE_SECONDS, NO_WORKER_SECONDS = 20.0, 2 * LONGEST_FINAL_SECONDS
"""On a cluster that gives them no worker, the marks say why after the first, and stop after the second."""


@dataclass(frozen=True, kw_only=True)
class MarkingOptions:
    """How the marks are played."""

    matches: int = DEFAULT_MATCHES
    """For each team against each baseline. It is rounded up, so that the team has each seat equally often."""
    thresholds: Sequence[Threshold] = ()
    more: int = 0
    """Further matches for each score that is too close to one of the `thresholds` to call."""
    again: bool = False
    """Whether to discard the stored matches once a worker is ready, and so play them all on new seeds."""
    team: str | None = None
    """The only team whose matches are played, or discarded."""
    workers: int | None = None
    ray_address: str | None = None
    luck_weights: Path | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.matches <= MAX_MARK_MATCHES:
            raise InputError(f"--matches must be from 1 to {MAX_MARK_MATCHES:,}, not {self.matches:,}.")
        if not 0 <= self.more <= MAX_MARK_MATCHES:
            raise InputError(f"--more must be from 0 to {MAX_MARK_MATCHES:,}, not {self.more:,}.")
        if self.more and not self.thresholds:
            raise InputError("--more plays on where a score is too close to call, so it needs a --threshold.")
        if self.workers is not None and self.workers < 1:
            raise InputError(f"--workers must be 1 or more, not {self.workers}.")


class Marking(NamedTuple):
    """The marks of one ladder, and what kept any of their matches from being played."""

    marks: list[Mark]
    problems: list[str]


class _Pair(NamedTuple):
    """A team's bot, and the baseline that takes every other seat. Each is a version's id."""

    bot: int
    baseline: int


class _Part(NamedTuple):
    """The matches of one job, with the time that they should take."""

    pair: _Pair
    pairings: Pairings
    seconds: float


def play_marks(
    league: League, ladder: Ladder, options: MarkingOptions, progress: Progress | None = None
) -> Marking:
    """Plays and stores the matches that the marks lack. It needs no server, and may run beside one.

    Raises:
        InputError: if the ladder has no baseline, `team` has no bot on it, `luck_weights` do not fit its
            game, or the stored matches were played on another clock.
        DelveError: if this machine has no sandbox, or the cluster gives it no worker.
    """
    if not (baselines := marks.baselines_on(league, ladder)):
        raise InputError(f"No baseline plays on {ladder.name}. Add one with `delve league baseline`.")
    author = _check_options(league, ladder, options)
    marker = _Marker(league, ladder, options, progress or Progress())
    chosen = [mark for mark in marks.read_marks(league, ladder) if author in (None, mark.author.id)]
    pairs = [_Pair(mark.version.id, baseline.id) for mark in chosen if mark.version for baseline in baselines]
    if options.again:
        discard = functools.partial(mark_storage.discard, league, ladder, author)
        marker.play(dict.fromkeys(pairs, options.matches), on_ready=discard)
    else:
        stored = {pair: mark_storage.count_of_pair(league, ladder, *pair) for pair in pairs}
        marker.play({pair: options.matches - stored[pair] for pair in pairs})
    if options.more:
        by_name = {baseline.bot: baseline.id for baseline in baselines}
        close = {
            _Pair(mark.version.id, by_name[threshold.baseline]): options.more
            for mark in marks.read_marks(league, ladder, options.matches)
            for threshold in mark.too_close(options.thresholds)
            if mark.version and author in (None, mark.author.id)
        }
        marker.play(close)
    return Marking(marks.read_marks(league, ladder, options.matches), list(marker.problems.values()))


def matches_to_discard(league: League, ladder: Ladder, options: MarkingOptions) -> int:
    """Returns how many stored matches `play_marks` would discard. Raises InputError as it does."""
    author = _check_options(league, ladder, options)
    return mark_storage.count_of_team(league, ladder, author) if options.again else 0


def _check_options(league: League, ladder: Ladder, options: MarkingOptions) -> int | None:
    """Returns the id of the only author to mark, or None if all are marked."""
    author = None if options.team is None else authors.id_of(league, options.team)
    if author is not None and author not in marks.final_bots(league, ladder):
        raise InputError(f"{authors.name_of(league, author)} has no bot in play on {ladder.name} to mark.")
    if author is not None or not options.again:
        mark_storage.check_clock(league, ladder)
    return author


class _Marker:
    """Hands the marks' jobs to workers, and stores their matches. One team's failure stops no other's."""

    def __init__(self, league: League, ladder: Ladder, options: MarkingOptions, progress: Progress) -> None:
        self._league, self._ladder, self._options, self._progress = league, ladder, options, progress
        self._luck = _luck_weights(ladder, options.luck_weights)
        self.problems: dict[_Pair, str] = {}
        self._failures: Counter[_Pair] = Counter()
        if (sandbox := league.sandbox) and not options.ray_address:
            run_to_end(check_sandbox(sandbox))

    def play(self, wanted: Mapping[_Pair, int], on_ready: Callable[[], None] = lambda: None) -> None:
        """Plays at least this many further matches of each pair. `on_ready` is called before the first."""
        options, say = self._options, self._progress.notice
        if not (parts := list(self._parts(wanted))):
            return
        total = sum(part.pairings.matches for part in parts)
        workers = options.workers if options.ray_address else min(self._local_workers(), len(parts))
        seconds = format_duration(elapsed_seconds([part.seconds for part in parts], workers or 1))
        teams = count_of(len({part.pair.bot for part in parts}), "team")
        say(
            f"Playing {count_of(total, 'match')} for {teams}, "
            f"which should take about {seconds} on {count_of(workers or 1, 'worker')}."
        )
        if not self._league.sandbox:
            say("The bots run WITHOUT a sandbox, as league.toml says.")
        with open_workers(self._league, workers, options.ray_address, say, for_marks=True) as executor:
            self._wait_for_worker(executor)
            on_ready()
            audit.record(self._league, "marks", f"{count_of(total, 'match')} on {self._ladder.name}")
            self._keep_busy(executor, deque(parts), total)

    def _wait_for_worker(self, executor: Executor) -> None:
        """This machine's workers always come. A cluster may have no free CPU, or no fit node."""
        began, has_said = time.monotonic(), False
        while not executor.idle:
            waited = time.monotonic() - began if self._options.ray_address else 0.0
            if waited > NO_WORKER_SECONDS:
                raise DelveError(
                    f"The cluster has given the marks no worker for {format_duration(NO_WORKER_SECONDS)}. "
                    f"{_why_no_worker(executor.machines)} To play on this machine, leave out --ray-address."
                )
            if waited > NOTICE_SECONDS and not has_said:
                self._progress.notice(f"Waiting for a worker. {_why_no_worker(executor.machines)}")
                has_said = True
            executor.wait()

    def _local_workers(self) -> int:
        """Until the finals are over, a server may be using every core but one."""
        is_closed = self._league.season == pb.SEASON_CLOSED
        return local_workers(self._options.workers or (None if is_closed else 1))

    def _parts(self, wanted: Mapping[_Pair, int]) -> Iterator[_Part]:
        configuration = self._ladder.configuration
        seats = configuration.seats
        paces = {bot.version: bot for bot in contenders(self._league, self._ladder)}
        for pair, matches in wanted.items():
            group = pair.bot, *[pair.baseline] * (seats - 1)
            once = round_seconds([paces.get(version, Contender(version, None)) for version in group])
            if self._luck:
                once += seats * luck_seconds(configuration)
            rounds, size = math.ceil(matches / seats), max(int(PLANNED_JOB_SECONDS / once), 1)
            for done in range(0, rounds, size):
                repeats = min(size, rounds - done)
                seconds = START_SECONDS + BOT_START_SECONDS * 2 + repeats * once
                yield _Part(pair, Pairings([group], repeats), seconds)

    def _keep_busy(self, executor: Executor, waiting: deque[_Part], total: int) -> None:
        running: dict[Future[ChunkResult], _Part] = {}
        done = 0
        while waiting or running:
            if not running:
                self._wait_for_worker(executor)
            while waiting and executor.idle:
                if (part := waiting.popleft()).pair not in self.problems and _is_in_play(
                    self._league, part.pair
                ):
                    running[executor.submit(self._job(part))] = part
            self._progress.playing(done, total, None)
            executor.wait()
            for future in [future for future in running if future.done()]:
                part = running.pop(future)
                played = self._finish(part.pair, future)
                done += played
                if (rest := part.pairings.after(played)).repeats:
                    waiting.appendleft(part._replace(pairings=rest))
        self._progress.playing(done, total, None)

    def _job(self, part: _Part) -> MatchesJob:
        lineup = replace(lineup_of(self._league, self._ladder, part.pairings.members), luck=self._luck)
        return MatchesJob(self._ladder.name, part.pairings, lineup, longest_seconds=2 * PLANNED_JOB_SECONDS)

    def _finish(self, pair: _Pair, future: Future[ChunkResult]) -> int:
        """Stores a job's matches, and returns their number. Only the bot's own faults count."""
        try:
            result = future.result()
        except DelveError as error:
            self._note_failure(pair, str(error), may_pass=isinstance(error, WorkerLostError))
            return 0
        kept = [match for match in result.played if not _forfeits_of(match, pair.baseline)]
        is_fair = len(result.played) - len(kept) <= MAX_FORFEIT_SHARE * len(result.played)
        rounds = _whole_rounds(kept, pair.bot, self._ladder.configuration.seats) if is_fair else []
        self._store(pair, rounds, result.output)
        setbacks = list(_setbacks(result, versions.by_id(self._league, pair.baseline)))
        for setback in setbacks:
            self._progress.notice(f"Some matches do not count, and are played again. {setback}")
        if rounds:
            self._failures[pair] = 0
        elif setbacks:
            self._note_failure(pair, setbacks[0], may_pass=True)
        return len(rounds)

    def _store(self, pair: _Pair, played: Sequence[PlayedMatch], output: Mapping[int, str]) -> None:
        """Stores nothing of a bot that has left play, since its team may have been removed."""
        with self._league.db.transaction():
            if _is_in_play(self._league, pair):
                logs.add_logs(self._league, output)
                mark_storage.add(self._league, self._ladder, pair.bot, pair.baseline, played)

    def _note_failure(self, pair: _Pair, problem: str, *, may_pass: bool) -> None:
        self._failures[pair] += 1
        if not may_pass or self._failures[pair] >= MAX_FAILURES:
            bot, baseline = (versions.by_id(self._league, version).label for version in pair)
            self.problems[pair] = f"{bot} could not play {baseline}: {problem}"


def _luck_weights(ladder: Ladder, own: Path | None) -> bytes | None:
    """Returns the network by which luck is measured. A game in plain Python has none."""
    configuration = ladder.configuration
    if own:
        (weights := Weights.read(own)).check_fit(configuration.game)
        return weights.dumps()
    shipped = fitting(configuration) if configuration.game.is_compiled else None
    return shipped.dumps() if shipped else None


def _is_in_play(league: League, pair: _Pair) -> bool:
    return all(versions.by_id(league, version).status == versions.ACTIVE for version in pair)


def _why_no_worker(machines: Sequence[Machine]) -> str:
    reasons = [f"{host} is given no work. {problem}" for host, _, problem in machines if problem]
    if len(reasons) < len(machines):
        reasons.append("Other work holds the CPUs. This league's server frees its own as its jobs end.")
    return " ".join(reasons) or "No node offers a CPU."


def _setbacks(result: ChunkResult, baseline: Version) -> Iterator[str]:
    """Yields the reasons that some of a job's matches do not count."""
    if result.mistakes:
        yield f"The game failed in {count_of(len(result.mistakes), 'match')}. {result.mistakes[0]}"
    if forfeits := [seats[0] for match in result.played if (seats := _forfeits_of(match, baseline.id))]:
        played = count_of(len(result.played), "match")
        yield f"The baseline {baseline.bot} forfeited {len(forfeits):,} of {played}. {forfeits[0].problem}"


def _forfeits_of(match: PlayedMatch, version: int) -> list[SeatResult]:
    return [seat for seat in match.seats if seat.bot == version and seat.forfeit]


def _whole_rounds(played: Sequence[PlayedMatch], bot: int, seats: int) -> list[PlayedMatch]:
    """Returns the matches in rounds, each with the bot once in each seat, whatever order they ended in."""
    by_seat: list[list[PlayedMatch]] = [[] for _ in range(seats)]
    for match in sorted(played, key=lambda match: match.key):
        by_seat[marks.seat_of(match.seats, bot)].append(match)
    return list(itertools.chain.from_iterable(zip(*by_seat, strict=False)))
