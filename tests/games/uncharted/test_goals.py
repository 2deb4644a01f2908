"""Each goal, its fallback, and who may know of it."""

import pytest

from delve_games.buffers import SPECTATOR
from delve_games.compiled.kernel import match_rng
from delve_games.playthrough import may_see
from delve_games.uncharted.records import Ending, Goal, Happened, Phase, State
from tests.games.uncharted.scene import RELEASED, Scene, deck

ONLY_ZONE = {"zones": 1, "cards_per_zone": 4}
CHEST = "open chest 1 of zone 1"


def is_won(scene):
    return scene.view().ending == Ending.GOAL


def test_kill_all_needs_every_zone_and_ignores_bones():
    drawing = ". B> s< % / . . . ."
    after = Scene(drawing, active="B", options=ONLY_ZONE).lucky("fight minion a", hits=2)
    assert is_won(after)
    assert after.kernel.outcome(after.state)[0] == [1, 0]
    assert not is_won(Scene(drawing, active="B").lucky("fight minion a", hits=2))


def test_a_zone_that_is_still_to_be_stocked_is_not_empty():
    scene = Scene("B^ . / . .", active="B", options={"zones": 2}).play("open door 1")
    assert scene.view().phase == Phase.MUSTER


def test_kill_boss_needs_one_boss_dead():
    scene = Scene("g> B> R<4 K< / . . . .", active="B", goal="kill_boss")
    assert [is_won(scene.lucky("fight boss X", hits=hits)) for hits in (0, 1)] == [False, True]


def test_reach_needs_every_hero_in_the_last_zone():
    roomy = "#GG##\n#M.M#\n#...#\n#...#\n#...#\n#RR##"
    scene = Scene("B^ D^ / . .", active="B", goal="reach", beyond=roomy, options={"zones": 2})
    scene.play("open door 1", "place an orc", "place the Grave Robber", (1, -2))
    while "give Barbarian the turn" not in scene.labels():
        scene.play("pass")
    in_doorway, inside = (next(scene.futures("give Barbarian the turn", (0, row))) for row in (-1, -2))
    assert (is_won(in_doorway), is_won(inside)) == (False, True)


def test_escape_needs_the_hero_who_opened_a_deep_chest_back_at_the_start():
    drawing, start = ". . $ g< / D^ B^ . .", (0, 3)
    scene = Scene(drawing, active="B", goal="escape", options=ONLY_ZONE).play(CHEST)
    assert scene.figure("B").carrier
    assert not is_won(scene.play(start))
    carrying = {"opened": 1, "figures": {"B": {"carrier": True}}}
    assert is_won(Scene(drawing, active="B", goal="escape", **carrying).play(start))
    assert not Scene(drawing, active="B", goal="escape").play(CHEST).figure("B").carrier


@pytest.mark.parametrize(("needed", "wins"), [(2, True), (3, False)])
def test_plunder_needs_so_many_chests(needed, wins):
    goals = {"goals": RELEASED["goals"] | {"chests_to_plunder": needed}}
    scene = Scene(". B> $ $ / . . . .", active="B", goal="plunder", opened=1, components=goals)
    assert is_won(scene.play(CHEST)) == wins


@pytest.mark.parametrize(("short", "wins"), [(1, True), (2, False)])
def test_slay_needs_so_many_felled_for_each_zone(short, wins):
    felled = 4 * RELEASED["goals"]["enemies_to_slay_per_zone"] - short
    scene = Scene(". B> s< / . . .", active="B", goal="slay", enemies_felled=felled)
    assert is_won(scene.lucky("fight minion a", hits=2)) == wins


def test_cleanse_needs_a_hero_beside_the_altar_of_an_empty_zone():
    scene = Scene("B> g< . . + / D> . . . .", active="B", goal="cleanse", options=ONLY_ZONE)
    after = scene.lucky("fight minion a", hits=1)
    assert not is_won(after)
    assert is_won(after.play((3, 0)))
    assert not is_won(
        Scene("B> . + . . g> / . . . . . .", active="B", goal="cleanse", options=ONLY_ZONE).play((1, 0))
    )


@pytest.mark.parametrize("goal", ["cleanse", "escape", "plunder", "slay"])
def test_a_goal_that_the_map_cannot_give_becomes_kill_all_and_only_the_heroes_hear(goal):
    scene = Scene("B^ . / . .", active="B", goal=goal, options={"zones": 3})
    assert scene.view().goal == Goal[goal.upper()]
    scene = Scene("B^ . / . .", active="B", goal=goal, options={"zones": 2}, components=_few_chests())
    scene.play("open door 1", "place an orc", "place the Lich")
    assert (scene.view().goal, scene.view(1).goal) == (Goal.KILL_ALL, 0)
    (event,) = (event for event in scene.events if event.kind == Happened.FALLBACK)
    assert [may_see(event, viewer) for viewer in (0, 1, SPECTATOR)] == [True, False, False]


def _few_chests():
    return {"goals": RELEASED["goals"] | {"chests_to_plunder": 1}}


def test_the_fallback_can_be_won():
    scene = Scene(". B> g< / . . .", active="B", goal="cleanse", options=ONLY_ZONE)
    (end,) = scene.lucky("fight minion a", hits=1).events_of(Happened.END)
    assert (end.ending, end.goal) == (Ending.GOAL, Goal.KILL_ALL)


def test_a_crippled_hero_beats_a_goal_met_by_the_same_action():
    carrying = {"opened": 1, "figures": {"B": {"carrier": True}}}
    scene = Scene("t< . $ / B^4 . .", active="B", goal="escape", **carrying)
    assert [scene.lucky((0, 3), hits=hits).view().ending for hits in (0, 1)] == [Ending.GOAL, Ending.CRIPPLED]


def test_a_goal_met_in_the_overlords_last_turn_beats_the_timer():
    scene = Scene(". . R>4 B< / . . . .", active="X", goal="kill_boss", left=0)
    assert [scene.lucky((0, 0), hits=hits).view().ending for hits in (0, 1)] == [Ending.TIMER, Ending.GOAL]


def test_the_goal_is_shown_to_all_only_at_the_end():
    scene = Scene(". B> g< / . . .", active="B", options=ONLY_ZONE)
    assert [scene.view(seat).HasField("goal_card") for seat in (0, 1, SPECTATOR)] == [True, False, False]
    assert scene.lucky("fight minion a", hits=1).view(SPECTATOR).goal == Goal.KILL_ALL


def test_the_overlord_imagines_no_card_that_he_has_seen_and_no_goal_that_would_have_won():
    events = {"events": deck({"goal": "kill_boss"}, {"goal": "reach"}, {"goal": "slay"})}
    scene = Scene(". B> . / . . .", active="B", components=events, bosses_met=[11], seen=[2, 4])
    observation, rng = scene.kernel.observe(scene.state, 1), match_rng(0)
    imagined = {int(State.over(scene.kernel.sample(observation, 1, rng)).goal_card) for _ in range(300)}
    assert imagined == {card for card in range(24) if card % 3 and card not in (1, 2, 4)}
