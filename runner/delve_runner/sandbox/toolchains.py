"""Finds the toolchains that a sandbox would not have on its path by itself."""

from __future__ import annotations

import contextlib
import re
import subprocess
from pathlib import Path

_QUESTIONS = {
    ("node", "--print", "process.execPath"): r"(?m)^(/.*)/bin/node$",
    ("java", "-XshowSettings:properties", "-version"): r"java\.home = (/.*)",
    ("rustc", "--print", "sysroot"): r"(?m)^(/.*)",
    ("go", "env", "GOROOT"): r"(?m)^(/.*)",
}
"""Each is asked where it lives, since the program on the path is often a version manager's stand-in."""
_ANSWER_SECONDS = 20


def find_toolchains() -> list[Path]:
    """Returns the folders of this machine's Node, Java, Rust and Go. Each has the programs in `bin`."""
    found = []
    for question, pattern in _QUESTIONS.items():
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            asked = subprocess.run(
                question,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="surrogateescape",
                cwd="/",  # Elsewhere, a project's files may choose another version, and download it.
                timeout=_ANSWER_SECONDS,
                check=True,
            )
            if answer := re.search(pattern, asked.stdout + asked.stderr):
                found.append(Path(answer[1]).resolve())
    return [folder for folder in dict.fromkeys(found) if _is_worth_showing(folder)]


def _is_worth_showing(folder: Path) -> bool:
    """Bots can read all of it, so it must not be a place where people keep their own files."""
    home = Path.home().resolve()
    is_personal = home.is_relative_to(folder) or folder == home / ".local"
    return not (is_personal or folder in (Path("/usr"), Path("/usr/local")))
