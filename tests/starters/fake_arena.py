"""An Arena on a Unix socket that sends one batch of turns, notes the answers, and ends the stream."""

import contextlib
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from delve_arena.v1 import arena_pb2 as pb
from delve_arena.v1 import arena_pb2_grpc
from delve_arena.v1.uncharted_pb2 import UnchartedAction, UnchartedView

TOKEN = "the-fake-arenas-token"
ACTIONS = (5, 8)
WAIT_SECONDS = 5


def unknown_turn(number):
    turn = pb.Turn(id=number, game="marbles", seed=number, legal_actions=ACTIONS)
    for packed in (turn.view, turn.details.add(), turn.details.add()):
        packed.type_url, packed.value = "type.googleapis.com/marbles.Anything", b"\x08\x01"
    return turn


def turn_to_simulate(number):
    """Returns a turn for which a starter calls Simulate."""
    turn = pb.Turn(id=number, game="uncharted", legal_actions=ACTIONS)
    turn.view.Pack(UnchartedView())
    for _ in ACTIONS:
        turn.details.add().Pack(UnchartedAction())
    return turn


class FakeArena(arena_pb2_grpc.ArenaServicer):
    def __init__(self, turns):
        self.turns, self.received = turns, []
        self.answered_during_simulate = None
        self._changed = threading.Condition()
        self._closing = contextlib.ExitStack()

    def __enter__(self):
        self.target = f"unix://{self._closing.enter_context(tempfile.TemporaryDirectory())}/arena.sock"
        server = grpc.server(self._closing.enter_context(ThreadPoolExecutor(4)))
        arena_pb2_grpc.add_ArenaServicer_to_server(self, server)
        server.add_insecure_port(self.target)
        server.start()
        self._closing.callback(server.stop, None)
        return self

    def __exit__(self, *error):
        self._closing.close()

    @property
    def answered(self):
        return sum(len(answers.actions) for answers in self.received)

    def ListGames(self, request, context):  # noqa: N802
        return pb.ListGamesResponse()

    def Play(self, requests, context):  # noqa: N802
        assert dict(context.invocation_metadata())["authorization"] == f"Bearer {TOKEN}"
        assert next(requests).HasField("join")
        yield pb.PlayResponse()  # A kind that the bot does not know.
        yield pb.PlayResponse(turns=pb.Turns(turns=self.turns))
        while self.answered < len(self.turns):
            answers = next(requests).answers
            with self._changed:
                self.received.append(answers)
                self._changed.notify_all()

    def Simulate(self, request, context):  # noqa: N802
        """Keeps the bot waiting until it has sent every earlier answer."""
        with self._changed:
            self._changed.wait_for(lambda: self.answered == len(self.turns) - 1, WAIT_SECONDS)
            self.answered_during_simulate = self.answered
        context.abort(grpc.StatusCode.FAILED_PRECONDITION, "The turn has ended.")
