"""A league that nobody watches, on real Ray, when things go wrong."""

import asyncio
import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_arena.v1 import league_pb2 as pb
from delve_games import InputError
from delve_hub import serve
from delve_hub.league import League, finals_queue, jobs, organising, results, versions
from delve_hub.league.director import Timing
from delve_hub.league.first_matches import FIRST_JOB_SECONDS, JOB_NEWCOMERS, first_pairings
from delve_hub.league.job_choice import TRIALS_SECONDS, JobChooser
from delve_hub.league.pairing import Contender, Pairings, contenders, round_seconds
from delve_hub.league.running import run_league
from delve_hub.league.standings import standings
from delve_hub.league.workers import node_problem
from delve_runner.packaging.requirements import System
from delve_tournament.workers.worker import Worker
from tests.hub.league.builders import admitted, archive, author, played, with_rules
from tests.support import needs_sandbox, wait_for


@pytest.mark.slow
def test_a_broken_machine_blames_no_bot_and_the_finals_outlive_a_restart(tmp_path, shared_ray, logged):
    needs_sandbox()
    league = with_rules(
        League.create(tmp_path, games=["fortune"], players=[3]), move_time="60s", start_time="120s"
    )
    rules, tool = tmp_path / "league.toml", tmp_path / "tool"
    rules.write_text(rules.read_text().partition("[sandbox]")[0] + '[sandbox]\ntools = ["tool"]\n')
    tool.mkdir()
    admitted(league, "ada")
    with run_league(tmp_path, 1, print, Timing(recovery_seconds=0.5)):
        tool.rmdir()
        version = versions.submit(league, author(league, "bob"), "bot", archive())
        wait_for(lambda: logged("matches_failed") and logged("trial_failed"))
        assert "There is no sandbox here" in logged("trial_failed")[-1]["reason"]
        assert versions.by_id(league, version.id).status == versions.PENDING
        tool.mkdir()
        wait_for(lambda: league.db.value("SELECT matches FROM records WHERE version = ?", version.id))
        organising.close(league, 1, 6)
        wait_for(lambda: league.season == pb.SEASON_FINALS)
    assert finals_queue.waiting_jobs(league)
    with run_league(tmp_path, 1, print):
        wait_for(lambda: league.season == pb.SEASON_CLOSED)
    final = standings(league, league.ladders[0]).standings
    assert [(line.rating.matches > 0, line.rating.faults) for line in final] == [(True, 0)] * 3
    assert league.db.value("SELECT sum(faults) FROM records") == 0


def test_a_job_that_overruns_starts_no_more_matches(league):
    league = with_rules(league, run_submissions_without_a_sandbox=True, move_time="10s")
    pairings = Pairings([(versions.GREEDY, admitted(league, "ada"))], 50)
    job = JobChooser(league, time.monotonic).matches(league.ladders[0], pairings)
    assert len(asyncio.run(replace(job, longest_seconds=0).run(Worker())).played) == jobs.CHUNK_MATCHES


def test_authors_take_turns_at_trials_and_a_worker_is_kept_for_matches(league):
    admitted(league, "settled")
    for name in ("ada", "ada", "bob", "cy"):
        versions.submit(league, author(league, name), "bot", archive())
    chooser, running = JobChooser(league, time.monotonic), []
    for _ in range(3):
        running.append(chooser.next_job(running, 3))
    assert [job.entry.name for job in running[:2]] == ["ada/bot v1", "bob/bot v1"]
    assert isinstance(running[2], jobs.MatchesJob)
    assert chooser.next_job(running[1:], 3).entry.name == "cy/bot v1"


class Rush:
    """One worker that takes a league's jobs in turn, with their results made up and a clock of its own."""

    def __init__(self, league, uploads):
        self.league, self.now = league, 0.0
        self._chooser = JobChooser(league, lambda: self.now)
        for number in range(uploads):
            versions.submit(league, author(league, f"author {number}"), "bot", archive())

    def next(self, *, seconds=1.0, passes=True):
        job = self._chooser.next_job([], 1)
        self.now += seconds
        if isinstance(job, jobs.MatchesJob):
            matches = [match for group in job.pairings.groups for match in played(*group)]
            results.add_matches(self.league, self.league.ladder(job.ladder), matches)
        elif passes:
            versions.admit(self.league, versions.by_id(self.league, job.version), "", None)
        else:
            versions.reject(self.league, versions.by_id(self.league, job.version), "")
        return job


def test_in_a_rush_one_worker_rates_the_bots_as_it_tries_them(league):
    rush = Rush(league, JOB_NEWCOMERS + 2)
    done = [rush.next() for _ in range(JOB_NEWCOMERS + 6)]
    kinds = [job.ladder if isinstance(job, jobs.MatchesJob) else "trial" for job in done]
    assert kinds[: JOB_NEWCOMERS + 4] == [
        *["trial"] * JOB_NEWCOMERS,
        "fortune-2",
        "fortune-3",
        "trial",
        "trial",
    ]
    for ladder in league.ladders:
        assert all(bot.matches for bot in contenders(league, ladder))


def test_matches_take_a_turn_between_slow_trials_even_if_none_passes(league):
    admitted(league, "settled")
    rush = Rush(league, 4)
    done = [rush.next(seconds=0.6 * TRIALS_SECONDS, passes=False) for _ in range(6)]
    assert [isinstance(job, jobs.MatchesJob) for job in done] == [False, False, True] * 2


def test_failed_matches_hold_back_only_their_own_ladder(league):
    admitted(league, "ada")
    chooser = JobChooser(league, lambda: 0.0)
    chooser.postpone(failed := chooser.next_job([], 1), 10)
    chooser.postpone(other := chooser.next_job([], 1), 10)
    assert (failed.ladder, other.ladder, chooser.next_job([], 1)) == ("fortune-2", "fortune-3", None)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    paces=st.lists(st.floats(0.01, 60), min_size=1, max_size=20),
    seats=st.integers(2, 6),
    teams=st.integers(1, 20),
    rng=st.randoms(),
)
def test_first_matches_seat_the_oldest_newcomer_with_greedy_and_fit_their_time(paces, seats, teams, rng):
    new = [Contender(2 + n, n % teams, seconds=pace) for n, pace in enumerate(paces)]
    field = {bot.version: bot for bot in (Contender(versions.GREEDY, None, 100), *new)}
    groups, repeats = first_pairings(list(field.values()), seats, rng)
    seated = [version for group in groups for version in group if version != versions.GREEDY]
    assert groups[0][0] == new[0].version
    assert len(seated) == len(set(seated)) <= JOB_NEWCOMERS
    for group in groups:
        owners = [field[version].author for version in group if version != versions.GREEDY]
        assert (len(group), versions.GREEDY in group, len(set(owners))) == (seats, True, len(owners))
    once = sum(round_seconds([field[version] for version in group]) for group in groups)
    assert repeats == 1 or repeats * once <= FIRST_JOB_SECONDS


def test_a_cluster_is_refused_without_a_league():
    with pytest.raises(InputError, match="Add --league DIR"):
        serve(ray_address="127.0.0.1:1")


def test_a_node_that_could_not_start_every_bot_is_unfit():
    here = System.here()
    assert node_problem(None, here, frozenset({"Python"})) is None
    assert "built for vax" in node_problem(None, here._replace(machine="vax"), frozenset())
    assert "It cannot run Forth" in node_problem(None, here, frozenset({"Python", "Forth"}))
