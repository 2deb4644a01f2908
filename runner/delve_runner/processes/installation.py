"""The bots of one run on one machine: unpacked and built once, however many workers share them."""

from __future__ import annotations

import contextlib
import functools
import os
import secrets
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from filelock import AsyncFileLock, FileLock, Timeout

from delve_bots.sdk.environment import OPTION_PREFIX, SERVER, TOKEN
from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.durations import format_duration
from delve_games.errors import DelveError, error_for
from delve_games.text_files import read_bytes
from delve_runner.packaging.entries import WEIGHTS, Entry
from delve_runner.packaging.requirements import PACKAGES, System, check_packages, install_command
from delve_runner.packaging.snapshot import MAX_BYTES, Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.confinement import build_script, check_sandbox, start_confined
from delve_runner.processes.in_use import is_in_use, mark_in_use
from delve_runner.processes.process import BotProcess, with_log
from delve_runner.sandbox.bubblewrap import BOT, SOCKET, SOURCE

BUILD_SECONDS = 30 * 60
BUILD_CACHE = "DELVE_BUILD_CACHE"
"""Names a folder that lasts from run to run. Commands that mention it run one at a time."""
_SHELL = "/bin/sh"
_DEFAULT_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    # A bot has one core, and these libraries would start a thread for every core of the machine.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


class Installation:
    """A folder of built bots in the user's cache. The last process to close it removes it."""

    def __init__(
        self,
        key: str | None = None,
        environment: Mapping[str, str] | None = None,
        *,
        claims_core: bool = True,
    ) -> None:
        """Processes that give the same `key` share the folder. Bots get `environment`, or else this one's.

        With `claims_core`, its sandboxes get a core of their own if one is free. Without, they run on the
        last core, which is the last that other installations claim.
        """
        self._claims_core = claims_core
        self._folder = cache_folder() / "bots" / (key or secrets.token_hex(8))
        self._locks = contextlib.ExitStack()
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder.parent / "lock"):
                _remove_abandoned(self._folder.parent)
                self._folder.mkdir(mode=0o700, exist_ok=True)
                (self._folder / "bin").mkdir(exist_ok=True)
                (self._folder / "users").touch()
                self._locks.enter_context(mark_in_use(self._folder / "users"))
                for name in ("python", "python3"):
                    _write_interpreter(self._folder / "bin" / name)
        except OSError as error:
            raise _copy_error(self._folder.parent, error) from None
        given = os.environ if environment is None else environment
        self._environment = {
            **_DEFAULT_ENVIRONMENT,
            **{name: value for name, value in given.items() if not name.startswith(("RAY_", OPTION_PREFIX))},
            "PATH": f"{self._folder / 'bin'}{os.pathsep}{given.get('PATH', os.defpath)}",
            CACHE_VARIABLE: str(cache_folder()),
        }
        self._environment.pop(TOKEN, None)  # It may be an author's, which no build needs.
        # Most gRPC libraries would go through a proxy even to reach this machine.
        for name in {"no_proxy", "NO_PROXY"} | ({"no_grpc_proxy"} & given.keys()):
            exempt = given.get(name) or given.get(name.swapcase())
            self._environment[name] = ",".join(filter(None, [exempt, "127.0.0.1"]))

    def close(self) -> None:
        self._locks.close()
        with contextlib.suppress(OSError), FileLock(self._folder.parent / "lock"):
            _remove_abandoned(self._folder.parent)

    async def prepare(self, entry: Entry) -> None:
        """Unpacks and builds a bot, unless that is done. Raises DelveError if the build fails."""
        if not entry.snapshot:
            return
        home = self.home(entry)
        try:
            async with AsyncFileLock(home.with_suffix(".lock")):
                if not home.with_suffix(".built").exists():
                    shutil.rmtree(home, ignore_errors=True)
                    entry.snapshot.unpack(home)
                    await self._build(entry)
                    home.with_suffix(".built").touch()
        except OSError as error:
            raise _copy_error(self._folder, error) from None

    async def _build(self, entry: Entry) -> None:
        if not (manifest := entry.manifest):
            return
        if not entry.is_packed:
            await self.install_requirements(entry)
        if manifest.build:
            await (self._build_confined if entry.sandbox else self.run_step)(entry, manifest.build)

    async def install_requirements(self, entry: Entry, system: System | None = None) -> None:
        """Adds a Python bot's packages to its copy, for this machine or for a league's `system`."""
        assert entry.manifest
        if installing := install_command(self.home(entry), entry.manifest.run, system):
            await self.run_step(entry, installing)
            check_packages(self.home(entry), entry.name)

    async def run_step(self, entry: Entry, command: str, extra: Mapping[str, str] | None = None) -> None:
        """Runs a trusted command in a bot's copy. Raises DelveError if it fails."""
        build_cache = cache_folder() / "builds"
        environment = {**self._environment, BUILD_CACHE: str(build_cache), **(extra or {})}
        build_cache.mkdir(exist_ok=True)
        async with (
            AsyncFileLock(build_cache / "lock") if BUILD_CACHE in command else contextlib.nullcontext()
        ):
            process = await BotProcess.start([_SHELL, "-c", command], self.home(entry), environment)
            await _wait_for_build(process, entry, command)

    async def _build_confined(self, entry: Entry, command: str) -> None:
        assert entry.sandbox
        home = self.home(entry)
        (output := home.with_suffix(".zip")).write_bytes(b"")
        with contextlib.ExitStack() as locks:
            process = await start_confined(
                entry.sandbox.for_building(),
                build_script(command),
                shown={SOURCE: home},
                environment={**_DEFAULT_ENVIRONMENT, BUILD_CACHE: "/tmp"},
                core=self._claim_core(locks),
                folder=self._folder,
                output=output,
            )
            try:
                await _wait_for_build(process, entry, command)
            except DelveError:
                await check_sandbox(entry.sandbox)
                raise
        built, _ = read_upload(read_bytes(output, max_bytes=MAX_BYTES))
        output.unlink()
        shutil.rmtree(home)
        built.unpack(home)

    def built(self, entry: Entry) -> Snapshot:
        """Returns a copy of a prepared bot, which needs no more building."""
        assert entry.manifest
        assert entry.snapshot
        return Snapshot.take(self.home(entry)) if entry.manifest.build else entry.snapshot

    def options(self, entry: Entry) -> dict[str, str]:
        """Returns a prepared bot's options. A built-in bot's weights are its copy of them."""
        has_copy = entry.built_in and entry.snapshot
        return entry.all_options | ({WEIGHTS: str(self.home(entry) / WEIGHTS)} if has_copy else {})

    async def start(self, entry: Entry, server: str, token: str) -> BotProcess:
        """Starts a bot that has been prepared. For one in a sandbox, `server` must be a Unix socket."""
        own = {OPTION_PREFIX + key.upper(): value for key, value in self.options(entry).items()}
        own |= {SERVER: server, TOKEN: token}
        if not entry.manifest:
            command = [sys.executable, "-P", "-m", "delve_bots", str(entry.built_in)]
            return await BotProcess.start(command, Path.cwd(), self._environment | own)
        home = self.home(entry)
        if entry.sandbox:
            return await start_confined(
                entry.sandbox,
                entry.manifest.run,
                shown={BOT: home, SOCKET: Path(server.removeprefix("unix://"))},
                environment={**_DEFAULT_ENVIRONMENT, **own, SERVER: f"unix://{SOCKET}"},
                core=self._core,
                folder=self._folder,
            )
        if (home / PACKAGES).is_dir():
            paths = [str(home / PACKAGES), self._environment.get("PYTHONPATH")]
            own["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return await BotProcess.start([_SHELL, "-c", entry.manifest.run], home, self._environment | own)

    def home(self, entry: Entry) -> Path:
        """Returns where a bot's copy is."""
        assert entry.snapshot
        return self._folder / entry.snapshot.digest

    @functools.cached_property
    def _core(self) -> int:
        """The core that this installation's sandboxes share."""
        return self._claim_core(self._locks) if self._claims_core else max(os.sched_getaffinity(0))

    def _claim_core(self, locks: contextlib.ExitStack) -> int:
        """Locks a free core until `locks` closes, and returns it. If none is free, returns the last."""
        for core in sorted(os.sched_getaffinity(0)):
            with contextlib.suppress(Timeout):
                lock = FileLock(self._folder.parent / f"core-{core}", blocking=False, thread_local=False)
                locks.enter_context(lock)
                break
        return core


async def _wait_for_build(process: BotProcess, entry: Entry, command: str) -> None:
    """Raises DelveError if the command fails, or runs out of time."""
    with contextlib.closing(process):
        seconds = entry.sandbox.build_time if entry.sandbox else BUILD_SECONDS
        await process.stop(grace_seconds=seconds)
        if process.status != 0:
            how = process.how_it_ended() if process.status else f"took over {format_duration(seconds)}"
            raise DelveError(
                with_log(f"{entry.name} cannot be built: `{command}` {how}.", process.log_tail())
            )


def _remove_abandoned(root: Path) -> None:
    for users in root.glob("*/users"):
        with contextlib.suppress(OSError):
            if not is_in_use(users):
                shutil.rmtree(users.parent, ignore_errors=True)


def _write_interpreter(path: Path) -> None:
    """Writes a script, and not a link, since Python finds its virtual environment by its own path."""
    if not path.exists():
        path.write_text(f'#!{_SHELL}\nexec {shlex.quote(sys.executable)} "$@"\n', errors="surrogateescape")
        path.chmod(0o755)


def _copy_error(folder: Path, error: OSError) -> DelveError:
    return error_for(
        error,
        f"Cannot copy the bots to {folder}: {error.strerror}. "
        f"Make room, or set {CACHE_VARIABLE} to another folder.",
    )
