"""Who decides next, and what they may choose."""

from __future__ import annotations

from delve_games.buffers import Legal
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import offer, offer_each
from delve_games.compiled.stack import on_stack
from delve_games.uncharted import actions
from delve_games.uncharted.board import (
    engaging,
    foes_of,
    is_taken,
    locks_beside,
    may_face,
    profile_of,
    within,
)
from delve_games.uncharted.exploring import wards_among
from delve_games.uncharted.paths import CENTRE, Window, find_reach, in_sight, look_around, new_window
from delve_games.uncharted.powers import ready_powers, targets_of
from delve_games.uncharted.records import (
    ENEMIES,
    FEAT,
    HEROES,
    MAX_COMMAND_KINDS,
    MAX_HEROES,
    MAX_MINION_KINDS,
    MINIONS,
    NONE,
    TARGETS,
    Command,
    Config,
    Effect,
    Phase,
    State,
)
from delve_games.uncharted.sets import bit, has, pop
from delve_games.uncharted.stocking import offer_lineups

new_legal = on_stack(Legal)


@inlined
def decision(state: State) -> int:
    """Returns the phase in force. Stocking a new zone comes before all else."""
    return Phase.MUSTER + 0 if state.budgets[0] else Phase.BOSS + 0 if state.bosses_due else state.phase


@compiled
def decider(state: State, config: Config) -> int:
    """Returns the seat that must act.

    Heroes are dealt to the seats in turn. The seat of the first hero who has yet to go picks who goes next.
    """
    phase = decision(state)
    if phase == Phase.HERO:
        return pop(ready_heroes(state))[0] % config.overlord
    if phase >= Phase.MOVE and state.active < MAX_HEROES:
        return state.active % config.overlord
    return config.overlord


@inlined
def ready_heroes(state: State) -> int:
    return state.standing & HEROES & ~state.done


@inlined
def ready_enemies(state: State) -> int:
    return state.standing & ENEMIES & ~state.done & ~state.risen


@compiled
def is_secret(state: State) -> bool:
    """Whether the Overlord's choices now depend on his hand, so that he is asked even if he has only one."""
    if decision(state) == Phase.INTERRUPT:
        return state.hand_size > 0 and ready_enemies(state) != 0
    return decision(state) == Phase.COMMAND and state.hand_size > 0 and not state.card_played


@compiled
def interrupt_card(state: State, config: Config) -> int:
    """Returns a kind of Interrupt card in the hand, or NONE."""
    for kind in range(MAX_COMMAND_KINDS):
        if state.hand[kind] and config.command_cards[kind].effect == Command.INTERRUPT:
            return kind
    return NONE


@compiled
def legal_actions(state: State, config: Config, legal: Legal) -> None:
    phase = decision(state)
    if phase == Phase.MUSTER:
        offer_lineups(state, config, legal)
    elif phase == Phase.BOSS:
        offer_each(legal, actions.SUMMON, config.allowed_bosses & ~state.used_bosses)
    elif phase == Phase.HERO:
        offer_each(legal, actions.ACTIVATE, ready_heroes(state))
    elif phase == Phase.FACE:
        for facing in range(4):
            if may_face(state, state.active, facing, state.target):
                offer(legal, actions.FACE + facing)
    else:
        offer(legal, actions.PASS)
        if phase == Phase.COMMAND:
            _offer_commands(state, config, legal)
        elif phase == Phase.INTERRUPT:
            if (config.invisible and not state.card_played) or interrupt_card(state, config) != NONE:
                offer_each(legal, actions.ACTIVATE, ready_enemies(state))
        elif phase != Phase.SETUP:
            _offer_turn(state, config, legal)


@compiled
def _offer_commands(state: State, config: Config, legal: Legal) -> None:
    if state.commands:
        offer_each(legal, actions.ACTIVATE, ready_enemies(state))
    piles = state.piles if state.commands or state.raises else 0
    kinds = raisable_kinds(state, config) if piles else 0
    while piles:
        pile, piles = pop(piles)
        if not is_taken(state, state.figures[pile].place):
            offer_each(legal, actions.RAISE + pile * MAX_MINION_KINDS, kinds)
    if not state.card_played:
        for kind in range(MAX_COMMAND_KINDS):
            effect = config.command_cards[kind].effect
            if state.hand[kind] and effect != Command.INTERRUPT:
                heroes = state.standing & HEROES if effect == Command.HINDER else 1
                offer_each(legal, actions.PLAY + kind * MAX_HEROES, heroes)


@compiled
def raisable_kinds(state: State, config: Config) -> int:
    """Returns the kinds of minion of which fewer stand than their raise limit."""
    found, kinds = 0, config.raisable + 0
    while kinds:
        kind, kinds = pop(kinds)
        room, minions = config.profiles[config.heroes + kind].raise_limit + 0, state.standing & MINIONS
        while minions:
            minion, minions = pop(minions)
            room -= state.figures[minion].kind == config.heroes + kind
        if room > 0:
            found |= bit(kind)
    return found


@compiled
def _offer_turn(state: State, config: Config, legal: Legal) -> None:
    """Offers the active figure's actions. One that has yet to move may also act from where it stands."""
    figure, window = state.active + 0, new_window()
    look_around(state, config, figure, window)
    if state.phase != Phase.SECOND_SPELL:
        _offer_attacks(state, config, figure, window, legal)
    powers = ready_powers(state, config, figure)
    while powers:
        power, powers = pop(powers)
        offer_each(legal, actions.INVOKE + power * TARGETS, targets_of(state, config, window, figure, power))
    if state.phase == Phase.MOVE:
        has_feat = figure < MAX_HEROES and not has(state.feats_used, figure)
        if has_feat and targets_of(state, config, window, figure, FEAT + figure):
            offer(legal, actions.USE_FEAT)
        find_reach(state, config, figure, window, False)
        for dy in range(-window.steps, window.steps + 1):
            squares = window.reached[window.steps][CENTRE + dy] & ~((dy == 0) << CENTRE)
            offer_each(legal, actions.STAY + dy * actions.MOVE_SPAN - CENTRE, squares)


@compiled
def _offer_attacks(state: State, config: Config, figure: int, window: Window, legal: Legal) -> None:
    foes, reach = foes_of(state, figure), profile_of(state, config, figure).shot_range
    locks = locks_beside(state, config, state.shut if figure < MAX_HEROES else 0, window.x, window.y)
    locks &= ~wards_among(state, config, locks)
    offer_each(legal, actions.FIGHT, within(state, foes, window.x, window.y, 1) | locks)
    if reach and not engaging(state, figure):
        offer_each(legal, actions.SHOOT, in_sight(state, window, foes, window.x, window.y, reach))


@inlined
def destination(state: State, action: int) -> tuple[int, int]:
    """Returns the square that a move takes the active figure to."""
    figure, offset = state.figures[state.active], action - actions.MOVE
    reach = actions.MOVE_SPAN // 2
    return figure.x + offset % actions.MOVE_SPAN - reach, figure.y + offset // actions.MOVE_SPAN - reach


@compiled
def aimed_at(state: State, config: Config, action: int) -> tuple[int, int, int]:
    """Takes apart a fight, a shot or a power: its power or NONE, its target, and its dice if it attacks."""
    profile = profile_of(state, config, state.active)
    if action < actions.SHOOT:
        return NONE, action - actions.FIGHT, int(profile.dice)
    if action < actions.INVOKE:
        return NONE, action - actions.SHOOT, int(profile.shot_dice)
    power, target = divmod(action - actions.INVOKE, TARGETS)
    return power, target, config.powers[power].amount if config.powers[power].effect == Effect.STRIKE else 0
