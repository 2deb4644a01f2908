"""The server's own bots: replaced when they die or hang, stopped when idle, and never silent."""

import asyncio
import contextlib
import logging

import pytest

from delve_arena.v1 import arena_pb2 as pb
from delve_games import load_game
from delve_games.results import Forfeit
from delve_hub.lobby import opponents
from delve_runner.packaging.entries import read_entry
from delve_runner.processes.supervised import RestartPolicy
from delve_server import Clock
from delve_server.arena import Arena, NewMatch
from delve_server.open_play import OpenPlay
from tests.hub.lobby.client import RANDOM, ManualClock, bots, lobby_here, quick
from tests.support import make_bot, wait_for


@pytest.fixture
def lobby(tmp_path):
    """Starts a Lobby with the given settings, and returns a visitor to it."""
    soon = {"restarts": RestartPolicy(first_delay=0.05, longest_delay=9999.0)}
    with contextlib.ExitStack() as stack:
        yield lambda **changes: stack.enter_context(lobby_here(tmp_path, quick(**soon | changes)))
    assert wait_for(lambda: not bots("random"))


@pytest.fixture
def visitor(lobby):
    return lobby()


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Has a misbehaving program started in place of one built-in bot."""

    def put(name, options):
        folder = make_bot(tmp_path / name)
        monkeypatch.setattr(
            opponents, "read_entry", lambda bot: read_entry(f"{folder}:{options}" if bot == name else bot)
        )

    return put


def await_bots_move(seat):
    """Returns once the bot has moved."""
    seat.hand_over()
    seat.call("GetTurn", wait=True)


def test_one_process_serves_all_tables_and_is_replaced_when_it_dies_or_has_been_idle(lobby):
    visitor = lobby(monotonic=(clock := ManualClock()))
    seats = [visitor.host(RANDOM, seed="1"), visitor.host(RANDOM, RANDOM, seed="2")]
    for seat in seats:
        await_bots_move(seat)
    (process,) = bots("random")
    process.kill()
    await_bots_move(seats[0])
    clock.advance(601)
    assert wait_for(lambda: not bots("random"))
    assert not any(result.forfeit for seat in seats for result in seat.play_out().seats)


def hang_bot(visitor):
    """Returns a seat whose bot must move, and the bot's process, which is suspended."""
    await_bots_move(seat := visitor.host(RANDOM, seed="1"))
    (process,) = bots("random")
    process.suspend()
    seat.hand_over()
    return seat, process


@pytest.mark.slow
def test_a_hung_bot_is_reported_and_holds_up_no_other(lobby):
    seat, process = hang_bot(visitor := lobby(bot_slow_seconds=0.0, bot_hung_seconds=9999.0))
    assert wait_for(lambda: "random is slow to answer" in seat.table().problem)
    await_bots_move(visitor.host(RANDOM, game="uncharted", setup="overlord", seed="1"))
    process.resume()
    seat.call("GetTurn", wait=True)
    assert wait_for(lambda: not seat.table().problem)


@pytest.mark.slow
def test_a_hung_bot_is_replaced_and_does_not_forfeit(lobby):
    seat, process = hang_bot(lobby(bot_slow_seconds=0.0, bot_hung_seconds=1.0, max_lapses=9999))
    assert not any(result.forfeit for result in seat.play_out().seats)
    assert process not in bots("random")
    assert not seat.table().problem


def test_a_bot_with_many_turns_of_one_configuration_does_not_starve_another():
    async def batches():
        play = OpenPlay(arena := Arena())
        player = arena.enrol()
        for seats in (2, 3):
            new = NewMatch(1, ("bot",) * seats, (player,) * seats)
            arena.start(load_game("fortune").configure(seats), [new], Clock())
        stream, sizes = play.join(player, pb.Join()), []
        for _ in range(4):
            (turn,) = pb.PlayResponse.FromString(await stream.outbox.get()).turns.turns
            sizes.append(arena.pools[turn.configuration_id].configuration.seats)
            play.answer(stream, pb.Answers(turn_ids=[turn.id], actions=turn.legal_actions[:1]))
        return sizes

    assert asyncio.run(batches()) == [2, 3, 2, 3]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["exit", "illegal"])
def test_a_bot_that_always_fails_at_one_decision_forfeits_that_match(visitor, stand_in, fault):
    stand_in("easy", f"fault={fault}")
    match = visitor.host({"bot": "easy"}).play_out()
    assert [(seat.rank, seat.forfeit) for seat in match.seats] == [(1, 0), (2, Forfeit.CRASH)]


def test_a_bot_that_cannot_start_is_reported_and_has_no_clock(visitor, stand_in):
    stand_in("easy", "delay=never")
    seat = visitor.host({"bot": "easy"}, clock={"bank_seconds": 9999})
    seat.hand_over()
    problem = wait_for(lambda: "cannot be started" in (text := seat.table().problem) and text)
    assert "could not convert string to float" in problem
    assert seat.call("Resign").match.over
    assert not seat.table().problem


@pytest.mark.slow
def test_a_bot_that_joins_and_then_dies_backs_off_and_its_output_is_logged(
    lobby, stand_in, monkeypatch, caplog
):
    monkeypatch.setattr(logging.getLogger("delve"), "propagate", True)
    caplog.set_level(logging.INFO, "delve")
    visitor = lobby(restarts=RestartPolicy(first_delay=1.0))
    stand_in("easy", "fault=raise")
    visitor.host({"bot": "easy"}).play_out()

    def crashes():
        printed = [record for record in caplog.records if record.getMessage() == "bot_output"]
        return [record.created for record in printed if "RuntimeError: out of ideas" in record.facts["text"]]

    first, second, third = wait_for(lambda: len(crashes()) == 3 and crashes())
    assert second - first >= 1
    assert third - second >= 2


def test_a_crash_is_charged_only_to_the_match_in_which_it_recurs_alone():
    async def missed_turns():
        play, missed = OpenPlay(arena := Arena()), []
        (player := arena.enrol()).on_missed_turn = missed.append
        new = NewMatch(1, ("bot", "bot"), (player, player))
        innocent, fatal = arena.start(load_game("fortune").configure(), [new, new], Clock())
        for _ in range(4):
            stream = play.join(player, pb.Join())
            while play.is_open(stream):
                turns = pb.PlayResponse.FromString(await stream.outbox.get()).turns.turns
                if fatal.id in [turn.match_id for turn in turns]:
                    play.close(stream)
                else:
                    play.answer(
                        stream, pb.Answers(turn_ids=[turns[0].id], actions=turns[0].legal_actions[:1])
                    )
            await asyncio.sleep(0)
        return [match is fatal for match in missed], innocent.decisions

    assert asyncio.run(missed_turns()) == ([True] * 3, 1)


@pytest.mark.slow
def test_a_timeout_at_one_table_is_no_lapse_at_another(lobby, stand_in, monkeypatch):
    monkeypatch.setattr(opponents.Opponents, "clock", lambda self, bot: Clock(move=0.2))
    stand_in("easy", "fault=hang,delay=1")
    visitor = lobby(max_lapses=1)
    seats = [visitor.host({"bot": "easy"}) for _ in range(2)]
    for seat in seats:
        seat.hand_over()
    assert [seat.play_out().seats[1].forfeit for seat in seats] == [Forfeit.TIMEOUT] * 2
