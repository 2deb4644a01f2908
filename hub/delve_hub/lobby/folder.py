"""Chooses the folder for a server's tables, and keeps other servers out of it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock
import platformdirs

from delve_games.errors import InputError

DATA_VARIABLE = "DELVE_DATA_DIR"


def data_folder() -> Path:
    return Path(os.environ.get(DATA_VARIABLE) or platformdirs.user_data_path("delve-arena")).absolute()


@contextlib.contextmanager
def claim(given: str | os.PathLike[str] | None, on_notice: Callable[[str], None]) -> Iterator[Path]:
    """Locks and yields a folder, by default the user's own. Raises InputError if it cannot."""
    folder = data_folder() / "tables" if given is None else Path(given)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / "tables.lock", thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another server keeps its tables in {folder}. Stop it, or choose another --tables."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot keep tables in {folder}: {error.strerror}. Choose another --tables."
        ) from None
    with lock:
        if given is None:  # The first release moved to `tables-2` and so on, when this folder was taken.
            for other in sorted(path.parent for path in folder.parent.glob("tables-[0-9]*/tables.db")):
                on_notice(f"{other} has the tables of a second server. To use those, give it as --tables.")
        yield folder
