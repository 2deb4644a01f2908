"""One match, on the same server and bot processes as a tournament, but without Ray."""

from __future__ import annotations

import os
import queue
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from delve_bots.builtin import playable, usual_opponent
from delve_games.background import in_event_loop
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.replay import Replay
from delve_games.results import Departure
from delve_games.seeds import short_seed
from delve_games.wording import count_of
from delve_runner.matches.fixtures import Chunk, ChunkResult, Fixture, as_replay
from delve_runner.matches.lineup import Lineup
from delve_runner.packaging.entries import Entry, read_entries
from delve_runner.packaging.private_files import with_private_files
from delve_runner.processes.confinement import require_sandbox
from delve_server.clock import Clock
from delve_tournament.revisions import revision_warnings
from delve_tournament.runs.store import Store
from delve_tournament.spec import MatchSpec

if TYPE_CHECKING:
    from delve_server.matches import Match

OnMove = Callable[[Sequence[int], Sequence[Departure], Mapping[int, str]], object]
"""A callback that is given all of a match's actions, departures and notes so far."""
_Record = tuple[list[int], list[Departure], dict[int, str]]


@dataclass(frozen=True)
class MatchResult:
    """A single match's replay, with its bots' faults and output."""

    replay: Replay
    problems: dict[int, str]
    """For each seat that faulted, what happened."""
    output: dict[int, str]
    """For each seat whose bot printed anything, what it printed. The replay's notes have it by move."""


@dataclass(frozen=True)
class SingleMatch:
    """One match that is ready to play: its game, its bots, its seed and its clock."""

    configuration: Configuration
    entries: tuple[Entry, ...]
    """One for each seat."""
    seed: int
    clock: Clock
    start_seconds: float
    warnings: tuple[str, ...] = ()

    @staticmethod
    def of(spec: MatchSpec) -> SingleMatch:
        """Returns the match that a spec describes. Seats that are given no bot get built-in ones."""
        configuration = spec.configuration(len(spec.bots) if len(spec.bots) > 1 else None)
        if len(spec.bots) > configuration.seats:
            raise InputError(f"{len(spec.bots)} bots cannot sit in {count_of(configuration.seats, 'seat')}.")
        if spec.sandbox:
            require_sandbox()
        usual = usual_opponent(configuration)
        defaults = [
            "mcts" if "mcts" in playable(configuration) else usual,
            *[usual] * (configuration.seats - 1),
        ]
        entries = read_entries(
            [*spec.bots, *defaults[len(spec.bots) :]], base=spec.bots_base, sandbox=spec.sandbox
        )
        warnings = tuple(filter(None, (entry.check_configuration(configuration) for entry in entries)))
        seed = short_seed() if spec.seed is None else spec.seed
        return SingleMatch(configuration, tuple(entries), seed, spec.clock(), spec.start_time, warnings)

    @staticmethod
    def from_run(
        folder: str | os.PathLike[str], number: int, *, latest: bool = False, sandbox: bool = False
    ) -> SingleMatch:
        """Returns a match of a run, with the run's copies of the bots, or with their `latest` folders.

        Folder bots play in a sandbox if they did in the run, or with `sandbox`.
        """
        with Store.read(Path(folder)) as store:
            plan = store.plan()
            fixture = plan.schedule.fixture(store.key_of(number))
        entries = [plan.entries[bot] for bot in fixture.bots]
        if sandbox:
            entries = [entry.confined() for entry in entries]
        if any(entry.sandbox for entry in entries):
            require_sandbox()
        entries = [entry.read_again() if latest else with_private_files(entry) for entry in entries]
        warnings = revision_warnings(plan, fixture.bots)
        return SingleMatch(
            plan.configuration, tuple(entries), fixture.seed, plan.clock, plan.start_seconds, warnings
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)

    def play(self, on_move: OnMove | None = None) -> MatchResult:
        """Plays the match. It runs on a thread of its own, so no clock waits for `on_move`."""
        moves: queue.SimpleQueue[_Record | None] = queue.SimpleQueue()
        with in_event_loop(self._run(moves.put)) as ended:
            ended.add_done_callback(lambda _: moves.put(None))
            while record := moves.get():
                if on_move:
                    on_move(*record)
            chunk = ended.result()
        (played,) = chunk.played
        problems = {seat: result.problem for seat, result in enumerate(played.seats) if result.problem}
        return MatchResult(as_replay(played, self.configuration, self.names), problems, chunk.output)

    async def _run(self, on_move: Callable[[_Record], None]) -> ChunkResult:
        from delve_runner.matches.runner import open_runner

        lineup = Lineup(
            configuration=self.configuration.to_json(),
            entries=self.entries,
            clock=self.clock,
            start_seconds=self.start_seconds,
            batch=1,
            keeps_notes=True,
        )
        seats = tuple(range(len(self.entries)))

        def report(match: Match) -> None:
            on_move((match.actions, match.departures, dict(match.notes.by_decision) if match.notes else {}))

        async with open_runner(lineup) as runner:
            await runner.start_bots(seats)
            result = await runner.play(Chunk([Fixture((0, 0, 0), self.seed, seats)], {}), report)
        for bot, text in (await runner.take_output()).items():
            result.output[bot] = result.output.get(bot, "") + text
        return result


def play_match(bots: Sequence[str | os.PathLike[str]] = (), **settings: object) -> MatchResult:
    """Plays one match, with a bot for each seat. The settings are those of `delve match`.

    Raises:
        InputError: if a setting is wrong.
        DelveError: if a bot cannot be built or started.
    """
    return SingleMatch.of(MatchSpec.gather(None, {"bots": bots, **settings})).play()
