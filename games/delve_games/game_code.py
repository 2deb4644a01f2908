"""The files of a game that lives in a folder, as they are stored and sent to other machines."""

from __future__ import annotations

import functools
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from delve_games.errors import InputError
from delve_games.text_files import MEGABYTE

MAIN_FILE = "game.py"
MAX_BYTES = 2 * MEGABYTE
"""Of the files as JSON. They must fit one gRPC message."""
HASH = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class GameCode:
    """A copy of a game's files. Making one runs none of them.

    Raises:
        InputError: if they are too large, or a path leaves the folder.
    """

    folder_name: str
    files: Mapping[str, str]
    """The text of each, by its path in the folder. A byte that is not UTF-8 is held as a surrogate."""

    def __post_init__(self) -> None:
        has_unsafe_path = any({"", ".", ".."} & set(path.split("/")) or "\0" in path for path in self.files)
        if has_unsafe_path or MAIN_FILE not in self.files:
            raise InputError("The stored code of the game is damaged. Restore it from a copy.")
        if len(json.dumps(self.files)) > MAX_BYTES:
            largest = max(self.files, key=lambda path: len(self.files[path]))
            raise InputError(
                f"The files of the game in {self.folder_name} pass the limit of {MAX_BYTES // MEGABYTE} MB. "
                f"Make them smaller: the largest is {largest}."
            )

    def __hash__(self) -> int:
        return hash(self.digest)

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()[:32]

    def to_json(self) -> dict[str, object]:
        return {"folder": self.folder_name, "files": dict(self.files)}

    @staticmethod
    def from_json(data: object) -> GameCode:
        match data:
            case {"folder": str(name), "files": dict(files)} if all(type(t) is str for t in files.values()):
                return GameCode(name, files)
        raise InputError("The stored code of the game is damaged. Restore it from a copy.")
