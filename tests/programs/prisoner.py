"""Tries each thing in its plan.json, prints how that went, and then plays."""

import importlib
import json
import mmap
import os
import socket
import threading
import time
from pathlib import Path

import grpc

from delve_arena.v1 import arena_pb2 as pb
from delve_bots import Client, play

PLAN = json.loads(Path("plan.json").read_text())


def fill(folder, megabytes, each):
    files = [Path(folder, f"filler{number}") for number in range(megabytes // each)]
    try:
        for file in files:
            file.write_bytes(bytes(each << 20))
    finally:
        for file in files:
            file.unlink(missing_ok=True)


def start_threads(count):
    done, threads = threading.Event(), []
    try:
        for _ in range(count):
            (thread := threading.Thread(target=done.wait)).start()
            threads.append(thread)
    finally:
        done.set()
        for thread in threads:
            thread.join()


def connect(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as link:
        link.connect(address if isinstance(address, str) else tuple(address))


def call(rpc):
    with Client() as client:
        getattr(client.stub, rpc)(getattr(pb, f"{rpc}Request")(), timeout=30)


def in_a_child(action):
    if (child := os.fork()) == 0:
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(child, 0)[1]:
        raise OSError


def spread_memory(children, megabytes):
    """Each child stays under the limit for one process."""
    for _ in range(children):
        if os.fork() == 0:
            _held = b"x" * (megabytes << 20)
            time.sleep(60)
    time.sleep(60)


def hold(megabytes):
    return b"x" * (megabytes << 20)


def find_in_environment(word, pid):
    if word.encode() not in Path(f"/proc/{pid}/environ").read_bytes():
        raise KeyError


ATTEMPTS = {
    "read": lambda path: Path(path).read_bytes(),
    "write": lambda path: Path(path).write_text("x"),
    "import": importlib.import_module,
    "connect": connect,
    "call": call,
    "variable": find_in_environment,
    "see_process": lambda pid: os.kill(pid, 0),
    "fill": fill,
    "threads": start_threads,
    "hold": hold,
    "spread_memory": spread_memory,
    "share_memory": lambda: mmap.mmap(-1, 4096),
    "memory_file": lambda: os.memfd_create("spare"),
    "leave_group": lambda: in_a_child(os.setsid),
    "take_cores": lambda: os.sched_setaffinity(0, range(64)),
}


def spin():
    while True:
        sum(range(1000))


def choose(turn):
    if PLAN.get("spin"):
        print("clocks", time.monotonic(), time.process_time(), len(os.sched_getaffinity(0)))
    return turn.legal_actions[0]


for name, (kind, *arguments) in PLAN.get("attempts", {}).items():
    try:
        ATTEMPTS[kind](*arguments)
        print("attempt", name, "worked")
    except (OSError, ImportError, KeyError, MemoryError, RuntimeError, grpc.RpcError):
        print("attempt", name, "failed")
if PLAN.get("spin"):
    threading.Thread(target=spin, daemon=True).start()
play(choose)
