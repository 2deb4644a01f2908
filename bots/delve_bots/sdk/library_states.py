"""The states of a compiled game, which the rules library holds."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.client import message_class
from delve_bots.sdk.library import open_rules
from delve_bots.sdk.states import Sampler, State
from delve_games.errors import DelveError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_ACTIONS, MAX_MESSAGE_BYTES, NOBODY = 1024, 16383, -1
"""As in delve_rules.h."""
_Actions, _Message = ctypes.c_int16 * MAX_ACTIONS, ctypes.c_char * MAX_MESSAGE_BYTES
_MAX_TURNS = 1 << 30


class LibrarySampler(Sampler):
    """The sampler of a compiled game's turn."""

    def __init__(self, turn: pb.Turn, configuration: pb.Configuration) -> None:
        super().__init__(turn, configuration)
        self.rules = open_rules(configuration.game, configuration.packed_configuration)
        self.payoffs_type = ctypes.c_double * len(configuration.sides)

    def _sample(self, seed: int, seeds: Iterator[int]) -> LibraryState:
        packed = self.turn.packed_observation
        if not (handle := self.rules.library.delve_sample(self.rules.handle, packed, len(packed), seed)):
            raise DelveError("This turn's packed observation does not belong to its configuration.")
        return LibraryState(self, handle, seeds)


class LibraryState(State):
    """A state of a compiled game."""

    __slots__ = ("_handle", "_library", "_sampler", "_seeds")
    _sampler: LibrarySampler

    def __init__(self, sampler: LibrarySampler, handle: int, seeds: Iterator[int]) -> None:
        self._sampler, self._library, self._handle = sampler, sampler.rules.library, handle
        self._seeds = seeds

    def __del__(self) -> None:
        self._library.delve_free(self._handle)

    @property
    def mover(self) -> int | None:
        seat: int = self._library.delve_mover(self._handle)
        return None if seat == NOBODY else seat

    @property
    def over(self) -> bool:
        return bool(self._library.delve_mover(self._handle) == NOBODY)

    def legal_actions(self) -> list[int]:
        actions = _Actions()
        return actions[: self._library.delve_legal_actions(self._handle, actions, MAX_ACTIONS)]

    def labels(self) -> list[str]:
        return [self._sampler.configuration.labels[action] for action in self.legal_actions()]

    def details(self) -> list[Any]:
        turn = self._sampler.turn
        action_type = message_class(turn.details[0].type_url, turn.game)
        write = self._library.delve_details
        return [action_type.FromString(self._bytes(write, action)) for action in self.legal_actions()]

    def view(self, seat: int | None = None) -> Any:
        turn = self._sampler.turn
        view_type = message_class(turn.view.type_url, turn.game)
        return view_type.FromString(self._bytes(self._library.delve_view, self._viewer(seat)))

    def features(self, seat: int | None = None) -> NDArray[np.float32]:
        import numpy as np  # A bot that reads features has imported it already, and others need not wait.

        numbers = np.empty(self._sampler.configuration.feature_count, np.float32)
        self._library.delve_features(self._handle, self._viewer(seat), numbers.ctypes.data, len(numbers))
        return numbers

    def observation(self, seat: int | None = None) -> bytes:
        size = self._sampler.configuration.packed_bytes
        packed = ctypes.create_string_buffer(size)
        self._library.delve_observation(self._handle, self._viewer(seat), packed, size)
        return packed.raw

    def apply(self, action: int) -> None:
        number = operator.index(action)
        if number >> 16 or self._library.delve_apply(self._handle, number):  # ctypes wraps a huge number.
            raise self._not_legal(action)

    def copy(self, seed: int | None = None) -> LibraryState:
        seed = next(self._seeds) if seed is None else operator.index(seed)
        if not (handle := self._library.delve_copy(self._handle, seed)):
            raise MemoryError("There is no memory for another state.")
        return LibraryState(self._sampler, handle, self._seeds)

    def estimate(self) -> list[float]:
        payoffs = self._sampler.payoffs_type()
        self._library.delve_payoffs(self._handle, payoffs, len(payoffs))
        return payoffs[:]

    def _play_on(self, is_sensible: bool, turns: int) -> None:
        if is_sensible:
            self._library.delve_play_sensibly(self._handle, min(turns, _MAX_TURNS))
        else:
            self._library.delve_play_at_random(self._handle)

    def _bytes(self, write: Any, argument: int) -> bytes:
        message = _Message()
        return ctypes.string_at(message, write(self._handle, argument, message, MAX_MESSAGE_BYTES))
