"""The methods of a plain game, written once for all of OpenSpiel's games."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar

import pyspiel

from delve_games.generic import View
from delve_games.openspiel.loading import draws_by_itself, public_observation, spiel_game
from delve_games.openspiel.states import SpielState, replayed
from delve_games.plain.interface import PlainGame

_Type = pyspiel.GameType

RESAMPLED = frozenset(
    {"bargaining", "euchre", "hearts", "kuhn_poker", "leduc_poker", "oh_hell", "universal_poker"}
)
"""The games whose `resample_from_infostate` gives a history with nothing of the true secrets in it.

That of gin rummy keeps the true history, and that of coloured trails the true chips. A playout of bridge is
too slow to search with. The rest have none."""
_UNDECLARED_SECRETS = re.compile(r"\b(python_hangman|fully_obs=False)\b")
"""Hangman and laser tag with fog say that they have no secrets, and so does a game that wraps either."""
_SEEDS = 1 << 30
_NOTHING_PUBLIC = "OpenSpiel does not say what a spectator knows of this game. Each seat has its own view."


class SpielRules(PlainGame):
    """An OpenSpiel game. `rules_class` makes the subclass for one name."""

    spiel_name: ClassVar[str]
    hides_state: ClassVar[bool]
    """Whether it has other secrets than the choices in a simultaneous move."""

    def __init__(self, seats: int, options: Mapping[str, Any]) -> None:
        super().__init__(seats, options)
        self._game = spiel_game(self.spiel_name)
        self._type = self._game.get_type()
        self._public = public_observation(self._game) if self.hides_state else None

    def setup(self, rng: Random) -> SpielState:
        seed = int(rng.random() * _SEEDS) if draws_by_itself(self._game) else None
        state = replayed(self.spiel_name, seed, (), ())
        state.advance(rng)
        return state

    def mover(self, state: SpielState) -> int | None:
        return state.mover()

    def legal_actions(self, state: SpielState) -> list[int]:
        actions: list[int] = state.inner.legal_actions(state.mover())
        return actions

    def apply(self, state: SpielState, action: int, rng: Random) -> None:
        state.apply(action, rng)

    def points(self, state: SpielState) -> list[float]:
        returns: list[float] = state.inner.returns()
        return returns

    def copy(self, state: SpielState) -> SpielState:
        return state.copy()

    def sides(self) -> Sequence[int]:
        return [0] * self.seats if self._type.utility == _Type.Utility.IDENTICAL else range(self.seats)

    def label(self, state: SpielState, action: int) -> str:
        label: str = state.inner.action_to_string(state.mover(), action)
        return label

    def view(self, state: SpielState, seat: int | None) -> View:
        if seat is None:
            return View(self._public_text(state))
        known = {}
        if self._type.provides_information_state_string:
            known["information_state"] = state.inner.information_state_string(seat)
        if self._type.provides_observation_string:
            known["observation"] = state.inner.observation_string(seat)
        text = next(iter(known.values()), "") if self.hides_state else self._public_text(state)
        return View(text, known, self._tensor(state, seat))

    def _public_text(self, state: SpielState) -> str:
        if self.hides_state:
            if self._public is None:
                return _NOTHING_PUBLIC
            texts: set[str | None] = {
                self._public.string_from(state.inner, seat) for seat in range(self.seats)
            }
            return (len(texts) == 1 and texts.pop()) or _NOTHING_PUBLIC
        text = str(state.inner).rstrip()
        if hasattr(state.inner, "debug_string"):  # Chess and its kin show a board only there.
            board: str = state.inner.debug_string().strip("\n")
            text = board if text in board else f"{board}\n{text}"
        if state.last_chosen:
            labels = (state.inner.action_to_string(*choice) for choice in enumerate(state.last_chosen))
            text += f"\nLast chosen: {', '.join(labels)}"
        return text

    def _tensor(self, state: SpielState, seat: int) -> list[float]:
        tensor: list[float] = []
        if self._type.provides_information_state_tensor:
            tensor = state.inner.information_state_tensor(seat)
        elif self._type.provides_observation_tensor:
            tensor = state.inner.observation_tensor(seat)
        return tensor

    def _sample(self, state: SpielState, seat: int, rng: Random) -> None:
        if self.hides_state:
            state.inner = state.inner.resample_from_infostate(seat, rng.random)
        state.chosen = tuple(
            action if other == seat else rng.choice(state.inner.legal_actions(other) or [action])
            for other, action in enumerate(state.chosen)
        )


def rules_class(name: str) -> type[SpielRules]:
    """Returns the class of a game, with the capabilities that it has. Raises InputError if it is refused."""
    game = spiel_game(name)
    kind, seats = game.get_type(), game.num_players()
    is_simultaneous = kind.dynamics == _Type.Dynamics.SIMULTANEOUS and seats > 1
    hides_state = _hides_state(game)
    attributes: dict[str, Any] = {
        "spiel_name": name,
        "title": kind.long_name,
        "summary": f"OpenSpiel's {name}.",
        "seat_counts": range(seats, seats + 1),
        "hides_state": hides_state,
        "has_secrets": hides_state or is_simultaneous,
        "has_chance": _has_chance(game),
        "action_count": game.num_distinct_actions(),
        "max_decisions": max(PlainGame.max_decisions, game.max_game_length() * seats),
    }
    can_be_sampled = kind.short_name in RESAMPLED if hides_state else is_simultaneous
    if can_be_sampled:
        attributes["sample"] = SpielRules._sample
    if _has_tensor(game):
        attributes["features"] = SpielRules._tensor
    return type(kind.short_name, (SpielRules,), attributes)


def _hides_state(game: Any) -> bool:
    """A game that draws by itself has a secret in its seed."""
    is_imperfect = game.get_type().information == _Type.Information.IMPERFECT_INFORMATION
    return is_imperfect or draws_by_itself(game) or bool(_UNDECLARED_SECRETS.search(str(game)))


def _has_tensor(game: Any) -> bool:
    if game.get_type().provides_information_state_tensor:
        return bool(game.information_state_tensor_size())
    return bool(game.get_type().provides_observation_tensor and game.observation_tensor_size())


def _has_chance(game: Any) -> bool | None:
    """Returns None where only playing can tell: some parameters take a game's chance away."""
    if game.get_type().chance_mode == _Type.ChanceMode.DETERMINISTIC:
        return False
    return True if draws_by_itself(game) or game.new_initial_state().is_chance_node() else None
