"""Connect Four in plain Python: delve match --game ./examples/plain_connect_four"""

from dataclasses import dataclass, field
from random import Random

from delve_games import PlainGame, View

COLUMNS, ROWS = 7, 6
DISCS, EMPTY = "XO", "."


@dataclass
class State:
    """A position. Each column is a string of its discs, from the bottom up."""

    columns: list[str] = field(default_factory=lambda: [""] * COLUMNS)
    mover: int | None = 0
    winner: int | None = None


class ConnectFour(PlainGame):
    """Drop discs into a grid in turn. The first with four in a line wins."""

    title = "Connect Four"
    has_secrets = False
    action_count = COLUMNS

    def setup(self, rng: Random) -> State:
        return State()

    def mover(self, state: State) -> int | None:
        return state.mover

    def legal_actions(self, state: State) -> list[int]:
        return [column for column, discs in enumerate(state.columns) if len(discs) < ROWS]

    def apply(self, state: State, action: int, rng: Random) -> State:
        assert state.mover is not None
        columns = state.columns.copy()
        columns[action] += DISCS[state.mover]
        if tops_a_line(columns, action):
            return State(columns, mover=None, winner=state.mover)
        is_full = sum(map(len, columns)) == COLUMNS * ROWS
        return State(columns, mover=None if is_full else 1 - state.mover)

    def copy(self, state: State) -> State:
        return state  # `apply` never changes one.

    def points(self, state: State) -> list[int]:
        return [int(seat == state.winner) for seat in range(self.seats)]

    def view(self, state: State, seat: int | None) -> View:
        rows = zip(*[discs.ljust(ROWS, EMPTY)[::-1] for discs in state.columns], strict=True)
        return View("\n".join([*map(" ".join, rows), "1 2 3 4 5 6 7"]), {"columns": state.columns})

    def label(self, state: State, action: int) -> str:
        return f"column {action + 1}"


def tops_a_line(columns: list[str], column: int) -> bool:
    """Whether the top disc of a column is in a line of four."""
    row, disc = len(columns[column]) - 1, columns[column][-1]
    for right, up in ((0, 1), (1, 0), (1, 1), (1, -1)):
        length = 1
        for sign in (1, -1):
            x, y = column + sign * right, row + sign * up
            while 0 <= x < COLUMNS and 0 <= y < len(columns[x]) and columns[x][y] == disc:
                length, x, y = length + 1, x + sign * right, y + sign * up
        if length >= 4:
            return True
    return False
