"""Setting up, leaving a delve, and the end of the game."""

import numpy as np
import pytest

from delve_games import Playthrough
from delve_games.fortune import actions, rules
from tests.games.fortune.scene import DELVING, FLED, FORTUNE, SEEK, STASH, STASHED, Board, Scene, party

DEADLY = "GG"
WEAK = "thief"
NO_TOKENS = dict.fromkeys(("ones", "twos", "threes", "rubies", "emeralds"), 0)


@pytest.mark.parametrize(("seats", "supply"), [(2, 40), (3, 55), (4, 70), (5, 80), (6, 90)])
def test_a_game_starts_with_seat_0_at_level_1_and_depth_1(seats, supply):
    configuration = FORTUNE.configure(seats)
    view = Playthrough(configuration, 1).view()
    assert (view.supply, view.mover, view.deck_size) == (supply, 0, 80)
    for player in view.players:
        first_party = party(" ".join(configuration.components.characters[player.character].party))
        assert (player.level, player.depth, player.ready) == (1, 1, first_party)


def test_the_seed_deals_different_characters_unless_they_are_named():
    configuration = FORTUNE.configure(6)
    casts = [[player.character for player in Playthrough(configuration, n).view().players] for n in range(60)]
    assert all(len(set(cast)) == 6 for cast in casts)
    assert {cast[0] for cast in casts} == set(range(12))
    named = FORTUNE.configure(2, {"characters": "rogue, Knight"})
    assert [player.character for player in Playthrough(named, 1).view().players] == [1, 0]


def test_turns_go_in_seat_order_past_those_who_have_left():
    scene = Scene(Board(), Board(status=FLED), Board(), Board(status=STASHED))
    assert [scene.play(SEEK).view.mover for _ in range(3)] == [2, 0, 2]


def test_the_last_player_in_takes_turn_after_turn():
    scene = Scene().play(STASH)
    assert [scene.play(SEEK).view.mover for _ in range(2)] == [1, 1]


def test_a_flight_returns_the_pouch_and_loses_fresh_experience_alone():
    board = Board("", pouch=3, satchel=4, fresh=2, banked=3, level=2, depth=3, display=["- +stair +stair"])
    scene = Scene(board, Board(), Board(), deck=[DEADLY]).play(SEEK)
    me = scene.me
    assert (me.status, me.pouch, me.fresh_experience, scene.view.supply) == (FLED, 0, 0, 33)
    assert (me.satchel, me.banked_experience, me.level, me.depth) == (4, 3, 2, 3)


def test_a_flight_returns_pilfered_tokens_to_the_supply_too():
    scene = Scene(Board(WEAK), Board(satchel=1), Board(), deck=["pilfer", "-", "-", DEADLY])
    scene.play(SEEK, "steal from the satchel of seat 1", SEEK, SEEK, SEEK)
    assert (scene.view.supply, scene.view.players[1].satchel) == (31, 0)


def test_a_stash_makes_the_pouch_and_the_experience_safe():
    me = Scene(Board(pouch=3, satchel=1, fresh=1, banked=1)).play(STASH).me
    assert (me.status, me.pouch, me.satchel, me.fresh_experience, me.banked_experience) == (
        STASHED,
        0,
        4,
        0,
        2,
    )


@pytest.mark.parametrize(
    ("level", "banked", "fresh", "after"),
    [(1, 1, 1, (1, 2)), (1, 2, 1, (2, 0)), (1, 2, 6, (3, 1)), (4, 5, 3, (5, 2)), (5, 20, 3, (5, 23))],
)
def test_levelling_is_forced_as_often_as_it_is_paid_for(level, banked, fresh, after):
    me = Scene(Board("", level=level, banked=banked, fresh=fresh)).play(STASH).me
    assert (me.level, me.banked_experience) == after


def test_experience_buys_no_level_before_a_stash():
    assert Scene(Board("mage", banked=2), deck=["G"]).play(SEEK).me.level == 1


@pytest.mark.parametrize(
    ("level", "joined"), [(1, "cleric"), (2, "cleric mage"), (3, "champion mage"), (4, "champion mage")]
)
def test_the_new_party_comes_with_the_next_delve(level, joined):
    scene = Scene(Board("fighter", level=level, banked=level + 1, fresh=1)).play(STASH)
    assert (scene.me.level, scene.me.ready) == (level + 1, party("fighter"))
    assert scene.play(STASH).me.ready == party(f"fighter thief {joined}")


@pytest.mark.parametrize(
    ("depth", "stairs", "may"), [(1, 0, False), (1, 1, True), (2, 1, False), (4, 3, True), (5, 9, False)]
)
def test_a_stash_with_enough_stairs_offers_a_descent(depth, stairs, may):
    scene = Scene(Board(depth=depth, display=["- +stair"] * stairs)).play(STASH)
    assert scene.choices == ({"descend", "stay at this depth"} if may else {SEEK, STASH})


@pytest.mark.parametrize(("choice", "depth"), [("descend", 2), ("stay at this depth", 1)])
def test_descending_is_a_choice_and_goes_one_level_at_most(choice, depth):
    scene = Scene(Board(display=["- +stair +stair +stair"])).play(STASH, choice)
    assert (scene.me.depth, scene.view.mover) == (depth, 1)


@pytest.mark.parametrize("face", ["-", "dragon:mage", "pilfer"])
def test_stairs_belong_to_any_card_and_do_not_carry_over(face):
    scene = Scene(Board(depth=2), deck=[f"{face} +stair"]).play(SEEK, STASH)
    assert scene.me.stairs == 1
    assert scene.play(STASH).me.stairs == 0


@pytest.mark.parametrize("leaving", [STASH, SEEK])
def test_bravery_is_paid_into_the_satchel_as_the_last_but_one_leaves(leaving):
    scene = Scene(Board(WEAK), Board(status=FLED), Board(), deck=[DEADLY]).play(leaving)
    assert (scene.view.players[2].satchel, scene.view.supply, scene.view.bravest) == (2, 28, 2)


def test_bravery_is_not_paid_while_two_are_in():
    assert Scene(Board(), Board(), Board()).play(STASH).view.supply == 30


def test_bravery_is_paid_once_and_survives_a_flight():
    scene = Scene(Board(), Board(WEAK), deck=["L", DEADLY]).play(STASH, SEEK, SEEK)
    assert (scene.view.players[1].satchel, scene.view.supply) == (2, 28)


def test_bravery_waits_until_the_flight_has_returned_its_tokens():
    scene = Scene(Board(WEAK, pouch=4), deck=[DEADLY], supply=1).play(SEEK)
    assert (scene.phase, scene.view.supply, scene.view.players[1].satchel) == ("turn", 3, 2)


def test_bravery_waits_until_the_stash_has_chosen_its_depth():
    scene = Scene(Board(display=["- +stair"])).play(STASH)
    assert scene.view.supply == 30
    assert scene.play("descend").view.supply == 28


def test_the_bravest_starts_the_next_delve_with_the_displays_discarded():
    scene = Scene(Board(display=["dragon:mage"]), Board(), Board(display=["-"])).play(STASH, SEEK, STASH)
    assert scene.view.discards == []
    view = scene.play(STASH).view
    assert (view.mover, view.delves, view.discards, view.deck_size) == (1, 1, [0, 1, 2], 2)
    assert all((p.status, p.display, p.dragons) == (DELVING, [], 0) for p in view.players)
    assert not view.HasField("bravest")


@pytest.mark.parametrize(("seats", "delves"), [(2, 20), (3, 28), (4, 35), (5, 40), (6, 45)])
def test_if_everyone_stashes_at_once_bravery_alone_empties_the_supply(seats, delves):
    match = Playthrough(FORTUNE.configure(seats), 1)
    while not match.over:
        match.apply(actions.STASH)
    assert (match.view().delves + 1, match.view().supply) == (delves, 0)


def test_the_last_token_ends_the_game_in_the_middle_of_a_card():
    scene = Scene(deck=["LLL C"], supply=2).play(SEEK)
    assert (scene.phase, scene.me.pouch, scene.choices) == ("over", 2, set())


def test_the_last_token_can_come_from_a_chest_a_dragon_or_bravery():
    chest = Scene(Board("thief mage"), deck=["CC"], supply=1).play(SEEK, "send a thief to the chests")
    dragon = Scene(Board(display=["dragon:mage"] * 2), deck=["dragon:thief"], supply=1).play(SEEK)
    bravery = Scene(supply=1).play(STASH)
    assert (chest.me.pouch, dragon.me.pouch, bravery.view.players[1].satchel) == (1, 1, 1)
    assert {chest.phase, dragon.phase, bravery.phase} == {"over"}


def test_pouch_satchel_and_all_experience_score_and_none_buys_a_level():
    board = Board(pouch=1, satchel=3, fresh=2, banked=2)
    scene = Scene(board, deck=["L"], supply=1, box={**NO_TOKENS, "twos": 5}).play(SEEK)
    assert (scene.me.points, scene.me.level) == (5 * 2 + 4, 1)
    assert scene.kernel.outcome(scene.state) == ([1.0, 0.0], [14, 0])


@pytest.mark.parametrize(
    ("box", "points"),
    [
        ({"rubies": 1, "emeralds": 2}, 5),
        ({"rubies": 3, "emeralds": 3}, 18),
        ({"ones": 1, "twos": 2, "threes": 3}, 14),
    ],
)
def test_coins_score_their_number_and_gems_their_square(box, points):
    scene = Scene(Board(satchel=sum(box.values()) - 1), deck=["L"], supply=1, box={**NO_TOKENS, **box})
    assert scene.play(SEEK).me.points == points


def test_ties_are_shared():
    boards = Board(satchel=2), Board(satchel=3), Board(satchel=1)
    scene = Scene(*boards, deck=["L"], supply=1, box={**NO_TOKENS, "ones": 7}).play(SEEK)
    assert scene.kernel.outcome(scene.state) == ([0.75, 0.75, 0.0], [3, 3, 1])


def test_tokens_are_dealt_at_the_end_from_the_whole_box_without_replacement():
    box = {**NO_TOKENS, "ones": 1, "threes": 1, "rubies": 1}
    scene = Scene(Board(), Board(satchel=1), deck=["L"], empty_rooms=0, supply=1, box=box)
    start, deals = scene.state, []
    for _ in range(300):
        scene.state = start
        deals.append(tuple(str(player.tokens) for player in scene.play(SEEK).view.players))
    assert all(mine != theirs for mine, theirs in deals)
    assert len(set(deals)) == 6
    assert all(25 < deals.count(deal) < 75 for deal in set(deals))


def test_the_game_is_scored_as_it_stands_after_200_delves():
    scene = Scene(Board(), Board(status=FLED, banked=1), delves=199).play(STASH)
    assert (scene.phase, scene.view.supply, scene.kernel.outcome(scene.state)[1]) == ("over", 30, [0, 1])


def test_a_delve_that_could_go_on_for_ever_is_cut_off():
    assert Scene(turns=rules.MAX_TURNS - 1).play(SEEK).phase == "over"


def test_a_huge_haul_of_gems_does_not_overflow():
    scene = Scene(Board(satchel=99), deck=["L"], supply=1, box={**NO_TOKENS, "rubies": 100}).play(SEEK)
    assert scene.me.points == 10_000


@pytest.mark.parametrize("seats", FORTUNE.seat_counts)
@pytest.mark.parametrize("scrolls", [False, True])
def test_every_token_and_card_is_accounted_for_at_every_step(seats, scrolls):
    match, dice = Playthrough(FORTUNE.configure(seats, {"scrolls": scrolls}), seats), np.random.default_rng(1)
    tokens = match.view().supply
    while not match.over:
        legal = match.legal_actions()
        match.apply(legal[0] if dice.random() < 0.5 else int(dice.choice(legal)))
        view = match.view()
        assert view.supply + sum(player.pouch + player.satchel for player in view.players) == tokens
        seen = [*view.discards, *(card for player in view.players for card in player.display)]
        assert len(seen) == len(set(seen)) == 80 - view.deck_size
