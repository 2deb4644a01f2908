"""A finished match, and its file. docs/formats.md describes the file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.notes import MAX_NOTE, clean_note
from delve_games.registry import read_configuration
from delve_games.results import Departure, Forfeit
from delve_games.seeds import parse_seed
from delve_games.settings import Name, Settings, check
from delve_games.text_files import MEGABYTE, read_text

FORMAT, VERSION = "delve-replay", 2
"""Version 2 added notes. A replay that has none is written as version 1, which every release reads."""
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
    points: tuple[int, ...]
    notes: Mapping[int, str] = field(default_factory=dict, hash=False)
    """What the bots said or printed about their moves, by decision."""

    def has_left(self, seat: int, decision: int) -> bool:
        return any(left.seat == seat and left.decision <= decision for left in self.departures)

    def to_json(self) -> dict[str, Any]:
        notes = {str(decision): note for decision, note in sorted(self.notes.items())}
        return {
            "format": FORMAT,
            "version": VERSION if notes else 1,
            "players": self.players,
            "ranks": self.ranks,
            "points": self.points,
            "seed": str(self.seed),  # As text, since many JSON readers round a number this long.
            "departures": [{**left._asdict(), "forfeit": left.forfeit.word} for left in self.departures],
            "actions": self.actions,
            **({"notes": notes} if notes else {}),
            **self.configuration.to_json(),
        }

    def dumps(self) -> str:
        """Returns the file's text, with a line for each key."""
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in self.to_json().items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @staticmethod
    def read(path: Path) -> Replay:
        """Reads a replay file, or raises InputError. `playback.verify` checks it against the rules."""
        return Replay.loads(read_text(path, max_bytes=MAX_BYTES), source=str(path))

    @staticmethod
    def loads(text: str, *, source: str = "The replay") -> Replay:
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
        configuration = read_configuration(dict(file))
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
    points: tuple[int, ...]
    seed: str | int
    departures: tuple[_Departure, ...]
    actions: tuple[_Count, ...]
    notes: dict[_CountAsText, _Note] = Field(default_factory=dict)
    game: str
    rules_version: int
    seats: int
    options: dict[str, Any]
    components: dict[str, Any]
