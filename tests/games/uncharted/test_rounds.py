"""The round, the Overlord's commands and cards, the seats, and the Invisible Overlord."""

import pytest

from delve_games.buffers import SPECTATOR
from delve_games.playthrough import may_see
from delve_games.uncharted.records import Ending, Happened, Phase
from tests.games.uncharted.scene import UNCHARTED, Scene, configure

PARTY = "B> . . . . g< / D> . . . . g< / E> W> . . . g<"


def commanding(drawing=PARTY, **position):
    return Scene(drawing, **{"phase": Phase.COMMAND, "commands": 2, **position})


def test_the_heroes_go_once_each_in_any_order_and_then_the_overlord():
    scene = Scene(PARTY).play("give Elf the turn", "pass")
    assert scene.labels() == {f"give {hero} the turn" for hero in ("Barbarian", "Dwarf", "Wizard")}
    scene.play("give Wizard the turn", "pass", "give Barbarian the turn", "pass", "pass")
    assert (scene.mover, scene.view().phase, scene.view().commands) == (1, Phase.COMMAND, 2)


def test_a_command_gives_a_figure_its_one_turn_and_he_then_draws_a_card():
    scene = commanding().play("give minion b the turn", "pass")
    assert scene.labels() == {"pass", "give minion a the turn", "give minion c the turn"}
    scene.play("give minion a the turn", "pass")
    assert (scene.view().round, len(scene.view(1).hand)) == (2, 1)


def test_he_plays_one_card_a_turn():
    scene = commanding(hand=["Onslaught", "Press On", "Interrupt"])
    assert scene.labels("play") == {"play Onslaught", "play Press On"}
    assert scene.play("play Onslaught").view().commands == 5
    assert not scene.labels("play")


def test_a_hindrance_lasts_until_the_heros_turn_is_over():
    scene = commanding(hand=["Grasping Hands"]).play("play Grasping Hands on Dwarf", "pass")
    assert scene.figure("D").move == 3
    assert scene.play("give Dwarf the turn", "pass").figure("D").move == 6


def test_raising_takes_a_command_and_the_raised_figure_waits_a_turn():
    scene = commanding("B> . . % / D> . . g<", hand=["Interrupt"]).play("raise a revenant from bones a")
    assert (scene.view().commands, scene.view().bones[:]) == (1, [])
    assert scene.labels("give") == {"give minion b the turn"}
    scene.play("pass", "give Dwarf the turn", "pass")
    assert scene.labels("give") == {"give minion b the turn"}
    assert "give minion a the turn" in scene.play("pass", "pass").labels()


def test_a_raising_card_saves_the_commands():
    scene = commanding("B> . . % / . . . %", hand=["Restless Dead"])
    assert scene.play("play Restless Dead", "raise a revenant from bones b").view().commands == 2


def test_nothing_rises_from_under_a_figure():
    scene = commanding("B> . % g< / . . . .").play("give minion b the turn", (2, 0))
    assert not scene.events_of(Happened.RAISE)
    assert scene.view().round == 2


def test_raise_limits_count_those_that_stand():
    scene = commanding("B> . % r< r< a< / . . s< s< s< a<")
    assert scene.labels("raise") == {"raise a skeleton warrior from bones a"}


def test_the_level_cap_holds_for_raising():
    scene = commanding("B> . . % / . . . .", options={"level_caps": True})
    assert scene.labels("raise") == {
        f"raise a skeleton {kind} from bones a" for kind in ("warrior", "archer")
    }


def test_an_interrupt_gives_one_figure_a_turn_between_two_heroes():
    scene = Scene(PARTY, active="B", hand=["Interrupt", "Interrupt"]).play("pass")
    scene.play("give minion a the turn", (3, 0))
    assert (scene.mover, scene.view().phase, scene.view().hand_size) == (0, Phase.HERO, 1)
    assert not scene.figure("a").done


def test_he_is_asked_to_interrupt_whatever_he_holds():
    armed, unarmed = (Scene(PARTY, active="B", hand=[card]) for card in ("Interrupt", "Press On"))
    for scene in (armed, unarmed):
        assert (scene.play("pass").mover, scene.view().phase) == (1, Phase.INTERRUPT)
        assert not scene.view().hand
    assert unarmed.labels() == {"pass"}


def test_only_he_hears_which_card_he_draws():
    (event,) = (event for event in commanding().play("pass").events if event.kind == Happened.DRAW)
    assert [may_see(event, viewer) for viewer in (0, 1, SPECTATOR)] == [False, True, False]


def test_the_overlord_wins_when_the_last_round_ends():
    assert commanding(left=1).play("pass").view().round == 9
    assert commanding(left=0).play("pass").view().ending == Ending.TIMER


def test_shared_heroes_are_dealt_round_the_seats_and_any_may_go_first():
    scene = Scene(PARTY, seats=4)
    assert scene.mover == 0
    assert scene.play("give Elf the turn").mover == 2
    assert scene.play("pass", "give Wizard the turn").mover == 0
    assert scene.play("pass", "give Barbarian the turn", "pass").mover == 1
    assert scene.play("pass").mover == 3


@pytest.mark.parametrize(
    ("seats", "options", "roles"),
    [(2, {}, "ho"), (5, {}, "hhhho"), (1, {}, "h"), (4, {"invisible_overlord": True}, "hhhh")],
)
def test_the_heroes_seats_come_first(seats, options, roles):
    configuration = configure(seats, options)
    assert "".join(role[0] for role in UNCHARTED.roles(configuration)) == roles
    assert configuration.sides == tuple(int(role == "o") for role in roles)


def solo_scene(drawing, tactic="attack", quarry="nearest", interrupt=False, **position):
    orders = [{"tactic": tactic, "quarry": quarry, "interrupt": interrupt}]
    return Scene(drawing, seats=1, components={"orders": orders}, **position)


@pytest.mark.parametrize(
    ("quarry", "hero"),
    [("wounded", "D"), ("weakest", "W"), ("spellcaster", "W"), ("nearest", "B"), ("foremost", "E")],
)
def test_the_invisible_overlord_goes_for_the_hero_that_its_order_names(quarry, hero):
    drawing = ". . . . . . E< / D>2 . . . . . . / . . . g> . B< . / . . . . . . . / W> . . . . . ."
    scene = solo_scene(drawing, quarry=quarry, active="B", done="DEW").play("pass")
    assert scene.events_of(Happened.ATTACK)[-1].target == scene.id_of(hero)


@pytest.mark.parametrize(("tactic", "defence"), [("attack", 5), ("surround", 4)])
def test_an_order_to_surround_takes_the_rear(tactic, defence):
    drawing = ". . . . g< / . . . . . / . . B^ . . / . . . . . / D^ . . . ."
    scene = solo_scene(drawing, tactic, active="D", done="B").play("pass")
    assert len(scene.events_of(Happened.ATTACK)[0].defence_roll) == defence


def test_an_order_to_pin_holds_as_many_heroes_as_it_can():
    scene = solo_scene(". B^ . D^ . / . . . . . / . . . . . / . . . . g^", "pin", active="B", done="D").play(
        "pass"
    )
    assert all(scene.figure(hero).engaged_by for hero in "BD")


def test_the_invisible_overlord_raises_the_highest_minion_allowed():
    scene = solo_scene("B> . . % % % / . . . . . .", active="B", options={"commands": [3, 3, 3]}).play("pass")
    raised = [scene.ruleset.profiles[event.figure_kind].name for event in scene.events_of(Happened.RAISE)]
    assert raised == ["revenant", "revenant", "skeleton archer"]


@pytest.mark.parametrize(("interrupt", "turns"), [(True, 1), (False, 0)])
def test_the_invisible_overlord_interrupts_by_its_cards_and_once_a_round(interrupt, turns):
    scene = solo_scene(PARTY, interrupt=interrupt, active="B").play("pass", "give Elf the turn", "pass")
    assert sum(event.figure >= scene.id_of("X") for event in scene.events_of(Happened.TURN)) == turns


def test_the_invisible_overlord_plays_alike_whatever_the_goal():
    scenes = [solo_scene(PARTY, active="B", done="DEW", goal=goal).play("pass") for goal in ("reach", "slay")]
    assert scenes[0].story() == scenes[1].story()
    assert scenes[0].events_of(Happened.ATTACK)
