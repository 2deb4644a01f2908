"""What a newcomer is told about a game: the ways to play it, and its rules in short."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from delve_games.errors import InputError
from delve_games.game import Game
from delve_games.settings import FormatVersion, Name, Settings, check, parse_toml, read_toml

GUIDE = "guide.toml"
"""The name of the guide's file, which lies beside the game's own component file, or its game.py."""

_Paragraph = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]


class Setup(Settings):
    """A way to play that the host of a table can choose: its seats, options and the host's role."""

    name: Name
    title: Name
    min_seats: int
    max_seats: int
    usual_seats: int
    role: str | None = None
    """The host takes the first seat that has this one of `Game.roles`."""
    options: dict[str, Any] = Field(default_factory=dict)


class Section(Settings):
    """One titled part of the rules in short."""

    title: Name
    paragraphs: tuple[_Paragraph, ...]


class Guide(Settings):
    """A game's guide for newcomers, as in its guide.toml."""

    format: FormatVersion = 1
    setups: tuple[Setup, ...] = ()
    """The first suits a newcomer."""
    sections: tuple[Section, ...] = ()

    @property
    def decided_options(self) -> frozenset[str]:
        """The options that some setup sets. The choice of a setup decides them, so a form leaves them out."""
        return frozenset(key for setup in self.setups for key in setup.options)


@functools.cache
def guide_to(game: Game) -> Guide:
    """Reads a game's guide. Anything that is missing is filled in from its seat counts and summary."""
    path, counts = game.components_file and game.components_file.with_name(GUIDE), game.seat_counts
    given = Guide()
    if game.code and GUIDE in game.code.files:
        path = Path(game.reference, GUIDE)
        text = game.code.files[GUIDE].removeprefix("\ufeff")
        given = check(Guide, parse_toml(text, source=str(path)), source=str(path))
    elif path and path.exists():
        given = check(Guide, read_toml(path), source=str(path))
    for setup in given.setups:
        if not counts[0] <= setup.min_seats <= setup.usual_seats <= setup.max_seats <= counts[-1]:
            raise InputError(f"{path}: the seats of {setup.name!r} must be from {counts[0]} to {counts[-1]}.")
    usual = Setup(
        name="usual",
        title="The usual game",
        min_seats=counts[0],
        max_seats=counts[-1],
        usual_seats=game.usual_seats,
    )
    return Guide(
        setups=given.setups or (usual,),
        sections=given.sections or (Section(title="The game", paragraphs=(game.summary,)),),
    )
