"""Positions with one right plan, which the default search must find. Most are a last chance."""

from delve_bots.builtin import built_in
from delve_games.uncharted.records import Blow, Ending, Happened, Phase
from tests.games.uncharted.scene import RELEASED, Scene, deck

ONLY_ZONE = {"zones": 1, "cards_per_zone": 4}
TWO_CHESTS = {"goals": RELEASED["goals"] | {"chests_to_plunder": 2}}
SLAIN = 4 * RELEASED["goals"]["enemies_to_slay_per_zone"]


def searched(scene, turns=1):
    return scene.let_play(built_in("mcts", {}).policy(scene.configuration), turns)


def last_chance(drawing, goal, **position):
    return Scene(drawing, goal=goal, left=0, **position)


def escaping(carrier):
    """The position of a party that needs only to bring this hero to the starting tile."""
    return {"goal": "escape", "opened": 1, "figures": {carrier: {"carrier": True}}}


def attacks(scene):
    return [
        (scene.ruleset.marks[e.figure], scene.ruleset.marks[e.target])
        for e in scene.events_of(Happened.ATTACK)
    ]


def has_won(scene):
    return scene.view().ending == Ending.GOAL


class TestHeroes:
    def test_finish_the_boss_and_leave_the_easy_minion(self):
        scene = last_chance("g> B> K<4 / . . .", "kill_boss", active="B", figures={"B": {"feat_used": True}})
        assert attacks(searched(scene))[-1] == ("B", "X")

    def test_go_round_to_the_rear(self):
        scene = last_chance("D> . . . / . . . K^4 / . . . . / . . . .", "kill_boss", active="D")
        assert len(searched(scene).events_of(Happened.ATTACK)[-1].defence_roll) == 2

    def test_run_home_with_the_prize_rather_than_fight(self):
        assert has_won(searched(Scene(". . . B> g> $ / . . . . . .", active="B", left=0, **escaping("B"))))

    def test_open_the_last_chest_rather_than_fight(self):
        scene = last_chance(
            ". . $ . . B> g> $ / . . . . . . . .", "plunder", active="B", opened=1, components=TWO_CHESTS
        )
        assert has_won(searched(scene))

    def test_break_the_ward_rather_than_cast_fire(self):
        events = {"events": deck({"goal": "plunder"}, {"lock": "ward", "goal": "plunder"})}
        scene = last_chance(
            ". . $ . . W> . g> $ / . . . . . . . . .",
            None,
            active="W",
            opened=1,
            components=events | TWO_CHESTS,
        )
        assert has_won(searched(scene))

    def test_use_the_whirlwind_when_one_blow_is_not_enough(self):
        scene = last_chance("g> B^ g< / . g^ .", "slay", active="B", enemies_felled=SLAIN - 2)
        assert len(attacks(searched(scene))) == 3

    def test_step_aside_for_a_clear_shot(self):
        scene = last_chance(
            ". E> = . . . . . . g< / . . . . . . . . . .",
            "kill_all",
            active="E",
            options=ONLY_ZONE,
        )
        assert [event.blow for event in searched(scene).events_of(Happened.ATTACK)] == [Blow.SHOT]

    def test_clear_the_way_before_the_carrier_goes(self):
        scene = Scene(". . = = $ / . . D< B< .", left=0, options=ONLY_ZONE, **escaping("B"))
        assert has_won(searched(scene, turns=2))

    def test_hasten_a_carrier_who_would_fall_short(self):
        scene = Scene(". . . . . . . . W< $ / . . . . . . . D< . .", left=0, **escaping("D"))
        assert has_won(searched(scene, turns=2))

    def test_strike_the_last_guard_from_beside_the_altar(self):
        drawing = ". . . . + / . . . . . / B> . g< . . / . . . . ."
        scene = searched(last_chance(drawing, "cleanse", active="B", options=ONLY_ZONE))
        assert attacks(scene) == [("B", "a")]
        assert scene.where("B") == (3, 1)


def overlord(drawing, **position):
    """The elf will walk out with the prize in the last round, and the Overlord knows it."""
    turn = {} if "active" in position else {"phase": Phase.COMMAND, "commands": 1}
    return Scene(drawing, **{**turn, "left": 1, **escaping("E"), **position})


def walled_off(first, second, third):
    """Adds an elf whom nobody can reach, to a room of three rows."""
    return f". . # . {first} / E^ $ # . {second} / . . D< . {third}"


class TestOverlord:
    def test_strike_the_hero_who_is_one_wound_from_falling(self):
        scene = overlord(walled_off("W> . .", ". o< .", ". B^4 ."), active="a")
        assert attacks(searched(scene)) == [("a", "B")]

    def test_shoot_past_the_nearer_hero_at_the_dying_one(self):
        scene = overlord(walled_off("B>4 . . . . a<", ". . . . . .", ". . . W> . ."), active="a")
        assert attacks(searched(scene)) == [("a", "B")]

    def test_go_round_to_the_rear(self):
        scene = overlord(walled_off(". . . . g<", ". B^4 . . .", ". . . . ."), active="a")
        assert len(searched(scene).events_of(Happened.ATTACK)[-1].defence_roll) == 3

    def test_give_the_one_command_to_the_strongest(self):
        scene = overlord(walled_off("s> B>4 . .", ". . . .", ". . . t<"))
        assert attacks(searched(scene))[-1] == ("b", "B")

    def test_play_for_more_commands_when_more_can_strike(self):
        scene = overlord(walled_off("s> B>4 s<", ". s^ .", ". . ."), hand=["Onslaught", "Restless Dead"])
        scene = searched(scene, turns=3)
        assert scene.story().count("The Overlord plays Onslaught.") == 1

    def test_slow_the_carrier_and_no_other(self):
        scene = overlord(". . . . . . B<4 $ / . . . . . E< . .", commands=0, hand=["Grasping Hands"])
        assert searched(scene).figure("E").move == 4

    def test_bar_the_way_out_rather_than_strike(self):
        scene = overlord(". . . . . . $ / . . . . . E< . / . . . . . . . / . . . z> . . .", active="a")
        assert not any(has_won(future) for future in replies(searched(scene)))

    def test_raise_a_guard_on_the_way_out(self):
        scene = overlord("% . . . E< $ / . . . . . . / . % . . . .")
        assert searched(scene).events_of(Happened.RAISE)[0].figure == scene.id_of("b")

    def test_interrupt_before_the_carrier_can_go(self):
        drawing = ". . . . E< $ / . . . . . . / . . . . . . / g^ . . . . B^"
        scene = Scene(drawing, phase=Phase.INTERRUPT, done="B", left=0, hand=["Interrupt"], **escaping("E"))
        assert not any(has_won(future) for future in replies(searched(scene)))

    def test_take_a_dying_boss_out_of_reach(self):
        drawing = "D> . . . . . R<4 . . . / . . . . . . . . . ."
        scene = Scene(drawing, active="X", goal="kill_boss", left=1)
        assert searched(scene).where("X")[0] >= 8


def replies(scene):
    """Yields the position after each move that the elf could make next."""
    for choice in ("pass", "give Elf the turn"):
        if scene.view().phase != Phase.MOVE and choice in scene.labels():
            scene.play(choice)
    assert scene.view().active == scene.id_of("E")
    for square in scene.reach():
        yield from scene.futures(square, count=1)
