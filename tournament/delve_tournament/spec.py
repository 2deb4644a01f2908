"""The settings of a run, as a user gives them in flags, in a spec file or in a call."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from delve_games.durations import Seconds
from delve_games.game import Configuration
from delve_games.openings import MAX_OPENING, with_opening
from delve_games.options import parse_options
from delve_games.registry import game_names, is_folder, load_game
from delve_games.seeds import parse_seed
from delve_games.settings import FormatVersion, Settings, check, read_toml
from delve_server.clock import Clock

MAX_BOTS = 500
MAX_ROUNDS = 1_000_000_000
DEFAULT_MOVE_SECONDS = 1.0
_SINGULARS = {"bot": "bots", "option": "options"}  # As the flags spell them.


def _as_texts(bots: object) -> object:
    listed = [bots] if isinstance(bots, str | os.PathLike) else bots
    if isinstance(listed, list | tuple):
        return [os.fspath(bot) if isinstance(bot, os.PathLike) else bot for bot in listed]
    return bots


def _as_reference(game: object) -> object:
    """A path object is a game's folder, even if it is a bare name."""
    if not isinstance(game, os.PathLike):
        return game
    return text if is_folder(text := os.fspath(game)) else f"./{text}"


def _within(folder: Path, path: str | Path) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path's own raises for an unknown user.


def _as_mapping(options: object) -> object:
    listed = [options] if isinstance(options, str) else options
    return parse_options(map(str, listed)) if isinstance(listed, list | tuple) else options


class GameSpec(Settings):
    """The settings that say what is played. docs/tournaments.md says what each setting means."""

    format: FormatVersion = 1
    game: Annotated[str, BeforeValidator(_as_reference)] | None = None
    players: int | None = None
    options: Annotated[dict[str, Any], BeforeValidator(_as_mapping)] = Field(default_factory=dict)
    components: Path | None = None
    seed: Annotated[int, BeforeValidator(parse_seed)] | None = None
    _bots_base: Path = PrivateAttr(default_factory=Path)

    @model_validator(mode="before")
    @classmethod
    def _accept_singulars(cls, data: dict[str, Any]) -> dict[str, Any]:
        for singular, plural in _SINGULARS.items():
            if singular in data and plural in data:
                raise ValueError(f"{singular} and {plural} are the same key. Remove one.")
        return {_SINGULARS.get(key, key): value for key, value in data.items()}

    @classmethod
    def gather(cls, file: str | os.PathLike[str] | None, settings: Mapping[str, object]) -> Self:
        """Returns a file's settings with these on top. A setting that is None counts as not given.

        Paths in the file are taken from its folder.
        """
        present = {key: value for key, value in settings.items() if value is not None}
        given = check(cls, present, source="Settings")
        if file is None:
            return given
        folder = Path(file).parent
        from_file = check(cls, read_toml(Path(file)), source=str(file))
        paths = {key: path for key, path in from_file if isinstance(path, Path)}
        moved: dict[str, object] = {key: _within(folder, path) for key, path in paths.items()}
        if from_file.game and is_folder(from_file.game):
            moved["game"] = _as_reference(_within(folder, from_file.game))
        on_top = {key: getattr(given, key) for key in given.model_fields_set}
        if "options" in on_top:
            on_top["options"] = from_file.options | given.options
        spec = from_file.model_copy(update=moved | on_top)
        spec._bots_base = Path() if "bots" in on_top else folder
        return spec

    @property
    def bots_base(self) -> Path:
        """The folder from which the bots' paths start."""
        return self._bots_base

    def configuration(self, seats: int | None = None) -> Configuration:
        game = load_game(self.game or game_names()[0])
        components = game.read_components(self.components) if self.components else None
        return game.configure(seats if self.players is None else self.players, self.options, components)


class MatchSpec(GameSpec):
    """The settings of one match: its game, its bots and their clock."""

    bots: Annotated[tuple[str, ...], BeforeValidator(_as_texts), Field(max_length=MAX_BOTS)] = ()
    move_time: Seconds | None = None
    bank: Seconds = 0.0
    increment: Seconds = 0.0
    start_time: Annotated[Seconds, Field(gt=0)] = 30.0
    sandbox: bool = False
    opening: Annotated[int, Field(ge=0, le=MAX_OPENING)] | None = None

    def configuration(self, seats: int | None = None) -> Configuration:
        return with_opening(super().configuration(seats), self.opening)

    def clock(self) -> Clock:
        """Returns the clock. With a bank, a move has no limit of its own unless one is given."""
        default = 0.0 if self.bank else DEFAULT_MOVE_SECONDS
        return Clock(default if self.move_time is None else self.move_time, self.bank, self.increment)


class WorkSpec(Settings):
    """The settings that say where a long job runs, and where its output is kept."""

    workers: Annotated[int, Field(ge=1, le=10_000)] | None = None
    ray_address: str | None = None
    out: Path | None = None
    resume: bool = False


class PlaySpec(MatchSpec, WorkSpec):
    """The settings of any job that plays many matches."""

    luck: bool | None = None
    luck_weights: Path | None = None
    batch: int = Field(default=256, ge=1, le=65_536)


class RunSpec(PlaySpec):
    """The settings that tournaments and comparisons share."""

    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] | None = None
    fresh_seeds: bool = False


class TournamentSpec(RunSpec):
    """The settings of a tournament."""

    gauntlet: str | None = None
    groups: int = Field(500, ge=1, le=100_000)


class CompareSpec(RunSpec):
    """The settings of a comparison. Its `bots` are the field."""

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05
    beta: float = 0.05
