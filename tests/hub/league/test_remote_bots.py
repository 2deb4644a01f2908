"""A remote bot whose hosted rival fails. With three seats, its rivals are always that bot and greedy."""

import asyncio
import contextlib

import pytest

from delve_arena.v1 import arena_pb2
from delve_hub.league import League, authors, logs, results
from delve_hub.league.running import RunningLeague
from delve_hub.league.sandbox_status import SandboxStatus
from delve_server import Host
from delve_server.arena import Arena
from delve_server.open_play import OpenPlay
from tests.hub.league.builders import admitted, with_rules
from tests.support import Background, make_bot, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def league(tmp_path):
    made = League.create(tmp_path / "league", games=["fortune"], players=[3])
    made = with_rules(made, remote_bots=True, run_submissions_without_a_sandbox=True, move_time="60s")
    with contextlib.closing(made.db):
        yield made


def play_remotely_until(league, condition):
    """Serves the league with no director, and runs `delve bot run` against it."""
    token = authors.issue_token(league, "cy").token
    bot = make_bot(league.folder.with_name("far"))
    running = RunningLeague(league, SandboxStatus(league, print))

    async def serve():
        play = OpenPlay(Arena())
        async with Host(play, services=running.services(play)) as host:
            with Background("bot", "run", bot, f"--server={host.target}", f"--token={token}") as remote:
                try:
                    await asyncio.to_thread(wait_for, condition)
                    assert remote.process.poll() is None
                finally:
                    await running.stop_remote_bots()

    asyncio.run(serve())


def seats_of(league, name):
    matches = results.list_matches(league, of=None, ladder=None, before=1 << 30, most=1000)
    return [seat for match in matches for seat in match.seats if seat.name == name]


def test_a_rival_that_keeps_crashing_loses_each_match_and_its_error_reaches_its_log(league):
    rival = admitted(league, "ada", run="env DELVE_OPTION_FAULT=raise python bot.py")
    play_remotely_until(league, lambda: "RuntimeError: out of ideas" in logs.log_of(league, rival))
    crashed, remote = seats_of(league, "ada/bot v1"), seats_of(league, "cy/far v1")
    assert {(seat.forfeit, seat.rank) for seat in crashed} == {(arena_pb2.FORFEIT_CRASH, 3)}
    assert [seat.forfeit for seat in remote] == [0] * len(crashed)
    assert "[delve] Match 1: " in logs.log_of(league, rival)


def test_a_rival_that_cannot_start_has_its_output_logged_and_costs_the_remote_bot_nothing(league, logged):
    mended = league.folder.with_name("mended")
    rival = admitted(league, "ada", run=f"test -e {mended} || {{ echo no weights; exit 4; }}; python bot.py")
    stored_while_broken = []

    def has_played_after_the_mending():
        if not mended.exists() and "no weights" in logs.log_of(league, rival):
            stored_while_broken.append(league.db.value("SELECT count(*) FROM matches"))
            mended.touch()
        return seats_of(league, "cy/far v1")

    play_remotely_until(league, has_played_after_the_mending)
    assert stored_while_broken == [0]
    assert league.db.value("SELECT sum(faults) FROM records") == 0
    assert "exited with status 4" in logged("remote_session_failed")[0]["reason"]


def test_a_match_in_which_a_rival_runs_out_of_time_is_not_counted(league):
    league = with_rules(league, move_time="300ms")
    rival = admitted(league, "ada", run="echo started; env DELVE_OPTION_FAULT=hang python bot.py")
    play_remotely_until(league, lambda: "started" in logs.log_of(league, rival))  # The session has ended.
    assert league.db.value("SELECT count(*) FROM matches") == 0
