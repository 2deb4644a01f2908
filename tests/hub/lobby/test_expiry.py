"""A table ages only while a shared server is up, and upkeep outlives its errors."""

import contextlib
import time
from types import SimpleNamespace

import pytest

from delve_hub import server_log
from delve_hub.lobby import hall, upkeep
from delve_hub.lobby.opponents import Opponents
from delve_hub.lobby.store import Store
from tests.hub.lobby.visit import FRIEND, change, lobby_here
from tests.server.table import refused
from tests.support import serving, wait_for

DAY = upkeep.DAY


@pytest.fixture
def clock(monkeypatch):
    """The Lobby's clocks. `pass_time` sets them, and returns when upkeep has seen that."""
    now, rounds = SimpleNamespace(wall=time.time(), steady=0.0), []
    for module in (hall, upkeep):
        monkeypatch.setattr(
            module, "time", SimpleNamespace(time=lambda: now.wall, monotonic=lambda: now.steady)
        )
    for name in ("ROUND_SECONDS", "PRUNE_SECONDS", "UPTIME_SECONDS"):
        monkeypatch.setattr(upkeep, name, 0.02)
    monkeypatch.setattr(upkeep.metrics.TABLES, "set", rounds.append)

    def pass_time(*, wall, steady):
        now.wall, now.steady = now.wall + wall, now.steady + steady
        rounds.clear()
        wait_for(lambda: len(rounds) > 3)

    return SimpleNamespace(now=now, pass_time=pass_time)


@pytest.fixture
def logged(monkeypatch):
    lines = []
    for name in ("info", "warning"):
        monkeypatch.setattr(server_log, name, lambda event, **facts: lines.append((event, facts)))
    return lines


def one_of_each(visitor):
    waiting, in_play, over = visitor.host(FRIEND), visitor.friends()[0], visitor.friends()[0]
    over.call("Resign")
    return waiting, in_play, over


def are_stored(folder, seats):
    with contextlib.closing(Store(folder)) as store:
        return [bool(store.get(seat.id)) for seat in seats]


def test_a_shared_server_counts_only_the_time_that_it_was_up_and_logs_what_it_clears(tmp_path, clock, logged):
    with lobby_here(tmp_path) as visitor:
        seats = one_of_each(visitor)
        clock.pass_time(wall=400 * DAY, steady=0)
        assert are_stored(tmp_path, seats) == [True, True, True]
        clock.pass_time(wall=4 * DAY, steady=4 * DAY)
        assert are_stored(tmp_path, seats) == [False, True, True]
    clock.now.wall, clock.now.steady = clock.now.wall + 100 * DAY, clock.now.steady + 100 * DAY
    with lobby_here(tmp_path):
        clock.pass_time(wall=2 * DAY, steady=2 * DAY)
        assert are_stored(tmp_path, seats) == [False, True, True]
        clock.pass_time(wall=2 * DAY, steady=2 * DAY)
        assert are_stored(tmp_path, seats) == [False, False, True]
        clock.pass_time(wall=23 * DAY, steady=23 * DAY)
        wait_for(lambda: len(logged) == 3)
        assert are_stored(tmp_path, seats) == [False, False, False]
    assert [(event, facts["table"]) for event, facts in logged] == [("table_cleared", s.id) for s in seats]


def test_a_players_own_server_clears_nothing_and_its_time_does_not_count_later(tmp_path, clock, monkeypatch):
    with lobby_here(tmp_path, is_shared=False) as visitor:
        seats = one_of_each(visitor)
        clock.pass_time(wall=400 * DAY, steady=400 * DAY)
        monkeypatch.setattr(upkeep, "MAX_TABLES", 2)
        monkeypatch.setattr(upkeep, "CROWDED_SECONDS", 0.0)
        with refused("RESOURCE_EXHAUSTED", "2 tables are open"):
            visitor.host(FRIEND)
    with lobby_here(tmp_path):
        clock.pass_time(wall=60, steady=60)
    assert are_stored(tmp_path, seats) == [True, True, True]


@pytest.mark.slow
def test_a_server_is_the_players_own_unless_it_lets_others_in(tmp_path):
    (tmp_path / "tokens").write_text("a-token-0123456789")
    flags = "--thinkers=1", "--no-web", f"--tables={tmp_path}"
    with lobby_here(tmp_path) as visitor:
        seat = visitor.friends()[0]
    change(tmp_path, f"UPDATE server SET uptime = {400 * DAY}")
    with serving(*flags) as (target, _):
        visitor.move_to(target)
        assert seat.call("GetTurn").HasField("turn")
    with serving(*flags, f"--tokens={tmp_path / 'tokens'}"):
        wait_for(lambda: are_stored(tmp_path, [seat]) == [False])


def test_upkeep_logs_any_error_once_and_goes_on(tmp_path, clock, logged, monkeypatch):
    tries = []
    monkeypatch.setattr(Opponents, "look_over", lambda _: tries.append(1) or 1 / 0)
    with lobby_here(tmp_path) as visitor:
        waiting = visitor.host(FRIEND)
        wait_for(lambda: len(tries) > 3)
        clock.pass_time(wall=2 * DAY, steady=2 * DAY)
        assert are_stored(tmp_path, [waiting]) == [False]
    assert [event for event, _ in logged] == ["upkeep_failed", "table_cleared"]
    assert "ZeroDivisionError" in logged[0][1]["reason"]
