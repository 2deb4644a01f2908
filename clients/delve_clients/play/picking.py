"""How keys move through a list, and over the squares of a map."""

from __future__ import annotations

from collections.abc import Sequence

from delve_clients.drawing.board import Choice, Point
from delve_clients.play import keyboard as keys
from delve_clients.play.decision import Decision

_DIRECTIONS = {keys.UP: (0, -1), keys.DOWN: (0, 1), keys.LEFT: (-1, 0), keys.RIGHT: (1, 0)}
_PAGE = 10


class Picker:
    """A cursor in a list. Arrows or a number mark a row, and Enter takes it."""

    def __init__(self, count: int, at: int = 0) -> None:
        self.count, self.at = count, at
        self.had_wrong_key = False
        """Set by a wrong key. The next Enter is ignored, since the marked row was probably not meant."""
        self._typed = ""

    def press(self, key: str) -> bool:
        """Returns whether the marked row is taken."""
        had_wrong_key, typed, self.had_wrong_key, self._typed = self.had_wrong_key, self._typed, False, ""
        steps = {keys.UP: -1, keys.DOWN: 1, keys.TAB: 1}
        numbers = [str(number + 1) for number in range(self.count)]
        if key == keys.ENTER:
            return not had_wrong_key
        if key in steps:
            self.at = (self.at + steps[key]) % self.count
        elif key in (keys.PAGE_UP, keys.PAGE_DOWN):
            self.at = min(max(self.at + (_PAGE if key == keys.PAGE_DOWN else -_PAGE), 0), self.count - 1)
        elif number := next((text for text in (typed + key, key) if text in numbers), None):
            self.at, self._typed = numbers.index(number), number
        else:
            self.had_wrong_key = key not in (keys.SPACE, keys.ESCAPE, keys.BACKSPACE, keys.LEFT, keys.RIGHT)
        return False


class ChoicePicker:
    """A cursor over a decision's listed choices and its squares. A last row leads to the map, if any."""

    def __init__(self, decision: Decision) -> None:
        self.decision, self._best = decision, decision.best
        at = decision.listed.index(decision.best) if decision.best else 0
        self.rows = Picker(len(decision.listed) + (1 if decision.squares else 0), at)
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
            if key in _DIRECTIONS:
                self.on_map = next_square(squares, self.on_map, _DIRECTIONS[key])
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


def next_square(choices: Sequence[Choice], start: Choice, direction: Point) -> Choice:
    """Returns the nearest in that direction, or `start` if there is none."""

    def offset(choice: Choice) -> Point:
        assert choice.square
        assert start.square
        dx, dy = choice.square[0] - start.square[0], choice.square[1] - start.square[1]
        return dx * direction[0] + dy * direction[1], abs(dx * direction[1] + dy * direction[0])

    ahead = [choice for choice in choices if offset(choice)[0] > 0]
    return min(ahead, key=lambda choice: offset(choice)[0] + 2 * offset(choice)[1], default=start)
