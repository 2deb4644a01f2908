"""What a stranger's program may see and use, as a command for bubblewrap. docs/sandbox.md says why."""

from __future__ import annotations

import importlib.util
import os
import resource
import shutil
import site
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, ClassVar

from pydantic import Field

from delve_games.cache_folder import cache_folder
from delve_games.durations import Seconds
from delve_games.errors import HarnessError
from delve_games.settings import Settings
from delve_games.text_files import MEGABYTE
from delve_runner.sandbox.monitor import FILTER_DESCRIPTOR

BOT, SOURCE, SOCKET = "/bot", "/source", "/delve/arena.sock"
"""Where a program finds its folder, a build its sources, and a bot its server."""
OPEN_FILES = 256
STACK_MB = 8
"""The most for a thread's stack, unless the program asks for more."""
BUILD_MEMORY_MB = BUILD_SPACE_MB = 2048

_SDK, _BIN = "/delve/sdk", "/delve/bin"
_SYSTEM = (
    *("bin", "sbin", "lib*", "usr/bin", "usr/sbin", "usr/lib*", "usr/include", "usr/share", "usr/local"),
    *("etc/alternatives", "etc/ld.so.cache", "etc/java*", "etc/maven", "etc/ssl/openssl.cnf"),
)
_LIBRARIES = {
    "grpc": [""],
    "google.protobuf": [".."],
    "numpy": ["", "../numpy.libs"],
    "typing_extensions": [""],
    "lazy_loader": [""],
    "delve_arena": [""],
    "delve_bots": ["__init__.py", "__init__.pyi", "sdk"],
    "delve_games": ["__init__.py", "__init__.pyi", "errors.py"],
}
"""The parts of each package that a Python bot is shown: the SDK, and no policy, weights or rules."""
_PLAIN_RULES = {
    "delve_games": ["*.py", "plain", "openspiel"],
    **{module: [""] for module in ("pydantic", "pydantic_core", "annotated_types", "typing_inspection")},
    **{module: [""] for module in ("charset_normalizer", "platformdirs", "pyspiel", "open_spiel")},
}
"""What it is also shown in order to run a game in plain Python. OpenSpiel may not be installed."""
_NOBODY = "65534"
_STAGE = "/tmp/sandbox"


class Sandbox(Settings):
    """The limits of a sandbox, and the files that it shows."""

    memory_mb: int = Field(default=1024, ge=64, le=1 << 20)
    """For all of a bot's processes together."""
    threads: int = Field(default=128, ge=32, le=4096)
    """For all of a bot's processes together. Each process counts as a thread."""
    scratch_mb: int = Field(default=64, ge=1, le=1 << 16)
    build_time: Annotated[Seconds, Field(gt=0)] = 600.0
    tools: Annotated[tuple[Path, ...], Field(max_length=32)] = ()
    """Toolchains that are not in /usr/bin. Each is shown, and its `bin` is on the path."""
    hidden: tuple[Path, ...] = ()
    """Files and folders to hide, if they lie within a folder that is shown."""
    local_data: ClassVar = (Path("/usr/local/etc"), Path("/usr/local/var"), Path("/usr/local/src"))
    """Also hidden, since the organiser's own settings, keys and sources may lie here, among the programs."""

    def for_building(self) -> Sandbox:
        more = {"memory_mb": BUILD_MEMORY_MB, "scratch_mb": BUILD_SPACE_MB, "threads": 512}
        return self.model_copy(update={key: max(getattr(self, key), least) for key, least in more.items()})

    def environment(self, packages: str) -> dict[str, str]:
        """Returns a program's environment. `packages` is the bot's subfolder of Python packages."""
        path = [_BIN, *(str(tool / "bin") for tool in self.tools), "/usr/local/bin", "/usr/bin", "/bin"]
        python_path = f"{BOT}/{packages}:{_SDK}"
        return {"PATH": ":".join(path), "HOME": "/tmp", "LANG": "C.UTF-8", "PYTHONPATH": python_path}

    def command(self, shell_command: str, shown: Mapping[str, Path]) -> list[str]:
        """Returns the command that runs `shell_command` in the sandbox.

        `shown` has the paths to show at BOT, SOURCE and SOCKET. If it lacks BOT, a scratch folder is there.

        Raises:
            HarnessError: if a program that the sandbox needs is not installed.
        """
        bwrap, scratch = _program("bwrap", "bubblewrap"), str(self.scratch_mb * MEGABYTE)
        isolation = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
        isolation += ["--die-with-parent", "--hostname", "sandbox", "--seccomp", str(FILTER_DESCRIPTOR)]
        own = ["--proc", "/proc", "--remount-ro", "/proc"]
        for device in ("/dev/null", "/dev/random", "/dev/urandom"):  # /dev/zero would give unseen memory.
            own += ["--dev-bind", device, device]
        writable = ["--size", scratch, "--tmpfs", "/tmp"]
        if BOT not in shown:
            writable += ["--size", scratch, "--tmpfs", BOT]
        # The monitor limits the memory that is used. This limit only refuses a huge request at once, and it
        # allows for threads, since the kernel counts their whole stacks in it, used or not.
        reserved = (self.memory_mb + self.threads * STACK_MB) * MEGABYTE
        limits = [f"--data={reserved}", f"--stack={_stack_bytes()}:", f"--nproc={self.threads}"]
        limits += [f"--fsize={scratch}", f"--nofile={OPEN_FILES}", "--core=0"]
        start = ["--chdir", BOT, _program("prlimit", "util-linux"), *limits, "/bin/sh", "-c", shell_command]
        if os.geteuid():
            return [bwrap, *isolation, *writable, *self._layout("", shown), *own, "--remount-ro", "/", *start]
        # The limit on processes does not apply to root. So root only mounts the files, which other users
        # may be unable to reach, and then runs the sandbox as `nobody`.
        drop = [_program("setpriv", "util-linux"), "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups"]
        stage = [bwrap, "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--chdir", "/"]
        stage += self._layout(_STAGE, shown)
        staged = ["--ro-bind", _STAGE, "/", *writable]
        for covered in (path for path in self._extras() if path.is_relative_to("/tmp")):
            staged += ["--ro-bind", f"{_STAGE}{covered}", str(covered)]
        return [*stage, *drop, bwrap, *isolation, *staged, *own, *start]

    def _extras(self) -> tuple[Path, ...]:
        return Path(sys.base_prefix).resolve(), *self.tools

    def _layout(self, root: str, shown: Mapping[str, Path]) -> list[str]:
        """Returns the arguments that build the sandbox's files under `root`, none of them writable."""
        system = sorted(path for pattern in _SYSTEM for path in Path("/").glob(pattern))
        links = {str(path): str(path.readlink()) for path in system if path.is_symlink()}
        folders = [path for path in system if not path.is_symlink()]
        for extra in self._extras():
            if extra != Path("/usr") and not _is_within(extra, folders):
                folders.append(extra)
        interpreter = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
        links |= {f"{_BIN}/python": interpreter, f"{_BIN}/python3": interpreter, "/dev/fd": "/proc/self/fd"}
        links |= {f"/dev/{name}": f"fd/{at}" for at, name in enumerate(("stdin", "stdout", "stderr"))}
        links["/dev/shm"] = "/tmp"  # Semaphores and shared memory are files there, so they count as scratch.
        binds = {str(path): path for path in folders} | dict(_libraries(_LIBRARIES)) | dict(shown)
        binds |= dict.fromkeys(("/dev/null", "/dev/random", "/dev/urandom"), Path(os.devnull))
        parents = {str(parent) for path in (*binds, *links) for parent in PurePosixPath(path).parents}
        words = []
        for folder in sorted(parents | {"/proc", "/tmp", BOT}):
            words += ["--dir", root + folder]
        for place, target in links.items():
            words += ["--symlink", target, root + place]
        for place, source in binds.items():
            words += ["--ro-bind", str(source), root + place]
        for secret in _outermost(path for path in self._secrets() if _is_within(path, folders)):
            place = f"{root}{secret}"
            if secret.is_dir():
                words += ["--tmpfs", place, "--remount-ro", place]
            else:
                words += ["--ro-bind", os.devnull, place]
        return words

    def _secrets(self) -> Iterator[Path]:
        packages = map(Path, site.getsitepackages([sys.base_prefix, sys.prefix]))
        own = (_place_of(name).parent for name in ("delve_bots", "delve_games"))
        data = (path for path in self.local_data if not any(e.is_relative_to(path) for e in self._extras()))
        secrets = (*self.hidden, cache_folder(), *packages, *own, *data)
        return (path.resolve() for path in secrets if path.exists())


def _stack_bytes() -> int:
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    return STACK_MB * MEGABYTE if most == resource.RLIM_INFINITY else min(most, STACK_MB * MEGABYTE)


def _program(name: str, package: str) -> str:
    if not (path := shutil.which(name, path="/usr/bin:/bin:/usr/local/bin") or shutil.which(name)):
        raise HarnessError(f"{name} is not installed. It is in the package {package}.")
    return path


def _place_of(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def plain_rules_to_show() -> dict[str, Path]:
    """Returns what a bot needs to run a game in plain Python, by its path in a sandbox."""
    installed = {module: parts for module, parts in _PLAIN_RULES.items() if importlib.util.find_spec(module)}
    # Some builds of charset_normalizer keep their compiled code beside the package.
    return dict(_libraries(installed)) | dict(_libraries({"charset_normalizer": ["../*__mypyc.*"]}))


def _libraries(wanted: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, Path]]:
    for module, parts in wanted.items():
        place = _place_of(module)
        found = (each for part in parts for each in (place.glob(part) if "*" in part else [place / part]))
        for path in (Path(os.path.normpath(each)) for each in found):
            if path.exists():
                yield f"{_SDK}/{path.relative_to(place.parents[module.count('.')])}", path


def _is_within(path: Path, folders: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, folders))


def _outermost(paths: Iterator[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not _is_within(path, kept):
            kept.append(path)
    return kept
