"""Plays chunks of matches between bots' processes."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Self

from delve_bots.builtin import built_in
from delve_bots.launch import Installation
from delve_bots.learned.weights import Weights
from delve_games.errors import DelveError, HarnessError
from delve_games.game import Configuration
from delve_games.registry import read_configuration
from delve_server.arena import Arena, NewMatch, Step
from delve_server.hosting import Host
from delve_server.matches import Match, Player
from delve_server.refereed_play import RefereedPlay
from delve_tournament.fixtures import Chunk, ChunkResult, Key, Played, unpack_actions
from delve_tournament.lineup import Lineup
from delve_tournament.venue.instances import Instance, SeedsMet
from delve_tournament.venue.sitting import ALWAYS_FINISHED, Fault, Sitting
from delve_tournament.venue.stable import EXIT_SECONDS, Stable

if TYPE_CHECKING:
    from delve_bots.learned.luck import Luck

RESTART_PAUSES = (0.0, 0.5, 2.0)
"""The seconds before each try at restarting a bot."""


class Venue:
    """For `async with`, which compiles the rules and builds the bots. Leaving it stops every process."""

    def __init__(self, lineup: Lineup, environment: Mapping[str, str] | None = None) -> None:
        """`environment` is for the bots. By default they get this process's."""
        self._lineup, self._environment = lineup, environment
        self._configuration: Configuration = read_configuration(lineup.configuration)
        self.arena = Arena()
        self._sitting: Sitting | None = None
        self._luck: Luck | None = None
        self._down: set[int] = set()
        self._seeds_met = SeedsMet(lineup.entries, self._configuration.seats)
        self._indexes = {Instance(bot): bot for bot in range(len(lineup.entries))}
        self._seatings: dict[Key, tuple[int, ...]] = {}
        self._failure: Exception | None = None
        self._closing = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            installation = stack.enter_context(
                contextlib.closing(Installation(self._lineup.key, self._environment))
            )
            for entry in self._lineup.entries:
                await installation.prepare(entry)
            self._compile(installation)
            self._play = RefereedPlay(self.arena, self)
            self._stable = Stable(self._lineup.entries, self._lineup.start_seconds, installation, self._play)
            self.arena.listeners.append(self._hear)
            stack.push_async_callback(self._stable.close)
            self._host = await stack.enter_async_context(Host(self._play))
            self._closing = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        self.halt()
        await self._closing.aclose()

    def _compile(self, installation: Installation) -> None:
        """Done here, so that no bot does it against the clock on starting."""
        self.arena.pool(self._configuration)
        for entry in self._lineup.entries:
            if entry.built_in:
                built_in(entry.built_in, installation.options(entry)).policy(self._configuration)
        if self._lineup.luck:
            from delve_bots.learned.luck import Luck

            weights = Weights.loads(self._lineup.luck, source="The run's network for luck")
            weights.check_fit(self._configuration.game)
            self._luck = Luck(self._configuration, weights.layers)

    async def try_out(self, bots: Collection[int]) -> None:
        """Starts these bots now, rather than at their first turns. Raises DelveError if one fails to."""
        await self._stable.try_out(sorted(bots), self._host.target)

    async def play(self, chunk: Chunk) -> ChunkResult:
        """Raises HarnessError if a bot cannot be started, through no fault of its own."""
        overgrown = self._seeds_met.forget_overgrown()
        for instance, index in self._indexes.items():
            if instance.bot in overgrown:
                self._play.dismiss(self._stable.players[index])
        instances = {fixture.key: self._seeds_met.assign(fixture) for fixture in chunk.fixtures}
        self._seatings = {key: tuple(map(self._index, seating)) for key, seating in instances.items()}
        for index in self._stable.surplus(
            {index for seating in self._seatings.values() for index in seating}
        ):
            self._play.dismiss(self._stable.players[index])
        # Matches of the same processes are played together, which keeps their batches large.
        first, rest = chunk.fixtures[:ALWAYS_FINISHED], chunk.fixtures[ALWAYS_FINISHED:]
        rest.sort(key=lambda fixture: max(instance.number for instance in instances[fixture.key]))
        sitting = self._sitting = Sitting(chunk._replace(fixtures=first + rest), self._lineup.batch)
        sent_before = self._play.batches_sent
        self._play.wake()
        await sitting.finished.wait()
        if self._failure:
            raise self._failure
        seconds, round_trips = sitting.seconds, self._play.batches_sent - sent_before
        played = await sitting.results()
        if self._luck:
            began = time.monotonic()
            await asyncio.to_thread(_note_luck, self._luck, played)
            seconds += time.monotonic() - began
        return ChunkResult(played, await self.last_output(), seconds, round_trips)

    def _index(self, instance: Instance) -> int:
        if instance not in self._indexes:
            self._indexes[instance] = self._stable.add(self._lineup.entries[instance.bot])
        return self._indexes[instance]

    def halt(self) -> None:
        """Makes `play` return at once, with the matches that have ended."""
        if sitting := self._sitting:
            sitting.waiting.clear()
            self._clear(sitting, [match for match in sitting.in_play if not match.over])
            self._tend(sitting)
            for player in self._stable.players:
                self._play.dismiss(player)

    async def last_output(self) -> dict[int, str]:
        """Returns what the bots have printed since the last chunk."""
        printed, output = await self._stable.take_output(), dict[int, str]()
        for instance, index in self._indexes.items():
            if index in printed:
                output[instance.bot] = output.get(instance.bot, "") + printed[index]
        return output

    def _hear(self, step: Step) -> None:
        if self._sitting:
            self._sitting.ended += step.ended

    def _tend(self, sitting: Sitting) -> None:
        """Records the matches that have ended, and starts others in their place."""
        if ended := sitting.ended:
            sitting.ended = []
            sitting.record(ended)
            self._clear(sitting, ended)
        if fixtures := sitting.next_fixtures():
            entries, players = self._lineup.entries, self._stable.players
            tables = [
                NewMatch(
                    f.seed,
                    tuple(entries[bot].name for bot in f.bots),
                    tuple(players[index] for index in self._seatings[f.key]),
                    sitting.absent(f),
                )
                for f in fixtures
            ]
            matches = self.arena.start(self._configuration, tables, self._lineup.clock)
            sitting.in_play.update(zip(matches, fixtures, strict=True))
        if not sitting.in_play:
            self._sitting = None
            sitting.finished.set()

    def _clear(self, sitting: Sitting, matches: list[Match]) -> None:
        self.arena.remove(matches)
        for match in matches:
            del sitting.in_play[match]

    # The rest is what RefereedPlay asks of its steward.

    def between_batches(self) -> None:
        if sitting := self._sitting:
            if sitting.is_crawling and not self._play.is_inquiring:
                self._clear(sitting, sitting.abandon())
            if sitting.is_worth_tending:
                self._tend(sitting)

    def summon(self, number: int) -> None:
        self._stable.in_background(self._revive(self._stable.bot(number)))

    async def _revive(self, bot: int) -> None:
        """One bad start must not cost a bot all its waiting matches. One that stays down gets one try."""
        for pause in RESTART_PAUSES[: 1 if bot in self._down else None]:
            await asyncio.sleep(pause)
            try:
                await self._stable.start(bot, self._host.target)
            except Exception as error:  # Nobody awaits this task, so `play` must raise it.
                problem = error
            else:
                self._down.discard(bot)
                return
        if isinstance(problem, DelveError) and not isinstance(problem, HarnessError):
            self._down.add(bot)
            self._play.give_up(self._stable.players[bot], str(problem))
        else:
            self._failure = problem
            self.halt()

    def left(self, player: Player, *, is_exiting: bool) -> None:
        self._stable.stop(self._stable.bot(player.number), patience=EXIT_SECONDS * is_exiting)

    def faulted(self, match: Match, seat: int, problem: str, *, has_exited: bool) -> None:
        if self._sitting:
            epitaph = (
                self._stable.epitaph(self._stable.bot(match.players[seat].number)) if has_exited else None
            )
            self._sitting.note_fault(match, seat, Fault(problem, epitaph))


def _note_luck(luck: Luck, played: list[Played]) -> None:
    """A table's scores have a fixed sum, so any luck that all its seats share is only the network's error."""
    for match in played:
        shares = luck.of(match.seed, unpack_actions(match.actions))
        mean = sum(shares) / len(shares)
        match.seats[:] = (
            seat._replace(luck=own - mean) for seat, own in zip(match.seats, shares, strict=True)
        )
