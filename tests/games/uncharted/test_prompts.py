"""Decisions, effects and endings in a player's words."""

import itertools

import pytest

from delve_games.compiled.kernel import match_rng
from delve_games.conformance.trial import Trial
from delve_games.uncharted import actions
from delve_games.uncharted.records import MAX_HEROES, Happened, Phase
from tests.games.uncharted.scene import NAMES, NOT_ON_THE_MAP, UNCHARTED, Scene, configure


def test_an_attack_names_its_target_and_its_odds_and_comes_first():
    scene = Scene("B> s< . / . . .", active="B")
    prompt, chance = scene.prompt(), scene.details("fight minion a").attacks[0].chance
    fight = scene.offered()["Fight skeleton warrior a"]
    assert prompt.question == "Barbarian: move, or act from here?"
    assert (fight.note, fight.risk) == (f"{chance:.0%} to fell: 5 dice against 2, armour 2", "")
    assert prompt.name_of(fight.action) == "Barbarian: fight skeleton warrior a"
    assert [choice.title for choice in prompt.choices[:2]] == ["Open the door", fight.title]
    assert prompt.choices[-1].title == "End the turn"


def test_a_move_gives_its_free_strikes_and_trap_counters_as_its_risk():
    scene = Scene(". . # # / s> B< ? .", active="B")
    chance = scene.details((3, 1)).attacks[0].chance
    assert scene.offered()["Move 2 east"].risk == (
        f"A free strike by skeleton warrior a: {chance:.0%} to wound Barbarian; "
        "steps on 1 trap counter, which may be live"
    )
    assert scene.prompt().advice == "Any move brings a free strike by skeleton warrior a."
    assert not any(choice.risk for choice in Scene(". . / B> .", active="B").prompt().choices)


def test_only_the_moves_with_a_purpose_are_listed():
    choices = Scene(". . . $ / . . . . / B> . . .", active="B").prompt().choices
    listed = {
        choice.title for choice in choices if choice.title.startswith("Move") and not choice.on_board_only
    }
    assert listed == {"Move to the door", "Move to the chest"}


def test_a_feat_and_a_treasure_say_what_they_do():
    offered = Scene("B>1 s< / D> .", active="B", figures={"B": {"treasures": [0]}}).offered()
    assert offered["Use the feat Whirlwind"].note.startswith(
        "Once a game, as the whole turn: attacks with 7 dice, range 1, on all in range; "
    )
    draught = offered["Use the healing draught on Barbarian"]
    assert draught.group == "Use the healing draught"
    assert draught.note == "Heals 2 wounds, range 1; used up, but takes no action"


def test_a_hero_who_is_boxed_in_is_marked_in_the_view_and_in_the_words():
    scene = Scene("B> D> . / E> W> .")
    assert [scene.figure(mark).boxed_in for mark in "BD"] == [True, False]
    assert [scene.offered()[name].note.startswith("Boxed in") for name in ("Barbarian", "Dwarf")] == [
        True,
        False,
    ]
    assert scene.play("give Barbarian the turn").prompt().advice.startswith("Barbarian is boxed in")


def test_a_move_and_an_attack_are_offered_as_one_by_the_square_with_the_best_odds():
    scene = Scene(". . . . . / B> . . s< . / . . . . .", active="B")
    (combination,) = scene.prompt().combinations
    assert combination.title == "Move and fight skeleton warrior a"
    by_move = {
        move: next(scene.futures(square)).details("fight minion a").attacks[0].chance
        for square, move in scene.choices().items()
        if isinstance(square, tuple) and scene.id_of("a") in scene.details(square).beside
    }
    assert (
        combination.second_details.attacks[0].chance
        == by_move[combination.first_action]
        == max(by_move.values())
    )
    assert not Scene("B> s< / . .", active="B").prompt().combinations


def test_bones_are_named_by_where_they_lie():
    scene = Scene("B> . % / . . .", phase=Phase.COMMAND, commands=1)
    assert "Raise a skeleton warrior from the bones 2 east of Barbarian" in scene.offered()


@pytest.mark.parametrize(("seats", "seed"), [(1, 0), (2, 1), (3, 2)])
def test_through_a_match_the_words_and_marks_agree_with_the_rules(seats, seed):
    configuration, combined = configure(seats), 0
    kernel = configuration.kernel
    for match in itertools.takewhile(lambda match: not match.over, Trial(configuration).play(seed, 0.2)):
        prompt = configuration.prompt(match.state, NAMES)
        view = configuration.view(match.state)
        for each in (*prompt.choices, *prompt.combinations):
            assert not NOT_ON_THE_MAP.search(f"{each.title}. {each.note}. {each.risk}.")
        if view.phase == Phase.MOVE and view.active < MAX_HEROES and view.figures[view.active].move:
            can_move = any(action >= actions.MOVE for action in kernel.legal_actions(match.state))
            assert view.figures[view.active].boxed_in != can_move
        for combination in (each for each in prompt.combinations if not each.risk):
            kernel.apply(after := match.state.copy(), combination.first_action, match_rng(0))
            if kernel.mover(after) == view.mover and configuration.view(after).phase == Phase.ACT:
                assert combination.second_action in kernel.legal_actions(after)
                assert configuration.details(after, combination.second_action) == combination.second_details
                combined += 1
    assert combined


@pytest.mark.parametrize(
    ("bonus", "line"),
    [(0, "Dwarf gains 2 armour."), (1, "Dwarf gains 1 armour."), (2, "Dwarf has the most armour already.")],
)
def test_the_log_reports_only_the_armour_that_the_limit_allows(bonus, line):
    scene = Scene("D> . / . .", active="D", figures={"D": {"armour_bonus": bonus}})
    assert scene.figure("D").armour == 3 + bonus
    assert ("armour stops at 5" in scene.offered()["Use the feat Shield Wall"].note) == (bonus > 0)
    assert line in scene.play("use the feat").story()


def test_the_log_reports_only_the_squares_that_the_limit_allows():
    scene = Scene("B> . / . .", active="B", figures={"B": {"treasures": [3], "move_bonus": 2}})
    before = scene.figure("B").move
    (gain,) = scene.play("use the swiftness tonic on Barbarian").events_of(Happened.AFFECT)
    assert gain.count == scene.figure("B").move - before < 3


def test_each_ending_has_its_reason():
    def reason(scene):
        return UNCHARTED.reason(scene.configuration, scene.view())

    timer = Scene("B> . / . .", seats=1, active="B", left=0, goal="kill_boss").play("pass")
    assert reason(timer) == "Time ran out after 9 rounds, before the heroes could kill a boss."
    crippled = Scene("B>4 s< / . .", active="a").lucky("fight Barbarian", hits=1)
    assert reason(crippled) == "Barbarian was crippled by 5 wounds."
    won = Scene("B> K<4 / . .", active="B", goal="kill_boss").lucky("fight boss X", hits=1)
    assert reason(won) == "The heroes met their goal: kill a boss."


@pytest.mark.parametrize(
    ("position", "secret_pass"),
    [
        ({"phase": Phase.INTERRUPT, "done": "B", "hand": ["Interrupt"]}, actions.PASS),
        ({"phase": Phase.INTERRUPT, "done": "B", "hand": ["Onslaught"]}, actions.PASS),
        ({"phase": Phase.COMMAND, "commands": 0, "hand": ["Onslaught"]}, actions.PASS),
        ({"phase": Phase.COMMAND, "commands": 1, "hand": ["Onslaught"]}, None),
        ({"active": "B"}, None),
    ],
)
def test_a_pass_is_secret_when_only_the_hand_could_offer_more(position, secret_pass):
    scene = Scene("B> D> s< / . . .", **position)
    assert UNCHARTED.secret_pass(scene.configuration, scene.state) == secret_pass
