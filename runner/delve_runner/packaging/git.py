"""Asks git which files of a folder it would keep, and what a folder held at a commit."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from delve_games.errors import InputError

_SUBMODULE = "160000"
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""Git sets these for a hook, and they would name another repository than the bot's."""
_NO_FETCHING = {"GIT_ALLOW_PROTOCOL": "none"}
"""A partial clone fetches what it lacks, with whatever command its own settings name."""


class GitError(InputError):
    """The error raised when git fails, or is not installed."""


def unignored_files(folder: Path) -> list[str]:
    """Returns what git tracks or would add, by paths from `folder`. Raises GitError outside a repository."""
    words = "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    return _git("-C", folder, *words, variables=_NO_FETCHING).split("\0")[:-1]


@contextlib.contextmanager
def check_out(folder: Path, ref: str, *, is_untrusted: bool = False) -> Iterator[Path]:
    """Yields a temporary copy of a folder as it was at a commit, with its submodules and its links' targets.

    A repository's settings can name commands. If it `is_untrusted`, git runs no filter and fetches nothing.

    Raises:
        InputError: if git does not have all of that.
    """
    with tempfile.TemporaryDirectory(prefix="delve-") as scratch:
        try:
            top = Path(_git("-C", folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
            words = "rev-parse", "--verify", "--end-of-options", f"{ref}^{{tree}}"
            tree = _git("-C", top, *words, variables=_NO_FETCHING if is_untrusted else None).strip()
            prefix = _git("-C", folder, "rev-parse", "--show-prefix").removesuffix("\n")
            copy = _Checkout(top, tree, Path(scratch).resolve(), is_untrusted).write(Path(prefix))
        except GitError as error:
            raise InputError(f"Cannot find {folder} as it was at {ref!r}. {error}") from None
        yield copy


class _Tree(NamedTuple):
    """A commit of the repository or of a submodule, read into an index file of our own."""

    git_dir: Path
    place: Path
    """Where its files belong, from the top of the repository."""
    index_file: Path
    unwritten: dict[Path, str | None]
    """Its paths that are not yet in the copy. A submodule's has its commit."""


class _Checkout:
    """A partial copy of a repository. `git archive` would leave out submodules and `export-ignore` files."""

    def __init__(self, top: Path, tree: str, scratch: Path, is_untrusted: bool) -> None:
        self._top, self._copy, self._is_untrusted = top, scratch / "files", is_untrusted
        self._trees: list[_Tree] = []
        self._read(top / ".git", tree, Path())

    def write(self, folder: Path) -> Path:
        """Writes a folder, and what its links lead to within the repository. Returns its copy."""
        links = self._write(folder)
        for link in links:  # The list grows as links lead to others.
            target = Path(os.path.normpath(self._top / link.parent / (self._copy / link).readlink()))
            if target.is_relative_to(self._top):
                links += self._write(target.relative_to(self._top))
                target = self._copy / target.relative_to(self._top)
            (self._copy / link).unlink()
            (self._copy / link).symlink_to(target)
        for link in links:
            if (self._top / link).exists() and not (self._copy / link).exists():
                raise GitError(f"The link {link} leads to a file that is not in that commit.")
        return self._copy / folder

    def _write(self, wanted: Path) -> list[Path]:
        """Writes all that is at, under or on the way to a path. Returns the links among it."""
        links = []
        for tree in self._trees:  # The list grows as submodules are found.
            due = {
                path: tree.unwritten.pop(path)
                for path in list(tree.unwritten)
                if path.is_relative_to(wanted) or wanted.is_relative_to(path)
            }
            if files := [path for path, commit in due.items() if not commit]:
                listed = "".join(f"{path.relative_to(tree.place)}\0" for path in files)
                self._git(tree, "checkout-index", "-z", "--stdin", given=listed)
                links += [path for path in files if (self._copy / path).is_symlink()]
            for path, commit in due.items():
                if commit:
                    self._read_submodule(tree, path, commit)
        return links

    def _read(self, git_dir: Path, commit: str, place: Path) -> None:
        tree = _Tree(git_dir, place, self._copy.with_name(f"index-{len(self._trees)}"), {})
        (self._copy / place).mkdir(parents=True, exist_ok=True)
        self._git(tree, "read-tree", commit)
        for line in self._git(tree, "ls-files", "-z", "--stage").split("\0")[:-1]:
            details, _, name = line.partition("\t")
            mode, content, _ = details.split()
            tree.unwritten[place / name] = content if mode == _SUBMODULE else None
        self._trees.append(tree)

    def _read_submodule(self, parent: _Tree, path: Path, commit: str) -> None:
        """Reads a submodule's commit. If it has since been moved or removed, the parent still stores it."""
        modules = self._git(parent, "rev-parse", "--git-path", "modules").removesuffix("\n")
        stored = (head.parent for head in Path(modules).rglob("HEAD") if head.with_name("objects").is_dir())
        for git_dir in (self._top / path / ".git", *stored):
            with contextlib.suppress(GitError):
                return self._read(git_dir, commit, path)
        raise GitError(
            f"This clone lacks the commit {commit[:10]} of its submodule {path}. "
            "Run `git submodule update --init --recursive`, or `git fetch` in the submodule."
        )

    def _git(self, tree: _Tree, *words: str, given: str = "") -> str:
        where = "-C", self._copy / tree.place, "--git-dir", tree.git_dir, "--work-tree", "."
        settings = "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"
        variables = {"GIT_INDEX_FILE": str(tree.index_file)}
        if self._is_untrusted:
            variables |= _NO_FETCHING | _without_filters(
                _git(*where, "config", "-z", "--name-only", "--list")
            )
        return _git(*where, *settings, *words, given=given, variables=variables)


def _without_filters(setting_names: str) -> dict[str, str]:
    """Returns the variables that empty each filter's settings. `-c` cannot take a name that holds `=`."""
    names = [name for name in setting_names.split("\0") if name.startswith("filter.")]
    variables = {"GIT_CONFIG_COUNT": str(len(names))}
    for number, name in enumerate(names):
        variables |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


def _git(*words: str | Path, given: str = "", variables: Mapping[str, str] | None = None) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", *words],
            input=os.fsencode(given),
            capture_output=True,
            env={**environment, **(variables or {})},
            check=False,
        )
    except FileNotFoundError:
        raise GitError("That needs git, which is not installed.") from None
    if done.returncode:
        raise GitError(f"Git says: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}")
    return os.fsdecode(done.stdout)
