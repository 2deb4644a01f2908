"""The bots of one run on one machine: unpacked and built once, however many workers share them."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import os
import shlex
import shutil
import sys
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import IO

from delve_bots.launch.entries import WEIGHTS, Entry
from delve_bots.launch.process import BotProcess, with_log
from delve_bots.sdk.environment import OPTION_PREFIX, SERVER, TOKEN
from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.errors import DelveError

BUILD_SECONDS = 30 * 60
_SHELL = "/bin/sh"
# A bot has one core, and these libraries would start a thread for every core of the machine.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Installation:
    """A folder in the user's cache. Each user of it holds a lock, and the last to leave removes it."""

    def __init__(self, key: str, environment: Mapping[str, str] | None = None) -> None:
        """Processes that give the same `key` share the folder. Bots get `environment`, or else this one's."""
        self._folder = cache_folder() / "bots" / key
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with _locked(self._folder.parent / "lock"):
                _remove_abandoned(self._folder.parent)
                (self._folder / "bin").mkdir(parents=True, exist_ok=True)
                self._hold = _locked(self._folder / "users", fcntl.LOCK_SH)
                for name in ("python", "python3"):
                    _write_interpreter(self._folder / "bin" / name)
        except OSError as error:
            raise _no_room(self._folder.parent, error) from None
        given = os.environ if environment is None else environment
        self._environment = {
            "PYTHONUNBUFFERED": "1",
            "PYTHONHASHSEED": "0",
            **_ONE_THREAD,
            **{name: value for name, value in given.items() if not name.startswith(("RAY_", OPTION_PREFIX))},
            "PATH": f"{self._folder / 'bin'}{os.pathsep}{given.get('PATH', os.defpath)}",
            CACHE_VARIABLE: str(cache_folder()),
        }
        # Most gRPC libraries would go through a proxy even to reach this machine.
        for name in {"no_proxy", "NO_PROXY"} | ({"no_grpc_proxy"} & given.keys()):
            exempt = given.get(name) or given.get(name.swapcase())
            self._environment[name] = ",".join(filter(None, [exempt, "127.0.0.1"]))

    def close(self) -> None:
        self._hold.close()
        with contextlib.suppress(OSError), _locked(self._folder.parent / "lock"):
            _remove_abandoned(self._folder.parent)

    async def prepare(self, entry: Entry) -> None:
        """Unpacks and builds a bot, unless that is done. Raises DelveError if the build fails."""
        if not entry.snapshot:
            return
        home = self._home(entry)
        try:
            async with _turn_at(home.with_suffix(".lock")):
                if not home.with_suffix(".built").exists():
                    shutil.rmtree(home, ignore_errors=True)
                    entry.snapshot.unpack(home)
                    if entry.manifest and entry.manifest.build:
                        await self._build(entry, entry.manifest.build)
                    home.with_suffix(".built").touch()
        except OSError as error:
            raise _no_room(self._folder, error) from None

    async def _build(self, entry: Entry, command: str) -> None:
        process = await BotProcess.start([_SHELL, "-c", command], self._home(entry), self._environment)
        with contextlib.closing(process):
            await process.stop(patience=BUILD_SECONDS)
            if process.status != 0:
                how = process.how_it_ended() if process.status else "took over half an hour"
                problem = f"{entry.name} cannot be built: `{command}` {how}."
                raise DelveError(with_log(problem, process.last_words()))

    def options(self, entry: Entry) -> dict[str, str]:
        """Returns a prepared bot's options. A built-in bot's weights are its copy of them."""
        has_copy = entry.built_in and entry.snapshot
        return entry.options | ({WEIGHTS: str(self._home(entry) / WEIGHTS)} if has_copy else {})

    async def start(self, entry: Entry, server: str, token: str) -> BotProcess:
        """Starts a bot that has been prepared."""
        options = {OPTION_PREFIX + key.upper(): value for key, value in self.options(entry).items()}
        environment = {**self._environment, **options, SERVER: server, TOKEN: token}
        if entry.manifest:
            return await BotProcess.start([_SHELL, "-c", entry.manifest.run], self._home(entry), environment)
        command = [sys.executable, "-P", "-m", "delve_bots", str(entry.built_in)]
        return await BotProcess.start(command, Path.cwd(), environment)

    def _home(self, entry: Entry) -> Path:
        assert entry.snapshot
        return self._folder / entry.snapshot.digest


def _locked(path: Path, kind: int = fcntl.LOCK_EX) -> IO[str]:
    """Returns a file whose lock lasts until it is closed, or this process dies."""
    file = path.open("a")
    try:
        fcntl.flock(file, kind)
    except BaseException:
        file.close()
        raise
    return file


@contextlib.asynccontextmanager
async def _turn_at(path: Path) -> AsyncIterator[None]:
    while True:
        try:
            file = _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            await asyncio.sleep(0.05)
    with file:
        yield


def _remove_abandoned(root: Path) -> None:
    for users in root.glob("*/users"):
        with contextlib.suppress(OSError), _locked(users, fcntl.LOCK_EX | fcntl.LOCK_NB):
            shutil.rmtree(users.parent, ignore_errors=True)


def _write_interpreter(path: Path) -> None:
    """A link would not do: Python finds its virtual environment by the path that it is started by."""
    if not path.exists():
        path.write_text(f'#!{_SHELL}\nexec {shlex.quote(sys.executable)} "$@"\n', errors="surrogateescape")
        path.chmod(0o755)


def _no_room(folder: Path, error: OSError) -> DelveError:
    return DelveError(
        f"Cannot copy the bots to {folder}: {error.strerror}. "
        f"Make room, or set {CACHE_VARIABLE} to another folder."
    )
