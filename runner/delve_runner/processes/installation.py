"""The bots of one run on one machine: unpacked and built once, however many workers share them."""

from __future__ import annotations

import contextlib
import fcntl
import functools
import os
import secrets
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from delve_bots.sdk.environment import OPTION_PREFIX, SERVER, TOKEN
from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.durations import format_duration
from delve_games.errors import DelveError, blamed
from delve_games.text_files import read_bytes
from delve_runner.packaging.entries import WEIGHTS, Entry
from delve_runner.packaging.requirements import PACKAGES, System, check_packages, install_command
from delve_runner.packaging.snapshot import MAX_BYTES, Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.locks import claim_core, last_core, locked, turn_at
from delve_runner.processes.process import BotProcess, with_log
from delve_runner.sandbox.bubblewrap import BOT, SOCKET, SOURCE
from delve_runner.sandbox.confinement import build_script, check_sandbox, start_confined

BUILD_SECONDS = 30 * 60
BUILD_CACHE = "DELVE_BUILD_CACHE"
"""Names a folder that lasts from run to run. The commands that mention it take turns."""
_SHELL = "/bin/sh"
_USUAL = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    # A bot has one core, and these libraries would start a thread for every core of the machine.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


class Installation:
    """A folder in the user's cache. Each user of it holds a lock, and the last to leave removes it."""

    def __init__(
        self,
        key: str | None = None,
        environment: Mapping[str, str] | None = None,
        *,
        claims_core: bool = True,
    ) -> None:
        """Processes that give the same `key` share the folder. Bots get `environment`, or else this one's.

        Unless it `claims_core`, its sandboxes run on the last, which others claim only if they must.
        """
        self._claims_core = claims_core
        self._folder = cache_folder() / "bots" / (key or secrets.token_hex(8))
        self._holding = contextlib.ExitStack()
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with locked(self._folder.parent / "lock"):
                _remove_abandoned(self._folder.parent)
                self._folder.mkdir(mode=0o700, exist_ok=True)
                (self._folder / "bin").mkdir(exist_ok=True)
                self._holding.enter_context(locked(self._folder / "users", fcntl.LOCK_SH))
                for name in ("python", "python3"):
                    _write_interpreter(self._folder / "bin" / name)
        except OSError as error:
            raise _no_room(self._folder.parent, error) from None
        given = os.environ if environment is None else environment
        self._environment = {
            **_USUAL,
            **{name: value for name, value in given.items() if not name.startswith(("RAY_", OPTION_PREFIX))},
            "PATH": f"{self._folder / 'bin'}{os.pathsep}{given.get('PATH', os.defpath)}",
            CACHE_VARIABLE: str(cache_folder()),
        }
        self._environment.pop(TOKEN, None)  # It may be an author's, which no build has any need of.
        # Most gRPC libraries would go through a proxy even to reach this machine.
        for name in {"no_proxy", "NO_PROXY"} | ({"no_grpc_proxy"} & given.keys()):
            exempt = given.get(name) or given.get(name.swapcase())
            self._environment[name] = ",".join(filter(None, [exempt, "127.0.0.1"]))

    def close(self) -> None:
        self._holding.close()
        with contextlib.suppress(OSError), locked(self._folder.parent / "lock"):
            _remove_abandoned(self._folder.parent)

    async def prepare(self, entry: Entry) -> None:
        """Unpacks and builds a bot, unless that is done. Raises DelveError if the build fails."""
        if not entry.snapshot:
            return
        home = self.home(entry)
        try:
            async with turn_at(home.with_suffix(".lock")):
                if not home.with_suffix(".built").exists():
                    shutil.rmtree(home, ignore_errors=True)
                    entry.snapshot.unpack(home)
                    await self._build(entry)
                    home.with_suffix(".built").touch()
        except OSError as error:
            raise _no_room(self._folder, error) from None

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
        lasting = cache_folder() / "builds"
        environment = {**self._environment, BUILD_CACHE: str(lasting), **(extra or {})}
        lasting.mkdir(exist_ok=True)
        async with turn_at(lasting / "lock") if BUILD_CACHE in command else contextlib.nullcontext():
            process = await BotProcess.start([_SHELL, "-c", command], self.home(entry), environment)
            await _see_through(process, entry, command)

    async def _build_confined(self, entry: Entry, command: str) -> None:
        assert entry.sandbox
        home = self.home(entry)
        (output := home.with_suffix(".zip")).write_bytes(b"")
        with contextlib.ExitStack() as holding:
            process = await start_confined(
                entry.sandbox.for_building(),
                build_script(command),
                shown={SOURCE: home},
                environment={**_USUAL, BUILD_CACHE: "/tmp"},
                core=claim_core(self._folder.parent, holding),
                folder=self._folder,
                output=output,
            )
            try:
                await _see_through(process, entry, command)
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
        return entry.options | ({WEIGHTS: str(self.home(entry) / WEIGHTS)} if has_copy else {})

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
                environment={**_USUAL, **own, SERVER: f"unix://{SOCKET}"},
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
        """The one that this installation's sandboxes share."""
        return claim_core(self._folder.parent, self._holding) if self._claims_core else last_core()


async def _see_through(process: BotProcess, entry: Entry, command: str) -> None:
    with contextlib.closing(process):
        seconds = entry.sandbox.build_time if entry.sandbox else BUILD_SECONDS
        await process.stop(patience=seconds)
        if process.status != 0:
            how = process.how_it_ended() if process.status else f"took over {format_duration(seconds)}"
            raise DelveError(
                with_log(f"{entry.name} cannot be built: `{command}` {how}.", process.last_words())
            )


def _remove_abandoned(root: Path) -> None:
    for users in root.glob("*/users"):
        with contextlib.suppress(OSError), locked(users, fcntl.LOCK_EX | fcntl.LOCK_NB):
            shutil.rmtree(users.parent, ignore_errors=True)


def _write_interpreter(path: Path) -> None:
    """A link would not do: Python finds its virtual environment by the path that it is started by."""
    if not path.exists():
        path.write_text(f'#!{_SHELL}\nexec {shlex.quote(sys.executable)} "$@"\n', errors="surrogateescape")
        path.chmod(0o755)


def _no_room(folder: Path, error: OSError) -> DelveError:
    return blamed(
        error,
        f"Cannot copy the bots to {folder}: {error.strerror}. "
        f"Make room, or set {CACHE_VARIABLE} to another folder.",
    )
