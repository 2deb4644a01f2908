"""Whole states to search on, in the bot's own process."""

from __future__ import annotations

import ctypes
import itertools
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.client import message_class
from delve_bots.sdk.library import open_rules
from delve_games.errors import DelveError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_ACTIONS, MAX_MESSAGE_BYTES, NOBODY = 1024, 16383, -1
"""As in delve_rules.h."""
_Actions, _Message = ctypes.c_int16 * MAX_ACTIONS, ctypes.c_char * MAX_MESSAGE_BYTES
_MAX_TURNS = 1 << 30
_SEED_SPACING = 0x9E3779B97F4A7C15
"""The seeds of a sample's copies count up, and this keeps them far from those of the next sample's."""


class Sampler:
    """Makes the samples of one turn, and holds what they and their copies share."""

    def __init__(self, turn: pb.Turn, configuration: pb.Configuration) -> None:
        if not (turn.packed_observation and configuration.packed_configuration):
            raise DelveError(
                "This turn has no packed observation to sample from, as when the server is an older version. "
                "Upgrade the server, or use `turn.simulate`."
            )
        self.turn, self.configuration = turn, configuration
        self.rules = open_rules(configuration.game, configuration.packed_configuration)
        self.payoffs_type = ctypes.c_double * len(configuration.sides)
        self._seeds = itertools.count(turn.seed)

    def sample(self, seed: int | None) -> State:
        packed, seed = (
            self.turn.packed_observation,
            next(self._seeds) if seed is None else operator.index(seed),
        )
        if not (handle := self.rules.library.delve_sample(self.rules.handle, packed, len(packed), seed)):
            raise DelveError("This turn's packed observation does not belong to its configuration.")
        return State(self, handle, itertools.count((seed + 1) * _SEED_SPACING % (1 << 64)))


class State:
    """A whole position of a game, with nothing hidden, to copy, step and play out. `Turn.sample` makes one.

    Its secrets, and the cards and dice still to come, are drawn at random. They are not the real match's.
    """

    __slots__ = ("_handle", "_library", "_sampler", "_seeds")

    def __init__(self, sampler: Sampler, handle: int, seeds: Iterator[int]) -> None:
        self._sampler, self._library, self._handle = sampler, sampler.rules.library, handle
        self._seeds = seeds

    def __del__(self) -> None:
        self._library.delve_free(self._handle)

    @property
    def mover(self) -> int | None:
        """The seat that must act, or None if the game is over."""
        seat: int = self._library.delve_mover(self._handle)
        return None if seat == NOBODY else seat

    @property
    def over(self) -> bool:
        return bool(self._library.delve_mover(self._handle) == NOBODY)

    def legal_actions(self) -> list[int]:
        """Returns the mover's actions. There is at least one until the game is over."""
        actions = _Actions()
        return actions[: self._library.delve_legal_actions(self._handle, actions, MAX_ACTIONS)]

    def labels(self) -> list[str]:
        """Returns each legal action in words."""
        return [self._sampler.configuration.labels[action] for action in self.legal_actions()]

    def details(self) -> list[Any]:
        """Returns what each legal action does, as the game's action message."""
        turn = self._sampler.turn
        action_type = message_class(turn.details[0].type_url, turn.game)
        write = self._library.delve_details
        return [action_type.FromString(self._bytes(write, action)) for action in self.legal_actions()]

    def view(self, seat: int | None = None) -> Any:
        """Returns all that a seat knows, as the game's view message.

        By default the seat is the mover, or the bot's own once the game is over.
        """
        turn = self._sampler.turn
        view_type = message_class(turn.view.type_url, turn.game)
        return view_type.FromString(self._bytes(self._library.delve_view, self._viewer(seat)))

    def features(self, seat: int | None = None) -> NDArray[np.float32]:
        """Returns all that a seat knows, as numbers for a learned model. The default is as in `view`."""
        import numpy as np  # A bot that reads features has imported it already, and others need not wait.

        numbers = np.empty(self._sampler.configuration.feature_count, np.float32)
        self._library.delve_features(self._handle, self._viewer(seat), numbers.ctypes.data, len(numbers))
        return numbers

    def observation(self, seat: int | None = None) -> bytes:
        """Returns all that a seat knows, as bytes to use as a key. The default is as in `view`."""
        size = self._sampler.configuration.packed_bytes
        packed = ctypes.create_string_buffer(size)
        self._library.delve_observation(self._handle, self._viewer(seat), packed, size)
        return packed.raw

    def apply(self, action: int) -> None:
        """Takes an action for the mover, and plays on to the next decision.

        Raises:
            ValueError: if the action is not legal. The state is then unchanged.
        """
        number = operator.index(action)
        if number >> 16 or self._library.delve_apply(
            self._handle, number
        ):  # ctypes would wrap a huge number.
            legal = "the game is over" if self.over else f"the legal actions are {self.legal_actions()}"
            raise ValueError(f"Action {action} is not legal in this state: {legal}.")

    def copy(self, seed: int | None = None) -> State:
        """Returns the same position, with cards and dice of its own. Copies with one `seed` meet the same."""
        seed = next(self._seeds) if seed is None else operator.index(seed)
        if not (handle := self._library.delve_copy(self._handle, seed)):
            raise MemoryError("There is no memory for another state.")
        return State(self._sampler, handle, self._seeds)

    def __copy__(self) -> State:
        return self.copy()

    def __deepcopy__(self, memo: object) -> State:
        return self.copy()

    def __reduce__(self) -> str:
        raise TypeError("A state cannot leave its process. Send the actions that lead to it instead.")

    def estimate(self) -> list[float]:
        """Returns the game's quick estimate of each seat's payoff, or the payoffs if the game is over."""
        payoffs = self._sampler.payoffs_type()
        self._library.delve_payoffs(self._handle, payoffs, len(payoffs))
        return payoffs[:]

    def payoffs(self) -> list[float]:
        """Returns each seat's payoff, from 0 to 1. Raises ValueError unless the game is over."""
        if not self.over:
            raise ValueError("The game is not over, so it has no payoffs yet. Use estimate() or playout().")
        return self.estimate()

    def playout(self, policy: Literal["sensible", "random"] = "sensible", *, turns: int = 0) -> list[float]:
        """Plays this state on to the end, or for some `turns`, and returns its `estimate` there.

        Every seat follows the game's quick policy, or with "random" takes any legal action.
        """
        if policy == "sensible" and turns >= 0:
            self._library.delve_play_sensibly(self._handle, min(operator.index(turns), _MAX_TURNS))
        elif policy == "random" and not turns:
            self._library.delve_play_at_random(self._handle)
        else:
            raise ValueError(
                'A playout is "sensible", with 0 turns or more, or "random", which always goes to the end. '
                f"This asks for {policy!r} with {turns} turns."
            )
        return self.estimate()

    def _viewer(self, seat: int | None) -> int:
        if seat is None:
            return self._sampler.turn.seat if (mover := self.mover) is None else mover
        if not 0 <= operator.index(seat) < (seats := len(self._sampler.configuration.sides)):
            raise ValueError(f"There is no seat {seat}. The seats are 0 to {seats - 1}.")
        return operator.index(seat)

    def _bytes(self, write: Any, argument: int) -> bytes:
        message = _Message()
        return ctypes.string_at(message, write(self._handle, argument, message, MAX_MESSAGE_BYTES))

    def __repr__(self) -> str:
        where = "over" if self.over else f"seat {self.mover} to move"
        return f"<State of {self._sampler.turn.game}, {where}>"
