"""What a goal still asks of the heroes, as the estimate, the playout policy and the features judge it."""

from __future__ import annotations

from delve_games.compiled.jit import compiled
from delve_games.compiled.stack import on_stack
from delve_games.records import Float64, Int64, Record
from delve_games.uncharted.board import card_of, figures_in_zone, place_in
from delve_games.uncharted.exploring import deep_chests
from delve_games.uncharted.goals import altar_in
from delve_games.uncharted.records import (
    BOSSES,
    DOORS,
    ENEMIES,
    HEROES,
    INSIDE,
    NONE,
    Config,
    Goal,
    State,
)
from delve_games.uncharted.sets import size

# What a zone of the game's own set holds, on average.
ENEMIES_A_ZONE, CHESTS_A_ZONE, ALTARS_A_ZONE = 2.6, 0.9, 0.35


class Quest(Record):
    targets: Int64  # The enemies to fell and the chests to open.
    share: Float64  # How much of them is needed, from 0 to 1.
    place: Int64  # Where to go after that, or NONE.
    walkers: Int64  # The heroes who could go there.
    zones: Float64  # How many more are likely to be needed.


new_quest = on_stack(Quest)


@compiled
def plan(state: State, config: Config, goal: int, quest: Quest) -> None:
    enemies, chests = state.standing & ENEMIES, state.shut & ~DOORS
    to_come = config.zones + 1.0 - state.zone_count
    quest.targets, quest.share, quest.zones = 0, 1.0, to_come
    quest.place, quest.walkers = NONE, state.standing & HEROES
    if goal == Goal.KILL_ALL:
        quest.targets = enemies
    elif goal == Goal.KILL_BOSS:
        quest.targets, quest.share = enemies & BOSSES, 1 / max(1, size(enemies & BOSSES))
        quest.zones = 0 if quest.targets or state.bosses_due else to_come
    elif goal == Goal.SLAY:
        quest.targets = enemies
        _count_up(quest, config.enemies_to_slay - state.felled, ENEMIES_A_ZONE)
    elif goal == Goal.PLUNDER:
        quest.targets = chests
        _count_up(quest, config.chests_to_plunder - state.looted, CHESTS_A_ZONE)
    elif goal == Goal.ESCAPE and state.carriers:
        quest.place, quest.walkers, quest.zones = INSIDE, state.carriers, 0
    elif goal == Goal.ESCAPE:
        quest.targets = chests & deep_chests(config)
        _count_up(quest, 1, CHESTS_A_ZONE)
    elif goal == Goal.CLEANSE:
        for zone in range(state.zone_count - 1, 0, -1):
            altar = altar_in(state, config, zone)
            if altar != NONE:
                quest.targets, quest.place, quest.zones = figures_in_zone(state, enemies, zone), altar, 0
    elif to_come == 0:
        quest.place = place_in(config.zones, card_of(state, config, config.zones).spots.squares[0])


@compiled
def _count_up(quest: Quest, needed: int, in_a_zone: float) -> None:
    """For a goal that needs so many of the targets, and looks for the rest in further zones."""
    at_hand = size(quest.targets)
    quest.share = min(1.0, needed / max(1, at_hand))
    quest.zones = min(quest.zones, max(0, needed - at_hand) / in_a_zone)
