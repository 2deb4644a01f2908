"""The bots of one run on one machine: unpacked and built once, however many workers share them."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import secrets
import shlex
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from filelock import AsyncFileLock, FileLock, Timeout

from delve_bots.sdk.environment import LIBRARY, OPTION_PREFIX, RULES, SERVER, TOKEN
from delve_bots.sdk.turn_lines import adapter_command
from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.durations import format_duration
from delve_games.errors import DelveError, error_for
from delve_games.game import Game
from delve_games.text_files import read_bytes
from delve_runner.packaging.entries import WEIGHTS, Entry
from delve_runner.packaging.requirements import (
    PACKAGES,
    check_packages,
    install_command,
    untrusted_install_command,
)
from delve_runner.packaging.snapshot import MAX_BYTES, Snapshot
from delve_runner.packaging.uploads import read_upload
from delve_runner.processes.build_cache import Build, BuildCache, remove_folder
from delve_runner.processes.build_key import build_key
from delve_runner.processes.confinement import build_script, check_sandbox, start_confined
from delve_runner.processes.in_use import is_in_use, mark_in_use
from delve_runner.processes.process import BotProcess, with_log
from delve_runner.processes.rules import HandedRules, rules_for
from delve_runner.sandbox.bubblewrap import BOT, SOCKET, SOURCE, Sandbox
from delve_runner.sandbox.toolchains import find_toolchains

BUILD_SECONDS = 30 * 60
BUILD_CACHE = "DELVE_BUILD_CACHE"
"""Names a folder that lasts from run to run. Commands that mention it run one at a time."""
REBUILD = "DELVE_REBUILD"
"""Set to 1, it has bots built again, although nothing that the cache watches has changed."""
_NO_NETWORK = (
    "A build in the sandbox has no network. If it needs one, ask the bot's author for the zip that "
    "`delve bot pack` makes."
)
_SHELL = "/bin/sh"
_DEFAULT_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",
    # A bot has one core, and these libraries would start a thread for every core of the machine.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


class Installation:
    """A folder with one run's copies of built bots, in the user's cache.

    The last process to close it removes it.
    """

    def __init__(
        self,
        key: str | None = None,
        environment: Mapping[str, str] | None = None,
        *,
        claims_core: bool = True,
        games: Collection[Game] | None = None,
    ) -> None:
        """Processes that give the same `key` share the folder. Bots get `environment`, or else this one's.

        With `claims_core`, its sandboxes get a core of their own if one is free. Without, they run on the
        last core, which is the last that other installations claim. Bots are given the rules of the `games`
        in play, or with None of all that they play.
        """
        self._claims_core, self._games = claims_core, games
        self._folder = cache_folder() / "bots" / (key or secrets.token_hex(8))
        self._rules: dict[Path, HandedRules] = {}
        """What each folder bot is given of the rules library, by its home."""
        self._locks = contextlib.ExitStack()
        self._cache = self._locks.enter_context(contextlib.closing(BuildCache()))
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
        self._given = given = dict(os.environ if environment is None else environment)
        self._environment = {
            **_DEFAULT_ENVIRONMENT,
            **{name: value for name, value in given.items() if not name.startswith(("RAY_", OPTION_PREFIX))},
            "PATH": f"{self._folder / 'bin'}{os.pathsep}{given.get('PATH', os.defpath)}",
            CACHE_VARIABLE: str(cache_folder()),
        }
        for name in (TOKEN, RULES, LIBRARY):  # The token may be an author's, which no build needs.
            self._environment.pop(name, None)
        if given.get("PYTHONBREAKPOINT", "").startswith(
            "ray."
        ):  # Ray sets it in any process that it runs in.
            del self._environment["PYTHONBREAKPOINT"]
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
        await self._find_rules(entry)
        try:
            async with AsyncFileLock(home.with_suffix(".lock")):
                if not home.with_suffix(".built").exists():
                    remove_folder(home)
                    entry.snapshot.unpack(home)
                    await self._build(entry)
                    home.with_suffix(".built").touch()
        except OSError as error:
            raise _copy_error(self._folder, error) from None

    async def _find_rules(self, entry: Entry) -> HandedRules:
        if (home := self.home(entry)) not in self._rules:
            self._rules[home] = await rules_for(entry, self._games, confined=bool(entry.sandbox))
        return self._rules[home]

    async def _rules_to_build(self, entry: Entry) -> HandedRules:
        """Only a bot with `rules = true` has the library as it is built."""
        return (
            await self._find_rules(entry) if entry.manifest and entry.manifest.rules else HandedRules({}, {})
        )

    async def _build(self, entry: Entry) -> None:
        if not (manifest := entry.manifest):
            return
        home, installing = self.home(entry), None
        if entry.is_untrusted:
            installing = untrusted_install_command(home, manifest.run, entry.name)
        elif not entry.is_packed:
            installing = install_command(home, manifest.run)

        async def build(folder: Path) -> None:
            await self.install_requirements(entry, folder, installing)
            if manifest.build:
                await (self._build_confined if entry.sandbox else self.run_step)(
                    entry, folder, manifest.build
                )

        if not entry.origin:  # A league keeps each version's build itself.
            await build(home)
        elif commands := list(filter(None, [installing, manifest.build])):
            await self.build_once(entry, commands, build)

    async def build_once(self, entry: Entry, commands: Sequence[str], build: Build) -> None:
        """Builds a bot's copy, unless the cache has what `commands` made of the same files and tools.

        A build in a sandbox is kept for the folder that the bot came from, and is used for no other.
        """
        home, environment, others = self.home(entry), self._given, list[str]()
        if sandbox := self._sandbox_of(entry):
            environment, others = sandbox.environment(PACKAGES), [sandbox.model_dump_json(), entry.origin]
        rules = await self._rules_to_build(entry)
        folder = rules.environment.get(RULES)
        libraries = [rules.shown.get(folder, Path(folder))] if folder else []
        others += map(str, libraries)  # The build may write the library's path into its output.
        key = build_key(
            home, commands, environment, libraries=libraries, others=others, is_confined=bool(sandbox)
        )
        await self._cache.build(key, home, build, again=self._given.get(REBUILD, "0") not in ("", "0"))

    async def install_requirements(self, entry: Entry, folder: Path, command: str | None) -> None:
        """Adds a Python bot's packages to its copy in `folder`, if there is a `command` for that."""
        if command:
            await self.run_step(entry, folder, command)
            check_packages(folder, entry.name)

    async def run_step(
        self, entry: Entry, folder: Path, command: str, extra: Mapping[str, str] | None = None
    ) -> None:
        """Runs a trusted command in a bot's copy. Raises DelveError if it fails."""
        build_cache = cache_folder() / "builds"
        environment = {**self._environment, BUILD_CACHE: str(build_cache), **(extra or {})}
        if not entry.sandbox:
            environment |= (await self._rules_to_build(entry)).environment
        build_cache.mkdir(exist_ok=True)
        async with (
            AsyncFileLock(build_cache / "lock") if BUILD_CACHE in command else contextlib.nullcontext()
        ):
            process = await BotProcess.start([_SHELL, "-c", command], folder, environment)
            await _wait_for_build(process, entry, command)

    async def _build_confined(self, entry: Entry, folder: Path, command: str) -> None:
        sandbox = self._sandbox_of(entry)
        assert sandbox
        rules = await self._rules_to_build(entry)
        (output := self.home(entry).with_suffix(".zip")).write_bytes(b"")
        with contextlib.ExitStack() as locks:
            process = await start_confined(
                sandbox.for_building(),
                build_script(command),
                shown={SOURCE: folder, **rules.shown},
                environment={**_DEFAULT_ENVIRONMENT, **rules.environment, BUILD_CACHE: "/tmp"},
                core=self._claim_core(locks),
                folder=self._folder,
                output=output,
            )
            try:
                await _wait_for_build(process, entry, command)
            except DelveError as error:
                await check_sandbox(sandbox)
                if entry.is_untrusted:
                    raise DelveError(f"{error}\n{_NO_NETWORK}") from None
                raise
        built, _ = read_upload(read_bytes(output, max_bytes=MAX_BYTES))
        output.unlink()
        shutil.rmtree(folder)
        built.unpack(folder)

    def _sandbox_of(self, entry: Entry) -> Sandbox | None:
        """A league names its own toolchains. `--sandbox` shows those of the machine that the bot is on."""
        if entry.sandbox and entry.is_untrusted and not entry.sandbox.tools:
            return entry.sandbox.model_copy(update={"tools": _local_toolchains()})
        return entry.sandbox

    def built(self, entry: Entry) -> Snapshot:
        """Returns a copy of a prepared bot, which needs no more building."""
        assert entry.manifest
        assert entry.snapshot
        return Snapshot.take(self.home(entry)) if entry.manifest.build else entry.snapshot

    def options(self, entry: Entry) -> dict[str, str]:
        """Returns a prepared bot's options. A built-in bot's weights are its copy of them."""
        has_copy = entry.built_in and entry.snapshot
        return entry.all_options | ({WEIGHTS: str(self.home(entry) / WEIGHTS)} if has_copy else {})

    def environment(self, entry: Entry) -> dict[str, str]:
        """Returns a prepared bot's environment outside a sandbox, without its server and its token."""
        environment = self._environment | self._own_variables(entry)
        if entry.manifest and (packages := self.home(entry) / PACKAGES).is_dir():
            paths = [str(packages), environment.get("PYTHONPATH")]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return environment

    def _own_variables(self, entry: Entry) -> dict[str, str]:
        options = {OPTION_PREFIX + key.upper(): value for key, value in self.options(entry).items()}
        return options | (self._rules[self.home(entry)].environment if entry.manifest else {})

    async def start(self, entry: Entry, server: str, token: str) -> BotProcess:
        """Starts a bot that has been prepared. For one in a sandbox, `server` must be a Unix socket."""
        credentials = {SERVER: server, TOKEN: token}
        if not (manifest := entry.manifest):
            command = [sys.executable, "-P", "-m", "delve_bots", str(entry.built_in)]
            return await BotProcess.start(command, Path.cwd(), self.environment(entry) | credentials)
        home, run = self.home(entry), manifest.run
        if manifest.protocol == "stdio":
            run = adapter_command(run, rules=manifest.rules)
        if sandbox := self._sandbox_of(entry):
            own = self._own_variables(entry) | credentials
            return await start_confined(
                sandbox,
                run,
                shown={BOT: home, SOCKET: Path(server.removeprefix("unix://")), **self._rules[home].shown},
                environment={**_DEFAULT_ENVIRONMENT, **own, SERVER: f"unix://{SOCKET}"},
                core=self._core,
                folder=self._folder,
            )
        return await BotProcess.start([_SHELL, "-c", run], home, self.environment(entry) | credentials)

    def home(self, entry: Entry) -> Path:
        """Returns where a bot's copy is. One in a sandbox is shared with no bot from anywhere else."""
        assert entry.snapshot
        if not entry.sandbox:
            return self._folder / entry.snapshot.digest
        owner = hashlib.sha256(ascii([entry.snapshot.digest, entry.origin]).encode())
        return self._folder / f"confined-{owner.hexdigest()[:32]}"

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


@functools.cache
def _local_toolchains() -> tuple[Path, ...]:
    return tuple(find_toolchains())


def _remove_abandoned(root: Path) -> None:
    for users in root.glob("*/users"):
        with contextlib.suppress(OSError):
            if not is_in_use(users):
                remove_folder(users.parent)


def _write_interpreter(path: Path) -> None:
    """Writes a script, and not a link, since Python finds its virtual environment by its own path."""
    if not path.exists():
        path.write_text(f'#!{_SHELL}\nexec {shlex.quote(sys.executable)} "$@"\n', errors="surrogateescape")
        path.chmod(0o755)


def _copy_error(folder: Path, error: OSError) -> DelveError:
    return error_for(
        error,
        f"Cannot copy the bots to {folder}: {error.strerror or error}. "
        f"Make room, or set {CACHE_VARIABLE} to another folder.",
    )
