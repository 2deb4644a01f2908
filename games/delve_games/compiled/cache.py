"""A cache of compiled code that is never stale or damaged.

Numba notices a change only in a function's own file. Here each package has a cache folder named by a hash of
its sources, of the sources and stubs that it uses, and of the flags, so any change that matters starts a new
folder. Each function's files have a checksum, and are compiled again if they no longer match it.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import inspect
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
import numba
from numba.extending import is_jitted

from delve_arena import v1
from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.compiled.numba_internals import processor
from delve_games.errors import DelveError

_HERE = Path(__file__).parent
_SHARED_SOURCES = (*sorted(_HERE.glob("*.py")), _HERE.parent / "records.py", _HERE.parent / "buffers.py")
_STUBS = Path(v1.__file__).parent
_CHECKSUM = "checksum"
_KEEP_SECONDS = 14 * 24 * 3600

_numba_settings = threading.RLock()


@contextlib.contextmanager
def cache_for(function: Callable[..., Any], *, owner: Any = None) -> Iterator[None]:
    """Points Numba at the cache of the package that holds `owner`, which by default is `function`.

    If the function has yet to be compiled, one process does that and says so, while any others wait.
    """
    package = package_cache(function, owner=owner)
    folder = package / f"{function.__module__}.{function.__name__}"
    with _numba_settings, contextlib.ExitStack() as stack:
        if not (was_whole := _is_whole(folder)):
            announce_compiling()
            stack.enter_context(filelock.FileLock(package / "lock"))
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
        numba.config.reload_config()
        stack.callback(setattr, numba.config, "CACHE_DIR", numba.config.CACHE_DIR)
        numba.config.CACHE_DIR = str(folder)
        yield
        if not was_whole:
            (folder / _CHECKSUM).write_bytes(_checksum(folder))


def package_cache(function: Callable[..., Any], *, owner: Any = None) -> Path:
    """Returns the cache of the package that holds `owner`. Its name changes with all that `function` uses."""
    return _folder_for(Path(inspect.getfile(owner or function)).parent, _packages_called(function))


def _is_whole(folder: Path) -> bool:
    """Whether a function's files are as they were written. Numba crashes on one that is damaged."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for file in sorted(folder.glob("*/*.nb[ci]")):
        digest.update(file.read_bytes())
    return digest.digest()


def _packages_called(function: Callable[..., Any]) -> frozenset[Path]:
    """Returns the folders of all the compiled functions that this one's module could reach by name."""
    modules, unread = set(), [function.__module__]
    while unread:
        if (module := sys.modules.get(unread.pop())) and module not in modules:
            modules.add(module)
            unread += [value.__module__ for value in vars(module).values() if is_jitted(value)]
    return frozenset(Path(inspect.getfile(module)).parent for module in modules)


@functools.cache
def _folder_for(package: Path, called: frozenset[Path]) -> Path:
    flags = (str(package), sys.version, numba.__version__, processor(), numba.config.BOUNDSCHECK)
    digest = hashlib.sha256(repr(flags).encode())
    own = (source for folder in {package, *called} - {_HERE} for source in folder.glob("*.py"))
    sources = b"".join(source.read_bytes() for source in (*_SHARED_SOURCES, *sorted(own)))
    digest.update(sources)
    for stub in sorted(_STUBS.glob("*_pb2.py")):
        if stub.stem.encode() in sources:  # Its field numbers and enums are compiled in.
            digest.update(stub.read_bytes())
    folder = cache_folder() / "compiled" / f"{package.name}-{digest.hexdigest()[:16]}"
    try:
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _forget_unused(folder.parent)
        (folder / "used").touch()
    except OSError as error:
        raise DelveError(
            f"Cannot keep compiled code in {folder.parent}: {error.strerror}. "
            f"Set {CACHE_VARIABLE} to a folder that you can write to."
        ) from None
    return folder


def _forget_unused(caches: Path) -> None:
    for used in caches.glob("*/used"):
        with contextlib.suppress(OSError):
            if time.time() - used.stat().st_mtime > _KEEP_SECONDS:
                shutil.rmtree(used.parent)


@functools.cache
def announce_compiling() -> None:
    print("Compiling for this machine. That happens once, and takes up to a minute ...", file=sys.stderr)
