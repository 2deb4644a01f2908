from __future__ import annotations

from enum import IntEnum
from typing import Annotated

from delve_games.buffers import Position
from delve_games.records import Array, Bool, Int8, Int16, Record

MAX_SEATS = 3
HIDDEN = 0
FOLD, STAY = range(2)
FOLD_POINTS = 1


class Happened(IntEnum):
    ROLL = 1
    FOLD = 2
    STAY = 3
    SHOW = 4
    WIN = 5


class Player(Record):
    points: Int16
    die: Int8  # HIDDEN in the observation of anyone else.
    stayed: Bool


class State(Position):
    players: Annotated[Array[Player], MAX_SEATS]


class Config(Record):
    seats: Int8
    hands: Int8
    faces: Int8
    prize: Int8
