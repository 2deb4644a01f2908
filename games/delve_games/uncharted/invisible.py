"""The Invisible Overlord. It follows its order cards, reads no secret and rolls no die of its own."""

from __future__ import annotations

from delve_games.buffers import Legal, Log, Rng
from delve_games.compiled.jit import compiled
from delve_games.uncharted import actions
from delve_games.uncharted.actions import LINEUPS
from delve_games.uncharted.board import (
    FAR,
    engaging,
    is_behind,
    nearest,
    place_at,
    profile_of,
    walk,
    within,
)
from delve_games.uncharted.choices import aimed_at, decision, destination, new_legal, ready_enemies
from delve_games.uncharted.combat import armour_of
from delve_games.uncharted.decks import draw_order
from delve_games.uncharted.paths import Window, in_sight, look_around, new_window, stride
from delve_games.uncharted.records import (
    ENEMIES,
    FIGURES,
    HEROES,
    INSIDE,
    MAX_BOSS_KINDS,
    MAX_LINEUP,
    MAX_MINION_KINDS,
    NONE,
    Config,
    Happened,
    Phase,
    Quarry,
    State,
    Tactic,
)
from delve_games.uncharted.reporting import announce
from delve_games.uncharted.sets import has, pop, size
from delve_games.uncharted.stocking import is_stocking, offer_lineups

# Bonuses to the worth of a square or an action, counted in steps.
ANY_ATTACK, ON_QUARRY, IN_REAR, EACH_PINNED = 100, 30, 40, 40


@compiled
def obey(state: State, config: Config, legal: Legal, rng: Rng, log: Log) -> int:
    """Returns the Invisible Overlord's action. Between two heroes' turns, it acts only if a card says so."""
    if is_stocking(state):
        return obey_stocking(state, config)
    if state.phase == Phase.INTERRUPT:
        draw_order(state, config, rng)
        announce(state, log, Happened.ORDER, state.order, True)
        if not config.orders[state.order].interrupt:
            return actions.PASS
    order = config.orders[state.order]
    return follow_order(state, config, legal, order.tactic, quarry_of(state, config, order.quarry))


@compiled
def obey_stocking(state: State, config: Config) -> int:
    """Returns the highest boss, or the line-up with the most levels and then the most minions."""
    best, highest = NONE, 0
    if decision(state) == Phase.BOSS:
        for boss in range(MAX_BOSS_KINDS):
            level = config.profiles[config.first_boss + boss].level
            if has(config.allowed_bosses & ~state.used_bosses, boss) and level > highest:
                best, highest = actions.SUMMON + boss, level
        return best
    legal = new_legal()
    legal.count = 0
    offer_lineups(state, config, legal)
    for index in range(legal.count):
        worth = 0
        for member in range(MAX_LINEUP):
            kind = LINEUPS[legal.actions[index] - actions.MUSTER, member]
            if kind != NONE:
                worth += 1 + (MAX_LINEUP + 1) * config.profiles[config.heroes + kind].level
        if worth > highest:
            best, highest = legal.actions[index], worth
    return best


@compiled
def quarry_of(state: State, config: Config, quarry: int) -> int:
    """Returns the hero that an order names. Of equals, it is the nearest to any of its figures."""
    best, highest = 0, -FAR * FAR
    for hero in range(config.heroes):
        figure, profile = state.figures[hero], profile_of(state, config, hero)
        mark = 0
        if quarry == Quarry.WOUNDED:
            mark = figure.wounds
        elif quarry == Quarry.WEAKEST:
            mark = -profile.dice - armour_of(state, config, hero)
        elif quarry == Quarry.SPELLCASTER:
            mark = size(profile.spells)
        elif quarry == Quarry.FOREMOST:
            mark = walk(state, config, INSIDE, figure.place)
        mark = mark * FAR - nearest(state, config, figure.place, state.standing & ENEMIES)[1]
        if mark > highest:
            best, highest = hero, mark
    return best


@compiled
def follow_order(state: State, config: Config, legal: Legal, tactic: int, quarry: int) -> int:
    """Returns the first of the legal actions that best serve an order. A figure in a hero's front stays."""
    best, highest = actions.PASS + 0, 0
    if state.phase == Phase.MOVE and not engaging(state, state.active):
        best = _best_move(state, config, legal, tactic, quarry)
    if best == actions.PASS:
        for index in range(legal.count):
            action = legal.actions[index]
            if state.active == NONE:
                worth = _command_worth(state, config, action, quarry)
            else:
                worth = _action_worth(state, config, action, quarry)
            if worth > highest:
                best, highest = action, worth
    return best


@compiled
def _command_worth(state: State, config: Config, action: int, quarry: int) -> int:
    """Commands go to figures that can attack, then to raising near the heroes, then to those left behind."""
    is_raising = actions.RAISE <= action < actions.PLAY
    figure = (action - actions.RAISE) // MAX_MINION_KINDS if is_raising else action - actions.ACTIVATE
    if not is_raising and not (0 <= figure < FIGURES and has(ready_enemies(state), figure)):
        return 0
    place = state.figures[figure].place
    steps = nearest(state, config, place, state.standing & HEROES)[1]
    worth = FAR - walk(state, config, place, state.figures[quarry].place)
    if is_raising:
        level = config.profiles[config.heroes + (action - actions.RAISE) % MAX_MINION_KINDS].level
        return worth - steps + level
    reach = stride(state, config, figure) + max(1, profile_of(state, config, figure).shot_range)
    return worth + ANY_ATTACK if steps <= reach else worth - steps


@compiled
def _action_worth(state: State, config: Config, action: int, quarry: int) -> int:
    """Attacks come first, and on the quarry if they can. A boss with none casts what it has."""
    if not actions.FIGHT <= action < actions.MOVE:
        return 0
    _, target, dice = aimed_at(state, config, action)
    return 1 + (ANY_ATTACK if dice > 0 else 0) + (ON_QUARRY if target == quarry else 0) + dice


@compiled
def _best_move(state: State, config: Config, legal: Legal, tactic: int, quarry: int) -> int:
    """Returns the move to the best square, or PASS if the figure is on it."""
    window = new_window()
    look_around(state, config, state.active, window)
    best, highest = actions.PASS + 0, _square_worth(state, config, window, window.x, window.y, tactic, quarry)
    for index in range(legal.count):
        if actions.MOVE <= legal.actions[index] < actions.RAISE:
            x, y = destination(state, legal.actions[index])
            worth = _square_worth(state, config, window, x, y, tactic, quarry)
            if worth > highest:
                best, highest = legal.actions[index], worth
    return best


@compiled
def _square_worth(
    state: State, config: Config, window: Window, x: int, y: int, tactic: int, quarry: int
) -> int:
    heroes, reach = state.standing & HEROES, profile_of(state, config, state.active).shot_range
    steps = walk(state, config, place_at(state, config, x, y), state.figures[quarry].place)
    beside = within(state, heroes, x, y, 1)
    if reach and not beside:
        seen = in_sight(state, window, heroes, x, y, reach)
        bonus = ON_QUARRY if has(seen, quarry) else 0
        return 2 * ANY_ATTACK + bonus + min(steps, reach) if seen else -steps
    worth = (ANY_ATTACK if beside else 0) + (ON_QUARRY if has(beside, quarry) else 0) - steps
    while beside:
        number, beside = pop(beside)
        hero = state.figures[number]
        if tactic == Tactic.PIN:
            worth += EACH_PINNED
        elif tactic == Tactic.SURROUND and is_behind(hero.facing, x - hero.x, y - hero.y):
            worth += IN_REAR
    return worth
