"""The interface of the two front ends: the full screen, and plain lines."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from delve_clients.drawing.board import Choice, Mark
from delve_clients.play.decision import Decision
from delve_clients.play.rpc import RpcClient
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Transcript
from delve_games.errors import DelveError
from delve_games.game import Line

T = TypeVar("T")
SLOW_SECONDS = 6
"""A wait that lasts this long is explained."""
WHY_SLOW = "The first time on a machine, the rules and the bots are compiled. That can take a few minutes."
LOST = "The connection is lost. Trying again ..."


class QuitError(Exception):
    """The person has quit, or their input has ended."""


class Command(enum.Enum):
    """A command that a person can give during a match. Its value is its key."""

    HINT = "h"
    UNDO = "u"
    RULES = "?"
    BOARD = "b"
    LOG = "l"
    RESIGN = "r"
    QUIT = "q"

    @property
    def word(self) -> str:
        return self.name.lower()


def commands_for(client: TableClient, *, is_choosing: bool) -> list[Command]:
    """Returns the commands to list. Undo is obeyed even if it is not listed, to say why nothing happens."""
    offered = {
        Command.HINT: is_choosing and client.guide.game.can_search and not client.table.rated,
        Command.UNDO: client.can_take_back,
        Command.BOARD: client.transcript is not None,
        Command.LOG: client.transcript is not None,
        Command.RESIGN: client.is_playing,
    }
    return [command for command in Command if offered.get(command, True)]


def out_notice(client: TableClient) -> str:
    """Returns what to tell a person who has left a match that goes on, or nothing for anyone else."""
    if client.transcript and client.seat in client.transcript.out and not client.result:
        why = client.transcript.out[client.seat].lower()
        return f"You are out ({why}). The server plays your seat to the end."
    return ""


class Item(NamedTuple):
    """One row of a menu or of a list of choices."""

    text: str
    note: str = ""
    value: str = ""
    """Shown at the right edge."""
    warning: str = ""
    """A choice's risk, or what is wrong with a setting. It is shown before the note."""


@dataclass(frozen=True)
class Menu:
    """A question, the items that answer it, and what is shown with them."""

    question: str
    items: Sequence[Item]
    default: int = 0
    back: int | None = None
    """The index of the item that Escape picks."""
    intro: Sequence[Line] = ()
    chart: Sequence[float] = ()
    """Chances, to draw after the intro's first line."""
    chart_marks: Sequence[int] = ()
    """Indexes in the chart to mark, numbered from 1."""
    over: Transcript | None = None
    """A match whose board stays on the screen above the menu."""
    board_marks: Sequence[Mark] = ()
    news: Callable[[], str] = str
    """Returns a message that may change while the menu is open."""


class FrontEnd(Protocol):
    """A front end: everything that shows or asks. Any method raises QuitError if the person quits."""

    rpc: RpcClient
    """The connection in use, whose loss is shown on every screen."""

    def menu(self, menu: Menu) -> int:
        """Returns the index of the item that the person picks."""

    def show_result(self, result: Menu) -> None:
        """Shows a match's result. If the next screen would hide it, waits until its one item is picked."""

    def ask(self, question: str, default: str = "", *, refused: str = "") -> str:
        """Returns a line of text. `refused` is an earlier answer, for the person to correct."""

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        """Does some work, and says so if it takes a while."""

    def note(self, text: str) -> None:
        """Shows a message that needs no answer."""

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        """Shows a page."""

    def show_board(self, transcript: Transcript) -> None:
        """Shows the whole position."""

    def show_match(self, client: TableClient, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        """Shows the match for `seconds`, or if 0 until an update. Before it starts, shows `waiting`."""

    def choose(self, client: TableClient, decision: Decision) -> Choice | Command | None:
        """Asks for a move or a command. Returns None if an update arrives first."""


def attempt(ui: FrontEnd, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T | None:
    """Like `FrontEnd.wait`, but a DelveError is shown to the person, and then the result is None."""
    try:
        return ui.wait(doing, work, may_compile=may_compile)
    except DelveError as error:
        ui.note(str(error))
        return None
