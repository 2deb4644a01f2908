"""An observation as numbers for a learned model. The boards are in seat order, from the observer's."""

from __future__ import annotations

import numpy as np

from delve_games.buffers import Features
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import push, push_choice, push_zeros
from delve_games.fortune.records import (
    BOARD_FEATURES,
    COMPANIONS,
    DECK,
    LEVELS,
    MAX_CARDS,
    MAX_SEATS,
    MIN_SEATS,
    MONSTERS,
    NONE,
    TOP,
    TRAITS,
    CardKind,
    Config,
    Effect,
    Phase,
    State,
    Status,
)
from delve_games.fortune.rules import may_descend
from delve_games.fortune.strategy import rough_risk, worth

_EFFECTS = len(Effect)


@compiled
def features(state: State, config: Config, seat: int, numbers: Features) -> None:
    push_choice(numbers, config.seats - MIN_SEATS, MAX_SEATS - MIN_SEATS + 1)
    push_choice(numbers, state.phase - Phase.TURN, Phase.OVER - Phase.TURN + 1)
    push(numbers, state.supply / config.supply)
    push(numbers, min(state.supply, 10) / 10)
    _push_deck(state, config, numbers)
    _push_card(state, config, numbers)
    board = seat % config.seats
    own_worth = worth(state, config, board)
    for step in range(config.seats):
        _push_board(state, config, board, worth(state, config, board) - own_worth if step else 0.0, numbers)
        board = board + 1 if board + 1 < config.seats else 0
    push_zeros(numbers, BOARD_FEATURES * (MAX_SEATS - config.seats))


@compiled
def _push_deck(state: State, config: Config, numbers: Features) -> None:
    push(numbers, state.deck_size / config.card_count)
    for trait in range(TRAITS):
        count = 0
        for card in range(MAX_CARDS):
            count += config.traits[trait][card] & (state.places[card] == DECK)
        push(numbers, np.uint8(count) / max(state.deck_size, 1))  # Bytes are summed many at a time.


@compiled
def _push_card(state: State, config: Config, numbers: Features) -> None:
    """Pushes what is left to deal with on the new card."""
    card = config.cards[max(state.card, 0)]
    row = card.rows[state.players[max(state.mover, 0)].depth]
    is_new = state.phase == Phase.SCROLL
    is_ahead = is_new or state.phase == Phase.FIGHT
    push_choice(numbers, NONE if state.card == NONE else card.kind - CardKind.DUNGEON, CardKind.PILFER)
    push_choice(numbers, NONE if state.card == NONE else card.weakness, COMPANIONS)
    for monster in range(MONSTERS):
        push(numbers, (row.monsters[monster] if is_new else state.monsters[monster]) / 4)
    push(numbers, row.loot / 4 if is_ahead else 0.0)
    push(numbers, (row.chests if is_ahead else state.chests) / 4)


@compiled
def _push_board(state: State, config: Config, seat: int, lead: float, numbers: Features) -> None:
    player = state.players[seat]
    is_delving = player.status == Status.DELVING
    push(numbers, 1.0)
    for fact in (seat == state.mover, seat == state.bravest, is_delving, may_descend(player, config)):
        push(numbers, 1.0 if fact else 0.0)
    push_choice(numbers, player.level, LEVELS)
    push_choice(numbers, player.depth, LEVELS)
    push_choice(numbers, config.characters[player.character].effect, _EFFECTS)
    for companion in range(COMPANIONS):
        push(numbers, player.ready[companion] / 2 if is_delving else 0.0)
        push(numbers, config.characters[player.character].parties[player.level][companion] / 2)
    push(numbers, player.pouch / 8)
    push(numbers, player.satchel / 24)
    push(numbers, player.fresh_experience / 6)
    push(numbers, player.banked_experience / 12)
    for count in (player.stairs + 0, player.dragons + 0, player.scrolls + 0):
        push(numbers, count / 3 if is_delving else 0.0)
    push(numbers, rough_risk(player, config) if is_delving else 0.0)
    push(numbers, lead / 20)
    character, incomes = config.characters[player.character], config.income[player.character][player.level]
    push(numbers, character.level_costs[player.level] / 12 if player.level < TOP else 0.0)
    push(numbers, character.stairs_needed[player.depth] / 3 if player.depth < TOP else 0.0)
    for depth in (player.depth + 0, min(player.depth + 1, TOP)):
        push(numbers, incomes[depth] / 12)
