"""The two secrets: the heroes' goal, and the Overlord's hand."""

from __future__ import annotations

from delve_games.buffers import Rng
from delve_games.compiled.jit import compiled
from delve_games.uncharted.decks import draw_command
from delve_games.uncharted.records import EVENT_CARDS, MAX_COMMAND_KINDS, NONE, Config, Phase, State, Stream
from delve_games.uncharted.sets import bit, has, pick


@compiled
def observe(state: State, config: Config, seat: int) -> None:
    if seat >= config.overlord and state.phase != Phase.OVER:
        state.goal_card = NONE
    if seat != config.overlord:
        for kind in range(MAX_COMMAND_KINDS):
            state.hand[kind] = 0


@compiled
def sample(state: State, config: Config, seat: int, rng: Rng) -> None:
    if state.goal_card == NONE:
        state.goal_card = pick(possible_goal_cards(state, config), rng, Stream.EVENTS)
    if seat != config.overlord:
        for _ in range(state.hand_size):
            draw_command(state, config, rng)


@compiled
def possible_goal_cards(state: State, config: Config) -> int:
    """Returns the cards that have never been face up, and whose goal would not have ended the game."""
    cards = 0
    for card in range(EVENT_CARDS):
        if not has(state.seen, card) and not has(state.ruled_out, config.events[card].goal):
            cards |= bit(card)
    return cards
