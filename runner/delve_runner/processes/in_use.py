"""Marks a file as in use by any number of processes. `filelock`, which does all other locking, cannot."""

from __future__ import annotations

import contextlib
import fcntl
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def mark_in_use(path: Path) -> Iterator[None]:
    """Marks an existing file until the block ends, or this process dies."""
    with path.open("rb") as file:  # On NFS, a shared lock needs a file that is open for reading.
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


def is_in_use(path: Path) -> bool:
    """Returns whether any process has marked the file. Raises OSError if it cannot be opened."""
    with path.open("r+b") as file:  # On NFS, an exclusive lock needs one that is open for writing.
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
