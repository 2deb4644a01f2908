"""Play for debugging: one stored decision is put to a bot, which may take as long as it likes."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Callable, Collection

import grpc
import numpy as np

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import DelveError, InputError
from delve_games.notes import clean_note
from delve_games.playback import position_at
from delve_games.replay import Replay
from delve_server.arena import Arena, NewMatch, Update
from delve_server.clock import Clock
from delve_server.dispatch import Dispatcher, Stream
from delve_server.hosting import LOOPBACK
from delve_server.matches import Match, Player
from delve_server.routing import StatusInterceptor, route
from delve_server.service import CONTRACT, ArenaService

_OPTIONS = (
    ("grpc.so_reuseport", 0),
    ("grpc.http2.max_ping_strikes", 0),
    # A bot that a debugger has stopped cannot answer pings, so it is sent none.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.keepalive_time_ms", 2**31 - 1),
)


def restore_decision(arena: Arena, replay: Replay, decision: int, clock: Clock) -> Match:
    """Starts a stored match again, and plays it up to a decision. One player holds every seat.

    Raises:
        InputError: if the match has no such decision.
    """
    actions = position_at(replay, decision).actions
    players = (arena.enrol(),) * replay.configuration.seats
    (match,) = arena.start(replay.configuration, [NewMatch(replay.seed, replay.players, players)], clock)
    for action in actions:
        arena.answer(match.turn(), np.array([action]), 0.0)
    return match


def typed_turn(match: Match) -> pb.Turn:
    """Returns the mover's turn as a Play stream carries it, with the packed observation."""
    _, written = match.pool.write(match.turn(), pb.VIEW_TYPED, 1, with_packed=True)
    return pb.PlayResponse.FromString(written).turns.turns[0]


class DebugPlay(Dispatcher):
    """A dispatcher that sends one match's turn to each stream that joins, and ends it at its answer.

    The answer is not applied, so the turn can be asked again. No time limit is enforced.
    """

    def __init__(self, arena: Arena, match: Match, on_answer: Callable[[int, str], object]) -> None:
        """`on_answer` is given each action, legal or not, with its note."""
        super().__init__(arena)
        self._match, self._on_answer = match, on_answer

    @contextlib.asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Serves the Arena on loopback, and yields its target."""
        server = grpc.aio.server(interceptors=[StatusInterceptor()], options=_OPTIONS)
        route(server, ArenaService(self), CONTRACT.methods)
        port = server.add_insecure_port(f"{LOOPBACK}:0")
        await server.start()
        try:
            yield f"{LOOPBACK}:{port}"
        finally:
            self.close_all()
            await server.stop(grace=None)

    def answer(self, stream: Stream, answers: pb.Answers) -> None:
        if answers.turn_ids != [stream.next_id] or len(answers.actions) != 1:
            self.invalid_message(stream, DelveError(f"Give one action, for turn {stream.next_id}."))
            return
        self._on_answer(answers.actions[0], clean_note(answers.notes.get(stream.next_id, "")))
        self.close(stream)

    def invalid_message(self, stream: Stream, problem: DelveError) -> None:
        self.close(stream, InputError(str(problem)))

    def _note_joined(self, stream: Stream) -> None:
        self._send(stream, self._match.turn())

    def _expire(self, stream: Stream) -> None:
        """The turn says how long the bot had, but it is not held to that."""

    # Nothing is applied or timed, so the rest of a dispatcher has nothing to do.

    async def play_until(self, is_due: Callable[[], bool], supervised: Collection[Player]) -> Player | None:
        return None

    def _offer_turns(self) -> None: ...

    def _note_update(self, update: Update) -> None: ...

    def _note_gone(self, stream: Stream) -> None: ...

    def _illegal_action(self, stream: Stream, problem: str) -> None: ...

    def _timed_out(self, stream: Stream) -> None: ...
