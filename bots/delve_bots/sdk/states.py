"""Whole states to search on, in the bot's own process."""

from __future__ import annotations

import abc
import itertools
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import DelveError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SEED_SPACING = 0x9E3779B97F4A7C15
"""The seeds of a sample's copies count up, and this keeps them far from those of the next sample's."""


class Sampler(abc.ABC):
    """Makes the samples of one turn, and holds what they and their copies share."""

    def __init__(self, turn: pb.Turn, configuration: pb.Configuration) -> None:
        if not turn.packed_observation:
            raise DelveError(
                "This turn has no packed observation to sample from, as when the server is an older version. "
                "Upgrade the server, or use `turn.simulate`."
            )
        self.turn, self.configuration = turn, configuration
        self._seeds = itertools.count(turn.seed)

    def sample(self, seed: int | None) -> State:
        seed = next(self._seeds) if seed is None else operator.index(seed)
        return self._sample(seed, itertools.count((seed + 1) * _SEED_SPACING % (1 << 64)))

    @abc.abstractmethod
    def _sample(self, seed: int, seeds: Iterator[int]) -> State:
        """Returns the sample of this seed. Its copies take theirs from `seeds`."""


class State(abc.ABC):
    """A whole position of a game, with nothing hidden, to copy, step and play out. `Turn.sample` makes one.

    Its secrets, and the cards and dice still to come, are drawn at random. They are not the real match's.
    """

    __slots__ = ()
    _sampler: Sampler

    @property
    @abc.abstractmethod
    def mover(self) -> int | None:
        """The seat that must act, or None if the game is over."""

    @property
    @abc.abstractmethod
    def over(self) -> bool:
        """Whether the game has ended."""

    @abc.abstractmethod
    def legal_actions(self) -> list[int]:
        """Returns the mover's actions. There is at least one until the game is over."""

    @abc.abstractmethod
    def labels(self) -> list[str]:
        """Returns each legal action in words."""

    @abc.abstractmethod
    def details(self) -> list[Any]:
        """Returns what each legal action does, as the game's action message."""

    @abc.abstractmethod
    def view(self, seat: int | None = None) -> Any:
        """Returns all that a seat knows, as the game's view message.

        By default the seat is the mover, or the bot's own once the game is over.
        """

    @abc.abstractmethod
    def features(self, seat: int | None = None) -> NDArray[np.float32]:
        """Returns all that a seat knows, as numbers for a learned model. The default is as in `view`."""

    @abc.abstractmethod
    def observation(self, seat: int | None = None) -> bytes:
        """Returns all that a seat knows, as bytes to use as a key. The default is as in `view`."""

    @abc.abstractmethod
    def apply(self, action: int) -> None:
        """Takes an action for the mover, and plays on to the next decision.

        Raises:
            ValueError: if the action is not legal. The state is then unchanged.
        """

    @abc.abstractmethod
    def copy(self, seed: int | None = None) -> State:
        """Returns the same position, with cards and dice of its own. Copies with one `seed` meet the same."""

    @abc.abstractmethod
    def estimate(self) -> list[float]:
        """Returns the game's quick estimate of each seat's payoff, or the payoffs if the game is over."""

    @abc.abstractmethod
    def _play_on(self, is_sensible: bool, turns: int) -> None:
        """Plays that many turns, or with 0 to the end."""

    def __copy__(self) -> State:
        return self.copy()

    def __deepcopy__(self, memo: object) -> State:
        return self.copy()

    def __reduce__(self) -> str:
        raise TypeError("A state cannot leave its process. Send the actions that lead to it instead.")

    def payoffs(self) -> list[float]:
        """Returns each seat's payoff, from 0 to 1. Raises ValueError unless the game is over."""
        if not self.over:
            raise ValueError("The game is not over, so it has no payoffs yet. Use estimate() or playout().")
        return self.estimate()

    def playout(self, policy: Literal["sensible", "random"] = "sensible", *, turns: int = 0) -> list[float]:
        """Plays this state on to the end, or for some `turns`, and returns its `estimate` there.

        Every seat follows the game's quick policy, or with "random" takes any legal action.
        """
        if not ((policy == "sensible" and turns >= 0) or (policy == "random" and not turns)):
            raise ValueError(
                'A playout is "sensible", with 0 turns or more, or "random", which always goes to the end. '
                f"This asks for {policy!r} with {turns} turns."
            )
        self._play_on(policy == "sensible", operator.index(turns))
        return self.estimate()

    def _not_legal(self, action: int) -> ValueError:
        legal = "the game is over" if self.over else f"the legal actions are {self.legal_actions()}"
        return ValueError(f"Action {action} is not legal in this state: {legal}.")

    def _viewer(self, seat: int | None) -> int:
        if seat is None:
            return self._sampler.turn.seat if (mover := self.mover) is None else mover
        if not 0 <= operator.index(seat) < (seats := len(self._sampler.configuration.sides)):
            raise ValueError(f"There is no seat {seat}. The seats are 0 to {seats - 1}.")
        return operator.index(seat)

    def __repr__(self) -> str:
        where = "over" if self.over else f"seat {self.mover} to move"
        return f"<State of {self._sampler.turn.game}, {where}>"
