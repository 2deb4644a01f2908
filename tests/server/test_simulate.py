"""Simulate: the rules as a service."""

import asyncio

import grpc
import pytest

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.fortune_pb2 import FortuneView
from delve_bots import Client, Turn
from delve_games import Playthrough, load_game
from delve_server import Clock
from delve_server.arena import Arena, NewMatch
from delve_server.open_play import OpenPlay
from delve_server.simulation import Simulator
from delve_tournament import play_match
from tests.server.remote import RemoteMatch, bearer, refused
from tests.support import make_bot, wait_for

EVERY = {"samples": 20, "playout": pb.PLAYOUT_RANDOM, "turns": 2, "with_positions": True, "seed": 5}


def simulate(remote, *lines, **request):
    token = remote.tokens[remote.match.mover]
    return remote.call("Simulate", token, lines=[pb.Line(actions=line) for line in lines], **request).results


def test_lines_meet_the_same_samples_and_change_nothing(stub):
    remote = RemoteMatch(stub)
    before, action = remote.standing, remote.turn().legal_actions[0]
    first, second, wrong = simulate(
        remote, [action], [action], [60_000], samples=50, playout=pb.PLAYOUT_SENSIBLE
    )
    assert first == second
    assert (first.samples, sum(first.payoffs)) == (50, pytest.approx(1))
    assert 0 < first.payoffs[0] < 1
    assert (wrong.samples, list(wrong.payoffs)) == (0, [])
    assert remote.standing == before


def test_a_line_can_be_made_longer_from_call_to_call(server, stub):
    remote = RemoteMatch(stub, seed="3")
    with Client(server, remote.tokens[remote.match.mover]) as client:
        turn, line = Turn.from_message(remote.turn(), client), []
        while (at := turn.simulate([line], positions=True)[0].positions[0]).mover is not None:
            line.append(at.legal_actions[len(line) % len(at.legal_actions)])
        drawn = turn.simulate(samples=30, positions=True)[0].positions
    assert at.view.phase == FortuneView.PHASE_OVER
    assert sorted(at.payoffs) in ([0, 1], [0.5, 0.5])
    assert len({str(position.view.players) for position in drawn}) > 5


def test_matches_that_differ_only_in_secrets_give_the_same_bytes():
    configuration, arena = load_game("uncharted").configure(), Arena()
    kernel, game = configuration.kernel, Playthrough(configuration, 0)
    while game.mover != 0:
        game.apply(game.legal_actions()[0])
    seen = kernel.observe(game.state, 0)
    states = {kernel.sample(seen, 0, Playthrough(configuration, seed).rng).tobytes() for seed in range(5)}
    assert len(states) > 1

    async def answers():
        simulator, found = Simulator(OpenPlay(arena)), set()
        for seed, state in enumerate(states):
            seating = NewMatch(seed, ("a", "b"), (arena.enrol(), arena.enrol()))
            (match,) = arena.start(configuration, [seating], Clock())
            match.state[:] = memoryview(state)
            found.add(
                (
                    await simulator.run(match, pb.SimulateRequest(lines=[pb.Line()], **EVERY))
                ).SerializeToString()
            )
        return found

    assert len(asyncio.run(answers())) == 1


def test_only_the_mover_may_ask_and_within_the_limits(stub):
    remote = RemoteMatch(stub)
    with refused("FAILED_PRECONDITION", "your own turn"):
        remote.call("Simulate", remote.tokens[1 - remote.match.mover], lines=[pb.Line()])
    with refused("UNAUTHENTICATED"):
        remote.call("Simulate", lines=[pb.Line()])
    with refused("INVALID_ARGUMENT", "at least one line"):
        simulate(remote)
    with refused("INVALID_ARGUMENT", "no playout 9"):
        simulate(remote, [], playout=9)
    with refused("RESOURCE_EXHAUSTED", "1,000,000"):
        simulate(remote, [], [], samples=600_000)
    with refused("RESOURCE_EXHAUSTED", "200 at most"):
        simulate(remote, [], samples=201, with_positions=True)
    with refused("RESOURCE_EXHAUSTED", "256 actions"):
        simulate(remote, [0] * 257)


def test_a_long_call_holds_up_nobody_and_ends_with_its_turn(stub):
    remote = RemoteMatch(stub)
    request = pb.SimulateRequest(
        match_id=remote.id, lines=[pb.Line()], samples=1_000_000, playout=pb.PLAYOUT_SENSIBLE
    )
    metadata = bearer(remote.tokens[remote.match.mover])
    calls = [stub.Simulate.future(request, metadata=metadata) for _ in range(2)]
    second = wait_for(lambda: next((call for call in calls if call.done()), None))
    assert second.code() is grpc.StatusCode.RESOURCE_EXHAUSTED
    remote.act()
    assert {call.code().name for call in calls} == {"RESOURCE_EXHAUSTED", "FAILED_PRECONDITION"}


def test_the_time_is_on_the_bots_own_clock(tmp_path):
    folder = make_bot(tmp_path)
    choose = "lambda turn: turn.simulate([[]], samples=10**6, playout='sensible')"
    (tmp_path / "bot.py").write_text(f"import delve_bots; delve_bots.play({choose})")
    assert "no answer in the 300 ms" in play_match([folder, "random"], move_time=0.3, seed=1).problems[0]
