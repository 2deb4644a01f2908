"""What the author of a game in plain Python writes. docs/plain-games.md is its manual."""

from __future__ import annotations

import abc
import pickle
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from delve_games.generic import View


class PlainGame(abc.ABC):
    """The rules of a game, as methods over a state of any type. One instance serves many matches.

    Keep all that changes in the state, and take all chance from `rng`. A seed and the actions then replay it.
    """

    name: ClassVar[str] = ""
    """What bots and results call it. By default, its folder's name."""
    title: ClassVar[str] = ""
    summary: ClassVar[str] = ""
    """The game in a sentence. By default, the first paragraph of the class's docstring."""
    seat_counts: ClassVar[range] = range(2, 3)
    usual_seats: ClassVar[int | None] = None
    has_secrets: ClassVar[bool] = True
    """Set it to False if every seat may see the whole state. Bots are then sent the state, to search on."""
    has_chance: ClassVar[bool | None] = None
    """Whether it uses `rng`. By default, a few matches are played to find out."""
    max_decisions: ClassVar[int] = 10_000
    """A match that goes on for longer is reported as one that never ends."""
    action_count: ClassVar[int] = 0
    """If it is set, every action is below it. Bots that mask their actions need it."""
    options: Mapping[str, Any] = {}
    """Each option's default: a number, a text, True or False. An instance has the values in force."""

    def __init__(self, seats: int, options: Mapping[str, Any]) -> None:
        """A subclass may raise ValueError here, to refuse these seats or options."""
        self.seats, self.options = seats, options

    @abc.abstractmethod
    def setup(self, rng: Random) -> Any:
        """Returns the state at a new match's first decision."""

    @abc.abstractmethod
    def mover(self, state: Any) -> int | None:
        """Returns the seat that must act, counted from 0, or None once the match is over."""

    @abc.abstractmethod
    def legal_actions(self, state: Any) -> Iterable[int]:
        """Returns the mover's actions, as whole numbers: at least one, and each once."""

    @abc.abstractmethod
    def apply(self, state: Any, action: int, rng: Random) -> Any:
        """Takes a legal action. It either changes the state and returns None, or returns the next state."""

    @abc.abstractmethod
    def points(self, state: Any) -> Sequence[float]:
        """Returns each seat's result in a finished match, on any scale. More ranks higher."""

    @abc.abstractmethod
    def view(self, state: Any, seat: int | None) -> View | str:
        """Returns all that a seat knows, or with None all that a spectator does."""

    def label(self, state: Any, action: int) -> str:
        """Returns a legal action in words, using only what the mover knows."""
        return str(action)

    def is_public(self, state: Any, action: int) -> bool:
        """Whether every seat is told that the mover takes this action."""
        return not self.has_secrets

    def sides(self) -> Sequence[int]:
        """Returns the side of each seat, counted from 0. By default, each plays for itself."""
        return range(self.seats)

    def picture(self, state: Any, seat: int | None) -> str:
        """Returns an SVG document of what `view` tells. A shape with `data-action="3"` takes that action."""
        return ""

    def copy(self, state: Any) -> Any:
        """Returns a state that can be changed without changing this one."""
        return pickle.loads(pickle.dumps(state, pickle.HIGHEST_PROTOCOL))

    # The rest are capabilities. What needs one is refused unless the game has its own.

    def sample(self, state: Any, seat: int, rng: Random) -> Any:
        """Draws afresh all that the seat does not know. It is given a copy, and treats it as `apply` does.

        Search needs it where there are secrets. Bots are sent the result, so none of the secrets may remain.
        """
        raise NotImplementedError

    def estimate(self, state: Any) -> Sequence[float]:
        """Quickly guesses each seat's chance of winning an unfinished match, from 0 to 1."""
        raise NotImplementedError

    def features(self, state: Any, seat: int) -> Sequence[float]:
        """Returns what a seat knows as numbers for a learned model, always as many."""
        raise NotImplementedError
