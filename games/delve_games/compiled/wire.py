"""Writes protobuf messages from compiled code, which is many times as fast as building them in Python.

    PLAYER = field_numbers(PlayerMessage)
    start = begin(wire, VIEW.players)
    put(wire, PLAYER.level, 3)
    end(wire, start)

A `wire` is a `Wire`, or any record with its two fields.
"""

from __future__ import annotations

from collections import namedtuple
from typing import Any

import numpy as np
from google.protobuf.message import Message

from delve_games.buffers import Wire
from delve_games.compiled.jit import compiled, inlined

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5


def field_numbers(message: type[Message]) -> Any:
    """Returns a message's field numbers as a named tuple, which compiled code reads as constants."""
    numbers = {field.name: field.number for field in message.DESCRIPTOR.fields}
    fields: Any = namedtuple(message.DESCRIPTOR.name, numbers, rename=True)  # type: ignore[misc]
    return fields(*numbers.values())


@inlined
def put_byte(wire: Wire, value: int) -> None:
    put_byte_if(wire, value, True)


@inlined
def put_byte_if(wire: Wire, value: int, is_wanted: bool) -> None:
    """Writes a byte if it is wanted, without a branch. A byte under 128 is also a whole repeated number."""
    length = wire.length
    wire.content[length] = value
    wire.length = length + is_wanted


@compiled
def put_item(wire: Wire, value: int) -> None:
    """Writes one number of a repeated field, between `begin` and `end`. It must not be negative."""
    while value > 0x7F:
        put_byte(wire, value & 0x7F | 0x80)
        value >>= 7
    put_byte(wire, value)


@compiled
def put(wire: Wire, field: int, value: int) -> None:
    """Writes a bool, enum or unsigned field, unless it is 0, which is what an absent field reads as."""
    length = wire.length
    put_present(wire, field, value)
    wire.length = wire.length if value else length


@compiled
def put_present(wire: Wire, field: int, value: int) -> None:
    """Writes an `optional` field, for which 0 is a value like any other."""
    put_item(wire, field << 3 | _VARINT)
    put_item(wire, value)


@compiled
def put_signed(wire: Wire, field: int, value: int) -> None:
    """Writes a `sint32` field."""
    put(wire, field, (value << 1) ^ (value >> 63))


@compiled
def put_float(wire: Wire, field: int, value: float) -> None:
    put_item(wire, field << 3 | _FIXED32)
    _put_fixed(wire, np.float32(value).view(np.int32), 4)  # type: ignore[arg-type]


@compiled
def put_double(wire: Wire, field: int, value: float) -> None:
    put_item(wire, field << 3 | _FIXED64)
    _put_fixed(wire, np.float64(value).view(np.int64), 8)  # type: ignore[arg-type]


@compiled
def _put_fixed(wire: Wire, bits: int, size: int) -> None:
    for index in range(size):
        put_byte(wire, bits >> (8 * index) & 0xFF)


@compiled
def begin(wire: Wire, field: int, width: int = 2) -> int:
    """Opens a field that holds a message, a string or repeated numbers. Returns what `end` needs.

    Its length is not known yet, so `width` bytes are kept for it. Protobuf allows such padding.
    """
    put_item(wire, field << 3 | _DELIMITED)
    wire.length += width
    return wire.length


@compiled
def end(wire: Wire, start: int, width: int = 2) -> None:
    length = wire.length - start
    for index in range(width):
        continues = 0x80 if index < width - 1 else 0
        wire.content[start - width + index] = length >> (7 * index) & 0x7F | continues
