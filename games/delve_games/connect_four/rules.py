"""The rules of Connect Four, on bitboards."""

from delve_games.basic import Config
from delve_games.buffers import NOBODY, Legal, Log, Outcome, Rng
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import offer, pay_by_points

from .state import COLUMNS, HEIGHT, ROWS, State

FIRST_COLUMN = (1 << ROWS) - 1
BOTTOM_ROW = sum(1 << column * HEIGHT for column in range(COLUMNS))
BOARD = BOTTOM_ROW * FIRST_COLUMN


@compiled
def fourth_places(discs: int) -> int:
    """Returns the places that make a line of four with three of these discs."""
    places = 0
    for step in (1, HEIGHT, HEIGHT - 1, HEIGHT + 1):  # Up, across, and along both diagonals.
        places |= discs << step & discs << 2 * step & (discs << 3 * step | discs >> step)
        places |= discs >> step & discs >> 2 * step & (discs >> 3 * step | discs << step)
    return places & BOARD


def setup(state: State, config: Config, rng: Rng, log: Log) -> None:
    state.playable = BOTTOM_ROW


def legal_actions(state: State, config: Config, legal: Legal) -> None:
    for column in range(COLUMNS):
        if state.playable & FIRST_COLUMN << column * HEIGHT:
            offer(legal, column)


def apply(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    seat, disc = state.mover, state.playable & FIRST_COLUMN << action * HEIGHT
    state.playable = (state.playable ^ disc | disc << 1) & BOARD
    state.turn += 1
    state.mover = NOBODY if disc & state.threats[seat] or not state.playable else 1 - seat
    state.discs[seat] |= disc
    state.threats[seat] = fourth_places(state.discs[seat]) & ~(state.discs[0] | state.discs[1])
    state.threats[1 - seat] &= ~disc


def outcome(state: State, config: Config, result: Outcome) -> None:
    for seat in range(config.seats):
        result.points[seat] = 1 if fourth_places(state.discs[seat]) & state.discs[seat] else 0
    pay_by_points(result, config.seats)
