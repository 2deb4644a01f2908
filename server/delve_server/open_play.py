"""Play on a server that anyone may join: all think at once, and a wrong answer is only refused."""

from __future__ import annotations

import asyncio
import itertools
import math
from collections.abc import Callable, Collection

import numpy as np

from delve_games.errors import DelveError, InputError
from delve_games.results import Forfeit
from delve_server import messages
from delve_server.arena import Arena, Update
from delve_server.clock import Clock
from delve_server.dispatch import GRACE_SECONDS, Dispatcher, Stream
from delve_server.engine import NO_PLAYER
from delve_server.matches import Match, Player
from delve_server.persistence import TurnStart
from delve_server.refusals import NotNowError, RefusedError

FREE_PASS_SECONDS = 5.0
"""A table may hold a secret pass back, so this much of the time before one is not charged to the bank."""
LEAST_SECONDS_AFTER_TAKE_BACK = 1.0

_NO_CLOCK = Clock()


class OpenPlay(Dispatcher):
    """The dispatcher of an open server. A player with no stream plays by Act, and is timed turn by turn."""

    def __init__(self, arena: Arena) -> None:
        super().__init__(arena)
        self._may_have_turns: set[int] = set()
        self._clocks: dict[Match, tuple[int, float, asyncio.TimerHandle]] = {}
        """The turns timed outside any stream: the decision, when its clock started, and its timer."""
        self._changed = asyncio.Event()
        """Wakes `play_until` when a match moves on or a stream closes."""

    async def play_until(self, is_due: Callable[[], bool], supervised: Collection[Player]) -> Player | None:
        """Here play also goes on between calls. An absent player's clock runs, unless it `is_supervised`."""
        while not is_due():
            for player in supervised:
                if not self.has_joined(player) and self._turns_of(player.number):
                    return player
            await self._changed.wait()
        return None

    def _note_change(self) -> None:
        self._changed.set()
        self._changed.clear()

    def act(self, match: Match, player: Player | None, decision: int, action: int, take_backs: int) -> bool:
        """Makes or stages one move. Returns whether it repeats one that was made, which changes nothing.

        The match must have nothing staged. `take_backs` is how many it had had when the move was chosen.
        """
        seats = match.seats_of(player)
        if decision < match.decisions:
            if match.mover_at(decision) in seats and match.actions[decision] == action:
                return True
            raise NotNowError(f"Decision {decision} has been made. GetTurn gives the number of the next.")
        if (mover := match.mover) is None:
            raise NotNowError("The match is over.")
        if take_backs != len(match.take_backs):
            raise NotNowError("A choice has been taken back since that turn. GetTurn gives the present one.")
        if mover not in seats:
            raise NotNowError(f"It is the turn of seat {mover}. GetTurn can wait for yours.")
        if decision != match.decisions:
            raise NotNowError(f"The match is at decision {match.decisions}, not {decision}.")
        seconds = self.time_running(match)
        if match.persistence and action == match.secret_pass:
            seconds = max(seconds - FREE_PASS_SECONDS, 0.0)
        if not self.arena.answer(match.turn(), np.array([action]), seconds):
            raise InputError(messages.not_legal(match, action))
        return False

    def take_back(self, match: Match, decision: int, *, is_charged: bool) -> None:
        """Stages a return to a decision, as `Arena.take_back` does. The other seats get their time back.

        If it `is_charged`, the seat's clock runs as if the decision had been open all along. If not, or if a
        restart has lost that clock, it starts afresh, and the bank only loses the increments since.

        Raises:
            NotNowError: if the seat would then run out of time at once.
        """
        seat, start, present = match.mover_at(decision), match.turn_starts.get(decision), match.progress.banks
        clock, banks, used = match.clock_of(seat), list(start.banks if start else present), 0.0
        if start and is_charged:
            used = self._loop.time() - start.time
        else:
            moves = sum(match.mover_at(undone) == seat for undone in range(decision, match.decisions))
            running = self.time_running(match) if match.mover == seat else 0.0
            banks[seat] = present[seat] - running - moves * clock.increment
        if min(clock.move or math.inf, banks[seat]) - used < LEAST_SECONDS_AFTER_TAKE_BACK:
            raise NotNowError("Taking that back would leave no time on your clock.")
        self.arena.take_back(match, decision, banks, used)
        match.turn_starts = {at: kept for at, kept in match.turn_starts.items() if at < decision}
        match.turn_starts[decision] = TurnStart(self._loop.time() - used, tuple(banks))

    def time_left(self, match: Match, seat: int) -> float:
        """Returns the seconds that a seat has for its present move, or else for its next."""
        if seat == match.mover:
            return max(match.turn().time_left - self.time_running(match), 0.0)
        return min(match.clock_of(seat).move or math.inf, match.pool.banks(match.place)[seat])

    def time_running(self, match: Match) -> float:
        """Returns how long the present turn's clock has run outside any stream."""
        return self._loop.time() - self._clocks[match][1] if match in self._clocks else 0.0

    def thinking_for(self, player: Player) -> float:
        """Returns how long the oldest open turn of a player's stream has waited, or 0."""
        stream = self._streams.get(player.number)
        return self._loop.time() - stream.started if stream and stream.open_turns else 0.0

    def invalid_message(self, stream: Stream, problem: DelveError) -> None:
        self.close(stream, problem if isinstance(problem, RefusedError) else InputError(str(problem)))

    def _illegal_action(self, stream: Stream, problem: str) -> None:
        self.close(stream, InputError(problem))

    def _timed_out(self, stream: Stream) -> None:
        match = self._oldest_match(stream)
        self._close_turns(stream, 1)
        self._forfeit_on_time(match)
        if stream.player.on_missed_turn:
            stream.player.on_missed_turn(match)

    def _forfeit_on_time(self, match: Match) -> None:
        if self.arena.matches.get(match.id) is not match:  # It was removed while its clock ran.
            self._clocks.pop(match, None)
        elif match.mover is not None and not match.staged:  # Publishing starts its clock again.
            self.arena.forfeit(match, match.mover, Forfeit.TIMEOUT)

    def _offer_turns(self) -> None:
        for number in list(self._may_have_turns):
            stream = self._streams.get(number)
            if stream is None or not (stream.open_turns or self._send_next(stream)):
                self._may_have_turns.remove(number)

    def _send_next(self, stream: Stream) -> bool:
        """Sends a batch, and returns whether there was one. The pools take turns, so that none starves."""
        if turn := next(stream.player.untried, None):
            self._send(stream, turn)
            return True
        pools = list(self.arena.pools.values())
        for index in range(stream.next_pool, stream.next_pool + len(pools)):
            if batch := pools[index % len(pools)].turns_of(stream.player.number):
                stream.next_pool = (index + 1) % len(pools)
                self._send(stream, batch)
                return True
        return False

    def _note_update(self, update: Update) -> None:
        self._note_change()
        for match in update.persistent:
            start = TurnStart(self._loop.time(), match.pool.banks(match.place))
            match.turn_starts.setdefault(match.decisions, start)
        streaming = self._streams.keys() & update.players
        self._may_have_turns |= streaming
        has_moved_on, awaits_act = update.awaited >= NO_PLAYER, update.awaited > NO_PLAYER
        for number in streaming:
            awaits_act &= update.awaited != number
        # Any match that has moved on may have a clock to stop. If none runs, there are only clocks to start.
        for place in update.places[has_moved_on if self._clocks else awaits_act].tolist():
            self._time_turn(self.arena.match_at(update.pool, place))
        if streaming:
            self._loop.call_soon(self._offer_turns)

    def _note_joined(self, stream: Stream) -> None:
        self._may_have_turns.add(stream.player.number)
        self._time_turns_of(stream.player)

    def _note_gone(self, stream: Stream) -> None:
        self._note_change()
        player, batch = stream.player, stream.open_turns
        if batch and player.on_missed_turn:
            # With several turns open, any could be the cause, so none is charged until it fails by itself.
            player.untried = itertools.chain(player.untried, batch.singly())
            if len(batch) == 1 and batch.first_is_open:
                self._loop.call_soon(player.on_missed_turn, self._oldest_match(stream))
        elif batch and batch.first_is_open:
            # Time that has been used stays used, or joining again would wind the clock back.
            batch.pool.use_time(batch.places[0], self._loop.time() - stream.started)
        self._time_turns_of(player)

    def _time_turns_of(self, player: Player) -> None:
        for pool in self.arena.pools.values():
            for place in pool.turns_of(player.number).places.tolist():
                self._time_turn(self.arena.match_at(pool, place))

    def _time_turn(self, match: Match) -> None:
        """Stops the match's clock, and starts one if its turn has a limit and its player has no stream."""
        if match.staged:
            return
        if match in self._clocks:
            decision, _, timer = self._clocks[match]
            if decision == match.decisions:
                match.pool.use_time(match.place, self.time_running(match))
            timer.cancel()
            del self._clocks[match]
        if (mover := match.mover) is None or (player := match.players[mover]).is_supervised:
            return
        if not self.has_joined(player) and match.clock_of(mover) != _NO_CLOCK:
            seconds = match.turn().time_left
            if math.isfinite(seconds):
                timer = self._loop.call_later(seconds + GRACE_SECONDS, self._forfeit_on_time, match)
                self._clocks[match] = match.decisions, self._loop.time(), timer
