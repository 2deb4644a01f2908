"""A copy of a bot's folder. Edits made later cannot reach it, and it can travel to another machine."""

from __future__ import annotations

import functools
import hashlib
import io
import os
import stat
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE

MAX_BYTES = 500 * MEGABYTE
MAX_FILES = 100_000
_NEVER_COPIED = {".git", ".hg", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}


@dataclass(frozen=True)
class Snapshot:
    digest: str
    """A hash of the files' names and contents."""
    archive: bytes = field(repr=False)
    """A zip file."""

    @staticmethod
    def take(folder: Path, *, run: str = "", build: str = "", whole: bool = False) -> Snapshot:
        """Unless it is `whole`, it leaves out what the commands `run` and `build` have no need of."""
        is_left_out = (lambda _: False) if whole else functools.partial(_is_left_out, run=run, build=build)
        digest, buffer, size = hashlib.sha256(), io.BytesIO(), 0
        try:
            with zipfile.ZipFile(buffer, "w") as archive:
                for count, path in enumerate(_walk(folder, is_left_out, ())):
                    size += path.stat().st_size
                    if size > MAX_BYTES or count >= MAX_FILES:
                        raise InputError(
                            f"{folder} is over the limit of 500 MB or {MAX_FILES:,} files. "
                            "Move out what the bot does not need."
                        )
                    info = zipfile.ZipInfo.from_file(path, path.relative_to(folder), strict_timestamps=False)
                    content = b"" if info.is_dir() else path.read_bytes()
                    archive.writestr(info, content, zipfile.ZIP_DEFLATED, compresslevel=1)
                    digest.update(f"{info.filename}\0{len(content)}\0".encode() + content)
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except UnicodeError:
            raise InputError(f"A file in {folder} has a name that is not UTF-8. Rename it.") from None
        return Snapshot(digest.hexdigest()[:16], buffer.getvalue())

    @staticmethod
    def of_file(name: str, content: bytes) -> Snapshot:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(name, content)
        return Snapshot(hashlib.sha256(content).hexdigest()[:16], buffer.getvalue())

    def read(self, name: str) -> bytes:
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            return archive.read(name)

    def unpack(self, folder: Path) -> None:
        _extract(self.archive, folder)
        for inner, _, _ in os.walk(folder):
            Path(inner).chmod(0o755)  # A sandbox reads them as another user.


def check_out(folder: Path, ref: str) -> tempfile.TemporaryDirectory[str]:
    """Returns a temporary copy of a folder as it was at a git commit."""
    command = ["git", "-C", str(folder), "archive", "--format=zip", "--end-of-options", ref, "."]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except OSError:
        raise InputError(f"{folder}@{ref} needs git, which is not installed.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise InputError(f"Cannot find {folder} as it was at {ref!r}. Git says: {reason}")
    copy = tempfile.TemporaryDirectory(prefix="delve-")
    _extract(done.stdout, Path(copy.name))
    return copy


def _extract(data: bytes, folder: Path) -> None:
    links = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in archive.infolist():
            path, mode = Path(archive.extract(info, folder)), info.external_attr >> 16
            if stat.S_ISLNK(mode):
                links.append((path, path.read_text()))
            elif not info.is_dir():
                path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
                changed = time.mktime((*info.date_time, 0, 0, -1))  # Build tools go by it.
                os.utime(path, (changed, changed))
    for path, target in links:  # Last, so that no file is written through one.
        path.unlink()
        path.symlink_to(target)


def _walk(folder: Path, is_left_out: Callable[[Path], bool], above: tuple[Path, ...]) -> Iterator[Path]:
    """Follows links, since a link out of the folder would lead nowhere from its copy."""
    if folder.resolve() in above:
        return
    for path in sorted(folder.iterdir()):
        if is_left_out(path):
            continue
        if path.is_file():
            yield path
        elif path.is_dir():
            yield from _walk(path, is_left_out, (*above, folder.resolve()))
            if not any(path.iterdir()):
                yield path


def _is_left_out(path: Path, *, run: str, build: str) -> bool:
    """Version control, caches, runs, unused virtual environments, and what a build makes again."""
    if (path / "pyvenv.cfg").exists():
        return path.name not in f"{run} {build}"
    is_rebuilt = bool(build) and (path.name == "node_modules" or (path / "CACHEDIR.TAG").exists())
    return is_rebuilt or path.name in _NEVER_COPIED or (path / "results.db").exists()
