"""Finds a bot within the folders that zipping and unzipping have put around it."""

from __future__ import annotations

import zipfile
from pathlib import Path

from delve_games.errors import InputError
from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.snapshot import NEVER_COPIED, abridged

_MAX_LEVELS = 3
_NOT_CODE = (".md", ".txt", ".pdf", ".zip", "thumbs.db", "desktop.ini")
"""The endings of files that may lie beside the bot's folder."""


def path_to_bot(top: Path | zipfile.Path, *, source: str) -> list[str]:
    """Returns the names of the folders from `top` down to the bot.toml.

    Raises:
        InputError: if there is no such bot.toml. The message names any that may have been meant.
    """
    folder = top.joinpath(*(names := wrapping_folders(top)))
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{source} has no {MANIFEST}. {_remedy(folder, names)}")
    return names


def wrapping_folders(top: Path | zipfile.Path) -> list[str]:
    """Returns the names of the folders from `top` down to the first that has a bot.toml or code.

    It goes down only where there is one folder and no code, so that it never plays an old copy by mistake.
    """
    folder, names = top, list[str]()
    while not (folder / MANIFEST).is_file() and len(names) < _MAX_LEVELS:
        inside = [path for path in folder.iterdir() if path.name[0] != "." and path.name not in NEVER_COPIED]
        needed = [path.name for path in inside if path.is_dir() or not path.name.lower().endswith(_NOT_CODE)]
        if len(needed) != 1 or not (folder / needed[0]).is_dir():
            break
        folder, names = folder / needed[0], [*names, needed[0]]
    return names


def _remedy(folder: Path | zipfile.Path, names: list[str]) -> str:
    inside = {"/".join([*names, path.name]): path for path in folder.iterdir()}
    if misnamed := [name for name, path in inside.items() if path.name.lower().startswith(MANIFEST)]:
        return f"Rename {misnamed[0]!r} to {MANIFEST}."
    if bots := sorted(name for name, path in inside.items() if path.is_dir() and (path / MANIFEST).is_file()):
        verb = "Give" if isinstance(folder, Path) else "Zip"
        return f"There is one in {abridged(map(repr, bots))}. {verb} the bot's own folder."
    return 'Add one with two lines: name = "..." and run = "...".'
