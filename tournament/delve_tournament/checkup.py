"""Tries one bot out against random play, and says in plain words what is wrong with it."""

from __future__ import annotations

import contextlib
import errno
import os
import shlex
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from delve_games.background import run_to_end
from delve_games.durations import format_duration
from delve_games.errors import DelveError, HarnessError, InputError
from delve_games.game import Configuration
from delve_games.options import option_text
from delve_games.registry import load_game, named_game, usual_game_names
from delve_games.results import Forfeit, score_of
from delve_games.wording import count_of, join_words
from delve_runner.matches.fixtures import Chunk, Fixture, PlayedMatch, SeatResult
from delve_runner.matches.lineup import Lineup
from delve_runner.packaging.entries import Entry, read_entry
from delve_runner.packaging.snapshot import Snapshot, abridged
from delve_runner.processes.folder_changes import FolderChanges
from delve_runner.processes.installation import Installation
from delve_server.clock import Clock
from delve_tournament.command_line import command_line
from delve_tournament.spec import MatchSpec

ENOUGH_SECONDS, MAX_ROUNDS = 1.0, 4
"""A quick bot plays more matches, twice as many each round, to bring out its rarer faults."""
CLOSE_SHARE = 0.8
"""A bot that uses more than this share of a move's time is warned."""
_FAULTS = {
    Forfeit.CRASH: "It crashed",
    Forfeit.TIMEOUT: "It is too slow",
    Forfeit.ILLEGAL: "It gave an illegal answer",
    Forfeit.RESIGNED: "It did not finish a match",
}
_READ_ONLY = (
    "In a league its folder is read-only. Write to /tmp, which lasts as long as its process, or make the "
    "file in `build`."
)
_BOT, _RANDOM = 0, 1


@dataclass
class GameReport:
    """A report of how the bot did at one game."""

    game: str
    seats: int
    matches: int = 0
    score: float = 0.0
    seconds: float = 0.0
    """Its mean thinking time in a match."""
    longest: float = 0.0
    problem: str | None = None
    again: str | None = None
    """The command that plays the match with the problem."""
    warnings: list[str] = field(default_factory=list)

    def describe(self) -> str:
        verdict = self.problem or (
            f"It played {count_of(self.matches, 'match')} with no fault, and scored {self.score:.0%} against "
            f"random. Its longest move took {format_duration(self.longest)}."
        )
        warnings = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join([f"{self.game}, {self.seats} seats: {verdict}", *warnings])


@dataclass
class Checkup:
    """The result of checking a bot: a report for each game, or the reason that it could not play."""

    bot: str
    problem: str | None = None
    """Why it could not be built or started."""
    games: list[GameReport] = field(default_factory=list)
    output: str = ""
    built: Snapshot | None = field(default=None, repr=False)

    @property
    def passed(self) -> bool:
        return not (self.problem or any(game.problem for game in self.games))

    def describe(self) -> str:
        return "\n".join(filter(None, [*(game.describe() for game in self.games), self.problem]))


def check_bot(
    bot: str | os.PathLike[str],
    *,
    sandbox: bool = False,
    ladders: Sequence[tuple[str, int]] = (),
    **settings: object,
) -> Checkup:
    """Builds a bot and plays it through each game that it claims. The settings are those of `delve match`.

    With `sandbox`, it is packed and run as a league would run it. Given a league's `ladders`, each a
    game and its seats, it plays those of them that it claims, unless the settings name a game.

    Raises:
        InputError: if the bot cannot be read, or a setting is wrong.
    """
    spec, entry = MatchSpec.gather(None, settings), read_entry(os.fspath(bot), copies_private=not sandbox)
    configurations = _configurations(spec, entry, ladders)
    for configuration in configurations:
        entry.check_configuration(configuration)

    async def run() -> Checkup:
        from delve_runner.processes.packing import pack_for_sandbox

        tried = await pack_for_sandbox(entry) if sandbox else entry
        return await check_entry(tried, configurations, spec.clock(), spec.start_time, repeats=True)

    checkup = run_to_end(run())
    if checkup.games:
        checkup.games[0].warnings += entry.warnings()
    for report in checkup.games:
        report.again = report.again and shlex.join([*shlex.split(report.again), *_flags_of(spec)])
    return checkup


def _configurations(spec: MatchSpec, entry: Entry, ladders: Sequence[tuple[str, int]]) -> list[Configuration]:
    claimed = entry.manifest.games if entry.manifest else ()
    games = [load_game(spec.game).name] if spec.game else [name.lower() for name in claimed]
    kinds: list[tuple[str, int | None]] = [
        (game, spec.players or seats) for game, seats in ladders if game in games or not games
    ]
    if ladders and not (kinds or spec.game):
        played = join_words(sorted({game for game, _ in ladders}))
        raise InputError(f"The league plays {played}, but {entry.name} lists only {join_words(games)}.")
    kinds = list(dict.fromkeys(kinds)) or [(game, spec.players) for game in games or usual_game_names()]
    if len({game for game, _ in kinds}) > 1 and (spec.options or spec.components):
        raise InputError("Options and components belong to one game. Name it with --game.")
    if not spec.game:
        for game, _ in kinds:
            _check_installed(game)
    changes = ({"game": spec.game or game, "players": seats} for game, seats in kinds)
    return [spec.model_copy(update=change).configuration() for change in changes]


def _check_installed(game: str) -> None:
    """A name from a bot.toml or a league is never taken as a path, since a game's folder is run."""
    try:
        named_game(game)
    except InputError as error:
        raise InputError(f"{error} If it is a game in a folder, add --game ./FOLDER.") from None


def _flags_of(spec: MatchSpec) -> list[str]:
    """Returns the flags with which `delve match` plays under the same options, opening and clock."""
    given = {key: getattr(spec, key) for key in ("components", "move_time", "bank", "increment", "opening")}
    flags = [
        f"--{key.replace('_', '-')}={value}" for key, value in given.items() if key in spec.model_fields_set
    ]
    return flags + [f"--option={key}={option_text(value)}" for key, value in spec.options.items()]


async def check_entry(
    entry: Entry,
    configurations: Sequence[Configuration],
    clock: Clock,
    start_seconds: float,
    *,
    repeats: bool = False,
    skips_abandoned: bool = False,
    environment: Mapping[str, str] | None = None,
) -> Checkup:
    """Checks a bot. With `repeats`, a new process plays some matches again, and should choose the same.

    With `skips_abandoned`, a mistake in the game raises GameError only if it leaves no match to judge by.
    """
    checkup, entries = Checkup(entry.name), (entry, read_entry("random"))
    lineup = Lineup(configuration={}, entries=entries, clock=clock, start_seconds=start_seconds, batch=64)
    games = {configuration.game for configuration in configurations}
    with contextlib.closing(Installation(lineup.key, environment, games=games)) as installation:
        try:
            await installation.prepare(entry)
            checkup.built = installation.built(entry) if entry.is_packed else None
            changes = FolderChanges(installation.home(entry)) if entry.manifest else None
            for configuration in configurations:
                lineup = replace(lineup, configuration=configuration.to_json())
                check = _GameCheck(lineup, configuration, environment, skips_abandoned)
                checkup.games.append(report := await check.run(repeats))
                checkup.output += check.output
                if changes and (written := changes.written()):
                    report.warnings.append(f"It wrote to its own folder: {abridged(written)}. {_READ_ONLY}")
                    changes = None
                elif _was_refused_a_write(entry, f"{check.output}{report.problem}"):
                    report.warnings.append(f"It tried to write outside /tmp. {_READ_ONLY}")
        except HarnessError:
            raise
        except DelveError as error:
            checkup.problem = str(error)
            if _was_refused_a_write(entry, checkup.problem):
                checkup.problem += f"\n{_READ_ONLY}"
    return checkup


def _was_refused_a_write(entry: Entry, printed: str) -> bool:
    """A sandbox keeps no record of what it refuses, so this goes by what the bot printed."""
    return entry.sandbox is not None and os.strerror(errno.EROFS).lower() in printed.lower()


@dataclass
class _GameCheck:
    """The matches that check a bot at one game."""

    lineup: Lineup
    configuration: Configuration
    environment: Mapping[str, str] | None
    skips_abandoned: bool
    output: str = ""

    async def run(self, repeats: bool) -> GameReport:
        played = await self._play(MAX_ROUNDS)
        own = [_own_seat(match) for match in played]
        report = GameReport(self.configuration.game.name, self.configuration.seats, len(played))
        report.score = sum(map(_score, played)) / len(played)
        report.seconds = sum(seat.seconds for seat in own) / len(played)
        report.longest = max(seat.longest for seat in own)
        if failed := next((match for match in played if _own_seat(match).forfeit), None):
            seat = _own_seat(failed)
            report.problem = f"{_FAULTS[Forfeit(seat.forfeit)]}. {seat.problem}"
            report.again = self._again(failed)
            return report
        if 0 < (allowed := self.lineup.clock.move) * CLOSE_SHARE < report.longest:
            report.warnings.append(
                f"That is close to the {format_duration(allowed)} allowed, so a slower machine may fault it."
            )
        first = {match.key: match.actions for match in played}
        if repeats and any(match.actions != first[match.key] for match in await self._play(1)):
            report.warnings.append(
                "It is not repeatable: given the same turns again, it chose differently. So its matches "
                "cannot be rerun. Seed its dice from the turn's seed, and limit a search by steps, not time."
            )
        return report

    async def _play(self, rounds: int) -> list[PlayedMatch]:
        from delve_runner.matches.runner import open_runner

        played: list[PlayedMatch] = []
        async with open_runner(self.lineup, self.environment) as runner:
            await runner.start_bots([_BOT, _RANDOM])
            began = time.monotonic()
            for number in range(rounds):
                chunk = Chunk(self._fixtures(number), {}, skips_abandoned=self.skips_abandoned)
                result = await runner.play(chunk)
                played += sorted(result.played)
                self.output += result.output.get(_BOT, "")
                is_enough = bool(played) and time.monotonic() - began > ENOUGH_SECONDS
                if is_enough or any(_own_seat(match).forfeit for match in played):
                    break
            if not played:
                raise result.mistakes[0]
        self.output += (await runner.take_output()).get(_BOT, "")
        return played

    def _fixtures(self, round_number: int) -> list[Fixture]:
        """Returns a round's matches. Each has its own seed, so that one bot process can play them all."""
        seats = self.configuration.seats
        seatings = [tuple(_BOT if seat == own else _RANDOM for seat in range(seats)) for own in range(seats)]
        seeds = range(seats << round_number, 2 * seats << round_number)
        return [Fixture((round_number, seed, 0), seed, seatings[seed % seats]) for seed in seeds]

    def _again(self, match: PlayedMatch) -> str:
        bots = (f"--bot={self.lineup.entries[seat.bot].text}" for seat in match.seats)
        game = self.configuration.game.reference
        return command_line("match", f"--game={game}", f"--seed={match.seed}", *bots)


def _own_seat(match: PlayedMatch) -> SeatResult:
    return next(seat for seat in match.seats if seat.bot == _BOT)


def _score(match: PlayedMatch) -> float:
    return score_of([seat.rank for seat in match.seats], match.seats.index(_own_seat(match)))
