"""The rules of Uncharted Dungeons, in the order of play."""

from __future__ import annotations

from delve_games.buffers import Log, Rng
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import confide
from delve_games.compiled.rng import below
from delve_games.uncharted import actions
from delve_games.uncharted.board import best_facing, foes_of, put_at
from delve_games.uncharted.choices import (
    aimed_at,
    decider,
    decision,
    destination,
    interrupt_card,
    is_secret,
    legal_actions,
    new_legal,
    ready_heroes,
)
from delve_games.uncharted.combat import attack
from delve_games.uncharted.decks import draw_command, draw_order
from delve_games.uncharted.dungeon import lay_starting_tile
from delve_games.uncharted.exploring import move, try_lock
from delve_games.uncharted.goals import judge
from delve_games.uncharted.invisible import obey, obey_stocking
from delve_games.uncharted.powers import affect, feat_targets
from delve_games.uncharted.records import (
    CHAMPIONS,
    DOOR,
    EVENT_CARDS,
    FEAT,
    FIGURES,
    HINDRANCE,
    INSIDE,
    MAX_HEROES,
    MAX_MINION_KINDS,
    MAX_SPELLS,
    NONE,
    STARTING_HAND,
    TREASURE,
    Blow,
    Command,
    Config,
    Ending,
    Happened,
    Phase,
    State,
    Stream,
)
from delve_games.uncharted.reporting import announce, narrate, tell_only_heroes
from delve_games.uncharted.sets import bit, has, pop
from delve_games.uncharted.stocking import is_stocking, muster, reveal_zone, summon

# Setting up


@compiled
def setup(state: State, config: Config, rng: Rng, log: Log) -> None:
    deal(state, config, rng, log)
    if config.invisible:
        stock_unasked(state, config, log)
    if not is_stocking(state):
        _begin_round(state, config, log)
    judge(state, config, log)
    state.mover = decider(state, config)


@compiled
def deal(state: State, config: Config, rng: Rng, log: Log) -> None:
    """Draws the goal and the hand, stands the heroes on the starting tile, and reveals the first zone."""
    state.phase, state.active, state.target = Phase.SETUP, NONE, NONE
    state.goal_card = below(rng, Stream.EVENTS, EVENT_CARDS)
    announce(state, log, Happened.GOAL, state.goal_card, config.events[state.goal_card].goal)
    tell_only_heroes(config, log)
    for _ in range(STARTING_HAND):
        _draw_to_hand(state, config, rng, log)
    lay_starting_tile(state)
    for hero in range(config.heroes):
        state.standing |= bit(hero)
        state.figures[hero].kind = hero
        put_at(state, config, hero, INSIDE + hero)
    reveal_zone(state, config, 0, rng, log)


@compiled
def stock_unasked(state: State, config: Config, log: Log) -> None:
    while is_stocking(state):
        _stock(state, config, obey_stocking(state, config), log)


@compiled
def _stock(state: State, config: Config, action: int, log: Log) -> None:
    if action >= actions.SUMMON:
        summon(state, config, action - actions.SUMMON, log)
    else:
        muster(state, config, action - actions.MUSTER, log)


@compiled
def _draw_to_hand(state: State, config: Config, rng: Rng, log: Log) -> None:
    """Draws a Command card. The Invisible Overlord holds none: its deck is only the timer."""
    if not config.invisible:
        state.hand_size += 1
        announce(state, log, Happened.DRAW, draw_command(state, config, rng), 0)
        confide(log, bit(config.overlord))


# From one decision to the next


@compiled
def apply(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    while action != NONE:
        _take(state, config, action, rng, log)
        judge(state, config, log)
        if state.phase == Phase.OVER:
            return
        state.mover = decider(state, config)
        action = _automatic_action(state, config, rng, log)


@compiled
def _automatic_action(state: State, config: Config, rng: Rng, log: Log) -> int:
    """Returns what the rules do next by themselves, or NONE if a seat must be asked."""
    phase, is_empty_seat = decision(state), state.mover == config.seats
    if phase == Phase.FACE and (is_empty_seat or not config.choose_facing):
        return actions.FACE + best_facing(state, state.active, state.target)
    if (phase == Phase.MOVE and not is_empty_seat) or is_secret(state):
        return NONE
    legal = new_legal()
    legal.count = 0
    legal_actions(state, config, legal)
    if legal.count == 1:
        return legal.actions[0]
    return obey(state, config, legal, rng, log) if is_empty_seat else NONE


@compiled
def _take(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    if action >= actions.MUSTER:
        _stock(state, config, action, log)
    elif action >= actions.PLAY:
        kind, hero = divmod(action - actions.PLAY, MAX_HEROES)
        _play_card(state, config, kind, hero, rng, log)
    elif action >= actions.RAISE:
        pile, kind = divmod(action - actions.RAISE, MAX_MINION_KINDS)
        _raise(state, config, pile, kind, log)
    elif state.phase == Phase.FACE:
        state.figures[state.active].facing = action - actions.FACE
        if config.choose_facing:
            narrate(state, log, Happened.FACE, state.active, NONE, action - actions.FACE, 0)
        _end_turn(state, config, rng, log)
    elif state.active != NONE:
        _act(state, config, action, rng, log)
        if not has(state.standing, state.active):
            _end_turn(state, config, rng, log)
    elif action != actions.PASS:
        _begin_turn(state, config, action - actions.ACTIVATE, rng, log)
    elif state.phase == Phase.INTERRUPT:
        state.phase = Phase.HERO
    elif state.phase == Phase.COMMAND:
        _end_overlords_turn(state, config, rng, log)
    else:
        _begin_round(state, config, log)


# A round


@compiled
def _begin_round(state: State, config: Config, log: Log) -> None:
    state.rounds += 1
    state.phase, state.done = Phase.HERO, 0
    for hero in range(MAX_HEROES):
        state.figures[hero].armour_bonus = 0
    for champion in range(CHAMPIONS):
        for spell in range(MAX_SPELLS):
            state.recharge[champion][spell] = max(0, state.recharge[champion][spell] - 1)
    announce(state, log, Happened.ROUND, state.rounds, 0)


@compiled
def _begin_overlords_turn(state: State, config: Config, rng: Rng, log: Log) -> None:
    state.phase, state.overlords_turn, state.card_played = Phase.COMMAND, True, False
    state.commands, state.risen = config.commands, 0
    for enemy in range(MAX_HEROES, FIGURES):
        state.figures[enemy].armour_bonus = 0
    announce(state, log, Happened.OVERLORD, state.rounds, state.commands)
    if config.invisible:
        draw_order(state, config, rng)
        announce(state, log, Happened.ORDER, state.order, False)


@compiled
def _end_overlords_turn(state: State, config: Config, rng: Rng, log: Log) -> None:
    state.turn += 1
    state.overlords_turn = state.card_played = False
    state.commands = state.raises = 0
    _draw_to_hand(state, config, rng, log)
    if state.rounds == config.rounds:
        state.ending = Ending.TIMER
    else:
        _begin_round(state, config, log)


@compiled
def _play_card(state: State, config: Config, kind: int, hero: int, rng: Rng, log: Log) -> None:
    card = config.command_cards[kind]
    state.hand[kind] -= 1
    state.hand_size -= 1
    state.played[kind] += 1
    state.card_played = state.overlords_turn
    announce(state, log, Happened.PLAY, kind, 0)
    if card.effect == Command.COMMANDS:
        state.commands += card.amount
    elif card.effect == Command.RAISE:
        state.raises += card.amount
    elif card.effect == Command.HINDER:
        affect(state, config, HINDRANCE + kind, NONE, hero, rng, log)


@compiled
def _raise(state: State, config: Config, pile: int, kind: int, log: Log) -> None:
    if state.raises:
        state.raises -= 1
    else:
        state.commands -= 1
    state.piles &= ~bit(pile)
    state.standing |= bit(pile)
    state.risen |= bit(pile)
    figure = state.figures[pile]
    figure.kind, figure.facing = config.heroes + kind, best_facing(state, pile, NONE)
    state.turn += 1
    narrate(state, log, Happened.RAISE, pile, NONE, figure.x, figure.y)


# A figure's turn


@compiled
def _begin_turn(state: State, config: Config, figure: int, rng: Rng, log: Log) -> None:
    if state.phase != Phase.INTERRUPT:
        state.done |= bit(figure)
        state.commands -= state.overlords_turn
    elif config.invisible:
        state.card_played = True
    else:
        _play_card(state, config, interrupt_card(state, config), 0, rng, log)
    state.active, state.phase = figure, Phase.MOVE
    narrate(state, log, Happened.TURN, figure, NONE, 0, 0)


@compiled
def _act(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    figure, phase = state.active + 0, state.phase + 0
    state.phase = Phase.FACE
    if action >= actions.MOVE:
        x, y = destination(state, action)
        move(state, config, x, y, rng, log)
        state.phase = Phase.ACT
    elif action >= actions.FIGHT:
        power, target, dice = aimed_at(state, config, action)
        if power >= TREASURE:
            state.treasures[figure][power - TREASURE] -= 1
            state.phase = phase
        elif power != NONE:
            state.recharge[figure][power] = config.powers[power].recharge + 1
            if not config.powers[power].major and phase != Phase.SECOND_SPELL:
                state.phase = Phase.SECOND_SPELL
        _spend_move(state, phase)
        _act_on(state, config, power, target, dice, action >= actions.SHOOT, rng, log)
        return
    _spend_move(state, phase)
    if action == actions.USE_FEAT:
        _use_feat(state, config, figure, rng, log)


@compiled
def _spend_move(state: State, phase: int) -> None:
    """Haste and slowness end with the chance to move, whether it was taken or not."""
    if phase == Phase.MOVE and state.phase != Phase.MOVE:
        state.figures[state.active].move_bonus = 0


@compiled
def _act_on(
    state: State, config: Config, power: int, target: int, dice: int, is_shot: bool, rng: Rng, log: Log
) -> None:
    figure = state.active + 0
    if has(foes_of(state, figure), target):
        state.target = target
    if power != NONE:
        narrate(state, log, Happened.POWER, figure, target, power, 0)
    if target >= DOOR:
        try_lock(state, config, target, rng, log)
    elif power != NONE:
        affect(state, config, power, figure, target, rng, log)
    else:
        attack(state, config, figure, target, dice, Blow.SHOT if is_shot else Blow.FIGHT, rng, log)
    if state.target != NONE and not has(state.standing, state.target):
        state.target = NONE


@compiled
def _use_feat(state: State, config: Config, hero: int, rng: Rng, log: Log) -> None:
    targets = feat_targets(state, config, hero)
    state.feats_used |= bit(hero)
    narrate(state, log, Happened.POWER, hero, NONE, FEAT + hero, 0)
    while targets:
        target, targets = pop(targets)
        affect(state, config, FEAT + hero, hero, target, rng, log)


@compiled
def _end_turn(state: State, config: Config, rng: Rng, log: Log) -> None:
    was_hero = state.active < MAX_HEROES
    state.figures[state.active].dice_bonus = 0
    state.active = state.target = NONE
    state.turn += 1
    if state.overlords_turn:
        state.phase = Phase.COMMAND
    elif ready_heroes(state):
        state.phase = Phase.INTERRUPT if was_hero else Phase.HERO
    else:
        _begin_overlords_turn(state, config, rng, log)
