"""Connect Four's state."""

from typing import Annotated

from delve_games.basic import Bits
from delve_games.buffers import Position
from delve_games.records import Array, Int64

COLUMNS, ROWS = 7, 6
HEIGHT = ROWS + 1  # An empty place tops each column, so that no line runs on into the next.
Bitboard = Annotated[Int64, Bits(COLUMNS * HEIGHT)]  # A place's bit is column * HEIGHT + row, from below.


class State(Position):
    """A position. The last two fields follow from the discs, and help both the rules and a network."""

    discs: Annotated[Array[Bitboard], 2]
    threats: Annotated[Array[Bitboard], 2]  # The empty places where a seat's disc would win.
    playable: Bitboard  # The lowest empty place of each column.
