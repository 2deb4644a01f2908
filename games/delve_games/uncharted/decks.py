"""Drawing cards and rolling the die. No deck has an order: each card is picked as it is drawn."""

from __future__ import annotations

from delve_games.buffers import Log, Rng
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.rng import below
from delve_games.uncharted.records import (
    EVENT_CARDS,
    MAX_COMMAND_KINDS,
    NONE,
    Config,
    Happened,
    State,
    Stream,
)
from delve_games.uncharted.reporting import announce, narrate
from delve_games.uncharted.sets import bit, pick

ALL_EVENTS = (1 << EVENT_CARDS) - 1


@inlined
def roll_for_map(rng: Rng) -> int:
    return 1 + below(rng, Stream.MAP_DICE, 6)


@compiled
def draw_event(state: State, question: int, target: int, rng: Rng, log: Log) -> int:
    """Turns up an Event card. The deck is refilled from its discards, and the victory card stays out."""
    if state.discards | bit(state.goal_card) == ALL_EVENTS:
        state.discards = 0
        announce(state, log, Happened.SHUFFLE, 0, 0)
    card = pick(ALL_EVENTS & ~state.discards & ~bit(state.goal_card), rng, Stream.EVENTS)
    state.discards |= bit(card)
    state.seen |= bit(card)
    narrate(state, log, Happened.EVENT_CARD, NONE, target, card, question)
    return card


@compiled
def draw_command(state: State, config: Config, rng: Rng) -> int:
    """Adds a Command card to the hand, from all that are neither in it nor played, and returns its kind."""
    left = 0
    for kind in range(MAX_COMMAND_KINDS):
        left += config.command_cards[kind].copies - state.hand[kind] - state.played[kind]
    kind, card = -1, below(rng, Stream.COMMANDS, left)
    while card >= 0:
        kind += 1
        card -= config.command_cards[kind].copies - state.hand[kind] - state.played[kind]
    state.hand[kind] += 1
    return kind


@compiled
def draw_order(state: State, config: Config, rng: Rng) -> None:
    every_order = bit(config.order_count) - 1
    if state.used_orders == every_order:
        state.used_orders = 0
    state.order = pick(every_order & ~state.used_orders, rng, Stream.ORDERS)
    state.used_orders |= bit(state.order)
