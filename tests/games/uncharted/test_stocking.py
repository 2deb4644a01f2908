"""Doors, locks and treasure, and how a new zone is laid and stocked."""

import pytest

from benchmarks.uncharted_dungeons import flaws
from delve_games import Playthrough
from delve_games.uncharted.finds import Thing
from delve_games.uncharted.records import DOOR, Blow, Happened, LockKind, Phase, Question, Terrain
from delve_games.uncharted.survey import Surveyor
from tests.games.uncharted.scene import OWN, RELEASED, UNCHARTED, Scene, configure, deck, zone

OPEN = "open door 1"
TWO_SPOTS = "#GG#\n#MM#\n#..#\n#RR#"


def at_the_door(*cards, drawing="B^ . . / . . D^", **scene):
    components = {"events": deck(*cards), **scene.pop("components", {})}
    return Scene(drawing, active=drawing[0], components=components, **scene)


def lineups(scene):
    return {label.removeprefix("place ") for label in scene.labels("place")}


def placed(scene):
    return [scene.ruleset.profiles[event.figure_kind].name for event in scene.events_of(Happened.PLACE)]


def only(*names):
    return {"minions": [minion for minion in RELEASED["minions"] if minion["name"] in names]}


def test_a_lock_is_drawn_once_as_a_hero_first_comes_beside_it():
    scene = Scene(". . . $ / . . . . / . . . . / B^ . . D^", active="B", undrawn=True).play((0, 0), "pass")
    assert [lock.kind for lock in scene.view().locks] == [LockKind.UNLOCKED, 0]
    scene.play((1, 0))
    assert [event.target for event in scene.events_of(Happened.EVENT_CARD)].count(DOOR) == 1


def test_a_plain_lock_is_fought_and_one_hit_breaks_it():
    scene = at_the_door({"lock": "iron lock"})
    (attack,) = scene.details(OPEN).attacks
    assert (attack.attack_dice, attack.defence_dice, attack.armour) == (5, 3, 2)
    assert [len(scene.lucky(OPEN, hits=hits).view().zones) for hits in (0, 1)] == [2, 3]


def test_a_ward_yields_only_to_break_ward():
    cards = {}, {"lock": "ward"}
    assert not at_the_door(*cards, drawing="B^ W^ . / . . .").labels("open")
    scene = at_the_door(*cards, drawing="W^ B^ . / . . .").play("cast Break Ward on door 1")
    assert len(scene.view().zones) == 3


def test_with_no_caster_a_ward_is_drawn_again():
    cards = deck({"lock": "ward"}, {}, {"lock": "ward"})
    scene = Scene(". . / . . / B^ .", active="B", undrawn=True, components={"events": cards})
    futures = list(scene.futures((0, 0), count=20))
    assert {future.view().locks[0].kind for future in futures} == {LockKind.UNLOCKED}
    assert max(len(future.events_of(Happened.EVENT_CARD)) for future in futures) > 1


def test_a_locks_trap_fires_once_on_the_first_to_try_it():
    scene = at_the_door({"lock": "dwarven lock", "lock_trap": "needle"}, drawing="W^ D^ . / . . .")
    scene = next(future for future in scene.futures(OPEN) if not future.events_of(Happened.OPEN)).play(OPEN)
    assert [event.blow for event in scene.events_of(Happened.ATTACK)] == [Blow.TRAP, Blow.FIGHT, Blow.FIGHT]


def test_a_chest_gives_the_treasure_of_a_new_card_to_whoever_opens_it():
    scene = at_the_door({"treasure": "fire flask"}, drawing="B^ . $ / . . D^").play(
        (1, 0), "open chest 1 of zone 1"
    )
    assert [scene.ruleset.components.treasures[held].name for held in scene.figure("B").treasures] == [
        "fire flask"
    ]
    assert (scene.view().chests_opened, [lock.id for lock in scene.view().locks]) == (1, [DOOR])


def test_a_new_zone_gets_doors_then_traps_then_minions_each_from_its_own_card():
    grid = "#GG#\n#*M#\n#TT#\n#RR#"
    scene = at_the_door({"traps": True, "level": 2}, beyond=grid).play(OPEN, "place 2 goblins")
    kinds = [Happened(event.kind) for event in scene.events][:6]
    assert [kind.name for kind in kinds] == ["OPEN", "ZONE", "DOORS", "EVENT_CARD", "EVENT_CARD", "PLACE"]
    cards = scene.events_of(Happened.EVENT_CARD)
    assert [card.question for card in cards] == [Question.TRAPS, Question.MINIONS]
    assert cards[0].card != cards[1].card
    assert (len(scene.view().zones[2].counters), placed(scene)) == (3, ["goblin", "goblin"])
    assert not at_the_door(beyond=grid).play(OPEN).view().zones[2].counters


def test_the_die_picks_the_side_and_every_green_arrow_there_gets_a_door():
    grid = "#GG#GG#\n#M...M#\n#.....G\n#.....G\n#RR####"
    zones = [zone(TWO_SPOTS)] + [zone(grid, group, north=[1, 2], east=[3, 4, 5, 6]) for group in "bcdefgh"]
    seen = set()
    for future in at_the_door(drawing="B^ . / . D^", components={"zones": zones}).futures(OPEN):
        seen.add(
            (future.events_of(Happened.DOORS)[0].roll, future.view().zones[2].exit, len(future.view().locks))
        )
    assert seen == {(1, 1, 2), (2, 1, 2), (3, 2, 1), (4, 2, 1), (5, 2, 1), (6, 2, 1)}


@pytest.mark.parametrize(
    ("beyond", "kind"), [(TWO_SPOTS, Happened.SEAL), ("#GG####\n#M...M#\n#RR####", Happened.OPEN)]
)
def test_other_doors_open_if_they_touch_the_next_zone_and_are_sealed_if_not(beyond, kind):
    zones = [zone("#GG#GG#\n#M...M#\n#.....#\n#RR####")] + [zone(beyond, group) for group in "bcdefgh"]
    scene = at_the_door(drawing="B^ . . . . / . . . . D^", components={"zones": zones}).play(OPEN)
    assert scene.events_of(kind)[-1].target == DOOR + 1
    assert list(scene.view().zones[1].terrain).count(Terrain.OPEN_DOOR) == (4 if kind == Happened.OPEN else 2)


def test_he_chooses_among_line_ups_of_one_race_that_no_further_minion_fits_into():
    bestiary = only("skeleton warrior", "zombie", "revenant", "orc")
    assert lineups(at_the_door({"level": 4}, components=bestiary).play(OPEN)) == {
        "4 skeleton warriors",
        "2 skeleton warriors and a zombie",
        "a skeleton warrior and a revenant",
        "2 zombies",
        "an orc",
    }
    one_line = at_the_door({"level": 4}, components=bestiary, options={"one_line": True}).play(OPEN)
    assert lineups(one_line) == {"4 skeleton warriors", "2 zombies", "a revenant", "an orc"}


def test_one_card_buys_at_most_four_and_the_cap_holds_for_each():
    scene = at_the_door(
        {"level": 15}, components=only("goblin", "goblin slinger", "orc"), options={"level_caps": True}
    )
    assert {len(scene.details(label).kinds) for label in scene.play(OPEN).labels()} == {4}
    assert not any("orc" in lineup for lineup in lineups(scene))


@pytest.mark.parametrize(("level", "cards", "zombies"), [(4, 1, 2), (2, 2, 2), (1, 2, 0)])
def test_a_second_card_is_drawn_only_if_the_first_cannot_pay_for_two(level, cards, zombies):
    scene = at_the_door({"level": level}, components=only("zombie")).play(OPEN)
    assert sum(card.question == Question.MINIONS for card in scene.events_of(Happened.EVENT_CARD)) == cards
    assert placed(scene) == ["zombie"] * zombies


def test_the_caps_limit_a_zone_to_four_minions():
    for caps, most in ((True, 4), (False, 5)):
        scene = at_the_door(
            {"level": 1}, {"level": 9}, components=only("goblin"), options={"level_caps": caps}
        )
        assert max(len(placed(future)) for future in scene.futures(OPEN, count=20)) == most


def test_minions_stand_by_each_door_then_by_each_chest_and_round_again():
    grid = "#GG###GG#\n#M.....M#\n#M..M...#\n#.....MC#\n#RR######"
    scene = at_the_door({"level": 4}, beyond=grid, components=only("goblin")).play(OPEN)
    corner = scene.view().zones[2].corner
    squares = [
        (event.square.x - corner.x, event.square.y - corner.y) for event in scene.events_of(Happened.PLACE)
    ]
    assert squares == [(1, 1), (7, 1), (6, 3), (1, 2)]


def test_minions_with_no_spot_come_first_in_the_next_zone_and_are_dropped_after_the_last():
    position = {"beyond": TWO_SPOTS, "components": only("goblin", "orc"), "options": {"bosses": 1}}
    scene = at_the_door({"level": 4}, **position).play(OPEN, "place 4 goblins")
    assert len(scene.view().waiting) == 2
    position["options"]["zones"] = 2
    last = at_the_door({"level": 4}, waiting=scene.view().waiting, **position).play(OPEN, "place an orc")
    assert placed(last) == ["goblin", "goblin"]
    assert [event.dropped for event in last.events_of(Happened.OVERFLOW)] == [True]
    assert not last.view().waiting


@pytest.mark.parametrize("level", [3, 6])
def test_a_boss_comes_on_a_roll_of_at_least_the_cards_level(level):
    rolls = {}
    for future in at_the_door({"level": level}).futures(OPEN):
        rolls[future.events_of(Happened.BOSS_ROLL)[0].roll] = future.view().bosses_due
    assert rolls == {roll: roll >= level for roll in range(1, 7)}


@pytest.mark.parametrize("bosses", [1, 2])
def test_each_card_may_bring_a_boss_up_to_the_most_for_the_game(bosses):
    scene = at_the_door({"level": 3}, components=only("zombie"), options={"bosses": bosses})
    assert max(future.view().bosses_due for future in scene.futures(OPEN, count=20)) == bosses


@pytest.mark.parametrize(("zones", "due"), [(4, 0), (1, 1)])
def test_the_first_zone_has_no_boss_unless_it_is_the_only_one(zones, due):
    configuration = configure(2, {"zones": zones}, events=deck({"level": 3}))
    assert {Playthrough(configuration, seed).view().bosses_due for seed in range(20)} == {due}


def test_the_last_zone_forces_a_boss_who_replaces_the_lowest_minion_if_no_spot_is_left():
    scene = at_the_door({"level": 5}, beyond=TWO_SPOTS, options={"zones": 2})
    scene.play(OPEN, "place a goblin and an orc")
    assert (scene.mover, scene.view().phase, scene.view().resume) == (1, Phase.BOSS, Phase.FACE)
    enemies = [
        scene.ruleset.profiles[figure.kind].name for figure in scene.play("place the Lich").view().figures
    ]
    assert enemies[2:] == ["Lich", "orc"]
    met = at_the_door(drawing="B^ . . . / . . . R<", options={"zones": 2}).play(OPEN)
    assert not met.view().bosses_due


def test_the_event_deck_is_refilled_from_its_discards_without_the_goal_card():
    cards = list(range(1, 23))
    scene = at_the_door(seen=cards[1:], discards=cards)
    for future in scene.futures(OPEN, count=30):
        assert len(future.events_of(Happened.SHUFFLE)) == 1
        assert set(future.view(1).seen) == set(range(24)) - {future.view().goal_card}
        assert len(future.view().discards) == 1


TURNING = {"north": [1], "east": [2, 3, 4, 5, 6]}
WIDE = "\n".join(
    ["#GG#########", *["#..........#"] * 7, *["#M.........G"] * 2, "#..........#", "#########RR#"]
)
NARROW = "#GG#\n#M.G\n#M.G\n#RR#"


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        OWN,
        {
            "zones": [
                zone(grid, group, **TURNING)
                for group, grid in zip("abcdefgh", [WIDE, NARROW] * 4, strict=True)
            ]
        },
    ],
    ids=["the game's own", "cards that curl up"],
)
def test_eight_zones_from_eight_groups_never_overlap_and_all_can_be_reached(changes):
    configuration = configure(2, {"zones": 8}, **changes)
    surveyor, cards = Surveyor(configuration), UNCHARTED.components_message(configuration).zone_cards
    for seed in range(300):
        survey = surveyor.survey(seed)
        assert not flaws(survey.view)
        assert sorted(cards[laid.card].group for laid in survey.view.zones[1:]) == list("ABCDEFGH")
        assert {find.zone for find in survey.finds if find.thing == Thing.DOOR} == set(range(1, 8))


def test_the_check_of_a_dungeon_can_fail():
    view = Surveyor(configure()).survey(0).view
    view.zones[2].corner.CopyFrom(view.zones[1].corner)
    assert flaws(view) == ["zones overlap", "some floor cannot be reached"]
