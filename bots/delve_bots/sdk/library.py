"""Loads the rules library, which is the one that `delve games export` writes. It needs no Numba."""

from __future__ import annotations

import ctypes
import functools
import os
import weakref
from ctypes import c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

from delve_bots.sdk.environment import LIBRARY
from delve_games.errors import DelveError

KEPT_CONFIGURATIONS = 64
_BUFFER = (c_void_p, c_int64)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "delve_open": (c_void_p, c_void_p, c_size_t),
    "delve_close": (None, c_void_p),
    "delve_seats": (c_int64, c_void_p),
    "delve_sample": (c_void_p, c_void_p, c_void_p, c_size_t, c_uint64),
    "delve_start": (c_void_p, c_void_p, c_uint64, c_uint64),
    "delve_copy": (c_void_p, c_void_p, c_uint64),
    "delve_free": (None, c_void_p),
    "delve_mover": (c_int64, c_void_p),
    "delve_legal_actions": (c_int64, c_void_p, *_BUFFER),
    "delve_apply": (c_int64, c_void_p, c_int64),
    "delve_play_at_random": (c_int64, c_void_p),
    "delve_play_sensibly": (c_int64, c_void_p, c_int64),
    "delve_payoffs": (c_int64, c_void_p, *_BUFFER),
    "delve_observation": (c_int64, c_void_p, c_int64, *_BUFFER),
    "delve_features": (c_int64, c_void_p, c_int64, *_BUFFER),
    "delve_view": (c_int64, c_void_p, c_int64, *_BUFFER),
    "delve_details": (c_int64, c_void_p, c_int64, *_BUFFER),
}
"""The result and then the arguments of each function in delve_rules.h."""


class OpenRules:
    """A `delve_rules` of the library: the rules of one configuration. It is closed when nothing uses it."""

    def __init__(self, game: str, packed_configuration: bytes) -> None:
        self.library = load(os.environ.get(LIBRARY) or _build(game))
        self.handle: int = self.library.delve_open(packed_configuration, len(packed_configuration))
        if not self.handle:
            raise DelveError(
                f"The server runs another version of {game} than this machine has, so `sample` cannot follow "
                "it. Install the server's version of Delve Arena, or use `turn.simulate`."
            )
        weakref.finalize(self, self.library.delve_close, self.handle).atexit = False


open_rules = functools.lru_cache(KEPT_CONFIGURATIONS)(OpenRules)
"""Opens the rules of a configuration, unless they are open."""


@functools.cache
def load(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise DelveError(f"Cannot load the rules library: {error}.") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _build(game: str) -> str:
    """Finds or builds the library, for a program that the arena did not start, such as a unit test."""
    try:
        from delve_games.library import building
        from delve_games.registry import load_game
    except ImportError:
        raise DelveError(
            "The arena gave this bot no rules library. Put `rules = true` in its bot.toml to ask for one."
        ) from None
    return str(building.library_folder([load_game(game)]) / building.LIBRARY)
