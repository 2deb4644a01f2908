"""Builds the rules library, and keeps it with the other compiled code."""

from __future__ import annotations

import functools
import hashlib
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import filelock

from delve_games.compiled.cache import announce_compiling, package_cache
from delve_games.errors import DelveError, InputError, error_for
from delve_games.files import replacing
from delve_games.game import Configuration, Game
from delve_games.library import elf, functions, objects
from delve_games.library.packing import packed_configuration

HEADER, CONFIGURATION = "delve_rules.h", "configuration.bin"
LIBRARY = "libdelve_rules.dylib" if sys.platform == "darwin" else "libdelve_rules.so"
_HEADER_SOURCE = Path(__file__).with_name(HEADER)


def library_folder(games: Iterable[Game]) -> Path:
    """Returns a folder in the cache that holds only the header, and a library with these games.

    The first call on a machine builds the library. Raises DelveError if that fails.
    """
    chosen = sorted(set(games), key=lambda game: game.name)
    cache, header = package_cache(functions.open_among), _HEADER_SOURCE.read_bytes()
    folder = cache / f"rules-{_digest(repr([*map(_key, chosen)]).encode() + header)}"

    def build() -> bytes:
        announce_compiling()
        makers: dict[str, Callable[[], bytes]] = {"common": objects.common_object}
        makers |= {_key(game): functools.partial(objects.game_object, game) for game in chosen}
        kept = [_kept(cache / "objects" / f"{name}.o", make) for name, make in makers.items()]
        return link([objects.opening_object(chosen), *kept])

    try:
        _kept(folder / HEADER, lambda: header)
        _kept(folder / LIBRARY, build)
        folder.chmod(0o755)  # A sandbox may run as another user.
    except OSError as error:
        raise error_for(error, f"Cannot keep the rules library in {folder}: {error.strerror}.") from None
    return folder


def export(configuration: Configuration, folder: Path) -> list[Path]:
    """Writes a game's library, its header and one packed configuration to a folder. Returns their paths.

    Raises:
        DelveError: if the library cannot be built, or the folder cannot be written.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        built = library_folder([configuration.game])
        contents = {name: (built / name).read_bytes() for name in (LIBRARY, HEADER)}
        contents[CONFIGURATION] = packed_configuration(configuration)
        for name, content in contents.items():
            with replacing(folder / name) as file:  # A program may be running the old library.
                file.write(content)
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}. Choose another.") from None
    return [folder / name for name in contents]


def link(object_files: Sequence[bytes]) -> bytes:
    if (sys.platform, platform.machine()) == ("linux", "x86_64"):
        return elf.link(object_files, name=LIBRARY, exports=objects.EXPORTS)
    return link_with_cc(object_files)


def link_with_cc(object_files: Sequence[bytes]) -> bytes:
    """Links with the system's own tools, for the machines whose format `elf` does not write."""
    if not (cc := shutil.which("cc")):
        raise DelveError(
            "On this kind of machine, the rules library is linked by `cc`. Install a C compiler."
        )
    name = f"-Wl,-install_name,@rpath/{LIBRARY}" if sys.platform == "darwin" else f"-Wl,-soname,{LIBRARY}"
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.o") for number in range(len(object_files))]
        for path, content in zip(paths, object_files, strict=True):
            path.write_bytes(content)
        command = [cc, "-shared", name, "-o", LIBRARY, *map(str, paths), "-lm"]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode:
            raise DelveError(f"`cc` could not link the rules library. It said: {done.stderr.strip()}")
        return Path(folder, LIBRARY).read_bytes()


@functools.cache
def _key(game: Game) -> str:
    """Returns a name that changes whenever the game's compiled code does."""
    own = game.functions()
    caches = [package_cache(getattr(own, name), owner=type(game)).name for name in objects.GAME_FUNCTIONS]
    return _digest(repr((game.name, caches)).encode())


def _kept(path: Path, make: Callable[[], bytes]) -> bytes:
    """Returns a file's content. If it is missing or damaged, one process makes it while any others wait."""
    checksum = path.parent.with_name(f"{path.parent.name}-{path.name}.checksum")
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(checksum.with_suffix(".lock")):
        if path.exists() and checksum.exists():
            content = path.read_bytes()
            if checksum.read_bytes() == _digest(content).encode():
                return content
        content = make()
        with replacing(path) as file:
            file.write(content)
        path.chmod(0o644)
        checksum.write_bytes(_digest(content).encode())
    return content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
