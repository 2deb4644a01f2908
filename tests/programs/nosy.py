"""Tries the calls that a tournament must refuse, and prints the status of each."""

import grpc

from delve_arena.v1 import arena_pb2 as pb
from delve_bots import Client, play

client = Client()


def choose(turn):
    calls = {
        client.stub.GetReplay: pb.GetReplayRequest(match_id=turn.match_id),
        client.stub.GetTurn: pb.GetTurnRequest(match_id=turn.match_id),
        client.stub.Act: pb.ActRequest(
            match_id=turn.match_id, decision=turn.decision, action=turn.legal_actions[0]
        ),
        client.stub.CreateMatch: pb.CreateMatchRequest(game=turn.game),
    }
    for call, request in calls.items() if turn.decision < 5 else ():
        try:
            call(request, metadata=client.metadata)
            print("OK")
        except grpc.RpcError as error:
            print(error.code().name)
    return turn.legal_actions[0]


play(choose)
