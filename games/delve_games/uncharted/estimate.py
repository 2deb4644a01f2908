"""A quick guess at who will win: the rounds that the goal still needs against those left, and the wounds."""

from __future__ import annotations

import math

import numpy as np

from delve_games.buffers import Outcome
from delve_games.compiled.jit import compiled
from delve_games.compiled.stack import on_stack
from delve_games.records import Float64, Record
from delve_games.uncharted.board import FAR, nearest, place_of, profile_of, walk
from delve_games.uncharted.choices import ready_heroes
from delve_games.uncharted.combat import armour_of, hits_needed
from delve_games.uncharted.goals import goal_in_force, pay
from delve_games.uncharted.quests import ENEMIES_A_ZONE, Quest, blocks_runner, new_quest, plan
from delve_games.uncharted.records import (
    CHAMPIONS,
    DOOR,
    DOORS,
    ENEMIES,
    FATAL,
    INSIDE,
    MAX_TREASURES,
    NONE,
    SQUARES,
    Config,
    Goal,
    State,
)
from delve_games.uncharted.sets import has, pop, size

# Work is counted in turns of one hero.
PACE = 6.0
"""Squares a turn."""
USUAL_DICE = 5
LOCK_WORK, ENEMY_WORK, BOSS_WORK = 1.3, 2.6, 8.0
IN_THE_WAY = 0.3
"""The share of its work that an enemy costs if the goal does not need it felled."""
PERIL = np.array([0.0, 0.08, 0.25, 0.6, 1.3, 3.0])
"""By a hero's wounds."""

# The log odds of the heroes' winning, after benchmarks/uncharted_estimate.py. The fit gives reserves no
# worth, because the policy spends them early, but a search that thought so would squander them.
BY_GOAL = np.array([0.0, 0.9, 0.7, -1.1, -0.2, -0.4, 2.4, 0.3])
PER_ROUND_LEFT, PER_ROUND_NEEDED, PER_PERIL, PER_THREAT, PER_RESERVE = 1.4, -1.3, -0.6, -1.0, 0.1


class Outlook(Record):
    """The measures of a position that the estimate weighs."""

    rounds_left: Float64
    rounds_needed: Float64
    peril: Float64  # From wounds.
    threat: Float64  # From the enemies near the heroes.
    reserves: Float64  # What the heroes have yet to spend, less what the Overlord has.


new_outlook = on_stack(Outlook)


@compiled
def estimate(state: State, config: Config, result: Outcome) -> None:
    outlook, goal = new_outlook(), goal_in_force(state, config, state.goal_card)
    look_ahead(state, config, goal, outlook)
    # Time to spare counts for more as the end nears, when less is left to chance.
    spare = PER_ROUND_LEFT * outlook.rounds_left + PER_ROUND_NEEDED * outlook.rounds_needed
    odds = BY_GOAL[goal] + spare / math.sqrt(outlook.rounds_left + 1)
    odds += PER_PERIL * outlook.peril + PER_THREAT * outlook.threat + PER_RESERVE * outlook.reserves
    pay(config, 1 / (1 + math.exp(-odds)), result)


@compiled
def look_ahead(state: State, config: Config, goal: int, outlook: Outlook) -> None:
    quest = new_quest()
    plan(state, config, goal, quest)
    outlook.rounds_left = config.rounds - state.rounds + size(ready_heroes(state)) / config.heroes
    work = _weigh_targets(state, config, quest, outlook) + _work_unseen(state, config, goal, quest)
    outlook.rounds_needed = work / config.heroes + _travel(state, config, goal, quest) / PACE
    outlook.peril = 0.0
    outlook.reserves = config.heroes - size(state.feats_used) - 0.3 * state.hand_size
    outlook.reserves -= 0.1 * (state.commands + state.raises)
    for hero in range(config.heroes):
        figure = state.figures[hero]
        outlook.peril += PERIL[figure.wounds]
        outlook.reserves += 0.2 * figure.move_bonus + 0.5 * figure.dice_bonus
        for treasure in range(MAX_TREASURES):
            outlook.reserves += 0.5 * state.treasures[hero][treasure]


@compiled
def _weigh_targets(state: State, config: Config, quest: Quest, outlook: Outlook) -> float:
    """Sums the threat from the enemies, and returns the work that they and the needed chests make."""
    work = outlook.threat = 0.0
    targets = state.standing & ENEMIES | quest.targets
    while targets:
        target, targets = pop(targets)
        place, total, fewest, threat = place_of(state, config, target), 0, FAR, 0.0
        for hero in range(config.heroes):
            steps = walk(state, config, place, state.figures[hero].place)
            total, fewest = total + steps, min(fewest, steps)
            if target < DOOR:
                threat = max(threat, _threat(state, config, target, hero, steps))
        outlook.threat += threat
        effort = LOCK_WORK if target >= DOOR else _toughness(state, config, target)
        if has(quest.targets, target):
            work += max(quest.share, IN_THE_WAY) * (effort + (fewest + total / config.heroes) / (2 * PACE))
        else:
            work += IN_THE_WAY * min(effort, 2 * ENEMY_WORK) / (1 + fewest / (2 * PACE))
    return work


@compiled
def _threat(state: State, config: Config, enemy: int, hero: int, steps: int) -> float:
    profile = profile_of(state, config, enemy)
    dice = max(profile.dice, profile.shot_dice) + (profile.spells != 0)
    chance = config.odds[min(dice, USUAL_DICE + 2)][profile_of(state, config, hero).dice]
    wounds = min(state.figures[hero].wounds, FATAL - 1)
    nearness = 1 / (1 + max(0, steps - max(1, profile.shot_range)) / profile.move)
    stake: float = 0.3 + PERIL[wounds + 1] - PERIL[wounds]
    return chance[armour_of(state, config, hero)][1] * nearness * stake


@compiled
def _toughness(state: State, config: Config, enemy: int) -> float:
    """Returns the attacks that it should take to fell an enemy."""
    odds = config.odds[USUAL_DICE][profile_of(state, config, enemy).dice][armour_of(state, config, enemy)]
    blows = FATAL - state.figures[enemy].wounds if enemy < CHAMPIONS else 1
    return blows / max(0.2, odds[hits_needed(state, config, enemy)])


@compiled
def _work_unseen(state: State, config: Config, goal: int, quest: Quest) -> float:
    """Returns the work in the zones to come, and in one that is being stocked."""
    is_bloody = goal == Goal.KILL_ALL or goal == Goal.SLAY or goal == Goal.CLEANSE
    garrison = ENEMIES_A_ZONE * ENEMY_WORK * (1.0 if is_bloody else IN_THE_WAY)
    work = quest.zones * (garrison + 2 * LOCK_WORK) + 0.1 * size(state.piles)
    if state.budgets[0] and goal != Goal.SLAY:
        work += garrison
    if goal == Goal.KILL_ALL or goal == Goal.KILL_BOSS:
        is_boss_to_come = state.bosses_met == 0 or (goal == Goal.KILL_ALL and state.bosses_due > 0)
        work += BOSS_WORK if is_boss_to_come else 0.0
    return work


@compiled
def _travel(state: State, config: Config, goal: int, quest: Quest) -> float:
    """Returns the squares that the party has yet to walk."""
    total, fewest, extra = 0, FAR, 0
    for hero in range(config.heroes):
        place, steps = state.figures[hero].place, 0
        if quest.zones > 0:
            steps = nearest(state, config, place, state.shut & DOORS)[1]
        elif quest.place != NONE:
            is_there = goal == Goal.REACH and place // SQUARES == config.zones
            steps = 0 if is_there else walk(state, config, place, quest.place)
        total += steps
        fewest = min(fewest, steps)
        extra += blocks_runner(state, config, quest, hero, place)
    if quest.runner != NONE:
        steps = walk(state, config, state.figures[quest.runner].place, quest.finish)
        extra += steps if quest.finish == INSIDE else steps // 2
    if goal == Goal.ESCAPE and not state.carriers:
        extra += nearest(state, config, INSIDE, quest.targets or state.shut & DOORS)[1] % FAR
    onward = PACE * quest.zones * (2 if goal == Goal.ESCAPE else 1)
    mean = total / config.heroes
    return extra + onward + (mean if goal == Goal.REACH else (mean + fewest) / 2)
