"""Checks an archive that a stranger has made, before any of it reaches the disk."""

from __future__ import annotations

import io
import re
import stat
import zipfile
import zlib
from pathlib import PurePosixPath

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE, decode_text
from delve_runner.packaging.entries import Manifest, parse_manifest
from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.requirements import PACKAGES
from delve_runner.packaging.snapshot import MAX_BYTES, NEVER_COPIED, Snapshot, digest_of

MAX_FILES = 20_000
MAX_PATH_BYTES, MAX_NAME_BYTES, MAX_DEPTH = 1000, 255, 32
_MAX_HEADERS = 10 * MAX_FILES
"""The most zip headers in the raw bytes. It is generous, since those of nested archives count too."""
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)
_PIP_RECORDS = re.compile(rf"{re.escape(PACKAGES)}/(bin/.*|[^/]+\.dist-info/(RECORD|direct_url\.json))")
"""Files that pip writes with paths of the machine that packed the bot. They do not count in the digest."""


def read_upload(data: bytes) -> tuple[Snapshot, Manifest]:
    """Raises InputError unless `data` is a whole zip of plain files and folders, with a bot.toml."""
    if data.count(b"PK\x01\x02") > _MAX_HEADERS:
        raise _too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_contents(archive.infolist())
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged[:80]!r} does not match its checksum")
            if MANIFEST not in archive.namelist() or archive.getinfo(MANIFEST).file_size > MEGABYTE:
                raise InputError(f"The archive needs a {MANIFEST}, of at most 1 MB, at its top.")
            manifest = parse_manifest(decode_text(archive.read(MANIFEST), source=MANIFEST), source=MANIFEST)
    except InputError:
        raise
    except _ZIP_ERRORS as error:
        raise InputError(f"The upload is not a whole zip archive: {error}. Use `delve bot submit`.") from None
    return Snapshot(digest_of(data, counts=_is_code), data), manifest


def _is_code(name: str) -> bool:
    """Whether a member counts in the digest. Tools differ in the folders and caches that they add."""
    is_cache = not {*NEVER_COPIED, "__MACOSX"}.isdisjoint(name.split("/"))
    return not (name.endswith("/") or is_cache or _PIP_RECORDS.fullmatch(name))


def _check_contents(listed: list[zipfile.ZipInfo]) -> None:
    if len(listed) > MAX_FILES or sum(info.file_size for info in listed) > MAX_BYTES:
        raise _too_large()
    files: set[PurePosixPath] = set()
    folders: set[PurePosixPath] = set()
    for info in listed:
        path = PurePosixPath(info.filename)
        if problem := _problem_with(info) or (path in files and "is there twice"):
            raise InputError(f"In the archive, {info.orig_filename[:80]!r} {problem}. Leave it out.")
        (folders if info.is_dir() else files).add(path)
        folders.update(path.parents)
        if len(folders) > MAX_FILES:
            raise _too_large()
    if both := files & folders:
        raise InputError(f"In the archive, {str(min(both))[:80]!r} is both a file and a folder.")


def _problem_with(info: zipfile.ZipInfo) -> str | None:
    name = info.orig_filename
    parts, kind = name.removesuffix("/").split("/"), stat.S_IFMT(info.external_attr >> 16)
    if {"", ".", ".."} & set(parts) or {"\\", "\0"} & set(name):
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
