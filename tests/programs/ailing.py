"""Plays well until the file in its `mark` option exists, and then hangs on every turn."""

import time
from pathlib import Path

from delve_bots import options, play

MARK = Path(options()["mark"])


def choose(turn):
    if MARK.exists():
        time.sleep(600)
    return turn.legal_actions[0]


play(choose)
