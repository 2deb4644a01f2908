"""How keys move through a list, and over the squares of a map."""

from __future__ import annotations

from collections.abc import Sequence

from delve_clients.drawing.board import Choice, Point
from delve_clients.play import keyboard as keys
from delve_clients.play.telling import Decision

_WAYS = {keys.UP: (0, -1), keys.DOWN: (0, 1), keys.LEFT: (-1, 0), keys.RIGHT: (1, 0)}


class Picker:
    """Arrows or a number mark a row, and Enter takes it."""

    def __init__(self, count: int, at: int = 0) -> None:
        self.count, self.at = count, at
        self.is_confused = False
        """After a wrong key, Enter asks again: whoever typed it did not mean the marked row."""
        self._typed = ""

    def press(self, key: str) -> bool:
        """Returns whether the marked row is taken."""
        was_confused, typed, self.is_confused, self._typed = self.is_confused, self._typed, False, ""
        steps = {keys.UP: -1, keys.DOWN: 1, keys.TAB: 1}
        numbers = [str(number + 1) for number in range(self.count)]
        if key == keys.ENTER:
            return not was_confused
        if key in steps:
            self.at = (self.at + steps[key]) % self.count
        elif number := next((text for text in (typed + key, key) if text in numbers), None):
            self.at, self._typed = numbers.index(number), number
        else:
            self.is_confused = key not in (" ", keys.ESCAPE, keys.BACKSPACE, keys.LEFT, keys.RIGHT)
        return False


class ChoicePicker:
    """The listed choices, and after them a row that leads to the map, if any choice has a square."""

    def __init__(self, decision: Decision) -> None:
        self.decision, self._best = decision, decision.best
        at = decision.listed.index(decision.best) if decision.best else 0
        self.rows = Picker(len(decision.listed) + bool(decision.squares), at)
        self.on_map: Choice | None = None

    def is_for(self, decision: Decision) -> bool:
        return decision is self.decision and decision.best is self._best

    @property
    def focus(self) -> Choice | None:
        return self.on_map or next(iter(self.decision.listed[self.rows.at :]), None)

    def press(self, key: str) -> Choice | None:
        """Returns a choice once it is taken."""
        squares = self.decision.squares
        if self.on_map:
            if key == keys.ENTER:
                return self.on_map
            if key in _WAYS:
                self.on_map = next_square(squares, self.on_map, _WAYS[key])
            elif key == keys.TAB:
                self.on_map = squares[(squares.index(self.on_map) + 1) % len(squares)]
            else:
                self.on_map = None
                self.rows.press(key)
        elif squares and key in (keys.LEFT, keys.RIGHT):
            self.on_map = self.focus if self.focus in squares else squares[0]
        elif self.rows.press(key):
            if self.focus:
                return self.focus
            self.on_map = squares[0]
        return None


def next_square(choices: Sequence[Choice], start: Choice, way: Point) -> Choice:
    """Returns the nearest in that direction, or `start` if there is none."""

    def offset(choice: Choice) -> Point:
        assert choice.square
        assert start.square
        dx, dy = choice.square[0] - start.square[0], choice.square[1] - start.square[1]
        return dx * way[0] + dy * way[1], abs(dx * way[1] + dy * way[0])

    ahead = [choice for choice in choices if offset(choice)[0] > 0]
    return min(ahead, key=lambda choice: offset(choice)[0] + 2 * offset(choice)[1], default=start)
