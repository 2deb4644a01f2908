"""More features of a state, and those of each action, for the built-in network. Add new ones at the end."""

from __future__ import annotations

import math

from delve_games.buffers import ActionFeatures, Features, Legal, Log, Rng
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import (
    describe,
    describe_all,
    end_row,
    push,
    push_choice,
    push_flag,
    push_scaled,
    push_zeros,
)
from delve_games.compiled.stack import on_stack
from delve_games.fortune import actions
from delve_games.fortune.actions import FIRST_ACTION_FEATURE, ActionFeature
from delve_games.fortune.features import features
from delve_games.fortune.fights import fight_step, flee_chance, party_size
from delve_games.fortune.records import (
    DECK,
    EXTRA_BOARD_FEATURES,
    MAX_SEATS,
    TOKENS,
    TOP,
    CardKind,
    Config,
    Phase,
    State,
    Status,
    Token,
)
from delve_games.fortune.rules import chests_opened, end_turn, experience, legal_actions, perform, theft
from delve_games.fortune.strategy import playout_action, worth

POINTS_VARIANCE = 1.0
"""About what each token adds to the variance of its holder's final points."""
LOGISTIC = 1.7
"""A logistic of this many times a normal deviate is close to the normal distribution function."""

_new_features, _new_legal = on_stack(Features), on_stack(Legal)
_new_log, _new_rng = on_stack(Log), on_stack(Rng)


@compiled
def settle(state: State, config: Config) -> None:
    """Finishes a fight as the playout policy would. If that ends the game, it is left unscored."""
    legal, log, unused = _new_legal(), _new_log(), _new_rng()
    log.listening = False
    while state.phase == Phase.FIGHT or state.phase == Phase.DRAGON:
        legal.count = 0
        legal_actions(state, config, legal)
        perform(state, config, playout_action(state, config, legal, unused), unused, log)
        if state.supply > 0 and state.phase == Phase.RESOLVED:
            end_turn(state, config, log)


@compiled
def extra_features(state: State, config: Config, seat: int, numbers: Features) -> None:
    push_choice(numbers, state.supply - 1, 12)
    push_scaled(numbers, state.supply / config.seats, 8)
    for step in range(config.seats):
        _push_board(state, config, (seat + step) % config.seats, numbers)
    push_zeros(numbers, EXTRA_BOARD_FEATURES * (MAX_SEATS - config.seats))
    _push_ending(state, config, seat, numbers)


@compiled
def _push_ending(state: State, config: Config, seat: int, numbers: Features) -> None:
    """Pushes each seat's payoff if the game has ended, and then if the mover can end it by opening chests."""
    mover, is_over = state.players[state.mover], state.supply == 0
    can_end = state.phase == Phase.CHESTS and state.chests >= state.supply > 0
    push_flag(numbers, is_over)
    push_flag(numbers, can_end)
    last_tokens = state.supply if can_end else 0
    mover.pouch += last_tokens
    for step in range(MAX_SEATS):
        player, odds = state.players[(seat + step) % config.seats], 0.0
        if step < config.seats and (is_over or can_end):
            tokens = player.pouch + player.satchel
            payoff = _payoff_if_over(state, config, (seat + step) % config.seats, tokens, experience(player))
            odds = math.log((payoff + 0.01) / (1.01 - payoff))
        push_scaled(numbers, odds if is_over else 0.0, 4)
        push_scaled(numbers, odds if can_end else 0.0, 4)
    mover.pouch -= last_tokens


@compiled
def _expected_points(config: Config, tokens: int) -> float:
    """Returns the mean worth of so many tokens. Gems of one colour score the square of their number."""
    box, kinds = 0, config.tokens
    for kind in range(TOKENS):
        box += kinds[kind]
    rubies, emeralds = kinds[Token.RUBY] + 0, kinds[Token.EMERALD] + 0
    singly = kinds[Token.ONE] + 2 * kinds[Token.TWO] + 3 * kinds[Token.THREE] + rubies + emeralds
    pairs = rubies * (rubies - 1) + emeralds * (emeralds - 1)
    return tokens * (singly + (tokens - 1) * pairs / max(1, box - 1)) / box


@compiled
def _payoff_if_over(state: State, config: Config, seat: int, tokens: int, unspent: int) -> float:
    """Returns about a seat's payoff if the game ended now, and it held these tokens and this experience."""
    points, payoff = _expected_points(config, tokens) + unspent, 0.0
    for other in range(config.seats):
        rival = state.players[other]
        if other != seat:
            held = rival.pouch + rival.satchel
            lead = points - _expected_points(config, held) - experience(rival)
            payoff += 1 / (1 + math.exp(-LOGISTIC * lead / math.sqrt(1 + POINTS_VARIANCE * (tokens + held))))
    return payoff / (config.seats - 1)


@compiled
def _push_board(state: State, config: Config, seat: int, numbers: Features) -> None:
    player, nearness = state.players[seat], 1 / (1 + state.supply / 6)
    tokens, cost = player.pouch + player.satchel, 0
    if player.level < TOP:
        cost = config.characters[player.character].level_costs[player.level]
    payoff = 2 * _payoff_if_over(state, config, seat, tokens, experience(player)) - 1
    push(numbers, payoff)
    push(numbers, payoff * nearness)
    push_choice(numbers, max(0, cost - experience(player)) if cost else -1, 4)
    if player.status != Status.DELVING:
        push_zeros(numbers, EXTRA_BOARD_FEATURES - 6)
        return
    risk, loot, chests = flee_chance(state, config, seat), 0, 0
    for number in range(config.card_count):
        card, is_ahead = config.cards[number], state.places[number] == DECK
        loot += card.rows[player.depth].loot * is_ahead
        chests += card.rows[player.depth].chests * is_ahead
    push(numbers, risk)
    push_scaled(numbers, risk * (config.token_worth * player.pouch + player.fresh_experience), 8)
    push_scaled(numbers, loot / max(1, state.deck_size), 3)
    push_scaled(numbers, chests / max(1, state.deck_size), 3)
    push(
        numbers,
        nearness * (2 * _payoff_if_over(state, config, seat, player.satchel, player.banked_experience) - 1),
    )
    push_choice(numbers, party_size(player), 6)
    push_flag(numbers, player.dragons == 1)
    push_flag(numbers, player.dragons >= 2)
    push_flag(numbers, player.pouch + player.fresh_experience == 0)


@compiled
def action_features(state: State, config: Config, legal: Legal, out: ActionFeatures) -> None:
    numbers, player = _new_features(), state.players[state.mover]
    numbers.count = 0
    features(state, config, state.mover, numbers)
    describe_all(out, numbers)
    risk = flee_chance(state, config, state.mover)
    describe(out, ActionFeature.RISK, 2 * risk)
    describe(
        out, ActionFeature.AT_RISK, risk * (config.token_worth * player.pouch + player.fresh_experience) / 2
    )
    payoff = _payoff_if_over(state, config, state.mover, player.pouch + player.satchel, experience(player))
    describe(out, ActionFeature.PAYOFF_IF_OVER, (2 * payoff - 1) / (1 + state.supply / 6))
    end_row(out)
    for index in range(legal.count):
        _describe_action(state, config, legal.actions[index], out)
        end_row(out)


@compiled
def _describe_action(state: State, config: Config, action: int, out: ActionFeatures) -> None:
    player, companion = state.players[state.mover], -1
    if action >= actions.SCROLL:
        card, action = config.cards[action - actions.SCROLL], actions.SCROLL
        describe(out, ActionFeature.STAIRS_LOST, card.stairs)
        describe(out, ActionFeature.DRAGON_LOST, card.kind == CardKind.DRAGON)
    elif actions.PILFER <= action < actions.SLAY:
        victim, from_satchel, tokens = theft(state, config, action)
        action = actions.PILFER + from_satchel
        lead = worth(state, config, victim) - worth(state, config, state.mover)
        describe(out, ActionFeature.TOKENS, tokens / 2)
        describe(out, ActionFeature.VICTIMS_LEAD, lead / 10)
        describe(out, ActionFeature.VICTIMS_DISTANCE, abs(lead) / 10)
    elif state.phase == Phase.FIGHT:
        companion, _, beaten = fight_step(state, action)
        describe(out, ActionFeature.BEATEN, beaten / 2)
    elif state.phase == Phase.CHESTS and action >= actions.OPEN:
        companion = action - actions.OPEN
        describe(out, ActionFeature.TOKENS, chests_opened(state, companion) / 2)
        describe(out, ActionFeature.ENDS_GAME, chests_opened(state, companion) >= state.supply)
    if companion >= 0:
        describe(out, ActionFeature.SPARE_COMPANION, player.ready[companion] > 1)
    describe(out, FIRST_ACTION_FEATURE + action, 1.0)
