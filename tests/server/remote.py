"""A match on a real server, seen through gRPC alone."""

import contextlib
import queue

import grpc
import pytest

from delve_arena.v1 import arena_pb2 as pb


def bearer(token):
    return [("authorization", f"Bearer {token}")] if token else []


@contextlib.contextmanager
def refused(code, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert (caught.value.code().name, words in caught.value.details()) == (code, True), caught.value.details()


class RemoteMatch:
    def __init__(self, stub, seats=2, *, tokens=(), game="fortune", **request):
        players = [pb.Player(token=token) for token in tokens] or [pb.Player()] * seats
        made = stub.CreateMatch(pb.CreateMatchRequest(game=game, players=players, **request))
        self.stub, self.id, self.tokens = stub, made.match.id, list(made.tokens)

    def call(self, rpc, token=None, **fields):
        request = getattr(pb, f"{rpc}Request")(match_id=self.id, **fields)
        return getattr(self.stub, rpc)(request, metadata=bearer(token), timeout=60)

    @property
    def standing(self):
        return self.call("GetMatch")

    @property
    def match(self):
        return self.standing.match

    def turn(self):
        return self.call("GetTurn", self.tokens[self.match.mover]).turn

    def act(self, choose=lambda turn: turn.legal_actions[turn.seed % len(turn.legal_actions)]):
        turn = self.turn()
        return self.call("Act", self.tokens[turn.seat], decision=turn.decision, action=choose(turn)).match

    def finish(self):
        while not (match := self.act()).over:
            pass
        return match

    def end(self):
        """Waits for the match to end."""
        return list(self.call("Watch"))[-1].ended


class Stream:
    """One Play stream."""

    def __init__(self, stub, token, **join):
        self._outbox = queue.SimpleQueue()
        self.send(pb.PlayRequest(join=pb.Join(**join)))
        self.call = stub.Play(iter(self._outbox.get, None), metadata=bearer(token), timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._outbox.put(None)
        self.call.cancel()

    def send(self, request):
        self._outbox.put(request)

    def read(self):
        return next(self.call)

    def turns(self):
        return list(self.read().turns.turns)

    def answer(self, *turns, action=None):
        actions = [turn.legal_actions[0] if action is None else action for turn in turns]
        self.send(pb.PlayRequest(answers=pb.Answers(turn_ids=[turn.id for turn in turns], actions=actions)))
