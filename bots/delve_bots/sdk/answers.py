"""Sends a bot's answers as it finds them."""

from __future__ import annotations

import contextlib
import math
import operator
import queue
import sys
import threading
import time
from collections.abc import Iterable
from typing import Any, Protocol

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import GameError

GATHER_SECONDS, FLUSH_SECONDS = 0.006, 0.010
"""The longest that an answer is held: between turns, and while the bot thinks about a later turn."""
NO_ACTION = (1 << 32) - 1
"""Sent for a choice that is no action at all. It is legal in no game."""
MAX_NOTE_SENT, MAX_NOTES_HELD = 2000, 100
"""The characters of a note, and the notes in a message. These keep a message within the server's 1 MB."""

Choice = int | tuple[int, str]
"""An action, alone or with a note for the replay."""


class RequestStream(Protocol):
    """Where answers go. A `PlayCall` is one."""

    def send(self, request: pb.PlayRequest) -> None: ...

    def finish_sending(self) -> None: ...


class Answers:
    """Sends the answers of one Play stream, from the thread that finds them.

    Answers are gathered for a moment, since a message costs far more than an answer does. They are never held
    longer, or a slow turn would use up the clock of the one before it. So while the bot thinks about a later
    turn, a second thread sends them.
    """

    def __init__(self, stream: RequestStream) -> None:
        self._stream = stream
        self._actions: list[int] = []
        self._notes: dict[int, str] = {}
        """Those that are not sent yet, by turn id."""
        self._next_id = 0
        self._sending = threading.Lock()
        self._gather_until = -math.inf
        """The first answer goes at once, since the server assumes that a silent stream holds none."""
        self._flush_at = math.inf
        """When the second thread is to send the answers that are held."""
        self._is_holding: queue.SimpleQueue[bool] = queue.SimpleQueue()
        """Wakes that thread. False ends it."""
        threading.Thread(target=self._flush_when_due, name="answers", daemon=True).start()

    def give(self, first_id: int, count: int, actions: Iterable[Any]) -> None:
        """Answers a batch. `actions` may be a generator that thinks as it goes. Each is a `Choice`."""
        self._next_id, hold, now = first_id, self._actions.append, time.perf_counter
        given = 0
        if math.isfinite(self._gather_until):
            self._gather_until = now() + GATHER_SECONDS
        for given, action in enumerate(actions, 1):
            if given > count:
                break
            is_plain = type(action) is int and 0 <= action < NO_ACTION
            hold(action if is_plain else self._take_note(first_id + given - 1, action))
            if given == count or now() > self._gather_until:
                self._flush()
                self._gather_until = now() + GATHER_SECONDS
            elif self._flush_at == math.inf:
                self._flush_at = now() + FLUSH_SECONDS
                self._is_holding.put(True)
        if given != count:
            raise ValueError(f"A batch of {count} turns needs {count} actions.")

    def _take_note(self, turn_id: int, choice: Any) -> int:
        """Keeps a choice's note, if it has one, and returns its action."""
        match choice:
            case tuple((action, str(note))):
                if len(self._notes) >= MAX_NOTES_HELD:
                    self._flush()
                if note:
                    self._notes[turn_id] = note[:MAX_NOTE_SENT].encode(errors="replace").decode()
                return _to_action(action)
        return _to_action(choice)

    def _flush(self) -> None:
        """Sends the answers that are held. The other thread may add more meanwhile."""
        with self._sending:
            self._flush_at = math.inf
            if actions := self._actions[:]:
                del self._actions[: len(actions)]
                request = _request(self._next_id, actions)
                if self._notes:
                    for turn_id in filter(self._notes.__contains__, request.answers.turn_ids):
                        request.answers.notes[turn_id] = self._notes.pop(turn_id)
                self._next_id += len(actions)
                self._stream.send(request)

    def _flush_when_due(self) -> None:
        while self._is_holding.get():
            while 0 < (seconds := self._flush_at - time.perf_counter()) < math.inf:
                time.sleep(seconds)
            if seconds <= 0:
                self._flush()

    def give_all(self, first_id: int, actions: list[int]) -> None:
        self._stream.send(_request(first_id, actions))

    def report(self, trouble: pb.Trouble) -> None:
        """Says why a turn has no answer, after sending the answers before it."""
        self._flush()
        self._stream.send(pb.PlayRequest(trouble=trouble))

    def blame_game(self, error: GameError, *, gives_up: bool) -> None:
        """Reports a mistake that the game has made in the first turn that has no answer."""
        print(error.description, file=sys.stderr)
        self.report(pb.Trouble(text=error.description, blames_game=True, gives_up=gives_up))

    def close(self) -> None:
        self._is_holding.put(False)
        self._flush()
        self._stream.finish_sending()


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
