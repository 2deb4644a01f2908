"""Connect Four's actions and its board."""

from types import ModuleType

from delve_games.basic import BasicGame

from .state import COLUMNS, HEIGHT, ROWS, State

COLOURS = {".": "white", "X": "crimson", "O": "gold"}


class ConnectFour(BasicGame):
    """Drop discs into a grid in turn. The first with four in a line wins."""

    name, title = "connect_four", "Connect Four"
    state_type = State
    by_seat = ("discs", "threats")
    actions = tuple(f"column {column + 1}" for column in range(COLUMNS))

    def rules(self) -> ModuleType:
        from . import rules  # Only now, so that listing the games does not load Numba.

        return rules

    def text(self, state: State, seat: int | None) -> str:
        board = "\n".join(map(" ".join, [*rows_of(state), "1234567"]))
        return board if seat is None else f"{board}\nYou play {'XO'[seat]}."

    def picture(self, state: State, seat: int | None) -> str:
        caption = "Red moves first" if seat is None else f"You play {('red', 'yellow')[seat]}"
        rows, shapes = rows_of(state), f'<text x="0.1" y="6.4" font-size="0.35">{caption}</text>'
        for x in range(COLUMNS):
            shapes += f'<rect data-action="{x}" x="{x}" width="1" height="{ROWS}" fill="royalblue"/>'
            for y, row in enumerate(rows):
                shapes += f'<circle cx="{x}.5" cy="{y}.5" r="0.4" fill="{COLOURS[row[x]]}"/>'
        return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {COLUMNS} {ROWS}.6">{shapes}</svg>'


def rows_of(state: State) -> list[str]:
    first, second = state.discs.tolist()
    marks = "".join(
        "X" if first >> at & 1 else "O" if second >> at & 1 else "." for at in range(COLUMNS * HEIGHT)
    )
    return [marks[row::HEIGHT] for row in reversed(range(ROWS))]
