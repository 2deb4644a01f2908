"""Notices what a bot writes to its own folder, which in a sandbox it cannot."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

_PYTHON_CACHE = "__pycache__"
"""Python and Numba do without this folder where they cannot write it."""


class FolderChanges:
    """Compares a folder with how it was when this was made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = self._stamps()

    def written(self) -> list[str]:
        """Returns what has been added, changed or removed. A temporary file is told by its folder."""
        before, now = self._before, self._stamps()
        changed = {path for path in before.keys() | now.keys() if before.get(path) != now.get(path)}
        names = []
        for path in sorted(changed - {path.parent for path in changed if path != self._folder}):
            name = str(path.relative_to(self._folder))
            if path.name == _PYTHON_CACHE:
                continue
            if path in before and path.is_dir():
                name = "a temporary file" if path == self._folder else f"a temporary file in {name}"
            names.append(name)
        return names

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for parent, folders, files in os.walk(self._folder):
            for path in (Path(parent), *(Path(parent, name) for name in files)):
                with contextlib.suppress(OSError):
                    status = path.lstat()
                    stamps[path] = status.st_size, status.st_mtime_ns
            if _PYTHON_CACHE in folders:
                folders.remove(_PYTHON_CACHE)
                stamps[Path(parent, _PYTHON_CACHE)] = 0, 0
        return stamps
