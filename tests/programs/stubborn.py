"""Ignores SIGTERM, and leaves a child in its process group and a daemon outside it.

Its `think` option names a file, which holds the seconds to take for each move.
"""

import os
import signal
import time
from pathlib import Path

signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGINT, signal.SIG_IGN)
if os.fork() == 0:
    if os.fork() == 0:
        os.setsid()
    time.sleep(600)
    os._exit(0)

from delve_bots import options, play  # noqa: E402 - gRPC does not survive a fork.


def choose(turn):
    if pause := options().get("think"):
        seconds = float(Path(pause).read_text())
        if seconds > 60:
            Path(f"{pause}.long").touch()
        time.sleep(seconds)
    return turn.legal_actions[0]


try:
    play(choose)
finally:
    time.sleep(600)
