"""Reads the archive that a league is sent."""

from __future__ import annotations

import io
import re
import zipfile

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE, decode_text
from delve_runner.packaging.archives import check_archive
from delve_runner.packaging.entries import Manifest, parse_manifest
from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.requirements import PACKAGES
from delve_runner.packaging.snapshot import NEVER_COPIED, Snapshot, digest_of

_PIP_RECORDS = re.compile(rf"{re.escape(PACKAGES)}/(bin/.*|[^/]+\.dist-info/(RECORD|direct_url\.json))")
"""Files that pip writes with paths of the machine that packed the bot. They do not count in the digest."""


def read_upload(data: bytes) -> tuple[Snapshot, Manifest]:
    """Raises InputError unless `data` is a whole zip of plain files and folders, with a bot.toml.

    The snapshot's archive has the bot.toml at its top, so store that, and not `data`.
    """
    data = check_archive(data, source="The upload")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        manifest = manifest_in(archive)
    return Snapshot(digest_of(data, counts=_is_code), data), manifest


def manifest_in(archive: zipfile.ZipFile) -> Manifest:
    return parse_manifest(text_in(archive, MANIFEST), source=MANIFEST)


def text_in(archive: zipfile.ZipFile, name: str) -> str:
    """Returns a member's text. Raises InputError if it is large, or is not text."""
    if archive.getinfo(name).file_size > MEGABYTE:
        raise InputError(f"The upload's {name} is over the limit of 1 MB. Is it the right file?")
    return decode_text(archive.read(name), source=name)


def _is_code(name: str) -> bool:
    """Whether a member counts in the digest. Tools differ in the folders and caches that they add."""
    is_cache = not NEVER_COPIED.isdisjoint(name.split("/"))
    return not (name.endswith("/") or is_cache or _PIP_RECORDS.fullmatch(name))
