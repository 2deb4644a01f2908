"""Ignores SIGTERM, and leaves a child in its process group and a daemon outside it."""

import os
import signal
import time

signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGINT, signal.SIG_IGN)
if os.fork() == 0:
    if os.fork() == 0:
        os.setsid()
    time.sleep(600)
    os._exit(0)

from delve_bots import options, play  # noqa: E402 - gRPC does not survive a fork.


def choose(turn):
    time.sleep(float(options().get("think", 0)))
    return turn.legal_actions[0]


try:
    play(choose)
finally:
    time.sleep(600)
