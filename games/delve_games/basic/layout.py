"""A list of the numbers in a state, from which the default view and the default features are written."""

from __future__ import annotations

import typing
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from delve_games.buffers import MAX_FEATURES, MAX_MESSAGE_BYTES, MAX_SEATS, Position
from delve_games.errors import InputError
from delve_games.records import Array, Bool, Byte, Int8, Int16, Int32, Int64, Record

MAX_NUMBERS = 1024
MAX_CHOICES = 16
"""A number with a range this long, or shorter, has a feature for each value."""
_MAX_JSON_BYTES = MAX_MESSAGE_BYTES - 8
_GAP = "\0"


@dataclass(frozen=True)
class Bits:
    """The note that makes a field a bitboard of `count` places: `Annotated[Int64, Bits(49)]`."""

    count: int


class Kind(IntEnum):
    """The ways in which a number is shown, and turned into features."""

    FLAG = 0
    BITS = 1
    CHOICE = 2
    BOUNDED = 3
    UNBOUNDED = 4


class Number(Record):
    """One number of a state: where it is, and what it may hold."""

    low: Int64
    high: Int64
    offset: Int32
    stride: Int32  # In a field with an item for each seat, the size of an item. In any other, 0.
    features: Int16
    text_end: Int16  # Where the JSON that comes before it ends in `Config.text`.
    seat: Int8  # The index of that item.
    width: Int8  # In bytes.
    kind: Int8
    is_signed: Bool


class Config(Record):
    """The constant record of a `BasicGame`. Rules read its first two fields, and those of a subclass."""

    seats: Int64
    rules_version: Int64
    most_seats: Int64
    number_count: Int64
    text_length: Int64
    numbers: Annotated[Array[Number], MAX_NUMBERS]
    text: Annotated[Array[Byte], MAX_MESSAGE_BYTES]  # The state as JSON, with the numbers left out.


class Leaf(NamedTuple):
    """A number as the state's class declares it."""

    path: tuple[str | int, ...]
    offset: int
    dtype: np.dtype[Any]
    kind: Kind
    values: range
    """The values that it may have, or for a bitboard the places."""

    @property
    def name(self) -> str:
        return _name(self.path)

    @property
    def feature_names(self) -> list[str]:
        if self.path == ("mover",):
            return []  # It is given relative to the viewer instead.
        if self.kind in (Kind.BITS, Kind.CHOICE):
            return [f"{self.name}={value}" for value in self.values]
        return [self.name]

    @property
    def longest_text(self) -> int:
        if self.kind == Kind.BITS:
            return len(str(list(self.values)))
        return len("false") if self.kind == Kind.FLAG else 1 + len(str(np.iinfo(self.dtype).max))


class Layout:
    """The numbers of one kind of state, in order, with the JSON that goes between them."""

    def __init__(self, state: type[Position], by_seat: Collection[str], most_seats: int) -> None:
        """Raises InputError if the defaults cannot describe this state."""
        self._state, self._by_seat, self._most_seats = state, by_seat, most_seats
        for name in by_seat:
            if name not in (state.dtype.names or ()) or state.dtype[name].shape[:1] != (most_seats,):
                raise InputError(
                    f"by_seat names {name!r}, so {state.__name__} needs such an Array of {most_seats}."
                )
        parts = list(_parts(state, state.dtype, (), 0))
        self.leaves = [part for part in parts if isinstance(part, Leaf)]
        self._text = "".join(part if isinstance(part, str) else _GAP for part in parts).encode()
        seats = range(most_seats)
        self.feature_names = [
            *(f"seat={seat}" for seat in seats),
            *(f"mover={seat}" for seat in seats),
            *(name for leaf in self.leaves for name in leaf.feature_names),
        ]
        longest = len(self._text) + sum(leaf.longest_text for leaf in self.leaves)
        for count, limit, what in (
            (len(self.leaves), MAX_NUMBERS, "numbers"),
            (len(self.feature_names), MAX_FEATURES - MAX_SEATS, "features"),
            (longest, _MAX_JSON_BYTES, "bytes of JSON"),
        ):
            if count > limit:
                raise InputError(
                    f"{state.__name__} comes to {count:,} {what}, and the limit is {limit:,}. "
                    "Use fewer fields, smaller types or bitboards."
                )

    def describe_in(self, config: Config) -> None:
        """Fills the fields of a config that the default functions read."""
        pieces = self._text.split(_GAP.encode())
        text, end = b"".join(pieces), 0
        config.most_seats, config.number_count = self._most_seats, len(self.leaves)
        config.text_length, config.text[: len(text)] = len(text), np.frombuffer(text, np.uint8)
        for number, leaf, before in zip(config.numbers, self.leaves, pieces, strict=False):
            number.text_end = end = end + len(before)
            number.offset, number.width, number.kind = leaf.offset, leaf.dtype.itemsize, leaf.kind
            number.low, number.high = leaf.values[0], leaf.values[-1]
            number.features, number.is_signed = len(leaf.feature_names), leaf.dtype.kind == "i"
            if leaf.path[0] in self._by_seat:
                number.seat = int(leaf.path[1])
                number.stride = self._state.dtype[str(leaf.path[0])].itemsize // self._most_seats


def _name(path: tuple[str | int, ...]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]


def _parts(hint: Any, dtype: np.dtype[Any], path: tuple[str | int, ...], offset: int) -> Iterator[Leaf | str]:
    """Yields a field as JSON, with a leaf in the place of each number."""
    if dtype.shape:
        item = np.dtype((dtype.base, dtype.shape[1:]))
        array = typing.get_args(hint)[0] if typing.get_origin(hint) is Annotated else hint
        for index in range(dtype.shape[0]):
            yield "," if index else "["
            yield from _parts(typing.get_args(array)[0], item, (*path, index), offset + index * item.itemsize)
        yield "]"
    elif dtype.fields:
        hints = typing.get_type_hints(hint, include_extras=True)
        for index, (name, (field, start, *_)) in enumerate(dtype.fields.items()):
            yield f'{"," if index else "{"}"{name}":'
            yield from _parts(hints[name], field, (*path, name), offset + start)
        yield "}"
    else:
        yield Leaf(path, offset, dtype, *_kind_and_values(hint.__metadata__[-1], dtype, _name(path)))


def _kind_and_values(note: object, dtype: np.dtype[Any], name: str) -> tuple[Kind, range]:
    if dtype.kind == "b":
        return Kind.FLAG, range(2)
    if dtype.kind not in "iu":
        raise InputError(f"The default view holds no fractions, such as the state's {name}. Use an Int32.")
    if isinstance(note, Bits) or dtype == np.uint64:
        count = note.count if isinstance(note, Bits) else 64
        if not 0 < count <= 8 * dtype.itemsize:
            raise InputError(f"The state's {name} can hold 1 to {8 * dtype.itemsize} bits, not {count}.")
        return Kind.BITS, range(count)
    limits = np.iinfo(dtype)
    if not isinstance(note, range):
        return Kind.UNBOUNDED, range(limits.min, limits.max + 1)
    if note.step != 1 or not limits.min <= note.start < note.stop <= limits.max + 1:
        raise InputError(f"The range of the state's {name} must rise by 1, and fit in an {dtype.name}.")
    return (Kind.CHOICE if note.stop - note.start <= MAX_CHOICES else Kind.BOUNDED), note
