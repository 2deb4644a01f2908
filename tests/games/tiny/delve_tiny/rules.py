"""In each hand all roll a die in secret, then in turn stay or fold. The highest die that stays wins."""

from __future__ import annotations

from delve_games.buffers import NOBODY, Features, Legal, Log, Outcome, Rng, Wire
from delve_games.compiled.jit import compiled
from delve_games.compiled.reports import confide, offer, pay_by_points, push, report
from delve_games.compiled.rng import below
from delve_games.compiled.wire import begin, end, field_numbers, put
from delve_tiny import tiny_pb2 as pb
from delve_tiny.records import FOLD, FOLD_POINTS, HIDDEN, STAY, Config, Happened, State

VIEW, PLAYER, ACTION = map(field_numbers, (pb.TinyView, pb.TinyPlayer, pb.TinyAction))
DICE = 0  # The stream.


@compiled
def prepare(config: Config) -> None:
    pass


@compiled
def roll(config: Config, rng: Rng) -> int:
    return 1 + below(rng, DICE, config.faces)


@compiled
def setup(state: State, config: Config, rng: Rng, log: Log) -> None:
    for seat in range(config.seats):
        state.players[seat].die, state.players[seat].stayed = roll(config, rng), False
        report(log, Happened.ROLL, seat, state.players[seat].die)
        confide(log, 1 << seat)


@compiled
def legal_actions(state: State, config: Config, legal: Legal) -> None:
    offer(legal, FOLD)
    offer(legal, STAY)


@compiled
def apply(state: State, config: Config, action: int, rng: Rng, log: Log) -> None:
    report(log, Happened.STAY if action == STAY else Happened.FOLD, state.mover)
    state.players[state.mover].stayed = action == STAY
    if action == FOLD:
        state.players[state.mover].points += FOLD_POINTS
    state.turn += 1
    state.mover = state.turn % config.seats
    if state.mover == 0:
        show_down(state, config, log)
        if state.turn == config.hands * config.seats:
            state.mover = NOBODY
        else:
            setup(state, config, rng, log)


@compiled
def show_down(state: State, config: Config, log: Log) -> None:
    highest = 0
    for seat in range(config.seats):
        report(log, Happened.SHOW, seat, state.players[seat].die)
        if state.players[seat].stayed:
            highest = max(highest, state.players[seat].die)
    for seat in range(config.seats):
        if state.players[seat].stayed and state.players[seat].die == highest:
            state.players[seat].points += config.prize
            report(log, Happened.WIN, seat, config.prize)


@compiled
def outcome(state: State, config: Config, result: Outcome) -> None:
    for seat in range(config.seats):
        result.points[seat] = state.players[seat].points
    pay_by_points(result, config.seats)


@compiled
def observe(state: State, config: Config, seat: int) -> None:
    for other in range(config.seats):
        if other != seat and state.mover != NOBODY:
            state.players[other].die = HIDDEN


@compiled
def sample(state: State, config: Config, seat: int, rng: Rng) -> None:
    for other in range(config.seats):
        if state.players[other].die == HIDDEN:
            state.players[other].die = roll(config, rng)


@compiled
def playout_action(state: State, config: Config, legal: Legal, rng: Rng) -> int:
    return STAY if 2 * state.players[state.mover].die > config.faces else FOLD


@compiled
def features(state: State, config: Config, seat: int, numbers: Features) -> None:
    push(numbers, state.turn / (config.hands * config.seats))
    for player in state.players:
        push(numbers, player.die / config.faces)
        push(numbers, player.points / (config.hands * config.prize))
        push(numbers, 1.0 if player.stayed else 0.0)


@compiled
def write_view(state: State, config: Config, seat: int, wire: Wire) -> None:
    put(wire, VIEW.turns, state.turn)
    for player in state.players[: config.seats]:
        start = begin(wire, VIEW.players)
        put(wire, PLAYER.die, player.die)
        put(wire, PLAYER.stayed, int(player.stayed))
        put(wire, PLAYER.points, player.points)
        end(wire, start)


@compiled
def write_action(state: State, config: Config, action: int, wire: Wire) -> None:
    put(wire, ACTION.stay, int(action == STAY))
