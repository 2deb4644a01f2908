"""The heroes' goals, and the end of the game.

Every goal is judged at every step, whichever the heroes hold. So only its card is a secret.
"""

from __future__ import annotations

from delve_games.buffers import NOBODY, Log, Outcome
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import amend
from delve_games.uncharted.board import card_of, figures_in, figures_in_zone, place_in, point_of, within
from delve_games.uncharted.dungeon import is_complete, zones_to_come
from delve_games.uncharted.exploring import deep_chests
from delve_games.uncharted.records import (
    BOSSES,
    CHEST,
    ENEMIES,
    HEROES,
    INSIDE,
    MAX_CHESTS,
    NONE,
    SQUARES,
    VALUES,
    Config,
    Ending,
    Goal,
    Happened,
    Phase,
    State,
)
from delve_games.uncharted.reporting import announce, tell_only_heroes
from delve_games.uncharted.sets import bit, has, size
from delve_games.uncharted.stocking import is_stocking


@inlined
def goal_in_force(state: State, config: Config, card: int) -> int:
    """Returns the goal of an Event card, or "kill all" if that has proved impossible."""
    printed = config.events[card].goal
    return Goal.KILL_ALL + 0 if has(state.impossible, printed) else printed


@compiled
def altar_in(state: State, config: Config, zone: int) -> int:
    """Returns the place of a zone's altar, if it has one that counts for the goal, or NONE."""
    altars = card_of(state, config, zone).altars
    return place_in(zone, altars.squares[0]) if altars.count and zone >= config.first_deep_zone else NONE


@compiled
def goals_met(state: State, config: Config) -> int:
    heroes, enemies = state.standing & HEROES, state.standing & ENEMIES
    met = (state.bosses_met > size(enemies & BOSSES)) << Goal.KILL_BOSS
    met |= (figures_in(state, state.carriers, INSIDE, SQUARES - 1) != 0) << Goal.ESCAPE
    met |= (state.looted >= config.chests_to_plunder) << Goal.PLUNDER
    met |= (state.felled >= config.enemies_to_slay) << Goal.SLAY
    for zone in range(1, state.zone_count):
        altar = altar_in(state, config, zone)
        if altar != NONE and not figures_in_zone(state, enemies, zone):
            x, y = point_of(state, config, altar)
            met |= (within(state, heroes, x, y, 1) != 0) << Goal.CLEANSE
    if is_complete(state, config):
        met |= (figures_in_zone(state, heroes, config.zones) == heroes) << Goal.REACH
        if not enemies:
            met |= bit(Goal.KILL_ALL) | state.impossible
    return met if has(met, Goal.KILL_ALL) else met & ~state.impossible


@compiled
def goals_disproved(state: State, config: Config) -> int:
    """Returns the goals that the map, as far as it is known, cannot give."""
    to_come = zones_to_come(state, config) * MAX_CHESTS
    chests = state.looted + size(state.shut >> CHEST) + to_come
    disproved = (chests < config.chests_to_plunder) << Goal.PLUNDER
    if is_complete(state, config):
        altars = 0
        for zone in range(1, state.zone_count):
            altars += altar_in(state, config, zone) != NONE
        disproved |= (altars == 0) << Goal.CLEANSE
        disproved |= (not state.carriers and not state.shut & deep_chests(config)) << Goal.ESCAPE
        disproved |= (state.felled + size(state.standing & ENEMIES) < config.enemies_to_slay) << Goal.SLAY
    return disproved


@compiled
def judge(state: State, config: Config, log: Log) -> None:
    """Ends the game if it is over. A crippled hero beats a goal, and a goal beats the timer."""
    if state.ending != Ending.CRIPPLED and not is_stocking(state):
        printed, disproved = config.events[state.goal_card].goal, goals_disproved(state, config)
        if has(disproved & ~state.impossible, printed):
            announce(state, log, Happened.FALLBACK, printed, 0)
            tell_only_heroes(config, log)
        state.impossible |= disproved
        met = goals_met(state, config)
        if has(met, printed):
            state.ending = Ending.GOAL
        else:
            state.ruled_out |= met
    if state.ending:
        state.phase, state.mover, state.active, state.target = Phase.OVER, NOBODY, NONE, NONE
        announce(state, log, Happened.END, state.ending, goal_in_force(state, config, state.goal_card))
        amend(log, VALUES + 2, state.goal_card)


@compiled
def pay(config: Config, heroes_share: float, result: Outcome) -> None:
    for seat in range(config.seats):
        result.payoffs[seat] = heroes_share if seat < config.overlord else 1 - heroes_share


@compiled
def outcome(state: State, config: Config, result: Outcome) -> None:
    pay(config, 1.0 if state.ending == Ending.GOAL else 0.0, result)
    for seat in range(config.seats):
        result.points[seat] = int(result.payoffs[seat])
