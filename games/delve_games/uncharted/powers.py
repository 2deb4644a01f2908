"""Spells, treasures, feats and hindrances: whom each can reach, and what it does."""

from __future__ import annotations

from delve_games.buffers import Log, Rng
from delve_games.compiled.jit import compiled
from delve_games.uncharted.board import foes_of, locks_beside, profile_of
from delve_games.uncharted.combat import armour_of, attack
from delve_games.uncharted.exploring import wards_among
from delve_games.uncharted.paths import Window, in_sight, look_around, new_window, stride
from delve_games.uncharted.records import (
    CHAMPIONS,
    FEAT,
    MAX_HEROES,
    MAX_MOVE,
    MAX_SPELLS,
    MAX_TREASURES,
    TREASURE,
    Blow,
    Config,
    Effect,
    Happened,
    Phase,
    State,
)
from delve_games.uncharted.reporting import narrate
from delve_games.uncharted.sets import bit, has

MAX_BONUS = MAX_MOVE


@compiled
def ready_powers(state: State, config: Config, figure: int) -> int:
    """Returns the spells that a figure can cast now, and the treasures that it holds."""
    ready, known = 0, profile_of(state, config, figure).spells
    if known:
        for spell in range(MAX_SPELLS):
            is_barred = state.phase == Phase.SECOND_SPELL and config.powers[spell].major
            if has(known, spell) and state.recharge[figure][spell] == 0 and not is_barred:
                ready |= bit(spell)
    if figure < MAX_HEROES:
        for treasure in range(MAX_TREASURES):
            if state.treasures[figure][treasure]:
                ready |= bit(TREASURE + treasure)
    return ready


@compiled
def targets_of(state: State, config: Config, window: Window, user: int, number: int) -> int:
    """Returns all that a power can work on, given a window that is centred on its user."""
    power = config.powers[number]
    if power.effect == Effect.BREAK_WARD:
        wards = wards_among(state, config, state.shut if user < MAX_HEROES else 0)
        return locks_beside(state, config, wards, window.x, window.y)
    figures = foes_of(state, user) if power.effect <= Effect.DREAD else state.standing ^ foes_of(state, user)
    if power.effect == Effect.HEAL:
        wounded = 0
        for champion in range(CHAMPIONS):
            wounded |= (state.figures[champion].wounds > 0) << champion
        figures &= wounded
    return in_sight(state, window, figures, window.x, window.y, power.reach)


@compiled
def affect(state: State, config: Config, number: int, user: int, target: int, rng: Rng, log: Log) -> None:
    """Works a power on one figure."""
    power, figure = config.powers[number], state.figures[target]
    if power.effect == Effect.STRIKE:
        attack(state, config, user, target, power.amount, Blow.POWER, rng, log)
        return
    before = _statistic(state, config, target, power.effect)
    change = -power.amount if power.effect <= Effect.DREAD else power.amount
    if power.effect == Effect.HEAL:
        figure.wounds -= min(change, figure.wounds)
    elif power.effect == Effect.ARMOUR:
        figure.armour_bonus = min(figure.armour_bonus + change, MAX_BONUS)
    elif power.effect == Effect.HASTE or power.effect == Effect.SLOW:
        figure.move_bonus = max(-MAX_BONUS, min(figure.move_bonus + change, MAX_BONUS))
    else:
        figure.dice_bonus = max(-MAX_BONUS, min(figure.dice_bonus + change, MAX_BONUS))
    gained = _statistic(state, config, target, power.effect) - before
    narrate(state, log, Happened.AFFECT, user, target, power.effect, abs(gained))


@compiled
def _statistic(state: State, config: Config, figure: int, effect: int) -> int:
    """Returns the number that an effect changes, within its limits."""
    if effect == Effect.HEAL:
        return state.figures[figure].wounds + 0
    if effect == Effect.ARMOUR:
        return armour_of(state, config, figure)
    if effect == Effect.HASTE or effect == Effect.SLOW:
        return stride(state, config, figure)
    return state.figures[figure].dice_bonus + 0


@compiled
def feat_targets(state: State, config: Config, hero: int) -> int:
    window = new_window()
    look_around(state, config, hero, window)
    return targets_of(state, config, window, hero, FEAT + hero)
