"""The rules of any game, compiled or in plain Python, as calls on states that only they look into."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

State = Any
"""A state of one configuration. Other code may only pass it on, and call its `copy()`."""


class GameLogic(Protocol):
    """The rules of one configuration. `Kernel` runs compiled rules, and `PlainLogic` those in plain Python.

    An `rng` comes from `Game.rng`. No action is checked here: `Playthrough` is the checked way to play.
    """

    seats: int

    def setup(self, rng: Any, /) -> tuple[State, list[Any]]:
        """Returns a new match's state, and the events of setting it up."""

    def mover(self, state: State, /) -> int:
        """Returns the seat that must act, or NOBODY once the match is over."""

    def legal_actions(self, state: State, /) -> list[int]:
        """Returns the mover's actions. A finished match has none."""

    def apply(self, state: State, action: int, rng: Any, /) -> list[Any]:
        """Changes `state` by a legal action, and returns the events. Each has an `audience`."""

    def outcome(self, state: State, /) -> tuple[list[float], list[Any]]:
        """Returns a finished match's payoffs, each from 0 to 1, and the game's own points."""

    def estimate(self, state: State, /) -> list[float]:
        """Returns a quick estimate of an unfinished match's payoffs."""

    def sample(self, observation: State, seat: int, rng: Any, /) -> State:
        """Returns a new state that fits what a seat knows, with all else drawn at random."""

    def playout_action(self, state: State, rng: Any, /) -> int:
        """Quickly picks one of the legal actions."""

    def features(self, observation: State, seat: int, /) -> NDArray[np.float32]:
        """Returns what a seat knows as numbers for a learned model."""
