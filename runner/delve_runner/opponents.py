"""Reads the opponents of a Gymnasium environment. `delve_bots` finds `read_opponent` by its entry point."""

from __future__ import annotations

import warnings

from delve_bots.builtin import built_in
from delve_bots.environments.opponents import BuiltInOpponent, Opponent
from delve_games.game import Configuration
from delve_runner.packaging.entries import read_entry


def read_opponent(bot: str, configuration: Configuration, move_time: float) -> Opponent:
    entry = read_entry(bot)
    if warning := entry.check_configuration(configuration):
        warnings.warn(warning, stacklevel=2)
    if entry.built_in:
        return BuiltInOpponent(built_in(entry.built_in, entry.options), configuration)
    from delve_runner.matches.folder_opponent import FolderOpponent

    return FolderOpponent(entry, configuration, move_time)
