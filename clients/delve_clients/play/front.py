"""How a person is spoken to: on a full screen, or in plain lines."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from delve_clients.drawing.board import Choice
from delve_clients.play.sitting import Sitting
from delve_clients.play.telling import Decision, Telling
from delve_games.game import Line

T = TypeVar("T")
SLOW_SECONDS = 6
"""A wait that lasts this long is explained."""
WHY_SLOW = "The first time on a machine, the rules and the bots are compiled. That can take a few minutes."


class LeftError(Exception):
    """The person has gone."""


class Command(enum.Enum):
    """Each has a key."""

    HINT = "h"
    RULES = "?"
    BOARD = "b"
    LOG = "l"
    RESIGN = "r"
    QUIT = "q"

    @property
    def word(self) -> str:
        return self.name.lower()


def commands_at(sitting: Sitting, *, is_choosing: bool) -> list[Command]:
    closed = {Command.HINT} if not is_choosing or sitting.table.rated else set()
    closed |= {Command.BOARD, Command.LOG} if not sitting.telling else set()
    closed |= {Command.RESIGN} if sitting.seat is None else set()
    return [command for command in Command if command not in closed]


class Item(NamedTuple):
    text: str
    note: str = ""


@dataclass(frozen=True)
class Menu:
    question: str
    items: Sequence[Item]
    default: int = 0
    back: int | None = None
    """What the Escape key answers."""
    intro: Sequence[Line] = ()
    chart: Sequence[float] = ()
    """Chances, to draw after the intro's first line."""
    marks: Sequence[int] = ()
    """Places in the chart, to number from 1."""
    over: Telling | None = None
    """A board to keep in sight."""


class Front(Protocol):
    """Any of these raises LeftError if the person goes."""

    def menu(self, menu: Menu) -> int:
        """Returns the place of an item."""

    def conclude(self, result: Menu) -> None:
        """Gives a result. Its one item is asked for only if going on would hide it."""

    def ask(self, question: str, default: str = "") -> str:
        """Returns a line of text."""

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        """Does some work, and says so if it takes a while."""

    def note(self, text: str) -> None:
        """Tells something that needs no answer."""

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        """Shows a page."""

    def survey(self, telling: Telling) -> None:
        """Shows the whole position."""

    def attend(self, sitting: Sitting, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        """Shows the match for so long, or with no seconds until there is news, or before it `waiting`."""

    def choose(self, sitting: Sitting, decision: Decision) -> Choice | Command | None:
        """Returns None if there is news first."""
