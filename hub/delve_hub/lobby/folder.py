"""Chooses the folder for a server's tables, and keeps other servers out of it."""

from __future__ import annotations

import contextlib
import fcntl
import itertools
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import platformdirs

from delve_bots.launch.locks import locked
from delve_games.errors import InputError

DATA_VARIABLE = "DELVE_DATA_DIR"


def data_folder() -> Path:
    return Path(os.environ.get(DATA_VARIABLE) or platformdirs.user_data_path("delve-arena")).absolute()


@contextlib.contextmanager
def claim(given: str | os.PathLike[str] | None, say: Callable[[str], None]) -> Iterator[Path]:
    """With none given, this is the first of the user's own that is free, so that a server always starts."""
    with contextlib.ExitStack() as stack:
        try:
            folder = _first_free(stack, say) if given is None else Path(given)
            if given is not None:
                stack.enter_context(_lock(folder))
        except BlockingIOError:
            raise InputError(
                f"Another server keeps its tables in {given}. Stop it, or choose another --tables."
            ) from None
        except OSError as error:
            problem = f"Cannot keep tables in {given or data_folder()}: {error.strerror}."
            if given is not None:
                raise InputError(f"{problem} Choose another --tables.") from None
            say(f"{problem} They will end with this server, unless you give --tables.")
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="delve-tables-")))
        yield folder


def _first_free(stack: contextlib.ExitStack, say: Callable[[str], None]) -> Path:
    folder = usual = data_folder() / "tables"
    for number in itertools.count(2):
        with contextlib.suppress(BlockingIOError):
            stack.enter_context(_lock(folder))
            break
        folder = usual.with_name(f"tables-{number}")
    if folder != usual:
        say(f"Another server has {usual}, so this one keeps its tables in {folder}.")
    return folder


def _lock(folder: Path) -> IO[str]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return locked(folder / "tables.lock", fcntl.LOCK_EX | fcntl.LOCK_NB)
