"""Play in a tournament: one bot thinks at a time, and a fault costs it the one match in which it was made."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from delve_games.durations import format_duration
from delve_games.errors import DelveError
from delve_games.results import Forfeit
from delve_server.arena import Arena, Step
from delve_server.dispatch import Dispatcher, Ints, Stream
from delve_server.engine import NO_PLAYER, Batch
from delve_server.matches import Match, Player


class Steward(Protocol):
    """Looks after the players' processes."""

    def summon(self, number: int) -> None:
        """Start this player, who must move and has no stream. Play waits until it joins, or for `give_up`."""

    def left(self, player: Player, *, is_exiting: bool) -> None:
        """Its stream has closed, so stop it. One that `is_exiting` may have last words to print."""

    def between_batches(self) -> None:
        """No clock is running, so this is the time to start and remove matches."""

    def faulted(self, match: Match, seat: int, problem: str, *, has_exited: bool) -> None:
        """A seat is about to forfeit. If it `has_exited`, how its last process ended is the cause."""


@dataclass
class _Inquiry:
    """A bot crashed or hung with several turns open, and may have taken unsent answers with it.

    The turns are put to it singly, to find the one that it fails on. The first is charged if the fault does
    not recur, so its answer is not applied meanwhile.
    """

    first: Batch
    untried: Batch
    forfeit: Forfeit


class RefereedPlay(Dispatcher):
    def __init__(self, arena: Arena, steward: Steward) -> None:
        super().__init__(arena)
        self._steward = steward
        self._queue: dict[int, None] = {}
        """The players who may have turns, in the order in which they will be asked."""
        self._thinking: Stream | None = None
        self._dismissed: Stream | None = None
        self._summoned: int | None = None
        self._inquiries: dict[int, _Inquiry] = {}
        self._offer_due = False

    @property
    def is_inquiring(self) -> bool:
        """While it is, removing a match could hide the cause of a fault, and put the blame on another."""
        return any(inquiry.first.first_is_open for inquiry in self._inquiries.values())

    def is_on_the_clock(self, player: Player) -> bool:
        return self.has_joined(player) and super().is_on_the_clock(player)

    def give_up(self, player: Player, problem: str) -> None:
        """A summoned player cannot be started. It forfeits every match that awaits it."""
        self._inquiries.pop(player.number, None)
        for pool in self.arena.pools.values():
            while batch := pool.turns_of(player.number):
                self._charge(batch, Forfeit.CRASH, problem)
        self._summoned = None
        self._offer_turns()

    def dismiss(self, player: Player) -> None:
        """Closes a player's stream, if it has one, and blames it for nothing."""
        if stream := self._streams.get(player.number):
            stream.open_turns, self._dismissed = None, stream
            self.close(stream)

    def nonsense(self, stream: Stream, problem: DelveError) -> None:
        self._charge_and_dismiss(stream, Forfeit.ILLEGAL, str(problem))

    def _timed_out(self, stream: Stream) -> None:
        assert stream.open_turns
        turns, number = stream.open_turns, stream.player.number
        if len(turns) > 1 and stream.has_answered:
            self._inquiries[number] = _Inquiry(turns[:1], turns, Forfeit.TIMEOUT)
            self.dismiss(stream.player)
            return
        self._close_inquiry(number, Forfeit.TIMEOUT)
        self._charge_and_dismiss(stream, Forfeit.TIMEOUT, _too_slow(turns))

    def _close_inquiry(self, number: int, recurred: Forfeit) -> None:
        if number in self._inquiries and self._inquiries[number].forfeit is recurred:
            del self._inquiries[number]

    def _charge_and_dismiss(self, stream: Stream, forfeit: Forfeit, problem: str) -> None:
        if stream.open_turns:
            self._charge(stream.open_turns, forfeit, problem)
        self.dismiss(stream.player)

    def _illegal_action(self, stream: Stream, problem: str) -> None:
        assert stream.open_turns
        self._charge(stream.open_turns, Forfeit.ILLEGAL, problem)
        self._pass(stream, 1)

    def _charge(self, batch: Batch, forfeit: Forfeit, problem: str, *, has_exited: bool = False) -> None:
        if batch.first_is_open:
            match = self.arena.match_at(batch.pool, batch.first.slot)
            self._steward.faulted(match, int(batch.first.seat), problem, has_exited=has_exited)
            self.arena.forfeit(match, batch.first.seat, forfeit)

    def _take(self, stream: Stream, actions: Ints) -> int:
        assert stream.open_turns
        inquiry = self._inquiries.get(stream.player.number)
        if inquiry and stream.open_turns.first.match_id == inquiry.first.first.match_id:
            self._pass(stream, 1)
            return 1
        return super()._take(stream, actions)

    def _note_joined(self, stream: Stream) -> None:
        if self._summoned == stream.player.number:
            self._summoned = None

    def _note_gone(self, stream: Stream) -> None:
        number = stream.player.number
        self._steward.left(stream.player, is_exiting=stream is not self._dismissed)
        if stream.open_turns and len(stream.open_turns) > 1:
            self._inquiries[number] = _Inquiry(stream.open_turns[:1], stream.open_turns, Forfeit.CRASH)
        elif stream.open_turns:
            self._close_inquiry(number, Forfeit.CRASH)
            self._charge(
                stream.open_turns, Forfeit.CRASH, "It stopped while it had to move.", has_exited=True
            )
        self._queue[number] = None

    def _note_step(self, step: Step) -> None:
        for number in sorted(set(step.awaited.tolist())):
            if number > NO_PLAYER:
                self._queue[number] = None
        if self._is_idle:
            self.wake()

    def wake(self) -> None:
        """Has the dispatcher look for work soon."""
        if not self._offer_due:
            self._offer_due = True
            self._loop.call_soon(self._offer_turns)

    @property
    def _is_idle(self) -> bool:
        return self._summoned is None and not (self._thinking and self._thinking.open_turns)

    def _offer_turns(self) -> None:
        self._offer_due = False
        if self._is_idle:
            self._steward.between_batches()
        while self._queue and self._is_idle:
            number = next(iter(self._queue))
            stream = self._streams.get(number)
            if stream is None and self._turns_of(number):
                self._summoned = number
                self._steward.summon(number)
                return
            del self._queue[number]
            if stream and (batch := self._next_suspect(number) or self._turns_of(number)):
                self._thinking = stream
                self._queue[number] = None
                self._send(stream, batch)

    def _turns_of(self, number: int) -> Batch | None:
        return next(filter(None, (pool.turns_of(number) for pool in self.arena.pools.values())), None)

    def _next_suspect(self, number: int) -> Batch | None:
        if not (inquiry := self._inquiries.get(number)):
            return None
        while inquiry.untried:
            suspect, inquiry.untried = inquiry.untried[:1], inquiry.untried[1:]
            if suspect.first_is_open:
                return suspect
        del self._inquiries[number]
        if inquiry.forfeit is Forfeit.TIMEOUT:
            self._charge(inquiry.first, Forfeit.TIMEOUT, _too_slow(inquiry.first))
        else:
            problem = "It stopped with this turn and others open, and not again when given them singly."
            self._charge(inquiry.first, Forfeit.CRASH, problem, has_exited=True)
        return None


def _too_slow(turns: Batch) -> str:
    return f"It gave no answer in the {format_duration(turns.time_left)} that it had."
