"""Hashes all that a build depends on: the bot's files, the toolchain, its settings and this machine."""

from __future__ import annotations

import contextlib
import hashlib
import os
import platform
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path

from delve_games.text_files import MEGABYTE
from delve_runner.packaging.scripts import is_script
from delve_runner.sandbox.toolchains import locate_toolchain

_ALWAYS_COUNTED = {"cc", "c++", "gcc", "g++", "clang", "clang++", "as", "ld"}
"""Programs that a build may run without naming them."""
_SIGNS = {
    "node": {"node", "npm", "npx", "yarn", "pnpm", "package.json"},
    "java": {"java", "javac", "mvn", "gradle", "kotlinc", "pom.xml", "gradlew"},
    "rustc": {"rustc", "cargo", "Cargo.toml"},
    "go": {"go", "go.mod"},
}
"""The commands and files that show that a build uses a toolchain, which may lie behind a version manager."""
_SETTINGS = re.compile(
    r"CC|CXX|LD|AR|\w*FLAGS|\w*_INCLUDE_PATH|CPATH|(LD_)?LIBRARY_PATH|CLASSPATH|PYTHONPATH|SDKROOT|GO[A-Z0-9]+"
    r"|(CGO_|CARGO_|RUST|JAVA_|MAVEN_|GRADLE_|NODE_|NPM_CONFIG_|npm_config_|PIP_|CMAKE_|PKG_CONFIG)\w*"
)
"""The variables that build tools read. Any other counts only if the build names it."""
_NEVER_COUNTED = {"PATH", "PWD", "OLDPWD", "SHLVL", "_"}


def build_key(
    sources: Path,
    commands: Sequence[str],
    environment: Mapping[str, str],
    *,
    libraries: Iterable[Path] = (),
    others: Sequence[str] = (),
    is_confined: bool = False,
) -> str:
    """Returns a key that differs wherever running `commands` in `sources` may give another result.

    `libraries` are folders outside it that the build reads, and `others` anything else that sets it apart.
    A build that `is_confined` has no version manager, so none is asked where its toolchain is.
    """
    text = "\n".join([*commands, *_scripts_in(sources)])
    named = set(re.findall(r"\$[{(]?(\w+)", text)) - _NEVER_COUNTED
    settings = {
        name: value for name, value in environment.items() if name in named or _SETTINGS.fullmatch(name)
    }
    words = {*re.findall(r"[\w./+-]+", "\n".join([text, *settings.values()])), *os.listdir(sources)}  # noqa: PTH208
    programs = _programs(words | _ALWAYS_COUNTED, environment)
    for program, signs in _SIGNS.items():
        if words & signs and not is_confined and (folder := locate_toolchain(program, environment)):
            programs.add(folder / "bin" / program)
    facts: list[object] = [
        commands,
        others,
        sorted(settings.items()),
        sorted(map(_stamp, programs)),
        _machine(),
    ]
    facts += [list(_contents(folder)) for folder in (sources, *libraries)]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _scripts_in(sources: Path) -> Iterator[str]:
    for path in sorted([*sources.glob("*"), *sources.glob("*/*")]):
        is_small = path.is_file() and path.stat().st_size < MEGABYTE
        if is_small and (is_script(path) or path == sources / "package.json"):
            yield path.read_text(encoding="utf-8", errors="replace")


def _programs(words: set[str], environment: Mapping[str, str]) -> set[Path]:
    """Returns the programs outside the bot's folder that any of the words would run."""
    path = os.pathsep.join(filter(os.path.isabs, environment.get("PATH", os.defpath).split(os.pathsep)))
    outside = (word for word in words - {"python", "python3"} if word.startswith("/") or "/" not in word)
    return {Path(found) for word in outside if (found := shutil.which(word, path=path))}


def _stamp(program: Path) -> str:
    with contextlib.suppress(OSError):
        status = program.stat()
        return f"{program.resolve()} {status.st_size} {status.st_mtime_ns}"
    return str(program)


def _contents(folder: Path) -> Iterator[tuple[str, int, str]]:
    for path in sorted(folder.rglob("*")):
        digest = ""
        if path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        yield str(path.relative_to(folder)), path.stat().st_mode, digest


def _machine() -> list[object]:
    """Machines may share a home folder, and a compiler may use all the instructions of its own."""
    features = None
    with contextlib.suppress(OSError):
        features = re.search(rb"(?m)^(flags|Features)\s*:.*", Path("/proc/cpuinfo").read_bytes())
    system = [sys.platform, platform.machine(), platform.libc_ver(), features and features[0]]
    return [*system, sys.executable, sys.version, metadata.version("delve-arena")]
