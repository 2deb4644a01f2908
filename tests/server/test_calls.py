"""The unary calls and Watch."""

import json
import threading

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.client import unpack
from delve_games import Playthrough, Replay, load_game
from delve_games.playback import verify
from tests.server.remote import RemoteMatch, bearer, refused
from tests.support import delve


def test_health_is_served(server):
    with grpc.insecure_channel(server) as channel:
        for service in ("", "delve_arena.v1.Arena"):
            reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
            assert reply.status == reply.SERVING


@pytest.mark.slow
def test_a_second_server_cannot_share_the_port(server):
    assert "already in use" in delve("serve", "--port", server.rpartition(":")[2], status=1).stderr


def test_games_are_listed_with_their_options(stub):
    game = stub.ListGames(pb.ListGamesRequest()).games[0]
    assert (game.name, game.min_seats, game.max_seats) == ("fortune", 2, 6)
    assert {option.name: option.default_value for option in game.options}["scrolls"] == "false"


def test_a_configuration_holds_the_options_and_components(stub):
    remote = RemoteMatch(stub, 3, options={"scrolls": "true"})
    request = pb.GetConfigurationRequest(configuration_id=remote.turn().configuration_id)
    configuration = stub.GetConfiguration(request).configuration
    assert json.loads(configuration.options_json)["scrolls"] is True
    assert list(configuration.sides) == [0, 1, 2]
    assert len(unpack(configuration.components, "fortune").characters) == 12


@pytest.mark.parametrize("seats", [2, 6])
def test_each_turn_is_what_the_rules_give_and_the_replay_verifies(stub, seats):
    remote, configuration = RemoteMatch(stub, seats, seed=str(seats)), load_game("fortune").configure(seats)
    local = Playthrough(configuration, seats)
    while not local.over:
        turn = remote.turn()
        assert (turn.match_id, turn.seat, turn.decision) == (remote.id, local.mover, len(local.actions))
        assert turn.legal_actions == local.legal_actions()
        assert turn.labels == [configuration.labels[action] for action in turn.legal_actions]
        assert unpack(turn.view, turn.game) == local.view(turn.seat)
        assert [unpack(detail, turn.game) for detail in turn.details] == [
            configuration.details(local.state, action) for action in turn.legal_actions
        ]
        assert not turn.HasField("time_left")
        local.apply(action := turn.legal_actions[turn.seed % len(turn.legal_actions)])
        remote.call("Act", remote.tokens[turn.seat], decision=turn.decision, action=action)
    replay = Replay.loads(remote.call("GetReplay").replay_json)
    verify(replay)
    assert list(replay.actions) == local.actions
    assert [(seat.rank, seat.points) for seat in remote.match.seats] == list(
        zip(replay.ranks, replay.points, strict=True)
    )


@pytest.mark.parametrize(
    ("who", "change", "code", "words"),
    [
        ("mover", {"action": 60_000}, "INVALID_ARGUMENT", "The legal actions are"),
        ("mover", {"action": 2**32 - 1}, "INVALID_ARGUMENT", "not legal"),
        ("mover", {"decision": 5}, "FAILED_PRECONDITION", "at decision 0"),
        ("other", {}, "FAILED_PRECONDITION", "turn of seat 0"),
        ("stranger", {}, "PERMISSION_DENIED", "holds no seat"),
        ("neighbour", {}, "PERMISSION_DENIED", "holds no seat"),
        ("nobody", {}, "UNAUTHENTICATED", "Bearer"),
        ("mover", {"match_id": "nowhere"}, "NOT_FOUND", "no match"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(stub, who, change, code, words):
    remote = RemoteMatch(stub)
    before = remote.standing
    tokens = {
        "mover": remote.tokens[0],
        "other": remote.tokens[1],
        "stranger": "12345678",
        "neighbour": RemoteMatch(stub).tokens[0],
    }
    fields = {"match_id": remote.id, "decision": 0, "action": remote.turn().legal_actions[0], **change}
    with refused(code, words):
        stub.Act(pb.ActRequest(**fields), metadata=bearer(tokens.get(who)))
    assert remote.standing == before


def test_a_repeated_act_is_applied_once_even_after_the_end(stub):
    remote = RemoteMatch(stub)
    action, other = remote.turn().legal_actions[:2]
    assert not remote.call("Act", remote.tokens[0], action=action).repeated
    after = remote.standing
    assert remote.call("Act", remote.tokens[0], action=action).repeated
    for token, choice in ((remote.tokens[0], other), (remote.tokens[1], action)):
        with refused("FAILED_PRECONDITION", "has been made"):
            remote.call("Act", token, action=choice)
    assert remote.standing == after
    decisions = remote.finish().decisions
    assert remote.call("Act", remote.tokens[0], action=action).repeated
    with refused("FAILED_PRECONDITION", "over"):
        remote.call("Act", remote.tokens[0], decision=decisions, action=action)


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"game": "fortun"}, "NOT_FOUND", "Did you mean 'fortune'"),
        ({"seats": 7}, "INVALID_ARGUMENT", "2 to 6"),
        ({"options": {"scrols": "true"}}, "INVALID_ARGUMENT", "Did you mean 'scrolls'"),
        ({"seed": "-1"}, "INVALID_ARGUMENT", "whole number"),
        ({"tokens": ["short", "long enough"]}, "INVALID_ARGUMENT", "8 to 128"),
        ({"clock": pb.Clock(move_seconds=float("nan"))}, "INVALID_ARGUMENT", "24 hours"),
        ({"clock": pb.Clock(increment_seconds=1)}, "INVALID_ARGUMENT", "bank"),
        ({"components_toml": "supply = ["}, "INVALID_ARGUMENT", "not valid TOML"),
        ({"components_toml": "#" * 2_000_000}, "RESOURCE_EXHAUSTED", "1 MB"),
    ],
)
def test_a_wrong_request_makes_no_match(stub, token, fields, code, words):
    with refused(code, words):
        RemoteMatch(stub, **{"tokens": [token] * fields.get("seats", 2), **fields})
    assert not stub.ListMatches(pb.ListMatchesRequest(mine=True), metadata=bearer(token)).matches


def test_bytes_that_are_no_request_are_refused(server):
    with grpc.insecure_channel(server) as channel, refused("INVALID_ARGUMENT", "ActRequest"):
        channel.unary_unary("/delve_arena.v1.Arena/Act")(b"\xff")


def test_matches_are_listed_in_pages(stub, token):
    made = [RemoteMatch(stub, tokens=[token, ""]).id for _ in range(5)]
    pages, request = [], pb.ListMatchesRequest(mine=True, page_size=2)
    while not pages or request.page_token:
        page = stub.ListMatches(request, metadata=bearer(token))
        pages.append([match.id for match in page.matches])
        request.page_token = page.next_page_token
    assert pages == [made[:2], made[2:4], made[4:]]
    with refused("INVALID_ARGUMENT"):
        stub.ListMatches(pb.ListMatchesRequest(page_token="²"))


def test_get_turn_can_wait(stub):
    remote = RemoteMatch(stub)
    assert not remote.call("GetTurn", remote.tokens[1]).HasField("turn")
    threading.Timer(0.1, remote.act, [lambda turn: turn.legal_actions[-1]]).start()
    while not (reply := remote.call("GetTurn", remote.tokens[1], wait=True)).HasField("turn"):
        pass
    assert (reply.turn.seat, reply.turn.decision) == (1, 1)


def test_a_seed_is_kept_until_every_match_with_it_is_over(stub):
    first, second = RemoteMatch(stub, seed="424242"), RemoteMatch(stub, seed="424242")
    first.finish()
    for remote in (first, second):
        with refused("FAILED_PRECONDITION", "seed"):
            remote.call("GetReplay")
    second.call("Resign", second.tokens[0])
    assert Replay.loads(first.call("GetReplay").replay_json).seed == 424242


def test_resigning_ends_a_match_of_two(stub):
    remote = RemoteMatch(stub)
    match = remote.call("Resign", remote.tokens[1]).match
    assert match.over
    assert [(seat.rank, seat.forfeit) for seat in match.seats] == [(1, 0), (2, pb.FORFEIT_RESIGNED)]
    assert remote.call("Resign", remote.tokens[1]).match == match
    with refused("FAILED_PRECONDITION", "over"):
        remote.call("Resign", remote.tokens[0])
    verify(Replay.loads(remote.call("GetReplay").replay_json))


def test_the_server_finishes_for_a_seat_that_resigns_from_a_larger_match(stub):
    remote = RemoteMatch(stub, 3)
    assert not remote.call("Resign", remote.tokens[0]).match.over
    assert remote.finish().seats[0].rank == 3
    verify(Replay.loads(remote.call("GetReplay").replay_json))


def test_a_token_acts_only_for_its_own_seats(stub, token):
    remote = RemoteMatch(stub, tokens=[token, token, ""])
    with refused("INVALID_ARGUMENT", "which one"):
        remote.call("Resign", token)
    for rpc in ("Resign", "GetMatch"):
        with refused("PERMISSION_DENIED", "seat 2"):
            remote.call(rpc, token, seat=2)
    with refused("UNAUTHENTICATED"):
        remote.call("GetMatch", seat=0)


def test_watching_live_late_or_from_the_middle_gives_the_same_events(stub):
    remote = RemoteMatch(stub)
    watching = remote.call("Watch")
    live = [next(watching)]
    ended = remote.finish()
    live += watching
    assert [event.number for event in live] == list(range(len(live)))
    assert live[-1].ended == ended
    assert all(event.text for event in live)
    assert list(remote.call("Watch")) == live
    assert list(remote.call("Watch", first_number=10)) == live[10:]


def test_a_turn_by_act_is_on_the_clock(stub):
    remote = RemoteMatch(stub, clock=pb.Clock(move_seconds=0.2))
    events = list(remote.call("Watch"))
    assert events[-2].left == pb.SeatLeft(seat=0, forfeit=pb.FORFEIT_TIMEOUT)
    assert [seat.rank for seat in events[-1].ended.seats] == [2, 1]


def test_a_bank_loses_the_time_used_and_gains_the_increment(stub):
    remote = RemoteMatch(stub, clock=pb.Clock(bank_seconds=1000, increment_seconds=500))
    assert 900 < remote.turn().time_left < 1000
    while remote.act().mover != 0:
        pass
    assert 1400 < remote.turn().time_left < 1500
