"""The kernel of a `BasicGame`, which puts its events into words and reports its mistakes."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from delve_games import mistakes
from delve_games.buffers import EVERYONE, NOBODY, Event, Legal, Rng
from delve_games.compiled.jit import callback
from delve_games.compiled.kernel import Kernel
from delve_games.errors import DelveError, GameError
from delve_games.game import Configuration, Game, compile_functions
from delve_games.generic import ActionEvent
from delve_games.records import Bytes

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_UNKNOWN_NAME = re.compile(r"name '(\w+)' is not defined")
_PLACE = re.compile(r'File "(.+\.py)", line (\d+)')


class BasicKernel(Kernel):
    """A kernel whose events are `ActionEvent`s, and which checks the movers and the legal actions."""

    def __init__(self, configuration: Configuration) -> None:
        """The game must be a `BasicGame`. Raises GameError if its rules cannot be compiled."""
        self._game: Any = configuration.game
        self._labels = configuration.labels
        try:
            compiled = compile_functions(self._game)
        except (DelveError, OSError):
            raise
        except Exception as error:  # Numba's errors have no common base.
            raise GameError(_not_compiled(self._game, error)) from None
        super().__init__(compiled, configuration.record(), configuration.seats, self._game.state_type)

    def setup(self, rng: Rng) -> tuple[Bytes, list[Any]]:
        state, reported = super().setup(rng)
        self._check_mover(state, "setup")
        return state, [self._in_words(event, 0) for event in reported]

    def legal_actions(self, state: Bytes) -> list[int]:
        legal, count = super().legal_actions(state), len(self._labels)
        if not legal and self.mover(state) != NOBODY:
            raise self._mistake("legal_actions", "offers no action, yet `state.mover` is not NOBODY")
        if unknown := [action for action in legal if not 0 <= action < count]:
            raise self._mistake("legal_actions", f"offers {unknown[0]}, but the actions are 0 to {count - 1}")
        return legal

    def apply(self, state: Bytes, action: int, rng: Rng) -> list[Any]:
        """Returns the events that the rules report, or if there are none, one for the action."""
        seat = self.mover(state)
        is_public = self._game.guarded(self._game.is_public, self._game.state_type.over(state), action)
        reported = super().apply(state, action, rng)
        self._check_mover(state, "apply")
        events = [self._in_words(event, action if is_public else 0) for event in reported]
        return events or [
            ActionEvent(EVERYONE if is_public else 1 << seat, seat, action, self._labels[action])
        ]

    def mistakes_in(self, states: Bytes, rows: ArrayLike) -> dict[int, GameError]:
        """As `Game.mistakes_in`."""
        from delve_games.basic.soundness import keep_unsound

        unsound, found = np.array(rows, np.int64), {}
        count = keep_unsound(self.rules, states, unsound, Legal.new(), len(self._labels))
        for row in unsound[:count].tolist():
            try:
                self._check_mover(states[row], "apply")
                self.legal_actions(states[row])
            except GameError as error:
                found[row] = error
        return found

    def _in_words(self, event: Event, action: int) -> ActionEvent:
        try:
            words = self._game.events[event.kind].format(*event.values.tolist())
        except (LookupError, ValueError):
            raise self._game.mistake(f"`events` has no fitting words for the event {event.kind}") from None
        if not 0 <= event.seat < self.seats:
            raise self._game.mistake(f"the event {words!r} is reported for {event.seat}, which is no seat")
        return ActionEvent(int(event.audience), int(event.seat), action, words)

    def _check_mover(self, state: Bytes, function: str) -> None:
        if not NOBODY <= (mover := self.mover(state)) < self.seats:
            raise self._mistake(function, f"makes `state.mover` {mover}, which is neither a seat nor NOBODY")

    def _mistake(self, function: str, problem: str) -> GameError:
        own = getattr(self._game.functions(), function)
        return GameError(mistakes.went_wrong(self._game.name, f"`{function}` {problem}", own))


def _not_compiled(game: Game, error: Exception) -> str:
    """Returns the cause in Numba's long message, with the innermost line of the game's own that it names."""
    message, folder = _COLOUR.sub("", str(error)), Path(inspect.getfile(type(game))).resolve().parent
    cause = next((line for line in message.splitlines() if line and not line.startswith("Failed in")), "")
    places = [(Path(file).resolve(), int(line)) for file, line in _PLACE.findall(message)]
    if isinstance(error, KeyError):  # That is all that Numba says of a misspelt field.
        cause, places = f"the record has no field {message}", _uses_of(f".{error.args[0]}", folder)
    elif unknown := _UNKNOWN_NAME.search(message):
        places = _uses_of(unknown[1], folder)
    elif "NRT" in message:  # Numba's runtime, which allocates.
        cause = "compiled rules cannot make a list, a text or an array"
    problem = f"Numba cannot compile it: {cause or type(error).__name__}"
    for file, line in places:
        if file.parent == folder:
            return mistakes.on_line(game.name, problem, str(file), line)
    return mistakes.went_wrong(game.name, problem, _first_to_fail(game))


def _first_to_fail(game: Game) -> Callable[..., Any] | None:
    for function in filter(None, vars(game.functions()).values()):
        try:
            callback(function, owner=type(game))
        except Exception:
            return cast("Callable[..., Any]", function)
    return None


def _uses_of(name: str, folder: Path) -> list[tuple[Path, int]]:
    return [
        (file, number)
        for file in sorted(folder.glob("*.py"))
        for number, line in enumerate(file.read_text("utf-8", "replace").splitlines(), 1)
        if re.search(rf"\b{re.escape(name)}\b", line)
    ]
