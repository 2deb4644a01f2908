"""A table ages only while a shared server is up, and the background tasks outlive their errors."""

import contextlib
import time
from types import SimpleNamespace

import pytest

from delve_hub import metrics, server_log
from delve_hub.lobby.opponents import Opponents
from delve_hub.lobby.settings import DAY
from delve_hub.lobby.store import Store
from tests.hub.lobby.client import FRIEND, change, lobby_here, quick
from tests.server.remote import refused
from tests.support import serving, wait_for


@pytest.fixture
def clock(monkeypatch):
    """Settings with clocks that only `pass_time` moves. That returns when the tables have been checked."""
    now, rounds = SimpleNamespace(wall=time.time(), steady=0.0), []
    monkeypatch.setattr(metrics.TABLES, "set", rounds.append)

    def settings(**changes):
        return quick(monotonic=lambda: now.steady, wall_time=lambda: now.wall, uptime_period=0.02, **changes)

    def pass_time(*, wall, steady):
        now.wall, now.steady = now.wall + wall, now.steady + steady
        rounds.clear()
        wait_for(lambda: len(rounds) > 3)

    return SimpleNamespace(now=now, settings=settings, pass_time=pass_time)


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


@pytest.mark.slow
def test_a_shared_server_counts_only_the_time_that_it_was_up_and_logs_what_it_clears(tmp_path, clock, logged):
    with lobby_here(tmp_path, clock.settings()) as visitor:
        seats = one_of_each(visitor)
        clock.pass_time(wall=400 * DAY, steady=0)
        assert are_stored(tmp_path, seats) == [True, True, True]
        clock.pass_time(wall=4 * DAY, steady=4 * DAY)
        assert are_stored(tmp_path, seats) == [False, True, True]
    clock.now.wall, clock.now.steady = clock.now.wall + 100 * DAY, clock.now.steady + 100 * DAY
    with lobby_here(tmp_path, clock.settings()):
        clock.pass_time(wall=2 * DAY, steady=2 * DAY)
        assert are_stored(tmp_path, seats) == [False, True, True]
        clock.pass_time(wall=2 * DAY, steady=2 * DAY)
        assert are_stored(tmp_path, seats) == [False, False, True]
        clock.pass_time(wall=23 * DAY, steady=23 * DAY)
        wait_for(lambda: len(logged) == 3)
        assert are_stored(tmp_path, seats) == [False, False, False]
    assert [(event, facts["table"]) for event, facts in logged] == [("table_cleared", s.id) for s in seats]


def test_a_players_own_server_clears_nothing_and_its_time_does_not_count_later(tmp_path, clock):
    with lobby_here(tmp_path, clock.settings(max_tables=3, crowded_seconds=0), is_shared=False) as visitor:
        seats = one_of_each(visitor)
        clock.pass_time(wall=400 * DAY, steady=400 * DAY)
        visitor.host(FRIEND)
        with refused("RESOURCE_EXHAUSTED", "3 tables are open"):
            visitor.host(FRIEND)
    with lobby_here(tmp_path, clock.settings()):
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


def test_a_background_task_logs_any_error_once_and_goes_on(tmp_path, clock, logged, monkeypatch):
    tries = []
    monkeypatch.setattr(Opponents, "check", lambda _: tries.append(1) or 1 / 0)
    with lobby_here(tmp_path, clock.settings()) as visitor:
        waiting = visitor.host(FRIEND)
        wait_for(lambda: len(tries) > 3)
        clock.pass_time(wall=2 * DAY, steady=2 * DAY)
        assert are_stored(tmp_path, [waiting]) == [False]
    assert [event for event, _ in logged] == ["task_failed", "table_cleared"]
    assert "ZeroDivisionError" in logged[0][1]["reason"]
