"""Writes what a legal action does, and to whom, as the typed message of uncharted.proto."""

from __future__ import annotations

from delve_arena.v1 import uncharted_pb2 as pb
from delve_games.buffers import Wire
from delve_games.compiled.jit import compiled
from delve_games.compiled.wire import begin, end, field_numbers, put, put_float, put_present
from delve_games.uncharted import actions
from delve_games.uncharted.actions import LINEUPS
from delve_games.uncharted.board import (
    engaging,
    foes_of,
    fronts_on,
    locks_beside,
    nearest,
    place_at,
    profile_of,
    within,
)
from delve_games.uncharted.choices import aimed_at, destination
from delve_games.uncharted.combat import harm_chance, matchup
from delve_games.uncharted.exploring import lock_card
from delve_games.uncharted.paths import find_path, holds, new_window
from delve_games.uncharted.powers import feat_targets
from delve_games.uncharted.records import (
    DOOR,
    DOORS,
    FEAT,
    MAX_HEROES,
    MAX_LINEUP,
    MAX_MINION_KINDS,
    NONE,
    TREASURE,
    Command,
    Config,
    Effect,
    LockKind,
    State,
)
from delve_games.uncharted.sets import pop
from delve_games.uncharted.view import put_members, put_square, put_unless_none

ACTION, ATTACK = field_numbers(pb.UnchartedAction), field_numbers(pb.UnchartedAttack)
PASS, USE_FEAT, FACE, ACTIVATE, FIGHT, OPEN, SHOOT, CAST, USE, MOVE, RAISE, PLAY, MUSTER, SUMMON = (
    pb.UnchartedAction.Kind.values()[1:]
)


@compiled
def write_action(state: State, config: Config, action: int, wire: Wire) -> None:
    if action >= actions.RAISE:
        _write_overlords(state, config, action, wire)
        return
    is_activation = actions.ACTIVATE <= action < actions.FIGHT
    put_unless_none(wire, ACTION.figure, action - actions.ACTIVATE if is_activation else state.active)
    if action >= actions.MOVE:
        _write_move(state, config, action, wire)
    elif action >= actions.FIGHT:
        _write_aimed(state, config, action, wire)
    elif is_activation:
        put(wire, ACTION.kind, ACTIVATE)
    elif action >= actions.FACE:
        put(wire, ACTION.kind, FACE)
        put(wire, ACTION.facing, 1 + action - actions.FACE)
    elif action == actions.USE_FEAT:
        targets, power = feat_targets(state, config, state.active), config.powers[FEAT + state.active]
        put(wire, ACTION.kind, USE_FEAT)
        put_members(wire, ACTION.targets, targets)
        while targets and power.effect == Effect.STRIKE:
            target, targets = pop(targets)
            _write_attack(state, config, state.active, target, power.amount, wire)
    else:
        put(wire, ACTION.kind, PASS)


@compiled
def _write_overlords(state: State, config: Config, action: int, wire: Wire) -> None:
    if action >= actions.SUMMON:
        put(wire, ACTION.kind, SUMMON)
        put_present(wire, ACTION.kinds, config.first_boss + action - actions.SUMMON)
    elif action >= actions.MUSTER:
        put(wire, ACTION.kind, MUSTER)
        for member in range(MAX_LINEUP):
            kind = LINEUPS[action - actions.MUSTER, member]
            put_unless_none(wire, ACTION.kinds, NONE if kind == NONE else config.heroes + kind)
    elif action >= actions.PLAY:
        card, hero = divmod(action - actions.PLAY, MAX_HEROES)
        put(wire, ACTION.kind, PLAY)
        put_present(wire, ACTION.card, card)
        if config.command_cards[card].effect == Command.HINDER:
            put_present(wire, ACTION.targets, hero)
    else:
        pile, minion = divmod(action - actions.RAISE, MAX_MINION_KINDS)
        put(wire, ACTION.kind, RAISE)
        put_present(wire, ACTION.figure, pile)
        put_present(wire, ACTION.kinds, config.heroes + minion)
        put_square(wire, ACTION.square, state.figures[pile].x, state.figures[pile].y)


@compiled
def _write_move(state: State, config: Config, action: int, wire: Wire) -> None:
    figure, window = state.active + 0, new_window()
    x, y = destination(state, action)
    put(wire, ACTION.kind, MOVE)
    put_square(wire, ACTION.square, x, y)
    find_path(state, config, figure, window, x, y)
    counters = 0
    for step in range(window.steps):
        put_square(wire, ACTION.path, window.path_x[step], window.path_y[step])
        counters += holds(window, window.counters, window.path_x[step], window.path_y[step])
    put(wire, ACTION.counters, counters)
    strikers, foes = engaging(state, figure), foes_of(state, figure)
    while strikers:
        striker, strikers = pop(strikers)
        _write_attack(state, config, striker, figure, profile_of(state, config, striker).dice, wire)
    locks = locks_beside(state, config, state.shut if figure < MAX_HEROES else 0, x, y)
    put_members(wire, ACTION.beside, within(state, foes, x, y, 1) | locks)
    put_members(wire, ACTION.engaged_by, fronts_on(state, foes, x, y))
    for field, targets in ((ACTION.steps_to_door, state.shut & DOORS), (ACTION.steps_to_enemy, foes)):
        if targets:
            put_present(wire, field, nearest(state, config, place_at(state, config, x, y), targets)[1])


@compiled
def _write_aimed(state: State, config: Config, action: int, wire: Wire) -> None:
    power, target, dice = aimed_at(state, config, action)
    put_present(wire, ACTION.targets, target)
    if power >= TREASURE:
        put(wire, ACTION.kind, USE)
        put_present(wire, ACTION.treasure, power - TREASURE)
    elif power != NONE:
        put(wire, ACTION.kind, CAST)
        put_present(wire, ACTION.spell, power)
    else:
        put(wire, ACTION.kind, SHOOT if action >= actions.SHOOT else OPEN if target >= DOOR else FIGHT)
    if target >= DOOR and state.locks[target - DOOR].armed:
        _write_attack(state, config, NONE, state.active, lock_card(state, config, target).trap_dice, wire)
    if dice and (target < DOOR or lock_card(state, config, target).lock == LockKind.PLAIN):
        _write_attack(state, config, state.active, target, dice, wire)


@compiled
def _write_attack(state: State, config: Config, attacker: int, target: int, dice: int, wire: Wire) -> None:
    attack, defence, armour = matchup(state, config, attacker, target, dice)
    start = begin(wire, ACTION.attacks)
    put_unless_none(wire, ATTACK.attacker, attacker)
    put(wire, ATTACK.target, target)
    put(wire, ATTACK.attack_dice, attack)
    put(wire, ATTACK.defence_dice, defence)
    put(wire, ATTACK.armour, armour)
    put_float(wire, ATTACK.chance, harm_chance(state, config, attacker, target, dice))
    end(wire, start)
