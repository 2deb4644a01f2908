"""Runs the methods of a game in plain Python. It checks what each returns, and reports any mistake."""

from __future__ import annotations

import copyreg
import functools
import io
import pickle
from collections.abc import Callable
from random import Random
from typing import Any, Literal, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import generic_pb2 as pb
from delve_games import mistakes
from delve_games.buffers import EVERYONE, NOBODY, SPECTATOR
from delve_games.errors import GameError, InputError
from delve_games.generic import ActionEvent
from delve_games.plain import replies, watchdog
from delve_games.plain.chance import MatchRandom
from delve_games.plain.interface import PlainGame
from delve_games.text_files import MEGABYTE

T = TypeVar("T")
Capability = Literal["sample", "estimate", "features"]

MAX_PACKED_BYTES = MEGABYTE
_SIGNATURES = {
    "sample": "sample(self, state, seat, rng)",
    "estimate": "estimate(self, state)",
    "features": "features(self, state, seat)",
}


class PlainState:
    """A game's own state, with what is known about it without asking the game again."""

    __slots__ = ("_logic", "decisions", "mover", "value")

    def __init__(self, logic: PlainLogic, value: Any, mover: int, decisions: int) -> None:
        self._logic, self.value, self.mover, self.decisions = logic, value, mover, decisions

    def copy(self) -> PlainState:
        return self._logic.copy(self)

    def __deepcopy__(self, memo: object) -> PlainState:
        return self.copy()


class PlainLogic:
    """The `GameLogic` of a game in plain Python. Any method raises GameError if the game makes a mistake."""

    def __init__(self, name: str, game: PlainGame) -> None:
        self.name, self.game, self.seats = name, game, game.seats
        self.is_in_a_bot = False
        """Whether a user's bot calls it, whose own errors must not be taken for the game's."""
        self._check_seat = functools.partial(replies.seat, self.seats)
        self._check_by_seat = functools.partial(replies.by_seat, self.seats)
        limit = min(game.action_count or replies.ACTION_LIMIT, replies.ACTION_LIMIT)
        self._check_actions = functools.partial(replies.actions, limit)
        watchdog.watch_calls_of(PlainLogic._call.__code__)
        self.sides = self._call(functools.partial(replies.sides, self.seats), game.sides)

    def _call(self, check: Callable[[Any], T], method: Callable[..., Any], *arguments: Any) -> T:
        try:
            return check(method(*arguments))
        except replies.WrongReplyError as error:
            raise self.mistake(method, str(error)) from None
        except watchdog.CallTooLong as error:
            problem = (
                f"`{method.__name__}` has not returned after {watchdog.MAX_CALL_SECONDS:g} s of work "
                f"or {watchdog.MAX_WAIT_SECONDS:g} s of waiting"
            )
            raise GameError(mistakes.went_wrong(self.name, problem, method, error)) from None
        except (Exception, SystemExit) as error:
            if self.is_in_a_bot and mistakes.is_the_programs_own(error):
                raise
            raise GameError(mistakes.raised_by(self.name, error, method)) from None

    def mistake(self, method: Callable[..., Any], problem: str) -> GameError:
        """Returns the error for a problem with one of the game's methods, which follows its name."""
        return GameError(mistakes.went_wrong(self.name, f"`{method.__name__}` {problem}", method))

    def setup(self, rng: Random) -> tuple[PlainState, list[ActionEvent]]:
        if (value := self._call(_as_it_is, self.game.setup, rng)) is None:
            raise self.mistake(self.game.setup, "returned None, but must return the first state")
        return PlainState(self, value, self._call(self._check_seat, self.game.mover, value), 0), []

    def mover(self, state: PlainState) -> int:
        return state.mover

    def legal_actions(self, state: PlainState) -> list[int]:
        if state.mover == NOBODY:
            return []
        return self._call(self._check_actions, self.game.legal_actions, state.value)

    def step(self, state: PlainState, action: int, rng: Random) -> None:
        """Like `apply`, but quicker, since it writes no event."""
        if (value := self._call(_as_it_is, self.game.apply, state.value, action, rng)) is not None:
            state.value = value
        state.mover = self._call(self._check_seat, self.game.mover, state.value)
        state.decisions += 1
        if state.decisions >= self.game.max_decisions and state.mover != NOBODY:
            raise GameError(mistakes.never_ends(self.name, state.decisions, self.game.mover))

    def apply(self, state: PlainState, action: int, rng: Random) -> list[ActionEvent]:
        audience = (
            EVERYONE if self._call(bool, self.game.is_public, state.value, action) else 1 << state.mover
        )
        event = ActionEvent(audience, state.mover, action, self.label(state, action))
        self.step(state, action, rng)
        return [event]

    def outcome(self, state: PlainState) -> tuple[list[float], list[float]]:
        """A payoff is the share of the other sides' seats that have fewer points, with a tie as half."""
        points = self._call(self._check_by_seat, self.game.points, state.value)
        payoffs = []
        for own, side in zip(points, self.sides, strict=True):
            halves = [(own > p) + (own >= p) for p, s in zip(points, self.sides, strict=True) if s != side]
            # With no rival, a payoff only has to rise with the points.
            payoffs.append(sum(halves) / len(halves) / 2 if halves else 0.5 + own / (2 + 2 * abs(own)))
        return payoffs, points

    def playout_action(self, state: PlainState, rng: Random) -> int:
        return rng.choice(self.legal_actions(state))

    def label(self, state: PlainState, action: int) -> str:
        return self._call(replies.label, self.game.label, state.value, action) or str(action)

    def view(self, state: PlainState, seat: int, with_picture: bool = False) -> pb.GenericView:
        viewer = None if seat == SPECTATOR else seat
        message = self._call(replies.view, self.game.view, state.value, viewer)
        if with_picture:
            message.picture = self._call(replies.picture, self.game.picture, state.value, viewer)
        return message

    def copy(self, state: PlainState) -> PlainState:
        return PlainState(
            self, self._call(_as_it_is, self.game.copy, state.value), state.mover, state.decisions
        )

    def offers(self, capability: Capability) -> bool:
        return self._lacks(capability) is None

    def require(self, capability: Capability, user: str) -> None:
        """Raises InputError, which names what to add, unless the game has what `user` needs."""
        if lack := self._lacks(capability):
            raise InputError(f"{user} cannot be used with {self.name}, {lack}.")

    def _lacks(self, capability: Capability) -> str | None:
        is_written = getattr(type(self.game), capability) is not getattr(PlainGame, capability)
        remedy = f"add the method `{_SIGNATURES[capability]}`"
        if capability != "sample":
            return None if is_written else f"which has no {capability}: {remedy}"
        if self.game.has_secrets and not is_written:
            return f"whose secrets cannot be sampled: {remedy}, or `has_secrets = False` if it has none"
        return self._why_not_copied

    @functools.cached_property
    def _why_not_copied(self) -> str | None:
        state = self._first_state()
        try:
            _pickled(state.value)
        except Exception as error:
            return (
                f"whose state cannot be pickled, as it must be to reach a bot ({error!s:.200}): "
                "keep only plain data in it, or give its class `__reduce__`"
            )
        return None

    @property
    def can_copy(self) -> bool:
        return self._why_not_copied is None

    def _first_state(self) -> PlainState:
        try:
            return self.setup(MatchRandom(0))[0]
        except GameError as error:
            raise error.in_match(0, 0) from None

    def sample(self, observation: PlainState, seat: int, rng: Random) -> PlainState:
        """`observation` is a whole state: the true one, or an earlier sample for the same seat."""
        state = self.copy(observation)
        if self.game.has_secrets:
            self.require("sample", "Search")
            if (value := self._call(_as_it_is, self.game.sample, state.value, seat, rng)) is not None:
                state.value = value
        return state

    def estimate(self, state: PlainState) -> list[float]:
        self.require("estimate", "An estimate")
        guesses = self._call(self._check_by_seat, self.game.estimate, state.value)
        return [min(max(float(guess), 0.0), 1.0) for guess in guesses]

    def features(self, observation: PlainState, seat: int) -> NDArray[np.float32]:
        self.require("features", "A view of features")
        values = self._call(replies.features, self.game.features, observation.value, seat)
        if len(values) != self.feature_count:
            problem = (
                f"returned {len(values)} numbers, but {self.feature_count} at the start. It must not vary"
            )
            raise self.mistake(self.game.features, problem)
        return values

    @functools.cached_property
    def feature_count(self) -> int:
        if not self.offers("features"):
            return 0
        return len(self._call(replies.features, self.game.features, self._first_state().value, 0))

    def pack(self, state: PlainState) -> bytes:
        """Returns a whole state as bytes, secrets and all."""
        try:
            packed = _pickled((state.value, state.mover, state.decisions))
        except Exception as error:
            raise self.mistake(self.game.apply, f"left a state that cannot be pickled: {error}") from None
        if len(packed) > MAX_PACKED_BYTES:
            raise self.mistake(self.game.apply, "left a state that is over the limit of 1 MB")
        return packed

    def unpack(self, packed: bytes) -> PlainState:
        """The inverse of `pack`. The bytes can run code, so they must come from where the game's code did."""
        return PlainState(self, *pickle.loads(packed))


def _as_it_is(reply: Any) -> Any:
    return reply


def _refuse_generator(generator: MatchRandom) -> NoReturn:
    raise TypeError("it holds `rng`, which would tell a bot the chance to come")


class _Pickler(pickle.Pickler):
    """A pickler that refuses a match's generator."""

    dispatch_table = copyreg.dispatch_table | {MatchRandom: _refuse_generator}


def _pickled(value: Any) -> bytes:
    _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()
