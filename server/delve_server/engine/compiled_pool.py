"""The pool of a compiled game. No Python code runs for each of its turns."""

from __future__ import annotations

from typing import Any, cast

import numpy as np

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.jit import Ints
from delve_games.compiled.playouts import Scratch
from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_server.engine import stepping, turns
from delve_server.engine.plain.turns import write_generic
from delve_server.engine.pool import BATCH_BYTES, MAX_BATCH, Batch, Pool
from delve_server.engine.slots import NO_PLAYER, UNCHANGED, Offer


class CompiledPool(Pool):
    """A pool whose states are the rows of one array."""

    def __init__(self, configuration: Configuration) -> None:
        super().__init__(configuration)
        self._rules = configuration.kernel.rules
        self._states = np.zeros((0, configuration.kernel.state_bytes), np.uint8)
        self._seen = np.zeros(configuration.kernel.state_bytes, np.uint8)
        self._scratch, self._turn_scratch = Scratch.new(), turns.TurnScratch.new()
        self._buffer = turns.ResponseBuffer.new()
        self._written = np.asarray(self._buffer.content).data
        self._constants = turns.constant_fields(configuration)
        self._observation_bytes: dict[int, int] = {
            pb.VIEW_PACKED: len(self._seen),
            pb.VIEW_FEATURES: 4 * configuration.game.feature_count,
            pb.VIEW_ACTIONS: 0,
        }
        """For each view that is written in columns."""
        self._other_bytes = 2 * min(configuration.game.action_count, MAX_LEGAL) + 32
        """The most that the rest of a turn takes there."""

    def state(self, place: int) -> Bytes:
        return cast(Bytes, self._states[place])

    def observation(self, place: int, seat: int) -> bytes:
        return self.configuration.kernel.observe(self._states[place], seat).tobytes()

    def _add_states(self, count: int) -> None:
        self._states = np.pad(self._states, ((0, count), (0, 0)))

    def _save_state(self, place: int) -> Bytes:
        return self.state(place).copy()

    def _load_state(self, place: int, saved: Bytes) -> None:
        self._states[place] = saved

    def _set_up(self, places: Ints) -> None:
        stepping.set_up(self._rules, self._slots, self._states, self._scratch, places)

    def _arrays(self) -> tuple[Any, Any, Any, Any, Any, Any]:
        return self._rules, self._slots, self._states, self._histories, self._seen, self._scratch

    def _advance(self, places: Ints, awaited: Ints) -> None:
        stepping.advance(*self._arrays(), places, awaited)
        self._abandon_unsound(places, awaited)

    def _answer(self, offers: Any, actions: Ints, seconds_each: float, awaited: Ints) -> int:
        taken = stepping.answer(*self._arrays(), offers, actions, seconds_each, awaited)
        self._abandon_unsound(offers["place"][:taken], awaited[:taken])
        return taken

    def _abandon_unsound(self, places: Ints, awaited: Ints) -> None:
        """Abandons each match whose last step has left it with no mover or no legal action."""
        game = self.configuration.game
        for place, error in game.mistakes_in(self.configuration, self._states, places).items():
            if (has_changed := (places == place) & (awaited != UNCHANGED)).any():
                self.abandon(place, error)
                awaited[has_changed] = NO_PLAYER

    def turns_of(self, player: int, *, place: int | None = None) -> Batch:
        first, last = (0, len(self._slots)) if place is None else (place, place + 1)
        offers: Any = np.empty(last - first, Offer.dtype)
        return Batch(self, offers[: turns.gather(self._slots, self._states, player, first, last, offers)])

    def write(
        self, batch: Batch, view: int, first_id: int, *, with_packed: bool = False
    ) -> tuple[Batch, bytes]:
        game = self.configuration.game
        common = self._seen, self._turn_scratch, *self._constants, first_id, self._buffer
        if view in self._observation_bytes:
            size = self._observation_bytes[view]
            most = min(MAX_BATCH, 3 * BATCH_BYTES // (size + self._other_bytes))
            batch = batch[:most] if len(batch) > most else batch
            turns.write_columns(
                self._rules, self._states, batch._offers, *common, size, view == pb.VIEW_FEATURES
            )
        elif game.writes_views:
            offers, packed_bytes = batch._offers[:MAX_BATCH], len(self._seen) if with_packed else 0
            batch = batch[: turns.write_typed(self._rules, self._states, offers, *common, packed_bytes)]
        else:
            return write_generic(batch, first_id, with_packed=with_packed)
        return batch, self._written[: self._buffer.length].tobytes()
