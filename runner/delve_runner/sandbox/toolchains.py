"""Finds the toolchains that a sandbox would not have on its path by itself."""

from __future__ import annotations

import contextlib
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

_COMMANDS = {
    "node": (("--print", "process.execPath"), r"(?m)^(/.*)/bin/node$"),
    "java": (("-XshowSettings:properties", "-version"), r"java\.home = (/.*)"),
    "rustc": (("--print", "sysroot"), r"(?m)^(/.*)"),
    "go": (("env", "GOROOT"), r"(?m)^(/.*)"),
}
"""Commands that print where a toolchain is. The program on the path is often a version manager's shim."""
_TIMEOUT_SECONDS = 20


def find_toolchains() -> list[Path]:
    """Returns the folders of this machine's Node, Java, Rust and Go. Each has the programs in `bin`."""
    found = filter(None, map(locate_toolchain, _COMMANDS))
    return [folder for folder in dict.fromkeys(found) if _is_worth_showing(folder)]


def locate_toolchain(program: str, environment: Mapping[str, str] | None = None) -> Path | None:
    """Returns the folder of the toolchain that `node`, `java`, `rustc` or `go` runs, if it is installed."""
    arguments, pattern = _COMMANDS[program]
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
            cwd="/",  # Elsewhere, a project's files may choose another version, and download it.
            env=environment,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
        if match := re.search(pattern, done.stdout + done.stderr):
            return Path(match[1]).resolve()
    return None


def _is_worth_showing(folder: Path) -> bool:
    """Whether a sandbox should show a folder: it is not shown already, and holds no personal files."""
    home = Path.home().resolve()
    is_personal = home.is_relative_to(folder) or folder == home / ".local"
    return not (is_personal or folder in (Path("/usr"), Path("/usr/local")))
