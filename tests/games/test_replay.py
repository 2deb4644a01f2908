import dataclasses
import json
import random
from pathlib import Path

import pytest

from delve_games import DelveError, InputError, Playthrough, Replay, load_game
from delve_games.playback import Playback, verify
from delve_games.recorded.exporter import Exporter
from delve_games.results import Departure, Forfeit, is_walkover, rank_seats

STORED = sorted(Path(__file__).parent.glob("*/replays/*.json"))


def record(configuration, seed):
    match, dice = Playthrough(configuration, seed), random.Random(seed)
    while not match.over:
        match.apply(dice.choice(match.legal_actions()))
    payoffs, points = configuration.kernel.outcome(match.state)
    players, ranks = ("Zoë", '李, "Li"', "C")[: configuration.seats], rank_seats(payoffs, False).tolist()
    return Replay(configuration, seed, players, tuple(match.actions), (), tuple(ranks), tuple(points))


def export(replay):
    return list(map(json.loads, Exporter(replay.configuration).export(replay, 1).splitlines()))


@pytest.fixture(scope="module")
def replay(tiny):
    return record(tiny.configure(2, {"hands": 2}, {"faces": 20, "prize": 5}), 2**100 + 1)


@pytest.fixture
def walkover(replay):
    departures = (Departure(1, 1, Forfeit.TIMEOUT),)
    return dataclasses.replace(
        replay, actions=replay.actions[:1], departures=departures, ranks=(1, 2), points=(0, 0)
    )


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_a_stored_replay_still_plays_back_to_its_result(path):
    stored = Replay.read(path)
    verify(stored)
    assert Replay.loads(stored.dumps()) == stored


@pytest.mark.parametrize("game", ["fortune", "uncharted"])
def test_each_version_of_a_games_rules_has_a_stored_replay(game):
    stored = [json.loads(path.read_bytes()) for path in STORED]
    versions = {file["rules_version"] for file in stored if file["game"] == game}
    assert versions == set(range(1, load_game(game).rules_version + 1))


def test_a_replay_comes_back_from_its_file_with_its_own_components(replay, walkover, tmp_path):
    for original in (replay, walkover):
        (tmp_path / "match.json").write_text(original.dumps(), encoding="utf-16")
        assert Replay.read(tmp_path / "match.json") == original
        verify(original)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "other"}, "is not a replay"),
        ({"version": 3}, "is in a newer format than 2. Upgrade"),
        ({"notes": {"9999": "late"}}, "notes names a decision that the match does not have"),
        ({"notes": {"first": "a note"}}, "notes"),
        ({"notes": {"0": "long" * 999}}, "at most 1000 characters"),
        ({"version": 0}, "version: should be greater"),
        ({"rules_version": 2}, "needs version 2 of the rules of Tiny, but the newest here is 1. Upgrade"),
        ({"game": "tinny"}, "There is no game 'tinny'"),
        ({"opening": 10**30}, "opening: should be less"),
        ({"seats": 3}, "each need 3 entries"),
        ({"seed": "-1"}, "A seed must be"),
        ({"actions": [0, -1]}, r"actions\[2\]: should be greater"),
        ({"options": {"hands": 0}}, "hands: '0' is not allowed"),
        ({"components": {"faces": 6}}, "prize: this key is missing"),
        ({"departures": [{"decision": 0, "seat": 2, "forfeit": "crash"}]}, "a seat or a decision"),
        ({"departures": [{"decision": 99, "seat": 0, "forfeit": "crash"}]}, "a seat or a decision"),
        ({"departures": [{"decision": 0, "seat": 0, "forfeit": "bored"}]}, "'bored' is not allowed"),
    ],
)
def test_a_bad_or_newer_file_is_refused_with_the_reason(replay, changes, message):
    with pytest.raises(InputError, match=message):
        Replay.loads(json.dumps(replay.to_json() | changes))


@pytest.mark.parametrize("text", ["", "[]", '{"format": "delve-re', "[" * 100_000], ids=range(4))
def test_other_text_is_no_replay(text):
    with pytest.raises(InputError, match="is not a replay"):
        Replay.loads(text)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": (0, 2**70)}, "is not legal at decision 1"),
        ({"actions": (0,) * 5}, "is not legal at decision 4"),
        ({"actions": (0,) * 3}, "stops after 3 actions, but the match is not over"),
        ({"points": (99, 0)}, r"claims ranks .* and points \[99, 0\], but the rules give"),
        ({"ranks": (2, 2)}, r"claims ranks \[2, 2\]"),
    ],
)
def test_verify_finds_where_a_replay_and_the_rules_part(replay, changes, message):
    with pytest.raises(DelveError, match=message):
        verify(dataclasses.replace(replay, **changes))


def test_playback_follows_a_growing_match_and_tells_each_thing_once(walkover):
    playback = Playback(walkover.configuration, walkover.seed, ["A", "B"])

    def news(*record_so_far):
        return [playback.tell(happening).text[:7] for happening in playback.follow(*record_so_far)]

    assert news([], []) == ["A rolls", "B rolls"]
    assert news([0], walkover.departures) == ["A folds", "B runs "]
    assert news([0], walkover.departures) == []


def test_export_gives_each_decision_as_its_mover_saw_it(replay):
    start, *decisions, end = export(replay)
    assert (start["type"], start["seed"], start["players"]) == (
        "start",
        str(replay.seed),
        list(replay.players),
    )
    assert [event["audience"] for event in start["events"]] == [[0], [1]]
    assert [(d["decision"], d["seat"], d["action"]) for d in decisions] == [
        (number, number % 2, action) for number, action in enumerate(replay.actions)
    ]
    assert [player["die"] for player in decisions[1]["view"]["players"]] == [
        0,
        start["events"][1]["event"]["number"],
    ]
    assert (decisions[0]["labels"], decisions[0]["details"]) == (
        ["fold", "stay"],
        [{"stay": False}, {"stay": True}],
    )
    assert [player["points"] for player in end["view"]["players"]] == end["points"] == list(replay.points)


def test_export_marks_the_moves_made_for_a_seat_that_had_left(tiny):
    replay = dataclasses.replace(record(tiny.configure(3), 1), departures=(Departure(4, 1, Forfeit.CRASH),))
    assert [line["decision"] for line in export(replay) if line.get("forfeited")] == [4, 7]


def test_equal_payoffs_tie_and_those_who_left_share_the_last_place():
    assert rank_seats([0.5, 1.0, 0.5, 0.9, 0.0], [False, True, False, True, False]).tolist() == [
        1,
        4,
        1,
        4,
        3,
    ]


@pytest.mark.parametrize(
    ("sides", "left", "ends"),
    [
        ((0, 1), {0}, True),
        ((0, 1, 2), {0}, False),
        ((0, 1, 1), {1}, False),
        ((0, 0), {0}, False),
        ((0,), {0}, True),
    ],
)
def test_a_match_ends_early_when_no_contest_is_left(sides, left, ends):
    assert is_walkover(sides, left) == ends
