"""An OpenSpiel state as a series of single decisions: without chance nodes, and without simultaneous ones."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any

from delve_games.openspiel.loading import seeded_game, spiel_game

CHANCE, SIMULTANEOUS, TERMINAL = -1, -2, -4
"""OpenSpiel's numbers for the player of a node that no one seat decides."""
NO_CHOICE = 0
"""What OpenSpiel expects in a joint action for a seat that has no legal action."""


class SpielState:
    """A state of an OpenSpiel game, always at a decision or at the end.

    At a simultaneous move the seats choose in order. OpenSpiel hears nothing until the last has chosen, so no
    seat's view can show what another has picked.
    """

    __slots__ = ("chosen", "inner", "last_chosen", "name", "seed")

    def __init__(
        self,
        name: str,
        seed: int | None,
        inner: Any,
        chosen: tuple[int, ...] = (),
        last_chosen: tuple[int, ...] = (),
    ) -> None:
        self.name, self.inner = name, inner
        self.seed = seed
        """Of a game that draws by itself."""
        self.chosen, self.last_chosen = chosen, last_chosen
        """The actions so far in this simultaneous move, and all those of the one before, by seat."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the history is sent. OpenSpiel's own pickle would load the game again for each state."""
        return replayed, (self.name, self.seed, self.inner.history(), self.chosen)

    def copy(self) -> SpielState:
        return SpielState(self.name, self.seed, self.inner.clone(), self.chosen, self.last_chosen)

    def mover(self) -> int | None:
        player: int = self.inner.current_player()
        if player == SIMULTANEOUS:
            return len(self.chosen)
        return None if player == TERMINAL else player

    def apply(self, action: int, rng: Random) -> None:
        if self.inner.current_player() == SIMULTANEOUS:
            self.chosen += (action,)
        else:
            self.inner.apply_action(action)
        self.advance(rng)

    def advance(self, rng: Random) -> None:
        """Plays on to the next decision."""
        inner = self.inner
        while (player := inner.current_player()) in (CHANCE, SIMULTANEOUS):
            if player == CHANCE:
                inner.apply_action(_draw(inner.chance_outcomes(), rng))
            elif len(self.chosen) == inner.num_players():
                inner.apply_actions(self.chosen)
                self.chosen, self.last_chosen = (), self.chosen
            elif inner.legal_actions(len(self.chosen)):
                return
            else:
                self.chosen += (NO_CHOICE,)


def replayed(name: str, seed: int | None, history: Sequence[int], chosen: tuple[int, ...]) -> SpielState:
    """Returns the state after a history, which has the outcomes of chance too."""
    game = spiel_game(name) if seed is None else seeded_game(name, seed)
    state, done = SpielState(name, seed, game.new_initial_state(), chosen), 0
    while done < len(history):
        if state.inner.current_player() == SIMULTANEOUS:
            state.last_chosen = tuple(history[done : done + game.num_players()])
            state.inner.apply_actions(state.last_chosen)
            done += len(state.last_chosen)
        else:
            state.inner.apply_action(history[done])
            done += 1
    return state


def _draw(outcomes: Sequence[tuple[int, float]], rng: Random) -> int:
    rest = rng.random()
    for outcome, probability in outcomes:
        rest -= probability
        if rest < 0:
            return outcome
    return next(outcome for outcome, probability in reversed(outcomes) if probability > 0)
