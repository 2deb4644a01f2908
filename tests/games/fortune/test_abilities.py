"""Each ability is tried at level 5, where it works, and at level 4, where it does not."""

import pytest

from delve_games.fortune.records import Effect
from tests.games.fortune.scene import FLED, FORTUNE, SEEK, STASH, Board, Scene, master, party

DRAGONS = ["dragon:thief"] * 4


@pytest.fixture(params=[4, 5])
def level(request):
    return request.param


def test_the_twelve_characters_have_twelve_different_abilities():
    assert sorted(character.ability.kind for character in FORTUNE.read_components().characters) == list(
        Effect
    )


def test_backstab_lets_a_thief_beat_any_number_of_one_monster(level):
    board = master("backstab", "thief", monster="skeleton", level=level)
    assert (Scene(board, deck=["SSS"]).play(SEEK).me.status == FLED) == (level == 4)
    assert Scene(board, deck=["GG"]).play(SEEK).me.status == FLED


def test_ward_removes_monsters_of_one_kind_and_gives_no_experience_for_them(level):
    board = master("ward", "thief thief thief", monster="ooze", amount=2, level=level)
    assert Scene(board, deck=["OOO"]).play(SEEK).me.fresh_experience == {4: 3, 5: 1}[level]
    assert Scene(board, deck=["O L"]).play(SEEK).me.fresh_experience == {4: 1, 5: 0}[level]
    assert Scene(board, deck=["GG"]).play(SEEK).me.fresh_experience == 2


def test_bounty_pays_once_for_a_won_fight_with_its_monster(level):
    board = master("bounty", "thief thief", monster="goblin", amount=2, level=level)
    assert Scene(board, deck=["GG L"]).play(SEEK).me.pouch == {4: 1, 5: 3}[level]
    assert Scene(board, deck=["OO L"]).play(SEEK).me.pouch == 1
    assert Scene(board, deck=["GGG L"]).play(SEEK).me.pouch == 0


def test_slayer_needs_a_companion_fewer_with_or_without_the_weakness(level):
    for ready in ("fighter cleric", "mage"):
        scene = Scene(master("slayer", ready, level=level, display=DRAGONS[:2]), deck=["dragon:mage"])
        assert scene.play(SEEK).me.pouch == {4: 0, 5: 2}[level]


def test_slayer_always_needs_one_companion():
    for ready, pouch in (("", 0), ("thief", 2)):
        scene = Scene(master("slayer", ready, amount=9, display=DRAGONS[:2]), deck=["dragon:mage"])
        assert scene.play(SEEK).me.pouch == pouch


def test_hoard_takes_more_from_a_dragon(level):
    scene = Scene(master("hoard", amount=3, level=level, display=DRAGONS[:2]), deck=["dragon:thief"])
    assert scene.play(SEEK).me.pouch == {4: 2, 5: 5}[level]


def test_stealth_passes_more_dragons_but_not_all(level):
    board = master("stealth", "", amount=2, level=level, display=DRAGONS[:2])
    assert (Scene(board, deck=DRAGONS).play(SEEK).me.status == FLED) == (level == 4)
    assert Scene(master("stealth", "", amount=2, display=DRAGONS), deck=DRAGONS).play(SEEK).me.status == FLED


def test_lockpick_opens_chests_with_no_companion(level):
    scene = Scene(master("lockpick", "mage", amount=2, level=level), deck=["CCC"]).play(SEEK)
    assert (scene.me.pouch, scene.view.remaining.chests) == {4: (0, 3), 5: (2, 1)}[level]
    assert scene.me.ready == party("mage")
    assert Scene(master("lockpick", "", amount=2), deck=["C"]).play(SEEK).me.pouch == 1


@pytest.mark.parametrize(("bag", "taken"), [("satchel", 3), ("pouch", 2)])
def test_pickpocket_takes_more_from_the_same_bag_while_it_lasts(level, bag, taken):
    scene = Scene(master("pickpocket", amount=2, level=level), Board(pouch=2, satchel=5), deck=["pilfer"])
    scene.play(SEEK, f"steal from the {bag} of seat 1")
    victim = scene.view.players[1]
    assert scene.me.pouch == 7 - victim.pouch - victim.satchel == {4: 1, 5: taken}[level]


@pytest.mark.parametrize(("pouch", "saved"), [(5, 3), (1, 1)])
def test_escape_saves_part_of_the_pouch_but_no_experience(level, pouch, saved):
    board = master("escape", "", amount=3, level=level, pouch=pouch, fresh=1)
    scene = Scene(board, Board(), Board(), deck=["G"]).play(SEEK)
    assert scene.me.satchel == 30 + pouch - scene.view.supply == {4: 0, 5: saved}[level]
    assert scene.me.banked_experience == 0


def test_daring_earns_more_for_bravery(level):
    scene = Scene(Board(), master("daring", amount=2, level=level)).play(STASH)
    assert scene.view.players[1].satchel == {4: 2, 5: 4}[level]


def test_study_adds_to_a_stash_that_holds_experience(level):
    assert (
        Scene(master("study", amount=2, level=level, fresh=1)).play(STASH).me.banked_experience
        == {4: 1, 5: 3}[level]
    )
    assert Scene(master("study", amount=2, level=level)).play(STASH).me.banked_experience == 0


def test_shortcut_descends_with_fewer_stairs(level):
    scene = Scene(master("shortcut", amount=2, level=level, depth=4, display=["- +stair"])).play(STASH)
    assert ("descend" in scene.choices) == (level == 5)
    assert "descend" not in Scene(master("shortcut", amount=2, depth=4)).play(STASH).choices


def test_an_ability_works_from_the_moment_that_level_5_is_paid_for():
    assert "descend" in Scene(master("shortcut", level=4, banked=5, fresh=1)).play(STASH).choices
    assert Scene(master("study", level=4, banked=5, fresh=1)).play(STASH).me.banked_experience == 0
