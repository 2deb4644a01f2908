"""What happens when a card is drawn."""

import functools
import itertools
from collections import Counter

import pytest

from delve_games.compiled.kernel import match_rng
from delve_games.fortune.records import State
from tests.games.fortune.scene import FLED, SEEK, STASH, STASHED, Board, Scene, master, party

TWO_DRAGONS = ["dragon:thief", "dragon:thief"]


def test_a_turn_is_one_card():
    scene = Scene(deck=["L"])
    assert scene.choices == {SEEK, STASH}
    scene.play(SEEK)
    assert (scene.view.mover, scene.view.turns, scene.me.display) == (1, 1, [0])


@pytest.mark.parametrize("depth", range(1, 6))
def test_only_the_row_of_the_players_depth_counts(depth):
    scene = Scene(Board(depth=depth), deck=["L|LL|LLL|LLLL|LLLLL"]).play(SEEK)
    assert (scene.me.pouch, scene.view.supply) == (depth, 30 - depth)


def test_an_empty_deck_is_refilled_from_the_discards_but_not_the_displays():
    scene = Scene(Board(display=["LLL"]), discards=["L", "L"], empty_rooms=0).play(SEEK)
    assert (scene.me.pouch, scene.view.deck_size, scene.view.discards) == (1, 1, [])


def test_with_no_card_left_only_a_stash_is_legal():
    assert Scene(Board(display=["L"]), empty_rooms=0).choices == {STASH}


def test_every_card_in_the_deck_is_as_likely_and_no_other_is_drawn():
    scene = Scene(Board(display=["L"]), discards=["L"], empty_rooms=4)
    seek = scene.configuration.labels.index(SEEK)
    drawn = Counter(
        int(scene.kernel.apply(scene.state.copy(), seek, match_rng(seed))[0].values[0])
        for seed in range(2000)
    )
    assert drawn.keys() == {1, 2, 3, 4}
    assert all(430 < count < 570 for count in drawn.values())


def test_the_view_gives_the_chance_that_the_next_card_forces_a_flight():
    board = Board("fighter mage", display=TWO_DRAGONS)
    scene = Scene(board, deck=["GGG", "SSS", "dragon:mage", "dragon:cleric"], discards=["SSS"], empty_rooms=4)
    assert scene.view.flee_chance == 2 / 8


# Monsters


@pytest.mark.parametrize(
    ("companion", "prey"),
    [("fighter", "G"), ("mage", "O"), ("cleric", "S"), ("thief", ""), ("champion", "GOS")],
)
@pytest.mark.parametrize("monster", "GOS")
def test_a_companion_beats_any_one_monster_and_any_number_of_its_prey(companion, prey, monster):
    assert Scene(Board(companion), deck=[monster]).play(SEEK).me.fresh_experience == 1
    assert (Scene(Board(companion), deck=[monster * 4]).play(SEEK).me.status == FLED) == (monster not in prey)


def test_a_champion_beats_only_one_kind():
    assert Scene(Board("champion"), deck=["GO"]).play(SEEK).me.status == FLED


def test_a_fight_that_can_be_won_must_be_and_only_winning_steps_are_offered():
    scene = Scene(Board("fighter mage"), deck=["GOO"]).play(SEEK)
    assert (scene.me.fresh_experience, scene.view.mover) == (2, 1)
    scene = Scene(Board("fighter mage thief"), deck=["GOOO"]).play(SEEK)
    assert scene.choices == {"fighter beats one goblin", "thief beats one goblin"}


def test_each_companion_used_is_one_experience_and_is_exhausted():
    scene = Scene(deck=["GGG"]).play(SEEK, "fighter beats all the goblins")
    assert (scene.me.fresh_experience, scene.me.ready) == (1, party("mage cleric"))


def test_more_companions_than_needed_may_fight_if_each_beats_a_monster():
    scene = Scene(Board("fighter mage cleric thief"), deck=["GGG"])
    scene.play(SEEK, "mage beats one goblin", "fighter beats one goblin", "thief beats one goblin")
    assert (scene.me.fresh_experience, scene.me.ready, scene.view.mover) == (3, party("cleric"), 1)


def test_a_fight_that_cannot_be_won_is_a_flight_at_once_with_no_treasure():
    scene = Scene(Board("fighter mage"), Board(), Board(), deck=["GOS LL C"]).play(SEEK)
    assert (scene.me.status, scene.me.pouch, scene.view.supply) == (FLED, 0, 30)


def test_monsters_come_first_then_loot_then_chests():
    scene = Scene(deck=["G L C"]).play(SEEK)
    assert (scene.phase, scene.me.pouch) == ("fight", 0)
    scene.play("mage beats one goblin")
    assert (scene.phase, scene.me.pouch) == ("chests", 1)


@functools.cache
def survivors(ready, monsters, backstab):
    """Every party that can be left after beating the monsters, found by trying all ways in all orders."""
    if not monsters:
        return {ready}
    prey = {"fighter": "G", "mage": "O", "cleric": "S", "thief": backstab, "champion": "GOS"}
    left = set()
    for index, companion in enumerate(ready):
        for kind in set(monsters):
            for beaten in {1, monsters.count(kind) if kind in prey[companion] else 1}:
                left |= survivors(
                    ready[:index] + ready[index + 1 :], monsters.replace(kind, "", beaten), backstab
                )
    return left


def survivors_by_the_rules(scene, state):
    record = State.over(state)
    if record.mover != 0:
        return set() if record.players[0].status == FLED else {tuple(record.players[0].ready.tolist())}
    left = set()
    for action in scene.kernel.legal_actions(state):
        following = state.copy()
        scene.kernel.apply(following, action, match_rng(0))
        found = survivors_by_the_rules(scene, following)
        assert found or not record.monsters.any(), "a step led to a flight"
        left |= found
    return left


@pytest.mark.parametrize("backstab", ["", "O"])
def test_the_steps_of_a_fight_reach_exactly_the_results_that_trying_every_way_does(backstab):
    kinds = ("fighter", "mage", "cleric", "thief", "champion")
    parties = [*itertools.combinations_with_replacement(kinds, 3), *itertools.combinations(kinds, 4)]
    for ready, monsters in itertools.product(parties, ["GG", "OOS", "GGOO", "GOOOSS", "GGOOSS"]):
        board = master("backstab", " ".join(ready), monster="ooze", level=5 if backstab else 1)
        scene = Scene(board, deck=[monsters], empty_rooms=0).play(SEEK)
        expected = {tuple(map(left.count, kinds)) for left in survivors(ready, monsters, backstab)}
        assert survivors_by_the_rules(scene, scene.state) == expected, (ready, monsters)


# Chests


@pytest.mark.parametrize(
    ("companion", "opened"), [("fighter", 1), ("mage", 1), ("cleric", 1), ("thief", 3), ("champion", 3)]
)
def test_opening_chests_uses_a_companion_and_gives_no_experience(companion, opened):
    scene = Scene(Board(companion), deck=["CCC"]).play(SEEK, f"send a {companion} to the chests")
    assert (scene.me.pouch, scene.me.fresh_experience, scene.me.ready) == (opened, 0, party(""))
    assert scene.view.mover == 1


def test_a_thief_opens_all_the_chests_that_are_left():
    scene = Scene(Board("mage thief cleric"), deck=["CCC"]).play(SEEK, "send a mage to the chests")
    assert scene.view.remaining.chests == scene.details("send a thief to the chests").count == 2
    assert scene.play("send a thief to the chests").me.pouch == 3


def test_chests_are_optional_and_cannot_be_gone_back_to():
    scene = Scene(deck=["CC"]).play(SEEK, "send a mage to the chests", "leave the chests", SEEK)
    assert (scene.me.pouch, scene.view.mover, scene.choices) == (1, 0, {SEEK, STASH})


def test_a_companion_who_fought_cannot_open_a_chest():
    scene = Scene(Board("fighter thief"), deck=["G C"]).play(SEEK, "thief beats one goblin")
    assert scene.choices == {"leave the chests", "send a fighter to the chests"}


# Dragons


@pytest.mark.parametrize("seen", [0, 1])
def test_the_first_two_dragons_do_nothing_whatever_other_displays_hold(seen):
    scene = Scene(Board("", display=TWO_DRAGONS[:seen]), Board(display=TWO_DRAGONS), deck=["dragon:mage"])
    assert (scene.play(SEEK).me.dragons, scene.view.mover) == (seen + 1, 1)
    assert scene.me.status != FLED


def test_the_third_dragon_takes_any_three_or_two_with_its_own_weakness():
    scene = Scene(Board("fighter mage mage thief", display=TWO_DRAGONS), deck=["dragon:mage"]).play(SEEK)
    assert {choice.removeprefix("fight the dragon with ") for choice in scene.choices} == {
        "a fighter and a mage",
        "2 mages",
        "a mage and a thief",
        "a fighter and 2 mages",
        "a fighter, a mage and a thief",
        "2 mages and a thief",
    }


@pytest.mark.parametrize("ready", ["champion champion", "thief fighter", "mage"])
def test_a_dragon_that_cannot_be_beaten_is_a_flight(ready):
    assert Scene(Board(ready, display=TWO_DRAGONS), deck=["dragon:mage"]).play(SEEK).me.status == FLED


def test_a_beaten_dragon_gives_two_tokens_and_experience_and_its_card_goes_with_its_stairs():
    scene = Scene(Board(display=TWO_DRAGONS), deck=["dragon:mage +stair"])
    me = scene.play(SEEK, "fight the dragon with a mage and a cleric").me
    assert (me.pouch, me.fresh_experience, me.ready) == (2, 2, party("fighter"))
    assert (me.dragons, me.stairs, scene.view.discards) == (2, 0, [2])


def test_the_dragon_after_a_beaten_one_is_a_third_again():
    scene = Scene(Board(display=TWO_DRAGONS), Board(status=STASHED), deck=["dragon:thief", "dragon:mage"])
    assert "flees, losing 2 tokens and 3 experience" in " ".join(scene.play(SEEK, SEEK).story)


# Pilfering


def test_a_pilfer_may_rob_any_other_players_pouch_or_satchel_or_nobody():
    boards = Board(pouch=1, satchel=1), Board(pouch=1, satchel=1), Board(satchel=1, status=STASHED), Board()
    assert Scene(*boards, deck=["pilfer"]).play(SEEK).choices == {
        "steal nothing",
        "steal from the pouch of seat 1",
        "steal from the satchel of seat 1",
        "steal from the satchel of seat 2",
    }


@pytest.mark.parametrize(
    ("choice", "after"),
    [
        ("steal from the pouch of seat 1", (1, 1, 3)),
        ("steal from the satchel of seat 1", (1, 2, 2)),
        ("steal nothing", (0, 2, 3)),
    ],
)
def test_a_pilfer_moves_one_token_into_the_pouch(choice, after):
    scene = Scene(Board(), Board(pouch=2, satchel=3), deck=["pilfer"]).play(SEEK, choice)
    victim = scene.view.players[1]
    assert (scene.me.pouch, victim.pouch, victim.satchel, scene.view.supply) == (*after, 30)


def test_a_pilfer_with_nobody_to_rob_takes_nothing_from_the_supply():
    scene = Scene(deck=["pilfer"]).play(SEEK)
    assert (scene.me.pouch, scene.view.supply, scene.view.mover) == (0, 30, 1)


# Scrolls

READ, FACE = "spend the scroll on card 0", "face the card"


def test_scrolls_do_nothing_outside_the_variant():
    assert Scene(Board(display=["- +scroll"]), deck=["L"]).play(SEEK).me.pouch == 1


def test_a_scroll_is_offered_after_seeing_the_card_and_before_dealing_with_it():
    scene = Scene(Board(display=["- +scroll", "-"]), deck=["L"], scrolls=True).play(SEEK)
    assert (scene.view.card.id, scene.me.pouch, scene.choices) == (2, 0, {FACE, READ})
    assert (scene.play(FACE).me.pouch, scene.me.display) == (1, [0, 1, 2])


def test_a_scroll_discards_both_cards_and_meets_the_replacement_but_keeps_what_it_won():
    scene = Scene(Board(display=["LL +scroll"], pouch=2), deck=["GOSGOS +stair", "L"], scrolls=True)
    scene.play(SEEK)
    assert (scene.kernel.mover(scene.state), scene.me.stairs) == (0, 1)
    scene.play(READ)
    assert (scene.me.pouch, scene.me.stairs, scene.me.display, scene.view.discards) == (3, 0, [2], [0, 1])


def test_a_new_card_cannot_spend_its_own_scroll_or_another_players():
    scene = Scene(Board(), Board(display=["- +scroll"]), deck=["L +scroll"], scrolls=True).play(SEEK)
    assert (scene.me.pouch, scene.view.mover) == (1, 1)


def test_a_second_scroll_can_be_spent_on_the_replacement():
    scene = Scene(Board(display=["- +scroll"] * 2), deck=["GOSGOS", "GOSGOS +scroll", "L"], scrolls=True)
    assert scene.play(SEEK, READ).choices == {FACE, "spend the scroll on card 1"}
    assert scene.play("spend the scroll on card 1").me.pouch == 1


def test_a_spent_cards_stairs_and_dragon_stop_counting():
    board = Board("", display=["dragon:mage +scroll +stair", "dragon:mage"])
    scene = Scene(board, deck=["dragon:mage", "dragon:mage"], scrolls=True)
    scene.play(SEEK, f"{READ}, losing 1 stair and a dragon")
    assert (scene.me.dragons, scene.me.stairs) == (2, 0)
    assert scene.me.status != FLED


def test_a_scroll_on_the_last_card_redraws_from_the_discards():
    scene = Scene(Board(display=["L +scroll"]), deck=["L"], empty_rooms=0, scrolls=True).play(SEEK, READ)
    assert (scene.me.pouch, scene.view.deck_size) == (1, 1)
