"""Plays by its seed, and misbehaves as its `fault` option says on one turn in `every`."""

import contextlib
import ctypes
import os
import sys
import time
from pathlib import Path

import grpc

from delve_arena.v1.arena_pb2 import ResignRequest
from delve_arena.v1.arena_pb2_grpc import ArenaStub
from delve_bots import options, play

OPTIONS = options()


def misbehave(fault, turn, action):
    if fault == "exit":
        os._exit(3)
    if fault == "raise":
        raise RuntimeError("out of ideas")
    if fault == "hang":
        time.sleep(600)
    if fault in ("lock", "grip"):  # As Numba and most C extensions do, these keep the GIL.
        ctypes.PyDLL(None).usleep(int(1e6 * (600 if fault == "lock" else 0.8 * turn.time_left)))
    if fault == "late":
        time.sleep(turn.time_left + 0.2)
    if fault == "spend":
        spin(float(OPTIONS.get("seconds", turn.time_left / 2)))
    if fault == "print":
        sys.stdout.buffer.write(b"\0\xff\xfe\x1b[31m" + b"x" * 100_000 + b"\n")
    if fault == "resign":
        resign(turn)
    if fault == "once" and not (mark := Path(OPTIONS["mark"])).exists():
        mark.touch()
        os._exit(3)
    return {"illegal": 60_000, "negative": -1, "none": None}.get(fault, action)


def resign(turn):
    stub = ArenaStub(grpc.insecure_channel(os.environ["DELVE_SERVER"], [("grpc.enable_http_proxy", 0)]))
    token = [("authorization", f"Bearer {os.environ['DELVE_TOKEN']}")]
    with contextlib.suppress(grpc.RpcError):  # The match may be over.
        stub.Resign(ResignRequest(match_id=turn.match_id), metadata=token)


def spin(seconds):
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        pass


def choose(turn):
    action = turn.legal_actions[turn.seed % len(turn.legal_actions)]
    if (turn.seed >> 20) % int(OPTIONS.get("every", 1)) == 0:
        return misbehave(OPTIONS.get("fault"), turn, action)
    return action


time.sleep(float(OPTIONS.get("delay", 0)))
play(choose)
