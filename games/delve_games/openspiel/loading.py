"""Reads the name of an OpenSpiel game, and refuses the games that cannot be played here."""

from __future__ import annotations

import contextlib
import functools
import importlib
import logging
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyspiel
from open_spiel.python.observation import make_observation

from delve_games.buffers import MAX_SEATS
from delve_games.errors import InputError, suggest

MAX_NAME_LENGTH = 2000
TRIAL_SECONDS = 60
SEED_PARAMETER = "rng_seed"
"""Seeds a game that draws by itself, and so cannot list the outcomes of its chance nodes."""

_NEEDS_FILE = "it is read from a file, which a run would not store"
_REFUSED = {
    "chat_game": "it needs a language model",
    "crossword": "its actions have no numbers",
    "efg_game": _NEEDS_FILE,
    "nfg_game": _NEEDS_FILE,
}
_FILE_PARAMETER = re.compile(r"filename|.*_(file|root)")
_ERRORS = (pyspiel.SpielError, ValueError, TypeError, IndexError, RuntimeError, MemoryError, AssertionError)
"""What OpenSpiel's games in C++ and in Python raise for a wrong parameter."""
_stderr_lock = threading.RLock()


class UnplayableError(InputError):
    """The refusal of a game that OpenSpiel has."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"OpenSpiel's {name} cannot be played: {reason}.")
        self.name, self.reason = name, reason

    def __reduce__(self) -> tuple[type[UnplayableError], tuple[str, str]]:
        return type(self), (self.name, self.reason)


def all_names() -> list[str]:
    """Returns the names of OpenSpiel's games, with those that it writes in Python."""
    importlib.import_module("open_spiel.python.games")  # Importing them registers them.
    logging.getLogger("absl").setLevel(logging.ERROR)  # Hangman warns of its word list in every new state.
    return sorted(pyspiel.registered_names())


def canonical_name(text: str) -> str:
    """Returns one spelling of a name and its parameters. Raises InputError if it names no game."""
    text = re.sub(r"\s*([(),=])\s*", r"\1", text.strip())
    example = 'as in openspiel:kuhn_poker or "openspiel:pig(players=3)"'
    if not (parts := re.fullmatch(r"([\w-]+)(\([ -~]*\))?", text, re.ASCII)) or len(text) > MAX_NAME_LENGTH:
        raise InputError(f"{text[:80]!r} is not the name of an OpenSpiel game. Write it {example}.")
    try:
        with _without_stderr():
            parameters = pyspiel.game_parameters_from_string(parts[1].lower() + (parts[2] or ""))
    except _ERRORS:
        raise InputError(f"Cannot read the parameters of {text[:200]!r}. Write them {example}.") from None
    _check_parameters(parameters)
    return str(pyspiel.game_parameters_to_string(parameters)).removesuffix("()")


def _check_parameters(parameters: Mapping[str, Any]) -> None:
    """Checks a game's name and the names of its parameters, and those of any game among them."""
    name = str(parameters.get("name", ""))
    if name not in pyspiel.registered_names() and name not in all_names():
        raise InputError(f"OpenSpiel has no game {name[:80]!r}. {suggest(name[:80], all_names())}")
    if name in _REFUSED:
        raise UnplayableError(name, _REFUSED[name])
    known = next(kind for kind in pyspiel.registered_games() if kind.short_name == name)
    for key, value in parameters.items():
        if key != "name" and key not in known.parameter_specification:
            advice = suggest(key[:80], known.parameter_specification)
            raise InputError(f"OpenSpiel's {name} has no parameter {key[:80]!r}. {advice}")
        if _FILE_PARAMETER.fullmatch(key):
            raise UnplayableError(f"{name} with {key}", _NEEDS_FILE)
        if isinstance(value, Mapping):
            _check_parameters(value)


@functools.cache
def spiel_game(name: str) -> Any:
    """Returns OpenSpiel's own object for a game. Raises InputError if it cannot be played here."""
    if canonical_name(name).endswith(")"):
        _try_in_a_child(name)
    try:
        with _without_stderr():
            game = pyspiel.load_game(name)
            game.new_initial_state()
    except _ERRORS as error:
        problem = " ".join(str(error).split()).rstrip(".")
        if missing := re.fullmatch(r"Missing parameter (\w+)", problem):
            raise UnplayableError(name, f"it needs parameters, such as {missing[1]}") from None
        raise InputError(f"OpenSpiel refuses {name}: {problem}. Check its parameters.") from None
    if game.get_type().dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        raise UnplayableError(name, "it is a mean-field game, with a crowd in place of seats")
    if not 1 <= game.num_players() <= MAX_SEATS:
        raise UnplayableError(name, f"it has {game.num_players()} seats, and a match has 1 to {MAX_SEATS}")
    if draws_by_itself(game) and SEED_PARAMETER not in game.get_parameters():
        raise UnplayableError(name, "it draws by itself, and takes no seed")
    return game


def _try_in_a_child(name: str) -> None:
    """OpenSpiel checks few parameters, and a name may come from someone else's replay."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("trial_load.py")), name]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    try:
        subprocess.run(command, env=environment, capture_output=True, timeout=TRIAL_SECONDS, check=True)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        raise InputError(
            f"OpenSpiel crashes, or runs out of memory or time, as it sets up {name}. Check its parameters."
        ) from None


def draws_by_itself(game: Any) -> bool:
    return bool(game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC)


def seeded_game(name: str, seed: int) -> Any:
    """Returns a new object for a game that draws by itself, to serve one match."""
    game = spiel_game(name)
    return pyspiel.load_game(game.get_type().short_name, game.get_parameters() | {SEED_PARAMETER: seed})


def public_observation(game: Any) -> Any:
    """Returns what writes the facts that all seats know, or None. Few games tell those apart."""
    public = pyspiel.IIGObservationType(
        public_info=True, perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE
    )
    with _without_stderr(), contextlib.suppress(*_ERRORS):
        return make_observation(game, public)
    return None


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """OpenSpiel's C++ prints each error before it raises it, and warnings as it loads a game."""
    with _stderr_lock, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
