"""A league's folder: its rules, its database, and the ladders that they describe."""

from __future__ import annotations

import contextlib
import datetime
import fcntl
import json
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import filelock

from delve_arena.v1 import league_pb2 as pb
from delve_games.errors import InputError, suggest
from delve_games.files import replacing, sync
from delve_games.game import Configuration, Game
from delve_games.game_folders import write_files
from delve_games.openings import with_opening
from delve_games.registry import is_folder, load_game, read_configuration, read_game, usual_game_names
from delve_games.settings import check, name_from, parse_toml, read_toml
from delve_hub.league.anchor import fit_anchor
from delve_hub.league.database import DATABASE, Database, holds_league
from delve_hub.league.rules import RULES, LadderRules, LeagueRules, new_rules
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_runner.sandbox.toolchains import find_toolchains
from delve_server.refusals import NotFoundError
from delve_tournament.command_line import command_line

_LOCK, _LOCK_SECONDS = "lock", 2.0
"""The server's lock file, and how long a server waits for it, in case `is_served` is being asked."""


@dataclass(frozen=True)
class Ladder:
    """One game at one number of seats, with standings of its own."""

    id: int
    name: str
    configuration: Configuration

    def message(self) -> pb.Ladder:
        game, seats = self.configuration.game, self.configuration.seats
        label = f"{game.title}, {seats} seats"
        if self.name != _default_name(game.name, seats):
            label = f"{self.name} ({label})"
        return pb.Ladder(name=self.name, game=game.name, seats=seats, title=game.title, label=label)


class League:
    """A league's rules, database and ladders. It may be opened while a server runs it.

    A league that an earlier release stored is migrated, which needs that release's server to have stopped.

    Raises:
        InputError: if the folder holds no league, or its rules are wrong.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not holds_league(self.folder):
            raise InputError(f"{folder} holds no league. Make one: {command_line('league', 'init', folder)}")
        self._source = str(self.folder / RULES)
        self.rules = check(LeagueRules, read_toml(self.folder / RULES), source=self._source)
        self.db = Database(self.folder / DATABASE)
        self.uploads_in_flight: set[int | None] = set()
        """The authors whose uploads this process is receiving. None is the organiser."""
        if self.db.is_outdated:
            with self.server_lock():
                self.db.migrate()
        games = list(map(self._game_of, self.rules.ladder))
        names = list(map(_ladder_name, self.rules.ladder, games))
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"{self._source}: two ladders are called {twice!r}. Give one its own `name`.")
        self.ladders = list(map(self._open_ladder, self.rules.ladder, games))
        fit_anchor(self.db, [ladder.configuration for ladder in self.ladders], source=self._source)

    @staticmethod
    def create(
        folder: str | os.PathLike[str], *, games: Sequence[str] = (), players: Sequence[int] = ()
    ) -> League:
        """Makes a ladder for each game at each number of players. The default is every usual game.

        A game in a folder is copied into the league's, so that later edits leave the league alone.
        """
        folder = Path(folder)
        if any((folder / name).exists() for name in (DATABASE, RULES)):
            raise InputError(f"{folder} already holds a league. Choose another folder.")
        chosen = dict.fromkeys(map(load_game, games or usual_game_names()))
        ladders = [
            (_reference_in_league(game), _rated(game.configure(seats)).seats)
            for game in chosen
            for seats in dict.fromkeys(players) or [game.usual_seats]
        ]
        text = new_rules(name_from(folder.resolve().name, "League"), ladders, find_toolchains())
        check(LeagueRules, parse_toml(text, source=RULES), source=RULES)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for game in chosen:
            if game.code:
                write_files(game.code.files, folder / _reference_in_league(game))
        with replacing(folder / RULES) as file:
            file.write(text.encode())
        with contextlib.closing(Database(folder / DATABASE, create=True)) as db:
            db.migrate()
        sync(folder)
        sync(folder.resolve().parent)
        return League(folder)

    def _game_of(self, rules: LadderRules) -> Game:
        """A backup, or a new season, has the code of a game in its database alone."""
        if is_folder(rules.game) and not os.path.exists(self.folder / os.path.expanduser(rules.game)):  # noqa: PTH110, PTH111
            for stored in self.db.rows("SELECT wanted, configuration FROM ladders ORDER BY id DESC"):
                if rules.game in json.loads(stored["wanted"])[0].partition(" in ")[2:]:
                    return read_game(json.loads(stored["configuration"]))
        return load_game(rules.game, base=self.folder)

    def _open_ladder(self, rules: LadderRules, game: Game) -> Ladder:
        """A ladder keeps the rules and the components that it began with, through any upgrade."""
        name = _ladder_name(rules, game)
        stored = next(iter(self.db.rows("SELECT * FROM ladders WHERE name = ?", name)), None)
        path = rules.components and self.folder / rules.components
        if not (stored and path and not path.exists()):  # A backup has the components in its database alone.
            components = game.read_components(path) if path else None
            seats = game.usual_seats if rules.players is None else rules.players
            listed = components and components.model_dump(mode="json", exclude_defaults=True)
            wanted = json.dumps(
                [
                    f"{game.code.digest} in {rules.game}" if game.code else game.name,
                    seats,
                    rules.options,
                    listed,
                    *([] if rules.opening is None else [rules.opening]),
                ],
                default=str,
            )
            if not stored or stored["wanted"] != wanted:  # Old options need not fit the game's new set.
                configuration = _rated(game.configure(seats, rules.options, components))
                configuration = with_opening(configuration, rules.opening)
                number = self._store_ladder(name, wanted, json.dumps(configuration.to_json()))
                return Ladder(number, name, configuration)
        return Ladder(stored["id"], name, read_configuration(json.loads(stored["configuration"])))

    def _store_ladder(self, name: str, wanted: str, configuration: str) -> int:
        with self.db.transaction() as db:
            sql = "SELECT 1 FROM ladders JOIN tallies ON ladder = id WHERE name = ? LIMIT 1"
            if self.db.value(sql, name):
                raise InputError(
                    f"{self._source}: the ladder {name!r} has results under other settings or code. "
                    "Put those back, or start a new ladder by giving it another `name`."
                )
            db.execute(
                "INSERT INTO ladders VALUES (NULL, ?, ?, ?) "
                "ON CONFLICT (name) DO UPDATE "
                "SET wanted = excluded.wanted, configuration = excluded.configuration",
                (name, wanted, configuration),
            )
            return int(self.db.value("SELECT id FROM ladders WHERE name = ?", name))

    def ladder(self, name: str) -> Ladder:
        """Returns the ladder with this name, or the first ladder if `name` is empty."""
        for ladder in self.ladders:
            if name in ("", ladder.name):
                return ladder
        known = (ladder.name for ladder in self.ladders)
        raise NotFoundError(f"There is no ladder {name[:80]!r}. {suggest(name[:80], known)}")

    @property
    def sandbox(self) -> Sandbox | None:
        if self.rules.run_submissions_without_a_sandbox:
            return None
        given = self.rules.sandbox
        tools, hidden = (
            tuple((self.folder / path.expanduser()).resolve() for path in paths)
            for paths in (given.tools, (*given.hidden, Path()))
        )
        return given.model_copy(update={"tools": tools, "hidden": hidden})

    @property
    def season(self) -> pb.Season.ValueType:
        return pb.Season.ValueType(self.db.value("SELECT stage FROM season"))

    @property
    def finals(self) -> int:
        """The number of the season's finals, from 1. Reopening a season whose finals had begun adds one."""
        return int(self.db.value("SELECT finals FROM season"))

    @property
    def takes_uploads(self) -> bool:
        """Whether it takes them from authors who have no extension."""
        return not (self.rules.is_past_deadline or self._has_ended_uploads)

    def takes_uploads_from(self, author: int, at: float | None = None) -> bool:
        """Whether it takes an upload of this author's that arrived at this time, or else now."""
        at, deadline = at or time.time(), self.rules.deadline
        if not self._has_ended_uploads and (deadline is None or at <= deadline.timestamp()):
            return True
        return bool(self.db.value("SELECT extension > ? FROM authors WHERE id = ?", at, author))

    def deadline_of(self, author: int) -> datetime.datetime | None:
        """Returns when an author's uploads end: at the league's deadline, or at their extension's end."""
        deadline, until = (
            self.rules.deadline,
            self.db.value("SELECT extension FROM authors WHERE id = ?", author),
        )
        if until is None:
            return deadline
        extension = datetime.datetime.fromtimestamp(until, datetime.UTC)
        if self._has_ended_uploads:
            return extension
        return deadline and max(deadline, extension)

    @property
    def finals_are_due(self) -> bool:
        """Whether the season was closed, or the deadline and every extension have passed.

        After a deadline, the finals also wait for the uploads that are on their way.
        """
        sql = (
            "SELECT 1 FROM authors JOIN members ON author = authors.id "
            "WHERE extension > ? AND NOT is_disqualified"
        )
        return self._has_ended_uploads or (
            self.rules.is_past_deadline and not self.db.value(sql, time.time()) and not self.uploads_in_flight
        )

    @property
    def _has_ended_uploads(self) -> bool:
        return self.db.value("SELECT budget FROM season") is not None

    def server_lock(self) -> contextlib.AbstractContextManager[object]:
        """Takes the lock that a running server holds, for `with`. Raises InputError if a server has it."""
        try:
            return filelock.FileLock(self.folder / _LOCK, thread_local=False).acquire(_LOCK_SECONDS)
        except filelock.Timeout:
            raise InputError(f"A server is running the league in {self.folder}. Stop it first.") from None

    @property
    def is_served(self) -> bool:
        """Whether a server holds the lock. This shares it for a moment, so callers do not see each other."""
        try:
            with (self.folder / _LOCK).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True
        return False


def _reference_in_league(game: Game) -> str:
    return f"./games/{game.code.folder_name}" if game.code else game.name


def _ladder_name(rules: LadderRules, game: Game) -> str:
    return rules.name or _default_name(game.name, rules.players or game.usual_seats)


def _default_name(game: str, seats: int) -> str:
    """A ladder's name is used in addresses and in the names of files, so it has no punctuation."""
    return "-".join([*re.findall(r"[\w-]+", game), str(seats)])


def _rated(configuration: Configuration) -> Configuration:
    configuration.check_rated()
    return configuration
