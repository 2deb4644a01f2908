"""A finished match, and its file. docs/formats.md describes the file."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from delve_games.errors import InputError
from delve_games.game import Configuration, Game
from delve_games.game_folders import known_code
from delve_games.notes import MAX_NOTE, clean_note
from delve_games.openings import MAX_OPENING
from delve_games.registry import game_in, named_game, read_configuration
from delve_games.results import Departure, Forfeit
from delve_games.seeds import parse_seed
from delve_games.settings import Name, Settings, check
from delve_games.text_files import MEGABYTE, read_text

FORMAT, VERSION = "delve-replay", 2
"""Version 2 added notes, openings and games in folders. With none, a replay is written as version 1."""
MAX_BYTES = 8 * MEGABYTE


@dataclass(frozen=True)
class Replay:
    """All that is needed to play a match again, and how it ended."""

    configuration: Configuration
    seed: int
    players: tuple[str, ...]
    actions: tuple[int, ...]
    """Every action, with those that the server took for a seat that had left."""
    departures: tuple[Departure, ...]
    ranks: tuple[int, ...]
    points: tuple[float, ...]
    notes: Mapping[int, str] = field(default_factory=dict, hash=False)
    """What the bots said or printed about their moves, by decision."""

    def has_left(self, seat: int, decision: int) -> bool:
        return any(left.seat == seat and left.decision <= decision for left in self.departures)

    def to_json(self) -> dict[str, Any]:
        notes = {str(decision): note for decision, note in sorted(self.notes.items())}
        played, code = self.configuration.to_json(), self.configuration.game.code
        if code:  # A replay may come from anyone, so it only names the code.
            del played["code"]
            played["code_hash"] = code.digest
        return {
            "format": FORMAT,
            "version": VERSION if notes or code or self.configuration.opening else 1,
            "players": self.players,
            "ranks": self.ranks,
            "points": self.points,
            "seed": str(self.seed),  # As text, since many JSON readers round a number this long.
            "departures": [left.to_json() for left in self.departures],
            "actions": self.actions,
            **({"notes": notes} if notes else {}),
            **played,
        }

    def dumps(self) -> str:
        """Returns the file's text, with a line for each key."""
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in self.to_json().items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @staticmethod
    def read(path: Path, *, game: Game | None = None) -> Replay:
        """Reads a replay file, or raises InputError. `playback.verify` checks it against the rules.

        No code in the file is ever run. A game in a folder must be given, or have been played here before.
        """
        return Replay.loads(read_text(path, max_bytes=MAX_BYTES), source=str(path), game=game)

    @staticmethod
    def loads(
        text: str,
        *,
        source: str = "The replay",
        game: Game | None = None,
        games: Collection[Game] | None = None,
    ) -> Replay:
        """As `read`. With `games`, a replay of any other game is refused before that game is loaded."""
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(
                f"{source} is not a replay, or is cut short. Save or download it again."
            ) from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{source} is not a replay. `delve match --replay FILE` writes one.")
        if isinstance(data.get("version"), int) and data["version"] > VERSION:
            raise InputError(f"{source} is in a newer format than {VERSION}. Upgrade Delve Arena to read it.")
        file = check(_File, data, source=source)
        if any(len(column) != file.seats for column in (file.players, file.ranks, file.points)):
            raise InputError(
                f"{source}: players, ranks and points each need {file.seats} entries, one for each seat."
            )
        departures = tuple(Departure(d.decision, d.seat, Forfeit[d.forfeit.upper()]) for d in file.departures)
        if any(left.seat >= file.seats or left.decision > len(file.actions) for left in departures):
            raise InputError(f"{source}: departures names a seat or a decision that the match does not have.")
        if any(int(decision) >= len(file.actions) for decision in file.notes):
            raise InputError(f"{source}: notes names a decision that the match does not have.")
        configuration = read_configuration(dict(file), _game_of(file, source, game, games))
        return Replay(
            configuration,
            parse_seed(file.seed),
            file.players,
            file.actions,
            departures,
            file.ranks,
            file.points,
            {int(decision): clean_note(note) for decision, note in file.notes.items()},
        )


def _game_of(file: _File, source: str, given: Game | None, games: Collection[Game] | None) -> Game:
    name = file.game[:80]
    if given:
        if given.name != file.game:
            raise InputError(f"{source} is of the game {name!r}, but --game gives {given.name}.")
        if (given.code and given.code.digest) != file.code_hash:
            raise InputError(
                f"{source} was played with other code than {given.reference} has now. Give the folder as it "
                "was then, or leave out --game on the machine where it was played."
            )
        return given
    if games is not None:
        for game in games:
            if (game.name, game.code and game.code.digest) == (file.game, file.code_hash):
                return game
        raise InputError(f"{source} is of {name!r}, which this server does not run, or not in that version.")
    if file.code_hash is None:
        return named_game(file.game)
    if code := known_code(file.code_hash):
        return game_in(code)
    raise InputError(
        f"{source} is of {name!r}, a game in a folder, and a replay holds no code. "
        "Get that folder from someone you trust, and add --game ./FOLDER."
    )


_Count = Annotated[int, Field(ge=0)]
_CountAsText = Annotated[str, Field(pattern=r"^[0-9]{1,9}$")]
_Note = Annotated[str, StringConstraints(strip_whitespace=False, max_length=MAX_NOTE)]


class _Departure(Settings):
    decision: _Count
    seat: _Count
    forfeit: Literal["crash", "timeout", "illegal", "resigned"]


class _File(Settings):
    format: str
    version: Annotated[int, Field(ge=1, le=VERSION)]
    players: tuple[Name, ...]
    ranks: tuple[int, ...]
    points: tuple[int | float, ...]
    seed: str | int
    departures: tuple[_Departure, ...]
    actions: tuple[_Count, ...]
    notes: dict[_CountAsText, _Note] = Field(default_factory=dict)
    game: str
    code_hash: str | None = None
    opening: Annotated[int, Field(ge=0, le=MAX_OPENING)] = 0
    rules_version: int
    seats: int
    options: dict[str, Any]
    components: dict[str, Any]
