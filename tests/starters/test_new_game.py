"""`delve games new`. The examples of docs/adding-a-game.md check and play both kinds."""

import random

import pytest

from delve_games import InputError, Playthrough, load_game
from delve_starters import new_game
from delve_tournament import run_tournament
from tests.support import delve


def test_the_command_writes_one_short_file_and_says_what_to_do_next(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "games check ./mine" in delve("games", "new", "mine").stdout
    (file,) = (tmp_path / "mine").iterdir()
    assert len(file.read_text().splitlines()) < 60
    assert load_game("./mine").name == "mine"


@pytest.mark.parametrize("compiled", [False, True])
def test_a_new_game_is_played_until_one_seat_has_fifty(tmp_path, compiled):
    game, dice = load_game(new_game(tmp_path / "fastgame", compiled=compiled).parent), random.Random(1)
    assert game.is_compiled == compiled
    for seats in game.seat_counts:
        match = Playthrough(game.configure(seats), seats)
        while not match.over:
            match.apply(dice.choice(match.legal_actions()))
        payoffs, points = match.configuration.logic.outcome(match.state)
        assert [score >= 50 for score in points] == [payoff == 1 for payoff in payoffs]
        assert payoffs.count(1) == 1


@pytest.mark.slow
def test_greedy_beats_random_at_the_new_game_since_it_anchors_a_league(tmp_path):
    game = new_game(tmp_path / "mine").parent
    settings = {"rounds": 30, "seed": 1, "workers": 1, "move_time": 60, "out": tmp_path / "run"}
    best = run_tournament(["greedy", "random"], game=game, **settings).standings[0]
    assert (best.bot, best.score > 0.6) == ("greedy", True)


def test_a_game_is_never_written_over_another(tmp_path):
    (tmp_path / "game.py").write_text("mine")
    with pytest.raises(InputError, match=r"not empty. Name a new folder, such as .*mygame"):
        new_game(tmp_path)
    assert (tmp_path / "game.py").read_text() == "mine"
