"""The guide's worked examples, and the exact odds of its dice."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delve_games.uncharted import formulas
from delve_games.uncharted.combat import count_hits
from delve_games.uncharted.odds import hit_odds
from delve_games.uncharted.ruleset import ruleset_of
from delve_games.uncharted.stocking import brings_boss
from tests.games.uncharted.scene import OWN, configure


def hits(attack, defence, armour):
    return count_hits(*(sum(1 << 4 * (face - 1) for face in roll) for roll in (attack, defence)), armour)


@pytest.mark.parametrize(("levels", "cap"), [("0,0,0,0", 2), ("1,2,3,1", 4), ("1,1,4,4", 5)])
def test_the_minion_cap_is_the_average_level_and_two_rounded_up(levels, cap):
    assert ruleset_of(configure(2, {"hero_levels": levels})).minion_cap == cap


@pytest.mark.parametrize(
    ("levels", "bosses", "cap"), [("0,0,0,0", 1, 4), ("1,2,3,1", 1, 6), ("1,1,4", 1, 5), ("0,0,0,0", 2, 1)]
)
def test_the_boss_cap_depends_on_how_many_there_may_be(levels, bosses, cap):
    heroes = [hero["name"] for hero in OWN["heroes"]][: len(levels.split(","))]
    assert (
        ruleset_of(configure(2, {"heroes": heroes, "hero_levels": levels, "bosses": bosses})).boss_cap == cap
    )


def test_one_event_card_brings_a_boss_five_times_in_36():
    levels = [card["level"] for card in OWN["events"]]
    assert (levels.count(3), levels.count(6), max(levels)) == (4, 4, 15)
    bosses = sum(brings_boss(level, roll) for level in levels for roll in range(1, 7))
    assert Fraction(bosses, 6 * len(levels)) == Fraction(5, 36)


@pytest.mark.parametrize(
    ("total", "printed", "other"), [(0, 2, 2), (8, 2, 2), (9, 2, 3), (16, 2, 3), (17, 4, 4)]
)
def test_commands_a_turn_follow_the_total_level(total, printed, other):
    levels = [total // 4 + (hero < total % 4) for hero in range(4)]
    assert ruleset_of(configure(2, {"hero_levels": levels})).commands == printed
    assert ruleset_of(configure(2, {"hero_levels": levels, "commands": "2,3,4"})).commands == other


@pytest.mark.parametrize(("zones", "cards", "rounds"), [(4, 3, 9), (4, 4, 13), (1, 3, 1), (8, 4, 29)])
def test_the_timer_is_the_deck_less_the_hand(zones, cards, rounds):
    assert formulas.timer(zones, cards) == rounds


def test_the_worked_fight_makes_two_hits():
    assert hits([3, 5, 4], [6, 2], armour=2) == 2


@pytest.mark.parametrize(
    ("attack", "defence", "armour", "counts"),
    [(2, 2, 2, [634, 416, 246]), (3, 2, 2, [2148, 2202, 2232, 1194]), (2, 4, 4, [35953, 8798, 1905])],
)
def test_every_roll_gives_the_known_counts_and_the_odds_agree(attack, defence, armour, counts):
    rolls = product(range(1, 7), repeat=attack + defence)
    found = Counter(hits(roll[:attack], roll[attack:], armour) for roll in rolls)
    assert [found[count] for count in range(attack + 1)] == counts
    at_least = [sum(counts[count:]) / sum(counts) for count in range(5)]
    assert hit_odds()[attack, defence, armour].tolist() == pytest.approx(at_least)


ROLLS = st.lists(st.integers(1, 6), min_size=2, max_size=9)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(ROLLS, ROLLS, st.integers(0, 5))
def test_hits_are_those_of_sorting_and_pairing_the_dice(attack, defence, armour):
    kept = sorted((die for die in attack if die > armour), reverse=True)
    partners = sorted(defence, reverse=True) + [0] * len(kept)
    assert hits(attack, defence, armour) == sum(a > d for a, d in zip(kept, partners, strict=False))
