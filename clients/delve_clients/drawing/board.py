"""The interface between `delve play` and a game's drawing code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from delve_games.game import Configuration

Point = tuple[int, int]
RISK, OUT, PLAYED, BETTER = "!", "×", "✗", "★"
MARK_STYLES = {PLAYED: "bold reverse red", BETTER: "bold reverse green"}


@dataclass(frozen=True)
class Choice:
    """A legal action as a person is offered it, or a pair of actions that are chosen as one."""

    action: int
    text: str
    note: str
    risk: str
    details: Sequence[Any]
    """The game's message for each action."""
    square: Point | None = None
    """Where it can be picked on the map."""
    second_action: int | None = None


class Mark(NamedTuple):
    """An action to point out on the board: the one that was PLAYED, or a BETTER one."""

    sign: str
    details: Any


class Scene(NamedTuple):
    """Everything that a board is drawn from."""

    view: Any
    events: Sequence[Any] = ()
    """Every event so far, as the game's messages."""
    out: Mapping[int, str] = MappingProxyType({})
    """Why each seat that has left the match did so."""
    squares: Sequence[Choice] = ()
    """The choices that can be picked on the map."""
    focus: Choice | None = None
    """The choice that the person is looking at."""
    marks: Sequence[Mark] = ()


def gauge(share: float, cells: int, style: str) -> Text:
    """Returns a bar of `cells` characters, which is empty or full only if `share` is exactly 0 or 1."""
    filled = round(share * cells) if share in (0, 1) else min(max(round(share * cells), 1), cells - 1)
    return Text.assemble(("■" * filled, style), ("□" * (cells - filled), "dim"))


class Board:
    """A renderer of one match for one seat, or for a spectator (None). This base class shows nothing."""

    lends_spare_rows = False
    """Whether the list of choices takes the rows that the picture leaves, rather than the log."""

    def __init__(self, configuration: Configuration, names: Sequence[str], seat: int | None) -> None:
        self.configuration, self.names, self.seat = configuration, names, seat

    def pause(self, event: Any) -> float:
        """Returns how long to show an event, where a usual move is 1."""
        return 1.0

    def advance(self, view: Any, event: Any) -> Any:
        """Returns what to show after an event, while more events come before the server's next view."""
        return view

    def headline(self, view: Any) -> Text:
        """Says how far the match has gone, in up to 56 columns."""
        return Text()

    def picture(self, scene: Scene, width: int, height: int) -> RenderableType:
        """Draws the position in at most this room."""
        return Group()

    def in_full(self, scene: Scene) -> RenderableType:
        """Draws everything that the seat can see, at any length."""
        return Text("\n".join(self.sentences(scene.view, in_full=True)))

    def sentences(self, view: Any, *, in_full: bool = False) -> list[str]:
        """Describes the position in words, for plain mode."""
        return []

    def square_of(self, details: Any) -> Point | None:
        """Returns where an action can be picked on the map, if it can."""
        return None
