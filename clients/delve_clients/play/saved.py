"""The tokens that are kept on disk: each seat's, and the person's own on each server."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from delve_bots.sdk.channels import Server
from delve_games.errors import DelveError
from delve_games.files import replacing
from delve_games.text_files import read_text
from delve_hub.lobby.folder import DATA_VARIABLE, data_folder
from delve_runner.processes.in_use import is_in_use

FORMAT = 1


class Saved(BaseModel):
    """The base of every stored JSON file, which gives its format's version."""

    format: int = FORMAT


S = TypeVar("S", bound=Saved)


class SavedBot(BaseModel):
    """A bot that the player's own machine runs, in a friend's seat."""

    name: str
    source: str
    code: str
    """Empty in a rematch, where the bot has its seat already."""
    token: str


class SavedSeat(Saved):
    """A seat file: all that is needed to resume a match."""

    table: str
    token: str
    title: str
    server: str | None = None
    """None is the player's own server."""
    game: str | None = None
    """Which of the player's own servers has it, as in `own_server`."""
    authority: Path | None = None
    insecure: bool = False
    bots: list[SavedBot] = []

    @property
    def path(self) -> Path:
        return _file("seats", self.token)

    def remote(self) -> Server | None:
        return Server(self.server, self.authority, self.insecure) if self.server else None

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)


class SavedPerson(Saved):
    """A person's tokens at one server address."""

    tokens: list[str] = []
    """One for each league that has answered at the address."""


class SavedJoining(Saved):
    """The token for a code that is being used, kept until the seat file is written."""

    token: str


def private_folder(name: str) -> Path:
    folder = data_folder() / name
    with _writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def person_file(server: Server) -> Path:
    return _file("people", server.address)


def joining_file(code: str) -> Path:
    return _file("joining", code)


def _file(folder: str, key: str) -> Path:
    return private_folder(folder) / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DelveError(
            f"Cannot write to {path}: {error.strerror}. Set {DATA_VARIABLE} to another folder."
        ) from None


def write(path: Path, saved: Saved) -> None:
    """Writes a file that only its owner can read. It is whole or absent, even after a power cut."""
    with _writing(path), replacing(path, private=True) as file:
        file.write(saved.model_dump_json(indent=2).encode())


def read(path: Path, kind: type[S]) -> S:
    """Raises DelveError if the file is damaged, or from a newer version."""
    text = read_text(path)
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        if json.loads(text)["format"] > FORMAT:
            raise DelveError(f"{path} is from a newer version of Delve Arena. Upgrade to use it.")
    try:
        return kind.model_validate_json(text)
    except ValidationError:
        raise DelveError(f"{path} is damaged. Delete it.") from None


def free_seats(on_problem: Callable[[str], object]) -> list[SavedSeat]:
    """Returns the saved seats that no other terminal is using, the newest first."""
    found = []
    for path in private_folder("seats").glob("*.json"):
        try:
            if not is_in_use(path):
                found.append((path.stat().st_mtime, read(path, SavedSeat)))
        except DelveError as error:
            on_problem(str(error))
        except FileNotFoundError:
            continue
        except OSError as error:
            on_problem(f"Cannot open the saved match in {path}: {error.strerror}.")
    return [seat for _, seat in sorted(found, key=lambda entry: -entry[0])]
