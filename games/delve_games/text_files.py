"""Reads text files in the encodings that editors and spreadsheets really write, and writes new ones."""

from __future__ import annotations

import codecs
import os
from pathlib import Path

from delve_games.errors import InputError

MEGABYTE = 1 << 20

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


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
    for encoding in _likely_encodings(data):
        text = _decode(data, encoding)
        if text is not None and "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    raise InputError(f"{source} is not a text file. Save it as UTF-8 text.")


def _decode(data: bytes, encoding: str) -> str | None:
    """Returns None if `data` is in another encoding. A character that is cut off at the end is dropped."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        pass
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeDecodeError:
        return None
    # After plain ASCII, what looks like the start of a UTF-8 character is more likely a Windows-1252 letter.
    return None if encoding == "utf-8" and text.isascii() else text


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Unmarked UTF-16 shows itself by the zero half of every ASCII character.
    head = data[:200]
    if head[1::2].count(0) > len(head) // 4:
        return ("utf-16-le",)
    if head[::2].count(0) > len(head) // 4:
        return ("utf-16-be",)
    return ("utf-8", "cp1252")
