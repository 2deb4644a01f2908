"""The server's own bots: replaced when they die or hang, stopped when idle, and never silent."""

import asyncio
import logging

import pytest

from delve_arena.v1 import arena_pb2 as pb
from delve_games import load_game
from delve_games.results import Forfeit
from delve_hub.lobby import opponents, upkeep
from delve_runner.packaging.entries import read_entry
from delve_runner.processes.supervised import RestartPolicy
from delve_server import Clock
from delve_server.arena import Arena, NewMatch
from delve_server.open_play import OpenPlay
from tests.hub.lobby.visit import RANDOM, bots, lobby_here
from tests.support import make_bot, wait_for


@pytest.fixture
def visitor(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "ROUND_SECONDS", 0.02)
    monkeypatch.setattr(opponents, "RESTARTS", RestartPolicy(first_delay=0.05, longest_delay=9999.0))
    with lobby_here(tmp_path) as made:
        yield made
    assert wait_for(lambda: not bots("random"))


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Has a misbehaving program started in place of one built-in bot."""

    def put(name, options):
        folder = make_bot(tmp_path / name)
        monkeypatch.setattr(
            opponents, "read_entry", lambda bot: read_entry(f"{folder}:{options}" if bot == name else bot)
        )

    return put


def bring_on(seat):
    """Returns once the bot has moved."""
    seat.hand_over()
    seat.call("GetTurn", wait=True)


def test_one_process_serves_all_tables_and_is_replaced_when_it_dies_or_has_been_idle(visitor, monkeypatch):
    seats = [visitor.host(RANDOM, seed="1"), visitor.host(RANDOM, RANDOM, seed="2")]
    for seat in seats:
        bring_on(seat)
    (process,) = bots("random")
    process.kill()
    bring_on(seats[0])
    with monkeypatch.context() as hasty:
        hasty.setattr(opponents, "IDLE_SECONDS", 0.0)
        assert wait_for(lambda: not bots("random"))
    assert not any(result.forfeit for seat in seats for result in seat.play_out().seats)


def test_a_hung_bot_is_reported_holds_up_no_other_and_is_replaced(visitor, monkeypatch):
    stuck = visitor.host(RANDOM, seed="1")
    bring_on(stuck)
    monkeypatch.setattr(opponents, "SLOW_SECONDS", 0.0)
    monkeypatch.setattr(opponents, "HUNG_SECONDS", 9999.0)
    (process,) = bots("random")
    process.suspend()
    stuck.hand_over()
    assert wait_for(lambda: "random is slow to answer" in stuck.table().problem)
    bring_on(visitor.host(RANDOM, game="uncharted", setup="overlord", seed="1"))
    with monkeypatch.context() as hasty:
        hasty.setattr(opponents, "HUNG_SECONDS", 0.0)
        hasty.setattr(opponents, "MAX_LAPSES", 9999)
        wait_for(lambda: process not in bots("random"))
    assert not any(result.forfeit for result in stuck.play_out().seats)
    assert not stuck.table().problem


def test_a_bot_with_many_turns_of_one_configuration_does_not_starve_another():
    async def batches():
        play = OpenPlay(arena := Arena())
        player = arena.enrol()
        for seats in (2, 3):
            table = NewMatch(1, ("bot",) * seats, (player,) * seats)
            arena.start(load_game("fortune").configure(seats), [table], Clock())
        stream, sizes = play.join(player, pb.Join()), []
        for _ in range(4):
            (turn,) = pb.PlayResponse.FromString(await stream.outbox.get()).turns.turns
            sizes.append(arena.pools[turn.configuration_id].configuration.seats)
            play.answer(stream, pb.Answers(turn_ids=[turn.id], actions=turn.legal_actions[:1]))
        return sizes

    assert asyncio.run(batches()) == [2, 3, 2, 3]


@pytest.mark.parametrize("fault", ["exit", "illegal"])
def test_a_bot_that_always_fails_at_one_decision_forfeits_that_match(visitor, stand_in, fault):
    stand_in("easy", f"fault={fault}")
    match = visitor.host({"bot": "easy"}).play_out()
    assert [(seat.rank, seat.forfeit) for seat in match.seats] == [(1, 0), (2, Forfeit.CRASH)]


def test_a_bot_that_cannot_start_is_reported_and_has_no_clock(visitor, stand_in, monkeypatch):
    stand_in("easy", "delay=never")
    seat = visitor.host({"bot": "easy"}, clock={"bank_seconds": 9999})
    seat.hand_over()
    problem = wait_for(lambda: "cannot be started" in (told := seat.table().problem) and told)
    assert "could not convert string to float" in problem
    assert seat.call("Resign").match.over
    assert not seat.table().problem


def test_a_bot_that_joins_and_then_dies_backs_off_and_its_output_is_logged(
    visitor, stand_in, monkeypatch, caplog
):
    monkeypatch.setattr(logging.getLogger("delve"), "propagate", True)
    caplog.set_level(logging.INFO, "delve")
    monkeypatch.setattr(opponents, "RESTARTS", RestartPolicy(first_delay=1.0))
    stand_in("easy", "fault=raise")
    visitor.host({"bot": "easy"}).play_out()

    def crashes():
        printed = [record for record in caplog.records if record.getMessage() == "bot_output"]
        return [record.created for record in printed if "RuntimeError: out of ideas" in record.facts["text"]]

    first, second, third = wait_for(lambda: len(crashes()) == 3 and crashes())
    assert second - first >= 1
    assert third - second >= 2
