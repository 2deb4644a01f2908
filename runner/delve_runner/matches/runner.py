"""Plays chunks of matches between bots' processes."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import gc
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from delve_bots.builtin import built_in
from delve_bots.learned.weights import Weights
from delve_games.background import in_thread
from delve_games.errors import DelveError, GameError, HarnessError
from delve_games.game import Configuration
from delve_games.notes import MatchNotes
from delve_games.openings import opening_actions
from delve_games.plain.adapter import plain_logic
from delve_games.plain.playouts import play_out
from delve_games.registry import read_configuration
from delve_games.results import Forfeit
from delve_runner.matches.bot_processes import BotProcesses
from delve_runner.matches.chunk_state import ChunkState
from delve_runner.matches.fixtures import Chunk, ChunkResult, PlayedMatch, unpack_actions
from delve_runner.matches.lineup import Lineup
from delve_runner.packaging.bot_options import OptionValue
from delve_runner.processes.installation import Installation
from delve_server import messages
from delve_server.admission import compile_for_play
from delve_server.arena import Arena, NewMatch
from delve_server.dispatch import Dispatcher
from delve_server.hosting import Host
from delve_server.matches import Match, Player
from delve_server.refereed_play import RefereedPlay

if TYPE_CHECKING:
    from delve_bots.learned.luck import Luck

OBJECTS_BETWEEN_COLLECTIONS = 200_000


class MatchRunner:
    """Plays the fixtures of one lineup, a chunk at a time, and returns their results. See `open_runner`."""

    def __init__(
        self,
        lineup: Lineup,
        configuration: Configuration,
        dispatcher: Dispatcher,
        bots: BotProcesses,
        luck: Luck | None,
    ) -> None:
        self.arena = dispatcher.arena
        self._lineup, self._configuration, self._dispatcher = lineup, configuration, dispatcher
        self._bots, self._luck = bots, luck
        self._deadline: asyncio.Timeout | None = None
        self._batch = 1 if _fails_a_random_match(configuration) else lineup.batch
        """It is 1 until a match has ended, if none may: a whole batch would take long to reach the limit."""

    async def start_bots(self, bots: Iterable[int]) -> None:
        """Starts a process now for each mention of a bot. Raises DelveError if one does not join."""
        await self._bots.start(bots)

    async def set_options(self, bot: int, values: Mapping[str, OptionValue]) -> None:
        """Has a folder bot play the next chunks with these options, on top of those in the lineup."""
        await self._bots.set_options(bot, values)

    async def play(self, chunk: Chunk, on_move: Callable[[Match], object] | None = None) -> ChunkResult:
        """Plays a chunk. Raises HarnessError if a bot cannot be started through no fault of its own.

        A mistake in the game raises GameError, unless the chunk `skips_abandoned` matches.

        `on_move` is for a lineup whose batch is 1. Play then pauses after each move, to add what the mover
        printed to its note, and `on_move` is called with the match.
        """
        state, sent_before = ChunkState(chunk, ()), self._dispatcher.batches_sent
        try:
            async with asyncio.timeout(None) as self._deadline:
                state = ChunkState(chunk, await self._bots.seat(chunk))
                with self.arena.listening(state.note_update):
                    await self._play_matches(state, on_move)
        except TimeoutError:  # Raised by `halt`.
            state.record_ended()
        finally:
            self._deadline = None
            self._remove(state, list(state.in_play))
        seconds, round_trips = state.seconds, self._dispatcher.batches_sent - sent_before
        played = await state.results()
        if self._luck and (measured := [match for match in played if match.key not in chunk.without_luck]):
            began = time.monotonic()
            await asyncio.to_thread(_add_luck, self._luck, measured)
            seconds += time.monotonic() - began
        reported = tuple({player.reported_mistake for player in self._bots.by_player} - {""})
        output = await self.take_output()
        return ChunkResult(played, output, seconds, round_trips, tuple(state.mistakes), reported)

    async def _play_matches(self, state: ChunkState, on_move: Callable[[Match], object] | None) -> None:
        """The life of every match. In refereed play, bots think only during `play_until`."""
        dispatcher, supervised = self._dispatcher, self._bots.by_player
        for player in supervised:
            player.on_missed_turn = functools.partial(self._charge_missed_turn, state, player)
        while state.waiting or state.in_play:
            self._start_matches(state)
            if on_move:
                absent = await self._play_one_move(*state.in_play, on_move=on_move)
            else:
                absent = await dispatcher.play_until(state.have_enough_ended, supervised)
            for match, seat, problem, has_exited in dispatcher.take_faults():
                exit_report = supervised[match.players[seat]].last_exit if has_exited else None
                state.note_fault(match, seat, problem, exit_report)
            if absent:
                await self._restart_or_forfeit(state, absent)
            if ended := state.record_ended():
                self._remove(state, ended)
                self._batch = self._lineup.batch
            if state.is_slowed_by_faults and not dispatcher.is_finding_fault:
                self._remove(state, state.cut_short())

    async def _play_one_move(self, match: Match, *, on_move: Callable[[Match], object]) -> Player | None:
        """Plays until the match moves on, and returns what `play_until` does."""
        if (seat := match.mover) is None:
            return None
        decision, player = match.decisions, match.players[seat]
        if decision <= self._configuration.opening:
            on_move(match)
            for each in match.players:  # What a bot prints as it starts belongs to no move.
                await self._bots.new_output(each)
        absent = await self._dispatcher.play_until(
            lambda: match.over or match.decisions > decision, self._bots.by_player
        )
        if match.notes and match.decisions > decision and not match.has_left(seat):
            match.notes.add(seat, decision, await self._bots.new_output(player))
        if not match.failure:
            on_move(match)
        return absent

    def _start_matches(self, state: ChunkState) -> None:
        """Fills the batch from the waiting fixtures."""
        room = min(self._batch - len(state.in_play), len(state.waiting))
        if seated := [state.waiting.popleft() for _ in range(room)]:
            entries = self._lineup.entries
            names = functools.cache(lambda bots: tuple(entries[bot].name for bot in bots))
            new = [
                NewMatch(
                    f.seed,
                    names(f.bots),
                    players,
                    state.withdrawn_seats(f),
                    opening=self._opening(f.seed),
                )
                for f, players, _ in seated
            ]
            matches = self.arena.start(self._configuration, new, self._lineup.clock)
            if self._lineup.keeps_notes:
                for match in matches:
                    match.notes = MatchNotes()
            state.in_play.update(zip(matches, (each.fixture for each in seated), strict=True))

    def _opening(self, seed: int) -> Sequence[int]:
        return opening_actions(self._configuration, seed) if self._configuration.opening else ()

    async def _restart_or_forfeit(self, state: ChunkState, player: Player) -> None:
        """Restarts a bot that must move. If it will not start, it forfeits each match that awaits it."""
        try:
            await self._bots.by_player[player].start()
        except HarnessError:
            raise
        except DelveError as error:
            for match in state.in_play:
                self._charge_crash(state, player, match, str(error))

    def _charge_missed_turn(self, state: ChunkState, player: Player, match: Match) -> None:
        """Open play leaves it to the runner to charge a bot whose stream ends while it must move."""
        if match in state.in_play and not self._dispatcher.has_joined(player):
            self._charge_crash(state, player, match, "It stopped while it had to move.")

    def _charge_crash(self, state: ChunkState, player: Player, match: Match, problem: str) -> None:
        if (seat := match.mover) is not None and match.players[seat] is player:
            state.note_fault(match, seat, problem)
            self.arena.forfeit(match, seat, Forfeit.CRASH)

    def _remove(self, state: ChunkState, matches: Sequence[Match]) -> None:
        self.arena.remove(matches)
        for match in matches:
            del state.in_play[match]

    def halt(self) -> None:
        """Makes `play` return at once, with the matches that have ended."""
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    async def take_output(self) -> dict[int, str]:
        """Returns what each bot has printed since the last chunk. It also works after the runner closes."""
        return await self._bots.take_output()


@contextlib.asynccontextmanager
async def open_runner(
    lineup: Lineup,
    environment: Mapping[str, str] | None = None,
    *,
    dispatcher: Dispatcher | None = None,
    remote: Mapping[int, Player] | None = None,
) -> AsyncIterator[MatchRunner]:
    """Builds the bots, compiles the rules and yields a runner. Leaving stops every process.

    Bots get `environment`, or else this process's. The matches are refereed on a new server, unless they
    have `remote` bots: those need the `dispatcher` of the server that they have joined.
    """
    configuration = read_configuration(lineup.configuration)
    async with contextlib.AsyncExitStack() as stack:
        installation = Installation(
            lineup.key, environment, claims_core=dispatcher is None, games=[configuration.game]
        )
        stack.callback(installation.close)
        for entry in lineup.entries:
            await installation.prepare(entry)
        luck = await asyncio.wrap_future(in_thread(lambda: _compile(lineup, configuration, installation)))
        target = None
        if dispatcher is None:
            stack.enter_context(_collecting_garbage_rarely())
            dispatcher = RefereedPlay(Arena([configuration.game]))
            target = (await stack.enter_async_context(Host(dispatcher))).target
        stack.enter_context(dispatcher.arena.reserving(configuration))  # Bots ask for it before they join.
        bots = BotProcesses(
            lineup,
            installation,
            dispatcher,
            configuration_id=configuration.id,
            target=target,
            remote=remote or {},
        )
        stack.push_async_callback(bots.close)
        yield MatchRunner(lineup, configuration, dispatcher, bots, luck)


@contextlib.contextmanager
def _collecting_garbage_rarely() -> Iterator[None]:
    """Python would search a chunk's matches for cycles many times over, which takes a tenth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], OBJECTS_BETWEEN_COLLECTIONS) if usual[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _compile(lineup: Lineup, configuration: Configuration, installation: Installation) -> Luck | None:
    """Compiles the rules and the built-in bots, so that none does it against the clock as it starts."""
    compile_for_play(configuration)
    if not configuration.game.is_compiled:  # A bot would fail to start if the game made a mistake in these.
        _ = messages.game(configuration.game), messages.configuration(configuration)
    for entry in lineup.entries:
        if entry.built_in:
            built_in(entry.built_in, installation.options(entry)).policy(configuration)
    if not lineup.luck:
        return None
    from delve_bots.learned.luck import Luck

    weights = Weights.loads(lineup.luck, source="The run's network for luck")
    weights.check_fit(configuration.game)
    return Luck(configuration, weights.layers)


def _fails_a_random_match(configuration: Configuration) -> bool:
    """Whether a game in plain Python makes a mistake in one match of random play, such as never ending."""
    if not configuration.game.is_compiled:
        logic, rng = plain_logic(configuration), configuration.game.rng(0)
        try:
            play_out(logic, logic.setup(rng)[0], rng, rng)
        except GameError:
            return True
    return False


def _add_luck(luck: Luck, played: list[PlayedMatch]) -> None:
    """Gives each seat its luck, less the mean. Scores have a fixed sum, so the mean is only error."""
    for match in played:
        shares = luck.of(match.seed, unpack_actions(match.actions))
        mean = sum(shares) / len(shares)
        match.seats[:] = (
            seat._replace(luck=own - mean) for seat, own in zip(match.seats, shares, strict=True)
        )
