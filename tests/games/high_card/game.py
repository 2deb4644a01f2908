"""A `BasicGame` with a secret, options, components and a field of each kind. It can also make mistakes."""

from typing import Annotated

from pydantic import Field

from delve_games.basic import BasicGame, Bits, Config
from delve_games.buffers import NOBODY, Legal, Log, Outcome, Position, Rng
from delve_games.compiled.reports import confide, offer, pay_by_points, report
from delve_games.compiled.rng import below
from delve_games.records import Array, Bool, Byte, Int8, Int16, Int32, Int64, Record, Word
from delve_games.settings import Settings

KEEP, SWAP = 0, 1
DEALT, HIDDEN = 0, 0
NO_ACTION, UNKNOWN_ACTION, UNKNOWN_MOVER, UNKNOWN_EVENT, NO_BOARD, NO_END = range(1, 7)


class Player(Record):
    card: Annotated[Int8, range(10)]
    has_acted: Bool


class Spare(Record):
    grid: Annotated[Array[Array[Int16]], 2, 3]
    large: Int64
    byte: Byte
    percent: Annotated[Int32, range(101)]
    few: Annotated[Int16, Bits(3)]
    word: Word


class State(Position):
    players: Annotated[Array[Player], 3]
    spare: Spare


class Options(Settings):
    mistake: int = Field(0, description="The mistake to make.")


class Components(Settings):
    cards: int


class Rules(Config):
    cards: Int8
    mistake: Int8


class HighCard(BasicGame):
    """Keep your secret card, or swap it. The highest wins."""

    seat_counts = range(2, 4)
    state_type, config_type, options_type, components_type = State, Rules, Options, Components
    max_decisions = 50
    by_seat = ("players",)
    actions = ("keep", "swap")
    events = ("is dealt a {}",)

    def is_public(self, state, action):
        return (False,)[int(state.spare.byte == NO_END)]

    def picture(self, state, seat):
        text = f"{state.players[0].card} {10 // (int(state.spare.byte) - NO_BOARD)}"
        return f'<svg xmlns="http://www.w3.org/2000/svg"><text>{text}</text></svg>'


def setup(state: State, config: Rules, rng: Rng, log: Log) -> None:
    state.spare.byte = config.mistake
    for seat in range(config.seats):
        state.players[seat].card = 1 + below(rng, 0, config.cards)
        report(log, DEALT + (config.mistake == UNKNOWN_EVENT), seat, state.players[seat].card)
        confide(log, 1 << seat)


def legal_actions(state: State, config: Rules, legal: Legal) -> None:
    if config.mistake != NO_ACTION:
        offer(legal, KEEP)
        offer(legal, SWAP + (config.mistake == UNKNOWN_ACTION))


def apply(state: State, config: Rules, action: int, rng: Rng, log: Log) -> None:
    player = state.players[state.mover]
    player.has_acted = True
    if action == SWAP:
        player.card = 1 + below(rng, 0, config.cards)
        report(log, DEALT, state.mover, player.card)
        confide(log, 1 << state.mover)
    state.turn += 1
    state.mover = state.turn if state.turn < config.seats or config.mistake == UNKNOWN_MOVER else NOBODY
    if config.mistake == NO_END:
        state.mover = 0


def outcome(state: State, config: Config, result: Outcome) -> None:
    for seat in range(config.seats):
        result.points[seat] = state.players[seat].card
    pay_by_points(result, config.seats)


def observe(state: State, config: Config, seat: int) -> None:
    for other in range(config.seats):
        if other != seat:
            state.players[other].card = HIDDEN


def sample(state: State, config: Rules, seat: int, rng: Rng) -> None:
    for other in range(config.seats):
        if other != seat:
            state.players[other].card = 1 + below(rng, 0, config.cards)
