"""Picks the files that an author wrote out of an upload, so that uploads can be compared."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Iterator

from delve_runner.packaging.privacy import MANIFEST
from delve_runner.packaging.requirements import PACKAGES
from delve_runner.packaging.snapshot import NEVER_COPIED

_OTHERS_CODE = {*NEVER_COPIED, PACKAGES, "node_modules", "vendor", ".venv", "venv"}


def own_files(archive: bytes) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each file, but for the bot.toml, caches and installed packages."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        for info in opened.infolist():
            is_own = _OTHERS_CODE.isdisjoint(info.filename.split("/")) and info.filename != MANIFEST
            if is_own and not info.is_dir():
                yield info.filename, opened.read(info)


def code_digest(archive: bytes) -> str | None:
    """Returns a hash that no change of the bot's name, its files' names or their line ends alters.

    It is None if the upload has no file of its own.
    """
    contents = (content.replace(b"\r\n", b"\n").strip() for _, content in own_files(archive))
    hashes = sorted(hashlib.sha256(content).digest() for content in contents if content)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16] if hashes else None
