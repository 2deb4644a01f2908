"""A move is on the disk before anyone sees it."""

import contextlib
import queue
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from delve_arena.v1 import arena_pb2
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_bots.sdk.channels import bearer
from delve_games.results import Forfeit
from delve_hub.lobby.store import Store
from tests.hub.lobby.client import RANDOM, change, lobby_here, moments, play, quick
from tests.server.remote import refused
from tests.support import tool, wait_for

FAIL_WRITES = "CREATE TRIGGER fail_writes BEFORE UPDATE ON tables BEGIN SELECT raise(FAIL, 'full'); END"
ALLOW_WRITES = "DROP TRIGGER fail_writes"


@pytest.fixture
def visitor(tmp_path):
    with lobby_here(tmp_path, quick()) as made:
        yield made


@pytest.fixture
def slow_disk(monkeypatch):
    """Each write of moves is listed in `begun`, and then waits until `permits` has one for it."""
    write, begun, permits = Store.put_progress, [], threading.Semaphore(0)

    def put_progress(store, by_table, uptime):
        begun.append(set(by_table))
        assert permits.acquire(timeout=60)
        write(store, by_table, uptime)

    monkeypatch.setattr(Store, "put_progress", put_progress)
    return begun, permits


def stored(folder, seat):
    with contextlib.closing(Store(folder)) as store:
        return store.get(seat.id).progress


def is_staged(visitor, seat):
    return bool(visitor.arena.matches[seat.table().match.id].staged)


def test_nobody_sees_a_move_or_its_draw_until_it_can_be_stored(visitor, tmp_path):
    host, friend = seats = visitor.friends(seed="1")
    turn = host.call("GetTurn").turn
    seek = {"decision": 0, "action": turn.legal_actions[0]}

    def seen():
        return [seat.call(rpc) for seat in seats for rpc in ("GetMatch", "GetTurn")]

    before, news = seen(), friend.follow(first_moment=1)
    assert not next(news).table.problem
    change(tmp_path, FAIL_WRITES)
    # Nor may a refusal tell what is legal after the move.
    for move in (seek, seek, {"decision": 1, "action": 9999}):
        with refused("UNAVAILABLE", "cannot store"):
            host.call("Act", **move)
    assert "cannot store" in next(news).table.problem
    assert (seen(), stored(tmp_path, host).actions) == (before, ())

    change(tmp_path, ALLOW_WRITES)
    assert not next(news).table.problem
    assert next(news).moment.decisions == 1
    assert host.call("Act", **seek).repeated
    assert stored(tmp_path, host).actions == (seek["action"],)
    assert seen() != before


def test_a_stream_is_offered_no_turn_that_follows_from_a_move_which_is_not_stored(visitor, tmp_path):
    host, _ = visitor.friends(seed="1")
    requests = queue.Queue()
    requests.put(arena_pb2.PlayRequest(join={}))
    responses = ArenaStub(visitor.channel).Play(iter(requests.get, None), metadata=bearer(host.token))
    (turn,) = next(responses).turns.turns
    change(tmp_path, FAIL_WRITES)
    requests.put(arena_pb2.PlayRequest(answers={"turn_ids": [turn.id], "actions": turn.legal_actions[:1]}))
    with ThreadPoolExecutor() as threads:
        following = threads.submit(next, responses)
        wait_for(lambda: host.table().problem)
        assert (host.call("GetMatch").match.decisions, following.done()) == (0, False)
        change(tmp_path, ALLOW_WRITES)
        assert following.result().turns.turns[0].decision == 1
    requests.put(None)


def test_a_bots_move_and_a_loss_on_time_wait_for_the_disk_too(tmp_path, slow_disk, visitor):
    _, permits = slow_disk
    bot = visitor.host(RANDOM, seed="4")
    while (before := bot.call("GetMatch").match).mover == bot.number:
        permits.release()
        bot.act()
    late = visitor.friends(clock={"move_seconds": 0.05})[0]
    wait_for(lambda: is_staged(visitor, bot) and is_staged(visitor, late), 50)
    assert (bot.call("GetMatch").match, late.call("GetMatch").match.over) == (before, False)
    with refused("FAILED_PRECONDITION"):
        late.call("GetReplay")
    permits.release(1000)
    assert moments(late.follow())[-1].events[-1].ended.seats[0].forfeit == Forfeit.TIMEOUT
    assert (
        bot.call("GetTurn", wait=True).match.decisions
        == len(stored(tmp_path, bot).actions)
        > before.decisions
    )


def test_moves_that_come_during_one_write_share_the_next_and_are_acknowledged_after_it(slow_disk, visitor):
    begun, permits = slow_disk
    first, *others = (visitor.friends()[0] for _ in range(4))
    with ThreadPoolExecutor(4) as threads:
        acknowledged = threads.submit(first.act)
        wait_for(lambda: begun)
        waiting = [threads.submit(seat.act) for seat in others]
        wait_for(lambda: all(is_staged(visitor, seat) for seat in others))
        assert not acknowledged.done()
        permits.release()
        assert acknowledged.result()
        assert not any(move.done() for move in waiting)
        permits.release()
        assert all(move.result() for move in waiting)
    assert begun == [{first.id}, {seat.id for seat in others}]


def test_a_resignation_during_the_write_of_a_move_follows_that_move(tmp_path, slow_disk, visitor):
    begun, permits = slow_disk
    host, _, third = seats = visitor.friends(3, clock={"move_seconds": 999})
    match = visitor.arena.matches[host.table().match.id]
    with ThreadPoolExecutor() as threads:
        threads.submit(host.act)
        wait_for(lambda: begun)
        resigned = threads.submit(third.call, "Resign")
        wait_for(lambda: match.staged.progress.departures)
        permits.release()
        between = wait_for(lambda: (seen := host.call("GetMatch").match).decisions and seen)
        assert (between.decisions, between.seats[2].forfeit, resigned.done()) == (1, 0, False)
        permits.release(10_000)
        assert resigned.result().match.seats[2].forfeit == Forfeit.RESIGNED
    assert stored(tmp_path, host).departures == ((1, 2, Forfeit.RESIGNED),)
    assert play(seats, 20).decisions > 20


@pytest.mark.slow
def test_a_move_made_in_time_does_not_lose_on_time_while_it_is_written(slow_disk, visitor):
    begun, permits = slow_disk
    host = visitor.friends(clock={"move_seconds": 5})[0]
    with ThreadPoolExecutor() as threads:
        moved = threads.submit(host.act)
        wait_for(lambda: begun)
        later = visitor.friends(clock={"move_seconds": 5})[0]
        wait_for(lambda: is_staged(visitor, later))
        permits.release(1000)
        assert moved.result()
    assert not any(seat.forfeit for seat in host.call("GetMatch").match.seats)


@pytest.mark.slow
def test_every_write_is_synced_before_it_returns(tmp_path):
    script = """
import os, pathlib, sys
from delve_hub.lobby.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for seconds in range(1, 6):
    os.getppid()
    store.put_uptime(seconds)
os.getppid()
os._exit(0)
"""
    trace = [tool("strace"), "-e", "trace=fsync,fdatasync,getppid"]
    done = subprocess.run([*trace, sys.executable, "-c", script, tmp_path], capture_output=True, check=True)
    assert [b"sync(" in calls for calls in done.stderr.split(b"getppid")[-6:-1]] == [True] * 5


def test_a_lobby_opens_one_connection_so_that_no_two_can_race_to_reset_the_log(tmp_path, monkeypatch):
    connect, opened = sqlite3.connect, []
    monkeypatch.setattr(sqlite3, "connect", lambda *how, **more: opened.append(how) or connect(*how, **more))
    with lobby_here(tmp_path) as visitor:
        play(seats := visitor.friends(), 10)
        seats[0].call("Resign")
    assert len(opened) == 1
