"""People play a game in plain Python at the Lobby's tables, and bots simulate it."""

import json

import pytest

from delve_arena.v1 import arena_pb2
from delve_arena.v1.generic_pb2 import GenericView
from delve_games import Replay, load_game
from delve_games.playback import verify
from tests.games.plain.samples import HIGH_CARD, NIM, changed, line_of
from tests.hub.lobby.client import RANDOM, lobby_here, moments, play
from tests.server.remote import refused


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    return changed(
        tmp_path_factory.mktemp("games") / "broken",
        "has_secrets = True",
        "def points(self, state): return state['score']",
    )


@pytest.fixture(scope="module")
def lobby(tmp_path_factory, broken):
    with lobby_here(
        tmp_path_factory.mktemp("tables"), games=list(map(load_game, (NIM, HIGH_CARD, broken)))
    ) as here:
        yield here


def test_the_given_games_come_first_and_no_caller_can_name_a_folder(lobby):
    assert [guide.game.name for guide in lobby.call("GetLobby").guides][:4] == [
        "nim",
        "high_card",
        "broken",
        "fortune",
    ]
    for rpc in ("CreateMatch", "CreateTable"):
        with refused("NOT_FOUND", "There is no game"):
            lobby.call(rpc, game=NIM)


def test_only_the_bots_that_can_play_a_game_are_offered_or_seated(lobby):
    offered = {guide.game.name: guide.opponents for guide in lobby.call("GetLobby").guides}
    assert ("mcts" in offered["nim"], offered["broken"]) == (True, ["random"])
    with refused("INVALID_ARGUMENT", "add the method `sample"):
        lobby.host({"bot": "normal"}, game="broken")
    preview = lobby.call("PreviewTable", table={"game": "broken"})
    assert preview.chairs[1].name == "random"


def test_a_person_plays_a_bot_from_the_choices_and_takes_a_move_back(lobby):
    seat = lobby.host(RANDOM, options={"sticks": "20"})
    assert [choice.title for choice in seat.call("GetTurn").turn.prompt.choices][:1] == ["Take 1 of 20"]
    seat.act()
    seat.call("GetTurn", wait=True)
    assert seat.take_back().decisions == 0
    assert seat.play_out().verdict.endswith("wins.")
    text = seat.call("GetReplay").replay_json
    verify(Replay.loads(text))
    assert moments(lobby.call("Recount", source={"replay_json": text}))[1].events[0].text.endswith("of 20.")


def test_a_secret_move_is_told_to_its_own_seat_alone(lobby):
    seats = lobby.friends(game="high_card")
    for seat in seats:
        seat.call("Act", decision=seat.number, action=70_000)
    for seat in seats:
        heard = moments(seat.follow())
        told = [event.text for moment in heard for event in moment.events if event.HasField("event")]
        assert told == [f"Player {seat.number + 1}: stay."]
        assert GenericView.FromString(heard[-1].view.value).picture.startswith("<svg")
    ended = seats[0].call("GetMatch").match
    assert sorted(seat.exact_points or seat.points for seat in ended.seats) == [-1, 1.5]


def test_simulate_samples_the_secrets_and_names_what_the_game_lacks(lobby):
    seat, _ = lobby.friends(game="high_card", seed="5")
    card = json.loads(GenericView.FromString(seat.call("GetTurn").turn.view.value).json)["card"]
    lines = [{"actions": [70_000, 70_000]}, {"actions": [1]}]
    both_stay, illegal = seat.call("Simulate", lines=lines, samples=1000).results
    assert both_stay.payoffs[0] == pytest.approx((card - 1) / 39, abs=0.05)
    assert illegal.samples == 0
    assert seat.call("Simulate", lines=[{}], playout=arena_pb2.PLAYOUT_RANDOM).results[0].samples == 1
    with refused("INVALID_ARGUMENT", "add the method `estimate"):
        seat.call("Simulate", lines=[{}])


def test_a_mistake_ends_the_table_and_says_where_it_lies(lobby, broken):
    seats = lobby.friends(game="broken", seed="4242")
    ended = play(seats)
    assert (ended.abandoned, [seat.forfeit for seat in ended.seats]) == (True, [0, 0])
    assert line_of(broken, "'score'") in ended.reason
    assert "seed 4242" in ended.reason
    assert moments(seats[0].follow())[-1].events[-1].ended.abandoned


def test_a_table_goes_on_after_a_restart_without_its_game_being_given(tmp_path):
    with lobby_here(tmp_path, games=[load_game(HIGH_CARD)]) as first:
        seats = first.friends(game="high_card")
        seats[0].call("Act", decision=0, action=70_000)
        view = seats[1].call("GetMatch").view
    with lobby_here(tmp_path) as second:
        seats[1].visitor = second
        assert seats[1].call("GetMatch").view == view
        assert seats[1].play_out().decisions == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        "def apply(self, *given): 1 / 0",
        "def view(self, *given): 1 / 0",
        "def is_public(self, *given): 1 / 0",
        "def setup(self, *given): 1 / 0",
    ],
)
def test_whoever_follows_an_abandoned_table_hears_its_end_and_it_stays_ended(tmp_path, lines):
    game = load_game(changed(tmp_path / "game", "has_secrets = True", lines))
    with lobby_here(tmp_path, games=[game]) as first:
        seats = first.friends()
        stream = seats[1].follow()
        seats[0].act()
        ended = moments(stream)[-1].events[-1].ended
        assert (ended.abandoned, line_of(tmp_path / "game", lines) in ended.reason) == (True, True)
    with lobby_here(tmp_path) as second:
        seats[0].visitor = second
        assert moments(seats[0].follow())[-1].events[-1].ended.abandoned


def test_neither_a_picture_nor_a_simulation_that_fails_can_end_a_match(tmp_path):
    methods = "def picture(self, *given): 1 / 0", "def points(self, state): 1 / 0"
    with lobby_here(tmp_path, games=[load_game(changed(tmp_path / "game", *methods))]) as lobby:
        seat, _ = lobby.friends()
        text = GenericView.FromString(seat.latest_moment().view.value).text
        assert text.startswith("|" * 10)
        assert line_of(tmp_path / "game", "def picture") in text
        with refused("INTERNAL", line_of(tmp_path / "game", "def points")):
            seat.call("Simulate", lines=[{}], playout=arena_pb2.PLAYOUT_RANDOM)
        assert not seat.call("GetMatch").match.over
