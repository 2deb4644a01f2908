"""The arguments, spaces and rendering of both Farama interfaces: Gymnasium and PettingZoo."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
from gymnasium import spaces

from delve_games.buffers import Event
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.playthrough import may_see
from delve_games.registry import load_game

RENDER_MODES = ("ansi", "human")


def configuration_of(
    game: str | Configuration, seats: int | None, options: Mapping[str, object] | None
) -> Configuration:
    if isinstance(game, str):
        return load_game(game).configure(seats, options)
    if seats not in (None, game.seats) or options:
        raise InputError("A configuration has its own seats and options. Give those to `configure`.")
    return game


def feature_space(configuration: Configuration) -> spaces.Box:
    _, low, high = zip(*configuration.features, strict=True)
    return spaces.Box(np.array(low, np.float32), np.array(high, np.float32))


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f'render_mode must be "ansi", "human" or None, but is {mode!r:.60}.')
    return mode


def render_events(
    configuration: Configuration, events: Iterable[Event], viewer: int, mode: str | None
) -> str | None:
    """Tells the events that a seat or a spectator may see: "ansi" returns the text, and "human" prints it."""
    game, names = configuration.game, seat_names(configuration)
    text = "\n".join(
        game.tell(configuration, event, names).text for event in events if may_see(event, viewer)
    )
    if mode == "human" and text:
        print(text)
    return text if mode == "ansi" else None


def seat_names(configuration: Configuration) -> list[str]:
    return [f"seat_{seat}" for seat in range(configuration.seats)]
