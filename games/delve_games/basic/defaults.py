"""The compiled functions that a `BasicGame` may leave out. They know a state only from the config's list."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from delve_arena.v1 import generic_pb2 as pb
from delve_games.basic.bit_features import push_bits
from delve_games.basic.layout import Config, Kind, Number
from delve_games.buffers import Features, Legal, Outcome, Position, Rng, Wire
from delve_games.compiled.jit import compiled, inlined
from delve_games.compiled.reports import push, push_choice
from delve_games.compiled.rng import below
from delve_games.compiled.wire import begin, end, field_numbers, put, put_byte, put_byte_if
from delve_games.records import Array, Int64, Record

HALF_WAY = 4
"""The value of a number with no range whose feature is a half."""
_VIEW, _ACTION = field_numbers(pb.GenericView), field_numbers(pb.GenericAction)
_TRUE, _FALSE = (np.frombuffer(word, np.uint8) for word in (b"true", b"false"))
_MOVER = Position.dtype.fields["mover"][1]  # type: ignore[index]


class StateWords(Record):
    """Any game's state, as little-endian words. Only those that the config lists may be read."""

    content: Annotated[Array[Int64], 1 << 13]


def prepare(config: Config) -> None:
    """Nothing is derived from the components."""


def observe(state: StateWords, config: Config, seat: int) -> None:
    """Nothing is secret."""


def sample(state: StateWords, config: Config, seat: int, rng: Rng) -> None:
    """No blank is left to fill."""


def estimate(state: StateWords, config: Config, result: Outcome) -> None:
    """The game is even until it ends."""
    for seat in range(config.seats):
        result.payoffs[seat], result.points[seat] = 0.5, 0


def playout_action(state: StateWords, config: Config, legal: Legal, rng: Rng) -> int:
    return legal.actions[below(rng, 0, legal.count)]


@inlined
def _bytes_from(state: StateWords, offset: int) -> int:
    """Returns the rest of the word at this offset. That holds a whole field, since fields are aligned."""
    return state.content[offset >> 3] >> 8 * (offset & 7)


@inlined
def _read(state: StateWords, number: Number, offset: int) -> int:
    unused = 64 - 8 * number.width
    value = _bytes_from(state, offset) << unused >> unused
    return value if number.is_signed or not unused else value & (1 << 8 * number.width) - 1


def features(state: StateWords, config: Config, seat: int, numbers: Features) -> None:
    """Gives the viewer, the mover and each number. The mover and `by_seat` fields count from the viewer."""
    mover, seats, viewer = _bytes_from(state, _MOVER) & 0xFF, config.seats, seat % config.seats
    push_choice(numbers, seat, config.most_seats)
    push_choice(numbers, _around(mover + seats - viewer, seats) if mover < seats else -1, config.most_seats)
    for number in config.numbers[: config.number_count]:
        shift = _around(number.seat + viewer, seats) - number.seat if number.seat < seats else 0
        offset = number.offset + shift * number.stride
        if number.kind == Kind.BITS:
            push_bits(numbers, _bytes_from(state, offset), number.features)
        else:
            _push_number(numbers, number, _read(state, number, offset))


@inlined
def _around(place: int, seats: int) -> int:
    """Returns `place % seats` for a place below twice `seats`, without the cost of a division."""
    return place - seats if place >= seats else place


@inlined
def _push_number(numbers: Features, number: Number, value: int) -> None:
    if number.kind == Kind.CHOICE:
        push_choice(numbers, value - number.low, number.features)
    elif number.kind != Kind.UNBOUNDED:
        push(numbers, max(0.0, min((value - number.low) / (number.high - number.low), 1.0)))
    elif number.features:
        push(numbers, value / (abs(float(value)) + HALF_WAY))


def write_view(state: StateWords, config: Config, seat: int, wire: Wire) -> None:
    """Writes the state as JSON. A bitboard becomes the list of its places that are set."""
    start, written = begin(wire, _VIEW.json), 0
    for number in config.numbers[: config.number_count]:
        for index in range(written, number.text_end):
            put_byte(wire, config.text[index])
        written, value = int(number.text_end), _read(state, number, number.offset)
        if number.kind == Kind.BITS:
            _put_places(wire, value, number.high + 1)
        elif number.kind == Kind.FLAG:
            for letter in _TRUE if value else _FALSE:
                put_byte(wire, letter)
        else:
            _put_decimal(wire, value)
    for index in range(written, config.text_length):
        put_byte(wire, config.text[index])
    end(wire, start)


@compiled
def _put_places(wire: Wire, bits: int, count: int) -> None:
    put_byte(wire, ord("["))
    first = wire.length
    for place in range(count):
        if bits >> place & 1:
            put_byte_if(wire, ord(","), wire.length > first)
            _put_decimal(wire, place)
    put_byte(wire, ord("]"))


@compiled
def _put_decimal(wire: Wire, value: int) -> None:
    put_byte_if(wire, ord("-"), value < 0)
    size, unit, ten = np.uint64(abs(value)), np.uint64(1), np.uint64(10)
    while size // unit >= ten:
        unit *= ten
    while unit:
        put_byte(wire, ord("0") + int(np.int64(size // unit % ten)))
        unit //= ten


def write_action(state: StateWords, config: Config, action: int, wire: Wire) -> None:
    put(wire, _ACTION.action, action)
