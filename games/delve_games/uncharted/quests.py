"""What a goal still asks of the heroes, as the estimate, the playout policy and the features judge it."""

from __future__ import annotations

from delve_games.compiled.jit import compiled
from delve_games.compiled.stack import on_stack
from delve_games.records import Float64, Int64, Record
from delve_games.uncharted.board import card_of, figures_in_zone, nearest, place_in, place_of, walk
from delve_games.uncharted.dungeon import zones_to_come
from delve_games.uncharted.exploring import deep_chests, wards_among
from delve_games.uncharted.goals import altar_in
from delve_games.uncharted.powers import ready_powers
from delve_games.uncharted.records import (
    BOSSES,
    DOORS,
    ENEMIES,
    INSIDE,
    NONE,
    Config,
    Effect,
    Goal,
    State,
)
from delve_games.uncharted.sets import pop, size

# About what a zone holds. The `greedy` and `mcts` bots and the features depend on these numbers.
ENEMIES_A_ZONE, CHESTS_A_ZONE = 2.6, 0.9


class Quest(Record):
    """The work that a goal still needs."""

    targets: Int64  # The enemies to fell and the chests to open.
    share: Float64  # How much of them is needed, from 0 to 1.
    place: Int64  # Where to go after that, or NONE.
    zones: Float64  # How many more are likely to be needed.
    runner: Int64  # The one hero who must get somewhere, with a prize or to break a ward, or NONE.
    finish: Int64  # The place that the runner must get to.


new_quest = on_stack(Quest)


@compiled
def plan(state: State, config: Config, goal: int, quest: Quest) -> None:
    enemies, chests = state.standing & ENEMIES, state.shut & ~DOORS
    to_come = float(zones_to_come(state, config))
    quest.targets, quest.share, quest.zones = 0, 1.0, to_come
    quest.place = quest.runner = quest.finish = NONE
    if goal == Goal.KILL_ALL:
        quest.targets = enemies
    elif goal == Goal.KILL_BOSS:
        quest.targets, quest.share = enemies & BOSSES, 1 / max(1, size(enemies & BOSSES))
        quest.zones = 0 if quest.targets or state.bosses_due else to_come
    elif goal == Goal.SLAY:
        quest.targets = enemies
        _require_count(quest, config.enemies_to_slay - state.felled, ENEMIES_A_ZONE)
    elif goal == Goal.PLUNDER:
        quest.targets = chests
        _require_count(quest, config.chests_to_plunder - state.looted, CHESTS_A_ZONE)
    elif goal == Goal.ESCAPE and state.carriers:
        quest.runner, quest.finish, quest.zones = nearest(state, config, INSIDE, state.carriers)[0], INSIDE, 0
    elif goal == Goal.ESCAPE:
        quest.targets = chests & deep_chests(config)
        _require_count(quest, 1, CHESTS_A_ZONE)
        quest.zones = min(to_come, quest.zones + max(0, config.first_deep_zone - state.zone_count))
    elif goal == Goal.CLEANSE:
        for zone in range(state.zone_count - 1, 0, -1):
            altar = altar_in(state, config, zone)
            if altar != NONE:
                quest.targets, quest.place, quest.zones = figures_in_zone(state, enemies, zone), altar, 0
    elif to_come == 0:
        quest.place = place_in(config.zones, card_of(state, config, config.zones).spots.squares[0])
    _send_to_ward(state, config, quest)


@compiled
def _send_to_ward(state: State, config: Config, quest: Quest) -> None:
    """Makes a runner of whoever can break a ward that the quest cannot do without."""
    wards, doors = wards_among(state, config, state.shut), state.shut & DOORS
    needed = wards & quest.targets | (doors if quest.zones > 0 and not doors & ~wards else 0)
    if needed:
        for hero in range(config.heroes):
            powers = ready_powers(state, config, hero) | config.profiles[hero].spells
            while powers:
                power, powers = pop(powers)
                if config.powers[power].effect == Effect.BREAK_WARD:
                    ward = nearest(state, config, state.figures[hero].place, needed)[0]
                    quest.runner, quest.finish = hero, place_of(state, config, ward)


@compiled
def blocks_runner(state: State, config: Config, quest: Quest, hero: int, place: int) -> bool:
    """Whether a hero at a place would be on the runner's way, or within a step of it."""
    if quest.runner == NONE or quest.runner == hero:
        return False
    start, onward = state.figures[quest.runner].place, walk(state, config, place, quest.finish)
    direct = walk(state, config, start, quest.finish)
    return direct > 1 and walk(state, config, start, place) + onward <= direct + 1


@compiled
def _require_count(quest: Quest, needed: int, in_a_zone: float) -> None:
    """Sets the share of the targets that is needed, and the further zones that should hold the rest."""
    at_hand = size(quest.targets)
    quest.share = min(1.0, needed / max(1, at_hand))
    quest.zones = min(quest.zones, max(0, needed - at_hand) / in_a_zone)
