"""Tells which files of a bot's folder are private: the bot may use them, but they are not stored or sent."""

from __future__ import annotations

import contextlib
import fnmatch
import glob
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from delve_games.errors import InputError
from delve_games.text_files import read_text
from delve_runner.packaging.git import GitError, unignored_files
from delve_runner.packaging.requirements import PACKAGES

MANIFEST = "bot.toml"
SECRET, IGNORED, LINKED = "may hold secrets", "ignored by git", "a link out of the folder"
"""Why a file is private."""
_SECRET_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", "tokens.csv"),
    *(".ssh", ".aws", ".gnupg", "id_rsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx"),
)
_is_secret = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES)), re.IGNORECASE).match


class Privacy:
    """The rules that decide which files of one bot's folder are private."""

    def __init__(
        self,
        folder: Path,
        include: Sequence[str] = (),
        *,
        is_commit: bool = False,
        is_untrusted: bool = False,
    ) -> None:
        """`folder` must be a resolved path, and the methods take paths under it.

        `include` is that of the bot.toml. If the folder `is_commit`, no file counts as ignored by git.
        If it `is_untrusted`, `include` cannot bring in a file from outside it.

        Raises:
            InputError: if one of `include` names nothing.
        """
        self._folder, self._is_commit, self._is_untrusted = folder, is_commit, is_untrusted
        self._named = {folder / MANIFEST}
        for pattern in include:
            found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 - Its * skips dotfiles.
            if not (found := [pattern] if (folder / pattern).exists() else found):
                where = "that commit" if is_commit else "the bot's folder"
                raise InputError(f"{MANIFEST}: `include` names {pattern!r}, which is not in {where}.")
            self._named.update(folder / name for name in found)
        self._above_named = {parent for path in self._named for parent in path.parents}
        self._ignore_rules: dict[Path, Callable[[Path], bool]] = {}

    def is_named(self, path: Path) -> bool:
        """Whether `include` names this path, or one under it."""
        return path in self._named or path in self._above_named

    def check_within(self, path: Path) -> None:
        """Raises InputError if an untrusted bot would get one of the user's own files by this path."""
        if self._is_untrusted and not path.resolve().is_relative_to(self._folder):
            raise InputError(
                f"{str(path.relative_to(self._folder))!r} is a link out of the bot's folder, which "
                "--sandbox does not follow. If the bot may read that file, copy it into the folder."
            )

    def reason(self, path: Path) -> str | None:
        """Returns why a path is private, if it is. A link is as private as what it leads to."""
        if self.is_named(path):
            return None
        included = next((parent for parent in path.parents if parent in self._named), None)
        real = path.resolve()
        is_within = real.is_relative_to(self._folder)
        names = [*path.relative_to(included or self._folder).parts, real.name]
        names += real.relative_to(self._folder).parts if is_within else ()
        # An unpacked upload's packages are public, and hold such files as certifi's cacert.pem.
        if any(map(_is_secret, names)) and not real.is_relative_to(self._folder / PACKAGES):
            return SECRET
        if included or (self._is_untrusted and real.is_relative_to(self._folder / PACKAGES)):
            return None
        if not is_within:
            return LINKED
        return IGNORED if not self._is_commit and any(map(self._is_ignored, {path, real})) else None

    def _is_ignored(self, path: Path) -> bool:
        """Whether git ignores a path. A path under a link goes by the link, and a submodule has its rules."""
        inner = [step for step in (path, *path.parents) if step.is_relative_to(self._folder)]
        path = next((step for step in reversed(inner) if step.is_symlink()), path)
        tops = (step for step in path.parents if step == self._folder or (step / ".git").exists())
        if (top := next(tops, None)) is None or path == self._folder:
            return False
        if top not in self._ignore_rules:
            self._ignore_rules[top] = _ignore_rule(top)
        return self._ignore_rules[top](path)


def _ignore_rule(top: Path) -> Callable[[Path], bool]:
    """Returns a test for ignored paths. It asks git, or reads .gitignore files if git lists nothing here."""
    with contextlib.suppress(GitError):
        if files := [top / name for name in unignored_files(top)]:
            kept = {_normalised(path) for file in files for path in (file, *file.parents)}
            return lambda path: _normalised(path) not in kept and not is_empty_folder(path)
    specs: dict[Path, GitIgnoreSpec] = {}

    def is_ignored(path: Path) -> bool:
        """The nearest .gitignore that mentions a path decides, unless a folder above it is ignored."""
        if path.parent != top and is_ignored(path.parent):
            return True
        for folder in path.parents[: len(path.relative_to(top).parts)]:
            if folder not in specs:
                specs[folder] = _read_gitignore(folder / ".gitignore")
            name = f"{path.relative_to(folder)}{'/' if path.is_dir() else ''}"
            if (verdict := specs[folder].check_file(name).include) is not None:
                return verdict
        return False

    return is_ignored


def _read_gitignore(file: Path) -> GitIgnoreSpec:
    patterns: list[Any] = []
    for line in read_text(file).splitlines() if file.is_file() else []:
        with contextlib.suppress(ValueError):  # Git passes over a line that is no pattern.
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def _normalised(path: Path) -> str:
    """Returns a path in one Unicode form, since git and macOS may encode an accent differently."""
    return unicodedata.normalize("NFC", str(path))


def is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())
