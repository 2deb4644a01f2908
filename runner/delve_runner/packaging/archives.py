"""Checks a zip archive that a stranger has made, before any of it reaches the disk."""

from __future__ import annotations

import io
import stat
import zipfile
import zlib
from pathlib import PurePosixPath

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE
from delve_runner.packaging.nesting import path_to_bot
from delve_runner.packaging.snapshot import MAX_BYTES

MAX_FILES = 20_000
MAX_PATH_BYTES, MAX_NAME_BYTES, MAX_DEPTH = 1000, 255, 32
_MAX_HEADERS = 10 * MAX_FILES
"""The most zip headers in the raw bytes. It is generous, since those of nested archives count too."""
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)


def check_archive(data: bytes, *, source: str) -> bytes:
    """Returns a bot's archive with its bot.toml at the top, where `data` may have it a folder further down.

    Raises:
        InputError: unless `data` is a whole zip of plain files and folders, with a bot.toml.
    """
    with zipfile.ZipFile(io.BytesIO(data := check_zip(data, source=source))) as archive:
        prefix = "".join(f"{name}/" for name in path_to_bot(zipfile.Path(archive), source=source))
        return rewritten(archive, prefix) if prefix else data


def check_zip(data: bytes, *, source: str) -> bytes:
    """Returns a zip with / between the names of its paths, where Compress-Archive on Windows writes \\.

    Raises:
        InputError: unless `data` is a whole zip of plain files and folders.
    """
    if data.count(b"PK\x01\x02") > _MAX_HEADERS:
        raise _too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_contents(listed := archive.infolist())
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged[:80]!r} does not match its checksum")
            return rewritten(archive) if any("\\" in info.filename for info in listed) else data
    except InputError:
        raise
    except _ZIP_ERRORS as error:
        raise InputError(
            f"{source} is not a whole zip archive: {error}. Zip the bot's folder again."
        ) from None


def _path_of(info: zipfile.ZipInfo) -> str:
    return info.filename.replace("\\", "/")


def rewritten(archive: zipfile.ZipFile, prefix: str = "") -> bytes:
    """Returns a zip of the members that lie under `prefix`, without that prefix."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as inner:
        for info in archive.infolist():
            if (path := _path_of(info)).startswith(prefix) and path != prefix:
                moved = zipfile.ZipInfo(path.removeprefix(prefix), info.date_time)
                moved.external_attr = info.external_attr
                content = b"" if moved.is_dir() else archive.read(info)
                inner.writestr(moved, content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _check_contents(listed: list[zipfile.ZipInfo]) -> None:
    if len(listed) > MAX_FILES or sum(info.file_size for info in listed) > MAX_BYTES:
        raise _too_large()
    files: set[PurePosixPath] = set()
    folders: set[PurePosixPath] = set()
    for info in listed:
        path = PurePosixPath(_path_of(info))
        if problem := _problem_with(info) or (path in files and "is there twice"):
            raise InputError(f"In the archive, {info.orig_filename[:80]!r} {problem}. Leave it out.")
        (folders if _path_of(info).endswith("/") else files).add(path)
        folders.update(path.parents)
        if len(folders) > MAX_FILES:
            raise _too_large()
    if both := files & folders:
        raise InputError(f"In the archive, {str(min(both))[:80]!r} is both a file and a folder.")


def _problem_with(info: zipfile.ZipInfo) -> str | None:
    name = _path_of(info)
    parts, kind = name.removesuffix("/").split("/"), stat.S_IFMT(info.external_attr >> 16)
    if {"", ".", ".."} & set(parts) or "\0" in info.orig_filename:
        return "is not a plain path within the bot's folder"
    if kind not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "is a link" if kind == stat.S_IFLNK else "is a device, a pipe or a socket"
    if len(parts) > MAX_DEPTH:
        return f"is over {MAX_DEPTH} folders deep"
    if len(name.encode()) > MAX_PATH_BYTES or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        return "has too long a name"
    if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is encrypted, or compressed by another method than deflate"
    return None


def _too_large() -> InputError:
    return InputError(
        f"Unpacked, the bot is over the limit of {MAX_BYTES // MEGABYTE} MB or {MAX_FILES:,} files. "
        "Leave out what it does not need."
    )
