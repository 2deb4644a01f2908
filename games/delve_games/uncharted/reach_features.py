"""The extra features of what the heroes can do in a turn, with the other figures in their way."""

from __future__ import annotations

import math
from typing import Annotated

from delve_games.buffers import Features
from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import push, push_choice, push_flag, push_scaled, push_zeros
from delve_games.compiled.stack import on_stack
from delve_games.records import Array, Bool, Float64, Int64, Record
from delve_games.uncharted.board import FAR, place_at, place_in, place_of, point_of, profile_of, span, walk
from delve_games.uncharted.dungeon import zones_to_come
from delve_games.uncharted.paths import CENTRE, Window, find_reach, look_around, new_window
from delve_games.uncharted.prospects import (
    Prospects,
    add_target,
    clear,
    lock_chance,
    new_prospects,
    rough_chance,
)
from delve_games.uncharted.quests import Quest
from delve_games.uncharted.records import (
    BOSSES,
    CHAMPIONS,
    CHEST,
    DOOR,
    ENEMIES,
    ENTRY,
    FATAL,
    INSIDE,
    MAX_HEROES,
    NONE,
    SQUARES,
    Config,
    Goal,
    Phase,
    State,
)
from delve_games.uncharted.sets import has, pop, size
from delve_games.uncharted.strategy import Intent, choose_intent, new_intent

REACH_FEATURES = 8
"""For each hero."""


class Party(Record):
    """What the heroes can do together: those who have yet to act in this round, or else all in the next."""

    hits: Annotated[Array[Float64], MAX_HEROES + 1]  # The chance of so many successes on the goal's targets.
    blows: Float64  # The sum of every hero's chance of one.
    door_stays_shut: Float64
    late: Int64  # Those who must get somewhere, and are not there yet.
    stuck: Int64  # Those of them who cannot get there in this turn.
    least_spare: Int64  # Of their steps, by the end of the game.
    reaches_altar: Bool


_new_party = on_stack(Party)


@compiled
def push_reach(state: State, config: Config, goal: int, quest: Quest, numbers: Features) -> None:
    party = _new_party()
    for count in range(MAX_HEROES + 1):
        party.hits[count] = count == 0
    party.blows, party.door_stays_shut, party.reaches_altar = 0.0, 1.0, False
    party.late, party.stuck, party.least_spare = 0, 0, FAR
    for hero in range(config.heroes):
        _push_hero(state, config, goal, quest, hero, party, numbers)
    push_zeros(numbers, (MAX_HEROES - config.heroes) * REACH_FEATURES)
    _push_party(state, config, goal, quest, party, numbers)


@compiled
def _comes_beside(window: Window, x: int, y: int) -> bool:
    dx, dy, reached = x - window.x, y - window.y, window.reached[window.steps]
    if span(dx, dy) >= CENTRE:
        return False
    return (reached[CENTRE + dy - 1] | reached[CENTRE + dy] | reached[CENTRE + dy + 1]) >> (
        CENTRE + dx - 1
    ) & 7 != 0


@compiled
def _find_prospects(
    state: State, config: Config, hero: int, intent: Intent, window: Window, prospects: Prospects
) -> None:
    clear(prospects)
    targets = state.standing & ENEMIES | intent.locks
    while targets:
        target, targets = pop(targets)
        place = place_of(state, config, target)
        x, y = point_of(state, config, place)
        is_beside = _comes_beside(window, x, y)
        if DOOR <= target < CHEST and not is_beside:
            x, y = point_of(state, config, place + 1)
            is_beside = _comes_beside(window, x, y)
        dice = profile_of(state, config, hero).dice + 0 if is_beside else 0
        if target < DOOR and intent.shot_dice > dice:
            is_near = walk(state, config, state.figures[hero].place, place) <= window.steps + intent.reach
            dice = intent.shot_dice if is_near else dice
        if dice and target >= DOOR:
            add_target(state, intent, target, lock_chance(state, config, hero, target), prospects)
        elif dice:
            add_target(state, intent, target, rough_chance(state, config, hero, target, dice), prospects)


@compiled
def _steps_after_move(state: State, config: Config, window: Window, aim: int) -> int:
    """Returns the fewest steps that a move leaves, to the start, into the last zone, or to beside a ward."""
    fewest, is_zone = FAR, aim == INSIDE or aim == place_in(config.zones, ENTRY)
    for dy in range(-window.steps, window.steps + 1):
        squares = window.reached[window.steps][CENTRE + dy] + 0
        while squares:
            place = place_at(state, config, window.x + lowest_bit(squares) - CENTRE, window.y + dy)
            if is_zone and place // SQUARES == aim // SQUARES and place % SQUARES >= INSIDE:
                return 0
            fewest, squares = min(fewest, max(1, walk(state, config, place, aim))), squares & (squares - 1)
    return fewest + 1 if aim != INSIDE and is_zone else fewest if is_zone else fewest - 1


@compiled
def _push_hero(
    state: State, config: Config, goal: int, quest: Quest, hero: int, party: Party, numbers: Features
) -> None:
    intent, window, prospects, place = new_intent(), new_window(), new_prospects(), state.figures[hero].place
    choose_intent(state, config, quest, hero, intent)
    look_around(state, config, hero, window)
    find_reach(state, config, hero, window, False)
    if hero == state.active and state.phase != Phase.MOVE:
        window.steps = 0
    _find_prospects(state, config, hero, intent, window, prospects)
    has_turn = not has(state.done, hero) or (hero == state.active and state.phase <= Phase.ACT)
    acts = has_turn or (state.overlords_turn and state.rounds < config.rounds)
    chance = prospects.chest if goal == Goal.PLUNDER else prospects.wanted
    party.blows += chance
    if acts:
        party.door_stays_shut *= 1 - prospects.door
        for count in range(MAX_HEROES, 0, -1):
            party.hits[count] += chance * (party.hits[count - 1] - party.hits[count])
        party.hits[0] *= 1 - chance
    if goal == Goal.CLEANSE and quest.place != NONE:
        x, y = point_of(state, config, quest.place)
        is_there = span(x - window.x, y - window.y) <= 1
        party.reaches_altar |= is_there or (acts and _comes_beside(window, x, y))
    aim, steps = quest.finish + 0 if hero == quest.runner else NONE, 0
    if goal == Goal.REACH and quest.zones == 0 and place // SQUARES != config.zones:
        aim = place_in(config.zones, ENTRY)
    if aim != NONE:
        steps = _steps_after_move(state, config, window, aim)
        later_turns = config.rounds - state.rounds - (0 if has_turn else 1)
        spare = later_turns * profile_of(state, config, hero).move - steps
        party.late, party.stuck = party.late + 1, party.stuck + (steps > 0 or not acts)
        party.least_spare = min(party.least_spare, spare)
    for value in (prospects.figure, prospects.wanted, prospects.door, prospects.chest):
        push(numbers, value)
    push_scaled(numbers, window.steps, 8)
    push_flag(numbers, aim != NONE and steps == 0)
    push_flag(numbers, steps > 0)
    push_scaled(numbers, steps, 8)


@compiled
def _successes_needed(state: State, config: Config, goal: int, quest: Quest) -> int:
    """Returns the chests to open or the blows to land, among the zones that are laid."""
    if goal == Goal.PLUNDER:
        return config.chests_to_plunder - state.looted
    if goal == Goal.SLAY:
        return config.enemies_to_slay - state.felled
    total, fewest, targets = 0, FAR, quest.targets & ENEMIES
    while targets:
        target, targets = pop(targets)
        blows = FATAL - state.figures[target].wounds if target < CHAMPIONS else 1
        total, fewest = total + blows, min(fewest, blows)
    return min(total, fewest) if goal == Goal.KILL_BOSS else total


@compiled
def _push_party(
    state: State, config: Config, goal: int, quest: Quest, party: Party, numbers: Features
) -> None:
    needed, rounds_left, finish = (
        _successes_needed(state, config, goal, quest),
        config.rounds - state.rounds,
        0.0,
    )
    expected = party.blows * (rounds_left - state.overlords_turn)
    for count in range(MAX_HEROES + 1):
        expected += count * party.hits[count]
        finish += party.hits[count] if count >= needed else 0.0
    if goal == Goal.REACH or goal == Goal.ESCAPE:
        finish = 1.0 if party.late and not party.stuck and (goal == Goal.REACH or state.carriers) else 0.0
    if quest.zones > 0 or state.bosses_due or (goal == Goal.CLEANSE and not party.reaches_altar):
        finish = 0.0
    push(numbers, finish)
    push(numbers, finish if rounds_left == 0 else 0.0)
    push_flag(numbers, finish > 0.97)
    push_flag(numbers, finish < 0.03 and rounds_left == 0)
    push_choice(numbers, needed if quest.zones == 0 else NONE, 7)
    push_scaled(numbers, needed, 12)
    push_scaled(numbers, (expected - needed) / math.sqrt(1 + needed) if needed else 0.0, 4)
    push(numbers, 1 - party.door_stays_shut)
    push_flag(numbers, party.reaches_altar)
    push_scaled(numbers, party.late, 2)
    push_scaled(numbers, party.stuck, 2)
    push_choice(numbers, max(0, (party.least_spare + 4) // 2) if party.late else NONE, 6)
    # "Slay" turns into "kill all" if the whole dungeon holds too few enemies.
    standing, to_come = state.standing & ENEMIES, zones_to_come(state, config) + (state.budgets[0] > 0)
    surplus = state.felled + size(standing) + config.zone_limit * to_come - config.enemies_to_slay
    is_slaying = goal == Goal.SLAY and to_come > 0
    push_choice(numbers, max(0, min(surplus + 3, 5)) if is_slaying else NONE, 6)
    push_scaled(numbers, size(standing & ~BOSSES) - needed if goal == Goal.SLAY else 0, 3)
    push_flag(numbers, goal != config.events[state.goal_card].goal)
    push_flag(numbers, state.overlords_turn and rounds_left == 0)
