"""The conformance suite on every installed game, at every seat count and a spread of options."""

import random

import pytest

from delve_games import Playthrough, game_names, load_game
from delve_games.conformance import check_game
from delve_games.conformance.compiled_secrets import edge_of_memory
from delve_games.conformance.setups import setups
from tests.games.plain.samples import HIGH_CARD
from tests.games.tiny.registration import tiny_installed

pytestmark = pytest.mark.usefixtures("tiny")

with tiny_installed():
    NAMES = game_names()
LARGE = ["fortune", "uncharted"]
WITH_CHANCE = ["fortune", "tiny", "uncharted"]
SKIPPED = {
    "connect_four": ["the game has no secrets", "the game has no chance"],
    "fortune": ["the game has no secrets"],
}


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in LARGE else name for name in NAMES]
)
def test_a_game_passes_every_check_that_applies_to_it(name):
    assert load_game(name).name == name
    results = check_game(load_game(name), matches=3)
    assert [result.message for result in results if result.status != "passed"] == SKIPPED.get(name, [])


def test_a_plain_game_with_secrets_passes():
    results = check_game(load_game(HIGH_CARD), matches=3)
    assert [result.message for result in results if result.status != "passed"] == ["the game has neither"]


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_CHANCE)
def test_the_set_ups_vary_and_no_message_is_empty(name):
    game = load_game(name)
    assert len(setups(game)) > len(game.seat_counts)
    match, dice = Playthrough(configuration := game.configure(), 1), random.Random(1)
    events = match.opening_events
    while not match.over:
        events += match.apply(dice.choice(match.legal_actions()))
    assert all(game.event_message(configuration, event).ByteSize() for event in events)
    assert game.components_message(configuration).ByteSize()


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_CHANCE)
def test_remembering_earlier_matches_helps_with_repeated_seeds_and_not_with_fresh_ones(name):
    configuration, dice = load_game(name).configure(), random.Random(0)
    fresh = [dice.getrandbits(128) for _ in range(200)]
    assert sum(edge_of_memory(configuration, fresh)) < 25
    assert sum(edge_of_memory(configuration, fresh[:100] * 2)) > 75
