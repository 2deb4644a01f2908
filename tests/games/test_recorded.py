"""The quick ways to verify and export a replay agree with the simple ones."""

import dataclasses
import math
import random

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, struct_pb2, wrappers_pb2
from google.protobuf.descriptor import FieldDescriptor as Field

from benchmarks.replays import simple_export
from delve_arena.v1 import arena_pb2, fortune_pb2, generic_pb2, league_pb2, uncharted_pb2
from delve_games import DelveError, GameError, Playthrough, Replay, load_game, playback
from delve_games.openings import opening_actions, with_opening
from delve_games.recorded import typed_json
from delve_games.recorded.exporter import Exporter
from delve_games.recorded.proto_json import as_json
from delve_games.recorded.verifying import Claim, confirm, verify_quickly
from delve_games.results import Departure, Forfeit, rank_seats
from tests.support import ROOT

NAMES = ("Zoë", '李, "Li"', "C\\", "D", "E", "F")
SETUPS = {
    "fortune": ("fortune", 2, {}, 0),
    "fortune with scrolls": ("fortune", 4, {"scrolls": True}, 3),
    "uncharted": ("uncharted", 2, {}, 0),
    "a basic game": ("connect_four", 2, {}, 4),
    "a plain game with secrets": (ROOT / "tests/games/plain/high_card", 2, {}, 0),
    "a plain game": (ROOT / "examples/plain_connect_four", 2, {}, 2),
}


@pytest.fixture(scope="module", params=SETUPS.values(), ids=SETUPS)
def configuration(request):
    game, seats, options, opening = request.param
    return with_opening(load_game(game).configure(seats, options), opening)


def random_replay(configuration, seed):
    match, dice = Playthrough(configuration, seed), random.Random(seed)
    for action in opening_actions(configuration, seed):
        match.apply(action)
    while not match.over:
        match.apply(dice.choice(match.legal_actions()))
    payoffs, points = configuration.logic.outcome(match.state)
    players = tuple(dice.sample(NAMES, configuration.seats))
    ranks, notes = tuple(rank_seats(payoffs, False).tolist()), {0: 'a "note"\n½'}
    return Replay(configuration, seed, players, tuple(match.actions), (), ranks, tuple(points), notes)


def walkover(replay, decision):
    """Returns the match if all but the first seat had left at this decision."""
    seats = replay.configuration.seats
    return dataclasses.replace(
        replay,
        actions=replay.actions[:decision],
        departures=tuple(Departure(decision, seat, Forfeit.TIMEOUT) for seat in range(1, seats)),
        ranks=(1, *[2] * (seats - 1)),
        points=(0,) * seats,
    )


def verdict(verify, replay):
    try:
        verify(replay)
    except DelveError as error:
        return type(error), str(error)
    return None


def test_the_export_is_the_simple_one_byte_for_byte(configuration):
    exporter, first = Exporter(configuration), random_replay(configuration, 2**100)
    replays = [walkover(first, 0), first, random_replay(configuration, 1), walkover(first, 1)]
    for number, replay in enumerate(replays, 9):
        assert exporter.export(replay, number).split("\n") == simple_export(replay, number).split("\n")


def test_a_game_that_overrides_what_its_functions_write_is_exported_in_its_own_words(tiny):
    class Shouting(type(tiny)):
        def functions(self):
            return tiny.functions()

        def label_at(self, configuration, state, action):
            return configuration.labels[action].upper()

    configuration = dataclasses.replace(tiny.configure(), game=Shouting())
    vars(configuration)["kernel"] = tiny.configure().kernel  # So that nothing is compiled again.
    assert '"labels": ["FOLD", "STAY"]' in Exporter(configuration).export(random_replay(configuration, 1), 1)


def test_each_kind_of_forgery_gets_the_verdict_of_the_simple_check(configuration):
    replay, dice = random_replay(configuration, 3), random.Random(3)
    actions, seats = replay.actions, configuration.seats
    caught = [
        {"actions": actions[:-1]},
        {"actions": ()},
        {"actions": (*actions, actions[-1])},
        *({"actions": (*actions[:-1], actions[-1] + 2**bits)} for bits in (15, 16, 32, 64)),
        {"ranks": (9,) * seats},
        {"ranks": replay.ranks[:-1]},
        {"points": (replay.points[0] + 0.5, *replay.points[1:])},
        {"departures": (Departure(0, replay.ranks.index(1), Forfeit.CRASH),)},
    ]
    changed = [
        {"actions": (*actions[:at], dice.choice(actions), *actions[at + 1 :])}
        for at in dice.choices(range(len(actions)), k=10)
    ]
    for changes in (*caught, *changed, {"seed": 4}):
        forged = dataclasses.replace(replay, **changes)
        expected = verdict(playback.verify, forged)
        assert expected or changes not in caught
        assert verdict(verify_quickly, forged) == expected
        assert verdict(verify_quickly, replay) is None
    with pytest.raises(DelveError, match="is not legal at decision 1"):
        Exporter(configuration).export(dataclasses.replace(replay, actions=(actions[0], 30_000)), 1)


@pytest.mark.parametrize("game", ["fortune", "connect_four"])
def test_only_the_true_claims_among_many_are_confirmed(game):
    configuration = load_game(game).configure()
    replays = [random_replay(configuration, seed << 60) for seed in range(7)]
    claims = [Claim(r.seed, np.array(r.actions, np.uint32), list(r.ranks), list(r.points)) for r in replays]
    assert confirm(configuration, claims) == [True] * 7
    claims[1] = claims[1]._replace(actions=claims[1].actions[:-1], ranks=[1, 1], points=[0, 0])
    claims[2] = claims[2]._replace(actions=claims[2].actions + (1 << 16))
    claims[4] = claims[4]._replace(ranks=[2, 2])
    claims[5] = claims[5]._replace(points=[point + 1 for point in claims[5].points])
    assert confirm(configuration, claims) == [True, False, False, True, False, False, True]
    assert confirm(configuration, []) == []


def test_a_sound_replay_of_a_compiled_game_is_not_played_from_python(monkeypatch):
    replay = random_replay(load_game("fortune").configure(), 1)
    monkeypatch.delattr(playback, "Playthrough")
    for sound in (replay, walkover(replay, 5)):
        verify_quickly(sound)


def test_a_game_that_offers_an_action_it_does_not_have_is_reported(monkeypatch):
    game = load_game("connect_four")
    replay = random_replay(game.configure(), 1)
    monkeypatch.setattr(game, "action_count", 6)
    replay = dataclasses.replace(replay, configuration=game.configure())
    with pytest.raises(GameError, match="offers 6, but the actions are 0 to 5"):
        verify_quickly(replay)


VALUES = {
    Field.TYPE_UINT32: (0, 1, 9, 10, 127, 128, 2**32 - 1),
    Field.TYPE_SINT32: (0, -1, 1, -10, -(2**31), 2**31 - 1),
    Field.TYPE_INT32: (0, -1, 300, -(2**31), 2**31 - 1),
    Field.TYPE_FLOAT: (0.0, -0.0, 0.1, 1 / 3, 1e-30, 3e38, math.inf, -math.inf, math.nan),
    Field.TYPE_BOOL: (False, True),
}


def fill(message, dice):
    """Sets some of the fields that compiled rules can write."""
    for field in message.DESCRIPTOR.fields:
        count = dice.choice((0, 1, 3) if field.is_repeated else (0, 1))
        values = (*field.enum_type.values_by_number, 99, -1) if field.enum_type else VALUES.get(field.type)
        for _ in range(count):
            holder = getattr(message, field.name)
            if field.message_type:
                fill(holder.add() if field.is_repeated else holder, dice)
            elif values and field.is_repeated:
                holder.append(dice.choice(values))
            elif values:
                setattr(message, field.name, dice.choice(values))
    return message


@pytest.mark.parametrize("module", [fortune_pb2, uncharted_pb2, generic_pb2], ids=lambda m: m.__name__)
def test_compiled_code_writes_any_of_a_games_messages_as_json_format_does(module, monkeypatch):
    writer, dice = typed_json.TypedJson(), random.Random(1)
    types = [getattr(module, name) for name in module.DESCRIPTOR.message_types_by_name]
    messages = [each() for each in types] + [fill(each(), dice) for each in types for _ in range(10)]

    def only_floats(message):
        assert isinstance(message, wrappers_pb2.FloatValue)
        return as_json(message)

    monkeypatch.setattr(typed_json, "as_json", only_floats)
    assert [writer.write(message) for message in messages] == [as_json(message) for message in messages]


@pytest.mark.parametrize(
    "message",
    [
        uncharted_pb2.UnchartedView(round=2, figures=[{"id": 1}, {"name": "Zoë"}]),
        arena_pb2.Answers(turn_ids=[2**64 - 1], notes={7: "a map"}),
        arena_pb2.Answers(),
        league_pb2.Version(number=3, time={"nanos": 5}),
        wrappers_pb2.UInt32Value(value=7),
        struct_pb2.Value(null_value=struct_pb2.NULL_VALUE),
        descriptor_pb2.SourceCodeInfo.Location(path=[-1, 2]),
        fortune_pb2.FortuneView.FromString(b"\x22\x01\x05\xf8\x07\x01\x28\x02"),  # Two fields are unknown.
    ],
    ids=lambda message: type(message).__name__,
)
def test_any_other_message_is_written_as_json_format_does_too(message):
    expected = as_json(message)
    assert typed_json.TypedJson().write(message) == expected
