"""A position that is described by counts and by a card's contents."""

import copy
import re

import pytest
from google.protobuf.json_format import ParseDict
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from delve_arena.v1.fortune_pb2 import FortuneView
from delve_games import InputError, Playthrough, load_game
from delve_games.compiled.kernel import match_rng
from delve_games.described import read_positions

FORTUNE = load_game("fortune")
CARDS = FORTUNE.own_components.cards
PLAIN, WITH_SCROLLS = FORTUNE.configure(), FORTUNE.configure(4, {"scrolls": True})


def completions(fields, configuration=PLAIN):
    view = ParseDict({"players": [{}] * configuration.seats} | fields, FortuneView())
    return [configuration.view(each) for each in read_positions(configuration, view, count=12)]


def by_counts(view, has_scrolls, has_sizes):
    """Returns a true view with no card's id in it."""
    view = copy.deepcopy(view)
    for player in view.players:
        player.scrolls = has_scrolls * sum(CARDS[card].scroll for card in player.display)
        if has_sizes:
            player.display_size = len(player.display)
        del player.display[:]
    view.discarded_dragons = sum(bool(CARDS[card].dragon) for card in view.discards)
    del view.discards[:]
    view.flee_chance = 0
    if view.HasField("card"):
        depth = view.players[view.mover].depth
        view.card.id = 0
        del view.card.rows[depth:], view.card.rows[: depth - 1]
    return view


@settings(max_examples=6, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(st.sampled_from([WITH_SCROLLS, PLAIN]), st.booleans(), st.integers(0, 2**32))
def test_every_position_can_be_given_by_counts_and_each_completion_has_those_counts(
    configuration, has_sizes, seed
):
    match, rng, kernel = Playthrough(configuration, seed), match_rng(seed), configuration.kernel
    has_scrolls = configuration.options.scrolls
    while not match.over:
        if len(match.actions) % 11 == 0 and match.view().deck_size:
            described = by_counts(true := match.view(), has_scrolls, has_sizes)
            for observation in read_positions(configuration, copy.deepcopy(described), count=2, seed=seed):
                assert by_counts(configuration.view(observation), has_scrolls, has_sizes) == described
                legal = kernel.legal_actions(observation)
                assert len(legal) == len(match.legal_actions())
                assert legal == match.legal_actions() or true.phase == FortuneView.PHASE_SCROLL
        match.apply(kernel.playout_action(match.state, rng))


def test_two_dragons_are_any_two_and_a_seed_repeats_them():
    views = completions(fields := {"players": [{"dragons": 2}, {}]})
    assert all([bool(CARDS[card].dragon) for card in view.players[0].display] == [True] * 2 for view in views)
    assert len({tuple(view.players[0].display) for view in views}) > 6
    assert views == completions(fields)


@pytest.mark.parametrize("said", [{"card": {"rows": [{"chests": 2}]}}, {"remaining": {"chests": 2}}])
def test_a_card_with_two_chests_is_any_that_has_them_at_that_depth(said):
    views = completions({"players": [{"depth": 3}, {}]} | said)
    assert {(view.phase, view.card.rows[2].chests, view.remaining.chests) for view in views} == {
        (FortuneView.PHASE_CHESTS, 2, 2)
    }
    assert len({view.card.id for view in views}) > 1


def test_a_row_is_the_whole_row_where_a_card_has_just_that():
    views = completions({"card": {"rows": [{"goblins": 1}]}})
    assert {(view.phase, CARDS[view.card.id].rows[0]) for view in views} == {(FortuneView.PHASE_FIGHT, "G")}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"players": [{}, {"dragons": 17}]}, "no cards that are left give players[1] dragons 17"),
        ({"players": [{"dragons": 3}, {}]}, "would have been fought. Count no beaten one"),
        ({"players": [{"stairs": 5, "display_size": 1}, {}]}, "and display_size 1. Correct those counts"),
        ({"players": [{"display": [1], "display_size": 2}, {}]}, "players[0].display_size is 2"),
        ({"players": [{"scrolls": 1}, {}]}, "Give the option scrolls"),
        (
            {"card": {"rows": [{"chests": 2}]}},
            "at depth 1 in PHASE_CHESTS. Check those, and players[0].depth",
        ),
        ({"card": {"rows": [{"chests": 1}] * 2}, "phase": "PHASE_CHESTS"}, "card.rows must hold the row"),
        ({"card": {"kind": "KIND_DRAGON"}}, "Give card.weakness"),
        ({"card": {"weakness": "FORTUNE_COMPANION_MAGE"}}, "Count all in players[0].dragons"),
        ({"phase": "PHASE_FIGHT"}, "Give the monsters"),
        ({"deck_size": 90}, "deck_size is 90, but the displays and discarded_dragons leave 0 to 80"),
        ({"discarded_dragons": 17}, "discarded_dragons is 17, but the displays leave 16"),
        ({"discarded_dragons": 1, "discards": [1]}, "discarded_dragons is 1, but the cards make it 0"),
    ],
)
def test_an_impossible_description_is_refused_with_its_field(fields, words):
    with pytest.raises(InputError, match=re.escape(words)):
        completions(fields)
