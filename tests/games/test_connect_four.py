"""Connect Four's rules and board. The example in plain Python is a second opinion on the rules."""

import itertools
import json
import math
import random
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_bots.builtin import built_in
from delve_games import Playthrough, game_names, load_game
from delve_games.connect_four.state import HEIGHT
from delve_games.registry import usual_game_names
from tests.support import ROOT, doc_examples

DRAW = "121212212121343434434343565656656565777777"


def played(columns, game="connect_four"):
    match = Playthrough(load_game(game).configure(), 0)
    for column in columns:
        match.apply(int(column) - 1)
    return match


def test_it_is_installed_but_is_played_only_when_it_is_named():
    assert game_names()[0] == "fortune"
    assert set(game_names()) - set(usual_game_names()) == {"connect_four"}


@pytest.mark.parametrize(
    ("columns", "payoffs"),
    [
        ("1212121", [1, 0]),
        ("14152617", [0, 1]),
        ("1122443", [1, 0]),
        ("12233434474", [1, 0]),
        ("76655454414", [1, 0]),
        (DRAW, [0.5, 0.5]),
    ],
    ids=["up", "across", "into a gap", "rising", "falling", "a full board"],
)
def test_a_match_ends_with_its_last_disc(columns, payoffs):
    match = played(columns)
    assert match.over
    assert match.configuration.logic.outcome(match.state)[0] == payoffs


def test_no_line_runs_from_the_top_of_one_column_into_the_next():
    match = played("2111" + "171" + "71")  # X has the top two places of column 1, and the foot of column 2.
    match.apply(6)
    match.apply(1)
    assert not match.over
    assert match.legal_actions() == [1, 2, 3, 4, 5, 6]


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.randoms(use_true_random=True))
def test_the_compiled_rules_agree_with_those_in_plain_python(dice):
    compiled, plain = played(""), played("", ROOT / "examples" / "plain_connect_four")
    while not compiled.over:
        assert (compiled.mover, compiled.legal_actions()) == (plain.mover, plain.legal_actions())
        action = dice.choice(plain.legal_actions())
        assert compiled.apply(action) == plain.apply(action)
    assert plain.over
    assert compiled.view().text == plain.view().text
    assert compiled.configuration.logic.outcome(compiled.state) == plain.configuration.logic.outcome(
        plain.state
    )


def test_the_board_is_drawn_as_text_as_json_and_as_a_picture_with_columns_to_click():
    view = played("445").view(with_picture=True)
    assert view.text.splitlines()[-3:] == [". . . O . . .", ". . . X X . .", "1 2 3 4 5 6 7"]
    assert view.json == doc_examples("adding-a-game.md", "json")[0].strip()
    assert json.loads(played("44556").view().json)["threats"] == [[14, 42], []]
    shapes = list(ElementTree.fromstring(view.picture))
    assert [shape.get("data-action") for shape in shapes if shape.tag.endswith("rect")] == list("0123456")
    discs = {
        (s.get("cx"), s.get("cy")): s.get("fill") for s in shapes if s.get("fill") in ("crimson", "gold")
    }
    assert discs == {("3.5", "5.5"): "crimson", ("3.5", "4.5"): "gold", ("4.5", "5.5"): "crimson"}


def test_each_seat_is_told_its_discs():
    views = [played("").view(seat, with_picture=True) for seat in range(2)]
    assert [view.text.splitlines()[-1] for view in views] == ["You play X.", "You play O."]
    assert ["".join(ElementTree.fromstring(view.picture).itertext()) for view in views] == [
        "You play red",
        "You play yellow",
    ]


def test_a_copy_in_a_folder_is_a_game_of_its_own(tmp_path):
    for name in ("game.py", "state.py", "rules.py"):
        shutil.copy(ROOT / "games" / "delve_games" / "connect_four" / name, tmp_path)
    copy = load_game(tmp_path)
    assert (copy.name, copy.functions().apply.__name__) == ("my_connect_four", "apply")


@pytest.mark.slow
def test_the_shipped_network_beats_a_search_that_has_none():
    bots = [("learned", {"sims": 200}), ("mcts", {"sims": 200})]
    configuration, score = played("").configuration, 0.0
    policies = [built_in(*bot).policy(configuration) for bot in bots]
    for first, seat in itertools.product("1234567", range(2)):
        match = played(first)
        while not match.over:
            match.apply(policies[match.mover != seat].choose(match.state, len(match.actions), math.inf))
        score += configuration.logic.outcome(match.state)[0][seat]
    assert score >= 10


def level(name):
    policy = built_in(name, {}).policy(played("").configuration)
    return lambda match, dice: policy.choose(match.state, dice.getrandbits(31), math.inf)


def beginner(match, dice):
    """It completes its own line of three, or else blocks one, or else plays at random."""
    state = match.configuration.game.state_type.over(match.state)
    for seat in (match.mover, 1 - match.mover):
        if places := int(state.threats[seat] & state.playable):
            return (places.bit_length() - 1) // HEIGHT
    return dice.choice(match.legal_actions())


def score_of(*players, matches=100):
    configuration, dice, score = played("").configuration, random.Random(1), 0.0
    for number in range(matches):
        match, seat = Playthrough(configuration, 0), number % 2
        while not match.over:
            match.apply(players[match.mover != seat](match, dice))
        score += configuration.logic.outcome(match.state)[0][seat]
    return score / matches


@pytest.mark.slow
def test_a_beginner_is_a_match_for_easy_and_each_level_beats_the_one_below():
    easy, normal, hard = map(level, ("easy", "normal", "hard"))
    assert 0.4 < score_of(beginner, easy) < 0.75
    assert score_of(normal, easy) > 0.65
    assert score_of(hard, normal) > 0.65
