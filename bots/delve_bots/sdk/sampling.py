"""Chooses the rules on which a turn's samples run: the library, or a game's own Python."""

from __future__ import annotations

import contextlib
import os

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.environment import LIBRARY, PLAIN_RULES
from delve_bots.sdk.library import open_rules
from delve_bots.sdk.library_states import LibrarySampler
from delve_bots.sdk.states import Sampler
from delve_games.errors import DelveError

_PLAIN_LAYOUT = "pickle"


def sampler_of(turn: pb.Turn, configuration: pb.Configuration) -> Sampler:
    if configuration.packed_layout != _PLAIN_LAYOUT:
        return LibrarySampler(turn, configuration)
    try:
        from delve_bots.sdk.plain_states import PlainSampler

        return PlainSampler(turn, configuration)
    except ImportError as error:
        raise DelveError(
            f"This bot cannot run the rules of {configuration.game}, which need {error.name}. "
            "Use `turn.simulate`."
        ) from None


def prepare(configuration: pb.Configuration) -> None:
    """Loads a configuration's rules before any clock starts, if the arena has handed them to this bot."""
    with contextlib.suppress(DelveError, ImportError):  # Only a bot that samples needs them. It is told then.
        if configuration.packed_layout != _PLAIN_LAYOUT:
            if os.environ.get(LIBRARY):
                open_rules(configuration.game, configuration.packed_configuration)
        elif os.environ.get(PLAIN_RULES):
            from delve_bots.sdk.plain_states import load_rules

            load_rules(configuration)
