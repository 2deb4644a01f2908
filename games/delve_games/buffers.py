"""The records that pass between any game's rules and the code that runs them."""

from __future__ import annotations

from typing import Annotated

from delve_games.records import Array, Bool, Byte, Float32, Float64, Int8, Int16, Int32, Int64, Record, Word

MAX_SEATS = 8
MAX_LEGAL = 1024
MAX_FEATURES = 4096
MAX_ACTION_FEATURES = 8192
FEATURES_OF_AN_ACTION = 40
"""The most that may differ from 0 for one action."""
MAX_EVENTS = 1024
"""The most that one action can report."""
EVENT_VALUES = 24
MAX_MESSAGE_BYTES = (1 << 14) - 1
"""The longest view or action message, whose length must fit two bytes on the wire."""
STREAMS = 8

NOBODY = -1
"""The mover of a finished game."""
SPECTATOR = MAX_SEATS
"""The viewer who has no seat. It takes a seat's place in `observe`, and has a bit in an event's audience."""
EVERYONE = (1 << (SPECTATOR + 1)) - 1


class Position(Record):
    """The fields that every game's state begins with."""

    turn: Int32  # Rises when a turn ends. A turn may take several decisions.
    mover: Int8  # The seat that must act, or NOBODY.


class Rng(Record):
    """Independent streams of random numbers. A game gives one to each deck, and one to the dice."""

    streams: Annotated[Array[Word], STREAMS]


class Legal(Record):
    """The mover's legal actions."""

    count: Int64
    actions: Annotated[Array[Int16], MAX_LEGAL]


class Outcome(Record):
    """Each seat's result in a game, final or estimated."""

    payoffs: Annotated[Array[Float64], MAX_SEATS]  # 0 to 1.
    points: Annotated[Array[Int64], MAX_SEATS]  # The game's own, for people to read.


class Features(Record):
    """An observation as numbers for a learned model, each from about -1 to 1."""

    count: Int64
    values: Annotated[Array[Float32], MAX_FEATURES]


class ActionFeatures(Record):
    """A decision as numbers for a policy network, in rows: first what its actions share, then each action.

    Only the features that differ from 0 are listed, each with its index.
    """

    rows: Int64  # Finished.
    count: Int64
    ends: Annotated[Array[Int64], MAX_LEGAL + 1]  # Where each row's part of the next two ends.
    indices: Annotated[Array[Int32], MAX_FEATURES + MAX_LEGAL * FEATURES_OF_AN_ACTION]
    values: Annotated[Array[Float32], MAX_FEATURES + MAX_LEGAL * FEATURES_OF_AN_ACTION]


class Priors(Record):
    """A policy's probability for each legal action, in their order."""

    values: Annotated[Array[Float32], MAX_LEGAL]


class Event(Record):
    """Something that happened. The game says what its kinds and values mean."""

    kind: Int16
    audience: Int16  # A bit for each seat that may see it, and one for SPECTATOR.
    seat: Int16
    values: Annotated[Array[Int16], EVENT_VALUES]


class Log(Record):
    """The events that an action reports. While it is not `listening`, they cost nothing."""

    listening: Bool
    count: Int64
    events: Annotated[Array[Event], MAX_EVENTS]


class Wire(Record):
    """A protobuf message that is being written."""

    length: Int64
    content: Annotated[Array[Byte], MAX_MESSAGE_BYTES]
