"""A league that nobody watches, on real Ray, when things go wrong."""

import asyncio
import logging

import pytest

from delve_arena.v1 import league_pb2 as pb
from delve_hub.league import League, director, errands, finals, organising, versions
from delve_hub.league.pairing import Pairings
from delve_hub.league.running import run_league
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.standings import standings
from tests.hub.league.scene import admitted, archive, author, with_rules
from tests.support import needs_sandbox, wait_for


@pytest.mark.slow
def test_a_broken_machine_blames_no_bot_and_the_finals_outlive_a_restart(
    tmp_path, shared_ray, monkeypatch, caplog
):
    needs_sandbox()
    monkeypatch.setattr(director, "RECOVERY_SECONDS", 0.5)
    monkeypatch.setattr(logging.getLogger("delve"), "propagate", True)
    league = with_rules(League.create(tmp_path, games=["fortune"], players=[3]), move_time="10s")
    rules, tool = tmp_path / "league.toml", tmp_path / "tool"
    rules.write_text(rules.read_text().partition("[sandbox]")[0] + '[sandbox]\ntools = ["tool"]\n')
    tool.mkdir()
    admitted(league, "ada")
    with run_league(tmp_path, 1, print):
        tool.rmdir()
        version = versions.submit(league, author(league, "bob"), "bot", archive())
        wait_for(lambda: {"heat_failed", "trial_failed"} <= set(caplog.messages))
        assert "There is no sandbox here" in caplog.records[-1].facts["reason"]
        assert versions.by_id(league, version.id).status == versions.PENDING
        tool.mkdir()
        wait_for(lambda: league.db.value("SELECT matches FROM records WHERE version = ?", version.id))
        organising.close(league, 1)
        wait_for(lambda: league.season == pb.SEASON_FINALS)
    assert finals.waiting_heats(league)
    with run_league(tmp_path, 1, print):
        wait_for(lambda: league.season == pb.SEASON_CLOSED)
    final = standings(league, league.ladders[0]).standings
    assert [(line.rating.matches > 0, line.rating.faults) for line in final] == [(True, 0)] * 3
    assert league.db.value("SELECT sum(faults) FROM records") == 0


def test_a_heat_that_overruns_starts_no_more_matches(league, monkeypatch):
    league = with_rules(league, run_submissions_without_a_sandbox=True, move_time="10s")
    draw = Pairings([(versions.GREEDY, admitted(league, "ada"))], 50)
    monkeypatch.setattr(errands, "SLICE_MATCHES", 4)
    monkeypatch.setattr(errands, "LONGEST_SECONDS", 0)
    heat = director.Director(league, 1, SandboxStatus(league))._heat(league.ladders[0], draw)
    assert len(asyncio.run(heat.run(None)).played) == 4


def test_authors_take_turns_at_trials_and_a_worker_is_kept_for_heats(league):
    admitted(league, "settled")
    for name in ("ada", "ada", "bob", "cy"):
        versions.submit(league, author(league, name), "bot", archive())
    running, in_hand = director.Director(league, 3, SandboxStatus(league)), []
    for _ in range(3):
        in_hand.append(running._next_job(in_hand))
    assert [job.entry.name for job in in_hand[:2]] == ["ada/bot v1", "bob/bot v1"]
    assert isinstance(in_hand[2], errands.Heat)
    assert running._next_job(in_hand[1:]).entry.name == "cy/bot v1"
