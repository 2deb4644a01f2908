"""People, friends and bots at the tables of a real `delve serve`."""

import json

import grpc
import pytest

from delve_arena.v1 import fortune_pb2, uncharted_pb2
from delve_games import Playthrough, Replay, game_names, load_game
from delve_games.buffers import SPECTATOR
from delve_games.guide import guide_to
from delve_games.playthrough import may_see
from tests.hub.lobby.client import FRIEND, RANDOM, Visitor, asked, lobby_here, moments, play
from tests.server.remote import refused
from tests.support import ROOT, Background, serving

SETUPS = [(name, setup) for name in game_names() for setup in guide_to(load_game(name)).setups]


@pytest.fixture(scope="module")
def visitor(tmp_path_factory):
    with serving("--thinkers=1", f"--tables={tmp_path_factory.mktemp('tables')}") as (target, running):
        yield Visitor(target)
        running.process.terminate()
        assert running.process.wait(timeout=60) == 0
        assert "Traceback" not in running.process.stderr.read()


@pytest.fixture(scope="module")
def finished(visitor):
    """A seat that has played at random against the usual opponent, and all that it heard meanwhile."""
    visitor.host(seed="6").play_out()  # A slow first start of the bot would be told as changes to the table.
    seat = visitor.host(name="Ada", seed="5")
    stream = seat.follow()
    heard = [next(stream)]
    seat.play_out()
    return seat, heard + list(stream)


def test_the_lobby_offers_every_game_and_the_levels_first(visitor):
    lobby = visitor.call("GetLobby")
    assert [guide.game.name for guide in lobby.guides] == game_names()
    assert [bot.name for bot in lobby.opponents if bot.is_level] == ["easy", "normal", "hard", "expert"]
    assert [bot.is_level for bot in lobby.opponents] == [True] * 4 + [False] * 4
    assert all("\n" not in text for g in lobby.guides for part in g.sections for text in part.paragraphs)
    assert "Knight" in lobby.guides[0].setups[0].characters
    assert (lobby.has_league, lobby.runs) == (False, [])


@pytest.mark.slow
@pytest.mark.parametrize(("game", "setup"), SETUPS, ids=lambda value: getattr(value, "name", value))
def test_every_setup_seats_its_host_in_the_role_at_every_count(visitor, game, setup):
    for count in range(setup.min_seats, setup.max_seats + 1):
        seats = visitor.friends(count, game=game, setup=setup.name)
        table = seats[0].table()
        assert sorted(seat.number for seat in seats) == list(range(count))
        assert len({seat.name for seat in table.match.seats}) == count
        assert table.chairs[table.seat].role.lower() == setup.role or not setup.role
    with refused("INVALID_ARGUMENT", "seats"):
        visitor.host(*[FRIEND] * setup.max_seats, game=game, setup=setup.name)


def test_the_host_gets_the_character_asked_for_in_the_usual_configuration(visitor):
    characters = list(visitor.call("GetLobby").guides[0].setups[0].characters)
    for number, character in enumerate(characters):
        host, _ = visitor.friends(character=character.upper())
        view = fortune_pb2.FortuneView.FromString(host.call("GetMatch").view.value)
        assert view.players[host.number].character == number
        assert host.first.configuration_id == load_game("fortune").configure().id


def test_a_follower_hears_every_moment_as_the_rules_play_it(finished):
    seat, heard = finished
    replay, narrated = Replay.loads(seat.call("GetReplay").replay_json), moments(heard)
    assert replay.players == ("Ada", "normal")
    assert [message.table.match.over for message in heard if message.HasField("table")] == [False, True]
    assert [moment.number for moment in narrated] == list(range(len(replay.actions) + 1))
    match = Playthrough(replay.configuration, replay.seed)
    for moment, action in zip(narrated[1:], replay.actions, strict=True):
        assert moment.actor == match.mover
        match.apply(action)
        assert fortune_pb2.FortuneView.FromString(moment.view.value) == match.view(0)
        assert moment.HasField("mover") != match.over
    assert [event for moment in narrated for event in moment.events] == list(seat.call("Watch"))
    assert heard[-1].moment.events[-1].ended.over


def test_a_late_follower_gets_the_story_but_one_view_and_a_recount_gets_all(visitor, finished):
    seat, heard = finished
    late, live = moments(seat.follow(first_moment=3)), moments(heard)
    assert [moment.events for moment in late] == [moment.events for moment in live[3:]]
    assert [moment.HasField("view") for moment in late] == [False] * (len(late) - 1) + [True]
    assert moments(seat.follow(first_moment=10**9)) == []
    configuration, match, *rest = visitor.call("Recount", source=seat.source, seat=0)
    assert (configuration.configuration.id, match.match) == (seat.first.configuration_id, seat.table().match)
    assert moments(rest) == live
    from_file = visitor.call("Recount", source={"replay_json": seat.call("GetReplay").replay_json})
    assert [moment.view for moment in moments(from_file)] == [moment.view for moment in live]


@pytest.mark.slow
def test_an_analysis_ends_on_the_result_and_blames_the_random_player_most(visitor, finished):
    seat, _ = finished
    analysis, match = visitor.call("Analyse", source=seat.source), seat.table().match
    assert [len(chances.values) for chances in analysis.chances] == [match.decisions + 1] * 2
    assert [chances.values[-1] for chances in analysis.chances] == [s.rank == 1 for s in match.seats]
    losses = [mistake.better_chance - mistake.chance for mistake in analysis.mistakes]
    assert losses == sorted(losses, reverse=True)
    assert (analysis.by_network, analysis.mistakes[0].seat) == (True, seat.number)


def test_a_hint_rates_each_choice_of_the_mover_alone(visitor):
    host, friend = visitor.friends(seed="1")
    hint, turn = host.at_table("GetHint"), host.call("GetTurn").turn
    assert sorted(rated.action for rated in hint.actions) == sorted(turn.legal_actions)
    assert (hint.decision, hint.actions[0].label) == (0, turn.labels[0])
    assert 1 > hint.actions[0].win_chance > hint.actions[1].win_chance > 0
    with refused("FAILED_PRECONDITION", "not your turn"):
        friend.at_table("GetHint")
    with refused("UNAUTHENTICATED"):
        visitor.call("GetHint", table_id=host.id)


def test_a_code_gives_its_own_seat_once_and_only_the_host_sees_it(visitor):
    host = visitor.host(FRIEND, RANDOM, FRIEND, name="Ada")
    codes, news = [chair.code for chair in host.first.chairs], host.follow()
    assert [bool(code) for code in codes] == [False, True, False, True]
    assert not next(news).table.HasField("match")
    bob = visitor.join(f" {codes[3].lower().replace('-', ' ')} ", name="ada", token="bobs-own-secret")
    assert (bob.number, [chair.name for chair in next(news).table.chairs]) == (
        3,
        ["Ada", "", "random", "ada 2"],
    )
    watched = next(visitor.call("FollowTable", table_id=host.id)).table
    assert not any(chair.code for table in (bob.first, watched) for chair in table.chairs)
    assert not watched.HasField("seat")
    assert visitor.join(codes[3], token=bob.token).number == 3
    with refused("NOT_FOUND", "has been used"):
        visitor.join(codes[3])
    with refused("INVALID_ARGUMENT", "another seat"):
        visitor.join(codes[1], token=bob.token)
    visitor.join(codes[1])
    assert len(next(news).table.match.seats) == 4
    with refused("FAILED_PRECONDITION", "turn of seat 0"):
        bob.call("Act", decision=0, action=0)
    with refused("PERMISSION_DENIED"):
        next(visitor.call("FollowTable", visitor.host(FRIEND).token, table_id=host.id))


def test_a_code_can_be_checked_without_taking_its_seat(visitor):
    host = visitor.host(FRIEND, name="Ada")
    checked = visitor.call("CheckCode", code=(code := host.first.chairs[1].code))
    assert (checked.seat, checked.table.chairs[checked.host].name, checked.table.chairs[1].code) == (
        1,
        "Ada",
        "",
    )
    friend = visitor.join(code)
    assert visitor.call("CheckCode", code=code, token=friend.token).seat == 1
    with refused("NOT_FOUND", "has been used"):
        visitor.call("CheckCode", code=code)


def test_a_request_with_its_own_token_sets_one_table_however_often_it_is_sent(visitor):
    first, again = (visitor.host(FRIEND, token="the-hosts-secret") for _ in range(2))
    assert (again.first, again.token) == (first.first, "the-hosts-secret")


def test_a_live_stream_has_everyones_clocks_and_is_never_silent_even_after_the_end(visitor):
    seats = visitor.friends(3, clock={"move_seconds": 99})
    seats[2].call("Resign")
    news = visitor.call("FollowTable", table_id=seats[0].id, live=True)
    updates = [next(news) for _ in range(5)]
    assert [update.WhichOneof("kind") for update in updates] == [
        "table",
        "moment",
        "moment",
        "status",
        "heartbeat",
    ]
    assert [[(out.seat, out.label) for out in moment.out] for moment in moments(updates)] == [
        [],
        [(2, "Resigned")],
    ]
    running, waiting, out = updates[3].status.clocks
    assert (running.is_running, 0 < running.seconds_left < 99) == (True, True)
    assert (waiting.is_running, waiting.seconds_left, out.HasField("seconds_left")) == (False, 99, False)
    seats[0].call("Resign")
    last = next(update.moment for update in news if update.HasField("moment"))
    assert (len(last.out), last.events[-1].ended.over) == (2, True)
    assert [next(news).WhichOneof("kind") for _ in range(2)] == ["status", "heartbeat"]
    news.cancel()


def test_a_friend_who_leaves_hears_no_more_and_the_host_who_leaves_clears_the_table(visitor):
    host = visitor.host(FRIEND, FRIEND)
    friend = visitor.join(code := host.first.chairs[1].code)
    next(friends_news := friend.follow())
    friend.at_table("LeaveTable")
    with refused("UNAUTHENTICATED"):
        next(friends_news)
    with refused("NOT_FOUND"):
        visitor.join(code)
    next(others_news := visitor.join(host.table().chairs[1].code).follow())
    host.at_table("LeaveTable")
    with refused("NOT_FOUND", "host may have left"):
        next(others_news)
    with refused("NOT_FOUND"):
        visitor.join(host.first.chairs[2].code)
    with refused("FAILED_PRECONDITION", "resign"):
        visitor.friends()[0].at_table("LeaveTable")


@pytest.fixture
def without_delays(tmp_path):
    with lobby_here(tmp_path) as visitor:
        yield visitor


def test_nobody_sees_anothers_secrets_or_the_record_until_the_end(without_delays):
    visitor = without_delays
    heroes, overlord = seats = visitor.friends(game="uncharted", seed="3")
    streams = [heroes.follow(), overlord.follow(), visitor.call("FollowTable", table_id=heroes.id)]
    for stream in streams:
        next(stream)
    play(seats, 40)
    match = asked(seats).match
    for attempt in (
        lambda: list(visitor.call("Recount", source=heroes.source, seat=0)),
        lambda: visitor.call("Analyse", source=heroes.source),
        lambda: heroes.call("GetReplay"),
    ):
        with refused("FAILED_PRECONDITION"):
            attempt()
    assert match.id not in [listed.id for listed in visitor.call("ListMatches").matches]
    assert list(visitor.call("ListMatches", heroes.token, mine=True).matches) == [match]

    overlord.call("Resign")
    replay, narrated = Replay.loads(heroes.call("GetReplay").replay_json), [moments(s) for s in streams]
    local = Playthrough(replay.configuration, replay.seed)
    happened = [local.opening_events, *map(local.apply, replay.actions)]
    for viewer, story in zip((0, 1, SPECTATOR), narrated, strict=True):
        visible = [sum(may_see(event, viewer) for event in events) for events in happened]
        assert [len(moment.events) for moment in story[:-1]] == visible
    views = [uncharted_pb2.UnchartedView.FromString(story[-2].view.value) for story in narrated]
    assert views == [local.view(0), local.view(1), local.view()]
    assert [view.HasField("goal_card") for view in views] == [True, False, False]


def test_seats_that_resign_at_one_decision_are_each_told_once_whatever_their_order(visitor):
    seats = visitor.friends(3)
    events, news = seats[0].call("Watch"), seats[0].follow()
    seats[2].call("Resign")
    assert next(event for event in events if event.HasField("left")).left.seat == 2
    seats[1].call("Resign")
    assert [event.left.seat for event in events if event.HasField("left")] == [1]
    assert {moment.events[0].left.seat for moment in moments(news)[1:]} == {1, 2}


@pytest.mark.slow
def test_a_bot_that_runs_elsewhere_takes_a_friends_seat(visitor):
    host = visitor.host(FRIEND, seed="2")
    friend = visitor.join(host.first.chairs[1].code, name="Far away")
    with Background("bot", "run", "random", f"--server={visitor.target}", f"--token={friend.token}"):
        assert not any(seat.forfeit for seat in host.play_out().seats)


@pytest.mark.slow
def test_a_third_game_needs_no_guide_and_no_network():
    with serving("--thinkers=1", env={"PYTHONPATH": str(ROOT / "tests" / "games" / "tiny")}) as (target, _):
        visitor = Visitor(target)
        (guide,) = (guide for guide in visitor.call("GetLobby").guides if guide.game.name == "tiny")
        assert (guide.setups[0].name, guide.sections[0].paragraphs) == ("usual", [guide.game.summary])
        seat = visitor.host(game="tiny")
        seat.call("GetTurn", wait=True)
        assert len(seat.at_table("GetHint").actions) == 2
        assert not any(result.forfeit for result in seat.play_out().seats)
        assert not visitor.call("Analyse", source=seat.source).by_network


def test_people_lose_on_time_only_if_the_table_has_a_clock(visitor):
    assert not visitor.host(RANDOM).call("GetTurn").turn.HasField("time_left")
    *_, last = visitor.host(RANDOM, clock={"move_seconds": 0.05}).follow()
    assert [event.text for event in last.moment.events] == [
        "Player 1 runs out of time, and forfeits the match.",
        "The match is over.",
    ]


@pytest.mark.parametrize(
    ("fields", "status", "advice"),
    [
        ({"game": "fortuen"}, "NOT_FOUND", "Did you mean 'fortune'"),
        ({"game": "uncharted", "setup": "hero"}, "NOT_FOUND", "Did you mean 'heroes'"),
        ({"guests": [{"bot": "nromal"}]}, "NOT_FOUND", "Did you mean 'normal'"),
        ({"guests": [{"bot": "examples/own_policy"}]}, "NOT_FOUND", "no opponent"),
        ({"guests": [{"bot": "mcts:sims=1000000000"}]}, "NOT_FOUND", "no opponent"),
        ({"guests": [{"friend": False}]}, "INVALID_ARGUMENT", "Each guest"),
        ({"guests": [{"league_bot": {"bot": "greedy"}}]}, "FAILED_PRECONDITION", "no league"),
        ({"person_token": "anything"}, "FAILED_PRECONDITION", "no league"),
        ({"name": "\x1b[2J"}, "INVALID_ARGUMENT", "printable"),
        ({"name": "x" * 65}, "INVALID_ARGUMENT", "64"),
        ({"character": "Rouge"}, "INVALID_ARGUMENT", "Did you mean 'Rogue'"),
        ({"character": "Rogue", "options": {"characters": "Knight,Rogue"}}, "INVALID_ARGUMENT", "never"),
        ({"options": {"scroll": "true"}}, "INVALID_ARGUMENT", "Did you mean 'scrolls'"),
        ({"components_toml": "cards = ["}, "INVALID_ARGUMENT", "TOML"),
        ({"components_toml": "#" * 1_100_000}, "RESOURCE_EXHAUSTED", "1 MB"),
        ({"seed": "-1"}, "INVALID_ARGUMENT", "seed"),
        ({"clock": {"move_seconds": float("nan")}}, "INVALID_ARGUMENT", "clock"),
        (
            {"game": "uncharted", "setup": "overlord", "options": {"invisible_overlord": "true"}},
            "INVALID_ARGUMENT",
            'Option invisible_overlord: This does not fit "As the Overlord"',
        ),
    ],
)
def test_a_wrong_table_is_refused_with_advice(visitor, fields, status, advice):
    with refused(status, advice):
        visitor.call("CreateTable", **fields)


def test_a_wrong_source_is_refused(visitor, finished):
    replay = json.loads(finished[0].call("GetReplay").replay_json)
    twice = [{"decision": at, "seat": 0, "forfeit": "crash"} for at in (0, 1)]
    for source, status in [
        ({}, "INVALID_ARGUMENT"),
        ({"table_id": "nothing"}, "NOT_FOUND"),
        ({"league_match_id": 1}, "FAILED_PRECONDITION"),
        ({"run_match": {"run": "..", "number": 1}}, "NOT_FOUND"),
        ({"replay_json": "{"}, "INVALID_ARGUMENT"),
        ({"replay_json": json.dumps(replay | {"actions": [60_000]})}, "INVALID_ARGUMENT"),
        ({"replay_json": json.dumps(replay | {"actions": replay["actions"][:5]})}, "INVALID_ARGUMENT"),
        ({"replay_json": json.dumps(replay | {"departures": twice})}, "INVALID_ARGUMENT"),
        ({"replay_json": json.dumps(replay | {"actions": [0] * 5001})}, "RESOURCE_EXHAUSTED"),
    ]:
        with refused(status):
            list(visitor.call("Recount", source=source))
        with refused(status):
            visitor.call("Analyse", source=source)
    with pytest.raises(grpc.RpcError, match="seats 0 to 1"):
        list(visitor.call("Recount", source=finished[0].source, seat=2))
