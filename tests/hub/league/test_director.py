"""A league that nobody watches, on real Ray, when things go wrong."""

import asyncio
import time
from dataclasses import replace

import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_hub.league import League, finals, jobs, organising, versions
from delve_hub.league.director import Timing
from delve_hub.league.job_choice import JobChooser
from delve_hub.league.pairing import Pairings
from delve_hub.league.running import run_league
from delve_hub.league.standings import standings
from delve_tournament.workers.worker import Worker
from tests.hub.league.builders import admitted, archive, author, with_rules
from tests.support import needs_sandbox, wait_for


@pytest.mark.slow
def test_a_broken_machine_blames_no_bot_and_the_finals_outlive_a_restart(tmp_path, shared_ray, logged):
    needs_sandbox()
    league = with_rules(League.create(tmp_path, games=["fortune"], players=[3]), move_time="10s")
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
        organising.close(league, 1)
        wait_for(lambda: league.season == pb.SEASON_FINALS)
    assert finals.waiting_chunks(league)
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
