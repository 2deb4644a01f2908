"""A position that is described by names, and by what its cards say."""

import copy
import json
import re

import pytest
from google.protobuf.json_format import ParseDict
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games import InputError, Playthrough, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.described import read_positions
from tests.support import doc_examples

UNCHARTED = load_game("uncharted")
USUAL = UNCHARTED.configure()


def by_names(view, box):
    """Returns a true view with no number of a card, of a kind or of a lock in it."""
    view = copy.deepcopy(view)
    for number, zone in enumerate(view.zones):
        shut = sum(lock.id in (33 + 2 * number, 34 + 2 * number) for lock in view.locks) if number else 0
        zone.chests_opened = list(zone.terrain).count(pb.UNCHARTED_TERRAIN_CHEST) - shut
        zone.name, zone.card = box.zone_cards[zone.card].name, 0
    for figure in view.figures:
        figure.name, figure.kind = box.profiles[figure.kind].name, 0
        figure.active = view.HasField("active") and figure.id == view.active
        figure.treasure_names.extend(box.treasures[each].name for each in figure.treasures)
        del figure.treasures[:]
    for lock in view.locks:
        lock.id = 0
        lock.ClearField("card")
    view.hand_names.extend(box.command_cards[card].name for card in view.hand)
    view.played_names.extend(box.command_cards[card].name for card in view.played)
    for field in ("active", "goal_card", "hand", "played", "seen", "discards"):
        view.ClearField(field)
    return view


@settings(max_examples=4, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(st.sampled_from([2, 1, 3]), st.integers(0, 2**32))
def test_every_position_can_be_given_by_names_and_has_the_same_choices(seats, seed):
    configuration = UNCHARTED.configure(seats)
    match, rng, kernel = Playthrough(configuration, seed), match_rng(seed), configuration.kernel
    box = UNCHARTED.components_message(configuration)
    while not match.over:
        if len(match.actions) % 9 == 0:
            described = by_names(match.view(match.mover), box)
            (observation,) = read_positions(configuration, copy.deepcopy(described), seed=seed)
            assert by_names(configuration.view(observation, match.mover), box) == described
            assert kernel.legal_actions(observation) == match.legal_actions()
        match.apply(kernel.playout_action(match.state, rng))


def completions(change):
    """Returns the completions of the position in the docs, after a change to its JSON."""
    position = json.loads(doc_examples("advisor.md", "sh")[-1].split("'")[1])["position"]
    del position["@type"]
    change(position)
    observations = read_positions(USUAL, ParseDict(position, pb.UnchartedView()), count=8)
    return [USUAL.view(each, USUAL.kernel.mover(each)) for each in observations]


def figure(number, **fields):
    return lambda position: position["figures"][number].update(fields)


def zone(**fields):
    return lambda position: position["zones"][1].update(fields)


def test_the_position_in_the_docs_is_completed_as_they_say():
    views = completions(lambda position: None)
    assert len({view.goal_card for view in views}) > 1
    for view in views:
        assert (view.phase, view.goal, view.chests_opened) == (
            pb.UNCHARTED_PHASE_MOVE,
            pb.UNCHARTED_GOAL_PLUNDER,
            0,
        )
        assert [each.id for each in (*view.figures, *view.bones)] == [0, 1, 2, 3, 6, 7, 8]
        assert [each.done for each in view.figures[:4]] == [True, False, True, False]
        assert [each.facing for each in view.figures[4:]] == [
            pb.UNCHARTED_FACING_SOUTH,
            pb.UNCHARTED_FACING_EAST,
        ]
    assert completions(zone(chests_opened=1))[0].chests_opened == 1


def overlords_turn(position, hand=("press on", "Interrupt")):
    del position["goal"], position["figures"][2]["active"]
    position.update(overlords_turn=True, hand_names=list(hand))


def test_the_overlord_names_his_hand_and_has_played_any_others():
    views = completions(overlords_turn)
    assert {(view.mover, view.commands > 0, tuple(view.hand), len(view.played)) for view in views} == {
        (1, True, (0, 6), 2)
    }
    assert len({tuple(view.played) for view in views}) > 1


def beside_the_door(position, **lock):
    position["figures"][2]["square"] = {"x": 0, "y": -5}
    position["locks"] = [{"squares": [{"x": 1, "y": -6}]} | lock] if lock else []


def test_a_lock_is_found_by_its_square_and_is_any_of_its_kind():
    views = completions(lambda position: beside_the_door(position, kind="UNCHARTED_LOCK_KIND_PLAIN"))
    assert {(view.locks[0].id, view.locks[0].kind) for view in views} == {(32, pb.UNCHARTED_LOCK_KIND_PLAIN)}
    assert len({view.locks[0].card for view in views}) > 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            figure(4, name="zombi"),
            "figures[4].name is 'zombi', which this game does not have. Did you mean 'zombie'?",
        ),
        (figure(4, kind=1), "figures[4].name is kind"),
        (figure(0, active=True), "figures[2].active is true, but another figure is active"),
        (figure(0, treasure_names=["flask"]), "figures[0].treasure_names[0]"),
        (figure(0, square={"x": 30}), "off the map, at x 30, y 0. Count east and south"),
        (zone(name="Gard room"), "Did you mean 'Guard room'?"),
        (zone(exit=0), "zones[1].exit is missing"),
        (zone(chests_opened=2), "zones[1].chests_opened must be from 0 to 1"),
        (lambda position: position["zones"].pop(0), "zones[0] must be the starting tile"),
        (lambda position: position.pop("goal"), "give goal or goal_card"),
        (lambda position: overlords_turn(position, hand=()), "must see 4 cards in hand or hand_names"),
        (beside_the_door, "needs its card or its kind, in locks. It is at x 0, y -6"),
        (
            lambda position: beside_the_door(position, squares=[{"x": 9}]),
            "Those are at (0, -6), (1, -6), (4, -5)",
        ),
        (
            lambda position: beside_the_door(position, kind=2, dice=9),
            "no Event card has the lock of locks[0]",
        ),
    ],
)
def test_an_impossible_description_is_refused_with_its_field(change, words):
    with pytest.raises(InputError, match=re.escape(words)):
        completions(change)
