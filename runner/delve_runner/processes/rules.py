"""Hands a folder bot the rules library: for the SDK's `turn.sample()`, and as DELVE_RULES."""

from __future__ import annotations

import asyncio
import io
import os
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from delve_bots.sdk.environment import LIBRARY, PLAIN_RULES, RULES
from delve_games.background import in_thread
from delve_games.errors import DelveError, HarnessError, InputError
from delve_games.game import Game
from delve_games.registry import load_game, usual_game_names
from delve_runner.packaging.entries import Entry
from delve_runner.sandbox.bubblewrap import plain_rules_to_show

SANDBOX_FOLDER = "/delve/rules"
"""Where a sandbox shows the library and its header."""
_LOADER_PATH = "LD_LIBRARY_PATH"


class HandedRules(NamedTuple):
    """What a bot's process is given so that it finds the rules."""

    shown: dict[str, Path]
    """What its sandbox is to show, by the path there."""
    environment: dict[str, str]


async def rules_for(entry: Entry, games: Collection[Game] | None = None, *, confined: bool) -> HandedRules:
    """Returns the rules for a bot's build or run. The first call on a machine compiles them.

    A Python bot gets the compiled `games` in play, or with None every usual game that it plays. A bot with
    `rules = true` gets all of those for any usual game, so that its build and its matches share a library.

    A Python bot whose code mentions `sample` can also run the `games` that are in plain Python.

    Raises:
        DelveError: if the library cannot be built for a bot that has asked for it.
    """
    handed = await _compiled_rules(entry, games, confined=confined)
    if any(not game.is_compiled for game in games or ()) and entry.manifest and _may_sample(entry):
        handed.environment[PLAIN_RULES] = "1"
        if confined:
            handed.shown.update(plain_rules_to_show())
    return handed


async def _compiled_rules(entry: Entry, games: Collection[Game] | None, *, confined: bool) -> HandedRules:
    if not (manifest := entry.manifest):
        return HandedRules({}, {})
    usual = [load_game(name) for name in usual_game_names() if manifest.plays(name)]
    if games is None or (manifest.rules and all(game.name in usual_game_names() for game in games)):
        games = {*usual, *(games or ())}
    compiled = [game for game in games if game.is_compiled]
    if manifest.rules and games and not compiled:
        raise InputError(
            f"{entry.name} has `rules = true`, but only a compiled game has a C library. Use Simulate."
        )
    if not (manifest.rules or (compiled and _may_use_sdk(entry))):
        return HandedRules({}, {})
    try:
        library = await asyncio.wrap_future(in_thread(lambda: _library(compiled)))
    except DelveError as error:
        if manifest.rules or isinstance(error, HarnessError):
            raise
        return HandedRules({}, {})  # Most Python bots never sample, so they can play without it.
    folder = SANDBOX_FOLDER if confined else str(library.parent)
    environment = {LIBRARY: f"{folder}/{library.name}"}
    if manifest.rules:
        inherited = None if confined else os.environ.get(_LOADER_PATH)
        environment |= {RULES: folder, _LOADER_PATH: os.pathsep.join(filter(None, [folder, inherited]))}
    return HandedRules({folder: library.parent} if confined else {}, environment)


def _may_use_sdk(entry: Entry) -> bool:
    assert entry.manifest
    assert entry.snapshot
    with zipfile.ZipFile(io.BytesIO(entry.snapshot.archive)) as archive:
        is_python = "python" in entry.manifest.run or any(name.endswith(".py") for name in archive.namelist())
    return is_python and entry.manifest.protocol == "grpc"


def _may_sample(entry: Entry) -> bool:
    """Loading a plain game takes a bot about as long as the rest of its start, so only these bots do it."""
    assert entry.snapshot
    with zipfile.ZipFile(io.BytesIO(entry.snapshot.archive)) as archive:
        sources = (name for name in archive.namelist() if name.endswith(".py"))
        return _may_use_sdk(entry) and any(b"sample" in archive.read(name) for name in sources)


def _library(games: Collection[Game]) -> Path:
    from delve_games.library import building

    return building.library_folder(games) / building.LIBRARY
