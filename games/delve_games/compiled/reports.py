"""How rules hand back legal actions, events, features and payoffs."""

from __future__ import annotations

from delve_games.buffers import (
    EVENT_VALUES,
    EVERYONE,
    MAX_EVENTS,
    ActionFeatures,
    Features,
    Legal,
    Log,
    Outcome,
)
from delve_games.compiled.bits import lowest_bit
from delve_games.compiled.jit import compiled, inlined


@inlined
def offer(legal: Legal, action: int) -> None:
    """Adds a legal action."""
    count = legal.count
    legal.actions[count] = action
    legal.count = count + 1  # Here and below, `+=` would read the count from memory again.


@inlined
def offer_each(legal: Legal, first: int, bits: int) -> None:
    """Adds `first` plus the place of each bit that is set."""
    count = legal.count
    while bits:
        legal.actions[count] = first + lowest_bit(bits)
        count, bits = count + 1, bits & (bits - 1)
    legal.count = count


@inlined
def push(features: Features, value: float) -> None:
    """Adds a feature."""
    count = features.count
    features.values[count] = value
    features.count = count + 1


@compiled
def push_scaled(features: Features, value: float, scale: int) -> None:
    """Adds a feature divided by `scale`, and kept from -1 to 1."""
    push(features, max(-1.0, min(value / scale, 1.0)))


@compiled
def push_flag(features: Features, flag: bool) -> None:
    push(features, 1.0 if flag else 0.0)


@inlined
def push_choice(features: Features, chosen: int, choices: int) -> None:
    """Adds a feature for each choice: 1 for the one that is chosen, if any is, and 0 for the rest."""
    first = features.count
    values = features.values[first:]
    for choice in range(choices):
        values[choice] = 0.0
    if 0 <= chosen < choices:
        values[chosen] = 1.0
    features.count = first + choices


@compiled
def push_zeros(features: Features, count: int) -> None:
    push_choice(features, -1, count)


@inlined
def describe(features: ActionFeatures, index: int, value: float) -> None:
    """Sets a feature of the row that is being written."""
    count = features.count
    features.indices[count], features.values[count] = index, value
    features.count = count + (value != 0)


@compiled
def describe_all(features: ActionFeatures, numbers: Features) -> None:
    """Sets the first features of the row to `numbers`."""
    for index in range(numbers.count):
        describe(features, index, numbers.values[index])


@inlined
def end_row(features: ActionFeatures) -> None:
    features.ends[features.rows] = features.count
    features.rows += 1


@inlined
def report(log: Log, kind: int, seat: int, a: int = 0, b: int = 0, c: int = 0) -> None:
    """Reports an event to everyone, with its first three values."""
    if log.listening:
        _append(log, kind, seat, a, b, c)


@compiled
def _append(log: Log, kind: int, seat: int, a: int, b: int, c: int) -> None:
    log.count = min(log.count + 1, MAX_EVENTS)
    event = log.events[log.count - 1]
    event.kind, event.audience, event.seat = kind, EVERYONE, seat
    for index in range(EVENT_VALUES):
        event.values[index] = 0
    event.values[0], event.values[1], event.values[2] = a, b, c


@inlined
def amend(log: Log, index: int, value: int) -> None:
    """Sets one value of the last event, for those that have more than three."""
    if log.listening:
        log.events[log.count - 1].values[index] = value


@inlined
def confide(log: Log, audience: int) -> None:
    """Shows the last event only to the seats whose bits are set."""
    if log.listening:
        log.events[log.count - 1].audience = audience


@compiled
def pay_by_points(outcome: Outcome, seats: int) -> None:
    """Sets each payoff to the share of the other seats that have fewer points, with a tie as half."""
    for seat in range(seats):
        halves = -1  # This cancels the tie that the loop finds between the seat and itself.
        for other in range(seats):
            lead = outcome.points[seat] - outcome.points[other]
            halves += (lead > 0) + (lead >= 0)
        outcome.payoffs[seat] = halves / (2 * (seats - 1))
