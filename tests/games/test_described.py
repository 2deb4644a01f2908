"""No field of a described position is ignored: it is used, or it must agree with the rest."""

import contextlib
import functools
import json
import random
import re

import pytest
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.json_format import ParseDict
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games import InputError, Playthrough, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.described import read_positions
from tests.fuzz.mutations import in_message
from tests.support import doc_examples

DAMAGED = 50
SETUPS = {
    "fortune": [(2, {}), (3, {"scrolls": True})],
    "uncharted": [(2, {}), (1, {}), (3, {"choose_facing": True, "zones": 6})],
}


@functools.cache
def positions(game):
    """Returns the configuration and the mover's view, for each decision of a few matches."""
    found = []
    for seed, (seats, options) in enumerate(SETUPS[game] * 2):
        configuration = load_game(game).configure(seats, options)
        match, rng = Playthrough(configuration, seed), match_rng(seed)
        while not match.over:
            found.append((configuration, match.view(match.mover)))
            match.apply(configuration.kernel.playout_action(match.state, rng))
    return found


def read_position(configuration, view):
    (observation,) = read_positions(configuration, view)
    return observation


@functools.cache
def true_observation(game, number):
    configuration, view = positions(game)[number]
    return read_position(configuration, copy_of(view)).tobytes()


def copy_of(view):
    return type(view).FromString(view.SerializeToString())


def paths_in(descriptor):
    for field in descriptor.fields:
        if field.message_type:
            yield from ((field, *rest) for rest in paths_in(field.message_type))
        else:
            yield (field,)


ONLY_FOR_THE_ADVISOR = {
    *("FortunePlayer.scrolls", "FortunePlayer.display_size", "FortuneView.discarded_dragons"),
    *("UnchartedZone.name", "UnchartedZone.chests_opened", "UnchartedView.hand_names"),
    *("UnchartedFigure.name", "UnchartedFigure.active", "UnchartedFigure.treasure_names"),
    "UnchartedView.played_names",
}
"""No true view has these to change. Each game's test_descriptions.py tries them."""
FIELDS = [
    (game, path)
    for game in SETUPS
    for path in paths_in(load_game(game).view_type.DESCRIPTOR)
    if path[-1].full_name.removeprefix("delve_arena.v1.") not in ONLY_FOR_THE_ADVISOR
]


def change(message, path, pick, step):
    """Gives a field another value. It is never 0, which on the wire is the same as leaving the field out."""
    for field in path[:-1]:
        message = getattr(message, field.name)
        if field.is_repeated:
            message = message[pick % len(message)] if message else message.add()
    field, old = path[-1], getattr(message, path[-1].name)
    if not field.is_repeated:
        new = {FieldDescriptor.TYPE_BOOL: True, FieldDescriptor.TYPE_FLOAT: old + step / 50}
        setattr(message, field.name, new.get(field.type, old + step or 1))
    elif old and pick % 3:
        old[pick % len(old)] += step
    else:
        old.append(step)


@pytest.mark.parametrize(
    ("game", "path"), FIELDS, ids=[".".join([game, *(field.name for field in path)]) for game, path in FIELDS]
)
@pytest.mark.slow
@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.integers(0, 10**6), st.integers(0, 99), st.integers(1, 3))
def test_a_changed_field_is_refused_or_changes_the_position(game, path, number, pick, step):
    number %= len(positions(game))
    configuration, view = positions(game)[number]
    change(changed := copy_of(view), path, pick, step)
    if changed == view:  # It was a flag that is already set.
        return
    before = true_observation(game, number)
    try:
        after = read_position(configuration, changed)
    except InputError:
        return
    assert after.tobytes() != before


def reverse_lists(message, ordered):
    for field, value in message.ListFields():
        if field.message_type:
            for item in value if field.is_repeated else [value]:
                reverse_lists(item, ordered)
        if field.is_repeated and field.name not in ordered:
            value.reverse()


@pytest.mark.slow
@pytest.mark.parametrize("game", SETUPS)
def test_every_true_view_is_accepted_with_its_sets_in_any_order(game):
    for configuration, view in positions(game)[::3]:
        reverse_lists(other := copy_of(view), {"players", "rows", "zones", "terrain", "recharge", "budgets"})
        observation = read_position(configuration, other)
        assert configuration.view(observation, view.mover) == view


@pytest.mark.slow
@pytest.mark.parametrize(("game", "example"), [("fortune", 1), ("uncharted", 2)])
def test_a_damaged_description_is_refused_or_can_be_played(game, example):
    configuration, dice = load_game(game).configure(), random.Random(0)
    fields = json.loads(doc_examples("advisor.md", "sh")[example].split("'")[1])["position"]
    del fields["@type"]
    if game == "fortune":
        fields["players"][0].pop("ready")
    written = ParseDict(fields, configuration.game.view_type())
    assert read_position(configuration, copy_of(written)).any()
    for _ in range(DAMAGED):
        view = copy_of(written)
        for _ in range(dice.randint(1, 3)):
            in_message(view, dice)
        with contextlib.suppress(InputError):
            assert configuration.kernel.legal_actions(read_position(configuration, view))


def read_fortune(**fields):
    configuration = load_game("fortune").configure()
    return read_position(configuration, ParseDict(fields, configuration.game.view_type()))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"players": [{"dragons": 2, "display": [1]}, {}]}, "players[0].dragons is 2, but the other fields"),
        ({"players": [{}, {"stairs": 3, "display": [1]}]}, "players[1].stairs is 3"),
        ({"players": [{}, {}], "deck_size": 5, "discards": [1]}, "deck_size is 5"),
        ({"players": [{}, {}], "card": {"id": 0}}, "card is {}"),
        ({"players": [{}, {}], "flee_chance": "NaN"}, "flee_chance is nan"),
    ],
)
def test_a_contradiction_is_named(fields, words):
    with pytest.raises(InputError, match=re.escape(words)):
        read_fortune(**fields)


def test_a_chance_may_be_rounded_and_what_follows_may_be_left_out():
    configuration, view = next(found for found in positions("fortune") if 0.05 < found[1].flee_chance < 0.95)
    brief = copy_of(view)
    brief.flee_chance, brief.deck_size = round(view.flee_chance, 2), 0
    for player in brief.players:
        player.dragons = player.stairs = 0
    assert configuration.view(read_position(configuration, brief), view.mover) == view
