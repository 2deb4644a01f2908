"""A Python bot's own requirements.txt. The packages go into a folder of the bot's, never the arena's."""

from __future__ import annotations

import platform
import re
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from delve_games.text_files import read_text

REQUIREMENTS, PACKAGES = "requirements.txt", ".packages"
_WANTED = ".requirements.txt"
_GLIBC_VERSIONS = range(17, 29)


class System(NamedTuple):
    """Where a bot will run. A league always runs on Linux."""

    machine: str
    python: str

    @staticmethod
    def here() -> System:
        return System(platform.machine(), "{}.{}".format(*sys.version_info))


def install_command(folder: Path, run: str, system: System | None = None) -> str | None:
    """Returns the command that installs what the bot in `folder` needs, if it needs anything.

    Here, that is nothing if the arena's interpreter has it all. For a league's `system`, it is all.
    """
    if not (re.match(r"python3?\s", run) and (folder / REQUIREMENTS).is_file()):
        return None
    text = re.sub(r"(^|\s)#.*", "", read_text(folder / REQUIREMENTS).replace("\\\n", " "))
    lines = [line for line in map(str.strip, text.splitlines()) if line and not _is_the_sdk(line)]
    if not lines or (system is None and all(map(_is_installed, lines))):
        return None
    (folder / _WANTED).write_text("\n".join(lines), encoding="utf-8")
    words = ["python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade"]
    words += ["--target", PACKAGES, "--requirement", _WANTED]
    if system and (sys.platform != "linux" or system != System.here()):
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in _GLIBC_VERSIONS)]
        words += ["--only-binary=:all:", f"--python-version={system.python}"]
        words += [f"--platform={tag}_{system.machine}" for tag in tags]
    return shlex.join(words)


def _is_the_sdk(line: str) -> bool:
    """The arena provides it, and a package of that name in an index would be a stranger's."""
    return bool(re.match(r"delve[-_.]arena(?![\w.-])", line, re.IGNORECASE))


def _is_installed(line: str) -> bool:
    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return True
        return not (wanted.url or wanted.extras) and metadata.version(wanted.name) in wanted.specifier
    except (InvalidRequirement, metadata.PackageNotFoundError):
        return False
