"""Sends turns to the players on Play streams, takes their answers, and keeps their clocks.

A stream has one batch open at a time, and the clock runs on its oldest unanswered turn alone. So a bot has
its full time for each turn, and a hung one is caught after one move's time, at any batch size.
"""

from __future__ import annotations

import abc
import asyncio
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import DelveError, GameError
from delve_games.notes import clean_note
from delve_server import messages
from delve_server.alarm import Alarm
from delve_server.arena import Arena, Update
from delve_server.engine import Batch
from delve_server.matches import Lease, Match, Player
from delve_server.refusals import OverLimitError, SupersededError

if TYPE_CHECKING:
    from delve_games.compiled.jit import Ints, Words

GRACE_SECONDS = 0.03
"""Allowed past every deadline, for the trip to the bot and back."""
GRACE_PER_BYTE = 0.05 / (1 << 20)
"""Allowed on a batch's first turn too, for reading the batch."""
STALL_SECONDS = 0.005
"""If the server wakes this late for a deadline, the machine is at fault, and the bot has its grace again."""
MAX_EXTENSIONS = 10
MAX_UNREAD = 10_000
"""Messages queued for a stream, past which it is closed."""
ENDINGS_PER_MESSAGE = 128
_FEW = 100


class Fault(NamedTuple):
    """The cause of a forfeit."""

    match: Match
    seat: int
    problem: str
    has_exited: bool
    """Whether the end of the player's last process is the cause."""


@dataclass(eq=False)
class Stream:
    """One player's Play stream, with the turns that are open on it."""

    player: Player
    lease: Lease
    view: int
    wants_endings: bool
    wants_packed: bool
    outbox: asyncio.Queue[bytes | DelveError | None] = field(default_factory=asyncio.Queue)
    """Serialised responses, and last the reason for closing, or None for a plain end."""
    open_turns: Batch | None = None
    next_id: int = 1
    """The id of the oldest open turn, or of the next to be sent."""
    started: float = 0.0
    """When the oldest open turn's clock started."""
    stopped: float = math.inf
    """When that clock stopped, if its answer has come but is not applied yet."""
    reading_seconds: float = 0.0
    """What that turn is allowed for reading its batch."""
    deadline: Alarm = field(init=False)
    extensions: int = 0
    """How many more times that turn may be given its grace again."""
    trouble: str = ""
    """Why the oldest open turn has no answer yet, if the player has said."""
    has_answered: bool = False
    is_dismissed: bool = False
    next_pool: int = 0

    def write(self, batch: Batch) -> tuple[Batch, bytes]:
        """As `Pool.write`, for this stream's next turns."""
        return batch.pool.write(batch, self.view, self.next_id, with_packed=self.wants_packed)


class Dispatcher(abc.ABC):
    """The owner of all Play streams. Subclasses say who is sent turns when, and what a fault costs."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self._loop = asyncio.get_running_loop()
        self._streams: dict[int, Stream] = {}
        self._faults: list[Fault] = []
        self.batches_sent = 0
        arena.listeners.append(self._on_update)

    @abc.abstractmethod
    async def play_until(self, is_due: Callable[[], bool], supervised: Collection[Player]) -> Player | None:
        """Lets play go on until the caller has something to do.

        Returns a `supervised` player who must move and has no stream, or else None when `is_due` returns true
        or there is a fault to take.
        """

    @abc.abstractmethod
    def _offer_turns(self) -> None:
        """Sends a batch to whoever should have one now."""

    @abc.abstractmethod
    def _note_update(self, update: Update) -> None: ...

    @abc.abstractmethod
    def _note_joined(self, stream: Stream) -> None: ...

    @abc.abstractmethod
    def _note_gone(self, stream: Stream) -> None:
        """The player has closed a stream, or lost it. Its open turns are still there to see."""

    @abc.abstractmethod
    def _illegal_action(self, stream: Stream, problem: str) -> None:
        """The oldest open turn was answered with an action that is not legal."""

    @abc.abstractmethod
    def _timed_out(self, stream: Stream) -> None:
        """The oldest open turn has run out of time."""

    @abc.abstractmethod
    def invalid_message(self, stream: Stream, problem: DelveError) -> None:
        """The player sent something that answers no open turn."""

    @property
    def is_finding_fault(self) -> bool:
        """Whether the cause of a fault is being sought. Removing a match now could shift the blame."""
        return False

    def take_faults(self) -> list[Fault]:
        """Returns the faults since the last call."""
        faults, self._faults = self._faults, []
        return faults

    def has_joined(self, player: Player) -> bool:
        return player.number in self._streams

    def is_on_the_clock(self, player: Player) -> bool:
        """Whether a player who must move somewhere is being timed for it."""
        stream = self._streams.get(player.number)
        return stream is None or bool(stream.open_turns)

    def is_open(self, stream: Stream) -> bool:
        return self._streams.get(stream.player.number) is stream

    def join(self, player: Player, join: pb.Join) -> Stream:
        lease = self.arena.lease(player)
        if earlier := self._streams.get(player.number):
            self.close(earlier, SupersededError("Another stream has joined with this token."))
        stream = Stream(player, lease, join.view, join.hear_endings, join.with_packed)
        stream.deadline = Alarm(lambda: self._expire(stream))
        self._streams[player.number] = stream
        if player.on_turns:
            player.on_turns(False)
        self._note_joined(stream)
        self._offer_turns()
        return stream

    def close(self, stream: Stream, reason: DelveError | None = None) -> None:
        """Ends a stream, unless it has ended."""
        if self.is_open(stream):
            del self._streams[stream.player.number]
            stream.deadline.close()
            stream.outbox.put_nowait(reason)
            if stream.player.on_leave:
                stream.player.on_leave(stream.wants_endings or not stream.is_dismissed)
            self._note_gone(stream)
            stream.open_turns = None
            stream.lease.release()
            self._offer_turns()

    def disconnect(self, player: Player) -> None:
        """Ends a player's stream, if it has one."""
        if stream := self._streams.get(player.number):
            self.close(stream)

    def dismiss(self, player: Player) -> None:
        """Like `disconnect`, but the player's open turns cost it nothing."""
        if stream := self._streams.get(player.number):
            stream.open_turns, stream.is_dismissed = None, True
            self.close(stream)

    def close_all(self) -> None:
        for stream in list(self._streams.values()):
            self.close(stream)

    def send_ahead(self, stream: Stream, answers: pb.Answers) -> bool:
        """May send another player its turns before `answer` is called with these. Returns whether it did."""
        return False

    def answer(self, stream: Stream, answers: pb.Answers) -> None:
        stream.has_answered = True
        ids, actions = _as_array(answers.turn_ids, np.uint64), _as_array(answers.actions, np.int64)
        if len(ids) != len(actions):
            problem = f"Answers has {len(ids)} turn_ids but {len(actions)} actions. Give one action for each."
            return self.invalid_message(stream, DelveError(problem))
        while len(ids) and self.is_open(stream):
            turns = stream.open_turns
            if turns and (in_order := _in_sequence(ids[: len(turns)], stream.next_id)):
                used = self._apply_answers(stream, actions[:in_order])
                if answers.notes:
                    self._keep_notes(turns, ids[:used].tolist(), answers.notes)
            elif not (used := _late(ids.tolist(), stream.next_id)):
                due = f"The oldest open turn is {stream.next_id}" if stream.open_turns else "None is open"
                problem = f"Turn {ids[0]} cannot be answered. {due}; answer in order."
                return self.invalid_message(stream, DelveError(problem))
            if used == len(ids):
                break
            ids, actions = ids[used:], actions[used:]
        return self._offer_turns()

    def _keep_notes(self, turns: Batch, ids: list[int], notes: Mapping[int, str]) -> None:
        """Gives the matches the notes on a batch's first turns, which have these ids, if they were played."""
        for index, turn_id in enumerate(ids):
            if turn_id in notes:
                turn = turns[index : index + 1]
                match = self.arena.matches.get(f"{turn.first_match_id:016x}")
                seat, decision = turn.first_seat, turn.first_decision
                if match and match.notes and match.decisions > decision and not match.has_left(seat):
                    match.notes.add(seat, decision, notes[turn_id])

    def take_trouble(self, stream: Stream, trouble: pb.Trouble) -> None:
        if trouble.blames_game:
            stream.player.reported_mistake = clean_note(trouble.text)
        if stream.open_turns and trouble.blames_game and stream.player.may_blame_game:
            if stream.open_turns.first_is_open:
                error = GameError(f"{clean_note(trouble.text)}\nA bot met it as it searched ahead.")
                self.arena.abandon(self._oldest_match(stream), error)
            self.dismiss(stream.player)
        elif stream.open_turns and (trouble.turn_id == stream.next_id or trouble.blames_game):
            stream.trouble = clean_note(trouble.text)
            if trouble.gives_up:
                self.invalid_message(stream, DelveError(stream.trouble or "It gave up on its turn."))

    def _apply_answers(self, stream: Stream, actions: Ints) -> int:
        """Applies answers to the oldest open turns, up to an illegal one. Returns how many it has used."""
        assert stream.open_turns
        seconds = min(self._loop.time(), stream.stopped) - stream.started
        taken = self.arena.answer(stream.open_turns, actions, seconds)
        if taken:
            self._close_turns(stream, taken)
        if taken == len(actions):
            return taken
        match = self._oldest_match(stream)
        self._illegal_action(stream, messages.not_legal(match, int(actions[taken])))
        return taken + 1

    def _turns_of(self, number: int) -> Batch | None:
        """Returns the turns that await a player in the first pool that has any."""
        for pool in self.arena.pools.values():
            if batch := pool.turns_of(number):
                return batch
        return None

    def _oldest_match(self, stream: Stream) -> Match:
        assert stream.open_turns
        return self.arena.match_at(stream.open_turns.pool, stream.open_turns.places[0])

    def _send(self, stream: Stream, batch: Batch) -> None:
        try:
            self._deliver(stream, *stream.write(batch))
        except GameError as error:
            self.arena.abandon(self.arena.match_at(batch.pool, batch.places[0]), error)
            self._loop.call_soon(self._offer_turns)

    def _deliver(self, stream: Stream, batch: Batch, message: bytes) -> None:
        stream.open_turns = batch
        stream.outbox.put_nowait(message)
        self.batches_sent += 1
        stream.reading_seconds = len(message) * GRACE_PER_BYTE
        self._start_clock(stream)

    def _close_turns(self, stream: Stream, count: int) -> None:
        """Closes a stream's oldest turns, and starts the clock of the next."""
        assert stream.open_turns
        stream.next_id += count
        stream.trouble, stream.reading_seconds = "", 0.0
        stream.open_turns = stream.open_turns[count:] if count < len(stream.open_turns) else None
        self._start_clock(stream)

    def _start_clock(self, stream: Stream) -> None:
        """Starts the clock of the oldest open turn, or with none, stops the stream's."""
        if (turns := stream.open_turns) is None:
            return self._stop_clock(stream)
        if stream.player.on_turns:
            stream.player.on_turns(True)
        stream.started, stream.stopped, stream.extensions = self._loop.time(), math.inf, MAX_EXTENSIONS
        return stream.deadline.set(stream.started + turns.time_left + stream.reading_seconds + GRACE_SECONDS)

    def _stop_clock(self, stream: Stream) -> None:
        stream.deadline.set(math.inf)
        if stream.player.on_turns:
            stream.player.on_turns(False)

    def _expire(self, stream: Stream) -> None:
        assert stream.open_turns
        if stream.extensions and self._loop.time() - stream.deadline.when > STALL_SECONDS:
            stream.extensions -= 1
            stream.deadline.set(self._loop.time() + GRACE_SECONDS)
        elif stream.open_turns.first_is_open:
            self._timed_out(stream)
        else:
            self._close_turns(stream, 1)
        self._offer_turns()

    def _on_update(self, update: Update) -> None:
        if update.ended:
            for stream in [stream for stream in self._streams.values() if stream.wants_endings]:
                self._send_endings(stream, update.ended)
        self._note_update(update)

    def _send_endings(self, stream: Stream, ended: list[Match]) -> None:
        endings = [
            messages.ending(match, seat)
            for match in ended
            for seat, player in enumerate(match.players)
            if player is stream.player
        ]
        for first in range(0, len(endings), ENDINGS_PER_MESSAGE):
            part = pb.Endings(endings=endings[first : first + ENDINGS_PER_MESSAGE])
            stream.outbox.put_nowait(pb.PlayResponse(endings=part).SerializeToString())
        if stream.outbox.qsize() > MAX_UNREAD:
            stream.wants_endings = False
            problem = OverLimitError(f"This stream has left {MAX_UNREAD:,} messages unread.")
            self._loop.call_soon(self.close, stream, problem)


def _as_array(numbers: Sequence[int], dtype: type[np.integer[Any]]) -> NDArray[Any]:
    """Protobuf's own conversion is far quicker for many numbers, and far slower for a few."""
    return np.array(numbers if len(numbers) > _FEW else numbers[:], dtype)


def _in_sequence(ids: Words, first: int) -> int:
    """Returns how many of the ids, from the start, count up from `first`."""
    due = np.arange(first, first + len(ids), dtype=np.uint64)
    return len(ids) if ids.tobytes() == due.tobytes() else int((ids != due).argmax())


def _late(ids: list[int], next_id: int) -> int:
    """Returns how many of the ids, from the start, are of turns that have been closed."""
    return next((index for index, turn_id in enumerate(ids) if not 0 < turn_id < next_id), len(ids))
