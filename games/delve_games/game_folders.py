"""Reads the code of a game from its folder, keeps a copy in the user's cache, and imports that copy.

A game always runs from the copy. So it plays alike here, on a cluster, and after its folder has changed.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import importlib
import importlib.machinery as machinery
import importlib.util
import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from delve_games.cache_folder import CACHE_VARIABLE, cache_folder
from delve_games.errors import GameError, HarnessError, InputError
from delve_games.files import replacing
from delve_games.game_code import HASH, MAIN_FILE, MAX_BYTES, GameCode
from delve_games.mistakes import PACKAGE_PREFIX, raised_by
from delve_games.plain.watchdog import GAMES_TIME, refuse_input
from delve_games.text_files import read_bytes

_DATA_FILES = ("components.toml", "guide.toml")
_RECORD = ".code.json"


def read_code(path: Path) -> GameCode:
    """Reads game.py, the modules beside it that it imports, and the files that any of those names.

    Nothing else is taken, since bots are sent this code, and the folder may hold bots, runs and secrets too.
    """
    folder = path.parent if path.name == MAIN_FILE else path
    if not os.path.isfile(folder / MAIN_FILE):  # noqa: PTH113 - it is False for a name that is too long.
        problem = f"has no {MAIN_FILE}" if os.path.isdir(folder) else "is not a folder"  # noqa: PTH112
        raise InputError(
            f"{path} {problem}. Give the folder that holds a game's {MAIN_FILE}, "
            "or start one with `delve games new DIR`."
        )
    files: dict[str, str] = {}
    unread = [folder / name for name in (MAIN_FILE, *_DATA_FILES)]
    while unread:
        file = unread.pop()
        if (name := file.relative_to(folder).as_posix()) not in files and _is_file(file):
            content = read_bytes(file, max_bytes=MAX_BYTES)
            files[name] = content.decode(errors="surrogateescape")
            if file.suffix == ".py":
                unread += _files_used(content, file, folder)
    return GameCode(folder.resolve().name, dict(sorted(files.items())))


def _is_file(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return path.is_file()
    return False


def _files_used(source: bytes, file: Path, folder: Path) -> Iterator[Path]:
    """Yields each path in the folder that a module might import or open. Most do not exist."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return  # Importing it gives the line.
    for start, module in _imports(nodes, file, folder):
        parts = list(filter(None, module.split(".")))
        for depth in range(len(parts) + 1):
            yield start.joinpath(*parts[:depth], "__init__.py")
            if depth:
                yield start.joinpath(*parts[: depth - 1], f"{parts[depth - 1]}.py")
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    names = [text for text in texts if not any(part[:1] in ("", ".") for part in text.split("/"))]
    file_names = [name for name in names if "." in name and "\n" not in name]
    for start in {folder, file.parent}:
        subfolders = {each.name for each in start.iterdir() if each.is_dir()}.intersection(names)
        yield from (start / subfolder / name for subfolder in ("", *subfolders) for name in file_names)


def _imports(nodes: list[ast.AST], file: Path, folder: Path) -> Iterator[tuple[Path, str]]:
    """Yields the dotted name of all that a module imports, each with the folder in which it would be."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((folder, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.relative_to(folder).parts):
            start = file.parents[node.level - 1] if node.level else folder
            yield from ((start, f"{node.module or ''}.{alias.name}") for alias in node.names)


def known_code(digest: str) -> GameCode | None:
    """Returns the code with this hash, if this user has run it on this machine before."""
    if HASH.fullmatch(digest):
        with contextlib.suppress(OSError, ValueError):
            code = GameCode.from_json(json.loads((_copy_of(digest) / _RECORD).read_bytes()))
            if code.digest == digest:
                return code
    return None


def import_code(code: GameCode) -> ModuleType:
    """Runs a game's code, as a package of its own, and returns its game.py. Raises GameError if it fails."""
    folder, package = _unpack(code), PACKAGE_PREFIX + code.digest
    for each in {(folder / path).parent for path in code.files}:
        sys.path_importer_cache[str(each)] = machinery.FileFinder(str(each), (_Loader, [".py"]))
    spec = machinery.ModuleSpec(package, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(package, importlib.util.module_from_spec(spec))
    try:
        return importlib.import_module(f"{package}.{MAIN_FILE.removesuffix('.py')}")
    except (Exception, SystemExit) as error:
        raise GameError(raised_by(code.folder_name, error)) from None


class _Loader(machinery.SourceFileLoader):
    """A loader under which `import board` finds the game's own board.py, and not that of another game.

    It also gives the game the watchdog's `time` and `input`.
    """

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        folder = Path(sys.modules[package].__path__[0])
        own = {each.name.removesuffix(".py") for each in folder.iterdir() if any(_modules_in(each))}

        def import_own(
            name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if name == "time" and not (level or name in own):
                return GAMES_TIME
            if level or (top := name.partition(".")[0]) not in own:
                return builtins.__import__(name, scope, local, fromlist, level)
            found = builtins.__import__(f"{package}.{name}", scope, local, fromlist)
            return found if fromlist else sys.modules[f"{package}.{top}"]

        vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_own, "input": refuse_input}
        super().exec_module(module)


def _modules_in(path: Path) -> list[Path]:
    return [path] if path.suffix == ".py" else list(path.rglob("*.py"))


def write_files(files: Mapping[str, str], folder: Path) -> None:
    """Writes those of a `GameCode`'s files that the folder does not hold as they are."""
    for path, text in files.items():
        file, content = folder / path, text.encode(errors="surrogateescape")
        if not (_is_file(file) and file.read_bytes() == content):
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as new:
                new.write(content)


def _copy_of(digest: str) -> Path:
    return cache_folder() / "games" / digest


def _unpack(code: GameCode) -> Path:
    """Returns the folder of the code's copy, which is written unless it is there and whole."""
    folder = _copy_of(code.digest)
    try:
        write_files({**code.files, _RECORD: json.dumps(code.to_json())}, folder)
    except OSError as error:
        raise HarnessError(
            f"Cannot copy the game to {folder.parent}: {error.strerror}. "
            f"Make room, or set {CACHE_VARIABLE} to another folder."
        ) from None
    return folder
