"""Who won, and why a match ended."""

import pytest

from delve_games import Game, Playthrough, load_game
from delve_games.prompts import Decision
from delve_games.results import Departure, Forfeit, winners
from delve_games.verdicts import reason, verdict

NAMES = ("Ada", "Bo", "Cy")


@pytest.mark.parametrize(
    ("sides", "ranks", "points", "sentence"),
    [
        ((0, 1), (2, 1), (30, 31), "Bo wins."),
        ((0, 1), (1, 2), (0, 0), "Ada wins."),
        ((0, 1, 2), (1, 3, 1), (9, 2, 9), "Ada and Cy share first place."),
        ((0, 0, 1), (1, 1, 3), (1, 1, 0), "Ada and Bo win."),
        ((0,), (1,), (0,), "Ada loses."),
        ((0, 0), (1, 1), (0, 0), "Ada and Bo lose."),
        ((0, 0), (1, 2), (0, 0), "Ada and Bo lose."),
        ((0, 0), (1, 2), (1, 1), "Ada wins."),
    ],
)
def test_a_beaten_party_has_no_winner_although_it_ranks_first(sides, ranks, points, sentence):
    assert verdict(sides, NAMES[: len(sides)], winners(sides, ranks, points)) == sentence


def test_a_walkover_is_explained_by_who_left():
    configuration = load_game("fortune").configure(3)
    left = [Departure(0, 2, Forfeit.TIMEOUT), Departure(0, 0, Forfeit.RESIGNED)]
    state = Playthrough(configuration, 0).state
    assert reason(configuration, state, NAMES, left) == "Cy ran out of time and Ada resigned."


def test_a_game_with_no_words_of_its_own_is_played_by_its_labels(tiny):
    configuration = tiny.configure()
    prompt = Game.prompt(tiny, configuration, Decision(0, None, None, {0: None, 1: None}, NAMES))
    assert (prompt.question, [choice.title for choice in prompt.choices]) == ("Your move", ["Fold", "Stay"])
