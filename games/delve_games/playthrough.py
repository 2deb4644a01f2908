"""One match, played from Python a decision at a time."""

from __future__ import annotations

import pickle
from random import Random
from typing import Any

import numpy as np

from delve_games.boards import board
from delve_games.buffers import NOBODY, SPECTATOR, Event, Rng
from delve_games.errors import GameError, InputError
from delve_games.game import Configuration

_TRIAL_MATCHES, _TRIAL_DECISIONS = 8, 500


class Playthrough:
    """A match whose every action is checked. The same seed and actions always give the same match.

    A mistake in the game raises a GameError that has the seed.
    """

    def __init__(self, configuration: Configuration, seed: int) -> None:
        self.configuration, self.seed = configuration, seed
        self.actions: list[int] = []
        self.rng = configuration.game.rng(seed)
        try:
            self.state, self.opening_events = configuration.logic.setup(self.rng)
        except GameError as error:
            raise error.in_match(self.seed, len(self.actions)) from None

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """A copy of a record has no array behind it, and compiled code needs one."""
        vars(self).update(attributes)
        if isinstance(self.rng, np.void):
            self.rng = np.array([self.rng], Rng.dtype)[0]

    @property
    def mover(self) -> int:
        return self.configuration.logic.mover(self.state)

    @property
    def over(self) -> bool:
        return self.mover == NOBODY

    @property
    def chance_used(self) -> bytes:
        """A value that changes whenever the match's generator is drawn from."""
        return _position(self.rng)

    @property
    def has_drawn(self) -> bool:
        return self.chance_used != _position(self.configuration.game.rng(self.seed))

    def legal_actions(self) -> list[int]:
        try:
            return self.configuration.logic.legal_actions(self.state)
        except GameError as error:
            raise error.in_match(self.seed, len(self.actions)) from None

    def view(self, seat: int = SPECTATOR, *, with_picture: bool = False) -> Any:
        try:
            return self.configuration.view(self.state, seat, with_picture=with_picture)
        except GameError as error:
            raise error.in_match(self.seed, len(self.actions)) from None

    def board(self, seat: int = SPECTATOR, *, with_picture: bool = False) -> Any:
        """Returns what a person is shown: a `GenericView`, unless the clients draw this game themselves."""
        try:
            return board(self.configuration, self.state, seat, with_picture=with_picture)
        except GameError as error:
            raise error.in_match(self.seed, len(self.actions)) from None

    def apply(self, action: int) -> list[Event]:
        """Takes an action, and returns its events, secret ones too. Raises InputError if it is not legal."""
        try:
            if action not in self.configuration.logic.legal_actions(self.state):
                raise InputError(f"Action {action} is not legal at decision {len(self.actions)}.")
            events = self.configuration.logic.apply(self.state, int(action), self.rng)
        except GameError as error:
            raise error.in_match(self.seed, len(self.actions)) from None
        self.actions.append(action)
        return events


def _position(rng: Any) -> bytes:
    return rng.tobytes() if isinstance(rng, np.void) else pickle.dumps(rng.getstate())


def draws_chance(configuration: Configuration) -> bool:
    """Whether a game draws from its generator in any of a few random matches."""
    for seed in range(_TRIAL_MATCHES):
        match, dice = Playthrough(configuration, seed), Random(seed)
        while not match.over and len(match.actions) < _TRIAL_DECISIONS:
            match.apply(dice.choice(match.legal_actions()))
        if match.has_drawn:
            return True
    return False


def may_see(event: Event, seat: int) -> bool:
    """Whether a seat, or a SPECTATOR, is in an event's audience."""
    return bool(int(event.audience) >> seat & 1)
