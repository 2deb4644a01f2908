"""Uses no SDK, and on one turn in `every` sends what its `fault` option says in place of an answer."""

import os
import queue

import grpc

from delve_arena.v1 import arena_pb2 as pb

FAULT, EVERY = os.environ["DELVE_OPTION_FAULT"], int(os.environ["DELVE_OPTION_EVERY"])


def request(turn_ids, actions):
    return pb.PlayRequest(answers=pb.Answers(turn_ids=turn_ids, actions=actions)).SerializeToString()


def reply(turn):
    action = turn.legal_actions[turn.seed % len(turn.legal_actions)]
    if (turn.seed >> 20) % EVERY:
        return request([turn.id], [action])
    if FAULT == "huge":
        return request([turn.id] * 2_600_000, [action] * 2_600_000)
    return {
        "unknown": request([turn.id + 10**9], [action]),
        "uneven": request([turn.id], []),
        "junk": b"\xff",
    }[FAULT]


outbox = queue.SimpleQueue()
outbox.put(pb.PlayRequest(join=pb.Join()).SerializeToString())
channel = grpc.insecure_channel(os.environ["DELVE_SERVER"])
play = channel.stream_stream("/delve_arena.v1.Arena/Play", response_deserializer=pb.PlayResponse.FromString)
for response in play(
    iter(outbox.get, None), metadata=[("authorization", f"Bearer {os.environ['DELVE_TOKEN']}")]
):
    for turn in response.turns.turns:
        outbox.put(reply(turn))
