"""The game's own set has room for all that the guide places. Nothing here depends on a figure's numbers."""

import statistics
from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.uncharted_dungeons import final_state, flaws
from delve_games.compiled.playouts import Scratch
from delve_games.uncharted.finds import Thing
from delve_games.uncharted.grids import MARKS
from delve_games.uncharted.records import Ending, Goal
from delve_games.uncharted.ruleset import ruleset_of
from delve_games.uncharted.survey import Surveyor
from tests.games.uncharted.scene import UNCHARTED

OWN = UNCHARTED.read_components()
FLOOR = ".MT*B"
EVERY_ZONE = pytest.mark.parametrize("zone", OWN.zones, ids=lambda zone: zone.name)


def marked(zone, symbols):
    return np.isin([list(row) for row in zone.shape.rows], list(symbols))


def test_it_has_every_goal_three_cards_a_group_and_two_races():
    assert {card.goal for card in OWN.events} == {goal.name.lower() for goal in Goal}
    assert sorted(zone.group for zone in OWN.zones) == sorted("abcdefgh" * 3)
    assert len({minion.race for minion in OWN.minions}) == 2


@EVERY_ZONE
def test_a_zone_has_three_trap_circles_and_at_least_four_spots(zone):
    assert marked(zone, MARKS["traps"]).sum() == 3
    assert marked(zone, MARKS["spots"]).sum() >= 4


def test_most_zones_are_rooms_with_floor_to_get_round_an_enemy():
    floors = [marked(zone, FLOOR).sum() for zone in OWN.zones]
    assert statistics.median(floors) >= 28
    assert sum(floor < 25 for floor in floors) <= len(floors) / 6


@EVERY_ZONE
def test_no_single_figure_can_block_the_way_to_a_door(zone):
    for row, column in np.argwhere(marked(zone, FLOOR)):
        free = marked(zone, FLOOR + "RG")
        free[row, column] = False
        parts, _ = ndimage.label(free)
        assert len(set(parts[marked(zone, "RG")])) == 1


@EVERY_ZONE
def test_every_door_is_within_six_steps_of_the_way_in_without_treading_on_a_trap_circle(zone):
    safe = marked(zone, ".MBRG")
    reached = ndimage.binary_dilation(marked(zone, "R"), np.ones((3, 3)), iterations=6, mask=safe)
    doors, count = ndimage.label(marked(zone, "G"))
    assert set(doors[reached]) >= set(range(1, count + 1))


def test_most_zones_are_stocked_with_three_or_four_minions():
    configuration, seeds = UNCHARTED.configure(), range(100)
    surveyor, ruleset = Surveyor(configuration), ruleset_of(configuration)
    minions = {minion.name for minion in OWN.minions}
    counts = Counter(
        (seed, find.zone)
        for seed in seeds
        for find in surveyor.survey(seed).finds
        if find.thing == Thing.ENEMY and find.text in minions
    )
    assert sum(count >= 3 for count in counts.values()) > 0.6 * len(seeds) * ruleset.options.zones


@pytest.mark.parametrize("zones", [1, 4, 8])
def test_its_dungeons_are_sound_and_its_games_end(zones):
    configuration, scratch = UNCHARTED.configure(2, {"zones": zones}), Scratch.new()
    surveyor = Surveyor(configuration)
    for seed in range(60):
        assert not flaws(surveyor.survey(seed).view)
        assert final_state(configuration, seed, scratch, at_random=bool(seed % 2)).ending in list(Ending)
