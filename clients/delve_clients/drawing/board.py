"""The interface between `delve play` and a game's drawing code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from delve_games.game import Configuration, Line

Point = tuple[int, int]


class Offer(NamedTuple):
    """A legal action, as the server gives it."""

    action: int
    label: str
    details: Any


@dataclass(frozen=True)
class Choice:
    """A legal action, as a person is offered it."""

    action: int
    text: str
    note: str = ""
    details: Any = None
    square: Point | None = None
    """Where it can be picked on the map."""
    is_listed: bool = True
    """A choice that is not listed is picked by its square."""


class Scene(NamedTuple):
    """Everything that a board is drawn from."""

    view: Any
    events: Sequence[Any] = ()
    """Every event so far, as the game's messages."""
    choices: Sequence[Choice] = ()
    focus: Choice | None = None
    """The choice that the person is looking at."""


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def gauge(share: float, cells: int, style: str) -> Text:
    """Returns a bar of `cells` characters, which is empty or full only if `share` is exactly 0 or 1."""
    filled = round(share * cells) if share in (0, 1) else min(max(round(share * cells), 1), cells - 1)
    return Text.assemble(("■" * filled, style), ("□" * (cells - filled), "dim"))


class Board:
    """A renderer of one match for one seat, or for a spectator (None). This base class shows only text."""

    def __init__(self, configuration: Configuration, names: Sequence[str], seat: int | None) -> None:
        self.configuration, self.names, self.seat = configuration, names, seat

    def line(self, event: Any, text: str) -> Line:
        """Returns the server's text for an event, marked as a heading or a detail where it is one."""
        return Line(text)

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

    def question(self, view: Any) -> str:
        return "Your move"

    def tip(self, view: Any) -> str:
        """Returns advice for a newcomer about this decision, shown if there is room."""
        return ""

    def choices(self, view: Any, offers: Sequence[Offer]) -> list[Choice]:
        """Returns one for each offer, with the most natural first."""
        return [Choice(offer.action, capitalised(offer.label), details=offer.details) for offer in offers]
