"""Keeps the private files of a run's bots in the user's cache, since a run's folder may be shared."""

from __future__ import annotations

import contextlib
import time
from dataclasses import replace
from pathlib import Path

from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.errors import InputError, error_for
from delve_games.files import replacing
from delve_runner.packaging.entries import Entry
from delve_runner.packaging.snapshot import Snapshot, abridged, digest_of

KEPT_SECONDS = 30 * 24 * 60 * 60
"""How long private files are kept after a run with them was last started or resumed."""


def with_private_files(entry: Entry) -> Entry:
    """Returns a run's entry ready to play, and keeps its private files for a resume.

    A stored entry gets them from the cache, or else from its folder, if they have not changed there.

    Raises:
        InputError: if neither has them.
    """
    if not (snapshot := entry.snapshot) or snapshot.private_archive == b"":
        return entry
    path = cache_folder() / "private" / f"{snapshot.digest}.zip"
    archive = snapshot.private_archive or _restore(entry, snapshot, path)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path, private=True) as file:
            file.write(archive)
    except OSError as error:
        raise error_for(
            error,
            f"Cannot keep the private files of {entry.name} in {path.parent}: {error.strerror}. "
            f"Make room, or set {CACHE_VARIABLE} to another folder.",
        ) from None
    for other in path.parent.iterdir():
        with contextlib.suppress(OSError):
            if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                other.unlink()
    return replace(entry, snapshot=replace(snapshot, private_archive=archive))


def _restore(entry: Entry, stored: Snapshot, kept: Path) -> bytes:
    with contextlib.suppress(OSError):
        return kept.read_bytes()
    with contextlib.suppress(InputError):
        now = entry.read_again().snapshot
        if now and now.private_archive and digest_of(stored.archive, now.private_archive) == stored.digest:
            return now.private_archive
    raise InputError(
        f"Cannot resume: the run does not store the private files of {entry.name}, and {entry.source} no "
        f"longer has them as they were: {abridged(stored.private)}. Put them back, or resume on the machine "
        "that began the run, or start a new one."
    )
