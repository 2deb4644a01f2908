"""A first bot in each of six languages, and a first game. The folders beside this file are the templates."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

from delve_games.errors import DelveError, InputError, suggest
from delve_games.settings import name_from

__all__ = ["LANGUAGES", "Language", "new_bot", "new_game", "starter_files"]


class Language(NamedTuple):
    """A starter's language, and the tools that it needs."""

    name: str
    title: str
    strategy: str
    """The file that holds `choose`."""
    tools: tuple[str, ...] = ()
    """The programs that build and run the bot."""
    toolchain: str = ""
    """What to install to get them."""
    version_check: tuple[str, ...] = ()
    """A command, run in the bot's folder, that fails with a sentence if the toolchain is too old."""

    def missing_tools(self) -> list[str]:
        return [tool for tool in self.tools if not shutil.which(tool)]

    def problem(self, folder: Path) -> str | None:
        """Returns why this machine cannot build the starter in `folder`, if that is known."""
        if missing := self.missing_tools():
            return f"Your PATH has no {' or '.join(missing)}. To build the bot, install {self.toolchain}."
        if not self.version_check:
            return None
        done = subprocess.run(self.version_check, cwd=folder, capture_output=True, check=False)
        return done.stderr.decode(errors="replace").strip() if done.returncode else None


LANGUAGES = {
    language.name: language
    for language in (
        Language("python", "Python", "bot.py"),
        Language("cpp", "C++", "bot.cpp", ("g++",), "g++, with C++17"),
        Language("go", "Go", "bot.go", ("go",), "Go 1.26 or later"),
        Language("rust", "Rust", "src/main.rs", ("cargo",), "Rust 1.88 or later"),
        Language("java", "Java", "src/main/java/bot/Bot.java", ("java", "mvn"), "JDK 17 or later, and Maven"),
        Language(
            "typescript",
            "TypeScript",
            "src/bot.ts",
            ("node", "npm"),
            "Node.js 18 or later",
            version_check=("node", "check-node.cjs"),
        ),
    )
}

_SHORT_NAMES = {"py": "python", "c++": "cpp", "golang": "go", "rs": "rust", "ts": "typescript"}
_PROTOS = ("arena.proto", "fortune.proto", "generic.proto", "uncharted.proto")


def new_bot(folder: str | os.PathLike[str], language: str = "python") -> Language:
    """Writes a starter into a new or empty folder, and names the bot after it. Returns its language.

    Raises:
        InputError: if the language is unknown, or the folder cannot take a bot.
        DelveError: if the files cannot be written. None is left behind.
    """
    chosen, folder = _language(language), Path(folder)
    with _vacant(folder, "bot"):
        _write(folder, starter_files(chosen, name_from(folder.resolve().name, "bot")))
    return chosen


def new_game(folder: str | os.PathLike[str], *, compiled: bool = False) -> Path:
    """Writes a small working game into a new or empty folder, which names it. Returns the game's file.

    Raises:
        InputError: if the folder cannot take a game.
        DelveError: if the file cannot be written.
    """
    template, folder = "compiled_game" if compiled else "plain_game", Path(folder)
    with _vacant(folder, "game"):
        _write(folder, dict(_files_in(resources.files(__name__) / template)))
    return folder / "game.py"


def starter_files(language: Language, bot: str) -> dict[str, bytes]:
    """Returns the files of a starter whose bot has this name, by their paths in its folder."""
    files = dict(_files_in(resources.files(__name__) / language.name))
    for name in _PROTOS:
        files[f"proto/delve_arena/v1/{name}"] = (resources.files("delve_arena.v1") / name).read_bytes()
    return files | {"bot.toml": _renamed(files["bot.toml"], bot)}


def _language(word: str) -> Language:
    name = word.strip().lower()
    if language := LANGUAGES.get(_SHORT_NAMES.get(name, name)):
        return language
    raise InputError(f"There is no starter for {word[:80]!r}. {suggest(word[:80], LANGUAGES)}")


def _files_in(template: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for item in template.iterdir():
        if item.is_file():
            yield prefix + item.name, item.read_bytes()
        elif item.name != "__pycache__":
            yield from _files_in(item, f"{prefix}{item.name}/")


@contextlib.contextmanager
def _vacant(folder: Path, thing: str) -> Iterator[None]:
    """Checks that a folder is new or empty, and turns a failure to write there into a DelveError."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest} is not a folder. Choose another place for the {thing}.")
        if nearest == folder and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new folder, such as {folder / f'my{thing}'}.")
        yield
    except OSError as error:
        raise DelveError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from None


def _renamed(manifest: bytes, name: str) -> bytes:
    line = f"name = {json.dumps(name, ensure_ascii=False)}".encode()
    return re.sub(rb"(?m)^name = .*", lambda _: line, manifest, count=1)


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """Writes the files, or none. Modes are not copied, since the installed files may be read-only."""
    was_there = folder.exists()
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except BaseException:
        with contextlib.suppress(OSError):
            for path in {folder / Path(name).parts[0] for name in files}:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
            if not was_there:
                folder.rmdir()
        raise
