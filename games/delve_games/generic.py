"""What is shared by the games that have no messages of their own: those of generic.proto serve them all."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from google.protobuf.message import Message

from delve_arena.v1 import generic_pb2 as pb
from delve_games.errors import InputError
from delve_games.game import Configuration, Game, Line
from delve_games.logic import State
from delve_games.playthrough import draws_chance
from delve_games.records import Bytes
from delve_games.settings import Settings

_encode = json.JSONEncoder(
    separators=(",", ":"), allow_nan=False, default=lambda value: _listed(value)
).encode


class View(NamedTuple):
    """All that one seat knows of a match."""

    text: str
    """For people. It is shown in a font of fixed width."""
    data: Any = None
    """For bots: anything that `json.dumps` can write, and NumPy's arrays."""
    tensor: Sequence[float] = ()
    """For learned models."""


class ActionEvent(NamedTuple):
    """The event of an action's being taken."""

    audience: int
    """As in `Event`."""
    seat: int
    action: int
    label: str


class NoSettings(Settings):
    """The options, or the components, of a game that has none."""


def generic_view(view: View, picture: str = "") -> pb.GenericView:
    """Returns a view as its message. Raises TypeError or ValueError if a part of it is of the wrong kind."""
    data = "" if view.data is None else _encode(view.data)
    return pb.GenericView(text=view.text, json=data, tensor=view.tensor, picture=picture)


def _listed(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON cannot hold a {type(value).__name__}")
    return value.tolist()


class GenericGame(Game):
    """A game whose view, actions and events are the generic messages. Its events are `ActionEvent`s."""

    rules_version = 1
    features_version = 1
    options_type: type[Settings] = NoSettings
    components_type: type[Settings] = NoSettings
    view_type = pb.GenericView
    action_type = pb.GenericAction
    writes_views = False

    def has_chance(self, configuration: Configuration) -> bool:
        return draws_chance(configuration)

    def label(self, configuration: Configuration, action: int) -> str:
        return str(action)

    def details(self, configuration: Configuration, state: State, action: int) -> Message:
        return pb.GenericAction(action=action, label=configuration.label(state, action))

    def components_message(self, configuration: Configuration) -> Message:
        return pb.GenericComponents()

    def event_message(self, configuration: Configuration, event: Any) -> Message:
        return pb.GenericEvent(seat=event.seat, action=event.action, label=event.label)

    def tell(self, configuration: Configuration, event: Any, names: Sequence[str]) -> Line:
        return Line(f"{names[event.seat]}: {event.label.removesuffix('.')}.")

    def read_view(self, configuration: Configuration, view: Any, seat: int) -> Bytes:
        raise InputError(f"A position of {self.title} cannot be read from its view. Give a match instead.")
