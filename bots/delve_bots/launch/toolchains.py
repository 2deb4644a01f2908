"""Finds the toolchains that a sandbox would not show by itself."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
from pathlib import Path

_MARKS = {"node": "include/node", "java": "release"}
"""What shows that the folder above a program's `bin` is its own, and not a home or the like."""


def find_toolchains() -> list[Path]:
    """Returns the folders of this machine's Node, Java and Rust, where those are outside /usr."""
    found = []
    for program, mark in _MARKS.items():
        if (path := shutil.which(program)) and ((root := Path(path).resolve().parent.parent) / mark).exists():
            found.append(root)
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        asked = subprocess.run(
            ["rustc", "--print", "sysroot"], capture_output=True, text=True, timeout=10, check=True
        )
        found.append(Path(asked.stdout.strip()))
    return [folder for folder in found if not folder.is_relative_to("/usr")]
