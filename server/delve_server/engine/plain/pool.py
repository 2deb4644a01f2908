"""The pool of a game in plain Python."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import NOBODY
from delve_games.errors import GameError
from delve_games.game import Configuration
from delve_games.plain.adapter import plain_logic
from delve_games.plain.chance import MatchRandom, keyed_hash
from delve_games.plain.logic import PlainState
from delve_server.engine.plain.turns import write_columns, write_generic
from delve_server.engine.pool import Batch, Pool
from delve_server.engine.slots import NEEDS_ROOM, NO_PLAYER, SEAT_SHIFT, UNCHANGED, charge_time, is_open

if TYPE_CHECKING:
    from delve_games.compiled.jit import Ints

_ACTIONS_SHOWN = 80


@dataclass(eq=False, slots=True)
class _Position:
    """Where one match stands."""

    seed: int
    rng: MatchRandom
    state: PlainState
    legal: list[int] = field(default_factory=list)
    """What the mover is offered."""
    is_saved: bool = False
    """Whether a snapshot holds it. It is then never changed: the next move is made in a copy."""


class PlainPool(Pool):
    """A pool whose states are Python objects."""

    def __init__(self, configuration: Configuration) -> None:
        super().__init__(configuration)
        self._logic = plain_logic(configuration)
        self._positions: dict[int, _Position] = {}
        """By place. A match whose set-up failed has none."""

    def state(self, place: int) -> PlainState:
        return self._positions[place].state

    def mover(self, place: int) -> int:
        return self._positions[place].state.mover

    def legal_actions(self, place: int) -> list[int]:
        return self._positions[place].legal

    def observation(self, place: int, seat: int) -> bytes:
        """Returns a whole state whose secrets are drawn afresh, or nothing if the game cannot make one.

        No bot can work out the generator, or it could undo a shuffle and so find the true secrets.
        """
        logic, position = self._logic, self._positions[place]
        if not logic.offers("sample"):
            return b""
        if not logic.game.has_secrets:
            return logic.pack(position.state)
        rng = MatchRandom(position.seed, f"sample {seat} {position.state.decisions}")
        return logic.pack(logic.sample(position.state, seat, rng))

    def close(self, places: Sequence[int]) -> None:
        super().close(places)
        for place in places:
            self._positions.pop(place, None)

    def _add_states(self, count: int) -> None:
        """The positions need no room in advance."""

    def _save_state(self, place: int) -> _Position | None:
        if position := self._positions.get(place):
            position.is_saved = True
        return position

    def _load_state(self, place: int, saved: _Position | None) -> None:
        if saved:
            self._positions[place] = saved

    def _set_up(self, places: Ints) -> None:
        for place in places.tolist():
            try:
                self._play_again(place, [])
            except GameError as error:
                self.abandon(place, error)

    def _play_again(self, place: int, actions: list[int]) -> _Position:
        rng = MatchRandom(seed := self.seed(place))
        position = _Position(seed, rng, self._logic.setup(rng)[0])
        for action in actions:
            self._logic.step(position.state, action, rng)
        self._positions[place] = position
        return position

    def _to_change(self, place: int) -> _Position:
        position = self._positions[place]
        if not position.is_saved:
            return position
        with contextlib.suppress(GameError):
            if self._logic.can_copy:
                self._positions[place] = _Position(
                    position.seed, copy.copy(position.rng), position.state.copy()
                )
                return self._positions[place]
        return self._play_again(place, self.actions([place])[0].tolist())

    def _advance(self, places: Ints, awaited: Ints) -> None:
        for index, place in enumerate(places.tolist()):
            awaited[index] = NO_PLAYER if place in self.failures else self._play_on(place, None)

    def _answer(self, offers: Any, actions: Ints, seconds_each: float, awaited: Ints) -> int:
        offers = offers[: len(actions)].view(np.recarray)
        places, movers = offers.place, offers.seat
        slots = self._slots[places].view(np.recarray)
        are_open, taken = is_open(slots, offers), 0
        for place, action, needs_answer in zip(
            places.tolist(), actions.tolist(), are_open.tolist(), strict=True
        ):
            if not needs_answer:
                awaited[taken] = UNCHANGED
            elif self._have_actions_changed(place):
                awaited[taken] = NO_PLAYER
            elif action in self._positions[place].legal:
                awaited[taken] = self._play_on(place, action)
            else:
                break
            taken += 1
        moved = np.flatnonzero(are_open[:taken])
        self._charge(slots[moved], places[moved], movers[moved], seconds_each)
        return taken

    def _charge(self, slots: Any, places: Ints, movers: Ints, seconds: float) -> None:
        """`slots` are as they were before these moves."""
        seats = self._slots["seats"][places, movers].view(np.recarray)
        charge_time(slots, seats, seconds)
        self._slots["seats"][places, movers] = seats
        self._slots["used"][places] = 0.0

    def _have_actions_changed(self, place: int) -> bool:
        """Abandons the match unless the game still gives the actions that the mover was offered."""
        logic, position = self._logic, self._positions[place]
        try:
            if (legal := logic.legal_actions(position.state)) == position.legal:
                return False
            lists = f"{position.legal!s:.{_ACTIONS_SHOWN}} and then {legal!s:.{_ACTIONS_SHOWN}}"
            problem = f"gave {lists} for one decision. Only `apply` may change the state, or use chance"
            self.abandon(place, logic.mistake(logic.game.legal_actions, problem))
        except GameError as error:
            self.abandon(place, error)
        return True

    def _play_on(self, place: int, action: int | None) -> int:
        """Takes the action, if there is one, and plays for seats that have left. Returns whom it awaits."""
        logic, slots = self._logic, self._slots
        seats = slots["seats"]
        try:
            position = self._to_change(place)
            state = position.state
            while True:
                if action is not None:
                    entry = action | state.mover << SEAT_SHIFT
                    logic.step(state, action, position.rng)
                    self._histories[place, state.decisions - 1] = entry
                    slots["decisions"][place] = state.decisions
                if state.mover == NOBODY:
                    return self._finish(place, state)
                if state.decisions == self._histories.shape[1]:
                    return NEEDS_ROOM
                if not seats["forfeit"][place, state.mover]:
                    position.legal = logic.legal_actions(state)
                    awaited: int = seats["player"][place, state.mover]
                    slots["awaited"][place] = awaited
                    return awaited
                action = logic.playout_action(state, MatchRandom(position.seed, f"playout {state.decisions}"))
        except GameError as error:
            self.abandon(place, error)
            return NO_PLAYER

    def _finish(self, place: int, state: PlainState) -> int:
        self._seats("payoff")[place], self._seats("points")[place] = self._logic.outcome(state)
        self._slots["awaited"][place] = NO_PLAYER
        return NO_PLAYER

    def turns_of(self, player: int, *, place: int | None = None) -> Batch:
        first, last = (0, len(self._slots)) if place is None else (place, place + 1)
        is_due = (self._slots["awaited"][first:last] == player) & (player != NO_PLAYER)
        places = first + np.flatnonzero(is_due)
        batch = self._turns_at(places)
        batch._offers["seed"] = [_bot_seed(self._positions[each]) for each in places.tolist()]
        return batch

    def write(
        self, batch: Batch, view: int, first_id: int, *, with_packed: bool = False
    ) -> tuple[Batch, bytes]:
        if view == pb.VIEW_PACKED:
            return write_columns(batch, first_id, self.observation)
        if view == pb.VIEW_FEATURES and self._logic.offers("features"):
            return write_columns(batch, first_id, self._features)
        if view in (pb.VIEW_FEATURES, pb.VIEW_ACTIONS):
            return write_columns(batch, first_id, lambda place, seat: b"")
        return write_generic(batch, first_id, with_packed=with_packed)

    def _features(self, place: int, seat: int) -> bytes:
        return self._logic.features(self.state(place), seat).tobytes()


def _bot_seed(position: _Position) -> int:
    return int.from_bytes(keyed_hash(position.seed, b"bot %d" % position.state.decisions)[:8], "little") >> 1
