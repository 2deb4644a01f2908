"""Reads text files in the encodings that editors and spreadsheets really write, and writes new ones."""

from __future__ import annotations

import os
from pathlib import Path

import charset_normalizer

from delve_games.errors import InputError

MEGABYTE = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""UTF-16 and UTF-32 need their byte order mark, since short files in other encodings can pass for them."""


def read_bytes(path: Path, *, max_bytes: int) -> bytes:
    """Returns a file's bytes. Raises InputError if it cannot be read, or is larger than `max_bytes`."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes / MEGABYTE:g} MB. Is it the right file?")
    return data


def read_text(path: Path, *, max_bytes: int = MEGABYTE) -> str:
    """Returns a file's text with "\\n" line ends, whether it is UTF-8, UTF-16, UTF-32 or Windows-1252.

    Raises:
        InputError: if the file cannot be read, is larger than `max_bytes`, or is not text.
    """
    return decode_text(read_bytes(path, max_bytes=max_bytes), source=str(path))


def check_unused(path: Path) -> None:
    """Raises InputError if writing to `path` would destroy something. An empty file or a pipe is unused."""
    if os.path.isfile(path) and path.stat().st_size:  # noqa: PTH113 - It never raises.
        raise InputError(f"{path} is already there. Choose another name, or delete it first.")


def write_new(path: Path, text: str) -> None:
    """Writes a new file, and never over another. Raises InputError if it cannot."""
    check_unused(path)
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot save {path}: {getattr(error, 'strerror', error)}. Try another name."
        ) from None


def decode_text(data: bytes, *, source: str) -> str:
    # With nothing to sample, the library takes the first encoding that is valid. Otherwise it prefers what
    # looks like a language, and reads unusual names in UTF-8 as Windows-1252.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{source} is not a text file. Save it as UTF-8 text.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
