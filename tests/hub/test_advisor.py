"""The Advisor, on a real `delve serve`."""

import json
import math
import subprocess
import sys

import grpc
import pytest

from delve_arena.v1 import advisor_pb2 as pb
from delve_arena.v1.advisor_pb2_grpc import AdvisorStub
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_arena.v1.fortune_pb2 import FortuneAction, FortuneCard, FortunePlayer, FortuneView
from delve_bots.builtin import Normal
from delve_games import Playthrough, load_game
from delve_games.described import read_positions
from delve_hub.advice import LEVEL_COMPLETIONS, TIMED_COMPLETIONS
from delve_hub.advisor import REQUESTS_PER_WORKER
from tests.server.remote import RemoteMatch, refused
from tests.support import ROOT, doc_examples, serving, tool, wait_for

OPENING = FortuneView(players=[{}, {}])
CLOSE = FortuneView(players=[{"satchel": 30}, {}])
"""So far ahead that both actions are worth about the same, and a search takes all the time that it has."""


def request(view=OPENING, **fields):
    made = pb.AdviseRequest(**fields)
    made.position.Pack(view)
    return made


@pytest.fixture(scope="module")
def served():
    with (
        serving("--thinkers=1") as (target, process),
        grpc.insecure_channel(target, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        yield target, process, channel


@pytest.fixture
def advise(served):
    return AdvisorStub(served[2]).Advise


@pytest.mark.parametrize(
    ("game", "seats"), [("fortune", 2), ("fortune", 4), ("uncharted", 2), ("uncharted", 3)]
)
def test_every_legal_action_is_rated_for_the_mover(advise, game, seats):
    match = Playthrough(load_game(game).configure(seats), 2)
    for _ in range(15):
        advice = advise(request(match.view(match.mover), seats=seats, level=pb.LEVEL_NORMAL, seed=1))
        assert sorted(rated.action for rated in advice.actions) == sorted(match.legal_actions())
        assert (advice.seat, advice.by_network, advice.chosen in advice.actions) == (match.mover, True, True)
        assert all(0 < rated.win_chance <= rated.score + 1e-9 < 1 for rated in advice.actions)
        assert (advice.chosen.win_chance < advice.chosen.score - 0.1) == (seats == 4)
        match.apply(advice.chosen.action)


def test_the_obvious_may_be_left_out(advise):
    options = {"characters": "Wizard,Rogue"}
    full = Playthrough(load_game("fortune").configure(2, options), 0).view(0)
    assert advise(request(options=options, seed=1)) == advise(request(full, seed=1))


def test_a_helpless_party_with_a_full_pouch_is_told_to_stash(advise):
    advice = advise(request(FortuneView(players=[FortunePlayer(pouch=9, depth=3, ready={}), {}])))
    stash, seek = advice.actions
    assert (stash, FortuneAction.FromString(stash.details.value).kind) == (
        advice.chosen,
        FortuneAction.KIND_STASH,
    )
    assert stash.win_chance > seek.win_chance + 0.05


def test_advice_on_counts_is_the_mean_over_completions_and_repeats_by_its_seed(advise):
    view = FortuneView(players=[{"dragons": 2, "pouch": 3}, {"stairs": 2}], deck_size=20)
    advice = advise(asked := request(view, level=pb.LEVEL_NORMAL, seed=5))
    assert (advice.completions, advice) == (LEVEL_COMPLETIONS, advise(asked))
    understood = FortuneView.FromString(advice.position.value)
    assert (understood.players[0].dragons, understood.deck_size, len(understood.players[0].display)) == (
        2,
        20,
        2,
    )

    policy = Normal().policy(configuration := load_game("fortune").configure())
    completions = read_positions(configuration, view, count=LEVEL_COMPLETIONS, seed=5)
    each = [choice for index, one in enumerate(completions) for choice in policy.advise(one, 5 + index)[1]]
    for rated in advice.actions:
        scores = {choice.score for choice in each if choice.action == rated.action}
        assert rated.score == pytest.approx(sum(scores) / LEVEL_COMPLETIONS)
    assert 1 <= advise(request(view, seconds=0.3), timeout=30).completions <= TIMED_COMPLETIONS
    assert advise(request(understood)).completions == 1


def test_an_apps_own_components_are_played_by_search(advise):
    text = (ROOT / "benchmarks" / "other_fortune.toml").read_text()
    advice = advise(request(components_toml=text, seconds=0.05))
    assert (advice.by_network, len(advice.actions)) == (False, 2)


def finished():
    match = Playthrough(load_game("fortune").configure(), 0)
    while not match.over:
        match.apply(match.legal_actions()[-1])
    return match.view()


def as_the_other_seat_sees_it():
    match = Playthrough(load_game("uncharted").configure(), 0)
    return match.view(1 - match.mover)


@pytest.mark.parametrize(
    ("make", "code", "words"),
    [
        (pb.AdviseRequest, "INVALID_ARGUMENT", "must be a game's view"),
        (lambda: request(FortuneCard()), "NOT_FOUND", "FortuneView"),
        (lambda: request(FortuneView(players=[{}])), "INVALID_ARGUMENT", "2 to 6 players"),
        (lambda: request(FortuneView(players=[{"level": 9}, {}])), "INVALID_ARGUMENT", "players[0].level"),
        (lambda: request(FortuneView(players=[{"pouch": 50}, {}])), "INVALID_ARGUMENT", "impossible"),
        (lambda: request(FortuneView(players=[{"character": 99}, {}])), "INVALID_ARGUMENT", "character"),
        (lambda: request(FortuneView(players=[{"dragons": 20}, {}])), "INVALID_ARGUMENT", "dragons 20"),
        (lambda: request(finished()), "INVALID_ARGUMENT", "game is over"),
        (lambda: request(as_the_other_seat_sees_it()), "INVALID_ARGUMENT", "as that seat sees it"),
        (lambda: request(options={"scroll": "true"}), "INVALID_ARGUMENT", "Did you mean"),
        (lambda: request(components_toml="cards = 3"), "INVALID_ARGUMENT", "components_toml"),
        (lambda: request(seconds=math.nan), "INVALID_ARGUMENT", "more than 0"),
        (lambda: request(level=9), "INVALID_ARGUMENT", "no level 9"),
        (lambda: request(components_toml="#" * 2_000_000), "RESOURCE_EXHAUSTED", "1 MB"),
    ],
)
def test_a_wrong_request_gets_its_reason(advise, make, code, words):
    with refused(code, words):
        advise(make())


@pytest.mark.slow
def test_a_deadline_cuts_a_search_short(advise):
    advise(request(CLOSE, seconds=0.01))
    assert advise(request(CLOSE, seconds=1e9), timeout=9).chosen.win_chance > 0.9


@pytest.mark.slow
def test_overload_is_refused_while_matches_go_on_and_a_lost_worker_is_replaced(served, advise):
    _, server, channel = served
    RemoteMatch(ArenaStub(channel)).act()
    calls = [advise.future(request(CLOSE, seconds=10)) for _ in range(REQUESTS_PER_WORKER + 1)]
    (turned_away,) = wait_for(lambda: [call for call in calls if call.done()])
    assert turned_away.code() is grpc.StatusCode.RESOURCE_EXHAUSTED
    table = RemoteMatch(ArenaStub(channel))
    assert [table.act().decisions for _ in range(5)] == [1, 2, 3, 4, 5]
    assert sum(call.done() for call in calls) == 1

    next(child for child in server.descendants() if "spawn_main" in " ".join(child.cmdline())).kill()
    wait_for(lambda: sum(call.done() for call in calls) > 1)
    assert {call.code().name for call in calls if call.done()} == {"UNAVAILABLE", "RESOURCE_EXHAUSTED"}
    for call in calls:
        call.cancel()
    assert advise(request()).actions


@pytest.mark.slow
def test_no_worker_outlives_a_killed_server():
    with serving() as (_, server):
        assert len(server.family()) > 1
        server.process.kill()
        assert wait_for(lambda: not server.family(), seconds=60)


def test_the_documented_grpcurl_calls(served):
    def run(script):
        script = script.replace("grpcurl", tool("grpcurl")).replace("127.0.0.1:50051", served[0])
        done = subprocess.run(script, shell=True, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    helpless, chests, dungeon = map(run, doc_examples("advisor.md", "sh"))
    assert "stash" in helpless["chosen"]["label"]
    assert {rated["details"].get("count") for rated in chests["actions"]} == {None, 1, 2}
    assert (dungeon["position"]["active"], dungeon["position"]["goal"]) == (2, "UNCHARTED_GOAL_PLUNDER")
    assert any(rated["details"]["kind"] == "KIND_SHOOT" for rated in dungeon["actions"])


@pytest.mark.slow
def test_the_example_app_plays_a_whole_game(served):
    command = [sys.executable, ROOT / "examples" / "advisor_app.py", served[0]]
    done = subprocess.run(command, input="x\n2\n1\n" * 2000, capture_output=True, text=True, check=True)
    assert "Final score:" in done.stdout.splitlines()[-1]
