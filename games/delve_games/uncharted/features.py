"""A seat's observation as numbers for a learned model. Raise `features_version` with any change here."""

from __future__ import annotations

from delve_games.buffers import Features
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import push, push_choice, push_zeros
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


@compiled
def _push(numbers: Features, value: float, scale: int) -> None:
    push(numbers, max(-1.0, min(value / scale, 1.0)))


@compiled
def _push_flag(numbers: Features, flag: bool) -> None:
    push(numbers, 1.0 if flag else 0.0)


@compiled
def features(state: State, config: Config, seat: int, numbers: Features) -> None:
    _push_shared(state, config, seat, numbers)
    _push_goals(state, config, numbers)
    for hero in range(config.heroes):
        _push_hero(state, config, hero, numbers)
    push_zeros(numbers, (MAX_HEROES - config.heroes) * HERO_FEATURES)
    enemies = state.standing & ENEMIES
    for _ in range(FEATURED_ENEMIES):
        enemy = _most_pressing(state, config, enemies)
        if enemy == NONE:
            push_zeros(numbers, ENEMY_FEATURES)
        else:
            enemies &= ~bit(enemy)
            _push_enemy(state, config, enemy, numbers)


@compiled
def _push_shared(state: State, config: Config, seat: int, numbers: Features) -> None:
    push_choice(numbers, decision(state) - 1, PHASES)
    _push_flag(numbers, seat == config.overlord)
    _push_flag(numbers, config.invisible)
    _push_flag(numbers, state.overlords_turn)
    _push_flag(numbers, state.card_played)
    _push(numbers, zones_to_come(state, config), 8)
    _push(numbers, state.commands, 6)
    _push(numbers, state.raises, 3)
    _push(numbers, state.hand_size, 10)
    _push(numbers, state.budgets[0] + state.budgets[1], 15)
    _push(numbers, state.bosses_due, 2)
    _push(numbers, config.bosses - state.bosses_met, 2)
    _push(numbers, size(state.standing & ENEMIES), 12)
    _push(numbers, size(state.piles), 8)
    _push(numbers, size(state.shut & ~DOORS), 6)
    _push(numbers, size(wards_among(state, config, state.shut & DOORS)), 1)
    _push(numbers, config.chests_to_plunder - state.looted, 4)
    _push(numbers, config.enemies_to_slay - state.felled, 12)
    for kind in range(MAX_COMMAND_KINDS):
        _push(numbers, state.hand[kind], 3)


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
            _push(numbers, outlook.rounds_needed, 16)
            _push(numbers, chance * (outlook.rounds_left - outlook.rounds_needed), 8)
        else:
            push_zeros(numbers, 3)
    _push(numbers, outlook.rounds_left, 16)
    _push(numbers, outlook.peril, 4)
    _push(numbers, outlook.threat, 4)
    _push(numbers, outlook.reserves, 8)


@compiled
def _push_figure(state: State, config: Config, number: int, numbers: Features) -> None:
    figure, profile = state.figures[number], profile_of(state, config, number)
    _push(numbers, 1, 1)
    _push_flag(numbers, number == state.active)
    _push_flag(numbers, has(state.done | state.risen, number))
    _push(numbers, figure.wounds, FATAL)
    _push(numbers, stride(state, config, number), 10)
    _push(numbers, profile.dice + figure.dice_bonus, 9)
    _push(numbers, armour_of(state, config, number), 5)
    _push(numbers, profile.shot_dice, 9)
    _push(numbers, size(ready_powers(state, config, number) & (bit(TREASURE) - 1)), 6)
    _push(numbers, size(engaging(state, number)), 3)
    _push(numbers, state.zone_count - 1 - figure.place // SQUARES, 4)
    _push(numbers, nearest(state, config, figure.place, state.shut & DOORS)[1], 16)


@compiled
def _push_hero(state: State, config: Config, hero: int, numbers: Features) -> None:
    place = state.figures[hero].place
    _push_figure(state, config, hero, numbers)
    _push_flag(numbers, has(state.feats_used, hero))
    _push_flag(numbers, has(state.carriers, hero))
    _push(numbers, size(ready_powers(state, config, hero) >> TREASURE), 3)
    _push(numbers, nearest(state, config, place, state.standing & ENEMIES)[1], 12)
    _push(numbers, nearest(state, config, place, state.shut & ~DOORS)[1], 16)
    _push(numbers, walk(state, config, place, INSIDE), 32)


@compiled
def _push_enemy(state: State, config: Config, enemy: int, numbers: Features) -> None:
    hero, steps = nearest(state, config, state.figures[enemy].place, state.standing & HEROES)
    _push_figure(state, config, enemy, numbers)
    _push_flag(numbers, enemy < CHAMPIONS)
    _push(numbers, hits_needed(state, config, enemy), 4)
    _push(numbers, steps, 12)
    _push(numbers, state.figures[hero].wounds, FATAL)


@compiled
def _most_pressing(state: State, config: Config, enemies: int) -> int:
    """Returns a boss if there is one, and else the enemy nearest to a hero."""
    best, fewest = NONE, 0
    while enemies:
        enemy, enemies = pop(enemies)
        steps = nearest(state, config, state.figures[enemy].place, state.standing & HEROES)[1]
        if best == NONE or (best >= CHAMPIONS and steps < fewest):
            best, fewest = enemy, steps
    return best
