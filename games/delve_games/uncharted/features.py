"""A seat's observation as numbers for a learned model. Raise `features_version` with any change here."""

from __future__ import annotations

from typing import Annotated

from delve_games.buffers import Features
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import push, push_choice, push_flag, push_scaled, push_zeros
from delve_games.compiled.stack import on_stack
from delve_games.records import Array, Int64, Record
from delve_games.uncharted.board import engaging, nearest, profile_of, walk
from delve_games.uncharted.choices import decision
from delve_games.uncharted.combat import armour_of, hits_needed
from delve_games.uncharted.dungeon import zones_to_come
from delve_games.uncharted.estimate import look_ahead, new_outlook
from delve_games.uncharted.exploring import wards_among
from delve_games.uncharted.goals import goal_in_force
from delve_games.uncharted.hidden import possible_goal_cards
from delve_games.uncharted.paths import stride
from delve_games.uncharted.powers import ready_powers
from delve_games.uncharted.records import (
    CHAMPIONS,
    DOORS,
    ENEMIES,
    ENEMY_FEATURES,
    EVENT_CARDS,
    FATAL,
    FEATURED_ENEMIES,
    FIGURES,
    HERO_FEATURES,
    HEROES,
    INSIDE,
    MAX_COMMAND_KINDS,
    MAX_HEROES,
    NONE,
    SQUARES,
    TREASURE,
    Config,
    Goal,
    Phase,
    State,
)
from delve_games.uncharted.sets import bit, has, pop, size

GOALS, PHASES = len(Goal), len(Phase)


class Nearness(Record):
    """For each standing enemy, the nearest hero and the steps to that hero."""

    heroes: Annotated[Array[Int64], FIGURES]
    steps: Annotated[Array[Int64], FIGURES]


_new_nearness = on_stack(Nearness)


@compiled
def features(state: State, config: Config, seat: int, numbers: Features) -> None:
    _push_shared(state, config, seat, numbers)
    _push_goals(state, config, numbers)
    for hero in range(config.heroes):
        _push_hero(state, config, hero, numbers)
    push_zeros(numbers, (MAX_HEROES - config.heroes) * HERO_FEATURES)
    enemies, nearness = state.standing & ENEMIES, _new_nearness()
    _measure_nearness(state, config, nearness)
    for _ in range(FEATURED_ENEMIES):
        enemy = _most_pressing(nearness, enemies)
        if enemy == NONE:
            push_zeros(numbers, ENEMY_FEATURES)
        else:
            enemies &= ~bit(enemy)
            _push_enemy(state, config, enemy, nearness, numbers)


@compiled
def _push_shared(state: State, config: Config, seat: int, numbers: Features) -> None:
    push_choice(numbers, decision(state) - 1, PHASES)
    push_flag(numbers, seat == config.overlord)
    push_flag(numbers, config.invisible)
    push_flag(numbers, state.overlords_turn)
    push_flag(numbers, state.card_played)
    push_scaled(numbers, zones_to_come(state, config), 8)
    push_scaled(numbers, state.commands, 6)
    push_scaled(numbers, state.raises, 3)
    push_scaled(numbers, state.hand_size, 10)
    push_scaled(numbers, state.budgets[0] + state.budgets[1], 15)
    push_scaled(numbers, state.bosses_due, 2)
    push_scaled(numbers, config.bosses - state.bosses_met, 2)
    push_scaled(numbers, size(state.standing & ENEMIES), 12)
    push_scaled(numbers, size(state.piles), 8)
    push_scaled(numbers, size(state.shut & ~DOORS), 6)
    push_scaled(numbers, size(wards_among(state, config, state.shut & DOORS)), 1)
    push_scaled(numbers, config.chests_to_plunder - state.looted, 4)
    push_scaled(numbers, config.enemies_to_slay - state.felled, 12)
    for kind in range(MAX_COMMAND_KINDS):
        push_scaled(numbers, state.hand[kind], 3)


@compiled
def _push_goals(state: State, config: Config, numbers: Features) -> None:
    """For each goal: the chance that it is in force, and if there is any, the rounds that it would need."""
    outlook, cards = new_outlook(), possible_goal_cards(state, config)
    for goal in range(1, GOALS + 1):
        chance = 0.0
        if state.goal_card == NONE:
            for card in range(EVENT_CARDS):
                if has(cards, card) and goal_in_force(state, config, card) == goal:
                    chance += 1 / size(cards)
        elif goal == goal_in_force(state, config, state.goal_card):
            chance = 1.0
        if chance:
            look_ahead(state, config, goal, outlook)
            push(numbers, chance)
            push_scaled(numbers, outlook.rounds_needed, 16)
            push_scaled(numbers, chance * (outlook.rounds_left - outlook.rounds_needed), 8)
        else:
            push_zeros(numbers, 3)
    push_scaled(numbers, outlook.rounds_left, 16)
    push_scaled(numbers, outlook.peril, 4)
    push_scaled(numbers, outlook.threat, 4)
    push_scaled(numbers, outlook.reserves, 8)


@compiled
def _push_figure(state: State, config: Config, number: int, numbers: Features) -> None:
    figure, profile = state.figures[number], profile_of(state, config, number)
    push_scaled(numbers, 1, 1)
    push_flag(numbers, number == state.active)
    push_flag(numbers, has(state.done | state.risen, number))
    push_scaled(numbers, figure.wounds, FATAL)
    push_scaled(numbers, stride(state, config, number), 10)
    push_scaled(numbers, profile.dice + figure.dice_bonus, 9)
    push_scaled(numbers, armour_of(state, config, number), 5)
    push_scaled(numbers, profile.shot_dice, 9)
    push_scaled(numbers, size(ready_powers(state, config, number) & (bit(TREASURE) - 1)), 6)
    push_scaled(numbers, size(engaging(state, number)), 3)
    push_scaled(numbers, state.zone_count - 1 - figure.place // SQUARES, 4)
    push_scaled(numbers, nearest(state, config, figure.place, state.shut & DOORS)[1], 16)


@compiled
def _push_hero(state: State, config: Config, hero: int, numbers: Features) -> None:
    place = state.figures[hero].place
    _push_figure(state, config, hero, numbers)
    push_flag(numbers, has(state.feats_used, hero))
    push_flag(numbers, has(state.carriers, hero))
    push_scaled(numbers, size(ready_powers(state, config, hero) >> TREASURE), 3)
    push_scaled(numbers, nearest(state, config, place, state.standing & ENEMIES)[1], 12)
    push_scaled(numbers, nearest(state, config, place, state.shut & ~DOORS)[1], 16)
    push_scaled(numbers, walk(state, config, place, INSIDE), 32)


@compiled
def _push_enemy(state: State, config: Config, enemy: int, nearness: Nearness, numbers: Features) -> None:
    hero, steps = nearness.heroes[enemy], nearness.steps[enemy]
    _push_figure(state, config, enemy, numbers)
    push_flag(numbers, enemy < CHAMPIONS)
    push_scaled(numbers, hits_needed(state, config, enemy), 4)
    push_scaled(numbers, steps, 12)
    push_scaled(numbers, state.figures[hero].wounds, FATAL)


@compiled
def _measure_nearness(state: State, config: Config, nearness: Nearness) -> None:
    enemies = state.standing & ENEMIES
    while enemies:
        enemy, enemies = pop(enemies)
        place = state.figures[enemy].place
        nearness.heroes[enemy], nearness.steps[enemy] = nearest(state, config, place, state.standing & HEROES)


@compiled
def _most_pressing(nearness: Nearness, enemies: int) -> int:
    """Returns a boss if there is one, and else the enemy nearest to a hero."""
    best, fewest = NONE, 0
    while enemies:
        enemy, enemies = pop(enemies)
        steps = nearness.steps[enemy]
        if best == NONE or (best >= CHAMPIONS and steps < fewest):
            best, fewest = enemy, steps
    return best
