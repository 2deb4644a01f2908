"""A copy of a bot's folder. Edits made later cannot reach it, and it can travel to another machine."""

from __future__ import annotations

import hashlib
import io
import os
import stat
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from delve_games.errors import HarnessError, InputError
from delve_games.text_files import MEGABYTE
from delve_runner.packaging.privacy import Privacy, is_empty_folder
from delve_runner.packaging.scripts import is_program, mend_script

MAX_BYTES = 500 * MEGABYTE
MAX_FILES = 100_000
NEVER_COPIED = {
    *(".git", ".hg", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
    *(".DS_Store", "__MACOSX"),
}
_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Snapshot:
    """The files of a bot, in two zip archives: those that may be stored or sent, and the private ones."""

    digest: str
    """A hash of the names and contents of the files in both."""
    archive: bytes = field(repr=False)
    private: Mapping[str, str] = field(default_factory=dict)
    """Why each file or folder that is left out of `archive` is private."""
    private_archive: bytes | None = field(default=b"", repr=False)
    """Empty if the bot is to play without private files, and None if they have yet to be restored."""

    @staticmethod
    def take(
        folder: Path,
        *,
        run: str = "",
        build: str = "",
        privacy: Privacy | None = None,
        copies_private: bool = True,
    ) -> Snapshot:
        """Copies a folder. With `privacy`, it sets private files apart, and skips what no bot needs."""
        private: dict[str, str] = {}
        private_paths: set[Path] = set()

        def is_wanted(path: Path) -> bool:
            if not privacy:
                return True
            if privacy.is_named(path):
                privacy.check_within(path)
                return True
            if _is_needless(path, run=run, build=build):
                return False
            if path.parent not in private_paths:
                if not (reason := privacy.reason(path)):
                    privacy.check_within(path)
                    return True
                private[f"{path.relative_to(folder)}{'/' if path.is_dir() else ''}"] = reason
            private_paths.add(path)
            return copies_private

        try:
            paths = _within_limits(folder, _walk(folder, is_wanted, ()))
            archive = _zip(folder, [path for path in paths if path not in private_paths])
            withheld = [path for path in paths if path in private_paths]
            private_archive = _zip(folder, withheld) if withheld else b""
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except UnicodeError:
            raise InputError(f"A file in {folder} has a name that is not UTF-8. Rename it.") from None
        return Snapshot(digest_of(archive, private_archive), archive, private, private_archive)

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
        """Writes the files. Scripts get Unix line ends, and programs the right to run."""
        if self.private_archive is None:
            raise HarnessError(f"This copy of a bot lacks its private files: {abridged(self.private)}.")
        for archive in filter(None, [self.archive, self.private_archive]):
            _extract(archive, folder)
        for inner, _, _ in os.walk(folder):
            Path(inner).chmod(0o755)  # A sandbox reads them as another user.


def digest_of(*archives: bytes, counts: Callable[[str], bool] = lambda _: True) -> str:
    """Hashes the name and content of each member that `counts`, whatever its time, order or compression."""
    opened = [zipfile.ZipFile(io.BytesIO(archive)) for archive in archives if archive]
    members = [(info, archive) for archive in opened for info in archive.infolist() if counts(info.filename)]
    digest = hashlib.sha256()
    for info, archive in sorted(members, key=lambda member: PurePosixPath(member[0].filename).parts):
        digest.update(f"{info.filename}\0{info.file_size}\0".encode())
        with archive.open(info) as file:
            while piece := file.read(MEGABYTE):
                digest.update(piece)
    return digest.hexdigest()[:16]


def abridged(names: Iterable[str]) -> str:
    """Returns the first few of a list, for a message."""
    listed = list(names)
    more = f", and {len(listed) - _NAMES_SHOWN:,} more" if len(listed) > _NAMES_SHOWN else ""
    return ", ".join(listed[:_NAMES_SHOWN]) + more


def largest(sizes: Mapping[str, int]) -> str:
    """Returns a sentence that names the five largest files."""
    names = sorted(sizes, key=lambda name: -sizes[name])[:5]
    return f"Its largest files are {', '.join(f'{name} ({size_text(sizes[name])})' for name in names)}."


def size_text(size: int) -> str:
    return f"{size / MEGABYTE:,.1f} MB" if size >= MEGABYTE / 10 else f"{size:,} bytes"


def _within_limits(folder: Path, paths: Iterator[Path]) -> list[Path]:
    sizes, total = {}, 0
    for path in paths:
        sizes[path] = path.stat().st_size
        total += sizes[path]
        if total > MAX_BYTES or len(sizes) > MAX_FILES:
            named = {str(path.relative_to(folder)): size for path, size in sizes.items()}
            raise InputError(
                f"{folder} is over the limit of 500 MB or {MAX_FILES:,} files. "
                f"Move out what the bot does not need.\n{largest(named)}"
            )
    return list(sizes)


def _zip(folder: Path, paths: list[Path]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path in paths:
            info = zipfile.ZipInfo.from_file(path, path.relative_to(folder), strict_timestamps=False)
            archive.writestr(info, b"" if info.is_dir() else path.read_bytes(), zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _extract(data: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in archive.infolist():
            path = Path(archive.extract(info, folder))
            if not info.is_dir():
                mend_script(path)
                path.chmod(0o755 if info.external_attr >> 16 & stat.S_IXUSR or is_program(path) else 0o644)
                changed = time.mktime((*info.date_time, 0, 0, -1))  # Build tools go by it.
                os.utime(path, (changed, changed))


def _walk(folder: Path, is_wanted: Callable[[Path], bool], above: tuple[Path, ...]) -> Iterator[Path]:
    """Yields files and empty folders. It follows links, which would lead nowhere from a copy."""
    if folder.resolve() in above:
        return
    for path in sorted(folder.iterdir()):
        if not ((path.is_file() or path.is_dir()) and is_wanted(path)):
            continue
        if path.is_file() or is_empty_folder(path):
            yield path
        else:
            yield from _walk(path, is_wanted, (*above, folder.resolve()))


def _is_needless(path: Path, *, run: str, build: str) -> bool:
    """Whether a path is version control, a cache, a run, an unused virtual environment or build output."""
    if (path / "pyvenv.cfg").exists():
        return path.name not in f"{run} {build}"
    is_rebuilt = bool(build) and (path.name == "node_modules" or (path / "CACHEDIR.TAG").exists())
    return is_rebuilt or path.name in NEVER_COPIED or (path / "results.db").exists()
