"""Play in a tournament: one bot thinks at a time, and a fault costs it the one match in which it was made.

The server works while a bot thinks. It writes the next player's batch ahead, and sends that as soon as the
answers come. Only then does it apply them. The thinking bot's clock starts afresh when that work is
done, so the work is charged to no bot.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from delve_arena.v1 import arena_pb2 as pb
from delve_games.durations import format_duration
from delve_games.errors import DelveError
from delve_games.results import Forfeit
from delve_server.arena import Arena, Update
from delve_server.dispatch import Dispatcher, Fault, Stream
from delve_server.engine import NO_PLAYER, Batch
from delve_server.matches import Player

if TYPE_CHECKING:
    from delve_games.compiled.jit import Ints


LEAST_WRITTEN_AHEAD = 32
"""A batch that is written ahead misses the turns that the answers bring. That pays only if it is large."""


class _WrittenAhead(NamedTuple):
    """The batch that is to be sent when the thinking player has answered."""

    stream: Stream
    turns: Batch
    message: bytes


@dataclass
class _FaultSearch:
    """The search for the turn on which a bot crashed or hung, when it had several open.

    The bot is restarted, and gets its unanswered turns one at a time. It loses the match in which it fails
    again, or the oldest one if it does not. So its answer to the oldest turn is not applied meanwhile.
    """

    oldest: Batch
    untried: Iterator[Batch]
    forfeit: Forfeit


class RefereedPlay(Dispatcher):
    """A dispatcher that offers turns to one player at a time, and only during `play_until`."""

    def __init__(self, arena: Arena) -> None:
        super().__init__(arena)
        self._queue: dict[int, None] = {}
        """The players who may have turns, in the order in which they will be asked."""
        self._thinking: Stream | None = None
        self._ahead: _WrittenAhead | None = None
        self._may_write_ahead = False
        """Whether that is still to be tried, for the batch that has been sent last."""
        self._searches: dict[int, _FaultSearch] = {}
        self._is_due: Callable[[], bool] = bool
        self._pause: asyncio.Future[int | None] | None = None
        """What `play_until` waits for: the number of an absent player, or None."""

    async def play_until(self, is_due: Callable[[], bool], supervised: Collection[Player]) -> Player | None:
        """Every player here is supervised. No clock is running when this returns."""
        self._is_due, self._pause, self._ahead = is_due, self._loop.create_future(), None
        self._offer_turns()
        absent = await self._pause
        return next(player for player in supervised if player.number == absent) if absent else None

    @property
    def is_finding_fault(self) -> bool:
        return any(search.oldest.first_is_open for search in self._searches.values())

    @property
    def _may_go_on(self) -> bool:
        """Whether `play_until` is waiting, and its caller has nothing to do yet."""
        return bool(self._pause and not self._pause.done()) and not (self._faults or self._is_due())

    def is_on_the_clock(self, player: Player) -> bool:
        return self.has_joined(player) and super().is_on_the_clock(player)

    def invalid_message(self, stream: Stream, problem: DelveError) -> None:
        self._forfeit_and_dismiss(stream, Forfeit.ILLEGAL, str(problem))

    def send_ahead(self, stream: Stream, answers: pb.Answers) -> bool:
        ahead, ids = self._ahead, answers.turn_ids
        if not (ahead and stream.open_turns and len(ids) == len(answers.actions) == len(stream.open_turns)):
            return False
        # With these ids at the ends, `answer` either closes every turn or dismisses the stream.
        is_whole = ids[0] == stream.next_id and ids[-1] == stream.next_id + len(ids) - 1
        if not (is_whole and self._may_go_on and self.is_open(ahead.stream)):
            return False
        stream.stopped = self._loop.time()
        self._stop_clock(stream)
        self._begin_turn(ahead.stream, ahead.turns)
        self._deliver(*ahead)
        return True

    def _timed_out(self, stream: Stream) -> None:
        assert stream.open_turns
        turns, number = stream.open_turns, stream.player.number
        if len(turns) > 1 and stream.has_answered:
            self._searches[number] = _FaultSearch(turns[:1], turns.singly(), Forfeit.TIMEOUT)
            self.dismiss(stream.player)
            return
        self._end_search(number, Forfeit.TIMEOUT)
        self._forfeit_and_dismiss(stream, Forfeit.TIMEOUT, f"{_too_slow(turns)} {stream.trouble}".rstrip())

    def _end_search(self, number: int, recurred: Forfeit) -> None:
        if number in self._searches and self._searches[number].forfeit is recurred:
            del self._searches[number]

    def _forfeit_and_dismiss(self, stream: Stream, forfeit: Forfeit, problem: str) -> None:
        if stream.open_turns:
            self._forfeit(stream.open_turns, forfeit, problem)
        self.dismiss(stream.player)

    def _illegal_action(self, stream: Stream, problem: str) -> None:
        assert stream.open_turns
        self._forfeit(stream.open_turns, Forfeit.ILLEGAL, problem)
        self._close_turns(stream, 1)

    def _forfeit(self, batch: Batch, forfeit: Forfeit, problem: str, *, has_exited: bool = False) -> None:
        if batch.first_is_open:
            match = self.arena.match_at(batch.pool, batch.places[0])
            self._faults.append(Fault(match, batch.first_seat, problem, has_exited))
            self.arena.forfeit(match, batch.first_seat, forfeit)

    def _apply_answers(self, stream: Stream, actions: Ints) -> int:
        assert stream.open_turns
        search = self._searches.get(stream.player.number)
        if search and stream.open_turns.first_match_id == search.oldest.first_match_id:
            self._close_turns(stream, 1)
            return 1
        return super()._apply_answers(stream, actions)

    def _note_joined(self, stream: Stream) -> None:
        self._queue[stream.player.number] = None

    def _note_gone(self, stream: Stream) -> None:
        turns, number = stream.open_turns, stream.player.number
        if turns and len(turns) > 1:
            self._searches[number] = _FaultSearch(turns[:1], turns.singly(), Forfeit.CRASH)
        elif turns:
            self._end_search(number, Forfeit.CRASH)
            self._forfeit(turns, Forfeit.CRASH, "It stopped while it had to move.", has_exited=True)
        self._queue[number] = None

    def _note_update(self, update: Update) -> None:
        for number in sorted(update.players):
            if number > NO_PLAYER:
                self._queue[number] = None

    def _offer_turns(self) -> None:
        """Unless someone is thinking: ends `play_until`, or sends the next player in the queue its turns."""
        while self._pause and not self._pause.done() and not (self._thinking and self._thinking.open_turns):
            self._ahead = None
            if not self._may_go_on:
                return self._pause.set_result(None)
            if not self._queue:
                return None
            number = next(iter(self._queue))
            stream = self._streams.get(number)
            if stream is None and self._turns_of(number):
                return self._pause.set_result(number)
            if stream and number in self._searches:
                self._continue_search(stream)
                continue
            del self._queue[number]
            if stream and (batch := self._turns_of(number)):
                self._ask(stream, batch)
        if self._may_write_ahead:
            self._may_write_ahead = False
            self._loop.call_soon(self._write_ahead, self.batches_sent)  # After gRPC has been given the batch.
        return None

    def _ask(self, stream: Stream, batch: Batch) -> None:
        self._begin_turn(stream, batch)
        self._send(stream, batch)

    def _begin_turn(self, stream: Stream, batch: Batch) -> None:
        """Makes a player the one who thinks, and the last in the queue."""
        self._queue.pop(stream.player.number, None)
        self._thinking, self._queue[stream.player.number], self._ahead = stream, None, None
        # Python code may take seconds over a batch, and the bot would have those for free.
        game = batch.pool.configuration.game
        self._may_write_ahead = len(batch) >= LEAST_WRITTEN_AHEAD and game.is_compiled and game.writes_views

    def _write_ahead(self, batches_sent: int) -> None:
        """Writes the next player's batch, and then restarts the thinking player's clock.

        It does nothing if the batch that made the count `batches_sent` has been answered meanwhile.
        """
        thinking = self._thinking
        if not (thinking and thinking.open_turns) or batches_sent != self.batches_sent:
            return
        if self._may_go_on and not self._searches:
            for number in self._queue:
                if number != thinking.player.number and (batch := self._turns_of(number)):
                    stream = self._streams.get(number)
                    if stream and not stream.open_turns and len(batch) >= LEAST_WRITTEN_AHEAD:
                        self._ahead = _WrittenAhead(stream, *stream.write(batch))
                    break
        self._start_clock(thinking)

    def _continue_search(self, stream: Stream) -> None:
        """Sends the next untried turn by itself. If there is none, the oldest turn is forfeited."""
        search = self._searches[number := stream.player.number]
        if turn := next(search.untried, None):
            self._ask(stream, turn)
            return
        del self._searches[number]
        if search.forfeit is Forfeit.TIMEOUT:
            self._forfeit(search.oldest, Forfeit.TIMEOUT, _too_slow(search.oldest))
        else:
            problem = "It stopped with this turn and others open, and not again when given them singly."
            self._forfeit(search.oldest, Forfeit.CRASH, problem, has_exited=True)


def _too_slow(turns: Batch) -> str:
    return f"It gave no answer in the {format_duration(turns.time_left)} that it had."
