"""Sends a bot's answers as it finds them."""

from __future__ import annotations

import collections
import contextlib
import math
import operator
import queue
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Any

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import GameError

GATHER_SECONDS, FLUSH_SECONDS = 0.006, 0.010
"""The longest that an answer is held: between turns, and while the bot thinks about a later turn."""
SEND_TIMEOUT_SECONDS = 1.0
"""How long to wait for gRPC to take a message, which it never does once the stream has broken."""
NO_ACTION = (1 << 32) - 1
"""Sent for a choice that is no action at all. It is legal in no game."""
MAX_NOTE_SENT, MAX_NOTES_HELD = 2000, 100
"""The characters of a note, and the notes in a message. These keep a message within the server's 1 MB."""

Choice = int | tuple[int, str]
"""An action, alone or with a note for the replay."""


class _Send(Enum):
    SOON = auto()
    NOW = auto()
    LAST = auto()


class Answers:
    """The requests of one Play stream. gRPC reads them on a thread of its own.

    Answers are gathered for a moment, since a message costs far more than an answer does. They are never held
    longer, or a slow turn would use up the clock of the one before it. gRPC's thread cannot see to that
    alone, because a bot may think inside a call that keeps the GIL.
    """

    def __init__(self, join: pb.Join) -> None:
        self._join = join
        self._actions: collections.deque[int] = collections.deque()
        self._notes: dict[int, str] = {}
        """Those that are not sent yet, by turn id."""
        self._signals: queue.SimpleQueue[_Send | pb.PlayRequest] = queue.SimpleQueue()
        self._next_id = 0
        self._is_due = False
        self._is_sent = threading.Event()
        self._gather_until = -math.inf
        """The first answer goes at once, since the server assumes that a silent stream holds none."""

    def give(self, first_id: int, count: int, actions: Iterable[Any]) -> None:
        """Answers a batch. `actions` may be a generator that thinks as it goes. Each is a `Choice`."""
        self._next_id = first_id
        given = 0
        if math.isfinite(self._gather_until):
            self._gather_until = time.perf_counter() + GATHER_SECONDS
        for action in actions:
            given += 1
            if given > count:
                break
            is_plain = type(action) is int and 0 <= action < NO_ACTION
            self._actions.append(action if is_plain else self._take_note(first_id + given - 1, action))
            if given == count:
                self._signals.put(_Send.NOW)
            elif time.perf_counter() > self._gather_until:
                self._send_and_wait()
            elif not self._is_due:
                self._is_due = True
                self._signals.put(_Send.SOON)
        if given != count:
            raise ValueError(f"A batch of {count} turns needs {count} actions.")

    def _take_note(self, turn_id: int, choice: Any) -> int:
        """Keeps a choice's note, if it has one, and returns its action."""
        match choice:
            case tuple((action, str(note))):
                if len(self._notes) >= MAX_NOTES_HELD:
                    self._send_and_wait()
                if note:
                    self._notes[turn_id] = note[:MAX_NOTE_SENT].encode(errors="replace").decode()
                return _to_action(action)
        return _to_action(choice)

    def _send_and_wait(self) -> None:
        self._is_sent.clear()
        self._signals.put(_Send.NOW)
        self._is_sent.wait(SEND_TIMEOUT_SECONDS)
        self._gather_until = time.perf_counter() + GATHER_SECONDS

    def give_all(self, first_id: int, actions: list[int]) -> None:
        self._signals.put(_request(first_id, actions))

    def report(self, trouble: pb.Trouble) -> None:
        """Says why a turn has no answer, after sending the answers before it."""
        self._signals.put(_Send.NOW)
        self._signals.put(pb.PlayRequest(trouble=trouble))

    def blame_game(self, error: GameError, *, gives_up: bool) -> None:
        """Reports a mistake that the game has made in the first turn that has no answer."""
        print(error.description, file=sys.stderr)
        self._send_and_wait()
        trouble = pb.Trouble(text=error.description, blames_game=True, gives_up=gives_up)
        self._signals.put(pb.PlayRequest(trouble=trouble))

    def close(self) -> None:
        self._signals.put(_Send.LAST)

    def __iter__(self) -> Iterator[pb.PlayRequest]:
        yield pb.PlayRequest(join=self._join)
        signal: _Send | pb.PlayRequest = _Send.NOW
        while signal is not _Send.LAST:
            if (signal := self._signals.get()) is _Send.SOON:
                with contextlib.suppress(queue.Empty):
                    signal = self._signals.get(timeout=FLUSH_SECONDS)
            self._is_due = False
            if isinstance(signal, pb.PlayRequest):
                yield signal
                continue
            if count := len(self._actions):
                request = _request(self._next_id, [self._actions.popleft() for _ in range(count)])
                if self._notes:
                    for turn_id in filter(self._notes.__contains__, request.answers.turn_ids):
                        request.answers.notes[turn_id] = self._notes.pop(turn_id)
                self._next_id += count
                yield request
            if not self._actions:
                self._is_sent.set()


def _request(first_id: int, actions: list[int]) -> pb.PlayRequest:
    request = pb.PlayRequest()
    request.answers.actions.extend(actions)
    request.answers.turn_ids.extend(range(first_id, first_id + len(actions)))
    return request


def _to_action(action: Any) -> int:
    with contextlib.suppress(TypeError):
        if 0 <= (number := operator.index(action)) < NO_ACTION:
            return number
    print(f"The bot chose {action!r:.80}. It must choose one of the turn's legal_actions.", file=sys.stderr)
    return NO_ACTION
