"""A compiled game. Replace these rules with your own, and try them with `delve games check`.

Numba compiles the four functions. They may use numbers, tuples, loops and records, and any function that is
marked `@compiled`, but no lists or text. They change the records that they are given.
"""

from typing import Annotated

from delve_games.basic import BasicGame, Config
from delve_games.buffers import NOBODY, Legal, Log, Outcome, Position, Rng
from delve_games.compiled.reports import offer, pay_by_points, report
from delve_games.compiled.rng import below
from delve_games.records import Array, Int16

ROLL, HOLD = 0, 1  # The actions.
ROLLED, SCORED = 0, 1  # The events.
GOAL, MOST_SEATS = 50, 4
DICE = 0  # The random stream. Give each deck another.

Points = Annotated[Int16, range(GOAL + 6)]


class State(Position):
    """All that changes in a match. `Position` gives it the fields `mover` and `turn`."""

    scores: Annotated[Array[Points], MOST_SEATS]
    stake: Points


class Pig(BasicGame):
    """Roll a die to raise your stake, or hold to score it. A 1 loses the stake. The first to 50 wins."""

    seat_counts = range(2, MOST_SEATS + 1)
    state_type = State
    by_seat = ("scores",)
    actions = ("roll", "hold")
    events = ("rolls a {}", "scores {}")


def setup(state: State, config: Config, rng: Rng, log: Log) -> None:
    state.mover = 0  # Every field starts as 0.


def legal_actions(state: State, config: Config, legal: Legal) -> None:
    offer(legal, ROLL)
    if state.stake:
        offer(legal, HOLD)


def apply(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    seat = state.mover
    if action == ROLL:
        die = 1 + below(rng, DICE, 6)
        report(log, ROLLED, seat, die)
        state.stake = 0 if die == 1 else state.stake + die
    if action == HOLD or state.scores[seat] + state.stake >= GOAL:
        report(log, SCORED, seat, state.stake)
        state.scores[seat] += state.stake
        state.stake = 0
    if state.stake == 0:
        state.turn += 1
        state.mover = NOBODY if state.scores[seat] >= GOAL else (seat + 1) % config.seats


def outcome(state: State, config: Config, result: Outcome) -> None:
    for seat in range(config.seats):
        result.points[seat] = state.scores[seat]
    pay_by_points(result, config.seats)
