"""Dice, damage, shooting, spells, feats and treasure."""

import pytest

from delve_games.uncharted.records import Ending, Happened, Phase
from tests.games.uncharted.scene import RELEASED, Scene

TREASURES = {treasure["name"]: number for number, treasure in enumerate(RELEASED["treasures"])}


def dice(scene, choice):
    """Returns the dice and armour that an action promises, having checked that they are what is rolled."""
    (promised,) = scene.details(choice).attacks
    rolled = scene.play(choice).events_of(Happened.ATTACK)[-1]
    numbers = promised.attack_dice, promised.defence_dice, promised.armour
    assert numbers == (len(rolled.attack_roll), len(rolled.defence_roll), rolled.armour)
    return numbers


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        pytest.param(". B> t< . / . . . .", (5, 5, 3), id="plain"),
        pytest.param(". B>3 t< . / . . . .", (4, 5, 3), id="injured"),
        pytest.param(". B>2 t< . / . . . .", (5, 5, 3), id="wounded but not injured"),
        pytest.param(". B> t< . / . g^ . .", (4, 5, 3), id="in two fronts"),
        pytest.param(". B> t< . / . gv . .", (5, 5, 3), id="beside two but in one front"),
        pytest.param(". B> t> . / . . . .", (5, 4, 3), id="from the rear"),
        pytest.param(". B< t< D< / . . . .", (5, 4, 3), id="the attacker turns to outnumber"),
        pytest.param(". B> t> D< / . . . .", (5, 3, 3), id="outnumbered and from the rear"),
        pytest.param(". W>3 s> D< / . . . .", (2, 2, 2), id="never fewer than two"),
    ],
)
def test_dice_are_lost_for_injury_numbers_and_the_rear(drawing, expected):
    assert dice(Scene(drawing, active=drawing[2]), "fight minion a") == expected


def test_the_chance_of_an_attack_is_that_of_doing_harm():
    scene = Scene(". W> s< . / . . . .", active="W")
    assert scene.details("fight minion a").attacks[0].chance == pytest.approx(246 / 1296)


@pytest.mark.parametrize(
    ("minion", "hits", "stands", "piles"),
    [("s", 1, True, 0), ("s", 2, False, 1), ("s", 3, False, 0), ("z", 2, True, 0), ("z", 3, False, 0)],
)
def test_a_minion_keeps_no_wounds_and_falls_as_its_line_says(minion, hits, stands, piles):
    after = Scene(f". B> {minion}< D< / . . . .", active="B").lucky("fight minion a", hits=hits)
    assert (after.figure("a") is not None, len(after.view().bones)) == (stands, piles)
    assert after.view().enemies_felled == (not stands)
    assert not any(figure.wounds for figure in after.view().figures)


def test_a_boss_takes_one_wound_an_attack_and_dies_at_five():
    assert Scene(". B> R< D< / . . . .", active="B").lucky("fight boss X", hits=3).figure("X").wounds == 1
    assert Scene(". B> R<4 D< / . . . .", active="B").lucky("fight boss X", hits=1).figure("X") is None


def test_a_fifth_wound_cripples_a_hero_and_the_overlord_wins():
    after = Scene(". B>4 t< . / . . . .", active="a").lucky("fight Barbarian", hits=3)
    assert (after.view().ending, after.figure("B").wounds) == (Ending.CRIPPLED, 5)
    assert after.kernel.outcome(after.state)[0] == [0, 1]


@pytest.mark.parametrize(
    ("drawing", "can_shoot"),
    [
        pytest.param("E> . . . . . . . s< . / . . . . . . . . . .", True, id="at long range"),
        pytest.param("E> . . . . . . . . s< / . . . . . . . . . .", False, id="beyond it"),
        pytest.param("E> . = . s< / . . . . .", False, id="past furniture"),
        pytest.param("E> . D> . s< / . . . . .", False, id="past a friend"),
        pytest.param("E> . % . s< / . . . . .", True, id="over bones"),
        pytest.param(". E> = . / . . . s<", True, id="grazing one corner"),
        pytest.param("E> . . . s< / g^ . . . .", False, id="from a front"),
        pytest.param("E> . . . s< / gv . . . .", True, id="from a rear"),
    ],
)
def test_shooting_needs_range_a_clear_line_and_no_enemys_front(drawing, can_shoot):
    target = "b" if "%" in drawing else "a"
    assert (f"shoot at minion {target}" in Scene(drawing, active="E").labels()) == can_shoot


def test_a_shot_rolls_its_own_dice_and_counts_the_rear():
    assert dice(Scene("E> . . t> / . . . .", active="E"), "shoot at minion a") == (4, 4, 3)


def test_an_action_is_one_major_spell_or_two_different_minor_ones():
    scene = Scene("W> . . t< / D>1 . . .", active="W")
    assert next(scene.futures("cast Fire Bolt on minion a")).view().active != scene.id_of("W")
    scene.play("cast Mend on Dwarf")
    assert scene.view().phase == Phase.SECOND_SPELL
    spells = {label.split(" on ")[0] for label in scene.labels()}
    assert spells == {"pass", "cast Spark", "cast Stone Skin", "cast Quicken"}
    assert not scene.reach()
    assert scene.play("cast Quicken on Dwarf").view().active == scene.id_of("D")


def test_a_spell_sits_out_its_recharge():
    scene = Scene("W> . . t< / . . . .", active="W", options={"commands": [0, 0, 0]})
    scene = scene.lucky("cast Fire Bolt on minion a", hits=0)
    assert not scene.labels("cast Fire Bolt")
    assert scene.play("pass", "pass").labels("cast Fire Bolt")


def test_healing_is_offered_only_for_the_wounded():
    scene = Scene("W> . D<2 / . . B^", active="W")
    assert scene.labels("cast Mend") == {"cast Mend on Dwarf"}
    assert scene.play("cast Mend on Dwarf").figure("D").wounds == 1


def test_armour_lasts_through_the_overlords_turn():
    scene = Scene("W> g< . / . . .", active="W").play("cast Stone Skin on Wizard", "pass")
    assert dice(scene.play("give minion a the turn"), "fight Wizard")[2] == 2
    assert (scene.view().round, scene.figure("W").armour) == (2, 1)


def test_haste_lasts_for_one_move():
    scene = Scene("D> . . . . . . . . . / W> . . . . . . . . .", active="W")
    scene.play("cast Quicken on Dwarf", "pass")
    assert (9, 0) in scene.reach()
    assert scene.play((9, 0)).figure("D").move == 6


def test_haste_on_oneself_waits_for_the_next_turn():
    assert Scene("W> . / . .", active="W").play("cast Quicken on Wizard", "pass").figure("W").move == 9


def test_a_boss_casts_too():
    scene = Scene("B> . . N< / . . . .", active="X").play(
        "cast Mire on Barbarian", "cast Terror on Barbarian"
    )
    assert (scene.figure("B").move, scene.figure("B").dice_bonus) == (4, -1)


def test_a_feat_takes_the_whole_turn_and_is_used_once():
    scene = Scene("t> B^ t< . / . . . t<", active="B", options={"commands": [0, 0, 0]})
    assert "use the feat" not in next(scene.futures((1, 1))).labels()
    assert len(scene.details("use the feat").attacks) == 2
    after = scene.lucky("use the feat", hits=0)
    assert [event.target for event in after.events_of(Happened.ATTACK)] == [
        scene.id_of("a"),
        scene.id_of("b"),
    ]
    assert after.view().round == 2
    assert "use the feat" not in after.labels()


def test_a_treasure_costs_no_action_and_is_used_up():
    held = {"B": {"treasures": [TREASURES["strength tonic"]]}}
    scene = Scene(". B> t< / . . .", active="B", figures=held).play("use the strength tonic on Barbarian")
    assert scene.reach()
    assert not scene.labels("use the strength")
    assert dice(scene, "fight minion a")[0] == 7
    assert scene.figure("B").dice_bonus == 0
