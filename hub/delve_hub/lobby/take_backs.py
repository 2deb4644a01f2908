"""Decides which choices a seat may take back."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from delve_games.game import Configuration
from delve_games.logic import State
from delve_games.plain.adapter import plain_logic
from delve_games.playthrough import Playthrough
from delve_hub.lobby.secret_passes import is_automatic
from delve_server.matches import Match

MAX_TAKE_BACKS = 1000
"""At one table."""
SAMPLES = 64
"""The states on which a move is tried, to see whether what came of it depended on a secret."""


@dataclass
class _Move:
    """A move that used no chance, with the states on either side of it."""

    configuration: Configuration
    decision: int
    seat: int
    action: int
    before: State
    after: State
    """These two are None for a game in plain Python."""

    @functools.cached_property
    def has_disclosed(self) -> bool:
        """Whether its seat could have seen another result, had the secrets that it did not know differed."""
        if not self.configuration.game.is_compiled:
            return plain_logic(self.configuration).game.has_secrets
        kernel, rng = self.configuration.kernel, self.configuration.game.rng(self.decision)
        known, seen = kernel.observe(self.before, self.seat), kernel.observe(self.after, self.seat)
        if np.array_equal(known, self.before):
            return False
        for _ in range(SAMPLES):
            kernel.apply(state := kernel.sample(known, self.seat, rng), self.action, rng)
            if not np.array_equal(kernel.observe(state, self.seat), seen):
                return True
        return False


class TakeBackRule:
    """The rule for taking back, applied to one match. It follows the match by playing it again."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._take_backs: int | None = None
        """How many the match had had when it was last played from its start, if it has been."""

    def _start_again(self) -> None:
        self._take_backs = len(self._match.take_backs)
        self._played = Playthrough(self._match.configuration, self._match.seed)
        self._choosers: list[int | None] = []
        """By decision, the seat that chose, or None if the answer was automatic."""
        self._latest: list[_Move] = []
        """The moves since chance was last used, or another seat last moved."""

    def decisions(self, seat: int, *, is_unlimited: bool) -> list[int]:
        """Returns the decisions that a seat may go back to, oldest first.

        If it `is_unlimited`, it may undo draws, rolls and others' moves. Nobody undoes a seat's departure.
        """
        match = self._match
        if match.over or match.has_left(seat) or len(match.take_backs) >= MAX_TAKE_BACKS:
            return []
        self._catch_up()
        first = max((left.decision for left in match.departures), default=0)
        if not is_unlimited:
            undoable = itertools.takewhile(
                lambda move: move.seat == seat and not move.has_disclosed, reversed(self._latest)
            )
            first = max(first, min((move.decision for move in undoable), default=match.decisions))
        return [decision for decision in range(first, match.decisions) if self._choosers[decision] == seat]

    def _catch_up(self) -> None:
        if self._take_backs != len(self._match.take_backs):
            self._start_again()
        played, configuration = self._played, self._match.configuration

        def keep(state: State) -> State:
            return state.copy() if configuration.game.is_compiled else None

        for decision, action in itertools.islice(enumerate(self._match.actions), len(played.actions), None):
            seat, before, chance_used = played.mover, keep(played.state), played.chance_used
            self._choosers.append(None if is_automatic(configuration, played.state) else seat)
            played.apply(action)
            if self._latest and self._latest[-1].seat != seat:
                self._latest.clear()
            if chance_used == played.chance_used:
                self._latest.append(_Move(configuration, decision, seat, action, before, keep(played.state)))
            else:
                self._latest.clear()


def why_not(match: Match, seat: int, decision: int) -> str:
    """Returns the reason why a seat may not go back to a decision that `TakeBackRule` does not allow."""
    if match.over or match.has_left(seat):
        return "Your match is over, so nothing can be taken back."
    if len(match.take_backs) >= MAX_TAKE_BACKS:
        return f"This table has had {MAX_TAKE_BACKS:,} take backs, the limit."
    if decision >= match.decisions or match.mover_at(decision) != seat:
        return f"Decision {decision} was not a choice of yours."
    return (
        "It is too late to take that back: a draw, a roll, a discovery or another seat's move has followed."
    )
