"""Undoes, in a copy of a bot, what Windows and zip tools do to its programs."""

from __future__ import annotations

import codecs
from pathlib import Path

_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
_SHELL_SUFFIXES = (".sh", ".bash")
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")
"""How a script, a Linux program and a macOS program begin."""


def is_program(path: Path) -> bool:
    """Whether a file is one that is run, whatever its mode says."""
    return path.suffix in _SHELL_SUFFIXES or _start_of(path).startswith(_PROGRAM_STARTS)


def is_script(path: Path) -> bool:
    """Whether a file is a shell script, a makefile, or any other that begins with `#!`."""
    return path.name in _MAKEFILES or path.suffix in _SHELL_SUFFIXES or _start_of(path).startswith(b"#!")


def mend_script(path: Path) -> None:
    """Gives a script Unix line ends and no byte order mark. One with binary data in it is left alone."""
    if not is_script(path) or b"\0" in (text := path.read_bytes()):
        return
    if (mended := text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")) != text:
        path.write_bytes(mended)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8).removeprefix(codecs.BOM_UTF8)
