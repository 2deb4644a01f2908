"""Keeps built bots in the user's cache, so that an unchanged bot is built once."""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from filelock import AsyncFileLock, FileLock

from delve_games.cache_folder import cache_folder
from delve_games.files import replacing
from delve_games.text_files import MEGABYTE
from delve_runner.packaging.private_files import KEPT_SECONDS
from delve_runner.processes.in_use import is_in_use, mark_in_use

MAX_BYTES, MAX_BUILDS = 2000 * MEGABYTE, 100
_FILES, _USERS, _SIZE = "files", "users", "size"
"""In each build's folder. The size is written last, so it marks a whole build, and its time the last use."""

Build = Callable[[Path], Awaitable[None]]
"""Builds the sources in a folder, or raises DelveError."""


class BuildCache:
    """The finished builds of one user on one machine, by key. Any number of processes may use it at once.

    A bot is built where the build is kept, and then copied for each run. So a path that the build wrote into
    its output stays good, and what a bot writes in one run does not reach the next.
    """

    def __init__(self) -> None:
        self._root = cache_folder() / "built-bots"
        self._uses = contextlib.ExitStack()
        self._was_used = False

    async def build(self, key: str, folder: Path, build: Build, *, again: bool = False) -> None:
        """Replaces the sources in `folder` with a copy of their build, which is made if none has this key.

        The build is not removed from the cache until `close`.
        """
        kept, self._was_used = self._root / key, True
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)  # Builds hold bots' private files.
        with FileLock(self._root / "lock"):
            kept.mkdir(exist_ok=True)
            (kept / _USERS).touch()
            self._uses.enter_context(mark_in_use(kept / _USERS))
        async with AsyncFileLock(kept / "lock"):
            if again or not ((kept / _SIZE).exists() and (kept / _FILES).is_dir()):
                (kept / _SIZE).unlink(missing_ok=True)
                remove_folder(kept / _FILES)
                _copy(folder, kept / _FILES)
                await build(kept / _FILES)
                with replacing(kept / _SIZE) as file:
                    file.write(b"%d" % _size_of(kept / _FILES))
            (kept / _SIZE).touch()
            remove_folder(folder)
            _copy(kept / _FILES, folder)

    def close(self) -> None:
        """Removes failed builds, old ones, and the least recently used of any that are past the limits."""
        self._uses.close()
        if self._was_used:
            with contextlib.suppress(OSError), FileLock(self._root / "lock"):
                self._prune()

    def _prune(self) -> None:
        builds = [
            (*_last_use_and_size(users.parent), users.parent) for users in self._root.glob(f"*/{_USERS}")
        ]
        count, total = 0, 0
        for used_at, size, kept in sorted(builds, reverse=True):
            fits = count < MAX_BUILDS and total + size <= MAX_BYTES and used_at > time.time() - KEPT_SECONDS
            if fits or is_in_use(kept / _USERS):
                count, total = count + 1, total + size
            else:
                (kept / _SIZE).unlink(missing_ok=True)
                remove_folder(
                    kept / _FILES
                )  # It goes first, so that a removal that is cut short is found again.
                remove_folder(kept)


def remove_folder(folder: Path) -> None:
    """Removes a folder if it is there, even one with the read-only folders that some build tools make."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, _ in os.walk(folder):
        for inner in (Path(parent, name) for name in folders):
            with contextlib.suppress(OSError):
                if not inner.is_symlink():
                    inner.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _last_use_and_size(kept: Path) -> tuple[float, int]:
    try:
        return (kept / _SIZE).stat().st_mtime, int((kept / _SIZE).read_bytes())
    except (OSError, ValueError):
        return 0.0, 0


def _size_of(folder: Path) -> int:
    return sum(Path(parent, name).lstat().st_size for parent, _, names in os.walk(folder) for name in names)


def _copy(source: Path, target: Path) -> None:
    def copy_file(file: str, to: str) -> None:
        if Path(file).is_file():  # A build may leave a socket or a pipe.
            shutil.copy2(file, to)

    shutil.copytree(source, target, symlinks=True, copy_function=copy_file)
