"""Stocking a new zone, in the guide's order: doors, traps, minions, boss."""

from __future__ import annotations

from delve_games.buffers import Legal, Log, Rng
from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend, offer
from delve_games.uncharted import actions
from delve_games.uncharted.actions import LINEUPS
from delve_games.uncharted.board import (
    FAR,
    best_facing,
    card_of,
    door_square,
    figures_in_zone,
    first_chest,
    is_taken,
    place_in,
    profile_of,
    put_at,
    steps_to_door,
)
from delve_games.uncharted.decks import draw_event, roll_for_map
from delve_games.uncharted.dungeon import is_complete, lay_next_zone
from delve_games.uncharted.records import (
    CHAMPIONS,
    ENEMIES,
    ENTRY,
    MAX_HEROES,
    MAX_LINEUP,
    MAX_MINION_KINDS,
    MINIONS,
    NONE,
    SQUARES,
    VALUES,
    Config,
    Happened,
    Question,
    State,
)
from delve_games.uncharted.reporting import announce, narrate
from delve_games.uncharted.sets import bit, pop, size


@compiled
def reveal_zone(state: State, config: Config, door: int, rng: Rng, log: Log) -> None:
    """Lays the next zone and draws its cards. What they buy is left for the Overlord to choose."""
    lay_next_zone(state, config, door, rng, log)
    zone = state.zone_count - 1
    card = card_of(state, config, zone)
    state.shut |= (bit(card.chests.count) - 1) << first_chest(zone)
    for pile in range(min(card.bones.count, size(_spare_figures(state)))):
        figure = lowest_bit(_spare_figures(state))
        state.piles |= bit(figure)
        put_at(state, config, figure, place_in(zone, card.bones.squares[pile]))
    if config.events[draw_event(state, Question.TRAPS, NONE, rng, log)].traps:
        state.zones[zone].counters = bit(card.traps.count) - 1
    _place_waiting(state, config, log)
    _draw_for_minions(state, config, rng, log)
    _advance_stocking(state, config, log)


@inlined
def _spare_figures(state: State) -> int:
    return MINIONS & ~state.standing & ~state.piles


@compiled
def _draw_for_minions(state: State, config: Config, rng: Rng, log: Log) -> None:
    """Draws a card for minions, and a second if the first cannot pay for two. Each may bring a boss."""
    may_have_boss = state.zone_count > 2 or config.zones == 1
    for card in range(2):
        if card == 0 or state.budgets[0] < 2 * config.cheapest:
            level = config.events[draw_event(state, Question.MINIONS, NONE, rng, log)].level
            state.budgets[card] = level
            if may_have_boss and has_boss_roll(level) and state.bosses_due < bosses_left(state, config):
                roll = roll_for_map(rng)
                announce(state, log, Happened.BOSS_ROLL, roll, level)
                state.bosses_due += brings_boss(level, roll)
    if is_complete(state, config) and state.bosses_met == 0:
        state.bosses_due = max(state.bosses_due, 1)


@inlined
def has_boss_roll(level: int) -> bool:
    return level == 3 or level == 6


@inlined
def brings_boss(level: int, roll: int) -> bool:
    return has_boss_roll(level) and roll >= level


@compiled
def bosses_left(state: State, config: Config) -> int:
    return min(config.bosses - state.bosses_met, size(config.allowed_bosses & ~state.used_bosses))


@inlined
def is_stocking(state: State) -> bool:
    return state.budgets[0] > 0 or state.bosses_due > 0


@compiled
def _advance_stocking(state: State, config: Config, log: Log) -> None:
    """Skips any card that cannot pay for one minion. After the last, tells of the minions with no spot."""
    for _ in range(2):
        if state.budgets[0] < config.cheapest:
            state.budgets[0], state.budgets[1] = state.budgets[1], 0
    if state.budgets[0] == 0:
        state.mustered = 0
        for kind in range(MAX_MINION_KINDS):
            if state.waiting[kind]:
                announce(state, log, Happened.OVERFLOW, config.heroes + kind, state.waiting[kind])
                amend(log, VALUES + 2, is_complete(state, config))
                state.waiting[kind] = 0 if is_complete(state, config) else state.waiting[kind]


@compiled
def offer_lineups(state: State, config: Config, legal: Legal) -> None:
    """Offers the line-ups that the card pays for, and that no further minion fits into."""
    budget, room = state.budgets[0], min(MAX_LINEUP, config.zone_limit - state.mustered)
    for index in range(config.lineup_count):
        lineup = config.lineups[index]
        is_full = lineup.count == room or lineup.cost + lineup.next_cost > budget
        if lineup.count <= room and lineup.cost <= budget and is_full:
            offer(legal, actions.MUSTER + lineup.number)


@compiled
def muster(state: State, config: Config, lineup: int, log: Log) -> None:
    for member in range(MAX_LINEUP):
        if LINEUPS[lineup, member] != NONE:
            state.waiting[LINEUPS[lineup, member]] += 1
            state.mustered += 1
    state.budgets[0] = 0
    _place_waiting(state, config, log)
    _advance_stocking(state, config, log)


@compiled
def _place_waiting(state: State, config: Config, log: Log) -> None:
    """Places minions, the highest level first, while there is a spot, a figure and room under the cap."""
    zone = state.zone_count - 1
    while size(figures_in_zone(state, state.standing & MINIONS, zone)) < config.zone_limit:
        best, highest, spot = NONE, 0, next_spot(state, config)
        for kind in range(MAX_MINION_KINDS):
            if state.waiting[kind] and config.profiles[config.heroes + kind].level > highest:
                best, highest = kind, config.profiles[config.heroes + kind].level
        if best == NONE or spot == NONE or not _spare_figures(state):
            return
        state.waiting[best] -= 1
        place_figure(state, config, lowest_bit(_spare_figures(state)), config.heroes + best, spot, log)


@compiled
def next_spot(state: State, config: Config) -> int:
    """Returns the free spot nearest to the next in turn of the exit doors and the chests, or NONE."""
    zone = state.zone_count - 1
    card, side = card_of(state, config, zone), state.zones[zone].exit
    doors = 0 if side == NONE else card.doors[side]
    posts = doors + card.chests.count
    turn = size(figures_in_zone(state, state.standing & ENEMIES, zone)) % max(posts, 1)
    best, fewest = NONE, FAR
    for number in range(card.spots.count):
        spot = card.spots.squares[number]
        if turn < doors:
            steps = steps_to_door(card, door_square(side, turn), spot)
        elif posts:
            steps = card.walk[card.chests.squares[turn - doors]][spot]
        else:
            steps = -steps_to_door(card, ENTRY, spot)
        if steps < fewest and not is_taken(state, place_in(zone, spot)):
            best, fewest = place_in(zone, spot), steps
    return best


@compiled
def place_figure(state: State, config: Config, figure: int, kind: int, place: int, log: Log) -> None:
    state.standing |= bit(figure)
    put_at(state, config, figure, place)
    state.figures[figure].kind = kind
    state.figures[figure].facing = (state.zones[place // SQUARES].heading + 2) % 4
    state.figures[figure].facing = best_facing(state, figure, NONE)
    narrate(state, log, Happened.PLACE, figure, NONE, state.figures[figure].x, state.figures[figure].y)


@compiled
def summon(state: State, config: Config, boss: int, log: Log) -> None:
    """Places a boss. With no spot left, it takes that of the zone's lowest minion."""
    spot = next_spot(state, config)
    if spot == NONE:
        lowest, minions = NONE, figures_in_zone(state, state.standing & MINIONS, state.zone_count - 1)
        while minions:
            minion, minions = pop(minions)
            if lowest == NONE or (
                profile_of(state, config, minion).level <= profile_of(state, config, lowest).level
            ):
                lowest = minion
        spot = state.figures[lowest].place
        narrate(state, log, Happened.REPLACE, lowest, NONE, 0, 0)
        remove_figure(state, lowest)
    place_figure(state, config, MAX_HEROES + state.bosses_met, config.first_boss + boss, spot, log)
    state.used_bosses |= bit(boss)
    state.bosses_met += 1
    state.bosses_due -= 1


@compiled
def remove_figure(state: State, number: int) -> None:
    figure = state.figures[number]
    figure.place = figure.x = figure.y = figure.kind = figure.facing = figure.wounds = 0
    figure.move_bonus = figure.dice_bonus = figure.armour_bonus = 0
    state.standing &= ~bit(number)
    state.done &= ~bit(number)
    state.risen &= ~bit(number)
    if number < CHAMPIONS:
        for spell in range(len(state.recharge[0])):
            state.recharge[number][spell] = 0
