"""More features of a whole state, for the built-in network. Add new ones at the end."""

from __future__ import annotations

from typing import Annotated

from delve_games.buffers import Features
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import push, push_choice, push_flag, push_scaled, push_zeros
from delve_games.compiled.stack import on_stack
from delve_games.records import Array, Float64, Int64, Record
from delve_games.uncharted.board import (
    FAR,
    figures_in_zone,
    locks_beside,
    nearest,
    place_in,
    profile_of,
    walk,
    within,
)
from delve_games.uncharted.choices import ready_enemies, ready_heroes
from delve_games.uncharted.dungeon import zones_to_come
from delve_games.uncharted.goals import goal_in_force
from delve_games.uncharted.paths import look_around, new_window, stride
from delve_games.uncharted.powers import ready_powers
from delve_games.uncharted.prospects import (
    Prospects,
    choose_enemys_intent,
    from_square,
    new_prospects,
    rough_chance,
    steps_left,
    within_a_move,
)
from delve_games.uncharted.quests import Quest, blocks_runner, new_quest, plan
from delve_games.uncharted.reach_features import REACH_FEATURES, push_reach
from delve_games.uncharted.records import (
    BOSSES,
    DOOR,
    DOORS,
    ENEMIES,
    ENTRY,
    EXTRA_HERO_FEATURES,
    FATAL,
    HEROES,
    INSIDE,
    MAX_HEROES,
    NONE,
    SQUARES,
    TREASURE,
    Config,
    Effect,
    Goal,
    LockKind,
    Phase,
    State,
)
from delve_games.uncharted.sets import bit, has, pop, size
from delve_games.uncharted.strategy import choose_intent, new_intent


class Totals(Record):
    """Sums over the figures."""

    threat: Annotated[Array[Float64], MAX_HEROES]  # The wounds to expect if every enemy in reach attacks.
    worst: Annotated[Array[Float64], MAX_HEROES]  # From the most dangerous one.
    attackers: Int64  # A bit for each enemy that has a hero within reach.
    blows_now: Float64  # The wanted targets that the heroes who have yet to go can expect to harm.
    blows: Float64  # The same for all the heroes.
    door_stays_shut: Float64  # The chance that those who have yet to go open no door.
    least_spare: Int64  # The steps that a hero has to spare on the way to the goal's place.
    most_spare: Int64


_new_totals = on_stack(Totals)


@compiled
def extra_features(state: State, config: Config, seat: int, numbers: Features) -> None:
    quest, totals, goal = new_quest(), _new_totals(), goal_in_force(state, config, state.goal_card)
    plan(state, config, goal, quest)
    _weigh_threats(state, config, totals)
    totals.blows_now = totals.blows = 0.0
    totals.door_stays_shut, totals.least_spare, totals.most_spare = 1.0, FAR, -FAR
    for hero in range(config.heroes):
        _push_hero(state, config, goal, quest, hero, totals, numbers)
    push_zeros(numbers, (MAX_HEROES - config.heroes) * (EXTRA_HERO_FEATURES - REACH_FEATURES))
    _push_time(state, config, numbers)
    _push_goal(state, config, goal, quest, totals, numbers)
    _push_doors(state, config, totals, numbers)
    _push_enemies(state, config, totals, numbers)
    _push_active(state, config, quest, numbers)
    push_reach(state, config, goal, quest, numbers)


@compiled
def _weigh_threats(state: State, config: Config, totals: Totals) -> None:
    totals.attackers, enemies = 0, state.standing & ENEMIES
    for hero in range(MAX_HEROES):
        totals.threat[hero] = totals.worst[hero] = 0.0
    while enemies:
        enemy, enemies = pop(enemies)
        profile = profile_of(state, config, enemy)
        reach = stride(state, config, enemy) + max(1, profile.shot_range)
        for hero in range(config.heroes):
            if walk(state, config, state.figures[enemy].place, state.figures[hero].place) <= reach:
                chance = rough_chance(state, config, enemy, hero, max(profile.dice, profile.shot_dice))
                totals.threat[hero] += chance
                totals.worst[hero] = max(totals.worst[hero], chance)
                totals.attackers |= bit(enemy)


@compiled
def _steps_to_spare(state: State, config: Config, goal: int, quest: Quest, hero: int, aim: int) -> int:
    """Returns how much further a hero can walk before the timer ends than the way to the aim."""
    place, has_turn = state.figures[hero].place, not has(state.done, hero) or hero == state.active
    if goal == Goal.REACH and quest.zones == 0:
        aim = place if place // SQUARES == config.zones else place_in(config.zones, ENTRY)
    steps = (config.rounds - state.rounds) * profile_of(state, config, hero).move
    steps += steps_left(state, config, hero) if has_turn else 0
    return steps - (0 if aim == NONE else walk(state, config, place, aim))


@compiled
def _push_prospects(prospects: Prospects, numbers: Features) -> None:
    for chance in (
        prospects.figure,
        prospects.wanted,
        prospects.door,
        prospects.chest,
        prospects.wanted_lock,
    ):
        push(numbers, chance)


@compiled
def _push_hero(
    state: State, config: Config, goal: int, quest: Quest, hero: int, totals: Totals, numbers: Features
) -> None:
    figure, intent, prospects = state.figures[hero], new_intent(), new_prospects()
    choose_intent(state, config, quest, hero, intent)
    within_a_move(state, config, hero, intent, prospects)
    totals.blows += prospects.wanted
    if not has(state.done, hero) or (hero == state.active and state.phase != Phase.SECOND_SPELL):
        totals.blows_now += prospects.wanted
        totals.door_stays_shut *= 1 - prospects.door
    spare = _steps_to_spare(state, config, goal, quest, hero, intent.aim)
    if quest.runner in (NONE, hero):
        totals.least_spare, totals.most_spare = min(totals.least_spare, spare), max(totals.most_spare, spare)
    _push_prospects(prospects, numbers)
    push_choice(numbers, figure.wounds - 1, FATAL - 1)
    push_scaled(numbers, 0 if intent.aim == NONE else walk(state, config, figure.place, intent.aim), 12)
    push_scaled(numbers, min(spare - 8, 0), 8)
    push_flag(numbers, spare < 0)
    push_flag(numbers, hero == quest.runner)
    push_flag(numbers, blocks_runner(state, config, quest, hero, figure.place))
    push_flag(numbers, figure.place % SQUARES < INSIDE)
    push_flag(numbers, figure.place // SQUARES == config.zones)
    push_scaled(numbers, size(within(state, state.standing & ENEMIES, figure.x, figure.y, 1)), 2)
    push_scaled(numbers, size(within(state, state.standing & HEROES, figure.x, figure.y, 1)) - 1, 2)
    push_scaled(numbers, totals.threat[hero], 2)
    push(numbers, totals.worst[hero])
    push_scaled(numbers, intent.shot_dice, 6)
    push_scaled(numbers, figure.move_bonus, 3)
    push_scaled(numbers, figure.dice_bonus, 2)
    powers, spells, treasures = ready_powers(state, config, hero), 0, 0
    while powers:
        power, powers = pop(powers)
        if power < TREASURE:
            spells |= bit(config.powers[power].effect)
        else:
            treasures |= bit(config.powers[power].effect)
    push_flag(numbers, has(spells, Effect.HEAL))
    push_flag(numbers, has(spells, Effect.HASTE))
    push_flag(numbers, has(treasures, Effect.HEAL))
    push_flag(numbers, has(treasures, Effect.STRIKE))
    push_flag(numbers, has(treasures, Effect.HASTE))


@compiled
def _push_time(state: State, config: Config, numbers: Features) -> None:
    push_choice(numbers, config.rounds - state.rounds, 10)
    push_choice(numbers, size(ready_heroes(state)), MAX_HEROES + 1)
    push_choice(numbers, zones_to_come(state, config), 4)
    push_choice(numbers, min(state.commands, 4) - 1, 4)


@compiled
def _push_goal(
    state: State, config: Config, goal: int, quest: Quest, totals: Totals, numbers: Features
) -> None:
    to_slay, bosses = config.enemies_to_slay - state.felled, state.standing & BOSSES
    push_choice(numbers, config.chests_to_plunder - state.looted - 1 if goal == Goal.PLUNDER else NONE, 4)
    push_choice(numbers, to_slay - 1 if goal == Goal.SLAY else NONE, 8)
    push_choice(numbers, min(size(quest.targets), 6), 7)
    wounds = NONE
    while bosses:
        boss, bosses = pop(bosses)
        wounds = max(wounds, state.figures[boss].wounds)
    push_choice(numbers, wounds, FATAL)
    push_flag(numbers, state.bosses_met > 0)
    push_flag(numbers, quest.place != NONE)
    push_flag(numbers, quest.runner != NONE)
    push_flag(numbers, quest.finish == INSIDE)
    push_flag(numbers, quest.zones == 0)
    push_scaled(numbers, quest.zones, 3)
    push(numbers, quest.share)
    for spare in (totals.least_spare, totals.most_spare):
        push_scaled(numbers, spare, 24)
        push_choice(numbers, max(0, (spare + 4) // 2), 7)
    push_scaled(numbers, totals.blows_now, 2)
    push_scaled(numbers, totals.blows, 2)
    aim = quest.finish if quest.runner != NONE else quest.place
    push_scaled(
        numbers, 0 if aim == NONE else max(0, 8 - nearest(state, config, aim, state.standing & ENEMIES)[1]), 8
    )


@compiled
def _push_doors(state: State, config: Config, totals: Totals, numbers: Features) -> None:
    doors, kinds, guards, enemies = state.shut & DOORS, 0, 0, state.standing & ENEMIES
    while doors:
        door, doors = pop(doors)
        lock = state.locks[door - DOOR]
        kinds |= bit(config.events[lock.card].lock) if lock.known else 1
    for kind in range(LockKind.WARD + 1):
        push_flag(numbers, has(kinds, kind))
    while enemies:
        enemy, enemies = pop(enemies)
        guards += (
            locks_beside(state, config, state.shut & DOORS, state.figures[enemy].x, state.figures[enemy].y)
            != 0
        )
    push_scaled(numbers, guards, 2)
    push(numbers, 1 - totals.door_stays_shut)
    push_scaled(numbers, size(state.zones[state.zone_count - 1].counters), 3)


@compiled
def _push_enemies(state: State, config: Config, totals: Totals, numbers: Features) -> None:
    enemies, in_doorways, levels = state.standing & ENEMIES, 0, 0
    push_choice(numbers, min(size(totals.attackers), 4), 5)
    push_scaled(numbers, size(totals.attackers & ready_enemies(state)), 4)
    push_scaled(numbers, size(figures_in_zone(state, enemies, state.zone_count - 1)), 4)
    while enemies:
        enemy, enemies = pop(enemies)
        in_doorways += state.figures[enemy].place % SQUARES < INSIDE
        levels += profile_of(state, config, enemy).level
    push_scaled(numbers, in_doorways, 2)
    push_scaled(numbers, levels, 20)
    wounds, worst = 0, 0
    for hero in range(config.heroes):
        if state.figures[hero].wounds > wounds:
            wounds, worst = state.figures[hero].wounds + 0, hero
    push_choice(numbers, wounds - 2, FATAL - 2)
    push_scaled(numbers, totals.threat[worst] * wounds, 4)


@compiled
def _push_active(state: State, config: Config, quest: Quest, numbers: Features) -> None:
    """Pushes what the figure that is taking its turn can still do: first for a hero, then for an enemy."""
    if state.active == NONE or state.phase == Phase.FACE:
        push_zeros(numbers, 10)
        return
    figure, intent, prospects = state.figures[state.active], new_intent(), new_prospects()
    if state.active < MAX_HEROES:
        choose_intent(state, config, quest, state.active, intent)
    else:
        choose_enemys_intent(state, config, state.active, intent)
    if state.phase == Phase.MOVE:
        within_a_move(state, config, state.active, intent, prospects)
    else:
        window = new_window()
        look_around(state, config, state.active, window)
        locks = locks_beside(state, config, intent.locks, figure.x, figure.y)
        from_square(state, config, intent, window, locks, prospects)
    if state.active < MAX_HEROES:
        _push_prospects(prospects, numbers)
        push(numbers, prospects.boss)
        push(numbers, prospects.last_wound)
        push_zeros(numbers, 3)
    else:
        push_zeros(numbers, 7)
        for chance in (prospects.figure, prospects.wanted, prospects.last_wound):
            push(numbers, chance)
