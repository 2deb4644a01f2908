"""One match, played from Python a decision at a time."""

from __future__ import annotations

from typing import Any

import numpy as np

from delve_games.buffers import NOBODY, SPECTATOR, Event, Rng
from delve_games.errors import InputError
from delve_games.game import Configuration


class Playthrough:
    """A match whose every action is checked. The same seed and actions always give the same match."""

    def __init__(self, configuration: Configuration, seed: int) -> None:
        from delve_games.compiled.kernel import match_rng

        self.configuration = configuration
        self.rng = match_rng(seed)
        self.state, self.opening_events = configuration.kernel.setup(self.rng)
        self.actions: list[int] = []

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """A copy of a record has no array behind it, and compiled code needs one."""
        vars(self).update(attributes, rng=np.array([attributes["rng"]], Rng.dtype)[0])

    @property
    def mover(self) -> int:
        return self.configuration.kernel.mover(self.state)

    @property
    def over(self) -> bool:
        return self.mover == NOBODY

    def legal_actions(self) -> list[int]:
        return self.configuration.kernel.legal_actions(self.state)

    def view(self, seat: int = SPECTATOR) -> Any:
        return self.configuration.view(self.state, seat)

    def apply(self, action: int) -> list[Event]:
        """Takes an action, and returns its events, secret ones too. Raises InputError if it is not legal."""
        if action not in self.legal_actions():
            raise InputError(f"Action {action} is not legal at decision {len(self.actions)}.")
        self.actions.append(action)
        return self.configuration.kernel.apply(self.state, action, self.rng)


def may_see(event: Event, seat: int) -> bool:
    """Whether a seat, or a SPECTATOR, is in an event's audience."""
    return bool(int(event.audience) >> seat & 1)
