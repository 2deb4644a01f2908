"""The Play stream of an open server."""

import time

import grpc
import numpy as np
import pytest

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_bots import TurnBatch
from delve_games import Playthrough, load_game
from tests.server.remote import RemoteMatch, Stream, refused
from tests.support import wait_for


def test_one_stream_plays_many_matches_in_batches_and_hears_each_end(stub, token):
    remotes = [RemoteMatch(stub, tokens=[token, token]) for _ in range(20)]
    sizes, endings = [], []
    with Stream(stub, token, hear_endings=True) as stream:
        while len(endings) < 40:
            response = stream.read()
            endings += response.endings.endings
            if turns := response.turns.turns:
                sizes.append(len(turns))
                stream.answer(*turns[:3])
                stream.answer(*turns[3:])
    assert sizes[0] == 20
    assert {(e.match.id, e.seat) for e in endings} == {
        (remote.id, seat) for remote in remotes for seat in (0, 1)
    }
    assert all(ending.match.seats[ending.seat].rank for ending in endings)


@pytest.mark.parametrize("view", [pb.VIEW_PACKED, pb.VIEW_FEATURES])
def test_columns_say_what_typed_turns_do(stub, token, view):
    remotes = [
        RemoteMatch(stub, tokens=[token, ""], seed=str(seed), clock=pb.Clock(move_seconds=600))
        for seed in range(9000, 9003)
    ]
    typed = {remote.id: (seed, remote.turn()) for seed, remote in enumerate(remotes, 9000)}
    configuration = load_game("fortune").configure()
    with Stream(stub, token, view=view) as stream:
        columns = stream.read().columns
    described = stub.GetConfiguration(pb.GetConfigurationRequest(configuration_id=columns.configuration_id))
    batch = TurnBatch(columns, described.configuration, view == pb.VIEW_FEATURES)
    assert len(batch) == 3
    for index, match_id in enumerate(batch.match_ids):
        seed, turn = typed[f"{match_id:016x}"]
        assert (batch.seats[index], batch.decisions[index], batch.seeds[index]) == (0, 0, turn.seed)
        assert np.flatnonzero(batch.legal_mask[index]).tolist() == sorted(turn.legal_actions)
        assert 500 < batch.time_left[index] < 600
        seen = configuration.kernel.observe(Playthrough(configuration, seed).state, 0)
        wanted = seen if view == pb.VIEW_PACKED else configuration.kernel.features(seen, 0)
        assert np.array_equal(batch.observations[index], wanted)


@pytest.mark.parametrize(("given", "code"), [(None, "UNAUTHENTICATED"), ("not-a-token", "PERMISSION_DENIED")])
def test_joining_needs_a_seat(stub, given, code):
    with Stream(stub, given) as stream, refused(code):
        stream.read()


@pytest.mark.parametrize(
    ("answers", "code", "words"),
    [
        ({"turn_ids": [1], "actions": [60_000]}, "INVALID_ARGUMENT", "not legal"),
        ({"turn_ids": [2], "actions": [0]}, "INVALID_ARGUMENT", "in order"),
        ({"turn_ids": [2**64 - 1], "actions": [0]}, "INVALID_ARGUMENT", "cannot be answered"),
        ({"turn_ids": [1]}, "INVALID_ARGUMENT", "one action for each"),
        ({"actions": [1] * 5_000_000}, "RESOURCE_EXHAUSTED", "1 MB"),
    ],
)
def test_a_wrong_answer_ends_the_stream_and_the_turns_are_sent_again(stub, token, answers, code, words):
    remotes = [RemoteMatch(stub, tokens=[token, ""]) for _ in range(2)]
    with Stream(stub, token) as stream:
        turns = stream.turns()
        stream.send(pb.PlayRequest(answers=pb.Answers(**answers)))
        with refused(code, words):
            stream.read()
    assert [remote.match.decisions for remote in remotes] == [0, 0]
    with Stream(stub, token) as stream:
        assert stream.turns() == turns


def test_a_newer_stream_takes_over(stub, token):
    RemoteMatch(stub, tokens=[token, ""])
    with Stream(stub, token) as older:
        turns = older.turns()
        with Stream(stub, token) as newer:
            assert newer.turns() == turns
            with refused("ABORTED"):
                older.read()


def test_a_turn_taken_by_act_is_not_taken_again_by_the_stream(stub, token):
    remote = RemoteMatch(stub, tokens=[token, token])
    with Stream(stub, token) as stream:
        turns = stream.turns()
        remote.act()
        stream.answer(*turns)
        assert stream.turns()[0].decision == remote.match.decisions == 1


@pytest.mark.slow
def test_the_clock_runs_on_the_oldest_turn_alone_and_a_late_answer_is_ignored(stub, token):
    remotes = {
        (t := RemoteMatch(stub, tokens=[token, token], clock=pb.Clock(move_seconds=1.5))).id: t
        for _ in range(2)
    }
    with Stream(stub, token) as stream:
        oldest, other = stream.turns()
        ended = remotes[oldest.match_id].end()
        assert ended.seats[0].forfeit == pb.FORFEIT_TIMEOUT
        stream.answer(oldest, other)
        assert [(turn.match_id, turn.decision) for turn in stream.turns()] == [(other.match_id, 1)]
    assert remotes[oldest.match_id].match == ended


def test_joining_again_does_not_wind_the_clock_back(stub, token):
    RemoteMatch(stub, tokens=[token, ""], clock=pb.Clock(move_seconds=600))
    with Stream(stub, token) as stream:
        before = stream.turns()[0].time_left
        time.sleep(0.2)
    with Stream(stub, token) as stream:
        assert stream.turns()[0].time_left <= before - 0.2


@pytest.mark.slow
def test_a_bot_that_leaves_still_runs_out_of_time(stub, token):
    remote = RemoteMatch(stub, tokens=[token, ""], clock=pb.Clock(move_seconds=3))
    with Stream(stub, token) as stream:
        stream.turns()
    assert remote.end().seats[0].forfeit == pb.FORFEIT_TIMEOUT


@pytest.mark.slow
def test_a_stream_that_pings_as_it_waits_survives(server, stub, token):
    """A server with gRPC's own settings hangs up at the third such ping, in four or five seconds."""
    remote = RemoteMatch(stub, tokens=["", token])
    pings = [("grpc.keepalive_time_ms", 200), ("grpc.http2.max_pings_without_data", 0)]
    with grpc.insecure_channel(server, pings) as channel, Stream(ArenaStub(channel), token) as stream:
        time.sleep(6)
        wait_for(lambda: remote.act().mover == 1)
        assert stream.turns()[0].seat == 1


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_a_typed_turn_has_the_packed_observation_only_on_request(stub, token, game):
    RemoteMatch(stub, tokens=[token, token], game=game)
    with Stream(stub, token, view=pb.VIEW_PACKED) as stream:
        packed = stream.read().columns.observations
    with Stream(stub, token) as stream:
        (plain,) = stream.turns()
    with Stream(stub, token, with_packed=True) as stream:
        (full,) = stream.turns()
    assert (plain.packed_observation, full.packed_observation) == (b"", packed)
    assert full.view == plain.view


def test_trouble_ends_a_stream_only_if_it_gives_up_on_the_oldest_open_turn(stub, token):
    RemoteMatch(stub, tokens=[token, token])
    with Stream(stub, token) as stream:
        (turn,) = stream.turns()
        stream.send(pb.PlayRequest(trouble=pb.Trouble(turn_id=turn.id, text="Slow.")))
        stream.send(pb.PlayRequest(trouble=pb.Trouble(turn_id=turn.id + 1, text="Early.", gives_up=True)))
        stream.answer(turn)
        (turn,) = stream.turns()
        stream.send(pb.PlayRequest(trouble=pb.Trouble(turn_id=turn.id, text="Lost.\x07", gives_up=True)))
        with pytest.raises(grpc.RpcError) as caught:
            stream.read()
    assert (caught.value.code().name, caught.value.details()) == ("INVALID_ARGUMENT", "Lost.")
